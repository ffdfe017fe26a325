//! Where scripts come from. An `import` sees the importer's folder and the built-in library.

use std::{
    collections::HashMap,
    path::{Component, Path},
    sync::{Arc, Mutex},
};

use perilune_frames::{
    Code, Diagnostic,
    text::{decode, did_you_mean, encoding_problem},
};
use perilune_scene::Asset;
use perilune_sim::BUNDLE;
use rhai::{AST, Engine, EvalAltResult, Module, ModuleResolver, Position, Scope};

use crate::{
    Place, ScriptError, limits,
    lockstep::{Answer, lock},
    polling,
};

/// Names a library module even where a file beside the script has the same name.
pub(crate) const LIBRARY_PREFIX: &str = "perilune://scripts/";

/// The shipped scripts and modules, such as `frame_site`.
fn builtin_script_names() -> impl Iterator<Item = &'static str> {
    BUNDLE.iter().filter_map(|(path, _)| path.strip_prefix("scripts/")?.strip_suffix(".rhai"))
}

/// A script that is built into the program, by a name such as `frame_site`.
pub fn builtin_script(name: &str) -> Result<Asset, ScriptError> {
    let name = name.strip_suffix(".rhai").unwrap_or(name);
    Asset::bundled(BUNDLE, &format!("scripts/{name}.rhai")).ok_or_else(|| {
        ScriptError::new(format!(
            "no built-in script is called `{name}`{}",
            did_you_mean(name, builtin_script_names())
        ))
    })
}

struct Source {
    asset: Asset,
    text: String,
    encoding_problem: Option<String>,
    /// None while it does not compile.
    ast: Option<Arc<AST>>,
    /// What [`polling::may_read`] has said, by line and function.
    history_reads: HashMap<(usize, &'static str), bool>,
}

/// The files that one script has read, by the name that Rhai knows each by.
#[derive(Clone, Default)]
pub(crate) struct Sources {
    files: Arc<Mutex<HashMap<String, Source>>>,
    importing: Arc<Mutex<Vec<Asset>>>,
    warnings: Arc<Mutex<Vec<Diagnostic>>>,
}

/// A script's text, and why some of it was misread, if any was.
pub(crate) fn read(asset: &Asset) -> Result<(String, Option<String>), String> {
    let check_size = |bytes: u64| match bytes > limits::SOURCE_BYTES as u64 {
        true => Err(format!("{asset} is longer than a script may be, {} MB", limits::SOURCE_BYTES >> 20)),
        false => Ok(()),
    };
    // A DEM given by mistake is not read first.
    check_size(asset.path().and_then(|path| path.metadata().ok()).map_or(0, |file| file.len()))?;
    let bytes = asset.read().map_err(|error| format!("cannot read the script {asset}: {error}"))?;
    check_size(bytes.len() as u64)?;
    // Rhai counts lines by LF alone, and keeps a CR inside a multi-line string.
    Ok((decode(&bytes).replace("\r\n", "\n").replace('\r', "\n"), encoding_problem(&bytes)))
}

impl Sources {
    /// Reads and compiles a file, once however often it is imported.
    pub fn compile(&self, engine: &Engine, asset: &Asset) -> Answer<Arc<AST>> {
        let name = asset.to_string();
        if let Some(ast) = lock(&self.files).get(&name).and_then(|source| source.ast.clone()) {
            return Ok(ast);
        }
        self.compile_text(engine, asset, read(asset)?)
    }

    /// Compiles text, with why any of it was misread, as if it were the contents of `asset`.
    pub fn compile_text(
        &self,
        engine: &Engine,
        asset: &Asset,
        (text, encoding_problem): (String, Option<String>),
    ) -> Answer<Arc<AST>> {
        let name = asset.to_string();
        let compiled = engine.compile(&text).map(|mut ast| {
            ast.set_source(name.as_str());
            Arc::new(ast)
        });
        let source = Source {
            asset: asset.clone(),
            text,
            encoding_problem,
            ast: compiled.clone().ok(),
            history_reads: HashMap::new(),
        };
        if let (Some(problem), Some(_)) = (&source.encoding_problem, &source.ast) {
            lock(&self.warnings).push(Diagnostic::new(Code::Malformed, problem).in_file(&name));
        }
        lock(&self.files).insert(name, source);
        Ok(compiled?)
    }

    /// Why some of a file's text was misread, if any was.
    pub fn encoding_problem(&self, file: &str) -> Option<String> {
        lock(&self.files).get(file)?.encoding_problem.clone()
    }

    /// The warnings about the files compiled since this was last asked.
    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut *lock(&self.warnings))
    }

    /// Whether the calls of `function` on a line can see one `field` of its answer.
    pub fn may_read(&self, file: &str, line: usize, function: &'static str, field: &str) -> bool {
        let mut files = lock(&self.files);
        let Some(Source { text, history_reads, .. }) = files.get_mut(file) else { return true };
        *history_reads
            .entry((line, function))
            .or_insert_with(|| polling::may_read(text, line, function, field))
    }

    /// The line at a position, if Rhai knows one.
    pub fn place(&self, file: &str, position: Position) -> Option<Place> {
        let line = position.line()?;
        let files = lock(&self.files);
        let text = files.get(file).and_then(|source| source.text.lines().nth(line - 1)).unwrap_or_default();
        Some(Place { file: file.to_owned(), line, text: text.to_owned() })
    }

    /// The functions that the files define, with their parameters.
    pub fn functions(&self) -> Vec<(String, String)> {
        let files = lock(&self.files);
        let defined = files.values().filter_map(|source| source.ast.as_deref()).flat_map(AST::iter_functions);
        let mut functions: Vec<_> =
            defined.map(|found| (found.name.to_owned(), found.params.join(", "))).collect();
        functions.sort();
        functions
    }
}

/// The module that `import "path"` means in `importer`.
pub(crate) fn locate(importer: Option<&Asset>, path: &str) -> Result<Asset, String> {
    if let Some(name) = path.strip_prefix(LIBRARY_PREFIX) {
        return builtin_script(name).map_err(|error| error.message);
    }
    let outside = || {
        format!("cannot import `{path}`: modules come from the script's own folder or the built-in library")
    };
    let name = path.strip_suffix(".rhai").unwrap_or(path).replace('\\', "/");
    if !Path::new(&name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Err(outside());
    }
    if let Some(importer) = importer {
        let beside = importer.sibling(format!("{name}.rhai"));
        if beside.exists() && beside != importer.sibling(file_name(importer)) {
            return if links_out(importer, &beside) { Err(outside()) } else { Ok(beside) };
        }
    }
    builtin_script(&name).map_err(|error| format!("there is no {name}.rhai beside the script, and {error}"))
}

fn file_name(asset: &Asset) -> String {
    asset.to_string().rsplit(['/', '\\']).next().unwrap_or_default().to_owned()
}

/// Whether a symbolic link leads out of the importer's folder.
fn links_out(importer: &Asset, module: &Asset) -> bool {
    let (Some(importer), Some(module)) = (importer.path(), module.path()) else { return false };
    match (importer.with_file_name(".").canonicalize(), module.canonicalize()) {
        (Ok(folder), Ok(module)) => !module.starts_with(folder),
        _ => true,
    }
}

impl ModuleResolver for Sources {
    fn resolve(
        &self,
        engine: &Engine,
        importer: Option<&str>,
        path: &str,
        position: Position,
    ) -> Answer<Arc<Module>> {
        let refuse = |message: String| Box::new(EvalAltResult::ErrorRuntime(message.into(), position));
        let importer = importer.and_then(|name| Some(lock(&self.files).get(name)?.asset.clone()));
        let asset = locate(importer.as_ref(), path).map_err(refuse)?;
        if lock(&self.importing).contains(&asset) {
            return Err(refuse(format!("{asset} imports itself, through the modules that it imports")));
        }
        lock(&self.importing).push(asset.clone());
        let module =
            self.compile(engine, &asset).and_then(|ast| Module::eval_ast_as_new(Scope::new(), &ast, engine));
        lock(&self.importing).pop();
        module
            .map(Arc::new)
            .map_err(|error| EvalAltResult::ErrorInModule(asset.to_string(), error, position).into())
    }
}
