//! `--start-lib`: presents a list of object files as a thin archive, so that no later phase knows the difference.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use object::archive::THIN_MAGIC;

/// The archive has no index, and names its members relative to the current directory.
pub fn build_thin_archive(members: &[&Path]) -> Vec<u8> {
    let format_header = |name: &str, size: usize| format!("{name:<48}{size:<10}`\n").into_bytes();
    let mut names = Vec::new();
    let mut headers = Vec::new();
    for member in members {
        headers.extend(format_header(&format!("/{}", names.len()), 0));
        names.extend_from_slice(member.as_os_str().as_bytes());
        names.extend_from_slice(b"/\n");
    }
    names.resize(names.len().next_multiple_of(2), b'\n');
    [&THIN_MAGIC[..], &format_header("//", names.len()), &names, &headers].concat()
}
