//! Starts joints in their authored states, by moving all that hangs from each.

use std::f64::consts::PI;

use bevy::{ecs::entity::EntityHashSet, prelude::Entity};
use glam::{DQuat, DVec3};
use perilune_frames::{Motion, Pose};

use super::{parts::JointState, state::Dynamics};

/// A state this near to what the bodies' own motions give, in metres or radians, agrees with them.
const AGREEING: f64 = 1e-4;
/// One that cannot be set is worth a warning only beyond this.
const HARMLESS: f64 = 1e-3;

impl Dynamics {
    /// Gives a joint of a group one of its states. It fails if the joint is in a closed loop, where no
    /// one coordinate can be changed alone.
    pub fn pose_joint(&mut self, group: usize, prim: Entity, state: JointState) -> Result<(), ()> {
        let Some(joint) = self.engine.joints_mut().get_mut(prim) else { return Ok(()) };
        // An angle's reading takes the whole turns that are nearest to the last.
        let last = &mut joint.freedoms[state.freedom].position;
        *last = state.position.filter(|position| (position - *last).abs() > PI).unwrap_or(*last);
        let joint = joint.clone();
        let (freedom, ends) =
            (&joint.freedoms[state.freedom], joint.bodies.map(|body| self.engine.motion(body)));
        let reading = joint.read(freedom, ends);
        let change = |wanted: Option<f64>, now: f64| wanted.map_or(0.0, |wanted| wanted - now);
        let (travel, boost) =
            (change(state.position, reading.position), change(state.velocity, reading.rate));
        let error = travel.abs().max(boost.abs());
        if error < AGREEING {
            return Ok(());
        }
        let ids = self.ids(group);
        let branches =
            [1, 0].into_iter().filter_map(|side| Some((side, self.branch(&ids, prim, joint.bodies, side)?)));
        let Some((side, branch)) = branches.min_by_key(|(_, branch)| branch.contains(&ids[0])) else {
            return if error < HARMLESS { Ok(()) } else { Err(()) };
        };
        let (axis, origin_m) = (if side == 1 { reading.axis } else { -reading.axis }, reading.origin_m);
        let (slide, turn) =
            if freedom.coordinate.is_angular() { (DVec3::ZERO, axis) } else { (axis, DVec3::ZERO) };
        let shift = Pose::new(origin_m + slide * travel, DQuat::from_scaled_axis(turn * travel))
            * Pose::from_translation(-origin_m);
        let inner = ends[1 - side];
        let shifted = inner * Motion::at_rest((shift * inner.pose).relative_to(inner.pose));
        for place in &self.groups[group].bodies {
            let body = &mut self.bodies[*place];
            if branch.contains(&body.id) {
                let Motion { pose, velocity, angular_velocity } = shifted * body.motion.relative_to(inner);
                body.motion = Motion {
                    pose: Pose::new(pose.translation, pose.rotation.normalize()),
                    velocity: velocity + (slide + turn.cross(pose.translation - origin_m)) * boost,
                    angular_velocity: angular_velocity + turn * boost,
                };
                self.engine.set_motion(body.id, body.motion);
            }
        }
        self.engine.reset_armatures(&ids);
        Ok(())
    }

    /// The bodies that hang from one end of a joint, unless something else holds them as well.
    fn branch(
        &self,
        group: &[Entity],
        joint: Entity,
        ends: [Entity; 2],
        side: usize,
    ) -> Option<EntityHashSet> {
        let (mut branch, mut unvisited) = (EntityHashSet::default(), vec![ends[side]]);
        while let Some(body) = unvisited.pop() {
            if body == ends[1 - side] || !group.contains(&body) {
                return None;
            }
            if branch.insert(body) {
                let others = self.engine.joints().all.iter().filter(|other| other.prim != joint);
                unvisited.extend(
                    others.filter(|other| other.bodies.contains(&body)).flat_map(|other| other.bodies),
                );
            }
        }
        Some(branch)
    }
}
