//! Which locks the accessors take, and in which order.

use std::cell::{Cell, RefCell};
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering;

use locktwo_runtime::{Atomicity, DEFAULT_STRIPES, Platform, Runtime, stripe_index};

/// A platform whose locks are numbers, and which only writes down their use.
#[derive(Default)]
struct Recorder(RefCell<Vec<String>>);

impl Platform for Recorder {
    type Word = Cell<usize>;
    type Lock = usize;

    fn address(&self, word: &Cell<usize>) -> usize {
        word.as_ptr().addr()
    }

    fn load(&self, word: &Cell<usize>, _: Ordering) -> usize {
        word.get()
    }

    fn store(&self, word: &Cell<usize>, value: usize, _: Ordering) {
        word.set(value);
    }

    fn read(&self, word: &Cell<usize>) -> usize {
        word.get()
    }

    fn write(&self, word: &Cell<usize>, value: usize) {
        word.set(value);
    }

    fn lock(&self, lock: &usize) {
        self.0.borrow_mut().push(format!("+{lock}"));
    }

    fn unlock(&self, lock: &usize) {
        self.0.borrow_mut().push(format!("-{lock}"));
    }
}

/// The locks of properties are 0 to 3, those of structs 4 to 7, and those of C++ objects 8 to 11.
fn record(calls: impl FnOnce(&Runtime<usize>, &Recorder)) -> String {
    let (mut numbers, recorder) = (0.., Recorder::default());
    calls(&Runtime::new(NonZeroUsize::new(4).unwrap(), || numbers.next().unwrap()), &recorder);
    recorder.0.take().join(" ")
}

fn struct_copy(to: usize, from: usize, atomicity: Atomicity) -> String {
    record(|runtime, platform| runtime.copy_struct(platform, to, from, atomicity, || {}))
}

#[test]
fn the_hash_is_apples_for_any_count() {
    assert_eq!(stripe_index(0x1230, DEFAULT_STRIPES), 42);
    assert_eq!(stripe_index(0x1230, NonZeroUsize::new(7).unwrap()), 4);
}

#[test]
fn the_lower_lock_comes_first_whatever_the_order_of_the_addresses() {
    assert_eq!(struct_copy(0x30, 0x40, Atomicity::Atomic), "+4 +7 -7 -4");
    assert_eq!(struct_copy(0x40, 0x30, Atomicity::Atomic), "+4 +7 -7 -4");
}

#[test]
fn a_shared_stripe_is_locked_once() {
    assert_eq!(struct_copy(0x10, 0x50, Atomicity::Atomic), "+5 -5");
}

#[test]
fn a_nonatomic_struct_copy_takes_no_lock() {
    assert_eq!(struct_copy(0x10, 0x20, Atomicity::Nonatomic), "");
}

#[test]
fn a_helper_that_panics_leaves_no_stripe_locked() {
    let calls = record(|runtime, platform| {
        let copy = || runtime.copy_cpp_object(platform, 0x10, 0x20, || panic!("in the helper"));
        catch_unwind(AssertUnwindSafe(copy)).unwrap_err();
    });
    assert_eq!(calls, "+9 +10 -10 -9");
}
