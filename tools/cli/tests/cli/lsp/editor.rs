//! Just enough of an editor to talk to the server.

use std::collections::HashMap;
use std::io::{BufReader, Write};
use std::process::{Child, ChildStdin};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{fs, thread};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::support::Folder;

/// Only a test that is about to fail waits so long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Editor {
    pub folder: Folder,
    server: Child,
    input: ChildStdin,
    messages: Receiver<Message>,
    /// The last that were published, by URI.
    published: HashMap<String, Value>,
    /// Each buffer's version, by its name.
    versions: HashMap<String, i32>,
    count: i32,
}

/// Text with a `‸` in it, as the text without that and the position of it.
pub fn at_caret(marked: &str) -> (String, Value) {
    let (before, after) = marked.split_once('‸').unwrap();
    let line = before.rsplit('\n').next().unwrap();
    let position = json!({"line": before.matches('\n').count(), "character": line.encode_utf16().count()});
    (format!("{before}{after}"), position)
}

pub fn offset_of(text: &str, position: &Value) -> usize {
    let start: usize = text.split_inclusive('\n').take(position["line"].as_u64().unwrap() as usize).map(str::len).sum();
    let units: Vec<u16> = text[start..].encode_utf16().take(position["character"].as_u64().unwrap() as usize).collect();
    start + String::from_utf16(&units).unwrap().len()
}

impl Editor {
    pub fn new(folder: Folder) -> Self {
        let log = fs::File::create(folder.path("log")).unwrap();
        let mut server = folder.command("lsp").stderr(log).spawn().unwrap();
        let (input, mut output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut output) {
                _ = sender.send(message);
            }
        });
        let (published, versions) = Default::default();
        let mut editor = Self { folder, server, input, messages, published, versions, count: 0 };
        editor.ask("initialize", json!({"rootUri": editor.uri(""), "capabilities": {}})).unwrap();
        editor.tell("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        let path = self.folder.path("").canonicalize().unwrap().join(name);
        format!("file://{}", path.display()).replace(' ', "%20")
    }

    pub fn send_bytes(&mut self, body: &[u8]) {
        self.input.write_all(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat()).unwrap();
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.to_owned(), params)).write(&mut self.input).unwrap();
    }

    /// The result, or the code of the error.
    pub fn ask(&mut self, method: &str, params: Value) -> Result<Value, i32> {
        self.count += 1;
        Message::from(Request::new(self.count.into(), method.to_owned(), params)).write(&mut self.input).unwrap();
        loop {
            if let Message::Response(response) = self.next(method) {
                return response.response_result.map_err(|error| error.code);
            }
        }
    }

    fn next(&mut self, awaited: &str) -> Message {
        let Ok(message) = self.messages.recv_timeout(PATIENCE) else {
            panic!("waited for {awaited}, and had {:#?}\n{}", self.published, self.log());
        };
        if let Message::Notification(Notification { params, .. }) = &message {
            self.published.insert(params["uri"].as_str().unwrap().to_owned(), params.clone());
        }
        message
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path("log")).unwrap()
    }

    /// Puts text in a buffer, and saves nothing.
    pub fn write(&mut self, name: &str, text: &str) {
        let (uri, version) =
            (self.uri(name), *self.versions.entry(name.to_owned()).and_modify(|last| *last += 1).or_insert(1));
        let document = json!({"uri": uri, "version": version, "languageId": "yaml", "text": text});
        match version {
            1 => self.tell("textDocument/didOpen", json!({"textDocument": document})),
            _ => self
                .tell("textDocument/didChange", json!({"textDocument": document, "contentChanges": [{"text": text}]})),
        }
    }

    pub fn close(&mut self, name: &str) {
        self.versions.remove(name);
        self.tell("textDocument/didClose", json!({"textDocument": {"uri": self.uri(name)}}));
    }

    /// Waits until a file's findings are just these, each as `code line:column`, and gives them.
    pub fn wait_for(&mut self, name: &str, expected: &[&str]) -> Vec<Value> {
        let place = |found: &Value| {
            let [line, column] = ["line", "character"].map(|key| found["range"]["start"][key].as_u64().unwrap() + 1);
            format!("{} {line}:{column}", found["code"].as_str().unwrap())
        };
        loop {
            if let Some(published) = self.published.get(&self.uri(name))
                && published["version"] == json!(self.versions.get(name))
                && let Some(findings) = published["diagnostics"].as_array()
                && findings.iter().map(place).eq(expected.iter().copied())
            {
                return findings.clone();
            }
            self.next(&format!("{expected:?} in {name}"));
        }
    }

    /// Writes the text, and asks at its `‸`.
    pub fn ask_at(&mut self, method: &str, name: &str, marked: &str) -> Value {
        let (text, position) = at_caret(marked);
        self.write(name, &text);
        let params = json!({"textDocument": {"uri": self.uri(name)}, "position": position});
        self.ask(&format!("textDocument/{method}"), params).unwrap()
    }

    /// The exit code.
    pub fn quit(mut self) -> Option<i32> {
        self.tell("exit", Value::Null);
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}
