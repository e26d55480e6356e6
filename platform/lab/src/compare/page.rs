//! A comparison's `report.html`, and each of its plots as a file.

use std::path::Path;

use greenroom_charts::chart::{Chart, Kind, Series};
use greenroom_charts::page::document;
use greenroom_charts::scale::Scale;
use greenroom_charts::stats::Estimate;
use greenroom_config::Error;
use greenroom_engine::records::Folder;
use maud::html;

use super::series::rooted;
use super::{Finding, Line};

/// The means as they are, and then straightened, with their lines.
fn charts(finding: &Finding) -> [Chart; 2] {
    [false, true].map(|is_straight| {
        let series = |(style, line): (usize, &Line)| {
            let root = if is_straight { finding.root } else { 1 };
            let estimates = line.plotted_means.iter().map(|mean| Estimate {
                n: 1,
                mean: mean.map(|mean| rooted(mean, root)),
                ..Estimate::default()
            });
            Series {
                label: line.agent.clone(),
                style,
                estimates: estimates.collect(),
                fit: line.intercept.zip(line.slope).filter(|_| is_straight),
            }
        };
        let series: Vec<Series> = finding.lines.iter().enumerate().map(series).collect();
        Chart {
            title: finding.title(),
            subtitle: if is_straight { "Straightened, with fitted lines" } else { "The mean over matches" }
                .into(),
            x_label: "time".into(),
            y_label: if is_straight { finding.transform() } else { finding.indicator.clone() },
            legend: String::new(),
            kind: Kind::Scatter,
            percent: false,
            y: Scale::around(
                series.iter().flat_map(|one| &one.estimates).filter_map(|estimate| estimate.mean),
            ),
            along: finding.plotted_times.iter().map(|time| (time.to_string(), Some(*time))).collect(),
            series,
        }
    })
}

pub fn write(findings: &[Finding], folder: &Path) -> Result<(), Error> {
    let (folder, plots): (_, Vec<_>) = (
        Folder::claim(folder)?,
        findings.iter().map(|finding| charts(finding).map(|chart| chart.draw())).collect(),
    );
    for (pair, number) in plots.iter().zip(1..) {
        pair.iter()
            .zip('a'..)
            .try_for_each(|(plot, letter)| folder.write(&format!("figure-{number}{letter}.svg"), &plot.0))?;
    }
    let body = html! {
        header { h1 { "Who has the stronger preference?" } }
        @for (finding, pair) in findings.iter().zip(&plots) {
            section {
                h2 { (finding.title()) }
                ul { @for verdict in finding.verdicts() { li { (verdict) } } }
                @for plot in pair { (plot) }
            }
        }
    };
    folder.write("report.html", &document("Preferences", &body))
}
