//! The tables and the page, drawn from fixed figures.

use serde_json::{Value, json};

use super::{Outcome, text};
use crate::html;

/// A file name that would drive a terminal or a browser.
const HOSTILE: &str = "<script>\"&\u{1b}[2J.so";

fn cell(workload: &str, threads: u64, subject: &str, host: Option<&str>, millions: f64) -> Value {
    json!({
        "group": if host.is_some() { "abi" } else { "rust" },
        "value": "object", "workload": workload, "threads": threads,
        "subject": subject, "host": host,
        "ops_per_second": millions * 1e6, "spread": 0.02, "fairness": 0.98,
        "latency_ns": {"p50": 50, "p99": 90, "p999": 12_000 * threads, "p9999": 90_000, "samples": 1},
    })
}

fn outcome(library: &str) -> Outcome {
    let mut cells = Vec::new();
    for (threads, ours, peer) in [(1, 40.0, 32.0), (8, 8.5, 10.0)] {
        cells.push(cell("get", threads, "locktwo", None, ours));
        cells.push(cell("get", threads, "parking_lot", None, peer));
        cells.push(cell("get", threads, "arc-swap", None, 5.0));
    }
    cells.push(cell("get/one-stripe", 8, "locktwo", None, 30.0));
    cells.push(cell("get", 1, "locktwo", Some(library), 24.0));
    cells.push(cell("get", 1, library, Some(library), 16.0));
    let report = json!({
        "schema": 1, "complete": true, "repeats": 3, "trial_ms": 15.0,
        "machine": {"cores": 2, "system": "linux x86_64", "clock_ns": 25.0, "release_build": true},
        "runtimes": [{"subject": library, "library": format!("build/{library}"), "is_gcc": false}],
        "targets": [{
            "name": format!("Objects against {library}"), "goal": {"at_least": 1.0}, "met": true,
            "ratio": 1.5, "worst_ratio": 1.25, "worst_case": cells[0],
        }],
        "cells": cells,
        "floors": [cell("get", 1, "nonatomic", None, 120.0)],
    });
    let regression = json!({
        "scope": format!("objects beside {library}, all cases"),
        "before": 2.0, "after": 1.5, "threshold": 1.75,
    });
    Outcome {
        report: serde_json::from_value(report).unwrap(),
        regressions: Some(vec![serde_json::from_value(regression).unwrap()]),
    }
}

#[test]
fn the_tables_end_with_the_verdicts() {
    let text = text::render(&outcome("libobjc.so"));
    insta::assert_snapshot!(anstream::adapter::strip_str(&text));
}

#[test]
fn a_library_s_name_cannot_drive_the_terminal() {
    let text = text::render(&outcome(HOSTILE));
    assert!(text.contains(r"\u{1b}[2J.so") && !text.contains("\u{1b}[2J"), "{text}");
}

#[test]
fn a_library_s_name_stays_text_in_the_page() {
    let page = html::bench(&outcome(HOSTILE)).unwrap();
    assert!(page.contains("&lt;script&gt;&quot;&amp;") && !page.contains("<script"));
}

#[test]
fn the_page_has_its_charts_and_fetches_nothing() {
    let page = html::bench(&outcome("libobjc.so")).unwrap();
    assert_eq!(page.matches("<svg").count(), 4);
    let page = page.replace("xmlns=\"http://www.w3.org/2000/svg\"", "").replace("href=\"#", "");
    for reference in ["://", "href", "src=", "url(", "@import"] {
        assert!(!page.contains(reference), "{reference}");
    }
}
