//! Keys whose value differs between the agents of a group. Such a key holds either a list with a value for each
//! agent, or a distribution from which each agent's value is drawn.

use std::cell::Cell;

use greenroom_world::{AgentId, Problem, Rng};

use super::{Node, Reader, Value};

const DISTRIBUTIONS: [&str; 3] = ["uniform", "normal", "choice"];
const DISTRIBUTION_FORMS: &str = "{ uniform = [LOW, HIGH] }, { normal = [MEAN, SD] }, \
    { normal = [MEAN, SD, LOW, HIGH] } or { choice = [A, B] }";

/// The agent for which a group's keys are being read. It picks that agent's values, and notes whether any varied.
pub struct GroupMember {
    /// The run's seed.
    seed: u64,
    id: AgentId,
    /// The agent's index within its group.
    index: usize,
    /// The size of the group. If that is 0, a list of any length is accepted.
    count: usize,
    has_varied: Cell<bool>,
    has_drawn: Cell<bool>,
    dealt_bytes: Cell<usize>,
}

/// Whether a value has the form of a distribution, such as `{ uniform = [0, 1] }`.
pub fn is_distribution(node: &Node) -> bool {
    let [(name, parameters)] = node.entries() else { return false };
    DISTRIBUTIONS.contains(&name.as_str()) && matches!(parameters.value, Value::List(_))
}

impl GroupMember {
    /// The agent at `index` in a group of `count`, in the run that has this `seed`.
    pub fn new(seed: u64, id: AgentId, index: usize, count: usize) -> Self {
        Self {
            seed,
            id,
            index,
            count,
            has_varied: Cell::new(false),
            has_drawn: Cell::new(false),
            dealt_bytes: Cell::new(0),
        }
    }

    /// If any value was drawn for this agent, adds a hint to the problem that the draw may be its cause.
    pub fn explain(&self, problem: Problem) -> Problem {
        if !self.has_drawn.get() {
            return problem;
        }
        problem.also(format!("keys were drawn for {}, and a `normal` can be clipped with LOW, HIGH", self.id))
    }

    /// Whether any key that was read so far could have been different for another agent.
    pub fn has_varied(&self) -> bool {
        self.has_varied.get()
    }

    /// How many bytes of the group's lists and distributions this agent does not keep, since it takes only one value
    /// from each. They are counted for the group's first agent alone.
    pub fn dealt_bytes(&self) -> usize {
        self.dealt_bytes.get()
    }

    /// This agent's value for a key that takes a single one, or `None` if the key does not vary.
    pub(super) fn own_value(&self, key: &str, node: &Node) -> Result<Option<Node>, Problem> {
        let value = if let Value::List(items) = &node.value {
            self.own_item(node, items)?
        } else if is_distribution(node) {
            // Each key has its own random stream, so that varying one more key changes no other.
            let drawn = draw(node, &mut Rng::stream(self.seed, key, self.id.as_str()))?;
            self.has_drawn.set(true);
            drawn
        } else {
            return Ok(None);
        };
        self.has_varied.set(true);
        if self.index == 0 {
            let not_kept = node.bytes().saturating_sub(value.bytes());
            self.dealt_bytes.set(self.dealt_bytes.get() + not_kept);
        }
        Ok(Some(value))
    }

    /// This agent's item in a list that must have one for each agent of the group.
    fn own_item(&self, list: &Node, items: &[Node]) -> Result<Node, Problem> {
        let fits_group = self.count == 0 || self.count == items.len();
        if items.is_empty() || !fits_group {
            let count = self.count.max(1);
            let message = format!("`{list}` has {} values, but the group's count is {count}", items.len());
            let help = "give one value for all, or a list with one for each agent";
            return Err(Problem::new(message).help(help).at(list.location()));
        }
        Ok(items[self.index % items.len()].clone())
    }
}

fn draw(distribution: &Node, rng: &mut Rng) -> Result<Node, Problem> {
    let malformed = || distribution.wrong_type(DISTRIBUTION_FORMS);
    let [(name, parameters)] = distribution.entries() else { return Err(malformed()) };
    if name == "choice"
        && let Value::List(options) = &parameters.value
    {
        return rng.pick(options).cloned().ok_or_else(malformed);
    }
    let parameters: Vec<f64> = Reader::new(parameters).read()?;
    let number = match (name.as_str(), parameters.as_slice()) {
        ("uniform", &[low, high]) if low <= high => low + (high - low) * rng.unit(),
        ("normal", &[mean, sd]) if sd >= 0.0 => mean + sd * rng.normal(),
        ("normal", &[mean, sd, low, high]) if sd >= 0.0 && low <= high => {
            (mean + sd * rng.normal()).clamp(low, high)
        }
        _ => return Err(malformed()),
    };
    Ok(distribution.with(Value::Float(number)))
}
