//! Small files that stand for too much work.

use super::{check, error, sized, tiles_at, tileset, walls};
use crate::maps::parse_with;

#[track_caller]
fn check_refused(inside: &str, expected: &str) {
    let message = error(&sized(2048, 2048, inside));
    assert!(message.starts_with("my.tmx") && message.contains(expected), "{message}");
}

fn huge_wall(pixels: &str) -> String {
    tileset(&format!(r#"tilewidth="{pixels}" tileheight="{pixels}""#), r#"<tile id="0" type="wall"/>"#)
}

#[test]
fn only_the_part_of_a_vast_shape_that_is_on_the_map_takes_work() {
    check(&walls(r#"<object x="10" y="-1e9" width="1e9" height="2e9"/>"#), ".##|.##");
    check(&(huge_wall("100000") + &tiles_at(1, 0, &[1])), ".##|...");
}

#[test]
fn too_much_to_paint_is_refused() {
    check_refused(&r#"<layer width="2048" height="2048"><data/></layer>"#.repeat(17), "67108864 tiles");
    check_refused(&walls(&r#"<object width="20480" height="20480"/>"#.repeat(65)), "268435456 square metres");
    check_refused(&(huge_wall("20480") + &tiles_at(0, 0, &[1; 65])), "268435456 square metres");
    check_refused(&(huge_wall("1e9") + &tiles_at(0, 0, &[1])), "20000000 corners and metres");
    let zigzag = format!(r#"<object><polyline points="{}"/></object>"#, "0,0 20480,0 ".repeat(5000));
    check_refused(&walls(&zigzag), "20000000 corners and metres");
    check_refused(&(huge_wall("1e300") + &tiles_at(0, 0, &[1])), "outside the map");
}

#[test]
fn too_many_marks_are_refused_in_any_format() {
    let spawns = tileset("", r#"<tile id="0" type="spawn"/>"#) + &tiles_at(0, 0, &[1; 100_001]);
    check_refused(&spawns, "100000 marks");
    assert!(error(&"r".repeat(100_001)).contains("100000 marks"));
    let kinds: String = (0..=1000).map(|number| format!(r#"<object type="kind {number}"/>"#)).collect();
    assert!(
        error(&sized(1, 1, &format!("<objectgroup>{kinds}</objectgroup>"))).contains("1000 kinds of mark")
    );
}

#[test]
fn too_much_text_is_refused() {
    check_refused(&"<".repeat(5_000_000), "5000000 XML tags");
    check_refused(&"=".repeat(10_000_000), "10000000 XML attributes");
    check_refused(&format!("<layer {}/>", "a='' ".repeat(101)), "100 attributes");
    check_refused(&walls(&"<object/>".repeat(1_000_000)), "1000000 objects");
    let points = "0,0 ".repeat(1_000_001);
    check_refused(&walls(&format!(r#"<object><polygon points="{points}"/></object>"#)), "1000000 points");
    assert!(error(&".\n".repeat(5_000_001)).contains("5000000 lines"));
}

#[test]
fn a_file_counts_once_however_often_it_is_named() {
    let open = |path: &str| Ok((path.to_owned(), "<template/>".to_owned()));
    let read = |different: usize| {
        let objects: String =
            (0..=10_000).map(|number| format!(r#"<object template="{}"/>"#, number % different)).collect();
        parse_with("my.tmx", &sized(1, 1, &walls(&objects)), &open)
    };
    assert!(read(10_000).is_ok());
    assert!(read(10_001).unwrap_err().to_string().contains("10000 tileset and template files"));
}
