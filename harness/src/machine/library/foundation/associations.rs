//! Associated objects, which the runtime keeps under one lock, and the specific values of queues.

use super::{Answer, Call};
use crate::machine::object::Association;
use crate::machine::sync::{GateKind, Owner};
use crate::machine::thread::Flow;
use crate::machine::value::{Reply, Value};

/// The parts of an `objc_AssociationPolicy`.
const SETTER_RETAINS: i64 = 1;
const SETTER_COPIES: i64 = 3;
const GETTER_RETAINS: i64 = 0o400;

pub(super) fn call(call: &Call) -> Answer {
    let (thread, key) = (call.thread, &call[1]);
    let policy = || call.int(3);
    Ok(Some(match (call.name, &call[0]) {
        ("objc_getAssociatedObject" | "objc_setAssociatedObject", Value::Nil) => Reply::NIL,
        ("objc_getAssociatedObject", Value::Object(_)) => call.locked(|| {
            match call.associations(|all| all.iter().find(|it| it.key == *key).cloned()).flatten() {
                Some(found) if found.is_atomic => {
                    thread.take(Reply::Borrowed(found.value)).map(Reply::Owned)
                }
                found => Ok(Reply::Borrowed(found.map(|it| it.value).unwrap_or_default())),
            }
        })?,
        ("objc_setAssociatedObject", Value::Object(_)) => {
            let copies = policy() & SETTER_COPIES == SETTER_COPIES;
            let value = if copies { call.ask(&call[2], "copy", &[])? } else { call[2].clone() };
            let (is_retained, is_atomic) =
                (policy() & SETTER_RETAINS != 0, policy() & GETTER_RETAINS != 0);
            if is_retained {
                thread.retain_value(&value)?;
            }
            let new = Association { key: key.clone(), value, is_retained, is_atomic };
            let replace = |all: &mut Vec<Association>| {
                let old = all.extract_if(.., |it| it.key == *key).last();
                all.push(new);
                old
            };
            let old = call.locked(|| Ok(call.associations(replace).flatten()))?;
            thread.activity.note_effect();
            call.release_all(old.filter(|old| old.is_retained).map(|old| old.value))?
        }
        // A queue gets its values before other threads know of it, so they need no lock.
        ("dispatch_queue_set_specific", Value::Object(_)) => {
            let new = Association {
                key: key.clone(),
                value: call[2].clone(),
                is_retained: false,
                is_atomic: false,
            };
            call.associations(|all| all.insert(0, new));
            Reply::NIL
        }
        ("dispatch_get_specific", key) => {
            let state = thread.state();
            let current = state
                .gates
                .iter()
                .filter(|gate| gate.holders.iter().any(|&(_, holder)| holder == thread.id));
            let queues = current.filter_map(|gate| match gate.owner {
                Owner::Value(Value::Object(queue)) => state.object(queue),
                _ => None,
            });
            let found = queues.flat_map(|queue| &queue.associations).find(|it| it.key == *key);
            Reply::Borrowed(found.map(|it| it.value.clone()).unwrap_or_default())
        }
        _ => return Ok(None),
    }))
}

impl Call<'_> {
    fn locked<T>(&self, body: impl FnOnce() -> Flow<T>) -> Flow<T> {
        self.uses(&self[0])?;
        let lock = self
            .thread
            .implicit_gate(Owner::Named("the lock on associated objects".into()), GateKind::Lock);
        self.thread.acquire(lock)?;
        let result = body()?;
        self.thread.relinquish(lock).map(|()| result)
    }

    /// Acts on what is associated with the first argument.
    fn associations<T>(&self, act: impl FnOnce(&mut Vec<Association>) -> T) -> Option<T> {
        let Value::Object(host) = self[0] else { return None };
        Some(act(&mut self.thread.state().object_mut(host)?.associations))
    }
}
