//! The statistics, checked against SciPy's and NIST's values.

use super::binary::{Pairs, wilson};
use super::student::two_sided_p;
use super::*;

fn sample(values: &[f64]) -> Sample {
    let mut sample = Sample::default();
    for &value in values {
        sample.add(value);
    }
    sample
}

fn fit(points: &[(f64, f64)]) -> Fit {
    let mut regression = Regression::default();
    for &(x, y) in points {
        regression.add(x, y);
    }
    regression.fit(&mut Student::default())
}

#[track_caller]
fn assert_close(value: Option<f64>, expected: f64, tolerance: f64) {
    assert!((value.unwrap() / expected - 1.0).abs() < tolerance, "{value:?} is not {expected}");
}

/// The expected values are SciPy's. The Python tests compare whole studies with it.
#[test]
fn students_t_is_right_from_one_degree_of_freedom_to_the_most_seeds() {
    for (freedom, critical, chances) in [
        (
            1,
            12.706204736174694,
            [0.9999993633519304, 0.6111997755715705, 0.3304986810771358, 0.07044657495455456],
        ),
        (
            5,
            2.5705818356363146,
            [0.9999992407866204, 0.5151489483148164, 0.1405223589885424, 2.8267997424389707e-4],
        ),
        (
            49,
            2.0095752371292392,
            [0.9999992061756307, 0.4872375895498387, 0.08637845637956255, 5.89568833583773e-12],
        ),
        (
            9_999,
            1.960201263621357,
            [0.9999992021353881, 0.48394358980862173, 0.08014898575463572, 2.667887630944203e-19],
        ),
        (
            99_999,
            1.9599877077718442,
            [0.9999992021174339, 0.48392893286360633, 0.08012138064806401, 2.295409390361918e-19],
        ),
    ] {
        assert_close(Some(Student::default().critical(freedom)), critical, 1e-9);
        for (t, chance) in [1e-6, -0.7, 1.75, 9.0].into_iter().zip(chances) {
            assert_close(two_sided_p(t, freedom as f64), chance, 1e-9);
        }
    }
}

#[test]
fn a_large_mean_costs_the_spread_no_digits() {
    let estimate = sample(&[1e9 + 1.0, 1e9 + 2.0, 1e9 + 3.0]).estimate(&mut Student::default());
    assert_eq!((estimate.mean, estimate.sd), (Some(1e9 + 2.0), Some(1.0)));
}

#[test]
fn what_cannot_be_worked_out_is_absent() {
    let estimate = |values: &[f64]| sample(values).estimate(&mut Student::default());
    assert_eq!(estimate(&[]), Estimate::default());
    assert_eq!(estimate(&[2.0]), Estimate { n: 1, mean: Some(2.0), ..Estimate::default() });
    assert_eq!(estimate(&[0.1; 3]).interval(), Some((0.1, 0.1)));
    assert_eq!(estimate(&[1e300, -1e300]).interval(), None);

    let mut shifted = Sample::default();
    for value in [0.3, 7.7, 100.1] {
        shifted.add_difference(value + 0.1, value);
    }
    for pairs in [sample(&[]), sample(&[1.0]), sample(&[0.0, 0.0]), shifted] {
        assert_eq!((pairs.test().p, pairs.test().effect_size), (None, None));
    }

    assert_eq!(fit(&[(1.0, 2.0), (1.0, 3.0), (1.0, 5.0)]).slope, None);
    let two_points = fit(&[(1.0, 2.0), (2.0, 5.0)]);
    let flat = fit(&[(1.0, 2.0), (2.0, 2.0), (3.0, 2.0)]);
    assert_eq!((two_points.slope, two_points.slope_se), (Some(3.0), None));
    assert_eq!((flat.slope, flat.p, flat.r_squared), (Some(0.0), None, None));
}

/// The expected values are those of SciPy's `binomtest`.
#[test]
fn outcomes_of_0_or_1_get_wilsons_interval_and_mcnemars_exact_test() {
    let none = sample(&[0.0; 6]).estimate_in(Range::Binary, &mut Student::default());
    assert_eq!(none.ci_low, Some(0.0));
    assert_close(none.ci_high, 0.3903342879021653, 1e-12);
    let (low, high) = wilson(1, 6);
    assert_close(Some(low), 0.03005336974830669, 1e-12);
    assert_close(Some(high), 0.5635028221864702, 1e-12);
    assert_eq!(wilson(6, 6).1, 1.0);

    for (gains, losses, p) in
        [(0, 0, 1.0), (3, 3, 1.0), (6, 0, 0.03125), (1, 7, 0.0703125), (49_700, 50_300, 0.058197353110190364)]
    {
        assert_close(Some(Pairs { n: 100_000, gains, losses }.mcnemar()), p, 1e-8);
    }
}

/// With no pair that disagrees, or only gains, Tango's bounds have a closed form in z² / (n + z²).
#[test]
fn a_paired_difference_of_0_or_1_has_an_interval_even_without_variance() {
    let half_width = 0.3903342879021653;
    let (low, high) = Pairs { n: 6, gains: 0, losses: 0 }.tango();
    assert_close(Some(low), -half_width, 1e-9);
    assert_close(Some(high), half_width, 1e-9);
    let (low, high) = Pairs { n: 6, gains: 6, losses: 0 }.tango();
    assert_close(Some(low), 1.0 - 2.0 * half_width, 1e-9);
    assert_eq!(high, 1.0);
}

#[test]
fn holm_steps_down_never_reorders_and_counts_only_real_tests() {
    let corrected = holm(&[Some(0.25), None, Some(0.0625), Some(0.078125), Some(0.75)]);
    assert_eq!(corrected, [Some(0.5), None, Some(0.25), Some(0.25), Some(0.75)]);
    assert_eq!(holm(&[Some(0.6), Some(0.7)]), [Some(1.0), Some(1.0)]);
}

#[test]
#[ignore = "reads outside data"]
fn regression_gives_nists_certified_values_for_norris() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/data/nist-strd/Norris.dat");
    let text = std::fs::read_to_string(path).unwrap();
    let numbers =
        |line: &str| line.split_whitespace().filter_map(|word| word.parse().ok()).collect::<Vec<f64>>();
    let certified = |label: &str| {
        let lines = text.lines().filter(|line| line.trim_start().starts_with(label));
        lines.map(numbers).find(|numbers| !numbers.is_empty()).unwrap()
    };
    let points: Vec<_> = text.lines().skip(60).take(36).map(numbers).map(|pair| (pair[1], pair[0])).collect();
    let fit = fit(&points);
    for (value, expected) in [
        (fit.intercept, certified("B0")[0]),
        (fit.intercept_se, certified("B0")[1]),
        (fit.slope, certified("B1")[0]),
        (fit.slope_se, certified("B1")[1]),
        (fit.residual_sd, certified("Standard Deviation")[0]),
        (fit.r_squared, certified("R-Squared")[0]),
    ] {
        assert_close(value, expected, 1e-11);
    }
}
