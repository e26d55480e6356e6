//! An editor's [`weighing`](greenroom_agents::editor::weighing), on a CSV file of who claims what of each subject.

use std::collections::BTreeSet;
use std::path::Path;

use greenroom_agents::editor::weighing::{Ballot, Model, Vote};
use greenroom_config::files;
use greenroom_config::spreadsheet::{Label, Labels, Spreadsheet};
use greenroom_world::Problem;
use indexmap::{IndexMap, IndexSet};

/// With up to this many different claims in a file, any may be the truth of any subject. With more, as where claims
/// are names or numbers, only those that were made of the subject may.
const MAX_SHARED_CLAIMS: usize = 20;
/// The work for a subject is its votes times its candidate truths, which this bounds.
const MAX_CLAIMS_PER_SUBJECT: usize = 200;
/// Real sources err together, on the subjects that are hard, and the reports alone do not show how far. This makes the
/// confidence about right on public sets of crowd labels.
const ERROR_CORRELATION: f64 = 0.3;

/// What is believed of each subject and source, in the order of the file.
pub struct Weighed {
    /// Each subject's likeliest claim.
    pub subjects: Vec<Conclusion>,
    /// Each source's record.
    pub sources: Vec<Source>,
}

/// What is most likely true of a subject.
pub struct Conclusion {
    /// The subject.
    pub subject: Label,
    /// The claim.
    pub claim: Label,
    /// The probability that the claim is true.
    pub confidence: f64,
}

/// How far a source can be trusted.
pub struct Source {
    /// Its name.
    pub name: Label,
    /// How many reports it made, without repeats.
    pub reports: usize,
    /// The probability that a claim of its is right.
    pub accuracy: f64,
}

/// The rows of a file, with indices for its sources and claims.
#[derive(Default)]
struct Reports {
    /// A set, so that a row which the file repeats counts once.
    by_subject: IndexMap<Label, BTreeSet<Vote>>,
    sources: IndexSet<Label>,
    claims: IndexSet<Label>,
}

/// Reads a file with the columns `subject`, `source` and `claim`, and weighs its reports.
pub fn weigh(path: &Path) -> Result<Weighed, Problem> {
    let sheet = Spreadsheet::with_headings(path.display(), files::read_text(path)?, ["subject", "source"])?;
    let Reports { by_subject, sources, claims } = read(&sheet)?;
    let mut ballots = Vec::new();
    let mut reports_by_source = vec![0; sources.len()];
    for (subject, votes) in &by_subject {
        let mut candidates: BTreeSet<usize> = votes.iter().map(|vote| vote.claim).collect();
        if candidates.len() > MAX_CLAIMS_PER_SUBJECT {
            let problem =
                sheet.problem(format!("`{subject}` has more than {MAX_CLAIMS_PER_SUBJECT} different claims"));
            return Err(problem.help("claims are compared as text, so round numbers and group like answers"));
        }
        if claims.len() <= MAX_SHARED_CLAIMS {
            candidates.extend(0..claims.len());
        }
        for vote in votes {
            reports_by_source[vote.source] += 1;
        }
        ballots.push(Ballot::by_majority(votes.iter().copied().collect(), candidates));
    }
    let model = Model::fit(&mut ballots, claims.len());

    let mut weighed = Weighed { subjects: Vec::new(), sources: Vec::new() };
    for (subject, ballot) in by_subject.into_keys().zip(&mut ballots) {
        model.infer_correlated(ballot, ERROR_CORRELATION);
        if let Some((claim, confidence)) = ballot.best() {
            weighed.subjects.push(Conclusion { subject, claim: claims[claim].clone(), confidence });
        }
    }
    for (index, (name, reports)) in sources.into_iter().zip(reports_by_source).enumerate() {
        weighed.sources.push(Source { name, reports, accuracy: model.accuracy(index) });
    }
    Ok(weighed)
}

fn read(sheet: &Spreadsheet) -> Result<Reports, Problem> {
    let columns = [sheet.column("subject")?, sheet.column("source")?, sheet.column("claim")?];
    let mut labels: [Labels; 3] = Default::default();
    let mut reports = Reports::default();
    let mut rows = sheet.rows();
    while let Some(row) = rows.next_row()? {
        row.check_width()?;
        let subject = labels[0].read(&row, columns[0])?;
        let (source, _) = reports.sources.insert_full(labels[1].read(&row, columns[1])?);
        let (claim, _) = reports.claims.insert_full(labels[2].read(&row, columns[2])?);
        reports.by_subject.entry(subject).or_default().insert(Vote { source, claim });
    }
    Ok(reports)
}
