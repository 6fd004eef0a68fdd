//! All that the threads of one execution share, but for the words of memory.

use locktwo_runtime::Id;
use rustc_hash::FxHashMap;

use super::Outcome;
use super::layout::VariableId;
use super::object::Object;
use super::sync::{Gate, GateId, Owner, Strand};
use super::words::{Interner, object_number};
use crate::engine::{Cell, LockId, ThreadId};
use crate::oracles::history::{Call, SlotId};
use crate::oracles::races::{Clock, Location};
use crate::program::{Name, Span};
use crate::{Finding, Gap};

/// The [`Step::Write`](crate::engine::Step::Write) of every print.
pub(crate) const OUTPUT: u32 = 0;

#[derive(Default)]
pub(crate) struct State {
    pub(crate) objects: Vec<Object>,
    /// How many objects of each class there have been.
    pub(crate) census: Vec<(Name, u32)>,
    pub(crate) cells: Vec<CellState>,
    /// What [`Step::Read`](crate::engine::Step::Read) and `Step::Write` number.
    pub(crate) resources: Vec<Location>,
    pub(crate) interner: Interner,
    pub(crate) stripes: FxHashMap<LockId, Stripe>,
    pub(crate) gates: Vec<Gate>,
    /// Gates that are made on first use, such as an object's monitor.
    pub(crate) implicit_gates: FxHashMap<Owner, GateId>,
    pub(crate) threads: Vec<Strand>,
    /// What the threads that idle for good still hold.
    pub(crate) roots: Vec<Id>,
    pub(crate) history: Vec<Call>,
    pub(crate) outcome: Outcome,
    /// Findings that rest on the program's values, and so count only if none was guessed.
    pub(crate) tentative: Vec<Finding>,
    /// Where a value was first guessed.
    pub(crate) guessed: Option<Span>,
    pub(crate) has_exited: bool,
    /// Whether the last printed line has yet to end.
    pub(crate) is_mid_line: bool,
}

/// What the machine knows about a [`Cell`].
#[derive(Debug)]
pub(crate) struct CellState {
    pub(crate) address: usize,
    /// Its object, or nil on the stack.
    pub(crate) owner: Id,
    /// The ivar, global or local that it is part of, and that variable's first cell.
    pub(crate) variable: VariableId,
    pub(crate) slot: SlotId,
    pub(crate) is_reference: bool,
    pub(crate) location: Location,
    /// For a weak variable of Swift's, its uses as the program wrote them.
    pub(crate) weak_uses: Option<Box<Location>>,
    /// What the last release store knew.
    pub(crate) released: Option<Box<Clock>>,
    /// It is a struct's field that has been assigned by itself.
    pub(crate) is_loose: bool,
    /// An entry point has used its slot.
    pub(crate) is_audited: bool,
    /// Its lazy initialiser has begun.
    pub(crate) is_initialising: bool,
}

/// A stripe lock that has been used.
#[derive(Debug, Default)]
pub(crate) struct Stripe {
    pub(crate) holder: Option<ThreadId>,
    /// The slot that it was last taken for.
    pub(crate) guarded: Option<SlotId>,
    pub(crate) clock: Clock,
}

impl State {
    pub(crate) fn new() -> Self {
        let mut state = Self {
            objects: Vec::with_capacity(16),
            census: Vec::new(),
            cells: Vec::with_capacity(16),
            resources: vec![Location::default()],
            interner: Interner::default(),
            stripes: FxHashMap::default(),
            gates: Vec::new(),
            implicit_gates: FxHashMap::default(),
            threads: Vec::with_capacity(5),
            roots: Vec::new(),
            history: Vec::with_capacity(16),
            outcome: Outcome::default(),
            tentative: Vec::new(),
            guessed: None,
            has_exited: false,
            is_mid_line: false,
        };
        state.add_main_thread();
        state
    }

    /// `None` for a wild pointer or a constant.
    pub(crate) fn object(&self, id: Id) -> Option<&Object> {
        self.objects.get(object_number(id)?)
    }

    pub(crate) fn object_mut(&mut self, id: Id) -> Option<&mut Object> {
        self.objects.get_mut(object_number(id)?)
    }

    pub(crate) fn cell(&self, index: u32) -> Cell {
        // An empty struct has no cell of its own.
        Cell { index, address: self.cells.get(index as usize).map_or(0, |cell| cell.address) }
    }

    pub(crate) fn new_resource(&mut self) -> u32 {
        self.resources.push(Location::default());
        self.resources.len() as u32 - 1
    }

    pub(crate) fn add_finding(&mut self, finding: Finding) {
        let findings = &mut self.outcome.findings;
        if !findings.iter().any(|known| known.key() == finding.key()) {
            findings.push(finding);
        }
    }

    pub(crate) fn add_gap(&mut self, gap: Gap) {
        if !self.outcome.gaps.contains(&gap) {
            self.outcome.gaps.push(gap);
        }
    }
}
