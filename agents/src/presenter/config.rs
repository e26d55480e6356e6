//! A presenter's keys in a society file, and the checks on them.

use std::sync::Arc;

use greenroom_world::games::Rulebook;
use greenroom_world::{Name, Problem, Side, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::audience::Audience;
use super::templates::Templates;
use crate::runtime::{Prepared, Setup};

/// Alerts interrupt their reader, so by default they are rare, and only for important stories.
const DEFAULT_ALERT_EVERY: Span = Span::seconds(30);
const DEFAULT_ALERT_IMPORTANCE: f32 = 0.7;

/// Words the editor's stories for an audience, and delivers them to its group's `outlet`.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PresenterConfig {
    /// The form that its words take.
    pub format: Format,
    /// When it speaks. By default that is live, but for a recap.
    pub when: Option<When>,
    /// The sides that its audience follows. With neither sides nor players, it follows all.
    pub sides: Vec<Side>,
    /// The players, or groups of them, that its audience follows.
    pub players: Vec<Name>,
    /// The kinds of story that its audience cares for, if not all. `key` stands for the key events.
    pub kinds: Vec<Name>,
    /// How important a story must be, from 0 to 1. By default 0, or for alerts with no `kinds` or `players` 0.7, or
    /// the most that the game has.
    pub least_importance: Option<f32>,
    /// The least time between two alerts. By default 30s.
    pub alert_every: Option<Span>,
    /// A file of templates that replace the standard ones. `greenroom new FILE --from wording` starts one.
    pub wording: Option<String>,
    #[serde(skip)]
    pub(super) templates: Prepared<Arc<Templates>>,
}

/// The form that a presenter's words take.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// Sentences on each story and on the score.
    #[default]
    Commentary,
    /// One terse line for each story, with the score.
    Ticker,
    /// At most 160 characters, and not too often.
    Alerts,
    /// The match as a story: changes of lead, the turning point and the best player.
    Recap,
}

/// When a presenter speaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum When {
    /// As stories come in.
    Live,
    /// Once the match is over, with each story as it was last worded.
    After,
}

impl PresenterConfig {
    /// Checks the keys, fills in the defaults that depend on the game, and loads the templates.
    pub(super) fn prepare(&mut self, setup: &mut Setup) -> Result<(), Problem> {
        self.check_format()?;
        self.check_sides(&setup.setting.stage.rulebook)?;
        // Where there is one side, every incident is its business.
        let rulebook = &setup.setting.stage.rulebook;
        if !rulebook.incidents.is_empty() && rulebook.sides.len() == 1 && !self.sides.is_empty() {
            self.sides.clear();
            self.players.clear();
        }
        Problem::check_range("least_importance", self.least_importance.unwrap_or(0.0), 0.0..=1.0)?;
        self.kinds = setup.setting.spell_out_kinds(&self.kinds).map_err(|problem| problem.at_key("kinds"))?;
        // A user who names the kinds or players to be alerted of wants all those alerts, however unimportant.
        let is_unfiltered =
            self.kinds.is_empty() && self.players.is_empty() && self.least_importance.is_none();
        if self.format == Format::Alerts && is_unfiltered {
            self.least_importance = Some(default_alert_importance(&setup.setting.stage.rulebook));
        }
        setup.mention_players("players", &self.players);
        let templates = match &self.wording {
            Some(file) => Templates::read(&setup.loader.read("wording", file)?, setup.setting)?,
            None => Templates::standard(),
        };
        self.templates.set(Arc::new(templates));
        Ok(())
    }

    /// Refuses keys that do not go with the format.
    fn check_format(&self) -> Result<(), Problem> {
        if self.format == Format::Recap && self.when == Some(When::Live) {
            return Err(Problem::new("a recap cannot be `live`").help("leave `when` out").at_key("when"));
        }
        if self.format == Format::Alerts && self.when == Some(When::After) {
            let help = "leave `when` out, or use the format \"recap\"";
            return Err(Problem::new("alerts cannot come `after` the match").help(help).at_key("when"));
        }
        if self.format != Format::Alerts && self.alert_every.is_some() {
            let help = "set format = \"alerts\", or leave it out";
            return Err(Problem::new("this is for alerts").help(help).at_key("alert_every"));
        }
        Ok(())
    }

    fn check_sides(&self, rulebook: &Rulebook) -> Result<(), Problem> {
        if let Some(side) = self.sides.iter().find(|side| !rulebook.sides.contains(side)) {
            let playing = rulebook.sides.iter().map(|side| side.name());
            return Err(Problem::unknown("playing side", side.name().as_str(), playing).at_key("sides"));
        }
        Ok(())
    }

    pub(super) fn is_live(&self) -> bool {
        self.format != Format::Recap && self.when != Some(When::After)
    }

    /// The least time between two bulletins, if the format has a rate limit.
    pub(super) fn alert_every(&self) -> Option<Span> {
        (self.format == Format::Alerts).then(|| self.alert_every.unwrap_or(DEFAULT_ALERT_EVERY))
    }

    pub(super) fn audience(&self) -> Audience {
        Audience {
            sides: self.sides.clone(),
            players: self.players.clone(),
            kinds: self.kinds.clone(),
            least_importance: self.least_importance.unwrap_or(0.0),
        }
    }
}

/// The default threshold for alerts. It is lowered for a game in which no key event would reach it.
fn default_alert_importance(rulebook: &Rulebook) -> f32 {
    let key_events = rulebook.events.iter().filter(|kind| kind.key);
    let greatest = key_events.map(|kind| kind.importance).fold(0.0, f32::max);
    greatest.min(DEFAULT_ALERT_IMPORTANCE)
}
