//! A model's file, and those that it imports.
//!
//! Invariant: nothing outside the project's folder is opened, whatever an `<import>` says.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use spine_core::{limits, text};

use super::upgrade;
use super::xml::{self, Document, Element};
use crate::Error;

const MOST_MODELS: usize = 256;
/// Of files and folders, in a search by namespace.
const MOST_ENTRIES: usize = 100_000;
/// Where build tools keep copies of a project's files.
const BUILT: &[&str] = &["target", "node_modules"];

pub struct File {
    /// Its path in the project's folder. The model that is being imported has none.
    pub name: Option<String>,
    pub text: String,
    /// The name of each import, which may be empty, and the place of its file.
    pub imports: Vec<(String, usize)>,
}

struct Loader {
    root: PathBuf,
    files: Vec<File>,
    places: BTreeMap<PathBuf, usize>,
    /// The files whose imports are being read.
    open: Vec<PathBuf>,
    /// The models in the folder by namespace, once a search has needed them.
    index: Option<BTreeMap<String, Vec<PathBuf>>>,
    bytes: usize,
}

/// Each file comes after those that it imports, so the model's own is last.
pub fn load(bytes: &[u8], path: Option<&Path>, root: Option<&Path>) -> Result<Vec<File>, Error> {
    let text = upgrade::if_draft(xml::decode(bytes)?)?;
    let Some(path) = path.filter(|_| text.contains("import")) else {
        return Ok(vec![File { name: None, text, imports: Vec::new() }]);
    };
    let real = |path: &Path| {
        fs::canonicalize(path).map_err(|error| Error::in_file(format!("cannot read {}: {error}", path.display())))
    };
    let folder = real(path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new(".")))?;
    let root = root.map_or(Ok(folder.clone()), real)?;
    let mut loader =
        Loader { root, files: Vec::new(), places: BTreeMap::new(), open: Vec::new(), index: None, bytes: bytes.len() };
    loader.add(folder.join(path.file_name().unwrap_or_default()), None, text)?;
    Ok(loader.files)
}

/// Whether an `<import>` is of another model, and not of PMML or a schema.
pub fn is_model(import: Element<'_>) -> bool {
    import.attribute("importType").is_none_or(|kind| kind.contains("omg.org/spec/DMN"))
}

impl Loader {
    fn add(&mut self, path: PathBuf, name: Option<String>, text: String) -> Result<usize, Error> {
        let document = Document::parse(&text, name.as_deref())?;
        self.open.push(path.clone());
        let mut imports: Vec<(String, usize)> = Vec::new();
        for import in document.root().children("import").filter(|import| is_model(*import)) {
            let (name, place) = (import.name().unwrap_or_default(), self.imported(import, &path)?);
            if !name.is_empty() && imports.iter().any(|other| other.0 == name && other.1 != place) {
                return Err(import.error("another <import> has this name: rename one"));
            }
            imports.push((name, place));
        }
        self.open.pop();
        self.places.insert(path, self.files.len());
        self.files.push(File { name, text, imports });
        Ok(self.files.len() - 1)
    }

    fn imported(&mut self, import: Element<'_>, from: &Path) -> Result<usize, Error> {
        let path = self.find(import, from)?;
        if let Some(start) = self.open.iter().position(|open| *open == path) {
            let names = self.open[start..].iter().chain([&path]).map(|path| format!("`{}`", self.name(path)));
            let cycle = text::chain(names, "imports");
            return Err(import.error(format!("models form a cycle: {cycle}; move what they share to another")));
        }
        if let Some(&place) = self.places.get(&path) {
            return Ok(place);
        }
        if self.files.len() + self.open.len() >= MOST_MODELS || self.open.len() >= limits::DEPTH {
            return Err(import.error(format!("imports lead to at most {MOST_MODELS} models, {} deep", limits::DEPTH)));
        }
        let name = self.name(&path);
        let text = read(&path).map_err(|why| import.error(format!("cannot read `{name}`: {why}")))?;
        self.bytes += text.len();
        if self.bytes > limits::BYTES {
            return Err(import.error(format!("with its imports, the model is over {} MiB", limits::BYTES >> 20)));
        }
        self.add(path, Some(name), text)
    }

    /// Editors leave a `locationURI` stale when files move, so it counts only if the namespace is right.
    fn find(&mut self, import: Element<'_>, from: &Path) -> Result<PathBuf, Error> {
        let (location, namespace) = (import.attribute("locationURI"), import.attribute("namespace"));
        let folder = from.parent().unwrap_or(from);
        // A file that cannot be parsed is the one meant, and its fault is reported when it is read.
        let is_meant = |path: &PathBuf| namespace.zip(namespace_of(path)).is_none_or(|(wanted, own)| wanted == own);
        if let Some(path) = location.and_then(|location| self.within(folder, location)).filter(is_meant) {
            return Ok(path);
        }
        if self.index.is_none() {
            self.index = Some(index(&self.root).map_err(|why| import.error(why))?);
        }
        let models = self.index.as_ref().zip(namespace).and_then(|(index, namespace)| index.get(namespace));
        let mut models = models.cloned().unwrap_or_default();
        let file_name = location.and_then(|location| location.rsplit(['/', '\\']).next());
        prefer(&mut models, |path| path != from);
        prefer(&mut models, |path| path.file_name().and_then(|name| name.to_str()) == file_name);
        prefer(&mut models, |path| path.parent() == Some(folder));
        let namespace = namespace.unwrap_or_default();
        match &models[..] {
            [only] => Ok(only.clone()),
            [] => Err(import.error(format!(
                "no model in {} has the namespace `{namespace}`{}: add the file, or give the project's folder with --root",
                self.root.display(),
                location.map(|location| format!(", and `{location}` leads to none in it")).unwrap_or_default(),
            ))),
            several => {
                let names = text::list(several.iter().map(|path| format!("`{}`", self.name(path))));
                Err(import.error(format!("{names} all have the namespace `{namespace}`: choose one with `locationURI`")))
            }
        }
    }

    /// The file that a relative address leads to, unless that is outside the project's folder.
    fn within(&self, folder: &Path, location: &str) -> Option<PathBuf> {
        let mut path = folder.to_owned();
        for part in Path::new(&location.replace('\\', "/").replace("%20", " ")).components() {
            match part {
                Component::Normal(name) => path.push(name),
                Component::ParentDir => _ = path.pop(),
                Component::CurDir => {}
                Component::RootDir | Component::Prefix(_) => return None,
            }
        }
        if location.contains(':') || !path.starts_with(&self.root) {
            return None;
        }
        fs::canonicalize(path).ok().filter(|real| real.starts_with(&self.root) && real.is_file())
    }

    fn name(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap_or(path).to_string_lossy().replace('\\', "/")
    }
}

fn prefer(paths: &mut Vec<PathBuf>, is_better: impl Fn(&Path) -> bool) {
    if paths.iter().any(|path| is_better(path)) {
        paths.retain(|path| is_better(path));
    }
}

fn read(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    let read = fs::File::open(path).and_then(|file| file.take(limits::BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|error| error.to_string())?;
    xml::decode(&bytes).map_err(|error| error.message)
}

fn namespace_of(path: &Path) -> Option<String> {
    let text = read(path).ok()?;
    Some(Document::parse(&text, None).ok()?.root().attribute("namespace").unwrap_or_default().to_owned())
}

/// It follows no links.
fn index(root: &Path) -> Result<BTreeMap<String, Vec<PathBuf>>, String> {
    let mut models: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
    let (mut folders, mut seen) = (vec![root.to_owned()], 0);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            seen += 1;
            if seen > MOST_ENTRIES {
                let root = root.display();
                return Err(format!(
                    "{root} has over {MOST_ENTRIES} files to search: give a smaller folder with --root"
                ));
            }
            let (Ok(kind), name) = (entry.file_type(), entry.file_name().to_string_lossy().to_lowercase()) else {
                continue;
            };
            if kind.is_dir() && !name.starts_with('.') && !BUILT.contains(&name.as_str()) {
                folders.push(entry.path());
            } else if kind.is_file()
                && name.ends_with(".dmn")
                && let Some(namespace) = namespace_of(&entry.path())
            {
                models.entry(namespace).or_default().push(entry.path());
            }
        }
    }
    models.values_mut().for_each(|paths| paths.sort());
    Ok(models)
}
