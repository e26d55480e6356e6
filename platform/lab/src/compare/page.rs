//! A comparison's `report.html`, and each of its plots as an SVG file.

use std::path::Path;

use greenroom_charts::chart::{Chart, Kind, Series};
use greenroom_charts::page::document;
use greenroom_charts::scale::Scale;
use greenroom_charts::stats::Estimate;
use greenroom_config::Error;
use greenroom_engine::records::Folder;
use maud::html;

use super::finding::{Finding, Line};
use super::series::signed_root;

/// Writes the report and two plots for each finding into `path`, which must be a new or empty folder.
pub fn write_report(findings: &[Finding], path: &Path) -> Result<(), Error> {
    let folder = Folder::claim(path)?;
    let mut plots_by_finding = Vec::new();
    for (finding, number) in findings.iter().zip(1..) {
        let plots = [means_chart(finding).draw(), fitted_chart(finding).draw()];
        for (plot, letter) in plots.iter().zip('a'..) {
            folder.write(&format!("figure-{number}{letter}.svg"), &plot.0)?;
        }
        plots_by_finding.push(plots);
    }
    let body = html! {
        header { h1 { "Who has the stronger preference?" } }
        @for (finding, plots) in findings.iter().zip(&plots_by_finding) {
            section {
                h2 { (finding.title()) }
                ul { @for verdict in finding.verdicts() { li { (verdict) } } }
                @for plot in plots { (plot) }
            }
        }
    };
    folder.write("report.html", &document("Preferences", &body))
}

/// Each agent's means, as they are.
fn means_chart(finding: &Finding) -> Chart {
    let mut series = Vec::new();
    for (style, line) in finding.lines.iter().enumerate() {
        series.push(Series {
            label: line.agent.clone(),
            style,
            estimates: plotted_points(line, 1),
            fit: None,
        });
    }
    scatter_chart(finding, "The mean over matches", finding.indicator.clone(), series)
}

/// The root of each agent's means, with the line that was fitted to it.
fn fitted_chart(finding: &Finding) -> Chart {
    let mut series = Vec::new();
    for (style, line) in finding.lines.iter().enumerate() {
        let estimates = plotted_points(line, finding.root);
        series.push(Series {
            label: line.agent.clone(),
            style,
            estimates,
            fit: line.intercept.zip(line.slope),
        });
    }
    scatter_chart(finding, "Straightened, with fitted lines", finding.fitted_quantity(), series)
}

fn plotted_points(line: &Line, root: u32) -> Vec<Estimate> {
    let mut points = Vec::new();
    for mean in &line.plotted_means {
        points.push(Estimate { n: 1, mean: mean.map(|mean| signed_root(mean, root)), ..Estimate::default() });
    }
    points
}

fn scatter_chart(finding: &Finding, subtitle: &str, y_label: String, series: Vec<Series>) -> Chart {
    let values = series.iter().flat_map(|series| &series.estimates).filter_map(|estimate| estimate.mean);
    Chart {
        title: finding.title(),
        subtitle: subtitle.into(),
        x_label: "time".into(),
        y_label,
        legend: String::new(),
        kind: Kind::Scatter,
        percent: false,
        y: Scale::around(values),
        along: finding.plotted_times.iter().map(|time| (time.to_string(), Some(*time))).collect(),
        series,
    }
}
