//! Threads that start at once.
//!
//! Linux often queues a new thread behind its parent, and moves it to an idle core only at a later tick. That
//! is 2 to 8 ms, as long as a whole link. So the parent makes way, and the thread moves itself.

use std::io;
use std::thread::{self, Builder, JoinHandle, Scope, ScopedJoinHandle};

use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

pub fn spawn(builder: Builder, work: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    builder.spawn(elsewhere(work)).inspect(|_| thread::yield_now())
}

pub fn spawn_scoped<'scope>(
    builder: Builder,
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() + Send + 'scope,
) -> io::Result<ScopedJoinHandle<'scope, ()>> {
    builder.spawn_scoped(scope, elsewhere(work)).inspect(|_| thread::yield_now())
}

fn elsewhere(work: impl FnOnce()) -> impl FnOnce() {
    let parent = sched_getcpu();
    move || {
        if sched_getcpu() == parent && parent < CpuSet::MAX_CPU {
            // This fails if no other core is allowed.
            _ = leave(parent);
        }
        work()
    }
}

/// Afterwards the thread may run anywhere again.
fn leave(core: usize) -> rustix::io::Result<()> {
    let allowed = sched_getaffinity(None)?;
    let mut others = allowed;
    others.unset(core);
    sched_setaffinity(None, &others)?;
    sched_setaffinity(None, &allowed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_keeps_the_cores_of_its_parent() {
        for _ in 0..20 {
            let (sender, cores) = std::sync::mpsc::channel();
            spawn(Builder::new(), move || sender.send(sched_getaffinity(None)).unwrap()).unwrap();
            assert!(cores.recv().unwrap() == sched_getaffinity(None));
        }
    }
}
