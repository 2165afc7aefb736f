//! Substitutes arguments into the body of a macro or an `.irp`.
//!
//! A body is searched for its parameters once, so that each call only copies.

use std::ops::Range;

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::bytes::AppendStart;
use crate::syntax::{is_name_part, is_name_start};

const PIECE: usize = 32;

/// A body, cut where something is to be put in, and into pieces small enough to copy in one step.
pub struct Template {
    pieces: SmallVec<Piece, 4>,
    /// Of all the pieces' text.
    length: usize,
    /// How many holes each parameter has.
    uses: SmallVec<usize, 4>,
    local_count: u32,
}

struct Piece {
    text: [u8; PIECE],
    length: u8,
    /// What follows the text.
    hole: Option<Hole>,
}

#[derive(Clone, Copy)]
enum Hole {
    Parameter(usize),
    /// `\@`
    CallCount,
    /// `\+`
    Iteration,
    /// A name declared by `LOCAL`.
    Local(u32),
}

/// Numbers that expansions draw on.
#[derive(Default)]
pub struct Counters {
    pub calls: u64,
    /// How often the body being expanded has been expanded before.
    pub iteration: u64,
    locals: u32,
}

fn split_name(text: &[u8]) -> (&[u8], &[u8]) {
    let is_name = text.first().is_some_and(|&first| is_name_start(first));
    text.split_at(text.iter().take_while(|&&byte| is_name && is_name_part(byte)).count())
}

impl Template {
    /// In the alternate syntax a parameter needs no backslash, and `LOCAL` declares unique names.
    pub fn new<'t>(
        mut body: &'t [u8],
        parameters: impl Iterator<Item = &'t [u8]>,
        is_alternate: bool,
    ) -> Self {
        let mut locals = HashMap::new();
        let names: SmallVec<_, 4> =
            parameters.enumerate().map(|(index, name)| (name, Hole::Parameter(index))).collect();
        let mut template = Template {
            pieces: SmallVec::new(),
            length: 0,
            uses: std::iter::repeat_n(0, names.len()).collect(),
            local_count: 0,
        };
        let mut in_string = false;
        while let [first, after @ ..] = body {
            // A name may end with its own terminator, to part it from the text that follows.
            let (mark, terminator) = match (first, after) {
                (b'\\', [b'@', rest @ ..]) => {
                    template.add_hole(Hole::CallCount);
                    body = rest;
                    continue;
                }
                (b'\\', [b'+', rest @ ..]) => {
                    template.add_hole(Hole::Iteration);
                    body = rest;
                    continue;
                }
                (b'\\', [b'(', rest @ ..]) => {
                    let end = memchr::memchr(b')', rest).unwrap_or(rest.len());
                    template.add_text(&rest[..end]);
                    body = rest.get(end + 1..).unwrap_or_default();
                    continue;
                }
                (b'\\', [b'&', rest @ ..]) => {
                    template.add_text(b"\\&");
                    body = rest;
                    continue;
                }
                // The C preprocessor may put blanks between the backslash and the name.
                (b'\\', _) => {
                    (1 + after.iter().take_while(|&&byte| byte == b' ' && !in_string).count(), b'\'')
                }
                (b'&', _) => (1, b'&'),
                _ if is_alternate && (first.is_ascii_alphabetic() || matches!(first, b'_' | b'$')) => {
                    (0, b'&')
                }
                _ => {
                    let next_mark = || memchr::memchr2(b'\\', b'&', after).unwrap_or(after.len());
                    let (plain, rest) = body.split_at(1 + if is_alternate { 0 } else { next_mark() });
                    in_string ^= memchr::memchr_iter(b'"', plain).count() % 2 == 1;
                    template.add_text(plain);
                    body = rest;
                    continue;
                }
            };
            let (name, rest) = split_name(&body[mark..]);
            if mark == 0
                && !in_string
                && name.eq_ignore_ascii_case(b"local")
                && matches!(rest, [b' ' | b'\t', ..])
            {
                let end = memchr::memchr2(b'\n', b';', rest).unwrap_or(rest.len());
                for local in rest[..end].split(|&byte| !is_name_part(byte)).filter(|name| !name.is_empty()) {
                    locals.entry(local).or_insert(Hole::Local(template.local_count));
                    template.local_count += 1;
                }
                body = &rest[end..];
            } else if let Some(&hole) = names
                .iter()
                .find(|(known, _)| *known == name)
                .map(|(_, hole)| hole)
                .or_else(|| locals.get(name))
            {
                template.add_hole(hole);
                body = rest.strip_prefix(&[terminator]).unwrap_or(rest);
            } else {
                template.add_text(&body[..mark + name.len()]);
                body = rest;
            }
        }
        template
    }

    /// The last piece, or a new one if that has a hole or lacks `room`.
    #[inline]
    fn open_piece(&mut self, room: usize) -> &mut Piece {
        let is_open = |piece: &Piece| piece.hole.is_none() && usize::from(piece.length) + room <= PIECE;
        if !self.pieces.last().is_some_and(is_open) {
            self.pieces.push(Piece { text: [0; PIECE], length: 0, hole: None });
        }
        let last = self.pieces.len() - 1;
        &mut self.pieces[last]
    }

    fn add_text(&mut self, text: &[u8]) {
        self.length += text.len();
        for part in text.chunks(PIECE) {
            let piece = self.open_piece(part.len());
            piece.text[piece.length.into()..][..part.len()].copy_from_slice(part);
            piece.length += part.len() as u8;
        }
    }

    fn add_hole(&mut self, hole: Hole) {
        self.open_piece(0).hole = Some(hole);
        if let Hole::Parameter(index) = hole {
            self.uses[index] += 1;
        }
    }

    /// The size of an expansion, but for its few numbers.
    #[inline]
    pub fn size(&self, values: &[Range<usize>]) -> usize {
        self.uses
            .iter()
            .zip(values)
            .fold(self.length, |size, (count, value)| size + count * (value.end - value.start))
    }

    /// Appends the body to `text`. Each value is a range of `source`.
    #[inline(never)]
    pub fn expand(
        &self,
        source: &[u8],
        values: &[Range<usize>],
        counters: &mut Counters,
        text: &mut Vec<u8>,
    ) {
        for piece in &self.pieces {
            text.append_start(&piece.text, piece.length.into());
            match piece.hole {
                Some(Hole::Parameter(index)) => text.append_part(source, values[index].clone()),
                Some(hole) => counters.fill(hole, text),
                None => {}
            }
        }
        counters.locals = counters.locals.wrapping_add(self.local_count);
    }
}

impl Counters {
    #[inline(never)]
    fn fill(&self, hole: Hole, text: &mut Vec<u8>) {
        match hole {
            Hole::Local(index) => {
                text.extend_from_slice(format!(".LL{:04x}", self.locals.wrapping_add(index + 1)).as_bytes())
            }
            Hole::Iteration => text.extend_from_slice(itoa::Buffer::new().format(self.iteration).as_bytes()),
            _ => text.extend_from_slice(itoa::Buffer::new().format(self.calls).as_bytes()),
        }
    }
}
