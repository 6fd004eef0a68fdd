//! Parses one body with tree-sitter.
//!
//! The grammar cannot know which names are types, and it reserves words that C does not. So it is
//! given only the shape of the tokens, in which every name is `x` and every known type `int`. Its
//! nodes are then mapped back to the tokens, which say what was written and where.

use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use crate::objc::declarations::{ARITHMETIC, QUALIFIERS};
use crate::objc::token::{Cursor, Kind, Token};
use crate::objc::types::Types;

const KEYWORDS: [&str; 18] = [
    "if", "else", "for", "in", "while", "do", "switch", "case", "default", "break", "continue",
    "return", "goto", "sizeof", "typedef", "struct", "union", "enum",
];

/// Recovery from a syntax error can take quadratic time, and only the first error is wanted. The
/// parser gets this many progress reports after it to settle where it is.
const PATIENCE: u32 = 100;

pub(super) fn parser() -> Parser {
    let mut parser = Parser::new();
    let grammar = tree_sitter_objc::LANGUAGE.into();
    parser.set_language(&grammar).expect("the grammar was generated for this tree-sitter");
    parser
}

/// The tree of some tokens.
pub(super) struct Syntax<'t> {
    tree: Tree,
    tokens: &'t [Token],
    /// Where each token stands in the text that was parsed.
    offsets: Vec<usize>,
}

impl<'t> Syntax<'t> {
    /// Parses a body with its braces. An error is the token at which the syntax goes wrong.
    pub(super) fn body(
        parser: &mut Parser,
        tokens: &'t [Token],
        types: &Types,
    ) -> Result<Self, &'t Token> {
        Self::parse(parser, ["void x ( ) ", ""], tokens, types)
    }

    /// Parses what follows a declarator's `=`.
    pub(super) fn value(
        parser: &mut Parser,
        tokens: &'t [Token],
        types: &Types,
    ) -> Result<Self, &'t Token> {
        Self::parse(parser, ["int x = ", ";"], tokens, types)
    }

    fn parse(
        parser: &mut Parser,
        [before, after]: [&str; 2],
        tokens: &'t [Token],
        types: &Types,
    ) -> Result<Self, &'t Token> {
        let mut text = String::from(before);
        let mut offsets = Vec::with_capacity(tokens.len());
        while offsets.len() < tokens.len() {
            let (behind, rest) = tokens.split_at(offsets.len());
            let (shape, length) = shape(behind, rest, types);
            offsets.resize(tokens.len().min(offsets.len() + length), text.len());
            text.extend([shape, " "]);
        }
        text.push_str(after);

        let (mut first_error, mut patience) = (None, PATIENCE);
        let mut progress = |state: &ParseState| {
            if state.has_error() || first_error.is_some() {
                first_error.get_or_insert(state.current_byte_offset());
                patience = patience.saturating_sub(1);
            }
            if patience == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut progress);
        let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
        parser.reset();
        let offset = match parser.parse_with_options(&mut read, None, Some(options)) {
            Some(tree) if !tree.root_node().has_error() => {
                return Ok(Self { tree, tokens, offsets });
            }
            Some(tree) => error_offset(&tree),
            None => first_error.unwrap_or(0),
        };
        Err(&tokens[offsets.partition_point(|&at| at <= offset).saturating_sub(1)])
    }

    /// The body or the value.
    pub(super) fn root(&self) -> Option<Node<'_>> {
        let outer = Node { node: self.tree.root_node(), syntax: self }.children().pop()?;
        outer.field("body").or_else(|| outer.field("declarator")?.field("value"))
    }
}

fn error_offset(tree: &Tree) -> usize {
    let mut node = tree.root_node();
    loop {
        let faulty = node.children(&mut node.walk()).find(|child| child.has_error());
        match faulty {
            Some(child) => node = child,
            None => return node.start_byte(),
        }
    }
}

/// What the grammar is shown for the start of `rest`, and for how many tokens that stands.
fn shape<'t>(behind: &[Token], rest: &'t [Token], types: &Types) -> (&'t str, usize) {
    let (token, after) = (&rest[0], &rest[1..]);
    let follows = |texts: &[&str]| behind.last().is_some_and(|last| last.is_any(texts));
    let precedes = |texts: &[&str]| after.first().is_some_and(|next| next.is_any(texts));
    let run = |test: fn(&Token) -> bool| rest.iter().take_while(|token| test(token)).count();
    match token.kind {
        Kind::Number | Kind::Character | Kind::Selector => ("0", 1),
        Kind::String => ("0", run(|token| token.kind == Kind::String)),
        Kind::AtWord => (&token.text, 1),
        Kind::Punctuation => match (&*token.text, after) {
            ("@", [open, ..]) if open.is("(") => ("x", 1),
            ("@", [number, ..]) if matches!(number.kind, Kind::Number | Kind::Character) => {
                ("0", 2)
            }
            ("@", [sign, number, ..]) if sign.is("-") && number.kind == Kind::Number => ("0", 3),
            ("^", _) => match block_heading(after) {
                Some(length) => ("^", 1 + length),
                None => (if follows(&["("]) { "*" } else { "^" }, 1),
            },
            // A `+` that changes nothing keeps `(a) - 1` from being read as a cast.
            ("(", _) if looks_like_type(rest, types) => ("( +", 1),
            (text, _) => (text, 1),
        },
        Kind::Word => match &*token.text {
            _ if follows(&[".", "->"]) || precedes(&["]"]) => ("x", 1),
            "typeof" | "_Atomic" if precedes(&["("]) => ("int", after[0].reach as usize + 2),
            "default" if follows(&[";", "{", "}", ":"]) => ("default", 1),
            _ if precedes(&[":"]) => ("x", 1),
            _ if token.is_any(&KEYWORDS) => (&token.text, 1),
            _ if token.is_any(&QUALIFIERS) => ("const", 1),
            _ if token.is_any(&ARITHMETIC) => ("int", run(|token| token.is_any(&ARITHMETIC))),
            _ if starts_block_declarator(after) => ("int", 1),
            name if types.is_typedef(name) && !follows(&["struct", "union", "enum"]) => {
                let is_cast = follows(&["("]) && precedes(&[")"]);
                (if is_cast || precedes(&["("]) { "int" } else { "x" }, 1)
            }
            _ => ("x", 1),
        },
    }
}

/// If `after` follows the `^` of a block literal, the length of its result and its parameters.
fn block_heading(after: &[Token]) -> Option<usize> {
    let mut cursor = Cursor::new(after, after.first()?);
    while cursor.eat_if(|token| token.is_word() || token.is("*")).is_some() {}
    cursor.group("(");
    cursor.at("{").then(|| after.len() - cursor.rest.len())
}

/// Whether `tokens` start as what follows the type in `NSString *(^name)(void)` does.
fn starts_block_declarator(tokens: &[Token]) -> bool {
    let stars = tokens.iter().take_while(|token| token.is("*")).count();
    matches!(&tokens[stars..], [open, caret, after @ ..]
        if open.is("(") && caret.is("^") && block_heading(after).is_none())
}

/// Whether `tokens` start with `(a)`, `(a[…])` or `(a(…))`, where `a` is no type.
fn looks_like_type(tokens: &[Token], types: &Types) -> bool {
    let mut cursor = Cursor::new(tokens, &tokens[0]);
    let Some(mut inside) = cursor.group("(") else { return false };
    let Some(name) = inside.eat_if(Token::is_word) else { return false };
    let is_alone = inside.is_empty();
    let is_declarator = starts_block_declarator(inside.rest);
    while inside.group("(").or_else(|| inside.group("[")).is_some() {}

    // A name from the system's headers is a type if an operand follows it.
    let is_foreign = name.text.starts_with(char::is_uppercase) || name.text.ends_with("_t");
    let is_cast = cursor
        .peek(0)
        .is_some_and(|it| it.kind != Kind::Punctuation || it.is_any(&["(", "[", "{", "^", "@"]));
    let is_type = types.is_typedef(&name.text)
        || name.is_any(&ARITHMETIC)
        || name.is_any(&["typeof", "sizeof", "_Atomic"])
        || is_alone && is_foreign && is_cast;
    inside.is_empty() && !is_type && !is_declarator
}

/// A node of a [`Syntax`].
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    node: tree_sitter::Node<'a>,
    syntax: &'a Syntax<'a>,
}

impl<'a> Node<'a> {
    pub(super) fn kind(self) -> &'a str {
        self.node.kind()
    }

    pub(super) fn field(self, name: &str) -> Option<Self> {
        self.node.child_by_field_name(name).map(|node| Self { node, ..self })
    }

    /// Its children, less punctuation and keywords.
    pub(super) fn children(self) -> Vec<Self> {
        self.node.named_children(&mut self.node.walk()).map(|node| Self { node, ..self }).collect()
    }

    /// All its children, each with the name of its field.
    pub(super) fn fields(self) -> Vec<(Option<&'a str>, Self)> {
        let mut cursor = self.node.walk();
        let mut fields = Vec::new();
        let mut more = cursor.goto_first_child();
        while more {
            fields.push((cursor.field_name(), Self { node: cursor.node(), ..self }));
            more = cursor.goto_next_sibling();
        }
        fields
    }

    pub(super) fn tokens(self) -> &'a [Token] {
        let index = |offset| self.syntax.offsets.partition_point(|&at| at < offset);
        &self.syntax.tokens[index(self.node.start_byte())..index(self.node.end_byte())]
    }

    /// Its first token.
    pub(super) fn start(self) -> &'a Token {
        self.tokens().first().unwrap_or(&self.syntax.tokens[0])
    }

    pub(super) fn cursor(self) -> Cursor<'a> {
        Cursor::new(self.tokens(), self.start())
    }
}
