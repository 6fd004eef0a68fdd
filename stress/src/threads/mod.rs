//! Runs programs on real threads: the harness's engine, a crew to run it on, and a watchdog.

mod crew;
mod engine;
mod watchdog;

pub(crate) use crew::{Crew, Pace, Stuck};
pub(crate) use engine::{Memory, execute};
