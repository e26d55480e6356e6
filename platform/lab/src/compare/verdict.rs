//! Putting the result for each pair of agents into words.

use greenroom_charts::numbers::chance;

use super::difference::Difference;
use super::finding::Finding;
use super::pair_test::Gap;
use super::selection::{LeftOut, MIN_MATCHES, Reason};
use super::series::root_in_words;

impl Finding {
    /// For each pair of agents, which has the stronger preference, and which matches were left out.
    pub fn verdicts(&self) -> impl Iterator<Item = String> {
        self.differences.iter().map(|difference| self.conclusion(difference) + omissions(difference).as_str())
    }

    fn conclusion(&self, difference: &Difference) -> String {
        let [one, other] = &difference.agents;
        if let Some(reason) = self.why_no_test(difference) {
            return format!("{one} and {other}: no test can be made, as {reason}");
        }
        let details = self.details(difference);
        if let Some(conflict) = &difference.conflict {
            let shorter: Vec<String> = conflict.shorter.iter().map(match_list).collect();
            let [from, to] = conflict.tested;
            return format!(
                "{one} and {other}: no verdict, as the result ({details}) is reversed from {from} to {to}, \
                 without the shorter matches: {}",
                shorter.join("; ")
            );
        }
        match &difference.stronger {
            Some(stronger) => {
                let weaker = if stronger == one { other } else { one };
                format!("{stronger} has a stronger preference than {weaker} ({details})")
            }
            None => format!("{one} and {other} cannot be told apart ({details})"),
        }
    }

    fn why_no_test(&self, difference: &Difference) -> Option<String> {
        let test = &difference.test;
        let mut lines = self.lines.iter().filter(|line| difference.agents.contains(&line.agent));
        if let Some(empty) = lines.find(|line| !line.has_values) {
            return Some(format!("{} has no values", empty.agent));
        }
        if test.matches.iter().any(|&count| count < MIN_MATCHES) {
            return Some("it takes two or more matches of each, with two or more times in common".to_owned());
        }
        if test.level.p.is_none() && test.slope.p.is_none() {
            return Some("the difference is the same in every match and so has no scatter".to_owned());
        }
        None
    }

    /// The p-values, and the pair's times and root where those are not the whole finding's.
    fn details(&self, difference: &Difference) -> String {
        let test = &difference.test;
        let p_of = |gap: &Gap| gap.p.map_or("unknown for lack of scatter".to_owned(), chance);
        let mut details = vec![format!("p of level {}, of slope {}", p_of(&test.level), p_of(&test.slope))];
        if let Some([from, to]) = test.tested
            && [from, to] != self.period
        {
            details.push(format!("tested from {from} to {to}"));
        }
        if test.root != self.root {
            details.push(format!("fitted to the {}", root_in_words(test.root, &self.indicator)));
        }
        details.join("; ")
    }
}

/// A further sentence for each reason for which matches were left out.
fn omissions(difference: &Difference) -> String {
    let mut text = String::new();
    for (reason, wording) in [(Reason::Short, "too short"), (Reason::Unpaired, "unpaired")] {
        let lists: Vec<String> =
            difference.left_out.iter().filter(|list| list.reason == reason).map(match_list).collect();
        if !lists.is_empty() {
            text.push_str(&format!(". Left out as {wording}: {}", lists.join("; ")));
        }
    }
    text
}

/// Names an agent's matches, as in "Ada's matches `3`, `7`".
fn match_list(list: &LeftOut) -> String {
    let noun = if list.count == 1 { "match" } else { "matches" };
    let named = format!("{}'s {noun} {}", list.agent, list.matches.join(", "));
    match list.count - list.matches.len() {
        0 => named,
        unnamed => format!("{named} and {unnamed} more"),
    }
}
