//! Random streams that depend only on the run's seed and on names.

use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::Rng as _;
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128_with_seed};

use crate::time::Time;

/// A seeded random stream. Its draws are defined here, so that no library's upgrade changes a run.
#[derive(Debug, Clone)]
pub struct Rng(Pcg64Mcg);

impl Rng {
    /// The stream that `owner` has for `purpose` in the run with this seed.
    pub fn stream(seed: u64, purpose: &str, owner: &str) -> Self {
        Self(Pcg64Mcg::new(xxh3_128_with_seed(format!("{purpose}\0{owner}").as_bytes(), seed)))
    }

    /// The same for an owner that joins at `time`, so that one that rejoins does not repeat its draws.
    #[doc(hidden)]
    pub fn stream_from(time: Time, seed: u64, purpose: &str, owner: &str) -> Self {
        match time.tick() {
            0 => Self::stream(seed, purpose, owner),
            tick => Self::stream(seed, &format!("{purpose} from {tick}"), owner),
        }
    }

    /// The stream for how `viewer` perceives `thing` in one numbered period of time. It allocates nothing.
    pub(crate) fn for_perception(seed: u64, viewer: &str, thing: &str, period: u64) -> Self {
        let of_viewer = xxh3_64_with_seed(viewer.as_bytes(), seed);
        let of_thing = xxh3_64_with_seed(thing.as_bytes(), of_viewer);
        Self(Pcg64Mcg::new(xxh3_128_with_seed(&period.to_le_bytes(), of_thing)))
    }

    /// 64 random bits.
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Uniform from 0 up to, but not including, 1.
    pub fn unit(&mut self) -> f64 {
        // An f64 holds 53 bits exactly, so the lowest 11 are dropped.
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Uniform from `low` to `high`.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.unit() as f32
    }

    /// A whole number below `count`, or 0 if that is 0.
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.bits()) * count as u128) >> 64) as usize
    }

    /// True with the given probability.
    pub fn chance(&mut self, probability: f64) -> bool {
        self.unit() < probability
    }

    /// Normal, with mean 0 and standard deviation 1, by the Box-Muller transform.
    pub fn normal(&mut self) -> f64 {
        libm::sqrt(-2.0 * libm::log(1.0 - self.unit())) * libm::cos(std::f64::consts::TAU * self.unit())
    }

    /// Exponential, with mean 1.
    pub fn exponential(&mut self) -> f64 {
        -libm::log(1.0 - self.unit())
    }

    /// Puts the items in a random order, by the Fisher-Yates shuffle.
    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// One of the items, or `None` if there is none.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }
}
