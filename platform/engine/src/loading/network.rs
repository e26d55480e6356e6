//! The `[network]` table: the keys that every agent inherits, and the topology in `links`.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec2;
use greenroom_agents::runtime::{Blueprint, Cast, Links, Loader, Network, Setting};
use greenroom_config::keys::Keys;
use greenroom_config::tree::{Node, Reader};
use greenroom_world::{AgentId, Name, Problem, Rng};
use schemars::JsonSchema;
use serde::Deserialize;

use super::edge_list;
use super::files::Files;

pub(super) const LINKS: &str = "links";
/// Each shape, with the keys that it takes besides `shape` and `among`.
const SHAPES: [(&str, &[&str]); 5] = [
    ("ring", &["neighbours"]),
    ("star", &["hub"]),
    ("grid", &["columns"]),
    ("small-world", &["neighbours", "rewire", "seed"]),
    ("scale-free", &["attach", "seed"]),
];
/// This bounds the memory of a topology.
pub(super) const MAX_LINKS: usize = 2_000_000;

/// A topology.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LinkKeys {
    /// One of ring, star, grid, small-world and scale-free.
    shape: Option<String>,
    /// An edge list, in place of a shape.
    file: Option<String>,
    /// The groups that it links, in order. Any other agent can reach everybody.
    among: Option<Vec<Name>>,
    /// How many each agent is linked to: by default 2 in a ring, and 4 in a small world.
    neighbours: Option<usize>,
    /// The middle of a star. By default the first agent.
    hub: Option<Name>,
    /// The width of a grid. By default it is square.
    columns: Option<usize>,
    /// The probability that a link of a small world is moved. By default 0.1.
    rewire: Option<f64>,
    /// How many links each agent brings to a scale-free graph. By default 2.
    attach: Option<usize>,
    /// The seed of a random shape. By default the run's, so that each run has another graph.
    seed: Option<u64>,
}

/// Reads the keys that every agent inherits.
pub(super) fn read(table: &Node) -> Result<Network, Problem> {
    table.check_keys(Keys::of::<Network>().names().chain([LINKS]))?;
    if table.get("at").is_some() {
        let problem = Problem::new("this would put every agent in one place");
        return Err(problem.help("give it to a group, as in agents.mediator.network.at").at_key("at"));
    }
    let network: Network = Reader::new(&table.filtered(|key| key != LINKS)).read()?;
    network.check()?;
    Ok(network)
}

/// Checks a group's own `network` table.
pub(super) fn check_of_group(table: &Node) -> Result<(), Problem> {
    if table.get(LINKS).is_none() {
        return Ok(());
    }
    let help = "put it under [network], as in links = { shape = \"ring\", among = [\"GROUP\"] }";
    Err(Problem::new("a society has one topology, and a group none of its own").help(help).at_key(LINKS))
}

/// Checks an agent's `network.at`.
pub(super) fn check_place(agent: &Blueprint, setting: &Setting) -> Result<(), Problem> {
    let Some([x, y]) = agent.network.at else { return Ok(()) };
    if agent.profile.has_body {
        return Err(Problem::new("an agent with a body is where its body is").help("remove the key"));
    }
    match setting.stage.space.extent().map(|extent| extent.size) {
        Some(size) if Vec2::new(x, y).clamp(Vec2::ZERO, size) != Vec2::new(x, y) => {
            let help = format!("give an x from 0 to {} and a y from 0 to {}", size.x, size.y);
            Err(Problem::new(format!("{x}, {y} is outside the world")).help(help))
        }
        _ => Ok(()),
    }
}

/// Reads `links`, which is a shape's name, a file's, a table of [`LinkKeys`], or `false` for none.
pub(super) fn read_links(
    table: &Node,
    cast: &Cast,
    files: &Files,
    seed: u64,
) -> Result<Option<Arc<Links>>, Problem> {
    let Some(node) = table.get(LINKS).filter(|node| !node.is_false()) else { return Ok(None) };
    let at_links = |problem: Problem| problem.at_key(LINKS);
    let (keys, file_key) = match node.text() {
        Some(text) if text.contains(['.', '/']) => {
            (LinkKeys { file: Some(text.into()), ..LinkKeys::default() }, LINKS)
        }
        Some(text) => (LinkKeys { shape: Some(text.into()), ..LinkKeys::default() }, LINKS),
        None => (Reader::new(node).read().map_err(at_links)?, "links.file"),
    };
    keys.check(node).map_err(at_links)?;
    let listed = keys.among.as_deref().map(|groups| members_of(groups, cast)).transpose();
    let listed = listed.map_err(|problem| problem.at_key("links.among"))?;
    let links = match &keys.file {
        Some(file) => edge_list::parse(&files.within(table).read(file_key, file)?, listed.as_deref(), cast)?,
        None => {
            let members = listed.unwrap_or_else(|| in_order(cast, |_| true));
            keys.build(&members, keys.seed.unwrap_or(seed)).map_err(at_links)?
        }
    };
    // With no list, a shape is among all the groups.
    let is_linked = |group: Name| match &keys.among {
        Some(groups) => groups.contains(&group),
        None => {
            let mut own = cast.agents.iter().filter(|agent| agent.profile.group == group);
            keys.file.is_none() || own.any(|agent| links.neighbours_of(agent.profile.id).is_some())
        }
    };
    if let Some(growing) = cast.spawn_groups.iter().find(|growing| is_linked(growing.group)) {
        let problem =
            Problem::new(format!("agents that are spawned into `{}` would have no links", growing.group));
        return Err(at_links(problem.help("leave that group out of `among`, or remove its `spawn_limit`")));
    }
    Ok(Some(Arc::new(links)))
}

impl LinkKeys {
    /// Checks that there is a shape or a file, and no key that it would ignore.
    fn check(&self, node: &Node) -> Result<(), Problem> {
        let own_keys = match (&self.shape, &self.file) {
            (None, Some(_)) => &["file"][..],
            (Some(shape), None) => match SHAPES.iter().find(|(name, _)| name == shape) {
                Some((_, own_keys)) => own_keys,
                None => {
                    let problem = Problem::unknown("shape", shape, SHAPES.map(|(name, _)| name));
                    return Err(problem.also("or give the path of an edge list"));
                }
            },
            _ => {
                let problem = Problem::new("links need a `shape` or a `file`, and not both");
                return Err(problem.help("write links = { shape = \"ring\" }"));
            }
        };
        if node.text().is_some() {
            return Ok(());
        }
        node.check_keys(own_keys.iter().copied().chain(["shape", "among"]))
    }

    fn build(&self, members: &[AgentId], seed: u64) -> Result<Links, Problem> {
        let count = members.len();
        if count < 2 {
            return Err(
                Problem::new("there are not two agents to link").help("add agents, or remove the key")
            );
        }
        let most_each = (count - 1).min(MAX_LINKS / count);
        let mut rng = Rng::stream(seed, LINKS, "");
        let degree = |default: usize| {
            let Some(degree) = self.neighbours else { return Ok(default) };
            Problem::check_range("neighbours", degree, 2..=most_each.max(2))?;
            if degree % 2 == 1 {
                let problem = Problem::new(format!("{degree} neighbours cannot be half on each side"));
                return Err(problem.help("give an even number").at_key("neighbours"));
            }
            Ok(degree)
        };
        match self.shape.as_deref() {
            Some("ring") => Ok(Links::ring(members, degree(2)?)),
            Some("star") => {
                let hub = self.hub.map_or(members[0], AgentId::from);
                if !members.contains(&hub) {
                    let known = members.iter().map(|member| member.name());
                    return Err(Problem::unknown("linked agent", hub.as_str(), known).at_key("hub"));
                }
                Ok(Links::star(members, hub))
            }
            Some("grid") => {
                let columns = self.columns.unwrap_or((count - 1).isqrt() + 1);
                Problem::check_range("columns", columns, 1..=count)?;
                Ok(Links::grid(members, columns))
            }
            Some("small-world") => {
                let rewire = self.rewire.unwrap_or(0.1);
                Problem::check_range("rewire", rewire, 0.0..=1.0)?;
                Ok(Links::small_world(members, degree(4)?, rewire, &mut rng))
            }
            _ => {
                let attach = self.attach.unwrap_or(most_each.min(2));
                Problem::check_range("attach", attach, 1..=most_each)?;
                Ok(Links::scale_free(members, attach, &mut rng))
            }
        }
    }
}

/// The agents of these groups, in the order of the list and then by number.
fn members_of(groups: &[Name], cast: &Cast) -> Result<Vec<AgentId>, Problem> {
    let known: BTreeSet<Name> = cast.everybody().map(|agent| agent.profile.group).collect();
    let mut members = Vec::new();
    for (index, &group) in groups.iter().enumerate() {
        if !known.contains(&group) {
            return Err(Problem::unknown("group with agents", group.as_str(), known));
        }
        if groups[..index].contains(&group) {
            return Err(Problem::new(format!("`{group}` comes twice")).help("give each group once"));
        }
        members.extend(in_order(cast, |own| own == group));
    }
    Ok(members)
}

/// The agents of the wanted groups, by the group's name and then by number, so that `a-10` comes after `a-9`.
pub(super) fn in_order(cast: &Cast, is_wanted: impl Fn(Name) -> bool) -> Vec<AgentId> {
    let mut agents: Vec<_> =
        cast.agents.iter().map(|agent| &agent.profile).filter(|agent| is_wanted(agent.group)).collect();
    agents.sort_by_key(|agent| (agent.group, agent.id.as_str().len(), agent.id));
    agents.into_iter().map(|agent| agent.id).collect()
}
