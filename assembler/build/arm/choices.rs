//! Expands the choices in a line of a table: `<o:and,eor>` gives one line for each word.

/// For each choice's letter, the number of the word that was taken.
pub type Chosen = Vec<(char, u32)>;

pub fn expand(line: &str) -> Vec<(String, Chosen)> {
    let mut line = line.replace("{s}", "<s:,s>");
    if line.contains("{S}") {
        let separator = if line.matches('|').count() < 2 { "|" } else { "" };
        line = line.replace("{S}", "<!:s,>") + separator + " <!:outside-it,inside-it>";
    }
    let mut lines = Vec::new();
    expand_into(&mut lines, line, Vec::new());
    lines
}

fn expand_into(lines: &mut Vec<(String, Chosen)>, line: String, chosen: Chosen) {
    let Some((before, rest)) = line.split_once('<') else { return lines.push((line, chosen)) };
    let (choice, after) = rest.split_once('>').unwrap_or_else(|| panic!("no `>' in {line}"));
    let letter = char::from(choice.as_bytes()[0]);
    let earlier = chosen.iter().find(|(other, _)| *other == letter).map(|&(_, number)| number);
    let mut number = 0;
    for word in choice[2..].split(',') {
        let (word, stated) = word.split_once('=').unwrap_or((word, ""));
        number = stated.parse().unwrap_or(number);
        if word != "_" && earlier.is_none_or(|earlier| earlier == number) {
            let chosen = chosen.iter().copied().chain([(letter, number)]).collect();
            expand_into(lines, format!("{before}{word}{after}"), chosen);
        }
        number += 1;
    }
}
