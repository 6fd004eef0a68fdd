//! Puts the question: searches or replays a program, or each of its properties, then tries fixes.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use anyhow::bail;
use itertools::Itertools;
use locktwo_harness::fixes::{self, Advice, Trial};
use locktwo_harness::probe::{self, Obstacle, Race, Target};
use locktwo_harness::program::{Program, Span};
use locktwo_harness::scheduler::Schedule;
use locktwo_harness::search::{self, Budget, Report, Verdict};
use locktwo_harness::{Accessors, Finding, Gap, Subject};

use crate::report::{Cast, Listing, Story};
use crate::terminal::Located;

/// A program, and the means to search it.
pub(super) struct Inquiry<'a> {
    pub(super) program: &'a Program,
    pub(super) listing: &'a Listing<'a>,
    pub(super) accessors: Arc<dyn Accessors>,
    /// Whether the accessors are wrong on purpose, so that it is not the program that needs a fix.
    pub(super) has_fault: bool,
    pub(super) budget: Budget,
}

/// All that `check` learned.
pub(super) struct Answer<'a> {
    /// One for a program with an entry point, and otherwise one for each property.
    pub(super) cases: Vec<Case<'a>>,
    pub(super) method: Method,
}

/// How the interleavings were chosen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Method {
    Searched,
    Replayed,
    /// A schedule was given, but did not fit.
    SearchedAfresh,
}

/// The results for the whole program, or for one property's made-up threads.
#[derive(Default)]
pub(super) struct Case<'a> {
    pub(super) target: Option<Target<'a>>,
    /// Distinct, worst first.
    pub(super) failures: Vec<Failure>,
    /// Why finding nothing would prove nothing.
    pub(super) reasons: BTreeSet<(Option<Span>, String)>,
    pub(super) outputs: BTreeSet<Vec<String>>,
    pub(super) outputs_truncated: bool,
    pub(super) executions: u64,
    pub(super) advice: Advice,
    /// Why some fixes may not have been tried.
    advice_gap: Option<Gap>,
}

/// A finding, and what brings it about.
pub(super) struct Failure {
    pub(super) finding: Finding,
    race: Option<Race>,
    schedule: Schedule,
}

impl<'a> Inquiry<'a> {
    pub(super) fn answer(&self, schedule: Option<&str>) -> anyhow::Result<Answer<'a>> {
        let mut answer = match schedule.map(|schedule| self.replay(schedule)) {
            Some(Some(case)) => Answer { cases: vec![case], method: Method::Replayed },
            Some(None) => Answer { cases: self.search()?, method: Method::SearchedAfresh },
            None => Answer { cases: self.search()?, method: Method::Searched },
        };
        for case in answer.cases.iter_mut().filter(|case| !case.failures.is_empty()) {
            if self.has_fault {
                break;
            }
            case.advice_gap = self.spent();
            if case.advice_gap.is_some() {
                continue;
            }
            let programs = match case.target {
                Some(target) => target.races().iter().map(|&race| target.program(race)).collect(),
                None => vec![self.program.clone()],
            };
            let failures = case.failures.iter().map(|Failure { finding, schedule, .. }| {
                search::Failure { finding: finding.clone(), schedule: schedule.clone() }
            });
            let failures = failures.collect_vec();
            case.advice = fixes::advise(&programs, &self.accessors, &failures, &self.budget);
            case.advice_gap = self.spent();
        }
        Ok(answer)
    }

    /// Runs `failure` again, to tell how it came about.
    pub(super) fn story(&self, case: &Case, failure: &Failure) -> Story {
        self.retrace(case, failure).unwrap_or_else(|| Story::untraced(&failure.finding))
    }

    fn retrace(&self, case: &Case, failure: &Failure) -> Option<Story> {
        let made_up = case.target.zip(failure.race);
        let subject = self.subject(made_up);
        let outcome = search::replay(&subject, &failure.schedule)?.outcome;
        let same =
            |finding: &Finding| case.attribute(finding.clone()).key() == failure.finding.key();
        let finding = outcome.findings.iter().find(|finding| same(finding))?;
        let cast = made_up.map_or(Cast::Written, |(target, race)| Cast::MadeUp {
            span: target.property().span,
            sets: race.sets(),
        });
        let mut story = Story::tell(finding, &outcome.trace, subject.program(), self.listing, cast);
        story.property = failure.finding.property.as_ref().map(ToString::to_string);
        Some(story)
    }

    fn subject(&self, made_up: Option<(Target, Race)>) -> Subject {
        let program =
            made_up.map_or_else(|| self.program.clone(), |(target, race)| target.program(race));
        Subject::new(program, Arc::clone(&self.accessors))
    }

    fn search(&self) -> anyhow::Result<Vec<Case<'a>>> {
        if self.program.main.is_some() {
            let report = search::check(&self.subject(None), &self.budget).map_err(|error| {
                let span = error.span;
                let place = self.listing.file(span).map(|file| format!("{file}:{}: ", span.line));
                let excerpt = self.listing.excerpt(&[(span, String::new())]);
                Located { message: format!("{}{error}", place.unwrap_or_default()), excerpt }
            })?;
            let mut case = Case::default();
            case.add(None, report);
            return Ok(vec![case]);
        }
        let targets = probe::targets(self.program).collect_vec();
        if targets.is_empty() {
            let files = self.program.files.join(", ");
            bail!(
                "{files}: nothing to check: no entry point, and no property that threads could share"
            );
        }
        let last = targets.len() - 1;
        let probe = |(index, target)| {
            // One slow property must not starve the rest.
            self.probe(
                target,
                &if index == last { self.budget.clone() } else { self.budget.half() },
            )
        };
        Ok(targets.into_iter().enumerate().map(probe).collect())
    }

    fn probe(&self, target: Target<'a>, budget: &Budget) -> Case<'a> {
        let mut case = Case { target: Some(target), ..Case::default() };
        if let Some(gap) = self.spent() {
            case.reasons.insert((None, gap.to_string()));
            return case;
        }
        match target.check(&self.accessors, budget) {
            Ok(reports) => {
                reports.into_iter().for_each(|(race, report)| case.add(Some(race), report))
            }
            Err(obstacle) => {
                let span = match &obstacle {
                    Obstacle::Unsupported(unsupported) => Some(unsupported.span),
                    Obstacle::Refused(finding) => Some(finding.span),
                    _ => None,
                };
                case.reasons.insert((span, obstacle.to_string()));
            }
        }
        case
    }

    /// Why no more work may start.
    fn spent(&self) -> Option<Gap> {
        if self.budget.interrupt.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            return Some(Gap::Interrupted);
        }
        self.budget.deadline.filter(|&deadline| Instant::now() >= deadline).map(|_| Gap::OutOfTime)
    }

    /// The one execution that `text` names, if it still fits. See [`Case::schedule`].
    fn replay(&self, text: &str) -> Option<Case<'a>> {
        let (made_up, schedule) = if self.program.main.is_some() {
            (None, text)
        } else {
            let (name, race, schedule) = text.splitn(3, '/').collect_tuple()?;
            let race = race.parse().ok()?;
            let fits = |target: &Target| target.name() == name && target.races().contains(&race);
            (Some((probe::targets(self.program).find(fits)?, race)), schedule)
        };
        let schedule: Schedule = schedule.parse().ok()?;
        let outcome = search::replay(&self.subject(made_up), &schedule)?.outcome;
        if outcome.unsupported.is_some() {
            return None;
        }

        let (target, race) = made_up.unzip();
        let mut case = Case { target, executions: 1, ..Case::default() };
        case.outputs.insert(outcome.output);
        case.reasons.insert((None, "only the given schedule was run".into()));
        case.add_gaps(outcome.gaps);
        case.add_failures(
            race,
            outcome.findings.into_iter().map(|finding| (finding, schedule.clone())),
        );
        Some(case)
    }
}

impl Answer<'_> {
    pub(super) fn verdict(&self) -> Verdict {
        let any = |verdict| self.cases.iter().any(|case| case.verdict() == verdict);
        [Verdict::Unsafe, Verdict::Inconclusive]
            .into_iter()
            .find(|&verdict| any(verdict))
            .unwrap_or(Verdict::Safe)
    }

    pub(super) fn executions(&self) -> u64 {
        self.cases.iter().map(|case| case.executions).sum()
    }

    /// Every failure, worst first.
    pub(super) fn failures(&self) -> Vec<(&Case<'_>, &Failure)> {
        let all = self
            .cases
            .iter()
            .flat_map(|case| case.failures.iter().map(move |failure| (case, failure)));
        all.sorted_by_key(|(_, failure)| failure.finding.kind).collect()
    }

    pub(super) fn note(&self) -> Option<String> {
        (self.method == Method::SearchedAfresh)
            .then(|| "the schedule no longer fits this program, so it was searched afresh".into())
    }
}

impl Case<'_> {
    pub(super) fn verdict(&self) -> Verdict {
        match (self.failures.is_empty(), self.reasons.is_empty()) {
            (false, _) => Verdict::Unsafe,
            (true, false) => Verdict::Inconclusive,
            (true, true) => Verdict::Safe,
        }
    }

    /// What `--schedule` takes. For made-up threads it starts with the property and the race.
    pub(super) fn schedule(&self, failure: &Failure) -> String {
        match self.target.zip(failure.race) {
            Some((target, race)) => format!("{}/{race}/{}", target.name(), failure.schedule),
            None => failure.schedule.to_string(),
        }
    }

    /// The fixes with which it came out safe.
    pub(super) fn fixes(&self) -> Vec<String> {
        self.advice.trials.iter().filter(|trial| trial.is_safe()).map(ToString::to_string).collect()
    }

    /// The fixes with which nothing was found, each with a reason why that is no proof.
    pub(super) fn unproved_fixes(&self) -> impl Iterator<Item = (&Trial, &Gap)> {
        let quiet = self.advice.trials.iter().filter(|trial| trial.findings.is_empty());
        quiet.filter_map(|trial| Some((trial, trial.gaps.first()?)))
    }

    /// What does not mend it.
    pub(super) fn warnings(&self) -> Vec<String> {
        let trials = &self.advice.trials;
        let is_hopeless = !trials.is_empty() && trials.iter().all(|it| !it.findings.is_empty());
        let hopeless =
            is_hopeless.then(|| format!("no small fix is safe ({} tried)", trials.len()));
        let cut_short =
            self.advice_gap.as_ref().map(|gap| format!("not every fix was tried: {gap}"));
        let atomic = self.advice.beyond_atomic.iter().map(ToString::to_string);
        atomic.chain(cut_short.or(hopeless)).collect()
    }

    /// Made-up threads blame the property that they race, whatever storage lies behind it.
    fn attribute(&self, mut finding: Finding) -> Finding {
        finding.property = self.target.map(|target| target.name()).or(finding.property);
        finding
    }

    fn add(&mut self, race: Option<Race>, report: Report) {
        self.executions += report.executions;
        self.outputs.extend(report.outputs);
        self.outputs_truncated |= report.outputs_truncated;
        self.add_gaps(report.gaps);
        self.add_failures(
            race,
            report.failures.into_iter().map(|failure| (failure.finding, failure.schedule)),
        );
    }

    fn add_gaps(&mut self, gaps: impl IntoIterator<Item = Gap>) {
        self.reasons.extend(gaps.into_iter().map(|gap| (gap.span(), gap.to_string())));
    }

    fn add_failures(
        &mut self,
        race: Option<Race>,
        found: impl Iterator<Item = (Finding, Schedule)>,
    ) {
        for (finding, schedule) in found {
            self.failures.push(Failure { finding: self.attribute(finding), race, schedule });
        }
        self.failures.sort_by_key(|failure| failure.finding.key());
        self.failures.dedup_by_key(|failure| failure.finding.key());
    }
}
