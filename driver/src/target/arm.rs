//! What gcc's ARM options mean to the assembler, and which build of the bare-metal libraries they select.

use anyhow::{Result, bail};

use super::Target;

/// The last of each of gcc's ARM options.
#[derive(Clone, Default)]
pub struct ArmChoice {
    cpu: Option<String>,
    architecture: Option<String>,
    /// Absent for `auto`, which leaves it to the architecture's extensions.
    fpu: Option<String>,
    float_abi: Option<FloatAbi>,
    thumb: bool,
    interworks: bool,
    /// `-mabi=` names a convention from before the EABI.
    has_old_abi: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FloatAbi {
    /// No floating-point instructions.
    Soft,
    /// Floating-point instructions, but arguments in the core registers.
    SoftFp,
    Hard,
}

impl FloatAbi {
    const ALL: [FloatAbi; 3] = [FloatAbi::Soft, FloatAbi::SoftFp, FloatAbi::Hard];

    fn name(self) -> &'static str {
        match self {
            FloatAbi::Soft => "soft",
            FloatAbi::SoftFp => "softfp",
            FloatAbi::Hard => "hard",
        }
    }
}

/// Each architecture, with its cores' usual floating-point extension and the cores that have it.
#[rustfmt::skip]
const CORES: &[(&str, &str, &[&str])] = &[
    ("armv4", "", &["arm8", "arm810", "strongarm", "strongarm110", "fa526", "fa626"]),
    ("armv4t", "", &["arm7tdmi", "arm7tdmi-s", "arm710t", "arm720t", "arm740t", "arm9", "arm9tdmi", "arm920"]),
    ("armv4t", "", &["arm920t", "arm922t", "arm940t", "ep9312"]),
    ("armv5t", "", &["arm10tdmi", "arm1020t"]),
    ("armv5te", "", &["xscale", "fa606te", "fa626te", "fmp626", "fa726te"]),
    ("armv5te", "+fp", &["arm9e", "arm946e-s", "arm966e-s", "arm968e-s", "arm10e", "arm1020e", "arm1022e"]),
    ("armv5tej", "+fp", &["arm926ej-s", "arm1026ej-s"]),
    ("armv6j", "", &["arm1136j-s"]),
    ("armv6j", "+fp", &["arm1136jf-s"]),
    ("armv6k", "", &["mpcorenovfp"]),
    ("armv6k", "+fp", &["mpcore"]),
    ("armv6kz", "", &["arm1176jz-s"]),
    ("armv6kz", "+fp", &["arm1176jzf-s"]),
    ("armv6t2", "", &["arm1156t2-s"]),
    ("armv6t2", "+fp", &["arm1156t2f-s"]),
    ("armv6s-m", "", &["cortex-m0", "cortex-m0plus", "cortex-m1"]),
    ("armv7-m", "", &["cortex-m3"]),
    ("armv7e-m", "+fp", &["cortex-m4"]),
    ("armv7e-m", "+fp.dp", &["cortex-m7"]),
    ("armv7-r", "", &["cortex-r4"]),
    ("armv7-r", "+fp", &["cortex-r4f"]),
    ("armv7-r+idiv", "+fp", &["cortex-r5"]),
    ("armv7-r+idiv", "+vfpv3-d16-fp16", &["cortex-r7", "cortex-r8"]),
    ("armv7-a", "+fp", &["generic-armv7-a"]),
    ("armv7-a+sec", "+simd", &["cortex-a8"]),
    ("armv7-a+mp+sec", "+fp", &["marvell-pj4"]),
    ("armv7-a+mp+sec", "+neon-fp16", &["cortex-a5", "cortex-a9"]),
    ("armv7ve", "+simd", &["cortex-a7", "cortex-a12", "cortex-a15", "cortex-a17"]),
    ("armv8-m.base", "", &["cortex-m23"]),
    ("armv8-m.main+dsp", "+fp", &["cortex-m33", "cortex-m35p"]),
    ("armv8-r+crc", "+simd", &["cortex-r52", "cortex-r52plus"]),
    ("armv8-a+crc", "+simd", &["cortex-a32", "cortex-a35", "cortex-a53", "cortex-a57", "cortex-a72", "cortex-a73"]),
];

/// What the libraries' builds care about in a floating-point unit.
#[derive(Clone, Copy)]
enum Fpu {
    Single,
    Double,
    /// Double precision at the level of FPv5.
    DoubleV5,
    Neon,
    NeonV4,
}

impl ArmChoice {
    /// Reads gcc's `-m` options, in order.
    pub fn read<'a>(options: impl Iterator<Item = &'a str>) -> Result<ArmChoice> {
        let mut choice = ArmChoice::default();
        for option in options {
            let (name, value) = option.split_once('=').unwrap_or((option, ""));
            let value = value.to_lowercase();
            match name {
                "-mcpu" => choice.cpu = Some(value),
                "-march" => choice.architecture = Some(value),
                "-mfpu" => choice.fpu = Some(value).filter(|fpu| fpu != "auto"),
                "-mfloat-abi" => match FloatAbi::ALL.into_iter().find(|abi| abi.name() == value) {
                    None => bail!("invalid argument '{value}' to '{name}'; it takes soft, softfp or hard"),
                    abi => choice.float_abi = abi,
                },
                "-msoft-float" => choice.float_abi = Some(FloatAbi::Soft),
                "-mhard-float" => choice.float_abi = Some(FloatAbi::Hard),
                "-marm" | "-mthumb" => choice.thumb = name == "-mthumb",
                "-mthumb-interwork" | "-mno-thumb-interwork" => {
                    choice.interworks = name == "-mthumb-interwork"
                }
                "-mabi" => choice.has_old_abi = value == "apcs-gnu" || value == "atpcs",
                _ => {}
            }
        }
        Ok(choice)
    }

    /// The options that gcc would give the assembler.
    pub fn assembler_flags(&self, target: Target) -> Vec<String> {
        let mut flags = Vec::from_iter(match (self.architecture(target), &self.cpu) {
            (Some(architecture), _) => Some(format!("-march={architecture}")),
            (None, cpu) => cpu.as_ref().map(|cpu| format!("-mcpu={cpu}")),
        });
        flags.extend(self.interworks.then(|| "-mthumb-interwork".into()));
        flags.push(format!("-mfloat-abi={}", self.float_abi(target).name()));
        flags.extend(self.fpu.as_ref().map(|fpu| format!("-mfpu={fpu}")));
        flags.push(if self.has_old_abi { "-meabi=gnu" } else { "-meabi=5" }.into());
        flags.extend(self.lacks_bx(target).then(|| "--fix-v4bx".into()));
        flags
    }

    /// Whether the processor is an ARMv4 without Thumb, for which the linker replaces each `bx`.
    pub fn lacks_bx(&self, target: Target) -> bool {
        self.architecture(target).is_some_and(|architecture| architecture == "armv4")
    }

    /// Without this, a core that is not in the table would get the libraries for ARMv4T, which it may not run.
    pub fn require_known_core(&self) -> Result<()> {
        match (&self.architecture, &self.cpu) {
            (None, Some(cpu)) if core(cpu).is_none() => {
                bail!("rcc does not know which libraries suit '-mcpu={cpu}'; add its '-march='")
            }
            _ => Ok(()),
        }
    }

    /// Whether the processor is of the M profile, which has no ARM state.
    pub fn is_thumb_only(&self, target: Target) -> bool {
        self.architecture(target).is_some_and(|architecture| base(&architecture).contains("-m"))
    }

    /// The subfolder with the bare-metal libraries for these options.
    pub fn multilib(&self, target: Target) -> Option<String> {
        let architecture = self.architecture(target)?;
        let abi = self.float_abi(target);
        let fpu = self.fpu_kind(&architecture).filter(|_| abi != FloatAbi::Soft);
        // These cores have no floating-point unit, and so no libraries that use one.
        let lacks_fpu = matches!(base(&architecture), "armv6-m" | "armv6s-m" | "armv7-m" | "armv8-m.base");
        let fpu = if lacks_fpu && abi == FloatAbi::SoftFp { None } else { fpu };
        let family = match (base(&architecture), fpu) {
            ("armv6-m" | "armv6s-m", None) => "v6-m",
            ("armv7-m", None) => "v7-m",
            ("armv7e-m", None) => "v7e-m",
            ("armv7e-m", Some(Fpu::DoubleV5)) => "v7e-m+dp",
            ("armv7e-m", Some(_)) => "v7e-m+fp",
            ("armv8-m.base", None) => "v8-m.base",
            ("armv8-m.main" | "armv8.1-m.main", None) => "v8-m.main",
            ("armv8-m.main" | "armv8.1-m.main", Some(Fpu::Single)) => "v8-m.main+fp",
            ("armv8-m.main" | "armv8.1-m.main", Some(_)) => "v8-m.main+dp",
            ("armv7" | "armv7-r" | "armv8-r", None) => "v7",
            ("armv7-r" | "armv8-r", Some(Fpu::Single)) => "v7-r+fp.sp",
            ("armv7" | "armv7-r" | "armv8-r", Some(_)) => "v7+fp",
            ("armv7-a" | "armv7ve", None) => "v7-a",
            ("armv7ve", Some(Fpu::NeonV4)) => "v7ve+simd",
            ("armv7-a" | "armv7ve", Some(Fpu::Neon | Fpu::NeonV4)) => "v7-a+simd",
            ("armv7-a" | "armv7ve", Some(_)) => "v7-a+fp",
            (later, None) if later.ends_with("-a") => "v8-a",
            (later, Some(_)) if later.ends_with("-a") => "v8-a+simd",
            (_, None) => return self.thumb.then(|| "thumb/nofp".into()),
            ("armv4" | "armv4t" | "armv5t", Some(_)) => return None,
            (_, Some(_)) => return (!self.thumb).then(|| format!("arm/v5te/{}", abi.name())),
        };
        Some(format!("thumb/{family}/{}", if fpu.is_some() { abi.name() } else { "nofp" }))
    }

    pub fn float_abi(&self, target: Target) -> FloatAbi {
        self.float_abi.unwrap_or(if target.is_linux() { FloatAbi::Hard } else { FloatAbi::Soft })
    }

    /// The architecture with its extensions, or nothing for a core that is not in the table.
    fn architecture(&self, target: Target) -> Option<String> {
        let whole = match (&self.architecture, &self.cpu) {
            (Some(architecture), _) => architecture.clone(),
            (None, Some(cpu)) => self.architecture_of(cpu)?,
            (None, None) => if target.is_linux() { "armv7-a+fp" } else { "armv4t" }.into(),
        };
        let is_soft = self.float_abi(target) == FloatAbi::Soft;
        let kept = whole.split('+').filter(|part| !is_soft || Fpu::named(part, base(&whole)).is_none());
        Some(kept.collect::<Vec<_>>().join("+"))
    }

    fn architecture_of(&self, cpu: &str) -> Option<String> {
        let (architecture, usual_extension) = core(cpu)?;
        let has = |option| cpu.split('+').any(|part| part == option);
        let extension = match usual_extension {
            _ if has("nofp") || self.fpu.is_some() => "",
            "+fp" if has("nofp.dp") => "+fp.sp",
            "+fp.dp" if has("nofp.dp") => "+fpv5",
            "+vfpv3-d16-fp16" if has("nofp.dp") => "+vfpv3xd-fp16",
            "+simd" if has("nosimd") => "+fp",
            "+neon-fp16" if has("nosimd") => "+vfpv3-d16-fp16",
            usual => usual,
        };
        Some(format!("{architecture}{extension}"))
    }

    fn fpu_kind(&self, architecture: &str) -> Option<Fpu> {
        let named = |name| Fpu::named(name, base(architecture));
        match &self.fpu {
            Some(fpu) => named(fpu),
            None => architecture.rsplit('+').take_while(|&name| name != "nofp").find_map(named),
        }
    }
}

impl Fpu {
    /// `name` is a value of `-mfpu`, or an extension of the architecture `base`.
    fn named(name: &str, base: &str) -> Option<Fpu> {
        match name {
            "simd" if base == "armv7ve" => Some(Fpu::NeonV4),
            "fp" | "fpv5" if base.contains("-m") => Some(Fpu::Single),
            "fp.dp" | "fpv5-d16" | "fp-armv8" => Some(Fpu::DoubleV5),
            "neon-vfpv4" | "neon-fp-armv8" | "crypto-neon-fp-armv8" => Some(Fpu::NeonV4),
            _ if name == "simd" || name.starts_with("neon") => Some(Fpu::Neon),
            _ if name.contains("sp") && name.starts_with("fp") || name.starts_with("vfpv3xd") => {
                Some(Fpu::Single)
            }
            _ => (name == "fp" || name.starts_with("vfp")).then_some(Fpu::Double),
        }
    }
}

/// The architecture and the usual extension for a value of `-mcpu`.
fn core(cpu: &str) -> Option<(&'static str, &'static str)> {
    // What follows a dot is a second core or a variant with the same instructions.
    let name = cpu.split(['+', '.']).next()?;
    CORES
        .iter()
        .find(|(.., cores)| cores.contains(&name))
        .map(|&(architecture, extension, _)| (architecture, extension))
}

fn base(architecture: &str) -> &str {
    architecture.split('+').next().unwrap_or(architecture)
}
