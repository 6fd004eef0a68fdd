//! `locktwo check`: reads source, searches its interleavings and tries fixes.

mod inquiry;
mod json;
mod text;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use locktwo_frontend::Options;
use locktwo_harness::search::{Budget, Verdict};

use crate::options::{self, FaultOption};
use crate::report::{self, Listing};
use crate::terminal::Located;
use crate::{Format, Status, terminal};
use inquiry::Inquiry;

const EXAMPLES: &str = "\
Examples:
  locktwo check Session.m main.m           The files form one program
  locktwo check Player.h                   No entry point: race each property's accessors
  locktwo check Legacy.m --no-arc -D DEBUG
  locktwo check Cache.swift --format json

Exit status: 0 safe, 1 unsafe, 2 bad input or usage, 3 inconclusive.";

/// Search every interleaving of an Objective-C or Swift program
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The .m, .mm, .h and .swift files of one program
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// How long to search, fixes included
    #[arg(long, value_name = "N", default_value = "10", value_parser = options::seconds)]
    seconds: Duration,
    /// Replay the interleaving that a report named
    #[arg(long, value_name = "S", allow_hyphen_values = true)]
    schedule: Option<String>,
    #[command(flatten)]
    fault: FaultOption,
    /// Read Objective-C as manual retain and release
    #[arg(long)]
    no_arc: bool,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// How to write the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Arguments {
    /// The command that checks the same program on one schedule.
    fn replay(&self, schedule: &str) -> String {
        let mut flags = self.fault.flags();
        flags.extend(self.no_arc.then(|| "--no-arc".into()));
        flags.extend(self.defines.iter().map(|define| format!("-D{define}")));
        flags.extend(["--schedule".into(), schedule.into()]);
        command(&self.files, &flags)
    }
}

/// `locktwo check` on `files`, quoted for a shell.
pub(crate) fn command(files: &[PathBuf], flags: &[String]) -> String {
    let files = files.iter().map(|file| match file.to_string_lossy() {
        name if name.starts_with('-') => format!("./{name}"),
        name => name.into_owned(),
    });
    let words = files.chain(flags.iter().cloned()).map(|word| terminal::quote(&word));
    format!("locktwo check {}", words.collect::<Vec<_>>().join(" "))
}

pub(crate) fn run(arguments: Arguments) -> anyhow::Result<Status> {
    let interrupt = terminal::interrupt()?;
    let options = Options { arc: !arguments.no_arc, defines: arguments.defines.clone() };
    let source = locktwo_frontend::read(&arguments.files, &options).map_err(locate)?;
    let listing = Listing::new(&source.files);

    let executions = Arc::default();
    let progress = terminal::counter(&executions, "executions", arguments.seconds, None);
    let budget = Budget {
        deadline: Instant::now().checked_add(arguments.seconds),
        interrupt: Some(interrupt),
        progress: Some(executions),
        ..Budget::default()
    };
    let inquiry = Inquiry {
        program: &source.program,
        listing: &listing,
        accessors: arguments.fault.accessors(),
        has_fault: arguments.fault.fault.is_some(),
        budget,
    };
    let answer = inquiry.answer(arguments.schedule.as_deref());
    drop(progress);
    let answer = answer?;

    let notes: Vec<_> = source.notes.iter().map(ToString::to_string).chain(answer.note()).collect();
    match arguments.format {
        Format::Text => text::page(&answer, &notes, &inquiry, &arguments).print()?,
        Format::Json => terminal::print_json(&json::report(&answer, &notes, &listing))?,
    }
    Ok(match answer.verdict() {
        Verdict::Safe => Status::Passed,
        Verdict::Unsafe => Status::Failed,
        Verdict::Inconclusive => Status::Inconclusive,
    })
}

fn locate(error: locktwo_frontend::Error) -> Located {
    let excerpt = error
        .location
        .as_ref()
        .map(|at| report::excerpt(&error.file, at.line, &at.source_line, at.construct.clone()));
    Located { message: error.to_string(), excerpt: excerpt.unwrap_or_default() }
}
