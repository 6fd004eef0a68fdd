//! What the models take on trust from the driver and the platform.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use locktwo_harness::Kind;
use locktwo_loom_tests::{Explorer, Failure, Loom, Production, join};
use locktwo_runtime::{Guard, Platform, Primitives, Stripes};

use crate::world::{OWN_STRIPES, world};
use crate::{assert_outcomes, lock};

#[test]
fn reaching_the_cap_on_executions_is_a_failure() {
    let explorer = Explorer { max_executions: 2, ..Explorer::default() };
    assert_eq!(explorer.run(|loom| lock::take_turns(loom, 1)), Err(Failure::Capped));
}

#[test]
fn waiting_for_ever_on_the_production_lock_is_a_failure() {
    let result = Explorer::default().run(|loom: &Loom<Production>| {
        let lock = loom.new_lock();
        (0..2).for_each(|_| loom.lock(&lock));
    });
    assert_eq!(result, Err(Failure::Capped));
}

#[test]
fn a_deadlock_is_reported_without_aborting() {
    let result = Explorer::default().run(|loom: &Loom| {
        let stripes = Stripes::new(OWN_STRIPES, || loom.new_lock());
        let both = |a, b| -> [Guard<_>; 2] { [stripes.lock(loom, a), stripes.lock(loom, b)] };
        join(|| drop(both(0x10, 0x20)), || drop(both(0x20, 0x10)));
    });
    assert_eq!(result, Err(Failure::Found(Kind::Deadlock)));
}

#[test]
fn a_leak_is_reported() {
    let result = Explorer::default().run(|loom: &Loom| {
        world(loom, OWN_STRIPES, |w| {
            std::mem::forget(w.token("A"));
            String::new()
        })
    });
    assert_eq!(result, Err(Failure::Found(Kind::Leak)));
}

#[test]
fn a_load_is_tried_after_another_threads_load_and_store() {
    assert_outcomes(&["0", "1"], |loom: &Loom| {
        let word = loom.new_word(0);
        let increment = || loom.store(&word, loom.load(&word, Relaxed) + 1, Relaxed);
        join(|| loom.load(&word, Relaxed), increment).0.to_string()
    });
}

#[test]
fn the_platform_adds_no_ordering_of_its_own() {
    // Store buffering: both loads may miss both stores.
    assert_outcomes(&["0 0", "0 1", "1 0", "1 1"], |loom: &Loom| {
        let (x, y) = (loom.new_word(0), loom.new_word(0));
        let store_then_load = |a, b| (loom.store(a, 1, Release), loom.load(b, Acquire)).1;
        let (first, second) = join(|| store_then_load(&x, &y), || store_then_load(&y, &x));
        format!("{first} {second}")
    });
}
