//! What two versions of a policy are called, so that a reader can tell them apart.

use std::fmt;
use std::path::Path;

use spine_core::policy::Policy;

use crate::files;

#[derive(Debug, Default)]
pub struct Names {
    pub old: String,
    pub new: String,
}

impl Names {
    /// Each by its name and version and, if those are the same, by where it was read.
    pub fn of(versions: [&Policy; 2], paths: [&Path; 2]) -> Self {
        let [old, new] = versions.map(title);
        if old != new {
            return Self { old, new };
        }
        match paths.map(files::name) {
            [here, there] if here == there => Self { old: format!("{old} (as old)"), new: format!("{new} (as new)") },
            [here, there] => Self { old: format!("{old} ({here})"), new: format!("{new} ({there})") },
        }
    }
}

pub(crate) fn title(policy: &Policy) -> String {
    format!("{} {}", policy.name, policy.version)
}

impl fmt::Display for Names {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} against {}", self.new, self.old)
    }
}
