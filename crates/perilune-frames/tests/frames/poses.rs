use glam::{DAffine3, DMat3, DQuat, DVec3};
use perilune_frames::{Motion, Pose, split_affine};
use proptest::prelude::*;

use crate::{motion, pose, seeded, vector};

#[test]
fn a_quarter_yaw_takes_x_to_forward() {
    let yawed = Pose::from_rotation(DQuat::from_rotation_y(90_f64.to_radians()));
    assert!(yawed.transform_point(DVec3::X).abs_diff_eq(DVec3::NEG_Z, 1e-15));
}

#[test]
fn a_quarter_metre_survives_narrowing_far_from_the_origin() {
    for distance in [8e6, 1e9] {
        let camera = DVec3::splat(distance);
        let (offset, _) = Pose::from_translation(camera + DVec3::X * 0.25).camera_relative(camera);
        assert_eq!(offset.to_array(), [0.25, 0.0, 0.0]);
    }
}

#[test]
fn a_flattened_transform_keeps_its_attitude() {
    let turn = DQuat::from_rotation_z(0.7);
    for scale in [DVec3::new(0.0, 2.0, 3.0), DVec3::new(2.0, 0.0, 3.0), DVec3::new(2.0, 3.0, 0.0)] {
        let (pose, _) = split_affine(DAffine3::from_scale_rotation_translation(scale, turn, DVec3::ZERO));
        assert!(pose.rotation.abs_diff_eq(turn, 1e-12), "{scale}");
    }
}

fn after(motion: Motion, seconds: f64) -> Pose {
    let turn = DQuat::from_scaled_axis(motion.angular_velocity * seconds);
    Pose::new(motion.pose.translation + motion.velocity * seconds, turn * motion.pose.rotation)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn poses_compose_as_matrices_do(a in pose(1e3), b in pose(1e3)) {
        prop_assert!((a * b).to_affine().abs_diff_eq(a.to_affine() * b.to_affine(), 1e-10));
        prop_assert!(a.inverse().to_affine().abs_diff_eq(a.to_affine().inverse(), 1e-10));
    }

    #[test]
    fn composed_velocities_match_finite_differences(parent in motion(10.0), child in motion(10.0)) {
        let step = 1e-4;
        let at = |seconds| after(parent, seconds) * after(child, seconds);
        let measured = Motion::between(at(-step), at(step), 2.0 * step);
        prop_assert!((parent * child).velocity.abs_diff_eq(measured.velocity, 1e-6));
        prop_assert!((parent * child).angular_velocity.abs_diff_eq(measured.angular_velocity, 1e-6));
    }

    #[test]
    fn a_pose_that_looks_along_its_up_still_looks_that_way(forward in vector(10.0), times in -9.0..9.0_f64) {
        let looks = Pose::looking_to(DVec3::ZERO, forward, forward * times).rotation * DVec3::NEG_Z;
        prop_assert!(looks.abs_diff_eq(forward.normalize(), 1e-12));
    }

    #[test]
    fn a_turned_child_of_a_flattened_parent_splits(parent in pose(1.0), child in pose(1.0)) {
        for (scale, turn) in [(DVec3::new(2.0, 0.0, 3.0), DQuat::from_rotation_z(0.7)), (DVec3::X, child.rotation)] {
            let linear = DMat3::from_quat(parent.rotation) * DMat3::from_diagonal(scale) * DMat3::from_quat(turn);
            let (pose, stretch) = split_affine(DAffine3::from_mat3(linear));
            prop_assert!((DMat3::from_quat(pose.rotation) * stretch).abs_diff_eq(linear, 1e-9));
        }
    }

    #[test]
    fn any_matrix_splits_into_a_pose_and_a_stretch(x in vector(5.0), y in vector(5.0), z in vector(5.0)) {
        let linear = DMat3::from_cols(x, y, z);
        let (pose, stretch) = split_affine(DAffine3::from_mat3(linear));
        prop_assert!((DMat3::from_quat(pose.rotation) * stretch).abs_diff_eq(linear, 1e-10));
        prop_assert_eq!(stretch.x_axis.x < 0.0, linear.determinant() < 0.0);
    }
}
