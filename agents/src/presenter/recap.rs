//! The `recap` format: an [`Account`] of a finished match, told in a few paragraphs.

use greenroom_world::games::Incident;
use greenroom_world::{Name, Span};

use super::account::{Account, Deeds, Moment};
use super::wording::Wording;

/// Where the lead changed many times, how the match began and how it ended say most.
const FIRST_MOMENTS_TOLD: usize = 2;
const LAST_MOMENTS_TOLD: usize = 4;
/// To have been one point behind is not worth calling a comeback.
const MIN_COMEBACK_POINTS: i64 = 2;
/// The best player's paragraph lists at most this many kinds of deed.
const MAX_KINDS_OF_DEED: usize = 3;
/// The scoreboard is sampled once a second, so a cause this recent gives the more exact time.
const SAME_MOMENT_WITHIN: Span = Span::seconds(1);

impl Wording {
    /// The paragraphs between the title and the result.
    pub(super) fn recap(&mut self, account: &Account) -> Vec<String> {
        if !account.stage.rulebook.incidents.is_empty() {
            return self.recap_incidents(account);
        }
        let moments = moments_before_turning_point(account);
        let mut paragraphs: Vec<String> =
            moments.iter().map(|moment| self.moment("recap-moment", moment)).collect();
        if let Some((side, points, time)) = account.comeback()
            && points >= MIN_COMEBACK_POINTS
        {
            let index = moments.iter().take_while(|moment| moment.time <= time).count();
            let paragraph =
                self.line("recap-comeback", &[("side", &side), ("points", &points), ("time", &time)]);
            paragraphs.insert(index, paragraph);
        }
        if let Some(moment) = account.turning_point() {
            paragraphs.push(self.moment("recap-turning-point", &moment));
        }
        let lead_changes = account.lead_changes();
        if lead_changes > 1 {
            paragraphs.push(self.line("recap-changes", &[("count", &lead_changes)]));
        }
        if let Some((player, deeds)) = Deeds::best(&account.deeds()) {
            let deeds = self.deeds(deeds);
            paragraphs.push(self.line("recap-best-player", &[("player", &player), ("deeds", &deeds)]));
        }
        paragraphs
    }

    /// A paragraph for each kind of incident, with how many the stories told of and how they ended.
    fn recap_incidents(&mut self, account: &Account) -> Vec<String> {
        let rulebook = &account.stage.rulebook;
        let count = |event: Name| account.stories.iter().filter(|claim| claim.kind == event).count();
        let mut paragraphs = Vec::new();
        for &kind in rulebook.incidents.keys() {
            let [resolved, lost] =
                [Incident::RESOLVED, Incident::LOST].map(|state| count(Incident::ending(kind, state)));
            paragraphs.push(self.line(
                "recap-incidents",
                &[
                    ("what", &rulebook.call(kind)),
                    ("count", &count(kind)),
                    ("resolved", &resolved),
                    ("lost", &lost),
                ],
            ));
        }
        paragraphs
    }

    /// The paragraph for a moment: its time, its cause and the new score, in the line named `key`.
    fn moment(&mut self, key: &str, moment: &Moment) -> String {
        let sentence = moment.cause.map(|claim| self.sentence(claim)).unwrap_or_default();
        let change = self.score_update(moment.before, moment.after);
        let time = match moment.cause.and_then(|claim| claim.at) {
            Some(caused_at) if moment.time - caused_at <= SAME_MOMENT_WITHIN => caused_at,
            _ => moment.time,
        };
        let paragraph = self.line(key, &[("time", &time), ("sentence", &sentence), ("change", &change)]);
        // An unknown cause leaves two spaces together.
        paragraph.replace("  ", " ")
    }

    /// A list such as "3 flag captures and 1 flag return", the most important first.
    pub(crate) fn deeds(&mut self, deeds: &Deeds) -> String {
        let mut parts = Vec::new();
        for tally in deeds.ranked().into_iter().take(MAX_KINDS_OF_DEED) {
            let key = if tally.count == 1 { "recap-deed" } else { "recap-deeds" };
            let what = self.stage.rulebook.call(tally.kind);
            parts.push(self.line(key, &[("count", &tally.count), ("what", &what)]));
        }
        let last = parts.pop().unwrap_or_default();
        if parts.is_empty() {
            return last;
        }
        self.line("recap-and", &[("list", &parts.join(", ")), ("last", &last)])
    }
}

/// The moments that are worth a paragraph, apart from the turning point, which has its own.
fn moments_before_turning_point<'a>(account: &Account<'a>) -> Vec<Moment<'a>> {
    let mut moments = account.moments();
    if account.turning_point().is_some() {
        moments.pop();
    }
    // Where points come with time, a level score is only passed through, so only a new leader counts.
    if !account.has_scoring_events() {
        moments.retain(|moment| account.leader(moment.after).is_some());
        moments.dedup_by_key(|moment| account.leader(moment.after));
    }
    if moments.len() > FIRST_MOMENTS_TOLD + LAST_MOMENTS_TOLD {
        moments.drain(FIRST_MOMENTS_TOLD..moments.len() - LAST_MOMENTS_TOLD);
    }
    moments
}
