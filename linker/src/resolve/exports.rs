//! Decides which definitions are exported, under which version, and whether another module may replace them.

use std::os::unix::ffi::OsStrExt;

use bstr::BStr;
use object::elf;

use super::bind::{Binding, Traits};
use super::symbols::Symbol;
use super::{Definition, Resolution, Seen, split_version};
use crate::diagnostic::{Log, error};
use crate::input::{FileName, Inputs};
use crate::options::{Options, OutputKind, Symbolic};
use crate::program::Mode;
use crate::script::glob::Glob;
use crate::script::version::Matcher;

/// The number of the first version that the output defines; 1 is the file itself.
pub const FIRST_VERSION: u16 = 2;

/// A version's number has 15 bits, and those that are needed from libraries take some too.
const MAX_VERSIONS: usize = 30_000;

pub struct ExportRules<'a> {
    options: &'a Options,
    mode: Mode,
    versions: Option<Matcher<'a>>,
    dynamic_list: Option<Matcher<'a>>,
    export_list: Option<Matcher<'a>>,
    /// The versions that the output defines, in the order of their numbers.
    pub version_names: Vec<&'a BStr>,
    default_version: u16,
    has_spelt_versions: bool,
}

impl<'a> ExportRules<'a> {
    pub fn new(
        options: &'a Options,
        inputs: &'a Inputs<'a>,
        resolution: &Resolution<'a>,
        mode: Mode,
        log: &Log,
    ) -> Self {
        let nodes = &inputs.script.versions;
        let mut version_names: Vec<_> =
            nodes.iter().map(|node| node.name).filter(|name| !name.is_empty()).collect();
        let symbols = &resolution.symbols;
        let may_export_any = mode.kind == OutputKind::Shared
            || options.dynamic.export_all
            || inputs.dynamic_list.is_some()
            || !inputs.export_list.is_empty();
        let mut has_spelt_versions = false;
        for symbol in symbols.all.iter().filter(|symbol| symbol.seen.contains(Seen::VERSIONED)) {
            has_spelt_versions = true;
            if let Some((file, spelling, version)) = spelt_version(resolution, symbol)
                && !version.is_empty()
                && (may_export_any || symbol.seen.contains(Seen::IN_LIBRARY))
                && !version_names.contains(&version)
            {
                if mode.kind == OutputKind::Shared && !is_hidden(symbol.visibility) {
                    log.add(error!("version node not found for symbol {spelling}").at(file));
                }
                version_names.push(version);
            }
        }
        if version_names.len() > MAX_VERSIONS {
            log.add(error!("{} versions are defined, and the limit is {MAX_VERSIONS}", version_names.len()));
            version_names.clear();
        }
        let mut default_version = elf::VER_NDX_GLOBAL.0;
        if options.dynamic.default_version {
            default_version = FIRST_VERSION + version_names.len() as u16;
            version_names.push(options.base_version());
        }
        for node in nodes.iter().filter(|_| options.checks.no_undefined_version) {
            for pattern in node.patterns.iter().filter(|pattern| !pattern.local && !pattern.demangled) {
                let is_defined =
                    |name: &[u8]| symbols.find(name).is_some_and(|id| symbols[id].is_in_object());
                if let Glob::Exact(name) = pattern.glob
                    && !is_defined(name)
                    && !is_defined(&[name, b"@", node.name].concat())
                    && !resolution.variable_names.contains_key(BStr::new(name))
                {
                    log.add(error!("{}: undefined version: {}", BStr::new(name), node.name));
                }
            }
        }
        Self {
            options,
            mode,
            versions: (!nodes.is_empty()).then(|| Matcher::new(nodes.iter().map(|node| &node.patterns[..]))),
            dynamic_list: inputs.dynamic_list.as_deref().map(|list| Matcher::new([list])),
            export_list: (!inputs.export_list.is_empty()).then(|| Matcher::new([&inputs.export_list[..]])),
            version_names,
            default_version,
            has_spelt_versions,
        }
    }

    /// Completes the binding of a symbol that the output defines.
    pub fn apply(&self, resolution: &Resolution, symbol: &Symbol, binding: &mut Binding) {
        let (dynamic, kind) = (&self.options.dynamic, self.mode.kind);
        if kind == OutputKind::Relocatable {
            return;
        }
        if is_hidden(binding.visibility) || self.is_excluded(resolution, symbol) {
            binding.traits |= Traits::LOCAL;
            return;
        }
        let name =
            if symbol.seen.contains(Seen::VERSIONED) { split_version(symbol.name).0 } else { symbol.name };
        let found = self.versions.as_ref().and_then(|matcher| matcher.find(name));
        let number = |position: usize| FIRST_VERSION + position as u16;
        binding.version = match (spelt_version(resolution, symbol), found) {
            (Some((_, _, version)), _) => {
                let position = self.version_names.iter().position(|&own| own == version);
                let hidden = if name.len() < symbol.name.len() { elf::VERSYM_HIDDEN.0 } else { 0 };
                if found.is_some_and(|found| found.local && found.is_exact && Some(found.node) == position) {
                    binding.traits |= Traits::LOCAL;
                    return;
                }
                position.map_or(elf::VER_NDX_GLOBAL.0, number) | hidden
            }
            // A definition that is spelt with the version takes the place of the plain one.
            (None, Some(found)) if found.local || self.is_spelt_out(resolution, name, found.node) => {
                binding.traits |= Traits::LOCAL;
                return;
            }
            (None, Some(found)) if found.node < self.version_names.len() => number(found.node),
            _ => self.default_version,
        };
        // A label without a type counts as a function.
        let is_data = matches!(binding.kind, elf::STT_OBJECT | elf::STT_COMMON);
        let is_listed = (dynamic.list_data && is_data)
            || [&self.dynamic_list, &self.export_list]
                .into_iter()
                .flatten()
                .any(|list| list.find(name).is_some());
        let is_shared = kind == OutputKind::Shared;
        if is_shared || is_listed || dynamic.export_all || symbol.seen.contains(Seen::IN_LIBRARY) {
            binding.traits.set(Traits::EXPORTED, self.mode.is_dynamic);
        }
        let is_bound = match dynamic.symbolic {
            // GNU ld leaves thread-local variables to the loader, whatever the options.
            _ if binding.kind == elf::STT_TLS => false,
            _ if self.dynamic_list.is_some() => true,
            Symbolic::All => true,
            Symbolic::Functions => !is_data,
            Symbolic::None => false,
        };
        let is_open = binding.visibility == elf::STV_DEFAULT && (is_listed || !is_bound);
        binding.traits.set(Traits::PREEMPTIBLE, is_shared && is_open);
    }

    fn is_spelt_out(&self, resolution: &Resolution, name: &[u8], node: usize) -> bool {
        let version = self.version_names.get(node).filter(|_| self.has_spelt_versions);
        let other = version.and_then(|version| resolution.symbols.find(&[name, b"@", version].concat()));
        other.is_some_and(|id| resolution.symbols[id].is_in_object())
    }

    fn is_excluded(&self, resolution: &Resolution, symbol: &Symbol) -> bool {
        let excluded = &self.options.dynamic.excluded_archives;
        let Definition::Object(object, ..) = symbol.definition else { return false };
        !excluded.is_empty() && {
            let name = resolution.objects[object].file.name;
            let archive = name.path.file_name().unwrap_or_default().as_bytes();
            let names = |wanted: &[u8]| {
                wanted == b"ALL" || wanted == archive || archive.strip_suffix(b".a") == Some(wanted)
            };
            name.member.is_some() && excluded.iter().any(|wanted| names(wanted))
        }
    }
}

pub fn is_hidden(visibility: elf::SymbolVisibility) -> bool {
    matches!(visibility, elf::STV_HIDDEN | elf::STV_INTERNAL)
}

/// The file, full spelling and version of a definition that names its version.
fn spelt_version<'a>(
    resolution: &Resolution<'a>,
    symbol: &Symbol,
) -> Option<(FileName<'a>, &'a BStr, &'a BStr)> {
    let Definition::Object(object, index, _) = symbol.definition else { return None };
    let file = &resolution.objects[object].file;
    let spelling = symbol.seen.contains(Seen::VERSIONED).then(|| file.symbol_name(index))?;
    Some((file.name, spelling, split_version(spelling).1?))
}
