//! A runtime for lunar missions: an OpenUSD scene on the real Moon, under the real sky.
//!
//! Load a [`Mission`], run it in a [`Simulation`], and read poses and the sky:
//!
//! ```
//! use perilune::{Mission, MissionOptions, Simulation, builtin_scene, sim::SetClockRate};
//!
//! let mission = Mission::load(&builtin_scene("apollo11")?, &MissionOptions::default())?;
//! let mut simulation = Simulation::new(mission)?;
//! let at_touchdown = simulation.sky("/Site/Eagle")?.sun_el_deg;
//!
//! simulation.send(SetClockRate { rate: 3600.0 })?;
//! simulation.wait(6.0);
//! assert!(simulation.sky("/Site/Eagle")?.sun_el_deg > at_touchdown + 3.0);
//! # Ok::<(), perilune::SimError>(())
//! ```
//!
//! [`jobs`] does all that the command line does: whole runs with their reports, sweeps, scene tests,
//! surveys and pictures.
//!
//! To run inside your own Bevy app, add [`SimulationPlugin`] and call [`sim::load`] and
//! [`sim::tick`]. `examples/` shows both ways. The other modules are the workspace's crates, lowest first.

// The Python package brings the command with it, and so needs it in the library.
#[doc(hidden)]
pub mod cli;
pub mod jobs;

pub use perilune_frames as frames;
pub use perilune_frames::{Code, Diagnostic, Setting};
pub use perilune_scene as scene;
pub use perilune_scene::Asset;
pub use perilune_script as script;
pub use perilune_sim as sim;
pub use perilune_sim::{
    Limit, Mission, MissionOptions, SimError, Simulation, SimulationPlugin, builtin_scene,
};
pub use perilune_sky as sky;
pub use perilune_sky::Epoch;
pub use perilune_survey as survey;
pub use perilune_survey::SkyReading;
pub use perilune_terrain as terrain;
#[cfg(feature = "render")]
pub use perilune_view as view;
