//! Telling the person what is around them, and what happens there.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use greenroom_agents::messages::Gesture;
use greenroom_agents::runtime::Envelope;
use greenroom_engine::records::{Observer, Records};
use greenroom_engine::society::Society;
use greenroom_world::annotations::Act;
use greenroom_world::games::Adventure;
use greenroom_world::{AgentId, Event, Percept, Scene, SeenObject, Stage};

/// What the person's body senses.
pub(super) struct Surroundings<'a> {
    pub(super) adventure: &'a Adventure,
    pub(super) stage: &'a Stage,
    pub(super) percept: &'a Percept,
    pub(super) player: AgentId,
}

/// Everybody in an adventure is in one place, so all that happens is the person's to be told.
pub(super) struct Narrator {
    adventure: Arc<Adventure>,
    stage: Arc<Stage>,
    player: AgentId,
    told: Rc<RefCell<Vec<String>>>,
    has_moved: bool,
}

fn capitalised(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}

pub(super) fn listed(items: impl IntoIterator<Item = String>, joint: &str) -> Option<String> {
    let mut items: Vec<String> = items.into_iter().collect();
    let last = items.pop()?;
    Some(if items.is_empty() { last } else { format!("{} {joint} {last}", items.join(", ")) })
}

impl Surroundings<'_> {
    pub(super) fn exits(&self) -> impl Iterator<Item = &SeenObject> {
        self.percept.objects.iter().filter(|object| object.kind == Adventure::EXIT)
    }

    pub(super) fn things(&self) -> impl Iterator<Item = &SeenObject> {
        self.percept.objects.iter().filter(|object| object.kind != Adventure::EXIT)
    }

    pub(super) fn companions(&self) -> impl Iterator<Item = AgentId> {
        self.percept.sightings.iter().filter_map(|other| other.id)
    }

    pub(super) fn ways_out(&self) -> String {
        let directions = listed(self.exits().map(|exit| self.stage.rulebook.call(exit.id)), "or");
        directions.map_or("There is no way out.".into(), |directions| format!("You can go {directions}."))
    }

    fn held_by(&self, carrier: Option<AgentId>) -> Option<String> {
        listed(
            self.things()
                .filter(|thing| thing.carrier == carrier)
                .map(|thing| self.stage.rulebook.call_the(thing.id)),
            "and",
        )
    }

    pub(super) fn look(&self) -> Vec<String> {
        let place = self.percept.body.and_then(|body| self.adventure.place_at(body.position));
        let about = place
            .into_iter()
            .flat_map(|place| [format!("== {} ==", capitalised(&place.name)), place.text.clone()]);
        about
            .chain(self.held_by(None).map(|things| format!("You see {things}.")))
            .chain([self.ways_out()])
            .collect()
    }

    pub(super) fn belongings(&self) -> Vec<String> {
        let own = format!("You have {}.", self.held_by(Some(self.player)).as_deref().unwrap_or("nothing"));
        let others = self.companions().filter_map(|other| {
            Some(format!("{} has {}.", capitalised(other.as_str()), self.held_by(Some(other))?))
        });
        [own].into_iter().chain(others).collect()
    }
}

impl Narrator {
    pub(super) fn new(
        society: &Society,
        adventure: Arc<Adventure>,
        player: AgentId,
        told: Rc<RefCell<Vec<String>>>,
    ) -> Self {
        Self { adventure, stage: society.setting.stage.clone(), player, told, has_moved: false }
    }

    fn deed(&mut self, event: &Event, doer: AgentId) -> String {
        let [verb, text] = ["verb", "text"].map(|key| event.data[key].as_str().unwrap_or_default());
        let (rulebook, name, is_going) = (&self.stage.rulebook, capitalised(doer.as_str()), Act::GO == verb);
        self.has_moved |= is_going && event.data["worked"] == true;
        let target = if is_going { rulebook.call(event.subject) } else { rulebook.call_the(event.subject) };
        let ending =
            if ["s", "sh", "ch", "x", "z", "o"].iter().any(|end| verb.ends_with(end)) { "es" } else { "s" };
        let inflected = match verb.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u'])) {
            Some(stem) => format!("{stem}ies"),
            None => format!("{verb}{ending}"),
        };
        match (doer == self.player, text) {
            (true, "") if Adventure::GIVE == verb => format!("You hand over {target}."),
            (true, "") => format!("You {verb} {target}."),
            (true, text) => text.to_owned(),
            (false, "") if is_going => format!("{name} leads you {target}."),
            (false, text) => format!("{name} {inflected} {target}. {text}").trim_end().to_owned(),
        }
    }
}

impl Observer for Narrator {
    fn message(&mut self, envelope: &Envelope, _: &mut Records) {
        let gesture = envelope
            .open::<Gesture>()
            .map(|gesture| format!("{} {}.", capitalised(envelope.from.id.as_str()), gesture.text));
        self.told.borrow_mut().extend(gesture);
    }

    fn event(&mut self, event: &Event, _: &mut Records) {
        let lines = match (event.kind, event.player) {
            (Adventure::DEED, Some(doer)) => vec![self.deed(event, doer)],
            (Adventure::SOLVED, _) => {
                vec![String::new(), self.adventure.ending.clone(), "*** Solved! ***".into()]
            }
            _ => Vec::new(),
        };
        self.told.borrow_mut().extend(lines);
    }

    fn scene(&mut self, scene: &Scene, _: &mut Records) {
        let mut told = self.told.borrow_mut();
        let others = scene.chat.iter().filter(|remark| remark.speaker != self.player);
        told.extend(
            others
                .map(|remark| format!("{} says: \"{}\"", capitalised(remark.speaker.as_str()), remark.text)),
        );
        if std::mem::take(&mut self.has_moved) {
            let mut percept = Percept::default();
            scene.perceive(self.player, &self.stage, &mut percept);
            told.extend(
                Surroundings {
                    adventure: &self.adventure,
                    stage: &self.stage,
                    percept: &percept,
                    player: self.player,
                }
                .look(),
            );
        }
    }
}
