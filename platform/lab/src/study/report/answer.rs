//! A sentence or two for each of a study's first outcomes, which say what the tables and figures come to.

use greenroom_charts::numbers::{count, give_or_take, with_interval};
use greenroom_charts::stats::Estimate;

use crate::study::Findings;

const MAX_OUTCOMES: usize = 4;
/// So many of the conditions that differ from the baseline are named, the largest difference first.
const MAX_NAMED: usize = 3;

/// The metric and the answer, for each of the first outcomes that has a value.
pub(super) fn answers<'a>(findings: &'a Findings) -> Vec<(&'a str, String)> {
    let mut answers = Vec::new();
    for metric in findings.outcomes.iter().take(MAX_OUTCOMES) {
        let is_sampled = findings.study.plan.grid.factors.iter().any(|factor| factor.is_sampled);
        let first = if is_sampled { slopes(findings, metric) } else { extremes(findings, metric) };
        if let Some(first) = first {
            let sentences: Vec<String> = [first].into_iter().chain(differences(findings, metric)).collect();
            answers.push((metric.as_str(), sentences.join(" ")));
        }
    }
    answers
}

fn condition_in_words(findings: &Findings, condition: usize) -> String {
    let grid = &findings.study.plan.grid;
    grid.in_words(condition, |factor| grid.factors[factor].levels.len() > 1)
}

/// Where the mean is highest and lowest.
fn extremes(findings: &Findings, metric: &str) -> Option<String> {
    let estimates = &findings.estimates[metric];
    let mut means: Vec<(f64, usize)> = Vec::new();
    for &condition in &findings.played {
        if let Some(mean) = estimates.of(condition).mean {
            means.push((mean, condition));
        }
    }
    let &(lowest_mean, lowest) = means.iter().min_by(|one, other| one.0.total_cmp(&other.0))?;
    let &(highest_mean, highest) = means.iter().max_by(|one, other| one.0.total_cmp(&other.0))?;
    let value = |condition| with_interval(&estimates.of(condition));
    Some(if means.len() == 1 {
        format!("The mean is {}.", value(lowest))
    } else if lowest_mean == highest_mean {
        format!("The mean is {} in every condition that has one.", value(lowest))
    } else {
        format!(
            "The mean is highest, {}, for {}; and lowest, {}, for {}.",
            value(highest),
            condition_in_words(findings, highest),
            value(lowest),
            condition_in_words(findings, lowest)
        )
    })
}

/// In a sample no two conditions are alike, so the answer is how the outcome moves with each key.
fn slopes(findings: &Findings, metric: &str) -> Option<String> {
    let grid = &findings.study.plan.grid;
    let trends = findings.trends.iter().filter(|trend| trend.metric == metric && trend.fit.slope.is_some());
    let mut phrases = Vec::new();
    for trend in trends.take(MAX_NAMED) {
        let slope = give_or_take(trend.fit.slope, trend.by_seed.by_seed_ci_high);
        let held = grid.in_words(trend.condition, |other| !grid.moves_with(trend.factor, other));
        let under = if held.is_empty() { held } else { format!(" ({held})") };
        phrases
            .push(format!("by {slope} for each unit of {}{under}", grid.factors[trend.factor].axis_label()));
    }
    if phrases.is_empty() { None } else { Some(format!("It changes {}.", phrases.join("; "))) }
}

/// Which conditions are shown to differ from the baseline. `None` if none was tested.
fn differences(findings: &Findings, metric: &str) -> Option<String> {
    let tested: Vec<_> = findings.comparisons_of(metric).iter().filter(|one| one.p_holm.is_some()).collect();
    let baseline = &tested.first()?.baseline;
    let comparisons = count(tested.len() as u64, "comparison");
    let mut found: Vec<_> = tested.iter().filter(|comparison| comparison.is_significant()).collect();
    if found.is_empty() {
        return Some(format!("No difference from {baseline} is significant, in {comparisons}."));
    }
    let size = |difference: &Estimate| difference.mean.unwrap_or(0.0).abs();
    found.sort_by(|one, other| size(&other.difference).total_cmp(&size(&one.difference)));
    let mut named = Vec::new();
    for comparison in found.iter().take(MAX_NAMED) {
        let condition = condition_in_words(findings, comparison.condition);
        named.push(format!("{} for {condition}", with_interval(&comparison.difference)));
    }
    let lead = if found.len() > MAX_NAMED { "The largest are" } else { "It is" };
    Some(format!(
        "The difference from {baseline} is significant in {} of {comparisons}. {lead} {}.",
        found.len(),
        named.join("; ")
    ))
}
