//! The workflows that are deployed, and the earlier versions that stored cases began with.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::slice;
use std::sync::{Arc, Mutex};

use spine_agents::Agent;
use spine_agents::file::{self, AgentFile};
use spine_core::diagnostic::{Code, Diagnostics};
use spine_core::document::report_duplicates;
use spine_core::policy::{Indexed, Policy, report_shared_names};
use spine_core::table::Evaluator;
use spine_core::text;
use spine_project::{Loader, Style};
use spine_runtime::workflow::Workflow;

use crate::problem::{Problem, Result};
use crate::settings::{DEFAULT_TIER, Settings};
use crate::signal::lock;
use crate::store::{Store, Tx, params};
use crate::{Options, StartError, log, snapshots};

const EARLIER_KEPT: usize = 64;

/// One version of one workflow.
pub struct PolicyVersion {
    pub checked: Arc<Policy>,
    pub runnable: Workflow,
}

impl PolicyVersion {
    fn new(checked: Arc<Policy>) -> Arc<Self> {
        Arc::new(Self { runnable: Workflow::from_checked(checked.clone()), checked })
    }

    pub fn tier(&self) -> &str {
        self.checked.lifecycle.tier.as_deref().unwrap_or(DEFAULT_TIER)
    }

    /// A stored record of this policy, as it was written.
    pub fn whole(&self, bare: &str) -> Result<String> {
        snapshots::whole(bare, &self.checked.snapshot)
    }
}

struct Deployed {
    policy: Arc<PolicyVersion>,
    folder: PathBuf,
    /// By path.
    agents: HashMap<String, Agent>,
}

/// A table, typed on its own or as one workflow uses it.
pub struct Table {
    pub workflow: Option<String>,
    pub node: Option<String>,
    indexed: Arc<Indexed>,
    place: usize,
}

impl Table {
    pub fn evaluator(&self) -> &Evaluator {
        self.indexed.evaluator(self.place)
    }
}

pub struct Policies {
    deployed: BTreeMap<String, Deployed>,
    pub tables: Vec<Table>,
    earlier: Mutex<HashMap<String, Arc<PolicyVersion>>>,
}

impl Policies {
    /// Makes every check that `spine check` does.
    pub fn load(options: &Options, settings: &Settings) -> Result<Self, StartError> {
        let allow = options.allow.iter().map(|name| Code::lint(name)).collect::<Result<Vec<_>, _>>();
        let allow = allow.map_err(|why| StartError::invalid(format_args!("`--allow`: {why}")))?;
        let mut checked = spine_project::check(Loader::default(), slice::from_ref(&options.workflows), &allow);
        let agents = checked.read_more(file::of_policy);

        let mut report = Diagnostics(checked.diagnostics.clone());
        let workflows = checked.workflows().map(|proved| &proved.policy);
        let alone = checked.lone_tables().map(|proved| &proved.table);
        report_shared_names("workflow name", workflows.clone().map(|workflow| &**workflow), &mut report);
        report_duplicates("table id", alone.clone().map(|it| (it.id.as_str(), it.id_span)), &mut report);
        for workflow in workflows.clone() {
            if let Some(tier) = workflow.lifecycle.tier.as_ref().filter(|tier| !settings.tiers.contains_key(*tier)) {
                let known = text::suggest(tier, settings.tiers.keys().map(String::as_str));
                let message = format!("the latency tier of `{}`, `{tier}`, is not configured", workflow.name);
                report.add(
                    Code::UnknownName,
                    workflow.name_span,
                    message,
                    format!("add it to `tiers` in `--config`, or: {known}"),
                );
            }
        }
        if report.has_errors() {
            return Err(StartError::diagnostics(checked.loader.sources.render(&report.0, Style::Plain)));
        }
        report.0.iter().for_each(|finding| log::warn(format_args!("{}; `spine check` shows where", finding.message)));

        let mut tables = Vec::new();
        for table in alone {
            let indexed = Arc::new(Indexed::new(Arc::new(Policy::of_table(table.clone()))));
            tables.push(Table { workflow: None, node: None, indexed, place: 0 });
        }
        let mut deployed = BTreeMap::new();
        for (workflow, agents) in workflows.zip(agents) {
            let one = Deployed::new(workflow, agents, &checked.loader);
            tables.extend(workflow.decisions().map(|(place, node, _)| Table {
                workflow: Some(workflow.name.clone()),
                node: Some(node.id.clone()),
                indexed: one.policy.runnable.indexed().clone(),
                place,
            }));
            deployed.insert(workflow.name.clone(), one);
        }
        Ok(Self { deployed, tables, earlier: Mutex::default() })
    }

    /// A snapshot is stored before any case can name it.
    pub fn store(&self, tx: &mut Tx<'_>) -> Result<()> {
        for workflow in self.all().map(|policy| &policy.checked) {
            let sql = "INSERT INTO snapshots (sha256, body) VALUES ($1, $2) ON CONFLICT DO NOTHING";
            tx.execute(sql, params![workflow.snapshot_sha256, workflow.snapshot])?;
        }
        Ok(())
    }

    pub fn all(&self) -> impl Iterator<Item = &Arc<PolicyVersion>> + Clone {
        self.deployed.values().map(|deployed| &deployed.policy)
    }

    /// The version that new cases get.
    pub fn named(&self, name: &str) -> Option<&Arc<PolicyVersion>> {
        self.deployed.get(name).map(|deployed| &deployed.policy)
    }

    /// What to say of a name that is not deployed.
    pub fn unknown(&self, name: &str) -> String {
        format!("there is no such workflow: {}", text::suggest(name, self.deployed.keys().map(String::as_str)))
    }

    fn cached(&self, sha256: &str) -> Option<Arc<PolicyVersion>> {
        let deployed = self.all().find(|policy| policy.checked.snapshot_sha256 == sha256).cloned();
        deployed.or_else(|| lock(&self.earlier).get(sha256).cloned())
    }

    /// The version that a case began with.
    pub fn of(&self, store: &Store, sha256: &str) -> Result<Arc<PolicyVersion>> {
        if let Some(policy) = self.cached(sha256) {
            return Ok(policy);
        }
        let sql = "SELECT body FROM snapshots WHERE sha256 = $1";
        let body: String = store.read(|tx| tx.one(sql, params![sha256]))?.get(0)?;
        let checked = Policy::from_snapshot(snapshots::parse(&body)?.root()).map_err(Problem::internal)?;
        if checked.snapshot_sha256 != sha256 {
            return Err(Problem::internal(format_args!("the stored snapshot {sha256} does not match its digest")));
        }
        let (policy, mut earlier) = (PolicyVersion::new(Arc::new(checked)), lock(&self.earlier));
        if earlier.len() == EARLIER_KEPT {
            earlier.clear();
        }
        earlier.insert(sha256.to_owned(), policy.clone());
        Ok(policy)
    }

    /// Agent files may hold keys, so no snapshot has them: a case of any version calls today's file at that path.
    pub fn agent(&self, workflow: &str, path: &str) -> Result<Agent, String> {
        let deployed = self.deployed.get(workflow).ok_or_else(|| format!("`{workflow}` is no longer deployed"))?;
        let no_longer_used = || Agent::load(deployed.folder.join(path)).map_err(|_| format!("{path} no longer loads"));
        deployed.agents.get(path).cloned().map_or_else(no_longer_used, Ok)
    }
}

impl Deployed {
    fn new(workflow: &Arc<Policy>, files: Vec<(String, AgentFile)>, loader: &Loader) -> Self {
        let agents: HashMap<_, _> = files.into_iter().map(|(path, file)| (path, Agent::from_file(file))).collect();
        for node in &workflow.nodes {
            if let Some(Err(why)) = node.agent().map(|agent| agents[&agent.path].ready()) {
                log::warn(format_args!("`{}` can only take supplied answers for `{}`: {why}", workflow.name, node.id));
            }
        }
        let folder = loader.beside(workflow.span, "workflow.yaml").with_file_name("");
        Self { policy: PolicyVersion::new(workflow.clone()), folder, agents }
    }
}
