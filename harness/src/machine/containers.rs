//! The storage of strings, data and collections. Their methods are in the library.

use std::ops::ControlFlow;

use itertools::Either;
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
    Array(Vec<Value>),
}

impl Contents {
    pub(crate) fn can_hold_objects(&self) -> bool {
        !matches!(self, Self::String(_))
    }

    /// Every value in it, keys included.
    pub(crate) fn values(&self) -> impl Iterator<Item = &Value> {
        match self {
            Self::String(_) => Either::Left(std::iter::empty()),
            Self::Array(items) => Either::Right(items.iter()),
        }
    }

    /// What `for…in` yields at this position.
    fn element(&self, position: usize, _: Language) -> Option<Value> {
        match self {
            Self::String(_) => None,
            Self::Array(items) => items.get(position).cloned(),
        }
    }

    fn class_name(&self, is_mutable: bool) -> &'static str {
        let names = match self {
            Self::String(_) => ["NSString", "NSMutableString"],
            Self::Array(_) => ["NSArray", "NSMutableArray"],
        };
        names[usize::from(is_mutable)]
    }
}

impl Thread<'_> {
    /// A new container that the caller owns. It retains the values in `contents`.
    pub(super) fn new_container(&self, contents: Contents, is_mutable: bool) -> Flow<Value> {
        contents.values().try_for_each(|value| self.retain_value(value))?;
        let name = contents.class_name(is_mutable);
        let name =
            if self.language() == Language::Swift { name.trim_start_matches("NS") } else { name };
        let resource = is_mutable.then(|| self.state().new_resource());
        self.new_object(name, Body::Container(Container { contents, resource })).map(Value::Object)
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
        let result =
            if is_mutable { self.access(id, true, |contents, _| change(contents))? } else { None };
        result.ok_or_else(|| {
            let message = format!(
                "{} is immutable, and does not recognise `{selector}`",
                self.name_of(&Value::Object(id))
            );
            self.crash(Kind::Exception, Blame::Object(id), message)
        })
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
        let (span, language, mut expected) = (self.span.get(), self.language(), None);
        for position in 0.. {
            self.span.set(span);
            let fetch =
                |contents: &mut Contents, changes| (contents.element(position, language), changes);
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
