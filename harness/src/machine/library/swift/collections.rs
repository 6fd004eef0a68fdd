//! Swift's collections. Each is a value that never changes: to edit one is to make another.
//!
//! An array, a set or a dictionary is a counted buffer, so threads that race on the variable
//! holding it free it twice, as they do on a device. Strings and ranges need no object.

use std::sync::Arc;

use itertools::Itertools;

use crate::Kind;
use crate::machine::Thread;
use crate::machine::library::{Answer, Call};
use crate::machine::object::Body;
use crate::machine::reporting::Blame;
use crate::machine::thread::Flow;
use crate::machine::value::{Reply, Value};
use crate::program::Name;

/// Copying counts against the limit on steps, which so bounds an execution's memory and time.
const ELEMENTS_PER_STEP: usize = 32;
const BYTES_PER_STEP: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub(super) enum Shape {
    Array,
    Set,
    /// Its elements are (key, value) tuples.
    Dictionary,
    String,
    Range,
}

/// The elements of a collection, in the order of insertion. It owns a reference to each.
#[derive(Debug)]
pub(crate) struct Buffer {
    shape: Shape,
    pub(crate) items: Arc<[Value]>,
}

pub(super) fn call(call: &Call, name: &str) -> Answer {
    let (thread, this) = (call.thread, &call[0]);
    let remade = |items| thread.new_collection(thread.shape(this).unwrap_or(Shape::Array), items);
    Ok(Some(match name {
        "array" => thread.new_collection(Shape::Array, call.arguments.to_vec())?,
        "dictionary" => thread.new_collection(Shape::Dictionary, call.arguments.to_vec())?,
        "set" => thread.new_collection(Shape::Set, Vec::new())?,
        "repeat" => {
            let count =
                usize::try_from(call.int(1)).map_err(|_| thread.out_of_range(call.int(1), 0))?;
            thread.charge(count / ELEMENTS_PER_STEP)?;
            thread.new_collection(Shape::Array, vec![this.clone(); count])?
        }
        "elements" => thread.new_collection(Shape::Array, thread.items(this)?.to_vec())?,
        "count" => match *this {
            Value::Range(start, end) => end.saturating_sub(start).into(),
            _ => (thread.items(this)?.len() as i64).into(),
        },
        "element" => Reply::Borrowed(thread.element_at(this, call.int(1))?),
        "append" => remade([&thread.items(this)?, std::slice::from_ref(&call[1])].concat())?,
        "slice" | "splice" => {
            let items = thread.items(this)?;
            let (start, end) = (call.int(1), call.int(2));
            let Some(part) = items.get(start as usize..end as usize) else {
                return Err(thread.out_of_range(start, items.len()));
            };
            let (before, after) = (&items[..start as usize], &items[end as usize..]);
            let new = call.arguments.get(3..).unwrap_or_default();
            remade(if name == "slice" { part.to_vec() } else { [before, new, after].concat() })?
        }
        "find" => {
            let (items, is_keyed) =
                (thread.items(this)?, thread.shape(this) == Some(Shape::Dictionary));
            let keys = items.iter().map(|item| match item {
                Value::Record(pair) if is_keyed => pair.fields.first().unwrap_or(item),
                _ => item,
            });
            let position = thread.position_of(&call[1], keys)?;
            position.map_or(Reply::NIL, |position| (position as i64).into())
        }
        _ => return Ok(None),
    }))
}

impl Thread<'_> {
    fn charge(&self, steps: usize) -> Flow<()> {
        (0..steps).try_for_each(|_| self.count_step())
    }

    pub(super) fn new_text(&self, text: impl Into<Name>) -> Flow<Value> {
        let text = text.into();
        self.charge(text.len() / BYTES_PER_STEP).map(|()| Value::Text(text))
    }

    pub(super) fn new_collection(&self, shape: Shape, items: Vec<Value>) -> Flow<Reply> {
        self.charge(items.len() / ELEMENTS_PER_STEP)?;
        let shape = match shape {
            Shape::String => {
                return self.new_text(self.describe_all(&items, "")?).map(Reply::Borrowed);
            }
            Shape::Range => Shape::Array,
            shape => shape,
        };
        items.iter().try_for_each(|item| self.retain_value(item))?;
        let buffer = Body::Buffer(Buffer { shape, items: items.into() });
        Ok(Reply::Owned(Value::Object(self.new_object(shape.to_string(), buffer)?)))
    }

    fn buffer<T>(&self, value: &Value, look: impl FnOnce(&Buffer) -> T) -> Option<T> {
        let &Value::Object(id) = value else { return None };
        match &self.state().object(id)?.body {
            Body::Buffer(buffer) => Some(look(buffer)),
            _ => None,
        }
    }

    pub(super) fn shape(&self, value: &Value) -> Option<Shape> {
        match value {
            Value::Text(_) => Some(Shape::String),
            Value::Range(..) => Some(Shape::Range),
            _ => self.buffer(value, |buffer| buffer.shape),
        }
    }

    /// The elements of any collection. One from an unmodelled call is taken to be empty.
    pub(super) fn items(&self, value: &Value) -> Flow<Arc<[Value]>> {
        match *value {
            Value::Text(ref text) => {
                self.charge(text.len() / BYTES_PER_STEP)?;
                Ok(text.chars().map(|it| Value::Text(Name::from_iter([it]))).collect())
            }
            Value::Range(start, end) => {
                self.charge(end.abs_diff(start) as usize / ELEMENTS_PER_STEP)?;
                Ok((start..end).map(Value::Int).collect())
            }
            _ if let Some(items) = self.buffer(value, |buffer| buffer.items.clone()) => Ok(items),
            _ if self.is_opaque(value) => {
                self.guess();
                Ok(Arc::default())
            }
            _ => {
                Err(self.unsupported(format_args!("{} as a Swift collection", self.name_of(value))))
            }
        }
    }

    fn element_at(&self, collection: &Value, index: i64) -> Flow<Value> {
        if let Value::Range(start, end) = *collection
            && let Some(number) = start.checked_add(index).filter(|it| (start..end).contains(it))
        {
            return Ok(Value::Int(number));
        }
        let items = self.items(collection)?;
        items.get(index as usize).cloned().ok_or_else(|| self.out_of_range(index, items.len()))
    }

    fn out_of_range(&self, index: i64, count: usize) -> crate::engine::Halted {
        let message = format!("index {index} is out of range, in a collection of {count}");
        self.crash_on_value(Kind::Exception, Blame::LastRead, message)
    }

    fn position_of<'v>(
        &self,
        wanted: &Value,
        items: impl ExactSizeIterator<Item = &'v Value>,
    ) -> Flow<Option<usize>> {
        self.charge(items.len() / ELEMENTS_PER_STEP)?;
        for (position, item) in items.enumerate() {
            if self.are_equal(item, wanted)? {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }

    /// Swift's synthesized `==`. Instances of classes are equal only to themselves.
    pub(super) fn are_equal(&self, left: &Value, right: &Value) -> Flow<bool> {
        let all = |tests: &mut dyn Iterator<Item = Flow<bool>>| {
            self.count_step()?;
            tests.process_results(|mut tests| tests.all(|holds| holds))
        };
        let in_order = |ours: &[Value], theirs: &[Value]| {
            let mut pairs =
                ours.iter().zip(theirs).map(|(ours, theirs)| self.are_equal(ours, theirs));
            Ok(ours.len() == theirs.len() && all(&mut pairs)?)
        };
        match (left, right) {
            (Value::Record(ours), Value::Record(theirs)) if ours.class == theirs.class => {
                in_order(&ours.fields, &theirs.fields)
            }
            (Value::Int(_), Value::Float(_)) | (Value::Float(_), Value::Int(_)) => {
                Ok(left.as_float() == right.as_float())
            }
            (Value::Object(_), Value::Object(_))
                if let (Some(shape), Some(_)) = (self.shape(left), self.shape(right)) =>
            {
                let (ours, theirs) = (self.items(left)?, self.items(right)?);
                if shape == Shape::Array {
                    return in_order(&ours, &theirs);
                }
                let mut found =
                    ours.iter().map(|it| Ok(self.position_of(it, theirs.iter())?.is_some()));
                Ok(ours.len() == theirs.len() && all(&mut found)?)
            }
            _ => Ok(left == right),
        }
    }
}
