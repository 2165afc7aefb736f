//! A comparison as tables for a terminal.

use super::{Change, Comparison};
use crate::text::Text;

/// How many sections and symbols are listed.
const LISTED: usize = 10;
const LONGEST_BAR: u64 = 30;

impl Comparison {
    pub fn to_text(&self) -> Vec<u8> {
        let (mut text, [first, second]) = (Vec::new(), &self.files);
        text.put("A: ").name(first.name.as_bytes()).put("\nB: ").name(second.name.as_bytes()).put("\n");
        let width = first.size.max(second.size).to_string().len().max("change".len()) + 2;
        let numbers = |text: &mut Vec<u8>, [a, b]: [u64; 2], change: i64| {
            let change = if change == 0 { "0".into() } else { format!("{change:+}") };
            text.format(format_args!("{a:width$}{b:width$}{change:>width$}"));
        };
        let heading = format!("{:>width$}{:>width$}{:>width$}", "A", "B", "change");
        let names = self.causes.iter().map(|cause| cause.name.len()).max().unwrap_or(0);
        let largest = self.causes.iter().map(|cause| cause.change.unsigned_abs()).fold(1, u64::max);
        text.put("\n").column("cause", names).put(&heading).put("\n");
        for Change { name, sizes, change, .. } in &self.causes {
            numbers(text.column(name, names), *sizes, *change);
            let bar = if *change < 0 { "-" } else { "+" }
                .repeat((change.unsigned_abs() * LONGEST_BAR).div_ceil(largest) as usize);
            text.blanks(if bar.is_empty() { 0 } else { 2 }).put(bar).put("\n");
        }
        numbers(text.column("total", names), [first.size, second.size], self.difference);
        text.put("\n");
        for (title, changes) in [("section", &self.sections), ("symbol", &self.symbols)] {
            let changed = &changes[..changes.partition_point(|item| item.change != 0)];
            if !changed.is_empty() {
                text.put("\n").put(&heading).blanks(2).put(title).put("\n");
            }
            for Change { name, sizes, change, .. } in changed.iter().take(LISTED) {
                numbers(&mut text, *sizes, *change);
                text.blanks(2).name(name.as_bytes()).put("\n");
            }
            if let Some(rest @ [_, ..]) = changed.get(LISTED..) {
                let sum = |side: usize| rest.iter().map(|item| item.sizes[side]).sum();
                numbers(&mut text, [sum(0), sum(1)], rest.iter().map(|item| item.change).sum());
                text.format(format_args!("  ({} more)\n", rest.len()));
            }
        }
        text
    }
}
