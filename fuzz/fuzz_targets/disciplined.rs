//! Programs that are safe by construction: any finding is a crash.

#![no_main]

use locktwo_fuzz::{accessors, crash_on, hide_familiar_coverage};

/// Each input builds a program and throws it away. A sanitizer must keep its own allocator.
#[cfg(not(sanitized))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

libfuzzer_sys::fuzz_target!(init: drop(accessors()), |bytes: &[u8]| {
    crash_on(locktwo_harness::fuzz::disciplined(bytes, accessors()));
    hide_familiar_coverage();
});
