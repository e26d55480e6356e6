//! The harness that steps one role by hand, and the small worlds in which this crate's tests use it.

#[cfg(test)]
pub(crate) use fixtures::{
    hall, hall_with_houses, hall_with_points, hall_with_sites, rehearse, rehearse_in, rehearse_offering,
    site, street,
};

pub use crate::runtime::Rehearsal;

#[cfg(test)]
mod fixtures {
    use std::sync::Arc;

    use greenroom_ontology::scoring::{NaiveBayes, Nearest};
    use greenroom_ontology::{Concepts, Constraint, Ontology};
    use greenroom_world::bodies::Physics;
    use greenroom_world::games::{
        Bomb, BombConfig, Crew, Ctf, CtfConfig, Domination, DominationConfig, EventKind, Fixture, Game, Goal,
        Incidents, Judge, Objective, RequestSpec, Rulebook,
    };
    use greenroom_world::spaces::Arena;
    use greenroom_world::{AgentId, Name, Problem, Side, Span, Stage, maps};

    use super::Rehearsal;
    use crate::editor::{Dynamic, Predictive, Roam, Strategy};
    use crate::parts::base_parts;
    use crate::reporter::CtfInference;
    use crate::runtime::{Document, Launch, Loader, Profile, Role, Setting, Setup};

    /// Capture the Flag in a hall of 41 by 9, with the bases at either end, one wall to hide behind and one pick-up.
    pub(crate) fn hall() -> Arc<Setting> {
        let mut rows = vec![".".repeat(41); 9];
        rows[4] = format!("R{}B", ".".repeat(39));
        rows[5].replace_range(18..19, "h");
        for row in &mut rows[..3] {
            row.replace_range(22..23, "#");
        }
        let mut rulebook = Ctf::rulebook(&CtfConfig::default());
        Crew::add_to(&mut rulebook);
        let mut errand = RequestSpec::default();
        errand.outputs = vec!["carrier-covered".into()];
        errand.judge = Judge::Deliveries;
        let mut patrol = rulebook.requests["defence"].clone();
        patrol.roll_call = Some(Span::seconds(5));
        rulebook.requests.extend([("errand".into(), errand), ("patrol".into(), patrol)]);
        setting("ctf", &format!("h = health\n{}", rows.join("\n")), rulebook)
    }

    /// Domination in an empty hall of that size, with points 10 and 30 metres from the red end.
    pub(crate) fn hall_with_points() -> Arc<Setting> {
        let mut rows = vec![".".repeat(41); 9];
        rows[4] = format!("R{0}P{0}.{0}P{0}B", ".".repeat(9));
        let rulebook = Domination::rulebook(&DominationConfig::default());
        setting("domination", &format!("P = point\n{}", rows.join("\n")), rulebook)
    }

    /// Bomb in that empty hall, with its sites where the points are.
    pub(crate) fn hall_with_sites() -> Arc<Setting> {
        let mut rows = vec![".".repeat(41); 9];
        rows[4] = format!("R{0}S{0}.{0}S{0}B", ".".repeat(9));
        setting("bomb", &format!("S = site\n{}", rows.join("\n")), Bomb::rulebook(&BombConfig::default()))
    }

    /// Fires in a hall of that size, with houses 10 and 30 metres from the red end. A wall stands 4 metres past the
    /// first house, and can be passed only at the hall's far side.
    pub(crate) fn hall_with_houses() -> Arc<Setting> {
        let mut rows = vec![".".repeat(41); 9];
        rows[0] = format!("R{0}H{0}.{0}H{0}B", ".".repeat(9));
        for row in &mut rows[..8] {
            row.replace_range(14..15, "#");
        }
        let mut rulebook = Rulebook::new("Fire", &[Side::Red]);
        let houses = Fixture::new("house".into(), None, "house".into());
        rulebook.fixtures.push(houses);
        for (role, concept) in [("pump", "water"), ("ladder", "height"), ("warden", "entry")] {
            rulebook.add_role(role, &[], &[concept]);
            let goal = Goal::Reach { object: houses.id(), when: "burning".into() };
            rulebook.objectives.push(Objective::new(Side::Red, goal, Some(concept.into())));
        }
        rulebook.add_role("engine", &[], &["water", "height"]);
        rulebook.require("warden", "holding", Constraint::Word("key".into()));
        let change =
            |kind: &str, from: &str, to: &str| EventKind::new(kind.into()).changing(from.into(), to.into());
        rulebook.events.extend([
            change("fire", "home", "burning"),
            change("saved", "burning", "saved").scoring(),
            change("lost", "burning", "ruined"),
        ]);
        let request = |outputs| RequestSpec::to_achieve("saved".into(), outputs, Span::seconds(30));
        let mut storm = request(&["water", "height"]);
        storm.gather = Some(5.0);
        let mut local = request(&["water"]);
        local.within = Some(10.0);
        let watch = RequestSpec::to_prevent("fire".into(), &["water"], Span::seconds(30));
        rulebook.requests.extend([
            ("douse".into(), request(&["water"])),
            ("fight".into(), request(&["water", "height"])),
            ("local".into(), local),
            ("storm".into(), storm),
            ("unlock".into(), request(&["entry"])),
            ("watch".into(), watch),
        ]);
        setting("fire", &format!("H = house\n{}", rows.join("\n")), rulebook)
    }

    /// Incidents in a street of 100 metres, with a site every 20 metres from 10.5 on. A fire needs `water` and `height`,
    /// and a crash `first-aid`.
    pub(crate) fn street() -> Arc<Setting> {
        let rows = [format!("{0}H{0}", ".".repeat(10))[..20].repeat(5), ".".repeat(100)];
        let kind = |needs| serde_json::json!({ "needs": needs, "every": "60s", "work": "10s", "lasts": "60s", "at": "house" });
        let kinds = serde_json::json!({
            "fire": kind(serde_json::json!({ "water": 1, "height": 1 })),
            "crash": kind(serde_json::json!({ "first-aid": 1 })),
        });
        let rulebook =
            Incidents::rulebook(&serde_json::from_value(serde_json::json!({ "kinds": kinds })).unwrap());
        setting("incidents", &format!("H = house\n{}", rows.join("\n")), rulebook)
    }

    /// The id of one of the street's sites, from 1.
    pub(crate) fn site(number: u8) -> Name {
        Name::new(&format!("house-{number}"))
    }

    fn setting(game: &'static str, map: &str, rulebook: Rulebook) -> Arc<Setting> {
        let arena = Arena::new(maps::parse("hall", map).unwrap()).unwrap();
        let concepts = Concepts::new(&rulebook.concepts, &Default::default()).unwrap();
        let ontology = Ontology::new(concepts, &rulebook.roles).unwrap();
        let requests =
            rulebook.requests.iter().map(|(name, request)| (Name::new(name), request.clone())).collect();
        let stage = Arc::new(Stage::new(Arc::new(arena), Physics::default(), rulebook).unwrap());
        Arc::new(Setting::new(Name::fixed(game), stage, Span::seconds(600), ontology, requests))
    }

    /// A built-in role in the hall, with its keys as JSON.
    pub(crate) fn rehearse<R: Role>(name: &str, side: Side, keys: serde_json::Value) -> Rehearsal<R> {
        rehearse_in(hall(), name, side, keys)
    }

    /// A built-in role in another setting.
    pub(crate) fn rehearse_in<R: Role>(
        setting: Arc<Setting>,
        name: &str,
        side: Side,
        keys: serde_json::Value,
    ) -> Rehearsal<R> {
        rehearse_offering(setting, name, side, keys, &[])
    }

    /// The same, with team roles on offer.
    pub(crate) fn rehearse_offering<R: Role>(
        setting: Arc<Setting>,
        name: &str,
        side: Side,
        keys: serde_json::Value,
        offers: &[&str],
    ) -> Rehearsal<R> {
        struct NoFiles;
        impl Loader for NoFiles {
            fn read(&self, _: &str, name: &str) -> Result<Document, Problem> {
                Err(Problem::new(format!("no file named `{name}`")))
            }

            fn command(&self, _: &str, _: &[String]) -> Result<Launch, Problem> {
                Err(Problem::new("no commands"))
            }
        }
        let mut parts = base_parts();
        parts.inferences.add("ctf", "", Arc::new(|| Box::new(CtfInference::default())));
        parts.scorers.add("naive-bayes", "", Arc::new(|| Box::new(NaiveBayes)));
        parts.scorers.add("nearest", "", Arc::new(|| Box::new(Nearest)));
        parts.add::<dyn Strategy>("roam", "", Arc::new(|| Box::new(Roam)));
        parts.add::<dyn Strategy>("dynamic", "", Arc::new(|| Box::new(Dynamic)));
        parts.add::<dyn Strategy>("predictive", "", Arc::new(|| Box::new(Predictive::default())));
        let mut config = serde_json::from_value(keys).unwrap();
        R::prepare(&mut config, &mut Setup::new(&setting, side, &parts, &NoFiles)).unwrap();
        let mut profile = Profile::new(0, AgentId::new(name), Name::new(name), Name::new(name), side);
        profile.offers.extend(offers.iter().map(|offer| Name::new(offer)));
        Rehearsal::new(setting, profile, &config)
    }
}
