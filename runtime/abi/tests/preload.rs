//! A GNUstep program, unmodified, on the accessor library.
#![cfg(target_os = "linux")]

use std::env;
use std::process::{Command, Output};

const EXPECTED: &str = "\
copies: before before
owners: 3
caught: Uncopyable, name: before
torn: 0, leaked: 0
";

fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output
}

fn gnustep_config(option: &str) -> Vec<String> {
    let flags = succeed(Command::new("gnustep-config").arg(option)).stdout;
    shlex::split(str::from_utf8(&flags).unwrap()).unwrap()
}

#[test]
#[ignore = "needs gobjc and GNUstep Base"]
fn a_gnustep_program_prints_the_same_with_the_library_preloaded() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("properties");
    succeed(
        Command::new("gcc")
            .current_dir(&folder)
            .args(["-std=gnu11", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/properties.m")])
            .args(gnustep_config("--objc-flags"))
            .args(gnustep_config("--base-libs"))
            .arg("-o")
            .arg(&program),
    );
    let library = env::current_exe().unwrap().with_file_name("liblocktwo_abi.so");

    let plain = succeed(&mut Command::new(&program));
    let preloaded =
        succeed(Command::new(&program).env("LD_PRELOAD", library).env("LD_DEBUG", "bindings"));
    assert_eq!(String::from_utf8_lossy(&plain.stdout), EXPECTED);
    assert_eq!(String::from_utf8_lossy(&preloaded.stdout), EXPECTED);

    // The same output would also come of a library that was never called.
    let bindings = String::from_utf8_lossy(&preloaded.stderr);
    for name in ["getProperty", "setProperty", "getPropertyStruct", "setPropertyStruct"] {
        let ours = format!("liblocktwo_abi.so [0]: normal symbol `objc_{name}'");
        assert!(bindings.contains(&ours), "objc_{name} did not bind to the library");
    }
}
