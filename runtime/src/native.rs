//! The platform of real threads.
#![allow(unsafe_code)]

use std::sync::atomic::Ordering::{self, Relaxed};
use std::sync::atomic::{self, AtomicUsize};
use std::time::{Duration, Instant};
use std::{hint, ptr, thread};

use crate::{Platform, Primitives, SeqLock};

/// Pauses that spin.
const SPINS: u32 = 5;
/// How long each of them lasts, which is about what a wake-up by the kernel would take.
///
/// Moving a lock and its data to another core costs as much as ten critical sections, so threads
/// that all want them get more done in long turns. It is a time because a spin hint takes a few
/// cycles on some processors and over a hundred on others.
const SPIN: Duration = Duration::from_micros(10);
/// Pauses that then yield, which lets a preempted holder have this core.
const YIELDS: u32 = 16;
/// Every later pause. A yield never runs a holder of lower priority, and a sleep does.
const SLEEP: Duration = Duration::from_micros(50);

/// The platform of real threads: std's atomics and a [`SeqLock`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Std;

/// The lock of [`Std`].
pub type StdLock = SeqLock<AtomicUsize>;

impl Platform for Std {
    type Word = AtomicUsize;
    type Lock = StdLock;

    #[inline]
    fn address(&self, word: &AtomicUsize) -> usize {
        ptr::from_ref(word).addr()
    }

    #[inline]
    fn load(&self, word: &AtomicUsize, order: Ordering) -> usize {
        word.load(order)
    }

    #[inline]
    fn store(&self, word: &AtomicUsize, value: usize, order: Ordering) {
        word.store(value, order);
    }

    // A relaxed access is the instruction that a C compiler emits for a plain one.
    #[inline]
    fn read(&self, word: &AtomicUsize) -> usize {
        word.load(Relaxed)
    }

    #[inline]
    fn write(&self, word: &AtomicUsize, value: usize) {
        word.store(value, Relaxed);
    }

    #[inline]
    fn lock(&self, lock: &StdLock) {
        lock.lock(self);
    }

    #[inline]
    fn unlock(&self, lock: &StdLock) {
        lock.unlock(self);
    }
}

// SAFETY: each operation is std's own, and `SeqLock` is a mutex.
unsafe impl Primitives for Std {
    #[inline]
    fn new_word(&self, value: usize) -> AtomicUsize {
        AtomicUsize::new(value)
    }

    #[inline]
    fn new_lock(&self) -> StdLock {
        SeqLock::new(self)
    }

    #[inline]
    fn fetch_add(&self, word: &AtomicUsize, value: usize, order: Ordering) -> usize {
        word.fetch_add(value, order)
    }

    #[inline]
    fn fetch_sub(&self, word: &AtomicUsize, value: usize, order: Ordering) -> usize {
        word.fetch_sub(value, order)
    }

    #[inline]
    fn fetch_or(&self, word: &AtomicUsize, bits: usize, order: Ordering) -> usize {
        word.fetch_or(bits, order)
    }

    #[inline]
    fn swap(&self, word: &AtomicUsize, value: usize, order: Ordering) -> usize {
        word.swap(value, order)
    }

    #[inline]
    fn compare_exchange(
        &self,
        word: &AtomicUsize,
        current: usize,
        new: usize,
        order: Ordering,
    ) -> Result<usize, usize> {
        word.compare_exchange(current, new, order, Relaxed)
    }

    #[inline]
    fn fence(&self, order: Ordering) {
        atomic::fence(order);
    }

    #[cold]
    fn pause(&self, attempt: u32) {
        if attempt < SPINS {
            let start = Instant::now();
            while start.elapsed() < SPIN {
                hint::spin_loop();
            }
        } else if attempt < SPINS + YIELDS {
            thread::yield_now();
        } else {
            thread::sleep(SLEEP);
        }
    }
}
