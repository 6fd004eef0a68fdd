//! Programs that must fail, in the harness's interpreter. It goes on after a race, and so shows
//! what the race does.

use std::sync::Arc;

use locktwo_harness::faults::Fault;
use locktwo_harness::generate::{Dialect, Holds, Op, Plan, Route, Slot, Value};
use locktwo_harness::{Accessors, BuiltIn, Kind, Subject};
use locktwo_loom_tests::{Explorer, Failure, Survey};

use crate::within;

const GET: Op = Op::Get(0, Route::Accessor);
const SET: Op = Op::Set(0, Route::Accessor, Value::Fresh);

pub(crate) fn subject(plan: &Plan, accessors: impl Accessors + 'static) -> Subject {
    Subject::new(plan.lower(), Arc::new(accessors))
}

fn survey(plan: &Plan, accessors: impl Accessors + 'static) -> Survey {
    Explorer::default().survey(subject(plan, accessors)).expect("the exploration ends")
}

/// One nonatomic property, which `setup` fills, and a thread for each of `threads`.
fn race(holds: Holds, setup: &[Op], threads: &[Op]) -> Plan {
    Plan {
        slots: vec![Slot { holds, atomic: false, stripe: None }],
        setup: setup.to_vec(),
        threads: threads.iter().map(|&op| vec![op]).collect(),
        ..Plan::default()
    }
}

#[track_caller]
fn assert_kinds(expected: &[Kind], plan: &Plan) {
    let survey = survey(plan, BuiltIn);
    assert_eq!(survey.kinds, expected.iter().copied().collect());
    assert!(survey.races, "loom's own detector sees the race too");
}

#[test]
fn every_seeded_fault_fails_with_its_kind_where_the_runtime_passes() {
    for fault in Fault::all() {
        let (faulty, sound) = (survey(&fault.witness(), fault), survey(&fault.witness(), BuiltIn));
        println!("{fault}: {:?} in {} executions", faulty.kinds, faulty.executions);
        assert!(faulty.kinds.contains(&fault.kind()), "{fault} gives {:?}", faulty.kinds);
        assert!(sound.kinds.is_empty() && !sound.races, "without {fault}: {sound:?}");
    }
}

#[test]
fn a_nonatomic_get_may_use_what_a_set_has_released() {
    let plan = race(Holds::Strong, &[SET], &[GET, SET]);
    assert_kinds(&[Kind::UseAfterRelease, Kind::DataRace], &plan);
}

#[test]
fn two_nonatomic_sets_may_release_one_value_twice_and_leak_another() {
    let plan = race(Holds::Strong, &[SET], &[SET, SET]);
    assert_kinds(&[Kind::OverRelease, Kind::Leak, Kind::DataRace], &plan);
}

#[test]
fn a_nonatomic_struct_may_tear() {
    assert_kinds(&[Kind::TornRead, Kind::DataRace], &race(Holds::Struct, &[], &[GET, SET]));
}

#[test]
fn two_threads_may_both_initialise_a_swift_lazy_property_within_3_preemptions() {
    let plan = Plan { dialect: Dialect::Swift, ..race(Holds::Lazy, &[], &[GET, GET]) };
    let survey = within(3).survey(subject(&plan, BuiltIn)).expect("the exploration ends");
    assert!(survey.races && survey.kinds.contains(&Kind::DoubleInit), "{survey:?}");
}

#[test]
fn a_program_with_too_many_threads_is_refused_without_aborting() {
    let survey = |threads| {
        let plan = race(Holds::Number, &[], &vec![GET; threads]);
        Explorer::default().survey(subject(&plan, BuiltIn)).map(|survey| survey.kinds.len())
    };
    assert_eq!([survey(3), survey(4)], [Ok(0), Err(Failure::Capped)]);
}
