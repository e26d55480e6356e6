//! What a chart draws, read back from its SVG.

use super::*;
use crate::stats::{Range, Sample, Student};

/// Draws one sample's mean on an axis from -100% to 200%, and gives the percentages at which its whisker ends.
fn whisker_ends(values: &[f64], range: Range) -> [f64; 2] {
    let mut sample = Sample::default();
    for &value in values {
        sample.add(value);
    }
    let estimates = vec![sample.estimate_in(range, &mut Student::default())];
    let chart = Chart {
        title: String::new(),
        subtitle: String::new(),
        x_label: "reporters".into(),
        y_label: "coverage".into(),
        legend: String::new(),
        kind: Kind::Line,
        percent: true,
        y: Scale::exactly(-1.0, 2.0),
        along: vec![("1".into(), Some(1.0))],
        series: vec![Series { label: String::new(), style: 0, estimates, fit: None }],
    };
    let svg = chart.draw().into_string();
    let (before, after) = svg.split_once("m-3 0h6m-3 0V").unwrap();
    let (_, low_y) = before.rsplit_once(' ').unwrap();
    let (high_y, _) = after.split_once('m').unwrap();
    let top = TOP_MARGIN + PLOT_GAP;
    [low_y, high_y].map(|y| (200.0 - 300.0 * (y.parse::<f64>().unwrap() - top) / PLOT_HEIGHT).round())
}

#[test]
fn the_whiskers_of_a_share_stop_at_0_and_100_percent() {
    assert_eq!(whisker_ends(&[0.7, 0.9, 1.0], Range::Any), [49.0, 125.0]);
    assert_eq!(whisker_ends(&[0.7, 0.9, 1.0], Range::Share), [49.0, 100.0]);
    assert_eq!(whisker_ends(&[0.3, 0.1, 0.0], Range::Share), [0.0, 51.0]);
    assert_eq!(whisker_ends(&[1.0; 6], Range::Binary), [61.0, 100.0]);
    assert_eq!(whisker_ends(&[0.0; 6], Range::Binary), [0.0, 39.0]);
}

#[test]
fn the_whiskers_of_net_coverage_may_go_below_0_but_not_past_100_percent() {
    assert_eq!(whisker_ends(&[0.1, 0.5, 0.9], Range::AtMostOne), [-49.0, 100.0]);
}
