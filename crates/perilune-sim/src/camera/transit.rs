//! The passage from where the camera was to where a new rig puts it, so that the view never jumps.

use glam::{DQuat, DVec3};
use perilune_core::FramePose;
use perilune_frames::Pose;

use super::{
    ease::Ease,
    orbit::arc_between,
    surroundings::{Globe, Surroundings},
};

/// Closer than this, two rigs stand in the same place and the camera only turns.
const SAME_PLACE_M: f64 = 1e-3;

#[derive(Clone, Debug)]
pub(super) struct Transit {
    pub ease: Ease,
    /// The old attitude in the new one's axes. It fades, so a rig that moves meanwhile is still tracked.
    turn: DQuat,
    /// Where it set out from, in a frame centred on the body that it was at.
    departure: Option<(FramePose, Option<Globe>)>,
}

impl Transit {
    pub fn new(
        around: &Surroundings,
        from: FramePose,
        globe: Option<Globe>,
        to: FramePose,
        ease: Ease,
    ) -> Self {
        let offset = around.express(from, to.frame).relative_to(to.pose);
        let frame = match globe {
            Some(globe) if to.frame != globe.fixed && to.frame != around.frames.site => globe.inertial,
            _ => around.ground_frame(globe),
        };
        let departure = (FramePose { frame, pose: around.express(from, frame) }, globe);
        Self {
            ease,
            turn: offset.rotation,
            departure: (offset.translation.length() > SAME_PLACE_M).then_some(departure),
        }
    }

    pub fn travels(&self) -> bool {
        self.departure.is_some()
    }

    /// The pose on the way to `goal`, which is at `globe`.
    pub fn pose(&self, around: &Surroundings, goal: FramePose, globe: Option<Globe>) -> FramePose {
        let share = self.ease.share();
        let rotation = (goal.pose.rotation * self.turn.slerp(DQuat::IDENTITY, share)).normalize();
        let Some((from, from_globe)) = self.departure else {
            return FramePose { pose: Pose::new(goal.pose.translation, rotation), ..goal };
        };
        let (from_m, to_m) = (from.pose.translation, around.express(goal, from.frame).translation);
        let point_m = match from_globe {
            // Round the body, and not through it.
            Some(_) => {
                let [from_up, to_up] = [from_m, to_m].map(|point_m| point_m.normalize_or(DVec3::Z));
                let arc_rad = arc_between(from_up, to_up, from_up.any_orthonormal_vector());
                DQuat::from_scaled_axis(arc_rad * share)
                    * from_up
                    * self.ease.distance_m(from_m.length(), to_m.length())
            }
            None => from_m.lerp(to_m, share),
        };
        let passing = around.express(FramePose { pose: Pose::from_translation(point_m), ..from }, goal.frame);
        let passing = FramePose { pose: Pose::new(passing.translation, rotation), ..goal };
        around.above_ground(globe, around.above_ground(from_globe, passing))
    }
}
