//! loom threads that may borrow.
#![allow(unsafe_code)]

use std::mem;

use loom::thread::{Builder, JoinHandle};

/// In words. loom's default of 4,096 is too little for the interpreter.
const STACK_SIZE: usize = 64 * 1024;

/// Runs `here` on this thread and `there` on a new one, and waits for both.
pub fn join<A, B: Send>(here: impl FnOnce() -> A, there: impl FnOnce() -> B + Send) -> (A, B) {
    let mut result = None;
    // SAFETY: the thread is joined below, unless a panic ends the execution.
    let thread = unsafe { spawn_unchecked(Box::new(|| result = Some(there()))) };
    let first = here();
    thread.join().expect("a panic ends the whole execution");
    (first, result.expect("the thread has finished"))
}

/// # Safety
/// Whatever `body` borrows must last until the thread is joined or the execution panics. After a
/// panic loom resumes no thread, and drops nothing of theirs.
pub(crate) unsafe fn spawn_unchecked(body: Box<dyn FnOnce() + Send + '_>) -> JoinHandle<()> {
    // SAFETY: only the lifetime changes, and the caller answers for that.
    let body: Box<dyn FnOnce() + Send> = unsafe { mem::transmute(body) };
    Builder::new().stack_size(STACK_SIZE).spawn(body).expect("loom's spawn never fails")
}
