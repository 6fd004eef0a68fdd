//! The primitives under Swift's standard library, the rest of which the front end writes in Swift.

mod collections;
mod describe;

use smol_str::{ToSmolStr, format_smolstr};

use super::{Answer, Call};
use crate::Kind;
use crate::machine::Thread;
use crate::machine::eval::compare;
use crate::machine::reporting::Blame;
use crate::machine::value::{Reply, Value};
use crate::program::{BinaryOp, Name};
pub(crate) use collections::Buffer;
use collections::Shape;

pub(super) fn call(call: &Call) -> Answer {
    let Some(name) = call.name.strip_prefix("swift_") else { return Ok(None) };
    let thread = call.thread;
    let value = match (name, &call[0]) {
        ("describe", _) => thread.new_text(thread.describe_all(call.arguments, "")?)?,
        ("quote", value) => thread.new_text(thread.describe(value, true)?)?,
        ("print", separator) => {
            let items = call.arguments.get(2..).unwrap_or_default();
            let line = thread.describe_all(items, &thread.describe(separator, false)?)?;
            thread.print(&(line + &thread.describe(&call[1], false)?))?;
            Value::Nil
        }
        ("format", format) => {
            let arguments = [std::slice::from_ref(format), &thread.items(&call[1])?].concat();
            let class = Value::External("NSString".into()).into();
            let string = thread.settle(thread.send(&class, "stringWithFormat:", &arguments)?)?;
            thread.new_text(thread.describe(&string, false)?)?
        }
        ("uppercased", Value::Text(text)) => thread.new_text(text.to_uppercase())?,
        ("lowercased", Value::Text(text)) => thread.new_text(text.to_lowercase())?,
        ("split", Value::Text(text)) => {
            let separator = thread.describe(&call[1], false)?;
            let parts = text.split(&separator).map(|part| Value::Text(part.into()));
            return thread.new_collection(Shape::Array, parts.collect()).map(Some);
        }
        ("integer", Value::Text(text)) => text.parse().map_or(Value::Nil, Value::Int),
        ("float", Value::Text(text)) => text.parse().map_or(Value::Nil, Value::Float),
        ("wrapping", Value::Text(operator)) => Value::Int(match operator.as_str() {
            "+" => call.int(1).wrapping_add(call.int(2)),
            "-" => call.int(1).wrapping_sub(call.int(2)),
            "*" => call.int(1).wrapping_mul(call.int(2)),
            "<<" => call.int(1).wrapping_shl(call.int(2) as u32),
            ">>" => call.int(1).wrapping_shr(call.int(2) as u32),
            _ => return Ok(None),
        }),
        ("closed_range", _) => {
            let Value::Range(start, end) = thread.operate(BinaryOp::Range, &call[0], &call[1])?
            else {
                return Ok(None);
            };
            Value::Range(start, end.saturating_add(1))
        }
        ("bounds", &Value::Range(start, end)) => {
            Value::record(None, vec![Value::Int(start), Value::Int(end)])
        }
        // An object's address is the same in every interleaving, and is never used again.
        ("identity", object @ Value::Object(_)) => Value::Int(thread.to_int(object)),
        ("identity", other) => other.clone(),
        ("type", value) => match thread.class_of(value) {
            Some(class) => Value::Class(class),
            None => Value::Text(thread.type_name(value)),
        },
        ("is", value) => Value::Bool(thread.is_a(value, &thread.describe(&call[1], false)?)),
        ("is_on", queue) => Value::Bool(call.is_on(queue)?),
        ("throw", error) => return Err(thread.throw(error)),
        ("trap", reason) => {
            let reason = thread.describe(reason, false)?;
            return Err(thread.crash_on_value(Kind::Trap, Blame::LastRead, reason));
        }
        _ => return collections::call(call, name),
    };
    Ok(Some(Reply::Borrowed(value)))
}

/// `+` joins strings and arrays, and `==` compares contents.
pub(super) fn operate(thread: &Thread, op: BinaryOp, left: &Value, right: &Value) -> Answer {
    Ok(match (op, left, right) {
        (BinaryOp::Equal | BinaryOp::NotEqual, ..) => {
            Some((thread.are_equal(left, right)? == (op == BinaryOp::Equal)).into())
        }
        (BinaryOp::Add, Value::Text(left), Value::Text(right)) => {
            Some(Reply::Borrowed(thread.new_text(format_smolstr!("{left}{right}"))?))
        }
        (BinaryOp::Add, ..) if thread.shape(left).is_some() => {
            let items = [thread.items(left)?, thread.items(right)?].concat();
            Some(thread.new_collection(Shape::Array, items)?)
        }
        (_, Value::Text(left), Value::Text(right)) => {
            compare(op, Some(left.cmp(right))).map(Reply::from)
        }
        // Tuples are ordered by their first elements that differ.
        (_, Value::Record(ours), Value::Record(theirs)) if ours.class.is_none() => {
            thread.check_stack()?;
            match ours.fields.iter().zip(&theirs.fields).find(|(ours, theirs)| ours != theirs) {
                Some((ours, theirs)) => Some(Reply::Borrowed(thread.operate(op, ours, theirs)?)),
                None => compare(op, Some(std::cmp::Ordering::Equal)).map(Reply::from),
            }
        }
        (_, Value::Record(_), _) | (_, _, Value::Record(_)) => {
            return Err(thread.unsupported("an operator that is not declared for these types"));
        }
        _ => None,
    })
}

impl Thread<'_> {
    /// The name of the type of a value that is no instance of the program's.
    fn type_name(&self, value: &Value) -> Name {
        match *value {
            Value::Bool(_) => "Bool".into(),
            Value::Int(_) => "Int".into(),
            Value::Float(_) => "Double".into(),
            _ if let Some(shape) = self.shape(value) => shape.to_smolstr(),
            Value::Object(id) => {
                self.state().object(id).map(|it| it.class_name.clone()).unwrap_or_default()
            }
            _ => Name::default(),
        }
    }

    /// Whether a cast of `value` to the type called `name` succeeds.
    fn is_a(&self, value: &Value, name: &str) -> bool {
        match (value, self.class_of(value)) {
            (Value::Nil, _) => false,
            _ if matches!(name, "Any" | "AnyObject" | "AnyHashable") => true,
            (_, Some(class)) => self.program.ancestry(class).any(|class| {
                let class = &self.program[class];
                class.name == name || class.protocols.iter().any(|it| it == name)
            }),
            // The model does not keep the width of a number.
            (Value::Int(_), _) => name.trim_start_matches('U').starts_with("Int"),
            (Value::Float(_), _) => matches!(name, "Double" | "Float"),
            _ if self.is_opaque(value) => {
                self.guess();
                true
            }
            _ => self.type_name(value) == name,
        }
    }
}
