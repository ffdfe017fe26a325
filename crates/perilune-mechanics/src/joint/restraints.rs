//! Turns a joint into the locks, rows and free axes of a substep.

use glam::DVec3;

use super::{
    freedom::{Coordinate, Freedom, Joint, Restraint},
    geometry::Geometry,
    link::Link,
    rows::{Row, Span, locking_bias},
    system::System,
    tree::{Edge, Lock},
};
use crate::substeps::SUBSTEP_S;

/// A joint, and the links at its two ends.
#[derive(Clone, Copy)]
pub(super) struct Coupling {
    pub joint: usize,
    pub links: [usize; 2],
}

/// Adds a joint to the system: as the tree's next edge, or else as rows that close a loop. `note` hears of
/// each row, by its freedom's place and its kind.
pub(super) fn add(
    (joint, ends): (&mut Joint, [usize; 2]),
    span: Span,
    (links, system): (&[Link], &mut System),
    mut note: impl FnMut(usize, Restraint),
) {
    let geometry = Geometry::new([0, 1].map(|side| links[ends[side]].pose * joint.frames[side]));
    let load = if joint.has_transmission() { joint.bearing_load() } else { [0.0; 2] };
    // An edge runs from the parent to the child, whichever end the joint names first.
    let is_reversed = span == Span::Edge && ends[0] > ends[1];
    let ends = if is_reversed { [ends[1], ends[0]] } else { ends };
    let (tree, rows) = (&mut system.tree, &mut system.rows);
    let first = [tree.locks.len(), tree.freedoms.len(), rows.len()];
    let (mut slides_held, mut turns_held) = ([false; 3], [false; 3]);
    joint.is_measured = true;
    for (place, freedom) in joint.freedoms.iter_mut().enumerate() {
        let (position, gradient) = geometry.measure(freedom.coordinate, freedom.position);
        let gradient = if is_reversed { -gradient } else { gradient };
        freedom.velocity =
            (position - std::mem::replace(&mut freedom.position, position)) * SUBSTEP_S.recip();
        match (freedom.coordinate, freedom.limit) {
            (Coordinate::Slide(axis) | Coordinate::Turn(axis), Some([low, high]))
                if span == Span::Edge && low == high =>
            {
                (if freedom.coordinate.is_angular() { &mut turns_held } else { &mut slides_held })[axis] =
                    true;
                let (twist, impulse) =
                    (geometry.twist(freedom.coordinate), freedom.impulses[Restraint::Limit as usize]);
                let twist = if is_reversed { -twist } else { twist };
                tree.locks.push(Lock { gradient, twist, bias: locking_bias(position - low), impulse });
            }
            _ => restrain(freedom, Row::new(span, ends, gradient).weighed(links), load, |restraint, row| {
                rows.push(row);
                note(place, restraint);
            }),
        }
    }
    if span == Span::Edge {
        for axis in 0..3 {
            if !slides_held[axis] {
                tree.freedoms.push(geometry.twist(Coordinate::Slide(axis)));
            }
            // The three axes of a free gimbal can fall into one plane.
            match turns_held {
                [false, false, false] => tree.freedoms.push(geometry.turning(DVec3::AXES[axis])),
                _ if turns_held[axis] => {}
                _ => tree.freedoms.push(geometry.twist(Coordinate::Turn(axis))),
            }
        }
        let (locks, axes) = (first[0]..tree.locks.len(), first[1]..tree.freedoms.len());
        tree.edges.push(Edge { parent: ends[0], locks, axes, rows: first[2]..rows.len() });
    }
}

/// Whether a joint of the tree holds this freedom with a lock, and not with a row.
pub(super) fn is_lock(freedom: &Freedom) -> bool {
    freedom.is_locked() && matches!(freedom.coordinate, Coordinate::Slide(_) | Coordinate::Turn(_))
}

/// Makes the rows of one coordinate, from a `row` that has only its gradient. `load` is on the joint's bearing.
fn restrain(freedom: &mut Freedom, row: Row, load: [f64; 2], mut push: impl FnMut(Restraint, Row)) {
    let mut add =
        |restraint: Restraint, row: Option<Row>| row.into_iter().for_each(|row| push(restraint, row));
    let (position, [held, driven, turned, rubbed, floor, ceiling]) = (freedom.position, freedom.impulses);
    let armature = freedom.transmission.as_ref().map_or(0.0, |transmission| transmission.armature);
    let limit = freedom.limit.map(|limit| row.limited(position, limit, held));
    let motor = freedom.supplied_motor();
    let drive = motor.and_then(|(motor, _)| row.driven(position, &motor, armature, driven));
    freedom.supply.is_saturated = motor.is_some_and(|(_, is_flat_out)| is_flat_out);
    let Some(transmission) = &freedom.transmission else {
        add(Restraint::Limit, limit);
        return add(Restraint::Drive, drive);
    };
    let speed = transmission.max_speed;
    let yielding = |row: Row| speed.map_or(row, |speed| row.yielding_to(speed));
    add(Restraint::Limit, limit.map(yielding));
    add(Restraint::Drive, drive.map(yielding));
    add(Restraint::Armature, row.with_armature(transmission, turned));
    add(Restraint::Friction, row.with_friction(transmission, load, rubbed));
    add(Restraint::SpeedFloor, speed.map(|speed| row.at_least(-speed, floor)));
    add(Restraint::SpeedCeiling, speed.map(|speed| row.at_most(speed, ceiling)));
    // Friction has no row once its load is gone.
    freedom.impulses[Restraint::Friction as usize] = 0.0;
}
