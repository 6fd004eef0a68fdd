//! The storage of strings, data and collections. Their methods are in the library.

use std::ops::ControlFlow;

use locktwo_runtime::Id;

use super::Thread;
use super::eval::Source;
use super::object::Body;
use super::reporting::Blame;
use super::thread::Flow;
use super::value::Value;
use crate::Kind;
use crate::engine::Step;
use crate::oracles::races::Access;
use crate::program::Language;
use crate::trace::Action;

/// A few lines can double a string for ever, so no container has more bytes or elements.
pub(crate) const MAX_LENGTH: usize = 1 << 20;

#[derive(Debug)]
pub(crate) struct Container {
    pub(crate) contents: Contents,
    /// What its accesses are announced as. An immutable one needs none.
    resource: Option<u32>,
}

/// What a container holds. It owns a reference to each value.
#[derive(Clone, Debug)]
pub(crate) enum Contents {
    String(String),
    Data(Vec<u8>),
    Array(Vec<Value>),
    /// In the order in which they were added, as are a dictionary's.
    Set(Vec<Entry>),
    Dictionary(Vec<Entry>),
    /// An object of this class that is no more than its fields, such as an `NSError`.
    Fields(&'static str, Vec<(&'static str, Value)>),
}

/// A key and its value.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    /// The same for all keys that are equal. It is only compared, and owns nothing.
    pub(crate) print: Value,
    pub(crate) key: Value,
    pub(crate) value: Value,
}

/// A class and its mutable subclass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    String,
    Data,
    Array,
    Set,
    Dictionary,
    Fields,
    /// A [`Value::Boxed`], which needs no container.
    Number,
}

impl Contents {
    pub(crate) fn can_hold_objects(&self) -> bool {
        !matches!(self, Self::String(_) | Self::Data(_))
    }

    /// How many bytes or elements it has.
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::String(text) => text.len(),
            Self::Data(bytes) => bytes.len(),
            Self::Array(items) => items.len(),
            Self::Set(entries) | Self::Dictionary(entries) => entries.len(),
            Self::Fields(_, fields) => fields.len(),
        }
    }

    /// Every value in it, keys included.
    pub(crate) fn values(&self) -> Box<dyn Iterator<Item = &Value> + '_> {
        match self {
            Self::String(_) | Self::Data(_) => Box::new(std::iter::empty()),
            Self::Array(items) => Box::new(items.iter()),
            Self::Set(entries) | Self::Dictionary(entries) => {
                Box::new(entries.iter().flat_map(|entry| [&entry.key, &entry.value]))
            }
            Self::Fields(_, fields) => Box::new(fields.iter().map(|(_, value)| value)),
        }
    }

    /// What `for…in` yields at this position.
    pub(crate) fn element(&self, position: usize) -> Option<Value> {
        match self {
            Self::Array(items) => items.get(position).cloned(),
            Self::Set(entries) | Self::Dictionary(entries) => {
                entries.get(position).map(|entry| entry.key.clone())
            }
            _ => None,
        }
    }

    /// Its family, and the names of its class when it is immutable and when it is not.
    fn classify(&self) -> (Family, [&'static str; 2]) {
        match *self {
            Self::String(_) => (Family::String, ["NSString", "NSMutableString"]),
            Self::Data(_) => (Family::Data, ["NSData", "NSMutableData"]),
            Self::Array(_) => (Family::Array, ["NSArray", "NSMutableArray"]),
            Self::Set(_) => (Family::Set, ["NSSet", "NSMutableSet"]),
            Self::Dictionary(_) => (Family::Dictionary, ["NSDictionary", "NSMutableDictionary"]),
            Self::Fields(class, _) => (Family::Fields, [class; 2]),
        }
    }
}

impl Thread<'_> {
    /// A new container that the caller owns. It retains the values in `contents`.
    pub(super) fn new_container(&self, contents: Contents, is_mutable: bool) -> Flow<Value> {
        self.check_length(contents.len())?;
        contents.values().try_for_each(|value| self.retain_value(value))?;
        let name = contents.classify().1[usize::from(is_mutable)];
        let name =
            if self.language() == Language::Swift { name.trim_start_matches("NS") } else { name };
        let resource = is_mutable.then(|| self.state().new_resource());
        self.new_object(name, Body::Container(Container { contents, resource })).map(Value::Object)
    }

    pub(super) fn check_length(&self, length: usize) -> Flow<()> {
        if length > MAX_LENGTH {
            Err(self.exceed("1,048,576 bytes or elements in one object"))
        } else {
            Ok(())
        }
    }

    /// The family of `id`, if it is a container. This is no access to its contents.
    pub(super) fn family(&self, id: Id) -> Option<Family> {
        match &self.state().object(id)?.body {
            Body::Container(container) => Some(container.contents.classify().0),
            _ => None,
        }
    }

    /// If `id` is a container, whether it is mutable. This is no access to its contents.
    pub(super) fn is_mutable(&self, id: Id) -> Option<bool> {
        match &self.state().object(id)?.body {
            Body::Container(container) => Some(container.resource.is_some()),
            _ => None,
        }
    }

    /// Reads the contents of `id`, if it is a container. `look` must not call the thread.
    pub(super) fn inspect<T>(&self, id: Id, look: impl FnOnce(&Contents) -> T) -> Flow<Option<T>> {
        self.access(id, false, |contents, _| look(contents))
    }

    /// Changes the contents of `id` on behalf of `selector`, or raises if it is immutable. `change`
    /// must not call the thread: retain what goes in before, and release what comes out after.
    pub(super) fn mutate<T>(
        &self,
        id: Id,
        selector: &str,
        change: impl FnOnce(&mut Contents) -> T,
    ) -> Flow<T> {
        let is_mutable = self.is_mutable(id) == Some(true);
        let change = |contents: &mut Contents, _| (change(contents), contents.len());
        let result = if is_mutable { self.access(id, true, change)? } else { None };
        let (result, length) = result.ok_or_else(|| {
            let message = format!(
                "{} is immutable, and does not recognise `{selector}`",
                self.name_of(&Value::Object(id))
            );
            self.crash(Kind::Exception, Blame::Object(id), message)
        })?;
        self.check_length(length).map(|()| result)
    }

    /// `act` also gets the number of changes so far.
    fn access<T>(
        &self,
        id: Id,
        writes: bool,
        act: impl FnOnce(&mut Contents, u32) -> T,
    ) -> Flow<Option<T>> {
        let resource = match self.state().object(id).map(|object| &object.body) {
            Some(Body::Container(container)) => container.resource,
            _ => return Ok(None),
        };
        if let Some(resource) = resource {
            self.announce(if writes { Step::Write(resource) } else { Step::Read(resource) })?;
        }
        let state = &mut *self.state();
        let mut changes = 0;
        if let Some(resource) = resource {
            let access = Access { thread: self.id, span: self.span.get(), writes, atomic: false };
            let location = &mut state.resources[resource as usize];
            let rival = location.access(access, &self.clock.borrow());
            changes = location.writes;
            self.activity.note_access(Source::Resource(resource), changes, writes);
            self.trace(state, |names| {
                let action = if writes { Action::Store } else { Action::Load };
                action(names.object(id), "contents".into())
            });
            if let Some(rival) = rival {
                let name = self.names(state).object(id);
                self.report_race(state, Blame::Object(id), &name, [rival, access]);
            }
        }
        Ok(match state.object_mut(id).map(|object| &mut object.body) {
            Some(Body::Container(container)) => Some(act(&mut container.contents, changes)),
            _ => None,
        })
    }

    /// Visits each element of the container `id`, unretained, and raises if it changes meanwhile.
    pub(super) fn enumerate<B>(
        &self,
        id: Id,
        mut visit: impl FnMut(Value) -> Flow<ControlFlow<B>>,
    ) -> Flow<Option<B>> {
        let (span, mut expected) = (self.span.get(), None);
        for position in 0.. {
            self.span.set(span);
            let fetch = |contents: &mut Contents, changes| (contents.element(position), changes);
            let Some((element, changes)) = self.access(id, false, fetch)? else {
                // It came from an unmodelled call, and is taken to be empty.
                self.guess();
                break;
            };
            if *expected.get_or_insert(changes) != changes {
                let message = format!(
                    "{} is mutated while it is being enumerated",
                    self.name_of(&Value::Object(id))
                );
                return Err(self.crash(Kind::Exception, Blame::Object(id), message));
            }
            let Some(element) = element else { break };
            if let ControlFlow::Break(result) = visit(element)? {
                return Ok(Some(result));
            }
        }
        Ok(None)
    }
}
