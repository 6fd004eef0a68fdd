//! Keeps the interpreter's own coverage from swamping libFuzzer.
//!
//! Every input takes some thousands of the interpreter's edges, and libFuzzer's bookkeeping for
//! them costs more than the run itself. So it is shown the counters only when one of them is new.

use std::sync::Mutex;

/// An edge is new again once it is taken more than this many times as often as before.
const GROWTH: u8 = 4;

/// Clears this input's coverage, unless it has a new edge. Call it last in a target.
pub fn hide_familiar_coverage() {
    /// For each edge, the highest count that is nothing new.
    static CEILINGS: Mutex<Vec<u8>> = Mutex::new(Vec::new());

    with_counters(|counters| {
        let mut ceilings = CEILINGS.lock().expect("a panic ends the process");
        if ceilings.is_empty() {
            // The scan counts its own edges as it goes, and they must never pass for news.
            let input = counters.to_vec();
            counters.fill(0);
            exceeds(counters, &input);
            *ceilings = counters.iter().map(|&own| if own > 0 { u8::MAX } else { 0 }).collect();
            counters.copy_from_slice(&input);
        }
        if !exceeds(counters, &ceilings) {
            return counters.fill(0);
        }
        for (count, ceiling) in counters.iter().zip(&mut *ceilings) {
            if count > ceiling {
                *ceiling = count.saturating_mul(GROWTH);
            }
        }
    });
}

#[inline(never)]
fn exceeds(counters: &[u8], ceilings: &[u8]) -> bool {
    // With no branch in it, this loop is vectorised.
    let excess = |any, (count, ceiling): (&u8, &u8)| any | count.saturating_sub(*ceiling);
    std::hint::black_box(counters.iter().zip(ceilings).fold(0, excess)) > 0
}

/// Lends out the section in which `-sanitizer-coverage-inline-8bit-counters` counts edges.
#[cfg(all(fuzzing, target_os = "linux"))]
fn with_counters(body: impl FnOnce(&mut [u8])) {
    unsafe extern "C" {
        static mut __start___sancov_cntrs: u8;
        static mut __stop___sancov_cntrs: u8;
    }
    let (start, stop) = (&raw mut __start___sancov_cntrs, &raw mut __stop___sancov_cntrs);
    // SAFETY: the linker puts these symbols at the ends of one writable section, and libFuzzer
    // reads it only between inputs. The counting is added after optimisation, so all that it can
    // do to `body` is change the count of one of its own edges.
    body(unsafe { std::slice::from_raw_parts_mut(start, stop.addr() - start.addr()) });
}

/// Elsewhere libFuzzer sees every input's counters, which is only slower.
#[cfg(not(all(fuzzing, target_os = "linux")))]
fn with_counters(_: impl FnOnce(&mut [u8])) {}
