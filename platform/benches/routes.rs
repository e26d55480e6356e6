//! Shortest routes a second: `cargo bench --bench routes -- MAP`, for a Moving AI map whose scenario lies
//! beside it as MAP.scen. Without one, it is on a generated map.

use std::error::Error;
use std::time::Instant;

use greenroom_world::Rng;
use greenroom_world::maps::{self, Map};
use greenroom_world::spaces::Pathfinder;

/// The column and row of a route's start, and of its goal.
type Ends = ((i32, i32), (i32, i32));

const PASSES: usize = 5;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().skip(1).find(|word| !word.starts_with('-'));
    let (map, journeys) = match &path {
        Some(path) => read_scenario(path)?,
        None => {
            let map = maps::parse("generated", &maps::generate(500, 1)?)?;
            let journeys = at_random(&map);
            (map, journeys)
        }
    };
    let name = path.as_deref().unwrap_or("generated");
    println!("On {name}, with the time to prepare the map:");
    report("routes", &map, &journeys);

    // The goal is in a closet at the far end of a hall of a million cells.
    let mut rows = vec![".".repeat(1000); 1000];
    rows[998].replace_range(998.., "##");
    rows[999].replace_range(998.., "#.");
    report("walled-in goals", &maps::parse("hall", &rows.join("\n"))?, &[((0, 0), (999, 999)); 1000]);
    Ok(())
}

fn read_scenario(path: &str) -> Result<(Map, Vec<Ends>), Box<dyn Error>> {
    let map = maps::parse(path, &std::fs::read_to_string(path)?)?;
    let scenario = maps::parse_scenario(path, &std::fs::read_to_string(format!("{path}.scen"))?, &map)?;
    let journeys = scenario.journeys.iter().map(|journey| (journey.from, journey.to)).collect();
    Ok((map, journeys))
}

fn at_random(map: &Map) -> Vec<Ends> {
    let mut rng = Rng::stream(1, "routes", "");
    let cells = std::iter::repeat_with(|| (rng.below(map.columns()) as i32, rng.below(map.rows()) as i32));
    let floor: Vec<_> = cells.filter(|&(column, row)| map.cell(column, row).walkable).take(2000).collect();
    floor.chunks(2).map(|ends| (ends[0], ends[1])).collect()
}

fn report(what: &str, map: &Map, journeys: &[Ends]) {
    let mut rates = [(); PASSES].map(|()| {
        let began = Instant::now();
        let pathfinder = Pathfinder::new(map.clone(), journeys.len());
        std::hint::black_box(
            journeys.iter().filter_map(|&(from, to)| pathfinder.length(from, to)).sum::<f64>(),
        );
        journeys.len() as f64 / began.elapsed().as_secs_f64()
    });
    rates.sort_by(f64::total_cmp);
    println!("{:.0} {what} a second (the median of five passes over {})", rates[PASSES / 2], journeys.len());
}
