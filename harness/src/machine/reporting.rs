//! How a thread records what it does and what goes wrong.

use std::fmt::Display;

use locktwo_runtime::Id;

use super::Thread;
use super::names::{Names, thread_name};
use super::state::{OUTPUT, State};
use super::sync::Status;
use super::thread::Flow;
use super::value::Value;
use crate::engine::{Halted, Step};
use crate::oracles::history::SlotId;
use crate::oracles::races::Access;
use crate::program::Name;
use crate::trace::{Action, Event};
use crate::{Finding, Gap, Kind, Unsupported};

/// What a finding is about.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Blame {
    /// An object, and the slot that this thread had it from.
    Object(Id),
    Slot(SlotId),
    /// Whatever this thread read last.
    LastRead,
}

impl From<&Value> for Blame {
    fn from(value: &Value) -> Self {
        if let Value::Object(id) = *value { Self::Object(id) } else { Self::LastRead }
    }
}

impl Thread<'_> {
    pub(super) fn names<'s>(&'s self, state: &'s State) -> Names<'s> {
        Names { subject: self.subject, state }
    }

    /// A short description of `value`, such as `Token#2`.
    pub(super) fn name_of(&self, value: &Value) -> String {
        self.names(&self.state()).value(value)
    }

    fn event(&self, action: Action) -> Event {
        Event { thread: self.id, span: self.span.get(), depth: self.depth.get(), action }
    }

    /// Adds to the trace, if there is one.
    pub(super) fn trace(&self, state: &mut State, action: impl FnOnce(Names) -> Action) {
        if self.machine.options.trace {
            let event = self.event(action(self.names(state)));
            state.outcome.trace.append(&mut self.untold.borrow_mut());
            state.outcome.trace.push(event);
        }
    }

    /// Runs `body` as a call that the trace shows.
    pub(super) fn traced_call<T>(
        &self,
        name: impl FnOnce() -> Name,
        body: impl FnOnce() -> T,
    ) -> T {
        if self.machine.options.trace {
            self.untold.borrow_mut().push(self.event(Action::Call(name())));
        }
        self.depth.set(self.depth.get() + 1);
        let result = body();
        self.depth.set(self.depth.get() - 1);
        result
    }

    /// A finding at the current line.
    pub(super) fn finding(
        &self,
        state: &mut State,
        kind: Kind,
        blame: Blame,
        message: String,
    ) -> Finding {
        state.outcome.trace.append(&mut self.untold.borrow_mut());
        let object = match blame {
            Blame::Object(id) => state.object(id),
            _ => None,
        };
        let origin = object.and_then(|object| {
            let loaded = object.origins.iter().find(|(thread, _)| *thread == self.id);
            loaded.map(|&(_, slot)| slot).or(object.home)
        });
        let slot = match blame {
            Blame::Slot(slot) => Some(slot),
            _ => origin.or(self.last_read.get()),
        };
        Finding {
            span: self.span.get(),
            thread: Some(self.id),
            property: slot.map(|slot| self.names(state).label(slot)),
            object: object.map(|object| object.name()),
            events: state.outcome.trace.len(),
            ..Finding::new(kind, message)
        }
    }

    /// Records a finding after which the thread goes on.
    pub(super) fn report(&self, state: &mut State, kind: Kind, blame: Blame, message: String) {
        let finding = self.finding(state, kind, blame, message);
        state.add_finding(finding);
    }

    pub(super) fn report_race(
        &self,
        state: &mut State,
        blame: Blame,
        what: &str,
        accesses: [Access; 2],
    ) {
        let [earlier, later] = accesses.map(|access| {
            let verb = if access.writes { "writes" } else { "reads" };
            format!("{} {verb}", thread_name(access.thread))
        });
        let message = format!("{later} {what} while {earlier} it, with nothing to order them");
        let mut finding = self.finding(state, Kind::DataRace, blame, message);
        for (who, access) in [earlier, later].into_iter().zip(accesses) {
            let how = if access.atomic { " atomically" } else { "" };
            finding.details.push(format!("{who} {what}{how}{}", self.names(state).at(access.span)));
        }
        state.add_finding(finding);
    }

    /// Records a finding that ends the thread.
    pub(super) fn crash(&self, kind: Kind, blame: Blame, message: impl Display) -> Halted {
        self.stop(|state| self.report(state, kind, blame, message.to_string()))
    }

    /// The same, for a failure that other numbers might have avoided, such as an assertion or an
    /// index out of range. It does not count if a loop was clamped or a value guessed.
    pub(super) fn crash_on_value(&self, kind: Kind, blame: Blame, message: impl Display) -> Halted {
        self.stop(|state| {
            let finding = self.finding(state, kind, blame, message.to_string());
            state.tentative.push(finding);
        })
    }

    /// Ends the thread at a limit, and with it any hope of a proof.
    pub(super) fn exceed(&self, limit: &'static str) -> Halted {
        self.stop(|state| state.add_gap(Gap::Limit(limit)))
    }

    /// Ends the thread at something that the model cannot run.
    pub(super) fn unsupported(&self, construct: impl Display) -> Halted {
        let error = Unsupported { span: self.span.get(), construct: construct.to_string() };
        self.stop(|state| _ = state.outcome.unsupported.get_or_insert(error))
    }

    fn stop(&self, record: impl FnOnce(&mut State)) -> Halted {
        if self.go_on().is_ok() {
            record(&mut self.state());
        }
        self.park(Status::Stopped)
    }

    /// Notes that the program's values are no longer the ones that it would really have.
    pub(super) fn guess(&self) {
        self.state().guessed.get_or_insert(self.span.get());
    }

    /// Writes to the program's output. A line ends at each `\n`.
    pub(super) fn print(&self, text: &str) -> Flow<()> {
        self.announce(Step::Write(OUTPUT))?;
        self.activity.note_effect();
        let state = &mut *self.state();
        for piece in text.split_inclusive('\n') {
            let line = piece.strip_suffix('\n').unwrap_or(piece);
            match state.outcome.output.last_mut().filter(|_| state.is_mid_line) {
                Some(last) => last.push_str(line),
                None => state.outcome.output.push(line.into()),
            }
            state.is_mid_line = line.len() == piece.len();
            self.trace(state, |_| Action::Print(line.into()));
        }
        Ok(())
    }
}
