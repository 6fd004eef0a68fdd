//! Grand Central Dispatch: queues, groups, semaphores, `dispatch_once` and `dispatch_apply`.

use super::{Answer, Call};
use crate::Kind;
use crate::machine::object::Body;
use crate::machine::reporting::Blame;
use crate::machine::sync::{GateId, GateKind, MAIN_QUEUE, Owner, Queueing, Task, Work};
use crate::machine::thread::Flow;
use crate::machine::value::{Reply, Value};
use crate::program::Name;

/// The names that the two immortal queues have as values.
pub(super) const MAIN: &str = "the main queue";
const GLOBAL: &str = "a global queue";
/// `DISPATCH_TIME_FOREVER`.
pub(super) const FOREVER: Value = Value::Int(-1);
/// `KERN_OPERATION_TIMED_OUT`.
const TIMED_OUT: i64 = 49;

pub(super) fn call(call: &Call) -> Answer {
    let Some(name) = call.name.strip_prefix("dispatch_") else { return Ok(None) };
    let thread = call.thread;
    let outcome = |succeeded: bool| Ok(Some(if succeeded { 0 } else { TIMED_OUT }.into()));
    match name {
        "get_main_queue" => return Ok(Some(Reply::Borrowed(Value::External(MAIN.into())))),
        "get_global_queue" => return Ok(Some(Reply::Borrowed(Value::External(GLOBAL.into())))),
        "queue_create" => {
            let kind =
                if call[1].is_true() { GateKind::ConcurrentQueue } else { GateKind::SerialQueue };
            return call.new_gate("queue", kind).map(Some);
        }
        "queue_attr_make_with_qos_class" | "queue_attr_make_with_autorelease_frequency" => {
            return Ok(Some(Reply::Borrowed(call[0].clone())));
        }
        "group_create" => return call.new_gate("group", GateKind::Group).map(Some),
        "semaphore_create" => {
            let Ok(value) = u32::try_from(call.int(0)) else { return Ok(Some(Reply::NIL)) };
            return call.new_gate("semaphore", GateKind::Semaphore(value)).map(Some);
        }
        "time" | "walltime" => return Ok(Some(if call[0] == FOREVER { -1 } else { 1 }.into())),
        "group_wait" => return outcome(thread.await_group(call.gate(0)?, call[1] != FOREVER)?),
        "semaphore_wait" => {
            return outcome(thread.await_semaphore(call.gate(0)?, call[1] != FOREVER)?);
        }
        "sync" | "async_and_wait" => {
            return call.sync(&call[0], false, || thread.invoke(&call[1], &[])).map(Some);
        }
        "barrier_sync" => {
            return call.sync(&call[0], true, || thread.invoke(&call[1], &[])).map(Some);
        }
        "main" => return Err(thread.idle()),

        "async" => thread.spawn(call.task(0, 1, |queue| Queueing::Now(queue, false))?)?,
        "barrier_async" => thread.spawn(call.task(0, 1, |queue| Queueing::Now(queue, true))?)?,
        "after" => thread.spawn(call.task(1, 2, Queueing::Later)?)?,
        "group_async" => {
            thread.spawn(Task {
                group: Some(call.gate(0)?),
                ..call.task(1, 2, |queue| Queueing::Now(queue, false))?
            })?;
        }
        "group_notify" => thread
            .spawn(Task { after: Some(call.gate(0)?), ..call.task(1, 2, Queueing::Later)? })?,
        "group_enter" => thread.enter_group(call.gate(0)?)?,
        "group_leave" => thread.leave_group(call.gate(0)?)?,
        "semaphore_signal" => thread.signal_semaphore(call.gate(0)?)?,
        "once" => {
            thread.once(call.variable(0)?, || thread.discard(thread.invoke(&call[1], &[])?))?
        }
        "apply" => call.apply()?,
        "assert_queue" | "assert_queue_not" if let Some(queue) = call.queue(&call[0])? => {
            if thread.is_holding(queue) != (name == "assert_queue") {
                return Err(thread.crash(
                    Kind::Assertion,
                    Blame::LastRead,
                    format_args!("`{}` fails", call.name),
                ));
            }
        }
        _ => return Ok(None),
    }
    Ok(Some(Reply::NIL))
}

impl Call<'_> {
    /// A new object that is a gate.
    pub(super) fn new_gate(&self, class: impl Into<Name>, kind: GateKind) -> Flow<Reply> {
        let gate = self.thread.state().new_gate(Owner::Value(Value::Nil), kind);
        let object = Value::Object(self.thread.new_object(class, Body::Gate(gate))?);
        self.thread.state()[gate].owner = Owner::Value(object.clone());
        Ok(Reply::Owned(object))
    }

    /// The gate that `value` is, if it is one.
    pub(super) fn as_gate(&self, value: &Value) -> Option<GateId> {
        match *value {
            Value::Object(id) if let Body::Gate(gate) = self.thread.state().object(id)?.body => {
                Some(gate)
            }
            _ => None,
        }
    }

    /// An argument that must be a queue, a group or a semaphore.
    fn gate(&self, index: usize) -> Flow<GateId> {
        self.uses(&self[index])?;
        self.as_gate(&self[index]).ok_or_else(|| match self[index] {
            Value::Object(id) if self.thread.state().object(id).is_some() => self
                .thread
                .unsupported(format_args!("`{}` on an object from an unmodelled call", self.name)),
            ref value => {
                let message = format!("`{}` is given {}", self.name, self.thread.name_of(value));
                self.thread.crash(Kind::Trap, Blame::LastRead, message)
            }
        })
    }

    /// An argument that must point at a C variable, which stands for its gate.
    pub(super) fn variable(&self, index: usize) -> Flow<Owner> {
        self.slot(index).map(|slot| Owner::Cell(slot.cell.index))
    }

    /// The gate of a queue. A global queue has none.
    fn queue(&self, queue: &Value) -> Flow<Option<GateId>> {
        match queue {
            Value::External(name) => Ok((name == MAIN).then_some(MAIN_QUEUE)),
            _ => Call { arguments: std::slice::from_ref(queue), ..*self }.gate(0).map(Some),
        }
    }

    /// The task that runs one argument, a block, on another, a queue.
    pub(super) fn task(
        &self,
        queue: usize,
        block: usize,
        queueing: impl FnOnce(GateId) -> Queueing,
    ) -> Flow<Task> {
        let queue = self.queue(&self[queue])?.map(queueing).unwrap_or_default();
        if self[block] == Value::Nil {
            return Err(self.thread.crash(
                Kind::Trap,
                Blame::LastRead,
                format_args!("`{}` is given a nil block", self.name),
            ));
        }
        Ok(Task { queue, ..Work::call(self.thread.adopt(&self[block])?, []).into() })
    }

    /// Runs `body` on this thread, in its turn on `queue`.
    pub(super) fn sync<T>(
        &self,
        queue: &Value,
        is_barrier: bool,
        body: impl FnOnce() -> Flow<T>,
    ) -> Flow<T> {
        let thread = self.thread;
        let Some(queue) = self.queue(queue)? else { return body() };
        thread.enter_gate(queue, is_barrier)?;
        let was_on_main = thread.is_on_main_queue.get();
        thread.is_on_main_queue.set(was_on_main || queue == MAIN_QUEUE);
        thread.finally(body(), || {
            thread.is_on_main_queue.set(was_on_main);
            thread.leave_gate(queue)
        })
    }

    /// Whether this thread is running an item of `queue`.
    pub(super) fn is_on(&self, queue: &Value) -> Flow<bool> {
        Ok(match self.queue(queue)? {
            Some(gate) if gate != MAIN_QUEUE => self.thread.is_holding(gate),
            main => main.is_some() == self.thread.is_on_main_queue.get(),
        })
    }

    fn apply(&self) -> Flow<()> {
        let (thread, block) = (self.thread, &self[2]);
        // `DISPATCH_APPLY_AUTO` is null.
        let queue =
            if self[1].is_true() { self[1].clone() } else { Value::External(GLOBAL.into()) };
        let is_serial =
            self.queue(&queue)?.is_some_and(|it| thread.state()[it].kind == GateKind::SerialQueue);
        let mut indices = (0..thread.clamp(self.int(0))).map(Value::Int);
        self.sync(&queue, false, || {
            if is_serial {
                return indices.try_for_each(|index| {
                    thread.count_step()?;
                    thread.discard(thread.invoke(block, &[index])?)
                });
            }
            // A halted thread stops at its next spawn.
            let work = indices.map(|index| Work::call(block.clone(), [index]));
            thread.run_in_parallel(work.inspect(|_| _ = thread.retain_value(block)))
        })
    }
}
