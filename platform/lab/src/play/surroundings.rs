//! What the person's body senses in an adventure, and how that is described to them.

use greenroom_world::games::{Adventure, Place};
use greenroom_world::{AgentId, Name, Percept, Scene, SeenObject, Stage};

use super::english::{capitalised, listed};

/// The place where the person is, with the things, exits and companions in it.
pub(super) struct Surroundings<'a> {
    pub(super) adventure: &'a Adventure,
    pub(super) stage: &'a Stage,
    pub(super) percept: Percept,
    pub(super) player: AgentId,
}

impl<'a> Surroundings<'a> {
    pub(super) fn new(adventure: &'a Adventure, stage: &'a Stage, scene: &Scene, player: AgentId) -> Self {
        let mut percept = Percept::default();
        scene.perceive(player, stage, &mut percept);
        Self { adventure, stage, percept, player }
    }

    pub(super) fn place(&self) -> Option<&Place> {
        self.adventure.place_at(self.percept.body?.position)
    }

    pub(super) fn exits(&self) -> impl Iterator<Item = &SeenObject> {
        self.percept.objects.iter().filter(|object| object.kind == Adventure::EXIT)
    }

    /// The ids of the things in sight, whether they lie here or are carried.
    pub(super) fn things(&self) -> impl Iterator<Item = Name> {
        self.seen_things().map(|thing| thing.id)
    }

    pub(super) fn companions(&self) -> impl Iterator<Item = AgentId> {
        self.percept.sightings.iter().filter_map(|other| other.id)
    }

    /// Things by their names with "the", as in "the lamp or the key". It is `None` if there are no things.
    pub(super) fn list_things(&self, ids: impl Iterator<Item = Name>, conjunction: &str) -> Option<String> {
        listed(ids.map(|id| self.stage.rulebook.call_the(id)), conjunction)
    }

    pub(super) fn describe_exits(&self) -> String {
        let directions = self.exits().map(|exit| self.stage.rulebook.call(exit.id));
        match listed(directions, "or") {
            Some(directions) => format!("You can go {directions}."),
            None => "There is no way out.".into(),
        }
    }

    /// The answer to `look`.
    pub(super) fn look(&self) -> Vec<String> {
        let mut paragraphs = Vec::new();
        if let Some(place) = self.place() {
            paragraphs.push(format!("== {} ==", capitalised(&place.name)));
            paragraphs.push(place.text.clone());
        }
        if let Some(things) = self.list_held_by(None) {
            paragraphs.push(format!("You see {things}."));
        }
        paragraphs.push(self.describe_exits());
        paragraphs
    }

    /// The answer to `inventory`: what the person has, and what each companion has.
    pub(super) fn inventory(&self) -> Vec<String> {
        let own_things = self.list_held_by(Some(self.player));
        let mut paragraphs = vec![format!("You have {}.", own_things.as_deref().unwrap_or("nothing"))];
        for companion in self.companions() {
            if let Some(things) = self.list_held_by(Some(companion)) {
                paragraphs.push(format!("{} has {things}.", capitalised(companion.as_str())));
            }
        }
        paragraphs
    }

    /// Lists what `carrier` holds, or with `None` what nobody holds.
    fn list_held_by(&self, carrier: Option<AgentId>) -> Option<String> {
        let held = self.seen_things().filter(|thing| thing.carrier == carrier);
        self.list_things(held.map(|thing| thing.id), "and")
    }

    fn seen_things(&self) -> impl Iterator<Item = &SeenObject> {
        self.percept.objects.iter().filter(|object| object.kind != Adventure::EXIT)
    }
}
