//! What the targets share: the accessors under test, and the step from a failure to a crash.

mod novelty;

use std::ffi::c_char;
use std::fmt::Display;
use std::sync::{Arc, LazyLock};

use locktwo_harness::faults::Fault;
use locktwo_harness::{Accessors, BuiltIn};

pub use novelty::hide_familiar_coverage;

/// The built-in accessors, or the seeded fault that `LOCKTWO_FAULT` names.
///
/// An unknown name ends the process. Call this in `init` too, or libFuzzer takes that for a crash.
pub fn accessors() -> Arc<dyn Accessors> {
    static ACCESSORS: LazyLock<Arc<dyn Accessors>> =
        LazyLock::new(|| match std::env::var("LOCKTWO_FAULT") {
            Ok(name) => Arc::new(name.parse::<Fault>().unwrap_or_else(|_| refuse(&name))),
            Err(_) => Arc::new(BuiltIn),
        });
    ACCESSORS.clone()
}

fn refuse(name: &str) -> ! {
    let known: Vec<String> = Fault::all().map(|fault| fault.to_string()).collect();
    eprintln!("LOCKTWO_FAULT is {name:?}, which is not one of: {}", known.join(" "));
    std::process::exit(2)
}

/// Turns a failure into the panic that libFuzzer takes for a crash.
pub fn crash_on(result: Result<(), impl Display>) {
    if let Err(failure) = result {
        panic!("{failure}");
    }
}

/// AddressSanitizer's defaults. Without this one each of the scheduler's coroutines would keep a
/// fake stack, and they would fill memory in seconds.
// SAFETY: the sanitizer's own definition is weak, and has this signature.
#[unsafe(no_mangle)]
extern "C" fn __asan_default_options() -> *const c_char {
    c"detect_stack_use_after_return=0".as_ptr()
}

/// A weak definition satisfies the linker, which would leave ours out of a target that needs nothing
/// else from this file.
#[used]
static LINK_ASAN_OPTIONS: extern "C" fn() -> *const c_char = __asan_default_options;
