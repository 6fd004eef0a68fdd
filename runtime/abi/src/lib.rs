//! The property accessors as a C library, over the objects of a host Objective-C runtime.
//!
//! Put `liblocktwo_abi.so` in `LD_PRELOAD`, and a program's synthesized accessors run on locktwo's
//! stripes while classes, messages and reference counts stay the host's. The host is whichever
//! runtime the process has loaded.
//!
//! An executable that links this crate does not export its functions, so they displace nothing.
//! It calls them directly, after naming a host with [`Host::bind`].

mod exports;
mod host;

pub use exports::*;
pub use host::{Host, MissingSymbol};
