//! Removes `/* */` comments, so that no parser has to expect one between two tokens.
//!
//! Only lines that hold `/*` are looked at: compiler output costs one vectorised search.

use memchr::{memchr_iter, memmem, memrchr};

use super::{Alphabet, Cursor};

/// Blanks out the comments in `text`, which is whole lines.
///
/// Returns how much of the text is ready: all of it, or up to the line where a comment is still open.
pub fn remove_block_comments(text: &mut [u8], alphabet: &'static Alphabet) -> usize {
    let opener = memmem::Finder::new("/*");
    let mut done = 0;
    while let Some(found) = opener.find(&text[done..]) {
        let line = memrchr(b'\n', &text[..done + found]).map_or(0, |newline| newline + 1);
        let Some((comments, length)) = comments_of_line(&text[line..], alphabet) else { return line };
        done = line + length;
        close_up(&mut text[line..done], &comments);
    }
    text.len()
}

type Span = std::ops::Range<usize>;

/// The comments of the first line of `text`, which they may carry on to later lines, and its length.
fn comments_of_line(text: &[u8], alphabet: &'static Alphabet) -> Option<(Vec<Span>, usize)> {
    let start = Cursor::new(text, alphabet);
    let mut cursor = start;
    let mut comments = Vec::new();
    let mut at_statement_start = true;
    loop {
        let byte = cursor.next();
        if cursor.rest().starts_with(b"/*") {
            let length = memmem::find(&cursor.rest()[2..], b"*/")? + 4;
            let offset = cursor.since(&start).len();
            comments.push(offset..offset + length);
            cursor.advance(length);
        } else if byte == b'\n'
            || cursor.at_comment()
            || (at_statement_start && alphabet.statement_comments.contains(&byte))
        {
            cursor.skip_line();
            return Some((comments, cursor.since(&start).len()));
        } else {
            at_statement_start = byte == b';';
            cursor.skip_token();
        }
    }
}

/// A statement goes on after a comment that spans lines, so the comment's newlines move to the line's end.
fn close_up(line: &mut [u8], comments: &[Span]) {
    let newlines = memchr_iter(b'\n', line).count();
    for comment in comments {
        line[comment.clone()].fill(b' ');
    }
    let mut length = 0;
    let mut kept_from = 0;
    for comment in comments.iter().chain([&(line.len()..line.len())]) {
        line.copy_within(kept_from..comment.start, length);
        length += comment.start - kept_from;
        // The last byte of each comment stays, as the blank that parts its neighbours.
        kept_from = comment.end.saturating_sub(1);
    }
    let (ends, padding) = line[length..].split_at_mut(newlines);
    ends.fill(b'\n');
    padding.fill(b' ');
}
