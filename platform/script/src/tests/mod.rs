//! Scripts under their budgets, without a society around them.

mod sweep;

use std::rc::Rc;
use std::sync::Arc;

use greenroom_agents::runtime::Document;
use rhai::{Dynamic, Engine, Map};

use crate::budget::Budget;
use crate::program::Program;
use crate::sandbox::{Sandbox, on_deep_stack};
use crate::source::Hooks;

const HOOKS: Hooks = Hooks { named: &[("run", &["a", "b", "c", "d"])], handler: &[], help: "" };
/// Small, so that a script soon reaches its limits.
const SMALL: Budget = Budget { operations: 100_000, items: 1000, megabytes: 1, is_fixed: false };

fn load(top_level: &str, body: &str, budget: Budget) -> Result<Sandbox, String> {
    let text = format!("{top_level}\nfn run(a, b, c, d) {{ {body} }}");
    let source = Arc::new(Document::new("test.rhai".into(), text));
    let program = on_deep_stack(|| Program::compile(&source, budget, &HOOKS, None));
    program.map(|program| Sandbox::alone(Rc::new(program))).map_err(|problem| problem.to_string())
}

fn call(sandbox: &Sandbox, mut arguments: Vec<Dynamic>) -> Result<Dynamic, String> {
    arguments.resize(4, Dynamic::UNIT);
    let mut memory = Map::new().into();
    sandbox.begin_tick(0, 1, 1);
    let answer = on_deep_stack(|| sandbox.call("run", &mut memory, arguments))?;
    sandbox.check_memory(&memory)?;
    Ok(answer.unwrap())
}

#[test]
fn the_checks_change_no_result() {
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
fn ordinary_work_on_large_values_is_within_the_budget() {
    let top_level = "const TABLE = { let table = []; table.pad(10000, 1); table };";
    for body in [
        "let sum = 0; for i in 0..10000 { sum += TABLE[i]; }",
        "let list = []; for i in 0..5000 { list.push(i); } while !list.is_empty() { list.shift(); }",
        "this.seen = #{}; for i in 0..3000 { let key = `agent-${i}`; if key !in this.seen { this.seen[key] = i; } }",
        "let text = \"\"; for i in 0..4000 { text += i % 10; } for i in 0..text.len() { text[i..i + 2]; }",
        "let list = []; for i in 0..500 { list.push(#{ n: i * 37 % 101 }); } list.sort(|p, q| p.n - q.n);",
    ] {
        let outcome = call(&load(top_level, body, Budget::ROLE).unwrap(), Vec::new());
        assert_eq!(outcome.err(), None, "{body}");
    }
}

#[test]
fn work_that_rhai_counts_as_one_operation_is_charged_by_its_size() {
    let top_level =
        "const BIG = { let big = []; big.pad(900, 1); big }; fn take_it(x) {} fn copy_this() { this }";
    let setup =
        r#"let text = "x"; text.pad(15000, "x"); let big = BIG; let nest = [big]; let m = #{ big: big };"#;
    // A thousand rounds take few operations, and copy or search about 15 MB.
    for work in [
        "let copy = big;",
        "nest[0];",
        "m.big;",
        "BIG.len();",
        "len(BIG);",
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
        let outcome = call(&load(top_level, &body, SMALL).unwrap(), Vec::new());
        assert!(
            outcome.as_ref().is_err_and(|cause| cause.contains("copied or searched")),
            "{work}: {outcome:?}"
        );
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
        let outcome = load(top_level, body, SMALL).and_then(|sandbox| call(&sandbox, Vec::new()));
        assert!(
            outcome.as_ref().is_err_and(|found| found.contains(cause) && found.contains("test.rhai")),
            "{body}: {outcome:?}"
        );
    }
}

#[test]
fn a_closure_that_holds_itself_is_freed() {
    let witness = Rc::new(());
    let sandbox = load("", "let list = []; let f = || list; list = [a, f];", SMALL).unwrap();
    call(&sandbox, vec![Dynamic::from(witness.clone())]).map(drop).unwrap();
    assert_eq!(Rc::strong_count(&witness), 1);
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
