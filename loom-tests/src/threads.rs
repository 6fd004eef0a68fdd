//! loom threads that may borrow.
#![allow(unsafe_code)]

use std::mem;

use loom::thread::{Builder, JoinHandle};

/// loom's default of 32 KiB is too little for an unoptimised build.
const STACK_BYTES: usize = 512 << 10;

/// Runs `here` on this thread and `there` on a new one, and waits for both.
pub fn join<A, B: Send>(here: impl FnOnce() -> A, there: impl FnOnce() -> B + Send) -> (A, B) {
    let mut result = None;
    // SAFETY: the thread is joined below, unless a panic ends the execution.
    let thread = unsafe { spawn_unchecked(STACK_BYTES, || result = Some(there())) };
    let first = here();
    thread.join().expect("a panic ends the whole execution");
    (first, result.expect("the thread has finished"))
}

/// # Safety
/// Whatever `body` borrows must last until it returns or the execution panics. After a
/// panic loom resumes no thread, and drops nothing of theirs.
pub(crate) unsafe fn spawn_unchecked(stack_bytes: usize, body: impl FnOnce()) -> JoinHandle<()> {
    let body: Box<dyn FnOnce() + '_> = Box::new(body);
    // SAFETY: the caller answers for the lifetime, and loom's threads all run on one real thread.
    let body: Box<dyn FnOnce() + Send> = unsafe { mem::transmute(body) };
    // loom counts a stack in words.
    Builder::new()
        .stack_size(stack_bytes / size_of::<usize>())
        .spawn(body)
        .expect("loom's spawn never fails")
}
