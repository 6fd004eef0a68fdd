//! Atomic setters against each other and against getters.

use locktwo_loom_tests::{Loom, join};
use locktwo_runtime::Transfer::{self, Copy, MutableCopy, Retain};
use locktwo_runtime::heap::Pool;

use crate::world::{ONE_STRIPE, OWN_STRIPES, WEAK, World, X, Y, name, world};
use crate::{assert_outcomes, assert_outcomes_of, within};

/// Returns what the property holds in the end.
fn set_against_set(loom: &Loom, transfer: Transfer) -> String {
    world(loom, OWN_STRIPES, |w| {
        w.set(X, "A", Retain);
        join(|| w.set(X, "B", transfer), || w.set(X, "C", transfer));
        w.get(X)
    })
}

/// Returns what the getter saw.
fn set_against_get(loom: &Loom, transfer: Transfer) -> String {
    world(loom, OWN_STRIPES, |w| {
        w.set(X, "A", Retain);
        join(|| w.set(X, "B", transfer), || w.get(X)).1
    })
}

#[test]
fn one_of_two_retaining_sets_wins() {
    assert_outcomes(&["B", "C"], |loom| set_against_set(loom, Retain));
}

#[test]
fn one_of_two_copying_sets_wins() {
    assert_outcomes(&["B'", "C'"], |loom| set_against_set(loom, Copy));
}

#[test]
fn one_of_two_mutably_copying_sets_wins() {
    assert_outcomes(&["B*", "C*"], |loom| set_against_set(loom, MutableCopy));
}

#[test]
fn a_get_sees_a_live_value_during_a_retaining_set() {
    assert_outcomes(&["A", "B"], |loom| set_against_get(loom, Retain));
}

#[test]
fn a_get_sees_a_live_value_during_a_copying_set() {
    assert_outcomes(&["A", "B'"], |loom| set_against_get(loom, Copy));
}

#[test]
fn a_get_sees_a_live_value_during_a_mutably_copying_set() {
    assert_outcomes(&["A", "B*"], |loom| set_against_get(loom, MutableCopy));
}

#[test]
fn self_assignment_during_a_set_keeps_the_counts_balanced() {
    // The outcome is what was assigned back, and then what the property holds.
    assert_outcomes(&["A A", "A B", "B B"], |loom: &Loom| {
        world(loom, OWN_STRIPES, |w| {
            w.set(X, "A", Retain);
            let assign_back = || {
                let value = w.owner.get(X).unwrap();
                w.owner.set(X, value.as_deref(), Retain).unwrap();
                name(value.as_deref())
            };
            let (assigned, ()) = join(assign_back, || w.set(X, "B", Retain));
            format!("{assigned} {}", w.get(X))
        })
    });
}

/// Each thread sets one slot and then gets the other.
fn crossed_sets_and_gets(w: &World) -> String {
    let set_then_get = |set, get| {
        w.set(set, "A", Retain);
        w.get(get)
    };
    let (y, x) = join(|| set_then_get(X, Y), || set_then_get(Y, X));
    format!("{x} {y}")
}

#[test]
fn two_slots_on_one_stripe_are_sequentially_consistent() {
    assert_outcomes(&["A A", "A nil", "nil A"], |loom| {
        world(loom, ONE_STRIPE, crossed_sets_and_gets)
    });
}

#[test]
fn two_slots_on_two_stripes_are_sequentially_consistent() {
    assert_outcomes(&["A A", "A nil", "nil A"], |loom| {
        world(loom, OWN_STRIPES, crossed_sets_and_gets)
    });
}

#[test]
fn the_self_assignment_test_may_read_a_stale_slot() {
    // Both slots hold A. Each thread sets one to B, and then the other back to A. No sequential
    // order ends with B in both, but each thread may skip its second set on seeing the old A.
    assert_outcomes(&["A A", "A B", "B A", "B B"], |loom: &Loom| {
        world(loom, OWN_STRIPES, |w| {
            let (a, b) = (w.token("A"), w.token("B"));
            let set = |offset, value| w.owner.set(offset, Some(value), Retain).unwrap();
            set(X, &a);
            set(Y, &a);
            join(|| (set(X, &b), set(Y, &a)), || (set(Y, &b), set(X, &a)));
            format!("{} {}", w.get(X), w.get(Y))
        })
    });
}

#[test]
fn dealloc_may_use_a_property_on_the_same_stripe() {
    assert_outcomes(&["B", "nil"], |loom: &Loom| {
        world(loom, ONE_STRIPE, |w| {
            let dying = w.special_token("A", |class| {
                class.on_dealloc(|this| {
                    let owner = this.load_weak(WEAK).unwrap().unwrap();
                    owner.set(Y, this.get(X).unwrap().as_deref(), Retain).unwrap();
                })
            });
            dying.store_weak(WEAK, Some(&w.owner)).unwrap();
            dying.set(X, Some(&w.token("B")), Retain).unwrap();
            w.owner.set(X, Some(&dying), Retain).unwrap();
            drop(dying);
            join(|| w.set(X, "C", Retain), || w.get(Y)).1
        })
    });
}

#[test]
fn a_copy_method_may_use_a_property_on_the_same_stripe() {
    assert_outcomes(&["B", "nil"], |loom: &Loom| {
        world(loom, ONE_STRIPE, |w| {
            let proxy = w.special_token("A", |it| {
                it.method("copyWithZone:", |this, _| this.get(X).unwrap())
            });
            proxy.set(X, Some(&w.token("B")), Retain).unwrap();
            join(|| w.owner.set(X, Some(&proxy), Copy).unwrap(), || w.get(X)).1
        })
    });
}

#[test]
fn a_result_outlives_a_later_set_until_its_pool_drains() {
    // The outcome is what the getter saw, and how many objects the drain then freed.
    assert_outcomes(&["A 1", "B 0"], |loom: &Loom| {
        world(loom, OWN_STRIPES, |w| {
            w.set(X, "A", Retain);
            let mut pool = Pool::new();
            let (got, ()) =
                join(|| w.owner.get_autoreleased(X, &pool).unwrap(), || w.set(X, "B", Retain));
            let (seen, live) = (name(got), w.heap.live_objects());
            pool.drain();
            format!("{seen} {}", live - w.heap.live_objects())
        })
    });
}

#[test]
fn two_gets_never_see_two_sets_out_of_order() {
    assert_outcomes(&["A A", "A B", "A C", "B B", "B C", "C C"], |loom: &Loom| {
        world(loom, OWN_STRIPES, |w| {
            w.set(X, "A", Retain);
            let sets = || (w.set(X, "B", Retain), w.set(X, "C", Retain));
            join(sets, || format!("{} {}", w.get(X), w.get(X))).1
        })
    });
}

#[test]
#[cfg_attr(not(loom), ignore = "slow: build with --cfg loom")]
fn a_get_agrees_with_the_order_of_two_racing_sets() {
    // The outcome is what the getter saw, and then what the property holds.
    assert_outcomes(&["A B", "A C", "B B", "B C", "C B", "C C"], |loom: &Loom| {
        world(loom, OWN_STRIPES, |w| {
            w.set(X, "A", Retain);
            let sets = || join(|| w.set(X, "B", Retain), || w.set(X, "C", Retain));
            format!("{} {}", join(sets, || w.get(X)).1, w.get(X))
        })
    });
}

#[test]
#[cfg_attr(not(loom), ignore = "slow: build with --cfg loom")]
fn three_threads_that_set_and_get_agree_on_an_order_within_4_preemptions() {
    // Each reads its own value or a later one, so no cycle of threads read each other's.
    let expected = [
        "AAA", "AAB", "AAC", "ABA", "ABB", "ABC", "ACA", "ACC", "BBA", "BBB", "BBC", "BCC", "CAC",
        "CBB", "CBC", "CCC",
    ];
    assert_outcomes_of(within(4), &expected, |loom: &Loom| {
        world(loom, OWN_STRIPES, |w| {
            let set_then_get = |name| {
                w.set(X, name, Copy);
                w.get(X).replace('\'', "")
            };
            let ((a, b), c) =
                join(|| join(|| set_then_get("A"), || set_then_get("B")), || set_then_get("C"));
            a + &b + &c
        })
    });
}
