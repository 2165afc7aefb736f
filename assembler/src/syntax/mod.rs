//! Reading source bytes: characters, words and literals. Nothing here knows what they mean.

mod block_comments;
mod cursor;
mod keywords;
mod literal;
mod short_words;

pub use block_comments::remove_block_comments;
pub use cursor::{Alphabet, Cursor, is_name_part, is_name_start, is_undotted_part};
pub(crate) use keywords::keywords;
pub use keywords::{Keyword, Keywords, Word, closest, is_among};
pub use literal::Number;
pub use rcc_common::pasted::describe_pasted;
pub use short_words::ShortWords;
pub(crate) use short_words::short_words;
