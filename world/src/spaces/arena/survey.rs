//! Whether a map can be played, and whether it is fair.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

use super::graph::{UNITS_PER_METRE, UNREACHABLE, Way};
use super::{Arena, Ground, row_and_column};
use crate::maps::Map;
use crate::mark::Mark;
use crate::name::Name;
use crate::problem::Problem;
use crate::side::Side;

/// A side may have this much more of the floor than an equal share.
const TERRITORY_TOLERANCE: f32 = 0.06;
/// A side may be nearer to a kind of mark by this share of the distance, or by so many metres if that is more.
const DISTANCE_TOLERANCE: f32 = 0.15;
const DISTANCE_TOLERANCE_METRES: f32 = 3.0;

/// What is known of a map. Each list has a figure for each of its `sides`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Survey {
    /// The map as it would be played, were there no faults.
    pub arena: Arena,
    /// Each mark that cannot be reached and left. With any, the map cannot be played.
    pub faults: Vec<Problem>,
    /// Each way in which one side has the better of it.
    pub unfairness: Vec<String>,
    /// What else its author may want to know.
    pub notes: Vec<String>,
    /// How many cells can be walked to and back from.
    pub playable_cells: usize,
    /// How many can be walked into, and not back from.
    pub trapping_cells: usize,
    /// How many cells of floor cannot be walked to.
    pub unreachable_cells: usize,
    /// Whether a reflection or a half turn swaps the sides and changes nothing else.
    pub is_mirrored: bool,
    /// The sides that have a base.
    pub sides: Vec<Side>,
    /// The share of the floor that is nearest to each base.
    pub territory: Option<Vec<f32>>,
    /// The mean length of the routes from each base to the others, and to the marks of each kind.
    pub metres: BTreeMap<Name, Vec<f32>>,
}

impl Survey {
    /// Fails only for a map with too little floor to say anything about.
    pub fn of(map: Map) -> Result<Self, Problem> {
        let (arena, faults) = Arena::lay_out(map)?;
        let Ground { map, graph, playable, .. } = &*arena.ground;
        let start = playable.iter().position(|&is_playable| is_playable).unwrap_or(0);
        let reached = graph.lengths_from(start, Way::Forward);
        let outside = || (0..playable.len()).filter(|&cell| map.cells[cell].walkable && !playable[cell]);
        let traps = || outside().filter(|&cell| reached[cell] != UNREACHABLE);
        let trap = traps().next().map(|cell| {
            let place = row_and_column(map.centre(cell));
            format!("a body that drops to {place} cannot walk back: add a ramp, or wall it off")
        });
        let mut survey = Self {
            faults,
            unfairness: Vec::new(),
            notes: map.notes.iter().cloned().chain(trap).chain(likely_typos(&arena.marks)).collect(),
            playable_cells: playable.iter().filter(|&&is_playable| is_playable).count(),
            trapping_cells: traps().count(),
            unreachable_cells: outside().count() - traps().count(),
            is_mirrored: is_mirrored(map, &arena.marks),
            sides: sides_with_base(&arena),
            territory: None,
            metres: BTreeMap::new(),
            arena: arena.clone(),
        };
        if survey.faults.is_empty() {
            survey.measure(&arena);
            survey.judge();
        }
        Ok(survey)
    }

    /// Fills in `territory` and `metres`, if several sides have a base.
    fn measure(&mut self, arena: &Arena) {
        let lengths: Vec<Vec<u32>> =
            self.sides.iter().filter_map(|&side| lengths_from_base(arena, side)).collect();
        if lengths.len() < 2 {
            return;
        }
        let playable = &arena.ground.playable;
        let mut cells = vec![0.0; lengths.len()];
        for cell in (0..playable.len()).filter(|&cell| playable[cell]) {
            let least = lengths.iter().map(|from_base| from_base[cell]).min();
            let mut nearest = (0..lengths.len()).filter(|&index| Some(lengths[index][cell]) == least);
            if let (Some(only), None) = (nearest.next(), nearest.next()) {
                cells[only] += 1.0;
            }
        }
        let total = cells.iter().sum::<f32>().max(1.0);
        self.territory = Some(cells.iter().map(|count| count / total).collect());
        for kind in arena.marks.iter().map(|mark| mark.kind).collect::<BTreeSet<_>>() {
            let means =
                self.sides.iter().zip(&lengths).map(|(&side, own)| mean_metres(arena, own, kind, side));
            if let Some(metres) = means.collect() {
                self.metres.insert(kind, metres);
            }
        }
    }

    /// Fills in `unfairness` from the measurements.
    fn judge(&mut self) {
        let rival = if self.sides.len() == 2 { "its opponent" } else { "another side" };
        for (index, side) in self.sides.iter().enumerate() {
            if let Some(shares) = &self.territory
                && shares[index] > 1.0 / shares.len() as f32 + TERRITORY_TOLERANCE
            {
                let percent = 100.0 * shares[index];
                self.unfairness.push(format!("{percent:.0}% of the floor is nearer to the {side} base"));
            }
            for (kind, metres) in &self.metres {
                let near = metres[index];
                let far = metres.iter().copied().fold(near, f32::max);
                if far - near > DISTANCE_TOLERANCE_METRES.max(DISTANCE_TOLERANCE * far) {
                    self.unfairness.push(format!(
                        "{side} has {near:.0} m to a {kind} on average, and {rival} {far:.0} m"
                    ));
                }
            }
        }
    }
}

fn sides_with_base(arena: &Arena) -> Vec<Side> {
    let bases = arena.marks.iter().filter(|mark| mark.kind == Mark::BASE);
    let sides: BTreeSet<Side> =
        bases.filter_map(|base| base.side).filter(|&side| side != Side::Green).collect();
    sides.into_iter().collect()
}

/// The length of the route from a side's base to every cell.
fn lengths_from_base(arena: &Arena, side: Side) -> Option<Vec<u32>> {
    let base = arena.marks.iter().find(|mark| mark.kind == Mark::BASE && mark.side == Some(side))?;
    let cell = arena.ground.map.index_at(base.position)?;
    Some(arena.ground.graph.lengths_from(cell, Way::Forward))
}

/// The mean of `lengths` over the marks of a kind that a side must reach, in metres. Those are the other sides' bases,
/// and its own of anything else.
fn mean_metres(arena: &Arena, lengths: &[u32], kind: Name, side: Side) -> Option<f32> {
    let is_sought = |owner: Side| (owner == side) != (kind == Mark::BASE);
    let marks = arena.marks.iter().filter(|mark| mark.kind == kind && mark.side.is_none_or(is_sought));
    let cells: Vec<usize> = marks.filter_map(|mark| arena.ground.map.index_at(mark.position)).collect();
    if cells.is_empty() {
        return None;
    }
    let sum: f32 = cells.iter().map(|&cell| lengths[cell] as f32 / UNITS_PER_METRE as f32).sum();
    Some(sum / cells.len() as f32)
}

/// A note for each kind of mark that is not built in, but whose name is nearly that of one.
fn likely_typos(marks: &[Mark]) -> BTreeSet<String> {
    let words = ["wall", "water", "cover", "floor", "base-red", "base-blue", "spawn-red", "spawn-blue"]
        .map(Name::fixed);
    let known: Vec<String> = Mark::built_in_kinds().chain(words).map(|kind| kind.to_string()).collect();
    let kinds: BTreeSet<Name> = marks.iter().map(|mark| mark.kind).collect();
    let note = |kind: Name| {
        let meant = Problem::nearest(kind.as_str(), &known).filter(|meant| kind != *meant)?;
        Some(format!("`{kind}` is taken for a mark of your own: is it a slip for `{meant}`?"))
    };
    kinds.into_iter().filter_map(note).collect()
}

/// Whether a flip across, down or both takes every cell to one like it, and every mark to the other side's.
fn is_mirrored(map: &Map, marks: &[Mark]) -> bool {
    let key = |kind, side, place: Vec3| (kind, side, map.index_at(place));
    let all: BTreeSet<_> = marks.iter().map(|mark| key(mark.kind, mark.side, mark.position)).collect();
    let size = Vec3::new(map.columns() as f32, map.rows() as f32, 0.0);
    [(true, false), (false, true), (true, true)].into_iter().any(|(across, down)| {
        let image = |place: Vec3| Vec3::select(glam::BVec3::new(across, down, false), size - place, place);
        let has_twin = |mark: &Mark| {
            all.contains(&key(mark.kind, mark.side.and_then(Side::opponent), image(mark.position)))
        };
        let is_alike = |cell: usize| {
            map.index_at(image(map.centre(cell))).is_some_and(|twin| map.cells[twin] == map.cells[cell])
        };
        marks.iter().all(has_twin) && (0..map.cells.len()).all(is_alike)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::maps::parse;

    fn survey(text: &str) -> Survey {
        Survey::of(parse("my.map", text).unwrap()).unwrap()
    }

    #[test]
    fn every_mark_that_is_cut_off_is_named() {
        let faults = survey("S = site\nS#R....B#S").faults;
        assert_eq!(faults.len(), 2);
        assert!(faults[1].to_string().contains("the site (row 1, column 10)"), "{}", faults[1]);
    }

    #[test]
    fn a_side_that_has_more_floor_or_a_shorter_way_is_named() {
        assert!(survey("H = hill\nR.....H.....B").unfairness.is_empty());
        assert_eq!(
            survey("H = hill\nR..H........B").unfairness,
            ["red has 3 m to a hill on average, and its opponent 9 m"]
        );
        assert_eq!(survey("R..B......").unfairness, ["80% of the floor is nearer to the blue base"]);
    }

    #[test]
    fn a_slip_in_a_mark_is_noted_and_placed_bases_go_by_their_own_spawns() {
        assert!(survey("A = armor\nR..A..B").notes[0].contains("a slip for `armour`"));
        for (text, is_red_first) in [("r............b", true), ("b............r", false)] {
            let arena = survey(text).arena;
            let red = arena.marks.iter().find(|mark| mark.label() == "base red").unwrap();
            assert_eq!(red.position.x < 7.0, is_red_first);
        }
    }

    #[test]
    fn a_pit_is_a_trap_and_a_half_turn_is_a_mirror() {
        let pit = survey("3R33B3\n33..33\n333333");
        assert!(pit.is_mirrored && pit.trapping_cells == 2 && pit.notes[0].contains("row 2, column 3"));
        assert!(survey("R.#.\n....\n.#.B").is_mirrored && !survey("R.#.\n....\n...B").is_mirrored);
    }
}
