//! Mends contacts with the inner edges of the ground's triangles, which are no edges of the ground.
//!
//! Parry tests each triangle alone, so that a body about to cross an edge seems about to hit it.
//! Its own cure, `FIX_INTERNAL_EDGES`, leaves a kerb around each tile and lets a ball that lands on
//! a vertex fall through. Here each contact's normal is checked against the ground around it.

use avian3d::{collision::narrow_phase::NarrowPhaseSystems, parry::shape::SharedShape, prelude::*};
use bevy::prelude::*;
use glam::DVec3;
use perilune_frames::Pose;

use super::relief::Relief;
use crate::{engine::Solid, parts::to_parry};

/// How far a true contact's normal may lean from the ground's, in radians.
const LEAN: f64 = 0.002;
/// How far to each side of a contact the ground is looked at.
const PROBE_M: f64 = 1e-5;

/// Whether the ground around a point of it stays behind the plane with this normal.
fn is_true(relief: &Relief, point_m: DVec3, normal: DVec3) -> bool {
    let Some((_, face)) = relief.beneath(point_m).filter(|_| normal.y > 0.0) else { return false };
    let stays_behind = |aside: DVec3| {
        let slope = relief.beneath(point_m + aside * PROBE_M).map_or(face, |(_, slope)| slope);
        (aside - DVec3::Y * (aside.dot(slope) / slope.y)).dot(normal) < LEAN
    };
    let sides = [(1.0, 0.0), (0.0, 1.0), (0.7, 0.7), (0.7, -0.7)].map(|(x, z)| DVec3::new(x, 0.0, z));
    face.distance_squared(normal) < LEAN * LEAN
        || sides.into_iter().all(|aside| stays_behind(aside) && stays_behind(-aside))
}

/// The point of a shape that is deepest toward the triangle beneath it, if one is.
fn lowest_point(relief: &Relief, shape: &SharedShape, pose: Pose) -> Option<DVec3> {
    let (solid, (_, normal)) = (shape.as_support_map()?, relief.beneath(pose.translation)?);
    let point_m = solid.support_point(&to_parry(pose), -normal);
    (relief.beneath(point_m)?.1.distance(normal) < LEAN).then_some(point_m)
}

/// Remakes a manifold from points of the body, each measured to the ground beneath it. `outward` is
/// 1 if the manifold's normal points out of the ground, or -1.
fn remeasure(
    manifold: &mut ContactManifold,
    relief: &Relief,
    outward: f64,
    points_m: &[DVec3],
    [velocity, spin]: [DVec3; 2],
) {
    let Some(pattern) = manifold.points.first().copied() else { return };
    manifold.points.clear();
    let measured = points_m.iter().filter_map(|point_m| Some((*point_m, relief.beneath(*point_m)?)));
    let Some((_, (_, normal))) = measured.clone().min_by(|a, b| a.1.0.total_cmp(&b.1.0)) else { return };
    manifold.normal = normal * outward;
    manifold.points.extend(measured.filter(|(_, (_, own))| own.dot(normal) > 0.98).map(
        |(point_m, (gap_m, _))| {
            let (anchor1, anchor2) =
                (pattern.anchor1 + (point_m - pattern.point), pattern.anchor2 + (point_m - pattern.point));
            let normal_speed =
                (velocity + spin.cross(if outward > 0.0 { anchor2 } else { anchor1 })).dot(normal);
            ContactPoint { anchor1, anchor2, point: point_m, penetration: -gap_m, normal_speed, ..pattern }
        },
    ));
}

fn mend(
    mut graph: ResMut<ContactGraph>,
    tiles: Query<&Relief>,
    colliders: Query<(&Solid, &Collider, &Position, &Rotation, &ColliderOf)>,
    bodies: Query<(&LinearVelocity, &AngularVelocity)>,
) {
    for pair in graph.active_pairs_mut().iter_mut().filter(|pair| !pair.manifolds.is_empty()) {
        let (relief, other, outward) = match (tiles.get(pair.collider1), tiles.get(pair.collider2)) {
            (Ok(relief), _) => (relief, pair.collider2, 1.0),
            (_, Ok(relief)) => (relief, pair.collider1, -1.0),
            _ => continue,
        };
        let Ok((solid, collider, position, rotation, of)) = colliders.get(other) else { continue };
        let motion = bodies.get(of.body).map_or([DVec3::ZERO; 2], |(velocity, spin)| [velocity.0, spin.0]);
        let mut round_point = Some(Pose::new(position.0, rotation.0));
        for manifold in &mut pair.manifolds {
            let normal = manifold.normal * outward;
            let Some(deepest) = manifold.find_deepest_contact() else { continue };
            if is_true(relief, deepest.point + normal * (deepest.penetration / 2.0), normal) {
                continue;
            }
            // Only the very bottom of a rolling shape is not on its way into the ground.
            let points_m: Vec<_> = match solid.rolls {
                true => round_point
                    .take()
                    .and_then(|pose| lowest_point(relief, collider.shape(), pose))
                    .into_iter()
                    .collect(),
                false => manifold
                    .points
                    .iter()
                    .map(|point| point.point - normal * (point.penetration / 2.0))
                    .collect(),
            };
            remeasure(manifold, relief, outward, &points_m, motion);
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(PhysicsSchedule, mend.in_set(NarrowPhaseSystems::Last).ambiguous_with_all());
}
