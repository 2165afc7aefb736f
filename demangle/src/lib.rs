//! Turns a mangled C++ or Rust name back into its source form.
//!
//! Version scripts match this text and people search for it, so it has to be spelt as GNU's tools spell it, which
//! the `cpp_demangle` crate does not do for vtables and thunks. `parse/` reads the grammar of the Itanium C++ ABI
//! into the nodes of `tree.rs`, and `print/` spells them. Any step that fails gives `None`.
//!
//! ```
//! use rcc_demangle::demangle;
//!
//! assert_eq!(demangle(b"_ZNKSt6vectorIiSaIiEE4sizeEv").unwrap(), "std::vector<int, std::allocator<int> >::size() const");
//! assert_eq!(demangle(b"_ZTV5Shape@@LIB_1").unwrap(), "vtable for Shape@@LIB_1");
//! assert_eq!(demangle(b"main"), None);
//! ```

mod operators;
mod parse;
mod print;
mod tree;

/// How deep types and expressions may nest.
const DEPTH: u32 = 400;

/// Gives `None` for a name that is not mangled, or is damaged. A version after `@` is kept.
pub fn demangle(name: &[u8]) -> Option<String> {
    if !matches!(name, [b'_', b'Z' | b'R' | b'G', ..]) {
        return None;
    }
    let name = str::from_utf8(name).ok()?;
    let (name, version) = name.split_at(name.find('@').unwrap_or(name.len()));
    Some(rust(name).or_else(|| cxx(name)).or_else(|| global_function(name))? + version)
}

fn cxx(name: &str) -> Option<String> {
    let (tree, root) = parse::symbol(name)?;
    print::symbol(&tree, root)
}

/// The function that runs a file's constructors or destructors is named after one of the file's symbols.
fn global_function(name: &str) -> Option<String> {
    let (kind, key) = name.strip_prefix("_GLOBAL_")?.strip_prefix(['_', '.', '$'])?.split_once('_')?;
    let what = match kind {
        "I" => "constructors",
        "D" => "destructors",
        _ => return None,
    };
    Some(format!("global {what} keyed to {}", cxx(key).as_deref().unwrap_or(key)))
}

/// Rust's older names are C++ names too, and differ in ending with a hash.
fn rust(name: &str) -> Option<String> {
    let is_rust = name.starts_with("_R") || name.contains("17h");
    is_rust.then(|| rustc_demangle::try_demangle(name).ok())?.map(|name| format!("{name:#}"))
}
