//! Findings about objects that were never deallocated.

use itertools::Itertools;
use locktwo_runtime::Id;

use super::Judge;
use crate::machine::layout::VariableId;
use crate::machine::memory::slots_of;
use crate::machine::object::{Body, GLOBALS};
use crate::machine::words::{object_id, object_number};
use crate::oracles::history::SlotId;
use crate::oracles::leaks;
use crate::program::Ownership;
use crate::{Finding, Kind};

impl Judge<'_> {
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

    pub(super) fn leaks(&self) -> Vec<Finding> {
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
        let is_lost = |number: usize| match objects[number].body {
            // An unmodelled call's result is anyone's to release.
            Body::Opaque => false,
            // A group or a queue that no variable ever held only served to start the threads.
            Body::Gate(_) if objects[number].home.is_none() => false,
            _ => objects[number].died.is_none(),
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
