//! Merging the concepts that are below one another, since in RDFS and OWL they are the same.

use super::theory::{Class, TOP, Theory};

/// The hierarchy with each set of equal classes as one concept.
pub(super) struct Merged {
    /// The number of each class's concept, if it has one.
    pub(super) concept_of: Vec<Option<usize>>,
    /// Each concept's parents.
    pub(super) parents: Vec<Vec<usize>>,
}

/// Merges each cycle of stated and `inferred` links, which are given as child and parent.
pub(super) fn merge(theory: &Theory, inferred: &[(Class, Class)]) -> Merged {
    let is_concept = &theory.is_concept;
    let mut links: Vec<(Class, Class)> = Vec::new();
    for (child, parents) in theory.parents.iter().enumerate() {
        links.extend(parents.iter().map(|&parent| (child, parent)));
    }
    links.extend(inferred);
    links.extend((0..is_concept.len()).map(|class| (class, TOP)));
    links.retain(|&(child, parent)| is_concept[child] && is_concept[parent]);

    let concept_of = components(is_concept, &links);
    let concept_count = concept_of.iter().flatten().max().map_or(0, |last| last + 1);
    let mut parents = vec![Vec::new(); concept_count];
    for (child, parent) in links {
        if let (Some(child), Some(parent)) = (concept_of[child], concept_of[parent])
            && child != parent
        {
            parents[child].push(parent);
        }
    }
    for own in &mut parents {
        own.sort_unstable();
        own.dedup();
        // Any other parent leads to the top.
        if own.len() > 1 {
            own.retain(|&parent| Some(parent) != concept_of[TOP]);
        }
    }
    Merged { concept_of, parents }
}

/// Numbers the strongly connected components by Kosaraju's algorithm. It keeps stacks of its own, since a
/// hierarchy may be deeper than the call stack.
fn components(is_concept: &[bool], links: &[(Class, Class)]) -> Vec<Option<usize>> {
    let mut parents = vec![Vec::new(); is_concept.len()];
    let mut children = vec![Vec::new(); is_concept.len()];
    for &(child, parent) in links {
        parents[child].push(parent);
        children[parent].push(child);
    }
    let mut finished = Vec::new();
    let mut is_entered = vec![false; is_concept.len()];
    for start in (0..is_concept.len()).filter(|&class| is_concept[class]) {
        if is_entered[start] {
            continue;
        }
        is_entered[start] = true;
        let mut path = vec![start];
        while let Some(&class) = path.last() {
            match parents[class].pop() {
                Some(parent) if is_entered[parent] => {}
                Some(parent) => {
                    is_entered[parent] = true;
                    path.push(parent);
                }
                None => {
                    path.pop();
                    finished.push(class);
                }
            }
        }
    }
    let mut component_of = vec![None; is_concept.len()];
    let mut count = 0;
    for start in finished.into_iter().rev() {
        if component_of[start].is_some() {
            continue;
        }
        let mut to_visit = vec![start];
        while let Some(class) = to_visit.pop() {
            if component_of[class].is_none() {
                component_of[class] = Some(count);
                to_visit.append(&mut children[class]);
            }
        }
        count += 1;
    }
    component_of
}
