//! `triage` on a crash file, and on files that are none.

use std::fs;
use std::sync::Arc;

use locktwo_harness::faults::Fault;
use locktwo_harness::fuzz::disciplined;

use crate::support::{locktwo, paste, text};

/// What libFuzzer would save for `fault`.
fn crash(fault: Fault) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut inputs = (0..10_000).map(|_| (0..256).map(|_| random.u8(..)).collect::<Vec<_>>());
    inputs.find(|bytes| disciplined(bytes, Arc::new(fault)).is_err()).unwrap()
}

#[test]
fn a_crash_becomes_a_report_and_a_reproducer() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("crash"), crash(Fault::LeakedCopy)).unwrap();
    let triage = |more: &[&str]| locktwo(folder.path(), &[&["triage", "crash"], more].concat());

    let run = triage(&["--fault", "leaked-copy"]);
    assert!(run.status == 1 && run.stdout.starts_with("leak: "), "{run:#?}");
    assert!(paste(folder.path(), run.replay()).says("on the schedule replayed"));
    let report = triage(&["--fault", "leaked-copy", "--format", "json"]).json();
    assert_eq!(text(&report["findings"][0]["reproducer"]), "locktwo-out/leak-1.m");

    let sound = triage(&[]);
    assert!(sound.status == 0 && sound.says("reproduces nothing"), "{sound:#?}");
}

#[test]
fn the_folder_names_the_target() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("sequential")).unwrap();
    fs::write(folder.path().join("sequential/crash"), "").unwrap();
    let report = locktwo(folder.path(), &["triage", "sequential/crash", "--format", "json"]).json();
    assert_eq!((text(&report["target"]), text(&report["verdict"])), ("sequential", "clean"));
}

#[test]
fn a_file_that_cannot_be_read_is_bad_input() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["missing", "."] {
        let run = locktwo(folder.path(), &["triage", name]);
        assert!(run.status == 2 && run.stderr.contains("cannot be read"), "{run:#?}");
    }
}
