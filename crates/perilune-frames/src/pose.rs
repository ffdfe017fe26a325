//! Rigid poses.

use std::ops::Mul;

use glam::{DAffine3, DMat3, DQuat, DVec3, Quat, Vec3};

/// Directions within this sine of each other are parallel: what parts them may be rounding alone.
const PARALLEL: f64 = 1e-9;

/// A position and attitude within a parent frame. It takes local points to the parent's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    /// The local origin, in the parent's metres.
    pub translation: DVec3,
    /// A unit quaternion from the local axes to the parent's.
    pub rotation: DQuat,
}

impl Pose {
    /// The parent's own origin and axes.
    pub const IDENTITY: Self = Self::new(DVec3::ZERO, DQuat::IDENTITY);

    /// A pose from its parts.
    pub const fn new(translation: DVec3, rotation: DQuat) -> Self {
        Self { translation, rotation }
    }

    /// A pose with the parent's axes.
    pub const fn from_translation(translation: DVec3) -> Self {
        Self::new(translation, DQuat::IDENTITY)
    }

    /// A pose at the parent's origin.
    pub const fn from_rotation(rotation: DQuat) -> Self {
        Self::new(DVec3::ZERO, rotation)
    }

    /// A pose at `eye` whose -Z is along `forward` and whose +Y leans toward `up`.
    pub fn looking_to(eye: DVec3, forward: DVec3, up: DVec3) -> Self {
        let back = (-forward).normalize_or(DVec3::Z);
        let right = direction_of(up.cross(back), up).unwrap_or(back.any_orthonormal_vector());
        let axes = DMat3::from_cols(right, back.cross(right), back);
        Self::new(eye, DQuat::from_mat3(&axes).normalize())
    }

    /// The parent's pose in the local frame.
    #[inline]
    pub fn inverse(self) -> Self {
        Self::IDENTITY.relative_to(self)
    }

    /// This pose as seen from another with the same parent. It subtracts before it rotates, so a
    /// small offset between two far poses survives.
    #[inline]
    pub fn relative_to(self, observer: Self) -> Self {
        let turn = observer.rotation.conjugate();
        Self::new(turn * (self.translation - observer.translation), turn * self.rotation)
    }

    /// A local point in the parent's frame.
    #[inline]
    pub fn transform_point(self, local: DVec3) -> DVec3 {
        self.translation + self.rotation * local
    }

    /// A point of the parent's frame in the local one.
    #[inline]
    pub fn inverse_transform_point(self, point: DVec3) -> DVec3 {
        self.rotation.conjugate() * (point - self.translation)
    }

    /// The pose a `share` of the way to `other`. Equal poses give themselves, bit for bit.
    pub fn interpolate(self, other: Self, share: f64) -> Self {
        if self == other || share >= 1.0 {
            return other;
        }
        let rotation = self.rotation.slerp(other.rotation, share).normalize();
        Self::new(self.translation + (other.translation - self.translation) * share, rotation)
    }

    /// The offset from `camera` and the attitude, in the parent's axes, narrowed for drawing.
    pub fn camera_relative(self, camera: DVec3) -> (Vec3, Quat) {
        ((self.translation - camera).as_vec3(), self.rotation.as_quat())
    }

    /// The same transform as a matrix.
    pub fn to_affine(self) -> DAffine3 {
        DAffine3::from_rotation_translation(self.rotation, self.translation)
    }

    /// Whether no part is NaN or infinite.
    pub fn is_finite(self) -> bool {
        self.translation.is_finite() && self.rotation.is_finite()
    }
}

impl Mul for Pose {
    type Output = Self;

    /// `parent * child` is the child's pose in the parent's parent.
    #[inline]
    fn mul(self, child: Self) -> Self {
        Self::new(self.transform_point(child.translation), self.rotation * child.rotation)
    }
}

/// Splits a transform into a rigid pose and the stretch (scale, shear and mirror) applied before
/// it: `affine = pose * stretch`. The stretch is upper triangular, and diagonal without shear; a
/// mirror is its negative X scale.
pub fn split_affine(affine: DAffine3) -> (Pose, DMat3) {
    let linear = affine.matrix3;
    if linear == DMat3::IDENTITY {
        return (Pose::from_translation(affine.translation), linear);
    }
    let handedness = if linear.determinant() < 0.0 { -1.0 } else { 1.0 };
    // A zero scale leaves an axis undefined; the other two then define it.
    let x = (linear.x_axis * handedness)
        .try_normalize()
        .unwrap_or_else(|| linear.y_axis.cross(linear.z_axis).normalize_or(DVec3::X));
    let y = direction_of(linear.y_axis.reject_from_normalized(x), linear.y_axis)
        .or_else(|| direction_of(linear.z_axis.cross(x), linear.z_axis))
        .unwrap_or_else(|| x.any_orthonormal_vector());
    let axes = DMat3::from_cols(x, y, x.cross(y));
    let pose = Pose::new(affine.translation, DQuat::from_mat3(&axes).normalize());
    (pose, axes.transpose() * linear)
}

/// The direction of a part of `whole`, unless it is so small that rounding would choose it.
fn direction_of(part: DVec3, whole: DVec3) -> Option<DVec3> {
    part.try_normalize().filter(|_| part.length() > PARALLEL * whole.length())
}
