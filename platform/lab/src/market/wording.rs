//! Phrases for a market's output: lists of names, and the relations between roles.

use greenroom_ontology::Relation;

/// A longer list is cut, so that its line stays readable.
const MAX_LISTED: usize = 5;

/// The first few items, and how many more there are.
pub(super) fn short_list(items: &[String]) -> String {
    if items.len() <= MAX_LISTED {
        return items.join(", ");
    }
    format!("{} and {} more", items[..MAX_LISTED].join(", "), items.len() - MAX_LISTED)
}

/// The name of a relation's kind, and a sentence that states the relation.
pub fn describe_relation(relation: &Relation) -> Option<[String; 2]> {
    let (kind, sentence) = match relation {
        Relation::Identical { roles: [one, other] } => {
            ("identical", format!("{one} and {other} can each stand in for the other"))
        }
        Relation::Sub { role, of } => ("sub", format!("{role} is a sub-role of {of}")),
        Relation::Substitute { role, of } => ("substitute", format!("{role} can stand in for {of}")),
        Relation::PartialSubstitute { roles: [one, other] } => {
            ("partial substitute", format!("{one} and {other} have some work in common"))
        }
        Relation::Reciprocal { roles: [one, other], with } => {
            ("reciprocal", format!("{one} and {other} together do the work of {with}"))
        }
        _ => return None,
    };
    Some([kind.to_owned(), sentence])
}
