//! Calls every function that Rhai has registered, with extreme arguments.

use std::any::TypeId;
use std::collections::BTreeSet;

use rhai::packages::{Package, StandardPackage};
use rhai::{Array, Blob, Dynamic, Engine, FLOAT, FnPtr, INT, Map};

use super::{SMALL, call, load};
use crate::budget::Budget;
use crate::library::cost;
use crate::size::Size;

/// How many built-in functions have been read for their cost, counting each set of parameter types.
const REVIEWED_FUNCTIONS: usize = 480;
/// An operator's operands are copies, which are charged, and its work is in proportion to their size.
const OPERATORS: &str = "! != % & * ** + += - / < << <= == > >= >> ^ |";
/// The properties that take a fixed time, or have been replaced.
const PROPERTIES: &str = "bits bytes ceiling chars end floor fraction int is_anonymous is_empty is_even is_exclusive \
                          is_finite is_inclusive is_infinite is_nan is_odd is_zero len name round start tag";

/// The name and parameter types of each of Rhai's functions.
fn built_ins() -> Vec<(String, Vec<TypeId>)> {
    let mut engine = Engine::new_raw();
    engine.register_global_module(StandardPackage::new().as_shared_module());
    engine.collect_fn_metadata(
        None,
        |info| Some((info.metadata.name.to_string(), info.metadata.param_types.to_vec())),
        true,
    )
}

#[test]
fn every_built_in_function_has_a_known_cost() {
    let is_among = |names: &str, name: &str| names.split_whitespace().any(|listed| listed == name);
    let is_known = |name: &str| match name.split_once('$') {
        Some((_, property)) => is_among(PROPERTIES, property),
        None => is_among(OPERATORS, name) || cost(name).is_some(),
    };
    let built_ins = built_ins();
    let unknown: BTreeSet<&String> =
        built_ins.iter().map(|(name, _)| name).filter(|name| !is_known(name)).collect();
    assert!(unknown.is_empty(), "give these a cost in library/costs.rs: {unknown:?}");
    assert_eq!(
        built_ins.len(),
        REVIEWED_FUNCTIONS,
        "Rhai's functions have changed; check that each has the right cost"
    );
}

/// The extreme values of a type. There are none for a type that scripts cannot make.
fn extreme_values(type_id: TypeId, budget: Budget) -> Vec<Dynamic> {
    let text = |text: String| Dynamic::from(text);
    let longest = "x".repeat(budget.text_bytes());
    let wide: Array = (0..budget.items as INT).rev().map(Dynamic::from).collect();
    let map: Map = (0..budget.items).map(|index| (index.to_string().into(), Dynamic::UNIT)).collect();
    // NaN leaves these with no total order, which a sort must survive.
    let mut not_ordered = Array::new();
    for index in 0..17 {
        not_ordered.extend([FLOAT::NAN, 1.0, FLOAT::from(-3 * index)].map(Dynamic::from));
    }
    let pointer = |name: &str| Dynamic::from(FnPtr::new(name).unwrap());
    let all: Vec<Dynamic> = vec![
        INT::MIN.into(),
        (-1 as INT).into(),
        (budget.items as INT).into(),
        (1_i64 << 40).into(),
        INT::MAX.into(),
        FLOAT::NAN.into(),
        FLOAT::MAX.into(),
        FLOAT::MIN_POSITIVE.into(),
        text(String::new()),
        text("x".into()),
        text("pad".into()),
        text(longest.clone()),
        'x'.into(),
        char::MAX.into(),
        true.into(),
        Dynamic::UNIT,
        Array::new().into(),
        wide.clone().into(),
        not_ordered.into(),
        vec![text(longest), wide[2..].to_vec().into()].into(),
        Dynamic::from_blob(Blob::new()),
        Dynamic::from_blob(vec![0xff; budget.items]),
        Map::new().into(),
        map.into(),
        pointer("yes"),
        pointer("grow"),
        pointer("nosuch"),
        Dynamic::from(INT::MIN..INT::MAX),
        Dynamic::from(0..INT::MAX),
        Dynamic::from(INT::MIN..=INT::MAX),
        Dynamic::from(1..=1 as INT),
    ];
    all.into_iter().filter(|value| type_id == TypeId::of::<Dynamic>() || value.type_id() == type_id).collect()
}

/// A call of a function on the variables `a` to `d`, as a script would write it. Rhai names the functions of a
/// property `get$NAME` and `set$NAME`.
fn expression(name: &str, arguments: usize) -> String {
    let variables = &["a", "b", "c", "d"][..arguments];
    match (name.split_once('$'), variables) {
        (Some((_, property)), [_]) => format!("a.{property}"),
        (Some((_, property)), _) => format!("{{ a.{property} = b; }}"),
        (None, [_]) if !name.starts_with(char::is_alphabetic) => format!("{name}a"),
        (None, _) if !name.starts_with(char::is_alphabetic) => format!("{{ a {name} b }}"),
        (None, _) => format!("{name}({})", variables.join(", ")),
    }
}

/// Calls each function with every combination of extreme arguments. An unbounded function hangs or aborts the test.
fn sweep(budget: Budget) {
    let callbacks = "fn yes(x) { true } fn yes(x, y) { true } fn grow(x) { [x, x] } fn grow(x, y) { [x, y] }";
    let mut calls = 0;
    let mut stopped = 0;
    for (name, types) in built_ins() {
        // `print` and `debug` write what `to_debug` gives, which would fill the test's output.
        let name = if ["print", "debug"].contains(&name.as_str()) { "to_debug".into() } else { name };
        let body =
            format!("this.result = {}; this.subject = take(a); take(this)", expression(&name, types.len()));
        let sandbox = load(callbacks, &body, budget).unwrap();
        let choices: Vec<Vec<Dynamic>> =
            types.iter().map(|&type_id| extreme_values(type_id, budget)).collect();
        for mut combination in 0..choices.iter().map(Vec::len).product() {
            let mut arguments = Vec::new();
            for values in &choices {
                arguments.push(values[combination % values.len()].clone());
                combination /= values.len();
            }
            calls += 1;
            match call(&sandbox, arguments) {
                Ok(answer) => assert!(budget.admits(&Size::of(&answer)), "{body}"),
                Err(cause) => {
                    assert!(cause.starts_with("test.rhai:") && cause.len() < 5000, "{body}: {cause}");
                    if cause.contains("or raise `max_") {
                        stopped += 1;
                    }
                }
            }
        }
    }
    assert!(calls > 5000 && stopped > 100, "{calls} calls, of which {stopped} were stopped");
}

#[test]
fn no_built_in_function_gets_past_the_budget() {
    sweep(Budget { items: 100, ..SMALL });
}

#[test]
#[ignore = "for measuring time and memory by hand"]
fn no_built_in_function_gets_past_the_default_budget() {
    sweep(Budget::ROLE);
}
