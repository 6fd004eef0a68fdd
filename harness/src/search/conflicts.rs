//! Which steps can affect each other.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::census::Census;
use super::order::Order;
use crate::engine::{CountStep, LockId};
use crate::scheduler::{Gate, Op, Turn};

/// Something that steps touch, named as far as possible alike in every interleaving.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Site {
    Cell(usize),
    Object(usize),
    Lock(LockId),
    Gate(Gate),
    State(u32),
}

/// Something that steps touch, named exactly within one execution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Resource {
    Cell(u32),
    /// Whether a cell holds this value. A store that leaves the answer alone does not touch it.
    Holds(u32, usize),
    Object(u32),
    Lock(LockId),
    Gate(Gate),
    State(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mode {
    Read,
    /// Changes it in a way that commutes with itself.
    Add,
    Write,
}

impl Mode {
    fn conflicts(self, other: Self) -> bool {
        self != other || self == Self::Write
    }
}

/// What one step touches, and how.
pub(super) struct Footprint(SmallVec<[(Resource, Mode); 3]>);

/// The relation of dependence. It starts out hopeful, and grows as executions prove it wrong.
#[derive(Debug, Default)]
pub(super) struct Dependence {
    /// Objects that might die before another step on them, and gates at which it matters who
    /// raises them first. Elsewhere, retains and releases commute, and so do raises.
    pub(super) delicate: FxHashSet<Site>,
}

impl Dependence {
    /// Where `op` could conflict with another step, if anywhere.
    pub(super) fn site(&self, op: Op) -> Option<Site> {
        match op {
            Op::Start(_) | Op::Wait(..) => None,
            Op::Load(cell) | Op::Store(cell, _) | Op::Holds(cell, _) => {
                Some(Site::Cell(cell.address))
            }
            Op::Ticket(lock) => Some(Site::Lock(lock)),
            Op::Raise(gate) | Op::Peek(gate) => Some(Site::Gate(gate)),
            Op::Read(state) | Op::Write(state) => Some(Site::State(state)),
            Op::Count(step) => (is_watched_release(step) || self.is_delicate(step))
                .then_some(Site::Object(step.address)),
        }
    }

    /// What `op` would touch if it were the next step.
    pub(super) fn footprint(&self, op: Op, turn: &Turn, census: &Census) -> Footprint {
        let only = |resource, mode| smallvec![(resource, mode)];
        Footprint(match op {
            Op::Start(_) | Op::Wait(..) => SmallVec::new(),
            Op::Load(cell) => only(Resource::Cell(cell.index), Mode::Read),
            Op::Holds(cell, value) => only(Resource::Holds(cell.index, value), Mode::Read),
            Op::Store(cell, new) if turn.word(cell) == new => {
                only(Resource::Cell(cell.index), Mode::Write)
            }
            Op::Store(cell, new) => smallvec![
                (Resource::Cell(cell.index), Mode::Write),
                (Resource::Holds(cell.index, turn.word(cell)), Mode::Write),
                (Resource::Holds(cell.index, new), Mode::Write),
            ],
            Op::Ticket(lock) => only(Resource::Lock(lock), Mode::Write),
            Op::Raise(gate) if self.delicate.contains(&Site::Gate(gate)) => {
                only(Resource::Gate(gate), Mode::Write)
            }
            Op::Raise(gate) => only(Resource::Gate(gate), Mode::Add),
            Op::Peek(gate) => only(Resource::Gate(gate), Mode::Read),
            Op::Read(state) => only(Resource::State(state), Mode::Read),
            Op::Write(state) => only(Resource::State(state), Mode::Write),
            Op::Count(step) => {
                let decisive = if self.is_delicate(step) {
                    step.change < 0
                } else if is_watched_release(step) {
                    census.count(step) <= 1
                } else {
                    return Footprint(SmallVec::new());
                };
                only(Resource::Object(step.object), if decisive { Mode::Write } else { Mode::Read })
            }
        })
    }

    /// Whether the order matters of two steps that could each be next.
    pub(super) fn conflict(&self, a: Op, b: Op, turn: &Turn, census: &Census) -> bool {
        // Neither is the last release yet, but the second will be.
        if let (Op::Count(a), Op::Count(b)) = (a, b)
            && a.object == b.object
            && is_watched_release(a)
            && is_watched_release(b)
            && census.count(a) <= 2
        {
            return true;
        }
        let (a, b) = (self.footprint(a, turn, census), self.footprint(b, turn, census));
        a.0.iter().any(|a| b.0.iter().any(|b| a.0 == b.0 && a.1.conflicts(b.1)))
    }

    /// Whether `op` depends on other releases only because it is the last. If one of them is put
    /// after it, it depends on none.
    pub(super) fn only_comes_last(&self, op: Op) -> bool {
        matches!(op, Op::Count(step) if !self.is_delicate(step))
    }

    fn is_delicate(&self, step: CountStep) -> bool {
        self.delicate.contains(&Site::Object(step.address))
    }
}

fn is_watched_release(step: CountStep) -> bool {
    step.watched && step.change < 0
}

/// The latest steps on each resource: its last write, and each thread's last other steps since.
#[derive(Debug, Default)]
pub(super) struct History(FxHashMap<Resource, SmallVec<[(u32, Mode); 3]>>);

impl History {
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    /// Records `step`, and returns the steps that it conflicts with, latest first. Any others
    /// precede one of those.
    pub(super) fn record(
        &mut self,
        step: u32,
        footprint: Footprint,
        order: &Order,
    ) -> SmallVec<[u32; 8]> {
        let mut conflicts = SmallVec::<[u32; 8]>::new();
        let thread = order.thread(step);
        for (resource, mode) in footprint.0 {
            let latest = self.0.entry(resource).or_default();
            latest.retain(|&mut (earlier, how)| {
                if how.conflicts(mode) {
                    conflicts.push(earlier);
                }
                mode != Mode::Write && (how != mode || order.thread(earlier) != thread)
            });
            latest.push((step, mode));
        }
        conflicts.sort_unstable_by(|a, b| b.cmp(a));
        conflicts
    }
}
