//! Strings and arrays, and formatted output.

use super::{Answer, Call};
use crate::machine::containers::Contents;
use crate::machine::eval::Receiver;
use crate::machine::value::{Reply, Value};

pub(super) fn call(call: &Call) -> Answer {
    let ("printf" | "NSLog", Value::Text(format)) = (call.name, &call[0]) else { return Ok(None) };
    let mut line = format.to_string();
    for argument in &call.arguments[1..] {
        let Some(start) = line.find('%') else { break };
        let end = line[start..].find(['d', '@']).map_or(line.len(), |end| start + end + 1);
        let text = match argument {
            Value::Object(id) => call
                .thread
                .inspect(*id, |it| {
                    if let Contents::String(text) = it { Some(text.clone()) } else { None }
                })?
                .flatten(),
            _ => argument.as_int().map(|number| number.to_string()),
        };
        line.replace_range(start..end, &text.unwrap_or_else(|| call.thread.name_of(argument)));
    }
    call.thread.print(&if call.name == "NSLog" { line + "\n" } else { line })?;
    Ok(Some(Reply::NIL))
}

pub(super) fn send(call: &Call, receiver: &Receiver) -> Answer {
    let thread = call.thread;
    let new = |contents, is_mutable| {
        thread.new_container(contents, is_mutable).map(|it| Some(Reply::Owned(it)))
    };
    match (&receiver.value, call.name, &call[0]) {
        (Value::External(class), "stringWithString:", Value::Text(text)) => {
            new(Contents::String(text.to_string()), class.contains("Mutable"))
        }
        (Value::External(class), "arrayWithObject:", item) => {
            new(Contents::Array(vec![item.clone()]), class.contains("Mutable"))
        }
        (Value::Text(text), "mutableCopy" | "mutableCopyWithZone:", _) => {
            new(Contents::String(text.to_string()), true)
        }
        (&Value::Object(id), "copyWithZone:", _) if thread.is_mutable(id) == Some(false) => {
            Ok(Some(Reply::Owned(thread.take(Reply::Borrowed(Value::Object(id)))?)))
        }
        (&Value::Object(id), "copyWithZone:" | "mutableCopyWithZone:", _) => {
            match thread.inspect(id, Contents::clone)? {
                Some(contents) => new(contents, call.name != "copyWithZone:"),
                None => Ok(None),
            }
        }
        (&Value::Object(id), "setString:", Value::Text(text))
            if thread.is_mutable(id).is_some() =>
        {
            thread
                .mutate(id, call.name, |it| *it = Contents::String(text.to_string()))
                .map(|()| Some(Reply::NIL))
        }
        _ => Ok(None),
    }
}
