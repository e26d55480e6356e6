//! Keys whose value differs between the agents of a group: a list with one for each, or a distribution.

use std::cell::Cell;

use greenroom_world::{AgentId, Problem, Rng};

use super::{Node, Reader, Value};

const DISTRIBUTIONS: [&str; 3] = ["uniform", "normal", "choice"];

/// One agent of a group, for which keys are being read.
pub struct Individual {
    seed: u64,
    id: AgentId,
    index: usize,
    /// `None` where the group has no agents, so that a list of any length will do.
    count: Option<usize>,
    has_varied: Cell<bool>,
    has_drawn: Cell<bool>,
    dealt_bytes: Cell<usize>,
}

pub fn is_distribution(node: &Node) -> bool {
    matches!(node.entries(), [(name, Node { value: Value::List(_), .. })] if DISTRIBUTIONS.contains(&name.as_str()))
}

impl Individual {
    pub fn new(seed: u64, id: AgentId, index: usize, count: usize) -> Self {
        Self {
            seed,
            id,
            index,
            count: (count > 0).then_some(count),
            has_varied: Cell::new(false),
            has_drawn: Cell::new(false),
            dealt_bytes: Cell::new(0),
        }
    }

    /// Adds to a problem with this agent's keys that they were its own, where that is so.
    pub fn explain(&self, problem: Problem) -> Problem {
        match self.has_drawn.get() {
            true => problem.also(format!(
                "keys were drawn for {}, and a `normal` can be clipped with LOW, HIGH",
                self.id
            )),
            false => problem,
        }
    }

    /// Whether any key so far could have been different for another agent.
    pub fn has_varied(&self) -> bool {
        self.has_varied.get()
    }

    /// For a group's first agent, the memory of the lists and distributions of which it keeps only one value.
    pub fn dealt_bytes(&self) -> usize {
        self.dealt_bytes.get()
    }

    /// This agent's own value of a key that takes a single one, or `None` if the key does not vary.
    pub(crate) fn own(&self, key: &str, node: &Node) -> Result<Option<Node>, Problem> {
        let own = match &node.value {
            Value::List(items)
                if items.is_empty() || self.count.is_some_and(|count| count != items.len()) =>
            {
                let count = self.count.unwrap_or(1);
                let problem = Problem::new(format!(
                    "`{node}` has {} values, but the group's count is {count}",
                    items.len()
                ));
                return Err(problem
                    .help("give one value for all, or a list with one for each agent")
                    .at(node.location()));
            }
            Value::List(items) => items[self.index % items.len()].clone(),
            // Each key has its own stream, so that varying one more key changes no other.
            _ if is_distribution(node) => draw(node, &mut Rng::stream(self.seed, key, self.id.as_str()))?,
            _ => return Ok(None),
        };
        if self.index == 0 {
            self.dealt_bytes.set(self.dealt_bytes.get() + node.bytes().saturating_sub(own.bytes()));
        }
        self.has_varied.set(true);
        self.has_drawn.set(self.has_drawn.get() || is_distribution(node));
        Ok(Some(own))
    }
}

fn draw(node: &Node, rng: &mut Rng) -> Result<Node, Problem> {
    let forms = "{ uniform = [LOW, HIGH] }, { normal = [MEAN, SD] }, { normal = [MEAN, SD, LOW, HIGH] } or { choice = [A, B] }";
    let [(name, parameters @ Node { value: Value::List(items), .. })] = node.entries() else {
        return Err(node.is_not(forms));
    };
    if name == "choice" {
        return rng.pick(items).cloned().ok_or_else(|| node.is_not(forms));
    }
    let number = match (name.as_str(), &Reader::new(parameters).read::<Vec<f64>>()?[..]) {
        ("uniform", &[low, high]) if low <= high => low + (high - low) * rng.unit(),
        ("normal", &[mean, sd]) if sd >= 0.0 => mean + sd * rng.normal(),
        ("normal", &[mean, sd, low, high]) if sd >= 0.0 && low <= high => {
            (mean + sd * rng.normal()).clamp(low, high)
        }
        _ => return Err(node.is_not(forms)),
    };
    Ok(node.with(Value::Float(number)))
}
