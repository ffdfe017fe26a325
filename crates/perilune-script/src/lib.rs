//! Rhai scripts in lockstep with the simulation.
//!
//! A script reads top to bottom and lets time pass with `wait`. Rhai has no coroutines, so each
//! script has a thread of its own, but never runs beside the simulation: the two take turns at tick
//! boundaries, and a run repeats exactly.
//!
//! Every command and query that a plugin has registered with [`perilune_sim::SimAppExt`] is a
//! script function. A query whose name begins with `assert_` is an assertion: it answers `None` to
//! pass, or the reason why it fails.
//!
//! ```
//! use perilune_scene::{Asset, Bundle};
//! use perilune_script::ScriptPlugin;
//! use perilune_sim::{Mission, MissionOptions, SimError, Simulation};
//!
//! const FILES: Bundle = &[
//!     ("empty.usda", b"#usda 1.0\n"),
//!     ("program.rhai", b"wait(2); assert_near(clock().world_s, 2, 0);"),
//! ];
//! let asset = |name| Asset::bundled(FILES, name).ok_or("not in the bundle");
//!
//! let mission = Mission::load(&asset("empty.usda")?, &MissionOptions::default())?;
//! let mut simulation = Simulation::with(mission, |app| _ = app.add_plugins(ScriptPlugin))?;
//! perilune_script::start(simulation.world_mut(), &asset("program.rhai")?, |line| println!("{line}"))?;
//! simulation.run(|_| Ok::<_, SimError>(()))?;
//!
//! let outcome = perilune_script::outcome(simulation.world()).ok_or("no script ran")?;
//! assert_eq!((outcome.assertions, outcome.error), (1, None));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod api;
mod call;
mod difference;
mod engine;
mod error;
mod explain;
mod host;
mod imports;
pub mod limits;
mod lockstep;
mod modules;
mod polling;
mod running;
mod sizes;
mod standard;
pub mod testing;
mod values;

pub use api::function_names;
#[doc(hidden)]
pub use call::Call;
pub use error::{Place, ScriptError};
pub use host::{Outcome, ScriptPlugin, outcome, start, start_beside, stop, take_side_errors};
pub use imports::imported_files;
pub use modules::builtin_script;
