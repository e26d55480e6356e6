//! The map from above, with the key events on it.

use std::collections::BTreeMap;

use glam::Vec2;
use maud::{Markup, html};

use super::{Account, marker};
use crate::maps::picture;

const WIDTH: f32 = 960.0;
const MAX_HEIGHT: f32 = 720.0;
/// Markers at one spot spread out in a sunflower's spiral, by about this much each.
const SPREAD: f32 = 7.0;
const GOLDEN_ANGLE: f32 = 2.399_963;

pub(super) fn draw(account: &Account) -> Option<Markup> {
    let stage = &account.society.setting.stage;
    let map = stage.space.map()?;
    let scale = (WIDTH / map.columns() as f32).min(MAX_HEIGHT / map.rows() as f32);
    let size = Vec2::new(map.columns() as f32, map.rows() as f32) * scale;
    let landmarks: Vec<_> = stage.rulebook.watch.iter().filter_map(|&id| stage.object(id)).collect();

    let mut crowd: BTreeMap<(i32, i32), f32> = BTreeMap::new();
    let mut markers = Vec::new();
    for (number, place) in account.places.iter().enumerate() {
        let Some(place) = *place else { continue };
        let place = landmarks
            .iter()
            .map(|object| object.home)
            .find(|home| home.distance(place) < 1.5)
            .unwrap_or(place);
        let earlier = crowd.entry((place.x as i32, place.y as i32)).or_default();
        let spot =
            place.truncate() * scale + Vec2::from_angle(*earlier * GOLDEN_ANGLE) * SPREAD * earlier.sqrt();
        let spot = spot.clamp(Vec2::ZERO, size);
        markers.push(marker::draw(account, number, spot.x, spot.y));
        *earlier += 1.0;
    }
    Some(html! {
        div.scroll {
            svg.chart.map viewBox={ "-8 -8 " (size.x + 16.0) " " (size.y + 16.0) } style={ "max-width:" (size.x + 16.0) "px" }
                role="img" aria-label="The map, with the key events where they happened" {
                g transform={ "scale(" (scale) ")" } shape-rendering="crispEdges" {
                    (picture::terrain(map))
                }
                @for object in &landmarks {
                    circle class={ "landmark " (object.subject()) } cx=(object.home.x * scale) cy=(object.home.y * scale) r="44" {
                        title { (object.id) }
                    }
                }
                @for marker in markers { (marker) }
            }
        }
    })
}
