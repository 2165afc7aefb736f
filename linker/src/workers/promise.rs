//! Work that another thread may do early, for a phase that must take its steps one by one.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::Yield;

/// Where promises are made. Without threads, each is worked out when it is taken.
#[derive(Clone, Copy)]
pub struct Scope<'r, 'a>(pub(super) Option<&'r rayon::Scope<'a>>);

pub struct Promise<'a, T>(Arc<Mutex<State<'a, T>>>);

enum State<'a, T> {
    Waiting(Box<dyn FnOnce() -> T + Send + 'a>),
    Done(T),
    Taken,
}

impl<T> State<'_, T> {
    fn take(&mut self) -> Option<T> {
        match std::mem::replace(self, Self::Taken) {
            Self::Waiting(work) => Some(work()),
            Self::Done(value) => Some(value),
            Self::Taken => None,
        }
    }
}

impl<'a> Scope<'_, 'a> {
    pub fn promise<T: Send + 'a>(self, work: impl FnOnce() -> T + Send + 'a) -> Promise<'a, T> {
        let state = Arc::new(Mutex::new(State::Waiting(Box::new(work))));
        if let Some(scope) = self.0 {
            // A promise that has been dropped is not worked out.
            let shared = Arc::downgrade(&state);
            scope.spawn(move |_| {
                if let Some(Ok(mut state)) = shared.upgrade().as_deref().map(Mutex::try_lock) {
                    *state = state.take().map_or(State::Taken, State::Done);
                }
            });
        }
        Promise(state)
    }
}

impl<'a, T> Promise<'a, T> {
    pub fn take(self) -> T {
        self.lock().take().expect("only the owner takes a promise, and only once")
    }

    /// While another thread is at this promise, works on others.
    fn lock(&self) -> MutexGuard<'_, State<'a, T>> {
        loop {
            match self.0.try_lock() {
                Ok(state) => return state,
                Err(_) if rayon::yield_now() == Some(Yield::Executed) => {}
                Err(_) => return self.0.lock().unwrap_or_else(PoisonError::into_inner),
            }
        }
    }
}
