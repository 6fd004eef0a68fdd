//! Models that must fail: what `nonatomic` and `lazy` leave to the programmer.
#![allow(unsafe_code)]

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use locktwo_harness::Kind;
use locktwo_loom_tests::{Explorer, Failure, Loom, fail, join};
use locktwo_runtime::Transfer::Retain;
use locktwo_runtime::swift::{Computed, Lazy, Property};
use locktwo_runtime::{Atomicity, Platform, Primitives};

use crate::structs;
use crate::world::{OWN_STRIPES, World, X, world};

#[track_caller]
fn assert_fails(kind: Kind, model: impl Fn(&Loom) -> String + Send + Sync + 'static) {
    assert_eq!(Explorer::default().run(model), Err(Failure::Found(kind)));
}

#[track_caller]
fn assert_races(first: fn(&World), second: fn(&World)) {
    assert_fails(Kind::DataRace, move |loom| {
        world(loom, OWN_STRIPES, |w| {
            w.set(X, "A", Retain);
            join(|| first(w), || second(w));
            w.get(X)
        })
    });
}

fn nonatomic_get(w: &World) {
    // SAFETY: this races, but loom stops at the slot, before any freed object is touched.
    unsafe { w.owner.get_nonatomic(X) }.unwrap();
}

fn nonatomic_set(w: &World) {
    // SAFETY: as above.
    unsafe { w.owner.set_nonatomic(X, Some(&w.token("B")), Retain) }.unwrap();
}

fn store_strong(w: &World) {
    // SAFETY: as above.
    unsafe { w.owner.store_strong(X, Some(&w.token("B"))) }.unwrap();
}

#[test]
fn a_nonatomic_get_races_with_a_nonatomic_set() {
    assert_races(nonatomic_get, nonatomic_set);
}

#[test]
fn two_nonatomic_sets_race() {
    assert_races(nonatomic_set, nonatomic_set);
}

#[test]
fn a_nonatomic_get_races_with_an_atomic_set() {
    assert_races(nonatomic_get, |w| w.set(X, "B", Retain));
}

#[test]
fn assigning_the_ivar_races_with_an_atomic_get() {
    assert_races(store_strong, |w| drop(w.get(X)));
}

#[test]
fn a_nonatomic_struct_get_races_with_a_set() {
    assert_fails(Kind::DataRace, |loom| structs::set_against_get(loom, Atomicity::Nonatomic));
}

/// Two threads read a lazy property whose storage is 0 until it is initialised.
fn two_lazy_reads(load: impl Fn() -> usize + Sync, store: impl Fn(usize) + Sync) -> String {
    let has_run = AtomicBool::new(false);
    let storage = Computed::new(|| Some(load()).filter(|&it| it != 0), |it| store(it.unwrap_or(0)));
    let lazy =
        Lazy::new(storage, || if has_run.swap(true, Relaxed) { fail(Kind::DoubleInit) } else { 1 });
    format!("{:?}", join(|| lazy.get(), || lazy.get()))
}

#[test]
fn two_reads_of_a_lazy_property_race() {
    assert_fails(Kind::DataRace, |loom| {
        let word = loom.new_word(0);
        two_lazy_reads(|| loom.read(&word), |value| loom.write(&word, value))
    });
}

#[test]
fn a_lazy_initialiser_runs_twice_even_over_atomic_storage() {
    assert_fails(Kind::DoubleInit, |loom| {
        let word = loom.new_word(0);
        two_lazy_reads(|| loom.load(&word, Acquire), |value| loom.store(&word, value, Release))
    });
}
