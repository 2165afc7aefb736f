//! The kind of file that a link makes.

use crate::cc::parse::Input;
use crate::cc::resolve::Toolchain;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Pie,
    FixedAddress,
    Static,
    StaticPie,
    Shared,
    Relocatable,
}

impl Mode {
    pub fn choose(toolchain: &Toolchain) -> Mode {
        let invocation = toolchain.invocation;
        let switches = &invocation.switches;
        match switches.last_of(&["-pie", "-no-pie", "-shared", "-static-pie"]) {
            _ if switches.has("-r") => Mode::Relocatable,
            Some("-shared") => Mode::Shared,
            Some("-static-pie") if invocation.target.is_linux() => Mode::StaticPie,
            _ if switches.has("-static") => Mode::Static,
            Some("-pie") => Mode::Pie,
            _ if !invocation.target.is_linux() => Mode::FixedAddress,
            _ if stands_alone(toolchain) => Mode::Static,
            Some(_) => Mode::FixedAddress,
            None => Mode::Pie,
        }
    }

    pub fn is_static(self) -> bool {
        matches!(self, Mode::Static | Mode::StaticPie)
    }
}

/// Without a C library there is no dynamic loader either. A link that brings shared libraries or spec files
/// of its own has other plans.
fn stands_alone(toolchain: &Toolchain) -> bool {
    let invocation = toolchain.invocation;
    let is_dynamic = |input: &Input| match input {
        Input::File(path) => path.file_name().is_some_and(|name| name.to_string_lossy().contains(".so")),
        Input::LinkerWord(word) => word.to_string_lossy().contains("-dynamic-linker"),
        Input::Source(_) | Input::Library(_) => false,
    };
    toolchain.c_library().is_none()
        && invocation.spec_files.is_empty()
        && !invocation.inputs.iter().any(is_dynamic)
}
