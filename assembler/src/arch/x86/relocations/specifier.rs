//! The suffixes that choose a relocation, such as `@PLT`.

use Specifier::*;
use bstr::ByteSlice;
use object::elf::*;

use super::super::Abi;
use super::GLOBAL_OFFSET_TABLE;
use crate::error::{Result, bail, ensure, error};
use crate::expr::Expr;
use crate::syntax::{Cursor, keywords};
use crate::unit::{Field, SymbolKind, Unit};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Specifier {
    Size,
    Plt,
    PltOff,
    Got,
    GotOff,
    GotPlt,
    GotPcRel,
    // The rest are for thread-local symbols.
    TlsGd,
    TlsLd,
    TlsLdm,
    TlsDesc,
    TlsCall,
    GotTpOff,
    GotNtpOff,
    IndNtpOff,
    TpOff,
    NtpOff,
    DtpOff,
}

#[rustfmt::skip]
keywords!(static SPECIFIERS: Specifier = &[
    ("size", Size), ("plt", Plt), ("pltoff", PltOff), ("got", Got), ("gotoff", GotOff), ("gotplt", GotPlt),
    ("gotpcrel", GotPcRel), ("tlsgd", TlsGd), ("tlsld", TlsLd), ("tlsldm", TlsLdm), ("tlsdesc", TlsDesc),
    ("tlscall", TlsCall), ("gottpoff", GotTpOff), ("gotntpoff", GotNtpOff), ("indntpoff", IndNtpOff),
    ("tpoff", TpOff), ("ntpoff", NtpOff), ("dtpoff", DtpOff),
]);

impl Specifier {
    /// Reads the word after `@`.
    pub fn parse(abi: Abi, cursor: &mut Cursor) -> Result<Specifier> {
        let (word, key) = cursor.keyword();
        let Some(specifier) = SPECIFIERS.get(key) else {
            bail!("junk `@{}' after expression", word.as_bstr())
        };
        let bits = if abi == Abi::I386 { 32 } else { 64 };
        let exists = [0, 4, 8].into_iter().any(|size| specifier.relocation(abi, size).is_some());
        ensure!(
            exists,
            "@{} reloc is not supported with {bits}-bit output format",
            word.to_ascii_uppercase().as_bstr()
        );
        Ok(specifier)
    }

    /// The relocation for a field of `size` bytes.
    fn relocation(self, abi: Abi, size: u8) -> Option<RelocationType> {
        Some(match (abi, size, self) {
            (Abi::I386, 0, TlsCall) => R_386_TLS_DESC_CALL,
            (Abi::I386, 4, Size) => R_386_SIZE32,
            (Abi::I386, 4, Plt) => R_386_PLT32,
            (Abi::I386, 4, Got) => R_386_GOT32,
            (Abi::I386, 4, GotOff) => R_386_GOTOFF,
            (Abi::I386, 4, TlsGd) => R_386_TLS_GD,
            (Abi::I386, 4, TlsLdm) => R_386_TLS_LDM,
            (Abi::I386, 4, TlsDesc) => R_386_TLS_GOTDESC,
            (Abi::I386, 4, GotTpOff) => R_386_TLS_IE_32,
            (Abi::I386, 4, GotNtpOff) => R_386_TLS_GOTIE,
            (Abi::I386, 4, IndNtpOff) => R_386_TLS_IE,
            (Abi::I386, 4, TpOff) => R_386_TLS_LE_32,
            (Abi::I386, 4, NtpOff) => R_386_TLS_LE,
            (Abi::I386, 4, DtpOff) => R_386_TLS_LDO_32,
            (Abi::X86_64, 0, TlsCall) => R_X86_64_TLSDESC_CALL,
            (Abi::X86_64, 4, Size) => R_X86_64_SIZE32,
            (Abi::X86_64, 4, Plt) => R_X86_64_PLT32,
            (Abi::X86_64, 4, Got) => R_X86_64_GOT32,
            (Abi::X86_64, 4, GotPcRel) => R_X86_64_GOTPCREL,
            (Abi::X86_64, 4, TlsGd) => R_X86_64_TLSGD,
            (Abi::X86_64, 4, TlsLd) => R_X86_64_TLSLD,
            (Abi::X86_64, 4, TlsDesc) => R_X86_64_GOTPC32_TLSDESC,
            (Abi::X86_64, 4, GotTpOff) => R_X86_64_GOTTPOFF,
            (Abi::X86_64, 4, TpOff) => R_X86_64_TPOFF32,
            (Abi::X86_64, 4, DtpOff) => R_X86_64_DTPOFF32,
            (Abi::X86_64, 8, Size) => R_X86_64_SIZE64,
            (Abi::X86_64, 8, PltOff) => R_X86_64_PLTOFF64,
            (Abi::X86_64, 8, Got) => R_X86_64_GOT64,
            (Abi::X86_64, 8, GotOff) => R_X86_64_GOTOFF64,
            (Abi::X86_64, 8, GotPlt) => R_X86_64_GOTPLT64,
            (Abi::X86_64, 8, GotPcRel) => R_X86_64_GOTPCREL64,
            (Abi::X86_64, 8, TpOff) => R_X86_64_TPOFF64,
            (Abi::X86_64, 8, DtpOff) => R_X86_64_DTPOFF64,
            _ => return None,
        })
    }

    pub fn field(self, abi: Abi, size: u8, is_relative: bool) -> Result<Field> {
        let name = || format!("{self:?}").to_uppercase();
        let kind = self
            .relocation(abi, size)
            .ok_or_else(|| error!("@{} cannot be applied to a {size}-byte field", name()))?;
        let may_be_relative = self == Plt
            || (abi == Abi::X86_64 && matches!(self, GotPcRel | TlsGd | TlsLd | TlsDesc | GotTpOff));
        ensure!(
            may_be_relative || !is_relative,
            "non-pc-relative relocation @{} for pc-relative field",
            name()
        );
        Ok(Field::typed(size, is_relative, kind))
    }

    pub fn is_only_64(self, abi: Abi) -> bool {
        self.relocation(abi, 4).is_none() && self.relocation(abi, 8).is_some()
    }

    pub fn is_thread_local(self) -> bool {
        self as u8 >= TlsGd as u8
    }

    /// Whether the linker may rewrite the instruction, and so needs it to have a ModRM byte.
    pub fn may_relax(self) -> bool {
        self == Got
    }

    /// Notes what using it says about the object's symbols.
    pub fn mark_symbols(self, unit: &mut Unit, expr: Expr) {
        if !matches!(self, Size | Plt) {
            let table = unit.symbols.named(GLOBAL_OFFSET_TABLE);
            unit.reference(table);
        }
        if let Some(id) = expr.plus.filter(|_| self.is_thread_local())
            && unit.symbols[id].kind != SymbolKind::Section
        {
            unit.symbols[id].kind = SymbolKind::ThreadLocal;
        }
    }
}
