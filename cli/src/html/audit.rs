//! The audit's page: the verdict, each finding with its interleaving, and what was covered.

use indicatif::HumanCount;
use itertools::Itertools;
use minijinja::{Value, context};

use crate::audit::Summary;
use crate::report::count;
use crate::reproducer::Reproduced;

/// The whole page.
pub(crate) fn audit(summary: &Summary) -> anyhow::Result<String> {
    let found = match summary.findings.len() {
        0 => "Nothing found".into(),
        findings => count(findings as u64, "finding"),
    };
    let counts = summary.entry_points.iter().chain(&summary.hard_cases).map(|row| row.1);
    let most = counts.max().unwrap_or(0);
    let context = context! {
        found,
        verdict => summary.verdict(),
        runtime => summary.runtime,
        programs => count(summary.programs, "program"),
        executions => count(summary.executions, "execution"),
        seconds => format!("{:.1}", summary.seconds),
        seed => summary.seed,
        notes => summary.notes,
        reasons => summary.reasons,
        facts => summary.facts,
        findings => summary.findings.iter().map(finding).collect_vec(),
        entry_points => tally(&summary.entry_points, most),
        hard_cases => tally(&summary.hard_cases, most),
    };
    super::render("audit.html", context)
}

fn finding(finding: &Reproduced) -> Value {
    context! {
        story => finding.story,
        subject => finding.story.subject(),
        details_title => finding.story.details_title(),
        calls => finding.calls,
        replay => finding.replay,
        reproducer => finding.reproducer.as_ref().map(|path| path.to_string_lossy()),
        source => finding.source.lines().collect_vec(),
    }
}

/// Rows with bars, which `most` would fill.
fn tally(counts: &[(String, u64)], most: u64) -> Vec<Value> {
    let length = |count: u64| (count as f64).ln_1p();
    let row = |&(ref name, count): &(String, u64)| {
        context! {
            name,
            count => HumanCount(count).to_string(),
            reached => count > 0,
            percent => (100.0 * length(count) / length(most.max(1))).ceil(),
        }
    };
    counts.iter().map(row).collect()
}
