//! The production lock itself, which two threads share.

use locktwo_loom_tests::{Loom, Production, join};
use locktwo_runtime::Transfer::Retain;
use locktwo_runtime::{Platform, Primitives};

use crate::assert_outcomes;
use crate::world::{ONE_STRIPE, X, world};

/// Each thread appends its digit to a plain word, `times` times. Returns the word.
pub(crate) fn take_turns(loom: &Loom<Production>, times: usize) -> String {
    let (lock, digits) = (loom.new_lock(), loom.new_word(0));
    let append = |digit| {
        for _ in 0..times {
            loom.lock(&lock);
            loom.write(&digits, loom.read(&digits) * 10 + digit);
            loom.unlock(&lock);
        }
    };
    join(|| append(1), || append(2));
    loom.read(&digits).to_string()
}

#[test]
fn critical_sections_exclude_each_other() {
    assert_outcomes(&["12", "21"], |loom| take_turns(loom, 1));
}

#[test]
fn every_waiter_gets_through_though_the_holder_comes_back() {
    assert_outcomes(&["1122", "1212", "1221", "2112", "2121", "2211"], |loom| take_turns(loom, 2));
}

#[test]
fn a_waiter_gets_through_only_after_the_unlock() {
    // The waiter starts while the lock is held, so it must see what is written last.
    assert_outcomes(&["1"], |loom: &Loom<Production>| {
        let (lock, word) = (loom.new_lock(), loom.new_word(0));
        loom.lock(&lock);
        let holder = || (loom.write(&word, 1), loom.unlock(&lock));
        let waiter = || (loom.lock(&lock), loom.read(&word), loom.unlock(&lock)).1;
        join(holder, waiter).1.to_string()
    });
}

#[test]
fn a_get_sees_a_live_value_during_a_set() {
    assert_outcomes(&["A", "B"], |loom: &Loom<Production>| {
        world(loom, ONE_STRIPE, |w| {
            w.set(X, "A", Retain);
            join(|| w.set(X, "B", Retain), || w.get(X)).1
        })
    });
}
