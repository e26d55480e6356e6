//! The chief editor of a tournament (Fielding et al., section 3.2). It has only each match's stories and scoreboard.

use std::collections::BTreeMap;
use std::sync::Arc;

use greenroom_world::{AgentId, Rng, Scores, Side, Stage, Time};
use serde::Serialize;

use crate::messages::{Claim, Story};
use crate::presenter::{Account, Deeds, Templates, Wording};

const POINTS_FOR_A_WIN: u32 = 3;

/// What the editor of one match hands up.
pub struct MatchFile {
    /// Its number in the tournament.
    pub number: usize,
    /// The line-ups that played red and blue.
    pub lineups: [String; 2],
    /// The map and the rules.
    pub stage: Arc<Stage>,
    /// Its stories, as last worded.
    pub stories: Vec<Story>,
    /// Each change of the scoreboard.
    pub scores: Vec<(Time, Scores)>,
}

/// One line-up's place in the standings.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Placing {
    /// Its name.
    pub lineup: String,
    /// Its matches.
    pub played: u32,
    /// Those that it won.
    pub won: u32,
    /// Those that ended level.
    pub drawn: u32,
    /// Those that it lost.
    pub lost: u32,
    /// The sum of its scores.
    pub scored: i64,
    /// The sum of its opponents'.
    pub conceded: i64,
    /// Three for a win, and one for a draw.
    pub points: u32,
}

/// Keeps the standings, and the best moment of each sort.
pub struct Chief {
    placings: BTreeMap<String, Placing>,
    /// By sort: how notable the best so far is, and its words.
    highlights: BTreeMap<Sort, (i64, String)>,
    deeds: BTreeMap<AgentId, Deeds>,
    wording: Option<Wording>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sort {
    LateWinner,
    Comeback,
    SeeSaw,
    Rout,
}

impl Chief {
    /// A chief editor for these line-ups, none of which has played.
    pub fn new(lineups: impl IntoIterator<Item = String>) -> Self {
        let placing = |lineup: String| (lineup.clone(), Placing { lineup, ..Placing::default() });
        Self {
            placings: lineups.into_iter().map(placing).collect(),
            highlights: BTreeMap::new(),
            deeds: BTreeMap::new(),
            wording: None,
        }
    }

    /// Takes in a match, and gives its result in a line.
    pub fn take(&mut self, file: &MatchFile) -> String {
        let ([red, blue], scores) =
            (&file.lineups, file.scores.last().map(|(_, scores)| *scores).unwrap_or_default());
        for (lineup, own, other) in [(red, scores.red, scores.blue), (blue, scores.blue, scores.red)] {
            self.placings.entry(lineup.clone()).and_modify(|placing| placing.add(own, other));
        }
        let result = format!("{red} {}-{} {blue}", scores.red, scores.blue);
        let mut claims: Vec<Claim> = file
            .stories
            .iter()
            .filter(|story| !story.withdrawn)
            .map(|story| file.renamed(&story.claim))
            .collect();
        claims.sort_by_key(|claim| claim.at);
        let account = Account { stage: &file.stage, stories: claims.iter().collect(), scores: &file.scores };
        account
            .deeds()
            .iter()
            .for_each(|(player, deeds)| self.deeds.entry(*player).or_default().absorb(deeds));
        let wording = self.wording.get_or_insert_with(|| {
            Wording::new(Arc::new(Templates::standard()), file.stage.clone(), Rng::stream(0, "chief", ""))
        });

        let (in_match, mut found) = (format!("match {}, {result}", file.number), Vec::new());
        if let Some((moment, winner)) = account.turning_point().zip(scores.side_ahead()) {
            let sentence = moment.cause.map(|claim| wording.sentence(claim)).unwrap_or_default();
            let words = format!(
                "The longest in doubt ({in_match}): {}, playing {winner}, go ahead for good at {}. {sentence}",
                file.lineup(winner),
                moment.time
            );
            found.push((Sort::LateWinner, moment.time.tick() as i64, words.trim_end().to_owned()));
            let margin = scores.red.saturating_sub(scores.blue).saturating_abs();
            found.push((
                Sort::Rout,
                margin,
                format!("The biggest win ({in_match}): {} by {margin}.", file.lineup(winner)),
            ));
        }
        if let Some((side, behind, time)) = account.comeback() {
            let words = format!(
                "The best comeback ({in_match}): {} are {behind} down at {time}, and win.",
                file.lineup(side)
            );
            found.push((Sort::Comeback, behind, words));
        }
        let changes = account.lead_changes();
        found.extend((changes > 1).then(|| {
            (
                Sort::SeeSaw,
                changes as i64,
                format!("The closest fight ({in_match}): the lead changes hands {changes} times."),
            )
        }));
        for (sort, note, words) in found {
            if self.highlights.get(&sort).is_none_or(|(best, _)| note > *best) {
                self.highlights.insert(sort, (note, words));
            }
        }
        result
    }

    /// By points, then by the difference in scores, then by scores.
    pub fn standings(&self) -> Vec<Placing> {
        let mut placings: Vec<Placing> = self.placings.values().cloned().collect();
        placings.sort_by_key(|own| {
            std::cmp::Reverse((own.points, own.scored.saturating_sub(own.conceded), own.scored))
        });
        placings
    }

    /// The tournament's best moments, and its best player.
    pub fn highlights(&mut self) -> Vec<String> {
        let best = Deeds::best(&self.deeds).zip(self.wording.as_mut());
        let best = best.map(|((player, deeds), wording)| {
            format!("The best player, by our stories: {player}, with {}.", wording.deeds(deeds))
        });
        self.highlights.values().map(|(_, words)| words.clone()).chain(best).collect()
    }
}

impl Placing {
    fn add(&mut self, own: i64, other: i64) {
        self.played += 1;
        (self.scored, self.conceded) = (self.scored.saturating_add(own), self.conceded.saturating_add(other));
        *match own.cmp(&other) {
            std::cmp::Ordering::Greater => &mut self.won,
            std::cmp::Ordering::Equal => &mut self.drawn,
            std::cmp::Ordering::Less => &mut self.lost,
        } += 1;
        self.points = POINTS_FOR_A_WIN * self.won + self.drawn;
    }
}

impl MatchFile {
    fn lineup(&self, side: Side) -> &str {
        &self.lineups[usize::from(side == Side::Blue)]
    }

    /// A line-up changes sides, so `red-2` becomes the second player of whichever played red.
    fn renamed(&self, claim: &Claim) -> Claim {
        let rename = |name: AgentId| {
            let numbered = name.as_str().split_once('-').filter(|(_, number)| number.parse::<u32>().is_ok());
            let own = numbered
                .and_then(|(side, number)| Some(format!("{}-{number}", self.lineup(Side::named(side)?))));
            own.map_or(name, |own| AgentId::new(&own))
        };
        let player = claim.player.map(|player| {
            Side::named(player.as_str()).map_or(rename(player), |side| AgentId::new(self.lineup(side)))
        });
        Claim { player, subject: rename(claim.subject.into()).name(), ..claim.clone() }
    }
}
