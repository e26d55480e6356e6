//! The transitive closure of a directed acyclic graph, computed in topological order. It serves for the ancestors of
//! concepts and for the parts of roles. A node's *lineage* is the node itself and all its ancestors.

/// The most ancestors that all nodes may have between them, which bounds memory.
pub(crate) const MAX_LINKS: usize = 20_000_000;
/// The most links on a way up from any node.
pub(crate) const MAX_DEPTH: usize = 1_000;
/// The most ancestors to look at, counting one again for each parent that leads to it. This bounds time.
const MAX_STEPS: usize = 20 * MAX_LINKS;

pub(crate) enum HierarchyError {
    /// The first node comes again at the end.
    Cycle(Vec<usize>),
    TooDeep,
    TooManyLinks,
}

/// Each node's lineage, sorted. `parents` lists the direct parents of each node.
pub(crate) fn lineages(parents: &[Vec<usize>]) -> Result<Vec<Vec<u32>>, HierarchyError> {
    let mut lineages: Vec<Vec<u32>> = vec![Vec::new(); parents.len()];
    // The last lineage that each node was added to, which keeps an ancestor from being added twice.
    let mut last_added_to = vec![usize::MAX; parents.len()];
    let mut links = 0;
    let mut steps = 0;
    for node in topological_order(parents)? {
        let mut lineage = vec![node as u32];
        for &parent in &parents[node] {
            steps += lineages[parent].len();
            for &ancestor in &lineages[parent] {
                if last_added_to[ancestor as usize] != node {
                    last_added_to[ancestor as usize] = node;
                    lineage.push(ancestor);
                }
            }
        }
        links += lineage.len() - 1;
        if links > MAX_LINKS || steps > MAX_STEPS {
            return Err(HierarchyError::TooManyLinks);
        }
        lineage.sort();
        lineages[node] = lineage;
    }
    Ok(lineages)
}

/// The nodes, each after all its parents, by depth-first search. The search keeps its own stack, since a hierarchy
/// may be deeper than the call stack.
fn topological_order(parents: &[Vec<usize>]) -> Result<Vec<usize>, HierarchyError> {
    let mut order = Vec::with_capacity(parents.len());
    // A node has a depth once it is finished. One that is entered and not finished is on the stack.
    let mut depths: Vec<Option<usize>> = vec![None; parents.len()];
    let mut is_entered = vec![false; parents.len()];
    for root in 0..parents.len() {
        if is_entered[root] {
            continue;
        }
        let mut stack = vec![(root, parents[root].iter())];
        while let Some((node, unvisited_parents)) = stack.last_mut() {
            let node = *node;
            is_entered[node] = true;
            match unvisited_parents.find(|&&parent| depths[parent].is_none()) {
                Some(&parent) if is_entered[parent] => {
                    let cycle = stack.iter().map(|(node, _)| *node).skip_while(|&node| node != parent);
                    return Err(HierarchyError::Cycle(cycle.chain([parent]).collect()));
                }
                Some(&parent) => stack.push((parent, parents[parent].iter())),
                None => {
                    let deepest_parent = parents[node].iter().filter_map(|&parent| depths[parent]).max();
                    let depth = deepest_parent.map_or(0, |depth| depth + 1);
                    if depth > MAX_DEPTH {
                        return Err(HierarchyError::TooDeep);
                    }
                    depths[node] = Some(depth);
                    order.push(node);
                    stack.pop();
                }
            }
        }
    }
    Ok(order)
}
