//! An instrumented script gives the right results.

use rhai::{Dynamic, Engine};

use super::{SMALL, call, load, run};
use crate::budget::Budget;

#[test]
fn probes_change_no_result() {
    let top_level = r#"
        const TABLE = [[1, 2], [3, 4]];
        const NAMES = #{ red: "Ada", list: [5, 6] };
        fn twice(x) { x * 2 }
        fn grow(list) { list.push(1); list.len() }
        fn find(x) { x + 1 }
        fn bump() { this += 1; }
        fn peek() { TABLE[0] }
        fn nothing() {}"#;
    let bodies = [
        "[TABLE[1][0], TABLE[TABLE[0][0]][1], NAMES.red, NAMES.list[1], NAMES.list.len, TABLE.len(), NAMES?.no?.x]",
        "let copy = TABLE[0]; copy.push(9); [copy, TABLE[0], 2 in TABLE[0]]",
        "let TABLE = [7]; [TABLE[0], peek!()]",
        "let x = [1]; push(x, 2); [grow(x), x, len(x), find(1), x.filter(|n| n > 1)]",
        "let x = 1; x.bump(); [x, nothing(), twice(x)]",
        "let total = 0; [1, 2, 3].for_each(|| total += this); let add = |n| total += n; add.call(4); total",
        "let x = [3, 1, 2]; x.sort(|p, q| q - p); [x, x.map(twice), x.map(Fn(\"twice\")), x.map(Fn(\"to_string\"))]",
        "let m = #{ n: 1, filter: |x| this.n + x }; m.filter(2)",
        "let m = #{ seen: #{ x: 1 }, list: [1] }; [\"x\" in m.seen, \"y\" in m.seen, 1 !in m.list, 1 in 0..3]",
        r#"let s = "héllo"; s[0] = 'j'; s[1].make_upper(); let t = s[-1].to_string(); s[1..2].to_upper(); [s, t]"#,
        r#"let s = "a"; s += 1; s += 2.5; s += [1, "b"]; s += 'c'; s += (); s += "é".to_blob(); s -= "a"; s"#,
        r#"let s = "ab"; s.pad(5, "xy"); s.replace("x", "--"); s.replace('a', 'b'); s[0..1] = "zz"; [s, s.len, s.split("-")]"#,
        r#"let out = []; for c in "abcd".chars(1, 2) { out += c; } for c in "ab".chars { out += c; } for (c, i) in "xy".chars() { out += i; } out"#,
        r#"[max("a", "b"), min("a", "b"), max(1, 2), parse_int("12"), parse_json(`{"a": [1, 2.5, null]}`), #{ a: 1 }.to_json()]"#,
        "let n = 2; n **= 3; let x = 2; x **= 2.0; [n, x, 2 ** 3 ** 2, -2 ** 2, 4.0 ** 0.5, 2.0 ** -1]",
        r#"let log = []; try { throw [1]; } catch (e) { log += e; } try { 2 ** -1; } catch { log += "power"; } log"#,
        "let x = 0; let y = loop { x += 1; if x > 3 { break x; } }; do { x -= 1; } while x > 1; switch y { 1 => 0, 2..9 if x == 1 => `${x}${[y]}`, _ => 2 }",
        "let g = [[0, 0], [0, 0]]; let i = 1; g[i][g[0][0]] += 5; g[0] = #{ k: [1] }; g[0].k[0] = i; g[0].k.push(2); g",
        "let q = [1, 2, 3, 4]; q.shift(); q.insert(0, 9); q.retain(|x| x != 3); q.drain(0..1); let r = take(q); [q, r, r.reduce(|s, x| s + x, 0)]",
        r#"[len(TABLE), is_empty(NAMES.list), "red" in NAMES, 7 !in NAMES.list, NAMES.keys(), NAMES.get("list")]"#,
        r#"[NAMES.red.to_upper(), NAMES.red[1..3].len(), NAMES.list.len().to_float(), NAMES.values().len(), TABLE[0].contains(2)]"#,
        "const LOCAL = [1]; try { LOCAL.clear(); } catch { return LOCAL.len(); } 0",
    ];
    let mut plain = Engine::new();
    plain.set_max_expr_depths(64, 64).set_optimization_level(rhai::OptimizationLevel::None);
    for body in bodies {
        // At the top level of plain Rhai, a body sees the constants.
        let expected = plain.eval::<Dynamic>(&format!("{top_level}\n{body}")).unwrap();
        let found = call(&load(top_level, body, Budget::ROLE).unwrap(), Vec::new());
        assert_eq!(found.map(|found| format!("{found:?}")), Ok(format!("{expected:?}")), "{body}");
    }
}

#[test]
fn index_of_searches_for_a_text_even_if_it_is_the_name_of_a_function() {
    for (body, expected) in [
        (r#"["north", "find"].index_of("find")"#, "1"),
        (r#"index_of(["north", "len"], "len")"#, "1"),
        (r#"["", "is_empty"].index_of("is_empty")"#, "1"),
        (r#"["north", "yes"].index_of("yes")"#, "1"),
        (r#"["sort", 2, "sort"].index_of("sort", 1)"#, "2"),
        (r#"["pad", 2, "pad"].index_of("pad", -1)"#, "2"),
        (r#"["pad"].index_of("pad", 5)"#, "-1"),
        (r#"["north"].index_of("find")"#, "-1"),
        (r#"[1, 'x'].index_of("x")"#, "1"),
        (r#"WORDS.index_of("find")"#, "1"),
        (r#"["north", "find"].index_of(|word| word == "find")"#, "1"),
        (r#"["north"].index_of(yes)"#, "0"),
        (r#""to find".index_of("find")"#, "3"),
        (r#"["find" in WORDS, WORDS.contains("map")]"#, "[true, false]"),
    ] {
        let top_level = r#"const WORDS = ["north", "find"]; fn yes(x) { true }"#;
        assert_eq!(run(top_level, body, SMALL), Ok(expected.into()), "{body}");
    }
}

#[test]
fn no_call_can_change_a_constant_for_the_next() {
    let top_level = r#"
        const LIST = [1, 2];
        const OBJECT = #{ n: 1, len: || { this.n += 1; 0 } };
        fn values() { this.push(3); }"#;
    for change in [
        "LIST.push(3)",
        "LIST.values()",
        "OBJECT.len()",
        "LIST.index_of(|| { this = 9; false })",
        "LIST[0] = 9",
    ] {
        let body = format!("try {{ {change}; }} catch {{}} [LIST[0], LIST.len(), OBJECT.n]");
        assert_eq!(run(top_level, &body, SMALL), Ok("[1, 2, 1]".into()), "{change}");
    }
}

/// The system's maths library differs in the last digit for some of these inputs.
#[test]
fn maths_comes_from_libm() {
    type Function = fn(f64, f64) -> f64;
    let functions: [(&str, Function); 24] = [
        ("sin(a)", |a, _| libm::sin(a)),
        ("a.cos()", |a, _| libm::cos(a)),
        ("tan(a)", |a, _| libm::tan(a)),
        ("asin(b)", |_, b| libm::asin(b)),
        ("acos(b)", |_, b| libm::acos(b)),
        ("atan(a)", |a, _| libm::atan(a)),
        ("atan(a, b)", libm::atan2),
        ("sinh(a)", |a, _| libm::sinh(a)),
        ("cosh(a)", |a, _| libm::cosh(a)),
        ("tanh(b)", |_, b| libm::tanh(b)),
        ("asinh(a)", |a, _| libm::asinh(a)),
        ("acosh(a)", |a, _| libm::acosh(a)),
        ("atanh(b)", |_, b| libm::atanh(b)),
        ("hypot(a, b)", libm::hypot),
        ("exp(a)", |a, _| libm::exp(a)),
        ("ln(a)", |a, _| libm::log(a)),
        ("log(a)", |a, _| libm::log10(a)),
        ("log(a, b)", |a, b| libm::log(a) / libm::log(b)),
        ("a ** b", libm::pow),
        ("a ** 7", |a, _| libm::pow(a, 7.0)),
        ("3 ** a", |a, _| libm::pow(3.0, a)),
        ("a **= b; a", libm::pow),
        ("let m = #{ x: [a] }; m.x[0] **= b; m.x[0]", libm::pow),
        ("[a].map(Fn(\"exp\"))[0]", |a, _| libm::exp(a)),
    ];
    for (body, expected) in functions {
        let sandbox = load("", body, SMALL).unwrap();
        for step in 1..1000 {
            let a = 1.0 + f64::from(step) * 0.0137;
            let b = f64::from(step) / 1001.0;
            let found = call(&sandbox, vec![a.into(), b.into()]).unwrap().as_float().unwrap();
            assert_eq!(found.to_bits(), expected(a, b).to_bits(), "{body} of {a} and {b}");
        }
    }
}
