//! What a game's rulebook implies about a request: while its subject is in which state, and in which phases, a team
//! for it has anything to do.

use greenroom_world::games::{EventKind, Objective, RequestSpec};
use greenroom_world::{Name, ObjectState, Phase, Side};

use crate::runtime::Setting;

/// The limits within which a team can still bring its request's `success` about.
#[derive(Debug, Default)]
pub(crate) struct Scope {
    /// The state that `success` takes the subject out of, such as `burning`, unless players bring that about.
    pub(crate) starting_state: Option<Name>,
    /// Whether the rulebook says that there is nothing to do in any other state.
    needs_starting_state: bool,
    /// The phases in which the objectives are in force. It is empty if they always are.
    phases: Vec<Name>,
}

impl Scope {
    pub(crate) fn of(request: &RequestSpec, side: Side, setting: &Setting) -> Self {
        let rulebook = &setting.stage.rulebook;
        let Some(success) = request.success.and_then(|kind| rulebook.event(kind)) else {
            return Self::default();
        };
        let is_served = |objective: &&Objective| objective.side == side && setting.serves(request, objective);
        let objectives: Vec<&Objective> = rulebook.objectives.iter().filter(is_served).collect();
        let phases =
            objectives.iter().map(|objective| objective.phase).collect::<Option<_>>().unwrap_or_default();

        let is_plain_state = |state: &Name| {
            ![ObjectState::CARRIED, ObjectState::DROPPED].contains(state)
                && !["any", "side"].contains(&state.as_str())
        };
        let state = success.change.map(|(before, _)| before).filter(is_plain_state);
        let mut on_objects =
            objectives.iter().filter(|objective| objective.goal.object().is_some()).peekable();
        let has_objectives = on_objects.peek().is_some();
        if !on_objects.all(|objective| objective.working_state() == state) {
            return Self { phases, ..Self::default() };
        }
        let is_incident = state.is_some_and(|state| rulebook.incidents.contains_key(&state));
        let needs_starting_state = is_incident || (has_objectives && state.is_some());
        Self { starting_state: state, needs_starting_state, phases }
    }

    /// The kinds of event that take the subject out of its starting state. Unless one is the team's success, it
    /// puts that out of reach.
    pub(crate) fn endings(&self, setting: &Setting) -> Vec<Name> {
        let Some(state) = self.starting_state else { return Vec::new() };
        let ends_it =
            |event: &&EventKind| event.change.is_some_and(|(_, after)| event.is_change(state, after));
        setting.stage.rulebook.events.iter().filter(ends_it).map(|event| event.name).collect()
    }

    /// The one state of the subject in which there is anything to do, if the objectives say so.
    pub(crate) fn required_state(&self) -> Option<Name> {
        if self.needs_starting_state { self.starting_state } else { None }
    }

    /// Whether there is nothing to do while the subject is in this state.
    pub(crate) fn rules_out(&self, state: Name) -> bool {
        self.required_state().is_some_and(|required| required != state)
    }

    pub(crate) fn includes(&self, phase: Option<Phase>) -> bool {
        self.phases.is_empty() || phase.is_some_and(|phase| self.phases.contains(&phase.name))
    }
}
