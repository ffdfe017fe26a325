//! Gauges of the ground and thermal nodes from their USD attributes.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use glam::DVec3;
use perilune_core::{
    Agenda, Clock, Mission, PrimPoses, PrimRef, Signals, SitePose, TimeBase, Warnings, number_within,
    required_within,
};
use perilune_frames::{BodyId, Code, Diagnostic};
use perilune_survey::{HIGHLAND_ALBEDO, MAX_ALBEDO};

use super::{
    GroundGauge, NODE_S, ThermalNode,
    balance::{Finish, Lump, Radiator},
    ground::NO_GROUND,
    node::Heater,
};
use crate::power;

const GROUND: &str = "perilune:ground:temperature";
const ALBEDO: &str = "perilune:ground:albedo";
const MASS: &str = "perilune:thermal:mass";
const SPECIFIC_HEAT: &str = "perilune:thermal:specificHeat";
const TEMPERATURE: &str = "perilune:thermal:temperature";
const AREA: &str = "perilune:thermal:area";
const INSULATION: &str = "perilune:thermal:insulation";
const ABSORPTIVITY: &str = "perilune:thermal:absorptivity";
const EMISSIVITY: &str = "perilune:thermal:emissivity";
const CONDUCTANCE: &str = "perilune:thermal:conductance";
const DISSIPATION: &str = "perilune:thermal:dissipation";
const RADIATOR_AREA: &str = "perilune:thermal:radiatorArea";
const RADIATOR_NORMAL: &str = "perilune:thermal:radiatorNormal";
const RADIATOR_ABSORPTIVITY: &str = "perilune:thermal:radiatorAbsorptivity";
const RADIATOR_EMISSIVITY: &str = "perilune:thermal:radiatorEmissivity";
const RADIATOR_SHUT_BELOW: &str = "perilune:thermal:radiatorShutBelow";
const HEATER_POWER: &str = "perilune:thermal:heaterPower";
const SETPOINT: &str = "perilune:thermal:setpoint";
#[rustfmt::skip]
pub(super) const ATTRIBUTES: &[&str] = &[
    GROUND, ALBEDO,
    MASS, SPECIFIC_HEAT, TEMPERATURE, AREA, INSULATION, ABSORPTIVITY, EMISSIVITY, CONDUCTANCE, DISSIPATION,
    RADIATOR_AREA, RADIATOR_NORMAL, RADIATOR_ABSORPTIVITY, RADIATOR_EMISSIVITY, RADIATOR_SHUT_BELOW,
    HEATER_POWER, SETPOINT,
];
/// Attributes that mean nothing without another.
const NEEDS: [(&str, &str); 5] = [
    (RADIATOR_NORMAL, RADIATOR_AREA),
    (RADIATOR_ABSORPTIVITY, RADIATOR_AREA),
    (RADIATOR_EMISSIVITY, RADIATOR_AREA),
    (RADIATOR_SHUT_BELOW, RADIATOR_AREA),
    (SETPOINT, HEATER_POWER),
];

const KELVINS: RangeInclusive<f64> = 1.0..=2000.0;
const WATTS: RangeInclusive<f64> = 0.0..=1e9;
const AREAS_M2: RangeInclusive<f64> = 0.0..=1e6;
/// A temperature below this was more likely meant in degrees Celsius.
const DOUBTFUL_K: f64 = 100.0;

pub(super) fn adopt(
    mut commands: Commands,
    prims: Query<(Entity, &PrimRef, &SitePose), Added<PrimRef>>,
    (mission, clock, poses): (Res<Mission>, Res<Clock>, PrimPoses),
    (mut agenda, mut signals, mut warnings): (ResMut<Agenda>, ResMut<Signals>, ResMut<Warnings>),
) -> Result<(), Diagnostic> {
    for (entity, prim, pose) in &prims {
        let is_node = prim
            .attribute_names()
            .any(|name| name.starts_with("perilune:thermal:") && ATTRIBUTES.contains(&name));
        let asks = prim.flag(GROUND)?;
        if !is_node && asks != Some(true) {
            if asks.is_none() && has(prim, ALBEDO) {
                warnings.add(ignored(prim, ALBEDO, GROUND));
            }
            continue;
        }
        let home = ground_beneath(prim, &mission, pose.now.pose.translation, poses.is_flying(entity))?;
        let albedo = number_within(prim, ALBEDO, 0.0..=MAX_ALBEDO)?.unwrap_or(HIGHLAND_ALBEDO);
        let (grid, mut part) = (agenda.every(&clock, TimeBase::Celestial, NODE_S), commands.entity(entity));
        part.insert(GroundGauge::new(albedo, grid, signals.add(&prim.path, "ground_k"), home, clock.epoch()));
        if !is_node {
            continue;
        }
        let (parts, signal) = ((lump(prim, pose)?, heater(prim)?), signals.add(&prim.path, "temperature_k"));
        let temperature_k = number_within(prim, TEMPERATURE, KELVINS)?.unwrap_or(293.15);
        part.insert(ThermalNode::new(parts, temperature_k, (grid, signal), clock.elapsed_s()));
        if parts.1.is_some() {
            let columns = ["heater_w", "heater_wh"].map(|quantity| signals.add(&prim.path, quantity));
            part.insert(power::heater(columns, clock.elapsed_s()));
        }
        doubts(prim, &mission, pose)?.into_iter().for_each(|doubt| warnings.add(doubt));
    }
    Ok(())
}

/// The unit vector of the ground beneath a prim, if that is lunar regolith.
fn ground_beneath(
    prim: &PrimRef,
    mission: &Mission,
    point_m: DVec3,
    is_flying: bool,
) -> Result<DVec3, Diagnostic> {
    let (code, problem) = match mission.site {
        None => (Code::Missing, "a temperature needs a site; set perilune:site:latitude and :longitude"),
        Some(site) if site.body != BodyId::MOON => {
            (Code::Unsupported, "temperatures are modelled only on the Moon; use an FMU on another body")
        }
        Some(_) if is_flying => (
            Code::Unsupported,
            "temperatures are modelled only near the ground; use an FMU aboard a spacecraft",
        ),
        Some(_) if mission.clearance_m(point_m).is_none() => (Code::NotCovered, NO_GROUND),
        Some(site) => return Ok(site.pose.transform_point(point_m).normalize()),
    };
    Err(prim.diagnostic(code, problem))
}

fn lump(prim: &PrimRef, pose: &SitePose) -> Result<Lump, Diagnostic> {
    let number =
        |name, range, usual: f64| Ok::<_, Diagnostic>(number_within(prim, name, range)?.unwrap_or(usual));
    let finish = |[absorptivity, emissivity]: [&'static str; 2], usual: [f64; 2]| {
        Ok::<_, Diagnostic>(Finish {
            absorptivity: number(absorptivity, 0.0..=1.0, usual[0])?,
            emissivity: number(emissivity, 0.01..=1.0, usual[1])?,
        })
    };
    let authored = prim.vector(RADIATOR_NORMAL)?;
    let normal = authored.map_or(Some(DVec3::Y), |raw| prim.scene.convert_direction(raw).try_normalize());
    let normal = normal.ok_or_else(|| {
        prim.diagnostic(Code::InvalidValue, format!("{RADIATOR_NORMAL} has no length; give it a direction"))
    })?;
    Ok(Lump {
        capacity_j_k: required_within(prim, MASS, 1e-3..=1e9)? * number(SPECIFIC_HEAT, 10.0..=1e5, 900.0)?,
        area_m2: required_within(prim, AREA, AREAS_M2)?,
        finish: finish([ABSORPTIVITY, EMISSIVITY], [0.4, 0.8])?,
        insulation: number(INSULATION, 0.0..=1.0, 0.02)?,
        conductance_w_k: number(CONDUCTANCE, 0.0..=1e6, 0.0)?,
        radiator: Radiator {
            area_m2: number(RADIATOR_AREA, AREAS_M2, 0.0)?,
            finish: finish([RADIATOR_ABSORPTIVITY, RADIATOR_EMISSIVITY], [0.15, 0.85])?,
            // Under a mirror or a shear, a normal stays square to the shape.
            normal: (pose.stretch.inverse().transpose() * normal).normalize_or(normal),
            shut_below_k: number_within(prim, RADIATOR_SHUT_BELOW, KELVINS)?,
        },
        dissipation_w: number(DISSIPATION, WATTS, 0.0)?,
    })
}

fn heater(prim: &PrimRef) -> Result<Option<Heater>, Diagnostic> {
    let Some(most_w) = number_within(prim, HEATER_POWER, WATTS)? else { return Ok(None) };
    if prim.attribute_names().any(|name| name.starts_with("perilune:load:")) {
        let problem =
            format!("{HEATER_POWER} makes it a load already; put the other load on a prim beneath it");
        return Err(prim.diagnostic(Code::Conflict, problem));
    }
    Ok(Some(Heater { most_w, setpoint_k: required_within(prim, SETPOINT, KELVINS)? }))
}

fn doubts(prim: &PrimRef, mission: &Mission, pose: &SitePose) -> Result<Vec<Diagnostic>, Diagnostic> {
    let unused = NEEDS.into_iter().filter(|(name, needed)| has(prim, name) && !has(prim, needed));
    let mut doubts: Vec<_> = unused.map(|(name, needed)| ignored(prim, name, needed)).collect();
    for name in [TEMPERATURE, SETPOINT, RADIATOR_SHUT_BELOW] {
        if let Some(kelvin) = prim.number(name)?.filter(|kelvin| *kelvin < DOUBTFUL_K) {
            let problem = format!("{name} is {kelvin} kelvins; if it is in degrees Celsius, add 273.15");
            doubts.push(prim.attribute_diagnostic(Code::Doubtful, name, problem));
        }
    }
    if let Some(above_m) = mission.clearance_m(pose.now.pose.translation).filter(|above_m| *above_m < -0.01) {
        let problem =
            format!("the thermal node is {:.2} m underground; raise it, or set perilune:onGround", -above_m);
        doubts.push(prim.diagnostic(Code::Doubtful, problem));
    }
    Ok(doubts)
}

fn has(prim: &PrimRef, attribute: &str) -> bool {
    prim.attribute_names().any(|name| name == attribute)
}

fn ignored(prim: &PrimRef, name: &str, needed: &str) -> Diagnostic {
    prim.attribute_diagnostic(
        Code::Ignored,
        name,
        format!("{name} has no effect without {needed}; set that too"),
    )
}
