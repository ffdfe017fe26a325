//! USD's quaternions as rotations.

use glam::{DQuat, DVec3, DVec4};

/// USD's (real, i, j, k) as a rotation. One of zero length is the identity.
pub(crate) fn unit_quaternion([w, x, y, z]: [f64; 4]) -> DQuat {
    DQuat::from_vec4(DVec4::new(x, y, z, w).normalize_or(DVec4::W))
}

/// The rotation of an `orient` op. USD takes the angle from the real part alone and only the axis
/// from the rest, which differs from normalising whenever a type has rounded the quaternion.
pub(super) fn orientation([w, x, y, z]: [f64; 4]) -> DQuat {
    let (axis, cos) = (DVec3::new(x, y, z), w.clamp(-1.0, 1.0));
    match axis.try_normalize() {
        // For a unit quaternion the two agree, and this keeps the smallest angles.
        _ if (axis.length_squared() + w * w - 1.0).abs() < 1e-14 => unit_quaternion([w, x, y, z]),
        Some(axis) => DQuat::from_vec4((axis * ((1.0 - cos) * (1.0 + cos)).sqrt()).extend(cos)),
        None => DQuat::IDENTITY,
    }
}
