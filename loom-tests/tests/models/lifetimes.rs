//! The last release, against other threads' uses and against weak references.

use std::sync::{Arc, OnceLock};

use locktwo_loom_tests::{Loom, join};
use locktwo_runtime::Transfer::Retain;
use locktwo_runtime::heap::{Contents, Mutability, Strong, Weak};

use crate::world::{ONE_STRIPE, OWN_STRIPES, WEAK, World, X, name, world};
use crate::{assert_outcomes, assert_outcomes_of, within};

type Token = Strong<Loom>;

/// Two threads each do something with an object, and release it. Returns which deallocated it.
fn last_release(w: &World, first: fn(&World, Token), second: fn(&World, Token)) -> String {
    let thread = Arc::new(OnceLock::new());
    let witness = Arc::clone(&thread);
    let ours = w.special_token("A", |class| {
        class.on_dealloc(move |_| witness.set(loom::thread::current().id()).unwrap())
    });
    let theirs = ours.clone();
    join(|| first(w, ours), || second(w, theirs));
    if thread.get() == Some(&loom::thread::current().id()) { "first" } else { "second" }.into()
}

pub(crate) fn use_against_last_release(loom: &Loom) -> String {
    let read = |_: &World, object: Token| assert_eq!(name(Some(&object)), "A");
    world(loom, OWN_STRIPES, |w| last_release(w, read, read))
}

#[test]
fn every_use_comes_before_the_last_release_frees() {
    assert_outcomes(&["first", "second"], use_against_last_release);
}

#[test]
fn an_owners_teardown_sees_the_other_threads_last_set() {
    // If it did not, B would leak.
    assert_outcomes(&["first", "second"], |loom: &Loom| {
        let set = |w: &World, object: Token| object.set(X, Some(&w.token("B")), Retain).unwrap();
        world(loom, OWN_STRIPES, |w| last_release(w, |_, object| drop(object), set))
    });
}

#[test]
fn a_weak_load_during_the_last_release_gives_the_live_object_or_nil() {
    assert_outcomes(&["A", "nil"], |loom: &Loom| {
        world(loom, OWN_STRIPES, |w| {
            let (object, weak) = (w.token("A"), Weak::new(&w.heap));
            weak.store(Some(&object)).unwrap();
            let ((), seen) = join(|| drop(object), || name(weak.load().as_deref()));
            assert_eq!(weak.load(), None);
            seen
        })
    });
}

#[test]
#[cfg_attr(not(loom), ignore = "slow: build with --cfg loom")]
fn two_weak_loads_during_the_last_release_never_revive_it_within_3_preemptions() {
    assert_outcomes_of(within(3), &["A A", "A nil", "nil A", "nil nil"], |loom: &Loom| {
        world(loom, OWN_STRIPES, |w| {
            let (object, weak) = (w.token("A"), Weak::new(&w.heap));
            weak.store(Some(&object)).unwrap();
            let load = || name(weak.load().as_deref());
            let ((first, second), ()) = join(|| join(load, load), || drop(object));
            format!("{first} {second}")
        })
    });
}

/// Two threads point one slot, which held A, at B and at C. Returns what it holds, and what it
/// holds once A and B have died.
fn weak_store_against_weak_store(w: &World) -> String {
    let ([a, b, c], weak) = (["A", "B", "C"].map(|name| w.token(name)), Weak::new(&w.heap));
    weak.store(Some(&a)).unwrap();
    join(|| weak.store(Some(&b)).unwrap(), || weak.store(Some(&c)).unwrap());
    let winner = name(weak.load().as_deref());
    drop((a, b));
    format!("{winner} {}", name(weak.load().as_deref()))
}

#[test]
fn only_the_winner_of_two_weak_stores_clears_the_slot() {
    assert_outcomes(&["B nil", "C C"], |loom| {
        world(loom, OWN_STRIPES, weak_store_against_weak_store)
    });
}

#[test]
fn weak_stores_may_share_one_stripe() {
    assert_outcomes(&["B nil", "C C"], |loom| {
        world(loom, ONE_STRIPE, weak_store_against_weak_store)
    });
}

#[test]
#[cfg_attr(not(loom), ignore = "slow: build with --cfg loom")]
fn the_old_objects_death_never_clears_a_newer_weak_store() {
    // The outcome is what the slot held just before the store, and then in the end.
    assert_outcomes(&["A B", "nil B"], |loom: &Loom| {
        world(loom, OWN_STRIPES, |w| {
            let (a, b, weak) = (w.token("A"), w.token("B"), Weak::new(&w.heap));
            weak.store(Some(&a)).unwrap();
            let replace = || (name(weak.load().as_deref()), weak.store(Some(&b)).unwrap()).0;
            let ((), before) = join(|| drop(a), replace);
            format!("{before} {}", name(weak.load().as_deref()))
        })
    });
}

/// A weak slot is freed while its object dies. Returns how many objects there were just before.
pub(crate) fn weak_slot_dies_with_its_object(loom: &Loom) -> String {
    world(loom, OWN_STRIPES, |w| {
        let (holder, object) = (w.token("A"), w.token("B"));
        holder.store_weak(WEAK, Some(&object)).unwrap();
        join(|| drop(object), || (w.heap.live_objects(), drop(holder)).0).1.to_string()
    })
}

#[test]
fn a_weak_slot_is_never_cleared_after_it_is_freed() {
    assert_outcomes(&["2", "3"], weak_slot_dies_with_its_object);
}

#[test]
fn a_copy_of_an_array_keeps_an_element_that_is_being_removed() {
    assert_outcomes(&["A", "nil"], |loom: &Loom| {
        world(loom, OWN_STRIPES, |w| {
            let array = w.heap.collection(Contents::Array(vec![w.token("A")]), Mutability::Mutable);
            let copy = || array.mutable_copy().unwrap().unwrap();
            join(|| drop(array.remove(0)), || name(copy().remove(0).ok().as_deref())).1
        })
    });
}
