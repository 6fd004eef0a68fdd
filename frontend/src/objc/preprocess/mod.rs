//! The C preprocessor: imports, conditionals and macros.
//!
//! The files given are one translation unit, in which each file is read once. The system's headers
//! are never read: `prelude.h` stands in for their macros.

mod lexer;
mod macros;
mod tidy;

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use self::lexer::lex;
use self::macros::Macros;
pub(super) use self::tidy::angle_group;
use super::constant::evaluate;
use super::token::{Cursor, Fault, Kind, Token, spell};
use crate::input::Files;
use crate::{Error, ErrorKind, MAX_NESTING, Note, Options};

static PRELUDE: LazyLock<Vec<Token>> = LazyLock::new(|| lex(include_str!("prelude.h"), 0));

const FOUNDATION_ASSERTIONS: [&str; 4] =
    ["NSAssert", "NSCAssert", "NSParameterAssert", "NSCParameterAssert"];

/// An `#if` whose `#endif` has not come yet.
struct Conditional<'t> {
    start: &'t Token,
    /// Whether the present branch is read.
    active: bool,
    /// Whether no later branch can be.
    settled: bool,
}

pub(super) struct Preprocessor<'a> {
    files: &'a mut Files,
    notes: &'a mut Vec<Note>,
    macros: Macros,
    seen: FxHashSet<u32>,
    missing: FxHashSet<String>,
    depth: usize,
    /// Whether the file being read is compiled under ARC.
    arc: bool,
    output: Vec<Token>,
}

impl<'a> Preprocessor<'a> {
    pub(super) fn new(files: &'a mut Files, notes: &'a mut Vec<Note>, options: &Options) -> Self {
        let mut macros = Macros::default();
        for line in lines(&PRELUDE) {
            macros.define(&line[2..], true);
        }
        for define in &options.defines {
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            macros.define(&lex(&format!("{name} {value}"), 0), false);
        }
        for (switch, silenced) in
            [("NDEBUG", &["assert"][..]), ("NS_BLOCK_ASSERTIONS", &FOUNDATION_ASSERTIONS)]
        {
            for name in silenced
                .iter()
                .filter(|_| options.defines.iter().any(|it| it.split('=').next() == Some(switch)))
            {
                macros.define(&lex(&format!("{name}(...) 0"), 0), false);
            }
        }
        let (seen, missing, output) = Default::default();
        Self { files, notes, macros, seen, missing, depth: 0, arc: options.arc, output }
    }

    /// Reads a file that was given, unless another has imported it.
    pub(super) fn read(&mut self, file: u32, arc: bool) -> Result<(), Error> {
        self.arc = arc;
        self.include(file)
    }

    /// Every token read, with the brackets paired.
    pub(super) fn finish(self) -> Result<Vec<Token>, Error> {
        tidy::tidy(self.output).map_err(|fault| fault.locate(self.files))
    }

    fn include(&mut self, file: u32) -> Result<(), Error> {
        if !self.seen.insert(file) {
            return Ok(());
        }
        let tokens = lex(&self.files[file].text, file);
        let mut open: Vec<Conditional> = Vec::new();
        // A macro's arguments may span lines and conditionals, so text waits here to be expanded.
        let mut text = Vec::new();
        for line in lines(&tokens) {
            let active = open.last().is_none_or(|conditional| conditional.active);
            match line {
                [hash, name, rest @ ..] if hash.is("#") => {
                    let branched = self.branch(name, rest, &mut open);
                    if !branched.map_err(|fault| fault.locate(self.files))? && active {
                        self.directive(name, rest, &mut text)?;
                    }
                }
                [hash] if hash.is("#") => {}
                _ if active => text.extend_from_slice(line),
                _ => {}
            }
        }
        if let Some(Conditional { start, .. }) = open.last() {
            return Err(self.syntax(start, "this conditional has no #endif"));
        }
        self.flush(&mut text)
    }

    fn flush(&mut self, text: &mut Vec<Token>) -> Result<(), Error> {
        let expanded = self.macros.expand(std::mem::take(text));
        self.output.extend(expanded.map_err(|fault| fault.locate(self.files))?);
        Ok(())
    }

    /// Follows a conditional directive. Returns whether it was one.
    fn branch<'t>(
        &mut self,
        name: &'t Token,
        rest: &[Token],
        open: &mut Vec<Conditional<'t>>,
    ) -> Result<bool, Fault> {
        if name.is_any(&["if", "ifdef", "ifndef"]) {
            let skipped = open.last().is_some_and(|outer| !outer.active);
            open.push(Conditional { start: name, active: false, settled: skipped });
        } else if !name.is_any(&["elif", "elifdef", "elifndef", "else", "endif"]) {
            return Ok(false);
        }
        let stray = || name.fault(ErrorKind::Syntax(format!("#{} without #if", name.text)));
        let mut conditional = open.pop().ok_or_else(stray)?;
        if !name.is("endif") {
            let defined = rest.first().is_some_and(|it| self.macros.is_defined(&it.text));
            conditional.active = !conditional.settled
                && match &*name.text {
                    "ifdef" | "elifdef" => defined,
                    "ifndef" | "elifndef" => !defined,
                    "else" => true,
                    _ => self.condition(name, rest)?,
                };
            conditional.settled |= conditional.active;
            open.push(conditional);
        }
        Ok(true)
    }

    fn condition(&mut self, directive: &Token, tokens: &[Token]) -> Result<bool, Fault> {
        let tokens = self.answer_queries(tokens.to_vec(), false)?;
        let tokens = self.macros.expand(tokens)?;
        let tokens = self.answer_queries(tokens, true)?;
        let value = evaluate(&tokens, &|_| None);
        let unreadable = || directive.fault(ErrorKind::Syntax("expected a condition".into()));
        Ok(value.ok_or_else(unreadable)? != 0)
    }

    /// Replaces `defined X`, `__has_feature(x)` and their kin by numbers. Once macros have been
    /// `expanded`, every other name is 0.
    fn answer_queries(&self, mut tokens: Vec<Token>, expanded: bool) -> Result<Vec<Token>, Fault> {
        tidy::pair_brackets(&mut tokens)?;
        let mut output = Vec::new();
        let mut rest = &tokens[..];
        while let [token, after @ ..] = rest {
            let is_query = token.is("defined") || token.text.starts_with("__has_");
            if !(is_query || expanded && token.is_word()) {
                output.push(token.clone());
                rest = after;
                continue;
            }
            let mut cursor = Cursor::new(after, token);
            let subject = match cursor.group("(") {
                Some(inside) => inside.here(),
                None => cursor.eat_if(|_| is_query).unwrap_or(token),
            };
            let holds = match &*token.text {
                "defined" => self.macros.is_defined(&subject.text),
                "__has_include" if subject.kind == Kind::String => {
                    self.files.exists(token.span.file, subject.text.trim_matches('"'))
                }
                _ if subject.is("objc_arc") => self.arc,
                _ => token.is("true") || is_query && !subject.text.ends_with("_sanitizer"),
            };
            output.push(token.with(Kind::Number, if holds { "1" } else { "0" }));
            rest = cursor.rest;
        }
        Ok(output)
    }

    fn directive(
        &mut self,
        name: &Token,
        rest: &[Token],
        text: &mut Vec<Token>,
    ) -> Result<(), Error> {
        if name.is_any(&["pragma", "warning", "line"]) {
            return Ok(());
        }
        self.flush(text)?;
        match (&*name.text, rest) {
            ("define", _) if self.macros.define(rest, false) => {}
            ("undef", [name, ..]) => self.macros.undefine(&name.text),
            ("import" | "include", [path, ..]) => return self.import(path, rest),
            ("error", _) => {
                return Err(name.invalid(format!("#error {}", spell(rest))).locate(self.files));
            }
            _ => return Err(self.syntax(name, "expected a preprocessor directive")),
        }
        Ok(())
    }

    fn import(&mut self, path: &Token, line: &[Token]) -> Result<(), Error> {
        let file = if path.kind == Kind::String {
            let name = path.text.trim_matches('"');
            let file = self.files.import(path.span.file, name)?;
            if file.is_none() && self.missing.insert(name.into()) {
                self.notes.push(Note::MissingImport(name.into()));
            }
            file
        } else {
            // `<Kit/Header.h>` is a system header, unless the header was given.
            let path = spell(line);
            path.trim_matches(['<', '>']).rsplit('/').next().and_then(|name| self.files.named(name))
        };
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(path.fault(ErrorKind::TooDeep).locate(self.files));
        }
        file.map_or(Ok(()), |file| self.include(file))?;
        self.depth -= 1;
        Ok(())
    }

    fn syntax(&self, at: &Token, what: &str) -> Error {
        at.fault(ErrorKind::Syntax(what.into())).locate(self.files)
    }
}

fn lines(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    tokens.chunk_by(|_, next| !next.starts_line)
}
