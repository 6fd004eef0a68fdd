//! The exhaustive strategy with dynamic partial-order reduction: source sets and sleep sets.
//!
//! Each execution shows which steps race, and each race asks for an execution in which it goes the
//! other way. Steps at sites where no race has been seen are taken at once, without a branch.

use rustc_hash::FxHashSet;

use super::census::Census;
use super::conflicts::{Dependence, History, Site};
use super::gates::Gates;
use super::order::Order;
use super::passes::{Explorer, Lesson};
use super::tree::{Sleepers, Status, Tree};
use crate::engine::ThreadId;
use crate::scheduler::{Op, Turn};

#[derive(Default)]
pub(super) struct Reduced {
    dependence: Dependence,
    /// The sites at which steps have been seen to race.
    contested: FxHashSet<Site>,

    // The rest is about the current execution.
    order: Order,
    history: History,
    gates: Gates,
    census: Census,
    asleep: Sleepers,
    /// Steps that were taken without a branch, though other threads were ready.
    hasty: Vec<(u32, Site)>,
    /// The sites of those of them that then raced.
    regretted: FxHashSet<Site>,
}

impl Explorer for Reduced {
    const FIRST_BOUND: usize = 1;

    fn choose(&mut self, turn: &Turn, tree: &mut Tree) -> Option<ThreadId> {
        if self.order.is_full() {
            return None;
        }
        let thread = match self.uncontested(turn) {
            Some(thread) => thread,
            None => self.branch(turn, tree)?,
        };
        self.record(thread, turn, tree);
        Some(thread)
    }

    fn conclude(&mut self) -> Lesson {
        let lesson = self.lesson();
        self.contested.extend(self.regretted.drain());
        self.order.clear();
        self.history.clear();
        self.gates.clear();
        self.census.clear();
        self.asleep.clear();
        self.hasty.clear();
        lesson
    }
}

impl Reduced {
    /// A thread whose next step is not known to race with anything.
    fn uncontested(&mut self, turn: &Turn) -> Option<ThreadId> {
        let mut threads = std::iter::once(turn.undisturbed()).chain(turn.ready().iter().copied());
        threads.find(|&thread| match self.dependence.site(turn.op(thread)) {
            Some(site) if self.contested.contains(&site) => false,
            Some(site) if turn.ready().len() > 1 => {
                self.hasty.push((turn.step(), site));
                true
            }
            _ => true,
        })
    }

    /// Chooses among steps that may race. `None` if every way on has been searched before.
    fn branch(&mut self, turn: &Turn, tree: &mut Tree) -> Option<ThreadId> {
        let chosen = tree.choose(turn, &mut self.asleep, Status::Idle)?;
        let op = turn.op(chosen);
        self.asleep.retain(|&mut thread| {
            !self.dependence.conflict(op, turn.op(thread), turn, &self.census)
        });
        Some(chosen)
    }

    /// Puts the step that `thread` is about to take in order, and sees to its races.
    fn record(&mut self, thread: ThreadId, turn: &Turn, tree: &mut Tree) {
        let (step, op) = (turn.step(), turn.op(thread));
        self.order.push(thread);
        let footprint = self.dependence.footprint(op, turn, &self.census);
        let mut races = self.history.record(step, footprint, &self.order);
        races.retain(|&mut earlier| self.order.follow(step, earlier));
        match op {
            Op::Start(Some(spawn)) => _ = self.order.follow(step, spawn),
            Op::Wait(gate, target) => self.gates.wait(step, gate, target, &mut self.order),
            Op::Raise(gate) => self.gates.raise(step, gate, &mut self.order),
            Op::Count(count) => self.census.record(step, count),
            _ => {}
        }
        if races.is_empty() || tree.is_retracing() {
            return;
        }
        match self.dependence.site(op) {
            Some(site) if !self.contested.contains(&site) => _ = self.regretted.insert(site),
            _ => {
                for &earlier in &races {
                    let unhindered = earlier == races[0] || self.dependence.only_comes_last(op);
                    self.reverse(earlier, step, unhindered, tree);
                }
            }
        }
    }

    /// Makes sure of an execution in which `later` comes before `earlier`. It is `unhindered` if no
    /// other thread's step between the two must then come before it.
    fn reverse(&self, earlier: u32, later: u32, unhindered: bool, tree: &mut Tree) {
        // With no branch, every other thread was asleep.
        let Some(branch) = tree.branch_at(earlier) else { return };
        // Such an execution can start with any step that needs nothing from `earlier` on.
        let mut best = None;
        for (thread, status) in &mut branch.options {
            let next = self.order.next_of(*thread, earlier).filter(|_| *status != Status::Chosen);
            let can_start = |&next: &u32| match next == later {
                true => unhindered,
                false => self.order.is_free_since(next, earlier),
            };
            let Some(next) = next.filter(can_start) else { continue };
            if *status != Status::Idle {
                return;
            }
            if *thread == self.order.thread(later)
                || best.is_none() && self.order.precedes(next, later)
            {
                best = Some(status);
            }
        }
        if let Some(status) = best {
            *status = Status::Wanted;
        }
    }

    /// Checks the hopes on which the execution was ordered.
    fn lesson(&mut self) -> Lesson {
        if self.order.is_full() {
            return Lesson::TooLarge;
        }
        let is_known = |address| self.dependence.delicate.contains(&Site::Object(address));
        let objects = self.census.endangered(&self.order, is_known).map(Site::Object);
        let gates = self.gates.ambiguous(&self.order).map(Site::Gate);
        let delicate: Vec<_> = objects.chain(gates).collect();
        if !delicate.is_empty() {
            self.dependence.delicate.extend(delicate);
            return Lesson::Rewind(0);
        }
        if self.regretted.is_empty() {
            return Lesson::None;
        }
        let first = self.hasty.iter().find(|(_, site)| self.regretted.contains(site));
        Lesson::Rewind(first.map_or(0, |&(step, _)| step))
    }
}
