//! The steps of a load, in order.

use std::path::Path;
use std::sync::Once;
use std::{fs, panic, thread};

use perilune_frames::{Code, Diagnostic, inputs::Inputs};

use crate::error::{Problem, Warnings, untyped};
use crate::part::Part;
use crate::{Asset, LoadOptions, Scene, SceneError, describe, model, site, spawn, usd};

const READER_THREAD: &str = "perilune-scene-reader";
/// Parsing and composition recurse, several kilobytes to a level. Unused stack costs nothing.
const READER_STACK_BYTES: usize = 256 << 20;

impl Scene {
    /// Reads and composes a usda, usdc or usdz file, or a glTF file as a scene of its own.
    ///
    /// [`Scene::open`] does this too, and its error has a code.
    pub fn load(source: &Asset, options: &LoadOptions) -> Result<Self, SceneError> {
        Self::open(source, options).map_err(untyped)
    }

    /// Reads and composes a usda, usdc or usdz file, or a glTF file as a scene of its own. The
    /// error's code tells a missing file from a malformed one, a limit or a bad value.
    pub fn open(source: &Asset, options: &LoadOptions) -> Result<Self, Diagnostic> {
        Self::load_part(source, None, options)
    }

    /// Loads `source`, or only the prim or node of it that `part` names.
    pub(crate) fn load_part(
        source: &Asset,
        part: Option<Part<'_>>,
        options: &LoadOptions,
    ) -> Result<Self, Diagnostic> {
        if let Some(folder) = source.path().filter(|path| path.is_dir()) {
            return Err(not_a_file(folder));
        }
        on_reader_thread(source, || {
            let mut scene = Self::empty(source.clone());
            scene.part = part.and_then(Part::name).map(str::to_owned);
            let mut warnings = Warnings::default();
            if source.is_model() {
                model::add_as_root(&mut scene, part.and_then(Part::name), options, &mut warnings)?;
            } else {
                usd::compose(&mut scene, part, options, &mut warnings)?;
                describe::describe(&mut scene, &mut warnings)?;
                model::import_all(&mut scene, options, &mut warnings)?;
                describe::flatten_instancers(&mut scene, &mut warnings)?;
                scene.drop_undefined();
            }
            site::read(&mut scene, &mut warnings)?;
            spawn::read(&mut scene, &mut warnings)?;
            scene.files.sort();
            scene.files.dedup();
            scene.diagnostics = warnings.into_diagnostics(source);
            scene.warnings = scene.diagnostics.iter().map(ToString::to_string).collect();
            Ok(scene)
        })
    }
}

/// Converts a URDF or xacro file to the text of a USD layer, with every diagnostic naming the file.
#[doc(hidden)]
pub fn convert_robot(
    file: &Path,
    options: &perilune_robot::Options,
) -> Result<perilune_robot::Converted, Diagnostic> {
    let named = |problem: Diagnostic| Problem::new(problem.code(), problem).in_file(file.display());
    let mut converted = on_reader_thread(&Asset::File(file.to_owned()), || {
        perilune_robot::convert(file, options).map_err(named)
    })?;
    converted.warnings = converted.warnings.into_iter().map(named).collect();
    Ok(converted)
}

/// The error for a folder given as a scene, which offers the scenes in it.
fn not_a_file(folder: &Path) -> Diagnostic {
    const SCENES_SHOWN: usize = 8;
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| Asset::File(entry.path()));
    let mut scenes: Vec<_> = entries
        .filter(|file| matches!(file.extension().as_str(), "usd" | "usda" | "usdc" | "usdz"))
        .map(|file| file.to_string())
        .collect();
    scenes.sort();
    scenes.truncate(SCENES_SHOWN);
    let remedy = if scenes.is_empty() {
        ", and holds no USD file; name a scene file".to_owned()
    } else {
        format!("; name a scene in it, such as {}", scenes.join(" or "))
    };
    Problem::new(Code::Unreadable, format!("it is a folder{remedy}")).in_file(folder.display())
}

/// Runs `read` on a deep stack, and reports a panic as damage to the file.
///
/// The format libraries index with numbers taken from the file, so a damaged one panics them.
fn on_reader_thread<T: Send>(
    source: &Asset,
    read: impl FnOnce() -> Result<T, Diagnostic> + Send,
) -> Result<T, Diagnostic> {
    static QUIETEN: Once = Once::new();
    QUIETEN.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if thread::current().name() != Some(READER_THREAD) {
                report(panic);
            }
        }));
    });
    let inputs = Inputs::current();
    let read = || {
        let _entered = inputs.as_ref().map(Inputs::enter);
        read()
    };
    thread::scope(|scope| {
        let reader = thread::Builder::new().name(READER_THREAD.to_owned()).stack_size(READER_STACK_BYTES);
        let reader =
            reader.spawn_scoped(scope, read).map_err(|error| Problem::unreadable(error).in_file(source))?;
        reader.join().unwrap_or_else(|panic| {
            let detail =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            let detail = detail.unwrap_or("no detail");
            Err(Problem::from(format!("it, or a file it names, is damaged ({detail}); export it again"))
                .in_file(source))
        })
    })
}
