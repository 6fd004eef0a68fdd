//! The readers: no text makes them panic or hang, and a printed plan keeps its verdict.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    locktwo_fuzz::crash_on(locktwo_frontend::fuzz::frontend(bytes));
});
