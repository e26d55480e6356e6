//! Reading a topology from an edge list: two agents on each line, as NetworkX, Gephi or a spreadsheet writes them.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_agents::runtime::{Cast, Document, Links};
use greenroom_world::{AgentId, Location, Name, Problem};

use super::network::{MAX_LINKS, in_order};

/// No name holds any of these, so a file may part and quote its cells as it likes.
const SEPARATORS: [char; 4] = [',', ';', '"', '\u{feff}'];
const COMMENT_MARKS: [char; 2] = ['#', '%'];
/// The words of a row of headings, in lower case.
const HEADINGS: [&str; 6] = ["source", "target", "from", "to", "node1", "node2"];
/// What NetworkX writes after an edge that has no attributes.
const NO_ATTRIBUTES: &str = "{}";

/// The links in a file. Its members are those that `among` lists, or else the groups of the agents that it names.
pub(super) fn parse(file: &Document, among: Option<&[AgentId]>, cast: &Cast) -> Result<Links, Problem> {
    let allowed: Option<BTreeSet<AgentId>> = among.map(|members| members.iter().copied().collect());
    let agents = cast.agents.iter().map(|agent| &agent.profile);
    let candidates =
        agents.filter(|agent| allowed.as_ref().is_none_or(|allowed| allowed.contains(&agent.id)));
    let groups: BTreeMap<&str, Name> = candidates.map(|agent| (agent.id.as_str(), agent.group)).collect();

    let mut edges = Vec::new();
    for (index, line) in file.text.lines().enumerate() {
        let edge = parse_line(line, among, &groups);
        edges.extend(edge.map_err(|problem| problem.at(Location::line(&file.source, index + 1, line)))?);
    }
    if !(1..=MAX_LINKS).contains(&edges.len()) {
        let problem = Problem::new(format!("the file has {} links", edges.len()));
        let help = format!("give 1 to {MAX_LINKS} lines, each with the names of two agents");
        return Err(problem.help(help).at(Location::whole(&file.source)));
    }
    let named: BTreeSet<Name> = edges.iter().flatten().map(|agent| groups[agent.as_str()]).collect();
    let mut links = Links::among(among.unwrap_or(&in_order(cast, |group| named.contains(&group))));
    for [one, other] in edges {
        links.add(one, other);
    }
    Ok(links)
}

/// The two ends of a line's link, or `None` for a line that is blank, a comment or the headings.
fn parse_line(
    line: &str,
    among: Option<&[AgentId]>,
    known: &BTreeMap<&str, Name>,
) -> Result<Option<[AgentId; 2]>, Problem> {
    let text = line.split(COMMENT_MARKS).next().unwrap_or_default();
    let cells = text.split(|letter: char| letter.is_whitespace() || SEPARATORS.contains(&letter));
    let cells: Vec<&str> = cells.filter(|cell| !cell.is_empty() && *cell != NO_ATTRIBUTES).collect();
    let [one, other] = match cells[..] {
        // Excel may name its separator in a line of its own.
        [] | ["sep="] => return Ok(None),
        [one, other] => [one, other],
        _ => {
            let problem =
                Problem::new(format!("a link is two agents, and this line has {} cells", cells.len()));
            return Err(problem.help("keep two columns; links have no weights or directions"));
        }
    };
    let is_heading =
        |cell: &str| HEADINGS.iter().any(|word| cell.eq_ignore_ascii_case(word)) && !known.contains_key(cell);
    if is_heading(one) && is_heading(other) {
        return Ok(None);
    }
    let ends = [find_agent(one, among, known)?, find_agent(other, among, known)?];
    if ends[0] == ends[1] {
        return Err(Problem::new(format!("this links {} to itself", ends[0])).help("remove the line"));
    }
    Ok(Some(ends))
}

/// The agent with this name, or with this number among the members, counting from 0.
fn find_agent(
    cell: &str,
    among: Option<&[AgentId]>,
    known: &BTreeMap<&str, Name>,
) -> Result<AgentId, Problem> {
    if known.contains_key(cell) {
        return Ok(AgentId::new(cell));
    }
    let Ok(number) = cell.parse::<usize>() else {
        let what = if among.is_some() { "agent of the groups in `among`" } else { "agent" };
        return Err(Problem::unknown(what, cell, known.keys()));
    };
    let Some(members) = among else {
        let problem = Problem::new(format!("`{cell}` is a number, and no agent's name"));
        return Err(problem
            .help("say what the numbers count, as in links = { file = \"FILE\", among = [\"GROUP\"] }"));
    };
    members.get(number).copied().ok_or_else(|| {
        Problem::new(format!("there is no agent number {number}"))
            .help(format!("the groups in `among` have {} agents, numbered from 0", members.len()))
    })
}
