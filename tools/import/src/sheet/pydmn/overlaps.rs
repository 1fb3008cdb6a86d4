//! Under U and A too, pyDMNrules takes the first rule that matches. So a table keeps those policies
//! only if it is proved to have no overlap.

use spine_core::diagnostic::Code;
use spine_core::table::HitPolicy;

use crate::sheet::notes::Notes;
use crate::sheet::table::Drafted;
use crate::sheet::traced::Findings;
use crate::sheet::workflow::Workflow;
use crate::{Error, draft};

/// After so many, every table that is left becomes FIRST, so that a long chain is not proved once for each link.
const MOST_CHECKS: usize = 4;

/// Gives the findings of the workflow as it then is.
pub fn settle(workflow: &mut Workflow<'_>, notes: &mut Notes) -> Result<Findings, Vec<Error>> {
    let mut checks = 0;
    loop {
        // A table that becomes FIRST lets more cases through, which may overlap in the next.
        let findings = workflow.check()?;
        checks += 1;
        let doubts: Vec<_> = (0..workflow.nodes.len()).map(|place| overlap(workflow, &findings, place)).collect();
        if doubts.iter().all(Option::is_none) {
            return Ok(findings);
        }
        for (node, doubt) in workflow.nodes.iter_mut().zip(doubts) {
            let table = &mut node.drafted.table;
            let untried = (checks == MOST_CHECKS && is_strict(table)).then(|| "its rules may overlap".to_owned());
            if let Some(why) = doubt.or(untried) {
                notes.add(format!("`{}` is FIRST, as in pyDMNrules, since {why}", table.id));
                table.hit_policy = HitPolicy::First.name().to_owned();
            }
        }
    }
}

fn is_strict(table: &draft::Table) -> bool {
    [HitPolicy::Unique, HitPolicy::Any].iter().any(|policy| policy.name() == table.hit_policy)
}

/// Why a node's table cannot stay UNIQUE or ANY.
fn overlap(workflow: &Workflow<'_>, findings: &Findings, node: usize) -> Option<String> {
    let Drafted { table, trace } = &workflow.nodes[node].drafted;
    let doubts = findings.of(node).filter(|finding| matches!(finding.code, Code::Overlap | Code::Unproven));
    let finding = doubts.min_by_key(|finding| finding.code != Code::Overlap).filter(|_| is_strict(table))?;
    let rules: Vec<String> = finding.rules.iter().take(2).filter_map(|&rule| trace.rule_name(rule)).collect();
    Some(match &rules[..] {
        [first, second] if finding.code == Code::Overlap => {
            format!("the rules at {} and {second} overlap", trace.grid.place(first))
        }
        _ => "its rules may overlap".to_owned(),
    })
}
