//! The process that loads the library. It answers requests until it hangs, crashes or is ended.

#[cfg_attr(not(target_arch = "x86_64"), path = "no_breakpoints.rs")]
mod breakpoints;
mod bridge;
mod bytes;
mod calls;
mod dialect;
mod hammer;
mod host;
mod process;
mod stripes;
mod traps;

use std::io::BufRead;
use std::path::Path;

use bridge::Runner;
use host::Host;

use super::protocol::{Reply, Request};

pub(super) fn serve(library: &Path) -> ! {
    let mut requests = process::attach().lines().map_while(Result::ok);
    if requests.next().is_none() {
        process::exit();
    }
    let host: &Host = match Host::load(library) {
        Ok(host) => Box::leak(Box::new(host)),
        Err(error) => process::refuse(error.to_string()),
    };
    process::send(&Reply::Loaded(host.exports.clone()));

    let mut runner = None;
    for request in requests {
        process::send(&match serde_json::from_str(&request) {
            Ok(Request::Ask(question)) => Reply::Answer(dialect::ask(host, question)),
            Ok(Request::FindStripes(family, time)) => stripes::find(host, family, time),
            Ok(Request::Run { case, schedule, trace, patience }) => {
                runner = case.map(|case| Runner::new(host, *case)).or(runner);
                let runner = runner.as_ref().expect("the first run brings a case");
                Reply::Ran(runner.run(schedule, trace, patience))
            }
            Ok(Request::Load) | Err(_) => process::refuse(format!("cannot serve {request}")),
        });
    }
    process::exit()
}
