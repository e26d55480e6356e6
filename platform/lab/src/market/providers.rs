//! Reading the `[providers]` of a market file.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use greenroom_config::ontologies;
use greenroom_config::ontologies::optional;
use greenroom_config::tree::{Node, Reader, Value};
use greenroom_ontology::{Advert, Ontology, RoleId};
use greenroom_world::Problem;

const ADVERT_KEYS: [&str; 6] = ["cost", "reliability", "quality", "features", "facts", "if_rejected"];
/// Bounds the memory and time that a file can ask for.
const MAX_OFFERS: usize = 100_000;
/// In metres a second.
const DEFAULT_SPEED: f64 = 1.0;
const SPEEDS: RangeInclusive<f64> = 1e-3..=1e6;
/// Room for the coordinates of any map projection, in metres.
const MAX_COORDINATE: f64 = 1e8;

/// One provider's offer of one role.
pub(super) struct Offer {
    pub(super) provider: String,
    pub(super) role: RoleId,
    pub(super) advert: Advert,
    /// The provider's place, which only a plan needs.
    pub(super) at: Option<[f64; 2]>,
    pub(super) speed: f64,
}

/// The offers of a whole market file, in the order written. A problem's key is relative to `providers`.
pub(super) fn read_offers(tree: &Node, ontology: &Ontology) -> Result<Vec<Offer>, Problem> {
    let Some(providers) = tree.get("providers") else { return Ok(Vec::new()) };
    providers.check_table()?;
    let mut offers = Vec::new();
    for (name, table) in providers.entries() {
        let locate = |problem: Problem| problem.at_key(name).at(table.location());
        table.check_keys(["role"].into_iter().chain(ADVERT_KEYS).chain(["at", "speed"])).map_err(locate)?;
        let advert = read_advert(table).map_err(locate)?;
        let at = table.get("at").map(read_place).transpose().map_err(locate)?;
        let speed = read_speed(table).map_err(locate)?;
        for role in read_roles(table, ontology).map_err(locate)? {
            offers.push(Offer { provider: name.clone(), role, advert: advert.clone(), at, speed });
        }
        if offers.len() > MAX_OFFERS {
            let help = format!("list at most {MAX_OFFERS}, counting a provider once for each of its roles");
            return Err(Problem::new("the market has too many providers").help(help));
        }
    }
    Ok(offers)
}

fn read_advert(table: &Node) -> Result<Advert, Problem> {
    let advert: Advert = Reader::new(&table.filtered(|key| ADVERT_KEYS.contains(&key))).read()?;
    advert.check().map_err(|error| locate_in(table, ontologies::problem_of(error)))?;
    Ok(advert)
}

fn read_speed(table: &Node) -> Result<f64, Problem> {
    let speed = optional::<Option<f64>>(table, "speed")?.unwrap_or(DEFAULT_SPEED);
    Problem::check_range("speed", speed, SPEEDS).map_err(|problem| locate_in(table, problem))?;
    Ok(speed)
}

/// Reads the `at` of a provider or a task.
pub(super) fn read_place(node: &Node) -> Result<[f64; 2], Problem> {
    let coordinate = |item: &Node| item.number().filter(|number| number.abs() <= MAX_COORDINATE);
    if let Value::List(items) = &node.value
        && let [x, y] = &items[..]
        && let (Some(x), Some(y)) = (coordinate(x), coordinate(y))
    {
        return Ok([x, y]);
    }
    Err(node.wrong_type(format!("[X, Y] in metres, each within {MAX_COORDINATE} of 0")).at_key("at"))
}

/// Gives a problem the line of its key in `table`, or else the line of the table.
pub(super) fn locate_in(table: &Node, problem: Problem) -> Problem {
    let node = problem.key().and_then(|key| table.get(key)).unwrap_or(table);
    problem.at(node.location())
}

/// A provider's `role`, which is one name or a list of names.
fn read_roles(table: &Node, ontology: &Ontology) -> Result<BTreeSet<RoleId>, Problem> {
    let Some(role) = table.get("role") else {
        return Err(Problem::new("the provider has no `role`").help("name one of [roles], or list several"));
    };
    let names = match &role.value {
        Value::List(items) if !items.is_empty() => items.as_slice(),
        _ => std::slice::from_ref(role),
    };
    names.iter().map(|name| read_role(name, ontology).map_err(|problem| problem.at_key("role"))).collect()
}

fn read_role(node: &Node, ontology: &Ontology) -> Result<RoleId, Problem> {
    let name: String = Reader::new(node).read()?;
    ontology.role_id(&name).ok_or_else(|| {
        Problem::unknown("role", &name, ontology.roles().map(|role| &role.name)).at(node.location())
    })
}
