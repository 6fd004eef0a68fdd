//! Reads Swift.

use locktwo_harness::program::Program;

use crate::input::Files;
use crate::{Error, ErrorKind, Options};

/// Adds the files `given` to `program`, which already holds the Objective-C.
pub(crate) fn lower(
    files: &Files,
    given: &[u32],
    _: &Options,
    _: &mut Program,
) -> Result<(), Error> {
    Err(files[given[0]].error(0..0, ErrorKind::Unsupported("Swift".into())))
}
