//! Starting and running threads. Each work item is a thread, which waits for its turn on a queue.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::{GateId, GateKind, MAIN_QUEUE, Owner, Ticket};
use crate::engine::{Halted, LockId, MAX_THREADS};
use crate::machine::Thread;
use crate::machine::eval::Source;
use crate::machine::object::Body;
use crate::machine::state::State;
use crate::machine::thread::Flow;
use crate::machine::value::Value;
use crate::oracles::history::SlotId;
use crate::oracles::races::Clock;
use crate::program::{ClassId, GlobalId, Initialiser, Language, Method, Name, Span};
use crate::trace::Action;

/// Those that are queued do not count.
const MAX_LIVE_THREADS: usize = 16;
/// Where the main thread allocates, which is where small objects are on a Mac.
const HEAP: usize = 0x6000_0000_0000;

/// What the machine keeps of a thread.
#[derive(Debug)]
pub(crate) struct Strand {
    /// Until it runs.
    pub(crate) start: Option<Start>,
    pub(crate) status: Status,
    is_queued: bool,
}

#[derive(Debug)]
pub(crate) struct Start {
    /// `None` is the program's `main`.
    pub(crate) job: Option<Task>,
    pub(crate) clock: Clock,
    pub(crate) address: usize,
    pub(crate) span: Span,
    pub(crate) language: Language,
}

/// How a thread ended.
#[derive(Debug)]
pub(crate) enum Status {
    /// It has not, or the engine halted it.
    Running,
    Done,
    /// It waits for good, and is meant to.
    Idle,
    Waiting(Awaited, Span),
    /// It loops until one of these is written again.
    Spinning(Vec<(Source, u32)>, Span),
    /// At a fatal finding, a limit or a clamp.
    Stopped,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Awaited {
    /// A stripe, for a slot.
    Stripe(LockId, Option<SlotId>),
    /// A gate, until so many tickets are done.
    Gate(GateId, u32),
}

impl Strand {
    pub(crate) fn block(&mut self, status: Status) {
        if let Status::Running = self.status {
            self.status = status;
        }
    }
}

/// A block to call or a message to send. It owns its values.
#[derive(Debug)]
pub(crate) struct Work {
    target: Value,
    selector: Option<Name>,
    arguments: Vec<Value>,
}

impl Work {
    pub(crate) fn call(block: Value, arguments: impl Into<Vec<Value>>) -> Self {
        Self { target: block, selector: None, arguments: arguments.into() }
    }

    pub(crate) fn send(target: Value, selector: Name, argument: Value) -> Self {
        Self { target, selector: Some(selector), arguments: vec![argument] }
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &Value> {
        std::iter::once(&self.target).chain(&self.arguments)
    }
}

/// When a task takes its place on a queue.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Queueing {
    /// It needs none, as on a global queue.
    #[default]
    Never,
    /// As it is submitted, and as a barrier or not.
    Now(GateId, bool),
    /// After a delay.
    Later(GateId),
    Taken(Ticket),
}

#[derive(Debug)]
pub(crate) struct Task {
    pub(crate) work: Work,
    pub(crate) queue: Queueing,
    /// A group that it waits for first.
    pub(crate) after: Option<GateId>,
    /// A group that it is in until it ends.
    pub(crate) group: Option<GateId>,
}

impl From<Work> for Task {
    fn from(work: Work) -> Self {
        Self { work, queue: Queueing::Never, after: None, group: None }
    }
}

impl State {
    pub(crate) fn add_main_thread(&mut self) {
        let queue =
            self.new_gate(Owner::Named(Name::new_static("the main queue")), GateKind::SerialQueue);
        let ticket = self[queue].issue(queue, true);
        self.hold(ticket, 0);
        let (clock, span, language) = Default::default();
        let start = Some(Start { job: None, clock, address: HEAP, span, language });
        self.threads.push(Strand { start, status: Status::Running, is_queued: false });
    }
}

impl Thread<'_> {
    pub(crate) fn spawn(&self, mut task: Task) -> Flow<()> {
        self.activity.note_give();
        let membership = task.group.map(|group| self.take_ticket(group, true)).transpose()?;
        let (mut place, mut is_queued) = (None, task.after.is_some());
        if let Queueing::Now(queue, is_barrier) = task.queue {
            let ticket = self.take_ticket(queue, is_barrier)?;
            is_queued |= ticket.turn > 0 && ticket.turn == ticket.number;
            (task.queue, place) = (Queueing::Taken(ticket), Some(ticket));
        }

        let mut state = self.state();
        let id = state.threads.len();
        let live =
            state.threads.iter().filter(|it| !it.is_queued && matches!(it.status, Status::Running));
        if id >= MAX_THREADS || (!is_queued && live.count() >= MAX_LIVE_THREADS) {
            drop(state);
            return Err(self.exceed(if id >= MAX_THREADS {
                "128 threads and work items"
            } else {
                "16 live threads"
            }));
        }
        membership.into_iter().chain(place).for_each(|ticket| state.hold(ticket, id));
        let mut clock = Clock::default();
        self.publish(&mut clock);
        // Its addresses follow from its ancestry alone, so they are the same in every interleaving.
        let seed = self.next_address.replace(self.next_address.get() + 16);
        let address = HEAP + (FxBuildHasher.hash_one(seed) as usize & 0x0fff_ffff_fff0);
        let start = Start {
            job: Some(task),
            clock,
            address,
            span: self.span.get(),
            language: self.language(),
        };
        state.threads.push(Strand { start: Some(start), status: Status::Running, is_queued });
        self.trace(&mut state, |_| Action::Spawn(id));
        drop(state);
        self.tell(|engine| engine.spawn(id))
    }

    /// Starts a thread for each piece of work, and waits for them all.
    pub(crate) fn run_in_parallel(&self, work: impl Iterator<Item = Work>) -> Flow<()> {
        let group =
            self.state().new_gate(Owner::Named(Name::new_static("its threads")), GateKind::Group);
        // As much as a dispatch group takes, so that a printed plan has the same addresses.
        self.next_address.set(self.next_address.get() + 16);
        let mut count = 0;
        for work in work {
            self.spawn(Task { group: Some(group), ..work.into() })?;
            count += 1;
        }
        self.wait_for(group, count)
    }

    pub(crate) fn perform(&self, job: Option<Task>) -> Flow<()> {
        let Some(Task { work, queue, after, group }) = job else {
            self.with_pool(|| self.run_main())?;
            return self.serve_main_queue();
        };
        if let Some(after) = after {
            // A group that never empties leaves its notification pending, which is no deadlock.
            self.await_group(after, false).inspect_err(|_| self.go_idle(work.values()))?;
        }
        let queue = match queue {
            Queueing::Never => None,
            Queueing::Taken(ticket) => Some(self.pass(ticket).map(|()| ticket.gate)?),
            Queueing::Now(queue, _) | Queueing::Later(queue) => {
                Some(self.enter_gate(queue, false).map(|()| queue)?)
            }
        };
        self.is_on_main_queue.set(queue == Some(MAIN_QUEUE));
        self.with_pool(|| {
            self.full_expression(|| {
                self.discard(match &work.selector {
                    Some(selector) => {
                        self.send(&work.target.clone().into(), selector, &work.arguments)?
                    }
                    None => self.invoke(&work.target, &work.arguments)?,
                })
            })?;
            work.values().try_for_each(|value| self.release_value(value))
        })
        // Work that never returns, as when it calls `exit`, still holds what it was given.
        .inspect_err(|_| self.add_roots(work.values()))?;
        group.map_or(Ok(()), |group| self.advance(group, Action::Signal))?;
        queue.map_or(Ok(()), |queue| self.leave_gate(queue))
    }

    fn run_main(&self) -> Flow<()> {
        self.allocate(Name::new_static("globals"), Body::Globals, &self.subject.globals)?;
        for (id, global) in self.program.globals.iter().enumerate() {
            if let Initialiser::Eager(function) = global.initialiser {
                self.initialise(self.global_slot(GlobalId(id as u32)), function)?;
            }
        }
        for (id, class) in self.program.classes.iter().enumerate() {
            if let Some(&Method::Function(function)) = class.class_methods.get("load")
                && class.language != Language::Swift
            {
                self.discard(self.call(function, &[Value::Class(ClassId(id as u32))])?)?;
            }
        }
        self.program.main.map_or(Ok(()), |main| self.discard(self.call(main, &[])?))
    }

    /// Lets the main queue's items run, as a program's run loop would in the end.
    fn serve_main_queue(&self) -> Flow<()> {
        self.advance(MAIN_QUEUE, |_| Action::Signal("the main queue".into()))
    }

    /// One turn of the run loop: on the main queue, lets all that is queued there run.
    pub(crate) fn turn_run_loop(&self) -> Flow<()> {
        if self.is_holding(MAIN_QUEUE) {
            self.leave_gate(MAIN_QUEUE)?;
            self.enter_gate(MAIN_QUEUE, true)?;
        }
        Ok(())
    }

    /// `dispatch_main`, or a run loop that never returns.
    pub(crate) fn idle(&self) -> Halted {
        if self.is_holding(MAIN_QUEUE) && self.serve_main_queue().is_err() {
            return Halted;
        }
        self.stop_for_good()
    }

    /// `exit`. The others go on, as they could have until then, but none can be said to be stuck.
    pub(crate) fn exit(&self) -> Halted {
        self.state().has_exited = true;
        self.stop_for_good()
    }

    fn stop_for_good(&self) -> Halted {
        let (locals, temporaries) = (self.locals.borrow(), self.temporaries.borrow());
        self.go_idle(
            locals
                .iter()
                .map(|local| &local.value)
                .chain(temporaries.iter().filter_map(|it| it.value())),
        );
        self.park(Status::Idle)
    }

    /// Marks the thread as idle for good, with `held` and its pool as roots.
    fn go_idle<'v>(&self, held: impl Iterator<Item = &'v Value>) {
        self.add_roots(held);
        let state = &mut *self.state();
        state.roots.extend(self.pool.borrow().iter());
        state.threads[self.id].status = Status::Idle;
    }

    fn add_roots<'v>(&self, held: impl Iterator<Item = &'v Value>) {
        let roots = &mut self.state().roots;
        held.for_each(|value| value.references(self.program, &mut |id| roots.push(id)));
    }
}
