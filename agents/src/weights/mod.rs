//! Choosing by a weighted sum of features: Machado et al., "Characterizing and Modeling Agents in Digital
//! Games", section 3.

mod keys;

use std::fmt;
use std::marker::PhantomData;

use greenroom_world::Percept;

/// The weights that a kind of agent has. Put a [`Weights`] of it in a role's config, and a society file can
/// then set them, take a preset, and vary them between agents.
pub trait Model: Send + Sync + 'static {
    /// Each feature's weight, and each weight that stands over others.
    const WEIGHTS: &'static [Weight];
    /// Named sets of changes to the defaults.
    const PRESETS: &'static [(&'static str, &'static [(&'static str, f32)])] = &[];
}

/// One weight of a [`Model`].
#[derive(Debug, Clone, Copy)]
pub struct Weight {
    name: &'static str,
    default: f32,
    about: &'static str,
    parent: Option<&'static str>,
}

impl Weight {
    /// `about` describes it in `greenroom list roles`.
    pub const fn new(name: &'static str, default: f32, about: &'static str) -> Self {
        Self { name, default, about, parent: None }
    }

    /// Puts it under another weight, which multiplies it. That one must come later in the model.
    pub const fn under(self, parent: &'static str) -> Self {
        Self { parent: Some(parent), ..self }
    }
}

/// One agent's weights. Its methods panic on a name that the model lacks.
pub struct Weights<M: Model> {
    own: Vec<f32>,
    model: PhantomData<M>,
}

/// The option that was taken. It prints as the reason: `attack 0.7 × 0.85 + team 0.3 × 1`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Choice<T> {
    /// The option.
    pub option: T,
    /// Each feature that counted, with its weight and its value.
    pub terms: Vec<(&'static str, f32, f32)>,
}

impl<M: Model> Weights<M> {
    /// The defaults with one of the model's presets, if it has that one.
    pub fn preset(name: &str) -> Option<Self> {
        let ((_, changes), mut weights) = (M::PRESETS.iter().find(|(own, _)| *own == name)?, Self::default());
        changes.iter().for_each(|&(name, value)| weights.set(name, value));
        Some(weights)
    }

    #[track_caller]
    fn place(name: &str, from: usize) -> usize {
        let place = M::WEIGHTS[from..].iter().position(|weight| weight.name == name);
        from + place.unwrap_or_else(|| {
            panic!("the model has no weight `{name}`, or has it before one that is under it")
        })
    }

    /// A weight as it was set.
    #[track_caller]
    pub fn get(&self, name: &str) -> f32 {
        self.own[Self::place(name, 0)]
    }

    /// Changes a weight, as an adapter does during a run.
    #[track_caller]
    pub fn set(&mut self, name: &str, value: f32) {
        self.own[Self::place(name, 0)] = value;
    }

    /// A weight times all that it is under.
    #[track_caller]
    pub fn effective(&self, name: &str) -> f32 {
        let parent = |&place: &usize| M::WEIGHTS[place].parent.map(|parent| Self::place(parent, place + 1));
        std::iter::successors(Some(Self::place(name, 0)), parent).map(|place| self.own[place]).product()
    }

    /// The sum of each feature's value times its weight.
    #[track_caller]
    pub fn worth(&self, features: &[(&'static str, f32)]) -> f32 {
        features
            .iter()
            .filter(|(_, value)| *value != 0.0)
            .map(|(name, value)| self.effective(name) * value)
            .sum()
    }

    /// The option of most worth, the first on a tie. An option of no worth is never taken.
    ///
    /// `held` says which is in force. That one counts `1 + inertia` times, so that an agent does not dither.
    #[track_caller]
    pub fn choose<T, F: AsRef<[(&'static str, f32)]>>(
        &self,
        options: impl IntoIterator<Item = (T, F)>,
        inertia: f32,
        held: impl Fn(&T) -> bool,
    ) -> Option<Choice<T>> {
        let mut best = (0.0, None);
        for (option, features) in options {
            let worth = self.worth(features.as_ref()) * if held(&option) { 1.0 + inertia } else { 1.0 };
            if worth > best.0 {
                best = (worth, Some((option, features)));
            }
        }
        let (option, features) = best.1?;
        let counted = features.as_ref().iter().filter(|(_, value)| *value != 0.0);
        Some(Choice {
            option,
            terms: counted.map(|&(name, value)| (name, self.effective(name), value)).collect(),
        })
    }
}

impl<M: Model> Default for Weights<M> {
    fn default() -> Self {
        Self { own: M::WEIGHTS.iter().map(|weight| weight.default).collect(), model: PhantomData }
    }
}

impl<M: Model> Clone for Weights<M> {
    fn clone(&self) -> Self {
        Self { own: self.own.clone(), model: PhantomData }
    }
}

impl<M: Model> fmt::Debug for Weights<M> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_map().entries(M::WEIGHTS.iter().map(|weight| weight.name).zip(&self.own)).finish()
    }
}

impl<T> fmt::Display for Choice<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let brief = |number: f32| (number * 100.0).round() / 100.0;
        self.terms.iter().zip(0..).try_for_each(|(&(name, weight, value), place)| {
            write!(
                formatter,
                "{}{name} {} × {}",
                if place == 0 { "" } else { " + " },
                brief(weight),
                brief(value)
            )
        })
    }
}

/// Keeps a match even: it lowers one weight as the agent's side pulls ahead, to nothing at a lead of `margin`.
#[derive(Debug, Clone, Copy)]
pub struct KeepEven {
    weight: &'static str,
    full: f32,
    margin: f32,
}

impl KeepEven {
    /// An adapter of this weight, which is at its full value now.
    #[track_caller]
    pub fn new<M: Model>(weights: &Weights<M>, weight: &'static str, margin: f32) -> Self {
        Self { weight, full: weights.get(weight), margin }
    }

    /// Call it before each choice. In a free-for-all, a player who is alone in front counts as `margin` ahead.
    pub fn adapt<M: Model>(&self, weights: &mut Weights<M>, percept: &Percept) {
        let Some(body) = percept.body else { return };
        let lead = match (percept.scores.best, body.side.opponent()) {
            (Some(best), _) if best.player == body.id => self.margin,
            (_, Some(foe)) => percept.scores.of(body.side) as f32 - percept.scores.of(foe) as f32,
            (_, None) => 0.0,
        };
        weights.set(self.weight, self.full * (1.0 - lead / self.margin).clamp(0.0, 1.0));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    struct Beast;

    impl Model for Beast {
        const WEIGHTS: &'static [Weight] = &[
            Weight::new("fight", 0.9, "").under("temper"),
            Weight::new("flee", 0.1, ""),
            Weight::new("temper", 1.0, "").under("vigour"),
            Weight::new("vigour", 1.0, ""),
        ];
        const PRESETS: &'static [(&'static str, &'static [(&'static str, f32)])] =
            &[("hare", &[("flee", 2.0), ("temper", 0.5)])];
    }

    const OPTIONS: [(&str, [(&str, f32); 2]); 2] =
        [("bite", [("fight", 1.0), ("flee", 0.0)]), ("run", [("fight", 0.2), ("flee", 0.8)])];

    fn choice(keys: Value, held: &str) -> Option<String> {
        let weights: Weights<Beast> = serde_json::from_value(keys).unwrap();
        weights
            .choose(OPTIONS, 0.1, |option| *option == held)
            .map(|choice| format!("{}: {choice}", choice.option))
    }

    #[test]
    fn weights_decide_and_inertia_settles_a_near_tie() {
        assert_eq!(choice(json!({}), "").unwrap(), "bite: fight 0.9 × 1");
        let torn = json!({ "fight": 0.5, "flee": 0.55 });
        assert_eq!(choice(torn.clone(), "").unwrap(), "run: fight 0.5 × 0.2 + flee 0.55 × 0.8");
        assert_eq!(choice(torn, "bite").unwrap(), "bite: fight 0.5 × 1");
        assert_eq!(choice(json!({ "vigour": 0, "flee": 0 }), "bite"), None);
    }

    #[test]
    fn parents_multiply_and_a_key_overrules_a_preset_wherever_it_stands() {
        assert_eq!(choice(json!({ "temper": 2, "vigour": 3 }), "").unwrap(), "bite: fight 5.4 × 1");
        assert_eq!(
            choice(json!({ "flee": 1, "preset": "hare" }), "").unwrap(),
            "run: fight 0.45 × 0.2 + flee 1 × 0.8"
        );
    }
}
