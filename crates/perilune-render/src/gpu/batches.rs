//! Every copy of every part in a frame, sorted so that like ones draw together.

use std::{ops::Range, sync::Arc};

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, UVec4, Vec3A, Vec4};
use perilune_frames::Pose;

use crate::{
    Frame, Lens, Model,
    measure::{Quantity, ROCK_INSTANCE},
    model::Part,
    picture::{FIRST_PRIM, ROCK},
};

/// One copy of a part, in the camera's space.
pub(super) struct Placed<'a> {
    pub part: &'a Part,
    pub indices: Range<u32>,
    pub placement: Affine3A,
    pub centre: Vec3A,
    pub radius_m: f32,
    pub in_view: bool,
    id: u32,
    is_caster: bool,
}

/// The rows of an affine transform.
pub(super) type Rows = [Vec4; 3];

pub(super) fn rows(transform: Affine3A) -> Rows {
    [0, 1, 2].map(|row| Mat4::from(transform).row(row))
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Instance {
    placement: Rows,
    colour: Vec4,
    emission_and_metallic: Vec4,
    roughness_cut_off_handedness_crinkle: Vec4,
    id: UVec4,
}

/// Marks a selected object's id; `frame.wgsl` has the same bit.
const HIGHLIGHTED: u32 = 1 << 31;

impl Placed<'_> {
    pub fn instance(&self) -> Instance {
        let finish = &self.part.finish;
        let handedness = self.placement.matrix3.determinant().signum();
        Instance {
            placement: rows(self.placement),
            colour: finish.colour,
            emission_and_metallic: finish.emission.extend(finish.metallic),
            roughness_cut_off_handedness_crinkle: Vec4::new(
                finish.roughness,
                finish.cut_off,
                handedness,
                finish.crinkle_m,
            ),
            id: UVec4::splat(self.id),
        }
    }

    /// Glass and the like let the Sun through.
    pub fn casts_shadow(&self) -> bool {
        let finish = &self.part.finish;
        self.is_caster && finish.colour.w >= if finish.cut_off < 0.0 { 0.5 } else { finish.cut_off }
    }

    fn batch(&self) -> (usize, usize, u32) {
        let textures = self.part.finish.textures.as_ref().map_or(0, |textures| Arc::as_ptr(textures).addr());
        (textures, Arc::as_ptr(&self.part.mesh).addr(), self.indices.start)
    }

    pub fn draws_with(&self, other: &Self) -> bool {
        self.batch() == other.batch()
    }
}

pub(super) fn place_all(frame: &Frame, quantity: Quantity) -> Vec<Placed<'_>> {
    let mut placed = Vec::new();
    for object in &frame.objects {
        let id = (object.id + FIRST_PRIM) | if object.highlighted { HIGHLIGHTED } else { 0 };
        place(&mut placed, &frame.lens, &object.model, object.placement, |_| id, true);
    }
    if let Some(view) = &frame.ground {
        for level in &view.ground.levels {
            let placement =
                Pose::from_translation(level.centre_m()).relative_to(view.camera).to_affine().as_affine3a();
            let id = |rock: &Affine3A| if quantity == Quantity::Instance { rock_id(rock) } else { ROCK };
            // The skyline that the CPU traces has the rocks in it.
            place(&mut placed, &frame.lens, &level.rocks, placement, id, quantity != Quantity::Unshaded);
        }
    }
    placed.sort_by_cached_key(Placed::batch);
    placed
}

/// A rock's size and turn are its own, and the same in every frame.
fn rock_id(rock: &Affine3A) -> u32 {
    let mixed = rock
        .matrix3
        .to_cols_array()
        .iter()
        .fold(0, |hash: u32, it| (hash ^ it.to_bits()).wrapping_mul(0x9e37_79b1).rotate_left(15));
    ROCK_INSTANCE | (mixed % ROCK_INSTANCE)
}

fn place<'a>(
    placed: &mut Vec<Placed<'a>>,
    lens: &Lens,
    model: &'a Model,
    placement: Affine3A,
    id: impl Fn(&Affine3A) -> u32,
    is_caster: bool,
) {
    let planes = lens.planes().map(|(normal, offset)| (normal.as_vec3a(), offset as f32));
    for part in &model.parts {
        placed.extend(part.copies.iter().filter_map(|&copy| {
            let placement = placement * copy;
            let centre = placement.transform_point3a(part.mesh.centre.into());
            let radius_m = placement.matrix3.abs().mul_vec3(part.mesh.half_size).length();
            let radius_px = radius_m / lens.pixel_m(centre.length().into()) as f32;
            let (_, indices) = part.ranges.iter().rfind(|(from_px, _)| radius_px >= *from_px)?;
            let in_view = planes.iter().all(|(normal, offset)| normal.dot(centre) + offset >= -radius_m);
            (radius_m > 0.0 && radius_m.is_finite()).then(|| Placed {
                part,
                indices: indices.clone(),
                placement,
                centre,
                radius_m,
                in_view,
                id: id(&copy),
                is_caster,
            })
        }));
    }
}
