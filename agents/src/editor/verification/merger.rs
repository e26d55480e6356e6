//! Merging duplicate reports: each report joins the cluster of those about the same event, or starts a new one,
//! and each cluster gives one story.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_world::games::{EventKind, Rulebook};
use greenroom_world::{AgentId, Name, Span, Time};

use super::cluster::{Cluster, OPEN_FOR, RelayedStory};
use super::facts::Facts;
use super::scoreboard::NOTICED_WITHIN;
use crate::messages::{Claim, Story};

/// Another editor's stories may come at any time, held up by its embargo. Clusters that have such a story are
/// therefore kept whatever their age, up to this many for each subject.
const MAX_RELAYED_CLUSTERS: usize = 2000;

#[derive(Debug, Default)]
pub(super) struct ReportMerger {
    /// Each subject's recent clusters, in order of time.
    clusters: BTreeMap<Name, Vec<Cluster>>,
    clusters_made: u64,
    /// The subjects whose clusters may have changed since stories were last taken.
    changed_subjects: BTreeSet<Name>,
    /// When old clusters were last removed for all subjects.
    pruned_at: Time,
}

/// The stories that are new or have changed.
#[derive(Default)]
pub(super) struct ChangedStories {
    /// Those to publish, oldest first.
    pub(super) passed: Vec<Story>,
    /// Those that the policy does not let out yet.
    pub(super) held: Vec<Story>,
}

impl ReportMerger {
    pub(super) fn add_report(&mut self, claim: &Claim, reporter: AgentId, now: Time, rulebook: &Rulebook) {
        let at = claim.noticed(now);
        let clusters = self.open_clusters(claim.subject, now);
        let accepts = |cluster: &Cluster| cluster.accepts(claim, at, reporter, rulebook);
        let index = if claim.kind == Claim::QUOTE || claim.kind == Claim::GATHERING {
            clusters.iter().rposition(accepts)
        } else {
            // A reporter tells how things stand, so it can only mean the last event before it looked, or
            // else one that a quicker colleague noticed later but reported first.
            let next = clusters.partition_point(|cluster| cluster.at <= at);
            let previous = next.saturating_sub(1);
            (previous..=next).find(|&index| clusters.get(index).is_some_and(accepts))
        };
        self.add_to_cluster(index, claim, reporter, at, rulebook);
    }

    /// Adds a report of a death. A reporter's second report of the same death is dropped.
    pub(super) fn add_death_report(
        &mut self,
        claim: &Claim,
        reporter: AgentId,
        now: Time,
        knows_truth: bool,
        facts: Facts,
    ) {
        let at = claim.noticed(now);
        let clusters = self.open_clusters(claim.subject, now);
        let index = clusters.iter().position(|cluster| is_same_death(cluster, claim, at, knows_truth, facts));
        let is_repeat = index.is_some_and(|index| clusters[index].has_report_from(reporter));
        if !is_repeat {
            self.add_to_cluster(index, claim, reporter, at, &facts.stage.rulebook);
        }
    }

    /// Adds another editor's story, in place of its last version if there is one.
    pub(super) fn add_relayed_story(
        &mut self,
        story: &Story,
        editor: AgentId,
        now: Time,
        rulebook: &Rulebook,
    ) {
        let at = story.claim.noticed(now);
        let relayed = RelayedStory { editor, id: story.id };
        let claim = Claim { at: Some(at), ..story.claim.clone() };
        let clusters = self.open_clusters(claim.subject, now);
        if let Some(cluster) = clusters.iter_mut().rfind(|cluster| cluster.relayed.contains(&relayed)) {
            cluster.replace(editor, if story.withdrawn { None } else { Some(claim) });
            clusters.sort_by_key(|cluster| cluster.at);
            return;
        }
        if story.withdrawn {
            return;
        }
        // An editor tells each event once, and perhaps late, so its story may join any cluster that accepts it.
        // The best is one of the same moment, then one with the same player, then the nearest in time.
        let index = clusters
            .iter()
            .enumerate()
            .filter(|(_, cluster)| cluster.accepts(&claim, at, editor, rulebook))
            .min_by_key(|(_, cluster)| {
                (cluster.at != at, cluster.names_other_player_than(&claim), cluster.time_apart(at))
            })
            .map(|(index, _)| index);
        self.add_to_cluster(index, &claim, editor, at, rulebook).relayed.push(relayed);
    }

    /// Removes old clusters, marks a subject as changed, and returns the clusters that it still has.
    fn open_clusters(&mut self, subject: Name, now: Time) -> &mut Vec<Cluster> {
        if now - self.pruned_at > OPEN_FOR {
            self.pruned_at = now;
            for clusters in self.clusters.values_mut() {
                remove_old_clusters(clusters, now);
            }
            self.clusters.retain(|_, clusters| !clusters.is_empty());
        }
        self.changed_subjects.insert(subject);
        let clusters = self.clusters.entry(subject).or_default();
        remove_old_clusters(clusters, now);
        clusters
    }

    /// Adds a claim to its subject's cluster at `index`, or with no index to a new cluster.
    fn add_to_cluster(
        &mut self,
        index: Option<usize>,
        claim: &Claim,
        source: AgentId,
        at: Time,
        rulebook: &Rulebook,
    ) -> &mut Cluster {
        let clusters = self.clusters.entry(claim.subject).or_default();
        let index = match index {
            Some(index) => index,
            None => {
                let index = clusters.partition_point(|cluster| cluster.at <= at);
                let cluster = Cluster::new(self.clusters_made, at, clusters[..index].last(), rulebook);
                clusters.insert(index, cluster);
                self.clusters_made += 1;
                index
            }
        };
        let cluster = &mut clusters[index];
        cluster.is_lasting = rulebook.event(claim.kind).is_some_and(EventKind::is_lasting);
        cluster.add(claim, source, at);
        cluster
    }

    /// Rewrites the story of each changed cluster. A story gets its id when it first `passes`, and from then on
    /// every change to it is published.
    pub(super) fn take_changed(
        &mut self,
        passes: impl Fn(&Story) -> bool,
        next_id: &mut dyn FnMut() -> u64,
    ) -> ChangedStories {
        let mut passed = Vec::new();
        let mut held = Vec::new();
        for subject in std::mem::take(&mut self.changed_subjects) {
            let Some(clusters) = self.clusters.get_mut(&subject) else { continue };
            for cluster in clusters.iter_mut().filter(|cluster| cluster.has_changed) {
                cluster.has_changed = false;
                let Some(mut story) = rewritten_story(cluster) else { continue };
                if !cluster.is_published && !story.withdrawn && passes(&story) {
                    story.id = next_id();
                    cluster.is_published = true;
                }
                if cluster.is_published {
                    passed.push((cluster.number, story.clone()));
                } else {
                    tracing::debug!(
                        kind = %story.claim.kind, subject = %story.claim.subject,
                        "holds a story that is not confirmed"
                    );
                    held.push(story.clone());
                }
                cluster.last_story = Some(story);
            }
        }
        passed.sort_by_key(|(cluster_number, story)| (story.claim.at, *cluster_number));
        ChangedStories { passed: passed.into_iter().map(|(_, story)| story).collect(), held }
    }
}

/// A cluster's story, if it differs from the last version. It is withdrawn if no report is left.
fn rewritten_story(cluster: &Cluster) -> Option<Story> {
    let Some(last) = &cluster.last_story else { return cluster.story() };
    let story = match cluster.story() {
        Some(story) => Story { id: last.id, ..story },
        None => Story { withdrawn: true, ..last.clone() },
    };
    (story != *last).then_some(story)
}

/// Whether a report of a death is about a cluster's event: it is of the same kind, and was noticed before the
/// victim could have been back.
fn is_same_death(cluster: &Cluster, claim: &Claim, at: Time, knows_truth: bool, facts: Facts) -> bool {
    let physics = &facts.stage.physics;
    // The rules may bring a player back early. An embodied reporter's second sight of a death is more often a
    // mistaken name, though, so it is believed only if a phase such as a round has begun in between.
    let between = cluster.at.min(at)..cluster.at.max(at);
    let is_second_death_credible =
        knows_truth || facts.scoreboard.phase_starts().any(|start| between.contains(&start));
    if is_second_death_credible && cluster.is_witnessed_apart(claim, at) {
        return false;
    }
    // No body lies for longer than `NOTICED_WITHIN`.
    let stays_dead_for = physics.respawn.min(NOTICED_WITHIN + Span::TICK);
    cluster.time_apart(at) < stays_dead_for && cluster.claims().any(|other| other.kind == claim.kind)
}

/// Keeps the clusters that are recent, whose state still lasts, that have a change to give out, or that another
/// editor may yet correct.
fn remove_old_clusters(clusters: &mut Vec<Cluster>, now: Time) {
    let mut over_limit = clusters.len().saturating_sub(MAX_RELAYED_CLUSTERS);
    let lasting = clusters.last().filter(|last| last.is_lasting).map(|last| last.number);
    clusters.retain(|cluster| {
        let may_be_corrected = !cluster.relayed.is_empty() && over_limit == 0;
        over_limit = over_limit.saturating_sub(1);
        now - cluster.at <= OPEN_FOR
            || lasting == Some(cluster.number)
            || may_be_corrected
            || cluster.has_changed
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::messages::Basis::{self, Guessed, Inferred, Witnessed};
    use crate::testkit;

    /// Merges reports about the blue flag, each given as second, reporter, kind, player and basis. Returns the last
    /// version of each story, as `time kind player status`.
    fn stories(reports: &[(u64, &str, &str, &str, Basis)]) -> Vec<String> {
        let setting = testkit::hall();
        let mut merger = ReportMerger::default();
        let mut stories_by_id = BTreeMap::new();
        let mut ids = 1..;
        for &(second, reporter, kind, player, basis) in reports {
            let player = (player != "?").then(|| AgentId::new(player));
            let kind = Name::new(&format!("flag-{kind}"));
            let claim = Claim { basis, ..Claim::new(kind, Name::fixed("blue"), player) };
            let now = Time::START + Span::seconds(second);
            merger.add_report(&claim, AgentId::new(reporter), now, &setting.stage.rulebook);
            for story in merger.take_changed(|_| true, &mut || ids.next().unwrap()).passed {
                stories_by_id.insert(story.id, story);
            }
        }
        stories_by_id.into_values().map(describe).collect()
    }

    fn describe(Story { claim, status, .. }: Story) -> String {
        let player = claim.player.map_or("?", AgentId::as_str);
        format!("{} {} {player} {status:?}", claim.at.unwrap(), claim.kind)
    }

    #[test]
    fn one_report_is_unconfirmed_and_a_second_confirms_it() {
        let first = (10, "a", "take", "red-1", Witnessed);
        assert_eq!(stories(&[first]), ["00:10 flag-take red-1 Unconfirmed"]);
        assert_eq!(
            stories(&[first, (18, "b", "take", "red-1", Guessed)]),
            ["00:10 flag-take red-1 Confirmed"]
        );
    }

    #[test]
    fn a_later_report_can_supply_the_name() {
        let reports = [(10, "a", "take", "?", Witnessed), (14, "b", "take", "red-2", Guessed)];
        assert_eq!(stories(&reports), ["00:10 flag-take red-2 Confirmed"]);
    }

    #[test]
    fn different_players_conflict_and_the_witness_outweighs_the_guessers() {
        let guess = |reporter| (10, reporter, "capture", "red-1", Guessed);
        let reports = [guess("a"), guess("b"), (10, "c", "capture", "red-2", Witnessed)];
        assert_eq!(stories(&reports), ["00:10 flag-capture red-2 Conflicting"]);
    }

    #[test]
    fn a_take_mistaken_for_a_pickup_conflicts() {
        let reports = [(10, "a", "pickup", "red-1", Witnessed), (15, "b", "take", "red-1", Guessed)];
        assert_eq!(stories(&reports), ["00:10 flag-pickup red-1 Conflicting"]);
    }

    #[test]
    fn a_guess_that_fits_the_last_story_outweighs_several_that_do_not() {
        let guess = |reporter, kind| (15, reporter, kind, "red-2", Guessed);
        let reports = [
            (10, "a", "drop", "red-1", Witnessed),
            guess("a", "pickup"),
            guess("b", "take"),
            guess("c", "take"),
        ];
        assert_eq!(stories(&reports)[1], "00:15 flag-pickup red-2 Conflicting");
    }

    #[test]
    fn separate_events_stay_separate() {
        let take = (10, "a", "take", "red-1", Witnessed);
        assert_eq!(stories(&[take, (20, "b", "take", "red-1", Witnessed)]).len(), 2, "seen to happen later");
        assert_eq!(
            stories(&[take, (20, "a", "take", "red-1", Guessed)]).len(),
            2,
            "told twice by one reporter"
        );
        assert_eq!(stories(&[take, (41, "b", "take", "red-1", Guessed)]).len(), 2, "too long after");
        let between = (15, "a", "return", "?", Inferred);
        assert_eq!(
            stories(&[take, between, (20, "b", "take", "red-1", Guessed)]).len(),
            3,
            "after another event"
        );
    }
}
