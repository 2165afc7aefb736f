//! Assembles standard input and writes the object to standard output, as a compiler would embed it.
//! The target is x86-64, or i386 with the argument `--32`.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use rcc_assembler::{Options, Source, Target, assemble};

fn main() -> io::Result<ExitCode> {
    let mut options = Options { may_read_ahead: true, ..Options::default() };
    if std::env::args().any(|argument| argument == "--32") {
        options.target = Target::I386(Default::default());
    }
    let assembled = assemble(vec![Source::new("{standard input}", io::stdin())], &options);
    assembled.diagnostics.iter().for_each(|diagnostic| eprintln!("{diagnostic}"));
    let Some(object) = assembled.object else { return Ok(ExitCode::FAILURE) };
    let mut out = BufWriter::new(io::stdout().lock());
    object.write_to(&mut out)?;
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
