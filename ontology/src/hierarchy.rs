//! The closure of "is a parent of", for concepts and for the parts of roles.

/// The most ancestors that all nodes may have between them, which bounds memory.
pub(crate) const MAX_LINKS: usize = 20_000_000;

pub(crate) enum Flaw {
    /// The first node comes again at the end.
    Cycle(Vec<usize>),
    TooDeep,
}

/// Each node's ancestors and itself, sorted. It walks on a stack of its own, since a hierarchy may be deeper
/// than the call stack.
pub(crate) fn lineages(parents: &[Vec<usize>]) -> Result<Vec<Vec<u32>>, Flaw> {
    let (mut lineages, mut links) = (vec![Vec::new(); parents.len()], 0);
    let mut is_entered = vec![false; parents.len()];
    for root in 0..parents.len() {
        let mut trail = Vec::from_iter((!is_entered[root]).then(|| (root, parents[root].iter())));
        while let Some((node, rest)) = trail.last_mut() {
            let node = *node;
            is_entered[node] = true;
            match rest.find(|&&parent| lineages[parent].is_empty()) {
                Some(&parent) if is_entered[parent] => {
                    let ring = trail.iter().map(|(node, _)| *node).skip_while(|&node| node != parent);
                    return Err(Flaw::Cycle(ring.chain([parent]).collect()));
                }
                Some(&parent) => trail.push((parent, parents[parent].iter())),
                None => {
                    links += parents[node].iter().map(|&parent| lineages[parent].len()).sum::<usize>();
                    if links > MAX_LINKS {
                        return Err(Flaw::TooDeep);
                    }
                    let inherited = parents[node].iter().flat_map(|&parent| &lineages[parent]);
                    let mut lineage: Vec<u32> = inherited.copied().chain([node as u32]).collect();
                    lineage.sort_unstable();
                    lineage.dedup();
                    lineages[node] = lineage;
                    trail.pop();
                }
            }
        }
    }
    Ok(lineages)
}
