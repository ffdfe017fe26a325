//! Every layer that a load names, each read once, and served to openusd as a skeleton.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::io::{self, Cursor};
use std::path::Path;
use std::rc::Rc;

use openusd::ar::{self, ResolvedPath};
use perilune_frames::{Code, Diagnostic};
use perilune_robot::Converted;

use super::layer::Layer;
use super::{robot, skeleton};
use crate::error::{Problem, Warnings};
use crate::{Asset, LoadOptions, Scene, UpAxis};

/// A layer that has been named, whether or not it can be read.
pub(super) struct Entry {
    /// What openusd knows it by. Real names would bring in its own handling of usdz and formats.
    pub identifier: String,
    /// Its name, for messages.
    pub name: String,
    pub asset: Result<Asset, String>,
    layer: OnceCell<Result<Rc<Layer>, Problem>>,
    /// What converting it found, if it is a robot.
    robot: OnceCell<Converted>,
    skeleton: OnceCell<Result<Vec<u8>, String>>,
}

pub(super) struct Library {
    pub options: LoadOptions,
    entries: RefCell<Vec<Rc<Entry>>>,
    /// By their own names, and by the anchor and path that led to them.
    entries_by_key: RefCell<HashMap<(String, String), Rc<Entry>>>,
    /// Prim specs in the layers read so far.
    pub spec_count: Cell<usize>,
    /// Whether any of those layers moves prims.
    pub has_relocates: Cell<bool>,
    /// The axes and units that robots are converted to.
    stage: RefCell<perilune_robot::Options>,
}

impl Library {
    pub fn new(options: &LoadOptions) -> Rc<Self> {
        Rc::new(Self {
            options: options.clone(),
            entries: RefCell::default(),
            entries_by_key: RefCell::default(),
            spec_count: Cell::new(0),
            has_relocates: Cell::new(false),
            stage: RefCell::default(),
        })
    }

    /// Makes the robots that are read from now on fit this scene's axes and units.
    pub fn fit_robots_to(&self, scene: &Scene) {
        let mut stage = self.stage.borrow_mut();
        (stage.is_z_up, stage.meters_per_unit) = (scene.up_axis == UpAxis::Z, scene.meters_per_unit);
        stage.kilograms_per_unit = scene.kilograms_per_unit;
    }

    /// The entry for `asset`; `name` stands in for one that could not be located.
    pub fn enter(&self, name: &str, asset: Result<Asset, String>) -> Rc<Entry> {
        let name = asset.as_ref().map_or_else(|_| name.to_owned(), Asset::to_string);
        let mut entries_by_key = self.entries_by_key.borrow_mut();
        let entry = entries_by_key.entry((String::new(), name.clone())).or_insert_with(|| {
            let mut entries = self.entries.borrow_mut();
            let identifier = format!("<layer {}>.usdc", entries.len());
            let entry = Rc::new(Entry {
                identifier,
                name,
                asset,
                layer: OnceCell::new(),
                robot: OnceCell::new(),
                skeleton: OnceCell::new(),
            });
            entries.push(entry.clone());
            entry
        });
        entry.clone()
    }

    /// The entry that `path` names in the layer known as `anchor`.
    pub fn enter_from(&self, path: &str, anchor: &str) -> Rc<Entry> {
        let key = (anchor.to_owned(), path.to_owned());
        if let Some(entry) = self.identified(path).or_else(|| self.entries_by_key.borrow().get(&key).cloned())
        {
            return entry;
        }
        let anchor = self.identified(anchor).and_then(|anchor| self.layer(&anchor).ok());
        let asset = anchor.ok_or_else(|| "it is named by no layer".to_owned());
        let entry = self.enter(path, asset.and_then(|anchor| self.options.locate(path, &anchor.asset)));
        self.entries_by_key.borrow_mut().insert(key, entry.clone());
        entry
    }

    pub fn identified(&self, identifier: &str) -> Option<Rc<Entry>> {
        let index: usize = identifier.strip_prefix("<layer ")?.strip_suffix(">.usdc")?.parse().ok()?;
        self.entries.borrow().get(index).cloned()
    }

    /// Puts the layers' own names in place of their identifiers.
    pub fn with_names(&self, text: &str) -> String {
        let named = |piece: &str| -> Option<String> {
            let (before, identifier) = piece.split_at(piece.rfind("<layer ")?);
            Some(format!("{before}{}", self.identified(identifier)?.name))
        };
        text.split_inclusive(">.usdc").map(|piece| named(piece).unwrap_or_else(|| piece.to_owned())).collect()
    }

    pub fn entries(&self) -> Vec<Rc<Entry>> {
        self.entries.borrow().clone()
    }

    /// Notes each layer's file in the scene, and warns of what was misread or left out. A robot that is
    /// there and cannot be converted is an error.
    pub fn report(&self, scene: &mut Scene, warnings: &mut Warnings) -> Result<(), Diagnostic> {
        for entry in self.entries() {
            let Ok(asset) = &entry.asset else { continue };
            let robot = robot::split(asset).map(|(file, _)| file);
            scene.note_file(&robot.map_or_else(|| asset.clone(), |file| Asset::File(file.to_owned())));
            match entry.layer.get() {
                Some(Ok(layer)) => layer.encoding_problem.iter().for_each(|problem| {
                    warnings.add_for_file(Code::Malformed, &layer.asset, problem.as_str())
                }),
                Some(Err(problem)) if robot.is_some_and(Path::is_file) => {
                    return Err(problem.clone().in_file(asset));
                }
                _ => {}
            }
            if let Some(robot) = entry.robot.get() {
                scene.files.extend_from_slice(&robot.files);
                robot.warnings.iter().for_each(|it| warnings.add_for_file(it.code(), asset, it.to_string()));
            }
        }
        Ok(())
    }

    /// The entry's layer, or why it has none.
    pub fn layer(&self, entry: &Entry) -> Result<Rc<Layer>, Problem> {
        let read = || {
            let asset = entry.asset.clone().map_err(|reason| Problem::new(Code::Missing, reason))?;
            if asset.is_model() {
                return Err(Problem::new(
                    Code::Unsupported,
                    "a glTF file is not a USD layer; bring it in with `asset perilune:model`",
                ));
            }
            let layer = if let Some(robot) = robot::split(&asset) {
                let (layer, converted) = robot::read(robot, self.stage.borrow().clone(), &self.options)?;
                entry.robot.get_or_init(|| converted);
                layer
            } else {
                Layer::read(&asset.root_layer().map_err(Problem::unreadable)?, &self.options)?
            };
            self.spec_count.update(|count| count + layer.specs.len());
            self.has_relocates.update(|before| before || layer.root().data.contains("layerRelocates"));
            Ok(Rc::new(layer))
        };
        entry.layer.get_or_init(read).clone()
    }
}

/// The library, as openusd sees it.
pub(super) struct SkeletonResolver(pub Rc<Library>);

impl ar::Resolver for SkeletonResolver {
    fn create_identifier(&self, asset_path: &str, anchor: Option<&ResolvedPath>) -> String {
        if asset_path.is_empty() {
            return String::new();
        }
        let anchor = anchor.and_then(|anchor| anchor.to_str()).unwrap_or_default();
        self.0.enter_from(asset_path, anchor).identifier.clone()
    }

    fn resolve(&self, identifier: &str) -> Option<ResolvedPath> {
        self.0.layer(&*self.0.identified(identifier)?).ok().map(|_| ResolvedPath::new(identifier))
    }

    fn resolve_for_new_asset(&self, _asset_path: &str) -> Option<ResolvedPath> {
        None
    }

    fn open_asset(&self, resolved: &ResolvedPath) -> io::Result<Box<dyn ar::Asset>> {
        let entry = resolved
            .to_str()
            .and_then(|identifier| self.0.identified(identifier))
            .ok_or(io::ErrorKind::NotFound)?;
        let skeleton = entry
            .skeleton
            .get_or_init(|| skeleton::write(&*self.0.layer(&entry).map_err(|problem| problem.to_string())?));
        Ok(Box::new(Cursor::new(skeleton.clone().map_err(io::Error::other)?)))
    }
}
