//! Reads Objective-C.

use locktwo_harness::program::Program;

use crate::input::Files;
use crate::pragma::Pragmas;
use crate::{Error, ErrorKind, Note, Options};

/// Adds the files `given`, and those that they import, to `program`.
pub(crate) fn lower(
    files: &mut Files,
    given: &[u32],
    _: &Options,
    _: &Pragmas,
    _: &mut Program,
) -> Result<Vec<Note>, Error> {
    match given.first() {
        Some(&file) => Err(files[file].error(0..0, ErrorKind::Unsupported("Objective-C".into()))),
        None => Ok(Vec::new()),
    }
}
