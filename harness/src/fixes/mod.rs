//! Tries small edits on a program that fails, and searches each edited program again.

mod edit;
mod suspects;

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use itertools::Itertools;

use crate::program::{Atomicity, Language, Name, Program, Semantics};
use crate::search::{self, Budget};
use crate::{Accessors, Finding, Gap, Kind, Subject};
pub use edit::Change;
use edit::Site;

/// One change to one property. It displays as advice.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edit {
    /// The property, such as `Session.token`.
    pub property: Name,
    /// What is done to it.
    pub change: Change,
    language: Language,
}

impl fmt::Display for Edit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let property = &self.property;
        match (self.change, self.language) {
            (Change::Atomic | Change::Keep(_), _) => write!(f, "make {property} {}", self.change),
            (Change::Accessors, _) => write!(f, "use the accessors of {property}, not its ivar"),
            (Change::Lock, Language::Swift) => {
                write!(f, "hold a lock (NSRecursiveLock) around each get and set of {property}")
            }
            (Change::Lock, Language::ObjC) => {
                write!(f, "hold a lock (@synchronized) in the accessors of {property}")
            }
            (Change::Lock, Language::ObjCManual) => write!(
                f,
                "hold a lock (@synchronized) in the accessors of {property}, \
                 with the getter's retain and autorelease under it"
            ),
            (Change::ReadOnce, _) => {
                write!(f, "read {property} once into a local, then test and use the local")
            }
            (Change::WeakCapture, _) => {
                write!(f, "have the block in {property} capture a weak reference to its owner")
            }
        }
    }
}

/// Some edits, and how the program came out with them all. It displays as advice.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trial {
    /// What was changed.
    pub edits: Vec<Edit>,
    /// What the edited program still fails with, worst first.
    pub findings: Vec<Finding>,
    /// Why its search was no proof.
    pub gaps: BTreeSet<Gap>,
}

impl Trial {
    /// Whether every interleaving of the edited program was covered, and none failed.
    pub fn is_safe(&self) -> bool {
        self.findings.is_empty() && self.gaps.is_empty()
    }
}

impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.edits.iter().format(", and "))
    }
}

/// What [`advise`] learned.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Advice {
    /// Every fix that was tried, the smallest first. Offer only those that are safe.
    pub trials: Vec<Trial>,
    /// The properties involved that are atomic already.
    pub already_atomic: Vec<Name>,
}

/// Tries fixes for `findings`, which came from `programs`. A fix must hold in each of them.
///
/// Each trial may use half of the time that is left, so a slow one cannot starve the rest.
pub fn advise(
    programs: &[Program],
    accessors: &Arc<dyn Accessors>,
    findings: &[Finding],
    budget: &Budget,
) -> Advice {
    let Some(program) = programs.first() else { return Advice::default() };
    let lab = Lab { programs, accessors, budget };
    let mut advice = Advice::default();
    let mut partial_fixes = Vec::new();

    for (name, site) in suspects::of(program, findings) {
        let (language, property) = (program[site.class].language, site.property(program));
        if property.atomicity == Atomicity::Atomic && site.has_synthesized_accessor(program) {
            advice.already_atomic.push(name.clone());
        }
        let own = |finding: &Finding| finding.property.as_ref() == Some(&name);
        let leaks = findings.iter().all(|finding| finding.kind == Kind::Leak);

        // Changes that leave none of this property's findings, and cause no new kind of finding.
        let mut enough: Vec<Vec<Edit>> = Vec::new();
        for changes in candidates(property.semantics, leaks) {
            let edit = |&change| Edit { property: name.clone(), change, language };
            let edits = changes.iter().map(edit).collect_vec();
            if enough.iter().flatten().any(|edit| edits.contains(edit)) {
                continue;
            }
            let Some(trial) = lab.run(edits) else { continue };
            let another_s = |left: &Finding| {
                !own(left) && findings.iter().any(|found| found.key() == left.key())
            };
            let helped = trial.findings.is_empty() || findings.iter().any(own);
            if helped && trial.findings.iter().all(another_s) {
                enough.push(trial.edits.clone());
            }
            advice.trials.push(trial);
        }
        partial_fixes.extend(enough.into_iter().next());
    }

    // With several broken properties, no one edit makes the whole program safe.
    if partial_fixes.len() > 1 && !advice.trials.iter().any(|trial| trial.findings.is_empty()) {
        advice.trials.extend(lab.run(partial_fixes.concat()));
    }
    advice
}

/// What to try on a property, the smallest first.
///
/// Only a cycle calls for making an owning property weak. It would end a race as well, but by
/// losing the value.
fn candidates(semantics: Semantics, leaks: bool) -> Vec<&'static [Change]> {
    use Change::{Accessors, Atomic, Keep, Lock, ReadOnce, WeakCapture};
    const WEAK: &[Change] = &[Keep(Semantics::Weak)];
    const STRONG: &[Change] = &[Keep(Semantics::Strong)];
    const COPY: &[Change] = &[Keep(Semantics::Copy)];

    let ownership: &[&[Change]] = match semantics {
        Semantics::Strong | Semantics::Copy if leaks => &[WEAK, &[WeakCapture]],
        Semantics::Strong => &[COPY],
        Semantics::Copy | Semantics::Weak => &[STRONG],
        Semantics::Assign | Semantics::Unowned => &[WEAK, STRONG],
    };
    let rest: &[&[Change]] = &[
        &[Accessors],
        &[ReadOnce],
        &[Lock],
        &[Atomic, Accessors],
        &[Atomic, ReadOnce],
        &[Lock, Accessors],
        &[Lock, ReadOnce],
    ];
    [&[&[Atomic][..]], ownership, rest].concat()
}

struct Lab<'a> {
    programs: &'a [Program],
    accessors: &'a Arc<dyn Accessors>,
    budget: &'a Budget,
}

impl Lab<'_> {
    /// Makes the edits and searches. `None` if one does not apply, or the result cannot run.
    fn run(&self, edits: Vec<Edit>) -> Option<Trial> {
        let budget = self.budget.half();
        let mut trial = Trial { edits, findings: Vec::new(), gaps: BTreeSet::new() };
        for mut program in self.programs.iter().cloned() {
            // The lock goes on last, so that other edits still see which functions are accessors.
            for edit in trial.edits.iter().sorted_by_key(|edit| edit.change == Change::Lock) {
                let site = Site::named(&program, &edit.property)?;
                edit.change.apply(&mut program, site).then_some(())?;
            }
            let report =
                search::check(&Subject::new(program, self.accessors.clone()), &budget).ok()?;
            trial.findings.extend(report.failures.into_iter().map(|failure| failure.finding));
            trial.gaps.extend(report.gaps);
        }
        trial.findings.sort_by_key(Finding::key);
        Some(trial)
    }
}
