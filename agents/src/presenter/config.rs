//! A presenter's keys.

use std::sync::Arc;

use greenroom_world::{Name, Problem, Side, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::audience::Audience;
use super::templates::Templates;
use crate::runtime::{Prepared, Setup};

const USUAL_ALERT_EVERY: Span = Span::seconds(30);
const USUAL_ALERT_IMPORTANCE: f32 = 0.7;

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
    pub(super) fn prepare(&mut self, setup: &mut Setup) -> Result<(), Problem> {
        let refuse = |key, message: &str, help: &str| Err(Problem::new(message).help(help).at_key(key));
        match (self.format, self.when) {
            (Format::Recap, Some(When::Live)) => {
                return refuse("when", "a recap cannot be `live`", "leave `when` out");
            }
            (Format::Alerts, Some(When::After)) => {
                return refuse(
                    "when",
                    "alerts cannot come `after` the match",
                    "leave `when` out, or use the format \"recap\"",
                );
            }
            _ => {}
        }
        if self.alert_every.is_some() && self.format != Format::Alerts {
            return refuse("alert_every", "this is for alerts", "set format = \"alerts\", or leave it out");
        }
        let playing = &setup.setting.stage.rulebook.sides;
        if let Some(side) = self.sides.iter().find(|side| !playing.contains(side)) {
            let known = playing.iter().map(|side| side.name());
            return Err(Problem::unknown("playing side", side.name().as_str(), known).at_key("sides"));
        }
        Problem::check_range("least_importance", self.least_importance.unwrap_or(0.0), 0.0..=1.0)?;
        self.kinds = setup.setting.spell_out_kinds(&self.kinds).map_err(|problem| problem.at_key("kinds"))?;
        // Whoever names what it wants alerts of means to get them.
        if self.format == Format::Alerts && self.kinds.is_empty() && self.players.is_empty() {
            let importances = setup
                .setting
                .stage
                .rulebook
                .events
                .iter()
                .filter(|kind| kind.key)
                .map(|kind| kind.importance);
            self.least_importance.get_or_insert(importances.fold(0.0, f32::max).min(USUAL_ALERT_IMPORTANCE));
        }
        setup.mention_players("players", &self.players);
        let own = |file: &str| Templates::read(&setup.loader.read("wording", file)?, setup.setting);
        self.templates.set(Arc::new(self.wording.as_deref().map_or_else(|| Ok(Templates::standard()), own)?));
        Ok(())
    }

    pub(super) fn is_live(&self) -> bool {
        self.format != Format::Recap && self.when != Some(When::After)
    }

    pub(super) fn alert_every(&self) -> Option<Span> {
        (self.format == Format::Alerts).then(|| self.alert_every.unwrap_or(USUAL_ALERT_EVERY))
    }

    pub(super) fn audience(&self) -> Audience {
        let (sides, players, kinds) = (self.sides.clone(), self.players.clone(), self.kinds.clone());
        Audience { sides, players, kinds, least_importance: self.least_importance.unwrap_or(0.0) }
    }
}
