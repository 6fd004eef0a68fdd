//! A description of the machine, without which a figure means little.

use std::num::NonZeroUsize;
use std::time::Instant;
use std::{env, fs, thread};

use serde::{Deserialize, Serialize};

use super::statistics::median;

/// Where a benchmark ran.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Machine {
    /// The processor's name, where the system tells it.
    pub processor: Option<String>,
    /// The threads that this process can run at once.
    pub cores: usize,
    /// The operating system and architecture.
    pub system: String,
    /// What timing an operation adds to its latency, in nanoseconds.
    pub clock_ns: f64,
    /// Whether locktwo was built without debug assertions. If not, its figures say nothing.
    pub release_build: bool,
}

impl Machine {
    pub(super) fn this() -> Self {
        let cpuinfo = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let model =
            cpuinfo.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
        Self {
            processor: model.map(|(_, name)| name.trim().to_owned()),
            cores: thread::available_parallelism().map_or(1, NonZeroUsize::get),
            system: format!("{} {}", env::consts::OS, env::consts::ARCH),
            clock_ns: median((0..1001).map(|_| Instant::now().elapsed().as_nanos() as f64)),
            release_build: !cfg!(debug_assertions),
        }
    }
}
