//! `spine test --generate`.

use std::path::{Path, PathBuf};

use spine_core::text::{self, counted};
use spine_project::test;
use spine_runtime::files;

use crate::exit::{self, Exit, Outcome};

pub fn run(paths: &[PathBuf], out: Option<&Path>, force: bool) -> Outcome {
    if out.is_some() && paths.len() > 1 {
        return Err(Exit::Invalid.because("--out holds the cases of one table or workflow"));
    }
    paths.iter().try_for_each(|path| generate(path, &out.map_or_else(|| beside(path), Path::to_owned), force))
}

fn beside(path: &Path) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let stem = [".dmn.yaml", ".dmn.yml", ".yaml", ".yml"].iter().find_map(|ending| name.strip_suffix(ending));
    path.with_file_name(format!("{}.generated.test.yaml", stem.unwrap_or(&name)))
}

fn generate(path: &Path, out: &Path, force: bool) -> Outcome {
    if path == Path::new("-") || path.is_dir() {
        return Err(Exit::Invalid.because("--generate needs the file of a table or a workflow"));
    }
    let policy = spine_project::open(path)?;
    let found = test::generate(&policy, &seen_from(out, path)?.to_string_lossy());
    for rule in &found.unreached {
        exit::tell(&format!("warning: no facts were found that reach {}\n", text::printable(rule)));
    }
    if found.cases == 0 {
        return Err(Exit::Invalid.because(format_args!("no case reaches any rule of {}", path.display())));
    }
    if out == Path::new("-") {
        return exit::print(&found.yaml);
    }
    if !force && out.symlink_metadata().is_ok() {
        return Err(
            Exit::Invalid.because(format_args!("{} is there already: add --force to replace it", out.display()))
        );
    }
    files::write(out, found.yaml.as_bytes())
        .map_err(|error| Exit::Failed.because(format_args!("cannot write {}: {error}", out.display())))?;
    exit::tell(&format!("wrote {} to {}\n", counted(found.cases, "case"), text::printable(&out.to_string_lossy())));
    Ok(())
}

/// `path`, as a file at `out` names it.
fn seen_from(out: &Path, path: &Path) -> std::io::Result<PathBuf> {
    let (folder, path) = (out.with_file_name(".").canonicalize()?, path.canonicalize()?);
    let shared = folder.components().zip(path.components()).take_while(|(ours, theirs)| ours == theirs).count();
    let up = folder.components().skip(shared).map(|_| std::path::Component::ParentDir);
    Ok(up.chain(path.components().skip(shared)).collect())
}
