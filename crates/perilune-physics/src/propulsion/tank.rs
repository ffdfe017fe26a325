//! Propellant in a body.

use std::sync::Arc;

use bevy::prelude::*;
use glam::{DMat3, DVec3};
use perilune_core::{Clock, Describe, History, Occurrence, Quantity, SignalId, Topic, Unit};

use crate::parts::MassSpec;

/// A prim with `perilune:tank:propellant`. What it holds is a ball that stays about the prim's origin.
#[derive(Component)]
pub(crate) struct Tank {
    pub path: Arc<str>,
    /// The prim of the body that it is in, and its place in that body's frame.
    pub body: Entity,
    pub centre_m: DVec3,
    pub radius_m: f64,
    pub loaded_kg: f64,
    pub propellant_kg: f64,
    pub signal: SignalId,
    /// When it ran dry, with the celestial seconds run by then.
    pub emptied: Option<(Occurrence, f64)>,
}

impl Tank {
    pub(super) fn mass(&self) -> MassSpec {
        let inertia_kg_m2 = DMat3::IDENTITY * (0.4 * self.propellant_kg * self.radius_m * self.radius_m);
        MassSpec { mass_kg: self.propellant_kg, centre_m: self.centre_m, inertia_kg_m2 }
    }

    /// Takes a share of what it holds.
    pub(super) fn drain(&mut self, share: f64, clock: &Clock) {
        self.propellant_kg *= 1.0 - share;
        if self.propellant_kg == 0.0 {
            let mut event = Occurrence::new("empty", Topic::Alert, clock.epoch());
            event.label = "Tank empty".to_owned();
            self.emptied = Some((event, clock.elapsed_s()));
        }
    }

    fn share_left(&self) -> f64 {
        if self.loaded_kg > 0.0 { self.propellant_kg / self.loaded_kg } else { 0.0 }
    }
}

impl Describe for Tank {
    const KIND: &'static str = "Tank";
    const TOPIC: Topic = Topic::Power;

    fn readings(&self) -> Vec<Quantity> {
        vec![
            Quantity::new("propellant_kg", self.propellant_kg, Unit::Kilograms),
            Quantity::new("share_left", self.share_left(), Unit::Share),
        ]
    }

    fn history(&self, _: f64) -> History {
        let mut history = History::of_totals([
            Quantity::new("propellant_kg", self.propellant_kg, Unit::Kilograms)
                .worded("", " left")
                .headline("Propellant left"),
            Quantity::new("burnt_kg", self.loaded_kg - self.propellant_kg, Unit::Kilograms)
                .worded("", " burnt")
                .column(),
        ]);
        if let Some((event, elapsed_s)) = &self.emptied {
            history.totals.push(
                Quantity::new("first_empty_s", *elapsed_s, Unit::Seconds).worded("empty after ", "").alert(),
            );
            history.events.push(event.clone());
        }
        history
    }
}
