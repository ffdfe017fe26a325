//! What a prim looks like, in the form that the GPU takes.

mod cache;
mod shapes;
mod texture;

use std::{ops::Range, sync::Arc};

use bytemuck::{Pod, Zeroable};
pub use cache::ModelCache;
use glam::{Affine3A, DVec3, Vec3, Vec4};
pub(crate) use texture::{Mipmaps, Textures};

/// The meshes, materials and copies of one prim.
pub struct Model {
    pub(crate) parts: Vec<Part>,
}

impl Model {
    /// The corners of a box around each copy of each part, in the model's axes.
    pub fn corners(&self) -> impl Iterator<Item = DVec3> {
        let copies =
            self.parts.iter().flat_map(|part| part.copies.iter().map(move |copy| (&part.mesh, copy)));
        copies.flat_map(|(mesh, copy)| {
            let side =
                |corner: u8| Vec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 }));
            (0..8).map(move |corner| {
                copy.transform_point3(mesh.centre + mesh.half_size * side(corner)).as_dvec3()
            })
        })
    }

    /// How many lengths of `direction` a ray from `origin` runs before it meets the model, in the model's axes.
    pub fn hit(&self, origin: DVec3, direction: DVec3) -> Option<f64> {
        let copies = self
            .parts
            .iter()
            .flat_map(|part| part.copies.iter().map(move |copy| (part, copy.as_daffine3().inverse())));
        let hits = copies.filter_map(|(part, into_mesh)| {
            let (_, range) = part.ranges.last()?;
            part.mesh.hit(
                range.clone(),
                into_mesh.transform_point3(origin),
                into_mesh.transform_vector3(direction),
            )
        });
        hits.reduce(f64::min)
    }
}

/// Triangles of one material, drawn once for each copy.
pub(crate) struct Part {
    pub mesh: Arc<Mesh>,
    /// Runs of the mesh's indices, coarsest first, each with the apparent radius in pixels from which it is used.
    pub ranges: Vec<(f32, Range<u32>)>,
    pub finish: Finish,
    pub copies: Arc<[Affine3A]>,
}

#[derive(Clone)]
pub(crate) struct Finish {
    pub colour: Vec4,
    pub emission: Vec3,
    pub metallic: f32,
    pub roughness: f32,
    /// The opacity below which the surface is cut away, or -1 to blend.
    pub cut_off: f32,
    /// The spacing of foil-like creases, or 0 for none.
    pub crinkle_m: f32,
    pub textures: Option<Arc<Textures>>,
}

impl Default for Finish {
    fn default() -> Self {
        Self {
            colour: Vec4::ONE,
            emission: Vec3::ZERO,
            metallic: 0.0,
            roughness: 1.0,
            cut_off: 0.0,
            crinkle_m: 0.0,
            textures: None,
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: [f32; 2],
    pub colour: [f32; 4],
}

impl Vertex {
    pub fn new(position: Vec3, normal: Vec3) -> Self {
        Self { position, normal, uv: [0.0; 2], colour: [1.0; 4] }
    }
}

pub(crate) struct Mesh {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    /// The middle and half the size of the box around it.
    pub centre: Vec3,
    pub half_size: Vec3,
}

impl Mesh {
    pub fn new(vertices: Vec<Vertex>, indices: Vec<u32>) -> Self {
        let grow = |(low, high): (Vec3, Vec3), vertex: &Vertex| {
            (low.min(vertex.position), high.max(vertex.position))
        };
        let (low, high) = vertices.iter().fold((Vec3::MAX, Vec3::MIN), grow);
        Self { vertices, indices, centre: 0.5 * (low + high), half_size: 0.5 * (high - low) }
    }

    fn hit(&self, range: Range<u32>, origin: DVec3, direction: DVec3) -> Option<f64> {
        let miss = (self.centre.as_dvec3() - origin).reject_from(direction).length();
        let indices = self
            .indices
            .get(range.start as usize..range.end as usize)
            .filter(|_| miss <= self.half_size.length().into())?;
        let hits = indices.as_chunks().0.iter().filter_map(|corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| self.vertices[corner as usize].position.as_dvec3() - origin);
            let sides =
                DVec3::new(a.cross(b).dot(direction), b.cross(c).dot(direction), c.cross(a).dot(direction));
            let lengths = a.cross(b).dot(c) / sides.element_sum();
            ((sides.min_element() >= 0.0 || sides.max_element() <= 0.0) && lengths > 0.0).then_some(lengths)
        });
        hits.reduce(f64::min)
    }
}
