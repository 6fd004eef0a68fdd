//! The one interpreter. It runs a [`Subject`] on the real accessors, under any [`Engine`].
//!
//! A [`Machine`] is one execution, and a [`Thread`] is one thread's view of it. Objects are never
//! freed, only marked as zombies, so a bad program gives a finding and cannot harm the process.
//!
//! A reduced search relies on one rule: whatever a thread does to state that others can see, it
//! first announces to the engine. The state's mutex is only for bookkeeping. It is never held
//! across a call to the engine or to the accessors.

mod containers;
mod entry_points;
mod eval;
mod judge;
mod layout;
mod library;
mod lifetime;
mod memory;
mod methods;
mod names;
mod object;
mod platform;
mod properties;
mod reporting;
mod sharing;
mod state;
mod subject;
mod sync;
mod thread;
mod value;
mod words;

use std::cell::RefCell;
use std::sync::atomic::AtomicU32;
use std::sync::{Mutex, PoisonError};

pub use memory::Region;
use sharing::Home;
use state::State;
pub use subject::Subject;
pub use thread::Thread;

use crate::engine::{Cell, Engine, ThreadId};
use crate::trace::Event;
use crate::{Coverage, Finding, Gap, Unsupported};

/// The stack that [`Machine::run`] needs. Most programs touch only a few pages of it.
pub const STACK_BYTES: usize = 8 << 20;

/// How to run an execution.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Whether to record [`Outcome::trace`].
    pub trace: bool,
    /// Whether to cut long loops short. [`Gap::Clamped`] says where that happened.
    pub clamp: bool,
}

/// What one execution came to.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// Distinct by [`Finding::key`], worst first.
    pub findings: Vec<Finding>,
    /// The lines printed.
    pub output: Vec<String>,
    /// Whether a thread was stopped in a waiting loop that it would have left. Another interleaving
    /// shows what follows, and this one's output is incomplete.
    pub is_partial: bool,
    /// What was cut short or assumed.
    pub gaps: Vec<Gap>,
    /// The first construct that could not be run.
    pub unsupported: Option<Unsupported>,
    /// The entry points and hard cases that came up.
    pub coverage: Coverage,
    /// All that happened, if [`Options::trace`] asked for it.
    pub trace: Vec<Event>,
}

/// One execution of a [`Subject`].
pub struct Machine<'a> {
    subject: &'a Subject,
    options: Options,
    state: Mutex<State>,
    /// Statements run so far.
    steps: AtomicU32,
}

impl<'a> Machine<'a> {
    /// An execution that has not begun.
    pub fn new(subject: &'a Subject, options: Options) -> Self {
        Self { subject, options, state: Mutex::new(State::new()), steps: AtomicU32::new(0) }
    }

    /// Runs one thread to its end: 0 for `main`, and any other once [`Engine::spawn`] has named it.
    pub fn run(&self, thread: ThreadId, engine: &dyn Engine) {
        Thread::run(self, Home::Locked(&self.state), thread, engine);
    }

    /// Lends `body` a faster [`run`](Self::run), for an engine that has just one real thread.
    pub(crate) fn on_this_thread(&mut self, body: impl FnOnce(&dyn Fn(ThreadId, &dyn Engine))) {
        let state = std::mem::take(&mut self.state).into_inner();
        let state = RefCell::new(state.unwrap_or_else(PoisonError::into_inner));
        body(&|thread, engine| Thread::run(self, Home::Local(&state), thread, engine));
        self.state = Mutex::new(state.into_inner());
    }

    /// Judges the execution, once every [`run`](Self::run) has returned. `peek` gives a cell's word.
    pub fn finish(self, peek: &dyn Fn(Cell) -> usize) -> Outcome {
        let state = self.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        judge::judge(self.subject, state, peek)
    }
}
