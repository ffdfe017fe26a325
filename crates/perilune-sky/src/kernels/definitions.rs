//! Follows a frame's definition through the text kernels.

use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3};
use perilune_frames::Setting;

use super::{
    built_in_frames::{self, EARTH_ORIENTATION, OFFSET_CLASS, PCK_CLASS, inertial_axes},
    dynamic_frames::dynamic_frame,
    frames::{Base, Frame, unknown_frame},
    iau::RotationModel,
    keywords::{Keywords, turns},
    pool::Pool,
    segment::Segments,
};

const DEEPEST_CHAIN: usize = 32;
/// A dynamic frame names up to three others and evaluates each three times, so few may rest on one another.
const DYNAMIC_DEPTH: usize = 8;
const INERTIAL_CLASS: i32 = 1;
const DYNAMIC_CLASS: i32 = 5;

pub(super) struct Definitions<'a> {
    pub pool: &'a Pool,
    pub orientations: &'a Segments,
}

impl Definitions<'_> {
    pub(super) fn id_of(&self, name: &str) -> Option<i32> {
        let name = name.to_uppercase();
        built_in_frames::id_of(&name).or_else(|| self.pool.integer(&format!("FRAME_{name}")))
    }

    /// The frame of this name, or of this id if it is a number.
    pub(super) fn named(&self, name: &str) -> Result<Frame, String> {
        self.named_at(name, 0)
    }

    pub(super) fn frame(&self, id: i32) -> Result<Frame, String> {
        self.frame_at(id, 0)
    }

    /// The frame of a PCK class id. Binary data has priority over a text model.
    pub(super) fn spinning(&self, class: i32) -> Result<Frame, String> {
        if self.orientations.contains_key(&class) {
            return Ok(Frame::new(Base::Binary { class }));
        }
        let model = match class {
            EARTH_ORIENTATION => Err("frame ITRF93 needs a binary PCK of the Earth".into()),
            _ => RotationModel::from_pool(self.pool, class),
        };
        let model = model.map_err(|why| format!("{why}; add one with {}", Setting::Kernels))?;
        Ok(Frame::new(Base::Model(Arc::new(model))))
    }

    fn named_at(&self, name: &str, depth: usize) -> Result<Frame, String> {
        self.frame_at(
            self.id_of(name).or_else(|| name.parse().ok()).ok_or_else(|| unknown_frame(name))?,
            depth,
        )
    }

    fn frame_at(&self, id: i32, depth: usize) -> Result<Frame, String> {
        if let Some(inertial) = inertial_axes(id) {
            return Ok(Frame::inertial(inertial));
        }
        if depth > DEEPEST_CHAIN {
            return Err(format!("frame {id} is defined in terms of itself"));
        }
        let keywords = Keywords::of_frame(self.pool, "FRAME", id, id);
        let class = built_in_frames::class_of(id)
            .or_else(|| keywords.integer("CLASS").zip(keywords.integer("CLASS_ID")));
        match class.ok_or_else(|| unknown_frame(id))? {
            (INERTIAL_CLASS, class_id) => {
                inertial_axes(class_id).map(Frame::inertial).ok_or_else(|| unknown_frame(class_id))
            }
            (PCK_CLASS, class_id) => self.spinning(class_id),
            (OFFSET_CLASS, class_id) => {
                let keywords = Keywords::of_frame(self.pool, "TKFRAME", id, class_id);
                let parent = self.named_at(&keywords.required("RELATIVE", Keywords::text)?, depth + 1)?;
                Ok(parent.turned(fixed_offset(&keywords)?))
            }
            (DYNAMIC_CLASS, _) => {
                dynamic_frame(&keywords, &|name| self.named_at(name, depth + DYNAMIC_DEPTH))
            }
            (class, _) => Err(format!(
                "frame {id} is of class {class}, and attitude (CK) and switch frames are not supported"
            )),
        }
    }
}

/// The rotation from a class 4 frame's axes to its parent's.
fn fixed_offset(keywords: &Keywords<'_>) -> Result<DQuat, String> {
    let turn = match keywords.text("SPEC").as_deref() {
        Some("ANGLES") => keywords.unit_rad("UNITS").zip(keywords.axes()).and_then(|(unit_rad, axes)| {
            Some(turns(axes, DVec3::from_array(keywords.numbers("ANGLES").try_into().ok()?) * unit_rad))
        }),
        Some("MATRIX") => {
            keywords.numbers("MATRIX").try_into().ok().and_then(|columns| from_matrix(&columns))
        }
        Some("QUATERNION") => {
            keywords.numbers("Q").try_into().ok().map(|[w, x, y, z]: [f64; 4]| DQuat::from_xyzw(x, y, z, w))
        }
        _ => None,
    };
    let turn = turn.filter(|turn| (turn.length() - 1.0).abs() < 1e-3).map(DQuat::normalize);
    turn.ok_or_else(|| {
        format!("{} and its ANGLES, MATRIX or Q do not give a rotation", keywords.variable("SPEC"))
    })
}

fn from_matrix(columns: &[f64; 9]) -> Option<DQuat> {
    let matrix = DMat3::from_cols_array(columns);
    let rigid =
        matrix.determinant() > 0.0 && (matrix * matrix.transpose()).abs_diff_eq(DMat3::IDENTITY, 1e-3);
    rigid.then(|| DQuat::from_mat3(&matrix))
}
