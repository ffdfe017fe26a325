//! The composed scene and its transforms.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use glam::{DAffine3, DMat4, DQuat, DVec3};
use perilune_frames::Diagnostic;

use crate::axes::StageAxes;
use crate::value::Value;
use crate::{Asset, Content, Prim, PrimId, SiteAnchor, SpawnPoint, UpAxis};

/// A composed stage, as plain data.
///
/// Transforms are *converted*: each prim's local axes are Y-up and in metres, and so is stage
/// space, which is the site frame. A `time_code` of `None` is USD's default time.
///
/// Methods that take a [`PrimId`] panic on one from another scene.
#[derive(Clone, Debug)]
pub struct Scene {
    /// Every prim, each after its parent.
    pub prims: Vec<Prim>,
    /// What could not be honoured, as the text of each of [`Scene::diagnostics`].
    pub warnings: Vec<String>,
    /// The file that was loaded.
    pub source: Asset,
    /// Every file that the load read or looked for.
    pub files: Vec<PathBuf>,
    /// The stage's `upAxis`.
    pub up_axis: UpAxis,
    /// The stage's `metersPerUnit`.
    pub meters_per_unit: f64,
    /// The stage's `kilogramsPerUnit`.
    pub kilograms_per_unit: f64,
    /// Time codes in a second of animation.
    pub time_codes_per_second: f64,
    /// The stage's `startTimeCode`.
    pub start_time_code: Option<f64>,
    /// The stage's `endTimeCode`.
    pub end_time_code: Option<f64>,
    /// The path of the stage's `defaultPrim`.
    pub default_prim: Option<String>,
    /// Where the scene stands; none for a plain world scene.
    pub site: Option<SiteAnchor>,
    /// The scene's Rhai script.
    pub script: Option<Asset>,
    /// The named spawn points, at USD's default time.
    pub spawn_points: Vec<SpawnPoint>,
    /// The prim, node or mesh of `source` that was asked for by name.
    pub(crate) part: Option<String>,
    /// Whether it read a layer or a model from the bundle.
    pub(crate) uses_bundle: bool,
    /// The paths of the prims that a layer switches off, outside instances.
    pub(crate) inactive_paths: HashSet<String>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    ids_by_path: HashMap<String, PrimId>,
}

impl Scene {
    /// A scene with no prims, Y-up and in metres.
    pub fn empty(source: Asset) -> Self {
        Self {
            prims: Vec::new(),
            warnings: Vec::new(),
            source,
            files: Vec::new(),
            up_axis: StageAxes::SITE.up,
            meters_per_unit: StageAxes::SITE.meters_per_unit,
            kilograms_per_unit: 1.0,
            time_codes_per_second: 24.0,
            start_time_code: None,
            end_time_code: None,
            default_prim: None,
            site: None,
            script: None,
            spawn_points: Vec::new(),
            part: None,
            uses_bundle: false,
            inactive_paths: HashSet::new(),
            diagnostics: Vec::new(),
            ids_by_path: HashMap::new(),
        }
    }

    /// What the load could not honour. Where many prims share a cause, one diagnostic names them in
    /// its text, and has the first as its place.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Every file that the scene names, each once, whether the load read it or left it for later.
    ///
    /// [`Scene::files`] come first, and then the value of every asset attribute in the order of the
    /// prims: DEMs, the script, FMUs, trajectories, textures and those that Perilune never reads.
    /// A file that is named need not exist.
    pub fn named_files(&self) -> Vec<PathBuf> {
        let values = self
            .prims
            .iter()
            .flat_map(|prim| &prim.properties)
            .filter_map(|property| property.value.as_ref());
        let named = values.flat_map(Value::asset_paths).filter(|path| !path.authored.is_empty());
        let assets = named.filter_map(|path| Some(path.located.clone().ok()?.split_fragment().0));
        let files = assets.filter_map(|asset| asset.backing_file().map(PathBuf::from));
        let mut seen = HashSet::new();
        self.files.iter().cloned().chain(files).filter(|file| seen.insert(file.clone())).collect()
    }

    /// The prim at `path`, such as `/Site/Mast`, if the scene has one.
    pub fn find(&self, path: &str) -> Option<PrimId> {
        self.ids_by_path.get(path).copied()
    }

    /// Whether a prim has this path, even an inactive one, so that a new one cannot be saved there.
    pub fn is_path_taken(&self, path: &str) -> bool {
        self.ids_by_path.contains_key(path) || self.inactive_paths.contains(path)
    }

    /// The prim that `id` stands for.
    pub fn prim(&self, id: PrimId) -> &Prim {
        &self.prims[id.0]
    }

    /// Every prim's id, parents first.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = PrimId> + ExactSizeIterator + Clone + use<> {
        (0..self.prims.len()).map(PrimId)
    }

    /// The prims directly inside `id`, in order.
    pub fn children(&self, id: PrimId) -> &[PrimId] {
        &self.prim(id).children
    }

    /// `id`, then each prim it lies in, outwards.
    pub fn ancestry(&self, id: PrimId) -> impl Iterator<Item = PrimId> {
        std::iter::successors(Some(id), |&id| self.prim(id).parent)
    }

    /// The prim whose axes [`Self::local_transform`] leads to. There is none at the top level, or
    /// after `!resetXformStack!`.
    pub fn transform_parent(&self, id: PrimId) -> Option<PrimId> {
        self.prim(id).parent.filter(|_| !self.prim(id).ops.resets)
    }

    /// From a prim's axes to its [`Self::transform_parent`]'s.
    pub fn local_transform(&self, id: PrimId, time_code: Option<f64>) -> DAffine3 {
        self.axes().convert(DAffine3::from_mat4(self.prim(id).ops.matrix(time_code)))
    }

    /// From a prim's axes to the site frame.
    pub fn site_transform(&self, id: PrimId, time_code: Option<f64>) -> DAffine3 {
        let chain = std::iter::successors(Some(id), |&id| self.transform_parent(id));
        chain.fold(DAffine3::IDENTITY, |inner, id| self.local_transform(id, time_code) * inner)
    }

    /// Whether a prim's own ops are animated.
    pub fn is_animated(&self, id: PrimId) -> bool {
        self.prim(id).ops.is_animated()
    }

    /// The time code after which a prim's own ops stop changing: minus infinity if they are not
    /// animated, and none if they never stop.
    pub fn animation_end(&self, id: PrimId) -> Option<f64> {
        let mut animations = self.prim(id).ops.ops.iter().filter_map(|op| op.animation.as_ref());
        animations.try_fold(f64::NEG_INFINITY, |latest, animation| Some(animation.end()?.max(latest)))
    }

    /// Each prim's local-to-world matrix in the stage's own axes and units, unconverted.
    pub fn stage_matrices(&self, time_code: Option<f64>) -> Vec<DMat4> {
        let mut matrices: Vec<DMat4> = Vec::with_capacity(self.prims.len());
        for id in self.ids() {
            let local = self.prim(id).ops.matrix(time_code);
            matrices.push(self.transform_parent(id).map_or(local, |parent| matrices[parent.0] * local));
        }
        matrices
    }

    /// A position in the stage's axes and units, as Y-up metres.
    pub fn convert_point(&self, point: DVec3) -> DVec3 {
        self.axes().point(point)
    }

    /// A direction in the stage's axes, as Y-up. Its length is kept.
    pub fn convert_direction(&self, direction: DVec3) -> DVec3 {
        self.axes().direction(direction)
    }

    /// A rotation between the stage's axes, as the same rotation between converted ones.
    pub fn convert_rotation(&self, rotation: DQuat) -> DQuat {
        self.axes().rotation(rotation)
    }

    pub(crate) fn axes(&self) -> StageAxes {
        StageAxes { up: self.up_axis, meters_per_unit: self.meters_per_unit }
    }

    /// Adds a prim whose parent is already here.
    pub(crate) fn push(&mut self, prim: Prim) -> PrimId {
        let id = PrimId(self.prims.len());
        if let Some(parent) = prim.parent {
            self.prims[parent.0].children.push(id);
        }
        self.ids_by_path.insert(prim.path.clone(), id);
        self.prims.push(prim);
        id
    }

    /// Drops the prims that were only composed for instancers to copy.
    pub(crate) fn drop_undefined(&mut self) {
        if self.prims.iter().all(|prim| prim.defined) {
            return;
        }
        self.ids_by_path.clear();
        let mut new_ids: Vec<Option<PrimId>> = Vec::new();
        for mut prim in std::mem::take(&mut self.prims) {
            prim.parent = prim.parent.and_then(|parent| new_ids[parent.0]);
            prim.children.clear();
            new_ids.push(prim.defined.then(|| self.push(prim)));
        }
        for (index, prim) in self.prims.iter_mut().enumerate() {
            if let Content::Instancer(instancer) = &mut prim.content {
                instancer
                    .batches
                    .iter_mut()
                    .for_each(|batch| batch.source = new_ids[batch.source.0].unwrap_or(PrimId(index)));
            }
        }
    }

    pub(crate) fn note_file(&mut self, asset: &Asset) {
        self.uses_bundle |= matches!(asset, Asset::Bundled { .. });
        self.files.extend(asset.backing_file().map(Into::into));
    }
}
