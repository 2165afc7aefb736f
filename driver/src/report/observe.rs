//! Where `tracing` goes: events are the lines of `-v`, and spans are the stages of `--time`. Nothing is set up
//! until one of the two is asked for.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tracing_subscriber::filter::dynamic_filter_fn;
use tracing_subscriber::prelude::*;

use crate::report::timing::Recorder;

static SHOWS_EVENTS: AtomicBool = AtomicBool::new(false);

pub fn show_events() {
    SHOWS_EVENTS.store(true, Relaxed);
    start();
}

pub fn start() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let plain = tracing_subscriber::fmt::layer().without_time().with_level(false).with_target(false);
        let is_shown = dynamic_filter_fn(|item, _| item.is_event() && SHOWS_EVENTS.load(Relaxed));
        let events = plain.with_writer(std::io::stderr).with_filter(is_shown);
        let _ = tracing::subscriber::set_global_default(
            tracing_subscriber::registry().with(events).with(Recorder),
        );
    });
}
