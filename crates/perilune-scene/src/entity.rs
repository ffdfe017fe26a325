//! Small scenes of one top-level prim, for entities that are created while a mission runs.

use std::sync::Arc;

use perilune_frames::{Code, Diagnostic};

use crate::error::{Problem, untyped};
use crate::part::Part;
use crate::{Asset, Content, Geometry, LoadOptions, Material, Prim, Scene, SceneError, Shape};

impl Scene {
    /// Loads the asset that `reference` names, relative to `beside`. `PrimId(0)` is its root.
    ///
    /// Of a USD file this is the default prim, or the top-level prim named as `file.usda#Prim`.
    /// Of a glTF file it is the whole model, or one node or mesh as `file.glb#Wheel`.
    pub fn load_entity(reference: &str, beside: &Asset, options: &LoadOptions) -> Result<Self, SceneError> {
        Self::open_entity(reference, beside, options).map_err(untyped)
    }

    /// Loads an entity's asset as [`Scene::load_entity`] does, with an error that has a code.
    #[doc(hidden)]
    pub fn open_entity(reference: &str, beside: &Asset, options: &LoadOptions) -> Result<Self, Diagnostic> {
        let source = options
            .locate(reference, beside)
            .map_err(|reason| Problem::new(Code::Missing, reason).in_file(reference))?;
        let (source, name) = source.split_fragment();
        let part = name.as_deref().map_or(Part::Default, Part::Named);
        let options = LoadOptions { overrides: Vec::new(), ..options.clone() };
        Self::load_part(&source, Some(part), &options)
    }

    /// A scene of one shape in one linear colour.
    pub fn from_shape(shape: Shape, colour: [f32; 3]) -> Self {
        let (type_name, subsets) = match &shape {
            Shape::Mesh(mesh) => ("Mesh", mesh.subsets.len()),
            Shape::Cube { .. } => ("Cube", 1),
            Shape::Sphere { .. } => ("Sphere", 1),
            Shape::Cylinder { .. } => ("Cylinder", 1),
            Shape::Cone { .. } => ("Cone", 1),
            Shape::Capsule { .. } => ("Capsule", 1),
            Shape::Plane { .. } => ("Plane", 1),
        };
        let [red, green, blue] = colour;
        let material = Arc::new(Material { base_colour: [red, green, blue, 1.0], ..Material::default() });
        let mut prim = Prim::new(format!("/{type_name}"), type_name, None, &type_name.into());
        prim.content =
            Content::Geometry(Geometry { shape, materials: vec![material; subsets], double_sided: false });
        let mut scene = Self::empty(Asset::Bundled { bundle: &[], name: type_name.to_owned() });
        scene.push(prim);
        scene
    }
}
