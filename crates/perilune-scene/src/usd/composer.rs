//! Asks openusd where the opinions on a prim with arcs lie.

use std::rc::Rc;

use openusd::pcp::{self, MapFunction};
use openusd::sdf;
use openusd::tf::Token;
use openusd::usd::Stage;
use perilune_frames::Code;

use super::arc::Arc;
use super::layer::{Layer, PrimSpec};
use super::library::{Library, SkeletonResolver};
use crate::error::Problem;
use crate::xform::Timing;

/// A prim spec that has a say in a composed prim.
#[derive(Clone)]
pub(super) struct Site {
    pub layer: Rc<Layer>,
    pub spec: usize,
    pub timing: Timing,
    /// From the layer's paths to the stage's; none where they are the same.
    pub mapping: Option<Rc<MapFunction>>,
    /// Whether an arc on this very prim leads here, rather than one on an ancestor.
    pub by_own_arc: bool,
    /// Whether an `inherits` on this very prim leads here.
    pub by_own_inherit: bool,
}

impl Site {
    pub fn root_of(layer: Rc<Layer>) -> Self {
        let spec = Layer::ROOT;
        Self {
            layer,
            spec,
            timing: Timing::UNCHANGED,
            mapping: None,
            by_own_arc: false,
            by_own_inherit: false,
        }
    }

    pub fn spec(&self) -> &PrimSpec {
        &self.layer.specs[self.spec]
    }

    /// The site of a child spec, which the same arcs lead to.
    pub fn child(&self, spec: usize) -> Self {
        Self { spec, by_own_arc: false, by_own_inherit: false, ..self.clone() }
    }
}

/// An arc that could not be followed. Layers go by their identifiers in it.
pub(super) struct BrokenArc {
    /// The prim or the layer that authors it.
    pub subject: String,
    pub is_on_prim: bool,
    pub problem: Problem,
}

/// An openusd stage over the skeletons of a library's layers.
pub(super) struct Composer {
    stage: Stage,
    library: Rc<Library>,
    /// How many prims openusd has been asked about.
    asked: usize,
}

impl Composer {
    pub fn open(library: &Rc<Library>, root_identifier: &str) -> Result<Self, String> {
        let stage = Stage::builder().resolver(SkeletonResolver(library.clone())).open(root_identifier);
        Ok(Self { stage: stage.map_err(|error| error.to_string())?, library: library.clone(), asked: 0 })
    }

    /// Whether a fresh one would serve better. openusd keeps kilobytes for each prim that it is asked
    /// about, and opening it again costs in proportion to the specs.
    pub fn is_bloated(&self) -> bool {
        self.asked > 5_000 + self.library.spec_count.get()
    }

    /// The pseudo-roots of the root layer and its sublayers, strongest first.
    pub fn root_sites(&self) -> Vec<Site> {
        self.stage
            .layer_stack()
            .iter()
            .filter_map(|identifier| self.layer(identifier))
            .map(Site::root_of)
            .collect()
    }

    pub fn child_names(&self, path: &str) -> Result<Vec<Token>, String> {
        let names =
            if path.is_empty() { self.stage.root_prims() } else { self.stage.prim(path).child_names() };
        names.map_err(|error| error.to_string())
    }

    /// The sites of the prim at `path`, strongest first.
    ///
    /// Inside an instance only the instance's own arcs count; `levels_below_instances` says how far
    /// the prim lies below each instance around it.
    pub fn sites(&mut self, path: &str, levels_below_instances: &[usize]) -> Result<Vec<Site>, String> {
        self.asked += 1;
        let index = self.stage.prim_index(path).graph().map_err(|error| error.to_string())?;
        let mut sites = Vec::new();
        for arc in index.nodes().map(|node| Arc { node, index: &index }) {
            if !levels_below_instances.iter().all(|&levels| arc.stems_from(levels)) {
                continue;
            }
            let node = arc.node;
            let mapping = arc.parent().map(|_| Rc::new(node.map_to_root().clone()));
            for (layer, offset) in self.stage.node_layer_stack(node) {
                let Some(layer) =
                    self.stage.layer_identifier(layer).and_then(|identifier| self.layer(&identifier))
                else {
                    continue;
                };
                let Some(&spec) = layer.spec_by_path.get(node.path()) else { continue };
                let sdf::LayerOffset { offset, scale } = arc.time_offset().concatenate(&offset);
                sites.push(Site {
                    layer,
                    spec,
                    timing: Timing { offset, scale },
                    mapping: mapping.clone(),
                    by_own_arc: arc.stems_from(0),
                    by_own_inherit: arc.has_own_inherit(),
                });
            }
        }
        Ok(sites)
    }

    /// Every arc that could not be followed. openusd reports them nowhere else.
    pub fn broken_arcs(&self) -> Vec<BrokenArc> {
        self.stage.composition_errors().iter().map(|error| self.describe(error)).collect()
    }

    fn describe(&self, error: &pcp::Error) -> BrokenArc {
        let left_out = |path: &str, anchor: &str| {
            let entry = self.library.enter_from(path, anchor);
            let problem = self.library.layer(&entry).err().unwrap_or_else(|| error.to_string().into());
            problem.within(format!("the layer {} is left out", entry.name))
        };
        let on_prim = |path: &sdf::Path, problem| BrokenArc {
            subject: path.strip_all_variant_selections().to_string(),
            is_on_prim: true,
            problem,
        };
        let on_layer = |identifier: &str, problem| BrokenArc {
            subject: identifier.to_owned(),
            is_on_prim: false,
            problem,
        };
        match error {
            pcp::Error::UnresolvedLayer { asset_path, introduced_by, site_path, .. }
            | pcp::Error::MalformedLayer { asset_path, introduced_by, site_path, .. } => {
                on_prim(site_path, left_out(asset_path, introduced_by))
            }
            pcp::Error::UnresolvedSublayer { asset_path, introduced_by }
            | pcp::Error::MalformedSublayer { asset_path, introduced_by, .. } => {
                on_layer(introduced_by, left_out(asset_path, introduced_by))
            }
            pcp::Error::MissingDefaultPrim { layer_id, site_path, .. }
            | pcp::Error::InvalidDefaultPrim { layer_id, site_path, .. } => {
                let text = format!(
                    "the layer {layer_id} is left out: it has no usable `defaultPrim`; give it one, or name a prim as @FILE@</Prim>"
                );
                on_prim(site_path, Problem::new(Code::Missing, text))
            }
            pcp::Error::UnresolvedPrimPath { target_layer, prim_path, site_path, .. } => {
                let text = format!("an arc is left out: {target_layer} has no prim <{prim_path}>");
                on_prim(site_path, Problem::new(Code::UnknownName, text))
            }
            pcp::Error::ArcCycle(cycle) => on_prim(
                &cycle.composing,
                Problem::new(Code::Conflict, "an arc that leads back to itself is left out"),
            ),
            other => on_layer(self.stage.root_layer().identifier(), other.to_string().into()),
        }
    }

    fn layer(&self, identifier: &str) -> Option<Rc<Layer>> {
        self.library.layer(&*self.library.identified(identifier)?).ok()
    }
}
