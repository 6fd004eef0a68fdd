//! Struct and C++ object copies, which must never tear.

use locktwo_harness::Kind;
use locktwo_loom_tests::{Loom, Production, RawLock, Word, fail, join};
use locktwo_runtime::{Atomicity, Platform, Primitives, Runtime};

use crate::world::OWN_STRIPES;
use crate::{assert_outcomes, assert_outcomes_of, within};

/// Structs of two words, both of which hold the same number unless it is torn.
pub(crate) struct Structs<'a, L> {
    loom: &'a Loom<L>,
    runtime: Runtime<L>,
}

pub(crate) type Struct = [Word; 2];

/// A struct at `address`. There are four stripes, of 16 bytes each.
pub(crate) fn at(address: usize, value: usize) -> Struct {
    [0, 8].map(|offset| Word::new(address + offset, value))
}

fn whole([first, second]: [usize; 2]) -> usize {
    if first == second { first } else { fail(Kind::TornRead) }
}

impl<'a, L: RawLock> Structs<'a, L> {
    pub(crate) fn new(loom: &'a Loom<L>) -> Self {
        Self { loom, runtime: Runtime::new(OWN_STRIPES, || loom.new_lock()) }
    }

    /// `objc_copyStruct`.
    pub(crate) fn copy(&self, to: &Struct, from: &Struct, atomicity: Atomicity) {
        let [destination, source] = [to, from].map(|it| self.loom.address(&it[0]));
        self.runtime
            .copy_struct(self.loom, destination, source, atomicity, || self.memmove(to, from));
    }

    /// `objc_copyCppObjectAtomic`.
    fn copy_cpp_object(&self, to: &Struct, from: &Struct) {
        let [destination, source] = [to, from].map(|it| self.loom.address(&it[0]));
        self.runtime.copy_cpp_object(self.loom, destination, source, || self.memmove(to, from));
    }

    /// Adds 10 to a struct under its stripe alone, as `objc_setPropertyStruct` locks it.
    pub(crate) fn add_ten(&self, to: &Struct) {
        let _stripe = self.runtime.struct_locks().lock(self.loom, self.loom.address(&to[0]));
        to.iter().for_each(|word| self.loom.write(word, self.loom.read(word) + 10));
    }

    /// The values of structs that no other thread is using.
    pub(crate) fn values(&self, structs: &[&Struct]) -> String {
        let value =
            |it: &&Struct| whole(it.each_ref().map(|word| self.loom.read(word))).to_string();
        structs.iter().map(value).collect::<Vec<_>>().join(" ")
    }

    fn memmove(&self, to: &Struct, from: &Struct) {
        to.iter().zip(from).for_each(|(to, from)| self.loom.write(to, self.loom.read(from)));
    }
}

impl Structs<'_, Production> {
    fn stripe(&self, of: &Struct) -> &Production {
        self.runtime.struct_locks().get(self.loom.address(&of[0]))
    }

    /// The typed API's optimistic read.
    fn get(&self, from: &Struct) -> usize {
        let mut words = [0; 2];
        self.stripe(from).get_struct(self.loom, from, &mut words);
        whole(words)
    }

    fn set(&self, to: &Struct, value: usize) {
        self.stripe(to).set_struct(self.loom, to, [value; 2]);
    }

    fn assign(&self, to: &Struct, from: &Struct) {
        self.stripe(to).assign_struct(self.loom, to, self.stripe(from), from);
    }
}

/// A setter and a getter of one ivar, each with a struct on its own stack. Returns what was got.
pub(crate) fn set_against_get(loom: &Loom, atomicity: Atomicity) -> String {
    let (s, ivar, new, got) = (Structs::new(loom), at(0x10, 1), at(0x20, 2), at(0x00, 0));
    join(|| s.copy(&ivar, &new, atomicity), || s.copy(&got, &ivar, atomicity));
    s.values(&[&got])
}

#[test]
fn an_atomic_struct_get_never_tears() {
    assert_outcomes(&["1", "2"], |loom| set_against_get(loom, Atomicity::Atomic));
}

#[test]
fn two_atomic_struct_sets_never_mix() {
    assert_outcomes(&["2", "3"], |loom: &Loom| {
        let (s, ivar, a, b) = (Structs::new(loom), at(0x10, 1), at(0x20, 2), at(0x00, 3));
        join(|| s.copy(&ivar, &a, Atomicity::Atomic), || s.copy(&ivar, &b, Atomicity::Atomic));
        s.values(&[&ivar])
    });
}

#[test]
fn a_cpp_object_get_never_tears() {
    assert_outcomes(&["1", "2"], |loom: &Loom| {
        let (s, ivar, new, got) = (Structs::new(loom), at(0x10, 1), at(0x20, 2), at(0x00, 0));
        join(|| s.copy_cpp_object(&ivar, &new), || s.copy_cpp_object(&got, &ivar));
        s.values(&[&got])
    });
}

#[test]
fn opposite_cpp_object_copies_finish_whole() {
    assert_outcomes(&["1 1", "2 2"], |loom: &Loom| {
        let (s, a, b) = (Structs::new(loom), at(0x10, 1), at(0x20, 2));
        join(|| s.copy_cpp_object(&a, &b), || s.copy_cpp_object(&b, &a));
        s.values(&[&a, &b])
    });
}

/// Returns what the read saw.
pub(crate) fn optimistic_read_against_set(loom: &Loom<Production>) -> String {
    let (s, ivar) = (Structs::new(loom), at(0x10, 1));
    join(|| s.get(&ivar), || s.set(&ivar, 2)).0.to_string()
}

#[test]
fn an_optimistic_read_never_tears_during_a_set() {
    assert_outcomes(&["1", "2"], optimistic_read_against_set);
}

#[test]
fn an_optimistic_read_never_tears_during_a_two_lock_copy() {
    assert_outcomes(&["1", "2"], |loom| {
        let (s, a, b) = (Structs::new(loom), at(0x10, 1), at(0x20, 2));
        join(|| s.get(&a), || s.assign(&a, &b)).0.to_string()
    });
}

#[test]
#[cfg_attr(not(loom), ignore = "slow: build with --cfg loom")]
fn an_optimistic_read_never_tears_during_a_set_and_a_copy_within_4_preemptions() {
    assert_outcomes_of(within(4), &["1", "2", "3"], |loom| {
        let (s, a, b) = (Structs::new(loom), at(0x10, 1), at(0x20, 3));
        join(|| s.get(&a), || (s.set(&a, 2), s.assign(&a, &b))).0.to_string()
    });
}

#[test]
#[cfg_attr(not(loom), ignore = "slow: build with --cfg loom")]
fn optimistic_reads_of_two_structs_may_both_miss_a_set_within_3_preemptions() {
    // Each thread sets one struct and gets the other. A getter that locked could not give "1 1".
    assert_outcomes_of(within(3), &["1 1", "1 2", "2 1", "2 2"], |loom| {
        let (s, a, b) = (Structs::new(loom), at(0x10, 1), at(0x20, 1));
        let set_then_get = |ours, theirs| (s.set(ours, 2), s.get(theirs)).1;
        let (first, second) = join(|| set_then_get(&a, &b), || set_then_get(&b, &a));
        format!("{first} {second}")
    });
}

#[test]
fn a_two_lock_copy_never_reads_half_a_set() {
    assert_outcomes(&["2", "3"], |loom| {
        let (s, a, b) = (Structs::new(loom), at(0x10, 1), at(0x20, 2));
        join(|| s.assign(&a, &b), || s.set(&b, 3));
        s.get(&a).to_string()
    });
}
