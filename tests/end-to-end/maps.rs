//! `greenroom map`, generated maps, and maps from Tiled and OpenStreetMap.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::desk::Desk;

#[test]
fn every_built_in_arena_is_mirrored_has_no_trap_and_suits_every_game() {
    let desk = Desk::new();
    let maps = desk.json("list maps");
    let games = desk.json("list games");
    for name in maps.as_array().unwrap().iter().map(|map| map["name"].as_str().unwrap()).chain(["generated"])
    {
        // No two sides play on the hospital's floor.
        if name == "ward" {
            continue;
        }
        let survey = desk.json(&format!("map {name}"));
        assert_eq!(
            [&survey["mirrored"], &survey["fair"], &survey["notes"]],
            [&json!(true), &json!(true), &json!([])],
            "{name}"
        );
        assert_eq!(survey["games"].as_array().unwrap().len(), games.as_array().unwrap().len(), "{name}");
    }
}

#[test]
fn a_map_plays_the_same_as_text_and_from_tiled() {
    let desk = Desk::new();
    desk.run("new my.tmx --from terraces");
    desk.run("map my.tmx --out my.map");
    let digest =
        |map| desk.json(&format!("run -q --set world.map={map} --set world.duration=2m"))["digest"].take();
    assert_eq!([digest("my.tmx"), digest("my.map")], [digest("terraces"), digest("terraces")]);
    assert!(desk.path("greenroom-tiles.png").exists());
    desk.run("map my.tmx --out my.svg");
    assert!(desk.read("my.svg").contains(">launcher</text>"));
    assert!(desk.attempt("map my.tmx --out my.svg").stderr.contains("already exists"));
}

#[test]
fn a_generated_map_follows_its_own_seed_or_else_the_runs() {
    let desk = Desk::new();
    desk.run("map generated --size 60 --seed 5 --out five.map");
    let digest = |keys: &str| desk.json(&format!("run -q --set world.duration=1m {keys}"))["digest"].take();
    let generated = "--set world.map=generated --set world.size=60";
    assert_eq!(digest(&format!("--seed 5 {generated}")), digest("--seed 5 --set world.map=five.map"));
    assert_eq!(digest(&format!("{generated} --set world.map_seed=5")), digest("--set world.map=five.map"));
}

#[test]
fn faults_and_unfairness_are_named_beside_the_drawing() {
    let desk = Desk::new();
    desk.write("cut.map", "S = site\nR....B#S").write("lopsided.map", "R...B.........");
    let cut = desk.attempt("map cut.map");
    assert!(
        cut.status == Some(1)
            && cut.stdout.starts_with("R....B#S")
            && cut.stdout.contains("the site (row 1, column 8)")
    );
    let lopsided = desk.run("map lopsided.map");
    assert!(
        lopsided.contains("of the floor is nearer to the blue base")
            && lopsided.contains("Bomb needs a map with a `site` mark")
    );
}

#[test]
fn routes_have_their_lengths_and_a_walled_in_goal_has_none() {
    let desk = Desk::new();
    let rows =
        ["0 0 2 1", "0 0 4 0", "1 1 1 1", "3 0 0 0"].map(|ends| format!("0 my maps/a.map 5 2 {ends} 0\r\n"));
    desk.write("a.map", "type octile\nheight 2\nwidth 5\nmap\n...@.\n...@@")
        .write("a.scen", format!("version 1\r\n{}", rows.concat()));
    assert_eq!(
        desk.json("map a.map --routes a.scen"),
        json!({ "lengths": [1.0 + 2_f64.sqrt(), null, 0.0, null] })
    );
    desk.write("b.scen", "version 1\n0 a.map 5 2 0 0 9 9 1")
        .refuses("map a.map --routes b.scen", &["b.scen:2", "the goal 9, 9 is outside the map"]);
}

#[test]
fn routes_say_when_an_end_is_not_floor_or_the_scenario_is_for_another_map() {
    let desk = Desk::new();
    desk.write("a.map", "type octile\nheight 2\nwidth 3\nmap\n...\n@.W");
    let attempt = |row: &str, flags: &str| {
        desk.write("a.scen", format!("version 1\n0\t{row}\t1\n"));
        desk.attempt(&format!("map a.map --routes a.scen {flags}"))
    };
    assert_eq!(attempt("old maps\\A.map 3 2 0 0 1 0", "").stderr, "");

    let blocked = attempt("a.map 3 2 0 1 2 1", "");
    assert!(
        blocked.stdout.contains("none: the start is a wall, and the goal is water"),
        "{}",
        blocked.stdout
    );
    let as_json = attempt("a.map 3 2 0 0 0 1", "--json");
    assert!(as_json.stderr.contains("a.scen:2: the goal is a wall"), "{}", as_json.stderr);

    for row in ["other.map 3 2 0 0 1 0", "a.map 30 2 0 0 1 0", "other.map 30 2 9 0 1 0"] {
        let stderr = attempt(row, "").stderr;
        assert!(stderr.contains("the scenario is for another map"), "{stderr}");
    }
    desk.write("long.scen", "0 a.map 3 2 0 0 1 0 1\n".repeat(100_001));
    desk.refuses("map a.map --routes long.scen", &["long.scen:100001", "100000 routes"]);
}

#[test]
fn collision_shapes_from_other_files_block_routes_and_a_spawn_area_keeps_clear_of_them() {
    let desk = Desk::new();
    desk.write("art/trunk.tx", "<template><object width='8' height='16'/></template>");
    desk.write(
        "art/trees.tsx",
        "<tileset tilewidth='24' tileheight='24'>
          <tile id='0'><objectgroup><object template='trunk.tx' x='8' y='8'/></objectgroup></tile>
        </tileset>",
    );
    desk.write(
        "wood.tmx",
        "<map orientation='orthogonal' width='3' height='3' tilewidth='8' tileheight='8'>
          <tileset firstgid='1' source='art/trees.tsx'/>
          <layer name='Trees' width='3' height='3'><data encoding='csv'>0,0,0,0,0,0,1,0,0</data></layer>
          <objectgroup><object type='spawn' x='8' y='0' width='8' height='24'/></objectgroup>
        </map>",
    );
    let survey = desk.json("map wood.tmx");
    assert_eq!(survey["playable"], 7);
    assert_eq!(survey["marks"][0]["place"], json!([1.5, 0.5, 0.0]));
    desk.write("wood.scen", "0 wood.map 3 3 0 2 2 2 6");
    assert_eq!(desk.json("map wood.tmx --routes wood.scen"), json!({ "lengths": [6.0] }));
}

#[test]
fn what_cannot_be_played_is_refused() {
    let desk = Desk::new();
    let tmx = |orientation: &str, inside: &str| {
        format!(
            "<map orientation='{orientation}' width='9' height='9' tilewidth='8' tileheight='8'>\n{inside}</map>"
        )
    };
    desk.write("hex.tmx", tmx("hexagonal", ""))
        .write("bare.tmx", tmx("orthogonal", ""))
        .write("plain.map", "R....B");
    desk.write("maps/lost.tmx", tmx("orthogonal", "<tileset firstgid='1' source='art.tsx'/>"));
    desk.refuses("map hex.tmx", &["hex.tmx:1", "hexagonal", "orthogonal"]);
    desk.refuses("run --set world.map=maps/lost.tmx", &["lost.tmx:2", "needs a tileset", "maps/art.tsx"]);
    desk.refuses(
        "run --set world.map=bare.tmx",
        &["Capture the Flag needs a map with a `base red` mark", "Tiled"],
    );
    desk.refuses(
        "run --set world.map=plain.map --set world.game=domination",
        &["Domination needs a map with a `point` mark"],
    );
    desk.refuses("run --set world.size=60", &["world.size", "generated"]);
    desk.refuses("run --set world.map=generated --set world.size=9", &["world.size", "from 45"]);
    desk.refuses("map bastion --seed 2", &["generated"]);
    desk.run("run -q --set world.map=bare.tmx --set world.game=deathmatch --set world.duration=10s");
}

/// About 110 metres square, with a street and a hospital. The street's name is markup.
const EXTRACT: &str = "<osm><bounds minlon='0' minlat='0' maxlon='0.001' maxlat='0.001'/>
<node id='1' lon='0.0002' lat='0.0002'/><node id='2' lon='0.0008' lat='0.0002'/><node id='3' lon='0.0008' lat='0.0005'/>
<node id='4' lon='0' lat='0.0001'/><node id='5' lon='0.001' lat='0.0001'/>
<way id='1'><nd ref='1'/><nd ref='2'/><nd ref='3'/><nd ref='1'/><tag k='building' v='yes'/><tag k='amenity' v='hospital'/></way>
<way id='2'><nd ref='4'/><nd ref='5'/><tag k='highway' v='residential'/><tag k='name' v='&lt;b>Mill'/></way></osm>";

#[test]
fn a_town_suits_every_game_and_has_addresses() {
    let desk = Desk::new();
    let survey = desk.json("map town --size 300 --seed 2");
    assert_eq!(
        [&survey["columns"], &survey["lacks"], &survey["credit"]],
        [&json!(300), &json!({}), &json!(null)]
    );
    assert!(survey["addresses"].as_array().unwrap().len() > 30);
    desk.run("run -q --set world.map=town --set world.size=300 --set world.duration=5s --out played");
    desk.refuses("run --set world.map=town --set world.size=80", &["world.size", "from 200"]);
    desk.refuses("run --set world.map=town --set world.bounds=[0,0,1,1]", &["world.bounds", "OpenStreetMap"]);
}

#[test]
fn an_extract_is_cut_by_its_bounds_and_credited_wherever_it_is_drawn() {
    const CREDIT: &str = "© OpenStreetMap contributors";
    let desk = Desk::new();
    desk.write("my.osm", EXTRACT);
    assert_eq!(desk.json("map my.osm")["addresses"][0]["name"], "<b>Mill 1");
    assert_eq!(desk.json("map my.osm --bounds -1,0,0.0005,1")["columns"], 56);
    desk.run("map my.osm --out my.tmx");
    desk.run("map my.tmx --out my.map");
    desk.run("map my.map --out my.svg");
    desk.run("run -q --set world.map=my.osm --set world.duration=5s --out played");
    for file in ["my.svg", "played/report.html"] {
        assert!(desk.read(file).contains(CREDIT), "{file}");
    }
    desk.refuses(
        "run --set world.map=my.osm --set world.bounds=[1,1,2,2]",
        &["world.bounds", "try bounds = ["],
    );
    desk.refuses("run --set world.map=my.osm --set world.bounds=[1,1]", &["world.bounds", "four numbers"]);
    desk.refuses("map my.osm --bounds 1,1,2,2", &["outside the extract", "--bounds \"["]);
}

fn outside_files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data").join(folder).read_dir().unwrap();
    let mut files = Vec::new();
    for entry in entries {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(outside_files(&path, extension));
        } else if path.extension() == Some(extension.as_ref()) {
            files.push(path);
        }
    }
    files
}

#[test]
#[ignore = "needs the Moving AI maps in ../shared/data/movingai"]
fn every_moving_ai_route_has_its_published_length() {
    let scenarios = outside_files("movingai".as_ref(), "scen");
    assert!(scenarios.len() >= 4);
    for scenario in scenarios {
        let found = Desk::new().json(&format!(
            "map {} --routes {}",
            scenario.with_extension("").display(),
            scenario.display()
        ));
        let text = std::fs::read_to_string(&scenario).unwrap();
        let stated: Vec<f64> =
            text.lines().skip(1).filter_map(|row| row.split_whitespace().last()?.parse().ok()).collect();
        assert_eq!(found["lengths"].as_array().unwrap().len(), stated.len());
        for (found, stated) in found["lengths"].as_array().unwrap().iter().zip(stated) {
            assert!((found.as_f64().unwrap() - stated).abs() <= 0.01, "{scenario:?}: {found} {stated}");
        }
    }
}

#[test]
#[ignore = "needs the Moving AI maps in ../shared/data/movingai"]
fn every_game_can_be_played_on_a_moving_ai_map() {
    let map = outside_files("movingai".as_ref(), "map")
        .into_iter()
        .find(|map| map.ends_with("den312d.map"))
        .unwrap();
    for game in ["deathmatch", "domination", "bomb", "king-of-the-hill"] {
        let runs =
            crate::referee::play(2, &[("world.game", game), ("world.map", &map.display().to_string())]);
        assert!(
            runs.iter().all(|run| run.get("score.red") > Some(0.0) && run.get("bodies.stuck") == Some(0.0)),
            "{game}"
        );
    }
}

#[test]
#[ignore = "needs the Tiled maps in ../shared/data/tiled"]
fn every_published_tiled_map_loads_if_its_cells_are_square() {
    let desk = Desk::new();
    let maps = outside_files("tiled".as_ref(), "tmx");
    assert!(maps.len() > 25);
    for map in &maps {
        let command = format!("map {}", map.display());
        if is_square(map) {
            assert_eq!(desk.json(&command)["valid"], true);
        } else {
            desk.refuses(&command, &["Greenroom's cells are square"]);
        }
    }
    // These hold one layer in five encodings. Named as walls, it must give one map.
    let drawing = |encoding: &str| {
        let map = maps.iter().find(|map| map.ends_with(format!("tiled_{encoding}.tmx"))).unwrap();
        desk.write("walls.tmx", std::fs::read_to_string(map).unwrap().replace("Tile Layer 1", "walls"));
        desk.run("map walls.tmx").lines().take(100).collect::<String>()
    };
    let drawings = ["csv", "base64", "base64_gzip", "base64_zlib", "base64_zstandard"].map(drawing);
    assert!(drawings[0].contains("####") && drawings.iter().all(|drawing| *drawing == drawings[0]));
    let xml = maps.iter().find(|map| map.ends_with("tiled_xml.tmx")).unwrap();
    assert_eq!(
        drawing("xml").matches('#').count(),
        std::fs::read_to_string(xml).unwrap().matches("<tile gid=").count()
    );
}

fn is_square(map: &Path) -> bool {
    let text = std::fs::read_to_string(map).unwrap();
    text.lines().any(|line| line.contains("<map ") && line.contains(r#"orientation="orthogonal""#))
}
