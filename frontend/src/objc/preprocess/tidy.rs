//! Turns preprocessed tokens into the language's own, and drops what cannot change a run:
//! attributes, nullability and type arguments.

use itertools::Itertools;

use crate::objc::token::{Kind, Result, Token};
use crate::{ErrorKind, MAX_NESTING};

const AT_KEYWORDS: [&str; 22] = [
    "interface",
    "implementation",
    "protocol",
    "end",
    "class",
    "property",
    "synthesize",
    "dynamic",
    "optional",
    "required",
    "public",
    "private",
    "protected",
    "package",
    "import",
    "compatibility_alias",
    "autoreleasepool",
    "synchronized",
    "try",
    "catch",
    "finally",
    "throw",
];

const IGNORED: [&str; 17] = [
    "_Nonnull",
    "_Nullable",
    "_Nullable_result",
    "_Null_unspecified",
    "__nonnull",
    "__nullable",
    "__null_unspecified",
    "__kindof",
    "__unused",
    "__extension__",
    "__covariant",
    "__contravariant",
    "IBOutlet",
    "IBInspectable",
    "NS_NOESCAPE",
    "NS_VALID_UNTIL_END_OF_SCOPE",
    "__restrict",
];

pub(super) fn tidy(mut tokens: Vec<Token>) -> Result<Vec<Token>> {
    pair_brackets(&mut tokens)?;
    let mut tokens = without_type_arguments(&simplify(&tokens));
    pair_brackets(&mut tokens)?;
    Ok(tokens)
}

/// Sets each opening bracket's [`Token::reach`].
pub(super) fn pair_brackets(tokens: &mut [Token]) -> Result<()> {
    let syntax =
        |token: &Token, what| token.fault(ErrorKind::Syntax(format!("`{}` {what}", token.text)));
    let mut open = Vec::new();
    for at in 0..tokens.len() {
        tokens[at].reach = 0;
        let opener = match &*tokens[at].text {
            "(" | "[" | "{" if open.len() == MAX_NESTING => {
                return Err(tokens[at].fault(ErrorKind::TooDeep));
            }
            "(" | "[" | "{" => {
                open.push(at);
                continue;
            }
            ")" => "(",
            "]" => "[",
            "}" => "{",
            _ => continue,
        };
        match open.pop() {
            Some(start) if tokens[start].is(opener) => tokens[start].reach = (at - start) as u32,
            Some(start) => return Err(syntax(&tokens[start], "is never closed")),
            None => return Err(syntax(&tokens[at], "closes nothing")),
        }
    }
    open.last().map_or(Ok(()), |&start| Err(syntax(&tokens[start], "is never closed")))
}

fn simplify(mut rest: &[Token]) -> Vec<Token> {
    let mut output = Vec::with_capacity(rest.len());
    while let [token, after @ ..] = rest {
        let (replacement, length) = match after {
            [word, open, ..] if token.is("@") && word.is_word() && open.is("(") => {
                at_call(token, word, &after[1..=open.reach as usize + 1])
            }
            [word, ..] if token.is("@") && word.is_any(&AT_KEYWORDS) => {
                (Some(at_word(token, word)), 2)
            }
            [string, ..] if token.is("@") && string.kind == Kind::String => (None, 1),
            [open, ..] if open.is("(") && is_annotation(token, &after[..open.reach as usize]) => {
                (None, open.reach as usize + 2)
            }
            // C++'s `std::string` is one name.
            [colons, name, ..] if token.is("std") && colons.is("::") && name.is_word() => {
                (Some(token.with(Kind::Word, format!("std::{}", name.text))), 3)
            }
            _ if token.is_any(&IGNORED) => (None, 1),
            _ if token.looks_like_macro()
                && ["_EXPORT", "_EXTERN"].iter().any(|end| token.text.ends_with(end)) =>
            {
                (Some(token.with(Kind::Word, "extern")), 1)
            }
            _ => (Some(token.clone()), 1),
        };
        output.extend(replacement);
        rest = &rest[length..];
    }
    output
}

fn at_word(at: &Token, word: &Token) -> Token {
    let mut token = at.with(Kind::AtWord, format!("@{}", word.text));
    token.bytes.end = token.bytes.end.max(word.bytes.end);
    token
}

/// What `@word(…)` becomes, and how many tokens that replaces.
fn at_call(at: &Token, word: &Token, group: &[Token]) -> (Option<Token>, usize) {
    let inside = || group[1..group.len() - 1].iter().map(|token| &token.text).join("");
    let token = match &*word.text {
        "selector" => at.with(Kind::Selector, inside().replace(['(', ')', '[', ']', '{', '}'], "")),
        "protocol" | "encode" => at.with(Kind::String, format!("{:?}", inside())),
        "available" => at.with(Kind::Number, "1"),
        keyword if AT_KEYWORDS.contains(&keyword) => return (Some(at_word(at, word)), 2),
        _ => return (Some(at.clone()), 1),
    };
    (Some(token), group.len() + 2)
}

/// `cleanup` and `constructor` run code, so they stay, and are refused later.
fn is_annotation(name: &Token, arguments: &[Token]) -> bool {
    name.is_any(&["__attribute__", "__attribute", "_Pragma", "IBOutletCollection"])
        && !arguments.iter().take(4).any(|word| word.is_any(&["cleanup", "constructor"]))
}

/// Drops the `<…>` of `NSArray<Token *>` and `id<Delegate>`, but not from a class's heading.
fn without_type_arguments(tokens: &[Token]) -> Vec<Token> {
    let mut output = Vec::with_capacity(tokens.len());
    let mut in_heading = false;
    let mut rest = tokens;
    while let [token, after @ ..] = rest {
        in_heading = token.is_any(&["@interface", "@protocol"])
            || in_heading && !token.is_any(&["{", ";", "-", "+"]) && token.kind != Kind::AtWord;
        let names_type = token.is("id")
            || token.text.starts_with("std::")
            || token.is_word()
                && token.text.trim_start_matches('_').starts_with(char::is_uppercase);
        output.push(token.clone());
        rest = &after[if names_type && !in_heading { angle_group(after) } else { 0 }..];
    }
    output
}

/// The length of the type arguments that `tokens` start with, or 0 if they start with none.
pub(in crate::objc) fn angle_group(tokens: &[Token]) -> usize {
    let (mut angles, mut parentheses) = (0, 0);
    for (token, length) in tokens.iter().zip(1..=MAX_NESTING) {
        match &*token.text {
            "<" => angles += 1,
            ">" => angles -= 1,
            ">>" => angles -= 2,
            "(" => parentheses += 1,
            ")" => parentheses -= 1,
            _ if token.is_word() || token.is_any(&["*", ",", "^", ":"]) => {}
            _ => return 0,
        }
        if angles <= 0 || parentheses < 0 {
            return if angles == 0 && parentheses == 0 && length > 1 { length } else { 0 };
        }
    }
    0
}
