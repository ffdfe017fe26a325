use glam::{DQuat, DVec3};
use perilune_frames::*;
use proptest::prelude::*;

use crate::{motion, seeded};

fn still(at: DVec3, turn: DVec3) -> Motion {
    Motion::at_rest(Pose::new(at, DQuat::from_scaled_axis(turn)))
}

#[test]
fn a_millimetre_survives_at_the_moon_under_the_barycentre() -> Result<(), FrameError> {
    let mut tree = FrameTree::default();
    let earth = tree.insert(FrameTree::ROOT, still(DVec3::new(1.1e11, -9.7e10, 3e6), DVec3::ZERO))?;
    let moon = tree.insert(earth, still(DVec3::new(3e8, 2e8, -2e7), DVec3::new(0.02, 0.01, 2.0)))?;
    let site = Geodetic { place: LatLon { latitude_deg: -86.0, longitude_deg: 2.7 }, height_m: 5e3 };
    let site = tree.insert(moon, Motion::at_rest(site.site_pose(MOON_RADIUS_M)))?;
    let ship = tree.insert(site, still(DVec3::X * 40.0, DVec3::ZERO))?;
    let cabin = tree.insert(ship, still(DVec3::Y * 3.0, DVec3::ZERO))?;
    let rover = tree.insert(site, still(DVec3::new(40.0, 3.0, 0.0), DVec3::ZERO))?;

    let offset = Pose::from_translation(DVec3::Z * 1e-3);
    assert_eq!(tree.convert_pose(offset, cabin, rover)?, offset);
    let at_root = tree.convert_pose(offset, cabin, FrameTree::ROOT)?;
    let back = tree.convert_pose(at_root, FrameTree::ROOT, cabin)?;
    assert!(back.translation.abs_diff_eq(offset.translation, 1e-4));
    Ok(())
}

#[test]
fn a_point_on_a_spinning_body_moves_at_omega_r() -> Result<(), FrameError> {
    let mut tree = FrameTree::default();
    let body =
        tree.insert(FrameTree::ROOT, Motion { angular_velocity: DVec3::Z * 2.0, ..Motion::IDENTITY })?;
    let seen = tree.convert(still(DVec3::X * 3.0, DVec3::ZERO), body, FrameTree::ROOT)?;
    assert_eq!(seen.velocity, DVec3::Y * 6.0);
    Ok(())
}

#[test]
fn depth_is_not_limited_and_cycles_are_refused() -> Result<(), FrameError> {
    let mut tree = FrameTree::default();
    let top = tree.insert(FrameTree::ROOT, Motion::IDENTITY)?;
    let deepest =
        (0..100_000).try_fold(top, |parent, _| tree.insert(parent, still(DVec3::X, DVec3::ZERO)))?;
    assert_eq!(tree.convert_pose(Pose::IDENTITY, deepest, top)?.translation.x, 100_000.0);
    assert_eq!(tree.reparent(top, deepest, Motion::IDENTITY), Err(FrameError::Cycle(top)));
    assert_eq!(FrameTree::default().motion(deepest), Err(FrameError::Unknown(deepest)));
    Ok(())
}

#[test]
fn a_missing_or_repeated_frame_is_an_error() {
    let moon = ReferenceFrame::BodyFixed { body: BodyId::MOON };
    let mut index = ReferenceFrameIndex::default();
    assert_eq!(index.get(moon), Err(FrameError::Missing(moon)));
    assert_eq!(index.insert(moon, 1), Ok(()));
    assert_eq!(index.insert(moon, 2), Err(FrameError::Duplicate(moon)));
    assert_eq!(index.get(moon), Ok(1));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn conversion_there_and_back_changes_nothing(
        frames in prop::collection::vec((any::<prop::sample::Index>(), motion(1e3)), 2..12),
        start in motion(1e3),
    ) {
        let (mut tree, mut ids) = (FrameTree::default(), vec![FrameTree::ROOT]);
        for (parent, motion) in frames {
            ids.push(tree.insert(*parent.get(&ids), motion)?);
        }
        let (from, to) = (ids[ids.len() - 1], ids[ids.len() - 2]);
        let back = tree.convert(tree.convert(start, from, to)?, to, from)?;
        prop_assert!(back.pose.to_affine().abs_diff_eq(start.pose.to_affine(), 1e-9));
        prop_assert!(back.velocity.abs_diff_eq(start.velocity, 1e-9));
        prop_assert!(back.angular_velocity.abs_diff_eq(start.angular_velocity, 1e-12));
    }
}
