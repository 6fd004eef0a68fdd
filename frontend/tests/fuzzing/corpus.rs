//! The fuzzers' seeds and past crashes still pass, and a crash is triaged into a small case.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use locktwo_frontend::fuzz::{Crash, Target, triage};
use locktwo_frontend::{Options, read};
use locktwo_harness::faults::Fault;
use locktwo_harness::search::{Budget, check};
use locktwo_harness::{BuiltIn, Subject};

fn inputs(folder: &str) -> Vec<(PathBuf, Vec<u8>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fuzz").join(folder);
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    assert!(!paths.is_empty());
    paths.sort();
    paths.into_iter().map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

#[test]
fn no_seed_crashes_its_target() {
    for target in Target::all() {
        for (path, bytes) in inputs(&format!("seeds/{target}")) {
            let crash = triage(target, &bytes, None);
            assert!(crash.is_none(), "{}: {crash:#?}", path.display());
        }
    }
}

/// Each file says what `check` must make of it: `safe`, `inconclusive`, `refused`, or a finding.
#[test]
fn each_past_crash_gives_the_answer_that_it_states() {
    for (path, bytes) in inputs("regressions") {
        let text = String::from_utf8_lossy(&bytes);
        let expected = text.lines().find_map(|line| line.strip_prefix("// expect: ")).unwrap();
        let report = read(&[&path], &Options::default()).ok().and_then(|source| {
            let budget = Budget { executions: Some(2000), ..Budget::default() };
            check(&Subject::new(source.program, Arc::new(BuiltIn)), &budget).ok()
        });
        let answers = report.map_or(vec!["refused".into()], |report| {
            let kinds = report.failures.iter().map(|failure| failure.finding.kind.to_string());
            kinds.chain([report.verdict().to_string()]).collect()
        });
        assert!(answers.iter().any(|it| it == expected), "{}: {answers:?}", path.display());
    }
}

#[test]
fn a_crash_on_a_seeded_fault_is_triaged_into_a_small_case() {
    let fault = Fault::LeakedCopy;
    for target in [Target::Disciplined, Target::Wild] {
        let seeds = inputs(&format!("seeds/{target}"));
        let crash = seeds.iter().find_map(|(_, bytes)| triage(target, bytes, Some(fault)));
        let Some(Crash::Program(case)) = crash else { panic!("{target}: {crash:?}") };
        assert_eq!(case.failure.finding.kind, fault.kind());
        assert!(case.plan.calls() <= 3, "{:?}", case.plan);
    }
}
