//! The object depends neither on how the source is split into reads, nor on where the reader's buffers end, nor
//! on the thread that reads ahead.

use std::io::{self, Read};

use fastrand::Rng;
use rcc_assembler::{Options, Source, assemble};

/// Returns at most `max_read_size` bytes at a time, as a pipe does.
struct SplitReader<'a> {
    rest: &'a [u8],
    max_read_size: usize,
    rng: Rng,
}

impl Read for SplitReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let size = self.rng.usize(1..=self.max_read_size).min(buffer.len());
        self.rest.read(&mut buffer[..size])
    }
}

fn assemble_to_bytes(reader: impl Read, may_read_ahead: bool) -> Vec<u8> {
    let options = Options { may_read_ahead, ..Options::default() };
    let assembled = assemble(vec![Source::new("random.s", reader)], &options);
    let messages = Vec::from_iter(assembled.diagnostics.iter().map(ToString::to_string));
    assembled.object.unwrap_or_else(|| panic!("{messages:?}")).to_bytes()
}

/// A source with long lines and comments, and an equivalent one that has neither.
fn generate_sources(rng: &mut Rng) -> (String, String) {
    let (mut source, mut plain) = (String::new(), String::new());
    for index in 0..24 {
        let count = 1 << rng.usize(0..15) | rng.usize(0..4096);
        let (text, equivalent) = match rng.usize(0..7) {
            0 => (
                format!(".byte 1{}\n", ", 17, 200".repeat(count)),
                format!(".byte 1\n{}", ".byte 17, 200\n".repeat(count)),
            ),
            1 => (
                format!(".long /* {}*/ {index}\n", "a \"comment\" line\n".repeat(count)),
                format!(".long {index}\n"),
            ),
            2 => (format!("# {} /*\n", "a line comment ".repeat(count)), String::new()),
            3 => (
                format!(".ascii \"{}\"\n", "/* ;# ".repeat(count)),
                ".byte 47, 42, 32, 59, 35, 32\n".repeat(count),
            ),
            4 => (format!("{}\n", "nop; /**/ ".repeat(count)), "nop\n".repeat(count)),
            5 => (format!(".if 0\n{}.endif\n", "skipped\n".repeat(count)), String::new()),
            _ => (" mov %eax, 4(%rsp)\r\n".repeat(count), "mov %eax, 4(%rsp)\n".repeat(count)),
        };
        source += &format!("{text}label{index}:\n");
        plain += &format!("{equivalent}label{index}:\n");
    }
    let ending = rng.choice(["ret", "ret\n", ".ascii \"\" /* closed */; ret /* open \"\n.long 1"]);
    (source + ending.unwrap_or_default(), plain + "ret\n")
}

#[test]
fn the_object_is_the_same_for_any_split_of_the_source() {
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let (source, plain) = generate_sources(&mut rng);
        let expected = assemble_to_bytes(plain.as_bytes(), false);
        assert!(assemble_to_bytes(source.as_bytes(), true) == expected, "seed {seed}, whole");
        let max_read_size = 1 << rng.usize(2..18);
        let reader = SplitReader { rest: source.as_bytes(), max_read_size, rng };
        assert!(
            assemble_to_bytes(reader, seed % 2 == 0) == expected,
            "seed {seed}, reads up to {max_read_size}"
        );
    }
}
