//! Lu's cooperative match: the sets of roles that meet a need together, with no needless member.

use std::collections::BTreeSet;

use crate::{ConceptId, Need, Ontology, RoleId};

/// Bounds the search by steps rather than seconds, so that its answer repeats.
const MAX_STEPS: usize = 10_000;

/// Each plan lists its roles in an order in which they can run.
pub(crate) fn plans(ontology: &Ontology, offered: &[RoleId], need: &Need) -> Vec<Vec<RoleId>> {
    let usable = ontology.chain(offered, need).order;
    let mut found = Vec::new();
    let mut tried = BTreeSet::new();
    let mut open = vec![Vec::new()];
    while let Some(chosen) = open.pop().filter(|_| tried.len() < MAX_STEPS) {
        if !tried.insert(chosen.clone()) {
            continue;
        }
        if ontology.fulfils(&chosen, need) {
            if is_minimal(ontology, &chosen, need) {
                found.push(ontology.chain(&chosen, need).order);
            }
            continue;
        }
        let gaps = gaps(ontology, &chosen, need);
        for &role in usable.iter().rev() {
            if let Err(place) = chosen.binary_search(&role)
                && gaps.iter().any(|&gap| ontology.supplies(role, gap))
            {
                let mut larger = chosen.clone();
                larger.insert(place, role);
                open.push(larger);
            }
        }
    }
    found
}

/// Concepts of which any completion of `chosen` must supply at least one.
fn gaps(ontology: &Ontology, chosen: &[RoleId], need: &Need) -> Vec<ConceptId> {
    let available = ontology.chain(chosen, need).available;
    let wanted = need.outputs.iter().chain(chosen.iter().flat_map(|&role| &ontology.role(role).inputs));
    let lacking: Vec<ConceptId> =
        wanted.copied().filter(|&concept| !ontology.concepts().any_satisfies(&available, concept)).collect();
    match lacking.iter().find(|&&concept| !chosen.iter().any(|&role| ontology.supplies(role, concept))) {
        Some(&unsupplied) => vec![unsupplied],
        // The chosen roles wait for one another, and an outsider may break the ring anywhere.
        None => lacking,
    }
}

fn is_minimal(ontology: &Ontology, chosen: &[RoleId], need: &Need) -> bool {
    chosen.iter().all(|left_out| {
        let rest: Vec<RoleId> = chosen.iter().copied().filter(|role| role != left_out).collect();
        !ontology.fulfils(&rest, need)
    })
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::RoleSpec;
    use crate::concepts::tests::hierarchy;

    fn concept_names(sizes: std::ops::Range<usize>) -> impl Strategy<Value = Vec<String>> {
        vec(proptest::sample::select(vec!["a", "b", "c", "d", "e"]).prop_map(str::to_owned), sizes)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_search_finds_what_brute_force_finds(
            specs in vec((concept_names(0..3), concept_names(1..3)), 1..8),
            wanted in concept_names(1..4),
        ) {
            let concepts = hierarchy(&[("a", ""), ("b", "a"), ("c", ""), ("d", ""), ("e", "c d")]);
            let roles = specs.into_iter().enumerate()
                .map(|(number, (inputs, outputs))| (number.to_string(), RoleSpec { inputs, outputs }))
                .collect();
            let ontology = Ontology::new(&concepts, &roles).unwrap();
            let all: Vec<RoleId> = roles.keys().filter_map(|name| ontology.role_id(name)).collect();
            let need = ontology.need("request", &[], &wanted).unwrap();

            let subset = |bits: usize| -> Vec<RoleId> {
                all.iter().enumerate().filter(|(at, _)| bits >> at & 1 == 1).map(|(_, &role)| role).collect()
            };
            let working: Vec<usize> = (0..1 << all.len()).filter(|&bits| ontology.fulfils(&subset(bits), &need)).collect();
            let expected: BTreeSet<Vec<RoleId>> = working.iter()
                .filter(|&&bits| !working.iter().any(|&other| other != bits && other & bits == other))
                .map(|&bits| subset(bits))
                .collect();
            let found: BTreeSet<Vec<RoleId>> = plans(&ontology, &all, &need).into_iter()
                .map(|mut plan| { plan.sort(); plan })
                .collect();
            prop_assert_eq!(ontology.missing(&all, &need).is_empty(), !expected.is_empty());
            prop_assert_eq!(found, expected);
        }
    }
}
