//! Links objects that are in memory, as a compiler has them, into a program in memory: `link start.o main.o >program`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;

use rcc_linker::options::{Input, InputState};
use rcc_linker::{Files, Options};

fn main() -> std::io::Result<ExitCode> {
    let paths = Vec::from_iter(std::env::args_os().skip(1).map(PathBuf::from));
    let objects = paths.iter().map(std::fs::read).collect::<Result<Vec<_>, _>>()?;
    let in_memory = Vec::from_iter(paths.iter().cloned().zip(objects.iter().map(Vec::as_slice)));

    let inputs = paths.into_iter().map(|path| Input::File(path, InputState::default()));
    let options = Options { inputs: inputs.collect(), ..Options::default() };
    let mut program = Mutex::new(Vec::new());
    let outcome = rcc_linker::link(&options, &Files::new(&in_memory), &mut program);
    outcome.diagnostics.iter().for_each(|diagnostic| eprintln!("{diagnostic}"));
    if !outcome.is_written {
        return Ok(ExitCode::FAILURE);
    }
    let mut out = std::io::stdout();
    out.write_all(&program.into_inner().unwrap_or_default())?;
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
