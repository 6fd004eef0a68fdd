//! The typed properties, on real threads.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Barrier};
use std::thread;

use locktwo_runtime::{ObjectProperty, Properties, StructProperty};

const THREADS: usize = 4;
const ROUNDS: usize = 5_000;

fn race(work: impl Fn(usize) + Sync) {
    let (start, work) = (&Barrier::new(THREADS), &work);
    thread::scope(|scope| {
        for thread in 0..THREADS {
            scope.spawn(move || {
                start.wait();
                (0..ROUNDS).for_each(|_| work(thread));
            });
        }
    });
}

#[test]
fn racing_gets_and_sets_leave_the_counts_balanced() {
    let (properties, witness) = (Properties::default(), Arc::new(()));
    let property = ObjectProperty::new(&properties, None);
    race(|_| {
        property.set(Some(Arc::clone(&witness)));
        assert!(Arc::ptr_eq(&property.get().unwrap(), &witness));
    });
    assert_eq!(Arc::strong_count(&witness), 2);
    drop(property);
    assert_eq!(Arc::strong_count(&witness), 1);
}

/// Only the stripe orders these plain writes and reads, so ThreadSanitizer sees a weak lock here.
#[test]
fn a_getter_sees_all_that_the_setter_wrote() {
    let properties = Properties::default();
    let property = ObjectProperty::new(&properties, None);
    race(|thread| {
        property.set(Some(Arc::new([thread; 8])));
        let value = property.get().unwrap();
        assert_eq!(*value, [value[0]; 8]);
    });
}

#[test]
fn the_old_value_is_dropped_outside_the_stripe() {
    struct Reentrant<'a>(&'a ObjectProperty<'a, u8>);
    impl Drop for Reentrant<'_> {
        fn drop(&mut self) {
            self.0.set_copy(&7);
        }
    }
    let properties = Properties::new(NonZeroUsize::MIN);
    let other = ObjectProperty::new(&properties, None);
    let property = ObjectProperty::new(&properties, Some(Arc::new(Reentrant(&other))));
    assert!(property.shares_stripe_with(&other));
    property.set(None);
    assert_eq!(other.get(), Some(Arc::new(7)));
}

#[test]
fn new_properties_take_the_stripes_in_turn() {
    let properties = Properties::new(NonZeroUsize::new(3).unwrap());
    let all = [(); 7].map(|()| ObjectProperty::<()>::new(&properties, None));
    let shared = all.each_ref().map(|property| property.shares_stripe_with(&all[0]));
    assert_eq!(shared, [true, false, false, true, false, false, true]);
}

#[test]
fn a_panic_in_clone_or_drop_leaves_the_property_usable() {
    struct Bomb;
    impl Clone for Bomb {
        fn clone(&self) -> Self {
            panic!("in clone")
        }
    }
    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("in drop")
        }
    }
    let properties = Properties::default();
    let property = ObjectProperty::new(&properties, Some(Arc::new(Bomb)));
    catch_unwind(AssertUnwindSafe(|| property.set_copy(&property.get().unwrap()))).unwrap_err();
    assert!(property.get().is_some());
    catch_unwind(AssertUnwindSafe(|| property.set(None))).unwrap_err();
    assert!(property.get().is_none());
}

#[test]
fn structs_never_tear_under_sets_and_opposite_copies() {
    let properties = Properties::default();
    let pair = [0, 1].map(|byte| StructProperty::new(&properties, [byte; 29]));
    race(|thread| {
        let (to, from) = (&pair[thread % 2], &pair[1 - thread % 2]);
        to.copy_from(from);
        from.set([thread as u8; 29]);
        let value = to.get();
        assert_eq!(value, [value[0]; 29]);
    });
}

#[test]
fn structs_of_any_size_and_alignment_round_trip() {
    fn round_trip<T: bytemuck::NoUninit + PartialEq + std::fmt::Debug>(first: T, second: T) {
        let (ours, theirs) = (Properties::default(), Properties::default());
        let property = StructProperty::new(&ours, first);
        property.copy_from(&property);
        assert_eq!(property.get(), first);
        property.set(second);
        assert_eq!(property.get(), second);
        property.copy_from(&StructProperty::new(&theirs, first));
        assert_eq!(property.get(), first);
    }
    round_trip((), ());
    round_trip(false, true);
    round_trip([1_u32; 3], [2; 3]);
    round_trip(1_u128, u128::MAX);
}
