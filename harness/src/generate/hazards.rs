//! Tells from a plan alone what may go wrong in it on a correct runtime.

use enumset::{EnumSet, EnumSetType};

use super::access::Access;
use super::{Dialect, Holds, Op, Plan, Route, Value};
use crate::Kind;

/// A way in which a plan itself, and not the runtime, may be at fault.
#[derive(Debug, Hash, PartialOrd, Ord, EnumSetType)]
#[non_exhaustive]
pub enum Hazard {
    /// Threads race on a slot that holds an object.
    ObjectRace,
    /// Threads race on a struct or a C++ object.
    StructRace,
    /// Threads race on a number.
    NumberRace,
    /// Threads race on one of Swift's weak references.
    WeakRace,
    /// Threads race on a lazy property.
    LazyRace,
    /// An object is used through a reference that does not keep it alive.
    Dangling,
    /// A retain has no release.
    ExtraRetain,
    /// A release has no retain.
    ExtraRelease,
}

impl Hazard {
    /// Whether this hazard can lead to a finding of `kind`.
    pub fn explains(self, kind: Kind) -> bool {
        // A weak store of a dead object traps.
        let dead_object = matches!(kind, Kind::UseAfterRelease | Kind::OverRelease | Kind::Trap);
        match self {
            Self::ObjectRace => dead_object || matches!(kind, Kind::DataRace | Kind::Leak),
            Self::StructRace => matches!(kind, Kind::DataRace | Kind::TornRead),
            Self::NumberRace | Self::WeakRace => kind == Kind::DataRace,
            Self::LazyRace => kind == Kind::DoubleInit || Self::ObjectRace.explains(kind),
            // An `assign` property does not order its object's making before its use.
            Self::Dangling => dead_object || kind == Kind::DataRace,
            Self::ExtraRelease => dead_object,
            Self::ExtraRetain => kind == Kind::Leak,
        }
    }
}

/// Who runs a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Actor {
    /// The main thread, while no other runs.
    Alone,
    Thread(usize),
    /// Whichever thread deallocates or copies a re-entrant token.
    Hook,
}

/// How one slot has been used. The masks have a bit for each thread.
#[derive(Clone, Copy, Debug, Default)]
struct Uses {
    readers: u8,
    writers: u8,
    unlocked_readers: u8,
    unlocked_writers: u8,
    /// Threads that hold its object without owning it, however they got it.
    borrowers: u8,
    /// A set is handed its object by a caller that does not own it.
    lent: bool,
    read: bool,
    given_mortal: bool,
    written_by_hook: bool,
}

/// Whether a thread in `these` and a different one in `those` can be picked.
fn apart(these: u8, those: u8) -> bool {
    these != 0 && those != 0 && (these | those).count_ones() > 1
}

impl Uses {
    fn hazards(&self, holds: Holds) -> EnumSet<Hazard> {
        let mut hazards = EnumSet::new();
        if apart(self.unlocked_writers, self.readers | self.writers)
            || apart(self.unlocked_readers, self.writers)
        {
            hazards |= match holds {
                Holds::Struct | Holds::CppObject => Hazard::StructRace,
                Holds::Number => Hazard::NumberRace,
                Holds::Weak => Hazard::WeakRace,
                Holds::Lazy => Hazard::LazyRace,
                _ => Hazard::ObjectRace,
            };
        }
        if apart(self.borrowers, self.writers)
            || (self.lent && self.written_by_hook)
            || (holds == Holds::Unretained && self.read && self.given_mortal)
        {
            hazards |= Hazard::Dangling;
        }
        hazards
    }
}

/// The hazards of the steps seen so far. Adding a step never takes one away.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ledger {
    slots: [Uses; Plan::MAX_SLOTS],
    pub(super) hazards: EnumSet<Hazard>,
}

impl Ledger {
    /// Whether any set has stored in `slot` what could be deallocated.
    pub(super) fn was_given_mortal(&self, slot: usize) -> bool {
        self.slots[slot].given_mortal
    }

    pub(super) fn add(&mut self, plan: &Plan, actor: Actor, op: Op) {
        let threads = match actor {
            Actor::Alone => 0,
            Actor::Thread(thread) => 1 << thread,
            Actor::Hook => ((1_u16 << plan.threads.len()) - 1) as u8,
        };
        match op {
            Op::Retain(_) => self.hazards |= Hazard::ExtraRetain,
            Op::Release(_) => self.hazards |= Hazard::ExtraRelease,
            Op::Set(slot, _, value) => {
                self.slots[slot].given_mortal |= !matches!(value, Value::Nil | Value::Constant);
                if let Value::Borrowed(_) = value {
                    self.slots[slot].borrowers |= threads;
                    self.slots[slot].lent = true;
                }
            }
            _ => {}
        }
        for access in op.accesses() {
            let holds = plan.slots[access.slot].holds;
            // Swift makes no property atomic, not even a weak one.
            let is_atomic = plan.dialect != Dialect::Swift && plan.flags(access).atomic;
            let unlocked = if is_atomic { 0 } else { threads };
            let uses = &mut self.slots[access.slot];
            if access.writes || holds == Holds::Lazy {
                uses.writers |= threads;
                uses.unlocked_writers |= unlocked;
                uses.written_by_hook |= actor == Actor::Hook;
            }
            if !access.writes {
                uses.readers |= threads;
                uses.unlocked_readers |= unlocked;
                uses.read = true;
                uses.lent |= matches!(op, Op::Set(..)) && !plan.result_is_held(access);
            }
            self.hazards |= uses.hazards(holds);
        }
    }
}

impl Plan {
    /// What the plan itself may do wrong. With none it is *disciplined*: any finding is the
    /// runtime's fault.
    pub fn hazards(&self) -> EnumSet<Hazard> {
        let threads = self.threads.iter().enumerate().map(|(id, ops)| (Actor::Thread(id), ops));
        let others = [
            (Actor::Alone, &self.setup),
            (Actor::Alone, &self.closing),
            (Actor::Hook, &self.on_dealloc),
            (Actor::Hook, &self.on_copy),
        ];
        let mut ledger = Ledger::default();
        for (actor, ops) in threads.chain(others) {
            ops.iter().for_each(|&op| ledger.add(self, actor, op));
        }
        ledger.hazards
    }

    /// Whether one of the plan's hazards can lead to a finding of `kind`.
    pub fn explains(&self, kind: Kind) -> bool {
        self.hazards().iter().any(|hazard| hazard.explains(kind))
    }

    /// Whether the object that a get returns lives to the end of the statement, come what may.
    fn result_is_held(&self, get: Access) -> bool {
        get.route != Route::Ivar && (self.dialect != Dialect::Manual || self.flags(get).atomic)
    }
}
