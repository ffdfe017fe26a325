//! A glTF mesh, with one subset for each of its primitives.

use std::sync::Arc;

use glam::Vec3;
use gltf::mesh::Mode;
use gltf::{Accessor, Primitive, Semantic};

use super::accessor;
use super::material::{MaterialReader, uv_set};
use super::resources::Resources;
use crate::error::Problem;
use crate::{Content, Geometry, Mesh, Shape, Subset};

pub(super) fn is_surface(primitive: &Primitive<'_>) -> bool {
    matches!(primitive.mode(), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)
}

pub(super) fn has_positions(primitive: &Primitive<'_>) -> bool {
    stored(primitive, &Semantic::Positions).is_some()
}

/// An attribute's accessor, unless it has no data. That is all zeros, which an extension is to fill.
fn stored<'a>(primitive: &Primitive<'a>, name: &Semantic) -> Option<Accessor<'a>> {
    primitive.get(name).filter(|accessor| accessor.view().is_some() || accessor.sparse().is_some())
}

pub(super) fn read(
    source: &gltf::Mesh<'_>,
    resources: &Resources<'_>,
    materials: &mut MaterialReader,
) -> Result<Content, Problem> {
    let (mut mesh, mut used) = (Mesh::default(), Vec::new());
    for primitive in source.primitives().filter(|primitive| is_surface(primitive) && has_positions(primitive))
    {
        let part = read_primitive(&primitive, resources)?;
        if !part.indices.is_empty() {
            let (material, start) = (materials.get(&primitive.material()), mesh.indices.len());
            append(&mut mesh, part);
            mesh.subsets.push(Subset { name: material.name.clone(), indices: start..mesh.indices.len() });
            used.push(material);
        }
    }
    Ok(match used.is_empty() {
        true => Content::None,
        false => Content::Geometry(Geometry {
            shape: Shape::Mesh(Arc::new(mesh)),
            materials: used,
            double_sided: false,
        }),
    })
}

fn read_primitive(primitive: &Primitive<'_>, resources: &Resources<'_>) -> Result<Mesh, Problem> {
    let mut mesh = Mesh {
        positions: attribute(primitive, &Semantic::Positions, resources)?,
        normals: attribute(primitive, &Semantic::Normals, resources)?,
        uvs: attribute(primitive, &Semantic::TexCoords(uv_set(&primitive.material())), resources)?,
        colours: attribute(primitive, &Semantic::Colors(0), resources)?,
        ..Mesh::default()
    };
    let count = mesh.positions.len();
    if [mesh.normals.len(), mesh.uvs.len(), mesh.colours.len()]
        .iter()
        .any(|length| ![0, count].contains(length))
    {
        return Err("its attributes differ in length".into());
    }
    if !mesh.positions.as_flattened().iter().all(|number| number.is_finite()) {
        return Err("a position is not finite".into());
    }
    let order = match primitive.indices() {
        Some(indices) => accessor::read(&indices, resources, |[index, ..]| index as u32)?,
        None => (0..count as u32).collect(),
    };
    if order.iter().any(|&index| index as usize >= count) {
        return Err("an index names a vertex that it does not have".into());
    }
    mesh.indices = triangles(order, primitive.mode());

    if mesh.normals.is_empty() {
        return Ok(faceted(&mesh));
    }
    drop_unused_vertices(&mut mesh);
    mesh.normals.iter_mut().for_each(|normal| *normal = Vec3::from(*normal).normalize_or(Vec3::Y).into());
    Ok(mesh)
}

fn attribute<const N: usize>(
    primitive: &Primitive<'_>,
    name: &Semantic,
    resources: &Resources<'_>,
) -> Result<Vec<[f32; N]>, Problem> {
    let narrow = |components: [f64; 4]| std::array::from_fn(|index| components[index] as f32);
    stored(primitive, name).map_or(Ok(Vec::new()), |source| accessor::read(&source, resources, narrow))
}

fn triangles(mut order: Vec<u32>, mode: Mode) -> Vec<u32> {
    let threes = order.array_windows();
    match mode {
        Mode::TriangleStrip => threes
            .enumerate()
            .flat_map(|(step, &[a, b, c])| if step % 2 == 0 { [a, b, c] } else { [a, c, b] })
            .collect(),
        Mode::TriangleFan => threes.flat_map(|&[_, b, c]| [b, c, order[0]]).collect(),
        _ => {
            order.truncate(order.len() / 3 * 3);
            order
        }
    }
}

/// The values at `indices`; none of an attribute that the mesh lacks.
fn pick<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
    indices.iter().filter_map(|&index| values.get(index as usize).copied()).collect()
}

/// Primitives may share one list of vertices. Those of the others would swell a mesh and its collider.
fn drop_unused_vertices(mesh: &mut Mesh) {
    let mut is_used = vec![false; mesh.positions.len()];
    for &index in &mesh.indices {
        is_used[index as usize] = true;
    }
    if !is_used.contains(&false) {
        return;
    }
    let kept: Vec<u32> = (0..is_used.len() as u32).filter(|&vertex| is_used[vertex as usize]).collect();
    for index in &mut mesh.indices {
        *index = kept.partition_point(|&vertex| vertex < *index) as u32;
    }
    mesh.positions = pick(&mesh.positions, &kept);
    mesh.normals = pick(&mesh.normals, &kept);
    mesh.uvs = pick(&mesh.uvs, &kept);
    mesh.colours = pick(&mesh.colours, &kept);
}

/// glTF shades a mesh with no normals flat, so no two triangles can share a vertex.
fn faceted(mesh: &Mesh) -> Mesh {
    let positions = pick(&mesh.positions, &mesh.indices);
    let normals = positions.as_chunks::<3>().0.iter().flat_map(|corners| {
        let [a, b, c] = corners.map(Vec3::from);
        [(b - a).cross(c - a).normalize_or(Vec3::Y).to_array(); 3]
    });
    Mesh {
        normals: normals.collect(),
        uvs: pick(&mesh.uvs, &mesh.indices),
        colours: pick(&mesh.colours, &mesh.indices),
        indices: (0..positions.len() as u32).collect(),
        subsets: Vec::new(),
        positions,
    }
}

fn append(mesh: &mut Mesh, part: Mesh) {
    /// An attribute that only some primitives have is filled in for the others.
    fn join<T: Copy>(values: &mut Vec<T>, more: &[T], before: usize, after: usize, filler: T) {
        if !(values.is_empty() && more.is_empty()) {
            values.resize(before, filler);
            values.extend_from_slice(more);
            values.resize(after, filler);
        }
    }
    let before = mesh.positions.len();
    if before == 0 {
        *mesh = part;
        return;
    }
    let after = before + part.positions.len();
    mesh.positions.extend(part.positions);
    mesh.normals.extend(part.normals);
    join(&mut mesh.uvs, &part.uvs, before, after, [0.0; 2]);
    join(&mut mesh.colours, &part.colours, before, after, [1.0; 4]);
    mesh.indices.extend(part.indices.iter().map(|index| index + before as u32));
}
