//! The polygons of a `UsdGeomMesh`.

use glam::DVec3;

use super::polygon::area_normal;
use super::primvar::{Corner, Primvar};
use crate::axes::StageAxes;
use crate::{Prim, SceneError};

/// A mesh's polygons, checked, in converted axes.
pub(super) struct Faces {
    pub points: Vec<DVec3>,
    point_by_face_vertex: Vec<usize>,
    /// Where each face starts in `point_by_face_vertex`, and where the last ends.
    starts: Vec<usize>,
    is_left_handed: bool,
}

impl Faces {
    pub fn read(prim: &Prim, axes: StageAxes, faults: &mut Vec<String>) -> Result<Option<Self>, SceneError> {
        let points: Vec<_> =
            prim.array("points")?.unwrap_or_default().iter().map(|&point| axes.point(point.into())).collect();
        if !points.iter().all(|point| point.as_vec3().is_finite()) {
            return Err(prim.error("`points` holds a value that is not finite; repair the mesh"));
        }
        let counts = prim.array::<1>("faceVertexCounts")?.unwrap_or_default().as_flattened();
        let indices = prim.array::<1>("faceVertexIndices")?.unwrap_or_default().as_flattened();
        let fault = if counts.iter().any(|&count| count < 0.0)
            || counts.iter().sum::<f64>() != indices.len() as f64
        {
            "`faceVertexCounts` does not add up to the length of `faceVertexIndices`"
        } else if indices.iter().any(|index| !(0.0..points.len() as f64).contains(index)) {
            "`faceVertexIndices` names a point that it does not have"
        } else {
            let ends = counts.iter().scan(0, |end, &count| {
                *end += count as usize;
                Some(*end)
            });
            return Ok(Some(Self {
                points,
                point_by_face_vertex: indices.iter().map(|&index| index as usize).collect(),
                starts: [0].into_iter().chain(ends).collect(),
                is_left_handed: prim.text("orientation")? == Some("leftHanded"),
            }));
        };
        faults.push(format!("the mesh is left out: {fault}"));
        Ok(None)
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// A face's corners, counter-clockwise.
    pub fn corners(&self, face: usize) -> impl Iterator<Item = Corner> {
        let (start, end) = (self.starts[face], self.starts[face + 1]);
        (start..end).map(move |step| {
            let face_vertex = if self.is_left_handed && step > start { start + end - step } else { step };
            Corner { face, point: self.point_by_face_vertex[face_vertex], face_vertex }
        })
    }

    pub fn primvar<'a, const N: usize>(
        &self,
        prim: &'a Prim,
        name: &str,
        faults: &mut Vec<String>,
    ) -> Option<Primvar<'a, N>> {
        let primvar = Primvar::read(prim, name)?;
        let point = *self.point_by_face_vertex.iter().max()?;
        if !primvar.covers(Corner {
            face: self.count() - 1,
            point,
            face_vertex: self.point_by_face_vertex.len() - 1,
        }) {
            faults
                .push(format!("`{name}` is left out: it has too few finite values for its `interpolation`"));
            return None;
        }
        Some(primvar)
    }

    /// For each point, the sum of the normals of the faces around it.
    pub fn smooth_normals(&self) -> Vec<DVec3> {
        let mut sums = vec![DVec3::ZERO; self.points.len()];
        let mut positions = Vec::new();
        for face in 0..self.count() {
            positions.clear();
            positions.extend(self.corners(face).map(|corner| self.points[corner.point]));
            let normal = area_normal(&positions);
            self.corners(face).for_each(|corner| sums[corner.point] += normal);
        }
        sums
    }
}
