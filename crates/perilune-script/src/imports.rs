//! The modules that a script will import, found without running it.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex},
};

use perilune_scene::Asset;
use rhai::{Engine, Module, ModuleResolver, Position, Scope};

use crate::{
    limits,
    lockstep::{Answer, lock},
    modules,
};

/// The files of the modules that `script` imports, and of those that they import, each once.
///
/// Nothing is run, so a module whose name is computed is left out; it joins the record of inputs when
/// the script reaches it. So are built-in modules, and the imports of a file that does not compile.
pub fn imported_files(script: &Asset) -> Vec<PathBuf> {
    let mut found = vec![script.clone()];
    let mut next = 0;
    while let Some(importer) = found.get(next).cloned() {
        next += 1;
        for module in
            import_names(&importer).iter().filter_map(|name| modules::locate(Some(&importer), name).ok())
        {
            if !found.contains(&module) {
                found.push(module);
            }
        }
    }
    let mut files = Vec::new();
    for file in found[1..].iter().filter_map(Asset::backing_file).map(PathBuf::from) {
        if !files.contains(&file) {
            files.push(file);
        }
    }
    files
}

/// The name in each `import` of a constant, wherever in the file it stands.
fn import_names(script: &Asset) -> Vec<String> {
    let Ok((text, _)) = modules::read(script) else { return Vec::new() };
    let (mut engine, names) = (Engine::new_raw(), NameCollector::default());
    engine
        .set_max_expr_depths(limits::EXPRESSION_DEPTH, limits::EXPRESSION_DEPTH)
        .set_module_resolver(names.clone());
    // To make a script self-contained, Rhai asks for each such module. A syntax error is the run's to report.
    let _ = engine.compile_into_self_contained(&Scope::new(), text);
    std::mem::take(&mut lock(&names.0))
}

/// Notes each name that it is asked for, and answers with an empty module.
#[derive(Clone, Default)]
struct NameCollector(Arc<Mutex<Vec<String>>>);

impl ModuleResolver for NameCollector {
    fn resolve(&self, _: &Engine, _: Option<&str>, name: &str, _: Position) -> Answer<Arc<Module>> {
        lock(&self.0).push(name.to_owned());
        Ok(Arc::default())
    }
}
