//! The codes of the operators.

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Prefix,
    Infix,
    /// It has rules of its own in an expression.
    Other,
}

#[derive(Clone, Copy)]
pub struct Operator {
    pub text: &'static str,
    pub form: Form,
}

pub fn find(code: &str) -> Option<Operator> {
    use Form::*;
    #[rustfmt::skip]
    const OPERATORS: &[(&str, &str, Form)] = &[
        ("ps", "+", Prefix), ("ng", "-", Prefix), ("ad", "&", Prefix), ("de", "*", Prefix), ("co", "~", Prefix),
        ("nt", "!", Prefix), ("pp", "++", Prefix), ("mm", "--", Prefix), ("aw", "co_await ", Prefix),
        ("dl", "delete ", Prefix), ("da", "delete[] ", Prefix), ("sz", "sizeof ", Prefix), ("az", "alignof ", Prefix),
        ("tw", "throw ", Prefix),
        ("pl", "+", Infix), ("mi", "-", Infix), ("ml", "*", Infix), ("dv", "/", Infix), ("rm", "%", Infix),
        ("an", "&", Infix), ("or", "|", Infix), ("eo", "^", Infix), ("ls", "<<", Infix), ("rs", ">>", Infix),
        ("aS", "=", Infix), ("pL", "+=", Infix), ("mI", "-=", Infix), ("mL", "*=", Infix), ("dV", "/=", Infix),
        ("rM", "%=", Infix), ("aN", "&=", Infix), ("oR", "|=", Infix), ("eO", "^=", Infix), ("lS", "<<=", Infix),
        ("rS", ">>=", Infix), ("eq", "==", Infix), ("ne", "!=", Infix), ("lt", "<", Infix), ("gt", ">", Infix),
        ("le", "<=", Infix), ("ge", ">=", Infix), ("ss", "<=>", Infix), ("aa", "&&", Infix), ("oo", "||", Infix),
        ("cm", ",", Infix), ("pm", "->*", Infix), ("ds", ".*", Infix), ("pt", "->", Infix), ("dt", ".", Infix),
        ("cl", "()", Other), ("ix", "[]", Other), ("qu", "?", Other), ("nw", "new", Other), ("na", "new[]", Other),
    ];
    OPERATORS.iter().find(|&&(known, ..)| known == code).map(|&(_, text, form)| Operator { text, form })
}
