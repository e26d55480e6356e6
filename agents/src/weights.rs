//! Choosing by a weighted sum of features: Machado et al., "Characterizing and Modeling Agents in Digital
//! Games", section 3.

/// The worth of an option: the sum of each feature's value times its weight.
pub fn worth<const N: usize>(weights: &[f32; N], features: &[f32; N]) -> f32 {
    weights.iter().zip(features).map(|(weight, feature)| weight * feature).sum()
}

/// The option of most worth, the first on a tie. An option of no worth is never taken.
///
/// `held` says which is in force. That one counts `1 + inertia` times, so that an agent does not dither.
pub fn choose<T, const N: usize>(
    weights: &[f32; N],
    options: impl IntoIterator<Item = (T, [f32; N])>,
    inertia: f32,
    held: impl Fn(&T) -> bool,
) -> Option<T> {
    let mut best = (0.0, None);
    for (option, features) in options {
        let worth = worth(weights, &features) * if held(&option) { 1.0 + inertia } else { 1.0 };
        if worth > best.0 {
            best = (worth, Some(option));
        }
    }
    best.1
}

#[cfg(test)]
mod tests {
    use super::*;

    const OPTIONS: [(&str, [f32; 2]); 2] = [("fight", [1.0, 0.0]), ("flee", [0.2, 0.8])];

    #[test]
    fn weights_decide_and_inertia_settles_a_near_tie() {
        assert_eq!(choose(&[0.9, 0.1], OPTIONS, 0.0, |_| false), Some("fight"));
        assert_eq!(choose(&[0.5, 0.55], OPTIONS, 0.0, |_| false), Some("flee"));
        assert_eq!(choose(&[0.5, 0.55], OPTIONS, 0.1, |option| *option == "fight"), Some("fight"));
        assert_eq!(choose(&[0.0, 0.0], OPTIONS, 0.1, |_| true), None);
    }
}
