//! Generated programs on real threads. The nightly script runs these under ThreadSanitizer.

use std::sync::Arc;

use locktwo_harness::audit::Settings;
use locktwo_harness::faults::Fault;
use locktwo_harness::{BuiltIn, Kind};
use locktwo_stress::soak;

fn programs(count: u64) -> Settings {
    let mut settings = Settings::default();
    settings.programs = Some(count);
    settings
}

#[test]
fn the_built_in_runtime_passes() {
    let report = soak::run(Arc::new(BuiltIn), &programs(300));
    assert_eq!((report.programs, report.failure), (300, None));
}

#[test]
fn a_leak_is_found_and_shrunk() {
    let report = soak::run(Arc::new(Fault::LeakedCopy), &programs(5000));
    let (plan, finding) = report.failure.unwrap();
    assert_eq!(finding.kind, Kind::Leak);
    assert!(plan.calls() <= 3, "{plan:#?}");
}

#[test]
fn threads_that_deadlock_are_left_behind_and_reported() {
    let report = soak::run(Arc::new(Fault::StripeLockedTwice), &programs(5000));
    assert_eq!(report.failure.unwrap().1.kind, Kind::Deadlock);
}
