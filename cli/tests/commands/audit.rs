//! `audit` on the built-in runtime, with and without a seeded fault.

use std::fs;

use locktwo_harness::faults::Fault;
use serde_json::json;

use crate::support::{PATIENT, Run, list, locktwo, paste, text};

fn audit(folder: &tempfile::TempDir, arguments: &[&str]) -> Run {
    locktwo(folder.path(), &[&["audit", "--seed", "1"], &PATIENT[..], arguments].concat())
}

#[test]
fn the_built_in_runtime_is_clean_and_everything_is_reached() {
    let run = audit(&tempfile::tempdir().unwrap(), &["--programs", "300", "--format", "json"]);
    let report = run.json();
    assert_eq!(run.status, 0, "{report:#}");
    let head = ["schema", "verdict", "seed", "programs", "findings"].map(|key| &report[key]);
    assert_eq!(json!(head), json!([1, "clean", 1, 300, []]));
    for counts in ["entry_points", "hard_cases"].map(|key| &report["coverage"][key]) {
        assert!(counts.as_object().unwrap().values().all(|count| count != 0), "{counts:#}");
    }
}

#[test]
fn a_seeded_fault_leaves_reproducers_that_replay() {
    for fault in [Fault::RetainAfterUnlock, Fault::UnorderedLockTwo] {
        let folder = tempfile::tempdir().unwrap();
        let run =
            audit(&folder, &["--fault", fault.into(), "--programs", "100", "--format", "json"]);
        let (report, kind) = (run.json(), fault.kind().to_string());
        assert_eq!((run.status, text(&report["verdict"])), (1, "unsafe"));
        assert!(list(&report["findings"]).iter().any(|it| it["kind"] == kind), "{report:#}");
        for finding in list(&report["findings"]) {
            let again = paste(folder.path(), text(&finding["replay"]));
            assert!(again.says(text(&finding["message"])) && again.says("replayed"), "{again:#?}");
            let sound = locktwo(folder.path(), &["check", text(&finding["reproducer"])]);
            assert_eq!(sound.status, 0, "{sound:#?}");
        }
    }
}

#[test]
fn an_edited_reproducer_is_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = ["--fault", "leaked-copy", "--programs", "50", "--out", "a/b"];
    let first = audit(&folder, &arguments);
    first.assert_fits_100_columns();
    let file = folder.path().join("a/b/leak-1.m");
    assert!(first.replay().contains("a/b/leak-1.m"), "{first:#?}");
    fs::write(&file, "edited").unwrap();
    assert!(!audit(&folder, &arguments).replay().contains("leak-1.m"));
    assert_eq!(fs::read_to_string(file).unwrap(), "edited");
}

#[test]
fn the_page_has_the_interleaving_and_the_coverage_and_keeps_paths_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let run = audit(&folder, &["--fault", "leaked-copy", "--programs", "50", "--out", "<b>&"]);
    assert!(run.says("full report: <b>&/audit.html"), "{run:#?}");
    let page = fs::read_to_string(folder.path().join("<b>&/audit.html")).unwrap();
    for part in
        [">leak</span>", "<td class=\"failure\">", ">objc_getProperty</td>", "&lt;b&gt;&amp;"]
    {
        assert!(page.contains(part), "{part}");
    }
    assert!(!page.contains("<b>"));
}

#[test]
fn an_unknown_fault_lists_the_known_ones() {
    let run = audit(&tempfile::tempdir().unwrap(), &["--fault", "nope"]);
    assert_eq!(run.status, 2);
    assert!(Fault::all().all(|fault| run.stderr.contains(<&str>::from(fault))), "{run:#?}");
}

#[test]
fn an_audit_of_nothing_is_not_clean() {
    let run = audit(&tempfile::tempdir().unwrap(), &["--programs", "0"]);
    assert!(run.status == 3 && run.says("no program was run"), "{run:#?}");
}
