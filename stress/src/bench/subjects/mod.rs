//! Who is measured, and which workloads each of them enters.

mod abi;
mod counted;
mod floor;
mod rust;
mod values;

use std::iter;
use std::sync::Arc;

use arc_swap::ArcSwap;
use bytemuck::NoUninit;
use crossbeam_utils::atomic::AtomicCell;
use locktwo_runtime::{ObjectProperty, Properties, StructProperty};

pub(super) use self::abi::Accessors;
use self::abi::{ObjectSlots, StructSlots};
use self::rust::Slots;
use self::values::{Payload, Stored};
use super::report::{Group, OURS};
use super::trial::{Damage, Measurement, Trial};
use super::workload::{Mix, Placement, StructSize, Value, Workload};

pub(super) const PARKING_LOT: &str = "parking_lot";
pub(super) const ATOMIC_CELL: &str = "AtomicCell";

#[derive(Clone)]
pub(super) enum Entrant {
    Locktwo,
    StdMutex,
    ParkingLot,
    ArcSwap,
    AtomicCell,
    Nonatomic,
    Abi {
        subject: String,
        /// The name of the runtime whose objects it works on.
        host: String,
        accessors: Accessors,
    },
}

impl Entrant {
    pub(super) const RUST: [Self; 6] = [
        Self::Locktwo,
        Self::StdMutex,
        Self::ParkingLot,
        Self::ArcSwap,
        Self::AtomicCell,
        Self::Nonatomic,
    ];

    pub(super) fn name(&self) -> &str {
        match self {
            Self::Locktwo => OURS,
            Self::StdMutex => "std::Mutex",
            Self::ParkingLot => PARKING_LOT,
            Self::ArcSwap => "arc-swap",
            Self::AtomicCell => ATOMIC_CELL,
            Self::Nonatomic => "nonatomic",
            Self::Abi { subject, .. } => subject,
        }
    }

    pub(super) fn group(&self) -> Group {
        if self.host().is_some() { Group::Abi } else { Group::Rust }
    }

    pub(super) fn host(&self) -> Option<&str> {
        if let Self::Abi { host, .. } = self { Some(host) } else { None }
    }

    /// Whether it can do this work, and do it correctly.
    pub(super) fn enters(&self, workload: Workload, threads: usize) -> bool {
        let is_object = workload.value() == Value::Object;
        let takes_two_locks = workload.mix == Mix::TwoLock;
        match self {
            Self::Locktwo => true,
            _ if !workload.has_peers() => false,
            Self::StdMutex | Self::ParkingLot => true,
            Self::ArcSwap => is_object,
            Self::AtomicCell => !is_object && !takes_two_locks,
            Self::Nonatomic => workload.is_race_free(threads),
            Self::Abi { accessors, .. } if takes_two_locks => accessors.has_two_lock_copy(),
            Self::Abi { accessors, .. } => is_object || accessors.has_structs(),
        }
    }

    /// Runs a trial that it [`enters`](Self::enters).
    pub(super) fn measure(&self, trial: &Trial) -> Result<Measurement, Damage> {
        match trial.workload.size {
            None => self.measure_objects(trial),
            Some(StructSize::Small) => self.measure_structs::<[u64; 2]>(trial),
            Some(StructSize::Medium) => self.measure_structs::<[u64; 4]>(trial),
            Some(StructSize::Large) => self.measure_structs::<[u64; 32]>(trial),
        }
    }

    fn measure_objects(&self, trial: &Trial) -> Result<Measurement, Damage> {
        let count = trial.slots();
        match self {
            Self::Locktwo => {
                let properties = Properties::new(trial.workload.stripes());
                if trial.workload.placement == Placement::OneStripe {
                    trial.run(on_one_stripe(&properties, count))
                } else {
                    trial.run(Slots::new(count, |it| ObjectProperty::new(&properties, Some(it))))
                }
            }
            Self::ArcSwap => trial.run(Slots::new(count, ArcSwap::new)),
            Self::Abi { accessors, .. } => trial.run(ObjectSlots::new(*accessors, count)),
            _ => self.measure_any::<Arc<Payload>>(trial),
        }
    }

    fn measure_structs<V: Stored + NoUninit>(&self, trial: &Trial) -> Result<Measurement, Damage> {
        let count = trial.slots();
        match self {
            Self::Locktwo => {
                let properties = Properties::new(trial.workload.stripes());
                trial.run(Slots::new(count, |it: V| StructProperty::new(&properties, it)))
            }
            Self::AtomicCell => trial.run(Slots::new(count, AtomicCell::<V>::new)),
            Self::Abi { accessors, .. } => trial.run(StructSlots::<V>::new(*accessors, count)),
            _ => self.measure_any::<V>(trial),
        }
    }

    /// The entrants that hold objects and structs alike.
    fn measure_any<V: Stored>(&self, trial: &Trial) -> Result<Measurement, Damage> {
        match self {
            Self::StdMutex => trial.run(Slots::new(trial.slots(), std::sync::Mutex::<V>::new)),
            Self::ParkingLot => trial.run(Slots::new(trial.slots(), parking_lot::Mutex::<V>::new)),
            Self::Nonatomic => floor::measure::<V>(trial),
            _ => unreachable!("{} does not enter {}", self.name(), trial.workload),
        }
    }
}

/// Makes properties until `count` of them share a stripe.
fn on_one_stripe(properties: &Properties, count: usize) -> Slots<ObjectProperty<'_, Payload>> {
    let new = || ObjectProperty::new(properties, Some(Stored::new(0)));
    let first = new();
    let others = iter::repeat_with(new).filter(|other| other.shares_stripe_with(&first));
    let others: Vec<_> = others.take(count - 1).collect();
    iter::once(first).chain(others).collect()
}

#[cfg(test)]
mod tests;
