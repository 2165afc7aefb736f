//! `size`: how much code and data a file holds.

use rcc_elf::SectionFlags;

use crate::elf::File;
use crate::nm::Radix;
use crate::text::Text;

/// The three sums of the Berkeley format.
#[derive(Clone, Copy, Default)]
pub struct Sums {
    text: u64,
    data: u64,
    bss: u64,
}

impl Sums {
    /// `commons` is the size of the common symbols, if they are to count.
    pub fn add(&mut self, file: &File, commons: Option<u64>) {
        self.bss = self.bss.wrapping_add(commons.unwrap_or(0));
        for (_, section) in file.listed_sections().filter(|(_, section)| section.is_allocated()) {
            let sum = match section.has_contents() {
                _ if section.is_code() || !section.has(SectionFlags::WRITE) => &mut self.text,
                true => &mut self.data,
                false => &mut self.bss,
            };
            *sum = sum.wrapping_add(section.size);
        }
    }

    pub fn heading(radix: Radix) -> String {
        let total = if radix == Radix::Octal { "oct" } else { "dec" };
        format!("   text\t   data\t    bss\t    {total}\t    hex\tfilename\n")
    }

    /// The line up to the file's name.
    pub fn columns(self, radix: Radix) -> String {
        let total = self.text.wrapping_add(self.data).wrapping_add(self.bss);
        let [text, data, bss] = [self.text, self.data, self.bss].map(|sum| number(sum, radix));
        let plain = if radix == Radix::Octal { format!("{total:o}") } else { total.to_string() };
        format!("{text:>7}\t{data:>7}\t{bss:>7}\t{plain:>7}\t{total:7x}\t")
    }
}

pub fn common_size(file: &File) -> u64 {
    file.symbols
        .iter()
        .filter(|symbol| symbol.is_common())
        .fold(0, |sum, symbol| sum.wrapping_add(symbol.size))
}

/// The System V format: a line for each section.
pub fn list_sections(file: &File, commons: Option<u64>, radix: Radix, text: &mut Vec<u8>) {
    let sections = file.listed_sections().map(|(_, section)| (&*section.name, section.size, section.address));
    let rows: Vec<_> = sections.chain(commons.map(|size| (&b"*COM*"[..], size, 0))).collect();
    let total = number(rows.iter().fold(0, |sum, row| sum.wrapping_add(row.1)), radix);
    let names = rows.iter().map(|row| row.0.len()).max().unwrap_or(0);
    let sizes = total.len().max("size".len());
    let addresses = number(rows.iter().map(|row| row.2).max().unwrap_or(0), radix).len().max("addr".len());
    text.column("section", names).format(format_args!("   {:>sizes$}   {:>addresses$}\n", "size", "addr"));
    for (name, size, address) in rows {
        let [size, address] = [size, address].map(|value| number(value, radix));
        text.column(name, names).format(format_args!("   {size:>sizes$}   {address:>addresses$}\n"));
    }
    text.column("Total", names).format(format_args!("   {total:>sizes$}\n\n\n"));
}

fn number(value: u64, radix: Radix) -> String {
    match radix {
        Radix::Octal => format!("0{value:o}"),
        Radix::Decimal => value.to_string(),
        Radix::Hexadecimal => format!("{value:#x}"),
    }
}
