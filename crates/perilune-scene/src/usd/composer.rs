//! Asks openusd where the opinions on a prim with arcs lie.

use std::collections::HashMap;
use std::rc::Rc;

use openusd::pcp::{self, MapFunction};
use openusd::sdf;
use openusd::tf::Token;
use openusd::usd::Stage;
use perilune_frames::Code;

use super::arc::Arc;
use super::instancing::{CountedArcs, counted_arcs, shares_a_class};
use super::layer::{Layer, PrimSpec};
use super::library::{Library, SkeletonResolver};
use super::restated;
use crate::error::Problem;
use crate::xform::Timing;

const MOST_NESTED_SELECTIONS: usize = 8;
/// Selects no variant, and hides the selections of weaker layers.
const NO_VARIANT: &str = "__no_variant__";

/// The chosen variant of each variant set.
type Selections = HashMap<String, String>;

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

/// What is wrong with an arc. Layers go by their identifiers in it.
#[derive(Clone)]
pub(super) struct ArcProblem {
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
    /// The prims whose opinions may not be in the order that Pixar's OpenUSD gives them.
    doubts: Vec<ArcProblem>,
    /// What [`Self::correct_selections`] has written into the root layer's skeleton, by prim.
    corrections: HashMap<sdf::Path, Selections>,
}

impl Composer {
    pub fn open(library: &Rc<Library>, root_identifier: &str) -> Result<Self, String> {
        let stage = Stage::builder().resolver(SkeletonResolver(library.clone())).open(root_identifier);
        Ok(Self {
            stage: stage.map_err(|error| error.to_string())?,
            library: library.clone(),
            asked: 0,
            doubts: Vec::new(),
            corrections: HashMap::new(),
        })
    }

    /// Whether a fresh one would serve better. openusd keeps kilobytes for each prim that it is asked
    /// about, and opening it again costs in proportion to the specs.
    pub fn is_bloated(&self) -> bool {
        self.asked > 5_000 + self.library.spec_count.get() && self.corrections.is_empty()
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
        let mut index = self.index(path)?;
        // A variant may itself select one of another set.
        for _ in 0..MOST_NESTED_SELECTIONS {
            if !self.correct_selections(path, &index, levels_below_instances)? {
                break;
            }
            index = self.index(path)?;
        }
        let authored_classes = |arc: Arc<'_>, path: &sdf::Path| self.authored_classes(arc, path);
        let CountedArcs { arcs, has_restored_class } =
            counted_arcs(&index, levels_below_instances, authored_classes);
        let is_in_doubt = has_restored_class || shares_a_class(&index, authored_classes);
        let mut sites = Vec::new();
        for arc in arcs {
            let (node, arc_offset) = (arc.node, self.time_offset(arc));
            let mapping = arc.parent().map(|_| Rc::new(node.map_to_root().clone()));
            for (layer, offset) in self.layer_stack(node) {
                let Some(&spec) = layer.spec_by_path.get(node.path()) else { continue };
                let sdf::LayerOffset { offset, scale } = arc_offset.concatenate(&offset);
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
        if is_in_doubt {
            let text = "several of its arcs lead to one class, whose opinions other USD programs may rank or time differently; let just one of them inherit or specialize it";
            let problem = Problem::new(Code::Doubtful, text);
            self.doubts.push(ArcProblem { subject: path.to_owned(), is_on_prim: true, problem });
        }
        Ok(sites)
    }

    fn index(&self, path: &str) -> Result<pcp::PrimIndex, String> {
        self.stage.prim_index(path).graph().map_err(|error| error.to_string())
    }

    /// An opinion that an instance ignores must not choose its variants. If one has, this overrules it
    /// with the choice of the opinions that count, and says so.
    fn correct_selections(
        &mut self,
        path: &str,
        index: &pcp::PrimIndex,
        levels_below_instances: &[usize],
    ) -> Result<bool, String> {
        if levels_below_instances.is_empty() && self.corrections.is_empty() {
            return Ok(false);
        }
        let (mut in_force, mut wanted) = (Selections::new(), Selections::new());
        let root_layer = index.root().map(|root| index.node(root).layer_id());
        for arc in index.nodes().rev().map(|node| Arc { node, index }) {
            for (layer, _) in self.layer_stack(arc.node).iter().rev() {
                let authored = layer
                    .spec_at(arc.node.path().as_str())
                    .and_then(|spec| spec.data.get("variantSelection"));
                let Some(sdf::Value::VariantSelectionMap(selections)) = authored else { continue };
                in_force.extend(selections.clone());
                if arc.is_inside(levels_below_instances) {
                    wanted.extend(selections.clone());
                }
            }
            let correction =
                self.corrections.get(arc.node.path()).filter(|_| Some(arc.node.layer_id()) == root_layer);
            in_force.extend(correction.cloned().unwrap_or_default());
        }
        for set in in_force.keys() {
            wanted.entry(set.clone()).or_insert_with(|| NO_VARIANT.to_owned());
        }
        if wanted == in_force {
            return Ok(false);
        }
        let selections = sdf::Value::VariantSelectionMap(wanted.clone());
        let written =
            self.stage.override_prim(path).and_then(|prim| prim.set_metadata("variantSelection", selections));
        written.map_err(|error| error.to_string())?;
        self.corrections.insert(path.into(), wanted);
        Ok(true)
    }

    /// From an arc's time to the stage's. openusd's own total is wrong for a class that a reference
    /// implies in a stronger layer: it takes on the reference's offset.
    fn time_offset(&self, arc: Arc<'_>) -> sdf::LayerOffset {
        let Some(parent) = arc.parent() else { return sdf::LayerOffset::IDENTITY };
        if !matches!(arc.node.arc(), pcp::ArcType::Reference | pcp::ArcType::Payload) {
            return self.time_offset(parent);
        }
        let mut own = arc.node.map_to_parent().time_offset();
        if let stack @ [_, _, ..] = &self.layer_stack(parent.node)[..]
            && let Some((target, _)) = self.layer_stack(arc.node).first()
            && let Some(holder) = arc.ancestors_of(parent.node.path()).last()
        {
            own = restated::time_offset((stack, &holder), (target, arc.node), &self.library);
        }
        self.time_offset(parent).concatenate(&own)
    }

    /// The layers that a node leads to, strongest first, with their offsets.
    fn layer_stack(&self, node: &pcp::Node) -> Vec<(Rc<Layer>, sdf::LayerOffset)> {
        let read = |(layer, offset)| Some((self.layer(&self.stage.layer_identifier(layer)?)?, offset));
        self.stage.node_layer_stack(node).into_iter().filter_map(read).collect()
    }

    /// The classes that the prim at `path` inherits or specializes, in the layers that `arc` leads to.
    fn authored_classes(&self, arc: Arc<'_>, path: &sdf::Path) -> Vec<sdf::Path> {
        let layers = self.layer_stack(arc.node);
        let composed = |field| {
            let specs = layers.iter().rev().filter_map(|(layer, _)| layer.spec_at(path.as_str()));
            specs.fold(Vec::new(), |weaker, spec| match spec.data.get(field) {
                Some(sdf::Value::PathListOp(edit)) => edit.compose_over(&weaker),
                _ => weaker,
            })
        };
        ["inheritPaths", "specializes"].map(composed).concat()
    }

    /// Every arc that could not be followed, which openusd reports nowhere else, or that is in doubt.
    pub fn problems(&self) -> Vec<ArcProblem> {
        let errors = self.stage.composition_errors();
        errors.iter().map(|error| self.describe(error)).chain(self.doubts.iter().cloned()).collect()
    }

    fn describe(&self, error: &pcp::Error) -> ArcProblem {
        let left_out = |path: &str, anchor: &str| {
            let entry = self.library.enter_from(path, anchor);
            let problem = self.library.layer(&entry).err().unwrap_or_else(|| error.to_string().into());
            problem.within(format!("the layer {} is left out", entry.name))
        };
        let on_prim = |path: &sdf::Path, problem| ArcProblem {
            subject: path.strip_all_variant_selections().to_string(),
            is_on_prim: true,
            problem,
        };
        let on_layer = |identifier: &str, problem| ArcProblem {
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
