//! The command line's `-m` options.

use super::Arm;
use super::cpu::Features;
use crate::error::{Result, bail};
use crate::options::ArmOptions;

impl Arm {
    pub fn new(options: &ArmOptions) -> Result<Arm> {
        let mut arm = Arm { eabi_version: 5, ..Default::default() };
        let mut flags: Vec<_> =
            options.flags.iter().map(|flag| flag.split_once('=').unwrap_or((flag, ""))).collect();
        // A processor wins over an architecture, whichever comes first.
        flags.sort_by_key(|&(name, _)| name == "-mcpu");
        for (name, value) in flags {
            arm.apply_option(name, value)?;
        }
        arm.is_thumb_by_need = !arm.is_thumb && !arm.cpu.features.contains(Features::ARM);
        arm.is_thumb |= arm.is_thumb_by_need;
        Ok(arm)
    }

    fn apply_option(&mut self, name: &str, value: &str) -> Result {
        match (name, value) {
            ("-mcpu" | "-march", "all") => {}
            ("-mcpu", _) => self.cpu.choose_processor(value)?,
            ("-march", _) => self.cpu.choose_architecture(value)?,
            ("-mfpu", _) => self.cpu.choose_fpu(value)?,
            ("-mthumb", "") => self.is_thumb = true,
            ("-mthumb-interwork", "") => self.is_interworking = true,
            ("-meabi", "4" | "5") => self.eabi_version = if value == "4" { 4 } else { 5 },
            ("-mimplicit-it", "never" | "arm" | "thumb" | "always") => {
                self.it_blocks.is_implicit_in_thumb = matches!(value, "thumb" | "always");
                self.it_blocks.is_wanted_in_arm = matches!(value, "never" | "thumb");
            }
            ("-mfp16-format", _) => self.choose_half_format(value)?,
            ("--fix-v4bx", "") => self.allows_v4_exchange = true,
            // Under the EABI none of these changes the object: `.eabi_attribute` records the calling convention.
            ("-mfloat-abi", "soft" | "softfp" | "hard")
            | (
                "-mlittle-endian" | "-mapcs-32" | "-mapcs-frame" | "-mapcs-stack-check" | "-mapcs-reentrant",
                "",
            )
            | ("-mapcs-float" | "-matpcs", "")
            | ("-mwarn-deprecated" | "-mno-warn-deprecated" | "-mwarn-syms" | "-mno-warn-syms", "")
            | ("-mwarn-restrict-it" | "-mno-warn-restrict-it", "") => {}
            ("-mbig-endian", "") => bail!("big-endian ARM is not supported"),
            ("-meabi" | "-mimplicit-it" | "-mfloat-abi", _) => {
                bail!("unsupported value `{value}' for {name}")
            }
            (_, "") => bail!("unrecognized option `{name}' for ARM"),
            _ => bail!("unrecognized option `{name}={value}' for ARM"),
        }
        Ok(())
    }
}
