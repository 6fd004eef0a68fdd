//! The path of a depth-first search through a program's choices.
//!
//! Only the current path is kept. Each execution follows it from the start, and then extends it.

use smallvec::SmallVec;

use crate::engine::ThreadId;
use crate::scheduler::Turn;

/// Threads whose next step has been tried first, and commutes with all that was done since. To
/// choose one would only repeat a finished part of the search.
pub(super) type Sleepers = SmallVec<[ThreadId; 8]>;

/// What is to become of one thread at one branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    /// There is no reason yet to try it.
    Idle,
    /// It is still to be tried.
    Wanted,
    /// The path goes through it.
    Chosen,
    /// Whatever starts with it has been searched, here or further up.
    Covered,
}

/// A step that several threads could take.
#[derive(Debug)]
pub(super) struct Branch {
    step: u32,
    /// How many branches, down to this one, are past their first choice.
    detours: usize,
    pub(super) options: SmallVec<[(ThreadId, Status); 4]>,
}

impl Branch {
    fn with(&self, status: Status) -> impl Iterator<Item = ThreadId> {
        self.options.iter().filter(move |option| option.1 == status).map(|option| option.0)
    }
}

#[derive(Debug)]
pub(super) struct Tree {
    path: Vec<Branch>,
    /// How many branches this execution has passed.
    passed: usize,
    /// The most detours on one path.
    bound: usize,
    /// Whether the bound has kept a wanted thread from being tried.
    pruned: bool,
}

impl Tree {
    pub(super) fn new(bound: usize) -> Self {
        Self { path: Vec::new(), passed: 0, bound, pruned: false }
    }

    pub(super) fn was_pruned(&self) -> bool {
        self.pruned
    }

    pub(super) fn depth(&self) -> usize {
        self.path.len()
    }

    /// Whether this execution is still repeating an earlier one.
    pub(super) fn is_retracing(&self) -> bool {
        self.passed < self.path.len()
    }

    /// Chooses among the ready threads that are not `asleep`, and puts to sleep those that have had
    /// their turn here. At a new branch, the threads that are not chosen are given `others`.
    ///
    /// `None` if all are asleep, or the execution has strayed from the one that it should repeat.
    pub(super) fn choose(
        &mut self,
        turn: &Turn,
        asleep: &mut Sleepers,
        others: Status,
    ) -> Option<ThreadId> {
        let is_awake = |thread: &ThreadId| !asleep.contains(thread);
        let mut awake = turn.ready().iter().copied().filter(is_awake);
        let lowest = awake.next()?;
        if awake.next().is_none() {
            return Some(lowest);
        }
        if !self.is_retracing() {
            let first = Some(turn.undisturbed()).filter(is_awake).unwrap_or(lowest);
            let option = |&thread| match is_awake(&thread) {
                true if thread == first => (thread, Status::Chosen),
                true => (thread, others),
                false => (thread, Status::Covered),
            };
            let options = turn.ready().iter().map(option).collect();
            self.path.push(Branch { step: turn.step(), detours: self.detours(), options });
        }
        let branch = &self.path[self.passed];
        let threads = branch.options.iter().map(|option| &option.0);
        if branch.step != turn.step() || threads.ne(turn.ready()) {
            return None;
        }
        self.passed += 1;
        *asleep = branch.with(Status::Covered).collect();
        branch.with(Status::Chosen).next()
    }

    fn detours(&self) -> usize {
        self.path.last().map_or(0, |branch| branch.detours)
    }

    pub(super) fn branch_at(&mut self, step: u32) -> Option<&mut Branch> {
        let index = self.path.binary_search_by_key(&step, |branch| branch.step).ok()?;
        Some(&mut self.path[index])
    }

    /// Forgets the branches from `step` on, so that the next execution searches from there anew.
    pub(super) fn rewind(&mut self, step: u32) {
        self.path.truncate(self.path.partition_point(|branch| branch.step < step));
        self.passed = 0;
    }

    /// Turns the path towards the deepest wanted thread, and tells whether there was one.
    pub(super) fn advance(&mut self) -> bool {
        self.passed = 0;
        while let Some(mut branch) = self.path.pop() {
            let Some(wanted) = branch.with(Status::Wanted).next() else { continue };
            branch.detours = self.detours() + 1;
            if branch.detours > self.bound {
                self.pruned = true;
                continue;
            }
            for (thread, status) in &mut branch.options {
                if *thread == wanted {
                    *status = Status::Chosen;
                } else if *status == Status::Chosen {
                    *status = Status::Covered;
                }
            }
            self.path.push(branch);
            return true;
        }
        false
    }
}
