//! One thread of an execution: its private state, and its way to the engine.

use std::cell::{Cell, RefCell};
use std::sync::atomic::Ordering::Relaxed;

use locktwo_runtime::{Id, Runtime, WeakTable};

use super::entry_points::Entered;
use super::eval::{Activity, Errors, Frame, Local, Temporary};
use super::sharing::{Home, StateGuard};
use super::sync::Status;
use super::{Machine, STACK_BYTES, Subject};
use crate::engine::{Engine, Halted, LockId, Step, ThreadId};
use crate::oracles::history::SlotId;
use crate::oracles::races::Clock;
use crate::program::{Program, Span};
use crate::trace::Event;

const MAX_STEPS: u32 = 100_000;
const STEP_LIMIT: &str = "100,000 steps";
/// Room for whatever runs between two checks of the stack.
const STACK_MARGIN: usize = 512 << 10;

/// The result of running code. After a halt the thread only unwinds, and does nothing more.
pub(crate) type Flow<T> = Result<T, Halted>;

/// The thread that an accessor runs on.
///
/// It is the runtime's `Platform`, `Objects` and `WeakObjects` in one. Each load, store, lock,
/// retain and release that goes through it is a point where threads can switch, and is judged.
pub struct Thread<'a> {
    pub(super) machine: &'a Machine<'a>,
    pub(super) subject: &'a Subject,
    pub(super) program: &'a Program,
    home: Home<'a>,
    engine: &'a dyn Engine,
    pub(super) id: ThreadId,
    is_halted: Cell<bool>,
    stack_top: usize,
    /// Calls to the engine since the last statement, which an accessor could make for ever.
    pending_steps: Cell<u32>,

    pub(super) clock: RefCell<Clock>,
    /// Where its next allocation goes.
    pub(super) next_address: Cell<usize>,
    pub(super) is_on_main_queue: Cell<bool>,

    pub(super) span: Cell<Span>,
    pub(super) frame: Cell<Frame>,
    pub(super) locals: RefCell<Vec<Local>>,
    pub(super) temporaries: RefCell<Vec<Temporary>>,
    pub(super) pool: RefCell<Vec<Id>>,
    /// The objects whose `dealloc` it is in.
    pub(super) dying: RefCell<Vec<Id>>,
    pub(super) entered: Cell<Option<Entered>>,
    pub(super) activity: Activity,
    pub(super) errors: RefCell<Errors>,

    /// The last ivar or global that it read, to blame for a trap.
    pub(super) last_read: Cell<Option<SlotId>>,
    /// Dead objects that it has been caught using. Further uses follow from the first.
    pub(super) victims: RefCell<Vec<Id>>,
    /// How many traced calls are under way.
    pub(super) depth: Cell<usize>,
    /// Calls that the trace will show once they have done something.
    pub(super) untold: RefCell<Vec<Event>>,
}

/// Roughly where the stack now ends.
#[inline]
fn stack_pointer() -> usize {
    let marker = 0_u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

impl<'a> Thread<'a> {
    pub(super) fn run(
        machine: &'a Machine<'a>,
        home: Home<'a>,
        id: ThreadId,
        engine: &'a dyn Engine,
    ) {
        let Some(start) = home.enter().threads.get_mut(id).and_then(|strand| strand.start.take())
        else {
            return;
        };
        let thread = Self {
            machine,
            subject: machine.subject,
            program: &machine.subject.program,
            home,
            engine,
            id,
            is_halted: Cell::new(false),
            stack_top: stack_pointer(),
            pending_steps: Cell::new(0),
            clock: RefCell::new(start.clock),
            next_address: Cell::new(start.address),
            is_on_main_queue: Cell::new(id == 0),
            span: Cell::new(start.span),
            frame: Cell::new(Frame::outermost(start.language)),
            locals: RefCell::default(),
            temporaries: RefCell::default(),
            pool: RefCell::default(),
            dying: RefCell::default(),
            entered: Cell::new(None),
            activity: Activity::default(),
            errors: RefCell::default(),
            last_read: Cell::new(None),
            victims: RefCell::default(),
            depth: Cell::new(0),
            untold: RefCell::default(),
        };
        thread.clock.borrow_mut().tick(id);
        if thread.perform(start.job).is_ok() {
            thread.state().threads[id].status = Status::Done;
        }
    }

    /// The built-in runtime, whose stripes other accessors may use too.
    pub fn runtime(&self) -> &'a Runtime<LockId> {
        &self.subject.runtime
    }

    /// The built-in runtime's weak table.
    pub fn weak_table(&self) -> &'a WeakTable<LockId> {
        &self.subject.weak_table
    }

    pub(super) fn state(&self) -> StateGuard<'a> {
        self.home.enter()
    }

    /// Fails if the thread was halted inside a callback, which has no way to say so.
    pub(super) fn go_on(&self) -> Flow<()> {
        if self.is_halted.get() { Err(Halted) } else { Ok(()) }
    }

    /// Calls the engine, unless the thread has been halted.
    pub(super) fn engine<T>(&self, call: impl FnOnce(&dyn Engine) -> Flow<T>) -> Flow<T> {
        self.go_on()?;
        if self.pending_steps.replace(self.pending_steps.get() + 1) > 10 * MAX_STEPS {
            return Err(self.exceed(STEP_LIMIT));
        }
        call(self.engine).inspect_err(|_| self.is_halted.set(true))
    }

    /// The same, for a call that cannot switch threads.
    pub(super) fn tell(&self, call: impl FnOnce(&dyn Engine)) -> Flow<()> {
        self.go_on().map(|()| call(self.engine))
    }

    /// Lets the engine order what the thread is about to do to the shared state.
    pub(super) fn announce(&self, step: Step) -> Flow<()> {
        self.engine(|engine| engine.step(step))
    }

    /// Stops the thread for good, while the others go on.
    pub(super) fn park(&self, status: Status) -> Halted {
        if !self.is_halted.replace(true) {
            self.state().threads[self.id].status = status;
            self.engine.park();
        }
        Halted
    }

    /// Counts one statement against the limit.
    pub(super) fn count_step(&self) -> Flow<()> {
        self.go_on()?;
        self.pending_steps.set(0);
        // A count that real threads race on may fall behind, which only delays the limit.
        let steps = self.machine.steps.load(Relaxed);
        self.machine.steps.store(steps + 1, Relaxed);
        if steps < MAX_STEPS { self.check_stack() } else { Err(self.exceed(STEP_LIMIT)) }
    }

    /// Call this wherever the program decides how deep the interpreter recurses.
    pub(super) fn check_stack(&self) -> Flow<()> {
        if self.stack_top.abs_diff(stack_pointer()) < STACK_BYTES - STACK_MARGIN {
            return Ok(());
        }
        Err(self.exceed("8 MiB of stack"))
    }

    /// Makes all that this thread has done happen before whatever later joins `clock`.
    pub(super) fn publish(&self, clock: &mut Clock) {
        let mut own = self.clock.borrow_mut();
        clock.join(&own);
        own.tick(self.id);
    }
}
