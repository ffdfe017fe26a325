//! The camera: five rigs, the commands that move them, and the user's settings.
//!
//! | rig | frame | holds still against |
//! | --- | --- | --- |
//! | surface | the body's fixed frame | the ground, with gravity up |
//! | orbit | the body's `EclipticJ2000` frame | the stars |
//! | follow | the site frame | a prim |
//! | authored | the site frame | a `Camera` prim |
//! | flight | the site frame | a path through keys |
//!
//! Commands change the [`CameraState`], and `writer` alone turns that into the [`FramePose`](perilune_core::FramePose)
//! and [`Lens`] of the [`ActiveCamera`](perilune_core::ActiveCamera). Moves are timed in ticks, paused ones
//! included, so their pace does not depend on the celestial rate.

mod choosing;
mod ease;
mod flight;
mod follow;
mod orbit;
mod orbit_commands;
mod rig;
mod settings;
mod spline;
mod start;
mod state;
mod steering;
mod surface;
mod surroundings;
mod transit;
mod view;
mod writer;

use bevy::prelude::*;
use perilune_core::SimAppExt;
use perilune_frames::{Code, Diagnostic};
pub use state::CameraState;

pub use choosing::{Follow, LookThrough, PlaceCamera};
pub use flight::{CameraKey, FlyThrough};
pub use orbit::OrbitViewHistory;
pub use orbit_commands::{AnimateOrbitCameraDirection, BodyName, OrbitBody, SetOrbitOffset};
#[doc(hidden)]
pub use settings::read_settings;
pub use settings::{CameraInputSettings, SetSetting, SettingsFile, load_settings};
pub use start::ReleaseAvatar;
pub use steering::{Look, MoveCamera, Zoom, ZoomBy};
pub use view::{CameraMode, CameraView, RigKind, view};
pub use writer::{Lens, OrbitalView};

/// The user's point of view, under the name that release 0.1 gave it.
#[deprecated(note = "renamed to `CameraState`")]
pub type Avatar = CameraState;

/// The furthest that a camera goes from a body or a prim: beyond the planets.
const FURTHEST_M: f64 = 1e13;

/// Refuses a field that lies outside its range, as NaN does.
fn check_range(field: &str, value: f64, lowest: f64, highest: f64) -> Result<f64, Diagnostic> {
    if (lowest..=highest).contains(&value) {
        return Ok(value);
    }
    let [lowest, highest] =
        [lowest, highest].map(|end| if end.abs() < 1e7 { end.to_string() } else { format!("{end:e}") });
    Err(Diagnostic::new(
        Code::InvalidValue,
        format!("{field} is {value:?}; it must be from {lowest} to {highest}"),
    ))
}

/// Refuses an angle or a distance that is NaN or absurd.
fn check_finite(field: &str, value: f64) -> Result<f64, Diagnostic> {
    check_range(field, value, -FURTHEST_M, FURTHEST_M)
}

/// How long a move takes: what the command says, or else `default_s`.
fn check_duration(given_s: Option<f64>, default_s: f64) -> Result<f64, Diagnostic> {
    check_range("duration_s", given_s.unwrap_or(default_s), 0.0, 3600.0)
}

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((settings::plugin, writer::plugin, start::plugin, view::plugin))
        // Pictures read it, and a build that cannot draw must not take it for a misspelling.
        .declare_attributes(&["perilune:terrain:photometry"])
        .declare_relationships(&[start::STARTING_CAMERA])
        .add_command::<Zoom>()
        .add_command::<ZoomBy>()
        .add_command::<Look>()
        .add_command::<MoveCamera>()
        .add_command::<OrbitBody>()
        .add_command::<AnimateOrbitCameraDirection>()
        .add_command::<SetOrbitOffset>()
        .add_command::<LookThrough>()
        .add_command::<Follow>()
        .add_command::<PlaceCamera>()
        .add_command::<FlyThrough>()
        .add_command::<ReleaseAvatar>();
}
