//! A table of the distances between numbered places.

/// The metres from each place to each destination. The way back may differ, and an infinite distance means that there
/// is no way.
///
/// The destinations are the first places. A caller with many providers and few tasks, whose providers have no homes,
/// numbers the tasks' places first and so keeps the table small.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Distances {
    places: usize,
    destinations: usize,
    /// One row for each destination, since the planner asks how far many providers are from one task.
    metres: Vec<f64>,
}

impl Distances {
    /// A table of `places` places, of which the first `destinations` can be travelled to. There is no way between two
    /// different places until one is [`set`](Self::set).
    pub fn new(places: usize, destinations: usize) -> Self {
        Self::from_fn(places, destinations, |from, to| if from == to { 0.0 } else { f64::INFINITY })
    }

    /// A table like [`new`](Self::new), filled by calling `metres(from, to)`.
    pub fn from_fn(places: usize, destinations: usize, mut metres: impl FnMut(usize, usize) -> f64) -> Self {
        let mut table = Vec::with_capacity(places * destinations);
        for to in 0..destinations {
            table.extend((0..places).map(|from| metres(from, to)));
        }
        Self { places, destinations, metres: table }
    }

    /// The straight lines between points, each given as x and y.
    pub fn straight(points: &[[f64; 2]]) -> Self {
        Self::from_fn(points.len(), points.len(), |from, to| {
            let across = points[to][0] - points[from][0];
            let along = points[to][1] - points[from][1];
            libm::sqrt(across * across + along * along)
        })
    }

    /// Sets the length of the way from one place to a destination, and not that of the way back.
    ///
    /// # Panics
    /// If the table has no such place or destination.
    pub fn set(&mut self, from: usize, to: usize, metres: f64) {
        assert!(from < self.places && to < self.destinations, "the table has no way from {from} to {to}");
        self.metres[to * self.places + from] = metres;
    }

    /// The length of the way from one place to another. It is infinite if the table does not hold that way.
    pub fn get(&self, from: usize, to: usize) -> f64 {
        self.to(to).from(from)
    }

    /// The distances to one place.
    pub(super) fn to(&self, place: usize) -> DistancesTo<'_> {
        if place >= self.destinations {
            return DistancesTo(&[]);
        }
        DistancesTo(&self.metres[place * self.places..][..self.places])
    }
}

/// One row of a table of [`Distances`].
#[derive(Clone, Copy)]
pub(super) struct DistancesTo<'a>(&'a [f64]);

impl DistancesTo<'_> {
    pub(super) fn from(self, place: usize) -> f64 {
        self.0.get(place).copied().unwrap_or(f64::INFINITY)
    }
}
