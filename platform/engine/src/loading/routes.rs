//! Each group's `outlet` and `delivery`: where its bulletins go.

use greenroom_agents::messages::Bulletin;
use greenroom_agents::runtime::{AnyMessage, Message};
use greenroom_config::keys::Keys;
use greenroom_config::tree::{Node, Reader};
use greenroom_world::{Name, Problem};

use super::loader::Files;
use crate::outlets::{Limits, Route};
use crate::registry::{Registry, RoleEntry};

pub(super) const USUAL_OUTLET: &str = "console";

/// Checks a group's keys and, if its outlet `is_on`, adds it to the routes.
pub(super) fn add(
    routes: &mut Vec<Route>,
    (name, role, table): (Name, &RoleEntry, &Node),
    is_on: bool,
    registry: &Registry,
    files: &Files,
) -> Result<(), Problem> {
    // A script or a process takes any message, and declares none that it sends.
    let may_speak = role.sends.contains(&Name::fixed(Bulletin::KIND))
        || role.takes.contains(&Name::fixed(AnyMessage::KIND));
    if let Some(key) = ["outlet", "delivery"].into_iter().find(|key| !may_speak && table.get(key).is_some()) {
        let problem = Problem::new("this group's role sends no bulletins");
        return Err(problem.help("give the key to a group of presenters").at_key(key));
    }
    let outlet = outlet(table).map_err(|problem| problem.at_key("outlet"))?;
    let entry = registry.outlets.get(&outlet).map_err(|problem| match outlet.as_str() {
        "ticker" | "alerts" | "recap" => {
            problem.also(format!("for that, write format = \"{outlet}\"")).at_key("outlet")
        }
        _ => problem.at_key("outlet"),
    })?;
    let delivery = table.table("delivery");
    let own = delivery.filtered(|key| !Limits::has(key));
    let read_limits = || {
        delivery.check_table()?;
        delivery
            .check_keys(entry.keys.names().chain(Keys::of::<Limits>().names()))
            .map_err(|problem| problem.also(format!("the group's `outlet` is `{outlet}`")))?;
        (entry.check)(Reader::new(&own))?;
        Reader::new(&delivery.filtered(Limits::has))
            .read()
            .and_then(|limits: Limits| limits.check().map(|()| limits))
    };
    let limits = if table.get("delivery").is_some() { read_limits() } else { Ok(Limits::default()) };
    let limits = limits.map_err(|problem| problem.at_key("delivery"))?;
    let (outlet, mut keys) = (Name::new(&outlet), own.to_json());
    entry.keys.fill(&mut keys);
    match routes.iter_mut().find(|route| (route.outlet, &route.keys) == (outlet, &keys)) {
        _ if !is_on => {}
        Some(route)
            if route.limits != limits && route.limits != Limits::default() && limits != Limits::default() =>
        {
            let problem =
                Problem::new("another group has the same outlet, with another `queue` or `patience`");
            return Err(problem.help("give both the same").at_key("delivery"));
        }
        Some(route) => {
            route.groups.push(name);
            route.limits = if limits == Limits::default() { route.limits } else { limits };
        }
        None => {
            let open = (entry.prepare)(Reader::new(&own), &files.within(table))?;
            routes.push(Route { outlet, keys, groups: vec![name], limits, open });
        }
    }
    Ok(())
}

fn outlet(table: &Node) -> Result<String, Problem> {
    table.get("outlet").map_or(Ok(USUAL_OUTLET.into()), |outlet| Reader::new(outlet).read())
}
