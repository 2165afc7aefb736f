//! Finds the project's shell scripts and runs them with the prelude.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

/// The `tests` folder.
pub fn home() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The rcc under test: `$RCC`, or else the one that was built beside this program.
pub fn rcc() -> Result<PathBuf> {
    let path = match std::env::var_os("RCC") {
        Some(path) => std::path::absolute(path)?,
        None => std::env::current_exe()?.with_file_name("rcc"),
    };
    ensure!(path.is_file(), "{} does not exist; build it or set RCC", path.display());
    Ok(path)
}

/// The `.sh` files in `folder` and in its subfolders, sorted, each with its name below `folder`. A name
/// that starts with `_` marks a file that scripts share.
pub fn find(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let mut scripts = Vec::new();
    for entry in folder.read_dir().with_context(|| folder.display().to_string())? {
        let path = entry?.path();
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        if name.starts_with('_') {
            continue;
        }
        if path.is_dir() {
            scripts.extend(find(&path)?.into_iter().map(|(inner, path)| (format!("{name}/{inner}"), path)));
        } else if path.extension().is_some_and(|extension| extension == "sh") {
            scripts.push((name, path));
        }
    }
    scripts.sort();
    Ok(scripts)
}

/// A command that runs `script` in `folder` after the prelude, and is stopped at `limit`.
pub fn command(script: &Path, folder: &Path, limit: Duration) -> Result<Command> {
    let mut command = Command::new("timeout");
    command
        .args(["--verbose", "--kill-after=5", &limit.as_secs().to_string()])
        .args(["bash", "-c", r#"source "$TESTS/prelude.sh"; run_script"#])
        .arg(script)
        .current_dir(folder)
        .stdin(Stdio::null())
        .env("TESTS", home())
        .env("RCC", rcc()?)
        .env("COMPARE_IMAGES", std::env::current_exe()?.with_file_name("compare-images"))
        .env("COMPARE_OBJECTS", std::env::current_exe()?.with_file_name("compare-objects"));
    Ok(command)
}
