//! Strategies, schedules and their replay.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use locktwo_harness::engine::ThreadId;
use locktwo_harness::generate::{Config, Plan};
use locktwo_harness::scheduler::{Bytes, Execution, Pct, Schedule, Strategy, Turn, execute};
use locktwo_harness::search::{Failure, fewest_switches, replay};
use locktwo_harness::{Accessors, Finding, Kind, Options, Subject, Thread};
use locktwo_runtime::{Atomicity, Id, Objects, Platform};

use crate::plans::{GET, SET, one_slot, searched, subject};

fn random(subject: &Subject, seed: u64) -> Execution {
    execute(subject, &mut Pct::new(seed, 3, 80), Options::default())
}

fn use_after_release(execution: &Execution) -> Option<&Finding> {
    execution.outcome.findings.iter().find(|finding| finding.kind == Kind::UseAfterRelease)
}

/// Switches at every step.
struct Restless;

impl Strategy for Restless {
    fn choose(&mut self, turn: &Turn) -> ThreadId {
        turn.ready()[turn.step() as usize % turn.ready().len()]
    }
}

#[test]
fn a_schedule_replays_from_its_text() {
    let gist = |execution: &Execution| {
        let messages = execution.outcome.findings.iter().map(|finding| finding.message.clone());
        (messages.collect::<Vec<_>>(), execution.outcome.output.clone())
    };
    for seed in 0..500 {
        let subject = subject(&Plan::from_seed(seed, &Config::wild()));
        let first = random(&subject, seed);
        let again = replay(&subject, &first.schedule.to_string().parse().unwrap()).unwrap();
        assert_eq!(gist(&again), gist(&first), "seed {seed}");
        assert!(!again.outcome.trace.is_empty());
    }
}

#[test]
fn a_schedule_needs_no_quoting() {
    let text = random(&subject(&one_slot(true, &[&[GET], &[SET]])), 0).schedule.to_string();
    assert!(text.chars().all(|c| c.is_ascii_alphanumeric() || "-.:".contains(c)), "{text}");
}

#[test]
fn a_schedule_does_not_fit_a_changed_program() {
    let schedule = random(&subject(&one_slot(false, &[&[GET], &[SET]])), 0).schedule;
    for changed in [
        one_slot(true, &[&[GET], &[SET]]),
        one_slot(false, &[&[SET], &[GET]]),
        one_slot(false, &[&[GET]]),
        one_slot(false, &[&[GET], &[SET], &[GET]]),
    ] {
        assert!(replay(&subject(&changed), &schedule).is_none(), "{changed:?}");
    }
}

#[test]
fn a_tampered_schedule_does_not_fit() {
    let subject = subject(&one_slot(false, &[&[GET], &[SET]]));
    let text = random(&subject, 0).schedule.to_string();
    let (steps, checksum) = text.rsplit_once('-').unwrap();
    for tampered in [
        format!("{steps}-0"),
        format!("{steps}.0:1-{checksum}"),
        format!("{}-{checksum}", steps.rsplit_once('.').unwrap().0),
        format!("s1-0:4294967295-{checksum}"),
        format!("s1-4000000000:1-{checksum}"),
    ] {
        assert!(replay(&subject, &tampered.parse().unwrap()).is_none(), "{tampered}");
    }
}

#[test]
fn malformed_schedules_are_refused() {
    let too_long = "s1-0:4294967295.1:1-0";
    for text in
        ["", "s1", "s1--0", "s2-0:1-0", "s1-0:0-0", "s1-0-0", "s1-0:1-é", "s1-0:1-0-0", too_long]
    {
        assert!(text.parse::<Schedule>().is_err(), "{text}");
    }
}

#[test]
fn random_schedules_follow_their_seed_and_find_a_narrow_race() {
    let subject = subject(&one_slot(false, &[&[GET], &[SET]]));
    let executions: Vec<_> = (0..300).map(|seed| random(&subject, seed)).collect();
    assert_eq!(random(&subject, 5).schedule, executions[5].schedule);
    assert!(executions.iter().map(|it| &it.schedule).collect::<HashSet<_>>().len() > 20);
    assert!(executions.iter().any(|it| use_after_release(it).is_some()));
}

#[test]
fn a_few_bytes_can_spell_a_narrow_race_and_none_give_a_calm_schedule() {
    let subject = subject(&one_slot(false, &[&[GET], &[SET]]));
    let run = |bytes: &[u8]| execute(&subject, &mut Bytes::new(bytes), Options::default());
    assert_eq!(run(&[]).schedule.switches(), 3);
    let mut rng = fastrand::Rng::with_seed(0);
    assert!((0..1000).any(|_| use_after_release(&run(&rng.u32(..).to_le_bytes())).is_some()));
}

#[test]
fn a_failure_comes_with_the_fewest_switches_and_replays() {
    let plan = one_slot(false, &[&[GET], &[SET]]);
    let report = searched(&plan);
    // Main, the getter, the setter, the getter and main.
    assert_eq!(report.failures[0].finding.kind, Kind::UseAfterRelease);
    assert_eq!(report.failures[0].schedule.switches(), 4);
    for Failure { finding, schedule } in report.failures {
        let again = replay(&subject(&plan), &schedule).unwrap().outcome.findings;
        assert!(again.iter().any(|again| again.message == finding.message), "{finding:?}");
    }
}

#[test]
fn needless_switches_are_merged_away() {
    let subject = subject(&one_slot(false, &[&[SET, SET], &[SET, SET], &[SET, SET]]));
    let Execution { outcome, schedule, .. } = execute(&subject, &mut Restless, Options::default());
    assert!(schedule.switches() > 40);
    let finding = outcome.findings[0].clone();
    let simple = fewest_switches(&subject, Failure { finding: finding.clone(), schedule });
    assert_eq!(simple.finding.key(), finding.key());
    assert!(simple.schedule.switches() <= 6, "{}", simple.schedule);
}

#[test]
fn a_deadlock_is_detected() {
    struct NeverUnlocks;

    impl Accessors for NeverUnlocks {
        fn get_property(&self, thread: &Thread, _: Id, _: usize, _: Atomicity) -> Id {
            std::mem::forget(thread.runtime().property_locks().lock(thread, 0));
            Id::NIL
        }
    }

    let subject = Subject::new(one_slot(true, &[&[GET], &[GET]]).lower(), Arc::new(NeverUnlocks));
    assert_eq!(random(&subject, 0).outcome.findings[0].kind, Kind::Deadlock);
}

#[test]
fn a_panic_under_a_lock_reaches_the_caller_and_harms_no_later_execution() {
    struct Panics;

    impl Accessors for Panics {
        fn get_property(&self, thread: &Thread, object: Id, offset: usize, _: Atomicity) -> Id {
            let slot = thread.slot(object, offset);
            let address = thread.address(std::borrow::Borrow::borrow(&slot));
            let _stripe = thread.runtime().property_locks().lock(thread, address);
            panic!("from the getter");
        }
    }

    let plan = one_slot(true, &[&[SET, SET], &[GET], &[SET, GET]]);
    let panics = Subject::new(plan.lower(), Arc::new(Panics));
    let panic =
        catch_unwind(AssertUnwindSafe(|| execute(&panics, &mut Restless, Options::default())));
    assert_eq!(panic.unwrap_err().downcast_ref(), Some(&"from the getter"));
    assert_eq!(random(&subject(&plan), 0).outcome.findings, []);
}

#[test]
#[should_panic = "thread 9 was chosen, but is not ready"]
fn a_strategy_must_choose_a_ready_thread() {
    struct Wayward;

    impl Strategy for Wayward {
        fn choose(&mut self, turn: &Turn) -> ThreadId {
            if turn.ready().len() > 1 { 9 } else { turn.undisturbed() }
        }
    }

    execute(&subject(&one_slot(true, &[&[GET], &[SET]])), &mut Wayward, Options::default());
}
