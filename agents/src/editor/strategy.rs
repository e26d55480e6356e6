//! Strategies for deploying reporters: the trait, the three that Fielding et al. compare, and one that asks a
//! mediator for crews.

use glam::Vec3;
use greenroom_world::games::Crew;
use greenroom_world::{AgentId, Name, Span, Stage, Time};

use super::picture::Picture;
use crate::messages::{Assignment, Directions, Status};

/// With fewer reporters than this nobody could take over from a watcher, so they roam instead.
const MIN_REPORTERS_TO_WATCH: usize = 2;

/// How an editor deploys reporters.
pub trait Strategy {
    /// Sets each reporter's `assignment`, and its `directions` if it likes. It runs whenever the editor hears from anybody.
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
    /// The current time.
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
    /// Where to stand and look. A watcher that has directions gives chase only when it is told to.
    pub directions: Option<Directions>,
    /// Whether it has missed two statuses running.
    pub is_silent: bool,
    /// The longest that the network may hold up a message to or from it.
    pub latency: Span,
    /// If it is in a crew: the place that the crew covers, and its own role there.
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

    /// Whether it is alive, not healing, and not off on a pursuit.
    pub fn is_available(&self) -> bool {
        self.status.position.is_some()
            && !self.status.is_recovering
            && !matches!(self.status.doing, Assignment::Pursue(_))
    }

    /// Its role in the crew that covers `place`, if it is in that crew.
    fn role_at(&self, place: Name) -> Option<Name> {
        let (own_place, role) = self.post?;
        (own_place == place).then_some(role)
    }
}

/// Every reporter roams.
#[derive(Debug, Default)]
pub struct Roam;

impl Strategy for Roam {
    fn deploy(&mut self, newsroom: &mut Newsroom) {
        for reporter in newsroom.reporters.iter_mut() {
            reporter.assignment = Assignment::Roam;
        }
    }
}

/// One reporter has each place worth watching for the whole run, and the rest roam.
#[derive(Debug, Default)]
pub struct Static;

impl Strategy for Static {
    fn deploy(&mut self, newsroom: &mut Newsroom) {
        let places = &newsroom.stage.rulebook.watch;
        for (index, reporter) in newsroom.reporters.iter_mut().enumerate() {
            reporter.assignment = match places.get(index) {
                Some(&place) => Assignment::Watch(place),
                None => Assignment::Roam,
            };
        }
    }
}

/// When a watcher dies or gives chase, the closest idle reporter takes over. A lone reporter roams.
#[derive(Debug, Default)]
pub struct Dynamic;

impl Strategy for Dynamic {
    fn deploy(&mut self, newsroom: &mut Newsroom) {
        if newsroom.reporters.len() < MIN_REPORTERS_TO_WATCH {
            return Roam.deploy(newsroom);
        }
        for &place in &newsroom.stage.rulebook.watch {
            keep_watched(newsroom, place);
        }
    }
}

/// A crew's watcher watches its place. Its pursuer roams and gives chase, and covers for the watcher. Reporters
/// in no crew are deployed to the other places as by [`Dynamic`].
#[derive(Debug, Default)]
pub struct Mediated;

impl Strategy for Mediated {
    fn deploy(&mut self, newsroom: &mut Newsroom) {
        if newsroom.reporters.len() < MIN_REPORTERS_TO_WATCH {
            return Roam.deploy(newsroom);
        }
        for &place in &newsroom.stage.rulebook.watch {
            let watcher =
                newsroom.reporters.iter().find(|reporter| reporter.role_at(place) == Some(Crew::WATCHER));
            match watcher {
                Some(watcher) => {
                    let needs_cover = !watcher.is_available();
                    deploy_crew(newsroom.reporters, place, needs_cover);
                }
                None => keep_watched(newsroom, place),
            }
        }
    }

    fn wants_crews(&self) -> bool {
        true
    }
}

/// Has a crew's watcher watch its place. The other members roam, or watch too if the watcher needs cover.
fn deploy_crew(reporters: &mut [Correspondent], place: Name, needs_cover: bool) {
    let watch = Assignment::Watch(place);
    for reporter in reporters {
        match reporter.role_at(place) {
            Some(role) if role == Crew::WATCHER || needs_cover => reporter.assignment = watch,
            Some(_) => reporter.assignment = Assignment::Roam,
            // Whoever watched the place before it had a crew is free again.
            None if reporter.assignment == watch => reporter.assignment = Assignment::Roam,
            None => {}
        }
    }
}

/// Gives a place to the closest idle reporter, unless it has a watcher that is available.
fn keep_watched(newsroom: &mut Newsroom, place: Name) {
    let Newsroom { stage, reporters, .. } = newsroom;
    let watch = Assignment::Watch(place);
    let Some(home) = stage.object(place).map(|object| object.home) else { return };
    let watcher = reporters.iter().position(|reporter| reporter.assignment == watch);
    if watcher.is_some_and(|watcher| reporters[watcher].is_available()) {
        return;
    }
    // With nobody idle, the watcher keeps the job and goes back when it can.
    let Some(replacement) = closest_idle(reporters, home, stage) else { return };
    if let Some(watcher) = watcher {
        reporters[watcher].assignment = Assignment::Roam;
    }
    reporters[replacement].assignment = watch;
}

/// The index of the reporter nearest to `target` that is roaming, available and in no crew.
fn closest_idle(reporters: &[Correspondent], target: Vec3, stage: &Stage) -> Option<usize> {
    let is_idle = |reporter: &Correspondent| {
        reporter.assignment == Assignment::Roam && reporter.is_available() && reporter.post.is_none()
    };
    reporters
        .iter()
        .enumerate()
        .filter(|(_, reporter)| is_idle(reporter))
        .filter_map(|(index, reporter)| {
            Some((index, stage.space.distance(target, reporter.status.position?)))
        })
        .min_by(|(_, one), (_, other)| one.total_cmp(other))
        .map(|(index, _)| index)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit;

    const RED: Assignment = Assignment::Watch(Name::fixed("red-base"));
    const BLUE: Assignment = Assignment::Watch(Name::fixed("blue-base"));
    const ROAM: Assignment = Assignment::Roam;

    /// Reporters along the hall, whose red base is at 0 and whose blue base is at 40.
    fn reporters_at(xs: &[f32]) -> Vec<Correspondent> {
        let status = |x| Status { position: Some(Vec3::new(x, 4.5, 0.0)), ..Status::default() };
        xs.iter().map(|&x| Correspondent::new(AgentId::new("reporter"), status(x))).collect()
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
        let mut reporters = reporters_at(&[35.0, 5.0, 20.0]);
        reporters[0].status.position = None;
        assert_eq!(deploy(Static, &mut reporters), [RED, BLUE, ROAM]);
        assert_eq!(deploy(Roam, &mut reporters), [ROAM; 3]);
    }

    #[test]
    fn the_closest_idle_reporter_takes_over_from_a_dead_or_pursuing_watcher() {
        let mut reporters = reporters_at(&[35.0, 25.0, 15.0, 5.0]);
        assert_eq!(deploy(Dynamic, &mut reporters), [BLUE, ROAM, ROAM, RED]);
        reporters[3].status.position = None;
        assert_eq!(deploy(Dynamic, &mut reporters), [BLUE, ROAM, RED, ROAM]);
        reporters[0].status.doing = Assignment::Pursue(Name::fixed("blue-flag"));
        assert_eq!(deploy(Dynamic, &mut reporters), [ROAM, BLUE, RED, ROAM]);
    }

    #[test]
    fn a_crews_pursuer_covers_for_its_watcher_and_others_take_a_place_with_no_crew() {
        let mut reporters = reporters_at(&[35.0, 25.0, 5.0]);
        let post = |role| Some((Name::fixed("red-base"), role));
        reporters[0].post = post(Crew::WATCHER);
        reporters[1].post = post(Crew::PURSUER);
        assert_eq!(deploy(Mediated, &mut reporters), [RED, ROAM, BLUE]);
        reporters[0].status.position = None;
        assert_eq!(deploy(Mediated, &mut reporters), [RED, RED, BLUE]);
    }

    #[test]
    fn with_nobody_idle_a_watcher_keeps_its_post_and_alone_it_roams() {
        let mut reporters = reporters_at(&[35.0, 5.0]);
        deploy(Dynamic, &mut reporters);
        reporters[0].status.position = None;
        assert_eq!(deploy(Dynamic, &mut reporters), [BLUE, RED]);
        assert_eq!(deploy(Dynamic, &mut reporters_at(&[5.0])), [ROAM]);
    }
}
