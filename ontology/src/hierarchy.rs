//! The closure of "is a parent of", for concepts and for the parts of roles.

/// The most ancestors that all nodes may have between them, which bounds memory.
pub(crate) const MAX_LINKS: usize = 20_000_000;
/// The most links on a way up from any node.
pub(crate) const MAX_DEPTH: usize = 1_000;
/// The most ancestors to look at, counting one again for each parent that leads to it. This bounds time.
const MAX_STEPS: usize = 20 * MAX_LINKS;

pub(crate) enum Flaw {
    /// The first node comes again at the end.
    Cycle(Vec<usize>),
    TooDeep,
    TooManyLinks,
}

/// Each node's ancestors and itself, sorted.
pub(crate) fn lineages(parents: &[Vec<usize>]) -> Result<Vec<Vec<u32>>, Flaw> {
    let mut lineages: Vec<Vec<u32>> = vec![Vec::new(); parents.len()];
    // The last node whose lineage each node was put in.
    let mut last_heir = vec![usize::MAX; parents.len()];
    let mut links = 0;
    let mut steps = 0;
    for node in parents_first(parents)? {
        let mut lineage = vec![node as u32];
        for &parent in &parents[node] {
            steps += lineages[parent].len();
            for &ancestor in &lineages[parent] {
                if last_heir[ancestor as usize] != node {
                    last_heir[ancestor as usize] = node;
                    lineage.push(ancestor);
                }
            }
        }
        links += lineage.len() - 1;
        if links > MAX_LINKS || steps > MAX_STEPS {
            return Err(Flaw::TooManyLinks);
        }
        lineage.sort();
        lineages[node] = lineage;
    }
    Ok(lineages)
}

/// The nodes, each after all its parents. It walks on a stack of its own, since a hierarchy may be deeper than
/// the call stack.
fn parents_first(parents: &[Vec<usize>]) -> Result<Vec<usize>, Flaw> {
    let mut order = Vec::with_capacity(parents.len());
    let mut depths: Vec<Option<usize>> = vec![None; parents.len()];
    let mut is_entered = vec![false; parents.len()];
    for root in 0..parents.len() {
        if is_entered[root] {
            continue;
        }
        let mut trail = vec![(root, parents[root].iter())];
        while let Some((node, rest)) = trail.last_mut() {
            let node = *node;
            is_entered[node] = true;
            match rest.find(|&&parent| depths[parent].is_none()) {
                Some(&parent) if is_entered[parent] => {
                    let ring = trail.iter().map(|(node, _)| *node).skip_while(|&node| node != parent);
                    return Err(Flaw::Cycle(ring.chain([parent]).collect()));
                }
                Some(&parent) => trail.push((parent, parents[parent].iter())),
                None => {
                    let deepest_parent = parents[node].iter().filter_map(|&parent| depths[parent]).max();
                    let depth = deepest_parent.map_or(0, |depth| depth + 1);
                    if depth > MAX_DEPTH {
                        return Err(Flaw::TooDeep);
                    }
                    depths[node] = Some(depth);
                    order.push(node);
                    trail.pop();
                }
            }
        }
    }
    Ok(order)
}
