//! Utility-based choice: an agent takes the option with the greatest weighted sum of features.
//!
//! The weights are what makes one agent's play unlike another's. This follows Machado et al.,
//! "Characterizing and Modeling Agents in Digital Games", section 3.

mod config;

use std::fmt;
use std::marker::PhantomData;

use greenroom_world::Percept;

/// The weights that a kind of agent has. Put a [`Weights`] of it in a role's config, and a society file can
/// then set them, take a preset, and vary them between agents.
pub trait Model: Send + Sync + 'static {
    /// Each feature's weight, and each parent weight, which multiplies those that are under it.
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

    /// Puts this weight under a parent, which multiplies it. The parent must come later in the model.
    pub const fn under(self, parent: &'static str) -> Self {
        Self { parent: Some(parent), ..self }
    }
}

/// One agent's weights. Its methods panic on a name that the model lacks.
pub struct Weights<M: Model> {
    /// One value for each of the model's weights, in the same order.
    values: Vec<f32>,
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
    /// The defaults as changed by one of the model's presets, or `None` if it has no preset of this name.
    pub fn preset(name: &str) -> Option<Self> {
        let (_, changes) = M::PRESETS.iter().find(|(preset, _)| *preset == name)?;
        let mut weights = Self::default();
        for &(weight, value) in *changes {
            weights.set(weight, value);
        }
        Some(weights)
    }

    /// The index of a weight in the model, searching from the index `start`.
    #[track_caller]
    fn index_of(name: &str, start: usize) -> usize {
        let offset = M::WEIGHTS[start..].iter().position(|weight| weight.name == name);
        let offset = offset.unwrap_or_else(|| {
            panic!("the model has no weight `{name}`, or has it before one that is under it")
        });
        start + offset
    }

    /// A weight as it was set.
    #[track_caller]
    pub fn get(&self, name: &str) -> f32 {
        self.values[Self::index_of(name, 0)]
    }

    /// Changes a weight, as an adapter does during a run.
    #[track_caller]
    pub fn set(&mut self, name: &str, value: f32) {
        self.values[Self::index_of(name, 0)] = value;
    }

    /// A weight multiplied by its parent, by that weight's parent, and so on.
    #[track_caller]
    pub fn effective(&self, name: &str) -> f32 {
        let mut index = Self::index_of(name, 0);
        let mut product = self.values[index];
        // A parent is looked for only after its child, which rules out a cycle.
        while let Some(parent) = M::WEIGHTS[index].parent {
            index = Self::index_of(parent, index + 1);
            product *= self.values[index];
        }
        product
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
    /// `held` says whether an option is the agent's current one. That option's worth is multiplied by
    /// `1 + inertia`, so that the agent does not dither.
    #[track_caller]
    pub fn choose<T, F: AsRef<[(&'static str, f32)]>>(
        &self,
        options: impl IntoIterator<Item = (T, F)>,
        inertia: f32,
        held: impl Fn(&T) -> bool,
    ) -> Option<Choice<T>> {
        let mut best = None;
        let mut best_worth = 0.0;
        for (option, features) in options {
            let mut worth = self.worth(features.as_ref());
            if held(&option) {
                worth *= 1.0 + inertia;
            }
            if worth > best_worth {
                best_worth = worth;
                best = Some((option, features));
            }
        }
        let (option, features) = best?;
        let counted = features.as_ref().iter().filter(|(_, value)| *value != 0.0);
        let terms = counted.map(|&(name, value)| (name, self.effective(name), value)).collect();
        Some(Choice { option, terms })
    }
}

impl<M: Model> Default for Weights<M> {
    fn default() -> Self {
        Self { values: M::WEIGHTS.iter().map(|weight| weight.default).collect(), model: PhantomData }
    }
}

impl<M: Model> Clone for Weights<M> {
    fn clone(&self) -> Self {
        Self { values: self.values.clone(), model: PhantomData }
    }
}

impl<M: Model> fmt::Debug for Weights<M> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_map().entries(M::WEIGHTS.iter().map(|weight| weight.name).zip(&self.values)).finish()
    }
}

impl<T> fmt::Display for Choice<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let to_two_decimals = |number: f32| (number * 100.0).round() / 100.0;
        for (index, &(name, weight, value)) in self.terms.iter().enumerate() {
            if index > 0 {
                formatter.write_str(" + ")?;
            }
            write!(formatter, "{name} {} × {}", to_two_decimals(weight), to_two_decimals(value))?;
        }
        Ok(())
    }
}

/// Dynamic difficulty adjustment, which keeps a match even. It lowers one weight linearly as the agent's side
/// pulls ahead, to 0 at a lead of `margin`.
#[derive(Debug, Clone, Copy)]
pub struct KeepEven {
    weight: &'static str,
    full_value: f32,
    margin: f32,
}

impl KeepEven {
    /// An adapter of the named weight, whose present value is taken as its full value.
    #[track_caller]
    pub fn new<M: Model>(weights: &Weights<M>, weight: &'static str, margin: f32) -> Self {
        Self { weight, full_value: weights.get(weight), margin }
    }

    /// Sets the weight for the present score. Call this before each choice.
    ///
    /// In a free-for-all, a player who is alone in front counts as `margin` ahead.
    pub fn adapt<M: Model>(&self, weights: &mut Weights<M>, percept: &Percept) {
        let Some(body) = percept.body else { return };
        let scores = &percept.scores;
        let lead = match scores.best {
            Some(best) if best.player == body.id => self.margin,
            _ if scores.sides().contains(&body.side) => scores.lead_of(body.side) as f32,
            _ => 0.0,
        };
        weights.set(self.weight, self.full_value * (1.0 - lead / self.margin).clamp(0.0, 1.0));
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

    /// The option that these weights choose and the reason, when `held` is the current option.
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
