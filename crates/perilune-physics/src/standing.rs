//! Sets bodies on the ground as they are placed, and finds those that have gone beneath it.

use std::sync::Arc;

use avian3d::parry::shape::SharedShape;
use glam::{DMat2, DQuat, DVec2, DVec3};
use perilune_core::{Frames, Mission};
use perilune_frames::{Motion, Pose};

use super::{
    parts::to_parry,
    state::{Body, Dynamics},
};

/// Colliders whose bottoms are this near to level are feet, and as near the ground are meant to stand.
const LEVEL_M: f64 = 0.03;
/// A body no deeper in the ground than this is left for its contacts to push out.
const SHALLOW_M: f64 = 1e-3;

/// A body that is wholly this far under the ground is buried, and so is a free one that reaches twice as deep.
const BURIED_M: f64 = 1.0;

/// A shape's furthest points in a direction, one for each of its convex parts.
pub(super) fn extremes(shape: &SharedShape, pose: Pose, direction: DVec3) -> Vec<DVec3> {
    match shape.as_compound() {
        Some(compound) => {
            compound.shapes().iter().flat_map(|(_, part)| extremes(part, pose, direction)).collect()
        }
        None => shape
            .as_support_map()
            .map(|solid| solid.support_point(&to_parry(pose), direction))
            .into_iter()
            .collect(),
    }
}

impl Dynamics {
    /// The furthest points in a direction of each collider of a group, in the site frame.
    fn extremes(&self, frames: &Frames, group: usize, direction: DVec3) -> impl Iterator<Item = DVec3> {
        self.groups[group].bodies.iter().map(|place| &self.bodies[*place]).flat_map(move |body| {
            let pose = self.site_motion(frames, body).pose;
            self.engine
                .shapes(body.id)
                .flat_map(move |(offset, shape)| extremes(shape, pose * offset, direction))
        })
    }

    /// How far a free group's lowest part is above the ground.
    fn clearance_m(&self, mission: &Mission, frames: &Frames, group: usize) -> Option<f64> {
        let leans = [-1.0, -0.3, 0.0, 0.3, 1.0];
        let downward = leans.into_iter().flat_map(|x| leans.map(|z| DVec3::new(x, -1.0, z)));
        let points = downward.flat_map(|direction| self.extremes(frames, group, direction));
        points
            .filter_map(|point_m| mission.clearance_m(point_m))
            .reduce(f64::min)
            .filter(|_| !self.groups[group].anchored)
    }

    /// A body of a group that is under the ground, and how it came to be.
    pub fn find_buried(
        &self,
        mission: &Mission,
        frames: &Frames,
        group: usize,
    ) -> Option<(Arc<str>, &'static str)> {
        let (root, anchored) = (self.root(group), self.groups[group].anchored);
        let bodies = self.groups[group].bodies.iter().map(|place| &self.bodies[*place]);
        if bodies.clone().all(|body| body.reach_m == 0.0) {
            let clearance_m = mission.clearance_m(self.site_motion(frames, root).pose.translation)?;
            let spans_m =
                bodies.map(|body| body.motion.pose.translation.distance(root.motion.pose.translation));
            let flaw = "it has fallen through the ground, as it has no collider; add PhysicsCollisionAPI to its shapes";
            return (!anchored && clearance_m < -spans_m.fold(BURIED_M, f64::max))
                .then(|| (root.path.clone(), flaw));
        }
        let body = bodies.into_iter().find(|body| self.is_buried(mission, frames, body, anchored))?;
        let flaw = match body.frame == self.spaces.active {
            _ if anchored => {
                "it is under the ground, where a joint holds it; raise it, or set perilune:onGround"
            }
            true => "it has passed through the ground",
            false => "it has hit the ground outside the active physics frame, where nothing touches",
        };
        Some((body.path.clone(), flaw))
    }

    /// An anchored body may be meant to reach deep into the ground, as a post does.
    fn is_buried(&self, mission: &Mission, frames: &Frames, body: &Body, anchored: bool) -> bool {
        let pose = self.site_motion(frames, body).pose;
        let may_be = |clearance_m: f64| body.reach_m > 0.0 && clearance_m < body.reach_m - BURIED_M;
        if !mission.clearance_m(pose.translation).is_some_and(may_be) {
            return false;
        }
        let up = (pose.translation - self.spaces.gravity.centre_m.unwrap_or_default()).normalize_or(DVec3::Y);
        let clearances_m = |toward: DVec3| {
            let points = self
                .engine
                .shapes(body.id)
                .flat_map(move |(offset, shape)| extremes(shape, pose * offset, toward));
            points.map(|point_m| mission.clearance_m(point_m).unwrap_or(0.0))
        };
        clearances_m(up).all(|above_m| above_m < -BURIED_M)
            || (!anchored && clearances_m(-up).any(|above_m| above_m < -2.0 * BURIED_M))
    }

    fn raise(&mut self, frames: &Frames, group: usize, height_m: f64) {
        let at = self.site_motion(frames, self.root(group)).pose.translation;
        let lift = (at - self.spaces.gravity.centre_m.unwrap_or_default()).normalize_or(DVec3::Y) * height_m;
        let raised = |motion: Motion| Motion { pose: Pose::from_translation(lift) * motion.pose, ..motion };
        self.change_motion(frames, group, self.spaces.site, raised);
    }

    /// Raises a free group out of the ground, and says by how much. The ground is a sheet, which
    /// could not push out what starts beneath it.
    pub fn raise_above_ground(&mut self, mission: &Mission, frames: &Frames, group: usize) -> f64 {
        let Some(clearance_m) =
            self.clearance_m(mission, frames, group).filter(|above_m| *above_m < -SHALLOW_M)
        else {
            return 0.0;
        };
        self.raise(frames, group, -clearance_m);
        -clearance_m
    }

    /// Leans a group with three feet or more onto the slope, if they are level with a point `base_m`
    /// that is on the ground. It would otherwise hang by one foot until physics ran.
    pub fn stand(&mut self, mission: &Mission, frames: &Frames, group: usize, base_m: DVec3) {
        let ground_y = base_m.y - mission.clearance_m(base_m).unwrap_or(f64::NAN);
        let feet =
            self.extremes(frames, group, DVec3::NEG_Y).filter(|foot| (foot.y - ground_y).abs() < LEVEL_M);
        let feet: Vec<_> = feet.filter_map(|foot| mission.on_ground(foot.x, foot.z, 0.0)).collect();
        let middle_m = feet.iter().sum::<DVec3>() / feet.len() as f64;
        // The plane that best fits the ground beneath the feet.
        let (mut spread, mut rise) = (DMat2::ZERO, DVec2::ZERO);
        for offset in feet.iter().map(|foot| *foot - middle_m) {
            let level = DVec2::new(offset.x, offset.z);
            (spread, rise) =
                (spread + DMat2::from_cols(level * level.x, level * level.y), rise + level * offset.y);
        }
        if self.groups[group].anchored
            || spread.determinant() <= 1e-3 * (spread.x_axis.x + spread.y_axis.y).powi(2)
        {
            return;
        }
        let slope = spread.inverse() * rise;
        let turn = DQuat::from_rotation_arc(DVec3::Y, DVec3::new(-slope.x, 1.0, -slope.y).normalize());
        let lean = Pose::new(base_m, turn) * Pose::from_translation(-base_m);
        self.change_motion(frames, group, self.spaces.site, |motion| Motion::at_rest(lean) * motion);
        if let Some(clearance_m) = self.clearance_m(mission, frames, group) {
            self.raise(frames, group, -clearance_m);
        }
    }
}
