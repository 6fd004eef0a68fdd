//! What a search learned.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::scheduler::Schedule;
use crate::{Coverage, Finding, Gap};

/// The result of a search.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// Distinct by [`Finding::key`], worst first.
    pub failures: Vec<Failure>,
    /// Each distinct sequence of printed lines.
    pub outputs: BTreeSet<Vec<String>>,
    /// Whether there were more outputs than the 16 MiB that are kept.
    pub outputs_truncated: bool,
    /// Why finding nothing more proves nothing. Empty if every interleaving was covered.
    pub gaps: BTreeSet<Gap>,
    /// How many executions were started.
    pub executions: u64,
    /// What they exercised.
    pub coverage: Coverage,
}

impl Report {
    /// The answer in one word.
    pub fn verdict(&self) -> Verdict {
        match (self.failures.is_empty(), self.gaps.is_empty()) {
            (false, _) => Verdict::Unsafe,
            (true, false) => Verdict::Inconclusive,
            (true, true) => Verdict::Safe,
        }
    }
}

/// A finding, and a schedule that brings it about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// What goes wrong.
    pub finding: Finding,
    /// What [`replay`](super::replay) takes.
    pub schedule: Schedule,
}

/// Whether a program can fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    /// Every interleaving was covered, nothing was assumed, and none fails.
    Safe,
    /// Some interleaving fails.
    Unsafe,
    /// None was seen to fail, but the search has gaps.
    Inconclusive,
}
