//! All that a program can call without declaring it.
//!
//! Each module is a table from names to behaviour, which answers `None` to a name that is not its
//! own. What no table knows is an assumption. To model more, add a table to a list below.

mod atomics;
mod dispatch;
mod foundation;
mod locks;
mod object;
mod operations;
mod swift;
mod threads;

use std::ops::Index;

pub(super) use swift::Buffer;

use super::Thread;
use super::eval::{Receiver, is_in_family};
use super::lifetime::Use;
use super::object::Body;
use super::thread::Flow;
use super::value::{Reply, Value};
use crate::Gap;
use crate::program::{BinaryOp, Language};

/// A table's answer to a call.
type Answer = Flow<Option<Reply>>;

const FUNCTIONS: &[fn(&Call) -> Answer] = &[
    dispatch::call,
    locks::call,
    threads::call,
    atomics::call,
    object::call,
    foundation::call,
    swift::call,
];

/// The first that answers wins, so what every object answers comes last.
const METHODS: &[fn(&Call, &Receiver) -> Answer] =
    &[object::create, locks::send, threads::send, operations::send, foundation::send, object::send];

/// A call of a function or a method. Indexing gives an argument, or nil past the last.
#[derive(Clone, Copy)]
struct Call<'a> {
    thread: &'a Thread<'a>,
    /// The function's name, or the selector.
    name: &'a str,
    arguments: &'a [Value],
}

impl Index<usize> for Call<'_> {
    type Output = Value;

    fn index(&self, index: usize) -> &Value {
        self.arguments.get(index).unwrap_or(&Value::Nil)
    }
}

impl Call<'_> {
    fn int(&self, index: usize) -> i64 {
        self.thread.to_int(&self[index])
    }

    /// Checks that `value`, if it is an object, is still there.
    fn uses(&self, value: &Value) -> Flow<()> {
        match *value {
            Value::Object(id) => self.thread.use_object(id, Use::Argument(self.name)),
            _ => Ok(()),
        }
    }
}

/// Calls the C or Swift function `name`.
pub(super) fn call(thread: &Thread, name: &str, arguments: &[Value]) -> Flow<Reply> {
    let call = Call { thread, name, arguments };
    let answer = FUNCTIONS.iter().find_map(|table| table(&call).transpose());
    answer.unwrap_or_else(|| assume(thread, name, &Value::Nil, arguments))
}

/// Sends a message that none of the program's methods answers.
pub(super) fn send(
    thread: &Thread,
    receiver: &Receiver,
    selector: &str,
    arguments: &[Value],
) -> Flow<Reply> {
    let call = Call { thread, name: selector, arguments };
    let answer = METHODS.iter().find_map(|table| table(&call, receiver).transpose());
    answer.unwrap_or_else(|| object::unrecognised(&call, &receiver.value))
}

/// Applies one of Swift's operators to operands that are not both numbers.
pub(super) fn operate(thread: &Thread, op: BinaryOp, left: &Value, right: &Value) -> Answer {
    swift::operate(thread, op, left, right)
}

/// Stands in for the unmodelled call `name`: uses what it is given, and yields a fresh object.
pub(super) fn assume(
    thread: &Thread,
    name: &str,
    receiver: &Value,
    arguments: &[Value],
) -> Flow<Reply> {
    thread.go_on()?;
    thread.state().add_gap(Gap::Assumed(thread.span.get(), name.into()));
    thread.activity.note_effect();
    for argument in arguments {
        Call { thread, name, arguments }.uses(argument)?;
        // The real call would run the block, or write through the pointer.
        if matches!(*argument, Value::Function(_) | Value::Pointer(_))
            || thread.has_body(argument, |body| matches!(body, Body::Block(_)))
        {
            thread.guess();
        }
    }
    let selector = name.rsplit([' ', '.']).next().unwrap_or(name).trim_end_matches(']');
    if is_in_family(selector, "init") && matches!(receiver, Value::Object(_)) {
        return Ok(Reply::Borrowed(receiver.clone()));
    }
    let class = match receiver {
        Value::External(class)
            if thread.language() != Language::Swift || selector.starts_with("init") =>
        {
            class
        }
        _ => "object",
    };
    Ok(Reply::Owned(Value::Object(thread.new_object(class, Body::Opaque)?)))
}
