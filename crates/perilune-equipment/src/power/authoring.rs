//! Panels, loads and batteries from their USD attributes.

use std::collections::HashMap;

use bevy::prelude::*;
use glam::DVec3;
use perilune_core::{
    Agenda, Clock, Connection, Mission, MovementTracker, PrimIndex, PrimPoses, PrimRef, Signals, SitePose,
    TimeBase, Tolerance, Warnings, choice, number_within, required_within,
};
use perilune_frames::{Code, Diagnostic};
use perilune_physics::Motors;
use perilune_scene::PrimId;

use super::{
    Battery, JOULES_PER_WH, Load, OffRateTravel, Panel, WiredTo,
    cell::Rating,
    load::{Demand, MOST_POWER_W},
    sunlight::{Cells, Facing},
};

const AREA: &str = "perilune:panel:area";
const EFFICIENCY: &str = "perilune:panel:efficiency";
const NORMAL: &str = "perilune:panel:normal";
const TRACKING: &str = "perilune:panel:tracking";
const AXIS: &str = "perilune:panel:axis";
const POWER: &str = "perilune:load:power";
const ON: &str = "perilune:load:on";
const WHILE_MOVING: &str = "perilune:load:whileMoving";
const CAPACITY: &str = "perilune:battery:capacityWh";
const CHARGE: &str = "perilune:battery:charge";
const MIN_CHARGE: &str = "perilune:battery:minCharge";
const MAX_CHARGE: &str = "perilune:battery:maxCharge";
const CHARGE_EFFICIENCY: &str = "perilune:battery:chargeEfficiency";
const DISCHARGE_EFFICIENCY: &str = "perilune:battery:dischargeEfficiency";
const MAX_CHARGE_POWER: &str = "perilune:battery:maxChargePower";
const MAX_DISCHARGE_POWER: &str = "perilune:battery:maxDischargePower";
pub(super) const WIRE: &str = "perilune:wiredTo";
#[rustfmt::skip]
pub(super) const ATTRIBUTES: &[&str] = &[
    AREA, EFFICIENCY, NORMAL, TRACKING, AXIS,
    POWER, ON, WHILE_MOVING,
    CAPACITY, CHARGE, MIN_CHARGE, MAX_CHARGE,
    CHARGE_EFFICIENCY, DISCHARGE_EFFICIENCY, MAX_CHARGE_POWER, MAX_DISCHARGE_POWER,
];

/// Between a panel's nodes on the Moon, the Sun moves a twelfth of its width.
pub(super) const NODE_S: f64 = 300.0;
const NODE_ABOARD_S: f64 = 30.0;

pub(super) fn adopt_batteries(
    mut commands: Commands,
    prims: Query<(Entity, &PrimRef), Added<PrimRef>>,
    clock: Res<Clock>,
    mut signals: ResMut<Signals>,
) -> Result<(), Diagnostic> {
    for (entity, prim) in prims.iter().filter(|(_, prim)| has_any(prim, "perilune:battery:")) {
        let capacity_j = required_within(prim, CAPACITY, 1e-6..=1e12)? * JOULES_PER_WH;
        let least = number_within(prim, MIN_CHARGE, 0.0..=0.99)?.unwrap_or(0.0);
        let most = number_within(prim, MAX_CHARGE, least..=1.0)?.unwrap_or(1.0);
        if most == least {
            return Err(prim.diagnostic(
                Code::InvalidValue,
                format!("{MAX_CHARGE} is {most}; raise it above {MIN_CHARGE}"),
            ));
        }
        let efficiency = |name| Ok::<_, Diagnostic>(number_within(prim, name, 0.01..=1.0)?.unwrap_or(1.0));
        let limit_w =
            |name| Ok::<_, Diagnostic>(number_within(prim, name, 0.0..=MOST_POWER_W)?.unwrap_or(f64::MAX));
        let rating = Rating {
            capacity_j,
            floor_j: least * capacity_j,
            ceiling_j: most * capacity_j,
            charge_efficiency: efficiency(CHARGE_EFFICIENCY)?,
            discharge_efficiency: efficiency(DISCHARGE_EFFICIENCY)?,
            most_charge_w: limit_w(MAX_CHARGE_POWER)?,
            most_discharge_w: limit_w(MAX_DISCHARGE_POWER)?,
        };
        let charge = number_within(prim, CHARGE, least..=most)?.unwrap_or(most);
        let signals = Battery::QUANTITIES.map(|quantity| signals.add(&prim.path, quantity));
        commands
            .entity(entity)
            .insert((Battery::new(rating, charge, signals, clock.elapsed_s()), OffRateTravel::default()));
    }
    Ok(())
}

pub(super) fn adopt_panels_and_loads(
    mut commands: Commands,
    prims: Query<(Entity, &PrimRef, &SitePose), Added<PrimRef>>,
    (mission, clock, poses): (Res<Mission>, Res<Clock>, PrimPoses),
    (mut agenda, mut signals, mut warnings): (ResMut<Agenda>, ResMut<Signals>, ResMut<Warnings>),
) -> Result<(), Diagnostic> {
    for (entity, prim, pose) in &prims {
        let (is_panel, is_load) = (has_any(prim, "perilune:panel:"), has_any(prim, "perilune:load:"));
        if !is_panel && !is_load {
            continue;
        }
        let mut part = commands.entity(entity);
        part.insert(OffRateTravel::default());
        if is_panel {
            mission.site.ok_or_else(|| {
                prim.diagnostic(
                    Code::Missing,
                    "a panel needs a site; set perilune:site:latitude and :longitude",
                )
            })?;
            let aboard = poses.is_flying(entity);
            if let Some(clearance_m) =
                mission.clearance_m(pose.now.pose.translation).filter(|above_m| *above_m < -0.01)
            {
                let problem = format!(
                    "the panel is {:.2} m underground; raise it, or set perilune:onGround",
                    -clearance_m
                );
                warnings.add(prim.diagnostic(Code::Doubtful, problem));
            }
            let grid = agenda.every(&clock, TimeBase::Celestial, if aboard { NODE_ABOARD_S } else { NODE_S });
            let signals = Panel::QUANTITIES.map(|quantity| signals.add(&prim.path, quantity));
            part.insert(Panel::new(
                cells(prim, pose)?,
                MovementTracker::new(entity, &poses, Tolerance::Aimed, 0),
                grid,
                signals,
            ));
        }
        if is_load {
            let (on, while_moving) =
                (prim.flag(ON)?.unwrap_or(true), prim.flag(WHILE_MOVING)?.unwrap_or(false));
            let demand = demand(prim, &signals)?;
            let signals = Load::QUANTITIES.map(|quantity| signals.add(&prim.path, quantity));
            part.insert(Load::new(demand, on, while_moving, signals, clock.elapsed_s()));
        }
    }
    Ok(())
}

type Unwired = (Or<(With<Panel>, With<Load>, With<Motors>)>, Without<WiredTo>);

/// Wires new parts, and old ones whose battery was removed and may now be back.
pub(super) fn wire(
    mut commands: Commands,
    parts: Query<(Entity, Ref<PrimRef>, Has<Motors>), Unwired>,
    batteries: Query<(), With<Battery>>,
    index: Res<PrimIndex>,
    mut warnings: ResMut<Warnings>,
) -> Result<(), Diagnostic> {
    let mut nearest = NearestBatteries::default();
    for (entity, prim, is_motors) in &parts {
        let battery_at = |path: &str| index.get(path).filter(|found| batteries.contains(*found));
        let found = match is_motors && prim.targets(WIRE).is_empty() {
            true => battery_aboard(&prim, battery_at),
            false => battery_of(&prim, &mut nearest, battery_at),
        };
        match found {
            Ok(Some(battery)) => _ = commands.entity(entity).insert(WiredTo(battery)),
            _ if !prim.is_added() => {}
            Err(error) => return Err(error),
            Ok(None) if batteries.is_empty() => {}
            Ok(None) => {
                let problem = format!("it is wired to no battery; name one with `rel {WIRE}`");
                warnings.add(prim.diagnostic(Code::Ignored, problem));
            }
        }
    }
    Ok(())
}

/// A misspelt attribute is warned of elsewhere, and alone makes nothing of a prim.
fn has_any(prim: &PrimRef, prefix: &str) -> bool {
    prim.attribute_names().any(|name| name.starts_with(prefix) && ATTRIBUTES.contains(&name))
}

fn cells(prim: &PrimRef, pose: &SitePose) -> Result<Cells, Diagnostic> {
    let direction = |name| {
        let authored = prim
            .vector(name)?
            .map_or(Some(DVec3::Y), |raw| prim.scene.convert_direction(raw).try_normalize());
        authored.ok_or_else(|| {
            prim.diagnostic(Code::InvalidValue, format!("{name} has no length; give it a direction"))
        })
    };
    // Under a mirror or a shear, an axis goes with the shape and a normal stays square to it.
    let (normal, axis) = (direction(NORMAL)?, direction(AXIS)?);
    let normal = (pose.stretch.inverse().transpose() * normal).normalize_or(normal);
    let axis = (pose.stretch * axis).normalize_or(axis);
    let facings =
        [("fixed", Facing::Fixed { normal }), ("axis", Facing::AboutAxis { axis }), ("sun", Facing::Sun)];
    Ok(Cells {
        area_m2: required_within(prim, AREA, 0.0..=1e9)?,
        efficiency: required_within(prim, EFFICIENCY, 0.0..=1.0)?,
        facing: choice(prim, TRACKING, facings)?,
    })
}

fn demand(prim: &PrimRef, signals: &Signals) -> Result<Demand, Diagnostic> {
    let Some(source) = Connection::of(prim, POWER, signals)? else {
        let power_w = required_within(prim, POWER, 0.0..=MOST_POWER_W)?;
        return Ok(Demand::Steady { power_w });
    };
    if !source.is_stepwise {
        return Err(prim.diagnostic(
            Code::InvalidValue,
            format!("{POWER} can follow only a model's output; connect it to one"),
        ));
    }
    Ok(Demand::Following(source.signal))
}

/// The batteries that are a prim or its children, by the prim's path. Siblings share the search.
type NearestBatteries = HashMap<String, Vec<Entity>>;

/// The battery that a prim names, or else the nearest that is the prim, an ancestor or a child of either.
fn battery_of(
    prim: &PrimRef,
    nearest: &mut NearestBatteries,
    battery_at: impl Fn(&str) -> Option<Entity>,
) -> Result<Option<Entity>, Diagnostic> {
    match prim.targets(WIRE) {
        [] => {}
        [path] => {
            let problem = format!("{WIRE} names {path}, which is not a battery; give that prim {CAPACITY}");
            return battery_at(&prim.resolve(path))
                .map(Some)
                .ok_or_else(|| prim.diagnostic(Code::WrongKind, problem));
        }
        _ => {
            return Err(
                prim.diagnostic(Code::Conflict, format!("{WIRE} has several targets; name one battery"))
            );
        }
    }
    let battery = |id: PrimId| battery_at(&prim.resolve(&prim.scene.prim(id).path));
    for holder in prim.scene.ancestry(prim.id) {
        let found = nearest.entry(prim.resolve(&prim.scene.prim(holder).path)).or_insert_with(|| {
            let beside = || prim.scene.children(holder).iter().filter_map(|child| battery(*child)).collect();
            battery(holder).map_or_else(beside, |own| vec![own])
        });
        match found[..] {
            [only] => return Ok(Some(only)),
            [_, _, ..] => return Err(several_batteries(prim)),
            [] => {}
        }
    }
    Ok(None)
}

/// The battery that is least deep within a prim or, failing that, within the nearest prim above it that has
/// one. A vehicle's motors are named on its root or its joints, and its battery is inside its chassis.
fn battery_aboard(
    prim: &PrimRef,
    battery_at: impl Fn(&str) -> Option<Entity>,
) -> Result<Option<Entity>, Diagnostic> {
    for holder in prim.scene.ancestry(prim.id) {
        let mut level = vec![holder];
        while !level.is_empty() {
            let found: Vec<_> =
                level.iter().filter_map(|id| battery_at(&prim.resolve(&prim.scene.prim(*id).path))).collect();
            match found[..] {
                [only] => return Ok(Some(only)),
                [_, _, ..] => return Err(several_batteries(prim)),
                [] => level = level.iter().flat_map(|id| prim.scene.children(*id)).copied().collect(),
            }
        }
    }
    Ok(None)
}

fn several_batteries(prim: &PrimRef) -> Diagnostic {
    prim.diagnostic(Code::Conflict, format!("several batteries are as near; name one with `rel {WIRE}`"))
}
