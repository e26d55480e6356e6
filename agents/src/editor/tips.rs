//! A mediator's tips on where its teams are at work. The editor keeps a reporter at each such place, ahead of its
//! strategy, so that the mediator can learn from the press how the team did.

use std::collections::BTreeMap;

use glam::Vec3;
use greenroom_world::{AgentId, Name, Time};

use super::strategy::Correspondent;
use crate::messages::{Assignment, Tip, Watched};
use crate::runtime::Context;

#[derive(Default)]
pub(super) struct Tips {
    /// By mediator and team.
    open: BTreeMap<(AgentId, u64), OpenTip>,
}

struct OpenTip {
    subject: Name,
    /// The object or site to watch, and where it is.
    object: Name,
    place: Vec3,
    until: Time,
    /// Who covers it, if anybody can.
    reporter: Option<AgentId>,
}

impl Tips {
    /// Takes a tip, in place of the mediator's last on the team. One on a subject with no fixed place is of no use.
    pub(super) fn add(&mut self, tip: &Tip, mediator: AgentId, cx: &Context) {
        let stage = &cx.setting().stage;
        let mut watched = stage.rulebook.watch.iter().filter_map(|&id| stage.object(id));
        let object = watched.find(|object| object.subject() == tip.subject).or(stage.object_of(tip.subject));
        let object = object.map_or(tip.subject, |object| object.id);
        let Some(place) = stage.place_of(object) else { return };
        let open = OpenTip { subject: tip.subject, object, place, until: tip.until, reporter: None };
        self.open.entry((mediator, tip.team)).or_insert(open).until = tip.until;
    }

    /// When the next tip runs out.
    pub(super) fn due(&self) -> Option<Time> {
        self.open.values().map(|tip| tip.until).min()
    }

    /// Ends the tips whose time is up, and returns the jobs that the others give reporters.
    pub(super) fn deploy(
        &mut self,
        reporters: &[Correspondent],
        cx: &mut Context,
    ) -> BTreeMap<AgentId, Assignment> {
        let now = cx.time();
        let sight = cx.setting().stage.physics.sight;
        for ((mediator, _), tip) in self.open.extract_if(.., |_, tip| now >= tip.until) {
            let has_it_in_view = |reporter: &Correspondent| {
                let is_near = |position: Vec3| cx.space().distance(position, tip.place) < sight / 2.0;
                !reporter.is_silent
                    && reporter.status.doing == Assignment::Watch(tip.object)
                    && reporter.status.position.is_some_and(is_near)
            };
            // What happened at a site can be seen there afterwards, so nobody need vouch that nothing did.
            let is_site = cx.setting().stage.sites.get(tip.subject).is_some();
            if !is_site && reporters.iter().any(has_it_in_view) && cx.directory().profile(mediator).is_some()
            {
                cx.send(mediator, Watched::new(tip.subject));
            }
        }

        let is_usable = |reporter: &&Correspondent| reporter.is_available() && !reporter.is_silent;
        let mut jobs = BTreeMap::new();
        // Those who have a tip keep it, and a place that the strategy has watched needs nobody else.
        for tip in self.open.values_mut() {
            let watch = Assignment::Watch(tip.object);
            let covers = |reporter: &&Correspondent| match tip.reporter {
                Some(id) => reporter.id == id && is_usable(reporter),
                None => reporter.assignment == watch,
            };
            let covering = reporters
                .iter()
                .filter(covers)
                .find(|reporter| jobs.get(&reporter.id).is_none_or(|job| *job == watch));
            tip.reporter = None;
            if let Some(reporter) = covering {
                jobs.insert(reporter.id, watch);
                // The strategy goes on looking after its own watcher.
                if reporter.assignment != watch {
                    tip.reporter = Some(reporter.id);
                }
            }
        }
        for tip in self.open.values_mut() {
            let watch = Assignment::Watch(tip.object);
            if jobs.values().any(|job| *job == watch) {
                continue;
            }
            let metres = |reporter: &Correspondent| {
                reporter.status.position.map_or(f32::INFINITY, |from| cx.space().distance(from, tip.place))
            };
            let free = reporters.iter().filter(is_usable).filter(|reporter| !jobs.contains_key(&reporter.id));
            if let Some(nearest) = free.min_by(|one, other| metres(one).total_cmp(&metres(other))) {
                tracing::debug!(reporter = %nearest.id, object = %tip.object, "sends a reporter to follow a tip");
                tip.reporter = Some(nearest.id);
                jobs.insert(nearest.id, watch);
            }
        }
        jobs
    }
}
