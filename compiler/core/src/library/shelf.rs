//! The libraries of one policy: each is read once, however many tables use it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use super::definitions::Calendar;
use super::{Constant, Definitions, Library, keys, read};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::document::{Keys, Node};
use crate::files::{self, FileKind, Files};
use crate::{json, limits, text, zone};

pub struct Shelf {
    /// By file. It is `None` where a fault has been reported.
    read: HashMap<u32, Option<Arc<Library>>>,
    /// The constants that the workflow gives other values.
    replacements: HashMap<String, Arc<Constant>>,
    room: Arc<AtomicUsize>,
}

/// A walk down the `uses` of one file.
#[derive(Default)]
struct Walk {
    /// The libraries that lead to where it is, each with its file.
    trail: Vec<(String, u32)>,
    /// By their paths from where it began. Each has itself last, after all that it uses.
    found: HashMap<String, Option<Vec<Arc<Library>>>>,
}

impl Default for Shelf {
    fn default() -> Self {
        let room = Arc::new(AtomicUsize::new(limits::EXPANDED_IN_A_POLICY));
        Self { read: HashMap::new(), replacements: HashMap::new(), room }
    }
}

/// Checks a library on its own. `name` is that of its file.
pub fn check(name: &str, document: &Node, files: &mut dyn Files, report: &mut Diagnostics) -> Option<Arc<Library>> {
    Shelf::default().library(name, document, &mut Walk::default(), files, report)?.pop()
}

impl Shelf {
    /// Takes the `constants` of a workflow, and gives them as its snapshot holds them.
    pub(crate) fn replace(&mut self, top: &Keys<'_>, report: &mut Diagnostics) -> String {
        let constants = read::constants(top, report);
        self.replacements.extend(constants.iter().map(|constant| (constant.name.clone(), constant.clone())));
        json::written(|out| read::write_constants(&constants, true, out))
    }

    /// In order of name.
    pub(crate) fn replacements(&self) -> Vec<Arc<Constant>> {
        let mut all: Vec<_> = self.replacements.values().cloned().collect();
        all.sort_by(|a, b| a.name.cmp(&b.name));
        all
    }

    pub(crate) fn write_replacements(&self, out: &mut String) {
        read::write_constants(&self.replacements(), false, out);
    }

    /// Each replacement must be of a constant in some library that has been used, and have its type.
    pub(crate) fn check_replacements(&self, report: &mut Diagnostics) {
        let mut constants: Vec<_> = self.read.values().flatten().flat_map(|library| &library.constants).collect();
        constants.sort_by_key(|constant| constant.span);
        for new in self.replacements() {
            let mut replaced = constants.iter().filter(|old| old.name == new.name).peekable();
            if replaced.peek().is_none() {
                let message = format!("no library that this workflow uses has a constant `{}`", new.name);
                let help = text::suggest(&new.name, constants.iter().map(|constant| constant.name.as_str()));
                report.add(Code::UnknownName, new.span, message, help);
            }
            for old in replaced.filter(|old| old.ty.join(&new.ty).is_none()) {
                let message = format!("`{}` is {}, and this makes it {}", new.name, old.ty, new.ty);
                let fault = Diagnostic::new(Code::TypeMismatch, new.span, message, "give it a value of the same type");
                report.push(fault.related(old.span, "the constant that it replaces"));
            }
        }
    }

    /// What the `uses` of a table or a workflow define. It is `None` if a fault has been reported.
    pub(crate) fn definitions(
        &mut self,
        uses: &[Node],
        files: &mut dyn Files,
        report: &mut Diagnostics,
    ) -> Option<Definitions> {
        let before = report.count();
        let libraries = self.all(uses, "", &mut Walk::default(), files, report)?;
        let mut definitions = Definitions::new(files.language(), Calendar::Absent, self.room.clone());
        libraries.iter().for_each(|library| definitions.add(library, &self.replacements, report));
        (report.count() == before).then_some(definitions)
    }

    /// `from` is the path of the file that holds `uses`.
    fn all(
        &mut self,
        uses: &[Node],
        from: &str,
        walk: &mut Walk,
        files: &mut dyn Files,
        report: &mut Diagnostics,
    ) -> Option<Vec<Arc<Library>>> {
        let each: Vec<_> = uses.iter().map(|path| self.named(path, from, walk, files, report)).collect();
        let mut libraries: Vec<_> = each.into_iter().collect::<Option<Vec<_>>>()?.concat();
        let mut seen = HashSet::new();
        libraries.retain(|library| seen.insert(Arc::as_ptr(library)));
        Some(libraries)
    }

    fn named(
        &mut self,
        node: &Node,
        from: &str,
        walk: &mut Walk,
        files: &mut dyn Files,
        report: &mut Diagnostics,
    ) -> Option<Vec<Arc<Library>>> {
        let path = report.keep(node.text())?;
        let key = files::key(from, path);
        if let Some(known) = walk.found.get(&key) {
            return known.clone();
        }
        if walk.found.len() + walk.trail.len() >= limits::LIBRARIES || walk.trail.len() >= limits::DEPTH {
            let message = format!("`uses` leads to at most {} libraries, {} deep", limits::LIBRARIES, limits::DEPTH);
            report.add(Code::Limit, node.span, message, "put more in each library");
            return None;
        }
        let document = files.file(FileKind::Library, path, node, report)?;
        if let Some(first) = walk.trail.iter().position(|(_, file)| *file == document.span.file) {
            let names = walk.trail[first..].iter().chain([&walk.trail[first]]).map(|(key, _)| format!("`{key}`"));
            let message = format!("the libraries form a cycle: {}", text::chain(names, "uses"));
            report.add(Code::Cycle, node.span, message, "move what they share to a library that uses neither");
            return None;
        }
        let libraries = self.library(&key, &document, walk, files, report);
        if let Some(library) = libraries.as_ref().and_then(|libraries| libraries.last()) {
            files.keep(FileKind::Library, node, &library.written);
        }
        walk.found.entry(key).or_insert(libraries).clone()
    }

    /// Those that it uses, and then itself.
    fn library(
        &mut self,
        key: &str,
        document: &Node,
        walk: &mut Walk,
        files: &mut dyn Files,
        report: &mut Diagnostics,
    ) -> Option<Vec<Arc<Library>>> {
        if ["outputs", "nodes", "extends"].iter().any(|key| document.get(key).is_some()) {
            let help = "a library has `constants` and `functions`; a node's `inputs` give it what a table decides";
            report.add(Code::InvalidValue, document.span, format!("`{key}` is used as a library, and is none"), help);
            return None;
        }
        let top = document.keys("the library", keys::LIBRARY, report)?;
        walk.trail.push((key.to_owned(), document.span.file));
        let used = self.all(top.get("uses").map(Node::one_or_many).unwrap_or_default(), key, walk, files, report);
        walk.trail.pop();

        let mut used = used?;
        let read = || {
            let mut definitions = Definitions::new(files.language(), Calendar::Any, self.room.clone());
            used.iter().for_each(|library| definitions.add(library, &HashMap::new(), report));
            let name = key.rsplit('/').next().unwrap_or(key);
            let (library, zones) =
                zone::gather(files.zones(), || read::library(name, document, &top, definitions, report));
            // The definitions that shared it are gone.
            let mut library = Arc::into_inner(library?)?;
            zones.bind(&mut library.logic_sha256);
            library.provenance.logic_sha256.iter_mut().for_each(|digest| zones.bind(digest));
            Some(Arc::new(Library { zones, ..library }))
        };
        let library = self.read.entry(document.span.file).or_insert_with(read).clone()?;
        zone::note(&library.zones);
        used.push(library);
        Some(used)
    }
}
