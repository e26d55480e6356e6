//! Maps a game's objects, weapons and pick-ups to the classes that Gamebots clients know.
//!
//! The protocol has fixed messages for flags and control points. Which objects those are is read from the
//! objectives in the rulebook, so a user's game is served as a built-in one is.

use greenroom_world::games::{Goal, Rulebook};
use greenroom_world::{Name, Object};

use super::wire;

/// The part that an object plays in the game, which decides its class and the message that lists it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum ObjectRole {
    /// A side's object that is to be carried somewhere.
    Flag,
    /// Where a flag is to be brought.
    FlagBase {
        /// Whether its own side's flag starts here. If so, an empty base shows that the flag is away.
        is_home_of_flag: bool,
    },
    /// An object that a side controls by standing near it.
    ControlPoint,
    /// Any other object that an objective needs a player to carry, such as a bomb.
    Load,
    /// Anything else, such as a bomb site.
    Landmark,
}

impl ObjectRole {
    /// The role of `object`, which is one of `objects`. The rulebook's objectives must name single objects.
    pub(super) fn of(object: &Object, objects: &[Object], rulebook: &Rulebook) -> Self {
        let mut goals = rulebook.objectives.iter().map(|objective| objective.goal);
        if is_flag(object, rulebook) {
            Self::Flag
        } else if is_control_point(object, rulebook) {
            Self::ControlPoint
        } else if goals.any(|goal| goal.load() == Some(object.id)) {
            Self::Load
        } else if is_flag_base(object, objects, rulebook) {
            let is_home_of_flag = objects.iter().any(|other| {
                other.side == object.side && other.home == object.home && is_flag(other, rulebook)
            });
            Self::FlagBase { is_home_of_flag }
        } else {
            Self::Landmark
        }
    }

    /// The class in the id of an object that has this role and this `kind`.
    pub(super) fn class_name(self, kind: Name) -> String {
        match self {
            Self::Flag => "CTFFlag".into(),
            Self::FlagBase { .. } => "FlagBase".into(),
            Self::ControlPoint => "ControlPoint".into(),
            Self::Load | Self::Landmark => class_name(kind),
        }
    }
}

fn is_flag(object: &Object, rulebook: &Rulebook) -> bool {
    let carries_it = |goal| matches!(goal, Goal::Carry { object: id, .. } if id == object.id);
    object.side.is_some() && rulebook.objectives.iter().any(|objective| carries_it(objective.goal))
}

fn is_control_point(object: &Object, rulebook: &Rulebook) -> bool {
    let controls_it = |goal| matches!(goal, Goal::Control { object: id, .. } if id == object.id);
    rulebook.objectives.iter().any(|objective| controls_it(objective.goal))
}

fn is_flag_base(base: &Object, objects: &[Object], rulebook: &Rulebook) -> bool {
    rulebook.objectives.iter().any(|objective| match objective.goal {
        Goal::Carry { object: load, to } if to == base.id => {
            objects.iter().any(|object| object.id == load && object.side.is_some())
        }
        _ => false,
    })
}

/// The class in the id of a weapon, pick-up or object: `first-aid` is `FirstAid`.
pub(super) fn class_name(kind: Name) -> String {
    match kind.as_str() {
        // The original clients know a weapon by `Bubble` or `Goo` in its id, whatever our theme.
        "pistol" => "BubblePistol".into(),
        "rifle" => "BubbleRifle".into(),
        "launcher" => "GooWand".into(),
        other => {
            let mut name = wire::word(&upper_camel_case(other));
            // An id is a class and then a number, so a class cannot end in a digit.
            if !name.ends_with(|letter: char| letter.is_ascii_alphabetic()) {
                name += "Thing";
            }
            name
        }
    }
}

fn upper_camel_case(text: &str) -> String {
    let mut name = String::new();
    for part in text.split(|letter: char| !letter.is_ascii_alphanumeric()) {
        if let Some((initial, rest)) = part.split_at_checked(1) {
            name += &initial.to_ascii_uppercase();
            name += rest;
        }
    }
    name
}

/// The value of a `Class` attribute. The client BODbot searches it for `goowand` in lower case.
pub(super) fn qualified_class(kind: Name) -> String {
    format!("Greenroom.{}", class_name(kind).replace("GooWand", "goowand"))
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use greenroom_world::Side;
    use greenroom_world::games::{Ctf, CtfConfig, Game, Objective};

    use super::*;

    fn object(side: Option<Side>, kind: &str, x: f32) -> Object {
        let id = side.map_or(kind.to_owned(), |side| format!("{side}-{kind}"));
        Object::new(Name::new(&id), Name::new(kind), side, Vec3::X * x)
    }

    /// A user's game in which red is to carry the first object to the second.
    fn carrying_game(objects: &[Object]) -> Rulebook {
        let mut rulebook = Rulebook::new("Heist", &Side::PLAYING);
        let goal = Goal::Carry { object: objects[0].id, to: objects[1].id };
        rulebook.objectives.push(Objective::new(Side::Red, goal, None));
        rulebook
    }

    fn roles(objects: &[Object], rulebook: &Rulebook) -> Vec<ObjectRole> {
        objects.iter().map(|object| ObjectRole::of(object, objects, rulebook)).collect()
    }

    #[test]
    fn capture_the_flag_has_flags_that_start_on_their_bases() {
        let objects = [
            object(Some(Side::Red), "flag", 1.0),
            object(Some(Side::Red), "base", 1.0),
            object(Some(Side::Blue), "flag", 9.0),
            object(Some(Side::Blue), "base", 9.0),
        ];
        let base = ObjectRole::FlagBase { is_home_of_flag: true };
        let rulebook = Ctf::rulebook(&CtfConfig::default());
        assert_eq!(roles(&objects, &rulebook), [ObjectRole::Flag, base, ObjectRole::Flag, base]);
    }

    #[test]
    fn a_sides_object_that_is_to_be_carried_is_a_flag_whatever_its_name() {
        let objects = [
            object(Some(Side::Blue), "crown", 9.0),
            object(Some(Side::Red), "vault", 1.0),
            object(Some(Side::Red), "flag", 1.0),
        ];
        assert_eq!(
            roles(&objects, &carrying_game(&objects)),
            [ObjectRole::Flag, ObjectRole::FlagBase { is_home_of_flag: false }, ObjectRole::Landmark]
        );
    }

    #[test]
    fn a_carried_object_of_no_side_is_a_load() {
        let objects = [object(None, "casualty", 9.0), object(None, "camp", 1.0)];
        assert_eq!(roles(&objects, &carrying_game(&objects)), [ObjectRole::Load, ObjectRole::Landmark]);
    }

    #[test]
    fn a_class_is_one_word_that_ends_in_a_letter() {
        assert_eq!(class_name(Name::fixed("first-aid")), "FirstAid");
        assert_eq!(class_name(Name::fixed("mark--2")), "Mark2Thing");
    }
}
