//! Reading files into documents, each one once.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use spine_core::diagnostic::{Code, Diagnostic, Diagnostics, Span};
use spine_core::document::Node;
use spine_core::files::{FileKind, Files};
use spine_core::schema::SchemaFile;
use spine_core::text::{self, EncodingError};
use spine_core::{Date, json, limits};

use crate::store::{self, Store};
use crate::{Sources, yaml};

/// Reads each file once, so that a schema has one type however many tables use it.
pub struct Loader {
    pub sources: Sources,
    /// The date whose values every dated constant takes, in place of each case's own.
    pub as_of: Option<Date>,
    pub(crate) store: Store,
    documents: HashMap<PathBuf, Kept<Node>>,
    /// Every path by which a document has been asked for, even if it could not be read.
    asked: BTreeSet<PathBuf>,
    schemas: BTreeMap<u32, Kept<Arc<SchemaFile>>>,
    /// The schemas that suit only the policies that were loaded last.
    settled: Vec<u32>,
    is_settling: bool,
}

/// What came of reading a file. Its faults go to everyone who asks for it, since the first may not have been listening.
struct Kept<T> {
    value: Option<T>,
    faults: Diagnostics,
}

impl<T: Clone> Kept<T> {
    fn of(read: impl FnOnce(&mut Diagnostics) -> Option<T>) -> Self {
        let mut faults = Diagnostics::default();
        Self { value: read(&mut faults), faults }
    }

    fn get(&self, report: &mut Diagnostics) -> Option<T> {
        report.0.extend_from_slice(&self.faults.0);
        self.value.clone()
    }
}

impl Loader {
    /// Relative paths start from `base`.
    pub fn new(base: &Path) -> Self {
        Self::of(Store::Disk { base: base.to_owned(), unsaved: HashMap::new() })
    }

    /// It reads an editor's buffers in place of their files. Each is keyed by its [`identity`](crate::identity).
    pub fn with_unsaved(unsaved: HashMap<PathBuf, Arc<str>>) -> Self {
        Self::of(Store::Disk { base: PathBuf::new(), unsaved })
    }

    /// It reads these files, and no others.
    pub fn in_memory(files: impl IntoIterator<Item = (PathBuf, Vec<u8>)>) -> Self {
        Self::of(Store::Memory(files.into_iter().map(|(path, bytes)| (store::without_dots(&path), bytes)).collect()))
    }

    fn of(store: Store) -> Self {
        Self {
            sources: Sources::default(),
            as_of: None,
            store,
            documents: HashMap::new(),
            asked: BTreeSet::new(),
            schemas: BTreeMap::new(),
            settled: Vec::new(),
            is_settling: false,
        }
    }

    /// Loads some policies. If their schemas have values whose type depends on [use](spine_core::schema::Usage), it
    /// then settles each, and loads them again.
    pub(crate) fn settling<T>(
        &mut self,
        report: &mut Diagnostics,
        load: impl Fn(&mut Self, &mut Diagnostics) -> T,
    ) -> T {
        if std::mem::replace(&mut self.is_settling, true) {
            return load(self, report);
        }
        for file in std::mem::take(&mut self.settled) {
            self.schemas.remove(&file);
        }
        let mut found = Diagnostics::default();
        let mut loaded = load(self, &mut found);
        if !found.has_errors() && self.settle_schemas(&mut found) {
            let mut again = Diagnostics::default();
            loaded = load(self, &mut again);
            found.0.extend(again.0.into_iter().filter(|diagnostic| diagnostic.code.is_error()));
        }
        report.0.extend(found.0);
        self.is_settling = false;
        loaded
    }

    /// Whether any has changed.
    fn settle_schemas(&mut self, report: &mut Diagnostics) -> bool {
        for document in self.documents.values().filter_map(|kept| kept.value.as_ref()) {
            let Some(Kept { value: Some(file), .. }) = self.schemas.get(&document.span.file) else { continue };
            if let Some(settled) = file.with_unread_as_text(document) {
                let file = Kept::of(|faults| SchemaFile::check(&file.name, &settled, faults));
                file.get(report);
                self.schemas.insert(document.span.file, file);
                self.settled.push(document.span.file);
            }
        }
        !self.settled.is_empty()
    }

    /// Every schema that has loaded, in the order of first use.
    pub fn schema_files(&self) -> Vec<Arc<SchemaFile>> {
        self.schemas.values().filter_map(|kept| kept.value.clone()).collect()
    }

    /// The document that one of those was read from.
    pub fn document_of(&self, schema: &Arc<SchemaFile>) -> Option<&Node> {
        let is_it = |kept: &Kept<_>| kept.value.as_ref().is_some_and(|known| Arc::ptr_eq(known, schema));
        let (&file, _) = self.schemas.iter().find(|(_, kept)| is_it(kept))?;
        self.document_around(Span::new(file, 0, 0))
    }

    pub fn document_around(&self, span: Span) -> Option<&Node> {
        self.documents.values().filter_map(|kept| kept.value.as_ref()).find(|document| document.span.file == span.file)
    }

    /// The identity of each file that has been asked for.
    pub fn files_asked_for(&self) -> impl Iterator<Item = PathBuf> {
        self.asked.iter().map(|path| self.store.identity(path))
    }

    /// The documents as they were read. A loader that has them [in memory](Self::in_memory) loads the same policies.
    pub fn texts(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.asked.iter().filter_map(|path| {
            let document = self.documents.get(&self.store.identity(path))?.value.as_ref()?;
            Some((&**path, &*self.sources.file(document.span).text))
        })
    }

    pub(crate) fn schema_in(
        &mut self,
        path: &Path,
        document: &Node,
        report: &mut Diagnostics,
    ) -> Option<Arc<SchemaFile>> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let name = name.strip_suffix(".schema").unwrap_or(&name);
        let check = || Kept::of(|faults| SchemaFile::check(name, document, faults));
        self.schemas.entry(document.span.file).or_insert_with(check).get(report)
    }

    /// `path` as it is written in the file that holds `at`.
    pub fn beside(&self, at: Span, path: &str) -> PathBuf {
        Path::new(&self.sources.file(at).name).with_file_name("").join(path.replace('\\', "/"))
    }

    /// Where a path leads, unless the files are in memory.
    pub fn on_disk(&self, path: &Path) -> Option<PathBuf> {
        self.store.on_disk(path)
    }

    /// The bytes of a file that another names, and that is no document. They may pass the limit by one.
    pub fn bytes(&self, path: &Path) -> std::io::Result<Vec<u8>> {
        self.store.read(path, true)
    }

    /// Reads JSON or YAML, by the file's extension. `-` is standard input.
    pub fn document(&mut self, path: &Path, asked_at: Option<Span>, report: &mut Diagnostics) -> Option<Node> {
        let is_stdin = asked_at.is_none() && path == Path::new("-");
        let identity = self.store.identity(path);
        self.asked.insert(path.to_owned());
        if let Some(known) = self.documents.get(&identity) {
            return known.get(report);
        }
        let read = if is_stdin { store::bounded(std::io::stdin()) } else { self.store.read(path, asked_at.is_some()) };
        let bytes = match read {
            Ok(bytes) => bytes,
            Err(error) => {
                let help = if asked_at.is_some() {
                    "paths are relative to the file that holds them"
                } else {
                    "check the path"
                };
                let span = asked_at.unwrap_or_else(|| self.sources.add_absent(path));
                report.add(Code::Unreadable, span, format!("cannot read {}: {error}", path.display()), help);
                return None;
            }
        };
        let on_disk = self.store.on_disk(path).filter(|_| !is_stdin);
        let document = Kept::of(|faults| self.parse(path, on_disk, &bytes, faults));
        self.documents.entry(identity).or_insert(document).get(report)
    }

    /// Reads `bytes` as though the file at `path` held them, for whatever names it later too.
    pub fn substitute(&mut self, path: &Path, bytes: &[u8], report: &mut Diagnostics) -> Option<Node> {
        let kept = Kept::of(|faults| self.parse(path, None, bytes, faults));
        let document = kept.get(report);
        self.documents.insert(self.store.identity(path), kept);
        document
    }

    fn parse(&mut self, path: &Path, on_disk: Option<PathBuf>, bytes: &[u8], report: &mut Diagnostics) -> Option<Node> {
        if bytes.len() > limits::BYTES {
            let span = self.sources.add(path, on_disk, String::new());
            report.add(
                Code::Limit,
                span,
                format!("the file is larger than {} MiB", limits::BYTES >> 20),
                "split it into several files",
            );
            return None;
        }
        let start = match text::decode(bytes) {
            Ok(text) => self.sources.add(path, on_disk, text.into_owned()),
            Err(EncodingError { valid }) => {
                let start = self.sources.add(path, on_disk, valid + "\u{FFFD}");
                let length = self.sources.file(start).text.len();
                report.add(
                    Code::Encoding,
                    Span::new(start.file, length - 3, length),
                    EncodingError::MESSAGE,
                    EncodingError::HELP,
                );
                return None;
            }
        };
        let text = &self.sources.file(start).text;
        let is_json = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        if is_json { json_document(text, start.file, report) } else { yaml::parse(text, start.file, report) }
    }
}

/// It reads the disk, from the current folder.
impl Default for Loader {
    fn default() -> Self {
        Self::new(Path::new(""))
    }
}

impl Files for Loader {
    fn as_of(&self) -> Option<Date> {
        self.as_of
    }

    fn schema(&mut self, path: &str, at: &Node, report: &mut Diagnostics) -> Option<Arc<SchemaFile>> {
        let path = self.beside(at.span, path);
        let document = self.document(&path, Some(at.span), report)?;
        self.schema_in(&path, &document, report)
    }

    fn file(&mut self, _: FileKind, path: &str, at: &Node, report: &mut Diagnostics) -> Option<Node> {
        self.document(&self.beside(at.span, path), Some(at.span), report)
    }
}

fn json_document(text: &str, file: u32, report: &mut Diagnostics) -> Option<Node> {
    let at = |offset: usize| Span::new(file, offset, offset + 1);
    let tape = report.keep(json::parse(text).map_err(|error| match error.is_limit {
        true => Diagnostic::new(Code::Limit, at(error.offset), error.message, "flatten it"),
        false => Diagnostic::new(Code::Syntax, at(error.offset), error.message, "correct the JSON"),
    }))?;
    for &offset in tape.duplicates().iter().take(limits::FAULTS) {
        let message = format!("the key at `{}` appears twice", tape.root().pointer_to(offset));
        report.add(Code::Duplicate, at(offset), message, "remove or rename one of them");
    }
    Some(Node::from_json(tape.root(), file))
}
