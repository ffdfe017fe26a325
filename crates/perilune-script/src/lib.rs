//! Rhai scripts in lockstep with the simulation.
