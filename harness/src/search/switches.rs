//! Simplifies a failing schedule, so that its story is short.

use rustc_hash::FxHashMap;

use super::Failure;
use crate::engine::ThreadId;
use crate::scheduler::{self, Execution, Schedule, Turn};
use crate::{Finding, Options, Subject};

/// The most steps to spend on one failure.
const EFFORT: usize = 500_000;

/// Merges the runs of each thread for as long as the same finding comes with fewer switches.
pub fn fewest_switches(subject: &Subject, mut failure: Failure) -> Failure {
    let key = failure.finding.key();
    let mut effort = 0;
    let mut legs = Leg::all(&failure.schedule);
    // It goes round the legs, until a whole round has gained nothing.
    let (mut index, mut in_vain) = (0, 0);
    while in_vain < legs.len() && effort < EFFORT {
        index %= legs.len();
        let better = variations(&legs, index).find_map(|legs| {
            let Execution { outcome, schedule } = follow(subject, &legs, failure.schedule.clamp())?;
            effort += schedule.steps();
            let finding = outcome.findings.into_iter().find(|finding| finding.key() == key)?;
            let is_better = outcome.unsupported.is_none()
                && obscurity(&finding, &schedule) < obscurity(&failure.finding, &failure.schedule);
            is_better.then_some(Failure { finding, schedule })
        });
        match better {
            Some(better) => (legs, failure, in_vain) = (Leg::all(&better.schedule), better, 0),
            None => (index, in_vain) = (index + 1, in_vain + 1),
        }
    }
    failure
}

/// Ranks the ways to show one finding. One that names its victim can tell the victim's life.
pub(super) fn obscurity(finding: &Finding, schedule: &Schedule) -> (bool, usize) {
    (finding.object.is_none(), schedule.switches())
}

/// An order to run a thread until it has taken so many steps in all, or cannot go on. Unlike a
/// count of steps to take, it keeps its meaning when other legs change.
#[derive(Clone, Copy)]
struct Leg {
    thread: ThreadId,
    until: u32,
}

impl Leg {
    fn all(schedule: &Schedule) -> Vec<Self> {
        let mut taken = FxHashMap::<ThreadId, u32>::default();
        let mut leg = |thread, steps| {
            let until = taken.entry(thread).or_default();
            *until = until.saturating_add(steps);
            Self { thread, until: *until }
        };
        schedule.runs().iter().map(|run| leg(run.thread, run.steps)).collect()
    }
}

/// Ways to be rid of the switch that ends one leg.
fn variations(legs: &[Leg], index: usize) -> impl Iterator<Item = Vec<Leg>> + use<> {
    let thread = legs[index].thread;
    let until = |until| {
        let mut legs = legs.to_vec();
        legs[index].until = until;
        legs
    };
    let next = legs[index + 1..].iter().find(|leg| leg.thread == thread);
    let no_more_orders = legs[..=index].to_vec();
    let run_to_the_end = until(u32::MAX);
    let postpone = until(0);
    let bring_next_forward = next.map(|next| until(next.until));
    [no_more_orders, run_to_the_end, postpone].into_iter().chain(bring_next_forward)
}

/// Follows `legs` as far as they fit, and then lets each thread run until it blocks.
fn follow(subject: &Subject, mut legs: &[Leg], clamp: bool) -> Option<Execution> {
    let mut taken = FxHashMap::<ThreadId, u32>::default();
    let choose = |turn: &Turn| {
        while let Some((leg, rest)) = legs.split_first() {
            let taken = taken.entry(leg.thread).or_default();
            if *taken < leg.until && turn.ready().contains(&leg.thread) {
                *taken += 1;
                return Some(leg.thread);
            }
            legs = rest;
        }
        Some(turn.undisturbed())
    };
    scheduler::run(subject, Options { trace: false, clamp }, choose).ok()
}
