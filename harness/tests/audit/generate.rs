//! The generator keeps to its configuration, and says truly what its plans may do.

use std::collections::BTreeSet;
use std::sync::Arc;

use locktwo_harness::audit::{self, Settings};
use locktwo_harness::generate::{
    Config, EnumSet, Feature, Hazard, Holds, Op, Plan, Route, Slot, Value,
};
use locktwo_harness::search::{Budget, check};
use locktwo_harness::{BuiltIn, EntryPoint, Kind, Subject, shrink};

fn plans(config: Config, count: u64) -> impl Iterator<Item = Plan> {
    (0..count).map(move |seed| Plan::from_seed(seed, &config))
}

#[test]
fn disciplined_plans_are_well_formed_and_have_no_hazard() {
    for plan in plans(Config::disciplined(), 2000) {
        assert!(plan.is_well_formed() && plan.hazards().is_empty(), "{plan:?}");
    }
}

#[test]
fn wild_plans_are_well_formed_and_have_every_hazard_or_none() {
    let plans: Vec<Plan> = plans(Config::wild(), 2000).collect();
    assert!(plans.iter().all(Plan::is_well_formed));
    assert_eq!(plans.iter().flat_map(Plan::hazards).collect::<EnumSet<_>>(), EnumSet::all());
    assert!(plans.iter().any(|plan| plan.hazards().is_empty()));
}

#[test]
fn no_bytes_at_all_make_a_plan() {
    let plan = Plan::generate(&mut arbitrary::Unstructured::new(&[]), &Config::disciplined());
    assert!(plan.is_well_formed() && plan.calls() > 0);
}

#[test]
fn structs_run_from_three_bytes_to_several_pages() {
    let sizes: BTreeSet<u32> = plans(Config::disciplined(), 2000).map(|p| p.struct_size).collect();
    assert_eq!(sizes.first(), Some(&3));
    assert!(sizes.last() > Some(&(4 * 4096)));
}

#[test]
fn a_plan_survives_serialisation() {
    for plan in plans(Config::wild(), 100) {
        let json = serde_json::to_string(&plan).unwrap();
        assert_eq!(serde_json::from_str::<Plan>(&json).unwrap(), plan);
    }
}

#[test]
fn only_the_configured_entry_points_are_called() {
    // Lowering itself assigns the global `host`, which is an `objc_storeStrong`.
    let always = EnumSet::only(EntryPoint::StoreStrong);
    for entry_point in EnumSet::<EntryPoint>::all() {
        let mut settings = Settings::default();
        settings.programs = Some(40);
        settings.config.entry_points = entry_point | EntryPoint::SetProperty;
        settings.config.features -= Feature::BareAccess;
        let coverage = audit::run(Arc::new(BuiltIn), &settings).coverage;
        let called: EnumSet<_> =
            coverage.entry_points().filter(|&(_, calls)| calls > 0).map(|(it, _)| it).collect();
        assert!(
            called.is_subset(settings.config.entry_points | always),
            "{entry_point}: {called:?}"
        );
    }
}

#[test]
fn hazards_explain_every_finding_in_every_interleaving() {
    let mut kinds = BTreeSet::new();
    for plan in plans(Config::wild().tiny(), 600) {
        let budget = Budget { executions: Some(200), ..Budget::default() };
        let report = check(&Subject::new(plan.lower(), Arc::new(BuiltIn)), &budget).unwrap();
        for failure in report.failures {
            assert!(plan.explains(failure.finding.kind), "{:?} in {plan:?}", failure.finding);
            kinds.insert(failure.finding.kind);
        }
    }
    let expected = [Kind::UseAfterRelease, Kind::OverRelease, Kind::TornRead, Kind::Leak];
    assert!(kinds.is_superset(&expected.into()), "{kinds:?}");
}

#[test]
fn a_nonatomic_slot_races_only_with_a_writer_on_another_thread() {
    let (get, set) = (Op::Get(0, Route::Accessor), Op::Set(0, Route::Accessor, Value::Fresh));
    let slots = vec![Slot { holds: Holds::Strong, atomic: false, stripe: None }];
    let hazards = |threads| Plan { slots: slots.clone(), threads, ..Plan::default() }.hazards();
    assert_eq!(hazards(vec![vec![get], vec![get]]), EnumSet::empty());
    assert_eq!(hazards(vec![vec![get, set], vec![]]), EnumSet::empty());
    assert_eq!(hazards(vec![vec![get], vec![set]]), Hazard::ObjectRace);
}

#[test]
fn shrinking_offers_only_well_formed_plans_with_no_new_hazard() {
    for plan in plans(Config::disciplined(), 40).chain(plans(Config::wild(), 40)) {
        let (hazards, keep) = (plan.hazards(), plan.calls().min(3));
        let shrunk = shrink(plan, |smaller| {
            assert!(smaller.is_well_formed() && smaller.hazards().is_subset(hazards));
            smaller.calls() >= keep
        });
        assert!(shrunk.calls() <= keep + 1 && shrunk.threads.is_empty(), "{shrunk:?}");
    }
}
