//! Reports an input that shrinks while it is mapped, as when another job rewrites it in place.
//!
//! Touching a page past a file's new end raises `SIGBUS`, which would otherwise look like a crash of rcc's.

use std::ffi::{c_int, c_void};
use std::sync::Once;

use bstr::ByteSlice;

use crate::report;

pub fn report_on_fault() {
    // SAFETY: all zeros is a valid `sigaction`, and the handler has the type that `SA_SIGINFO` calls for.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_fault as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO;
        libc::sigaction(libc::SIGBUS, &action, std::ptr::null_mut());
    }
}

/// The fault comes from reading an input, never from inside the allocator, so this may allocate.
extern "C" fn on_fault(_: c_int, details: *mut libc::siginfo_t, _: *mut c_void) {
    /// Other threads that meet the same fault wait here for the end.
    static FIRST: Once = Once::new();
    FIRST.call_once(|| {
        // SAFETY: the kernel passes valid details, which for this signal hold an address.
        let address = unsafe { (*details).si_addr() }.addr();
        let file = file_mapped_at(address).unwrap_or("an input".into());
        report::eprint(format!("rcc: error: {file} was truncated, or failed to read, while it was in use\n"));
        // SAFETY: this ends the process at once. Unfinished outputs have no names, so they vanish.
        unsafe { libc::_exit(1) }
    });
}

fn file_mapped_at(address: usize) -> Option<String> {
    std::fs::read("/proc/self/maps").ok()?.lines().find_map(|line| {
        let line = line.to_str_lossy();
        let (start, end) = line.split_once(' ')?.0.split_once('-')?;
        let range = usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?;
        range.contains(&address).then_some(line[line.find('/')?..].to_owned())
    })
}
