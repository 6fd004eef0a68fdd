//! What the audit and its worker say to each other, a line of JSON at a time.
//!
//! Both ends are one executable, and nothing is stored, so the format has no version.

use std::path::PathBuf;
use std::time::Duration;

use locktwo_harness::{Finding, Kind};
use serde::{Deserialize, Serialize};

use super::case::{CallId, Case, Point, Schedule};
use super::entry::{Entries, Entry, Family};
use super::layout::Group;

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Request {
    /// Load the library. This comes first.
    Load,
    Ask(Question),
    /// Find addresses that share a lock, within this time.
    FindStripes(Family, Duration),
    Run {
        /// `None` is the same as the last time.
        case: Option<Box<Case>>,
        schedule: Schedule,
        /// A call whose instructions are wanted.
        trace: Option<CallId>,
        /// How much time of their own the threads get before they count as stuck.
        patience: Duration,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Reply {
    Loaded(Exports),
    /// The library cannot be audited, or the worker has a fault of its own.
    Refused(String),
    /// `None` if the call never returned.
    Answer(Option<String>),
    Stripes {
        groups: Vec<Group>,
        /// Whether a call never returned. Its two addresses are then the only group.
        stuck: bool,
    },
    Ran(Run),
    /// The last words of a worker that got a fatal signal.
    Crashed {
        signal: i32,
        during: Option<Entry>,
    },
}

/// What a library offers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Exports {
    /// The entry points to audit.
    pub(super) entries: Entries,
    /// Those of a runtime beneath it, in families that it replaces.
    pub(super) replaced: Entries,
    /// Whether it has autorelease pools of its own.
    pub(super) has_pools: bool,
    /// The files to link against: the library, and then any runtime beneath it.
    pub(super) files: Vec<PathBuf>,
}

/// The ways in which correct runtimes differ. Each displays as the heading of its answer.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, strum::Display, strum::EnumIter)]
pub(super) enum Question {
    #[strum(serialize = "shouldCopy 1 sends")]
    Copy,
    #[strum(serialize = "shouldCopy 2 sends")]
    MutableCopy,
    #[strum(serialize = "setting the stored value sends")]
    SelfAssignment,
    #[strum(serialize = "the atomic getter sends")]
    AtomicGetter,
    #[strum(serialize = "the nonatomic getter sends")]
    NonatomicGetter,
    #[strum(serialize = "offset 0")]
    OffsetZero,
    #[strum(serialize = "a nil receiver")]
    NilReceiver,
    #[strum(serialize = "a getter inside its own retain")]
    Recursion,
}

/// One execution.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Run {
    pub(super) failure: Option<Failure>,
    /// Every call, with the number of callbacks that it made.
    pub(super) calls: Vec<(CallId, usize)>,
    /// The instructions of the traced call, in the order in which it first reached them.
    pub(super) instructions: Vec<i32>,
    /// Those of the schedule's pauses that were reached.
    pub(super) pauses: Vec<Point>,
    /// Whether a call came from a hook, inside another.
    pub(super) reentered: bool,
    /// Whether two threads were in the library at once. For a hammer, on two processors.
    pub(super) overlapped: bool,
}

/// The first thing to go wrong in an execution.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Failure {
    pub(super) finding: Finding,
    /// The entry points that may be to blame.
    pub(super) suspects: Entries,
    /// For a deadlock, how it came about.
    pub(super) knot: Option<Knot>,
}

/// The shapes of deadlock, each a different bug.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Knot {
    /// An accessor was called from inside another.
    Reentry,
    /// One thread waits, with no other in the library.
    Alone,
    /// Several wait for one another.
    Crossed,
}

impl Failure {
    /// What shrinking must keep, or it would slide to another bug.
    pub(super) fn shape(&self) -> (Kind, Option<Knot>) {
        (self.finding.kind, self.knot)
    }

    /// Whether it is a hang or a crash.
    pub(super) fn ends_the_worker(&self) -> bool {
        matches!(self.finding.kind, Kind::Deadlock | Kind::Trap)
    }

    /// Clears the general getter and setter, which nearly every program calls, if there is another
    /// suspect. Otherwise one faulty setter would hide the next.
    pub(super) fn narrow(mut self) -> Self {
        let is_special = |entry: &Entry| !matches!(entry, Entry::Get | Entry::Set);
        if self.knot.is_none() && self.suspects.0.iter().any(is_special) {
            self.suspects.0.retain(is_special);
        }
        self
    }

    /// Whether a maintainer would most likely fix both with one change.
    pub(super) fn resembles(&self, other: &Self) -> bool {
        self.shape() == other.shape() && self.suspects.meets(&other.suspects)
    }
}
