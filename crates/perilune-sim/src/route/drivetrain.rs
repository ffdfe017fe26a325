//! What a slope costs a vehicle's wheels and motors, by the wheel-soil law's steady state.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glam::DVec3;
use perilune_physics::{self as physics, Motors, MountedWheel, RunningGear, SiteSoil};
use perilune_planner::Traction;
use perilune_terrain::soil::{LoadedWheel, Soil, SoilMap, SteadyState};

use super::course::Effort;

/// The steady state is solved at slopes this far apart, and interpolated. A solve takes 0.3 ms.
const SLOPE_STEP_DEG: f64 = 0.25;

/// What one prim's [`Motors`] draw while their vehicle drives.
#[derive(Clone, Copy)]
pub(super) struct Draw {
    pub motors: Entity,
    /// Their watts for each watt at all the vehicle's shafts.
    per_shaft_w: f64,
    idle_w: f64,
}

impl Draw {
    pub fn power_w(&self, shaft_w: f64) -> f64 {
        self.per_shaft_w * shaft_w + self.idle_w
    }
}

/// The wheels of a vehicle, which share its weight equally, and their drives.
pub(super) struct Drivetrain {
    pub draws: Vec<Draw>,
    gear: RunningGear,
    /// With the wheels as it meets them. There is none on rigid ground.
    soil: Option<(SoilMap, Vec<LoadedWheel>)>,
    /// For each soil that has been met, by steps of slope.
    solved: Vec<(Soil, BTreeMap<i32, Option<SteadyState>>)>,
}

impl Drivetrain {
    /// Of the vehicle at a prim, if it has wheels and either a soil or motors.
    pub fn of(world: &World, prim: Entity) -> Option<Self> {
        let gear = physics::running_gear(world, prim)?;
        let share = (gear.wheels.len() as f64).recip();
        let mut draws: Vec<Draw> = Vec::new();
        for (motors, idle_w) in gear.wheels.iter().filter_map(|wheel| wheel.motor) {
            let per_shaft_w = share / world.get::<Motors>(motors)?.efficiency();
            match draws.iter_mut().find(|draw| draw.motors == motors) {
                Some(draw) => {
                    (draw.per_shaft_w, draw.idle_w) = (draw.per_shaft_w + per_shaft_w, draw.idle_w + idle_w)
                }
                None => draws.push(Draw { motors, per_shaft_w, idle_w }),
            }
        }
        let loaded = |wheel: &MountedWheel| {
            let mut loaded = LoadedWheel::new(wheel.tread?, share * gear.mass_kg);
            loaded.rut_share = rut_share(&gear, wheel);
            Some(loaded)
        };
        let wheels = gear.wheels.iter().map(loaded).collect::<Option<Vec<_>>>();
        let soil = world.resource::<SiteSoil>().0.clone().zip(wheels);
        (soil.is_some() || !draws.is_empty()).then_some(Self { draws, gear, soil, solved: Vec::new() })
    }

    /// What it takes to climb a slope at a point of the site frame or, with none, outside every patch of
    /// other soil. The error says why the vehicle cannot.
    pub fn effort(&mut self, point_m: Option<DVec3>, slope_deg: f64) -> Result<Effort, String> {
        let soil = self.soil.as_ref().map(|(map, _)| point_m.map_or(*map.base(), |point_m| map.at(point_m)));
        let effort = match soil {
            Some(soil) => self.on_soil(soil, slope_deg).ok_or_else(|| match slope_deg {
                ..0.0 => format!("it would slide down a slope of {:.1} degrees", -slope_deg),
                _ => format!("its wheels dig in on a slope of {slope_deg:.1} degrees"),
            })?,
            None => {
                let pull_n = self.gear.mass_kg * self.gear.gravity_mps2 * slope_deg.to_radians().sin();
                Effort { shaft_j_per_m: pull_n.max(0.0), ..Effort::default() }
            }
        };
        let most_n: f64 = self.gear.wheels.iter().map(|wheel| wheel.most_torque_nm / wheel.radius_m).sum();
        if effort.shaft_j_per_m * (1.0 - effort.slip) > most_n {
            return Err(format!("its drives are too weak for a slope of {slope_deg:.1} degrees"));
        }
        Ok(effort)
    }

    fn on_soil(&mut self, soil: Soil, slope_deg: f64) -> Option<Effort> {
        let (_, wheels) = self.soil.as_ref()?;
        let known = self.solved.iter().position(|(solved, _)| *solved == soil).unwrap_or_else(|| {
            self.solved.push((soil, BTreeMap::new()));
            self.solved.len() - 1
        });
        let steps = slope_deg / SLOPE_STEP_DEG;
        let [below, above] = [steps.floor(), steps.ceil()].map(|step| {
            let solve =
                || SteadyState::on_slope(wheels, &soil, self.gear.gravity_mps2, step * SLOPE_STEP_DEG);
            *self.solved[known].1.entry(step as i32).or_insert_with(solve)
        });
        let (below, above) = (below?, above?);
        let between =
            |of: fn(&SteadyState) -> f64| of(&below) + (of(&above) - of(&below)) * (steps - steps.floor());
        Some(Effort {
            slip: between(|state| state.slip),
            sinkage_m: between(|state| state.sinkage_m),
            shaft_j_per_m: between(|state| state.shaft_j_per_m),
        })
    }

    /// What the planner needs, when only the motors at these prims draw on its battery: their energy for each
    /// metre across the map, and their idle loss.
    pub fn traction(&mut self, counted: &[Entity]) -> (Traction, f64) {
        let draws = self.draws.iter().filter(|draw| counted.contains(&draw.motors));
        let (gain, idle_w) =
            draws.fold((0.0, 0.0), |sum, draw| (sum.0 + draw.per_shaft_w, sum.1 + draw.idle_w));
        let j_per_m = |slope_deg: f64| {
            Some(gain * self.effort(None, slope_deg).ok()?.shaft_j_per_m / slope_deg.to_radians().cos())
        };
        (Traction::new(j_per_m), idle_w)
    }
}

/// The share of a wheel's width that follows in the rut of one ahead of it.
fn rut_share(gear: &RunningGear, wheel: &MountedWheel) -> f64 {
    let shared = |other: &MountedWheel| {
        let (offset_m, [own_m, other_m]) =
            (other.hub_m - wheel.hub_m, [wheel.tread?.width_m, other.tread?.width_m]);
        let shared_m = own_m.midpoint(other_m) - offset_m.dot(gear.up.cross(gear.forward)).abs();
        (offset_m.dot(gear.forward) > wheel.radius_m).then(|| shared_m.clamp(0.0, own_m.min(other_m)) / own_m)
    };
    gear.wheels.iter().filter_map(shared).fold(0.0, f64::max)
}
