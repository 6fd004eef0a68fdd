//! Holding two stripes. Each outcome lists the structs' values in the end.

use locktwo_loom_tests::{Loom, Production, RawLock, join};
use locktwo_runtime::Atomicity::Atomic;

use crate::assert_outcomes;
use crate::structs::{Structs, at};

fn opposite_copies<L: RawLock>(loom: &Loom<L>, a: usize, b: usize) -> String {
    let (s, a, b) = (Structs::new(loom), at(a, 1), at(b, 2));
    join(|| s.copy(&a, &b, Atomic), || s.copy(&b, &a, Atomic));
    s.values(&[&a, &b])
}

#[test]
fn opposite_copies_finish() {
    assert_outcomes(&["1 1", "2 2"], |loom: &Loom| opposite_copies(loom, 0x10, 0x20));
}

#[test]
fn opposite_copies_finish_on_the_production_lock() {
    assert_outcomes(&["1 1", "2 2"], |loom: &Loom<Production>| opposite_copies(loom, 0x10, 0x20));
}

#[test]
fn opposite_copies_finish_when_both_addresses_share_a_stripe() {
    assert_outcomes(&["1 1", "2 2"], |loom: &Loom| opposite_copies(loom, 0x10, 0x50));
}

#[test]
fn a_ring_of_three_copies_finishes() {
    // Each of the six orders gives one of these. None ends with three different values.
    assert_outcomes(&["1 1 1", "2 1 1", "2 2 2", "2 3 2", "3 3 1", "3 3 3"], |loom: &Loom| {
        let (s, a, b, c) = (Structs::new(loom), at(0x10, 1), at(0x20, 2), at(0x30, 3));
        let first_two = || join(|| s.copy(&a, &b, Atomic), || s.copy(&b, &c, Atomic));
        join(first_two, || s.copy(&c, &a, Atomic));
        s.values(&[&a, &b, &c])
    });
}

#[test]
fn a_struct_may_be_copied_onto_itself() {
    assert_outcomes(&["2 1", "2 2"], |loom: &Loom| {
        let (s, a, b, got) = (Structs::new(loom), at(0x10, 1), at(0x20, 2), at(0x00, 0));
        join(|| (s.copy(&a, &a, Atomic), s.copy(&got, &a, Atomic)), || s.copy(&a, &b, Atomic));
        s.values(&[&a, &got])
    });
}

#[test]
fn copies_finish_when_the_addresses_are_in_the_reverse_order_of_their_stripes() {
    // `b` lies between the others, on stripe 2, and they are both on stripe 1. Locking in the
    // order of the addresses would take 1 then 2 in one thread, and 2 then 1 in the other.
    assert_outcomes(&["2 3 3", "3 3 3"], |loom: &Loom| {
        let (s, a, b, c) = (Structs::new(loom), at(0x10, 1), at(0x20, 2), at(0x50, 3));
        join(|| s.copy(&a, &b, Atomic), || s.copy(&b, &c, Atomic));
        s.values(&[&a, &b, &c])
    });
}

#[test]
fn a_pair_excludes_a_single_lock_on_either_of_its_stripes() {
    assert_outcomes(&["12 12", "2 12"], |loom: &Loom| {
        let (s, a, b) = (Structs::new(loom), at(0x10, 1), at(0x20, 2));
        join(|| s.copy(&a, &b, Atomic), || (s.add_ten(&a), s.add_ten(&b)));
        s.values(&[&a, &b])
    });
}
