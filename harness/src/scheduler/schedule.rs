//! The record of who took each step, and its text.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

use super::Op;
use crate::engine::ThreadId;

/// Starts a schedule's text. The digit is the version of the format.
const WHOLE: &str = "s1";
/// The same, for an execution whose loops were clamped.
const CLAMPED: &str = "s1c";

/// Which thread took each step of an execution.
///
/// Its text, such as `s1-0:41.1:7.2:12.1:5.0:9-5f0c81d3`, lists threads with their numbers of steps,
/// and ends in a checksum of what those steps did. It needs no quoting in a shell.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Schedule {
    runs: Vec<Run>,
    steps: u32,
    clamp: bool,
    checksum: u32,
}

/// Consecutive steps of one thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Run {
    pub(crate) thread: ThreadId,
    pub(crate) steps: u32,
}

impl Schedule {
    pub(super) fn new(clamp: bool) -> Self {
        Self { runs: Vec::with_capacity(16), steps: 0, clamp, checksum: 0 }
    }

    pub(super) fn push(&mut self, thread: ThreadId, op: Op) {
        match self.runs.last_mut() {
            Some(run) if run.thread == thread => run.steps += 1,
            _ => self.runs.push(Run { thread, steps: 1 }),
        }
        self.steps += 1;
        // Spelled out, as a library's hash may change between versions and word sizes.
        self.checksum = (self.checksum.rotate_left(5) ^ op.digest()).wrapping_mul(0x9e37_79b9);
    }

    /// How often the running thread changes.
    pub fn switches(&self) -> usize {
        self.runs.len().saturating_sub(1)
    }

    /// How many steps all the threads take.
    pub fn steps(&self) -> usize {
        self.steps as usize
    }

    pub(crate) fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// The [`Options::clamp`](crate::Options::clamp) that it ran with.
    pub(crate) fn clamp(&self) -> bool {
        self.clamp
    }

    fn parse(text: &str) -> Option<Self> {
        let (version, runs, checksum) = text.split('-').collect_tuple()?;
        let clamp = match version {
            WHOLE => false,
            CLAMPED => true,
            _ => return None,
        };
        let run = |text: &str| {
            let (thread, steps) = text.split_once(':')?;
            Some(Run {
                thread: thread.parse().ok()?,
                steps: steps.parse().ok().filter(|&n| n > 0)?,
            })
        };
        let runs: Vec<_> = runs.split('.').map(run).collect::<Option<_>>()?;
        let steps = runs.iter().try_fold(0, |sum: u32, run| sum.checked_add(run.steps))?;
        Some(Self { runs, steps, clamp, checksum: u32::from_str_radix(checksum, 16).ok()? })
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let version = if self.clamp { CLAMPED } else { WHOLE };
        let runs = self
            .runs
            .iter()
            .format_with(".", |run, f| f(&format_args!("{}:{}", run.thread, run.steps)));
        write!(f, "{version}-{runs}-{:08x}", self.checksum)
    }
}

/// A text that is not a [`Schedule`] of this version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a schedule")]
pub struct MalformedSchedule;

impl FromStr for Schedule {
    type Err = MalformedSchedule;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::parse(text).ok_or(MalformedSchedule)
    }
}
