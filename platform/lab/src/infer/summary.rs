//! From `behaviour.csv` to a fixed row of numbers for each player: in each kind of situation, what it made for.

use greenroom_engine::observers::behaviour::WAYS;

const AT_HOME_METRES: f64 = 12.0;
/// A second's run. Much more than that is a respawn.
const STRIDE_METRES: f64 = 4.0;
const LEAP_METRES: f64 = 11.0;
const SITUATIONS: usize = 19;
const MEASURES: usize = 4 + 2 * WAYS.len();

pub struct Summary {
    pub side: String,
    pub numbers: Vec<f64>,
    /// The seconds for which it was free to choose, and for which each of the `WAYS` was open.
    pub seconds: usize,
    occasions: [usize; WAYS.len()],
    /// Those in which it was hurt with an opponent in sight, and those near a pick-up.
    needs: [usize; 2],
}

/// One player in one second.
pub(super) struct Moment {
    /// Its line in the file.
    pub(super) line: usize,
    pub(super) time: i64,
    pub(super) place: [f64; 2],
    pub(super) health: f64,
    pub(super) is_using: bool,
    pub(super) is_carrying: bool,
    pub(super) sees_foes: bool,
    pub(super) ways: [Option<f64>; WAYS.len()],
}

pub(super) fn is_at_home(metres_to_own_base: Option<f64>) -> bool {
    metres_to_own_base.is_some_and(|metres| metres < AT_HOME_METRES)
}

impl Moment {
    /// Which options compete, and what tips the balance between them.
    fn situations(&self, is_guarded: bool) -> [bool; SITUATIONS] {
        let [attack, defend, escort, chase, rescue, verb, ..] = self.ways.map(|way| way.is_some());
        let [_, _, to_escort, to_chase, _, _, _, to_item, to_own, to_foe] =
            self.ways.map(|way| way.unwrap_or(f64::NAN));
        let (is_near, is_far, open) =
            (to_own < to_foe / 2.0, to_foe < to_own, self.ways[..6].iter().flatten().count());
        [
            attack && defend && is_near && is_guarded,
            attack && defend && is_near && !is_guarded,
            attack && defend && !is_near && !is_far,
            attack && defend && is_far,
            attack && chase && !is_far,
            attack && chase && is_far,
            attack && rescue,
            defend && to_escort < 25.0,
            defend && to_escort >= 25.0 && is_guarded,
            defend && to_escort >= 25.0 && !is_guarded,
            to_escort < to_chase,
            to_escort >= to_chase,
            attack && to_chase < 15.0,
            escort && rescue,
            verb,
            open == 1 && !verb,
            open == 0,
            self.health < 60.0 && self.sees_foes,
            to_item < 6.0,
        ]
    }

    fn stride_to(&self, next: &Self) -> f64 {
        libm::hypot(next.place[0] - self.place[0], next.place[1] - self.place[1])
    }

    /// What it did in the second that follows.
    fn measures(&self, next: &Self) -> impl Iterator<Item = f64> {
        let keeps_company = next.ways[2].is_some_and(|metres| metres < 5.0);
        let own = [
            (self.stride_to(next) / STRIDE_METRES).min(1.0),
            self.is_using.into(),
            next.is_carrying.into(),
            keeps_company.into(),
        ];
        let nearing = self.ways.into_iter().zip(next.ways).map(|(now, then)| {
            now.zip(then).map_or(0.0, |(now, then)| ((now - then) / STRIDE_METRES).clamp(-1.0, 1.0))
        });
        own.into_iter()
            .chain(nearing)
            .chain(self.ways.map(|way| way.map_or(0.0, |metres| 1.0 / (1.0 + metres.max(0.0) / 6.0))))
    }
}

impl Summary {
    /// The seconds in which a weight could have made a difference.
    pub(super) fn occasions(&self, weight: &str) -> usize {
        let way = WAYS.iter().position(|way| way.strip_prefix("to_") == Some(weight));
        match weight {
            "cover" => self.needs[0],
            "collect" => self.needs[1],
            // The built-in games with something to take have no hunting.
            "hunt" if self.occasions[0] > 0 => 0,
            _ => way.map_or(self.seconds, |way| self.occasions[way]),
        }
    }

    pub(super) fn of(
        side: &str,
        moments: &[Moment],
        mates: usize,
        is_guarded: impl Fn(&Moment) -> bool,
    ) -> Self {
        let steps = || {
            moments
                .iter()
                .zip(moments.iter().skip(1))
                .filter(|(now, next)| next.time.checked_sub(now.time) == Some(1))
        };
        let alive = || {
            steps().filter(|(now, next)| {
                now.health > 0.0 && next.health > 0.0 && now.stride_to(next) < LEAP_METRES
            })
        };
        let (mut sums, mut occasions, mut seconds) =
            ([(0.0, [0.0; MEASURES]); SITUATIONS], [0; WAYS.len()], 0);
        // A carrier delivers, whatever its weights.
        for (now, next) in alive().filter(|(now, _)| !now.is_carrying) {
            seconds += 1;
            occasions.iter_mut().zip(now.ways).for_each(|(count, way)| *count += usize::from(way.is_some()));
            for ((count, totals), _) in
                sums.iter_mut().zip(now.situations(is_guarded(now))).filter(|(_, holds)| *holds)
            {
                *count += 1.0;
                totals.iter_mut().zip(now.measures(next)).for_each(|(total, measure)| *total += measure);
            }
        }
        let share = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
        // A mean of a few seconds is drawn towards 0, and its count says how far to trust it.
        let of_situation = |(count, totals): (f64, [f64; MEASURES])| {
            [count / (count + 10.0), count / seconds.max(1) as f64]
                .into_iter()
                .chain(totals.map(move |total| total / (count + 3.0)))
        };
        let overall = [
            libm::log1p(seconds.min(2000) as f64) / 8.0,
            share(mates.min(5), 5),
            share(alive().count(), steps().count()),
            share(alive().count() - seconds, alive().count()),
            share(steps().filter(|(now, _)| is_guarded(now)).count(), steps().count()),
        ];
        Self {
            side: side.to_owned(),
            numbers: sums.into_iter().flat_map(of_situation).chain(overall).collect(),
            seconds,
            occasions,
            needs: [2, 1].map(|from_end| sums[SITUATIONS - from_end].0 as usize),
        }
    }
}
