//! Honest work fits the budget, and wasteful work is stopped.

use super::{SMALL, assert_fails, run};
use crate::budget::Budget;

#[test]
fn ordinary_work_on_large_values_is_within_the_budget() {
    let top_level = "const TABLE = { let table = []; table.pad(10000, 1); table };";
    for body in [
        "let sum = 0; for i in 0..10000 { sum += TABLE[i]; }",
        "let list = []; for i in 0..5000 { list.push(i); } while !list.is_empty() { list.shift(); }",
        "this.seen = #{}; for i in 0..3000 { let key = `agent-${i}`; if key !in this.seen { this.seen[key] = i; } }",
        "let text = \"\"; for i in 0..4000 { text += i % 10; } for i in 0..text.len() { text[i..i + 2]; }",
        "let list = []; for i in 0..500 { list.push(#{ n: i * 37 % 101 }); } list.sort(|p, q| p.n - q.n);",
    ] {
        assert_eq!(run(top_level, body, Budget::ROLE).err(), None, "{body}");
    }
}

#[test]
fn reading_a_large_constant_is_not_charged_as_a_copy() {
    let top_level = r#"
        const LIST = { let list = []; list.pad(900, 1); list };
        const MAP = #{ list: LIST, name: "x" };
        const TEXT = { let text = "x"; text.pad(2000, "x"); text };"#;
    for work in [
        "LIST.len();",
        "len(LIST);",
        "LIST.is_empty();",
        "LIST.get(i % 900);",
        "1 in LIST;",
        "MAP.list.len();",
        "len(MAP.list);",
        r#""name" in MAP;"#,
        r#"MAP.get("name").len();"#,
        "MAP.keys();",
        "TEXT.len();",
    ] {
        assert_eq!(run(top_level, &format!("for i in 0..1000 {{ {work} }}"), SMALL).err(), None, "{work}");
    }
}

#[test]
fn a_long_text_adds_nothing_to_the_cost_of_indexing_other_values() {
    let top_level = "const TABLE = { let table = []; table.pad(5000, 1); table };";
    let setup = r#"
        let text = "x"; text.pad(40000, "x"); this.log = text;
        this.marks = #{}; let grid = [['.', '.'], ['.', '.']]; let words = ["ab", "cd"]; let list = TABLE;"#;
    let budget = Budget { megabytes: 2, ..Budget::ROLE };
    for work in [
        r#"this[`key-${i % 10}`] = "";"#,
        r#"this.marks["a"] = 'x';"#,
        "grid[0][1] = '#';",
        "grid[i % 2][grid.len() - 1] = '#';",
        "words[i % 2][0] = 'x';",
        r#"words[0][0..1] = "y";"#,
        "words[1][0..1];",
        "list[4000] = list[-4000] + TABLE[4000];",
    ] {
        let body = format!("{setup} for i in 0..1000 {{ {work} }}");
        assert_eq!(run(top_level, &body, budget).err(), None, "{work}");
    }
}

#[test]
fn work_that_rhai_counts_as_one_operation_is_charged_by_its_size() {
    let top_level = "const BIG = { let big = []; big.pad(900, 1); big };
        const WITH_FUNCTION = #{ big: BIG, callback: || 1 };
        fn take_it(x) {}
        fn copy_this() { this }";
    let setup = r#"let text = "x"; text.pad(15000, "x"); let big = BIG; let nest = [big]; let m = #{ big: big };
        let texts = [[], text]; this.text = text;"#;
    // A thousand rounds take few operations, and copy or search about 15 MB.
    for work in [
        "let copy = big;",
        "nest[0];",
        "m.big;",
        "BIG.pop();",
        "pop(BIG);",
        "WITH_FUNCTION.len();",
        "take_it(big);",
        "big.copy_this();",
        "nest.get(0).len();",
        "nest.some(|x| true);",
        "let f = || big; len(big);",
        "try { nosuch(BIG); } catch {}",
        "try { big * 2; } catch {}",
        "try { [1, 2].sort(|p, q| BIG); } catch {}",
        "text[14000];",
        "text[0] = 'y';",
        "texts[-1][i] = 'y';",
        "texts[i % 1 + 1][{ m[\"k\"] = 1; 0 }] = 'y';",
        "this.text[0] = 'y';",
        "this.text[0..1] = 1;",
        "texts[0] = []; texts[0][{ texts[0] = texts[1]; 0 }] = 'y';",
        "text[0].make_upper();",
        "text[1..2];",
        "text -= \"y\";",
        "text.contains(\"y\");",
        "text.chars.len;",
        "max(text, \"\");",
        "for c in text { break; }",
        "text.call(Fn(\"to_upper\"));",
        "m[text];",
        "switch big { 1 => 0 }",
        "big.to_string();",
    ] {
        let body = format!("{setup} for i in 0..1000 {{ {work} }}");
        assert_fails(run(top_level, &body, SMALL), "copied or searched", work);
    }
}

#[test]
fn no_way_round_the_limits_is_left_open() {
    for (top_level, body, cause) in [
        ("", r#""x".call(Fn("pad"), 10, "")"#, "empty text"),
        ("", r#"["x"].reduce("pad", "")"#, "cannot be passed by name"),
        ("fn pad() {}", r#""x".call(Fn("pad"), 10, "")"#, "rename yours"),
        ("fn pad() {}", r#""x".call(pad, 10, "")"#, "rename yours"),
        ("", r#"parse_json("{ \"a\": blob(1 << 40) }")"#, "not JSON"),
        ("", "let x = []; loop { let y = []; y.push(take(x)); x = take(y); }", "nests more than 64"),
        ("", r#"let key = "k"; key.pad(15000, "k"); for i in 0..10 { this[key + i] = 1; }"#, "`max_items`"),
        ("", "let x = 1; this.f = || x;", "holds a closure"),
        ("", "try { [1].map(|x| blob(1 << 40)); } catch {}", "`max_items`"),
        ("", "[2, 1].sort(|p, q| blob(1 << 40));", "`max_items`"),
        ("let s = \"x\"; s.pad(10, \"\");", "", "empty text"),
        ("", &"a;".repeat(30_000), "at most 20000 names"),
        (&"let x = [];".repeat(30_000), "", "at most 256 kB"),
        ("", &format!("let {} = 1;", "k".repeat(300)), "at most 256 bytes"),
    ] {
        assert_fails(run(top_level, body, SMALL), cause, body);
    }
}
