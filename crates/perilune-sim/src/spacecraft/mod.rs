//! Prims that fly a trajectory from an SPK or a CCSDS OEM, on celestial time.

mod authoring;
mod flight;

use std::sync::Arc;

use bevy::prelude::*;
use glam::DVec3;
use perilune_core::{
    Adopt, AdoptSet, Clock, Frames, Instant, Mission, PrimIndex, PrimPoses, PrimRef, Run, RuntimeFaults,
    SignalId, Signals, SimAppExt, Step, Tick, TickSet, TypedCommand, Visit, VisitSet, Warnings, refuse,
};
use perilune_frames::{BodyId, Code, Diagnostic, ReferenceFrame};
use perilune_sky::{Epoch, trajectory::Trajectory};
use serde::Deserialize;

use self::flight::Flight;

/// How much of a path is drawn, before and after the present.
const DRAWN_S: f64 = 15.0 * 86_400.0;
const QUANTITIES: [&str; 5] = ["altitude_m", "speed_mps", "latitude_deg", "longitude_deg", "in_span"];

/// Finds prims' poses at any instant of the last step, under the name that release 0.1 gave it.
#[deprecated(note = "renamed to `perilune::sim::PrimPoses`")]
pub type Whereabouts<'w, 's> = PrimPoses<'w, 's>;

/// A prim with `perilune:trajectory:file` or `perilune:trajectory:object`.
#[derive(Component)]
pub struct Spacecraft {
    /// The frame that its path is drawn in.
    pub drawn_in: ReferenceFrame,
    flight: Arc<Flight>,
    signals: [SignalId; QUANTITIES.len()],
    /// Where each stretch of its trajectory that cannot be evaluated begins.
    unusable_from: Vec<Epoch>,
}

impl Spacecraft {
    /// The trajectory that it flies.
    pub fn trajectory(&self) -> &Arc<Trajectory> {
        &self.flight.trajectory
    }

    /// Its path in [`drawn_in`](Self::drawn_in), for 15 days either side of `now`.
    pub fn drawn_path(&self, now: Epoch) -> Vec<(Epoch, DVec3)> {
        self.trajectory().path(self.drawn_in, now.plus_s(-DRAWN_S), now.plus_s(DRAWN_S))
    }
}

/// Chooses the frame that a spacecraft's path is drawn in.
#[derive(Clone, Debug, Deserialize)]
pub struct ShowTrajectory {
    /// The spacecraft.
    pub path: String,
    /// The body at the frame's origin, by name.
    pub body: String,
    /// Whether the frame turns with the body. By default it is inertial.
    #[serde(default)]
    pub fixed: bool,
}

impl TypedCommand for ShowTrajectory {
    const NAME: &'static str = "ShowTrajectory";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let frame = frame_of(
            self.body.parse().map_err(|error| Diagnostic::new(Code::InvalidValue, error))?,
            self.fixed,
        );
        world.resource::<Frames>().index.get(frame)?;
        let entity = world.resource::<PrimIndex>().require(&self.path)?;
        let spacecraft = world.get_mut::<Spacecraft>(entity);
        spacecraft
            .ok_or_else(|| {
                Diagnostic::new(Code::WrongKind, format!("{} has no perilune:trajectory:file", self.path))
            })?
            .drawn_in = frame;
        Ok(())
    }
}

fn frame_of(body: BodyId, fixed: bool) -> ReferenceFrame {
    if fixed { ReferenceFrame::BodyFixed { body } } else { ReferenceFrame::EclipticJ2000 { center: body } }
}

fn publish(
    fleet: Query<(&PrimRef, &Spacecraft)>,
    (mission, instant, clock): (Res<Mission>, Res<Instant>, Res<Clock>),
    mut faults: ResMut<RuntimeFaults>,
    (mut signals, mut warnings): (ResMut<Signals>, ResMut<Warnings>),
) {
    for (prim, spacecraft) in &fleet {
        let (inertial, flying) = match spacecraft.flight.inertial(instant.epoch()) {
            Ok(state) => state,
            Err(error) => {
                faults.raise(&clock, &prim.path, error);
                continue;
            }
        };
        let at = mission.geodetic(spacecraft.flight.to_site(inertial, &instant.sky).pose.translation);
        let [height_m, latitude, longitude] =
            at.map_or([0.0; 3], |at| [at.height_m, at.place.latitude_deg, at.place.longitude_deg]);
        let values = [height_m, inertial.velocity.length(), latitude, longitude, f64::from(flying)];
        for (signal, value) in spacecraft.signals.into_iter().zip(values) {
            signals.set(signal, value);
        }
        if !flying {
            let (first, last) = spacecraft.trajectory().span();
            let problem = format!(
                "its trajectory spans {first} to {last}, and leaves part of the run uncovered, so there it waits \
                 at the nearest state, with in_span 0 and no radio contact; extend it, or shorten the run"
            );
            warnings.add(prim.diagnostic(Code::NotCovered, problem));
        }
    }
}

/// A step can pass over the whole of an unusable segment, with no instant in it to find that out.
fn check_passed(
    fleet: Query<(&PrimRef, &Spacecraft)>,
    (clock, step, run): (Res<Clock>, Res<Step>, Res<Run>),
    mut faults: ResMut<RuntimeFaults>,
) {
    let from_s = clock.elapsed_s() - step.seconds() * clock.celestial.rate();
    let passed_et_s =
        clock.celestial.epoch_at(from_s).et_s()..clock.celestial.epoch_at(run.counted_s(&clock)).et_s();
    for (prim, spacecraft) in &fleet {
        let passed = spacecraft.unusable_from.iter().filter(|epoch| passed_et_s.contains(&epoch.et_s()));
        for error in passed.filter_map(|epoch| spacecraft.flight.inertial(*epoch).err()) {
            faults.raise(&clock, &prim.path, error);
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_attributes(authoring::ATTRIBUTES)
        .add_command::<ShowTrajectory>()
        .add_systems(Adopt, authoring::adopt_spacecraft.pipe(refuse).in_set(AdoptSet::PoseSources))
        .add_systems(Tick, check_passed.in_set(TickSet::Camera))
        .add_systems(Visit, publish.in_set(VisitSet::Sky));
}
