//! Triangle meshes, ready for a vertex buffer or a collider.

use std::ops::Range;

/// Indexed triangles, counter-clockwise seen from outside, in metres.
///
/// A transform with a negative determinant turns them inside out; whoever applies one flips them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// Vertex positions.
    pub positions: Vec<[f32; 3]>,
    /// A unit normal for each vertex.
    pub normals: Vec<[f32; 3]>,
    /// Texture coordinates for each vertex, with (0, 0) at an image's top left; or empty.
    pub uvs: Vec<[f32; 2]>,
    /// Linear RGBA for each vertex, to be multiplied by the material's base colour; or empty.
    pub colours: Vec<[f32; 4]>,
    /// Three vertex numbers for each triangle, all in range.
    pub indices: Vec<u32>,
    /// Runs of `indices` that share a material. There is at least one, and together they cover it.
    pub subsets: Vec<Subset>,
}

/// The triangles of a mesh that share a material.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Subset {
    /// The `GeomSubset`'s name; empty for faces that belong to none.
    pub name: String,
    /// The subset's part of [`Mesh::indices`].
    pub indices: Range<usize>,
}

impl Mesh {
    /// The vertex numbers of each triangle.
    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> + '_ {
        self.indices.as_chunks().0.iter().copied()
    }
}
