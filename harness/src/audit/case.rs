//! A failing plan, and how it is made small.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use itertools::Itertools;

use super::sample;
use crate::generate::{Config, Holds, Plan};
use crate::search::{self, Budget, Failure};
use crate::shrink::reduce;
use crate::{Accessors, Kind, Subject};

/// Random schedules tried on a smaller plan. They find most failures sooner than a search does.
const SAMPLES: usize = 24;
/// The executions allowed to the search that follows. It is a count, so that shrinking repeats.
const SEARCHED: u64 = 400;

/// A plan that fails.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Case {
    /// The program.
    pub plan: Plan,
    /// The finding, and a schedule of the lowered plan that gives it.
    pub failure: Failure,
}

impl Case {
    /// Reduces the plan and then the switches, keeping the kind of finding.
    #[must_use]
    pub fn shrink(self, accessors: &Arc<dyn Accessors>) -> Self {
        self.shrink_within(accessors, &Config::wild(), &AtomicBool::new(false))
    }

    /// The same, keeping to `config`'s entry points, until it is interrupted.
    pub(super) fn shrink_within(
        self,
        accessors: &Arc<dyn Accessors>,
        config: &Config,
        interrupt: &AtomicBool,
    ) -> Self {
        let Self { plan, mut failure } = self;
        let kind = failure.finding.kind;
        let subject = |plan: &Plan| Subject::new(plan.lower(), accessors.clone());
        let plan = reduce(plan, |plan| {
            !interrupt.load(Relaxed)
                && plan.entry_points().flatten().all(|entry| config.entry_points.contains(entry))
                && find(&subject(plan), kind).map(|found| failure = found).is_some()
        });
        Self { failure: search::fewest_switches(&subject(&plan), failure), plan }
    }

    /// Equal for two shrunk cases that most likely show one bug: the same kind of finding, with
    /// the same tables of locks in play.
    pub(super) fn signature(&self) -> (Kind, Vec<u8>) {
        // Other slots may be there only to move an address onto the right stripe.
        let blamed = self.failure.finding.property.as_ref().and_then(|name| {
            let name = name.strip_prefix("Host.")?;
            (0..self.plan.slots.len()).find(|&slot| Plan::slot_name(slot) == name)
        });
        let slots = match blamed {
            Some(slot) => vec![self.plan.slots[slot].holds],
            None => self.plan.used_slots().map(|slot| slot.holds).collect(),
        };
        let tables = slots.into_iter().map(|holds| match holds {
            Holds::Struct => 1,
            Holds::CppObject => 2,
            Holds::Weak => 3,
            _ => 0,
        });
        (self.failure.finding.kind, tables.sorted().dedup().collect())
    }
}

fn find(subject: &Subject, kind: Kind) -> Option<Failure> {
    let sampled = sample(subject, 0).take(SAMPLES).find_map(|execution| {
        let finding = execution.outcome.findings.into_iter().find(|found| found.kind == kind)?;
        Some(Failure { finding, schedule: execution.schedule })
    });
    sampled.or_else(|| {
        let report =
            search::check(subject, &Budget { executions: Some(SEARCHED), ..Budget::default() });
        report.ok()?.failures.into_iter().find(|failure| failure.finding.kind == kind)
    })
}
