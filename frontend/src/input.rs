//! Loads and decodes source files, within the limits on input.

use std::io::Read;
use std::ops::{Index, Range};
use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::{Error, ErrorKind, Location};

/// The most bytes that one file may have.
pub const MAX_FILE_SIZE: usize = 8 << 20;

/// How deep brackets, expressions, statements, macros and imports may nest.
pub const MAX_NESTING: usize = 256;

/// A source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// Its path, as it was given.
    pub name: String,
    /// Its text. Once it has been read, every line ends in a bare line feed.
    pub text: String,
}

impl File {
    /// Decodes `bytes` as UTF-8, or as their byte-order mark says. Stray bytes become U+FFFD.
    pub fn decode(name: impl Into<String>, bytes: &[u8]) -> Self {
        Self { name: name.into(), text: encoding_rs::UTF_8.decode(bytes).0.into_owned() }
    }

    fn open(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        let mut bytes = Vec::new();
        // One byte past the limit is enough to refuse a file, even one that never ends.
        let read = std::fs::File::open(path)
            .and_then(|file| file.take(MAX_FILE_SIZE as u64 + 1).read_to_end(&mut bytes));
        match read {
            Err(cause) => Err(Error::in_file(name, ErrorKind::Unreadable(cause))),
            Ok(size) if size > MAX_FILE_SIZE => Err(Error::in_file(name, ErrorKind::TooLarge)),
            Ok(_) => Ok(Self::decode(name, &bytes)),
        }
    }

    /// An error about the construct at these byte offsets, or its first line if it has several.
    pub(crate) fn error(&self, construct: Range<usize>, kind: ErrorKind) -> Error {
        let boundary = |at| (0..=at).rev().find(|&at| self.text.is_char_boundary(at)).unwrap_or(0);
        let start = boundary(construct.start.min(self.text.trim_end().len()));
        let (before, after) = self.text.split_at(start);
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = start + after.find('\n').unwrap_or(after.len());
        let end = boundary(construct.end.clamp(start, line_end));
        let location = Location {
            line: before.matches('\n').count() as u32 + 1,
            column: before[line_start..].chars().count() as u32 + 1,
            source_line: self.text[line_start..line_end].into(),
            construct: start - line_start..end - line_start,
        };
        Error { file: self.name.clone(), location: Some(Box::new(location)), kind }
    }
}

/// The languages that extensions name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    ObjC,
    Swift,
}

impl Dialect {
    fn of(path: &Path) -> Option<Self> {
        match &*path.extension()?.to_str()?.to_ascii_lowercase() {
            "m" | "mm" | "h" => Some(Self::ObjC),
            "swift" => Some(Self::Swift),
            _ => None,
        }
    }
}

/// The files of one program, indexed as [`Span::file`](locktwo_harness::program::Span) is.
#[derive(Debug, Default)]
pub(crate) struct Files {
    files: Vec<File>,
    by_path: FxHashMap<PathBuf, u32>,
    on_disk: bool,
}

impl Files {
    pub(crate) fn open(paths: &[impl AsRef<Path>]) -> Result<Self, Error> {
        let mut files = Self { on_disk: true, ..Self::default() };
        for path in paths {
            files.add_given(File::open(path.as_ref())?)?;
        }
        Ok(files)
    }

    pub(crate) fn in_memory(given: Vec<File>) -> Result<Self, Error> {
        let mut files = Self::default();
        for file in given {
            if file.text.len() > MAX_FILE_SIZE {
                return Err(Error::in_file(file.name, ErrorKind::TooLarge));
            }
            files.add_given(file)?;
        }
        Ok(files)
    }

    fn add_given(&mut self, file: File) -> Result<u32, Error> {
        if Dialect::of(Path::new(&file.name)).is_none() {
            Err(Error::in_file(file.name, ErrorKind::UnknownExtension))
        } else if file.text.trim().is_empty() {
            Err(Error::in_file(file.name, ErrorKind::Empty))
        } else {
            Ok(self.add(file))
        }
    }

    /// Adds `file`, unless it is already here under this or another spelling of its path.
    fn add(&mut self, File { name, text }: File) -> u32 {
        *self.by_path.entry(self.identity(Path::new(&name))).or_insert_with(|| {
            self.files.push(File { name, text: text.replace("\r\n", "\n").replace('\r', "\n") });
            self.files.len() as u32 - 1
        })
    }

    fn identity(&self, path: &Path) -> PathBuf {
        let real = self.on_disk.then(|| path.canonicalize().ok()).flatten();
        real.unwrap_or_else(|| {
            path.components().filter(|&part| part != Component::CurDir).collect()
        })
    }

    /// The file that `#import "name"` means in `from`: a neighbour, or else a file already here
    /// whose path ends so, as a project's header map would find it.
    pub(crate) fn import(&mut self, from: u32, name: &str) -> Result<Option<u32>, Error> {
        let path = self.neighbour(from, name);
        if let Some(&known) = self.by_path.get(&self.identity(&path)) {
            return Ok(Some(known));
        }
        if self.on_disk && path.is_file() {
            return Ok(Some(self.add(File::open(&path)?)));
        }
        Ok(self.named(name))
    }

    /// Whether [`Self::import`] would find a file.
    pub(crate) fn exists(&self, from: u32, name: &str) -> bool {
        self.on_disk && self.neighbour(from, name).is_file() || self.named(name).is_some()
    }

    fn neighbour(&self, of: u32, name: &str) -> PathBuf {
        Path::new(&self[of].name).with_file_name("").join(name)
    }

    /// A file already here whose path ends in `name`.
    pub(crate) fn named(&self, name: &str) -> Option<u32> {
        self.ids().find(|&file| !name.is_empty() && Path::new(&self[file].name).ends_with(name))
    }

    pub(crate) fn ids(&self) -> Range<u32> {
        0..self.files.len() as u32
    }

    pub(crate) fn dialect(&self, file: u32) -> Dialect {
        Dialect::of(Path::new(&self[file].name)).unwrap_or(Dialect::ObjC)
    }

    pub(crate) fn into_vec(self) -> Vec<File> {
        self.files
    }
}

impl Index<u32> for Files {
    type Output = File;

    fn index(&self, file: u32) -> &File {
        &self.files[file as usize]
    }
}
