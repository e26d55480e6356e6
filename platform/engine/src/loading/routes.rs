//! Each group's `outlet` and `delivery` keys, which say where its bulletins go. Groups that give the same outlet the
//! same keys share one [`Route`], and so one connection.

use greenroom_agents::messages::Bulletin;
use greenroom_agents::runtime::{Loader, Message};
use greenroom_config::keys::Keys;
use greenroom_config::tree::{Node, Reader};
use greenroom_world::{Name, Problem};

use super::read_optional;
use crate::outlets::{Limits, OutletEntry, Route};
use crate::registry::{Registry, RoleEntry};

pub(super) const DEFAULT_OUTLET: &str = "console";

/// One group's choice of outlet, which has been checked.
pub(super) struct GroupOutlet<'a> {
    name: Name,
    entry: &'a OutletEntry,
    /// The keys of `delivery` that belong to the outlet.
    own_keys: Node,
    /// The keys of `delivery` that every outlet has.
    limits: Limits,
}

impl<'a> GroupOutlet<'a> {
    /// Reads `outlet` and `delivery` from the table of a group with this role.
    pub(super) fn read(registry: &'a Registry, role: &RoleEntry, table: &Node) -> Result<Self, Problem> {
        check_sends_bulletins(role, table)?;
        let name = read_optional(table, "outlet")?.unwrap_or_else(|| DEFAULT_OUTLET.to_owned());
        let entry = registry
            .outlets
            .get(&name)
            .map_err(|problem| suggest_role_key(problem, &name, role).at_key("outlet"))?;
        let own_keys = table.table("delivery").filtered(|key| !Limits::has(key));
        let mut outlet = Self { name: Name::new(&name), entry, own_keys, limits: Limits::default() };
        if let Some(delivery) = table.get("delivery") {
            outlet.read_delivery(delivery).map_err(|problem| problem.at_key("delivery"))?;
        }
        Ok(outlet)
    }

    fn read_delivery(&mut self, delivery: &Node) -> Result<(), Problem> {
        delivery.check_table()?;
        delivery
            .check_keys(self.entry.keys.names().chain(Keys::of::<Limits>().names()))
            .map_err(|problem| problem.also(format!("the group's `outlet` is `{}`", self.name)))?;
        (self.entry.check)(Reader::new(&self.own_keys))?;
        self.limits = Reader::new(&delivery.filtered(Limits::has)).read()?;
        self.limits.check()
    }
}

/// Adds a group to the route that has its outlet and keys, or prepares a new route for it.
pub(super) fn add_route(
    routes: &mut Vec<Route>,
    group: Name,
    outlet: GroupOutlet,
    loader: &dyn Loader,
) -> Result<(), Problem> {
    let GroupOutlet { name, entry, own_keys, limits } = outlet;
    let mut keys = own_keys.to_json();
    entry.keys.fill(&mut keys);
    let Some(route) = routes.iter_mut().find(|route| route.outlet == name && route.keys == keys) else {
        let open = (entry.prepare)(Reader::new(&own_keys), loader)?;
        routes.push(Route { outlet: name, keys, groups: vec![group], limits, open });
        return Ok(());
    };
    if limits != Limits::default() {
        if route.limits != Limits::default() && route.limits != limits {
            let problem =
                Problem::new("another group has the same outlet, with another `queue` or `patience`");
            return Err(problem.help("give both the same").at_key("delivery"));
        }
        route.limits = limits;
    }
    route.groups.push(group);
    Ok(())
}

/// Refuses `outlet` and `delivery` in a group that has nothing to deliver.
fn check_sends_bulletins(role: &RoleEntry, table: &Node) -> Result<(), Problem> {
    if role.may_send(Name::fixed(Bulletin::KIND)) {
        return Ok(());
    }
    for key in ["outlet", "delivery"] {
        if table.get(key).is_some() {
            let problem = Problem::new("this group's role sends no bulletins");
            return Err(problem.help("give the key to a group of presenters").at_key(key));
        }
    }
    Ok(())
}

/// An unknown outlet may be a value for one of the role's own keys, such as a presenter's `format`. If so, this adds
/// that key to the problem's help.
fn suggest_role_key(problem: Problem, value: &str, role: &RoleEntry) -> Problem {
    let keys = role.keys.list();
    match keys.iter().find(|key| key.choices.iter().any(|choice| choice == value)) {
        Some(key) => problem.also(format!("for that, write {} = \"{value}\"", key.name)),
        None => problem,
    }
}
