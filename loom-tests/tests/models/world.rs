//! An owner with properties, and named tokens to put in them, on the heap that really frees.

use std::num::NonZeroUsize;

use locktwo_harness::Kind;
use locktwo_loom_tests::{Blocking, Loom, RawLock, fail};
use locktwo_runtime::heap::{ClassBuilder, Heap, Object, Storage, Strong};
use locktwo_runtime::{Atomicity, Transfer};

/// The ivars of every token: two strong ones, a weak one, and its name.
pub(crate) const X: usize = 8;
pub(crate) const Y: usize = 16;
pub(crate) const WEAK: usize = 24;
const NAME: usize = 32;

/// Stripe counts. With four, neighbouring slots have one each, as do nil and three objects.
pub(crate) const ONE_STRIPE: NonZeroUsize = NonZeroUsize::MIN;
pub(crate) const OWN_STRIPES: NonZeroUsize = NonZeroUsize::new(4).unwrap();

pub(crate) struct World<L: RawLock = Blocking> {
    pub(crate) heap: Heap<Loom<L>>,
    pub(crate) owner: Strong<Loom<L>>,
}

/// Runs `model`, and fails it if any object outlives the owner.
pub(crate) fn world<L: RawLock>(
    loom: &Loom<L>,
    stripes: NonZeroUsize,
    model: impl FnOnce(&World<L>) -> String,
) -> String {
    let heap = Heap::new(loom.fork(), stripes);
    let class = (heap.root_class().subclass("Token"))
        .ivar("x", Storage::Strong)
        .ivar("y", Storage::Strong)
        .ivar("weak", Storage::Weak)
        .ivar("name", Storage::Words(1))
        .method("copyWithZone:", |this, _| Some(renamed(this, "'")))
        .method("mutableCopyWithZone:", |this, _| Some(renamed(this, "*")))
        .register();
    let outcome =
        model(&World { heap: heap.clone(), owner: class.unwrap().instantiate().unwrap() });
    if heap.live_objects() > 0 {
        fail(Kind::Leak);
    }
    outcome
}

impl<L: RawLock> World<L> {
    pub(crate) fn token(&self, name: &str) -> Strong<Loom<L>> {
        new_token(&self.heap, "Token", name)
    }

    /// A token of a subclass of its own.
    pub(crate) fn special_token(
        &self,
        name: &str,
        define: impl FnOnce(ClassBuilder<Loom<L>>) -> ClassBuilder<Loom<L>>,
    ) -> Strong<Loom<L>> {
        define(self.heap.class("Token").unwrap().subclass(name)).register().unwrap();
        new_token(&self.heap, name, name)
    }

    /// Sets a property of the owner to a new token, which only the property then keeps alive.
    pub(crate) fn set(&self, offset: usize, name: &str, transfer: Transfer) {
        self.owner.set(offset, Some(&self.token(name)), transfer).unwrap();
    }

    /// Gets a property of the owner, and uses the result.
    pub(crate) fn get(&self, offset: usize) -> String {
        name(self.owner.get(offset).unwrap().as_deref())
    }
}

/// Reads the object with no lock. loom checks that this follows its birth and precedes its death.
pub(crate) fn name<L: RawLock>(object: Option<&Object<Loom<L>>>) -> String {
    let Some(object) = object else { return "nil".to_owned() };
    let mut word = [0];
    object.get_words(NAME, &mut word, Atomicity::Nonatomic).unwrap();
    word[0].to_le_bytes().into_iter().take_while(|&byte| byte != 0).map(char::from).collect()
}

fn new_token<L: RawLock>(heap: &Heap<Loom<L>>, class: &str, name: &str) -> Strong<Loom<L>> {
    let token = heap.class(class).unwrap().instantiate().unwrap();
    let word = name.bytes().rev().fold(0, |word, byte| word << 8 | usize::from(byte));
    token.set_words(NAME, &[word], Atomicity::Nonatomic).unwrap();
    token
}

/// A copy of `A` is called `A'`, and a mutable copy `A*`.
fn renamed<L: RawLock>(source: &Object<Loom<L>>, mark: &str) -> Strong<Loom<L>> {
    new_token(source.heap(), "Token", &(name(Some(source)) + mark))
}
