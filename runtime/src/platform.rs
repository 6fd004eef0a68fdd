//! What the runtime asks of the machine, so that one source runs on std, loom and a scheduler.

use std::sync::atomic::Ordering;

/// Words of shared memory and the raw lock.
///
/// Every operation takes `&self`, so a platform can carry the identity of the calling thread and
/// the runtime needs no thread-local.
pub trait Platform {
    /// One pointer-sized location that threads share.
    type Word;
    /// A non-recursive lock.
    type Lock;

    /// Where `word` lives, which decides its stripe.
    fn address(&self, word: &Self::Word) -> usize;

    /// An atomic load.
    fn load(&self, word: &Self::Word, order: Ordering) -> usize;

    /// An atomic store.
    fn store(&self, word: &Self::Word, value: usize, order: Ordering);

    /// An atomic load of which the caller learns one bit. A model checker can then ignore the
    /// order of this load and any store that leaves the answer alone.
    #[inline]
    fn holds(&self, word: &Self::Word, value: usize, order: Ordering) -> bool {
        self.load(word, order) == value
    }

    /// A plain load, as a nonatomic accessor makes. Checkers report one that races.
    fn read(&self, word: &Self::Word) -> usize;

    /// A plain store, as a nonatomic accessor makes. Checkers report one that races.
    fn write(&self, word: &Self::Word, value: usize);

    /// Waits until this thread holds `lock`.
    fn lock(&self, lock: &Self::Lock);

    /// Gives up `lock`, which this thread holds.
    fn unlock(&self, lock: &Self::Lock);
}
