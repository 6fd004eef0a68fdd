//! `locktwo audit`: runs generated programs on a runtime's accessors.

mod summary;

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use locktwo_harness::audit::{self, Settings};

use crate::options::{self, FaultOption, OutOption};
use crate::reproducer::{self, Reproduced};
use crate::{Format, Status, terminal};
pub(crate) use summary::Summary;

const DEFAULT_TIME: Duration = Duration::from_secs(30);

const EXAMPLES: &str = "\
Examples:
  locktwo audit                                Audit the built-in runtime for 30 seconds
  locktwo audit --programs 5000 --seed 1       Run the same programs every time
  locktwo audit --fault unordered-lock-two     See a seeded fault caught
  locktwo audit --runtime libobjc.so           Audit your own

Exit status: 0 clean, 1 a finding, 2 bad input or usage, 3 interrupted or nothing covered.";

/// Run generated programs on a runtime's accessors
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// How long to run [default: 30]
    #[arg(long, value_name = "N", value_parser = options::seconds)]
    seconds: Option<Duration>,
    /// Stop after this many programs
    #[arg(long, value_name = "N")]
    programs: Option<u64>,
    /// Decides every program and schedule [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    fault: FaultOption,
    #[command(flatten)]
    out: OutOption,
    /// How to write the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Arguments {
    /// The seed given, or a new one that is short enough to type and exact in any JSON reader.
    fn seed(&self) -> u64 {
        self.seed.unwrap_or_else(|| fastrand::u32(..).into())
    }
}

pub(crate) fn run(arguments: Arguments) -> anyhow::Result<Status> {
    let interrupt = terminal::interrupt()?;
    // Better to learn of a bad folder now than with findings in hand.
    let out = &arguments.out.out;
    reproducer::make_folder(out)?;

    let time = arguments.seconds.unwrap_or(DEFAULT_TIME);
    let mut settings = Settings::default();
    settings.seed = arguments.seed();
    settings.programs = arguments.programs;
    settings.time = Some(time);
    settings.interrupt = interrupt;

    let start = Instant::now();
    let progress = terminal::counter(&settings.progress, "programs", time, arguments.programs);
    let report = audit::run(arguments.fault.accessors(), &settings);
    let seconds = start.elapsed().as_secs_f64();
    let reproduce = |case| Reproduced::new(case, arguments.fault, out);
    let findings = report.findings.iter().map(reproduce).collect::<anyhow::Result<_>>()?;
    drop(progress);

    let mut reasons = Vec::new();
    if settings.interrupt.load(Ordering::Relaxed) {
        reasons.push("the audit was interrupted".into());
    }
    if report.programs == 0 {
        reasons.push("no program was run".into());
    }
    if report.unfinished > 0 {
        reasons.push(format!("{} of the executions went past a limit", report.unfinished));
    }
    let summary = Summary {
        runtime: match arguments.fault.fault {
            Some(fault) => format!("the built-in runtime with the fault {fault}"),
            None => "the built-in runtime".into(),
        },
        seed: settings.seed,
        programs: report.programs,
        executions: report.executions,
        seconds,
        coverage: report.coverage,
        findings,
        reasons,
    };
    match arguments.format {
        Format::Text => summary.page().print()?,
        Format::Json => terminal::print_json(&summary.json())?,
    }
    Ok(summary.status())
}
