//! A durable case, for a host that stores nothing but what each step gives back. It ends as it would on the server.

use std::collections::HashMap;
use std::path::PathBuf;

use pyo3::prelude::*;
use spine_agents::ErrorKind as AgentFailure;
use spine_core::diagnostic::{Code, Diagnostics};
use spine_core::json::{self, Json, Kind, ObjectWriter};
use spine_core::policy::lifecycle::Disposal;
use spine_core::policy::{Policy, report_shared_names};
use spine_core::read::{self, Faults};
use spine_core::{error, text};
use spine_project::hosting::{self, Objection};
use spine_project::{Effort, Loader, Style};
use spine_runtime::workflow::{AskPerson, Reply, Workflow};
use spine_runtime::{Decision, Error, ErrorKind, Step, Timestamp};

use crate::agents::Agent;
use crate::failure::{Failure, Outcome, guarded};
use crate::source;
use crate::steps::{self, OpenRequest};

/// The workflows that new cases get, by name.
#[pyclass(frozen, module = "spine_dmn._native")]
pub struct Workflows(HashMap<String, Workflow>);

#[derive(IntoPyObject)]
pub struct Deployment {
    workflows: Workflows,
    /// By workflow: the folder that its agents' paths start from.
    folders: HashMap<String, PathBuf>,
    /// By workflow, and then by path.
    agents: HashMap<String, HashMap<String, Agent>>,
    warnings: String,
}

/// Makes every check that `spine check` does.
#[pyfunction]
pub fn deploy(py: Python<'_>, folder: PathBuf, allow: Vec<String>, most_bytes: usize) -> PyResult<Deployment> {
    let deploy = || {
        let mut checked = spine_project::check_with(
            Loader::default(),
            std::slice::from_ref(&folder),
            &source::lints(&allow)?,
            Effort::default(),
        );
        let files = checked.read_more(|loader, policy, report| {
            refuse_what_needs_the_server(policy, most_bytes, report);
            spine_agents::file::of_policy(loader, policy, report)
        });
        let mut shared = Diagnostics::default();
        report_shared_names("workflow name", checked.workflows().map(|proved| &*proved.policy), &mut shared);
        checked.diagnostics.extend(shared.0);
        let checked = source::without_errors(checked)?;

        let (mut workflows, mut folders, mut agents) = (HashMap::new(), HashMap::new(), HashMap::new());
        for (proved, files) in checked.workflows().zip(files) {
            let name = &proved.policy.name;
            let loaded = files.into_iter().map(|(path, file)| (path, Agent(spine_agents::Agent::from_file(file))));
            workflows.insert(name.clone(), Workflow::from_checked(proved.policy.clone()));
            folders.insert(name.clone(), checked.loader.beside(proved.policy.span, ""));
            agents.insert(name.clone(), loaded.collect());
        }
        if workflows.is_empty() {
            return Err(Failure::usage(format!("there is no workflow in {}", folder.display())));
        }
        Ok(Deployment { workflows: Workflows(workflows), folders, agents, warnings: checked.render(Style::Plain) })
    };
    guarded(py, || py.detach(deploy))
}

fn refuse_what_needs_the_server(policy: &Policy, most_bytes: usize, report: &mut Diagnostics) {
    if policy.lone_table().is_some() {
        return;
    }
    let mut refuse = |span, needs: String, fix: &str| {
        let message = format!("`{}` {needs}, which only `spine-server` has", policy.name);
        report.add(Code::Unsupported, span, message, format!("run it there, or {fix}"));
    };
    for (node, _) in policy.edges().filter(|(node, _)| node.work_unit().is_some()) {
        refuse(node.span, "needs reviewers and their scores for its `work_unit`".to_owned(), "remove the `work_unit`");
    }
    if !policy.lifecycle.key.is_empty() {
        let needs = "needs an index of cases, so that a later one supersedes by its `lifecycle.key`";
        refuse(policy.name_span, needs.to_owned(), "remove the `key`");
    }
    if let Some(tier) = policy.lifecycle.tier.as_ref().filter(|tier| *tier != "standard") {
        refuse(policy.name_span, format!("needs the time limits of the tier `{tier}`"), "remove the `tier`");
    }
    // Temporal's JSON escapes whatever is not ASCII.
    let escaped = |letter: char| if letter.is_ascii() { 1 } else { r"\u0000".len() * letter.len_utf16() };
    if json::quoted(&policy.snapshot).chars().map(escaped).sum::<usize>() > most_bytes {
        let needs = format!("needs room for records of more than {} kB, to hold its own files", most_bytes / 1000);
        refuse(policy.name_span, needs, "split it");
    }
}

/// Where a step has left a case. Just one of `requests`, `question` and `ending` is set.
#[derive(Default, IntoPyObject)]
pub struct Stage {
    record: String,
    requests: Vec<OpenRequest>,
    question: Option<String>,
    /// A JSON object with the outcome and the verdicts.
    ending: Option<String>,
}

impl Stage {
    fn of(step: Result<Step, Error>, edges: &str, now: Timestamp) -> Outcome<Self> {
        Ok(match step.and_then(|step| hosting::supply(step, edges, now)) {
            Ok(Step::Agent(ask)) => {
                Self { record: ask.park().as_json().to_owned(), requests: steps::requests(&ask), ..Self::default() }
            }
            Ok(Step::Person(ask)) => {
                let question = Some(hosting::question(&ask));
                Self { record: ask.park().as_json().to_owned(), question, ..Self::default() }
            }
            Ok(Step::Done(done)) => {
                let replayed = spine_runtime::replay(done.into_record())?;
                let (disposal, reason) = hosting::disposal(&replayed)?;
                let verdicts = (disposal == Disposal::Emit).then(|| replayed.verdicts_json());
                Self::ended(replayed.record().as_json(), disposal.name(), reason.as_deref(), None, verdicts.as_deref())
            }
            Err(error) => Self::failed(Disposal::Withhold.name(), error.code(), error)?,
        })
    }

    /// An error with no record is not about the case.
    fn failed(outcome: &str, reason: &str, error: Error) -> Outcome<Self> {
        let Some(record) = error.record() else { return Err(error.into()) };
        Ok(Self::ended(record.as_json(), outcome, Some(reason), Some(&error.to_string()), None))
    }

    fn ended(record: &str, outcome: &str, reason: Option<&str>, detail: Option<&str>, verdicts: Option<&str>) -> Self {
        let ending = json::written(|out| {
            let mut ending = ObjectWriter::new(out);
            ending.string("outcome", outcome);
            json::write_optional(reason, ending.key("reason"));
            json::write_optional(detail, ending.key("detail"));
            ending.raw("verdicts", verdicts.unwrap_or("null"));
            ending.end();
        });
        Self { record: record.to_owned(), ending: Some(ending), ..Self::default() }
    }
}

/// `case` is `{"workflow", "input", "edges"?}`. Gives the workflow's name, the edges and the first stage.
#[pyfunction]
pub fn begin_case(py: Python<'_>, workflows: &Workflows, case: &str, now: &str) -> PyResult<(String, String, Stage)> {
    let begin = || {
        let (workflow, input, edges) = read::from_bytes(case.as_bytes(), |json, faults| workflows.read(json, faults))?;
        let (facts, now) = (workflow.read_facts(input)?, steps::time(now)?);
        let stage = Stage::of(workflow.start(facts, now), &edges, now)?;
        Ok((workflow.name().to_owned(), edges, stage))
    };
    guarded(py, || py.detach(begin))
}

impl Workflows {
    /// The workflow, and the JSON of its facts and of its edges.
    fn read(&self, case: Json<'_>, faults: &mut Faults) -> Option<(&Workflow, String, String)> {
        if case.kind() != Kind::Object {
            return faults.expected("an object with `workflow` and `input`", case);
        }
        refuse_other_keys(case, "key", &["workflow", "input", "edges"], faults);
        let named = case.get("workflow").or_else(|| faults.missing(case, "workflow"))?;
        let name = read::string(named, faults)?;
        let unknown =
            || format!("there is no such workflow: {}", text::suggest(&name, self.0.keys().map(String::as_str)));
        let workflow = self.0.get(&*name).or_else(|| faults.refuse(named, unknown))?;
        let input = case.get("input").or_else(|| faults.missing(case, "input"))?;
        let edges = case.get("edges").filter(|edges| !edges.is_null());
        if let Some(edges) = edges {
            if edges.kind() != Kind::Object {
                return faults.expected("an object, with a key for each node", edges);
            }
            let asked = workflow.indexed().policy.nodes.iter().filter(|node| node.agent().is_some());
            refuse_other_keys(edges, "node with an agent", &asked.map(|node| &*node.id).collect::<Vec<_>>(), faults);
        }
        Some((workflow, input.source().to_owned(), edges.map_or("{}", Json::source).to_owned()))
    }
}

fn refuse_other_keys(object: Json<'_>, what: &str, known: &[&str], faults: &mut Faults) {
    for (key, value) in object.members() {
        let key = key.string();
        if !known.contains(&&*key) {
            faults.add(value, || format!("there is no such {what}: {}", text::suggest(&key, known.iter().copied())));
        }
    }
}

/// `reply` is the text, the model and the digest of the prompt.
#[pyfunction]
pub fn take_reply(
    py: Python<'_>,
    parked: &str,
    edges: &str,
    node: &str,
    reply: (String, String, String),
    now: &str,
) -> PyResult<Stage> {
    let take = || {
        let (ask, now) = (steps::at_agent(parked)?, steps::time(now)?);
        let is_draft = ask.request().is_draft;
        let (text, model, prompt_sha256) = &reply;
        Stage::of(hosting::answer(ask, node, is_draft, Reply::from_model(text, model, prompt_sha256), now), edges, now)
    };
    guarded(py, || py.detach(take))
}

/// For a call that will not be tried again. `reason` is the code of its `AgentError`, if it has one.
#[pyfunction]
pub fn take_failure(
    py: Python<'_>,
    parked: &str,
    edges: &str,
    node: &str,
    reason: &str,
    why: &str,
    now: &str,
) -> PyResult<Stage> {
    let take = || {
        let (ask, now) = (steps::at_agent(parked)?, steps::time(now)?);
        let lasting = [AgentFailure::Configuration, AgentFailure::Unusable, AgentFailure::OverBudget];
        let kind = lasting.into_iter().find(|kind| kind.reason() == reason).unwrap_or(AgentFailure::Unreachable);
        if ask.request().is_draft && kind.can_do_without_draft() {
            return Stage::of(ask.skip_draft(), edges, now);
        }
        let error = match kind {
            AgentFailure::Unusable => ask.reject(node, why, now),
            _ => ask.unreachable(node, why, now),
        };
        Stage::failed(if kind.withholds() { Disposal::Withhold.name() } else { "failed_infra" }, kind.reason(), error)
    };
    guarded(py, || py.detach(take))
}

#[pyfunction]
pub fn cancel_case(py: Python<'_>, parked: &str, now: &str) -> PyResult<Stage> {
    let cancel = || Stage::failed("cancelled", "requested", steps::stopped(parked, "the case was cancelled", now)?);
    guarded(py, || py.detach(cancel))
}

/// Raises what [`take_decision`] would.
#[pyfunction]
pub fn check_decision(py: Python<'_>, parked: &str, decision: &str, now: &str) -> PyResult<()> {
    guarded(py, || py.detach(|| decided(parked, decision, steps::time(now)?).map(drop)))
}

#[pyfunction]
pub fn take_decision(py: Python<'_>, parked: &str, edges: &str, decision: &str, now: &str) -> PyResult<Stage> {
    let take = || {
        let now = steps::time(now)?;
        Stage::of(decided(parked, decision, now)?.step, edges, now)
    };
    guarded(py, || py.detach(take))
}

fn decided(parked: &str, json: &str, now: Timestamp) -> Outcome<hosting::Decided> {
    let ask = steps::at_person(parked)?;
    let decision = decision_for(&ask, json)?;
    hosting::decide(ask, &decision, now).map_err(|objection| match objection {
        Objection::NotPermitted(error) => error.into(),
        Objection::LaterFailure { why, .. } => {
            error::of_fault(ErrorKind::InvalidDecision, error::fault("/outputs", why)).into()
        }
    })
}

/// It may name the `node` that its person was shown, so that a late one cannot decide the next question.
fn decision_for(ask: &AskPerson, json: &str) -> Outcome<Decision> {
    let tape = json::parse(json).ok();
    let Some((root, node)) = tape.as_ref().and_then(|tape| Some((tape.root(), tape.root().get("node")?))) else {
        return steps::read_decision(ask, json);
    };
    if !node.is_null() && node.as_str().as_deref() != Some(ask.node()) {
        let why = format!("the case waits here, and the decision is for {}", text::clip(node.source()));
        return Err(error::invalid_decision(ask.node(), error::fault("/node", why)).into());
    }
    let others = root.members().map(|(key, value)| (key.string(), value)).filter(|(key, _)| key != "node");
    let rest = json::written(|out| json::write_object(others, out, |value, out| out.push_str(value.source())));
    steps::read_decision(ask, &rest)
}
