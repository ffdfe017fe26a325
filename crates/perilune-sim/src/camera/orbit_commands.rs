//! The commands of the orbit rig.

use bevy::prelude::World;
use perilune_core::TypedCommand;
use perilune_frames::{BodyId, Code, Diagnostic};
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;

use super::{
    check_duration, check_finite, check_range,
    ease::Ease,
    orbit::{Chosen, Orbit, direction},
    rig::Rig,
    state::TURN_S,
    writer::steer,
};

/// How long the way to another body takes.
const TRAVEL_S: f64 = 2.0;
/// A first visit is at this many of the body's radii from its centre, where the whole disc shows.
const ARRIVAL_RADII: f64 = 4.0;

/// A body, which a script gives by name or by NAIF id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BodyName(pub BodyId);

impl<'de> Deserialize<'de> for BodyName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = match Value::deserialize(deserializer)? {
            Value::String(name) => name,
            other => other.as_f64().map_or_else(|| other.to_string(), |id| id.to_string()),
        };
        text.parse().map(Self).map_err(D::Error::custom)
    }
}

/// Goes into orbit of a body: to the view saved for it, or else to above where the camera is.
#[derive(Clone, Debug, Deserialize)]
pub struct OrbitBody {
    /// The body.
    pub body: BodyName,
    /// By default 2 s.
    pub duration_s: Option<f64>,
}

impl TypedCommand for OrbitBody {
    const NAME: &'static str = "OrbitBody";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        steer(world, |state, around| {
            let (globe, seconds) = (around.globe(self.body.0)?, check_duration(self.duration_s, TRAVEL_S)?);
            if matches!(&state.rig, Rig::Orbit(orbit) if orbit.globe == globe) {
                return Ok(());
            }
            let mut orbit = Orbit::through(around, globe, state.seen);
            orbit.view.radius_m = ARRIVAL_RADII * globe.radius_m;
            if let Some(saved) = state.history.0.get(&globe.id) {
                (orbit.view, orbit.chosen) = (*saved, Chosen::Direction);
            }
            state.leave_for(around, Rig::Orbit(orbit), seconds);
            Ok(())
        })
    }
}

fn not_in_orbit() -> Diagnostic {
    Diagnostic::new(Code::Conflict, "the camera is not in orbit; send OrbitBody first, or zoom out")
}

/// Eases along the present orbit by the short way, and keeps its radius and vertical offset.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct AnimateOrbitCameraDirection {
    /// The longitude to arrive at, in the body's `EclipticJ2000` frame.
    pub yaw_deg: f64,
    /// The latitude.
    pub pitch_deg: f64,
    /// By default, the `orbit_direction_animation_duration_s` setting.
    pub duration_s: Option<f64>,
}

impl TypedCommand for AnimateOrbitCameraDirection {
    const NAME: &'static str = "AnimateOrbitCameraDirection";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let to = direction(
            check_finite("yaw_deg", self.yaw_deg)?,
            check_range("pitch_deg", self.pitch_deg, -90.0, 90.0)?,
        );
        steer(world, |state, around| {
            let seconds =
                check_duration(self.duration_s, around.settings.orbit_direction_animation_duration_s)?;
            let Rig::Orbit(orbit) = &mut state.rig else { return Err(not_in_orbit()) };
            orbit.swing_to(to, Ease::over(seconds));
            if let Some(zoom) = &mut state.zoom {
                zoom.awaits_swing = false;
            }
            Ok(())
        })
    }
}

/// Lifts the point that the orbit camera looks at.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct SetOrbitOffset {
    /// From the body's centre, along the ecliptic's north.
    pub vertical_offset_m: f64,
}

impl TypedCommand for SetOrbitOffset {
    const NAME: &'static str = "SetOrbitOffset";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let offset_m = check_finite("vertical_offset_m", self.vertical_offset_m)?;
        steer(world, |state, around| {
            let Rig::Orbit(mut orbit) = state.rig.clone() else { return Err(not_in_orbit()) };
            orbit.view.vertical_offset_m = offset_m;
            orbit.choose(Chosen::Direction);
            state.pass(around, TURN_S, |rig| *rig = Rig::Orbit(orbit));
            Ok(())
        })
    }
}
