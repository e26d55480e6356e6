//! One test for each rule of Fielding et al., section 5.2. All are about the blue flag.

use greenroom_world::{Object, OwnBody, Sighting};

use super::*;
use crate::testkit;

const HOME: Vec3 = Vec3::new(40.5, 4.5, 0.0);
const FIELD: Vec3 = Vec3::new(20.5, 4.5, 0.0);
const NO_CLAIMS: [&str; 0] = [];

/// What a reporter sees in one tick.
#[derive(Clone, Copy)]
enum See {
    Nothing,
    FlagAtHome,
    EmptyBase,
    CarriedBy(&'static str),
    CarriedByStranger,
    Dropped,
    DroppedElsewhere,
    /// A player where the flag lay, and no flag.
    OnTheSpot(&'static str),
    RedScores,
    /// The reporter itself is killed.
    Death,
}
use See::*;

/// Each claim as `kind player basis`.
fn claims(views: &[See]) -> Vec<String> {
    let line = |claim: Claim| {
        assert_eq!(claim.subject, "blue");
        format!("{} {} {:?}", claim.kind, claim.player.map_or("?", AgentId::as_str), claim.basis)
    };
    infer(views).into_iter().map(line).collect()
}

/// The claims of a reporter that sees nothing for one tick, and then each of these views for one tick.
fn infer(views: &[See]) -> Vec<Claim> {
    let setting = testkit::hall();
    let mut inference = CtfInference::default();
    let mut percept = Percept::default();
    let mut claims = Vec::new();
    percept.body = Some(OwnBody::new(AgentId::new("reporter"), Side::Green, Vec3::ZERO));
    let object = |kind, state, position, carrier: Option<&str>| {
        let mut object = Object::new(kind, kind, Some(Side::Blue), position);
        object.state = state;
        object.carrier = carrier.map(AgentId::new);
        SeenObject::from(&object)
    };
    let base = object(Ctf::BASE, ObjectState::HOME, HOME, None);
    for view in [Nothing].iter().chain(views) {
        percept.sightings.clear();
        percept.objects = match *view {
            FlagAtHome => vec![base, object(Ctf::FLAG, ObjectState::HOME, HOME, None)],
            EmptyBase => vec![base],
            CarriedBy(player) => vec![object(Ctf::FLAG, ObjectState::CARRIED, FIELD, Some(player))],
            CarriedByStranger => vec![object(Ctf::FLAG, ObjectState::CARRIED, FIELD, None)],
            Dropped => vec![object(Ctf::FLAG, ObjectState::DROPPED, FIELD, None)],
            DroppedElsewhere => vec![object(Ctf::FLAG, ObjectState::DROPPED, FIELD + Vec3::X, None)],
            _ => Vec::new(),
        };
        match *view {
            OnTheSpot(player) => {
                let side = player.split('-').next().and_then(Side::named).unwrap();
                percept.sightings.push(Sighting::new(Some(AgentId::new(player)), side, FIELD, Vec3::ZERO));
            }
            RedScores => percept.scores.red += 1,
            Death => inference.forget(),
            _ => {}
        }
        inference.observe(&percept, &setting.stage, &mut claims);
        percept.time = percept.time + Span::TICK;
    }
    claims
}

#[test]
fn a_change_of_score_is_a_capture_wherever_the_reporter_is() {
    assert_eq!(claims(&[RedScores]), ["flag-capture ? Inferred"]);
}

#[test]
fn a_capture_in_sight_names_its_player() {
    assert_eq!(claims(&[CarriedBy("red-1"), RedScores])[1], "flag-capture red-1 Witnessed");
}

#[test]
fn a_capture_out_of_sight_is_put_down_to_the_last_carrier_seen() {
    assert_eq!(claims(&[CarriedBy("red-1"), Nothing, RedScores])[1], "flag-capture red-1 Guessed");
}

#[test]
fn a_defender_seen_walking_over_the_flag_returned_it() {
    assert_eq!(claims(&[Dropped, OnTheSpot("blue-2"), FlagAtHome])[1..], ["flag-return blue-2 Witnessed"]);
}

#[test]
fn a_flag_that_vanishes_with_no_defender_on_it_is_not_yet_a_return() {
    assert_eq!(claims(&[Dropped, Nothing, OnTheSpot("blue-2")]).len(), 1);
    assert_eq!(claims(&[Dropped, OnTheSpot("red-1")]).len(), 1);
}

#[test]
fn a_flag_that_reappears_with_no_change_of_score_was_returned_by_somebody_unknown() {
    assert_eq!(claims(&[FlagAtHome, EmptyBase, FlagAtHome]), ["flag-return ? Inferred"]);
    assert_eq!(claims(&[CarriedBy("red-1"), Nothing, FlagAtHome])[1], "flag-return ? Inferred");
}

#[test]
fn a_flag_that_reappears_with_a_change_of_score_was_captured_and_not_returned() {
    assert_eq!(claims(&[EmptyBase, RedScores, FlagAtHome]), ["flag-capture ? Inferred"]);
}

#[test]
fn a_drop_in_sight_names_its_player() {
    assert_eq!(claims(&[CarriedBy("red-1"), Dropped])[1], "flag-drop red-1 Witnessed");
}

#[test]
fn a_flag_found_lying_was_dropped_by_the_last_carrier_seen() {
    assert_eq!(claims(&[CarriedBy("red-1"), Nothing, Dropped])[1], "flag-drop red-1 Guessed");
    assert_eq!(claims(&[Dropped]), ["flag-drop ? Inferred"]);
}

#[test]
fn a_carrier_from_before_the_flag_was_last_home_is_not_blamed() {
    assert_eq!(claims(&[CarriedBy("red-1"), FlagAtHome, Nothing, Dropped])[2], "flag-drop ? Inferred");
}

#[test]
fn a_flag_found_lying_somewhere_new_was_dropped_again() {
    assert_eq!(claims(&[Dropped, Nothing, Dropped, Nothing, DroppedElsewhere]), ["flag-drop ? Inferred"; 2]);
}

#[test]
fn a_take_or_a_pickup_in_sight_is_witnessed() {
    assert_eq!(claims(&[FlagAtHome, CarriedBy("red-1")]), ["flag-take red-1 Witnessed"]);
    assert_eq!(claims(&[Dropped, CarriedBy("red-2")])[1], "flag-pickup red-2 Witnessed");
}

#[test]
fn for_a_carrier_met_later_the_last_known_place_of_the_flag_decides_between_take_and_pickup() {
    assert_eq!(claims(&[FlagAtHome, Nothing, CarriedBy("red-1")]), ["flag-take red-1 Guessed"]);
    assert_eq!(claims(&[Dropped, Nothing, CarriedBy("red-2")])[1], "flag-pickup red-2 Guessed");
    assert_eq!(claims(&[CarriedBy("red-1"), Nothing, CarriedBy("red-2")])[1], "flag-pickup red-2 Guessed");
}

#[test]
fn a_state_that_lasts_is_reported_once() {
    let carrier = CarriedBy("red-1");
    assert_eq!(
        claims(&[FlagAtHome, FlagAtHome, carrier, carrier, Nothing, CarriedByStranger, carrier]).len(),
        1
    );
}

#[test]
fn a_claim_waits_a_little_for_a_name_and_keeps_the_time_it_was_noticed() {
    let named = infer(&[CarriedByStranger, CarriedByStranger, CarriedBy("red-3")]);
    assert_eq!(named.len(), 1);
    assert_eq!(named[0].player, Some(AgentId::new("red-3")));
    assert_eq!(named[0].at, Some(Time::START + Span::TICK));
    assert_eq!(claims(&[CarriedByStranger; 30]), NO_CLAIMS);
    assert_eq!(claims(&[CarriedByStranger; 31]), ["flag-take ? Guessed"]);
}

#[test]
fn death_wipes_out_the_state_of_the_flags_and_their_carriers() {
    assert_eq!(claims(&[EmptyBase, Death, FlagAtHome]), NO_CLAIMS);
    assert_eq!(claims(&[CarriedBy("red-1"), Death, RedScores])[1], "flag-capture ? Inferred");
}
