//! Mistakes of the senses. Each is a function of the seed, the viewer, the thing and the time, so it is
//! the same on any thread, and lasts long enough that a second look does not average it away.

use glam::Vec3;

use super::view::View;
use crate::bodies::Body;
use crate::name::{AgentId, Name};
use crate::rng::Rng;

/// An error of position is drawn again every half second.
const POSITION_ERROR_TICKS: u64 = 5;
/// A mistaken identity is drawn again every two seconds.
const MISTAKE_LASTS_TICKS: u64 = 20;

impl View<'_> {
    /// The error in where a thing at `offset` seems to be.
    #[inline(always)]
    pub(super) fn position_error(&self, thing: Name, offset: Vec3) -> Vec3 {
        if self.scene.physics.position_noise == 0.0 {
            Vec3::ZERO
        } else {
            self.draw_position_error(thing, offset)
        }
    }

    fn draw_position_error(&self, thing: Name, offset: Vec3) -> Vec3 {
        let spread = self.scene.physics.position_error_at(offset.length());
        let mut rng = self.stream(thing, self.scene.time.tick() / POSITION_ERROR_TICKS);
        Vec3::new(rng.normal() as f32, rng.normal() as f32, 0.0) * spread
    }

    /// Whom the viewer takes a stranger for, or `None` if it is too far off to recognise.
    pub(super) fn recognise(&self, other: &Body, distance: f32) -> Option<AgentId> {
        let physics = &self.scene.physics;
        if distance > physics.recognition || physics.recognition_noise == 0.0 {
            return (distance <= physics.recognition).then_some(other.id);
        }
        // The number of the period is inverted, so that its stream is never that of an error of position.
        let mut rng = self.stream(other.id.name(), !(self.scene.time.tick() / MISTAKE_LASTS_TICKS));
        if !rng.chance((physics.recognition_noise * distance / physics.recognition).into()) {
            return Some(other.id);
        }
        let is_alike =
            |body: &&Body| body.side == other.side && body.id != other.id && body.id != self.viewer.id;
        let mut alike = self.scene.bodies.iter().filter(is_alike);
        let choice = rng.below(alike.clone().count());
        alike.nth(choice).map(|body| body.id)
    }

    fn stream(&self, thing: Name, period: u64) -> Rng {
        Rng::for_perception(self.scene.seed, self.viewer.id.as_str(), thing.as_str(), period)
    }
}

#[cfg(test)]
mod tests {
    use crate::percept::Sighting;
    use crate::testing::{Pitch, at};

    /// What red sees of a blue body ten metres off, once in each of a thousand periods.
    fn looks(position_noise: f32, recognition_noise: f32) -> Vec<Sighting> {
        let bodies = [("red-1", at(2, 1)), ("blue-1", at(12, 1)), ("blue-2", at(39, 1))];
        let mut pitch = Pitch::new(&format!("R{0}B\n.{0}.", ".".repeat(38)), &bodies);
        pitch.physics().position_noise = position_noise;
        pitch.physics().recognition_noise = recognition_noise;
        let mut sightings = Vec::new();
        for _ in 0..1000 {
            pitch.wait(20);
            sightings.push(pitch.percept("red-1").sightings[0]);
        }
        sightings
    }

    #[test]
    fn positions_err_by_the_stated_spread_and_the_same_again_with_the_seed() {
        let errors: Vec<f32> = looks(0.5, 0.0).iter().map(|seen| seen.position.y - 1.5).collect();
        let spread = (errors.iter().map(|error| error * error).sum::<f32>() / 1000.0).sqrt();
        assert!((spread - 0.5).abs() < 0.04, "{spread}");
        assert_eq!(looks(0.5, 0.0), looks(0.5, 0.0));
        assert!(looks(0.0, 0.0).iter().all(|seen| seen.position == at(12, 1)));
    }

    #[test]
    fn a_stranger_is_taken_for_another_of_its_side_more_often_with_distance() {
        let mistakes =
            |noise| looks(0.0, noise).iter().filter(|seen| seen.id.unwrap().as_str() == "blue-2").count();
        assert!((160..240).contains(&mistakes(0.3)), "two thirds of the way to the limit");
        assert_eq!(mistakes(0.0), 0);
    }
}
