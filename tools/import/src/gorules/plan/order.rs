//! The order in which ZEN runs a graph's nodes.

use crate::Error;
use crate::gorules::graph::{Content, Graph};

/// Depth first from the input, each node after those that it reads. Nodes that are not joined to the input are left out.
pub fn order(graph: &Graph<'_>) -> Result<Vec<usize>, Error> {
    let mut inputs = (0..graph.nodes.len()).filter(|&node| matches!(graph.nodes[node].content, Content::Input(_)));
    let input = inputs.next().ok_or_else(|| Error::in_file("it has no input node; add a Request node"))?;
    if let Some(second) = inputs.next() {
        return Err(graph.nodes[second].place.error("a graph has just one input node; remove this one"));
    }
    let mut sources = vec![Vec::new(); graph.nodes.len()];
    let mut targets = sources.clone();
    // ZEN goes through a node's edges from the last that was drawn.
    for edge in graph.edges.iter().rev() {
        sources[edge.target].push(edge.source);
        targets[edge.source].push(edge.target);
    }
    if let Some(node) = on_a_cycle(&sources, &targets) {
        return Err(graph.nodes[node].place.error("its edges lead back to it; remove one of them"));
    }
    let mut order = Vec::new();
    let mut has_run = vec![false; graph.nodes.len()];
    let mut pending = vec![input];
    while let Some(node) = pending.pop() {
        if has_run[node] {
            continue;
        }
        let awaited: Vec<_> = sources[node].iter().filter(|&&source| !has_run[source]).collect();
        if awaited.is_empty() {
            has_run[node] = true;
            order.push(node);
            pending.extend(&targets[node]);
        } else {
            pending.push(node);
            pending.extend(awaited);
        }
    }
    Ok(order)
}

fn on_a_cycle(sources: &[Vec<usize>], targets: &[Vec<usize>]) -> Option<usize> {
    let mut awaited: Vec<_> = sources.iter().map(Vec::len).collect();
    let mut ready: Vec<_> = (0..awaited.len()).filter(|&node| awaited[node] == 0).collect();
    while let Some(node) = ready.pop() {
        for &target in &targets[node] {
            awaited[target] -= 1;
            if awaited[target] == 0 {
                ready.push(target);
            }
        }
    }
    // What is left is on a cycle or after one. Going back for long enough ends on it.
    let mut node = awaited.iter().position(|&count| count > 0)?;
    for _ in 0..awaited.len() {
        node = sources[node].iter().copied().find(|&source| awaited[source] > 0)?;
    }
    Some(node)
}
