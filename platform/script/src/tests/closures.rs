//! Captured variables, which can form cycles and long chains, are never followed and never leak.

use std::rc::Rc;

use rhai::Dynamic;

use super::{SMALL, assert_fails, call, load, run};
use crate::budget::Budget;

/// Makes a map `m` that holds a closure `f`, which has captured a map that holds `f`.
const CYCLE: &str = "let a = #{}; let f = || a; a.f = f; let m = #{ f: f };";

#[test]
fn a_closure_that_holds_itself_is_freed() {
    let witness = Rc::new(());
    let sandbox = load("", "let list = []; let f = || list; list = [a, f];", SMALL).unwrap();
    call(&sandbox, vec![Dynamic::from(witness.clone())]).map(drop).unwrap();
    assert_eq!(Rc::strong_count(&witness), 1);
}

#[test]
fn what_would_follow_captured_variables_is_refused() {
    for (work, cause) in [
        ("m.to_json()", "cannot be turned into JSON"),
        ("to_json(#{ list: [m] })", "cannot be turned into JSON"),
        (r#"m.call(Fn("to_json"))"#, "cannot be turned into JSON"),
        (r#"let text = "ab"; text[0..1] = m;"#, "cannot be stored in a text"),
        (r#"let text = "ab"; text.replace("a", m);"#, "Function not found"),
        ("m == m", "Function not found"),
    ] {
        assert_fails(run("", &format!("{CYCLE} {work}"), SMALL), cause, work);
    }
}

#[test]
fn a_closure_can_be_printed_and_matched() {
    for work in
        ["m.to_string()", "m.to_debug()", "`${m}`", r#""" + [m]"#, r#"let text = ""; text += m; text"#]
    {
        let text = run("", &format!("{CYCLE} {work}"), SMALL).unwrap();
        assert_eq!(text.matches("anon$").count(), 1, "{work}: {text}");
    }
    assert_eq!(run("", &format!("{CYCLE} switch m {{ () => 1, 0..9 => 2, _ => 3 }}"), SMALL), Ok("3".into()));
    assert_eq!(run("", "#{ f: Fn(\"abs\") }.to_json()", SMALL), Ok(r#"{"f":"abs"}"#.into()));
}

/// Each of the 5,000 closures leads to the same 100 arrays, so following them would take 5,000,000,000 steps.
#[test]
fn a_script_that_is_stopped_while_it_prints_closures_ends_at_once() {
    let setup = "
        let f = || 0;
        for i in 0..100 { let list = []; list.pad(10000, 0); let next = f; f = || [list, next]; }
        let closures = []; closures.pad(5000, f);";
    let budget = Budget { operations: 5000, ..Budget::ROLE };
    for (work, cause) in [
        ("closures.to_string();", "5000 operations"),
        ("`${closures}`;", "5000 operations"),
        ("loop { switch closures { 1 => 0 } }", "copied or searched"),
    ] {
        assert_fails(run("", &format!("{setup} {work}"), budget), cause, work);
    }
}
