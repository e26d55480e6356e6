//! `greenroom weigh`: the files that it reads, and its accuracy on real labels.

use std::collections::BTreeMap;
use std::path::Path;

use crate::desk::Desk;
use crate::manual::blocks;

const LABEL_SETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/data/crowd");
/// The mean accuracy of the best method in Li, Rubinstein and Cohn's `truth-inference-at-scale`, on our nine sets.
const BEST_PUBLISHED_ACCURACY: f64 = 0.812;
/// An answer with at least this confidence counts as sure.
const SURE: f64 = 0.99;

#[test]
fn weigh_reads_a_file_as_spreadsheets_save_it_and_names_what_is_wrong() {
    let desk = Desk::new();
    let file = &blocks("incidents", "csv")[0];
    let clean = desk.write("r.csv", file).json("weigh r.csv");
    assert_eq!(clean["subjects"]["mill-street"]["claim"], "fire");
    assert_eq!(clean["subjects"]["high-street"]["claim"], "nothing");
    assert!(clean["sources"]["ada"]["accuracy"].as_f64() > clean["sources"]["cy"]["accuracy"].as_f64());
    let saved = format!(
        "\u{feff}Our reports\r\n{}",
        file.replace(',', ";").replace('\n', "\r\n").replace("claim", "Claim")
    );
    assert_eq!(desk.write("r.csv", saved).json("weigh r.csv"), clean);
    assert_eq!(desk.write("r.csv", file.repeat(2)).json("weigh r.csv"), clean);

    desk.write("r.csv", file.replace("claim", "label")).refuses("weigh r.csv", &["`claim`"]);
    desk.write("r.csv", format!("{file}quay,ada,\n")).refuses("weigh r.csv", &["r.csv:7", "no `claim`"]);
    desk.write("r.csv", format!("{file}quay,ada,Fire\n")).refuses("weigh r.csv", &["`Fire`", "`fire`"]);
}

/// What `weigh` and a majority make of one subject whose truth is known.
struct Answer {
    is_right: bool,
    confidence: f64,
    /// The chance that a majority is right, if it breaks ties at random.
    majority_is_right: f64,
}

/// Weighs the `reports.csv` in a folder, and marks the answers against its `truth.csv`.
fn mark(folder: &Path) -> Vec<Answer> {
    let desk = Desk::new();
    for file in ["reports.csv", "truth.csv"] {
        desk.write(file, std::fs::read(folder.join(file)).unwrap());
    }
    let weighed = desk.json("weigh reports.csv");
    let mut votes: BTreeMap<String, BTreeMap<String, usize>> = BTreeMap::new();
    for report in desk.rows("reports.csv") {
        let claims = votes.entry(report["subject"].clone()).or_default();
        *claims.entry(report["claim"].clone()).or_default() += 1;
    }

    let mut answers = Vec::new();
    for row in desk.rows("truth.csv") {
        let found = &weighed["subjects"][&row["subject"]];
        let claims = &votes[&row["subject"]];
        let most = claims.values().max();
        let leaders = claims.values().filter(|&count| Some(count) == most).count();
        let truth_leads = claims.get(&row["truth"]) == most;
        answers.push(Answer {
            is_right: found["claim"] == *row["truth"],
            confidence: found["confidence"].as_f64().unwrap(),
            majority_is_right: f64::from(truth_leads) / leaders as f64,
        });
    }
    answers
}

/// With `--nocapture`, this prints the figures of `docs/results.md`. Each set counts the same in a mean.
#[test]
#[ignore = "reads outside data"]
fn weigh_is_as_accurate_as_the_best_published_method() {
    let entries = Path::new(LABEL_SETS).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let sets: Vec<Vec<Answer>> = entries.filter(|path| path.is_dir()).map(|folder| mark(&folder)).collect();
    let mean = |figure: fn(&Answer) -> f64| {
        let of_set = |answers: &Vec<Answer>| answers.iter().map(figure).sum::<f64>() / answers.len() as f64;
        sets.iter().map(of_set).sum::<f64>() / sets.len() as f64
    };
    let accuracy = mean(|answer| f64::from(answer.is_right));
    let majority = mean(|answer| answer.majority_is_right);
    let confidence = mean(|answer| answer.confidence);
    let sure: Vec<&Answer> = sets.iter().flatten().filter(|answer| answer.confidence >= SURE).collect();
    let wrong = sure.iter().filter(|answer| !answer.is_right).count();
    println!("accuracy {accuracy:.3}, majority vote {majority:.3}, mean confidence {confidence:.2}");
    println!("wrong: {wrong} of the {} answers with a confidence of {SURE} or more", sure.len());

    assert_eq!(sets.len(), 9);
    assert!(accuracy >= BEST_PUBLISHED_ACCURACY, "{accuracy}");
}
