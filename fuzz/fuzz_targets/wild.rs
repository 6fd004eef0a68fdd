//! Programs with hazards: a finding that they do not explain, or that does not replay, is a crash.

#![no_main]

use locktwo_fuzz::{accessors, crash_on, hide_familiar_coverage};

libfuzzer_sys::fuzz_target!(init: drop(accessors()), |bytes: &[u8]| {
    crash_on(locktwo_harness::fuzz::wild(bytes, accessors()));
    hide_familiar_coverage();
});
