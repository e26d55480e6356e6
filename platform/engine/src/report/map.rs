//! The report's map: the terrain from above, with a marker where each key event happened, or each incident.

use std::collections::BTreeMap;

use glam::Vec2;
use maud::{Markup, html};

use super::{ReportData, incidents, marker};
use crate::maps::picture;

const WIDTH: f32 = 960.0;
const MAX_HEIGHT: f32 = 720.0;
/// Room around the map for the markers at its edge.
const MARGIN: f32 = 8.0;
/// Markers in one cell spread out along Vogel's sunflower spiral, by about this much each.
const SPREAD: f32 = 7.0;
const GOLDEN_ANGLE: f32 = 2.399_963;
/// An event this near to a landmark is drawn at the landmark, in metres.
const SNAP_DISTANCE: f32 = 1.5;

/// `None` if the world has no map.
pub(super) fn draw(data: &ReportData) -> Option<Markup> {
    let stage = &data.society.setting.stage;
    let map = stage.space.map()?;
    let scale = (WIDTH / map.columns() as f32).min(MAX_HEIGHT / map.rows() as f32);
    let size = Vec2::new(map.columns() as f32, map.rows() as f32) * scale;
    let landmarks: Vec<_> = stage.rulebook.watch.iter().filter_map(|&id| stage.object(id)).collect();

    let mut markers_by_cell: BTreeMap<(i32, i32), f32> = BTreeMap::new();
    let mut markers = Vec::new();
    let has_incidents = !stage.rulebook.incidents.is_empty();
    let places = if has_incidents {
        data.incidents.iter().map(|incident| incident.place).collect()
    } else {
        data.places.clone()
    };
    let draw_marker = if has_incidents { incidents::marker } else { marker::draw };
    for (index, place) in places.into_iter().enumerate() {
        let Some(place) = place else { continue };
        let landmark = landmarks.iter().find(|object| object.home.distance(place) < SNAP_DISTANCE);
        let place = landmark.map_or(place, |object| object.home);
        let earlier = markers_by_cell.entry((place.x as i32, place.y as i32)).or_default();
        let offset = Vec2::from_angle(*earlier * GOLDEN_ANGLE) * SPREAD * earlier.sqrt();
        let point = (place.truncate() * scale + offset).clamp(Vec2::ZERO, size);
        markers.push(draw_marker(data, index, point.x, point.y));
        *earlier += 1.0;
    }
    let view = size + 2.0 * MARGIN;
    Some(html! {
        div.scroll {
            svg.chart.map viewBox={ (-MARGIN) " " (-MARGIN) " " (view.x) " " (view.y) }
                style={ "max-width:" (view.x) "px" }
                role="img" aria-label="The map, with the key events where they happened" {
                g transform={ "scale(" (scale) ")" } shape-rendering="crispEdges" {
                    (picture::terrain(map))
                }
                @for object in &landmarks {
                    circle.landmark style=[object.side.map(|side| data.style_of(side))]
                        cx=(object.home.x * scale) cy=(object.home.y * scale) r="44" {
                        title { (object.id) }
                    }
                }
                @for marker in markers { (marker) }
            }
        }
        @if let Some(credit) = map.credit() {
            p { small { "Map: " (credit) } }
        }
    })
}
