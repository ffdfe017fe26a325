//! Values that vary over a mesh.

use crate::{Prim, PrimId, Scene, SceneError};

pub(super) const DISPLAY_COLOUR: &str = "primvars:displayColor";
const DISPLAY_OPACITY: &str = "primvars:displayOpacity";

/// One corner of one face, by its number in each of the ways that a primvar may count.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub face: usize,
    pub point: usize,
    pub face_vertex: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Interpolation {
    Constant,
    PerFace,
    PerPoint,
    PerFaceVertex,
}

impl Interpolation {
    fn index(self, corner: Corner) -> usize {
        match self {
            Self::Constant => 0,
            Self::PerFace => corner.face,
            Self::PerPoint => corner.point,
            Self::PerFaceVertex => corner.face_vertex,
        }
    }
}

pub(super) struct Primvar<'a, const N: usize> {
    values: &'a [[f64; N]],
    indices: Option<&'a [[f64; 1]]>,
    pub interpolation: Interpolation,
}

impl<'a, const N: usize> Primvar<'a, N> {
    /// The primvar `name`, if it has values of this width.
    pub fn read(prim: &'a Prim, name: &str) -> Option<Self> {
        let values = prim.array(name).ok()?.filter(|values| !values.is_empty())?;
        let interpolation = match prim.property(name)?.qualifier.as_deref() {
            Some("uniform") => Interpolation::PerFace,
            Some("vertex" | "varying") => Interpolation::PerPoint,
            Some("faceVarying") => Interpolation::PerFaceVertex,
            None if name == "normals" => Interpolation::PerPoint,
            _ => Interpolation::Constant,
        };
        let indices = prim.array(&format!("{name}:indices")).ok()?.filter(|indices| !indices.is_empty());
        Some(Self { values, indices, interpolation })
    }

    /// Whether it has a finite value for every corner up to `last`.
    pub fn covers(&self, last: Corner) -> bool {
        let in_range = |&[index]: &[f64; 1]| (0.0..self.values.len() as f64).contains(&index);
        self.interpolation.index(last) < self.indices.map_or(self.values.len(), <[_]>::len)
            && self.indices.unwrap_or_default().iter().all(in_range)
            && self.values.as_flattened().iter().all(|number| number.is_finite())
    }

    pub fn at(&self, corner: Corner) -> Option<[f64; N]> {
        let index = self.interpolation.index(corner);
        let index =
            self.indices.map_or(Some(index), |indices| indices.get(index).map(|&[index]| index as usize))?;
        self.values.get(index).copied()
    }
}

/// The first display colour and opacity of a prim, or of its nearest ancestor that has one.
pub(super) fn display_colour(scene: &Scene, id: PrimId) -> Result<Option<[f32; 4]>, SceneError> {
    let nearest = |name| scene.ancestry(id).find_map(|id| scene.prim(id).value(name).map(|_| scene.prim(id)));
    let colour = nearest(DISPLAY_COLOUR)
        .map(|prim| prim.array::<3>(DISPLAY_COLOUR))
        .transpose()?
        .flatten()
        .and_then(<[_]>::first);
    let opacity = nearest(DISPLAY_OPACITY)
        .map(|prim| prim.array::<1>(DISPLAY_OPACITY))
        .transpose()?
        .flatten()
        .and_then(<[_]>::first);
    if colour.is_none() && opacity.is_none() {
        return Ok(None);
    }
    let ([red, green, blue], [opacity]) =
        (colour.copied().unwrap_or([0.18; 3]), opacity.copied().unwrap_or([1.0]));
    Ok(Some([red, green, blue, opacity].map(|number| number as f32))
        .filter(|colour| colour.iter().all(|number| number.is_finite())))
}
