//! The printed command replays its failure, and a schedule that does not fit is never trusted.

use std::fs;
use std::sync::Arc;

use locktwo_frontend::read;
use locktwo_harness::scheduler::{Bytes, execute};
use locktwo_harness::{BuiltIn, Subject};

use crate::support::{examples, locktwo, paste, text};

fn story(report: &str) -> &str {
    report.split("\nLife of").next().unwrap()
}

#[test]
fn the_printed_command_tells_the_same_story() {
    for name in ["nonatomic_get_set.m", "Declarations.h"] {
        let first = locktwo(&examples(), &["check", name]);
        let again = paste(&examples(), first.replay());
        assert_eq!(again.status, 1);
        assert!(again.stdout.contains(story(&first.stdout)), "{first:#?} {again:#?}");
        assert!(again.says("on the schedule replayed"));
    }
}

#[test]
fn the_printed_command_keeps_odd_names_and_every_flag() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["it's $(a) b.m", "-dash.m", "tab\t'x'.m", "café.m"] {
        fs::copy(examples().join("manual_setter.m"), folder.path().join(name)).unwrap();
        let first = locktwo(folder.path(), &["check", "--no-arc", "-D", "SUM=1 + 2", "--", name]);
        let again = paste(folder.path(), first.replay());
        assert!(again.says("on the schedule replayed"), "{again:#?}");
        assert_eq!((again.status, again.replay()), (1, first.replay()));
    }
}

#[test]
fn a_stale_schedule_is_named_and_the_search_starts_afresh() {
    let old = locktwo(&examples(), &["check", "nonatomic_get_set.m", "--format", "json"]).json();
    let old = text(&old["findings"][0]["schedule"]);
    for (name, status) in [("atomic_get_set.m", 0), ("lock_order.m", 1), ("Declarations.h", 1)] {
        for schedule in [old, "nonsense", "", "s1-9:9-0", "Player.title/set-get/s1-0:1-0"] {
            let run = locktwo(&examples(), &["check", name, "--schedule", schedule]);
            assert_eq!(run.status, status, "{run:#?}");
            assert!(run.says("no longer fits"), "{run:#?}");
        }
    }
}

#[test]
fn one_schedule_that_passes_is_no_proof() {
    let source = read(&[examples().join("atomic_get_set.m")], &Default::default()).unwrap();
    let subject = Subject::new(source.program, Arc::new(BuiltIn));
    let schedule = execute(&subject, &mut Bytes::new(&[]), Default::default()).schedule.to_string();
    let run = locktwo(&examples(), &["check", "atomic_get_set.m", "--schedule", &schedule]);
    assert_eq!(run.status, 3);
    assert!(run.says("only the given schedule was run"), "{run:#?}");
}
