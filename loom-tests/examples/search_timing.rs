//! Times the exhaustive search, and loom beside it on the same program.
//!
//! `cargo run --release -p locktwo-loom-tests --features timing --example search_timing [LOOM_EXECUTIONS]`

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use locktwo_frontend::{Options, read_text};
use locktwo_harness::search::{Budget, check};
use locktwo_harness::{BuiltIn, Subject};
use locktwo_loom_tests::{Explorer, Failure};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const GET: &str = "[session.token use];";
const SET: &str = "session.token = [Token new];";
/// Makes it matter which thread lets go of a token last.
const DEALLOC: &str = "- (void)dealloc {}";
const RUNS: usize = 5;

/// A program like `examples/atomic_get_set.m`, with a work item for each of `items`.
fn subject(token_methods: &str, items: &[String]) -> Result<Subject> {
    let start = |item| format!("dispatch_group_async(group, queue, ^{{ {item} }});");
    let items = items.iter().map(start).collect::<Vec<_>>().join("\n");
    let text = format!(
        "@interface Token : NSObject\n- (void)use;\n@end
        @implementation Token\n- (void)use {{}}\n{token_methods}\n@end
        @interface Session : NSObject\n@property (strong) Token *token;\n@end
        @implementation Session\n@end
        int main(void) {{
            Session *session = [Session new];
            {SET}
            dispatch_queue_t queue = dispatch_get_global_queue(0, 0);
            dispatch_group_t group = dispatch_group_create();
            {items}
            dispatch_group_wait(group, DISPATCH_TIME_FOREVER);
            return 0;
        }}"
    );
    let program = read_text("timing.m", &text, &Options::default())?.program;
    Ok(Subject::new(program, Arc::new(BuiltIn)))
}

/// Sets and gets in turn, dealt out to the threads.
fn mixed(threads: usize, accesses: usize) -> Vec<String> {
    let item = |thread| [SET, GET].into_iter().cycle().skip(thread).take(accesses).collect();
    (0..threads).map(item).collect()
}

/// Prints a row, and returns the median time in seconds.
fn time_search(name: &str, subject: &Subject) -> Result<f64> {
    let mut runs = Vec::new();
    for _ in 0..RUNS {
        let start = Instant::now();
        let report = check(subject, &Budget::default())?;
        runs.push((start.elapsed(), report));
    }
    runs.sort_by_key(|run| run.0);
    let (time, report) = &runs[RUNS / 2];
    println!("| {name} | {} | {} | {time:.1?} |", report.verdict(), report.executions);
    Ok(time.as_secs_f64())
}

fn main() -> Result<()> {
    let cap = std::env::args().nth(1).map_or(Ok(1_000_000), |cap| cap.parse())?;

    println!("| Program | Verdict | Executions | Time |\n|---|---|---|---|");
    let ours = time_search("3 × 2, sets and gets", &subject("", &mixed(3, 2))?)?;
    for (threads, accesses) in [(3, 3), (4, 2), (8, 1)] {
        let (size, mixed) = (format!("{threads} × {accesses}"), mixed(threads, accesses));
        let sets = vec![SET.repeat(accesses); threads];
        time_search(&format!("{size}, sets"), &subject("", &sets)?)?;
        time_search(&format!("{size}, sets and gets"), &subject("", &mixed)?)?;
        if accesses > 1 {
            time_search(&format!("{size}, with a `dealloc`"), &subject(DEALLOC, &mixed)?)?;
        }
    }
    for accesses in [2_000, 20_000] {
        time_search(&format!("1 × {accesses}"), &subject("", &mixed(1, accesses))?)?;
    }

    let (explorer, program) =
        (Explorer { max_executions: cap, ..Explorer::default() }, subject("", &mixed(3, 2))?);
    let start = Instant::now();
    let (verdict, executions) = match explorer.survey(program) {
        Ok(survey) if survey.kinds.is_empty() => ("safe", survey.executions),
        Err(Failure::Capped) => ("not finished", cap),
        other => return Err(format!("loom gave {other:?}").into()),
    };
    let time = start.elapsed();
    println!("| 3 × 2, under loom | {verdict} | {executions} | {time:.1?} |");
    println!("\nOn 3 × 2, loom took {:.0} times as long.", time.as_secs_f64() / ours);
    Ok(())
}
