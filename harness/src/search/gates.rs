//! Orders each wait after the raises that let it through.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::order::{Clock, Order};
use crate::scheduler::Gate;

#[derive(Debug)]
struct Raise {
    step: u32,
    /// This raise and those before it.
    so_far: Clock,
    /// Whether a thread waited for just this many.
    awaited: bool,
}

/// The raises of one execution.
#[derive(Debug, Default)]
pub(super) struct Gates(FxHashMap<Gate, SmallVec<[Raise; 4]>>);

impl Gates {
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn raise(&mut self, step: u32, gate: Gate, order: &mut Order) {
        let raises = self.0.entry(gate).or_default();
        let before = raises.last().map_or_else(Clock::default, |raise| raise.so_far);
        raises.push(Raise { step, so_far: order.including(before, step), awaited: false });
    }

    pub(super) fn wait(&mut self, step: u32, gate: Gate, target: u32, order: &mut Order) {
        let last = (target as usize).checked_sub(1);
        if let Some(raise) = last.and_then(|last| self.0.get_mut(&gate)?.get_mut(last)) {
            raise.awaited = true;
            order.follow_all(step, raise.so_far, raise.step);
        }
    }

    /// The gates at which other raises could have let a waiter through than those that did.
    pub(super) fn ambiguous(&self, order: &Order) -> impl Iterator<Item = Gate> {
        let is_ambiguous = |raises: &[Raise]| {
            let mut needed = Clock::default();
            raises.iter().any(|raise| {
                let could_overtake = !order.all_precede(needed, raise.step);
                if raise.awaited {
                    needed = raise.so_far;
                }
                could_overtake
            })
        };
        self.0.iter().filter(move |(_, raises)| is_ambiguous(raises)).map(|(&gate, _)| gate)
    }
}
