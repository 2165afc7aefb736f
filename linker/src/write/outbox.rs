//! Carries finished batches to the sink.
//!
//! A file system takes one write to a file at a time, so a thread that finds another one writing leaves its
//! batch to that one, and goes on to make the next. Writes that start and end on round offsets are a quarter
//! cheaper, since the file's cache then takes large pages. So a batch's odd end waits for the batch after it.

use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Sink;
use super::canvas::Canvas;

/// With this many batches waiting, a thread waits too.
const MAX_WAITING: usize = 4;

const ROUND_OFFSET: u64 = 256 << 10;

/// An odd end is left over wherever the next batch has begun already, or is far away. Only this many are kept.
const MAX_ODD_ENDS: usize = 8;

/// A wider gap between two batches is left unwritten.
const MAX_GAP: u64 = 4 << 10;

/// Bytes of the file from `offset` on.
pub struct Parcel {
    offset: u64,
    pub canvas: Canvas,
}

pub struct Outbox<'a> {
    sink: Mutex<&'a dyn Sink>,
    waiting: Mutex<Vec<Parcel>>,
    odd_ends: Mutex<Vec<Parcel>>,
    spare: Mutex<Vec<Canvas>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Parcel {
    fn end(&self) -> u64 {
        self.offset + self.canvas.bytes().len() as u64
    }
}

impl<'a> Outbox<'a> {
    pub fn new(sink: &'a dyn Sink) -> Self {
        let (waiting, odd_ends, spare) = Default::default();
        Self { sink: Mutex::new(sink), waiting, odd_ends, spare }
    }

    /// A parcel that ends at `offset`.
    pub fn open(&self, offset: u64) -> Parcel {
        let is_near = |parcel: &mut Parcel| offset.wrapping_sub(parcel.end()) <= MAX_GAP;
        let earlier = lock(&self.odd_ends).extract_if(.., is_near).next();
        let mut parcel = earlier.unwrap_or_else(|| self.empty(offset));
        parcel.canvas.blank(0, (offset - parcel.offset) as usize);
        parcel
    }

    /// It has the buffer that was written last, and so is likely to be in the cache.
    fn empty(&self, offset: u64) -> Parcel {
        Parcel { offset, canvas: lock(&self.spare).pop().unwrap_or_default() }
    }

    pub fn post(&self, mut parcel: Parcel) -> io::Result<()> {
        let round = parcel.end() - parcel.end() % ROUND_OFFSET;
        if round > parcel.offset {
            let mut odd_end = self.empty(round);
            parcel.canvas.move_end((round - parcel.offset) as usize, &mut odd_end.canvas);
            let mut odd_ends = lock(&self.odd_ends);
            odd_ends.push(odd_end);
            let surplus = odd_ends.len().saturating_sub(MAX_ODD_ENDS);
            lock(&self.waiting).extend(odd_ends.drain(..surplus));
        }
        let mut waiting = lock(&self.waiting);
        waiting.push(parcel);
        let is_full = waiting.len() >= MAX_WAITING;
        drop(waiting);
        match self.sink.try_lock() {
            Ok(sink) => self.deliver(*sink),
            Err(_) if is_full => self.deliver(*lock(&self.sink)),
            Err(_) => Ok(()),
        }
    }

    pub fn flush(&self) -> io::Result<()> {
        lock(&self.waiting).append(&mut lock(&self.odd_ends));
        self.deliver(*lock(&self.sink))
    }

    fn deliver(&self, sink: &dyn Sink) -> io::Result<()> {
        let next = || lock(&self.waiting).pop();
        while let Some(Parcel { offset, mut canvas }) = next() {
            sink.write_at(offset, canvas.bytes())?;
            canvas.clear();
            lock(&self.spare).push(canvas);
        }
        Ok(())
    }
}
