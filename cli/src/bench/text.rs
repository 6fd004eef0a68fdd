//! A benchmark's results as tables for the terminal, with the verdicts last.

use anstyle::Style;
use itertools::Itertools;
use locktwo_stress::bench::{Cell, Comparison, Regression, Report};

use super::Outcome;
use super::figures::{self, Family};
use crate::terminal::{BAD, BOLD, DIM, GOOD, UNSURE, plain};

pub(super) fn render(Outcome { report, regressions }: &Outcome) -> String {
    let mut sections = vec![introduction(report)];
    sections.extend(Family::all(report).iter().map(|family| table(report, family)));
    if !report.targets.is_empty() {
        sections.push(targets(report));
    }
    sections.extend(regressions.as_deref().map(baseline));
    sections.extend(figures::caveats(report).iter().map(|it| format!("{UNSURE}{it}{UNSURE:#}\n")));
    sections.join("\n")
}

fn introduction(report: &Report) -> String {
    let machine = &report.machine;
    format!(
        "{}, {} cores, {}\n\
         Millions of operations a second: the median of {} repeats, and half their range.\n\
         Ratio: locktwo over the best peer. Floor: the nonatomic accessor, where it is safe.\n\
         Latency and fairness (1 is even) are locktwo's; latency includes {:.0} ns for the clock.\n",
        plain(machine.processor.as_deref().unwrap_or("Unknown processor")),
        machine.cores,
        machine.system,
        report.repeats,
        machine.clock_ns,
    )
}

fn table(report: &Report, family: &Family<'_>) -> String {
    let mut header = ["threads", "locktwo", "spread"].map(String::from).to_vec();
    header.extend(family.peers.iter().map(|peer| plain(peer)));
    header.extend(["ratio", "floor", "p50", "p99", "p99.9", "fair"].map(String::from));
    let rows =
        |cases: &[Comparison<'_>]| cases.iter().map(|it| row(report, family, it)).collect_vec();
    let workloads = family.workloads.iter().map(|cases| (cases, rows(cases))).collect_vec();

    // A column with nothing in it has no width, and is left out.
    let width = |(column, title): (usize, &String)| {
        let entries = workloads.iter().flat_map(|it| &it.1).map(|row| row[column].chars().count());
        entries.max().filter(|&widest| widest > 0).map(|widest| widest.max(title.chars().count()))
    };
    let widths = header.iter().enumerate().map(width).collect_vec();
    let line = |row: &[String], style: Style| {
        let entries = row.iter().zip(&widths).filter_map(|(entry, &width)| Some((entry, width?)));
        let entries = entries.map(|(entry, width)| format!("{entry:>width$}")).join("  ");
        format!("{style}{entries}{style:#}\n")
    };

    let mut table = format!("{BOLD}{}{BOLD:#}\n{}", plain(&family.title), line(&header, DIM));
    for (cases, rows) in &workloads {
        table += &format!("{}\n", cases[0].ours.case.workload);
        for (case, row) in cases.iter().zip(rows) {
            let is_behind = case.ratio().is_some_and(|ratio| ratio < 0.9);
            table += &line(row, if is_behind { UNSURE } else { Style::new() });
        }
    }
    table
}

fn row(report: &Report, family: &Family<'_>, comparison: &Comparison<'_>) -> Vec<String> {
    let ours = comparison.ours;
    let rate = |cell: Option<&Cell>| {
        cell.map(|cell| figures::millions(cell.ops_per_second)).unwrap_or_default()
    };
    let latency = ours.latency_ns;
    let mut row =
        vec![ours.case.threads.to_string(), rate(Some(ours)), figures::spread(ours.spread)];
    row.extend(family.peers.iter().map(|peer| rate(comparison.peer(peer))));
    row.push(comparison.ratio().map(figures::ratio).unwrap_or_default());
    row.push(rate(report.floor(&ours.case)));
    row.extend([latency.p50, latency.p99, latency.p999].map(figures::duration));
    row.push(format!("{:.2}", ours.fairness));
    row
}

fn targets(report: &Report) -> String {
    let mut text = format!("{BOLD}Targets{BOLD:#}, as geometric means of ratios\n");
    for target in &report.targets {
        let (style, verdict) = if target.met { (GOOD, "met") } else { (UNSURE, "missed") };
        text += &format!(
            "{style}{verdict:>7}{style:#}  {:>6}  {}  {}\n",
            figures::ratio(target.ratio),
            figures::goal(target),
            plain(&target.name),
        );
        if target.worst_ratio != target.ratio {
            let (worst, case) = (figures::ratio(target.worst_ratio), &target.worst_case);
            text += &format!("{DIM}{worst:>15}  at worst, in {case}{DIM:#}\n");
        }
    }
    text
}

fn baseline(regressions: &[Regression]) -> String {
    if regressions.is_empty() {
        return format!("{GOOD}no regression{GOOD:#}: no ratio fell beyond the noise\n");
    }
    let line = |regression: &Regression| {
        let [before, after, threshold] =
            [regression.before, regression.after, regression.threshold].map(figures::ratio);
        let scope = plain(&regression.scope);
        format!(
            "{BAD}regression{BAD:#}: {scope}: {before} fell to {after} (noise ends at {threshold})\n"
        )
    };
    regressions.iter().map(line).collect()
}
