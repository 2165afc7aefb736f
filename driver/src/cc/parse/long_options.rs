//! gcc's second spellings of the `-f`, `-m` and `-W` options, such as `--openmp` and `--warn-all`.

use std::ffi::{OsStr, OsString};

/// The first prefix that fits is replaced.
const PREFIXES: &[(&str, &str)] =
    &[("--warn-", "-W"), ("--machine-", "-m"), ("--machine=", "-m"), ("--debug=", "-g"), ("--", "-f")];

/// The short spelling of an `argument` that is no option as it stands.
pub fn translate_long_option(argument: &OsStr) -> Option<OsString> {
    let text = argument.to_str()?;
    let (rest, prefix) =
        PREFIXES.iter().find_map(|&(long, short)| Some((text.strip_prefix(long)?, short)))?;
    (!rest.is_empty()).then(|| format!("{prefix}{rest}").into())
}
