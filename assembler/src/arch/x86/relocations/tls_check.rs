//! `-mtls-check`: a linker rewrites TLS accesses by their bytes, so only the psABI's instructions may have these relocations.

use bstr::ByteSlice;

use super::super::Abi;
use super::super::instruction::{Address, Instruction, Operand};
use super::super::table::form::{Class, Form, Oddity, Register};
use super::Specifier;
use crate::error::{Result, ensure};

const AX: u8 = 0;
const BX: u8 = 3;
const DI: u8 = 7;

pub fn check_tls_usage(
    abi: Abi,
    form: &Form,
    instruction: &Instruction,
    address: Option<&Address>,
    specifier: Specifier,
) -> Result {
    use Specifier::*;
    // An immediate or a branch target satisfies no rule.
    let is_memory = address.is_some();
    let address = address.copied().unwrap_or_default();
    let is_64 = abi == Abi::X86_64;
    let pointer_class = if is_64 { Class::R64 } else { Class::R32 };
    let destination = match instruction.operands.first() {
        Some(Operand::Register(register)) if register.class == pointer_class => Some(register.number),
        _ => None,
    };
    let get_number = |register: Option<Register>| register.map(|register| register.number);
    let base = get_number(address.base).filter(|_| address.index.is_none());
    let is_rip_relative = address
        .base
        .is_some_and(|base| (base.class, base.oddity) == (Class::R64, Oddity::InstructionPointer));
    // `%eax` is the argument of `___tls_get_addr`, so it cannot also hold the GOT's address.
    let has_got_base = base.is_some_and(|base| base != AX);
    let is_indexed_by_ebx =
        address.base.is_none() && get_number(address.index) == Some(BX) && address.scale_power == 0;
    let (operations, is_valid, expected): (&[&str], _, _) = match (is_64, specifier) {
        (true, TlsGd | TlsLd) => (&["lea"], is_rip_relative && destination == Some(DI), "(%rip), %rdi"),
        (true, TlsDesc) => (&["lea"], is_rip_relative && destination.is_some(), "(%rip), %reg64"),
        (true, GotTpOff) => {
            (&["mov", "movrs", "add"], is_rip_relative && destination.is_some(), "(%rip), %reg64")
        }
        (_, TlsCall) => (&["call"], base == Some(AX), if is_64 { "(%rax)" } else { "(%eax)" }),
        (false, TlsGd) => {
            (&["lea"], (has_got_base || is_indexed_by_ebx) && destination == Some(AX), "(,%ebx,1), %eax")
        }
        (false, TlsLdm) => (&["lea"], has_got_base && destination == Some(AX), "(%ebx), %eax"),
        (false, TlsDesc) => (&["lea"], base == Some(BX) && destination.is_some(), "(%ebx), %reg32"),
        (false, IndNtpOff) => (&["mov", "add"], address.is_absolute() && destination.is_some(), ", %reg32"),
        (false, GotTpOff | GotNtpOff) => {
            (&["mov", "add", "sub"], base.is_some() && destination.is_some(), "(%reg32), %reg32")
        }
        _ => return Ok(()),
    };
    let operator = format!("{specifier:?}").to_uppercase();
    let name = instruction.name.as_bstr();
    ensure!(operations.contains(&form.get_operation()), "@{operator} operator cannot be used with `{name}'");
    ensure!(
        is_memory && is_valid,
        "@{operator} operator requires operands of the form `symbol@{operator}{expected}'"
    );
    Ok(())
}
