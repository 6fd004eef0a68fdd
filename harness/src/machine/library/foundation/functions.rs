//! Printing, bridging, and the pure functions of the C library.

use super::{Answer, Call, count};
use crate::machine::value::{Reply, Value};

pub(super) fn call(call: &Call) -> Answer {
    let thread = call.thread;
    let print = |text: String| thread.print(&text).map(|()| count(text.len()));
    let real = |index: usize| call[index].as_float().unwrap_or_else(|| call.int(index) as f64);
    let is_standard =
        matches!(&call[0], Value::Text(stream) if stream == "stdout" || stream == "stderr");
    Ok(Some(match call.name {
        "NSLog" => print(
            call.format(0).map(|line| line.strip_suffix('\n').unwrap_or(&line).to_owned())? + "\n",
        )?,
        "printf" => print(call.format(0)?)?,
        "fprintf" if is_standard => print(call.format(1)?)?,
        "puts" => print(call.text(0)? + "\n")?,
        "fflush" | "setbuf" | "setvbuf" => 0.into(),
        "strlen" => count(call.text(0)?.len()),
        "strcmp" => (call.text(0)?.cmp(&call.text(1)?) as i64).into(),
        "objc_exception_throw" => return Err(call.throw_object(&call[0])?),
        "CFBridgingRetain" => Reply::Borrowed(thread.take(Reply::Borrowed(call[0].clone()))?),
        "CFBridgingRelease" => Reply::Owned(call[0].clone()),
        name => Reply::Borrowed(Value::Float(match name.strip_suffix('f').unwrap_or(name) {
            "floor" => real(0).floor(),
            "ceil" => real(0).ceil(),
            "round" | "lround" => real(0).round(),
            "sqrt" => real(0).sqrt(),
            "pow" => real(0).powf(real(1)),
            "fmin" => real(0).min(real(1)),
            "fmax" => real(0).max(real(1)),
            "fmod" => real(0) % real(1),
            _ => return Ok(None),
        })),
    }))
}
