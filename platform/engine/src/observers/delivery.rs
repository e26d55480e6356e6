//! The observer that hands bulletins to their outlets, and counts what did not get through.

use std::path::Path;

use greenroom_agents::messages::Bulletin;
use greenroom_agents::runtime::{Envelope, Offer};
use greenroom_config::files::printable;
use greenroom_world::{Scene, Scores};

use crate::outlets::courier::{Courier, FinalWait};
use crate::outlets::{Console, Dispatch, Route, Venue};
use crate::records::{Observer, Records};
use crate::society::Society;

pub(crate) struct Delivery {
    /// Each is opened for its first bulletin.
    routes: Vec<(Route, Venue, Option<Courier>)>,
    scores: Scores,
}

impl Delivery {
    pub(crate) fn new(society: &Society, folder: Option<&Path>, console: Console) -> Self {
        let rulebook = &society.setting.stage.rulebook;
        let venue = |route: &Route| {
            let presenters = society.agents().filter(|agent| agent.offers.contains(&Offer::PRESENTER));
            Venue {
                title: rulebook.title.clone(),
                folder: folder.map(Path::to_owned),
                console,
                is_shared: presenters.filter(|presenter| route.groups.contains(&presenter.group)).count() > 1,
                has_two_sides: rulebook.sides.len() == 2 && !rulebook.free_for_all,
            }
        };
        let routes = society.routes.iter().map(|route| (route.clone(), venue(route), None)).collect();
        Self { routes, scores: Scores::default() }
    }
}

impl Observer for Delivery {
    fn message(&mut self, envelope: &Envelope, _: &mut Records) {
        let Some(bulletin) = envelope.open::<Bulletin>() else { return };
        let Some((route, venue, courier)) =
            self.routes.iter_mut().find(|(route, ..)| route.groups.contains(&envelope.from.group))
        else {
            return;
        };
        courier.get_or_insert_with(|| (route.open)(route.label(), venue, route.limits)).send(Dispatch {
            number: 0,
            time: envelope.time,
            source: envelope.from.id,
            // A script's bulletin comes as it was written.
            text: Bulletin::new(&bulletin.text).text,
            story: bulletin.story.clone(),
            scores: self.scores,
        });
    }

    fn scene(&mut self, scene: &Scene, _: &mut Records) {
        self.scores = scene.scores;
    }

    fn finish(&mut self, _: &Scene, records: &mut Records) {
        let mut open = Vec::new();
        for (route, _, courier) in std::mem::take(&mut self.routes) {
            if let Some(mut courier) = courier {
                courier.close_queue();
                open.push((route, courier));
            }
        }
        let mut wait = FinalWait::start();
        let mut delivered = 0;
        let mut undelivered = 0;
        for (route, courier) in open {
            let receipt = courier.finish(&mut wait);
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
