//! C11 atomics and `OSAtomic`. Each is sequentially consistent, whatever order it asks for.

use std::sync::atomic::Ordering::Relaxed;

use super::{Answer, Call};
use crate::machine::sync::{GateKind, Owner};
use crate::machine::thread::Flow;
use crate::machine::value::{Reply, Value};
use crate::program::BinaryOp;

pub(super) fn call(call: &Call) -> Answer {
    let thread = call.thread;
    let name = call
        .name
        .trim_end_matches("_explicit")
        .trim_end_matches("Barrier")
        .trim_end_matches(char::is_numeric);
    let apply = |index, op, operand: &Value| {
        call.update(index, |old| thread.operate(op, old, operand).map(Some))
    };
    let replace = |index, expected: &Value, new: &Value| {
        let is_expected =
            |old: &Value| thread.operate(BinaryOp::Equal, old, expected).map(|it| it.is_true());
        let [old, _] = call.update(index, |old| Ok(is_expected(old)?.then(|| new.clone())))?;
        Ok((is_expected(&old)?, old))
    };
    let [old, new] = match name {
        "atomic_load" => call.update(0, |_| Ok(None))?,
        "atomic_store" | "atomic_init" | "atomic_exchange" => {
            call.update(0, |_| Ok(Some(call[1].clone())))?
        }
        "atomic_fetch_add" => apply(0, BinaryOp::Add, &call[1])?,
        "atomic_fetch_sub" => apply(0, BinaryOp::Subtract, &call[1])?,
        "atomic_fetch_or" => apply(0, BinaryOp::BitOr, &call[1])?,
        "atomic_fetch_and" => apply(0, BinaryOp::BitAnd, &call[1])?,
        "OSAtomicIncrement" => apply(0, BinaryOp::Add, &Value::Int(1))?,
        "OSAtomicDecrement" => apply(0, BinaryOp::Subtract, &Value::Int(1))?,
        "OSAtomicAdd" => apply(1, BinaryOp::Add, &call[0])?,
        "OSAtomicCompareAndSwap" | "OSAtomicCompareAndSwapInt" | "OSAtomicCompareAndSwapLong" => {
            return Ok(Some(replace(2, &call[0], &call[1])?.0.into()));
        }
        "atomic_compare_exchange_strong" | "atomic_compare_exchange_weak" => {
            let expected = call.slot(1)?;
            let (is_replaced, old) = replace(0, &thread.read_slot(expected, None)?, &call[2])?;
            thread.write_slot(expected, &old, None)?;
            return Ok(Some(is_replaced.into()));
        }
        _ => return Ok(None),
    };
    Ok(Some(Reply::Borrowed(if name.starts_with("OSAtomic") { new } else { old })))
}

impl Call<'_> {
    /// Reads the variable that an argument points at, and stores what `change` makes of it, with
    /// nothing in between. Returns the old value and the new.
    fn update(
        &self,
        index: usize,
        change: impl FnOnce(&Value) -> Flow<Option<Value>>,
    ) -> Flow<[Value; 2]> {
        let (thread, slot) = (self.thread, self.slot(index)?);
        let lock = thread.implicit_gate(Owner::Cell(slot.cell.index), GateKind::Lock);
        thread.acquire(lock)?;
        let old = thread.read_slot(slot, Some(Relaxed))?;
        let new = change(&old)?.map(|new| thread.convert(thread.type_of(slot), new)).transpose()?;
        new.as_ref().map_or(Ok(()), |new| thread.write_slot(slot, new, Some(Relaxed)))?;
        thread.relinquish(lock)?;
        Ok([old.clone(), new.unwrap_or(old)])
    }
}
