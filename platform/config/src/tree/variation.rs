//! Keys whose value differs between the agents of a group. Such a key holds a list with a value for each agent,
//! an `each` whose values are dealt round, or a distribution from which each agent's value is drawn.

use std::cell::{Cell, RefCell};

use greenroom_world::{AgentId, Problem, Rng};
use serde_json::{Map, Value as Json};

use super::{Node, Reader, Value};

/// The one key of a table from which each agent gets a value of its own.
pub const DISTRIBUTIONS: [&str; 4] = ["uniform", "normal", "choice", "each"];
const DISTRIBUTION_FORMS: &str = "{ uniform = [LOW, HIGH] }, { normal = [MEAN, SD] }, \
    { normal = [MEAN, SD, LOW, HIGH] }, { choice = [A, B] } or { each = [A, B] }";

/// The agent for which a group's keys are being read. It picks that agent's values, and notes whether any varied.
pub struct GroupMember {
    /// The run's seed.
    seed: u64,
    id: AgentId,
    /// The agent's index within its group.
    index: usize,
    /// The size of the group. If that is 0, a list of any length is accepted.
    count: usize,
    /// The same with the agents that may be spawned into it.
    size: usize,
    /// The values that it has been dealt or has drawn, nested as their keys are.
    own_values: RefCell<Map<String, Json>>,
    has_drawn_normal: Cell<bool>,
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
            size: count,
            own_values: RefCell::default(),
            has_drawn_normal: Cell::new(false),
            dealt_bytes: Cell::new(0),
        }
    }

    /// The same in a group that so many more agents may be spawned into.
    pub fn with_spawn_limit(self, limit: usize) -> Self {
        Self { size: self.count.saturating_add(limit), ..self }
    }

    /// If a value was drawn from a normal distribution, which has no bounds, adds a hint to the problem that the draw may be its cause.
    pub fn explain(&self, problem: Problem) -> Problem {
        if !self.has_drawn_normal.get() {
            return problem;
        }
        problem.also(format!("keys were drawn for {}, and a `normal` can be clipped with LOW, HIGH", self.id))
    }

    /// Whether any key that was read so far could have been different for another agent.
    pub fn has_varied(&self) -> bool {
        !self.own_values.borrow().is_empty()
    }

    /// The values that this agent has been dealt or has drawn so far, nested as their keys are.
    pub fn own_values(&self) -> Json {
        self.own_values.borrow().clone().into()
    }

    /// How many bytes of the group's lists and distributions this agent does not keep, since it takes only one value
    /// from each. They are counted for the group's first agent alone.
    pub fn dealt_bytes(&self) -> usize {
        self.dealt_bytes.get()
    }

    /// This agent's value for a key that takes a single one, or `None` if the key does not vary.
    pub(super) fn own_value(&self, path: &[String], node: &Node) -> Result<Option<Node>, Problem> {
        let value = if let Value::List(items) = &node.value {
            self.own_item(node, items)?
        } else if let [(name, Node { value: Value::List(items), .. })] = node.entries()
            && name == "each"
        {
            self.dealt_item(node, items)?
        } else if is_distribution(node) {
            // Each key has its own random stream, so that varying one more key changes no other.
            let key: String = path.iter().flat_map(|part| [".", part]).collect();
            let drawn = draw(node, &mut Rng::stream(self.seed, &key, self.id.as_str()))?;
            self.has_drawn_normal.set(self.has_drawn_normal.get() || node.get("normal").is_some());
            drawn
        } else {
            return Ok(None);
        };
        insert_at(&mut self.own_values.borrow_mut(), path, value.to_json());
        if self.index == 0 {
            let not_kept = node.bytes().saturating_sub(value.bytes());
            self.dealt_bytes.set(self.dealt_bytes.get() + not_kept);
        }
        Ok(Some(value))
    }

    /// This agent's item of an `each`. A list that is shorter than the group is dealt round again.
    fn dealt_item(&self, each: &Node, items: &[Node]) -> Result<Node, Problem> {
        if items.is_empty() {
            return Err(each.wrong_type("an `each` with at least one value"));
        }
        if self.size > 0 && items.len() > self.size {
            let message =
                format!("`{each}` has {} values, but the group has {} to take them", items.len(), self.size);
            return Err(Problem::new(message)
                .help("give fewer values, or raise `count`")
                .at(each.location()));
        }
        Ok(items[self.index % items.len()].clone())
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

fn insert_at(table: &mut Map<String, Json>, path: &[String], value: Json) {
    match path {
        [] => {}
        [key] => drop(table.insert(key.clone(), value)),
        [key, rest @ ..] => {
            if let Json::Object(inner) = table.entry(key).or_insert_with(|| Map::new().into()) {
                insert_at(inner, rest, value);
            }
        }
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
