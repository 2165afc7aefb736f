//! make's jobserver tokens. A token that a killed process keeps is lost to the whole build, so a fatal signal
//! returns them first.

use std::ffi::c_int;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use jobserver::{Acquired, Client};

use crate::cc::parse::Invocation;

static CLIENT: OnceLock<Client> = OnceLock::new();
static HELD_COUNT: AtomicUsize = AtomicUsize::new(0);
static IS_EXITING: AtomicBool = AtomicBool::new(false);

/// How long the signal handler lets other threads finish reading or writing a token.
const GRACE_PERIOD: Duration = Duration::from_millis(50);

/// make's jobserver, if there are several sources to share its jobs. No pipe may be opened before this.
pub fn connect_to_jobserver(invocation: &Invocation) -> Option<Client> {
    invocation.sources().nth(1)?;
    // SAFETY: the descriptors that MAKEFLAGS names are checked to be pipes, and rcc has none of its own open.
    let client = unsafe { Client::from_env_ext(true) }.client.ok()?;
    CLIENT.get_or_init(|| client.clone());
    for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM] {
        // SAFETY: the handler has the type that `signal` calls for, and only writes to a pipe.
        unsafe {
            if libc::signal(signal, return_tokens_and_exit as *const () as usize) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
    Some(client)
}

/// Returns its token when it is dropped, unless the signal handler has done so.
pub struct Token(());

impl Token {
    pub fn new(acquired: Acquired) -> Token {
        HELD_COUNT.fetch_add(1, Ordering::SeqCst);
        acquired.drop_without_releasing();
        while IS_EXITING.load(Ordering::SeqCst) {
            std::thread::park();
        }
        Token(())
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        return_token();
    }
}

/// Whether there was one to return.
fn return_token() -> bool {
    let decrement = |count: usize| count.checked_sub(1);
    let was_held = HELD_COUNT.try_update(Ordering::SeqCst, Ordering::SeqCst, decrement).is_ok();
    // The write fails only if make has gone, and then nobody needs the token.
    was_held && CLIENT.get().is_some_and(|client| client.release_raw().is_ok())
}

extern "C" fn return_tokens_and_exit(signal: c_int) {
    IS_EXITING.store(true, Ordering::SeqCst);
    // The thread that waits for a token takes one of the first round, and then stops.
    for _ in 0..2 {
        while return_token() {}
        std::thread::sleep(GRACE_PERIOD);
    }
    // SAFETY: both calls are async-signal-safe. The signal is delivered again when this handler returns.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}
