//! Spacecraft from their USD attributes.

use std::{error::Error, sync::Arc};

use bevy::prelude::*;
use perilune_frames::{BodyId, text::decode};
use perilune_scene::Asset;
use perilune_sky::trajectory::Trajectory;

use super::{Attitude, QUANTITIES, Spacecraft, frame_of};
use crate::{
    Clock, Frames, Mission, PrimRef, Signals, SimError, Sky, Warnings, attributes::choice, settle_poses,
};

const FILE: &str = "perilune:trajectory:file";
const OBJECT: &str = "perilune:trajectory:object";
const ATTITUDE: &str = "perilune:trajectory:attitude";
const DRAWN_ABOUT: &str = "perilune:trajectory:drawnAbout";
const DRAWN_AXES: &str = "perilune:trajectory:drawnAxes";
pub(super) const ATTRIBUTES: &[&str] = &[FILE, OBJECT, ATTITUDE, DRAWN_ABOUT, DRAWN_AXES];

pub(super) fn adopt_spacecraft(
    mut commands: Commands,
    prims: Query<(Entity, &PrimRef), Added<PrimRef>>,
    (mission, clock, sky, frames): (Res<Mission>, Res<Clock>, Res<Sky>, Res<Frames>),
    (mut signals, mut warnings): (ResMut<Signals>, ResMut<Warnings>),
) -> Result<(), SimError> {
    for (entity, prim) in &prims {
        let Some(trajectory) = trajectory(prim, &mission)? else { continue };
        let site = mission.site.ok_or_else(|| {
            SimError::at(prim, "a trajectory needs a site; set perilune:site:latitude and :longitude")
        })?;
        if prim.has_api("PhysicsRigidBodyAPI") {
            return Err(SimError::at(prim, "a trajectory and physics cannot both move it; remove one"));
        }
        for warning in trajectory.warnings() {
            warnings.push(SimError::at(prim, format!("{FILE}: {warning}")).to_string());
        }
        let about = prim.text(DRAWN_ABOUT)?.map_or(Ok(site.body), str::parse);
        let about = about.map_err(|error| SimError::at(prim, format!("{DRAWN_ABOUT}: {error}")))?;
        let drawn_in = frame_of(about, choice(prim, DRAWN_AXES, [("inertial", false), ("fixed", true)])?);
        frames.index.get(drawn_in).map_err(|error| SimError::at(prim, error))?;
        let spacecraft = Spacecraft {
            drawn_in,
            trajectory: Arc::new(trajectory),
            attitude: choice(prim, ATTITUDE, [("orbit", Attitude::Orbit), ("inertial", Attitude::Inertial)])?,
            site,
            signals: QUANTITIES.map(|quantity| signals.add(&prim.path, quantity)),
        };
        commands.entity(entity).insert((spacecraft.driven(&sky, &clock), spacecraft));
        commands.queue(settle_poses);
    }
    Ok(())
}

fn trajectory(prim: &PrimRef, mission: &Mission) -> Result<Option<Trajectory>, SimError> {
    let object = prim.number(OBJECT)?.map(|id| BodyId(id as i32));
    match (prim.asset(FILE)?, object) {
        (Some(file), _) => {
            read(&file, object, mission).map_err(|error| format!("trajectory {file}: {error}"))
        }
        (None, Some(object)) => {
            Trajectory::from_kernels(object, &mission.ephemeris).map_err(|error| error.to_string())
        }
        (None, None) => return Ok(None),
    }
    .map(Some)
    .map_err(|problem| SimError::at(prim, problem))
}

fn read(file: &Asset, object: Option<BodyId>, mission: &Mission) -> Result<Trajectory, Box<dyn Error>> {
    let bytes = file.read()?;
    if !bytes.starts_with(b"DAF/") && !bytes.starts_with(b"NAIF/DAF") {
        return Ok(Trajectory::from_oem(&decode(&bytes), &mission.ephemeris)?);
    }
    drop(bytes);
    let path = file.path().ok_or("an SPK must be a file of its own; unpack it")?;
    Ok(Trajectory::from_spk(path.to_owned(), object, &mission.options.kernels)?)
}
