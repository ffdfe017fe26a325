//! SPICE's reference frames, evaluated: inertial ones, those that PCKs spin, dynamic ones, and fixed
//! offsets from any of them.

use std::{fmt, panic::RefUnwindSafe, sync::Arc};

use glam::{DQuat, DVec3};
use perilune_frames::{Motion, Pose, Setting};

use super::{
    built_in_frames::inertial_axes,
    coverage::Coverage,
    iau::RotationModel,
    segment::{Segment, Segments},
};
use crate::{Epoch, SkyError};

/// The data on which a frame's attitude can rest.
pub(super) trait Sources {
    /// The segments of the binary PCKs.
    fn orientations(&self) -> &Segments;

    /// One object's position and velocity from another, in ecliptic J2000 axes.
    fn state(&self, target: i32, centre: i32, epoch: Epoch) -> Result<(DVec3, DVec3), SkyError>;
}

/// A dynamic frame's attitude and spin in ecliptic J2000.
pub(super) type Law = dyn Fn(&dyn Sources, Epoch) -> Result<Motion, SkyError> + Send + Sync + RefUnwindSafe;

/// A frame whose chain of definitions has been followed to its end.
#[derive(Clone)]
pub(crate) struct Frame {
    base: Base,
    /// From this frame's axes to its base's.
    offset: DQuat,
}

impl fmt::Debug for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Frame").field("offset", &self.offset).finish_non_exhaustive()
    }
}

#[derive(Clone)]
pub(super) enum Base {
    Ecliptic,
    Binary { class: i32 },
    Model(Arc<RotationModel>),
    Dynamic(Arc<Law>),
}

impl Frame {
    pub(super) fn new(base: Base) -> Self {
        Self { base, offset: DQuat::IDENTITY }
    }

    pub(crate) fn inertial(to_ecliptic: DQuat) -> Self {
        Self { base: Base::Ecliptic, offset: to_ecliptic }
    }

    /// The frame that is fixed in this one, given the rotation from its axes to this one's.
    pub(super) fn turned(self, offset: DQuat) -> Self {
        Self { offset: self.offset * offset, ..self }
    }

    /// The class id of the binary PCK that spins it.
    pub(super) fn binary_class(&self) -> Option<i32> {
        if let Base::Binary { class } = self.base { Some(class) } else { None }
    }

    /// Its attitude and spin in ecliptic J2000.
    pub(super) fn axes(&self, sources: &dyn Sources, epoch: Epoch) -> Result<Motion, SkyError> {
        let offset = Motion::at_rest(Pose::from_rotation(self.offset));
        let (inertial, (angles, rates)) = match &self.base {
            Base::Ecliptic => return Ok(offset),
            Base::Dynamic(law) => return Ok(law(sources, epoch)? * offset),
            Base::Model(model) => (model.inertial, model.euler_angles(epoch.et_s())),
            Base::Binary { class } => {
                let segments = sources.orientations().get(class).map_or(&[][..], Vec::as_slice);
                binary_angles(segments, *class, epoch)?
            }
        };
        let node = inertial * DQuat::from_rotation_z(angles.x);
        let pole = node * DQuat::from_rotation_x(angles.y);
        Ok(Motion {
            pose: Pose::from_rotation(pole * DQuat::from_rotation_z(angles.z) * self.offset),
            velocity: DVec3::ZERO,
            angular_velocity: node * DVec3::new(rates.y, 0.0, rates.x) + pole * DVec3::new(0.0, 0.0, rates.z),
        })
    }
}

/// The axes of a binary PCK's inertial frame, and the 3-1-3 Euler angles from them with their rates.
fn binary_angles(
    segments: &[Segment],
    class: i32,
    epoch: Epoch,
) -> Result<(DQuat, (DVec3, DVec3)), SkyError> {
    let segment = segments.iter().rfind(|segment| segment.covers(epoch.et_s())).ok_or_else(|| {
        let what = format!("the orientation of frame {class}");
        SkyError::NotCovered { what, epoch, covered: Coverage::of(segments).to_string() }
    })?;
    let unusable =
        |why: String| SkyError::Unusable(format!("kernel {}, frame {class}: {why}", segment.source));
    Ok((binary_base(segment).map_err(unusable)?, segment.evaluate(epoch.et_s()).map_err(unusable)?))
}

/// The axes from which a binary PCK's segment counts its angles.
pub(super) fn binary_base(segment: &Segment) -> Result<DQuat, String> {
    let frame = segment.summary.frame_id;
    inertial_axes(frame).ok_or_else(|| format!("frame {frame} is not inertial; write the PCK in J2000"))
}

pub(super) fn unknown_frame(frame: impl fmt::Display) -> String {
    format!("frame {frame} is not built in, and no FK defines it; add its FK with {}", Setting::Kernels)
}
