//! A program's threads, stripe locks and counters: all that can block.
//!
//! loom answers a deadlock with a panic, which ends the exploration. So these notice one just before
//! loom would, and wake every thread with [`Halted`].

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use locktwo_harness::engine::{Counter, Halted, LockId, ThreadId};
use loom::thread::{self, Thread};

use super::Table;
use super::order::Edge;
use crate::Blocking;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Running,
    Locking(LockId),
    Waiting(Counter, u32),
    Parked,
    Finished,
}

#[derive(Default)]
pub(super) struct Threads {
    /// A thread has a handle once it has parked.
    threads: RefCell<Vec<(State, Option<Thread>)>>,
    locks: Table<Blocking>,
    held: RefCell<Vec<LockId>>,
    /// For each counter, the advances so far.
    counters: Table<RefCell<Vec<Edge>>>,
    is_halted: Cell<bool>,
}

impl Threads {
    pub(super) fn add(&self) {
        self.threads.borrow_mut().push((State::Running, None));
    }

    pub(super) fn go_on(&self) -> Result<(), Halted> {
        // Any use of loom while one of its panics unwinds would abort the process.
        if self.is_halted.get() || std::thread::panicking() { Err(Halted) } else { Ok(()) }
    }

    pub(super) fn lock(&self, thread: ThreadId, lock: LockId) -> Result<bool, Halted> {
        let is_contended = self.held.borrow().contains(&lock);
        self.enter(thread, State::Locking(lock));
        // Even if that was the end: it shows loom that this thread could have come first.
        self.stripe(lock).lock();
        self.held.borrow_mut().push(lock);
        self.enter(thread, State::Running);
        self.go_on().map(|()| is_contended).inspect_err(|_| self.unlock(lock))
    }

    pub(super) fn unlock(&self, lock: LockId) {
        self.held.borrow_mut().retain(|&other| other != lock);
        self.stripe(lock).unlock();
    }

    pub(super) fn advance(&self, counter: Counter) {
        let advances = self.counters.get(counter.0);
        advances.borrow_mut().push(Edge::release());
        let awaited = State::Waiting(counter, advances.borrow().len() as u32);
        self.wake(|state| state == awaited);
    }

    pub(super) fn wait(&self, thread: ThreadId, counter: Counter, to: u32) -> Result<(), Halted> {
        let advances = self.counters.get(counter.0);
        if advances.borrow().len() < to as usize {
            self.sleep(thread, State::Waiting(counter, to));
        }
        self.go_on()?;
        advances.borrow()[..to as usize].iter().rev().for_each(Edge::acquire);
        Ok(())
    }

    pub(super) fn park(&self, thread: ThreadId) {
        self.sleep(thread, State::Parked);
    }

    /// The main thread returns from this only when it is the last.
    pub(super) fn finish(&self, thread: ThreadId) {
        self.enter(thread, State::Finished);
        let is_last = self.threads.borrow().iter().all(|(state, _)| *state == State::Finished);
        if thread == 0 && !is_last {
            self.threads.borrow_mut()[0].1 = Some(thread::current());
            thread::park();
        } else if thread != 0 && is_last {
            self.threads.borrow()[0].1.iter().for_each(Thread::unpark);
        }
    }

    fn stripe(&self, lock: LockId) -> Rc<Blocking> {
        self.locks.get(lock.0)
    }

    fn sleep(&self, thread: ThreadId, state: State) {
        self.enter(thread, state);
        if !self.is_halted.get() {
            self.threads.borrow_mut()[thread].1 = Some(thread::current());
            thread::park();
        }
    }

    fn wake(&self, is_due: impl Fn(State) -> bool) {
        for (state, handle) in self.threads.borrow_mut().iter_mut() {
            if is_due(*state) {
                *state = State::Running;
                handle.take().iter().for_each(Thread::unpark);
            }
        }
    }

    /// Changes a thread's state, and halts the execution if no thread can then run.
    fn enter(&self, thread: ThreadId, state: State) {
        self.threads.borrow_mut()[thread].0 = state;
        let can_run = |(state, _): &(State, _)| match state {
            State::Running => true,
            State::Locking(lock) => !self.held.borrow().contains(lock),
            State::Waiting(..) | State::Parked | State::Finished => false,
        };
        if !self.threads.borrow().iter().any(can_run) {
            self.is_halted.set(true);
            self.held.take().into_iter().for_each(|lock| self.stripe(lock).unlock());
            self.wake(|state| matches!(state, State::Waiting(..) | State::Parked));
        }
    }
}
