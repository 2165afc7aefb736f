//! `--time`: where the time went, as a table or as a trace for Perfetto.

use std::ffi::OsStr;
use std::fmt::{Debug, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;
use tracing::Subscriber;
use tracing::field::Field;
use tracing::span::{Attributes, Id};
use tracing_subscriber::layer::{Context, Layer};
use tracing_subscriber::registry::LookupSpan;

use crate::files::output::{self, Kind};
use crate::report::{self, observe};

struct Timeline {
    start: Instant,
    trace_file: Option<PathBuf>,
    stages: Mutex<Vec<Stage>>,
}

struct Stage {
    /// The names of the stages around it, then its own.
    path: Vec<&'static str>,
    /// The file that it works on, if it says.
    subject: String,
    thread: i32,
    start: Instant,
    length: Duration,
}

static TIMELINE: OnceLock<Timeline> = OnceLock::new();

/// Starts the clock. Without `trace_file`, [`finish`] prints a table.
pub fn request(trace_file: &OsStr) -> Result<()> {
    let trace_file = (!trace_file.is_empty()).then(|| PathBuf::from(trace_file));
    // This also keeps a slip such as `--time=main.c` from destroying a source.
    let is_json = |path: &PathBuf| path.extension() == Some("json".as_ref()) || path.starts_with("/dev");
    ensure!(trace_file.as_ref().is_none_or(is_json), "the file after '--time=' must end in .json");
    observe::start();
    TIMELINE.get_or_init(|| Timeline { start: Instant::now(), trace_file, stages: Mutex::default() });
    Ok(())
}

pub fn finish() -> Result<()> {
    let Some(timeline) = TIMELINE.get() else { return Ok(()) };
    let total = timeline.start.elapsed();
    let mut stages =
        timeline.stages.lock().map(|mut stages| std::mem::take(&mut *stages)).unwrap_or_default();
    stages.sort_by_key(|stage| (stage.start, stage.path.len()));
    match &timeline.trace_file {
        Some(path) => write_trace(path, timeline.start, &stages),
        None => table(&stages, total).map(report::eprint),
    }
}

/// One line of the table: all the runs of a stage.
struct Sum<'a> {
    path: &'a [&'static str],
    length: Duration,
    count: usize,
}

fn table(stages: &[Stage], total: Duration) -> Result<String> {
    let mut sums: Vec<Sum> = Vec::new();
    for stage in stages {
        if let Some(sum) = sums.iter_mut().find(|sum| sum.path == stage.path) {
            sum.length += stage.length;
            sum.count += 1;
        } else {
            let parent = &stage.path[..stage.path.len() - 1];
            let last_relative = sums.iter().rposition(|sum| sum.path.starts_with(parent));
            let place = last_relative.map_or(sums.len(), |last| last + 1);
            sums.insert(place, Sum { path: &stage.path, length: stage.length, count: 1 });
        }
    }
    sums.push(Sum { path: &["total"], length: total, count: 1 });
    let mut text = format!("{:>10} {:>6}  stage\n", "ms", "share");
    for Sum { path, length, count } in sums {
        let (indent, name) = (2 * path.len(), path[path.len() - 1]);
        let times = if count == 1 { String::new() } else { format!(" ({count} times)") };
        let (milliseconds, share) = (length.as_secs_f64() * 1e3, length.div_duration_f64(total) * 1e2);
        writeln!(text, "{milliseconds:10.3} {share:5.1}%{:indent$}{name}{times}", "")?;
    }
    Ok(text)
}

/// In Chrome's trace event format.
fn write_trace(path: &Path, start: Instant, stages: &[Stage]) -> Result<()> {
    let microseconds = |time: Duration| time.as_nanos() as f64 / 1e3;
    let event = |stage: &Stage| {
        json!({
            "name": stage.path.last(), "ph": "X", "pid": std::process::id(), "tid": stage.thread,
            "ts": microseconds(stage.start - start), "dur": microseconds(stage.length), "args": { "file": stage.subject },
        })
    };
    let trace = json!({ "traceEvents": stages.iter().map(event).collect::<Vec<_>>() });
    output::write(path, Kind::Report, trace.to_string().as_bytes())
}

/// Turns each span into a stage.
pub struct Recorder;

impl<S: Subscriber + for<'s> LookupSpan<'s>> Layer<S> for Recorder {
    fn on_new_span(&self, attributes: &Attributes, id: &Id, context: Context<S>) {
        let Some(span) = context.span(id).filter(|_| TIMELINE.get().is_some()) else { return };
        let mut subject = String::new();
        attributes.record(&mut |_: &Field, value: &dyn Debug| subject = format!("{value:?}"));
        let path = span.scope().from_root().map(|span| span.name()).collect();
        let thread = rustix::thread::gettid().as_raw_pid();
        span.extensions_mut().insert(Stage {
            path,
            subject,
            thread,
            start: Instant::now(),
            length: Duration::ZERO,
        });
    }

    fn on_close(&self, id: Id, context: Context<S>) {
        if let Some(stage) = context.span(&id).and_then(|span| span.extensions_mut().remove::<Stage>())
            && let Some(Ok(mut stages)) = TIMELINE.get().map(|timeline| timeline.stages.lock())
        {
            stages.push(Stage { length: stage.start.elapsed(), ..stage });
        }
    }
}
