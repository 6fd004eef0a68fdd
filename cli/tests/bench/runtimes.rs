//! `--runtime`: group `abi`, and the checks that fail a faulty library.

use std::fs;
use std::path::Path;

use assert_cmd::Command;
use tempfile::tempdir;

use crate::{LOCKTWO, bench, distinct, json};

/// Builds `accessors.c` as `library`, with the macro `fault` defined.
fn build(library: &Path, fault: &str) {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/bench/accessors.c");
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "-D", fault, source, "-l:libobjc.so.4", "-o"]).arg(library);
    cc.assert().success();
}

#[test]
#[ignore = "needs GCC's libobjc"]
fn the_binary_alone_measures_our_accessors_beside_a_runtime() {
    // A link and not a copy, which another test's child could be holding open for writing.
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let installed = folder.path().join("locktwo");
    fs::hard_link(LOCKTWO, &installed).unwrap();

    let mut command = Command::new(installed);
    command.current_dir(&folder).env_clear();
    command.args(["bench", "--quick", "--only", "two-lock/32B", "--runtime", "libobjc.so.4"]);
    let mut report = json(&mut command, 0);
    assert_eq!(report["runtimes"][0]["is_gcc"], true);
    assert_eq!(report["targets"][0]["goal"]["at_least"], 1.5);
    report["cells"].as_array_mut().unwrap().retain(|cell| cell["group"] == "abi");
    assert_eq!(distinct(&report["cells"], "subject"), ["libobjc.so.4", "locktwo"]);
}

#[test]
#[ignore = "needs GCC's libobjc"]
fn ours_runs_on_the_objects_of_each_runtime() {
    let folder = tempdir().unwrap();
    build(&folder.path().join("correct.so"), "CORRECT");
    let mut command = bench(folder.path(), "copy/zipf");
    let report = json(command.args(["--runtime", "libobjc.so.4", "--runtime", "correct.so"]), 0);
    assert_eq!(report["runtimes"][1]["is_gcc"], false);

    let cells = report["cells"].as_array().unwrap().iter().filter(|cell| cell["threads"] == 1);
    let pairs = cells.filter_map(|cell| cell["subject"].as_str().zip(cell["host"].as_str()));
    let expected = [
        ("locktwo", "libobjc.so.4"),
        ("libobjc.so.4", "libobjc.so.4"),
        ("locktwo on correct.so", "correct.so"),
        ("correct.so", "correct.so"),
    ];
    assert_eq!(pairs.collect::<Vec<_>>(), expected);
}

#[test]
#[ignore = "needs GCC's libobjc"]
fn a_faulty_runtime_fails_the_run_and_gets_no_figures() {
    let folder = tempdir().unwrap();
    let faults = [
        ("LEAK", "set/own-slot", "retains and releases did not balance"),
        ("LEAK", "copy/own-slot", "retains and releases did not balance"),
        ("OVER_RELEASE", "set/own-slot", "it retained or released a dead object"),
        ("TEAR", "set/32B", "a get returned a value that no thread had stored"),
        ("HANG", "get/own-slot", "its threads stopped making progress"),
    ];
    for (fault, workload, damage) in faults {
        build(&folder.path().join("faulty.so"), fault);
        let report = json(bench(folder.path(), workload).args(["--runtime", "faulty.so"]), 1);
        let failure = report["failure"].as_str().unwrap();
        assert!(failure.starts_with("faulty.so failed") && failure.ends_with(damage), "{failure}");
        assert_eq!(report["cells"].as_array().unwrap().len(), 0);
    }
}
