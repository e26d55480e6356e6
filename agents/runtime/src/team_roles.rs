//! Which of the ontology's roles an agent offers to a mediator, given its role, its group and its class.

use greenroom_world::games::{Class, Objective};
use greenroom_world::{Name, Problem, Side};

use crate::setting::Setting;

impl Setting {
    /// The word by which somebody who joins from outside offers all that a built-in participant would.
    pub const ANY_ROLE: &str = "any";

    /// Whether the ontology describes an offer, so that a mediator is told of it.
    pub fn is_team_role(&self, offer: Name) -> bool {
        self.ontology.role_id(offer.as_str()).is_some()
    }

    /// The roles that work on an objective, because one of their outputs satisfies its concept.
    #[doc(hidden)]
    pub fn roles_for(&self, objective: &Objective) -> Vec<Name> {
        let Some(concept) = objective.concept.and_then(|name| self.ontology.concepts().id(name.as_str()))
        else {
            return Vec::new();
        };
        let serves_objective = |&output| self.ontology.concepts().satisfies(output, concept);
        let roles = self.ontology.roles().filter(|role| role.outputs.iter().any(serves_objective));
        roles.map(|role| Name::new(&role.name)).collect()
    }

    /// The game's own roles that a player of this side can play, in order of name. Classes are not among them.
    #[doc(hidden)]
    pub fn player_roles(&self, side: Side) -> Vec<Name> {
        let rulebook = &self.stage.rulebook;
        if !rulebook.sides.contains(&side) {
            return Vec::new();
        }
        let objectives = rulebook.objectives.iter().filter(|objective| objective.side == side);
        let for_objectives: Vec<Name> = objectives.flat_map(|objective| self.roles_for(objective)).collect();
        let is_for_players = |role: &Name| !rulebook.incidents.is_empty() || for_objectives.contains(role);
        let roles = rulebook.roles.keys().map(|role| Name::new(role));
        roles.filter(is_for_players).filter(|&role| rulebook.class(role).is_none()).collect()
    }

    /// The class that a list of offers names, if it names one.
    #[doc(hidden)]
    pub fn class_among(&self, offers: &[Name]) -> Result<Option<Name>, Problem> {
        let mut classes = offers.iter().copied().filter(|&offer| self.stage.rulebook.class(offer).is_some());
        let first = classes.next();
        match (first, classes.find(|&class| Some(class) != first)) {
            (Some(first), Some(second)) => {
                Err(Problem::new(format!("`{first}` and `{second}` are both classes"))
                    .help("keep one of them"))
            }
            _ => Ok(first),
        }
    }

    /// An agent's team roles. They are those that are `chosen` for it, if any are. Otherwise they are those of its
    /// `usual` offers that its class plays. Naming a class alone chooses no roles.
    #[doc(hidden)]
    pub fn team_roles(&self, usual: &[Name], chosen: Option<&[Name]>, class: Option<Name>) -> Vec<Name> {
        let rulebook = &self.stage.rulebook;
        let roles_among = |offers: &[Name]| -> Vec<Name> {
            let roles = offers.iter().copied().filter(|&offer| self.is_team_role(offer));
            roles.filter(|&role| rulebook.class(role).is_none()).collect()
        };
        let is_class_alone = |offers: &[Name]| {
            class.is_some_and(|class| offers.contains(&class)) && roles_among(offers).is_empty()
        };
        let mut roles = match chosen {
            Some(offers) if !is_class_alone(offers) => roles_among(offers),
            _ => {
                let mut roles = roles_among(usual);
                if let Some(class) = class.and_then(|name| rulebook.class(name)) {
                    roles.retain(|&role| self.class_plays(class, role));
                }
                roles
            }
        };
        roles.extend(class);
        roles
    }

    /// Whether a class offers a role. Any class offers one with a precondition, since whoever holds the bomb must
    /// plant it, and one that works on no objective.
    fn class_plays(&self, class: &Class, role: Name) -> bool {
        let Some(id) = self.ontology.role_id(role.as_str()) else { return false };
        let objectives = self.stage.rulebook.objectives.iter();
        let mut served = objectives.filter(|objective| self.roles_for(objective).contains(&role)).peekable();
        !self.ontology.role(id).requires.is_empty()
            || served.peek().is_none()
            || served.any(|objective| class.plays.iter().any(|kind| kind == objective.goal.kind()))
    }

    /// The team roles of somebody who joins from outside. Each of `words` is a role, a class or [`Self::ANY_ROLE`].
    #[doc(hidden)]
    pub fn guest_team_roles(&self, side: Side, words: &[String]) -> Result<Vec<Name>, Problem> {
        if words.is_empty() {
            return Ok(Vec::new());
        }
        if side == Side::Green {
            return Err(Problem::new("only players join teams").help("choose another side, or offer no role"));
        }
        let usual = self.player_roles(side);
        // Some offers bring more than invitations, as `truth` does, and an ontology may have a role of the same name.
        let reserved = self.offer_rules.offers();
        let is_open = |word: &str| reserved.iter().all(|offer| offer.as_str() != word);
        let mut chosen = Vec::new();
        for word in words {
            if word == Self::ANY_ROLE {
                chosen.extend(&usual);
            } else if self.ontology.role_id(word).is_some() && is_open(word) {
                chosen.push(Name::new(word));
            } else {
                let roles = self.ontology.roles().map(|role| role.name.as_str()).filter(|role| is_open(role));
                return Err(Problem::unknown("team role", word, roles.chain([Self::ANY_ROLE])));
            }
        }
        Ok(self.team_roles(&usual, Some(&chosen), self.class_among(&chosen)?))
    }
}
