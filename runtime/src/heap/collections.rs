//! Strings, arrays, dictionaries and data, and the two sets of rules for copying them.

use std::collections::BTreeMap;
use std::mem;
use std::ops::Deref;
use std::sync::Arc;

use super::guarded::Guarded;
use super::{Exception, Heap, Object, Strong};
use crate::{Primitives, Std};

pub(super) const COPY: &str = "copyWithZone:";
pub(super) const MUTABLE_COPY: &str = "mutableCopyWithZone:";

/// The immutable and the mutable class of each kind of [`Contents`].
const STRING: [&str; 2] = ["NSString", "NSMutableString"];
const ARRAY: [&str; 2] = ["NSArray", "NSMutableArray"];
const DICTIONARY: [&str; 2] = ["NSDictionary", "NSMutableDictionary"];
const DATA: [&str; 2] = ["NSData", "NSMutableData"];

/// Whether a collection can be changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mutability {
    /// Changing it raises [`Exception::Immutable`].
    Immutable,
    /// It can.
    Mutable,
}

/// A string's characters. Where they live decides whether a copy may share them.
#[derive(Clone, Debug)]
pub enum Text {
    /// In the program's image.
    Constant(&'static str),
    /// In the string, or in a buffer that it owns.
    Owned(String),
    /// In a buffer of the string's creator, as after `initWithBytesNoCopy:`.
    Borrowed(Arc<str>),
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        match self {
            Self::Constant(text) => text,
            Self::Owned(text) => text,
            Self::Borrowed(text) => text,
        }
    }
}

/// What a collection holds. A clone retains the elements, and does not copy them.
pub enum Contents<P: Primitives = Std> {
    /// An `NSString`.
    String(Text),
    /// An `NSArray`.
    Array(Vec<Strong<P>>),
    /// An `NSDictionary` whose keys are strings.
    Dictionary(BTreeMap<String, Strong<P>>),
    /// An `NSData`.
    Data(Vec<u8>),
}

impl<P: Primitives> Clone for Contents<P> {
    fn clone(&self) -> Self {
        match self {
            Self::String(text) => Self::String(text.clone()),
            Self::Array(elements) => Self::Array(elements.clone()),
            Self::Dictionary(entries) => Self::Dictionary(entries.clone()),
            Self::Data(bytes) => Self::Data(bytes.clone()),
        }
    }
}

/// The part of an object that makes it a collection.
pub(super) struct Collection<P: Primitives> {
    mutability: Mutability,
    // Foundation's collections have no lock, but racing on these must do no harm.
    contents: Guarded<P, Contents<P>>,
}

impl<P: Primitives> Collection<P> {
    pub(super) fn take_elements(&self, platform: &P) -> Vec<Strong<P>> {
        self.contents.with(platform, |contents| match contents {
            Contents::Array(elements) => mem::take(elements),
            Contents::Dictionary(entries) => mem::take(entries).into_values().collect(),
            Contents::String(_) | Contents::Data(_) => Vec::new(),
        })
    }
}

pub(super) fn register_classes<P: Primitives + 'static>(heap: &Heap<P>) {
    for [immutable, mutable] in [STRING, ARRAY, DICTIONARY, DATA] {
        (heap.root_class().subclass(immutable))
            .method(COPY, |this, _| this.foundation_copy().ok())
            .method(MUTABLE_COPY, |this, _| this.duplicate(Mutability::Mutable).ok())
            .register()
            .and_then(|class| class.subclass(mutable).register())
            .expect("a new heap has no class of these names");
    }
}

impl<P: Primitives> Heap<P> {
    /// Allocates a string, an array, a dictionary or data.
    ///
    /// ```
    /// use locktwo_runtime::heap::{Contents, Heap, Mutability, Text};
    ///
    /// let heap = Heap::default();
    /// let name = heap.collection(Contents::String(Text::Constant("Ada")), Mutability::Mutable);
    /// let copy = name.copy()?.unwrap();
    /// name.append_str(" L")?;
    /// assert!(matches!(copy.contents(), Some(Contents::String(text)) if &*text == "Ada"));
    /// assert_eq!(copy.copy()?, Some(copy), "an immutable string is its own copy");
    /// # Ok::<(), locktwo_runtime::heap::Exception>(())
    /// ```
    pub fn collection(&self, contents: Contents<P>, mutability: Mutability) -> Strong<P> {
        let [immutable, mutable] = match contents {
            Contents::String(_) => STRING,
            Contents::Array(_) => ARRAY,
            Contents::Dictionary(_) => DICTIONARY,
            Contents::Data(_) => DATA,
        };
        let name = if mutability == Mutability::Mutable { mutable } else { immutable };
        let class = self.class(name).expect("every heap has the collection classes");
        let contents = Guarded::new(self.platform(), contents);
        Strong::allocate(&class, Some(Collection { mutability, contents }))
    }
}

/// A mutator fails with [`Exception::UnrecognizedSelector`] on the wrong kind of object, and with
/// [`Exception::Immutable`] on an immutable collection of any kind.
impl<P: Primitives> Object<P> {
    /// What it holds now, if it is a collection.
    pub fn contents(&self) -> Option<Contents<P>> {
        Some(self.collection.as_ref()?.contents.with(self.heap().platform(), |it| it.clone()))
    }

    /// Sends `copyWithZone:`. Collections answer by Foundation's rules: an immutable one is its own
    /// copy, unless it is a string that borrows its characters.
    ///
    /// # Errors
    /// If its class has no such method.
    pub fn copy(&self) -> Result<Option<Strong<P>>, Exception> {
        self.send(COPY, &[])
    }

    /// Sends `mutableCopyWithZone:`. Collections always answer with a new object.
    ///
    /// # Errors
    /// If its class has no such method.
    pub fn mutable_copy(&self) -> Result<Option<Strong<P>>, Exception> {
        self.send(MUTABLE_COPY, &[])
    }

    /// `CFArrayCreateCopy` and its kin. Unlike [`copy`](Self::copy), it shares only strings.
    ///
    /// # Errors
    /// If it is not a collection.
    pub fn core_foundation_copy(&self) -> Result<Strong<P>, Exception> {
        self.immutable_copy(|contents| {
            matches!(contents, Contents::String(Text::Constant(_) | Text::Owned(_)))
        })
    }

    /// `appendString:`.
    pub fn append_str(&self, suffix: &str) -> Result<(), Exception> {
        self.mutate("appendString:", |contents| {
            let Contents::String(text) = contents else { return None };
            match text {
                Text::Owned(text) => text.push_str(suffix),
                _ => *text = Text::Owned([text, suffix].concat()),
            }
            Some(())
        })
    }

    /// `appendBytes:length:`.
    pub fn append_bytes(&self, suffix: &[u8]) -> Result<(), Exception> {
        self.mutate("appendBytes:length:", |contents| {
            let Contents::Data(bytes) = contents else { return None };
            bytes.extend_from_slice(suffix);
            Some(())
        })
    }

    /// `addObject:`.
    pub fn push(&self, element: &Self) -> Result<(), Exception> {
        self.mutate("addObject:", |contents| {
            let Contents::Array(elements) = contents else { return None };
            elements.push(element.retain());
            Some(())
        })
    }

    /// `removeObjectAtIndex:`, which returns the element, or [`Exception::OutOfRange`].
    pub fn remove(&self, index: usize) -> Result<Strong<P>, Exception> {
        self.mutate("removeObjectAtIndex:", |contents| {
            let Contents::Array(elements) = contents else { return None };
            Some((index < elements.len()).then(|| elements.remove(index)))
        })?
        .ok_or(Exception::OutOfRange(index))
    }

    /// `setObject:forKeyedSubscript:`, where nil removes the key. Returns the old value.
    pub fn set_entry(
        &self,
        key: &str,
        value: Option<&Self>,
    ) -> Result<Option<Strong<P>>, Exception> {
        self.mutate("setObject:forKeyedSubscript:", |contents| {
            let Contents::Dictionary(entries) = contents else { return None };
            Some(match value {
                Some(value) => entries.insert(key.to_owned(), value.retain()),
                None => entries.remove(key),
            })
        })
    }

    /// Runs `change`, which answers `None` for contents that `selector` does not apply to.
    fn mutate<T>(
        &self,
        selector: &str,
        change: impl FnOnce(&mut Contents<P>) -> Option<T>,
    ) -> Result<T, Exception> {
        let collection = self.as_collection(selector)?;
        if collection.mutability == Mutability::Immutable {
            return Err(Exception::Immutable);
        }
        let changed = collection.contents.with(self.heap().platform(), change);
        changed.ok_or_else(|| Exception::UnrecognizedSelector(selector.to_owned()))
    }

    fn foundation_copy(&self) -> Result<Strong<P>, Exception> {
        self.immutable_copy(|contents| !matches!(contents, Contents::String(Text::Borrowed(_))))
    }

    fn immutable_copy(&self, shareable: fn(&Contents<P>) -> bool) -> Result<Strong<P>, Exception> {
        let Collection { mutability, contents } = self.as_collection(COPY)?;
        let platform = self.heap().platform();
        if *mutability == Mutability::Immutable && contents.with(platform, |it| shareable(it)) {
            return Ok(self.retain());
        }
        self.duplicate(Mutability::Immutable)
    }

    fn duplicate(&self, mutability: Mutability) -> Result<Strong<P>, Exception> {
        let source = &self.as_collection(COPY)?.contents;
        let contents = source.with(self.heap().platform(), |contents| match contents {
            Contents::String(text) => Contents::String(Text::Owned(str::to_owned(text))),
            other => other.clone(),
        });
        Ok(self.heap().collection(contents, mutability))
    }

    fn as_collection(&self, selector: &str) -> Result<&Collection<P>, Exception> {
        self.collection.as_ref().ok_or_else(|| Exception::UnrecognizedSelector(selector.to_owned()))
    }
}
