//! The script functions that say where a prim is.

use bevy::prelude::*;
use perilune_frames::{Diagnostic, Motion};
use serde_json::{Value, json};

use crate::{AppExt, Mission, PrimIndex, SitePose, pose_at, warn_if_left_behind};

fn motion(world: &mut World, path: &str) -> Result<Motion, Diagnostic> {
    let entity = world.resource::<PrimIndex>().require(path)?;
    warn_if_left_behind(world, entity);
    Ok(world.get::<SitePose>(entity).map_or(Motion::IDENTITY, |pose| pose.now))
}

fn pose(world: &mut World, (path,): (String,)) -> Result<Value, Diagnostic> {
    let Motion { pose, velocity, angular_velocity } = motion(world, &path)?;
    Ok(json!({
        "position_m": pose.translation.to_array(),
        "rotation": pose.rotation.to_array(),
        "velocity_mps": velocity.to_array(),
        "angular_velocity_dps": angular_velocity.to_array().map(f64::to_degrees),
    }))
}

fn pose_at_epoch(world: &mut World, (path, epoch): (String, String)) -> Result<Value, Diagnostic> {
    let entity = world.resource::<PrimIndex>().require(&path)?;
    warn_if_left_behind(world, entity);
    let pose = pose_at(world, &path, epoch.parse()?)?;
    Ok(json!({ "position_m": pose.translation.to_array(), "rotation": pose.rotation.to_array() }))
}

fn location(world: &mut World, (path,): (String,)) -> Result<Option<Value>, Diagnostic> {
    let point_m = motion(world, &path)?.pose.translation;
    let mission = world.resource::<Mission>();
    Ok(mission.geodetic(point_m).map(|at| {
        json!({
            "latitude_deg": at.place.latitude_deg,
            "longitude_deg": at.place.longitude_deg,
            "height_m": at.height_m,
            "clearance_m": mission.clearance_m(point_m),
        })
    }))
}

pub(crate) fn plugin(app: &mut App) {
    app.add_function("pose", pose).add_function("pose_at", pose_at_epoch).add_function("location", location);
}
