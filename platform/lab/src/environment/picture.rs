//! Rendering a scene from above as RGB pixels, for the environment's `render()`.

use glam::{Vec2, Vec3};
use greenroom_world::maps::Cell;
use greenroom_world::{Object, ObjectState, Scene, Side, Stage};

type Colour = [u8; 3];

/// The most pixels along the picture's longer side.
const MAX_SIDE_PIXELS: f32 = 800.0;
const MAX_PIXELS_PER_METRE: f32 = 24.0;
/// The width and height of a space that does not say how large it is.
const DEFAULT_SIZE_METRES: f32 = 100.0;

const BLACK: Colour = [30, 32, 36];
const FLOOR: Colour = [248, 246, 241];
const WATER: Colour = [181, 211, 227];
const COVER: Colour = [164, 137, 107];
const WALL: Colour = [74, 80, 89];
const ITEM: Colour = [217, 160, 11];
const GUNFIRE: Colour = [255, 140, 0];
// Higher floor is darker, by so much of each channel.
const DARKENING_PER_METRE: f32 = 24.0;
const MAX_DARKENING: f32 = 100.0;

// Radii, in metres. A load is an object that can be carried, such as a flag, and a fixture is any other.
const ITEM_RADIUS: f32 = 0.25;
const LOAD_RADIUS: f32 = 0.7;
const CARRIED_LOAD_RADIUS: f32 = 1.0;
const FIXTURE_RADIUS: f32 = 1.2;
const BODY_RADIUS: f32 = 0.45;
const PROJECTILE_RADIUS: f32 = 0.2;
// A dot in front of each body shows where it faces.
const FACING_DOT_RADIUS: f32 = 0.18;
const FACING_DOT_OFFSET: f32 = 0.5;

pub(super) struct Picture {
    pub(super) width: usize,
    pub(super) height: usize,
    /// Row by row, from the top.
    pub(super) pixels: Vec<Colour>,
    pixels_per_metre: f32,
}

#[derive(Clone, Copy)]
enum Shape {
    Square,
    Diamond,
    Circle,
}

pub(super) fn draw(scene: &Scene, stage: &Stage) -> Picture {
    let mut picture = Picture::of_terrain(stage);
    for item in scene.items.iter().filter(|item| item.is_there) {
        picture.fill(Shape::Square, item.position, ITEM_RADIUS, ITEM);
    }
    let objects = scene.objects.iter().filter(|object| object.state != ObjectState::STOWED);
    // Reversed, so that a base is drawn under the flag that rests on it.
    for object in objects.clone().filter(|object| object.carrier.is_none()).rev() {
        draw_resting_object(&mut picture, object, stage);
    }
    for object in objects.filter(|object| object.carrier.is_some()) {
        picture.fill(Shape::Diamond, object.position, CARRIED_LOAD_RADIUS, side_colour(object.side, stage));
    }
    for body in scene.bodies.iter().filter(|body| body.is_alive()) {
        picture.fill(Shape::Circle, body.position, BODY_RADIUS, side_colour(Some(body.side), stage));
        let dot_colour = if body.is_firing { GUNFIRE } else { BLACK };
        picture.fill(
            Shape::Circle,
            body.position + body.facing * FACING_DOT_OFFSET,
            FACING_DOT_RADIUS,
            dot_colour,
        );
    }
    for projectile in &scene.projectiles {
        picture.fill(Shape::Circle, projectile.position, PROJECTILE_RADIUS, BLACK);
    }
    picture
}

fn draw_resting_object(picture: &mut Picture, object: &Object, stage: &Stage) {
    let controlling_side = stage.rulebook.side_named(object.state.as_str());
    let colour = side_colour(controlling_side.or(object.side), stage);
    let is_load = stage.rulebook.objectives.iter().any(|objective| objective.goal.load() == Some(object.id));
    if is_load {
        picture.fill(Shape::Diamond, object.position, LOAD_RADIUS, colour);
    } else {
        picture.fill(Shape::Diamond, object.position, FIXTURE_RADIUS, paler(colour));
    }
}

fn cell_colour(cell: Cell) -> Colour {
    if cell.walkable {
        let darkening = (DARKENING_PER_METRE * cell.height).min(MAX_DARKENING) as u8;
        FLOOR.map(|channel| channel - darkening)
    } else if cell.height == 0.0 {
        WATER
    } else if cell.is_cover() {
        COVER
    } else {
        WALL
    }
}

fn side_colour(side: Option<Side>, stage: &Stage) -> Colour {
    match side {
        Some(Side::Red) => [200, 55, 45],
        Some(Side::Blue) => [43, 98, 201],
        Some(Side::Green) => [46, 139, 87],
        Some(custom) => stage.rulebook.colours.get(&custom).copied().unwrap_or_default(),
        None => [122, 79, 179],
    }
}

/// An even blend of a colour with light grey.
fn paler(colour: Colour) -> Colour {
    const LIGHT_GREY: u8 = 240;
    colour.map(|channel| channel / 2 + LIGHT_GREY / 2)
}

impl Picture {
    fn of_terrain(stage: &Stage) -> Self {
        let size = stage.space.extent().map_or(Vec2::splat(DEFAULT_SIZE_METRES), |extent| extent.size);
        let mut pixels_per_metre = (MAX_SIDE_PIXELS / size.max_element()).min(MAX_PIXELS_PER_METRE);
        // A whole number of pixels makes all cells equally large.
        if pixels_per_metre > 1.0 {
            pixels_per_metre = pixels_per_metre.floor();
        }
        let width = (size.x * pixels_per_metre).ceil() as usize;
        let height = (size.y * pixels_per_metre).ceil() as usize;
        let mut pixels = vec![FLOOR; width * height];
        if let Some(map) = stage.space.map() {
            let cell_at = |pixel: usize| (pixel as f32 / pixels_per_metre) as i32;
            for (index, pixel) in pixels.iter_mut().enumerate() {
                *pixel = cell_colour(map.cell(cell_at(index % width), cell_at(index / width)));
            }
        }
        Self { width, height, pixels, pixels_per_metre }
    }

    /// Fills a shape, which is drawn with a radius of at least one pixel.
    fn fill(&mut self, shape: Shape, position: Vec3, radius_metres: f32, colour: Colour) {
        let centre = position.truncate() * self.pixels_per_metre;
        let radius = (radius_metres * self.pixels_per_metre).max(1.0);
        let pixels_around = |middle: f32, limit: usize| {
            (middle - radius) as usize..((middle + radius + 1.0) as usize).min(limit)
        };
        for row in pixels_around(centre.y, self.height) {
            for column in pixels_around(centre.x, self.width) {
                let pixel_centre = Vec2::new(column as f32, row as f32) + 0.5;
                if shape.norm(pixel_centre - centre) <= radius {
                    self.pixels[row * self.width + column] = colour;
                }
            }
        }
    }
}

impl Shape {
    /// The length of an offset, by the norm whose unit ball is this shape.
    fn norm(self, offset: Vec2) -> f32 {
        match self {
            Self::Square => offset.abs().max_element(),
            Self::Diamond => offset.abs().element_sum(),
            Self::Circle => offset.length(),
        }
    }
}
