//! Spacecraft trajectories.
