//! Foundation's strings, numbers and collections, and the parts of C and of the runtime that
//! programs use beside them.
//!
//! Reading or changing a mutable container is one plain access, so two that nothing orders are a
//! data race. An element comes back unretained, as it really does.

mod arrays;
mod associations;
mod equality;
mod format;
mod functions;
mod reflection;
mod strings;
mod tables;
mod values;

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use locktwo_runtime::Id;

use super::{Answer, Call};
use crate::Kind;
use crate::engine::Halted;
use crate::machine::containers::{Contents, Family};
use crate::machine::eval::Receiver;
use crate::machine::layout::VariableId;
use crate::machine::reporting::Blame;
use crate::machine::thread::Flow;
use crate::machine::value::{Reply, Value};

/// `NSNotFound`.
const NOT_FOUND: i64 = i64::MAX;

/// Selectors that only these families answer. To send one to another is to mistake its class.
const TELLING: &[(&[&str], &[Family])] = &[
    (&["length"], &[Family::String, Family::Data]),
    (&["count"], &[Family::Array, Family::Set, Family::Dictionary]),
    (&["addObject:", "containsObject:", "removeObject:"], &[Family::Array, Family::Set]),
    (&["intValue", "integerValue", "doubleValue", "boolValue"], &[Family::String, Family::Number]),
    (
        &["isEqualToString:", "appendString:", "hasPrefix:", "UTF8String", "lowercaseString"],
        &[Family::String],
    ),
    (
        &["objectAtIndex:", "objectAtIndexedSubscript:", "firstObject", "lastObject"],
        &[Family::Array],
    ),
    (
        &["objectForKey:", "objectForKeyedSubscript:", "setObject:forKey:", "allKeys"],
        &[Family::Dictionary],
    ),
    (&["stringValue"], &[Family::Number]),
];

pub(super) fn call(call: &Call) -> Answer {
    Ok(Some(match call.name {
        "@[]" => call.new_array(call.arguments.to_vec(), false)?,
        "@{}" => call.new_dictionary(
            call.arguments.chunks_exact(2).map(|it| (it[0].clone(), it[1].clone())).collect(),
            false,
        )?,
        "@()" => match &call[0] {
            Value::Text(text) => call.new_string(text.to_string())?,
            number => Reply::Borrowed(call.boxed(number)),
        },
        _ => {
            let tables = [functions::call, reflection::call, associations::call];
            return tables.iter().find_map(|table| table(call).transpose()).transpose();
        }
    }))
}

pub(super) fn send(call: &Call, receiver: &Receiver) -> Answer {
    let this = &receiver.value;
    let Some(family) = call.family(this) else {
        return match this {
            Value::External(class) if let Some(reply) = construct(call, class)? => Ok(Some(reply)),
            _ => reflection::send(call, this),
        };
    };
    let answer = match family {
        Family::String => strings::send(call, this)?,
        Family::Array => arrays::send(call, this)?,
        Family::Set | Family::Dictionary => tables::send(call, this, family)?,
        Family::Data | Family::Number | Family::Fields => values::send(call, this, family)?,
    };
    answer.map_or_else(|| common(call, this, family), |reply| Ok(Some(reply)))
}

/// `+[NSArray arrayWithObject:]` and `-[NSArray initWithObject:]` are both `WithObject:`.
fn construct(call: &Call, class: &str) -> Answer {
    let family = class.trim_start_matches("NS").trim_start_matches("Mutable");
    let is_mutable = class.contains("Mutable");
    let noun = family.to_ascii_lowercase();
    let form = ["init", "new", &noun].into_iter().find_map(|start| call.name.strip_prefix(start));
    match (family, form.map(|form| if form == "WithCapacity:" { "" } else { form })) {
        ("String", Some(form)) => strings::construct(call, form, is_mutable),
        ("Array", Some(form)) => {
            call.listed(form)?.map(|items| call.new_array(items, is_mutable)).transpose()
        }
        ("Set", Some(form)) => {
            call.listed(form)?.map(|items| call.new_set(items, is_mutable)).transpose()
        }
        ("Dictionary", Some(form)) => tables::construct(call, form, is_mutable),
        (_, form) => values::construct(call, family, form.unwrap_or(call.name), is_mutable),
    }
}

/// What every family answers.
fn common(call: &Call, this: &Value, family: Family) -> Answer {
    let thread = call.thread;
    Ok(Some(match call.name {
        "copy" | "copyWithZone:" if !matches!(*this, Value::Object(id) if thread.is_mutable(id) == Some(true)) => {
            Reply::Owned(thread.take(Reply::Borrowed(this.clone()))?)
        }
        "copy" | "copyWithZone:" => call.make(call.read(this, Contents::clone)?, false)?,
        "mutableCopy" | "mutableCopyWithZone:"
            if matches!(family, Family::Number | Family::Fields) =>
        {
            return Err(call.unrecognised(this));
        }
        "mutableCopy" | "mutableCopyWithZone:" => {
            call.make(call.read(this, Contents::clone)?, true)?
        }
        "description" | "debugDescription" => call.new_string(call.describe(this)?)?,
        "hash" => call.hash(this)?.into(),
        name if name == "isEqual:" || name.starts_with("isEqualTo") => {
            call.equal(this, &call[0])?.into()
        }
        name if TELLING
            .iter()
            .any(|(names, families)| names.contains(&name) && !families.contains(&family)) =>
        {
            return Err(call.unrecognised(this));
        }
        _ => return Ok(None),
    }))
}

impl Call<'_> {
    fn family(&self, value: &Value) -> Option<Family> {
        match *value {
            Value::Text(_) => Some(Family::String),
            Value::Boxed(_) => Some(Family::Number),
            Value::Object(id) => self.thread.family(id),
            _ => None,
        }
    }

    /// Raises an exception that other values might have avoided.
    fn raise(&self, this: &Value, why: impl std::fmt::Display) -> Halted {
        self.thread.crash_on_value(
            Kind::Exception,
            this.into(),
            format_args!("`{}` {why}", self.name),
        )
    }

    fn unrecognised(&self, this: &Value) -> Halted {
        let message = format!("{} does not recognise `{}`", self.thread.name_of(this), self.name);
        self.thread.crash(Kind::Exception, Blame::from(this), message)
    }

    fn make(&self, contents: Contents, is_mutable: bool) -> Flow<Reply> {
        self.thread.new_container(contents, is_mutable).map(Reply::Owned)
    }

    /// One read of a container or a constant string. What an unmodelled call made counts as empty.
    fn read<T>(&self, this: &Value, look: impl Fn(&Contents) -> T) -> Flow<T> {
        let seen = match this {
            Value::Text(text) => Some(look(&Contents::String(text.to_string()))),
            Value::Object(id) => self.thread.inspect(*id, &look)?,
            _ => None,
        };
        Ok(seen.unwrap_or_else(|| {
            if *this != Value::Nil {
                self.thread.guess();
            }
            look(&Contents::Array(Vec::new()))
        }))
    }

    /// The receiver of a method that changes it.
    fn mutable(&self, this: &Value) -> Flow<Id> {
        match *this {
            Value::Object(id) => Ok(id),
            _ => Err(self.unrecognised(this)),
        }
    }

    /// The elements of a collection that is an argument, or a dictionary's keys.
    fn elements(&self, collection: &Value) -> Flow<Vec<Value>> {
        self.uses(collection)?;
        self.read(collection, |contents| {
            (0..).map_while(|position| contents.element(position)).collect()
        })
    }

    /// The elements that the constructor of an array or a set is given.
    fn listed(&self, form: &str) -> Flow<Option<Vec<Value>>> {
        Ok(Some(match form {
            "" => Vec::new(),
            "WithObject:" => vec![self[0].clone()],
            "WithObjects:" => self.until_nil().to_vec(),
            "WithArray:" | "WithSet:" => self.elements(&self[0])?,
            _ => return Ok(None),
        }))
    }

    fn until_nil(&self) -> &[Value] {
        self.arguments.split(|value| !value.is_true()).next().unwrap_or_default()
    }

    /// Raises if `value`, which is to go into a collection, is nil.
    fn check_element(&self, value: &Value) -> Flow<()> {
        match value.is_true() {
            true => Ok(()),
            false => Err(self.thread.crash_on_value(
                Kind::Exception,
                Blame::LastRead,
                format_args!("nil is put in a collection by `{}`", self.name),
            )),
        }
    }

    /// An `NSRange` argument. One that is negative ends past every length.
    fn range(&self, index: usize) -> Range<usize> {
        let Value::Record(range) = &self[index] else { return 0..0 };
        let field =
            |index: usize| range.fields.get(index).and_then(Value::as_int).unwrap_or(0) as usize;
        field(0)..field(0).saturating_add(field(1))
    }

    fn out_of_bounds(&self, this: &Value, length: usize) -> Halted {
        self.raise(
            this,
            format_args!("goes past the end of {}, which has {length}", self.thread.name_of(this)),
        )
    }

    /// Sends a message, and keeps its result for the rest of the caller's expression.
    fn ask(&self, receiver: &Value, selector: &str, arguments: &[Value]) -> Flow<Value> {
        self.thread.count_step()?;
        let reply = self.thread.send(&receiver.clone().into(), selector, arguments)?;
        Ok(self.thread.temporary(self.thread.take(reply)?))
    }

    /// Runs `body` with a `BOOL *stop`, and with a test of whether that has been set.
    fn with_stop<T>(
        &self,
        body: impl FnOnce(&Value, &dyn Fn() -> Flow<bool>) -> Flow<T>,
    ) -> Flow<T> {
        let thread = self.thread;
        let flag = thread.new_box(VariableId::Argument)?;
        thread.temporary(Value::Object(flag));
        let slot = thread.box_slot(flag)?;
        body(&Value::Pointer(Arc::new(slot)), &|| Ok(thread.read_slot(slot, None)?.is_true()))
    }

    /// Calls `block` for each element, with what `arguments` makes of it and then `stop`.
    fn enumerate_with(
        &self,
        this: &Value,
        block: &Value,
        mut arguments: impl FnMut(Value) -> Flow<Vec<Value>>,
    ) -> Flow<Reply> {
        let (thread, id) = (self.thread, self.mutable(this)?);
        self.with_stop(|stop, is_stopped| {
            thread.enumerate(id, |element| {
                let arguments = [arguments(element)?, vec![stop.clone()]].concat();
                thread.count_step()?;
                thread.discard(thread.invoke(block, &arguments)?)?;
                Ok(if is_stopped()? { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
            })
        })?;
        Ok(Reply::NIL)
    }

    /// `makeObjectsPerformSelector:`, with or without `withObject:`.
    fn perform_on_each(&self, this: &Value) -> Flow<Reply> {
        let selector = super::object::name_in(&self[0]).map_or("", |name| name);
        let arguments = self.arguments.get(1..).unwrap_or_default();
        let perform = |element| {
            self.ask(&element, selector, arguments).map(|_| ControlFlow::<()>::Continue(()))
        };
        self.thread.enumerate(self.mutable(this)?, perform).map(|_| Reply::NIL)
    }

    fn release_all(&self, values: impl IntoIterator<Item = Value>) -> Flow<Reply> {
        values
            .into_iter()
            .try_for_each(|value| self.thread.release_value(&value))
            .map(|()| Reply::NIL)
    }
}

fn count(length: usize) -> Reply {
    (length as i64).into()
}

fn position(index: Option<usize>) -> Reply {
    index.map_or(NOT_FOUND, |index| index as i64).into()
}
