//! The commands that a wheel, a mouse and keys send.

use bevy::prelude::World;
use perilune_core::TypedCommand;
use perilune_frames::Diagnostic;
use serde::Deserialize;

use super::{
    FURTHEST_M, check_duration, check_finite, check_range, ease::Ease, follow::NEAREST_M, rig::Rig,
    surroundings::LOWEST_M, writer::steer,
};

/// How long the camera coasts after a notch of the wheel.
const COAST_S: f64 = 0.25;

/// Moves the camera along its radial, into surface mode or out of it.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Zoom {
    /// The height above the ground to arrive at.
    pub clearance_m: f64,
    /// By default, the `zoom_duration_s` setting.
    pub duration_s: Option<f64>,
}

impl TypedCommand for Zoom {
    const NAME: &'static str = "Zoom";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        steer(world, |state, around| {
            let clearance_m = check_range("clearance_m", self.clearance_m, 0.0, FURTHEST_M)?;
            let ease = Ease::over(check_duration(self.duration_s, around.settings.zoom_duration_s)?);
            state.start_zoom(around, clearance_m.max(LOWEST_M), ease);
            Ok(())
        })
    }
}

/// Multiplies the clearance, or the distance from a followed prim.
#[derive(Clone, Debug, Deserialize)]
pub struct ZoomBy {
    /// Below 1 goes nearer.
    pub factor: f64,
}

impl TypedCommand for ZoomBy {
    const NAME: &'static str = "ZoomBy";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let factor = check_range("factor", self.factor, 1e-6, 1e6)?;
        steer(world, |state, around| {
            if let Rig::Follow(follower) = &mut state.rig {
                follower.distance_m = (follower.distance_m * factor).clamp(NEAREST_M, FURTHEST_M);
                return Ok(());
            }
            let from_m = state.zoom.map_or_else(|| state.clearance_m(around), |zoom| zoom.to_m);
            let to_m = (from_m.max(LOWEST_M) * factor).clamp(LOWEST_M, FURTHEST_M);
            state.start_zoom(around, to_m, Ease::braking(COAST_S));
            Ok(())
        })
    }
}

/// Turns the view, or carries the camera round its body or prim. It cancels an orbit animation.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Look {
    /// To the right; in orbit, added to the camera's longitude.
    pub yaw_deg: f64,
    /// Upward; in orbit, added to its latitude.
    pub pitch_deg: f64,
}

impl TypedCommand for Look {
    const NAME: &'static str = "Look";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let (yaw_deg, pitch_deg) =
            (check_finite("yaw_deg", self.yaw_deg)?, check_finite("pitch_deg", self.pitch_deg)?);
        steer(world, |state, around| {
            state.cancel_swing(around);
            if matches!(state.rig, Rig::Authored(_) | Rig::Flight(_)) {
                state.take_over(around);
            }
            match &mut state.rig {
                Rig::Surface(surface) => surface.look(yaw_deg, pitch_deg),
                Rig::Orbit(orbit) => orbit.look(yaw_deg, pitch_deg),
                Rig::Follow(follower) => follower.look(yaw_deg, pitch_deg),
                Rig::Authored(_) | Rig::Flight(_) => {}
            }
            Ok(())
        })
    }
}

/// Flies the camera. In orbit, forward is the top of the picture.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct MoveCamera {
    /// Level, along the heading.
    pub forward_m: f64,
    /// Level, across it.
    pub right_m: f64,
    /// Along the vertical.
    pub up_m: f64,
}

impl TypedCommand for MoveCamera {
    const NAME: &'static str = "MoveCamera";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let (forward_m, right_m) =
            (check_finite("forward_m", self.forward_m)?, check_finite("right_m", self.right_m)?);
        let up_m = check_finite("up_m", self.up_m)?;
        steer(world, |state, around| {
            state.take_over(around);
            if (forward_m, right_m) != (0.0, 0.0) {
                state.cancel_swing(around);
                match &mut state.rig {
                    Rig::Surface(surface) => surface.fly(around, forward_m, right_m),
                    Rig::Orbit(orbit) => orbit.fly(forward_m, right_m),
                    Rig::Follow(_) | Rig::Authored(_) | Rig::Flight(_) => {}
                }
            }
            if up_m != 0.0 {
                let lowest_m = if state.rig.globe(around).is_some() { LOWEST_M } else { -FURTHEST_M };
                let from_m = state.clearance_m(around);
                let to_m = (from_m + up_m).clamp(lowest_m, FURTHEST_M);
                state.zoom = None;
                state.climb(around, to_m, from_m, to_m);
            }
            Ok(())
        })
    }
}
