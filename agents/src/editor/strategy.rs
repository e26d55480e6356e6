//! The three ways of deploying reporters that Fielding et al. compare, and one that asks a mediator.

use greenroom_world::games::Crew;
use greenroom_world::{AgentId, Name, Span, Stage, Time};

use super::Picture;
use crate::messages::{Assignment, Directions, Status};

/// How an editor deploys reporters.
pub trait Strategy {
    /// Sets each reporter's `order`, and its `directions` if it likes. It runs whenever the editor hears from anybody.
    fn deploy(&mut self, newsroom: &mut Newsroom);

    /// Whether the editor is to keep a crew from the mediator for each place worth watching.
    fn wants_crews(&self) -> bool {
        false
    }

    /// Whether reporters are to send notes, without which the [`Picture`] has only their reports to go by.
    fn wants_notes(&self) -> bool {
        false
    }
}

/// What an editor knows when it deploys.
#[non_exhaustive]
pub struct Newsroom<'a> {
    /// Now.
    pub time: Time,
    /// The map and the rules.
    pub stage: &'a Stage,
    /// Where things seem to be.
    pub picture: &'a Picture,
    /// The editor's reporters, in order of name.
    pub reporters: &'a mut [Correspondent],
}

/// A reporter, as its editor knows it.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Correspondent {
    /// Its name.
    pub id: AgentId,
    /// What it last said of itself.
    pub status: Status,
    /// The job that the editor wants of it. A change is sent to it.
    pub assignment: Assignment,
    /// How to go about it. A watcher that has directions gives chase only when it is told to.
    pub directions: Option<Directions>,
    /// Whether it has missed two statuses running.
    pub is_silent: bool,
    /// The longest that the network may hold up a message to or from it.
    pub latency: Span,
    /// The place and its role, if it is in a crew.
    pub post: Option<(Name, Name)>,
}

impl Correspondent {
    pub(super) fn new(id: AgentId, status: Status) -> Self {
        Self {
            id,
            status,
            assignment: status.assigned,
            directions: None,
            is_silent: false,
            latency: Span::default(),
            post: None,
        }
    }

    /// Alive, not healing, and not off on a pursuit.
    pub fn is_available(&self) -> bool {
        self.status.position.is_some()
            && !self.status.is_recovering
            && !matches!(self.status.doing, Assignment::Pursue(_))
    }
}

/// Every reporter roams.
#[derive(Debug, Default)]
pub struct Roam;

impl Strategy for Roam {
    fn deploy(&mut self, newsroom: &mut Newsroom) {
        newsroom.reporters.iter_mut().for_each(|reporter| reporter.assignment = Assignment::Roam);
    }
}

/// One reporter has each place worth watching for the whole run, and the rest roam.
#[derive(Debug, Default)]
pub struct Static;

impl Strategy for Static {
    fn deploy(&mut self, newsroom: &mut Newsroom) {
        let mut places = newsroom.stage.rulebook.watch.iter().copied().map(Assignment::Watch);
        newsroom
            .reporters
            .iter_mut()
            .for_each(|reporter| reporter.assignment = places.next().unwrap_or_default());
    }
}

/// When a watcher dies or gives chase, the closest idle reporter takes over. A lone reporter roams.
#[derive(Debug, Default)]
pub struct Dynamic;

impl Strategy for Dynamic {
    fn deploy(&mut self, newsroom: &mut Newsroom) {
        if newsroom.reporters.len() < 2 {
            return Roam.deploy(newsroom);
        }
        newsroom.stage.rulebook.watch.iter().for_each(|&place| keep_watched(newsroom, place));
    }
}

/// A crew's watcher watches its place. Its pursuer roams and gives chase, and covers for the watcher. Reporters
/// in no crew are deployed to the other places as by [`Dynamic`].
#[derive(Debug, Default)]
pub struct Mediated;

impl Strategy for Mediated {
    fn deploy(&mut self, newsroom: &mut Newsroom) {
        if newsroom.reporters.len() < 2 {
            return Roam.deploy(newsroom);
        }
        for &place in &newsroom.stage.rulebook.watch {
            let job = Assignment::Watch(place);
            let post_here = |reporter: &Correspondent| {
                reporter.post.filter(|(own, _)| *own == place).map(|(_, role)| role)
            };
            let Some(watcher) =
                newsroom.reporters.iter().find(|reporter| post_here(reporter) == Some(Crew::WATCHER))
            else {
                keep_watched(newsroom, place);
                continue;
            };
            let is_away = !watcher.is_available();
            for reporter in newsroom
                .reporters
                .iter_mut()
                .filter(|reporter| post_here(reporter).is_some() || reporter.assignment == job)
            {
                let is_on_watch = post_here(reporter).is_some_and(|role| role == Crew::WATCHER || is_away);
                reporter.assignment = if is_on_watch { job } else { Assignment::Roam };
            }
        }
    }

    fn wants_crews(&self) -> bool {
        true
    }
}

fn keep_watched(newsroom: &mut Newsroom, place: Name) {
    let Newsroom { stage, reporters, .. } = newsroom;
    let job = Assignment::Watch(place);
    let Some(home) = stage.object(place).map(|object| object.home) else { return };
    let watcher = reporters.iter().position(|reporter| reporter.assignment == job);
    if watcher.is_some_and(|watcher| reporters[watcher].is_available()) {
        return;
    }
    let closest_idle = (reporters.iter().enumerate())
        .filter(|(_, reporter)| {
            reporter.assignment == Assignment::Roam && reporter.is_available() && reporter.post.is_none()
        })
        .filter_map(|(number, reporter)| {
            Some((stage.space.distance(home, reporter.status.position?), number))
        })
        .min_by(|a, b| a.0.total_cmp(&b.0));
    // With nobody idle, the watcher keeps the job and goes back when it can.
    if let Some((_, relief)) = closest_idle {
        watcher.into_iter().for_each(|watcher| reporters[watcher].assignment = Assignment::Roam);
        reporters[relief].assignment = job;
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::testkit;

    const RED: Assignment = Assignment::Watch(Name::fixed("red-base"));
    const BLUE: Assignment = Assignment::Watch(Name::fixed("blue-base"));
    const ROAM: Assignment = Assignment::Roam;

    /// Reporters along the hall, whose red base is at 0 and whose blue base is at 40.
    fn crew(places: &[f32]) -> Vec<Correspondent> {
        let status = |x| Status { position: Some(Vec3::new(x, 4.5, 0.0)), ..Status::default() };
        places.iter().map(|&x| Correspondent::new(AgentId::new("reporter"), status(x))).collect()
    }

    fn deploy(mut strategy: impl Strategy, reporters: &mut [Correspondent]) -> Vec<Assignment> {
        strategy.deploy(&mut Newsroom {
            time: Time::START,
            stage: &testkit::hall().stage,
            picture: &Picture::default(),
            reporters,
        });
        reporters.iter().map(|reporter| reporter.assignment).collect()
    }

    #[test]
    fn static_posts_hold_whatever_happens() {
        let mut reporters = crew(&[35.0, 5.0, 20.0]);
        reporters[0].status.position = None;
        assert_eq!(deploy(Static, &mut reporters), [RED, BLUE, ROAM]);
        assert_eq!(deploy(Roam, &mut reporters), [ROAM; 3]);
    }

    #[test]
    fn the_closest_idle_reporter_takes_over_from_a_dead_or_pursuing_watcher() {
        let mut reporters = crew(&[35.0, 25.0, 15.0, 5.0]);
        assert_eq!(deploy(Dynamic, &mut reporters), [BLUE, ROAM, ROAM, RED]);
        reporters[3].status.position = None;
        assert_eq!(deploy(Dynamic, &mut reporters), [BLUE, ROAM, RED, ROAM]);
        reporters[0].status.doing = Assignment::Pursue(Name::fixed("blue-flag"));
        assert_eq!(deploy(Dynamic, &mut reporters), [ROAM, BLUE, RED, ROAM]);
    }

    #[test]
    fn a_crews_pursuer_covers_for_its_watcher_and_others_take_a_place_with_no_crew() {
        let mut reporters = crew(&[35.0, 25.0, 5.0]);
        let post = |role| Some((Name::fixed("red-base"), role));
        (reporters[0].post, reporters[1].post) = (post(Crew::WATCHER), post(Crew::PURSUER));
        assert_eq!(deploy(Mediated, &mut reporters), [RED, ROAM, BLUE]);
        reporters[0].status.position = None;
        assert_eq!(deploy(Mediated, &mut reporters), [RED, RED, BLUE]);
    }

    #[test]
    fn with_nobody_idle_a_watcher_keeps_its_post_and_alone_it_roams() {
        let mut reporters = crew(&[35.0, 5.0]);
        deploy(Dynamic, &mut reporters);
        reporters[0].status.position = None;
        assert_eq!(deploy(Dynamic, &mut reporters), [BLUE, RED]);
        assert_eq!(deploy(Dynamic, &mut crew(&[5.0])), [ROAM]);
    }
}
