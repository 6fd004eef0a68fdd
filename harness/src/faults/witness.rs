//! For each fault, a tiny plan that shows it.

use std::num::NonZeroU16;

use super::Fault;
use crate::generate::{Call, Holds, Op, Plan, Route, Slot, Value};

const GET: Op = Op::Get(0, Route::Accessor);

const fn set(value: Value) -> Op {
    Op::Set(0, Route::Accessor, value)
}

const fn copy(destination: usize, source: usize) -> Op {
    Op::Copy { destination, source }
}

/// Atomic slots on the given stripes, out of two, with a set-up and threads.
fn plan(holds: Holds, stripes: &[u16], setup: &[Op], threads: &[&[Op]]) -> Plan {
    let slot = |&stripe| Slot { holds, atomic: true, stripe: Some(stripe) };
    Plan {
        stripes: const { NonZeroU16::new(2).unwrap() },
        slots: stripes.iter().map(slot).collect(),
        setup: setup.to_vec(),
        threads: threads.iter().map(|ops| ops.to_vec()).collect(),
        ..Plan::default()
    }
}

impl Fault {
    /// A disciplined plan of at most two threads, in which some interleaving gives [`Fault::kind`].
    pub fn witness(self) -> Plan {
        let (fresh, reentrant, clear) = (set(Value::Fresh), set(Value::Reentrant), set(Value::Nil));
        let alone = |holds, ops: &[Op]| plan(holds, &[0], ops, &[]);
        // The slot is on one stripe, so the threads' stacks must not both be on it too.
        let spread = |plan| Plan { stripes: const { NonZeroU16::new(8).unwrap() }, ..plan };
        match self {
            Self::RetainAfterUnlock | Self::SetterWithoutLock => {
                plan(Holds::Strong, &[0], &[fresh], &[&[GET], &[fresh]])
            }
            Self::GetterWithoutRetain | Self::GetterWithoutAutorelease => {
                alone(Holds::Strong, &[fresh, GET, clear])
            }
            Self::ReleaseUnderLock | Self::SpecialisedReleaseUnderLock => {
                Plan { on_dealloc: vec![GET], ..alone(Holds::Strong, &[reentrant, clear]) }
            }
            Self::CopyUnderLock => Plan { on_copy: vec![GET], ..alone(Holds::Copy, &[reentrant]) },
            Self::ReleaseBeforeRetain => {
                alone(Holds::Strong, &[fresh, set(Value::Borrowed(Route::Accessor))])
            }
            Self::LeakedCopy => alone(Holds::Copy, &[fresh, clear]),
            Self::DroppedSet => alone(Holds::Strong, &[fresh, fresh, GET]),
            Self::UnorderedLockTwo => {
                plan(Holds::Struct, &[0, 1], &[], &[&[copy(0, 1)], &[copy(1, 0)]])
            }
            Self::LockTwoByAddress => {
                plan(Holds::Struct, &[0, 1, 0], &[], &[&[copy(0, 1)], &[copy(1, 2)]])
            }
            Self::StripeLockedTwice => plan(Holds::Struct, &[0, 0], &[copy(0, 1)], &[]),
            Self::StructSetterLocksSource => {
                let set = Op::Set(0, Route::Specialised(Call::ATOMIC), Value::Fresh);
                spread(plan(Holds::Struct, &[5], &[], &[&[GET], &[set]]))
            }
            Self::CppCopyMissingLock => {
                spread(plan(Holds::CppObject, &[5], &[], &[&[GET], &[fresh]]))
            }
            Self::WeakLoadRevives => plan(Holds::Weak, &[0], &[], &[&[GET], &[fresh]]),
        }
    }
}
