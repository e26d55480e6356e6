//! Checks the searches against brute force on small random tasks.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::fixtures::{need, ontology};
use crate::matching::Need;
use crate::roles::{Ontology, RoleId};

const CONCEPTS: &str = "a; b: a; c; d; e: c d; f; g: f; h";

/// A random list of concepts, separated by spaces.
fn names(sizes: std::ops::Range<usize>) -> impl Strategy<Value = String> {
    vec(proptest::sample::select(vec!["a", "b", "c", "d", "e", "f", "g", "h"]), sizes)
        .prop_map(|names| names.join(" "))
}

/// The plainest reading of what a team must do, which shares no code with the search.
pub(crate) fn works(ontology: &Ontology, need: &Need, roles: &[RoleId]) -> bool {
    let mut had = need.inputs.clone();
    // Each pass runs at least one more role, or else none ever will.
    for _ in 0..roles.len() {
        for role in roles.iter().map(|&role| ontology.role(role)) {
            if ontology.concepts().cover(&had, &role.inputs) {
                had.extend(&role.outputs);
                had.sort_unstable();
                had.dedup();
            }
        }
    }
    ontology.concepts().cover(&had, &need.outputs)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 600, ..ProptestConfig::default() })]

    /// Each of `specs` is a role's inputs, outputs and cost. Random roles often wait for one another in cycles.
    #[test]
    fn both_searches_find_what_brute_force_finds(
        specs in vec((names(0..3), names(1..4), 0..9_u8), 1..11),
        (given, wanted) in (names(0..2), names(1..6)),
        unit in proptest::sample::select(vec![1.0, 0.37]),
    ) {
        let roles: Vec<_> = specs.iter().enumerate().map(|(number, (inputs, outputs, _))| format!("{number}: {inputs} -> {outputs}")).collect();
        let ontology = ontology(CONCEPTS, &roles.join(";"));
        let need = need(&ontology, &format!("{given} -> {wanted}"));

        // Brute force: try every subset of the roles, as a bit mask, and keep the minimal ones that work.
        let subset = |bits: usize| (0..specs.len()).filter(|role| bits >> role & 1 == 1).map(RoleId).collect::<Vec<_>>();
        let working: Vec<bool> = (0..1 << specs.len()).map(|bits| works(&ontology, &need, &subset(bits))).collect();
        let is_minimal = |&bits: &usize| working[bits] && subset(bits).iter().all(|role| !working[bits & !(1 << role.0)]);
        let expected: BTreeSet<Vec<RoleId>> = (0..working.len()).filter(is_minimal).map(subset).collect();

        let task = match relevant_task(&ontology, &need, subset(usize::MAX)) {
            Ok(task) => task,
            Err(missing) => {
                prop_assert!(expected.is_empty() && !missing.is_empty());
                return Ok(());
            }
        };
        let cost = |role: &RoleId| unit * f64::from(specs[role.0].2);
        let costs: Vec<f64> = task.roles.iter().map(cost).collect();
        let as_set = |plan: &Vec<Action>| plan.iter().map(|&action| task.roles[action]).collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>();
        let least = expected.iter().map(|plan| plan.iter().map(cost).sum()).fold(f64::MAX, f64::min);

        let BoundedPlan { plan, bound } = landmarks::cheapest(&task, &costs, &mut Budget::new(1 << 24));
        prop_assert!(expected.contains(&as_set(&plan)));
        prop_assert!((total_cost(&plan, &costs) - least).abs() < 1e-9 && bound == total_cost(&plan, &costs));
        // However small the budget, the answer is still a plan and the bound is still true.
        for steps in [0, 300, 3_000] {
            let BoundedPlan { plan, bound } = landmarks::cheapest(&task, &costs, &mut Budget::new(steps));
            prop_assert!(expected.contains(&as_set(&plan)) && bound <= least + 1e-9);
        }
        let others = runners_up(&task, &plan, &costs, &mut Reachability::new(&task), &mut Budget::new(1 << 24));
        prop_assert!(others.iter().all(|other| expected.contains(&as_set(other)) && as_set(other) != as_set(&plan)));
        if let Some(plans) = enumeration::all_plans(&task, &costs, &mut Reachability::new(&task)) {
            prop_assert_eq!(plans.iter().map(as_set).collect::<BTreeSet<_>>(), expected);
        }
    }
}

#[test]
fn what_is_missing_is_the_output_and_the_root_of_its_lack() {
    let ontology = ontology(CONCEPTS, "far: b -> h; near: c -> b; ring: h -> b; fine: -> f");
    let missing =
        relevant_task(&ontology, &need(&ontology, "-> f h"), (0..4).map(RoleId).collect()).err().unwrap();
    assert_eq!(missing.iter().map(|&concept| ontology.concepts().name(concept)).collect::<String>(), "hc");
}
