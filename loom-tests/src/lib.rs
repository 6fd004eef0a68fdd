//! Runs the runtime's own source under [loom], the one checker here that explores weak memory.
//!
//! This library is the platform, the driver, and an engine for the harness's interpreter.
//! The models are its tests.

mod engine;
mod explore;
mod locks;
mod platform;
mod threads;

pub use engine::Survey;
pub use explore::{Explorer, Failure, Outcomes, fail};
pub use locks::{Blocking, Production, RawLock};
pub use platform::{Loom, Site, Word};
pub use threads::join;
