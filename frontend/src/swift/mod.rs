//! Reads Swift.
//!
//! [`parse`] turns text into the [`ast`], and [`lower`](mod@lower) resolves names and infers as
//! much of the types as dispatch and storage need. The standard library, Dispatch and the locks
//! are a prelude written in Swift, of which a program receives only what it uses.

mod ast;
mod lower;
mod parse;

use std::sync::LazyLock;

use locktwo_harness::program::Program;

use crate::input::Files;
use crate::{Error, ErrorKind, Options};
use parse::Refusal;

static PRELUDE: LazyLock<Vec<ast::Stmt>> = LazyLock::new(|| {
    let parts = [
        include_str!("prelude/values.swift"),
        include_str!("prelude/collections.swift"),
        include_str!("prelude/foundation.swift"),
        include_str!("prelude/dispatch.swift"),
        include_str!("prelude/threads.swift"),
    ];
    let parse = |text| parse::parse(text, None, &[]).expect("the prelude is in the subset");
    parts.into_iter().flat_map(parse).collect()
});

/// Adds the files `given` to `program`, which already holds the Objective-C.
pub(crate) fn lower(
    files: &Files,
    given: &[u32],
    options: &Options,
    program: &mut Program,
) -> Result<(), Error> {
    let parse = |&file: &u32| {
        let parsed = parse::parse(&files[file].text, Some(file), &options.defines);
        parsed.map_err(|Refusal(bytes, kind)| files[file].error(bytes, kind))
    };
    let sources: Vec<_> = given.iter().map(parse).collect::<Result<_, _>>()?;
    if program.classes.is_empty() && program.main.is_none() && sources.iter().all(Vec::is_empty) {
        return Err(Error::in_file(&files[given[0]].name, ErrorKind::NothingToCheck));
    }
    lower::lower(files, &PRELUDE, &sources, program).map_err(|(span, kind)| {
        let file = &files[if span.line == 0 { given[0] } else { span.file }];
        let before = file.text.split_inclusive('\n').take(span.line.saturating_sub(1) as usize);
        let rest = file.text[before.map(str::len).sum()..].trim_start();
        file.error(file.text.len() - rest.len()..file.text.len(), kind)
    })
}
