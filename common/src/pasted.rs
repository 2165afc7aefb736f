//! Characters that come with text pasted from a web page or a word processor, and look like plain ones.

use bstr::ByteSlice;

const LOOKALIKES: &[(char, &str, &str)] = &[
    ('\u{a0}', "a no-break space", "a plain space"),
    ('\u{2007}', "a figure space", "a plain space"),
    ('\u{202f}', "a narrow no-break space", "a plain space"),
    ('\u{3000}', "an ideographic space", "a plain space"),
    ('\u{200b}', "a zero-width space", "nothing"),
    ('\u{feff}', "a byte-order mark", "nothing"),
    ('\u{2018}', "a curly quote", "'"),
    ('\u{2019}', "a curly quote", "'"),
    ('\u{201c}', "a curly quote", "\""),
    ('\u{201d}', "a curly quote", "\""),
    ('\u{2013}', "an en dash", "-"),
    ('\u{2212}', "a minus sign", "-"),
    ('\u{ff0c}', "a full-width comma", ","),
    ('\u{ff1a}', "a full-width colon", ":"),
];

/// Names the first such character in `text`, and says what to type instead.
pub fn describe_pasted(text: &[u8]) -> Option<String> {
    let (found, name, plain) = text.chars().find_map(|found| LOOKALIKES.iter().find(|row| row.0 == found))?;
    Some(format!("there is {name} (U+{:04X}) here; replace it with {plain}", u32::from(*found)))
}
