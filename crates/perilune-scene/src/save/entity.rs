//! Defines a spawned entity: a reference, a model, or a shape spelt out.

use glam::{DAffine3, DVec3, Vec3};

use super::writer::{LayerWriter, tuple};
use crate::attributes::MODEL;
use crate::axes::StageAxes;
use crate::{Asset, Content, Mesh, Scene, Shape};

/// Whether the entity comes from a USD file.
pub(super) fn is_referenced(entity: &Scene) -> bool {
    let is_shape = matches!(entity.source, Asset::Bundled { bundle: [], .. });
    !is_shape && !entity.source.is_model()
}

pub(super) fn define(layer: &mut LayerWriter, path: &str, entity: &Scene, axes: StageAxes) {
    let Some(root) = entity.prims.first() else { return };
    let source =
        layer.asset_path(&entity.source, entity.part.as_deref().filter(|_| entity.source.is_model()));
    let prim = layer.prim(path);
    prim.defined_as = Some(if root.is_xformable() { &root.type_name } else { "Xform" }.to_owned());
    if is_referenced(entity) {
        prim.metadata.insert(format!("prepend references = {source}<{}>", root.path));
    } else if let Content::Geometry(geometry) = &root.content {
        prim.attributes = shape_attributes(&geometry.shape, axes);
        let colour = geometry.materials.first().map(|material| material.base_colour);
        prim.attributes.extend(colour.map(|[red, green, blue, _]| {
            format!("color3f[] primvars:displayColor = [{}]", tuple([red, green, blue]))
        }));
    } else {
        prim.attributes.push(format!("asset {MODEL} = {source}"));
    }
}

fn shape_attributes(shape: &Shape, axes: StageAxes) -> Vec<String> {
    let to_stage = |point: DVec3| axes.unconvert(DAffine3::from_translation(point)).translation;
    let length = |name: &str, length_m: f64| format!("double {name} = {:?}", length_m / axes.meters_per_unit);
    let axis_index = |axis: DVec3| to_stage(axis).abs().max_position();
    let axis_token = |axis: DVec3| format!("uniform token axis = \"{}\"", ["X", "Y", "Z"][axis_index(axis)]);
    match *shape {
        Shape::Mesh(ref mesh) => mesh_attributes(mesh, to_stage),
        Shape::Cube { size_m } => vec![length("size", size_m)],
        Shape::Sphere { radius_m } => vec![length("radius", radius_m)],
        Shape::Cylinder { radius_m, height_m, axis }
        | Shape::Cone { radius_m, height_m, axis }
        | Shape::Capsule { radius_m, height_m, axis } => {
            vec![length("radius", radius_m), length("height", height_m), axis_token(axis)]
        }
        Shape::Plane { width_m, length_m, axis, width_axis } => {
            // USD lays the width along X, or along Z on a plane that faces X.
            let is_turned = axis_index(width_axis) != if axis_index(axis) == 0 { 2 } else { 0 };
            let (width_m, length_m) = if is_turned { (length_m, width_m) } else { (width_m, length_m) };
            vec![length("width", width_m), length("length", length_m), axis_token(axis)]
        }
    }
}

fn mesh_attributes(mesh: &Mesh, to_stage: impl Fn(DVec3) -> DVec3) -> Vec<String> {
    let points: Vec<_> = mesh
        .positions
        .iter()
        .map(|&point| tuple(to_stage(Vec3::from(point).into()).as_vec3().to_array()))
        .collect();
    vec![
        format!("point3f[] points = [{}]", points.join(", ")),
        format!("int[] faceVertexCounts = {:?}", vec![3; mesh.indices.len() / 3]),
        format!("int[] faceVertexIndices = {:?}", mesh.indices),
        "uniform token subdivisionScheme = \"none\"".to_owned(),
    ]
}
