//! Finding the tests under some paths.

use std::{
    collections::BTreeSet,
    fs, io,
    path::{Path, PathBuf},
};

use perilune_frames::{Code, Diagnostic, text};
use perilune_scene::Asset;

use super::header::Header;
use crate::jobs::launch::script_files;

const SCENE_EXTENSIONS: [&str; 4] = ["usda", "usdc", "usd", "usdz"];

/// A test, or something that should have been one.
#[derive(Clone)]
pub(super) struct Test {
    /// The script's path without its extension.
    pub name: String,
    pub script: PathBuf,
    /// Its header and its scene, or why it cannot run.
    pub plan: Result<(Header, Asset), Diagnostic>,
}

/// The tests in order of name. A path that cannot be read becomes a test that cannot run.
pub(super) fn find(paths: &[PathBuf]) -> Vec<Test> {
    let default = [PathBuf::from(if Path::new("tests").is_dir() { "tests" } else { "." })];
    let (mut tests, mut seen) = (Vec::new(), BTreeSet::new());
    for path in if paths.is_empty() { &default } else { paths } {
        if path.is_dir() {
            let mut scripts = Vec::new();
            collect(path, &mut scripts, &mut tests, &mut BTreeSet::new());
            let texts: Vec<_> = scripts.iter().map(|script| text::read(script)).collect();
            let listed = scripts.iter().zip(&texts).filter(|(script, text)| is_test(script, text, &texts));
            tests.extend(listed.map(|(script, text)| Test::new(script, plan(script, text))));
        } else {
            let script = if has_extension(path, &["rhai"]) { path.clone() } else { script_for(path) };
            tests.push(Test::new(&script, plan(&script, &text::read(&script))));
        }
    }
    tests.retain(|test| {
        seen.insert(std::path::absolute(&test.script).unwrap_or_else(|_| test.script.clone()))
    });
    tests.sort_by(|a, b| a.name.cmp(&b.name));
    tests
}

impl Test {
    /// The files that it is known to read before it is run.
    pub fn files(&self) -> Vec<PathBuf> {
        let scene = self.plan.as_ref().ok().and_then(|(_, scene)| scene.path()).map(Path::to_owned);
        let scripts = script_files(&Asset::File(self.script.clone()));
        scripts.into_iter().chain([self.snapshots()]).chain(scene).collect()
    }

    /// The file of the values that it has recorded.
    pub fn snapshots(&self) -> PathBuf {
        self.script.with_extension("snap.json")
    }

    fn new(script: &Path, plan: Result<(Header, Asset), Diagnostic>) -> Self {
        let script = script.strip_prefix(".").unwrap_or(script).to_owned();
        Self { name: script.with_extension("").to_string_lossy().replace('\\', "/"), script, plan }
    }
}

/// The script that goes with a scene, or with a test's name.
fn script_for(path: &Path) -> PathBuf {
    let beside = match has_extension(path, &SCENE_EXTENSIONS) {
        true => path.with_extension("rhai"),
        false => path.with_added_extension("rhai"),
    };
    if beside.exists() || path.exists() { beside } else { path.to_owned() }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|found| extensions.iter().any(|extension| found.eq_ignore_ascii_case(extension)))
}

/// `visited` keeps a symbolic link from leading round in a circle.
fn collect(
    folder: &Path,
    scripts: &mut Vec<PathBuf>,
    unreadable: &mut Vec<Test>,
    visited: &mut BTreeSet<PathBuf>,
) {
    if folder.canonicalize().is_ok_and(|real| !visited.insert(real)) {
        return;
    }
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let entries: BTreeSet<PathBuf> = entries.unwrap_or_else(|error: io::Error| {
        unreadable.push(Test::new(folder, Err(cannot_read(folder, &error))));
        BTreeSet::new()
    });
    for path in entries {
        let hidden = path.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.'));
        if !hidden && path.is_dir() {
            collect(&path, scripts, unreadable, visited);
        } else if !hidden && has_extension(&path, &["rhai"]) {
            scripts.push(path);
        }
    }
}

/// A script with no scene is a module or a mission's program. But one that asserts, and that no
/// other imports, is a test whose scene has gone astray: skipping it would pass for success.
fn is_test(script: &Path, text: &io::Result<String>, all: &[io::Result<String>]) -> bool {
    let Ok(text) = text else { return true };
    if !scenes_beside(script).is_empty() || !Header::parse(text).is_ok_and(|header| header.scene.is_none()) {
        return true;
    }
    let stem = script.file_stem();
    let imports_it = |line: &str| {
        let module = line.split_once("import").and_then(|(_, rest)| rest.split('"').nth(1));
        module.is_some_and(|module| Path::new(module.trim_end_matches(".rhai")).file_name() == stem)
    };
    text.contains("assert") && !all.iter().flatten().flat_map(|other| other.lines()).any(imports_it)
}

fn scenes_beside(script: &Path) -> Vec<PathBuf> {
    let spellings = SCENE_EXTENSIONS.map(|extension| [extension.to_owned(), extension.to_uppercase()]);
    let found = |spellings: [String; 2]| {
        spellings.map(|end| script.with_extension(end)).into_iter().find(|path| path.is_file())
    };
    spellings.into_iter().filter_map(found).collect()
}

/// A problem whose sentence already names the file.
fn about(path: &Path, code: Code, problem: String) -> Diagnostic {
    Diagnostic::new(code, &problem).in_file(path.display()).worded(problem)
}

fn cannot_read(path: &Path, error: &io::Error) -> Diagnostic {
    about(path, Code::Unreadable, format!("cannot read {}: {error}", path.display()))
}

fn plan(script: &Path, text: &io::Result<String>) -> Result<(Header, Asset), Diagnostic> {
    let file = script.display();
    let text = text.as_ref().map_err(|error| cannot_read(script, error))?;
    let header = Header::parse(text)
        .map_err(|(line, problem)| Diagnostic::new(Code::Malformed, problem).in_file(&file).on_line(line))?;
    let scene = match (header.scene_asset(script), scenes_beside(script).as_slice()) {
        (Some(named), _) => {
            named.map_err(|problem| Diagnostic::new(Code::UnknownName, problem).in_file(&file))?
        }
        (None, [scene]) => Asset::File(scene.clone()),
        (None, []) => {
            let scene = script.with_extension("usda");
            let problem =
                format!("{file} has no scene; add {}, or a first line `//! scene: PATH`", scene.display());
            return Err(about(script, Code::Missing, problem));
        }
        (None, _) => {
            let problem = format!("{file} has several scenes beside it; choose with `//! scene: PATH`");
            return Err(about(script, Code::Conflict, problem));
        }
    };
    Ok((header, scene))
}
