//! Who can reach whom: ranges, topologies, relays, bandwidth and outages, as a society's file gives them.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::desk::Desk;

/// The first node writes to all the others in the first tick, and each notes when it hears.
const CALLER: &str = r#"
fn start(cx) {
    cx.record("near", cx.neighbours);
    if cx.name == "node-1" {
        for number in 2..=6 { cx.send(`node-${number}`, "call", #{}); }
    }
}
fn on_call(cx, body, from) { cx.record("heard", cx.tick); }
"#;

fn six_nodes(network: &str) -> Desk {
    let desk = Desk::new();
    let group = "role = 'script'\nfile = 'node.rhai'\ncount = 6\nbody = false";
    let world = "game = 'free'\nspace = 'plane'\nduration = '3s'";
    desk.write("my.toml", format!("[world]\n{world}\n[agents.node]\n{group}\n[network]\n{network}"));
    desk.write("node.rhai", CALLER);
    desk
}

/// The tick in which each of the nodes 2 to 6 heard the call, or 0 if it never did.
fn ticks_heard(desk: &Desk, flags: &str) -> [u64; 5] {
    desk.run(&format!("run my.toml --out run {flags}"));
    let lines =
        if desk.path("run/heard.jsonl").exists() { desk.lines("run/heard.jsonl") } else { Vec::new() };
    let heard: BTreeMap<&str, u64> =
        lines.iter().map(|line| (line["agent"].as_str().unwrap(), line["body"].as_u64().unwrap())).collect();
    [2, 3, 4, 5, 6].map(|number| heard.get(format!("node-{number}").as_str()).copied().unwrap_or(0))
}

#[test]
fn a_ring_carries_a_message_as_far_as_its_relays_allow_at_a_tick_for_each() {
    assert_eq!(ticks_heard(&six_nodes("links = 'ring'"), ""), [1, 0, 0, 0, 1]);
    assert_eq!(ticks_heard(&six_nodes("links = 'ring'\nrelays = 1"), ""), [1, 2, 0, 2, 1]);
    let desk = six_nodes("links = 'ring'\nrelays = 5");
    assert_eq!(ticks_heard(&desk, ""), [1, 2, 3, 2, 1]);
    assert_eq!(desk.lines("run/near.jsonl")[0]["body"], serde_json::json!(["node-2", "node-6"]));
    assert_eq!(desk.lines("run/links.jsonl").len(), 6);
}

#[test]
fn a_range_holds_between_placed_agents_and_the_rest_are_counted() {
    let places = "--set agents.node.network.at={each=[[0,0],[8,0],[16,0],[24,0],[0,9],[0,30]]}";
    let desk = six_nodes("range = 10\nrelays = 1");
    assert_eq!(ticks_heard(&desk, places), [1, 2, 0, 1, 0]);
    let metrics = serde_json::from_str::<Value>(&desk.read("run/run.json")).unwrap()["metrics"].take();
    assert!(metrics["messages.unreachable"] == 2 && metrics["messages.relayed"] == 1);
}

#[test]
fn a_bandwidth_queues_messages_and_an_outage_drops_them() {
    assert_eq!(ticks_heard(&six_nodes("bandwidth = 2"), ""), [1, 6, 11, 16, 21]);
    assert_eq!(ticks_heard(&six_nodes("outages = [{ from = '0s', to = '1s' }]"), ""), [0; 5]);
    assert_eq!(ticks_heard(&six_nodes("outages = [{ from = '1s', to = '2s' }]"), ""), [1; 5]);
    let queue_meets_outage = "bandwidth = 2\noutages = [{ from = '1s', to = '2s' }]";
    assert_eq!(ticks_heard(&six_nodes(queue_meets_outage), ""), [1, 6, 0, 0, 21]);
}

#[test]
fn an_edge_list_is_read_as_spreadsheets_and_networkx_write_it() {
    for (links, text) in [
        ("'edges.csv'", "node-1,node-3\nnode-3,node-4\n"),
        ("'edges.csv'", "\u{feff}\"Target\";\"Source\"\r\n\"node-3\";\"node-1\"\r\n\r\nnode-3;node-4;\r\n"),
        ("{ file = 'edges.csv', among = ['node'] }", "# a graph\n0 2 {}\n2 3 {}\n"),
    ] {
        let desk = six_nodes(&format!("links = {links}\nrelays = 3"));
        desk.write("edges.csv", text);
        assert_eq!(ticks_heard(&desk, ""), [0, 1, 2, 0, 0], "{text}");
    }
}

#[test]
fn a_bad_edge_list_or_topology_is_refused_with_its_place() {
    for (text, parts) in [
        ("node-1,node-2\nnode-2,nod-3", ["edges.csv:2", "did you mean `node-3`"]),
        ("node-1,node-2,0.5", ["edges.csv:1", "no weights"]),
        ("node-1,node-1", ["edges.csv:1", "to itself"]),
        ("0 1", ["edges.csv:1", "among"]),
        ("source,target", ["edges.csv", "0 links"]),
    ] {
        six_nodes("links = 'edges.csv'").write("edges.csv", text).refuses("run my.toml", &parts);
    }
    six_nodes("links = 'rign'").refuses("run my.toml", &["did you mean `ring`"]);
    six_nodes("links = { shape = 'ring', rewire = 0.2 }").refuses("run my.toml", &["rewire"]);
    six_nodes("links = { shape = 'ring', among = ['nodes'] }").refuses("run my.toml", &["`nodes`"]);
}

#[test]
fn one_seed_gives_one_run_on_any_number_of_threads_under_every_limit() {
    let desk = Desk::new();
    let society = r#"
        extends = "firms"
        world.duration = "3m"
        agents.mediator.network.at = { each = [[150, 150], [450, 150], [300, 350]] }
        agents.pumps.churn = { stay = "40s", away = "5s" }

        [network]
        range = 150
        relays = 2
        bandwidth = 30
        loss = 0.05
        outages = [{ from = "1m", to = "70s" }]
        links = { shape = "small-world", among = ["pumps", "police", "reporters"] }
    "#;
    desk.write("my.toml", society);
    for threads in [1, 3] {
        let summary = desk.json(&format!("run my.toml -q --trace --threads {threads} --out {threads}"));
        for metric in ["messages.unreachable", "messages.relayed", "messages.lost", "teams.formed"] {
            assert!(summary["metrics"][metric].as_u64().unwrap() > 0, "{metric}");
        }
    }
    for file in ["run.json", "messages.jsonl", "links.jsonl"] {
        assert!(desk.read(&format!("1/{file}")) == desk.read(&format!("3/{file}")), "{file} differs");
    }
}

#[test]
fn another_shape_replaces_an_inherited_one_with_its_keys() {
    let desk = six_nodes("links = { shape = 'small-world', rewire = 0.3, among = ['node'] }");
    assert_eq!(ticks_heard(&desk, "--set network.links.shape=ring"), [1, 0, 0, 0, 1]);
}

#[test]
fn the_agents_table_has_the_keys_that_a_group_inherits() {
    let desk = six_nodes("loss = 0.25\nrange = 10");
    desk.run("run my.toml --out run --set agents.node.network.at=[1,2]");
    let row = desk.write("agents.csv", desk.run("table run agents")).rows("agents.csv").remove(0);
    assert_eq!([&row["network.loss"], &row["network.at"]], ["0.25", "[1,2]"]);
}
