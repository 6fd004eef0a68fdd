//! The locks of C, which are known by their addresses, and those of Foundation.

use super::{Answer, Call};
use crate::machine::eval::Receiver;
use crate::machine::lifetime::Use;
use crate::machine::memory::Slot;
use crate::machine::sync::{GateId, GateKind, Owner};
use crate::machine::thread::Flow;
use crate::machine::value::{Reply, Value};

/// What `PTHREAD_MUTEX_RECURSIVE` and `PTHREAD_RECURSIVE_MUTEX_INITIALIZER` are lowered to.
const RECURSIVE: Value = Value::Int(1);
const EBUSY: i64 = 16;

pub(super) fn call(call: &Call) -> Answer {
    let thread = call.thread;
    let gate = |kind| call.variable(0).map(|owner| thread.implicit_gate(owner, kind));
    match call.name {
        "os_unfair_lock_lock" | "OSSpinLockLock" => thread.acquire(gate(GateKind::Lock)?)?,
        "os_unfair_lock_unlock" | "OSSpinLockUnlock" => thread.relinquish(gate(GateKind::Lock)?)?,
        "os_unfair_lock_trylock" | "OSSpinLockTry" => {
            return Ok(Some(thread.try_acquire(gate(GateKind::Lock)?)?.into()));
        }

        "pthread_mutexattr_settype" => thread.write_slot(call.slot(0)?, &call[1], None)?,
        "pthread_mutex_init" if matches!(call[1], Value::Pointer(_)) => {
            thread.write_slot(call.slot(0)?, &thread.read_slot(call.slot(1)?, None)?, None)?;
        }
        "pthread_mutex_lock" => thread.acquire(call.mutex(0)?)?,
        "pthread_mutex_unlock" => thread.relinquish(call.mutex(0)?)?,
        "pthread_mutex_trylock" => {
            return Ok(Some(if thread.try_acquire(call.mutex(0)?)? { 0 } else { EBUSY }.into()));
        }

        "pthread_rwlock_rdlock" => thread.enter_gate(gate(GateKind::ConcurrentQueue)?, false)?,
        "pthread_rwlock_wrlock" => thread.enter_gate(gate(GateKind::ConcurrentQueue)?, true)?,
        "pthread_rwlock_unlock" => match gate(GateKind::ConcurrentQueue)? {
            lock if thread.is_holding(lock) => thread.leave_gate(lock)?,
            lock => thread.relinquish(lock)?,
        },

        "pthread_cond_wait" => {
            thread.await_condition(gate(GateKind::Condition)?, call.mutex(1)?)?
        }
        "pthread_cond_signal" => thread.signal_condition(gate(GateKind::Condition)?, 1)?,
        "pthread_cond_broadcast" => {
            thread.signal_condition(gate(GateKind::Condition)?, u32::MAX)?
        }

        "objc_sync_enter" | "objc_sync_exit" if call[0] != Value::Nil => {
            call.uses(&call[0])?;
            let monitor = thread.implicit_gate(Owner::Value(call[0].clone()), GateKind::Monitor);
            if call.name.ends_with("enter") {
                thread.acquire(monitor)?
            } else {
                thread.relinquish(monitor)?
            }
        }
        "objc_sync_enter" | "objc_sync_exit" => {}
        name if name.starts_with("pthread_")
            && (name.ends_with("_init") || name.ends_with("_destroy")) => {}
        _ => return Ok(None),
    }
    Ok(Some(0.into()))
}

impl Call<'_> {
    /// An argument that must point at a variable.
    pub(super) fn slot(&self, index: usize) -> Flow<Slot> {
        let thread = self.thread;
        let Value::Pointer(slot) = &self[index] else {
            return Err(thread.unsupported(format_args!(
                "`{}` on something other than the address of a variable",
                self.name
            )));
        };
        thread.use_object(slot.owner, Use::Ivar(&thread.program[slot.variable].name))?;
        Ok(**slot)
    }

    fn mutex(&self, index: usize) -> Flow<GateId> {
        let (thread, slot) = (self.thread, self.slot(index)?);
        let kind = if thread.read_slot(slot, None)? == RECURSIVE {
            GateKind::RecursiveLock
        } else {
            GateKind::Lock
        };
        Ok(thread.implicit_gate(Owner::Cell(slot.cell.index), kind))
    }
}

pub(super) fn send(call: &Call, receiver: &Receiver) -> Answer {
    let thread = call.thread;
    if let (Value::External(class), "new" | "init") = (&receiver.value, call.name) {
        let kind = match class.as_str() {
            "NSLock" | "NSCondition" => GateKind::Lock,
            "NSRecursiveLock" => GateKind::RecursiveLock,
            _ => return Ok(None),
        };
        return call.new_gate(class.clone(), kind).map(Some);
    }
    let Some(lock) = call.as_gate(&receiver.value) else { return Ok(None) };
    let condition = || {
        thread.implicit_gate(
            Owner::Named(format!("a signal of {}", thread.name_of(&receiver.value)).into()),
            GateKind::Condition,
        )
    };
    match call.name {
        "lock" => thread.acquire(lock)?,
        "unlock" => thread.relinquish(lock)?,
        "lockBeforeDate:" if call[0] == super::dispatch::FOREVER => {
            return thread.acquire(lock).map(|()| Some(true.into()));
        }
        "tryLock" | "lockBeforeDate:" => return Ok(Some(thread.try_acquire(lock)?.into())),
        "wait" => thread.await_condition(condition(), lock)?,
        "signal" => thread.signal_condition(condition(), 1)?,
        "broadcast" => thread.signal_condition(condition(), u32::MAX)?,
        "setName:" => {}
        _ => return Ok(None),
    }
    Ok(Some(Reply::NIL))
}
