//! Puts a finished execution before the oracles, and words what they find.

mod leaks;
mod values;
mod waits;

use super::names::Names;
use super::state::State;
use super::sync::Status;
use super::{Outcome, Subject};
use crate::engine::Cell;
use crate::oracles::history::{SlotId, Words};
use crate::program::{Span, Type};
use crate::{Finding, Gap, Kind};

pub(super) fn judge(subject: &Subject, mut state: State, peek: &dyn Fn(Cell) -> usize) -> Outcome {
    let is_complete =
        state.threads.iter().all(|thread| matches!(thread.status, Status::Done | Status::Idle));
    let mut history = std::mem::take(&mut state.history);
    let judge = Judge { names: Names { subject, state: &state }, subject, state: &state, peek };
    let mut findings = judge.values(&mut history, is_complete);
    let mut statuses = state.threads.iter().map(|thread| &thread.status);
    let is_partial =
        statuses.any(|it| matches!(it, Status::Spinning(..)) && judge.stuck(it).is_none());
    if !is_complete {
        findings.extend(judge.deadlock());
    } else if state.guessed.is_none() {
        findings.extend(judge.leaks());
    }
    state.outcome.is_partial = is_partial;
    match state.guessed {
        None => findings.append(&mut state.tentative),
        // Findings have been held back, so this must never look like a pass.
        Some(span) if state.outcome.gaps.is_empty() => state.add_gap(Gap::Guessed(span)),
        Some(_) => {}
    }
    findings.into_iter().for_each(|finding| state.add_finding(finding));
    state.outcome.findings.sort_by_key(Finding::key);
    state.outcome
}

struct Judge<'a> {
    names: Names<'a>,
    subject: &'a Subject,
    state: &'a State,
    peek: &'a dyn Fn(Cell) -> usize,
}

impl Judge<'_> {
    fn finding(&self, kind: Kind, message: String, span: Span, slot: Option<SlotId>) -> Finding {
        let property = slot.map(|slot| self.names.label(slot));
        Finding {
            span,
            property,
            events: self.state.outcome.trace.len(),
            ..Finding::new(kind, message)
        }
    }

    fn type_of(&self, slot: SlotId) -> &Type {
        &self.subject.program[self.state.cells[slot as usize].variable].ty
    }

    fn cells_of(&self, slot: SlotId) -> impl Iterator<Item = u32> {
        (slot..self.state.cells.len() as u32)
            .take_while(move |&cell| self.state.cells[cell as usize].slot == slot)
    }

    /// What `slot` holds at the end.
    fn last_words(&self, slot: SlotId) -> Words {
        self.cells_of(slot).map(|cell| (self.peek)(self.state.cell(cell))).collect()
    }
}
