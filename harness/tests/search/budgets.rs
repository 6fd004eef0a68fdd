//! A search that is cut short says so.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use locktwo_harness::search::{Budget, Report, Verdict, check};
use locktwo_harness::{Accessors, BuiltIn, Gap, Kind, Subject, Thread};
use locktwo_runtime::{Atomicity, Id};

use crate::plans::{GET, SET, one_slot, searched, subject};

fn safe_program_within(budget: &Budget) -> Report {
    check(&subject(&one_slot(true, &[&[GET, SET], &[SET, GET], &[SET]])), budget).unwrap()
}

fn assert_inconclusive(report: &Report, gap: Gap) {
    assert_eq!(report.verdict(), Verdict::Inconclusive);
    assert_eq!(report.gaps, [gap].into());
}

#[test]
fn any_fewer_executions_than_the_proof_needs_are_inconclusive() {
    let needed = safe_program_within(&Budget::default()).executions;
    let within =
        |most| safe_program_within(&Budget { executions: Some(most), ..Budget::default() });
    assert_eq!(within(needed).verdict(), Verdict::Safe);
    for most in 0..needed {
        let report = within(most);
        assert_inconclusive(&report, Gap::OutOfExecutions);
        assert_eq!(report.executions, most);
    }
}

#[test]
fn a_passed_deadline_is_inconclusive() {
    let budget = Budget { deadline: Some(Instant::now()), ..Budget::default() };
    assert_inconclusive(&safe_program_within(&budget), Gap::OutOfTime);
}

#[test]
fn an_interrupt_is_inconclusive() {
    let budget = Budget { interrupt: Some(Arc::new(AtomicBool::new(true))), ..Budget::default() };
    assert_inconclusive(&safe_program_within(&budget), Gap::Interrupted);
}

#[test]
fn progress_counts_the_executions() {
    let progress = Arc::new(AtomicU64::new(0));
    let report =
        safe_program_within(&Budget { progress: Some(progress.clone()), ..Budget::default() });
    assert_eq!(progress.load(Relaxed), report.executions);
}

#[test]
fn half_a_budget_ends_halfway() {
    let (start, hour) = (Instant::now(), Duration::from_secs(3600));
    let half = Budget { deadline: Some(start + 2 * hour), ..Budget::default() }.half();
    assert!((start + hour..=Instant::now() + hour).contains(&half.deadline.unwrap()));
    assert_eq!(Budget::default().half().deadline, None);
}

#[test]
fn a_large_unsafe_program_is_answered_without_a_budget() {
    let report = searched(&one_slot(false, &[&[SET, GET, SET][..]; 6]));
    let kinds: Vec<_> = report.failures.iter().map(|failure| failure.finding.kind).collect();
    assert!(
        kinds.contains(&Kind::UseAfterRelease) && kinds.contains(&Kind::OverRelease),
        "{kinds:?}"
    );
    assert_eq!(report.gaps, [Gap::OutOfExecutions].into());
}

#[test]
fn accessors_that_remember_earlier_executions_are_never_safe() {
    /// Makes one more get each time.
    struct Restless(AtomicU64);

    impl Accessors for Restless {
        fn get_property(
            &self,
            thread: &Thread,
            object: Id,
            offset: usize,
            atomicity: Atomicity,
        ) -> Id {
            for _ in 0..self.0.fetch_add(1, Relaxed) {
                BuiltIn.get_property(thread, object, offset, atomicity);
            }
            BuiltIn.get_property(thread, object, offset, atomicity)
        }
    }

    let mut plan = one_slot(true, &[&[SET], &[SET]]);
    plan.setup.push(GET);
    let subject = Subject::new(plan.lower(), Arc::new(Restless(AtomicU64::new(0))));
    assert_inconclusive(&check(&subject, &Budget::default()).unwrap(), Gap::Unrepeatable);
}
