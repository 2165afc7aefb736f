//! The folders that `/etc/ld.so.conf` has the dynamic loader search.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::search::{Finder, as_path};
use crate::script::glob::Glob;

/// Files may include each other in a circle.
const MAX_FILES: usize = 256;

/// A file that cannot be read names none.
pub fn read(finder: &Finder) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    read_file(finder, &finder.under_sysroot("/etc/ld.so.conf".as_ref()), &mut folders, &mut (0..MAX_FILES));
    folders
}

fn read_file(
    finder: &Finder,
    path: &Path,
    folders: &mut Vec<PathBuf>,
    allowance: &mut std::ops::Range<usize>,
) {
    let text = allowance.next().and_then(|_| std::fs::read(path).ok()).unwrap_or_default();
    for line in text.lines().filter_map(|line| line.split_str("#").next()) {
        let mut words = line.fields_with(char::is_whitespace).map(as_path);
        match words.next() {
            Some(word) if word == "include" => {
                let patterns = words.map(|pattern| match pattern.is_absolute() {
                    true => finder.under_sysroot(pattern),
                    false => path.with_file_name(pattern),
                });
                patterns.flat_map(matching).for_each(|file| read_file(finder, &file, folders, allowance));
            }
            folder => folders.extend(folder.map(|folder| finder.under_sysroot(folder))),
        }
    }
}

/// The files that a path with wildcards in its last part names, in order.
fn matching(pattern: PathBuf) -> Vec<PathBuf> {
    let name = Glob::new(pattern.file_name().unwrap_or_default().as_bytes());
    let entries = pattern.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    let mut paths = Vec::from_iter(
        entries.filter(|entry| name.matches(entry.file_name().as_bytes())).map(|entry| entry.path()),
    );
    paths.sort();
    paths
}
