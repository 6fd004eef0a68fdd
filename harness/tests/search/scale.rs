//! The search does little more work than there are orders of the accessors.

use locktwo_harness::generate::{Holds, Op, Plan, Route, Slot, Value};
use locktwo_harness::search::{Report, Verdict};
use rayon::prelude::*;

use crate::plans::{GET, SET, one_slot, searched};

fn assert_proved_within(plan: &Plan, executions: u64) {
    let report = searched(plan);
    assert_eq!(report.verdict(), Verdict::Safe);
    assert!(report.executions <= executions, "{} executions", report.executions);
}

#[test]
fn three_threads_of_three_atomic_accesses_are_proved() {
    // They can take the lock in 1,680 orders.
    assert_proved_within(
        &one_slot(true, &[&[SET, GET, SET], &[GET, SET, GET], &[SET, SET, GET]]),
        5_000,
    );
}

#[test]
fn four_threads_of_two_atomic_accesses_are_proved() {
    // 2,520 orders.
    assert_proved_within(
        &one_slot(true, &[&[SET, GET], &[GET, SET], &[SET, SET], &[GET, GET]]),
        7_500,
    );
}

#[test]
fn threads_on_stripes_of_their_own_need_one_execution() {
    let ops = |slot| [Op::Set(slot, Route::Accessor, Value::Fresh), Op::Get(slot, Route::Accessor)];
    let plan = Plan {
        stripes: 8.try_into().unwrap(),
        slots: (0..8)
            .map(|stripe| Slot { holds: Holds::Strong, atomic: true, stripe: Some(stripe) })
            .collect(),
        threads: (0..8).map(|slot| ops(slot).repeat(10)).collect(),
        ..Plan::default()
    };
    assert_proved_within(&plan, 1);
}

#[test]
fn a_long_single_thread_needs_one_execution() {
    assert_proved_within(&one_slot(true, &[&[SET, GET].repeat(5_000)]), 1);
}

#[test]
fn the_report_is_the_same_on_any_thread_and_any_number_of_them() {
    let plan = one_slot(false, &[&[SET], &[GET], &[SET]]);
    let first = searched(&plan);
    assert_eq!(first.verdict(), Verdict::Unsafe);
    for threads in [1, 4] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let reports: Vec<Report> =
            pool.install(|| (0..4).into_par_iter().map(|_| searched(&plan)).collect());
        assert!(reports.iter().all(|report| *report == first));
    }
}
