//! What the `-g` options add up to.

use super::switches::Switches;

const DEFAULT_DWARF_VERSION: u8 = 5;
const DEFAULT_LEVEL: u8 = 2;

pub struct DebugInfo {
    /// 0 for no debug information.
    pub level: u8,
    pub dwarf_version: u8,
    pub is_stabs: bool,
}

impl DebugInfo {
    /// Most `-g...` options only adjust the information, and do not turn it on.
    pub fn read(switches: &Switches) -> DebugInfo {
        let mut info = DebugInfo { level: 0, dwarf_version: DEFAULT_DWARF_VERSION, is_stabs: false };
        for option in switches.values("-g").filter_map(|option| option.to_str()) {
            let name = option.trim_end_matches(|last: char| last.is_ascii_digit());
            let number = option[name.len()..].parse().ok();
            let enabled_level = info.level.max(DEFAULT_LEVEL);
            match (name, number) {
                ("" | "gdb", _) => info.level = number.unwrap_or(enabled_level),
                ("dwarf" | "btf", None) | ("ctf", None | Some(1..)) => info.level = enabled_level,
                ("dwarf-", Some(dwarf_version)) => {
                    info = DebugInfo { level: enabled_level, dwarf_version, is_stabs: false };
                }
                ("stabs" | "stabs+", _) => {
                    info.level = number.unwrap_or(enabled_level);
                    info.is_stabs = true;
                }
                _ => {}
            }
        }
        if switches.has("-gtoggle") {
            info.level = if info.level == 0 { DEFAULT_LEVEL } else { 0 };
        }
        info
    }
}
