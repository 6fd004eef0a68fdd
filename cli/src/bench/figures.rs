//! How a benchmark's figures are grouped and written, in the terminal and on the page alike.

use std::iter;

use itertools::Itertools;
use locktwo_stress::bench::{Comparison, Goal, OURS, Report, Target, Value};

/// A typical spread above this comes of a machine that was doing something else.
const BUSY_SPREAD: f64 = 0.25;

/// Cases that share a table.
pub(crate) struct Family<'a> {
    pub(crate) title: String,
    /// Empty for the cases that have none.
    pub(crate) peers: Vec<&'a str>,
    /// The cases of each workload, by rising thread count.
    pub(crate) workloads: Vec<Vec<Comparison<'a>>>,
}

impl<'a> Family<'a> {
    pub(crate) fn all(report: &'a Report) -> Vec<Self> {
        let family = |wanted: String| {
            let cases = report.comparisons().filter(|it| title(it) == wanted).collect_vec();
            let peers = cases.iter().flat_map(|it| it.peers).map(|peer| peer.subject.as_str());
            let workloads = cases.chunk_by(|a, b| a.ours.case.workload == b.ours.case.workload);
            Self {
                title: wanted,
                peers: peers.unique().collect(),
                workloads: workloads.map(<[_]>::to_vec).collect(),
            }
        };
        let mut families =
            report.comparisons().map(|it| title(&it)).unique().map(family).collect_vec();
        families.sort_by_key(|family| family.peers.is_empty());
        families
    }

    /// Ours, and then the peers.
    pub(crate) fn subjects(&self) -> impl Iterator<Item = &'a str> {
        iter::once(OURS).chain(self.peers.iter().copied())
    }
}

fn title(Comparison { ours, peers }: &Comparison<'_>) -> String {
    let values = if ours.case.value == Value::Object { "Objects" } else { "Structs" };
    match &ours.host {
        Some(host) => format!("{values} through the C ABI, beside {host}"),
        None if peers.is_empty() => "Stripe collisions and counts".into(),
        None => format!("{values} in Rust"),
    }
}

/// Millions of operations a second, to three figures or so.
pub(crate) fn millions(ops_per_second: f64) -> String {
    let millions = ops_per_second / 1e6;
    let decimals = usize::from(millions < 99.95) + usize::from(millions < 9.995);
    format!("{millions:.decimals$}")
}

pub(crate) fn duration(nanoseconds: u64) -> String {
    let scaled = |unit: f64, name| {
        let value = nanoseconds as f64 / unit;
        format!("{value:.*}{name}", usize::from(value < 9.95))
    };
    match nanoseconds {
        ..1_000 => format!("{nanoseconds}ns"),
        1_000..999_500 => scaled(1e3, "µs"),
        _ => scaled(1e6, "ms"),
    }
}

pub(crate) fn ratio(ratio: f64) -> String {
    format!("{ratio:.2}×")
}

pub(crate) fn spread(share: f64) -> String {
    format!("±{:.0}%", share * 100.0)
}

pub(crate) fn goal(target: &Target) -> String {
    match target.goal {
        Goal::AtLeast(limit) => format!("≥ {limit:.1}×"),
        Goal::AtMost(limit) => format!("≤ {limit:.1}×"),
    }
}

/// Why the figures of `report` should not be taken at face value.
pub(crate) fn caveats(report: &Report) -> Vec<&'static str> {
    let caveats = [
        (!report.complete, "The run was interrupted: some cells are missing or have few repeats."),
        (!report.machine.release_build, "This is a debug build: its ratios say nothing."),
        (
            report.typical_spread().is_some_and(|spread| spread > BUSY_SPREAD),
            "The repeats differ widely: the machine was busy, and only a large change would show.",
        ),
    ];
    caveats.into_iter().filter_map(|(applies, caveat)| applies.then_some(caveat)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_keep_their_width_where_rounding_carries() {
        assert_eq!([4.1e6, 9.999e6, 4.1e7, 9.999e7].map(millions), ["4.10", "10.0", "41.0", "100"]);
        assert_eq!([999, 1_240, 9_990, 999_900].map(duration), ["999ns", "1.2µs", "10µs", "1.0ms"]);
    }
}
