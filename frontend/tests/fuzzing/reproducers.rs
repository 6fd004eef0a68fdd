//! What the printers emit reads well, is accepted, and means what the plan does.

use std::sync::Arc;

use locktwo_frontend::fuzz::round_trip;
use locktwo_frontend::{Options, print, read_text};
use locktwo_harness::faults::Fault;
use locktwo_harness::generate::{Config, Dialect, Holds, Op, Plan, Route, Slot, Value};
use locktwo_harness::program::Program;
use locktwo_harness::scheduler::{Bytes, execute};
use locktwo_harness::search::{Budget, check};
use locktwo_harness::trace::Action;
use locktwo_harness::{BuiltIn, Options as RunOptions, Subject};

fn read_back(plan: &Plan) -> Program {
    let printed = print(plan);
    let name = format!("reproducer.{}", printed.extension);
    let source = read_text(&name, &printed.text, &Options::default());
    source.unwrap_or_else(|error| panic!("{error}\n{}", printed.text)).program
}

#[test]
fn a_race_of_synthesized_accessors_is_plain_objective_c() {
    insta::assert_snapshot!(print(&Fault::RetainAfterUnlock.witness()).text);
}

#[test]
fn direct_calls_come_with_their_prototypes() {
    insta::assert_snapshot!(print(&Fault::UnorderedLockTwo.witness()).text);
}

#[test]
fn swift_properties_are_printed_as_swift() {
    let slot = |holds| Slot { holds, atomic: false, stripe: None };
    let get = Op::Get(0, Route::Accessor);
    let plan = Plan {
        dialect: Dialect::Swift,
        slots: [Holds::Lazy, Holds::Observed, Holds::Weak].map(slot).into(),
        threads: vec![vec![get], vec![Op::Set(1, Route::Accessor, Value::Reentrant)]],
        on_dealloc: vec![Op::Get(2, Route::Accessor)],
        ..Plan::default()
    };
    insta::assert_snapshot!(print(&plan).text);
}

#[test]
fn a_printed_plan_keeps_its_verdict_and_its_outputs() {
    for seed in 0..80 {
        let plan = Plan::from_seed(seed, &Config::wild().tiny());
        round_trip(&plan).unwrap_or_else(|error| panic!("{error}\n{}", print(&plan).text));
    }
}

#[test]
fn a_printed_witness_still_shows_its_fault() {
    for fault in Fault::all() {
        let subject = Subject::new(read_back(&fault.witness()), Arc::new(fault));
        let failures = check(&subject, &Budget::default()).unwrap().failures;
        assert!(failures.iter().any(|it| it.finding.kind == fault.kind()), "{fault}: {failures:?}");
    }
}

/// Which stripe a thread's stack falls on decides some faults, and the source cannot state it.
#[test]
fn a_printed_plan_takes_the_same_stripes() {
    let stripes = |program| {
        let subject = Subject::new(program, Arc::new(BuiltIn));
        let run = execute(&subject, &mut Bytes::new(&[]), RunOptions { trace: true, clamp: false });
        let locks = run.outcome.trace.into_iter().filter_map(|event| match event.action {
            Action::Lock(stripe) => Some(stripe),
            _ => None,
        });
        locks.collect::<Vec<_>>()
    };
    for seed in 0..100 {
        let plan = Plan::from_seed(seed, &Config::disciplined());
        assert_eq!(stripes(read_back(&plan)), stripes(plan.lower()), "{}", print(&plan).text);
    }
}
