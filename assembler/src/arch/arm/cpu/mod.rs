//! The processor that code is assembled for, as options and directives choose it.

mod attributes;
mod catalog;
mod features;

pub use attributes::Attributes;
use catalog::Architecture;
pub use features::Features;

use crate::error::{Error, Result, bail, error};

#[derive(Clone)]
pub struct Cpu {
    /// Without one, every core instruction is allowed.
    chosen: Option<Choice>,
    /// What `+name` and `.arch_extension` added.
    extensions: Features,
    fpu: Features,
    /// `.object_arch`
    recorded: Option<Architecture>,
    /// All that may be used at this line.
    pub features: Features,
    /// What the instructions so far needed.
    pub used: Features,
}

#[derive(Clone)]
struct Choice {
    /// `Tag_CPU_name`.
    name: String,
    architecture: Architecture,
}

impl Default for Cpu {
    fn default() -> Self {
        let none = Features::empty();
        Cpu {
            chosen: None,
            extensions: none,
            fpu: none,
            recorded: None,
            features: catalog::ANY.features,
            used: none,
        }
    }
}

impl Cpu {
    pub fn is_chosen(&self) -> bool {
        self.chosen.is_some()
    }

    /// Notes what an instruction needed. Floating point and vectors alone say nothing about A32.
    #[inline]
    pub fn note_use(&mut self, is_thumb: bool, needs: Features) {
        self.used |= match (is_thumb, needs.intersects(Features::FPU)) {
            (true, true) => needs | Features::V4T | Features::THUMB2,
            (true, false) => needs | Features::V4T,
            (false, true) => needs - Features::ARM,
            (false, false) => needs,
        };
    }

    /// Whether a processor was chosen that has `feature`.
    pub fn is_known_to_have(&self, feature: Features) -> bool {
        self.is_chosen() && self.features.contains(feature)
    }

    /// Whether every processor that can run the object has `feature`.
    pub fn can_rely_on(&self, feature: Features) -> bool {
        self.described().1.contains(feature)
    }

    /// Whether the object may end up on ARMv4, for which the linker must be able to find each `bx`.
    pub fn may_lack_exchange(&self) -> bool {
        !self.is_known_to_have(Features::V5)
            || self.recorded.is_some_and(|recorded| !recorded.features.contains(Features::V5))
    }

    /// `-mcpu=` and `.cpu`.
    pub fn choose_processor(&mut self, text: &str) -> Result {
        let (name, extensions) = split_extensions(text);
        let (architecture, spelling) = look_up(catalog::PROCESSORS, name, "cpu")?;
        self.choose(spelling.map_or_else(|| name.to_uppercase(), String::from), architecture, extensions)
    }

    /// `-march=` and `.arch`.
    pub fn choose_architecture(&mut self, text: &str) -> Result {
        let (name, extensions) = split_extensions(text);
        let (architecture, _) = look_up(catalog::ARCHITECTURES, name, "architecture")?;
        self.choose(
            name.strip_prefix("armv").map_or_else(|| name.into(), str::to_uppercase),
            architecture,
            extensions,
        )
    }

    fn choose<'a>(
        &mut self,
        name: String,
        architecture: Architecture,
        mut extensions: impl Iterator<Item = &'a str>,
    ) -> Result {
        self.chosen = Some(Choice { name, architecture });
        self.extensions = architecture.included;
        self.update();
        extensions.try_for_each(|name| self.extend(name))
    }

    /// `+name` and `.arch_extension`.
    pub fn extend(&mut self, name: &str) -> Result {
        let architecture = self.chosen.as_ref().map_or(catalog::ANY, |chosen| chosen.architecture);
        let removed = name.strip_prefix("no");
        let Some(features) = architecture.extension(removed.unwrap_or(name)) else {
            bail!("architectural extension `{name}' is not allowed for the current base architecture");
        };
        match removed {
            None => self.extensions |= features,
            Some("fp") => self.extensions -= Features::FPU,
            Some("simd") => self.extensions -= Features::SIMD,
            Some(_) => self.extensions -= features,
        }
        self.update();
        Ok(())
    }

    /// `-mfpu=`, which adds to the extensions.
    pub fn choose_fpu(&mut self, name: &str) -> Result {
        self.fpu = look_up(catalog::FPUS, name, "floating point format")?.0;
        self.update();
        Ok(())
    }

    /// `.fpu`, which replaces them.
    pub fn replace_fpu(&mut self, name: &str) -> Result {
        self.extensions -= Features::FPU;
        self.choose_fpu(name)
    }

    /// `.object_arch`
    pub fn record_architecture(&mut self, name: &str) -> Result {
        self.recorded = Some(look_up(catalog::ARCHITECTURES, name, "architecture")?.0);
        Ok(())
    }

    fn update(&mut self) {
        let base = self.chosen.as_ref().map_or(catalog::ANY, |chosen| chosen.architecture);
        self.features = base.features | self.extensions | self.fpu;
    }

    /// The architecture that the object's attributes name, and the features that they describe.
    fn described(&self) -> (Architecture, Features) {
        let Some(Choice { architecture, .. }) = self.chosen else {
            let needed = self.used - Features::FPU;
            let runs_it = |architecture: &&Architecture| {
                let is_secure = architecture.features.contains(Features::SECURITY);
                (architecture.features | architecture.offered()).contains(needed)
                    && (needed.contains(Features::SECURITY) || !is_secure)
            };
            let architecture = catalog::SIMPLEST_FIRST.iter().find(runs_it).unwrap_or(&catalog::ANY);
            return (*architecture, self.used | self.fpu | self.extensions);
        };
        // These two extensions each make another architecture.
        let upgraded = [catalog::V6KZ, catalog::V6S_M]
            .into_iter()
            .find(|other| other.features == self.features - Features::FPU);
        (upgraded.unwrap_or(architecture), self.features)
    }
}

fn split_extensions(text: &str) -> (&str, impl Iterator<Item = &str>) {
    let mut parts = text.split('+');
    (parts.next().unwrap_or_default(), parts)
}

fn look_up<T: Copy>(
    table: &[(&'static str, T)],
    name: &str,
    what: &str,
) -> Result<(T, Option<&'static str>)> {
    catalog::find(table, name).ok_or_else(|| unknown(table, name, what))
}

fn unknown<T: Copy>(table: &[(&'static str, T)], name: &str, what: &str) -> Error {
    let is_newer = ["v8", "v9", "cortex-", "neoverse-"].iter().any(|part| name.contains(part));
    let hint = if is_newer {
        Some("the architectures from ARMv4T to ARMv7, and their processors, are supported".into())
    } else {
        let known = catalog::entries(table).map(|entry| (strsim::osa_distance(name, entry.0), entry.0));
        known
            .min()
            .filter(|&(distance, _)| distance <= 2)
            .map(|(_, known)| format!("did you mean `{known}'?"))
    };
    error!("unknown {what} `{name}'").with_hint(hint)
}
