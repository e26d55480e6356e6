//! `greenroom team`.

mod imports;
mod names;
mod syntaxes;

use serde_json::{Value, json};

use crate::desk::Desk;

const SCOUTS: &str = r#"
[concepts]
map = []
sighting = []
flag-sighting = ["sighting"]
[roles.scout]
inputs = ["map"]
outputs = ["flag-sighting"]
[providers.ada]
role = "scout"
cost = 2
[providers.bo]
role = "scout"
[request]
inputs = ["map"]
outputs = ["sighting"]
"#;

fn scouts() -> Desk {
    let desk = Desk::new();
    desk.write("my.toml", SCOUTS);
    desk
}

/// The prefixes of the ontologies in these tests.
const PREFIXES: &str = "@prefix : <http://example.org/crew#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
";

/// Writes `my.toml`, a market in which one provider gives `had` and the request is for `needed`.
fn write_market(desk: &Desk, files: &[&str], had: &str, needed: &str) {
    let market = format!(
        "ontologies = {files:?}\n[roles.rider]\noutputs = ['{had}']\n[providers.ada]\nrole = 'rider'\n\
         [request]\noutputs = ['{needed}']\n"
    );
    desk.write("my.toml", market);
}

/// Whether having one concept of some ontologies satisfies a need for another.
fn satisfies(desk: &Desk, files: &[&str], had: &str, needed: &str) -> bool {
    write_market(desk, files, had, needed);
    column(&desk.json_of_any("team my.toml"), "expression") == ["ada"]
}

fn column(found: &Value, key: &str) -> Vec<Value> {
    found["teams"].as_array().unwrap().iter().map(|team| team[key].clone()).collect()
}

#[test]
fn lus_example_gives_what_its_equations_give_and_the_first_team_wins() {
    let desk = Desk::new();
    let found = desk.json("team lu");
    assert_eq!(
        column(&found, "expression"),
        ["AND(GA1, GA2)", "AND(GA1, GA3, GA4)", "AND(GA1, OR(GA2, GA3), GA4)"]
    );
    let accepts: Vec<String> =
        column(&found, "accept").iter().map(|accept| format!("{:.4}", accept.as_f64().unwrap())).collect();
    assert_eq!(accepts, ["0.7765", "0.7333", "0.6013"]);
    for (reason, likelihood) in column(&found, "reason").iter().zip(["0.7500", "0.6667", "0.5125"]) {
        assert!(reason.as_str().unwrap().contains(likelihood), "{reason}");
    }
    desk.run("new lu.toml --from lu");
    desk.write("open.toml", desk.read("lu.toml").split("[[teams]]").next().unwrap());
    assert_eq!(column(&desk.json("team open.toml"), "expression"), ["AND(GA1, GA2)", "AND(GA1, GA4, GA3)"]);
}

#[test]
fn cost_decides_until_somebody_states_a_feature() {
    let desk = scouts();
    let found = desk.json("team my.toml");
    assert_eq!(
        [&found["teams"][0]["slots"], &found["teams"][0]["accept"]],
        [&json!([["bo", "ada"]]), &json!(0.5)]
    );
    assert_eq!(found["cheapest"], json!({ "cost": 1.0, "proved": true, "bound": 1.0 }));
    let stated = "team my.toml --set providers.ada.quality=0.9 --set providers.bo.quality=0.2";
    assert_eq!(column(&desk.json(stated), "cost"), [2.0, 1.0]);
    let printed = desk.run(stated);
    assert!(
        printed
            .contains("takes map from the request; gives flag-sighting (a kind of sighting) to the request"),
        "{printed}"
    );
}

#[test]
fn the_reason_gives_the_factors_of_accept_whoever_else_is_in_the_market() {
    let desk = Desk::new();
    let bystander = "[roles.clerk]\noutputs = ['map']\ninputs = ['sighting']\nconstraints.range = 1\n\
        [providers.cy]\nrole = 'clerk'\nreliability = 0.1\nquality = 0.1";
    let market = SCOUTS.replace("cost = 2", "cost = 2\nreliability = 0.7\nquality = 0.8");
    desk.write("my.toml", format!("alternates = 0\n{market}\n{bystander}"));
    let printed = desk.run("team my.toml --set request.constraints.range=2");
    let reason = "accept 0.5600: every slot answers: 0.7000, and then all goes well: 0.8000";
    assert_eq!(printed.matches(reason).count(), 2, "{printed}");
}

#[test]
fn with_no_team_it_names_the_roles_that_a_constraint_rules_out() {
    let desk = scouts();
    let shortage = |settings: &str| {
        desk.attempt(&format!("team my.toml --set roles.scout.constraints.range=40 {settings}")).stdout
    };
    assert!(shortage("--set request.constraints.range=50").contains("Ruled out by range 50: scout"));
    let bystander = "--set concepts.tea=[] --set roles.cook.outputs=[tea] --set roles.cook.constraints.range=1 \
        --set providers.cy.role=cook";
    let other_cause =
        shortage(&format!("--set request.constraints.range=40 --set request.inputs=[] {bystander}"));
    assert!(other_cause.contains("No team") && !other_cause.contains("Ruled out"), "{other_cause}");
}

#[test]
fn a_request_chooses_its_strategy_and_with_no_team_it_is_told_what_is_missing() {
    let desk = scouts();
    let ask = |settings: &str| desk.json_of_any(&format!("team my.toml {settings}"));
    assert_eq!(column(&ask("--set request.strategy=io"), "expression"), ["OR(bo, ada)"]);
    assert_eq!(ask("--set request.strategy=exact")["teams"], json!([]));
    assert_eq!(
        ask(
            "--set request.strategy=exact --set synonyms.glimpse=flag-sighting --set request.outputs=[glimpse]"
        )["teams"][0]["cost"],
        1.0
    );
    assert_eq!(column(&ask("--set request.strategy=partial --set request.inputs=[]"), "degree"), [0.5]);
    assert_eq!(ask("--set request.inputs=[]")["missing"], json!(["sighting", "map"]));
    let finished = desk.attempt("team my.toml --set request.inputs=[]");
    assert!(
        finished.status == Some(1) && finished.stdout.contains("supplied by nobody: map"),
        "{}",
        finished.stdout
    );
}

#[test]
fn it_prints_relations_and_draws_an_ontology_from_turtle_with_names_as_text() {
    let desk = scouts();
    assert!(desk.run("team lu --relations").contains("gunner and scout together do the work of ranger"));
    desk.write("more.ttl", "<http://a.example/blip> <http://www.w3.org/2000/01/rdf-schema#subClassOf> <http://a.example/sighting> .");
    desk.write("my.toml", format!("ontologies = ['more.ttl']\n{SCOUTS}\n[roles.'<b>radar']\noutputs = ['blip']\n[providers.cy]\nrole = '<b>radar'\ncost = 0"));
    assert_eq!(desk.json("team my.toml")["teams"][0]["slots"][0][0], "cy");
    desk.run("team my.toml --draw my.svg");
    assert!(desk.read("my.svg").contains("&lt;b&gt;radar") && desk.read("my.svg").contains(">blip<"));
    desk.refuses("team my.toml --draw my.svg", &["new file"]);
    desk.refuses("team my.toml --draw my.png", &["end it in .svg"]);
}

#[test]
fn each_mistake_names_its_place() {
    let desk = Desk::new();
    let prefix = "@prefix r: <http://www.w3.org/2000/01/rdf-schema#> .\n";
    desk.write("bad.ttl", format!("{prefix}\n<a> r:subClassOf x:b ."));
    for (old, new, parts) in [
        (
            "sighting = []",
            "sighting = ['flag-sighting']",
            &["my.toml:5", "flag-sighting -> sighting -> flag-sighting"][..],
        ),
        ("[\"flag-sighting\"]", "['flag-siting']", &["my.toml:8", "did you mean `flag-sighting`"]),
        ("cost = 2", "reliability = 1.5", &["my.toml:11", "providers.ada.reliability", "from 0 to 1"]),
        ("cost = 2", "quality = -0.1", &["my.toml:11", "from 0 to 1"]),
        ("cost = 2", "cost = -1", &["my.toml:11", "`-1`"]),
        ("cost = 2", "cots = 2", &["my.toml:11", "did you mean `cost`"]),
        ("role = \"scout\"\ncost", "role = 'scuot'\ncost", &["my.toml:10", "did you mean `scout`"]),
        ("[roles.scout]", "[roles.scout]\nparts = ['scout']", &["my.toml:7", "scout -> scout"]),
        (
            "[roles.scout]",
            "[roles.scout]\nconstraints.range = { min = 2, max = 1 }",
            &["my.toml:7", "no value meets"],
        ),
        ("[request]", "[request]\nmin_degree = 0.5", &["my.toml:15", "only a partial match"]),
        ("\n[concepts]", "prior = 2\n[concepts]", &["my.toml:1", "from 0 to 1"]),
        ("\n[concepts]", "ontologies = ['bad.ttl']\n[concepts]", &["bad.ttl:3", "not valid Turtle"]),
        ("\n[concepts]", "experience = 'bad.ttl'\n[concepts]", &["bad.ttl:1", "not what a mediator learned"]),
        (
            "[request]\ninputs = [\"map\"]",
            "[[teams]]\nslots = [['ada']]\n[request]",
            &["my.toml:14", "lacks the input `map`"],
        ),
        ("[request]", "[[teams]]\nslots = [['ada', 'ada']]\n[request]", &["my.toml:14", "`ada` comes twice"]),
    ] {
        desk.write("my.toml", SCOUTS.replace(old, new)).refuses("team my.toml", parts);
        desk.refuses("check my.toml", parts);
    }
    desk.write("society.toml", "[agents.red]\nrole = 'participant'");
    desk.refuses("team society.toml", &["society.toml:1", "`greenroom run`"]);
}

#[test]
#[ignore = "reads outside data"]
fn published_markets_get_their_least_costs() {
    let desk = Desk::new();
    let solve = |name: &str| {
        let path = format!("{}/../../shared/data/markets/{name}.toml", env!("CARGO_MANIFEST_DIR"));
        desk.write("market.toml", std::fs::read(path).unwrap());
        let found = desk.json_of_any("team market.toml");
        // Listing the teams makes the program check them by other means than it found them.
        let teams = column(&found, "slots").into_iter().map(|slots| format!("\n[[teams]]\nslots = {slots}"));
        desk.write("market.toml", desk.read("market.toml") + teams.collect::<String>().as_str())
            .run("check market.toml");
        found
    };
    for (name, least) in [
        ("wsc08-01", 10),
        ("wsc08-02", 5),
        ("wsc08-04", 10),
        ("wsc08-05", 20),
        ("wsc08-06", 35),
        ("scp41", 429),
        ("scpa1", 253),
    ] {
        let found = solve(name);
        assert!(
            found["teams"][0]["cost"] == f64::from(least) && found["cheapest"]["proved"] == true,
            "{name}: {}",
            found["cheapest"]
        );
    }
    assert!(!solve("wsc08-09")["missing"].as_array().unwrap().is_empty());
    assert_eq!(desk.attempt("team market.toml").status, Some(1));
}

#[test]
fn a_market_past_a_limit_is_refused() {
    let desk = Desk::new();
    let names = |count: usize| (0..count).map(|number| format!("r{number}")).collect::<Vec<_>>();
    let roles: String = names(400).iter().map(|role| format!("[roles.{role}]\n")).collect();
    let providers: String = (0..251).map(|number| format!("p{number}.role = {:?}\n", names(400))).collect();
    desk.write("my.toml", format!("{roles}[providers]\n{providers}"));
    desk.refuses("team my.toml", &["too many providers", "at most 100000"]);
    desk.write("my.toml", format!("{roles}[roles.whole]\nparts = {:?}", names(101)));
    desk.refuses("team my.toml", &["roles.whole.parts", "at most 100 parts"]);
}
