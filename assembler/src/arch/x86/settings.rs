//! The state that options and directives set, and that decides how a line is read and encoded.

use super::Abi;
use super::padding::Tuning;
use super::processors::{FeatureSet, processor};
use super::registers::RegisterSet;
use super::table::features::Feature;
use super::table::form::{Form, Mode, Scheme, Shape, Syntax, Traits, Width};
use super::transforms::options::TransformOptions;
use crate::error::{Error, Result, bail, ensure, error};
use crate::unit::Unit;

#[derive(Clone)]
pub struct Settings {
    pub abi: Abi,
    pub mode: Mode,
    pub is_intel: bool,
    pub has_intel_mnemonics: bool,
    /// Registers may be written without `%`.
    pub has_naked_registers: bool,
    /// `%eiz` and `%riz` are registers.
    pub has_index_registers: bool,
    pub architecture: Architecture,
    /// What `.arch push` saved.
    pub saved_architectures: Vec<(Architecture, Mode)>,
    /// As given by `-mtune`.
    pub tuning: Option<Tuning>,
    pub sse_check: Strictness,
    pub operand_check: Strictness,
    /// The forms of the other maker's 64-bit mode.
    pub excluded: Traits,
    pub relaxes_relocations: bool,
    pub checks_tls: bool,
    /// Jumps to global symbols are left to the linker (`-mshared`).
    pub is_shared: bool,
    pub pads_with_plain_nops: bool,
    pub omits_lock: bool,
    pub adds_bnd: bool,
    pub free_bits: FreeBits,
    pub transforms: TransformOptions,
    /// How many directives have changed a setting.
    pub change_count: u64,
    // These follow from the rest.
    pub registers: RegisterSet,
    /// `-march` or `.arch` was used and leaves AVX512VL enabled.
    pub names_avx512vl: bool,
    pub has_transforms: bool,
    pub has_stateful_transforms: bool,
    /// Neither `-march` nor `.arch` has changed the feature set.
    pub has_default_features: bool,
    /// A form with any of these is not selected.
    pub unavailable_traits: Traits,
    /// The mode and the syntax.
    pub shape: Shape,
    /// The mode's own, and the one that a prefix switches to.
    pub address_sizes: [Width; 2],
    /// The one that takes a prefix.
    pub other_operand_size: Width,
}

#[derive(Clone)]
pub struct Architecture {
    pub name: String,
    pub features: FeatureSet,
    /// In bytes. A suffix such as that of `avx10.1/256` lowers it.
    pub max_vector_size: u16,
    /// The extensions that were named, and whose VEX forms therefore go before the older EVEX forms.
    pub preferred_vex_extensions: FeatureSet,
    /// Present if a processor or the long no-ops were named.
    pub tuning: Option<Tuning>,
    /// A conditional jump that does not reach may hop over an unconditional one.
    pub promotes_jumps: bool,
}

const LATER_VEX_EXTENSIONS: [Feature; 3] =
    [Feature::named("avx_vnni"), Feature::named("avx_ifma"), Feature::named("avx_ne_convert")];

const MAX_VECTOR_SIZE: u16 = 64;

impl Architecture {
    pub fn unrestricted() -> Architecture {
        Architecture {
            name: "default".into(),
            features: FeatureSet::create_default(),
            max_vector_size: MAX_VECTOR_SIZE,
            preferred_vex_extensions: FeatureSet::EMPTY,
            tuning: None,
            promotes_jumps: true,
        }
    }

    pub fn named(name: &str) -> Result<Architecture> {
        let (features, tuning) = processor(name)?;
        Ok(Architecture {
            name: name.into(),
            features,
            max_vector_size: MAX_VECTOR_SIZE,
            preferred_vex_extensions: FeatureSet::EMPTY,
            tuning: Some(tuning),
            promotes_jumps: true,
        })
    }

    pub fn switch(&mut self, extension: &str) -> Result {
        let (extension, vector_bits) = extension.split_once('/').unwrap_or((extension, ""));
        self.features.switch(extension).ok_or_else(|| error!("no such architecture: `.{extension}'"))?;
        match vector_bits {
            "" | "512" if extension.starts_with("avx") => self.max_vector_size = MAX_VECTOR_SIZE,
            "" => {}
            "256" if extension.starts_with("avx10") => self.max_vector_size = 32,
            "128" if extension.starts_with("avx10") => self.max_vector_size = 16,
            _ => bail!("unrecognized vector size specifier `/{vector_bits}' for `.{extension}'"),
        }
        if extension == "nop" {
            self.tuning.get_or_insert(Tuning::LongNops);
        }
        if let Some(feature) =
            Feature::find(extension).filter(|feature| LATER_VEX_EXTENSIONS.contains(feature))
        {
            self.preferred_vex_extensions.set(feature, true);
        }
        if !self.name.split('.').any(|part| part == extension) {
            self.name = format!("{}.{extension}", self.name);
        }
        Ok(())
    }

    pub fn check_mode(&self, mode: Mode) -> Result {
        let (needed, bits) = match mode {
            Mode::Bits64 => (const { Feature::named("Long") }, 64),
            Mode::Bits32 => (const { Feature::named("I386") }, 32),
            _ => return Ok(()),
        };
        ensure!(self.features.has(needed), "{bits}bit mode not supported on `{}'.", self.name);
        Ok(())
    }
}

/// The values for fields that an instruction ignores.
#[derive(Clone, Default)]
pub struct FreeBits {
    pub vex_length: u8,
    pub vex_w: u8,
    pub evex_length: u8,
    pub evex_w: u8,
    pub rounding: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    Silent,
    Warning,
    Error,
}

impl Strictness {
    pub fn named(name: &str) -> Option<Strictness> {
        Some(
            [Strictness::Silent, Strictness::Warning, Strictness::Error]
                [usize::from(choice(name, "none warning error")?)],
        )
    }

    pub fn report(self, unit: &mut Unit, fault: Error) -> Result {
        match self {
            Strictness::Silent => {}
            Strictness::Warning => unit.warn(fault),
            Strictness::Error => return Err(fault),
        }
        Ok(())
    }
}

/// The position of `value` among blank-separated `choices`.
pub fn choice(value: &str, choices: &str) -> Option<u8> {
    choices.split(' ').position(|choice| choice.eq_ignore_ascii_case(value)).map(|index| index as u8)
}

impl Settings {
    pub fn new(abi: Abi, flags: &[String]) -> Result<Settings> {
        let mut settings = Settings {
            abi,
            mode: if abi == Abi::X86_64 { Mode::Bits64 } else { Mode::Bits32 },
            is_intel: false,
            has_intel_mnemonics: false,
            has_naked_registers: false,
            has_index_registers: false,
            architecture: Architecture::unrestricted(),
            saved_architectures: Vec::new(),
            tuning: None,
            sse_check: Strictness::Silent,
            operand_check: Strictness::Warning,
            excluded: Traits::INTEL64,
            relaxes_relocations: true,
            checks_tls: true,
            is_shared: false,
            pads_with_plain_nops: false,
            omits_lock: false,
            change_count: 0,
            adds_bnd: false,
            free_bits: FreeBits::default(),
            transforms: TransformOptions::default(),
            names_avx512vl: false,
            has_transforms: false,
            has_stateful_transforms: false,
            registers: RegisterSet::default(),
            has_default_features: true,
            unavailable_traits: Traits::empty(),
            shape: Shape::default(),
            address_sizes: [Width::Dword; 2],
            other_operand_size: Width::Word,
        };
        for flag in flags {
            let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
            settings.apply(name, value)?.ok_or_else(|| error!("invalid {name}= option: `{value}'"))?;
        }
        if abi == Abi::X86_64 {
            settings.architecture.check_mode(Mode::Bits64)?;
        }
        settings.derive();
        Ok(settings)
    }

    /// Brings the settings that follow from the others up to date.
    pub fn derive(&mut self) {
        self.names_avx512vl =
            self.architecture.name != "default" && self.has(const { Feature::named("avx512vl") });
        self.has_transforms = self.transforms != TransformOptions::default();
        self.has_stateful_transforms = self.transforms.is_stateful();
        self.registers = self.available_registers();
        let has_lahf = !self.is_64() || self.has(const { Feature::named("lahf_sahf") });
        self.architecture.features.set(const { Feature::named("LahfInMode") }, has_lahf);
        self.has_default_features = self.architecture.features == FeatureSet::create_default()
            && self.architecture.max_vector_size == MAX_VECTOR_SIZE
            && self.architecture.preferred_vex_extensions == FeatureSet::EMPTY;
        self.unavailable_traits = if self.is_64() { self.excluded } else { Traits::empty() };
        self.unavailable_traits.set(Traits::OPT_IN, self.has_default_features);
        self.shape = Shape::mode(self.mode).with(Shape::syntax(self.syntax()));
        (self.address_sizes, self.other_operand_size) = match self.mode {
            Mode::Bits16 | Mode::Bits16Gcc => ([Width::Word, Width::Dword], Width::Dword),
            Mode::Bits32 => ([Width::Dword, Width::Word], Width::Word),
            Mode::Bits64 => ([Width::Qword, Width::Dword], Width::Word),
        };
    }

    /// Returns `None` for a bad value.
    fn apply(&mut self, name: &str, value: &str) -> Result<Option<()>> {
        let is_yes = choice(value, "no yes").map(|index| index == 1);
        let flag = |flag: &mut bool| value.is_empty().then(|| *flag = true);
        let pick = |field: &mut u8, choices| choice(value, choices).map(|index| *field = index);
        Ok(match name {
            "-march" => self.set_architecture(value),
            "-mtune" => processor(value).ok().map(|(_, tuning)| self.tuning = Some(tuning)),
            "-msyntax" => choice(value, "att intel").map(|index| self.is_intel = index == 1),
            "-mmnemonic" => choice(value, "att intel").map(|index| self.has_intel_mnemonics = index == 1),
            "-mnaked-reg" => flag(&mut self.has_naked_registers),
            "-mindex-reg" => flag(&mut self.has_index_registers),
            "-mshared" => flag(&mut self.is_shared),
            "-madd-bnd-prefix" => flag(&mut self.adds_bnd),
            "-n" => flag(&mut self.pads_with_plain_nops),
            "-mamd64" | "-mintel64" => value.is_empty().then(|| {
                self.excluded = if name == "-mamd64" { Traits::INTEL64 } else { Traits::AMD64 };
            }),
            "-msse-check" => Strictness::named(value).map(|strictness| self.sse_check = strictness),
            "-moperand-check" => Strictness::named(value).map(|strictness| self.operand_check = strictness),
            "-mrelax-relocations" => is_yes.map(|is_yes| self.relaxes_relocations = is_yes),
            "-mtls-check" => is_yes.map(|is_yes| self.checks_tls = is_yes),
            "-momit-lock-prefix" => is_yes.map(|is_yes| self.omits_lock = is_yes),
            "-mavxscalar" => pick(&mut self.free_bits.vex_length, "128 256"),
            "-mvexwig" => pick(&mut self.free_bits.vex_w, "0 1"),
            "-mevexlig" => pick(&mut self.free_bits.evex_length, "128 256 512"),
            "-mevexwig" => pick(&mut self.free_bits.evex_w, "0 1"),
            "-mevexrcig" => pick(&mut self.free_bits.rounding, "rne rd ru rz"),
            "-q" => Some(()),
            _ if let Some(is_valid) = self.transforms.apply_option(name, value) => is_valid.then_some(()),
            _ => bail!("option `{name}' is not supported for x86"),
        })
    }

    /// `CPU+EXTENSION+noEXTENSION`, where the processor may be left out.
    fn set_architecture(&mut self, value: &str) -> Option<()> {
        let mut parts = value.split('+');
        if let Some(name) = parts.next().filter(|name| !name.is_empty()) {
            self.architecture = Architecture::named(name).ok()?;
        }
        parts.try_for_each(|extension| self.architecture.switch(extension)).ok()
    }

    #[inline]
    pub fn syntax(&self) -> Syntax {
        match (self.is_intel, self.has_intel_mnemonics) {
            (true, _) => Syntax::Intel,
            (_, true) => Syntax::AttWithIntelMnemonics,
            _ => Syntax::Att,
        }
    }

    #[inline]
    pub fn is_64(&self) -> bool {
        self.mode == Mode::Bits64
    }

    #[inline]
    pub fn is_16(&self) -> bool {
        matches!(self.mode, Mode::Bits16 | Mode::Bits16Gcc)
    }

    /// Whether the selected processor and extensions have `form`.
    #[inline(never)]
    pub fn supports_form(&self, form: &Form) -> bool {
        let fits_vector_size =
            form.scheme != Scheme::Evex || 16 << form.length <= self.architecture.max_vector_size;
        fits_vector_size && form.features.iter().all(|&feature| self.has(feature))
    }

    #[inline]
    pub fn has(&self, feature: Feature) -> bool {
        self.architecture.features.has(feature)
    }
}
