//! Runs independent jobs on one thread until the link proves big enough to pay for more.

mod promise;

use std::num::NonZero;
use std::ops::Range;
use std::sync::OnceLock;
use std::thread::Builder;

pub use promise::{Promise, Scope};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use rcc_common::threads;

use crate::ids::{Id, IdVec};
use crate::options::Options;

/// Below this many bytes of objects, starting and waking threads costs more than they save.
const PARALLEL_INPUT_SIZE: usize = 2 << 20;

/// How many cheap calls make a job.
const BATCH: usize = 2048;

pub struct Workers {
    limit: Option<usize>,
    /// The calling thread is one of the workers, so it never sleeps while there is a job to take.
    enlists_caller: bool,
    pool: OnceLock<Option<ThreadPool>>,
}

impl Workers {
    pub fn new(options: &Options) -> Self {
        Self { limit: options.threads, enlists_caller: options.is_last_job, pool: OnceLock::new() }
    }

    /// Brings in more threads if `input_size` bytes of objects are worth them, or a count was given.
    pub fn scale_to(&self, input_size: usize) {
        if input_size >= PARALLEL_INPUT_SIZE || self.limit.is_some() {
            self.start();
        }
    }

    pub fn start(&self) {
        self.pool.get_or_init(|| {
            let available = || std::thread::available_parallelism().map_or(1, NonZero::get);
            let count = Some(self.limit.unwrap_or_else(available)).filter(|&count| count > 1)?;
            let builder = ThreadPoolBuilder::new()
                .num_threads(count)
                .spawn_handler(|worker| threads::spawn(Builder::new(), || worker.run()).map(drop));
            if self.enlists_caller { builder.use_current_thread() } else { builder }.build().ok()
        });
    }

    fn pool(&self) -> Option<&ThreadPool> {
        self.pool.get()?.as_ref()
    }

    pub fn count(&self) -> usize {
        self.pool().map_or(1, ThreadPool::current_num_threads)
    }

    /// The results come back in the order of the jobs.
    pub fn map<T: Send, R: Send>(
        &self,
        jobs: impl IntoIterator<Item = T>,
        work: impl Fn(T) -> R + Sync + Send,
    ) -> Vec<R> {
        let Some(pool) = self.pool() else { return jobs.into_iter().map(work).collect() };
        let jobs = Vec::from_iter(jobs);
        if jobs.len() < 2 {
            return jobs.into_iter().map(work).collect();
        }
        pool.install(|| jobs.into_par_iter().with_max_len(1).map(work).collect())
    }

    pub fn try_map<T: Send, R: Send, E: Send>(
        &self,
        jobs: impl IntoIterator<Item = T>,
        work: impl Fn(T) -> Result<R, E> + Sync + Send,
    ) -> Result<Vec<R>, E> {
        self.map(jobs, work).into_iter().collect()
    }

    /// Builds a vector from cheap calls of `element`, one for each index.
    pub fn tabulate<R: Send>(&self, len: usize, element: impl Fn(usize) -> R + Sync + Send) -> Vec<R> {
        match self.pool() {
            Some(pool) if len > BATCH => {
                pool.install(|| (0..len).into_par_iter().with_min_len(BATCH).map(element).collect())
            }
            _ => (0..len).map(element).collect(),
        }
    }

    /// The ids whose elements pass a cheap test, in order.
    pub fn select<I: Id + Send, T: Sync>(
        &self,
        all: &IdVec<I, T>,
        test: impl Fn(I, &T) -> bool + Sync + Send,
    ) -> Vec<I> {
        let select = |range: Range<usize>| Vec::from_iter(range.map(I::new).filter(|&id| test(id, &all[id])));
        self.map(batches(all.len(), BATCH), select).concat()
    }

    /// Runs `own` on this thread, while the others work on the promises that it makes.
    pub fn scope<'a, R>(&self, own: impl FnOnce(Scope<'_, 'a>) -> R) -> R {
        match self.pool() {
            Some(pool) => pool.in_place_scope(|scope| own(Scope(Some(scope)))),
            None => own(Scope(None)),
        }
    }

    pub fn join<A: Send, B: Send>(
        &self,
        a: impl FnOnce() -> A + Send,
        b: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        match self.pool() {
            Some(pool) => pool.join(a, b),
            None => (a(), b()),
        }
    }
}

/// Cuts `0..len` into ranges of at most `size`.
pub fn batches(len: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..len).step_by(size).map(move |start| start..len.min(start + size))
}
