//! glTF and GLB files, brought in as ordinary prims beneath an import root.

mod accessor;
mod document;
mod extensions;
mod file;
mod material;
mod mesh;
mod node;
mod resources;

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DVec3};
use perilune_frames::{Code, Diagnostic};

use self::file::Model;
use crate::attributes::{ENTITY, HANDEDNESS, MODEL, SPAWN};
use crate::error::{Problem, Warnings};
use crate::prim::Property;
use crate::value::Value;
use crate::xform::OpStack;
use crate::{Content, LoadOptions, Prim, PrimId, Scene, limits};

/// The name of the prim that every import sits under.
const IMPORT_ROOT: &str = "Model";

/// Imports the model of every prim that names one. Each file is read once.
pub(crate) fn import_all(
    scene: &mut Scene,
    options: &LoadOptions,
    warnings: &mut Warnings,
) -> Result<(), Diagnostic> {
    let mut models = HashMap::new();
    for id in scene.ids() {
        let prim = scene.prim(id);
        let Some(named) = prim.asset(MODEL)? else { continue };
        let mirror_x = match prim.text(HANDEDNESS)?.map(str::to_lowercase).as_deref() {
            None | Some("right") => 1.0,
            Some("left") => -1.0,
            Some(other) => {
                return Err(prim.diagnostic(
                    Code::InvalidValue,
                    format!("`{HANDEDNESS}` is \"{other}\"; it must be \"right\" or \"left\""),
                ));
            }
        };
        let (file, part) = named.split_fragment();
        let in_model =
            |scene: &Scene, problem: Problem| scene.prim(id).diagnostic(problem.code, problem.within(&file));
        let model = match models.entry(file.clone()) {
            Entry::Occupied(read) => read.into_mut(),
            Entry::Vacant(slot) => slot.insert(
                Model::read(&file, options, scene, warnings).map_err(|problem| in_model(scene, problem))?,
            ),
        };
        import(scene, id, model, part.as_deref(), mirror_x).map_err(|problem| in_model(scene, problem))?;
    }
    Ok(())
}

/// Makes `scene.source`, a model, the scene's one top-level prim.
pub(crate) fn add_as_root(
    scene: &mut Scene,
    part: Option<&str>,
    options: &LoadOptions,
    warnings: &mut Warnings,
) -> Result<(), Diagnostic> {
    let source = scene.source.clone();
    let in_model = |problem: Problem| problem.in_file(&source);
    if let Some(change) = options.overrides.first() {
        return Err(in_model(Problem::new(
            Code::Unsupported,
            format!("the override `{change}` needs a USD scene"),
        )));
    }
    let model = Model::read(&source, options, scene, warnings).map_err(in_model)?;
    let path = format!("/{}", prim_name(&source.name().file_stem().unwrap_or_default().to_string_lossy()));
    scene.default_prim = Some(path.clone());
    let holder = scene.push(Prim::new(path, "Xform", None, &source.to_string().into()));
    import(scene, holder, &model, part, 1.0).map_err(in_model)
}

fn import(
    scene: &mut Scene,
    holder: PrimId,
    model: &Model,
    part: Option<&str>,
    mirror_x: f64,
) -> Result<(), Problem> {
    let mut importer =
        Importer { scene, model, next_suffix_by_path: HashMap::new(), imported_nodes: HashSet::new() };
    let root = importer.add(
        holder,
        IMPORT_ROOT,
        DAffine3::from_scale(DVec3::new(mirror_x, 1.0, 1.0)),
        Content::None,
    )?;
    let Some(name) = part else {
        return model.roots.iter().try_for_each(|&node| importer.add_node(root, node, None, 0));
    };
    if let Some((node, transform)) = model.node_called(name) {
        // The part comes to the origin, turned and sized as it is in the whole model.
        return importer.add_node(root, node, Some(DAffine3::from_mat3(transform.matrix3)), 0);
    }
    importer.add(root, name, DAffine3::IDENTITY, model.mesh_called(name)?).map(drop)
}

struct Importer<'a> {
    scene: &'a mut Scene,
    model: &'a Model,
    next_suffix_by_path: HashMap<String, usize>,
    imported_nodes: HashSet<usize>,
}

impl Importer<'_> {
    fn add_node(
        &mut self,
        parent: PrimId,
        index: usize,
        transform: Option<DAffine3>,
        depth: usize,
    ) -> Result<(), Problem> {
        let node = &self.model.nodes[index];
        if !self.imported_nodes.insert(index) {
            return Err(format!("the node `{}` has two parents, or is its own ancestor", node.name).into());
        }
        if depth >= limits::NESTING {
            return Err(Problem::new(
                Code::Limit,
                format!("its nodes nest deeper than the limit of {}", limits::NESTING),
            ));
        }
        let mut contents = node.contents.iter().cloned();
        let id = self.add(
            parent,
            &node.name,
            transform.unwrap_or(node.transform),
            contents.next().unwrap_or_default(),
        )?;
        let marks = [(ENTITY, &node.entity), (SPAWN, &node.spawn)];
        self.scene.prims[id.0].properties = marks
            .into_iter()
            .filter_map(|(name, text)| Some(Property::plain(name, "string", Value::Text(text.clone()?))))
            .collect();
        for content in contents {
            self.add(id, type_name(&content), DAffine3::IDENTITY, content)?;
        }
        node.children.iter().try_for_each(|&child| self.add_node(id, child, None, depth + 1))
    }

    /// Adds a prim. glTF is Y-up and in metres, so `transform` is already converted.
    fn add(
        &mut self,
        parent: PrimId,
        name: &str,
        transform: DAffine3,
        content: Content,
    ) -> Result<PrimId, Problem> {
        if self.scene.prims.len() >= limits::PRIMS {
            return Err(Problem::new(
                Code::Limit,
                format!("it takes the scene past the limit of {} prims", limits::PRIMS),
            ));
        }
        let holder = self.scene.prim(parent);
        let wanted = format!("{}/{}", holder.path, prim_name(name));
        let mut path = wanted.clone();
        while self.scene.find(&path).is_some() {
            let suffix = self.next_suffix_by_path.entry(wanted.clone()).or_default();
            *suffix += 1;
            path = format!("{wanted}_{suffix}");
        }
        let mut prim = Prim::new(path, type_name(&content), Some(parent), &holder.file);
        (prim.visible, prim.defined, prim.imported) = (holder.visible, holder.defined, true);
        prim.ops = OpStack::fixed(self.scene.axes().unconvert(transform));
        prim.content = content;
        Ok(self.scene.push(prim))
    }
}

fn type_name(content: &Content) -> &'static str {
    match content {
        Content::Geometry(_) => "Mesh",
        Content::Camera(_) => "Camera",
        Content::Light(crate::Light { kind: crate::LightKind::Distant { .. }, .. }) => "DistantLight",
        Content::Light(_) => "SphereLight",
        Content::None | Content::Instancer(_) => "Xform",
    }
}

/// `name` with `_` for whatever a prim's name cannot hold.
fn prim_name(name: &str) -> String {
    let letters = name.chars().map(|letter| if letter.is_alphanumeric() { letter } else { '_' });
    let lead = name.chars().next().is_none_or(char::is_numeric).then_some('_');
    lead.into_iter().chain(letters).collect()
}
