//! Which roles each matchmaking strategy accepts.

use crate::constraints::Constraint;
use crate::fixtures::{concepts, roles, words};
use crate::matching::{Matching, NeedSpec};
use crate::roles::Ontology;

#[test]
fn each_strategy_matches_its_own_roles() {
    let mut roles = roles(
        "plain: map -> seen; renamed: chart -> glimpse; finer: -> flag-seen; short: map -> seen; needy: map radio -> seen; idle: -> radio",
    );
    for (name, range) in [("renamed", 50.0), ("finer", 60.0), ("short", 10.0), ("idle", 40.0)] {
        roles.get_mut(name).unwrap().constraints.insert("range".into(), Constraint::Number(range));
    }
    let concepts = concepts("map; radio; seen; flag-seen: seen; chart = map; glimpse = seen").unwrap();
    let ontology = Ontology::new(concepts, &roles).unwrap();
    for (strategy, min_degree, expected) in [
        (Matching::Io, None, "finer plain renamed short"),
        (Matching::Constraint, None, "finer idle renamed"),
        (Matching::Exact, None, "renamed"),
        (Matching::Partial, None, "finer needy=0.50 plain=0.67 renamed short=0.67"),
        (Matching::Partial, Some(0.6), "finer plain=0.67 renamed short=0.67"),
        (Matching::Cooperative, None, "finer idle needy plain renamed"),
    ] {
        let constraints = [("range".into(), Constraint::Range { min: Some(30.0), max: None })].into();
        let spec = NeedSpec {
            needs: [].into(),
            inputs: words("map"),
            outputs: words("seen"),
            constraints,
            strategy,
            min_degree,
        };
        let need = ontology.need("request", &spec).unwrap();
        let matched = roles.keys().filter_map(|name| {
            let degree = ontology.degree(ontology.role_id(name)?, &need)?;
            Some(format!("{name}={degree:.2}").replace("=1.00", ""))
        });
        assert_eq!(matched.collect::<Vec<_>>().join(" "), expected, "{strategy:?}");
    }
}
