//! Drives a search: clamped loops before whole ones, and few detours before many.

use std::collections::BTreeMap;

use super::switches::obscurity;
use super::tree::Tree;
use super::{Budget, Failure, Report, fewest_switches};
use crate::engine::ThreadId;
use crate::program::{Name, Span};
use crate::scheduler::{self, Execution, Turn};
use crate::{Gap, Kind, Options, Subject, Unsupported};

/// How many more steps to spend after the latest new finding, or on loops too long to finish.
/// Counting steps and not time keeps the report the same on every machine.
const PATIENCE: u64 = 1_000_000;
/// Bounds on detours rise only while a pass takes fewer executions than this. Each pass repeats the
/// one before, so beyond that it is better to start on the proof.
const SMALL_PASS: u64 = 1_000;
/// Whole loops with more branches than this in one execution get only [`PATIENCE`].
const HOPELESS_DEPTH: usize = 64;
/// The most bytes of outputs to keep.
const OUTPUT_BYTES: usize = 16 << 20;

/// An exhaustive strategy. It lives for many executions, which the [`Tree`] leads through.
pub(super) trait Explorer: Default {
    /// The most detours in the first pass.
    const FIRST_BOUND: usize;

    /// Picks the thread for the next step. `None` abandons the execution.
    fn choose(&mut self, turn: &Turn, tree: &mut Tree) -> Option<ThreadId>;

    /// Ends an execution, and gets ready for the next.
    fn conclude(&mut self) -> Lesson;
}

/// What an execution showed about the search itself.
pub(super) enum Lesson {
    None,
    /// The choices from this step on were made on a false hope, and must be made again.
    Rewind(u32),
    /// The execution was too large to analyse.
    TooLarge,
}

pub(super) fn search<E: Explorer>(
    subject: &Subject,
    budget: &Budget,
) -> Result<Report, Unsupported> {
    let mut search = Search::new(subject, budget);
    search.stage::<E>(Loops::Clamped)?;
    if search.report.gaps.iter().any(is_clamp) {
        search.unclamp::<E>()?;
    }
    let Search { report, failures, .. } = search;
    let failures = failures.into_values().map(|failure| fewest_switches(subject, failure));
    Ok(Report { failures: failures.collect(), ..report })
}

fn is_clamp(gap: &Gap) -> bool {
    matches!(gap, Gap::Clamped(..))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Loops {
    Clamped,
    Whole,
}

/// Why a stage ended early.
enum Stop {
    Gap(Gap),
    Unsupported(Unsupported),
}

struct Search<'a> {
    subject: &'a Subject,
    budget: &'a Budget,
    report: Report,
    failures: BTreeMap<(Kind, Option<Name>, Span), Failure>,
    /// How many more steps may be taken, once that is limited.
    patience: Option<u64>,
    output_bytes: usize,
}

impl<'a> Search<'a> {
    fn new(subject: &'a Subject, budget: &'a Budget) -> Self {
        let (report, failures) = Default::default();
        Self { subject, budget, report, failures, patience: None, output_bytes: 0 }
    }

    /// Searches again with whole loops. If that ends, it is the answer. If not, it adds its
    /// findings to those of the clamped search.
    fn unclamp<E: Explorer>(&mut self) -> Result<(), Unsupported> {
        let clamped_gaps = std::mem::take(&mut self.report.gaps);
        let clamped_failures = std::mem::take(&mut self.failures);
        self.patience = self.patience.map(|_| PATIENCE);
        if self.stage::<E>(Loops::Whole)? {
            return Ok(());
        }
        // That the clamp was needed says it better than the limit that the whole loops ran into.
        self.report.gaps.retain(|gap| !matches!(gap, Gap::Limit(_) | Gap::OutOfExecutions));
        self.report.gaps.extend(clamped_gaps);
        // Theirs are the shorter stories.
        self.failures.extend(clamped_failures);
        Ok(())
    }

    /// Tells whether it got to the end.
    fn stage<E: Explorer>(&mut self, loops: Loops) -> Result<bool, Unsupported> {
        match self.passes::<E>(loops) {
            Ok(()) => Ok(true),
            Err(Stop::Unsupported(unsupported)) => Err(unsupported),
            Err(Stop::Gap(gap)) => {
                self.report.gaps.insert(gap);
                Ok(false)
            }
        }
    }

    /// Only a pass that the bound did not prune proves anything.
    fn passes<E: Explorer>(&mut self, loops: Loops) -> Result<(), Stop> {
        let (mut explorer, mut bound) = (E::default(), E::FIRST_BOUND);
        loop {
            let before = self.report.executions;
            let mut tree = Tree::new(bound);
            while self.execution(&mut explorer, &mut tree, loops)? {}
            if !tree.was_pruned() {
                return Ok(());
            }
            let is_small = self.report.executions - before < SMALL_PASS;
            bound = if is_small { bound.saturating_mul(2) } else { usize::MAX };
        }
    }

    /// Runs the tree's path, moves it on, and tells whether there is more to do.
    fn execution(
        &mut self,
        explorer: &mut impl Explorer,
        tree: &mut Tree,
        loops: Loops,
    ) -> Result<bool, Stop> {
        if self.patience == Some(0) {
            return Err(Stop::Gap(Gap::OutOfExecutions));
        }
        self.budget.spend(self.report.executions).map_err(Stop::Gap)?;
        self.report.executions += 1;

        let options = Options { trace: false, clamp: loops == Loops::Clamped };
        let run = scheduler::run(self.subject, options, |turn| explorer.choose(turn, tree));
        let steps = run.as_ref().map_or_else(|run| run.steps, |run| run.schedule.steps());
        if loops == Loops::Whole && tree.depth() > HOPELESS_DEPTH {
            self.patience.get_or_insert(PATIENCE);
        }
        self.patience = self.patience.map(|left| left.saturating_sub(steps as u64));
        if let Ok(execution) = run {
            self.absorb(execution, loops)?;
        }
        match explorer.conclude() {
            Lesson::TooLarge => {
                Err(Stop::Gap(Gap::Limit("threads that a search can keep in order")))
            }
            _ if tree.is_retracing() => Err(Stop::Gap(Gap::Unrepeatable)),
            Lesson::Rewind(step) => {
                tree.rewind(step);
                Ok(true)
            }
            Lesson::None => Ok(tree.advance()),
        }
    }

    fn absorb(
        &mut self,
        Execution { outcome, schedule }: Execution,
        loops: Loops,
    ) -> Result<(), Stop> {
        if let Some(unsupported) = outcome.unsupported {
            return Err(Stop::Unsupported(unsupported));
        }
        self.report.coverage += &outcome.coverage;
        for finding in outcome.findings {
            let known = self.failures.get(&finding.key());
            if known.is_none() {
                self.patience = Some(PATIENCE);
            }
            if known.is_none_or(|known| {
                obscurity(&finding, &schedule) < obscurity(&known.finding, &known.schedule)
            }) {
                self.failures
                    .insert(finding.key(), Failure { finding, schedule: schedule.clone() });
            }
        }
        let limit = outcome.gaps.iter().find(|gap| matches!(gap, Gap::Limit(_))).cloned();
        // What an execution prints when it is cut short is not an output of the program.
        if limit.is_none() && !outcome.is_partial && !outcome.gaps.iter().any(is_clamp) {
            self.keep_output(outcome.output);
        }
        self.report.gaps.extend(outcome.gaps);
        match limit {
            // There can be no proof now, and the clamped search has looked for failures.
            Some(limit) if loops == Loops::Whole => return Err(Stop::Gap(limit)),
            Some(_) => _ = self.patience.get_or_insert(10 * PATIENCE),
            None => {}
        }
        Ok(())
    }

    fn keep_output(&mut self, output: Vec<String>) {
        let outputs = &mut self.report.outputs;
        if outputs.contains(&output) {
            return;
        }
        self.output_bytes +=
            output.iter().map(|line| size_of::<String>() + line.len()).sum::<usize>();
        if self.output_bytes <= OUTPUT_BYTES {
            outputs.insert(output);
        } else {
            self.report.outputs_truncated = true;
        }
    }
}
