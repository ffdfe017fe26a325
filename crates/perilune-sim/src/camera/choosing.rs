//! The commands that choose what holds the camera.

use bevy::prelude::World;
use glam::DVec3;
use perilune_core::{FramePose, PrimIndex, TypedCommand, Warnings};
use perilune_frames::{Code, Diagnostic, Pose, text::did_you_mean};
use serde::Deserialize;

use super::{
    FURTHEST_M, check_duration, check_finite, check_range,
    follow::{Follower, NEAREST_M, heading_deg},
    rig::{Rig, authored_camera},
    state::TURN_S,
    surface::{Surface, local_axes},
    surroundings::Surroundings,
    writer::steer,
};

/// Looks through a `Camera` prim, wherever it goes.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct LookThrough {
    /// The prim.
    pub path: String,
    /// How long the way there takes. By default it is a cut.
    pub duration_s: Option<f64>,
}

impl TypedCommand for LookThrough {
    const NAME: &'static str = "LookThrough";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let seconds = check_duration(self.duration_s, 0.0)?;
        steer(world, |state, around| {
            if authored_camera(around, &self.path).is_none() {
                let mut cameras = around.world.resource::<PrimIndex>().paths();
                cameras.retain(|path| authored_camera(around, path).is_some());
                let hint = if cameras.is_empty() {
                    ", nor anywhere".into()
                } else {
                    did_you_mean(&self.path, cameras)
                };
                return Err(Diagnostic::new(
                    Code::UnknownName,
                    format!("there is no Camera prim at `{}`{hint}", self.path),
                ));
            }
            state.leave_for(around, Rig::Authored(self.path.clone()), seconds);
            Ok(())
        })?;
        warn_if_buried(world, &self.path);
        Ok(())
    }
}

/// An authored camera is the one kind that is never lifted: it shows what the scene says.
pub(super) fn warn_if_buried(world: &mut World, path: &str) {
    let (around, rig) = (Surroundings::of(world), Rig::Authored(path.to_owned()));
    let clearance_m =
        around.home().zip(rig.pose(&around)).map(|(home, seen)| around.clearance_m(Some(home), seen));
    if let Some(depth_m) = clearance_m.map(|above_m| -above_m).filter(|depth_m| *depth_m > 0.01) {
        let problem = format!("the camera is {depth_m:.2} m underground; raise it, or set perilune:onGround");
        let warning =
            Diagnostic::new(Code::Doubtful, problem).in_file(&around.mission.scene.source).at_prim(path);
        world.resource_mut::<Warnings>().add(warning);
    }
}

/// Follows a prim, with gravity up. The path of a vehicle means the vehicle, wherever it drives.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Follow {
    /// The prim.
    pub path: String,
    /// How far the camera is from the prim. By default 10 m.
    pub distance_m: Option<f64>,
    /// The direction of view, to the right of the prim's -Z. By default 0, which is from behind.
    pub yaw_deg: Option<f64>,
    /// The view's elevation: below 0 the camera is above the prim, and looks down on it. By default -15.
    pub pitch_deg: Option<f64>,
    /// Whether the camera turns as the prim does.
    #[serde(default)]
    pub chase: bool,
}

impl Follow {
    pub(super) fn rig(self, around: &Surroundings) -> Result<Rig, Diagnostic> {
        around.world.resource::<PrimIndex>().require(&self.path)?;
        let (target, forward) = around.followed(&self.path).unwrap_or((Pose::IDENTITY, DVec3::NEG_Z));
        Ok(Rig::Follow(Follower {
            distance_m: check_range("distance_m", self.distance_m.unwrap_or(10.0), NEAREST_M, FURTHEST_M)?,
            yaw_deg: check_finite("yaw_deg", self.yaw_deg.unwrap_or(0.0))?,
            pitch_deg: check_range("pitch_deg", self.pitch_deg.unwrap_or(-15.0), -90.0, 90.0)?,
            heading_deg: (!self.chase).then(|| heading_deg(around, target, forward)),
            path: self.path,
        }))
    }
}

impl TypedCommand for Follow {
    const NAME: &'static str = "Follow";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        steer(world, |state, around| self.rig(around).map(|rig| state.leave_for(around, rig, TURN_S)))
    }
}

/// Stands the surface rig at a point of the site frame.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct PlaceCamera {
    /// Where it stands, or above which if that is underground.
    pub position_m: [f64; 3],
    /// What it looks at.
    pub look_at_m: [f64; 3],
    /// How long the way there takes. By default it is a cut.
    pub duration_s: Option<f64>,
}

pub(super) fn standing(around: &Surroundings, eye_m: DVec3, target_m: DVec3) -> Surface {
    let (home, frame) = (around.home(), around.ground_frame(around.home()));
    let eye = around.above_ground(home, around.at_site(Pose::from_translation(eye_m)));
    let [eye_m, target_m] = [eye, around.at_site(Pose::from_translation(target_m))]
        .map(|placed| around.express(placed, frame).translation);
    let pose =
        Pose::looking_to(eye_m, target_m - eye_m, local_axes(home, eye_m) * DVec3::new(0.0, 1.0, -1e-6));
    Surface::at(around, home, FramePose { frame, pose })
}

impl TypedCommand for PlaceCamera {
    const NAME: &'static str = "PlaceCamera";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let seconds = check_duration(self.duration_s, 0.0)?;
        for (position_m, look_at_m) in self.position_m.into_iter().zip(self.look_at_m) {
            check_finite("position_m", position_m).and(check_finite("look_at_m", look_at_m))?;
        }
        if self.position_m == self.look_at_m {
            return Err(Diagnostic::new(
                Code::InvalidValue,
                "position_m and look_at_m are one point, which gives no direction",
            ));
        }
        steer(world, |state, around| {
            let surface = standing(around, self.position_m.into(), self.look_at_m.into());
            let ceiling_m = around.settings.surface_mode_disengage_altitude_m;
            if surface.globe.is_some() && around.clearance_m(surface.globe, surface.pose(around)) > ceiling_m
            {
                let remedy = "raise surface_mode_disengage_altitude_m, or author a Camera there";
                return Err(Diagnostic::new(
                    Code::InvalidValue,
                    format!("position_m is over {ceiling_m} m above the ground; {remedy}"),
                ));
            }
            state.leave_for(around, Rig::Surface(surface), seconds);
            Ok(())
        })
    }
}
