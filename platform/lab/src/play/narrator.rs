//! The observer that puts an adventure's events, gestures and chat into words.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use greenroom_agents::messages::Gesture;
use greenroom_agents::runtime::Envelope;
use greenroom_engine::records::{Observer, Records};
use greenroom_engine::society::Society;
use greenroom_world::annotations::Act;
use greenroom_world::games::Adventure;
use greenroom_world::{AgentId, Event, Scene, Stage};

use super::english::{capitalised, third_person};
use super::surroundings::Surroundings;

/// Narrates everything that happens. Everybody in an adventure is in one place, so the person would see it all.
pub(super) struct Narrator {
    adventure: Arc<Adventure>,
    stage: Arc<Stage>,
    player: AgentId,
    /// The paragraphs that the session has yet to take.
    narration: Rc<RefCell<Vec<String>>>,
    /// Whether the party has gone to another place in this tick, which must then be described.
    has_moved: bool,
}

impl Narrator {
    pub(super) fn new(
        society: &Society,
        adventure: Arc<Adventure>,
        player: AgentId,
        narration: Rc<RefCell<Vec<String>>>,
    ) -> Self {
        Self { adventure, stage: society.setting.stage.clone(), player, narration, has_moved: false }
    }

    fn tell(&self, paragraph: String) {
        self.narration.borrow_mut().push(paragraph);
    }

    /// Words a deed with the adventure's own text for it, or with a stock sentence if it has none.
    fn describe_deed(&self, event: &Event, doer: AgentId) -> String {
        let verb = event.data["verb"].as_str().unwrap_or_default();
        let text = event.data["text"].as_str().unwrap_or_default();
        let is_going = Act::GO == verb;
        let rulebook = &self.stage.rulebook;
        let target = if is_going { rulebook.call(event.subject) } else { rulebook.call_the(event.subject) };
        let name = capitalised(doer.as_str());
        let is_own_deed = doer == self.player;
        match (is_own_deed, text) {
            (true, "") if Adventure::GIVE == verb => format!("You hand over {target}."),
            (true, "") => format!("You {verb} {target}."),
            (true, _) => text.to_owned(),
            (false, "") if is_going => format!("{name} leads you {target}."),
            (false, _) => format!("{name} {} {target}. {text}", third_person(verb)).trim_end().to_owned(),
        }
    }
}

impl Observer for Narrator {
    fn message(&mut self, envelope: &Envelope, _: &mut Records) {
        if let Some(gesture) = envelope.open::<Gesture>() {
            self.tell(format!("{} {}.", capitalised(envelope.from.id.as_str()), gesture.text));
        }
    }

    fn event(&mut self, event: &Event, _: &mut Records) {
        if event.kind == Adventure::DEED
            && let Some(doer) = event.player
        {
            if event.data["verb"] == Act::GO.as_str() && event.data["worked"] == true {
                self.has_moved = true;
            }
            self.tell(self.describe_deed(event, doer));
        } else if event.kind == Adventure::SOLVED {
            self.tell(String::new());
            self.tell(self.adventure.ending.clone());
            self.tell("*** Solved! ***".into());
        }
    }

    fn scene(&mut self, scene: &Scene, _: &mut Records) {
        for remark in &scene.chat {
            if remark.speaker != self.player {
                self.tell(format!("{} says: \"{}\"", capitalised(remark.speaker.as_str()), remark.text));
            }
        }
        if self.has_moved {
            self.has_moved = false;
            let here = Surroundings::new(&self.adventure, &self.stage, scene, self.player);
            self.narration.borrow_mut().extend(here.look());
        }
    }
}
