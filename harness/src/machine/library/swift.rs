//! Swift's standard library.

use itertools::Itertools;

use super::{Answer, Call};
use crate::machine::Thread;
use crate::machine::eval::compare;
use crate::machine::value::{Reply, Value};
use crate::program::BinaryOp;

pub(super) fn call(call: &Call) -> Answer {
    if call.name != "print" {
        return Ok(None);
    }
    let describe = |value: &Value| {
        if let Value::Text(text) = value { text.to_string() } else { call.thread.name_of(value) }
    };
    call.thread.print(&(call.arguments.iter().map(describe).join(" ") + "\n"))?;
    Ok(Some(Reply::NIL))
}

pub(super) fn operate(_: &Thread, op: BinaryOp, left: &Value, right: &Value) -> Answer {
    let (Value::Text(left), Value::Text(right)) = (left, right) else { return Ok(None) };
    Ok(match op {
        BinaryOp::Add => Some(Reply::Borrowed(Value::Text([left.as_str(), right].concat().into()))),
        _ => compare(op, Some(left.cmp(right))).map(Reply::from),
    })
}
