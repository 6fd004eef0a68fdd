//! The program's own synchronisation, all made of one thing.
//!
//! A [`Gate`] hands out numbered tickets and counts how many are done. A mutex's ticket waits for
//! all earlier ones, a reader's only for the last barrier, and a semaphore's for enough signals.
//! Taking tickets in every order gives every behaviour, so waking in ticket order loses none.

mod locks;
mod threads;

use std::ops::{Index, IndexMut};

pub(crate) use threads::{Awaited, Queueing, Status, Strand, Task, Work};

use super::Thread;
use super::eval::Source;
use super::state::State;
use super::thread::Flow;
use super::value::Value;
use crate::engine::{Counter, Step, ThreadId};
use crate::oracles::races::Clock;
use crate::program::Name;
use crate::trace::Action;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct GateId(u32);

/// The main thread holds its first ticket until it returns or runs its run loop.
pub(crate) const MAIN_QUEUE: GateId = GateId(0);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GateKind {
    Lock,
    RecursiveLock,
    /// The lock of `@synchronized`.
    Monitor,
    SerialQueue,
    /// A concurrent queue, or a reader-writer lock.
    ConcurrentQueue,
    Group,
    /// With its first value.
    Semaphore(u32),
    Condition,
    Once,
}

/// What a gate belongs to, and is named after.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Owner {
    Value(Value),
    /// A C variable, by its cell.
    Cell(u32),
    Named(Name),
}

#[derive(Debug)]
pub(crate) struct Gate {
    pub(crate) kind: GateKind,
    pub(crate) owner: Owner,
    /// What taking a ticket is announced as.
    resource: u32,
    issued: u32,
    /// The ticket after the last exclusive one. For a condition, how many have been signalled.
    fence: u32,
    /// For each ticket that is done, all that was known by then.
    raises: Vec<Clock>,
    /// The tickets that some thread is bound to finish.
    pub(crate) holders: Vec<(u32, ThreadId)>,
    /// Who has locked it, and how many times.
    locker: Option<(ThreadId, u32)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ticket {
    gate: GateId,
    number: u32,
    /// How many must be done before its turn.
    turn: u32,
}

impl Gate {
    pub(crate) fn done(&self) -> u32 {
        self.raises.len() as u32
    }

    fn issue(&mut self, id: GateId, is_exclusive: bool) -> Ticket {
        let number = self.issued;
        self.issued += 1;
        let turn = match self.kind {
            GateKind::Semaphore(value) => self.issued.saturating_sub(value),
            GateKind::Condition => self.issued,
            GateKind::ConcurrentQueue if !is_exclusive => self.fence,
            _ => {
                self.fence = self.issued;
                number
            }
        };
        Ticket { gate: id, number, turn }
    }
}

impl Index<GateId> for State {
    type Output = Gate;

    fn index(&self, id: GateId) -> &Gate {
        &self.gates[id.0 as usize]
    }
}

impl IndexMut<GateId> for State {
    fn index_mut(&mut self, id: GateId) -> &mut Gate {
        &mut self.gates[id.0 as usize]
    }
}

impl State {
    pub(crate) fn new_gate(&mut self, owner: Owner, kind: GateKind) -> GateId {
        let (resource, raises, holders) = (self.new_resource(), Vec::new(), Vec::new());
        self.gates.push(Gate {
            kind,
            owner,
            resource,
            issued: 0,
            fence: 0,
            raises,
            holders,
            locker: None,
        });
        GateId(self.gates.len() as u32 - 1)
    }

    fn hold(&mut self, ticket: Ticket, thread: ThreadId) {
        self[ticket.gate].holders.push((ticket.number, thread));
    }
}

impl Thread<'_> {
    /// The gate of something that has no room for one, made as `kind` on first use.
    pub(crate) fn implicit_gate(&self, owner: Owner, kind: GateKind) -> GateId {
        let mut state = self.state();
        state.implicit_gates.get(&owner).copied().unwrap_or_else(|| {
            let gate = state.new_gate(owner.clone(), kind);
            state.implicit_gates.insert(owner, gate);
            gate
        })
    }

    /// Reads or changes a gate's tickets, as one step.
    fn at_gate<T>(
        &self,
        gate: GateId,
        step: fn(u32) -> Step,
        act: impl FnOnce(&mut Gate) -> T,
    ) -> Flow<T> {
        let resource = self.state()[gate].resource;
        self.announce(step(resource))?;
        Ok(act(&mut self.state()[gate]))
    }

    fn take_ticket(&self, gate: GateId, is_exclusive: bool) -> Flow<Ticket> {
        self.at_gate(gate, Step::Write, |it| it.issue(gate, is_exclusive))
    }

    /// How many tickets are done, without waiting.
    fn peek(&self, gate: GateId) -> Flow<u32> {
        self.announce(Step::Peek(Counter(gate.0)))?;
        let done = self.state()[gate].done();
        self.activity.note_access(Source::Counter(gate), done, false);
        Ok(done)
    }

    /// Takes a ticket only if its turn has come.
    fn try_ticket(&self, gate: GateId) -> Flow<Option<Ticket>> {
        let done = self.peek(gate)?;
        self.at_gate(gate, Step::Write, |it| {
            let spare = if let GateKind::Semaphore(value) = it.kind { value } else { 1 };
            (it.issued < done.saturating_add(spare)).then(|| it.issue(gate, true))
        })
    }

    /// Blocks until `turn` tickets are done.
    fn wait_for(&self, gate: GateId, turn: u32) -> Flow<()> {
        self.go_on()?;
        let trace_wait =
            |state: &mut State| self.trace(state, |names| Action::Wait(names.gate(gate)));
        if self.machine.options.trace && self.state()[gate].done() < turn {
            trace_wait(&mut self.state());
        }
        let answer = self.engine(|engine| engine.wait(Counter(gate.0), turn));
        let state = &mut *self.state();
        match answer {
            Ok(()) if let Some(clock) = state[gate].raises[..turn as usize].last() => {
                self.clock.borrow_mut().join(clock)
            }
            Ok(()) => {}
            Err(_) => state.threads[self.id]
                .block(Status::Waiting(Awaited::Gate(gate, turn), self.span.get())),
        }
        answer
    }

    /// Counts one ticket as done. It is this thread's latest, if it holds any.
    fn advance(&self, gate: GateId, action: fn(String) -> Action) -> Flow<()> {
        self.announce(Step::Advance(Counter(gate.0)))?;
        let mut state = self.state();
        let it = &mut state[gate];
        if let Some(position) = it.holders.iter().rposition(|&(_, thread)| thread == self.id) {
            it.holders.remove(position);
        }
        let mut clock = it.raises.last().cloned().unwrap_or_default();
        self.publish(&mut clock);
        it.raises.push(clock);
        self.trace(&mut state, |names| action(names.gate(gate)));
        drop(state);
        self.tell(|engine| engine.advance(Counter(gate.0)))
    }

    /// Waits for the turn of a ticket that this thread holds.
    fn pass(&self, ticket: Ticket) -> Flow<()> {
        self.wait_for(ticket.gate, ticket.turn)?;
        self.activity.note_access(Source::Gate(ticket.gate), 0, false);
        self.trace(&mut self.state(), |names| Action::Lock(names.gate(ticket.gate)));
        Ok(())
    }

    /// Queues at a gate and waits to be let in.
    pub(crate) fn enter_gate(&self, gate: GateId, is_exclusive: bool) -> Flow<()> {
        let ticket = self.take_ticket(gate, is_exclusive)?;
        self.state().hold(ticket, self.id);
        self.pass(ticket)
    }

    pub(crate) fn leave_gate(&self, gate: GateId) -> Flow<()> {
        self.advance(gate, Action::Unlock)
    }

    /// Whether this thread holds a ticket of `gate`.
    pub(crate) fn is_holding(&self, gate: GateId) -> bool {
        self.state()[gate].holders.iter().any(|&(_, thread)| thread == self.id)
    }
}
