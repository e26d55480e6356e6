//! Reading the `[providers]` of a market file.

use std::collections::BTreeSet;

use greenroom_config::ontologies;
use greenroom_config::tree::{Node, Reader, Value};
use greenroom_ontology::{Advert, Ontology, RoleId};
use greenroom_world::Problem;

const KEYS: [&str; 6] = ["role", "cost", "reliability", "quality", "features", "if_rejected"];
/// Bounds the memory and time that a file can ask for.
const MAX_OFFERS: usize = 100_000;

/// One provider's offer of one role.
pub(super) struct Offer {
    pub(super) provider: String,
    pub(super) role: RoleId,
    pub(super) advert: Advert,
}

/// The offers of a whole market file, in the order written. A problem's key is relative to `providers`.
pub(super) fn read_offers(tree: &Node, ontology: &Ontology) -> Result<Vec<Offer>, Problem> {
    let Some(providers) = tree.get("providers") else { return Ok(Vec::new()) };
    providers.check_table()?;
    let mut offers = Vec::new();
    for (name, table) in providers.entries() {
        let locate = |problem: Problem| problem.at_key(name).at(table.location());
        table.check_keys(KEYS).map_err(locate)?;
        let advert = read_advert(table).map_err(locate)?;
        for role in read_roles(table, ontology).map_err(locate)? {
            offers.push(Offer { provider: name.clone(), role, advert: advert.clone() });
        }
        if offers.len() > MAX_OFFERS {
            let help = format!("list at most {MAX_OFFERS}, counting a provider once for each of its roles");
            return Err(Problem::new("the market has too many providers").help(help));
        }
    }
    Ok(offers)
}

fn read_advert(table: &Node) -> Result<Advert, Problem> {
    let advert: Advert = Reader::new(&table.filtered(|key| key != "role")).read()?;
    advert.check().map_err(|error| locate_in(table, ontologies::problem_of(error)))?;
    Ok(advert)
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
