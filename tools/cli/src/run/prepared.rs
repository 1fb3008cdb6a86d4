//! Every file of a run, read and checked before any agent is called.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use spine_agents::Agent;
use spine_core::policy::Node;
use spine_core::text;
use spine_project::{Loader, files};
use spine_runtime::Decision;
use spine_runtime::workflow::{Facts, Workflow};

use super::Run;
use crate::exit::{self, Exit, Outcome};

/// Each map is keyed by node.
pub struct Prepared {
    pub workflow: Workflow,
    /// The agents that may have to be called.
    pub agents: BTreeMap<String, Agent>,
    pub supplied: BTreeMap<String, Vec<u8>>,
    pub decisions: BTreeMap<String, Decision>,
    /// Whether standard input held a file, and so cannot hold the person's answers.
    pub has_read_stdin: bool,
}

impl Prepared {
    pub fn new(arguments: &Run) -> Outcome<(Self, Facts)> {
        let Run { workflow: path, input, edge, answer, .. } = arguments;
        let given = edge.iter().chain(answer).map(|(_, file)| file).chain(input).chain([path]);
        let from_stdin = given.clone().filter(|file| *file == Path::new("-")).count();
        if from_stdin > 1 {
            return Err(Exit::Invalid.because("only one file can come from standard input"));
        }
        let path = spine_project::workflow_in(path);
        let overwritten = arguments.record.as_ref().and_then(|record| record.canonicalize().ok());
        let (checked, mut agents, read) = Loader::default().one(&path, |loader, document, report| {
            let workflow = loader.reviewed_workflow(document, report)?;
            let called = workflow.nodes.iter().filter(|node| edge.iter().all(|(supplied, _)| *supplied != node.id));
            let agents: BTreeMap<_, _> = called
                .filter_map(|node| {
                    Some((node.id.clone(), Agent::from_file(spine_agents::file::of_node(loader, node, report)?)))
                })
                .collect();
            Some((workflow, agents, loader.sources.paths().map(Path::to_owned).collect::<Vec<_>>()))
        })?;
        let is_overwritten = |file: &&PathBuf| overwritten.is_some() && file.canonicalize().ok() == overwritten;
        if let Some(file) = given.clone().find(is_overwritten).or(read.iter().find(is_overwritten)) {
            return Err(
                Exit::Invalid.because(format_args!("the record would replace {}, which the run reads", file.display()))
            );
        }
        let named = |has: fn(&Node) -> bool| {
            checked.nodes.iter().filter(|node| has(node)).map(|node| node.id.as_str()).collect::<Vec<_>>()
        };
        let supplied = by_node("--edge", edge, &named(|node| node.agent().is_some() || node.work_unit().is_some()))?;
        let answers = by_node("--answer", answer, &named(|node| node.human().is_some()))?;

        let workflow = Workflow::from_checked(checked.clone());
        let facts = match input {
            Some(file) => workflow.read_facts(files::read(file)?)?,
            None if checked.facts.fields.is_empty() => workflow.read_facts("{}")?,
            None => {
                return Err(Exit::Invalid.because(format_args!(
                    "pass the facts with `--input FILE`: {}",
                    text::list(checked.facts.names())
                )));
            }
        };
        let skipped = workflow.skipped_edges(&facts);
        agents.retain(|node, _| !skipped.contains(&node.as_str()));
        let is_lacking = |id: &&str| !supplied.contains_key(*id) && !skipped.contains(id);
        if let Some(id) = named(|node| node.work_unit().is_some()).into_iter().find(is_lacking) {
            return Err(Exit::Invalid.because(format_args!(
                "`{id}` is a review, and only `spine-server` keeps reviewers' scores: pass `--edge {id}=FILE`, with a result such as {{\"answer\": \"yes\", \"confidence\": 1, \"status\": \"resolved\"}}"
            )));
        }
        for name in facts.dropped() {
            exit::tell(&format!(
                "warning: the workflow does not declare the fact `{}`, so it is dropped\n",
                text::printable(name)
            ));
        }
        let decision = |(node, json): (String, Vec<u8>)| {
            let decision = spine_runtime::from_json(json)
                .map_err(|why| Exit::Invalid.because(format_args!("the answer for node `{node}`: {why}")))?;
            workflow.check_decision(&node, &decision)?;
            Ok((node, decision))
        };
        let decisions = answers.into_iter().map(decision).collect::<Outcome<_>>()?;
        let prepared = Self { workflow, agents, supplied, decisions, has_read_stdin: from_stdin > 0 };
        for (node, agent) in &prepared.agents {
            agent.ready().map_err(|why| Exit::Invalid.because(format_args!("node `{node}`: {why}")))?;
        }
        Ok((prepared, facts))
    }
}

fn by_node(flag: &str, given: &[(String, PathBuf)], nodes: &[&str]) -> Outcome<BTreeMap<String, Vec<u8>>> {
    let mut read = BTreeMap::new();
    for (node, file) in given {
        if !nodes.contains(&node.as_str()) {
            let help = text::suggest(node, nodes.iter().copied());
            return Err(Exit::Invalid
                .because(format_args!("`{flag}` names `{node}`, which is not a node that takes one: {help}")));
        }
        if read.insert(node.clone(), files::read(file)?).is_some() {
            return Err(Exit::Invalid.because(format_args!("`{flag}` names `{node}` twice")));
        }
    }
    Ok(read)
}
