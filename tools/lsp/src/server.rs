//! What each of the editor's messages leads to.

use std::collections::BTreeSet;
use std::mem;
use std::path::PathBuf;
use std::sync::mpsc::Sender;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self, Notification as _};
use lsp_types::request::{self, Request as _};
use lsp_types::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::board::Board;
use crate::names::Scope;
use crate::places::{path_of, uri_of};
use crate::proving::Prover;
use crate::workspace::{self, Buffer, Workspace};
use crate::{Ended, Event, findings, spawn, surviving};

pub struct Server {
    workspace: Workspace,
    board: Board,
    prover: Prover,
    events: Sender<Event>,
    /// The files that have changed since they were checked.
    changed: BTreeSet<PathBuf>,
    can_watch_files: bool,
    is_shut_down: bool,
    outbox: Vec<Message>,
}

type Answer = Result<serde_json::Value, (ErrorCode, String)>;

impl Server {
    pub fn new(events: Sender<Event>, budget: u32) -> Self {
        Self {
            workspace: Workspace::default(),
            board: Board::default(),
            prover: Prover::start(events.clone(), budget),
            events,
            changed: BTreeSet::new(),
            can_watch_files: false,
            is_shut_down: false,
            outbox: Vec::new(),
        }
    }

    pub fn take_messages(&mut self) -> Vec<Message> {
        mem::take(&mut self.outbox)
    }

    pub fn handle(&mut self, event: Event) -> Option<Ended> {
        match event {
            Event::Message(Message::Request(Request { id, method, params })) => {
                let failed = || Err((ErrorCode::InternalError, "a bug in Spine: see the server's log".to_owned()));
                let answer = surviving(|| self.answer(&method, params)).unwrap_or_else(failed);
                self.outbox.push(Message::Response(match answer {
                    Ok(result) => Response::new_ok(id, result),
                    Err((code, why)) => Response::new_err(id, code as i32, why),
                }));
            }
            Event::Message(Message::Notification(heard)) if heard.method != notification::Exit::METHOD => {
                if let Err(why) = self.hear(&heard.method, heard.params) {
                    eprintln!("`{}` is passed over: {why}", heard.method);
                }
            }
            Event::Message(Message::Notification(_)) | Event::Closed => {
                return Some(if self.is_shut_down { Ended::AfterShutdown } else { Ended::Abruptly });
            }
            Event::Message(Message::Response(_)) => {}
            Event::Proved(proved) => self.board.set_proved(proved),
            Event::Found(units) => {
                // What is being checked is known better than from the disk.
                self.workspace.units.extend(units.into_iter().filter(|(root, _)| !self.board.has(root)));
            }
        }
        None
    }

    /// Checks the types of whatever has changed, tells the editor, and has the proofs follow.
    pub fn refresh(&mut self) {
        if self.is_shut_down {
            return;
        }
        let changed = mem::take(&mut self.changed);
        let mut checked = BTreeSet::new();
        // Checking a workflow shows which files are its own, and so which others are checked alone.
        loop {
            let roots = self.workspace.open_roots();
            self.board.keep_only(&roots);
            let is_due =
                |root: &PathBuf| !self.board.has(root) || !self.workspace.units[root].files.is_disjoint(&changed);
            let Some(root) = roots.into_iter().find(|root| !checked.contains(root) && is_due(root)) else { break };
            surviving(|| {
                let mut draft = self.workspace.load(&root);
                let faults = mem::take(&mut draft.faults).sorted();
                let faults = findings::of(&draft, &faults);
                self.board.set_faults(&root, faults, self.prover.prove(root.clone(), draft), &changed);
            });
            checked.insert(root);
        }
        for news in self.board.news(&self.workspace) {
            self.outbox.push(Notification::new(notification::PublishDiagnostics::METHOD.to_owned(), news).into());
        }
    }

    fn answer(&mut self, method: &str, params: serde_json::Value) -> Answer {
        self.refresh();
        match method {
            _ if self.is_shut_down => Err((ErrorCode::InvalidRequest, "the server has been shut down".to_owned())),
            request::Initialize::METHOD => answering(params, |params| self.initialize(params)),
            request::Shutdown::METHOD => {
                self.is_shut_down = true;
                Ok(serde_json::Value::Null)
            }
            request::Completion::METHOD => self.at_cursor(params, |scope| Some(scope.completions())),
            request::HoverRequest::METHOD => self.at_cursor(params, |scope| scope.hover()),
            request::GotoDefinition::METHOD => self.at_cursor(params, |scope| {
                let place = scope.definition()?;
                let open = self.workspace.buffers.get(&place.file).map(|buffer| buffer.uri.clone());
                Some(Location::new(open.or_else(|| uri_of(&place.file))?, place.range))
            }),
            request::CodeActionRequest::METHOD => answering(params, |params| self.quick_fixes(&params)),
            _ => Err((ErrorCode::MethodNotFound, format!("Spine does not answer `{method}`"))),
        }
    }

    fn at_cursor<T: Serialize>(&self, params: serde_json::Value, ask: impl FnOnce(Scope<'_>) -> Option<T>) -> Answer {
        answering(params, |TextDocumentPositionParams { text_document, position }| {
            ask(Scope::at(&self.workspace, &path_of(&text_document.uri)?, position)?)
        })
    }

    fn initialize(&mut self, params: InitializeParams) -> InitializeResult {
        let watching = params.capabilities.workspace.and_then(|workspace| workspace.did_change_watched_files);
        self.can_watch_files = watching.is_some_and(|watching| watching.dynamic_registration == Some(true));
        #[allow(deprecated, reason = "some editors give only this")]
        let folders = params.workspace_folders.into_iter().flatten().map(|folder| folder.uri).chain(params.root_uri);
        self.search(folders.filter_map(|uri| path_of(&uri)).collect());

        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::FULL),
            save: Some(true.into()),
            ..Default::default()
        };
        let triggers = Some([".", "\""].map(str::to_owned).to_vec());
        let capabilities = ServerCapabilities {
            text_document_sync: Some(sync.into()),
            completion_provider: Some(CompletionOptions { trigger_characters: triggers, ..Default::default() }),
            hover_provider: Some(true.into()),
            definition_provider: Some(OneOf::Left(true)),
            code_action_provider: Some(true.into()),
            ..Default::default()
        };
        let version = Some(env!("CARGO_PKG_VERSION").to_owned());
        InitializeResult { capabilities, server_info: Some(ServerInfo { name: "spine".to_owned(), version }) }
    }

    fn search(&self, paths: Vec<PathBuf>) {
        let events = self.events.clone();
        spawn(move || _ = events.send(Event::Found(workspace::search(&paths))));
    }

    /// Those of the findings on the lines that are asked about.
    fn quick_fixes(&self, params: &CodeActionParams) -> Option<Vec<CodeAction>> {
        let uri = &params.text_document.uri;
        let lines = params.range.start.line..=params.range.end.line;
        let findings = self.board.of_file(&path_of(uri)?).into_iter();
        let fixes = findings.filter(|finding| lines.contains(&finding.shown.range.start.line)).filter_map(|finding| {
            let (title, edit) = finding.fix.clone()?;
            Some(CodeAction {
                title,
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![finding.shown.clone()]),
                edit: Some(WorkspaceEdit::new([(uri.clone(), vec![edit])].into())),
                ..Default::default()
            })
        });
        Some(fixes.collect())
    }

    fn hear(&mut self, method: &str, params: serde_json::Value) -> serde_json::Result<()> {
        match method {
            notification::Initialized::METHOD if self.can_watch_files => {
                let (method, pattern) = (notification::DidChangeWatchedFiles::METHOD, "**/*.{yaml,yml,json}");
                let watch = json!({"id": "files", "method": method, "registerOptions": {"watchers": [{"globPattern": pattern}]}});
                let register = request::RegisterCapability::METHOD.to_owned();
                self.outbox.push(Request::new(0.into(), register, json!({"registrations": [watch]})).into());
            }
            notification::DidOpenTextDocument::METHOD => {
                let DidOpenTextDocumentParams { text_document: opened } = serde_json::from_value(params)?;
                self.set_buffer(opened.uri, opened.version, &opened.text);
            }
            notification::DidChangeTextDocument::METHOD => {
                let DidChangeTextDocumentParams { text_document, content_changes } = serde_json::from_value(params)?;
                if let Some(change) = content_changes.last() {
                    self.set_buffer(text_document.uri, text_document.version, &change.text);
                }
            }
            notification::DidCloseTextDocument::METHOD => {
                let DidCloseTextDocumentParams { text_document } = serde_json::from_value(params)?;
                if let Some(file) = path_of(&text_document.uri) {
                    self.workspace.buffers.remove(&file);
                    self.changed_on_disk(file);
                }
            }
            // An editor that watches no files still says when it is worth looking at the disk again.
            notification::DidSaveTextDocument::METHOD if !self.can_watch_files => {
                let saved = self.workspace.units.values().flat_map(|unit| &unit.files);
                self.changed.extend(saved.filter(|file| !self.workspace.buffers.contains_key(*file)).cloned());
            }
            notification::DidChangeWatchedFiles::METHOD => {
                let DidChangeWatchedFilesParams { changes } = serde_json::from_value(params)?;
                let files: Vec<PathBuf> = changes.iter().filter_map(|change| path_of(&change.uri)).collect();
                let is_policy = |file: &&PathBuf| spine_project::FileKind::Policy.includes(file) && file.is_file();
                self.search(files.iter().filter(is_policy).cloned().collect());
                files.into_iter().for_each(|file| self.changed_on_disk(file));
            }
            _ => {}
        }
        Ok(())
    }

    fn set_buffer(&mut self, uri: Uri, version: i32, text: &str) {
        let Some(file) = path_of(&uri) else { return };
        self.changed.insert(file.clone());
        if self.workspace.buffers.insert(file.clone(), Buffer { uri, version, text: text.into() }).is_none() {
            self.workspace.meet(&file);
        }
    }

    fn changed_on_disk(&mut self, file: PathBuf) {
        if self.workspace.buffers.contains_key(&file) {
            return;
        }
        if !file.exists() {
            self.workspace.units.remove(&file);
        }
        self.changed.insert(file);
    }
}

fn answering<P: DeserializeOwned, T: Serialize>(params: serde_json::Value, answer: impl FnOnce(P) -> T) -> Answer {
    let params = serde_json::from_value(params).map_err(|why| (ErrorCode::InvalidParams, why.to_string()))?;
    serde_json::to_value(answer(params)).map_err(|why| (ErrorCode::InternalError, why.to_string()))
}
