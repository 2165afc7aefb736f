//! `measure ROW NAME=COMMAND...`: runs the commands in turn and prints a row of the benchmark for each.
//!
//! The first command is the one that the others are compared with. No shell runs them.

use std::io;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

const MIN_ROUNDS: usize = 3;
const MAX_ROUNDS: usize = 300;
const TIME_PER_ROW: Duration = Duration::from_secs(4);

#[derive(Default)]
struct Sample {
    wall_ms: f64,
    cpu_ms: f64,
    peak_mb: f64,
}

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let (row, entries) = args.split_first().context("usage: measure ROW NAME=COMMAND...")?;
    let mut tools = Vec::new();
    for entry in entries {
        let (name, line) = entry.split_once('=').context("expected NAME=COMMAND")?;
        tools.push((name, shlex::split(line).context("unbalanced quotes")?, Vec::new()));
    }
    // mold and wild leave a child to finish their work. Adopting it lets its time and memory be counted.
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    // A first run, not counted, fills the caches and leaves the output in place.
    tools.iter().try_for_each(|(_, command, _)| run(command).map(drop))?;
    let start = Instant::now();
    for _ in (0..MAX_ROUNDS).take_while(|&round| round < MIN_ROUNDS || start.elapsed() < TIME_PER_ROW) {
        for (_, command, samples) in &mut tools {
            samples.push(run(command)?);
        }
    }
    println!("\n{row:44}{:>10}{:>10}{:>10}{:>8}", "wall ms", "CPU ms", "peak MB", "ratio");
    let mut first_wall = None;
    for (name, _, samples) in &tools {
        let median = |field: fn(&Sample) -> f64| {
            let mut values: Vec<f64> = samples.iter().map(field).collect();
            values.sort_by(f64::total_cmp);
            values[values.len() / 2]
        };
        let (wall, cpu, peak) = (median(|s| s.wall_ms), median(|s| s.cpu_ms), median(|s| s.peak_mb));
        println!(
            "  {name:42}{wall:10.2}{cpu:10.2}{peak:10.1}{:7.2}x",
            wall / *first_wall.get_or_insert(wall)
        );
    }
    Ok(())
}

fn run(command: &[String]) -> Result<Sample> {
    let (program, args) = command.split_first().context("a command is empty")?;
    let start = Instant::now();
    let child = Command::new(program).args(args).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    let child = child.with_context(|| format!("cannot run {program}"))?.id();
    let mut sample = Sample::default();
    while let Ok((process, status, usage)) = wait_for_any() {
        if process == child {
            sample.wall_ms = start.elapsed().as_secs_f64() * 1e3;
            ensure!(status == 0, "this command failed: {}", command.join(" "));
        }
        let milliseconds = |time: libc::timeval| time.tv_sec as f64 * 1e3 + time.tv_usec as f64 / 1e3;
        sample.cpu_ms += milliseconds(usage.ru_utime) + milliseconds(usage.ru_stime);
        sample.peak_mb = sample.peak_mb.max(usage.ru_maxrss as f64 / 1024.0);
    }
    Ok(sample)
}

/// Fails when no child is left.
fn wait_for_any() -> io::Result<(u32, i32, libc::rusage)> {
    let mut status = 0;
    // SAFETY: `rusage` is plain numbers, and both pointers are to live locals.
    let (process, usage) = unsafe {
        let mut usage = std::mem::zeroed();
        (libc::wait4(-1, &mut status, 0, &mut usage), usage)
    };
    u32::try_from(process).map(|process| (process, status, usage)).map_err(|_| io::Error::last_os_error())
}
