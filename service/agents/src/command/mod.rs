//! Any program as an agent: the prompt on its standard input, the answer on its standard output.

mod process;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::file::names_a_key;
use spine_core::text;

use self::process::End;
use crate::error::Failure;
use crate::prompt::Prompt;
use crate::secrets::Secrets;
use crate::variables::{self, Filled};

pub struct Program {
    /// As the file has it, so that it holds no variable's value.
    written: String,
    path: PathBuf,
    arguments: Vec<String>,
    folder: PathBuf,
}

impl Program {
    pub fn resolve(words: &[String], folder: &Path, secrets: &mut Secrets) -> Result<Self, Failure> {
        let filled = words.iter().map(|word| variables::fill("command", word)).collect::<Result<Vec<_>, _>>()?;
        note_secrets(&filled, secrets);
        let mut filled = filled.into_iter().map(|word| word.text);
        let written = words.first().cloned().unwrap_or_default();
        let path = find(&filled.next().unwrap_or_default(), folder).ok_or_else(|| {
            let help = "name one on PATH, or give its path from the agent's folder, as in `./reader`";
            Failure::configuration(format!("`{}` is not a program that can be run: {help}", text::clip(&written)))
        })?;
        Ok(Self { written, path, arguments: filled.collect(), folder: folder.to_owned() })
    }

    pub fn label(&self) -> String {
        format!("command/{}", self.written)
    }

    pub fn ask(&self, prompt: &Prompt<'_>, timeout: Duration, secrets: &Secrets) -> Result<String, Failure> {
        let name = text::clip(&self.written);
        let mut command = Command::new(&self.path);
        command.args(&self.arguments).current_dir(&self.folder);
        let output = process::run(&mut command, prompt.to_json() + "\n", timeout)
            .map_err(|error| Failure::unreachable("spawn", format!("cannot run `{name}`: {error}")))?;
        let failed = |class, how: String| {
            Failure::unreachable(class, format!("`{name}` {how}")).saying(&secrets.quote_end(&output.stderr))
        };
        match output.end {
            End::Oversized => Err(Failure::oversized()),
            End::TimedOut if !output.stdout.is_empty() => Err(Failure::endless(timeout)),
            End::TimedOut => Err(failed("timeout", format!("gave no answer within {timeout:?}"))),
            End::Exited(status) if !status.success() => Err(failed("exit_status", format!("failed ({status})"))),
            End::Exited(_) => match text::decode(&output.stdout) {
                Ok(answer) => Ok(answer.trim().to_owned()),
                Err(_) => Err(Failure::unusable("malformed", format!("`{name}` wrote an answer that is not UTF-8"))),
            },
        }
    }
}

/// A program has no `api_key`, so its keys are known by their names, in the environment that it
/// inherits and in its arguments.
fn note_secrets(words: &[Filled], secrets: &mut Secrets) {
    for (name, value) in env::vars_os() {
        if names_a_key(&name.to_string_lossy()) {
            secrets.add(&value.to_string_lossy());
        }
    }
    let mut previous = "";
    for word in words {
        for place in &word.places {
            let (before, value) = (&word.text[..place.start], &word.text[place.clone()]);
            let follows_name = names_a_key(if before.is_empty() { previous } else { before });
            let is_in_credentials = before.contains("://") && word.text[place.end..].contains('@');
            if follows_name || is_in_credentials { secrets.add(value) } else { secrets.add_doubtful(value) }
        }
        let credentials = word.text.split_once("://").and_then(|(_, rest)| rest.rsplit_once('@'));
        if let Some((_, password)) = credentials.and_then(|(credentials, _)| credentials.split_once(':')) {
            secrets.add(password);
        }
        // A typed value after such a flag may as well be a sort key, which an answer can hold.
        let (flag, value) =
            word.text.split_once('=').filter(|(flag, _)| flag.starts_with('-')).unwrap_or((previous, &word.text));
        if flag.starts_with('-') && names_a_key(flag) {
            secrets.add_doubtful(value);
        }
        previous = &word.text;
    }
}

/// A name with a separator is a path from the agent's folder. Any other is looked for on `PATH`.
fn find(program: &str, folder: &Path) -> Option<PathBuf> {
    let places = match program.contains(std::path::is_separator) {
        true => vec![folder.to_owned()],
        false => env::split_paths(&env::var_os("PATH")?).filter_map(|place| std::path::absolute(place).ok()).collect(),
    };
    let names = [format!("{program}{}", env::consts::EXE_SUFFIX), program.to_owned()];
    places.iter().flat_map(|place| names.iter().map(|name| place.join(name))).find(|path| is_executable(path))
}

#[cfg(unix)]
fn is_executable(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_executable(path: &Path) -> bool {
    path.is_file()
}
