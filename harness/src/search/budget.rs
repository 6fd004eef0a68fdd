//! The caller's limits on a search.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Instant;

use crate::Gap;

/// When a search must stop. The default never stops it.
#[derive(Clone, Debug, Default)]
pub struct Budget {
    /// No execution starts after this.
    pub deadline: Option<Instant>,
    /// The most executions.
    pub executions: Option<u64>,
    /// No execution starts once this is set.
    pub interrupt: Option<Arc<AtomicBool>>,
    /// Each execution adds one to this.
    pub progress: Option<Arc<AtomicU64>>,
}

impl Budget {
    /// The same, with half of the time that is left.
    #[must_use]
    pub fn half(&self) -> Self {
        let now = Instant::now();
        let deadline = self.deadline.map(|end| now + end.saturating_duration_since(now) / 2);
        Self { deadline, ..self.clone() }
    }

    /// Allows one more execution after so many, or tells why not.
    pub(super) fn spend(&self, executions: u64) -> Result<(), Gap> {
        if self.interrupt.as_ref().is_some_and(|flag| flag.load(Relaxed)) {
            return Err(Gap::Interrupted);
        }
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Gap::OutOfTime);
        }
        if self.executions.is_some_and(|most| executions >= most) {
            return Err(Gap::OutOfExecutions);
        }
        if let Some(progress) = &self.progress {
            progress.fetch_add(1, Relaxed);
        }
        Ok(())
    }
}
