//! The options that rewrite instructions or add code around them.

use super::super::settings::choice;

#[derive(Clone, Default, PartialEq, Eq)]
pub struct TransformOptions {
    pub optimization: Optimization,
    /// `-msse2avx`
    pub encodes_sse_as_avx: bool,
    /// `-muse-unaligned-vector-move`
    pub uses_unaligned_moves: bool,
    /// `-mfence-as-lock-add`
    pub encodes_fence_as_lock_add: bool,
    /// `-mx86-used-note`
    pub emits_usage_note: bool,
    pub lfence: LfenceOptions,
    pub branch_alignment: BranchAlignmentOptions,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Optimization {
    #[default]
    None,
    Level1,
    Level2,
    Size,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub struct LfenceOptions {
    pub after_load: bool,
    pub before_register_branch: bool,
    pub warns_of_memory_branch: bool,
    /// `None` if `-mlfence-before-ret` is not given.
    pub before_return: Option<ReturnHardening>,
}

/// The instruction that rewrites the return address before an `lfence` and a `ret`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ReturnHardening {
    None,
    Or,
    Not,
    Shl,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub struct BranchAlignmentOptions {
    /// Zero disables the alignment.
    pub boundary_log2: u8,
    /// `None` stands for [`BranchKinds::DEFAULT`].
    pub kinds: Option<BranchKinds>,
    /// The most prefix bytes that padding may give an instruction in all. `None` stands for [`MAX_PREFIX_COUNT`].
    pub max_prefix_count: Option<u8>,
}

pub const MAX_PREFIX_COUNT: u8 = 5;

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct BranchKinds: u8 {
        const JCC = 1;
        const FUSED = 1 << 1;
        const JMP = 1 << 2;
        const CALL = 1 << 3;
        const RET = 1 << 4;
        const INDIRECT = 1 << 5;
        const DEFAULT = Self::JCC.bits() | Self::FUSED.bits() | Self::JMP.bits();
    }
}

impl TransformOptions {
    /// Whether an instruction's effect depends on the statements before it, or goes beyond its bytes.
    pub fn is_stateful(&self) -> bool {
        self.emits_usage_note
            || self.lfence != LfenceOptions::default()
            || self.branch_alignment.boundary_log2 != 0
    }

    /// Returns `None` if `name` is not one of these options, and otherwise whether `value` is valid.
    pub fn apply_option(&mut self, name: &str, value: &str) -> Option<bool> {
        let set_boolean = |field: &mut bool| choice(value, "no yes").map(|index| *field = index == 1);
        let set_flag = |field: &mut bool| value.is_empty().then(|| *field = true);
        let outcome = match name {
            "-msse2avx" => set_flag(&mut self.encodes_sse_as_avx),
            "-muse-unaligned-vector-move" => set_flag(&mut self.uses_unaligned_moves),
            "-mfence-as-lock-add" => set_boolean(&mut self.encodes_fence_as_lock_add),
            "-mx86-used-note" => set_boolean(&mut self.emits_usage_note),
            "-mlfence-after-load" => set_boolean(&mut self.lfence.after_load),
            "-mlfence-before-indirect-branch" => self.lfence.set_indirect_branch(value),
            "-mlfence-before-ret" => choice(value, "none or not shl yes").map(|index| {
                use ReturnHardening::{Not, Or, Shl};
                self.lfence.before_return =
                    Some([ReturnHardening::None, Or, Not, Shl, Shl][usize::from(index)]);
            }),
            "-mbranches-within-32B-boundaries" => value.is_empty().then(|| {
                self.branch_alignment =
                    BranchAlignmentOptions { boundary_log2: 5, kinds: None, max_prefix_count: None };
            }),
            "-malign-branch-boundary" => self.branch_alignment.set_boundary(value),
            "-malign-branch" => self.branch_alignment.set_kinds(value),
            "-malign-branch-prefix-size" => {
                let count = value.parse().ok().filter(|&count| count <= MAX_PREFIX_COUNT);
                count.map(|count| self.branch_alignment.max_prefix_count = Some(count))
            }
            _ => parse_optimization(name.strip_prefix("-O")?).map(|level| self.optimization = level),
        };
        Some(outcome.is_some())
    }
}

fn parse_optimization(level: &str) -> Option<Optimization> {
    Some(match level {
        "" => Optimization::Level1,
        "s" => Optimization::Size,
        _ => [Optimization::None, Optimization::Level1, Optimization::Level2]
            [level.parse::<usize>().ok()?.min(2)],
    })
}

impl LfenceOptions {
    fn set_indirect_branch(&mut self, value: &str) -> Option<()> {
        let bits = choice(value, "none register memory all")?;
        self.before_register_branch = bits & 1 != 0;
        self.warns_of_memory_branch = bits & 2 != 0;
        if bits == 3 {
            self.before_return.get_or_insert(ReturnHardening::Shl);
        }
        Some(())
    }
}

impl BranchAlignmentOptions {
    fn set_boundary(&mut self, value: &str) -> Option<()> {
        self.boundary_log2 = match value.parse::<u32>().ok()? {
            0 => 0,
            boundary @ 16.. if boundary.is_power_of_two() => boundary.ilog2() as u8,
            _ => return None,
        };
        Some(())
    }

    fn set_kinds(&mut self, value: &str) -> Option<()> {
        let parse_kind = |name| {
            choice(name, "jcc fused jmp call ret indirect").map(|bit| BranchKinds::from_bits_retain(1 << bit))
        };
        self.kinds = Some(value.split('+').map(parse_kind).collect::<Option<_>>()?);
        Some(())
    }
}
