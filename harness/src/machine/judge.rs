//! Puts a finished execution before the oracles, and words what they find.

use itertools::Itertools;
use locktwo_runtime::Id;
use smallvec::SmallVec;

use super::eval::Source;
use super::layout::VariableId;
use super::memory::slots_of;
use super::names::{Names, thread_name};
use super::object::{Body, GLOBALS};
use super::state::{CellState, State};
use super::sync::{Awaited, GateKind, Status, Strand};
use super::words::{object_id, object_number};
use super::{Outcome, Subject};
use crate::engine::{Cell, ThreadId};
use crate::oracles::history::{self, Call, Effect, SlotId, Start, Words};
use crate::oracles::linearizability::{self, Rules};
use crate::oracles::{deadlock, leaks, tears};
use crate::program::{Ownership, Span, Type};
use crate::{Finding, Gap, Kind};

pub(super) fn judge(subject: &Subject, mut state: State, peek: &dyn Fn(Cell) -> usize) -> Outcome {
    let is_complete =
        state.threads.iter().all(|thread| matches!(thread.status, Status::Done | Status::Idle));
    let mut history = std::mem::take(&mut state.history);
    let judge = Judge { names: Names { subject, state: &state }, subject, state: &state, peek };
    let mut findings = judge.values(&mut history, is_complete);
    if !is_complete {
        findings.extend(judge.deadlock());
    } else if !state.has_guessed {
        findings.extend(judge.leaks());
    }
    if !state.has_guessed {
        findings.append(&mut state.tentative);
    }
    findings.into_iter().for_each(|finding| state.add_finding(finding));
    state.outcome.findings.sort_by_key(Finding::key);
    state.outcome.is_abandoned =
        state.threads.iter().any(|thread| matches!(thread.status, Status::Spinning(..)))
            && state.outcome.findings.iter().all(|finding| finding.kind != Kind::Deadlock);
    state.outcome
}

struct Judge<'a> {
    names: Names<'a>,
    subject: &'a Subject,
    state: &'a State,
    peek: &'a dyn Fn(Cell) -> usize,
}

/// A thread that cannot go on.
struct Stuck {
    span: Span,
    slot: Option<SlotId>,
    /// Such as `waits for property stripe 3`.
    what: String,
    /// Whom it waits for, as far as anyone can know.
    holders: Vec<ThreadId>,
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

    /// Torn reads, and then wrong values where nothing else accounts for them.
    fn values(&self, history: &mut Vec<Call>, is_complete: bool) -> Vec<Finding> {
        let (cells, mut findings) = (&self.state.cells, Vec::new());
        let ended = history.len();
        for mut group in history::groups(history) {
            let slots: SmallVec<[SlotId; 2]> =
                group.iter().map(|&index| history[index].slot).dedup().sorted().dedup().collect();
            let sources = group.iter().filter_map(|&index| match history[index].effect {
                Effect::CopyFrom(source) => Some(source),
                _ => None,
            });
            let involved: SmallVec<[SlotId; 4]> = slots.iter().copied().chain(sources).collect();
            let any_cell = |test: fn(&CellState) -> bool| {
                involved
                    .iter()
                    .flat_map(|&slot| self.cells_of(slot))
                    .any(|cell| test(&cells[cell as usize]))
            };
            if matches!(self.type_of(slots[0]), Type::Struct(_)) {
                let is_loose =
                    |slot: SlotId, position: usize| cells[slot as usize + position].is_loose;
                let torn = tears::torn_reads(group.iter().map(|&index| &history[index]), is_loose);
                if !torn.is_empty() {
                    let torn = torn.into_iter().unique_by(|call| (call.slot, call.span));
                    findings.extend(torn.map(|call| {
                        self.misread(Kind::TornRead, call, "a mix of different writes")
                    }));
                    continue;
                }
            }
            let is_transparent = self.subject.accessors.is_transparent();
            let is_excused = any_cell(|cell| cell.is_loose)
                || (is_transparent && any_cell(|cell| cell.location.raced));
            if !is_complete || is_excused || !any_cell(|cell| cell.is_audited) {
                continue;
            }
            // What is left in each slot is one more read, which catches a set that nobody reads.
            for &slot in &slots {
                let last = &history[*group
                    .iter()
                    .rfind(|&&index| history[index].slot == slot)
                    .unwrap_or(&group[0])];
                let (effect, events) =
                    (Effect::Read(self.last_words(slot)), self.state.outcome.trace.len());
                let call = Call {
                    slot,
                    effect,
                    start: Start { ended, clock: None },
                    events,
                    ..last.clone()
                };
                group.push(history.len());
                history.push(call);
            }
            let is_weak = self.subject.program[cells[slots[0] as usize].variable].ownership
                == Ownership::Weak;
            let has_vanished = |call: usize, word: usize| {
                is_weak
                    && self
                        .state
                        .object(Id(word))
                        .and_then(|object| object.died)
                        .is_some_and(|died| died <= call)
            };
            let read = linearizability::unexplained_read(
                history,
                &group,
                &Rules { real_time: !is_transparent, has_vanished },
            );
            findings.extend(read.map(|call| {
                self.misread(Kind::WrongValue, call, "which no order of the calls explains")
            }));
        }
        findings
    }

    fn misread(&self, kind: Kind, call: &Call, why: &str) -> Finding {
        let value = match &call.effect {
            Effect::Read(words) => self.names.words(self.type_of(call.slot), words),
            _ => String::new(),
        };
        let verb = if call.start.clock.is_none() { "ends up holding" } else { "is read as" };
        let message = format!("{} {verb} {value}, {why}", self.names.slot(call.slot));
        let finding = self.finding(kind, message, call.span, Some(call.slot));
        let thread = call.start.clock.is_some().then_some(call.thread);
        Finding { events: call.events, thread, ..finding }
    }

    /// Why a thread cannot go on. `None` if it could.
    fn stuck(&self, status: &Status) -> Option<Stuck> {
        let state = self.state;
        match *status {
            Status::Waiting(Awaited::Stripe(lock, slot), span) => {
                let place = slot
                    .map(|slot| format!(" (for {})", self.names.slot(slot)))
                    .unwrap_or_default();
                let what = format!("waits for {}{place}", self.subject.lock_name(lock));
                Some(Stuck { span, slot, what, holders: vec![state.stripes.get(&lock)?.holder?] })
            }
            Status::Waiting(Awaited::Gate(id, turn), span) if state[id].done() < turn => {
                let earlier = state[id].holders.iter().filter(|&&(ticket, _)| ticket < turn);
                let verb = if matches!(state[id].kind, GateKind::Semaphore(_) | GateKind::Condition)
                {
                    "waits on"
                } else {
                    "waits for"
                };
                let what = format!("{verb} {}", self.names.gate(id));
                Some(Stuck {
                    span,
                    slot: None,
                    what,
                    holders: earlier.map(|&(_, thread)| thread).collect(),
                })
            }
            Status::Spinning(ref reads, span) => {
                let has_changed = |&(source, version): &(Source, u32)| {
                    match source {
                    Source::Cell(cell) => state.cells[cell as usize].location.writes != version,
                    Source::Resource(resource) => state.resources[resource as usize].writes != version,
                    Source::Counter(gate) => state[gate].done() != version,
                    Source::Gate(gate) => (state.threads.iter())
                        .any(|it| matches!(it.status, Status::Waiting(Awaited::Gate(other, _), _) if other == gate)),
                }
                };
                let what = "loops until something changes, and nothing will".into();
                (!reads.iter().any(has_changed)).then_some(Stuck {
                    span,
                    slot: None,
                    what,
                    holders: Vec::new(),
                })
            }
            _ => None,
        }
    }

    fn deadlock(&self) -> Option<Finding> {
        let stuck =
            self.state.threads.iter().map(|thread| self.stuck(&thread.status)).collect_vec();
        let waits_for =
            stuck.iter().map(|it| it.as_ref().map(|it| it.holders.clone()).unwrap_or_default());
        let cycle = deadlock::wait_cycle(&waits_for.collect_vec());
        let (message, threads) = match &cycle {
            Some(cycle) => {
                let names = cycle.iter().sorted().map(|&thread| thread_name(thread)).join(" and ");
                (
                    format!(
                        "{names} {}",
                        if cycle.len() == 1 { "waits for itself" } else { "wait for each other" }
                    ),
                    cycle.clone(),
                )
            }
            None => {
                // A thread that stopped early, or a call that was assumed away, might have helped.
                let is_settled = |(thread, stuck): (&Strand, &Option<Stuck>)| {
                    stuck.is_some() || matches!(thread.status, Status::Done | Status::Idle)
                };
                let is_assumed =
                    self.state.outcome.gaps.iter().any(|gap| matches!(gap, Gap::Assumed(..)));
                if self.state.has_guessed
                    || is_assumed
                    || !self.state.threads.iter().zip(&stuck).all(is_settled)
                {
                    return None;
                }
                // Those that wait for nobody in particular are the cause.
                let threads = stuck.iter().positions(Option::is_some);
                (
                    "no thread can go on".into(),
                    threads
                        .sorted_by_key(|&it| stuck[it].as_ref().map(|it| it.holders.len()))
                        .collect(),
                )
            }
        };
        let waits = threads
            .iter()
            .filter_map(|&thread| Some((thread, stuck[thread].as_ref()?)))
            .collect_vec();
        let details = waits.iter().enumerate().map(|(position, &(thread, wait))| {
            let holder = if cycle.is_some() {
                Some(threads[(position + 1) % threads.len()])
            } else {
                wait.holders.first().copied()
            };
            let holder = holder
                .map(|holder| format!(", held by {}", thread_name(holder)))
                .unwrap_or_default();
            format!("{} {}{}{holder}", thread_name(thread), wait.what, self.names.at(wait.span))
        });
        let slot = waits
            .iter()
            .filter_map(|(_, wait)| wait.slot)
            .min_by_key(|&slot| self.names.label(slot));
        let span = if cycle.is_some() {
            waits.iter().map(|(_, wait)| wait.span).min()?
        } else {
            waits.first()?.1.span
        };
        Some(Finding {
            details: details.collect(),
            ..self.finding(Kind::Deadlock, message, span, slot)
        })
    }

    /// The live objects that `id` refers to, each with its slot, if it has one.
    fn references(&self, id: Id, ownerships: &[Ownership]) -> Vec<(usize, Option<SlotId>)> {
        let (program, mut references) = (&self.subject.program, Vec::new());
        let Some(object) = self.state.object(id).filter(|object| object.died.is_none()) else {
            return references;
        };
        let slots = slots_of(self.subject, self.state, id)
            .filter(|slot| ownerships.contains(&program[slot.variable].ownership));
        let stored = slots.map(|slot| {
            let mut words = self.last_words(slot.cell.index).into_iter();
            (
                self.state.interner.decode(program, &program[slot.variable].ty, &mut words),
                Some(slot.cell.index),
            )
        });
        for (value, slot) in stored.chain(object.held().into_iter().map(|value| (value, None))) {
            value.references(program, &mut |id| {
                let is_alive = self.state.object(id).is_some_and(|object| object.died.is_none());
                references
                    .extend(object_number(id).filter(|_| is_alive).map(|number| (number, slot)));
            });
        }
        references
    }

    fn leaks(&self) -> Vec<Finding> {
        let objects = &self.state.objects;
        let graph = |ownerships: &[Ownership]| {
            let edges = |number| {
                self.references(object_id(number), ownerships)
                    .into_iter()
                    .map(|(to, _)| to)
                    .collect_vec()
            };
            (0..objects.len()).map(edges).collect_vec()
        };
        // An unmodelled call's result is anyone's to release.
        let is_lost = |number: usize| {
            objects[number].died.is_none() && !matches!(objects[number].body, Body::Opaque)
        };
        let roots = self
            .state
            .roots
            .iter()
            .filter(|&&id| self.state.object(id).is_some())
            .chain([&GLOBALS]);
        let mut is_reached = vec![false; objects.len()];
        let reaches = graph(&[Ownership::Strong, Ownership::Unretained]);
        leaks::mark(&reaches, roots.filter_map(|&id| object_number(id)), &mut is_reached);

        let mut lost = (0..objects.len())
            .filter(|&number| !is_reached[number] && is_lost(number))
            .collect_vec();
        if lost.is_empty() {
            return Vec::new();
        }
        lost.sort_by_key(|&number| {
            let object = &objects[number];
            (!matches!(object.body, Body::Instance(_)), object.allocated, object.address)
        });
        let causes = leaks::causes(&graph(&[Ownership::Strong]), &lost);
        causes.into_iter().rev().map(|leak| self.leak(&leak)).collect()
    }

    fn leak(&self, leak: &leaks::Leak) -> Finding {
        let (object, name) =
            (&self.state.objects[leak.object], |number: usize| self.state.objects[number].name());
        let edges = leak.cycle.iter().circular_tuple_windows().map(|(&from, &to)| {
            let references = self.references(object_id(from), &[Ownership::Strong]);
            (
                from,
                references.into_iter().find(|&(other, _)| other == to).and_then(|(_, slot)| slot),
                to,
            )
        });
        let edges = edges.collect_vec();
        let is_property = |slot: &SlotId| {
            !matches!(self.state.cells[*slot as usize].variable, VariableId::Local(..))
        };
        let details =
            edges.iter().map(|&(from, slot, to)| match (slot, &self.state.objects[from].body) {
                (Some(slot), _) => format!("{} holds {}", self.names.slot(slot), name(to)),
                (None, Body::Block(_)) => format!("{} captures {}", name(from), name(to)),
                (None, _) => format!("{} contains {}", name(from), name(to)),
            });
        let message = if leak.cycle.is_empty() {
            format!(
                "{} is never deallocated: nothing refers to it, and its count is {}",
                object.name(),
                object.count
            )
        } else {
            let path =
                leak.cycle.iter().chain([&leak.object]).map(|&number| name(number)).join(" -> ");
            format!("{} is kept alive by a cycle: {path}", object.name())
        };
        let slot = edges.iter().filter_map(|&(_, slot, _)| slot).find(is_property).or(object.home);
        let finding = self.finding(Kind::Leak, message, object.allocated, slot);
        Finding { object: Some(object.name()), details: details.collect(), ..finding }
    }
}
