//! The chief editor of a tournament (Fielding et al., section 3.2). It keeps the standings and picks the
//! highlights, from nothing but each match's stories and scoreboard.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeMap;
use std::sync::Arc;

use greenroom_world::{AgentId, Rng, Scores, Side, Stage, Time};
use serde::Serialize;

use crate::messages::{Claim, Story};
use crate::presenter::{Account, Deeds, Templates, Wording};

const POINTS_FOR_A_WIN: u32 = 3;

/// All that the chief editor learns of one match.
pub struct MatchFile {
    /// Its number in the tournament.
    pub number: usize,
    /// The line-ups that played red and blue.
    pub lineups: [String; 2],
    /// The map and the rules.
    pub stage: Arc<Stage>,
    /// The last version of each of its stories.
    pub stories: Vec<Story>,
    /// Each change of the scoreboard.
    pub scores: Vec<(Time, Scores)>,
}

/// One line-up's place in the standings.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Placing {
    /// The line-up's name.
    pub lineup: String,
    /// How many matches it played.
    pub played: u32,
    /// How many it won.
    pub won: u32,
    /// How many ended level.
    pub drawn: u32,
    /// How many it lost.
    pub lost: u32,
    /// The sum of its scores.
    pub scored: i64,
    /// The sum of its opponents' scores.
    pub conceded: i64,
    /// Three for a win, and one for a draw.
    pub points: u32,
}

/// Keeps the standings, and the best highlight in each category.
pub struct Chief {
    placings: BTreeMap<String, Placing>,
    highlights: BTreeMap<Category, Highlight>,
    /// What each player has done in all matches so far.
    deeds: BTreeMap<AgentId, Deeds>,
    /// Puts claims into words. It is made for the first match, since it needs a stage.
    wording: Option<Wording>,
}

/// The kinds of highlight, in the order in which they are listed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Category {
    LongestInDoubt,
    BestComeback,
    ClosestFight,
    BiggestWin,
}

struct Highlight {
    category: Category,
    /// The measure by which matches compete in the category, such as the margin of a win. The highest is kept.
    measure: i64,
    text: String,
}

impl Chief {
    /// A chief editor for these line-ups, none of which has played.
    pub fn new(lineups: impl IntoIterator<Item = String>) -> Self {
        let mut placings = BTreeMap::new();
        for lineup in lineups {
            placings.insert(lineup.clone(), Placing { lineup, ..Placing::default() });
        }
        Self { placings, highlights: BTreeMap::new(), deeds: BTreeMap::new(), wording: None }
    }

    /// Takes in a match, and returns its result as one line.
    pub fn take(&mut self, file: &MatchFile) -> String {
        let [red, blue] = &file.lineups;
        let scores = file.final_scores();
        if let Some(placing) = self.placings.get_mut(red) {
            placing.add_match(scores.red, scores.blue);
        }
        if let Some(placing) = self.placings.get_mut(blue) {
            placing.add_match(scores.blue, scores.red);
        }

        let claims = file.standing_claims();
        let account = Account { stage: &file.stage, stories: claims.iter().collect(), scores: &file.scores };
        for (player, deeds) in account.deeds() {
            self.deeds.entry(player).or_default().absorb(&deeds);
        }

        let wording = self.wording.get_or_insert_with(|| {
            Wording::new(Arc::new(Templates::standard()), file.stage.clone(), Rng::stream(0, "chief", ""))
        });
        for highlight in file.highlights(&account, wording) {
            let best_so_far = self.highlights.get(&highlight.category);
            if best_so_far.is_none_or(|best| highlight.measure > best.measure) {
                self.highlights.insert(highlight.category, highlight);
            }
        }
        file.result()
    }

    /// The line-ups from first to last: by points, then by the difference in scores, then by scores.
    pub fn standings(&self) -> Vec<Placing> {
        let mut placings: Vec<Placing> = self.placings.values().cloned().collect();
        placings.sort_by_key(|placing| {
            let difference = placing.scored.saturating_sub(placing.conceded);
            Reverse((placing.points, difference, placing.scored))
        });
        placings
    }

    /// The tournament's best moments, and its best player.
    pub fn highlights(&mut self) -> Vec<String> {
        let mut lines: Vec<String> =
            self.highlights.values().map(|highlight| highlight.text.clone()).collect();
        if let Some((player, deeds)) = Deeds::best(&self.deeds)
            && let Some(wording) = &mut self.wording
        {
            lines.push(format!("The best player, by our stories: {player}, with {}.", wording.deeds(deeds)));
        }
        lines
    }
}

impl Placing {
    fn add_match(&mut self, scored: i64, conceded: i64) {
        self.played += 1;
        self.scored = self.scored.saturating_add(scored);
        self.conceded = self.conceded.saturating_add(conceded);
        match scored.cmp(&conceded) {
            Ordering::Greater => self.won += 1,
            Ordering::Equal => self.drawn += 1,
            Ordering::Less => self.lost += 1,
        }
        self.points = POINTS_FOR_A_WIN * self.won + self.drawn;
    }
}

impl MatchFile {
    fn lineup(&self, side: Side) -> &str {
        let [red, blue] = &self.lineups;
        if side == Side::Blue { blue } else { red }
    }

    fn final_scores(&self) -> Scores {
        self.scores.last().map(|(_, scores)| *scores).unwrap_or_default()
    }

    /// Such as `learners 3-1 gamblers`.
    fn result(&self) -> String {
        let [red, blue] = &self.lineups;
        let scores = self.final_scores();
        format!("{red} {}-{} {blue}", scores.red, scores.blue)
    }

    /// The match's entry in each category for which it qualifies.
    fn highlights(&self, account: &Account, wording: &mut Wording) -> Vec<Highlight> {
        let scores = self.final_scores();
        let in_match = format!("match {}, {}", self.number, self.result());
        let mut highlights = Vec::new();

        if let Some(moment) = account.turning_point()
            && let Some(winner) = scores.side_ahead()
        {
            let lineup = self.lineup(winner);
            let time = moment.time;
            let cause = moment.cause.map(|claim| wording.sentence(claim)).unwrap_or_default();
            let text = format!(
                "The longest in doubt ({in_match}): {lineup}, playing {winner}, go ahead for good at {time}. {cause}"
            );
            let text = text.trim_end().to_owned();
            highlights.push(Highlight {
                category: Category::LongestInDoubt,
                measure: time.tick() as i64,
                text,
            });

            let margin = scores.red.saturating_sub(scores.blue).saturating_abs();
            let text = format!("The biggest win ({in_match}): {lineup} by {margin}.");
            highlights.push(Highlight { category: Category::BiggestWin, measure: margin, text });
        }

        if let Some((side, deficit, time)) = account.comeback() {
            let lineup = self.lineup(side);
            let text =
                format!("The best comeback ({in_match}): {lineup} are {deficit} down at {time}, and win.");
            highlights.push(Highlight { category: Category::BestComeback, measure: deficit, text });
        }

        let changes = account.lead_changes();
        if changes > 1 {
            let text = format!("The closest fight ({in_match}): the lead changes hands {changes} times.");
            highlights.push(Highlight { category: Category::ClosestFight, measure: changes as i64, text });
        }
        highlights
    }

    /// The claims of the stories that were not withdrawn, oldest first, with players named by their line-ups.
    fn standing_claims(&self) -> Vec<Claim> {
        let standing = self.stories.iter().filter(|story| !story.withdrawn);
        let mut claims: Vec<Claim> = standing.map(|story| self.with_lineup_names(&story.claim)).collect();
        claims.sort_by_key(|claim| claim.at);
        claims
    }

    /// A line-up changes sides between matches, so its players must be named by it and not by their side.
    fn with_lineup_names(&self, claim: &Claim) -> Claim {
        let player = claim.player.map(|player| match Side::named(player.as_str()) {
            Some(side) => AgentId::new(self.lineup(side)),
            None => self.name_in_lineup(player).unwrap_or(player),
        });
        let subject = self.name_in_lineup(claim.subject.into()).map_or(claim.subject, |player| player.name());
        Claim { player, subject, ..claim.clone() }
    }

    /// Turns `red-2` into `gamblers-2`, if that line-up played red. Returns `None` for a name of any other form.
    fn name_in_lineup(&self, player: AgentId) -> Option<AgentId> {
        let (side, number) = player.as_str().split_once('-')?;
        let side = Side::named(side)?;
        let is_numbered = number.parse::<u32>().is_ok();
        is_numbered.then(|| AgentId::new(&format!("{}-{number}", self.lineup(side))))
    }
}
