//! Checks recommendations on small examples, and against brute force on random ones.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::fixtures::{need, ontology};
use crate::roles::RoleDescription;
use crate::scoring::{Example, FirstFit, Lu, NaiveBayes, Oracle, Random};
use crate::search::tests::works;

fn broker<'a>(ontology: &'a Ontology, experience: &'a Experience, scorer: &'a dyn Scorer) -> Broker<'a> {
    Broker {
        ontology,
        experience,
        learning: Learning::default(),
        scorer,
        request: "raid",
        circumstances: Circumstances::default(),
        shares_outcome: false,
        alternates: 2,
        teams: 5,
        search_steps: 1 << 20,
        exploration: 0.0,
    }
}

/// Evenly spread numbers from 0 to 1: the fractional parts of the multiples of the golden ratio.
fn luck() -> impl FnMut() -> f64 {
    let mut state = 0.0;
    move || {
        state = (state + 0.618_033_988_749_895) % 1.0;
        state
    }
}

/// Asks for a covered carrier. Each offer is `name role`, and may go on with a cost, a reliability and a quality.
fn ask(
    offers: &str,
    experience: &Experience,
    adjust: impl FnOnce(&mut Broker),
    luck: &mut Luck,
) -> Recommendation {
    let roles = "runner: -> carried; escort: carried -> covered; shield: carried -> armoured; tank: -> carried armoured";
    let ontology = ontology("carried; covered; armoured: covered", roles);
    let offers: Vec<Vec<&str>> = offers.split(',').map(|offer| offer.split_whitespace().collect()).collect();
    let advert_of = |offer: &Vec<&str>| {
        let number = |index: usize| offer.get(index).map(|number| number.parse().unwrap());
        Advert {
            cost: number(2).unwrap_or(1.0),
            reliability: number(3),
            quality: number(4),
            ..Advert::default()
        }
    };
    let adverts: Vec<Advert> = offers.iter().map(advert_of).collect();
    let providers = offers
        .iter()
        .zip(&adverts)
        .map(|(offer, advert)| Provider::new(offer[0], ontology.role_id(offer[1]).unwrap(), advert));
    let mut broker = broker(&ontology, experience, &NaiveBayes);
    adjust(&mut broker);
    broker.recommend(&need(&ontology, "-> covered"), &providers.collect::<Vec<_>>(), luck)
}

fn teams(offers: &str) -> Vec<Team> {
    ask(offers, &Experience::default(), |_| {}, &mut luck()).teams
}

fn expressions(offers: &str) -> Vec<String> {
    teams(offers).into_iter().map(|team| team.expression).collect()
}

#[test]
fn outputs_feed_inputs_and_interchangeable_roles_share_a_slot() {
    assert_eq!(expressions("bo escort 2, cy shield, ada runner"), ["AND(ada, OR(cy, bo))"]);
}

#[test]
fn with_nothing_known_every_team_has_the_prior_and_cost_decides() {
    assert_eq!(expressions("ada runner, bo escort, cy tank"), ["cy", "AND(ada, bo)"]);
    let teams = teams("ada runner, bo escort, di escort, cy tank 3");
    assert_eq!(
        teams.iter().map(|team| (team.cost, team.accept)).collect::<Vec<_>>(),
        [(2.0, 0.5), (3.0, 0.5)]
    );
}

#[test]
fn nobody_fills_two_slots_and_a_lead_moves_over_to_make_room() {
    assert_eq!(expressions("ada runner, ada escort"), [""; 0]);
    assert_eq!(expressions("ada runner, bo runner, ada escort"), ["AND(bo, ada)"]);
}

#[test]
fn a_dearer_team_wins_if_it_is_likelier_and_an_or_slot_beats_each_of_its_members() {
    assert_eq!(
        expressions("cy tank 1 0.5 0.5, ada runner 5 0.9 0.9, bo escort 5 0.9 0.9")[0],
        "AND(ada, bo)"
    );
    let accept = |offers| teams(offers)[0].accept;
    let [ada, bo, both] =
        ["ada tank 1 0.9 0.6", "bo tank 1 0.5 0.8", "ada tank 1 0.9 0.6, bo tank 1 0.5 0.8"].map(accept);
    assert_eq!([ada, bo, both], [0.54, 0.4, 0.67]);
}

#[test]
fn a_record_changes_the_ranking_and_exploration_still_tries_a_newcomer() {
    let mut experience = Experience::default();
    let mut luck = luck();
    for (name, went_well) in [("ada", false), ("bo", true), ("bo", true), ("bo", false)].repeat(30) {
        experience.asked("tank", Example::new(name, &Advert::default()), true, Learning::default());
        experience.served("tank", Example::new(name, &Advert::default()), went_well, Learning::default());
    }
    let mut leads = |exploration| {
        let lead = |_| {
            let found = ask(
                "ada tank, bo tank, new tank",
                &experience,
                |broker| broker.exploration = exploration,
                &mut luck,
            );
            assert_eq!(found.teams[0].slots[0][0], "bo");
            found.teams[found.chosen].slots[0][0].clone()
        };
        (0..100).map(lead).collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>()
    };
    assert_eq!(leads(0.0), ["bo"]);
    assert_eq!(leads(1.0), ["bo", "new"]);
}

#[test]
fn the_random_baseline_follows_its_luck() {
    let mut draws = [0.1, 0.9, 0.5].into_iter();
    let found = ask(
        "ada tank, bo tank 9, cy tank",
        &Experience::default(),
        |broker| broker.scorer = &Random,
        &mut || draws.next().unwrap(),
    );
    assert_eq!(found.teams[found.chosen].expression, "OR(bo, cy, ada)");
}

#[test]
fn one_provider_that_offers_every_role_does_not_hide_the_team_of_specialists() {
    let list = |each: fn(usize) -> String| (0..10).map(each).collect::<Vec<_>>().join(";");
    let ontology =
        ontology(&list(|n| format!("c{n}")), &list(|n| format!("any{n}: -> c{n}; own{n}: -> c{n}")));
    let free = Advert { cost: 0.0, ..Advert::default() };
    let usual = Advert::default();
    let experience = Experience::default();
    let offer = |(index, role): (usize, &'_ RoleDescription)| (role.name.clone(), RoleId(index));
    let offers: Vec<_> = ontology.roles().enumerate().map(offer).collect();
    let providers = offers.iter().map(|(name, role)| {
        if name.starts_with("any") {
            Provider::new("omni", *role, &free)
        } else {
            Provider::new(name, *role, &usual)
        }
    });
    let need = need(&ontology, &format!("-> {}", list(|n| format!("c{n}")).replace(';', " ")));
    let found = broker(&ontology, &experience, &NaiveBayes).recommend(
        &need,
        &providers.collect::<Vec<_>>(),
        &mut luck(),
    );
    assert_eq!(found.cheapest, Some(Cheapest { cost: 9.0, proved: true, bound: 9.0 }));
}

/// A random list of concepts, separated by spaces.
fn names(sizes: std::ops::Range<usize>) -> impl Strategy<Value = String> {
    vec(proptest::sample::select(vec!["a", "b", "c", "d", "e"]), sizes).prop_map(|names| names.join(" "))
}

fn probability() -> impl Strategy<Value = Option<f64>> {
    proptest::option::weighted(0.3, proptest::sample::select(vec![0.0, 1e-300, 0.3, 1.0]))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 600, ..ProptestConfig::default() })]

    /// Each of `roles` is its inputs and outputs. Each of `offers` is a role, a cost, a reliability and a quality.
    #[test]
    fn every_choice_from_every_team_works_and_the_cheapest_is_what_brute_force_finds(
        roles in vec((names(0..3), names(1..3)), 6),
        offers in vec((0..6_usize, 0..5_u8, probability(), probability()), 1..9),
        people in 2..12_usize,
        wanted in names(1..4),
        (scorer, prior, shares_outcome) in (0..5_usize, proptest::sample::select(vec![0.0, 0.5, 1.0]), any::<bool>()),
    ) {
        let roles: Vec<_> = roles.iter().enumerate().map(|(number, (inputs, outputs))| format!("{number}: {inputs} -> {outputs}")).collect();
        let ontology = ontology("a; b: a; c; d; e: c d", &roles.join(";"));
        let need = need(&ontology, &format!("-> {wanted}"));
        let experience = Experience::default();

        // Offers are dealt to the people in turn, and nobody offers the same role twice.
        let mut seen = BTreeSet::new();
        prop_assume!(offers.iter().enumerate().all(|(index, offer)| seen.insert((index % people, offer.0))));
        let advert_of = |&(_, cost, reliability, quality): &(usize, u8, _, _)| Advert { cost: cost.into(), reliability, quality, ..Advert::default() };
        let adverts: Vec<Advert> = offers.iter().map(advert_of).collect();
        let names: Vec<String> = (0..offers.len()).map(|index| (index % people).to_string()).collect();
        let providers: Vec<_> = (0..offers.len()).map(|index| Provider::new(&names[index], RoleId(offers[index].0), &adverts[index])).collect();
        let scorer = [&NaiveBayes as &dyn Scorer, &Lu, &Oracle, &FirstFit, &Random][scorer];
        let learning = Learning { prior, ..Learning::default() };
        let found = Broker { learning, shares_outcome, exploration: 1.0, ..broker(&ontology, &experience, scorer) }.recommend(&need, &providers, &mut luck());

        let succeed = |members: &[usize]| {
            members.iter().map(|&index| providers[index].name).collect::<BTreeSet<_>>().len() == members.len()
                && works(&ontology, &need, &members.iter().map(|&index| providers[index].role).collect::<Vec<_>>())
        };
        let offer = |name: &str, role: &str| providers.iter().position(|provider| provider.name == name && provider.role.0.to_string() == role).unwrap();

        // Brute force: the least cost of any subset of the offers that works.
        let subsets = (0..1_usize << offers.len()).map(|bits| (0..offers.len()).filter(|index| bits >> index & 1 == 1).collect::<Vec<_>>());
        let least = subsets.filter(|members| succeed(members)).map(|members| members.iter().map(|&index| adverts[index].cost).sum()).reduce(f64::min);
        prop_assert_eq!(found.cheapest.map(|cheapest| (cheapest.cost, cheapest.proved)), least.map(|least| (least, true)));
        prop_assert_eq!(found.teams.iter().map(|team| team.cost).reduce(f64::min), least);
        prop_assert_eq!(found.missing.is_empty(), works(&ontology, &need, &providers.iter().map(|provider| provider.role).collect::<Vec<_>>()));
        prop_assert!(found.teams.is_sorted_by(|one, other| (one.accept, -one.cost) >= (other.accept, -other.cost)));

        // Any choice of one provider from each slot works, in the order of the slots.
        for team in &found.teams {
            prop_assert!((0.0..=1.0).contains(&team.accept));
            let extend = |choices: Vec<Vec<usize>>, (names, roles): (&Vec<String>, &Vec<String>)| {
                let slot: Vec<usize> = names.iter().zip(roles).map(|(name, role)| offer(name, role)).collect();
                choices.iter().flat_map(|choice| slot.iter().map(move |&index| [&choice[..], &[index]].concat())).collect()
            };
            let choices = team.slots.iter().zip(&team.roles).fold(vec![Vec::new()], extend);
            for choice in &choices {
                let mut had = Vec::new();
                for role in choice.iter().map(|&index| ontology.role(providers[index].role)) {
                    prop_assert!(ontology.concepts().cover(&had, &role.inputs));
                    had.extend(&role.outputs);
                }
                prop_assert!(succeed(choice));
            }
            // No lead is needless.
            let leads = &choices[0];
            prop_assert!((0..leads.len()).all(|index| !succeed(&[&leads[..index], &leads[index + 1..]].concat())));
        }
    }
}

#[test]
fn no_scorer_gives_nan_for_certainties() {
    let ontology = ontology("a", "role: -> a");
    let mut experience = Experience::default();
    let learning = Learning { smoothing: 1e-9, ..Learning::default() };
    for _ in 0..20_000 {
        experience.asked("role", Example::new("0", &Advert::default()), false, learning);
    }
    let values = [None, Some(0.0), Some(1.0)];
    let adverts: Vec<_> = values
        .iter()
        .flat_map(|&reliability| values.map(|quality| Advert { reliability, quality, ..Advert::default() }))
        .collect();
    let providers: Vec<_> = adverts.iter().map(|advert| Provider::new("0", RoleId(0), advert)).collect();
    for scorer in [&NaiveBayes as &dyn Scorer, &Lu, &Oracle] {
        let (inquiry, candidates) =
            Broker { learning, ..broker(&ontology, &experience, scorer) }.size_up(&providers);
        for (prior, shares_outcome) in [(0.0, false), (1.0, false), (0.0, true), (1.0, true)] {
            for (one, other) in
                candidates.iter().flat_map(|one| candidates.iter().map(move |other| (*one, *other)))
            {
                let accept = scorer
                    .accept(&Inquiry { prior, shares_outcome, ..inquiry }, &[vec![one], vec![one, other]]);
                assert!((0.0..=1.0).contains(&accept), "{accept}");
            }
        }
    }
}
