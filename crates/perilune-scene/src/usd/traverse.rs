//! Walks the composed hierarchy and fills a scene with its prims.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use perilune_frames::{Code, Diagnostic, text::did_you_mean};

use super::clips::{self, ClipSet};
use super::layer::Layer;
use super::library::Library;
use super::op_stack::{self, OpOpinion};
use super::opinions::{self, Opinions};
use super::property::PropertySpec;
use super::tree::{Node, Tree};
use super::{overrides, stage, stray};
use crate::asset::tidy;
use crate::error::{Problem, Warnings};
use crate::part::Part;
use crate::xform::OP_PREFIX;
use crate::{Asset, LoadOptions, Prim, PrimId, Scene, limits};

/// Composes `scene.source` into `scene`, with any undefined prims that a `PointInstancer` uses.
pub(crate) fn compose(
    scene: &mut Scene,
    part: Option<Part<'_>>,
    options: &LoadOptions,
    warnings: &mut Warnings,
) -> Result<(), Diagnostic> {
    let file: Arc<str> = scene.source.to_string().into();
    let in_file = |problem: Problem| problem.in_file(&file);
    let library = Library::new(options);
    let source = scene.source.path().map_or_else(|| scene.source.clone(), |path| Asset::File(tidy(path)));
    let entry = library.enter(&file, Ok(source));
    let root_layer = library.layer(&entry).map_err(in_file)?;
    stage::read_metadata(scene, &root_layer, warnings)?;
    library.fit_robots_to(scene);

    let mut tree = Tree::new(&library, &entry.identifier);
    let root = tree.root(&root_layer).map_err(in_file)?;
    let mut top_level = tree.children(&root).map_err(in_file)?;
    if let Some(part) = part {
        top_level = vec![choose(top_level, part, scene.default_prim.as_deref()).map_err(in_file)?];
    }

    let mut walk = Walk {
        scene,
        warnings,
        tree,
        library: &library,
        root_layer,
        file: file.clone(),
        undefined: Vec::new(),
        uncounted_root: Some(root),
    };
    for node in top_level {
        walk.visit(node, None, &[], false)?;
    }
    walk.add_undefined_prototypes()?;
    stray::warn_of_overs(walk.scene, &walk.undefined, walk.warnings);
    walk.tree.report(walk.warnings);
    library.report(walk.scene, walk.warnings)?;

    if let Some(change) = options.overrides.iter().find(|change| scene.find(&change.prim).is_none()) {
        let hint = did_you_mean(&change.prim, scene.prims.iter().map(|prim| &prim.path));
        return Err(in_file(Problem::new(
            Code::UnknownName,
            format!("the override `{change}` names no prim{hint}"),
        )));
    }
    Ok(())
}

/// The top-level prim that an entity is made of.
fn choose(mut top_level: Vec<Node>, part: Part<'_>, default_prim: Option<&str>) -> Result<Node, Problem> {
    top_level.retain(|node| node.is_active() && node.is_concrete());
    let wanted = part.name().or(default_prim).map(|name| format!("/{}", name.trim_start_matches('/')));
    let paths = || top_level.iter().map(|node| node.path.as_str());
    let index = match wanted {
        Some(wanted) => paths().position(|path| path == wanted).ok_or_else(|| {
            Problem::new(
                Code::UnknownName,
                format!("it has no top-level prim {wanted}{}", did_you_mean(&wanted, paths())),
            )
        })?,
        None if top_level.len() == 1 => 0,
        None => {
            return Err(Problem::new(
                Code::Missing,
                "it has no `defaultPrim`; give it one, or name a top-level prim as FILE#Prim",
            ));
        }
    };
    Ok(top_level.swap_remove(index))
}

struct Walk<'a> {
    scene: &'a mut Scene,
    warnings: &'a mut Warnings,
    tree: Tree,
    library: &'a Library,
    root_layer: Rc<Layer>,
    file: Arc<str>,
    /// The `over`s and classes passed by, with their parents.
    undefined: Vec<(Node, Option<PrimId>)>,
    uncounted_root: Option<Node>,
}

impl Walk<'_> {
    fn visit(
        &mut self,
        node: Node,
        parent: Option<PrimId>,
        outer_clips: &[Rc<ClipSet>],
        with_undefined: bool,
    ) -> Result<(), Diagnostic> {
        if !node.is_active() {
            if !node.is_instance_proxy() {
                self.scene.inactive_paths.insert(node.path);
            }
            return Ok(());
        }
        if !with_undefined && !node.is_concrete() {
            self.undefined.push((node, parent));
            return Ok(());
        }
        self.check_size()?;
        if node.has_ignored_children() {
            self.warnings.add(Code::Ignored, &node.path, "it is an instance, so what is authored on prims inside it is ignored; set `instanceable = false` to use that");
        }
        let mut clips = clips::authored_on(&node, self.library, self.warnings);
        clips.extend_from_slice(outer_clips);
        let prim = Prim { defined: !with_undefined, ..self.resolve(&node, parent, &clips)? };
        let id = self.scene.push(prim);
        let children = self.tree.children(&node).map_err(|problem| problem.in_file(&self.file))?;
        children.into_iter().try_for_each(|child| self.visit(child, Some(id), &clips, with_undefined))
    }

    fn resolve(
        &mut self,
        node: &Node,
        parent: Option<PrimId>,
        clips: &[Rc<ClipSet>],
    ) -> Result<Prim, Diagnostic> {
        let mut prim =
            Prim::new(node.path.clone(), stage::type_name(node, &self.root_layer), parent, &self.file);
        prim.instance_proxy = node.is_instance_proxy();
        prim.api_schemas = opinions::api_schemas(&node.sites);
        let overriding = self.overriding_specs(node, &prim)?;
        let opinions = Opinions::gather(&overriding, &node.sites);
        prim.properties = opinions.properties();
        if prim.type_name == "PointInstancer" {
            opinions::add_inactive_ids(&mut prim.properties, &node.sites);
        }
        for (name, what) in opinions.unsupported() {
            self.warnings.add(
                Code::Unsupported,
                &prim.path,
                format!("`{name}` holds {what}, which is left out; bake it into plain values"),
            );
        }

        let op_opinion = |name: &str| {
            let opinions = opinions.on(name);
            let from_clips = clips.iter().find_map(|set| set.animation(node, name, opinions));
            OpOpinion {
                default: opinions::default_value(opinions),
                animation: from_clips.or_else(|| opinions::animation(opinions)),
            }
        };
        prim.ops = op_stack::decode(&prim, op_opinion, self.warnings)?;
        prim.ops.overridden = overriding.iter().any(|spec| spec.name.starts_with("xformOp"));
        let is_idle_op = |spec: &&PropertySpec| {
            spec.name.starts_with(OP_PREFIX) && prim.ops.ops.iter().all(|op| op.name != spec.name)
        };
        if let Some(spec) = overriding.iter().find(is_idle_op) {
            return Err(prim.diagnostic(
                Code::Ignored,
                format!("the override of `{}` has no effect, as `xformOpOrder` does not list it", spec.name),
            ));
        }
        stage::warn_of_other_axes(self.scene, node, &prim, self.warnings);
        stage::warn_of_unportable_layers(node, &self.root_layer, self.warnings);
        Ok(prim)
    }

    fn overriding_specs(&mut self, node: &Node, prim: &Prim) -> Result<Vec<PropertySpec>, Diagnostic> {
        let options = &self.library.options;
        let mut specs = Vec::new();
        for change in options.overrides.iter().filter(|change| change.prim == node.path) {
            let authored = node.sites.iter().find_map(|site| site.spec().property(&change.attribute));
            // The simulation checks the names in its own namespace, most of which have defaults.
            if authored.is_none() && !change.attribute.starts_with("perilune:") {
                let names =
                    node.sites.iter().flat_map(|site| &site.spec().properties).map(|spec| &*spec.name);
                let hint = did_you_mean(&change.attribute, names);
                self.warnings.add(
                    Code::UnknownName,
                    &prim.path,
                    format!("the override adds `{}`, which the prim does not have{hint}", change.attribute),
                );
            }
            specs.push(overrides::spec(change, authored, options).map_err(|message| prim.error(message))?);
        }
        Ok(specs)
    }

    /// Refuses too many prims. Once arcs are seen to multiply them, it counts ahead.
    fn check_size(&mut self) -> Result<(), Diagnostic> {
        let mut count = self.scene.prims.len() + 1;
        if count > 1_000 + 4 * self.library.spec_count.get()
            && let Some(root) = self.uncounted_root.take()
        {
            count = self
                .tree
                .count_below(&root, &mut HashMap::new())
                .map_err(|problem| problem.in_file(&self.file))?;
        }
        if count > limits::PRIMS {
            let message = format!(
                "it has more prims than the limit of {}; scatter copies with a `PointInstancer`",
                limits::PRIMS
            );
            return Err(Problem::new(Code::Limit, message).in_file(&self.file));
        }
        Ok(())
    }

    /// Prototypes are often kept under an `over`, so that only their instances are drawn.
    fn add_undefined_prototypes(&mut self) -> Result<(), Diagnostic> {
        let mut next = 0;
        while let Some(prim) = self.scene.prims.get(next) {
            next += 1;
            let prototypes = if prim.type_name == "PointInstancer" {
                prim.targets("prototypes").to_vec()
            } else {
                continue;
            };
            for prototype in prototypes {
                let holds_it = |(node, _): &(Node, _)| {
                    prototype
                        .strip_prefix(&node.path)
                        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
                };
                if self.scene.find(&prototype).is_none()
                    && let Some(index) = self.undefined.iter().position(holds_it)
                {
                    let (node, parent) = self.undefined.swap_remove(index);
                    self.visit(node, parent, &[], true)?;
                }
            }
        }
        Ok(())
    }
}
