//! Checks on classes, and on the concepts that verbs and objectives need. They wait until the game, its mutators and
//! the society have all had their say, since any of those may declare a concept or a role.

use greenroom_config::names::check_name;
use greenroom_config::tree::Node;
use greenroom_ontology::Ontology;
use greenroom_world::games::{Class, Rulebook};
use greenroom_world::{Name, Problem};

use crate::registry::Registry;

/// A player belongs to the class that it offers, so a class's name must not be that of any other offer. `tree` is the
/// whole society.
pub(super) fn check_class_names(
    registry: &Registry,
    tree: &Node,
    rulebook: &Rulebook,
) -> Result<(), Problem> {
    let society_roles = tree.table("roles");
    let built_in = registry.parts.offer_rules.offers();
    for Class { name, supplies, .. } in &rulebook.classes {
        let at_class = |problem: Problem| problem.at_key(&format!("world.mutators.classes.kinds.{name}"));
        check_name(name.as_str()).map_err(at_class)?;
        if let Some(role) = society_roles.get(name.as_str()) {
            let problem = Problem::new(format!("`{name}` is also the name of a class"));
            let help = "rename this role, or change the class under [world.mutators.classes.kinds]";
            return Err(problem.help(help).at_key(&format!("roles.{name}")).at(role.location()));
        }
        let is_role_of_rules =
            rulebook.roles.get(name.as_str()).is_some_and(|role| role.outputs != *supplies);
        if is_role_of_rules || built_in.contains(name) || registry.roles.names().contains(name) {
            let problem = Problem::new(format!("the class `{name}` has the name of a role"));
            return Err(at_class(problem.help("rename one of them")));
        }
    }
    Ok(())
}

/// Checks that each concept which a verb or an objective needs is in the ontology.
pub(super) fn check_needs(rulebook: &Rulebook, ontology: &Ontology) -> Result<(), Problem> {
    let check = |needs: Option<Name>, user: &str| match needs {
        Some(concept) if ontology.concepts().id(concept.as_str()).is_none() => {
            let problem = Problem::unknown("concept", concept.as_str(), rulebook.concepts.keys());
            let problem = problem.also("or make it an output of a role, or what a class `supplies`");
            Err(problem.context(format!("the `needs` of {user}")).at_key("world"))
        }
        _ => Ok(()),
    };
    for verb in &rulebook.verbs {
        check(verb.needs, &format!("the verb `{}`", verb.name))?;
    }
    for objective in &rulebook.objectives {
        check(objective.needs, &format!("a `{}` objective", objective.goal.kind()))?;
    }
    Ok(())
}
