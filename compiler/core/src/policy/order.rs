//! The order in which nodes run. Records depend on it, so it follows from the file alone.

use std::collections::HashMap;

use super::declared::Declared;
use crate::diagnostic::{Code, Diagnostics};
use crate::text;

/// Edge nodes first. After them, always the earliest node whose inputs have all run.
///
/// Nodes in a cycle, or above one, are left out.
pub(super) fn of(nodes: &[Declared<'_>], report: &mut Diagnostics) -> Vec<usize> {
    let places: HashMap<&str, usize> =
        nodes.iter().enumerate().map(|(place, node)| (node.id.as_str(), place)).collect();
    let needs: Vec<Vec<usize>> = nodes
        .iter()
        .map(|node| node.inputs.iter().filter_map(|input| places.get(input.target).copied()).collect())
        .collect();
    let mut order: Vec<usize> = (0..nodes.len()).filter(|&place| nodes[place].is_edge).collect();
    let mut has_run: Vec<bool> = nodes.iter().map(|node| node.is_edge).collect();
    while let Some(next) =
        (0..nodes.len()).find(|&place| !has_run[place] && needs[place].iter().all(|&need| has_run[need]))
    {
        has_run[next] = true;
        order.push(next);
    }

    // Every node that is left waits for another that is left, so following them must come round.
    let mut trail: Vec<usize> = has_run.iter().position(|has_run| !has_run).into_iter().collect();
    while let Some(&next) = trail.last().and_then(|&last| needs[last].iter().find(|&&need| !has_run[need])) {
        if let Some(start) = trail.iter().position(|&place| place == next) {
            let names = trail[start..].iter().chain([&next]).map(|&place| format!("`{}`", nodes[place].id));
            let closing = nodes[trail[trail.len() - 1]].inputs.iter().find(|input| input.target == nodes[next].id);
            let help = "remove one of these inputs: a verdict only ever flows upwards";
            report.add(
                Code::Cycle,
                closing.map_or(nodes[next].span, |input| input.span),
                format!("the nodes form a cycle: {}", text::chain(names, "reads")),
                help,
            );
            break;
        }
        trail.push(next);
    }
    order
}
