//! Reading and checking what a script's `rulebook()` returns: additions to the game's data.

use std::collections::BTreeMap;

use greenroom_engine::loading::check_event;
use greenroom_ontology::RoleSpec;
use greenroom_world::games::{EventKind, Fixture, Goal, Objective, RequestSpec, Rulebook, Verb};
use greenroom_world::{Name, Problem, Side, Span};
use serde::Deserialize;
use serde_json::{Map, Value};

/// The most players that a verb or an objective may take at once.
const MAX_CREW: usize = 1000;
/// The fields of [`Conditions`].
const CONDITION_KEYS: [&str; 6] = ["side", "concept", "phase", "state", "needs", "crew"];
const MAX_SCATTERED_OBJECTS: usize = 10_000;
const MAX_REACH_METRES: f32 = 10_000.0;
/// The lists of a rulebook are kept short, since each entry is compared with the others.
const MAX_ENTRIES: usize = 500;
const MAX_OBJECTIVES: usize = 2000;

/// What `rulebook()` returns. `docs/games.md` describes each key.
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
    /// Each verb with its reach, or with [`VerbKeys`].
    verbs: BTreeMap<String, Value>,
    objectives: Vec<Map<String, Value>>,
    events: Vec<Event>,
    roles: BTreeMap<String, RoleSpec>,
    requests: BTreeMap<String, RequestSpec>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct VerbKeys {
    reach: f32,
    needs: Option<Name>,
    crew: Option<usize>,
}

/// The objects of one kind: on a mark, or scattered. With neither a mark nor a count, one object that is stowed.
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
    lasts: Option<bool>,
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
    needs: Option<Name>,
    crew: Option<usize>,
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
        for (key, length, max) in lengths {
            if length > max {
                let problem = Problem::new(format!("`{key}` has {length} entries"));
                return Err(problem.help(format!("give at most {max}")).at_key(key));
            }
        }
        Problem::check_range("count", scattered, 0..=MAX_SCATTERED_OBJECTS)
            .map_err(|problem| problem.at_key("objects"))
    }

    pub(super) fn add_to(self, rulebook: &mut Rulebook) -> Result<(), Problem> {
        self.check_lengths()?;
        rulebook.players.extend(self.players);
        replace_if_given(&mut rulebook.title, self.title);
        replace_if_given(&mut rulebook.sides, self.sides);
        Side::check_playing(&rulebook.sides).map_err(|problem| problem.at_key("sides"))?;
        replace_if_given(&mut rulebook.armed, self.armed);
        replace_if_given(&mut rulebook.free_for_all, self.free_for_all);
        replace_if_given(&mut rulebook.in_rounds, self.in_rounds);
        replace_if_given(&mut rulebook.score_every, self.score_every);

        // Each list may refer to those before it.
        for objects in self.objects {
            objects.add_to(rulebook).map_err(|problem| problem.at_key("objects"))?;
        }
        for id in self.watch {
            check_fixed_object(rulebook, id).map_err(|problem| problem.at_key("watch"))?;
            rulebook.watch.push(id);
        }
        for (name, role) in self.roles {
            for concept in role.inputs.iter().chain(&role.outputs) {
                rulebook.concepts.entry(concept.clone()).or_default();
            }
            rulebook.roles.insert(name, role);
        }
        for (name, keys) in self.verbs {
            let verb = read_verb(&name, keys).map_err(|problem| problem.at_key("verbs"))?;
            rulebook.verbs.push(verb);
        }
        for keys in self.objectives {
            add_objective(keys, rulebook).map_err(|problem| problem.at_key("objectives"))?;
        }
        for event in self.events {
            event.add_to(rulebook).map_err(|problem| problem.at_key("events"))?;
        }
        for (name, request) in &self.requests {
            for kind in [request.success, request.failure].into_iter().flatten() {
                check_event(rulebook, kind).map_err(|problem| problem.at_key(name).at_key("requests"))?;
            }
        }
        rulebook.requests.extend(self.requests);
        Ok(())
    }
}

fn replace_if_given<T>(value: &mut T, given: Option<T>) {
    if let Some(given) = given {
        *value = given;
    }
}

/// Checks that a custom side which an object or an objective names is one that plays.
fn check_side(side: Option<Side>, rulebook: &Rulebook) -> Result<(), Problem> {
    match side {
        Some(side) if side.is_custom() && !rulebook.sides.contains(&side) => {
            Err(Problem::unknown("side", side.name().as_str(), rulebook.sides.iter().map(|side| side.name())))
        }
        _ => Ok(()),
    }
}

impl Objects {
    fn add_to(self, rulebook: &mut Rulebook) -> Result<(), Problem> {
        check_side(self.side, rulebook)?;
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
        if self.key == Some(false) {
            event = event.minor();
        }
        if self.scores {
            event = event.scoring();
        }
        event.change = self.change.map(Into::into);
        if self.lasts == Some(true) && self.change.is_none() {
            let problem = Problem::new(format!("`{}` leaves no state that could last", self.kind));
            return Err(problem.help("give it a `change`, or remove `lasts`"));
        }
        replace_if_given(&mut event.lasts, self.lasts);
        replace_if_given(&mut event.importance, self.importance);
        Problem::check_range("importance", event.importance, 0.0..=1.0)?;
        replace_if_given(&mut event.named, self.named);
        replace_if_given(&mut event.unnamed, self.unnamed);
        event.check_sentences()?;
        rulebook.events.push(event);
        Ok(())
    }
}

/// Adds an objective for its side, or for every side if it names none.
fn add_objective(mut keys: Map<String, Value>, rulebook: &mut Rulebook) -> Result<(), Problem> {
    let Conditions { side, concept, phase, state, needs, crew } =
        serde_json::from_value(keys.clone().into()).map_err(Problem::new)?;
    keys.retain(|key, _| !CONDITION_KEYS.contains(&key.as_str()));
    let goal = read_goal(keys, rulebook)?;
    check_side(side, rulebook)?;
    check_concept(concept, rulebook)?;
    Problem::check_range("crew", crew.unwrap_or(1), 1..=MAX_CREW)?;
    let sides = match side {
        Some(side) => vec![side],
        None => rulebook.sides.clone(),
    };
    for side in sides {
        let mut objective = Objective::new(side, goal, concept);
        objective.phase = phase;
        objective.state = state;
        objective.needs = needs;
        objective.crew = crew;
        rulebook.objectives.push(objective);
    }
    Ok(())
}

fn read_verb(name: &str, keys: Value) -> Result<Verb, Problem> {
    let keys = if keys.is_object() { keys } else { serde_json::json!({ "reach": keys }) };
    let VerbKeys { reach, needs, crew } =
        serde_json::from_value(keys).map_err(|error| Problem::new(error).at_key(name))?;
    Problem::check_range(name, reach, 0.0..=MAX_REACH_METRES)?;
    let mut verb = Verb::new(Name::new(name), reach).with_crew(crew.unwrap_or(1));
    verb.needs = needs;
    Problem::check_range("crew", verb.crew, 1..=MAX_CREW).map_err(|problem| problem.at_key(name))?;
    Ok(verb)
}

fn check_concept(concept: Option<Name>, rulebook: &Rulebook) -> Result<(), Problem> {
    match concept {
        Some(concept) if !rulebook.concepts.contains_key(concept.as_str()) => {
            Err(Problem::unknown("concept", concept.as_str(), rulebook.concepts.keys())
                .also("or make it an output of one of `roles`"))
        }
        _ => Ok(()),
    }
}

/// Reads a goal, and checks that the game has the objects and the verb that the goal names.
fn read_goal(keys: Map<String, Value>, rulebook: &Rulebook) -> Result<Goal, Problem> {
    if let Some(name) = keys.get("goal").and_then(Value::as_str)
        && !Goal::KINDS.contains(&name)
    {
        return Err(Problem::unknown("goal", name, Goal::KINDS));
    }
    let goal: Goal = serde_json::from_value(keys.into()).map_err(Problem::new)?;
    for id in [goal.object(), goal.load()].into_iter().flatten() {
        find_fixture(rulebook, id)?;
    }
    if let Goal::Carry { to, .. } = goal {
        check_fixed_object(rulebook, to)?;
    }
    if let Goal::Use { verb, .. } = goal
        && rulebook.verb(verb).is_none()
    {
        return Err(Problem::unknown("verb", verb.as_str(), rulebook.verbs.iter().map(|verb| verb.name)));
    }
    Ok(goal)
}

/// Finds what an object's id or kind refers to. The map decides how many objects stand on marks, so the number at
/// the end of an id is not checked here.
fn find_fixture(rulebook: &Rulebook, id: Name) -> Result<&Fixture, Problem> {
    let unnumbered =
        id.as_str().trim_end_matches(|letter: char| letter.is_ascii_digit()).trim_end_matches('-');
    let is_meant = |name: Name| name == id || name == unnumbered;
    let found = rulebook.fixtures.iter().find(|fixture| is_meant(fixture.id()) || is_meant(fixture.kind()));
    found.ok_or_else(|| Problem::unknown("object", id.as_str(), rulebook.fixtures.iter().map(Fixture::id)))
}

/// Checks that an object exists, and is not scattered at random.
fn check_fixed_object(rulebook: &Rulebook, id: Name) -> Result<(), Problem> {
    if find_fixture(rulebook, id)?.scattered_ids().next().is_some() {
        let problem = Problem::new(format!("`{id}` is scattered, so nobody knows where it is"));
        return Err(problem.help("put it on a `mark`"));
    }
    Ok(())
}
