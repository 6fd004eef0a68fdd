//! `NSOperationQueue` with blocks, as a dispatch queue and a group.

use super::dispatch::MAIN;
use super::{Answer, Call};
use crate::machine::eval::Receiver;
use crate::machine::sync::{GateKind, Owner, Queueing, Task};
use crate::machine::value::{Reply, Value};

const CLASS: &str = "NSOperationQueue";

pub(super) fn send(call: &Call, receiver: &Receiver) -> Answer {
    let (thread, this) = (call.thread, &receiver.value);
    let group = || {
        thread.implicit_gate(
            Owner::Named(format!("the operations of {}", thread.name_of(this)).into()),
            GateKind::Group,
        )
    };
    let is_main = matches!(this, Value::External(name) if name == MAIN);
    match (this, call.name, call.as_gate(this)) {
        (Value::External(class), "new" | "init", _) if class == CLASS => {
            return call.new_gate(CLASS, GateKind::ConcurrentQueue).map(Some);
        }
        (Value::External(class), "mainQueue", _) if class == CLASS => {
            return Ok(Some(Reply::Borrowed(Value::External(MAIN.into()))));
        }
        (_, "addOperationWithBlock:", queue) if is_main || queue.is_some() => {
            let call = Call { arguments: &[this.clone(), call[0].clone()], ..*call };
            thread.spawn(Task {
                group: Some(group()),
                ..call.task(0, 1, |queue| Queueing::Now(queue, false))?
            })?;
        }
        (_, "waitUntilAllOperationsAreFinished", Some(_)) => {
            _ = thread.await_group(group(), false)?
        }
        // A wider limit is left as an assumption.
        (_, "setMaxConcurrentOperationCount:", Some(queue)) if call.int(0) == 1 => {
            thread.state()[queue].kind = GateKind::SerialQueue;
        }
        (_, "setQualityOfService:", Some(_)) => {}
        _ => return Ok(None),
    }
    Ok(Some(Reply::NIL))
}
