//! The headless simulation.
