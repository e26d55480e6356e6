//! A plan as SVG: a timeline with a row for each provider that has a task, and under it a map of their routes.
//!
//! A provider has the same colour in both. All lengths are in pixels.

use std::collections::BTreeMap;

use glam::DVec2;
use greenroom_charts::chart::SERIES_COLOURS;
use greenroom_charts::scale::Scale;
use greenroom_config::files::printable;
use maud::{Markup, html};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::MarketPlan;

const WIDTH: f64 = 900.0;
const MARGIN: f64 = 24.0;
const TIMELINE_TOP: f64 = 72.0;
const ROW_HEIGHT: f64 = 26.0;
const BAR_HEIGHT: f64 = 18.0;
/// The room under the timeline for its axis, and for the map's heading.
const AXIS_HEIGHT: f64 = 84.0;
const MAX_MAP_HEIGHT: f64 = 520.0;
/// The room around the map's outermost places, for their labels.
const MAP_PADDING: DVec2 = DVec2::new(110.0, 40.0);
/// A generous width of one letter, since the reader's fonts cannot be measured.
const LETTER_WIDTH: f64 = 7.2;
/// A longer label is cut. Its tooltip has the whole.
const MAX_LABEL_WIDTH: f64 = 200.0;
/// Routes are drawn this far apart, so that providers who travel together can be told apart.
const ROUTE_SPACING: f64 = 3.0;
/// A shorter leg of a route has no room for an arrowhead.
const MIN_LEG_FOR_ARROW: f64 = 30.0;
/// With more places than this, labels would bury the map.
const MAX_LABELLED_PLACES: usize = 120;
const INK: &str = "#1f2328";
const FAINT: &str = "#57606a";
const GRID: &str = "#e3e6e9";
const WAITING_DASHES: &str = "2 3";

/// The text of an SVG file that shows the plan.
pub fn draw(plan: &MarketPlan) -> String {
    let members: Vec<usize> =
        (0..plan.plan.routes.len()).filter(|&provider| !plan.plan.routes[provider].is_empty()).collect();
    let timeline = Timeline::new(plan, &members);
    let map = RouteMap::new(plan, &members, timeline.bottom() + AXIS_HEIGHT);
    let height = map.bottom.ceil();
    let drawing = html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (WIDTH) " " (height) } width=(WIDTH) height=(height)
            role="img" aria-label="The timeline and the routes of a plan" font-family="Helvetica, Arial, sans-serif"
            font-size="13" fill=(INK) {
            rect width="100%" height="100%" fill="#fff" {}
            (timeline.draw())
            (map.draw())
        }
    };
    drawing.into_string()
}

fn colour_of(row: usize) -> &'static str {
    SERIES_COLOURS[row % SERIES_COLOURS.len()]
}

/// A coordinate, rounded to keep the file small.
fn pixels(length: f64) -> f64 {
    (length * 10.0).round() / 10.0
}

/// A user's text, cut to fit in `room` pixels.
fn fitted(text: &str, room: f64) -> String {
    let text = printable(text);
    let letters = (room / LETTER_WIDTH) as usize;
    if text.width() <= letters {
        return text;
    }
    let mut cut = String::new();
    for letter in text.chars() {
        if cut.width() + letter.width().unwrap_or(0) >= letters {
            break;
        }
        cut.push(letter);
    }
    if cut.is_empty() { cut } else { cut + "…" }
}

struct Timeline<'a> {
    plan: &'a MarketPlan<'a>,
    /// The provider of each row.
    members: &'a [usize],
    seconds_shown: f64,
    left: f64,
}

impl<'a> Timeline<'a> {
    fn new(plan: &'a MarketPlan<'a>, members: &'a [usize]) -> Self {
        let name_width = |&provider: &usize| fitted(plan.provider_names[provider], MAX_LABEL_WIDTH).width();
        let letters = members.iter().map(name_width).max().unwrap_or(0);
        let seconds_shown = plan.plan.makespan.max(1.0);
        Self { plan, members, seconds_shown, left: MARGIN + LETTER_WIDTH * (letters + 1) as f64 }
    }

    fn x(&self, seconds: f64) -> f64 {
        pixels(self.left + (WIDTH - MARGIN - self.left) * seconds / self.seconds_shown)
    }

    fn bottom(&self) -> f64 {
        TIMELINE_TOP + ROW_HEIGHT * self.members.len() as f64
    }

    fn draw(&self) -> Markup {
        let plan = &self.plan.plan;
        let done = plan.tasks.len() - plan.dropped.len();
        html! {
            text x=(MARGIN) y="28" font-weight="bold" {
                (format!("Timeline: {done} of {} tasks, makespan {:.1} s", plan.tasks.len(), plan.makespan))
            }
            g transform={ "translate(" (MARGIN) " 50)" } fill=(FAINT) {
                path d="M0 0h24" stroke=(FAINT) stroke-width="2" {}
                text x="30" y="4" { "travelling" }
                path d="M110 0h24" stroke=(FAINT) stroke-width="2" stroke-dasharray=(WAITING_DASHES) {}
                text x="140" y="4" { "waiting" }
                rect x="210" y="-7" width="24" height="14" rx="3" fill-opacity="0.25" stroke=(FAINT) {}
                text x="240" y="4" { "working" }
            }
            @for (seconds, label) in Scale::exactly(0.0, self.seconds_shown).ticks(1.0) {
                path d={ "M" (self.x(seconds)) " " (TIMELINE_TOP) "V" (self.bottom() + 4.0) } stroke=(GRID) {}
                text x=(self.x(seconds)) y=(self.bottom() + 19.0) text-anchor="middle" fill=(FAINT) { (label) }
            }
            text x=(pixels((self.left + WIDTH - MARGIN) / 2.0)) y=(self.bottom() + 38.0) text-anchor="middle" fill=(FAINT) {
                "seconds"
            }
            @for row in 0..self.members.len() { (self.draw_row(row)) }
        }
    }

    fn draw_row(&self, row: usize) -> Markup {
        let MarketPlan { problem, plan, provider_names, .. } = self.plan;
        let index = self.members[row];
        let provider = &problem.providers[index];
        let y = TIMELINE_TOP + ROW_HEIGHT * (row as f64 + 0.5);
        let line = |from: f64, to: f64| format!("M{} {y}H{}", self.x(from), self.x(to));
        let mut travelling = String::new();
        let mut waiting = String::new();
        let mut bars = Vec::new();
        let mut place = provider.place;
        let mut time = provider.free_at;
        for &task in &plan.routes[index] {
            let Some(assignment) = &plan.tasks[task] else { continue };
            let details = &problem.tasks[task];
            let arrival = time + provider.seconds_for(problem.distances.get(place, details.place));
            travelling += &line(time, arrival);
            waiting += &line(arrival, assignment.start);
            place = details.place;
            time = assignment.start + details.work;
            bars.push(self.draw_bar(task, assignment.start..time, y, colour_of(row)));
        }
        travelling += &line(time, time + provider.seconds_home(place, &problem.distances));
        html! {
            text x=(MARGIN) y=(y + 4.5) {
                title { (printable(provider_names[index])) }
                (fitted(provider_names[index], MAX_LABEL_WIDTH))
            }
            path d=(travelling) stroke=(colour_of(row)) stroke-width="2" {}
            path d=(waiting) stroke=(colour_of(row)) stroke-width="2" stroke-dasharray=(WAITING_DASHES) {}
            @for bar in bars { (bar) }
        }
    }

    fn draw_bar(&self, task: usize, seconds: std::ops::Range<f64>, y: f64, colour: &str) -> Markup {
        let name = self.plan.task_name(task);
        let left = self.x(seconds.start);
        let width = pixels(self.x(seconds.end) - left).max(1.0);
        html! {
            g {
                title { (format!("{}: {:.1} s to {:.1} s", printable(name), seconds.start, seconds.end)) }
                rect x=(left) y=(y - BAR_HEIGHT / 2.0) width=(width) height=(BAR_HEIGHT) rx="3" fill=(colour)
                    fill-opacity="0.25" stroke=(colour) {}
                text x=(pixels(left + width / 2.0)) y=(y + 4.0) text-anchor="middle" font-size="12" { (fitted(name, width)) }
            }
        }
    }
}

/// What there is at one place of the map.
#[derive(Default)]
struct Site<'a> {
    names: Vec<&'a str>,
    has_provider: bool,
    has_planned_task: bool,
}

struct RouteMap<'a> {
    plan: &'a MarketPlan<'a>,
    members: &'a [usize],
    /// Where each of the problem's places is drawn.
    positions: Vec<DVec2>,
    top: f64,
    bottom: f64,
}

impl<'a> RouteMap<'a> {
    /// Fits the places under `top`, at one scale for x and y, and with y upwards.
    fn new(plan: &'a MarketPlan<'a>, members: &'a [usize], top: f64) -> Self {
        let points: Vec<DVec2> = plan.points.iter().map(|&[x, y]| DVec2::new(x, -y)).collect();
        let least = points.iter().copied().reduce(DVec2::min).unwrap_or_default();
        let size = points.iter().copied().reduce(DVec2::max).unwrap_or_default() - least;
        let room = DVec2::new(WIDTH - 2.0 * MAP_PADDING.x, MAX_MAP_HEIGHT);
        // A map is taken to be at least a metre across, so that one place alone has a scale.
        let pixels_per_metre = (room / size.max(DVec2::ONE)).min_element();
        let drawn_size = size * pixels_per_metre;
        let corner = DVec2::new((WIDTH - drawn_size.x) / 2.0, top + MAP_PADDING.y);
        let positions = points.iter().map(|&point| corner + (point - least) * pixels_per_metre).collect();
        Self { plan, members, positions, top, bottom: corner.y + drawn_size.y + MAP_PADDING.y }
    }

    fn draw(&self) -> Markup {
        let sites = self.sites();
        let has_labels = sites.len() <= MAX_LABELLED_PLACES;
        html! {
            text x=(MARGIN) y=(self.top - 14.0) font-weight="bold" { "Routes" }
            text x=(MARGIN) y=(self.top + 4.0) fill=(FAINT) {
                "A square is where providers start and end, a dot is a task, and a ring is a dropped task."
            }
            @for row in 0..self.members.len() { (self.draw_route(row)) }
            @for (&place, site) in &sites { (draw_site(site, self.positions[place], has_labels)) }
        }
    }

    fn sites(&self) -> BTreeMap<usize, Site<'a>> {
        let MarketPlan { problem, plan, provider_names, .. } = self.plan;
        let mut sites: BTreeMap<usize, Site> = BTreeMap::new();
        for (index, task) in problem.tasks.iter().enumerate() {
            let site = sites.entry(task.place).or_default();
            site.names.push(self.plan.task_name(index));
            site.has_planned_task |= plan.tasks[index].is_some();
        }
        for (provider, &name) in problem.providers.iter().zip(provider_names) {
            let site = sites.entry(provider.place).or_default();
            site.names.push(name);
            site.has_provider = true;
        }
        sites
    }

    /// A provider's route, with an arrowhead in the middle of each leg.
    fn draw_route(&self, row: usize) -> Markup {
        let MarketPlan { problem, plan, provider_names, .. } = self.plan;
        let index = self.members[row];
        let mut places = vec![problem.providers[index].place];
        places.extend(plan.routes[index].iter().map(|&task| problem.tasks[task].place));
        places.extend(problem.providers[index].home);
        // Each colour bows to the right of the straight line by its own amount.
        let bow = ROUTE_SPACING * (row % SERIES_COLOURS.len() + 1) as f64;
        let at = |point: DVec2| format!("{} {}", pixels(point.x), pixels(point.y));
        let mut legs = String::new();
        let mut arrowheads = String::new();
        for pair in places.windows(2) {
            let from = self.positions[pair[0]];
            let to = self.positions[pair[1]];
            let Some(forward) = (to - from).try_normalize() else { continue };
            let right = forward.perp();
            let middle = from.midpoint(to) + right * bow;
            // A quadratic curve passes half way to its control point.
            legs += &format!("M{}Q{} {}", at(from), at(middle + right * bow), at(to));
            if from.distance(to) >= MIN_LEG_FOR_ARROW {
                let base = middle - forward * 4.0;
                let tip = middle + forward * 5.0;
                arrowheads += &format!("M{}L{}L{}Z", at(tip), at(base + right * 3.5), at(base - right * 3.5));
            }
        }
        html! {
            g {
                title { (printable(provider_names[index])) }
                path d=(legs) fill="none" stroke=(colour_of(row)) stroke-width="1.5" {}
                path d=(arrowheads) fill=(colour_of(row)) {}
            }
        }
    }
}

fn draw_site(site: &Site, position: DVec2, has_label: bool) -> Markup {
    let names = site.names.join(", ");
    let x = pixels(position.x);
    let y = pixels(position.y);
    let label = fitted(&names, MAX_LABEL_WIDTH);
    html! {
        g {
            title { (printable(&names)) }
            @if site.has_provider {
                rect x=(pixels(x - 5.0)) y=(pixels(y - 5.0)) width="10" height="10" {}
            } @else {
                circle cx=(x) cy=(y) r="4.5" fill=(if site.has_planned_task { INK } else { "#fff" }) stroke=(INK) {}
            }
            @if has_label {
                // The white outline keeps the label readable where routes pass under it.
                text x=(x) y=(pixels(y - 10.0)) text-anchor="middle" stroke="#fff" stroke-width="3" paint-order="stroke" {
                    (label)
                }
            }
        }
    }
}
