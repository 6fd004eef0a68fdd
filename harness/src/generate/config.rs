//! The limits within which the generator makes plans.

use std::ops::RangeInclusive;

use enumset::{EnumSet, EnumSetType};

use crate::EntryPoint;

/// Something that a plan may use. Each plan turns on a random subset of those that it is allowed.
#[derive(Debug, Hash, EnumSetType)]
#[non_exhaustive]
pub enum Feature {
    /// Synthesized accessors, besides direct calls of the entry points.
    Synthesized,
    /// Direct calls of the entry points.
    DirectCalls,
    /// Accesses that go through no entry point: ivars, nonatomic getters, numbers, `assign`.
    BareAccess,
    /// Nonatomic properties and calls.
    Nonatomic,
    /// Setters that copy.
    Copying,
    /// `objc_setProperty` making a mutable copy.
    MutableCopying,
    /// A `dealloc` that uses the host's properties.
    DeallocHook,
    /// Copy methods that do.
    CopyHook,
    /// Sets of a value that a slot may hold already.
    SelfAssignment,
    /// Strings and arrays as values, besides tokens.
    Foundation,
    /// Offset 0, which is the class.
    ClassSlot,
    /// Copies from one slot straight to another.
    SlotToSlot,
    /// Objective-C without ARC.
    Manual,
    /// Swift.
    Swift,
}

/// What the generator may make. Start from a constructor, and change fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// Whether plans may have [hazards](super::Plan::hazards).
    pub wild: bool,
    /// The entry points that may be called, directly or by a synthesized accessor.
    pub entry_points: EnumSet<EntryPoint>,
    /// What else may be used.
    pub features: EnumSet<Feature>,
    /// How many threads, up to 8.
    pub threads: RangeInclusive<usize>,
    /// The most steps in a thread.
    pub steps: usize,
    /// The most slots, up to 8.
    pub slots: usize,
    /// The most stripes.
    pub stripes: u16,
    /// The largest struct, in bytes.
    pub struct_size: u32,
    /// Whether programs end by printing what their gets saw.
    pub prints: bool,
}

impl Config {
    /// Objective-C plans that are safe on a correct runtime.
    pub fn disciplined() -> Self {
        Self {
            wild: false,
            entry_points: EnumSet::all(),
            features: !(Feature::Manual | Feature::Swift),
            threads: 1..=4,
            steps: 3,
            slots: 4,
            stripes: 64,
            struct_size: 5 * 4096,
            prints: false,
        }
    }

    /// Plans in every dialect, where anything goes, and which print what they see.
    pub fn wild() -> Self {
        Self { wild: true, features: EnumSet::all(), prints: true, ..Self::disciplined() }
    }

    /// The same, cut down to what a fuzzer can run many thousand times a second.
    #[must_use]
    pub fn small(self) -> Self {
        Self { threads: 1..=3, steps: 2, slots: 3, stripes: 8, ..self }
    }

    /// The same, cut down until every interleaving can be tried, and printing what it sees.
    #[must_use]
    pub fn tiny(self) -> Self {
        Self { threads: 2..=2, steps: 2, slots: 2, stripes: 2, prints: true, ..self }
    }
}
