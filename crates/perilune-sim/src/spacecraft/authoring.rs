//! Spacecraft from their USD attributes.

use std::sync::Arc;

use bevy::prelude::*;
use perilune_core::{
    Clock, Frames, Mission, PoseSource, PrimRef, Signals, Sky, Warnings, choice, settle_poses,
};
use perilune_frames::{BodyId, Code, Diagnostic, text::decode};
use perilune_scene::Asset;
use perilune_sky::trajectory::Trajectory;

use super::{
    QUANTITIES, Spacecraft,
    flight::{Attitude, Flight},
    frame_of,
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
) -> Result<(), Diagnostic> {
    for (entity, prim) in &prims {
        let Some(trajectory) = trajectory(prim, &mission)? else { continue };
        let site = mission.site.ok_or_else(|| {
            prim.diagnostic(
                Code::Missing,
                "a trajectory needs a site; set perilune:site:latitude and :longitude",
            )
        })?;
        if prim.has_api("PhysicsRigidBodyAPI") {
            return Err(
                prim.diagnostic(Code::Conflict, "a trajectory and physics cannot both move it; remove one")
            );
        }
        for warning in trajectory.diagnostics() {
            warnings.add(prim.attribute_diagnostic(warning.code(), FILE, format!("{FILE}: {warning}")));
        }
        let about = prim.text(DRAWN_ABOUT)?.map_or(Ok(site.body), str::parse);
        let about =
            about.map_err(|error| prim.diagnostic(Code::InvalidValue, format!("{DRAWN_ABOUT}: {error}")))?;
        let drawn_in = frame_of(about, choice(prim, DRAWN_AXES, [("inertial", false), ("fixed", true)])?);
        frames.index.get(drawn_in).map_err(|error| prim.diagnostic(Code::InvalidValue, error))?;
        let attitude =
            choice(prim, ATTITUDE, [("orbit", Attitude::Orbit), ("inertial", Attitude::Inertial)])?;
        let unusable_from = trajectory.unusable_from();
        let flight = Arc::new(Flight { trajectory: Arc::new(trajectory), attitude, site });
        let source = PoseSource::starting(flight.clone(), &sky, &clock);
        let signals = QUANTITIES.map(|quantity| signals.add(&prim.path, quantity));
        commands.entity(entity).insert((source, Spacecraft { drawn_in, flight, signals, unusable_from }));
        commands.queue(settle_poses);
    }
    Ok(())
}

fn trajectory(prim: &PrimRef, mission: &Mission) -> Result<Option<Trajectory>, Diagnostic> {
    let object = prim.number(OBJECT)?.map(|id| BodyId(id as i32));
    match (prim.asset(FILE)?, object) {
        (Some(file), _) => {
            read(&file, object, mission).map_err(|error| error.during(format!("trajectory {file}")))
        }
        (None, Some(object)) => {
            Trajectory::from_kernels(object, &mission.ephemeris).map_err(Diagnostic::from)
        }
        (None, None) => return Ok(None),
    }
    .map(Some)
    .map_err(|problem| prim.diagnostic(problem.code(), problem))
}

fn read(file: &Asset, object: Option<BodyId>, mission: &Mission) -> Result<Trajectory, Diagnostic> {
    let bytes = file.read().map_err(|error| Diagnostic::new(Code::Unreadable, error))?;
    if !bytes.starts_with(b"DAF/") && !bytes.starts_with(b"NAIF/DAF") {
        return Ok(Trajectory::from_oem(&decode(&bytes), &mission.ephemeris)?);
    }
    drop(bytes);
    let path = file
        .path()
        .ok_or_else(|| Diagnostic::new(Code::Unsupported, "an SPK must be a file of its own; unpack it"))?;
    Ok(Trajectory::from_spk(path.to_owned(), object, &mission.options.kernels)?)
}
