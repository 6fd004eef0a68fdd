//! Reads Objective-C and Swift source into programs, and prints programs back.
//!
//! ```
//! use locktwo_frontend::{Options, read_text};
//!
//! let header = "@interface Session : NSObject\n@property (copy) NSString *name;\n@end";
//! let source = read_text("Session.h", header, &Options::default())?;
//! assert_eq!(source.program.classes[0].properties[0].setter, "setName:");
//! # Ok::<(), locktwo_frontend::Error>(())
//! ```

mod error;
pub mod fuzz;
mod input;
mod objc;
mod pragma;
mod print;
mod swift;

use std::fmt;
use std::path::Path;

use locktwo_harness::program::{Name, Program};

pub use error::{Error, ErrorKind, Location};
pub use input::{File, MAX_FILE_SIZE, MAX_NESTING};
pub use pragma::FORMAT_VERSION;
pub use print::{Reproducer, print};

use input::{Dialect, Files};
use pragma::Pragmas;

/// What a compiler would be told on its command line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// Whether Objective-C is compiled under ARC. `#pragma locktwo no-arc` overrides it for a file.
    pub arc: bool,
    /// Macros, each `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self { arc: true, defines: Vec::new() }
    }
}

/// A program, and the text that it was read from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Source {
    /// The program. It has no `main` if the files have no entry point.
    pub program: Program,
    /// The files given and then those that they import, in the order of [`Program::files`].
    pub files: Vec<File>,
    /// What a report on this program should mention.
    pub notes: Vec<Note>,
}

/// Something that the reader had to take for granted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    /// This class has properties and no `@implementation`.
    HeaderOnly(Name),
    /// A file named in `#import "…"` is neither a neighbour nor among the files given.
    MissingImport(String),
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::HeaderOnly(class) => write!(
                f,
                "{class} has no @implementation here, so its accessors are taken to be synthesized"
            ),
            Self::MissingImport(file) => {
                write!(f, "{file} was not found, so what it declares is not modelled")
            }
        }
    }
}

/// Reads the files at `paths`, and the neighbours that they import, as one program.
pub fn read(paths: &[impl AsRef<Path>], options: &Options) -> Result<Source, Error> {
    lower(Files::open(paths)?, options)
}

/// Reads `files` as one program without touching the disk: they can import only each other.
pub fn read_files(files: Vec<File>, options: &Options) -> Result<Source, Error> {
    lower(Files::in_memory(files)?, options)
}

/// Reads one file's text. The extension of `name` gives the language.
pub fn read_text(name: &str, text: &str, options: &Options) -> Result<Source, Error> {
    read_files(vec![File { name: name.into(), text: text.into() }], options)
}

/// Room for the deepest nesting that is allowed, whatever stack the caller has.
const STACK_BYTES: usize = 32 << 20;

fn lower(files: Files, options: &Options) -> Result<Source, Error> {
    std::thread::scope(|scope| {
        let reader = std::thread::Builder::new().stack_size(STACK_BYTES);
        let reader = reader.spawn_scoped(scope, || lower_here(files, options));
        let outcome = reader.expect("the system should allow one more thread").join();
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn lower_here(mut files: Files, options: &Options) -> Result<Source, Error> {
    let pragmas = Pragmas::read(&files)?;
    let (swift, objc): (Vec<u32>, Vec<u32>) =
        files.ids().partition(|&file| files.dialect(file) == Dialect::Swift);

    let mut program = Program::default();
    let notes = objc::lower(&mut files, &objc, options, &pragmas, &mut program)?;
    if !swift.is_empty() {
        swift::lower(&files, &swift, options, &mut program)?;
    }
    pragmas.apply(&files, &mut program)?;

    let files = files.into_vec();
    program.files = files.iter().map(|file| file.name.clone()).collect();
    Ok(Source { program, files, notes })
}
