//! Carries out a plan. The assembler and the linker run in this process, and objects stay in memory.

mod advice;
pub mod outside;
mod schedule;
mod tokens;
pub mod trace;

use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rcc_objtools::copy::{self, Dwo};
use rcc_objtools::system_calls::has_i386_system_call;
use tracing::info_span;

use crate::args::shell::joined;
use crate::cc::parse::Invocation;
use crate::cc::plan::link::{Link, PIE_FALLBACK_OPTION};
use crate::cc::plan::{Assemble, Place, Plan, Unit};
use crate::cc::resolve::Toolchain;
use crate::cc::resolve::specs::Specs;
use crate::files::output::{self, Kind};
use crate::report::{self, Reported};
use crate::{assembler, ld};
pub use tokens::connect_to_jobserver;
use trace::Trace;

/// An object for the linker, with the path that its command line knows it by.
type Object = (PathBuf, Vec<u8>);

pub fn plan(
    plan: Plan,
    toolchain: &Toolchain,
    specs: &Specs,
    jobserver: Option<jobserver::Client>,
    trace: Option<&Trace>,
) -> Result<()> {
    let invocation = toolchain.invocation;
    let mut objects = Vec::new();
    let mut failed = false;
    let mut deliver = |(messages, result): (Vec<u8>, Result<Option<Object>>)| {
        report::eprint(messages);
        match result {
            Ok(object) => objects.extend(object),
            Err(error) => {
                report::eprint(report::message("rcc", &error).unwrap_or_default());
                failed = true;
            }
        }
    };
    let side_by_side = plan.side_by_side;
    let work = |unit: &Unit| {
        let mut messages = Vec::new();
        let result = build(unit, invocation, side_by_side, &mut messages);
        (messages, result)
    };
    if side_by_side {
        let size = |unit: &Unit| unit.source.metadata().map_or(0, |status| status.len());
        schedule::side_by_side(jobserver, &plan.units, size, work, &mut deliver)?;
    } else {
        for unit in &plan.units {
            trace.inspect(|trace| trace.unit(unit));
            deliver(work(unit));
        }
    }
    if failed {
        return Err(Reported.into());
    }
    let Some(pending_link) = plan.link else { return Ok(()) };
    let stage = &pending_link.finish(toolchain, specs)?;
    trace.inspect(|trace| trace.link(stage));
    link(stage, &objects, invocation)
}

/// With `hold`, the compiler's messages join the assembler's in `messages`.
fn build(unit: &Unit, invocation: &Invocation, hold: bool, messages: &mut Vec<u8>) -> Result<Option<Object>> {
    let _stage = info_span!("build", file = %unit.source.display()).entered();
    let held = hold.then_some(&mut *messages);
    let Some(stage) = &unit.assemble else {
        let Some(compile) = &unit.compile else { return Ok(None) };
        return outside::run(&compile.writing_to(compile.output.as_ref().map(Place::path)), held)
            .map(|()| None);
    };
    let input = match &stage.input {
        Place::File(path) => path,
        Place::Memory(_) => Path::new("-"),
    };
    let job = assembler::Job::parse(&stage.args(input), Some(invocation.target))?;
    if job.introduce()? {
        return Ok(None);
    }
    job.refuse_to_overwrite(invocation.protected())?;
    let assembled = match (&unit.compile, &stage.input) {
        (Some(compile), Place::Memory(_)) => {
            outside::pipe(&compile.writing_to(Some(input)), held, |pipe| job.assemble(Timed(pipe)))?
        }
        (Some(compile), Place::File(_)) => {
            outside::run(&compile.writing_to(Some(input)), held)?;
            job.assemble(io::empty())
        }
        (None, _) => job.assemble(io::stdin()),
    };
    let object = assembled.and_then(|assembled| store(stage, &job, &job.conclude(assembled, messages)?));
    if let (Err(_), Place::File(path)) = (&object, &stage.output) {
        output::remove_stale(path);
    }
    object
}

/// The compiler's output. The time spent reading it is the compiler's, and not the assembler's.
struct Timed<R>(R);

impl<R: io::Read> io::Read for Timed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        info_span!("wait for the compiler").in_scope(|| self.0.read(buffer))
    }
}

fn store(stage: &Assemble, job: &assembler::Job, object: &rcc_assembler::Object) -> Result<Option<Object>> {
    let bytes = match (&stage.split_dwarf, &stage.output) {
        (None, Place::File(_)) => return job.write(object).map(|()| None),
        (None, Place::Memory(_)) => object.to_bytes(),
        (Some(path), _) => {
            let whole = object.to_bytes();
            let part = |dwo| copy::to_elf(&whole, &copy::Options { dwo, ..Default::default() });
            output::write(path, Kind::Data, &part(Dwo::Extract)?)?;
            part(Dwo::Strip)?
        }
    };
    match &stage.output {
        Place::File(path) => output::write(path, Kind::Data, &bytes).map(|()| None),
        Place::Memory(path) => Ok(Some((path.clone(), bytes))),
    }
}

fn link(stage: &Link, objects: &[Object], invocation: &Invocation) -> Result<()> {
    let mut in_memory = stage.start_files.clone();
    in_memory.extend(objects.iter().map(|(path, bytes)| (path.clone(), &bytes[..])));
    // Such code would truncate its 64-bit addresses at run time. In a PIE it fails to link, as with GNU ld.
    let is_for_i386 = |(path, bytes): &&Object| {
        stage.args.contains(&joined(PIE_FALLBACK_OPTION, path)) && has_i386_system_call(bytes)
    };
    let i386_object = objects.iter().find(is_for_i386);
    let mut args = stage.args.clone();
    if i386_object.is_some() {
        args.retain(|argument| !argument.as_encoded_bytes().starts_with(PIE_FALLBACK_OPTION.as_bytes()));
    }
    // The line says all there is to say about the target, so that it means the same when pasted.
    match ld::run(&args, None, &in_memory, &Vec::from_iter(invocation.files())) {
        Ok(linked) => {
            if let Some(reason) = linked.fixed_address_reason {
                tracing::info!(
                    "rcc: note: {} has fixed addresses and is not a PIE: {reason}",
                    stage.output.display()
                );
            }
            Ok(())
        }
        Err(failure) => {
            if let Some((path, _)) = i386_object {
                let name = path.display();
                report::eprint(format!(
                    "rcc: note: {name} makes i386 system calls (int $0x80); build it with -m32\n"
                ));
            }
            for note in advice::after_failed_link(invocation, stage, &failure.undefined) {
                report::eprint(format!("rcc: note: {note}\n"));
            }
            Err(Reported.into())
        }
    }
}
