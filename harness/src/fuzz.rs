//! The bodies of the fuzz targets that run generated programs.
//!
//! The front of the input chooses the plan, and the rest chooses the schedule.

use std::sync::Arc;

use arbitrary::Unstructured;

use crate::audit::Case;
use crate::generate::{Config, Plan};
use crate::scheduler::{Bytes, Execution, execute};
use crate::search::{Failure, replay};
use crate::{Accessors, Options, Outcome, Subject};

/// Why an input is a crash.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Violation {
    /// A finding that the plan's hazards do not explain.
    #[error("unexplained finding: {}: {}", .0.failure.finding.kind, .0.failure.finding.message)]
    Unexplained(Box<Case>),
    /// The harness itself misbehaved on this plan.
    #[error("{1}")]
    Harness(Box<Plan>, String),
}

/// Runs a disciplined plan, in which any finding is the accessors' fault.
pub fn disciplined(bytes: &[u8], accessors: Arc<dyn Accessors>) -> Result<(), Violation> {
    run(bytes, &Config::disciplined().small(), accessors).map(drop)
}

/// Runs a wild plan. Its hazards must explain each finding, and its schedule must replay.
pub fn wild(bytes: &[u8], accessors: Arc<dyn Accessors>) -> Result<(), Violation> {
    let (plan, subject, first) = run(bytes, &Config::wild(), accessors)?;
    // The schedule goes through its text, as it does when a user replays it.
    let again = first.schedule.to_string().parse().ok().and_then(|text| replay(&subject, &text));
    let gist = |outcome: &Outcome| {
        let findings = outcome.findings.iter().map(|found| (found.kind, found.message.clone()));
        (findings.collect::<Vec<_>>(), outcome.output.clone())
    };
    let (before, after) = (gist(&first.outcome), again.map(|again| gist(&again.outcome)));
    if after.as_ref() == Some(&before) {
        return Ok(());
    }
    let message = format!("schedule {} gave {before:?}, and its replay {after:?}", first.schedule);
    Err(Violation::Harness(Box::new(plan), message))
}

fn run(
    bytes: &[u8],
    config: &Config,
    accessors: Arc<dyn Accessors>,
) -> Result<(Plan, Subject, Execution), Violation> {
    let mut rest = Unstructured::new(bytes);
    let plan = Plan::generate(&mut rest, config);
    let schedule = [rest.take_rest(), &short_bursts(bytes)].concat();
    let subject = Subject::new(plan.lower(), accessors);
    let execution = execute(&subject, &mut Bytes::new(&schedule), Options::default());
    let Outcome { findings, gaps, unsupported, .. } = &execution.outcome;

    let unexplained = findings.iter().filter(|finding| !plan.explains(finding.kind));
    if let Some(finding) = unexplained.min_by_key(|finding| finding.kind) {
        let failure = Failure { finding: finding.clone(), schedule: execution.schedule };
        return Err(Violation::Unexplained(Box::new(Case { plan, failure })));
    }
    let unsupported = unsupported.as_ref().map(ToString::to_string);
    match unsupported.or_else(|| gaps.first().map(ToString::to_string)) {
        Some(reason) => Err(Violation::Harness(Box::new(plan), reason)),
        None => Ok((plan, subject, execution)),
    }
}

/// Goes on from where the input's own schedule ends. Most inputs have little or none, and their
/// threads would otherwise run one after the other.
fn short_bursts(input: &[u8]) -> [u8; 48] {
    let seed = input.iter().fold(0, |seed: u64, &byte| seed.wrapping_mul(257) ^ u64::from(byte));
    let mut bursts = [0; 48];
    fastrand::Rng::with_seed(seed).fill(&mut bursts);
    bursts.map(|burst| burst & 0x3f)
}
