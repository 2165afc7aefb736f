//! What a set of start files is made for.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Processor {
    I386,
    X86_64,
    Arm,
    /// ARM Linux, with floating-point arguments in VFP registers.
    ArmHardFloat,
    /// ARM's M profile, which runs Thumb code only.
    CortexM,
}

/// The C library that the start files hand over to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Library {
    Glibc,
    /// Before 2.34, when `_start` had to name the functions that run constructors and destructors.
    OldGlibc,
    Musl,
    /// Linux with no C library.
    Absent,
    /// No operating system, with or without newlib.
    BareMetal,
}
