//! The observer that hands bulletins to their outlets, and counts what did not get through.

use std::path::Path;

use greenroom_agents::messages::Bulletin;
use greenroom_agents::runtime::{Envelope, Offer};
use greenroom_config::files::printable;
use greenroom_world::{Scene, Scores};

use crate::outlets::queue::{FinalWait, OutletQueue};
use crate::outlets::{Console, Dispatch, Route, Venue};
use crate::records::{Observer, Records};
use crate::sides;
use crate::society::Society;

pub(crate) struct Delivery {
    destinations: Vec<Destination>,
    /// The latest scores, which go with each bulletin.
    scores: Scores,
}

/// One outlet of the run.
struct Destination {
    route: Route,
    venue: Venue,
    /// `None` until the first bulletin starts the outlet.
    queue: Option<OutletQueue>,
}

impl Delivery {
    pub(crate) fn new(society: &Society, folder: Option<&Path>, console: Console) -> Self {
        let rulebook = &society.setting.stage.rulebook;
        let mut destinations = Vec::new();
        for route in &society.routes {
            let presenters = society.agents().filter(|agent| {
                agent.offers.contains(&Offer::PRESENTER) && route.groups.contains(&agent.group)
            });
            let venue = Venue {
                title: rulebook.title.clone(),
                folder: folder.map(Path::to_owned),
                console,
                is_shared: presenters.count() > 1,
                has_two_sides: rulebook.sides.len() == 2 && !rulebook.free_for_all,
                scoring_sides: if rulebook.free_for_all { Vec::new() } else { sides::with_colours(rulebook) },
            };
            destinations.push(Destination { route: route.clone(), venue, queue: None });
        }
        Self { destinations, scores: Scores::default() }
    }
}

impl Observer for Delivery {
    fn message(&mut self, envelope: &Envelope, _: &mut Records) {
        let Some(bulletin) = envelope.open::<Bulletin>() else { return };
        let presenter = &envelope.from;
        let destination = self
            .destinations
            .iter_mut()
            .find(|destination| destination.route.groups.contains(&presenter.group));
        let Some(Destination { route, venue, queue }) = destination else { return };
        let queue = queue.get_or_insert_with(|| {
            // The outlet's thread logs within the span in which it is started.
            let _in_outlet = tracing::debug_span!("outlet", outlet = %route.outlet).entered();
            (route.open)(route.label(), venue, route.limits)
        });

        // The same fields as in the runtime's span, so that one search finds all of an agent's lines.
        let _in_agent =
            tracing::debug_span!("agent", tick = envelope.time.tick(), agent = %presenter.id, uuid = %presenter.uuid)
                .entered();
        let story = bulletin.story.as_ref().map(|story| story.id);
        tracing::debug!(story, outlet = %route.outlet, "queues a bulletin");
        queue.send(Dispatch {
            // The queue numbers its bulletins.
            number: 0,
            time: envelope.time,
            source: presenter.id,
            // A script's bulletin has not been through `Bulletin::new`, which removes control characters.
            text: Bulletin::new(&bulletin.text).text,
            story: bulletin.story.clone(),
            scores: self.scores,
        });
    }

    fn scene(&mut self, scene: &Scene, _: &mut Records) {
        self.scores = scene.scores;
    }

    fn finish(&mut self, _: &Scene, records: &mut Records) {
        // Every queue is closed before any is waited for, so that the outlets finish side by side.
        let mut started = Vec::new();
        for Destination { route, queue, .. } in std::mem::take(&mut self.destinations) {
            if let Some(mut queue) = queue {
                queue.close();
                started.push((route, queue));
            }
        }
        let mut wait = FinalWait::start();
        let mut delivered = 0;
        let mut undelivered = 0;
        for (route, queue) in started {
            let receipt = queue.finish(&mut wait);
            delivered += receipt.delivered;
            undelivered += receipt.undelivered;
            if receipt.undelivered > 0 {
                tracing::warn!(
                    "{} did not get {} of {} bulletins: {}",
                    route.label(),
                    receipt.undelivered,
                    receipt.delivered + receipt.undelivered,
                    printable(&receipt.causes.join("; also, "))
                );
            }
        }
        records.set("bulletins.delivered", delivered as f64);
        records.set("bulletins.undelivered", undelivered as f64);
    }
}
