//! Mutexes, conditions, semaphores, groups and one-time initialisation, on gates.
//!
//! A wait with a time limit only polls. Any thread can be stalled for longer than any limit, and
//! the interleavings in which it polls later cover a wait that succeeds.

use super::{GateId, GateKind, Owner};
use crate::Kind;
use crate::engine::Step;
use crate::machine::Thread;
use crate::machine::reporting::Blame;
use crate::machine::thread::Flow;
use crate::trace::Action;

impl Thread<'_> {
    /// Locks again a recursive lock that this thread holds.
    fn reacquire(&self, lock: GateId) -> bool {
        let gate = &mut self.state()[lock];
        let is_recursive = matches!(gate.kind, GateKind::RecursiveLock | GateKind::Monitor);
        let ours = gate.locker.as_mut().filter(|(thread, _)| is_recursive && *thread == self.id);
        ours.map(|(_, depth)| *depth += 1).is_some()
    }

    pub(crate) fn acquire(&self, lock: GateId) -> Flow<()> {
        if !self.reacquire(lock) {
            self.enter_gate(lock, true)?;
            self.state()[lock].locker = Some((self.id, 1));
        }
        Ok(())
    }

    pub(crate) fn try_acquire(&self, lock: GateId) -> Flow<bool> {
        if self.reacquire(lock) {
            return Ok(true);
        }
        let Some(ticket) = self.try_ticket(lock)? else { return Ok(false) };
        self.state().hold(ticket, self.id);
        self.pass(ticket)?;
        self.state()[lock].locker = Some((self.id, 1));
        Ok(true)
    }

    pub(crate) fn relinquish(&self, lock: GateId) -> Flow<()> {
        let mut state = self.state();
        let Some((_, depth)) = state[lock].locker.filter(|&(thread, _)| thread == self.id) else {
            let message = format!(
                "{} is unlocked by a thread that does not hold it",
                self.names(&state).gate(lock)
            );
            drop(state);
            return Err(self.crash(Kind::Trap, Blame::LastRead, message));
        };
        state[lock].locker = (depth > 1).then(|| (self.id, depth - 1));
        drop(state);
        if depth > 1 { Ok(()) } else { self.leave_gate(lock) }
    }

    /// Gives up `lock` until `condition` is signalled. It never wakes for no reason.
    pub(crate) fn await_condition(&self, condition: GateId, lock: GateId) -> Flow<()> {
        self.activity.note_effect();
        let ticket = self.take_ticket(condition, true)?;
        self.relinquish(lock)?;
        self.wait_for(condition, ticket.turn)?;
        self.acquire(lock)
    }

    /// Wakes up to `waiters` of a condition's, the oldest first.
    pub(crate) fn signal_condition(&self, condition: GateId, waiters: u32) -> Flow<()> {
        self.activity.note_give();
        let woken = self.at_gate(condition, Step::Write, |gate| {
            let woken = waiters.min(gate.issued - gate.fence);
            gate.fence += woken;
            woken
        })?;
        (0..woken).try_for_each(|_| self.advance(condition, Action::Signal))
    }

    /// Returns false if it gave up.
    pub(crate) fn await_semaphore(&self, semaphore: GateId, is_timed: bool) -> Flow<bool> {
        let ticket = if is_timed {
            self.try_ticket(semaphore)?
        } else {
            Some(self.take_ticket(semaphore, true)?)
        };
        let Some(ticket) = ticket else { return Ok(false) };
        self.pass(ticket)?;
        self.activity.note_take();
        Ok(true)
    }

    pub(crate) fn signal_semaphore(&self, semaphore: GateId) -> Flow<()> {
        self.activity.note_give();
        self.advance(semaphore, Action::Signal)
    }

    pub(crate) fn enter_group(&self, group: GateId) -> Flow<()> {
        self.activity.note_take();
        self.take_ticket(group, true).map(drop)
    }

    pub(crate) fn leave_group(&self, group: GateId) -> Flow<()> {
        self.activity.note_give();
        self.advance(group, Action::Signal)?;
        if self.at_gate(group, Step::Read, |gate| gate.done() > gate.issued)? {
            let name = self.names(&self.state()).gate(group);
            return Err(self.crash_on_value(
                Kind::Trap,
                Blame::LastRead,
                format_args!("{name} is left more often than it is entered"),
            ));
        }
        Ok(())
    }

    /// Waits for a moment at which all who entered have left. Returns false if it gave up.
    pub(crate) fn await_group(&self, group: GateId, is_timed: bool) -> Flow<bool> {
        let entered = || self.at_gate(group, Step::Read, |gate| gate.issued);
        let mut turn = entered()?;
        loop {
            if is_timed && self.peek(group)? < turn {
                return Ok(false);
            }
            self.wait_for(group, turn)?;
            if std::mem::replace(&mut turn, entered()?) == turn {
                self.activity.note_take();
                return Ok(true);
            }
        }
    }

    /// Runs `body` if nobody has yet, and otherwise waits until it has been run.
    pub(crate) fn once(&self, owner: Owner, body: impl FnOnce() -> Flow<()>) -> Flow<()> {
        let gate = self.implicit_gate(owner, GateKind::Once);
        // Reading first keeps later callers from depending on each other.
        if self.at_gate(gate, Step::Read, |it| it.issued == 0)?
            && let Some(ticket) = self
                .at_gate(gate, Step::Write, |it| (it.issued == 0).then(|| it.issue(gate, true)))?
        {
            self.state().hold(ticket, self.id);
            self.pass(ticket)?;
            body()?;
            return self.leave_gate(gate);
        }
        self.wait_for(gate, 1)
    }

    /// Whether this thread is running the [`once`](Self::once) of `owner`.
    pub(crate) fn is_inside(&self, owner: &Owner) -> bool {
        let gate = self.state().implicit_gates.get(owner).copied();
        gate.is_some_and(|gate| self.is_holding(gate))
    }
}
