//! Runs jobs side by side, within make's jobserver, and hands back their results in order.

use std::cmp::Reverse;
use std::sync::{Mutex, mpsc};
use std::{env, io, thread};

use anyhow::Result;
use jobserver::Client;

use super::tokens::Token;

/// The assembler recurses on expressions and macros; this is what a main thread usually has.
const STACK_SIZE: usize = 8 << 20;

enum Event<R> {
    /// make has granted one more job.
    Token(io::Result<Token>),
    Done(usize, R),
}

/// Starts the costliest jobs first, so that no core is left idle while a late, long one finishes.
pub fn side_by_side<J: Sync, R: Send + 'static>(
    jobserver: Option<Client>,
    jobs: &[J],
    cost: impl Fn(&J) -> u64,
    work: impl Fn(&J) -> R + Sync,
    mut deliver: impl FnMut(R),
) -> Result<()> {
    let mut order: Vec<usize> = (0..jobs.len()).collect();
    order.sort_by_cached_key(|&index| Reverse(cost(&jobs[index])));
    let queue = Mutex::new(order.into_iter());
    let next = || queue.lock().ok()?.next();
    let (sender, events) = mpsc::channel();

    thread::scope(|scope| {
        let start_worker = |token: Option<Token>| {
            let (sender, next, work) = (sender.clone(), &next, &work);
            thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, move || {
                while let Some(index) = next() {
                    let _ = sender.send(Event::Done(index, work(&jobs[index])));
                }
                drop(token);
            })
        };
        let workers = if jobserver.is_some() { 1 } else { workers_without_jobserver().min(jobs.len()) };
        (0..workers).try_for_each(|_| start_worker(None).map(drop))?;
        let tokens = sender.clone();
        let helper = jobserver.map(|client| {
            client.into_helper_thread(move |token| drop(tokens.send(Event::Token(token.map(Token::new)))))
        });
        let helper = helper.transpose()?;
        helper.iter().for_each(|helper| (1..jobs.len()).for_each(|_| helper.request_token()));

        let mut results: Vec<Option<R>> = jobs.iter().map(|_| None).collect();
        for wanted in 0..jobs.len() {
            while results[wanted].is_none() {
                match events.recv()? {
                    Event::Token(token) => drop(start_worker(Some(token?))?),
                    Event::Done(index, result) => results[index] = Some(result),
                }
            }
            results[wanted].take().into_iter().for_each(&mut deliver);
        }
        Ok(())
    })
}

/// A make that limits its jobs but keeps its jobserver from this command has counted it as one job.
fn workers_without_jobserver() -> usize {
    let flags = env::var("MAKEFLAGS").unwrap_or_default();
    if flags.split(' ').any(|flag| flag == "-j1" || flag.starts_with("--jobserver")) {
        return 1;
    }
    thread::available_parallelism().map_or(1, usize::from)
}
