//! Turns a prologue's steps into the opcodes that undo them, as the exception handling ABI defines those.

use crate::arch::arm::operands::{LR, SP};

// The first byte of each opcode, with any operand in its low bits or in the bytes after it.
const SUBTRACT: u8 = 0x40;
const POP_HIGH_MASK: u16 = 0x8000;
const SET_FROM_REGISTER: u8 = 0x90;
const POP_FROM_R4: u8 = 0xa0;
pub const FINISH: u8 = 0xb0;
const POP_LOW_MASK: u8 = 0xb1;
const ADD_LEB128: u8 = 0xb2;
const POP_FORMATTED_DOUBLES: u8 = 0xb3;
const POP_FORMATTED_FROM_D8: u8 = 0xb8;
const POP_HIGH_DOUBLES: u8 = 0xc8;
const POP_DOUBLES: u8 = 0xc9;

pub struct Opcodes {
    /// In the prologue's order, which is the reverse of the table's, byte by byte.
    reversed: Vec<u8>,
    /// How far `sp` has moved in all, and how much of that has no opcode yet.
    frame_size: i64,
    pending: i64,
    pub frame_register: u8,
    /// The frame's size where the frame register points.
    frame_offset: i64,
    has_frame_pointer: bool,
    /// The last opcode sets `sp` from a register.
    is_stack_restored: bool,
}

impl Default for Opcodes {
    fn default() -> Self {
        Opcodes {
            reversed: Vec::new(),
            frame_size: 0,
            pending: 0,
            frame_register: SP,
            frame_offset: 0,
            has_frame_pointer: false,
            is_stack_restored: false,
        }
    }
}

impl Opcodes {
    pub fn add(&mut self, opcode: &[u8]) {
        self.flush();
        self.is_stack_restored = false;
        self.reversed.extend(opcode.iter().rev());
    }

    /// Accounts for stack that an opcode pops.
    pub fn grow(&mut self, size: i64) {
        self.frame_size += size;
    }

    pub fn pad(&mut self, size: i64) {
        self.frame_size += size;
        self.pending += size;
    }

    fn flush(&mut self) {
        // An opcode that only adds to `sp` is its operand: from 1 to 64 words, less one.
        let step = |size: i64| ((size - 4) / 4) as u8;
        match std::mem::take(&mut self.pending) {
            0 => {}
            size @ 1..=0x100 => self.add(&[step(size)]),
            size @ 0x101..=0x200 => self.add(&[step(size - 0x100), step(0x100)]),
            size @ 0x201.. => {
                let (words, mut opcode) = (((size - 0x204) / 4).into(), vec![ADD_LEB128]);
                crate::emit::write_leb128(&mut opcode, words, crate::emit::leb128_size(words, false));
                self.add(&opcode);
            }
            size => {
                let whole = (-size - 1) / 0x100;
                (0..whole).for_each(|_| self.add(&[SUBTRACT | step(0x100)]));
                self.add(&[SUBTRACT | step(-size - 0x100 * whole)]);
            }
        }
    }

    pub fn save_core(&mut self, mut registers: u16) {
        const IP: u8 = 12;
        // `mov ip, sp` and then a push of `ip` is a push of `sp`.
        if self.is_stack_restored && self.frame_register == IP && registers >> IP & 3 == 1 {
            self.reversed.pop();
            (self.is_stack_restored, self.pending) = (false, 0);
            registers ^= 3 << IP;
        }
        let (high, low) = (registers >> 4, registers as u8 & 15);
        let run = (high as u8).trailing_ones();
        match high >> run << run {
            _ if high == 0 => {}
            rest if run > 0 && rest & !(1 << (LR - 4)) == 0 => {
                self.add(&[POP_FROM_R4 | u8::from(rest != 0) << 3 | (run - 1) as u8])
            }
            _ => self.add(&(POP_HIGH_MASK | high).to_be_bytes()),
        }
        if low != 0 {
            self.add(&[POP_LOW_MASK, low]);
        }
        self.grow(4 * i64::from(registers.count_ones()));
    }

    /// Registers pushed by `vpush`.
    pub fn save_doubles(&mut self, first: u8, count: u8) {
        let (end, middle) = (first + count, 16.clamp(first, first + count));
        if middle < end {
            self.add(&[POP_HIGH_DOUBLES, (middle - 16) << 4 | (end - middle - 1)]);
        }
        if first < middle {
            self.add(&[POP_DOUBLES, first << 4 | (middle - first - 1)]);
        }
        self.grow(8 * i64::from(count));
    }

    /// Registers pushed by `fstmx`, which adds a word.
    pub fn save_doubles_and_format(&mut self, first: u8, count: u8) {
        match first {
            8 => self.add(&[POP_FORMATTED_FROM_D8 | (count - 1)]),
            _ => self.add(&[POP_FORMATTED_DOUBLES, first << 4 | (count - 1)]),
        }
        self.grow(8 * i64::from(count) + 4);
    }

    pub fn move_stack(&mut self, register: u8, offset: i64) {
        self.add(&[SET_FROM_REGISTER | register]);
        (self.frame_register, self.frame_offset, self.is_stack_restored) =
            (register, self.frame_size - offset, true);
    }

    pub fn set_frame(&mut self, register: u8, source: u8, offset: i64) {
        self.frame_offset = if source == SP { self.frame_size } else { self.frame_offset } - offset;
        (self.frame_register, self.has_frame_pointer) = (register, true);
    }

    /// The opcodes in the order that they run.
    pub fn finish(&mut self) -> Vec<u8> {
        if self.has_frame_pointer {
            self.pending += self.frame_offset - self.frame_size;
            self.add(&[SET_FROM_REGISTER | self.frame_register]);
        }
        self.flush();
        self.reversed.drain(..).rev().collect()
    }
}
