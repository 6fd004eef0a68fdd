//! Small programs that the tests share.

use std::sync::Arc;

use locktwo_harness::generate::{Holds, Op, Plan, Route, Slot, Value};
use locktwo_harness::search::{Budget, Report, check};
use locktwo_harness::{BuiltIn, Subject};

pub(crate) const GET: Op = Op::Get(0, Route::Accessor);
pub(crate) const SET: Op = Op::Set(0, Route::Accessor, Value::Fresh);

/// Threads that share one strong property, which starts with a token.
pub(crate) fn one_slot(atomic: bool, threads: &[&[Op]]) -> Plan {
    Plan {
        slots: vec![Slot { holds: Holds::Strong, atomic, stripe: None }],
        setup: vec![SET],
        threads: threads.iter().map(|ops| ops.to_vec()).collect(),
        ..Plan::default()
    }
}

pub(crate) fn subject(plan: &Plan) -> Subject {
    Subject::new(plan.lower(), Arc::new(BuiltIn))
}

pub(crate) fn searched(plan: &Plan) -> Report {
    check(&subject(plan), &Budget::default()).unwrap()
}
