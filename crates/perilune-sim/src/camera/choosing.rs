//! The scene's starting camera, and the commands that choose another.

use bevy::prelude::World;
use glam::DVec3;
use perilune_frames::{Pose, text::did_you_mean};
use perilune_scene::{Content, Scene};
use serde::Deserialize;

use super::{
    Avatar, FURTHEST_M,
    avatar::TURN_S,
    check_duration, check_finite, check_range,
    follow::{Follower, NEAREST_M, heading_deg},
    rig::{Rig, authored_camera},
    surface::{Surface, local_axes},
    surroundings::Surroundings,
    writer::steer,
};
use crate::{FramePose, PrimIndex, SimCommand, SimError, Warnings};

/// On the site root or a top-level prim, it names a camera to look through or a prim to follow.
pub(super) const STARTING_CAMERA: &str = "perilune:camera";
/// With no authored camera, the view is from this far south of the site and above the ground.
const START_M: DVec3 = DVec3::new(0.0, 3.0, 12.0);

/// Looks through a `Camera` prim, wherever it goes.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct LookThrough {
    /// The prim.
    pub path: String,
    /// How long the way there takes. By default it is a cut.
    pub duration_s: Option<f64>,
}

impl SimCommand for LookThrough {
    const NAME: &'static str = "LookThrough";

    fn apply(self, world: &mut World) -> Result<(), SimError> {
        let seconds = check_duration(self.duration_s, 0.0)?;
        steer(world, |avatar, around| {
            if authored_camera(around, &self.path).is_none() {
                let mut cameras = around.world.resource::<PrimIndex>().paths();
                cameras.retain(|path| authored_camera(around, path).is_some());
                let hint = if cameras.is_empty() {
                    ", nor anywhere".into()
                } else {
                    did_you_mean(&self.path, cameras)
                };
                return Err(SimError::new(format!("there is no Camera prim at `{}`{hint}", self.path)));
            }
            avatar.leave_for(around, Rig::Authored(self.path.clone()), seconds);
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
        let (file, remedy) = (&around.mission.scene.source, "raise it, or set perilune:onGround");
        let warning = format!("{file}: {path}: the camera is {depth_m:.2} m underground; {remedy}");
        world.resource_mut::<Warnings>().push(warning);
    }
}

/// Follows a prim, with gravity up.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Follow {
    /// The prim.
    pub path: String,
    /// By default 10 m.
    pub distance_m: Option<f64>,
    /// The direction of view, to the right of the prim's -Z. By default 0, which is from behind.
    pub yaw_deg: Option<f64>,
    /// Below 0 looks down on the prim. By default -15.
    pub pitch_deg: Option<f64>,
    /// Whether the camera turns as the prim does.
    #[serde(default)]
    pub chase: bool,
}

impl Follow {
    fn rig(self, around: &Surroundings) -> Result<Rig, SimError> {
        around.world.resource::<PrimIndex>().find(&self.path)?;
        let target = around.prim_pose(&self.path).map_or(Pose::IDENTITY, |pose| pose.now.pose);
        Ok(Rig::Follow(Follower {
            distance_m: check_range("distance_m", self.distance_m.unwrap_or(10.0), NEAREST_M, FURTHEST_M)?,
            yaw_deg: check_finite("yaw_deg", self.yaw_deg.unwrap_or(0.0))?,
            pitch_deg: check_range("pitch_deg", self.pitch_deg.unwrap_or(-15.0), -90.0, 90.0)?,
            heading_deg: (!self.chase).then(|| heading_deg(around, target)),
            path: self.path,
        }))
    }
}

impl SimCommand for Follow {
    const NAME: &'static str = "Follow";

    fn apply(self, world: &mut World) -> Result<(), SimError> {
        steer(world, |avatar, around| self.rig(around).map(|rig| avatar.leave_for(around, rig, TURN_S)))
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

fn standing(around: &Surroundings, eye_m: DVec3, target_m: DVec3) -> Surface {
    let (home, frame) = (around.home(), around.ground_frame(around.home()));
    let eye = around.above_ground(home, around.at_site(Pose::from_translation(eye_m)));
    let [eye_m, target_m] = [eye, around.at_site(Pose::from_translation(target_m))]
        .map(|placed| around.express(placed, frame).translation);
    let pose =
        Pose::looking_to(eye_m, target_m - eye_m, local_axes(home, eye_m) * DVec3::new(0.0, 1.0, -1e-6));
    Surface::at(around, home, FramePose { frame, pose })
}

impl SimCommand for PlaceCamera {
    const NAME: &'static str = "PlaceCamera";

    fn apply(self, world: &mut World) -> Result<(), SimError> {
        let seconds = check_duration(self.duration_s, 0.0)?;
        for (position_m, look_at_m) in self.position_m.into_iter().zip(self.look_at_m) {
            check_finite("position_m", position_m).and(check_finite("look_at_m", look_at_m))?;
        }
        if self.position_m == self.look_at_m {
            return Err(SimError::new("position_m and look_at_m are one point, which gives no direction"));
        }
        steer(world, |avatar, around| {
            let surface = standing(around, self.position_m.into(), self.look_at_m.into());
            let ceiling_m = around.settings.surface_mode_disengage_altitude_m;
            if surface.globe.is_some() && around.clearance_m(surface.globe, surface.pose(around)) > ceiling_m
            {
                let remedy = "raise surface_mode_disengage_altitude_m, or author a Camera there";
                return Err(SimError::new(format!(
                    "position_m is over {ceiling_m} m above the ground; {remedy}"
                )));
            }
            avatar.leave_for(around, Rig::Surface(surface), seconds);
            Ok(())
        })
    }
}

/// Gives up the avatar: its saved views go, and the scene's starting camera has the view again.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct ReleaseAvatar {}

impl SimCommand for ReleaseAvatar {
    const NAME: &'static str = "ReleaseAvatar";

    fn apply(self, world: &mut World) -> Result<(), SimError> {
        // The prim that the scene names may have been removed since.
        steer(world, |avatar, around| {
            *avatar = starting_avatar(around).unwrap_or_else(|_| avatar_by_the_site(around));
            Ok(())
        })
    }
}

/// The view that the scene asks for.
pub(super) fn starting_avatar(around: &Surroundings) -> Result<Avatar, SimError> {
    let scene = &around.mission.scene;
    let rig = match starting_prim(scene) {
        Some(path) if authored_camera(around, path).is_some() => Rig::Authored(path.to_owned()),
        Some(path) => (Follow { path: path.to_owned(), chase: true, ..Follow::default() }.rig(around))
            .map_err(|error| SimError::new(format!("{}: {STARTING_CAMERA}: {error}", scene.source)))?,
        None => return Ok(avatar_by_the_site(around)),
    };
    Ok(rig.pose(around).map_or_else(|| avatar_by_the_site(around), |seen| Avatar::new(rig, seen)))
}

fn starting_prim(scene: &Scene) -> Option<&str> {
    let site_root = scene.site.iter().map(|site| scene.prim(site.prim));
    let mut roots = site_root.chain(scene.prims.iter().filter(|prim| prim.parent.is_none()));
    let named = roots.find_map(|root| root.targets(STARTING_CAMERA).first());
    // A camera inside a model is part of the model.
    let cameras =
        scene.prims.iter().filter(|prim| matches!(prim.content, Content::Camera(_)) && !prim.imported);
    let shallowest = || cameras.map(|prim| &prim.path).min_by_key(|path| path.matches('/').count());
    named.or_else(shallowest).map(String::as_str)
}

fn avatar_by_the_site(around: &Surroundings) -> Avatar {
    let eye_m = around.mission.on_ground(START_M.x, START_M.z, START_M.y);
    // A site may float far above the ground, or lie at the edge of all that there is.
    let eye_m = eye_m.filter(|eye_m| eye_m.length() < 19.0).unwrap_or(START_M);
    let surface = standing(around, eye_m, DVec3::Y);
    let seen = surface.pose(around);
    Avatar::new(Rig::Surface(surface), seen)
}
