//! The benchmark's page: verdicts, ratios, scaling curves, latency tails and stripes.

use itertools::Itertools;
use locktwo_stress::bench::{Cell, Comparison, OURS, Report};
use minijinja::{Value, context};

use super::charts::{self, Line};
use crate::bench::Outcome;
use crate::bench::figures::{self, Family};

/// The whole page.
pub(crate) fn bench(Outcome { report, regressions }: &Outcome) -> anyhow::Result<String> {
    let threads = report.cells.iter().map(|cell| cell.case.threads).sorted().dedup().collect_vec();
    let (compared, alone): (Vec<_>, Vec<_>) =
        Family::all(report).into_iter().partition(|family| !family.peers.is_empty());
    let families: Vec<_> = compared.iter().map(|it| family(report, it, &threads)).try_collect()?;
    let targets = report.targets.iter().map(|target| {
        context! {
            name => target.name,
            met => target.met,
            goal => figures::goal(target),
            ratio => figures::ratio(target.ratio),
            worst_ratio => figures::ratio(target.worst_ratio),
            worst_case => target.worst_case.to_string(),
        }
    });
    let context = context! {
        families,
        regressions,
        caveats => figures::caveats(report),
        targets => targets.collect_vec(),
        stripes => alone.iter().flat_map(|it| stripe_maps(it, &threads)).collect_vec(),
        cells => report.cells.iter().map(figures_of).collect_vec(),
        machine => report.machine,
        runtimes => report.runtimes,
        repeats => report.repeats,
        trial_ms => report.trial_ms,
        threads,
    };
    super::render("bench.html", context)
}

fn family(report: &Report, family: &Family<'_>, threads: &[usize]) -> anyhow::Result<Value> {
    let legend = family.subjects().enumerate().map(|(index, name)| {
        context! { name, colour => charts::css(charts::subject_colour(index)) }
    });
    let workloads = family.workloads.iter().map(|cases| {
        anyhow::Ok(context! {
            name => cases[0].ours.case.workload,
            squares => row(cases, threads, ratio_square),
            scaling => Value::from_safe_string(scaling(report, family, cases, threads)?),
            tails => Value::from_safe_string(tails(family, &cases[cases.len() - 1])?),
        })
    });
    let has_floor =
        family.workloads.iter().flatten().any(|it| report.floor(&it.ours.case).is_some());
    Ok(context! {
        title => family.title,
        value => family.workloads[0][0].ours.case.value,
        legend => legend.collect_vec(),
        floor_colour => has_floor.then(|| charts::css(charts::GREY)),
        workloads => workloads.collect::<Result<Vec<_>, _>>()?,
    })
}

/// A heat map's row: a square for each thread count that was measured.
fn row(
    cases: &[Comparison<'_>],
    threads: &[usize],
    square: impl Fn(&Comparison<'_>) -> Option<Value>,
) -> Vec<Option<Value>> {
    let at = |&count: &usize| cases.iter().find(|it| it.ours.case.threads == count);
    threads.iter().map(|count| at(count).and_then(&square)).collect()
}

fn ratio_square(comparison: &Comparison<'_>) -> Option<Value> {
    let (ratio, peer) = (comparison.ratio()?, comparison.best_peer()?);
    let rate = |cell: &Cell| {
        let rate = figures::millions(cell.ops_per_second);
        format!("{} {rate} M/s {}", cell.subject, figures::spread(cell.spread))
    };
    Some(context! {
        text => figures::ratio(ratio),
        colour => charts::heat(ratio.log2() / 1.5),
        title => format!("{}; {}", rate(comparison.ours), rate(peer)),
    })
}

/// A map for each swept workload, with a row a stripe count, and one of the forced collisions.
fn stripe_maps(family: &Family<'_>, threads: &[usize]) -> Vec<Value> {
    let rates = family.workloads.iter().flatten().map(|it| it.ours.ops_per_second);
    let fastest = rates.fold(f64::MIN_POSITIVE, f64::max);
    let square = |Comparison { ours, .. }: &Comparison<'_>| {
        Some(context! {
            text => figures::millions(ours.ops_per_second),
            colour => charts::heat(ours.ops_per_second / fastest),
            title => format!("p99.9 {}", figures::duration(ours.latency_ns.p999)),
        })
    };
    let rows = family.workloads.iter().map(|cases| {
        let ours = cases[0].ours;
        let (stem, last) = ours.case.workload.rsplit_once('/').unwrap_or_default();
        let (map, name) = match ours.stripes {
            Some(1) => (stem, "1 stripe".to_owned()),
            Some(stripes) => (stem, format!("{stripes} stripes")),
            None => (last, stem.to_owned()),
        };
        (map, context! { name, squares => row(cases, threads, square) })
    });
    let maps = rows.chunk_by(|row| row.0);
    let map = |(title, rows): (_, itertools::Group<'_, _, _, _>)| {
        context! { title, rows => rows.map(|row: (_, Value)| row.1).collect_vec() }
    };
    maps.into_iter().map(map).collect()
}

fn cell<'a>(comparison: &Comparison<'a>, subject: &str) -> Option<&'a Cell> {
    if subject == OURS { Some(comparison.ours) } else { comparison.peer(subject) }
}

fn scaling<'a>(
    report: &'a Report,
    family: &Family<'_>,
    cases: &[Comparison<'a>],
    threads: &[usize],
) -> anyhow::Result<String> {
    let line = |colour, cell: &dyn Fn(&Comparison<'a>) -> Option<&'a Cell>| {
        let point = |cell: &Cell| {
            (threads.partition_point(|&it| it < cell.case.threads), cell.ops_per_second / 1e6)
        };
        Line { colour, points: cases.iter().filter_map(cell).map(point).collect() }
    };
    let subjects = family.subjects().enumerate();
    let mut lines = subjects
        .map(|(index, name)| line(charts::subject_colour(index), &|it| cell(it, name)))
        .collect_vec();
    lines.push(line(charts::GREY, &|it| report.floor(&it.ours.case)));
    charts::linear(&threads.iter().map(usize::to_string).collect_vec(), &lines)
}

fn tails(family: &Family<'_>, comparison: &Comparison<'_>) -> anyhow::Result<String> {
    let lines = family.subjects().enumerate().filter_map(|(index, subject)| {
        let latency = cell(comparison, subject)?.latency_ns;
        let quantiles = [latency.p50, latency.p99, latency.p999, latency.p9999];
        let points = quantiles.into_iter().map(|it| it.max(1) as f64).enumerate().collect();
        Some(Line { colour: charts::subject_colour(index), points })
    });
    let labels = ["p50", "p99", "p99.9", "p99.99"].map(String::from);
    charts::logarithmic(&labels, &lines.collect_vec(), |it| figures::duration(it as u64))
}

/// A row of the table of everything.
fn figures_of(cell: &Cell) -> Value {
    let latency = cell.latency_ns;
    let mut numbers = vec![figures::millions(cell.ops_per_second), figures::spread(cell.spread)];
    numbers.extend([latency.p50, latency.p99, latency.p999, latency.p9999].map(figures::duration));
    numbers.extend([latency.samples.to_string(), format!("{:.2}", cell.fairness)]);
    context! { case => cell.case, subject => cell.subject, numbers }
}
