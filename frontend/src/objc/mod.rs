//! Reads Objective-C.
//!
//! Text becomes tokens ([`preprocess`]), the tokens' declarations an [`outline`], and the outline
//! the program's classes and globals ([`symbols`]). Then each [`body`] is parsed on its own, with
//! tree-sitter, so that a method that is never run may contain anything.

mod body;
mod classes;
mod constant;
mod declarations;
mod outline;
mod preprocess;
mod properties;
mod symbols;
mod token;
mod types;

use locktwo_harness::program::{Language, Program};

use self::declarations::Reader;
use self::outline::Outline;
use self::preprocess::Preprocessor;
use self::symbols::Symbols;
use self::token::{Cursor, Token};
use self::types::Types;
use crate::input::Files;
use crate::pragma::Pragmas;
use crate::{Error, ErrorKind, Note, Options};

/// Adds the files `given`, and those that they import, to `program`.
pub(crate) fn lower(
    files: &mut Files,
    given: &[u32],
    options: &Options,
    pragmas: &Pragmas,
    program: &mut Program,
) -> Result<Vec<Note>, Error> {
    let Some(&first) = given.first() else { return Ok(Vec::new()) };
    let is_alone = files.ids().len() == given.len();
    let arc = |file| options.arc && !pragmas.is_manual(file);

    let mut notes = Vec::new();
    let mut preprocessor = Preprocessor::new(files, &mut notes, options);
    for &file in given {
        preprocessor.read(file, arc(file))?;
    }
    let tokens = preprocessor.finish()?;

    let language = |file| if arc(file) { Language::ObjC } else { Language::ObjCManual };
    let declared = lower_tokens(&tokens, &language, program, &mut notes);
    if !declared.map_err(|fault| fault.locate(files))? && is_alone {
        return Err(Error::in_file(&files[first].name, ErrorKind::NothingToCheck));
    }
    Ok(notes)
}

/// Returns whether the tokens declare anything that could be run.
fn lower_tokens(
    tokens: &[Token],
    language: &dyn Fn(u32) -> Language,
    program: &mut Program,
    notes: &mut Vec<Note>,
) -> token::Result<bool> {
    let Some(last) = tokens.last() else { return Ok(false) };
    let (mut types, mut outline) = (Types::default(), Outline::default());
    let mut reader = Reader { types: &mut types, program, type_of: &|_| None };
    outline.read(&mut reader, Cursor::new(tokens, last))?;

    let (symbols, jobs) = Symbols::declare(&outline, language, program, notes)?;
    body::lower(&jobs, &symbols, &mut types, program)?;
    Ok(outline.classes.len() + outline.protocols.len() + outline.functions.len() > 0)
}
