//! A scene from above, as pixels.

use glam::{Vec2, Vec3};
use greenroom_world::maps::Cell;
use greenroom_world::{ObjectState, Scene, Side, Stage};

type Colour = [u8; 3];

const LONGEST_PIXELS: f32 = 800.0;
const MOST_PIXELS_PER_METRE: f32 = 24.0;
/// For a space that does not say how large it is.
const USUAL_METRES: f32 = 100.0;
const INK: Colour = [30, 32, 36];
const FLOOR: Colour = [248, 246, 241];

pub(super) struct Picture {
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) pixels: Vec<Colour>,
    pixels_per_metre: f32,
}

pub(super) fn draw(scene: &Scene, stage: &Stage) -> Picture {
    let size = stage.space.extent().map_or(Vec2::splat(USUAL_METRES), |extent| extent.size);
    let scale = (LONGEST_PIXELS / size.max_element()).min(MOST_PIXELS_PER_METRE);
    let scale = if scale > 1.0 { scale.floor() } else { scale };
    let [width, height] = (size * scale).ceil().to_array().map(|pixels| pixels as usize);
    let ground = |pixel: usize| {
        let [column, row] = [pixel % width, pixel / width].map(|pixels| (pixels as f32 / scale) as i32);
        stage.space.map().map_or(FLOOR, |map| terrain(map.cell(column, row)))
    };
    let mut picture =
        Picture { width, height, pixels: (0..width * height).map(ground).collect(), pixels_per_metre: scale };
    scene
        .items
        .iter()
        .filter(|item| item.is_there)
        .for_each(|item| picture.blot(item.position, 0.25, [217, 160, 11], Vec2::max_element));
    let objects = |is_carried| {
        scene.objects.iter().filter(move |object| {
            object.state != ObjectState::STOWED && object.carrier.is_some() == is_carried
        })
    };
    let diamond = Vec2::element_sum;
    // Stands go under what rests on them.
    for object in objects(false).rev() {
        let is_load =
            stage.rulebook.objectives.iter().any(|objective| objective.goal.load() == Some(object.id));
        let colour = tint(Side::named(object.state.as_str()).or(object.side));
        picture.blot(
            object.position,
            if is_load { 0.7 } else { 1.2 },
            if is_load { colour } else { colour.map(|part| part / 2 + 120) },
            diamond,
        );
    }
    objects(true).for_each(|object| picture.blot(object.position, 1.0, tint(object.side), diamond));
    for body in scene.bodies.iter().filter(|body| body.is_alive()) {
        picture.blot(body.position, 0.45, tint(Some(body.side)), Vec2::length);
        picture.blot(
            body.position + body.facing * 0.5,
            0.18,
            if body.is_firing { [255, 140, 0] } else { INK },
            Vec2::length,
        );
    }
    scene.projectiles.iter().for_each(|shot| picture.blot(shot.position, 0.2, INK, Vec2::length));
    picture
}

fn terrain(cell: Cell) -> Colour {
    match cell {
        Cell { walkable: true, height, .. } => FLOOR.map(|part| part - (24.0 * height).min(100.0) as u8),
        Cell { height: 0.0, .. } => [181, 211, 227],
        _ if cell.is_cover() => [164, 137, 107],
        _ => [74, 80, 89],
    }
}

fn tint(side: Option<Side>) -> Colour {
    match side {
        Some(Side::Red) => [200, 55, 45],
        Some(Side::Blue) => [43, 98, 201],
        Some(Side::Green) => [46, 139, 87],
        None => [122, 79, 179],
    }
}

impl Picture {
    /// Fills all that is within so many metres of a place, by a measure of distance that gives the shape.
    fn blot(&mut self, place: Vec3, metres: f32, colour: Colour, measure: fn(Vec2) -> f32) {
        let (centre, radius) =
            (place.truncate() * self.pixels_per_metre, (metres * self.pixels_per_metre).max(1.0));
        let span = |middle: f32, limit: usize| {
            (middle - radius) as usize..((middle + radius + 1.0) as usize).min(limit)
        };
        for row in span(centre.y, self.height) {
            for column in span(centre.x, self.width) {
                if measure((Vec2::new(column as f32, row as f32) + 0.5 - centre).abs()) <= radius {
                    self.pixels[row * self.width + column] = colour;
                }
            }
        }
    }
}
