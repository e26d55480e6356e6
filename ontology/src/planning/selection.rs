//! Selecting from short lists of numbers, which is where the search spends most of its time.
//!
//! These functions are written to compile without branches on the values, which a processor cannot predict.

/// The `n`th least of the values, counting from 1. It is infinite if there are too few. `least` is room to work in.
pub(super) fn nth_least(values: &[f64], n: usize, least: &mut Vec<f64>) -> f64 {
    least.clear();
    least.resize(n, f64::INFINITY);
    for &value in values {
        let mut carried = value;
        for slot in least.iter_mut() {
            let held = *slot;
            *slot = if carried < held { carried } else { held };
            carried = if held > carried { held } else { carried };
        }
    }
    least.last().copied().unwrap_or(f64::NEG_INFINITY)
}

/// The index of the first of the greatest values.
pub(super) fn index_of_greatest(values: &[f64]) -> usize {
    let mut greatest = f64::NEG_INFINITY;
    let mut found = 0;
    for (index, &value) in values.iter().enumerate() {
        found = std::hint::select_unpredictable(value > greatest, index, found);
        greatest = if value > greatest { value } else { greatest };
    }
    found
}
