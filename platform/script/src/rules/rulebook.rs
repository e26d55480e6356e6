//! What a script's `rulebook()` gives: additions to the game's data.

use std::collections::BTreeMap;

use greenroom_engine::loading::check_event;
use greenroom_ontology::RoleSpec;
use greenroom_world::games::{EventKind, Fixture, Goal, Objective, RequestSpec, Rulebook, Verb};
use greenroom_world::{Name, Problem, Side, Span};
use serde::Deserialize;
use serde_json::{Map, Value};

const GOALS: [&str; 8] = ["carry", "escort", "hold", "reach", "control", "use", "eliminate", "support"];
const MAX_SCATTERED: usize = 10_000;
/// Each entry of these lists is compared with the others.
const MAX_ENTRIES: usize = 500;
const MAX_OBJECTIVES: usize = 2000;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Additions {
    title: Option<String>,
    sides: Option<Vec<Side>>,
    armed: Option<bool>,
    free_for_all: Option<bool>,
    in_rounds: Option<bool>,
    score_every: Option<Span>,
    objects: Vec<Objects>,
    watch: Vec<Name>,
    players: Vec<Name>,
    /// Each verb with its reach.
    verbs: BTreeMap<String, f32>,
    objectives: Vec<Map<String, Value>>,
    events: Vec<Event>,
    roles: BTreeMap<String, RoleSpec>,
    requests: BTreeMap<String, RequestSpec>,
}

/// With neither a mark nor a count, one object that is stowed.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Objects {
    kind: Name,
    side: Option<Side>,
    mark: Option<Name>,
    count: Option<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Event {
    kind: Name,
    key: Option<bool>,
    change: Option<[Name; 2]>,
    #[serde(default)]
    scores: bool,
    importance: Option<f32>,
    named: Option<Vec<String>>,
    unnamed: Option<Vec<String>>,
}

/// The keys of an objective that are not its goal's.
#[derive(Deserialize)]
struct Conditions {
    side: Option<Side>,
    concept: Option<Name>,
    phase: Option<Name>,
    state: Option<Name>,
}

impl Additions {
    fn check_lengths(&self) -> Result<(), Problem> {
        let scattered =
            self.objects.iter().filter_map(|objects| objects.count).fold(0, usize::saturating_add);
        let lengths = [
            ("objects", self.objects.len(), MAX_ENTRIES),
            ("watch", self.watch.len(), MAX_ENTRIES),
            ("verbs", self.verbs.len(), MAX_ENTRIES),
            ("events", self.events.len(), MAX_ENTRIES),
            ("roles", self.roles.len(), MAX_ENTRIES),
            ("requests", self.requests.len(), MAX_ENTRIES),
            ("objectives", self.objectives.len(), MAX_OBJECTIVES),
        ];
        for (key, length, most) in lengths {
            if length > most {
                let problem = Problem::new(format!("`{key}` has {length} entries"));
                return Err(problem.help(format!("give at most {most}")).at_key(key));
            }
        }
        Problem::check_range("count", scattered, 0..=MAX_SCATTERED)
            .map_err(|problem| problem.at_key("objects"))
    }

    pub(super) fn add_to(self, rulebook: &mut Rulebook) -> Result<(), Problem> {
        self.check_lengths()?;
        rulebook.players.extend(&self.players);
        rulebook.title = self.title.unwrap_or_else(|| rulebook.title.clone());
        rulebook.sides = self.sides.unwrap_or_else(|| rulebook.sides.clone());
        if !matches!(rulebook.sides[..], [] | [Side::Red] | [Side::Blue] | [Side::Red, Side::Blue]) {
            return Err(Problem::new("these sides cannot play")
                .help(r#"give ["red", "blue"], one of them, or none"#)
                .at_key("sides"));
        }
        rulebook.armed = self.armed.unwrap_or(rulebook.armed);
        rulebook.free_for_all = self.free_for_all.unwrap_or(rulebook.free_for_all);
        rulebook.in_rounds = self.in_rounds.unwrap_or(rulebook.in_rounds);
        rulebook.score_every = self.score_every.unwrap_or(rulebook.score_every);
        self.objects
            .into_iter()
            .try_for_each(|objects| objects.add_to(rulebook))
            .map_err(|problem| problem.at_key("objects"))?;
        self.watch
            .iter()
            .try_for_each(|&id| check_object(rulebook, id, false))
            .map_err(|problem| problem.at_key("watch"))?;
        rulebook.watch.extend(self.watch);
        for (verb, reach) in self.verbs {
            Problem::check_range(&verb, reach, 0.0..=10_000.0).map_err(|problem| problem.at_key("verbs"))?;
            rulebook.verbs.push(Verb::new(Name::new(&verb), reach));
        }
        for (name, role) in self.roles {
            for concept in role.inputs.iter().chain(&role.outputs) {
                rulebook.concepts.entry(concept.clone()).or_default();
            }
            rulebook.roles.insert(name, role);
        }
        for keys in self.objectives {
            add_objective(keys, rulebook).map_err(|problem| problem.at_key("objectives"))?;
        }
        self.events
            .into_iter()
            .try_for_each(|event| event.add_to(rulebook))
            .map_err(|problem| problem.at_key("events"))?;
        for (name, request) in &self.requests {
            let mut kinds = [request.success, request.failure].into_iter().flatten();
            kinds
                .try_for_each(|kind| check_event(rulebook, kind))
                .map_err(|problem| problem.at_key(name).at_key("requests"))?;
        }
        rulebook.requests.extend(self.requests);
        Ok(())
    }
}

impl Objects {
    fn add_to(self, rulebook: &mut Rulebook) -> Result<(), Problem> {
        let fixture = match (self.mark, self.count, self.side) {
            (Some(mark), None, side) => Fixture::new(self.kind, side, mark),
            (None, Some(count), None) => Fixture::scattered(self.kind, count),
            (None, None, None) => Fixture::stowed(self.kind),
            _ => {
                let problem = Problem::new(format!("`{}` cannot be placed so", self.kind));
                return Err(
                    problem.help("give a `mark` and perhaps a `side`, or a `count` to scatter, or neither")
                );
            }
        };
        if rulebook.fixtures.iter().any(|other| other.id() == fixture.id()) {
            return Err(Problem::new(format!("the game has a `{}` already", fixture.id()))
                .help("choose another kind"));
        }
        rulebook.fixtures.push(fixture);
        Ok(())
    }
}

impl Event {
    fn add_to(self, rulebook: &mut Rulebook) -> Result<(), Problem> {
        if rulebook.event(self.kind).is_some() {
            return Err(
                Problem::new(format!("the game has a `{}` already", self.kind)).help("choose another kind")
            );
        }
        let mut event = EventKind::new(self.kind);
        event = if self.key == Some(false) { event.minor() } else { event };
        event = if self.scores { event.scoring() } else { event };
        (event.change, event.importance) =
            (self.change.map(Into::into), self.importance.unwrap_or(event.importance));
        Problem::check_range("importance", event.importance, 0.0..=1.0)?;
        event.named = self.named.unwrap_or(event.named);
        event.unnamed = self.unnamed.unwrap_or(event.unnamed);
        event.check_sentences()?;
        rulebook.events.push(event);
        Ok(())
    }
}

/// Without a side, it is every side's.
fn add_objective(mut keys: Map<String, Value>, rulebook: &mut Rulebook) -> Result<(), Problem> {
    let Conditions { side, concept, phase, state } =
        serde_json::from_value(keys.clone().into()).map_err(Problem::new)?;
    keys.retain(|key, _| !["side", "concept", "phase", "state"].contains(&key.as_str()));
    if let Some(unknown) = keys.get("goal").and_then(Value::as_str).filter(|goal| !GOALS.contains(goal)) {
        return Err(Problem::unknown("goal", unknown, GOALS));
    }
    let goal: Goal = serde_json::from_value(keys.into()).map_err(Problem::new)?;
    let destination = if let Goal::Carry { to, .. } = goal { Some(to) } else { None };
    [goal.object(), goal.load()].into_iter().flatten().try_for_each(|id| check_object(rulebook, id, true))?;
    destination.into_iter().try_for_each(|id| check_object(rulebook, id, false))?;
    if let Goal::Use { verb, .. } = goal
        && rulebook.verb(verb).is_none()
    {
        return Err(Problem::unknown("verb", verb.as_str(), rulebook.verbs.iter().map(|verb| verb.name)));
    }
    if let Some(concept) = concept.filter(|concept| !rulebook.concepts.contains_key(concept.as_str())) {
        return Err(Problem::unknown("concept", concept.as_str(), rulebook.concepts.keys())
            .also("or make it an output of one of `roles`"));
    }
    for side in side.map_or_else(|| rulebook.sides.clone(), |side| vec![side]) {
        let mut objective = Objective::new(side, goal, concept);
        (objective.phase, objective.state) = (phase, state);
        rulebook.objectives.push(objective);
    }
    Ok(())
}

/// The map decides how many objects stand on marks, so a number is checked only once that is known.
fn check_object(rulebook: &Rulebook, id: Name, may_be_scattered: bool) -> Result<(), Problem> {
    let unnumbered =
        id.as_str().trim_end_matches(|letter: char| letter.is_ascii_digit()).trim_end_matches('-');
    let is_it = |fixture: &&Fixture| {
        [fixture.id(), fixture.kind()].iter().any(|name| *name == id || *name == unnumbered)
    };
    match rulebook.fixtures.iter().find(is_it) {
        None => Err(Problem::unknown("object", id.as_str(), rulebook.fixtures.iter().map(Fixture::id))),
        Some(fixture) if !may_be_scattered && fixture.scattered_ids().next().is_some() => {
            Err(Problem::new(format!("`{id}` is scattered, so nobody knows where it is"))
                .help("put it on a `mark`"))
        }
        Some(_) => Ok(()),
    }
}
