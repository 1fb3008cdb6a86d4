//! The check that counts: the one made when the write is.

use std::fmt;

use spine_core::json::ObjectWriter;
use spine_core::text;

use super::condition::Condition;
use super::{Applicability, Applicable};
use crate::ToJson;

/// Where one document is saved.
///
/// Implement it for a transaction or a held lock, so that nothing changes between the two calls.
pub trait Store {
    /// Why the store failed.
    type Error;

    /// The JSON of the document's envelope, as it is saved now.
    ///
    /// # Errors
    ///
    /// If it cannot be read. Nothing is then written.
    fn envelope(&mut self) -> Result<String, Self::Error>;

    /// Makes a change that the guard has let through.
    ///
    /// # Errors
    ///
    /// If it cannot be saved.
    fn save(&mut self, module: &str, change: Change<'_>) -> Result<(), Self::Error>;
}

/// What an agent wants done to a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change<'a> {
    /// Save this JSON as its data, which the guard does not read. The module must apply.
    Data(&'a str),
    /// Mark it as skipped, with no data. It must be known whether the module applies.
    Skip,
}

/// What became of a write. As JSON its `status` is `written` or `blocked`.
#[must_use = "a blocked write has not been saved"]
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WriteResult {
    /// The store has saved it.
    Written,
    /// The store was not asked to save it.
    Blocked(Blocked),
}

/// Why a write was refused, for the agent to explain.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Blocked {
    /// The module that the write was for.
    pub module: String,
    /// Its condition as written, or `None` if there is no such module.
    pub condition: Option<String>,
    /// What the condition came to.
    pub applicability: Applicability,
}

/// A document's modules and their conditions. A write names a module, and never a condition.
#[derive(Clone, Debug)]
pub struct WriteGuard {
    modules: Vec<(String, Option<Condition>)>,
}

impl WriteGuard {
    /// Takes every module's handle, with its condition if it has one.
    ///
    /// # Errors
    ///
    /// If a handle is repeated, or a condition is malformed or reads a module that is not listed.
    pub fn new<'a>(modules: impl IntoIterator<Item = (&'a str, Option<&'a str>)>) -> Result<Self, InvalidModule> {
        let written: Vec<_> = modules.into_iter().collect();
        let handles: Vec<&str> = written.iter().map(|(handle, _)| *handle).collect();
        let module = |(place, &(handle, condition)): (usize, &(&str, Option<&str>))| {
            let invalid = |why: String| InvalidModule(format!("module `{handle}`: {why}"));
            if handles[..place].contains(&handle) {
                return Err(invalid("it is listed twice".to_owned()));
            }
            let condition = condition.map(Condition::parse).transpose().map_err(invalid)?;
            let mut paths = condition.iter().flat_map(|condition| &condition.paths);
            paths.try_for_each(|steps| check_path(steps, &handles)).map_err(invalid)?;
            Ok((handle.to_owned(), condition))
        };
        Ok(Self { modules: written.iter().enumerate().map(module).collect::<Result<_, _>>()? })
    }

    /// Whether a module applies, as advice for the agent's turn. The data may change before it writes.
    #[must_use]
    pub fn applicability(&self, module: &str, envelope: impl AsRef<[u8]>) -> Applicability {
        match self.condition(module) {
            Some(Some(condition)) => condition.evaluate(envelope.as_ref()),
            Some(None) => Applicability::known(true),
            None => {
                let handles: Vec<&str> = self.modules.iter().map(|(handle, _)| handle.as_str()).collect();
                Applicability::broken(no_module(module, &handles))
            }
        }
    }

    /// Reads the saved data afresh, and saves the change only if that data permits it.
    ///
    /// # Errors
    ///
    /// The store's own. A refusal is not an error, but [`WriteResult::Blocked`].
    pub fn write<S: Store>(&self, store: &mut S, module: &str, change: Change<'_>) -> Result<WriteResult, S::Error> {
        let applicability = self.applicability(module, store.envelope()?);
        if let (Applicable::Yes, _) | (Applicable::No, Change::Skip) = (applicability.applicable, change) {
            return store.save(module, change).map(|()| WriteResult::Written);
        }
        let condition = self.condition(module).flatten().map(|condition| condition.text.clone());
        Ok(WriteResult::Blocked(Blocked { module: module.to_owned(), condition, applicability }))
    }

    fn condition(&self, module: &str) -> Option<Option<&Condition>> {
        self.modules.iter().find(|(handle, _)| handle == module).map(|(_, condition)| condition.as_ref())
    }
}

fn no_module(name: &str, handles: &[&str]) -> String {
    let help = text::suggest(name, handles.iter().copied());
    text::printable(&format!("there is no module `{}`: {help}", text::clip(name))).into_owned()
}

fn check_path(steps: &[String], handles: &[&str]) -> Result<(), String> {
    match steps {
        [module, ..] if !handles.contains(&module.as_str()) => Err(no_module(module, handles)),
        [_, data, _, ..] if data == "data" => Ok(()),
        [_, status] if status == "interviewStatus" => Ok(()),
        _ => Err(format!("`{}` is not `MODULE.data.FIELD` or `MODULE.interviewStatus`", steps.join("."))),
    }
}

impl ToJson for WriteResult {
    fn write(&self, out: &mut String) {
        let mut object = ObjectWriter::new(out);
        match self {
            Self::Written => object.string("status", "written"),
            Self::Blocked(Blocked { module, condition, applicability }) => {
                object.string("status", "blocked");
                object.string("module", module);
                condition.write(object.key("condition"));
                applicability.write_members(&mut object);
            }
        }
        object.end();
    }
}

/// Why a [`WriteGuard`] could not be made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidModule(String);

impl fmt::Display for InvalidModule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::printable(&self.0))
    }
}

impl std::error::Error for InvalidModule {}
