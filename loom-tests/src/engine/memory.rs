//! A program's words and reference counts, on loom.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering::{self, Relaxed};

use locktwo_harness::engine::{CountStep, ThreadId};
use loom::cell::UnsafeCell;
use loom::sync::atomic::AtomicUsize;

use super::MAX_THREADS;
use super::order::{Conflicts, Edge};
use crate::platform::without_switching;

/// A word that goes on after a race, so that the machine can see what comes of it.
///
/// An atomic load may give any store that loom's memory model allows. A plain one gives the latest.
#[derive(Default)]
pub(super) struct Word {
    pub(super) latest: Cell<usize>,
    stores: AtomicUsize,
    conflicts: Conflicts,
    /// Written by plain stores, and read by every other access.
    plain: UnsafeCell<()>,
    /// For each thread, written by its atomic stores. A plain load reads them all.
    atomic: [UnsafeCell<()>; MAX_THREADS],
}

impl Word {
    pub(super) fn load(&self, thread: ThreadId, order: Option<Ordering>) -> usize {
        let Some(order) = order else {
            self.conflicts.read(thread);
            return self.latest.get();
        };
        // First, since loom tries no other store for a load in the middle of a step.
        let value = self.stores.load(order);
        without_switching(|| self.conflicts.read(thread));
        value
    }

    pub(super) fn store(&self, value: usize, order: Option<Ordering>) {
        self.conflicts.write();
        without_switching(|| self.stores.store(value, order.unwrap_or(Relaxed)));
        self.latest.set(value);
    }

    /// Whether loom's own detector takes the access that has just been made for a race.
    pub(super) fn races(&self, thread: ThreadId, writes: bool, order: Option<Ordering>) -> bool {
        let read = |cell: &UnsafeCell<()>| cell.with(|_| ());
        let write = |cell: &UnsafeCell<()>| cell.with_mut(|_| ());
        let check = || {
            read(&self.plain);
            match (writes, order) {
                (false, None) => self.atomic.iter().for_each(read),
                (true, None) => write(&self.plain),
                (true, Some(_)) => write(&self.atomic[thread]),
                (false, Some(_)) => {}
            }
        };
        panic::catch_unwind(AssertUnwindSafe(check)).is_err()
    }
}

/// An object's reference count, with the orderings that the runtime's heap gives one.
#[derive(Default)]
pub(super) struct Count {
    references: Cell<i32>,
    conflicts: Conflicts,
    releases: RefCell<Vec<Edge>>,
}

impl Count {
    pub(super) fn step(&self, thread: ThreadId, step: CountStep) {
        // Only a release can kill the object, so the other steps commute.
        if step.change < 0 {
            self.conflicts.write();
        } else {
            self.conflicts.read(thread);
        }
        self.references.update(|count| count + i32::from(step.change));
        // Leaving the edges out where nothing depends on them only adds behaviours.
        if step.change < 0 && step.watched {
            if self.references.get() == 0 {
                self.releases.take().iter().rev().for_each(Edge::acquire);
            } else {
                self.releases.borrow_mut().push(Edge::release());
            }
        }
    }
}
