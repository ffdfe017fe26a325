//! Reads what the planner needs of a vehicle from its prims.

use bevy::prelude::*;
use glam::DVec3;
use perilune_core::{Mission, PrimIndex, PrimRef, SitePose};
use perilune_equipment::{
    Probe,
    power::{Load, Panel, PowerSystem, power_system},
};
use perilune_frames::{BodyId, Code, Diagnostic, LatLon, Setting};
use perilune_planner::Rover;

use super::Trip;
use crate::route::{authoring::SPEED, drivetrain::Drivetrain, handover};

pub(super) struct Vehicle {
    pub place: LatLon,
    /// The body-fixed vector that it faces along.
    pub heading: DVec3,
    pub speed_mps: f64,
    pub rover: Rover,
    /// The paths of its first probe, or else panel, or else of itself; of its battery; and of all that draws on that.
    pub eye: String,
    pub battery: Option<String>,
    pub parts: Vec<String>,
    /// The paths of the loads that its stays switch on, and what that adds.
    pub stay_loads: (Vec<String>, f64),
    pub warnings: Vec<Diagnostic>,
}

impl Vehicle {
    pub fn read(world: &World, trip: &Trip) -> Result<Self, Diagnostic> {
        let (index, mission) = (world.resource::<PrimIndex>(), world.resource::<Mission>());
        let entity = index.require(&trip.vehicle)?;
        let prim_of = |entity: Entity| world.get::<PrimRef>(entity);
        let prim = prim_of(entity)
            .ok_or_else(|| Diagnostic::new(Code::WrongKind, "it is not a prim").at_prim(&trip.vehicle))?;
        if mission.site.is_some_and(|site| site.body != BodyId::MOON) {
            return Err(prim
                .diagnostic(Code::Unsupported, "routes are planned only on the Moon; move the site there"));
        }
        let (place, heading) = handover::place_and_heading(world, entity, prim)?;
        let footprint =
            handover::present_pose(world, entity) * handover::stance(world, entity, prim)?.offset.inverse();
        let no_speed = || {
            prim.diagnostic(
                Code::Missing,
                format!("it has no speed; give {}, or set {SPEED}", Setting::Speed),
            )
        };
        let speed_mps = trip.speed_mps.or(prim.number(SPEED)?).ok_or_else(no_speed)?;

        let mut prims = index.subtree(&trip.vehicle);
        prims.sort_by_key(|entity| prim_of(*entity).map(|prim| (prim.id.0, prim.path.clone())));
        let first =
            |is_it: fn(EntityRef) -> bool| prims.iter().copied().find(|prim| is_it(world.entity(*prim)));
        let eye = first(|prim| prim.contains::<Probe>()).or_else(|| first(|prim| prim.contains::<Panel>()));
        let mut drivetrain = Drivetrain::of(world, entity);
        let motors: Vec<_> = drivetrain.iter().flat_map(|it| &it.draws).map(|draw| draw.motors).collect();
        let PowerSystem { mut rover, battery, parts, mut warnings } =
            power_system(world, &prims, &motors, footprint.rotation);
        if let Some((traction, idle_w)) = drivetrain.as_mut().map(|it| it.traction(&parts)) {
            (rover.traction, rover.moving_w) = (Some(traction), rover.moving_w + idle_w as f32);
        }
        if eye.is_none() && (trip.rules.max_dark_s.is_some() || trip.rules.need_earth) {
            let text = "it has no probe and no panel, so light and Earth view are judged at its own origin; give a prim on its mast perilune:probe";
            warnings.push(prim.diagnostic(Code::Doubtful, text));
        }
        let eye = eye.unwrap_or(entity);
        let eye_m = world
            .get::<SitePose>(eye)
            .filter(|_| eye != entity)
            .map_or(handover::present_pose(world, entity), |pose| pose.now.pose);
        rover.mast_m = footprint.inverse_transform_point(eye_m.translation).y.max(0.0);

        let mut stay_loads = (Vec::new(), 0.0);
        for name in &trip.stay_loads {
            let path = if name.starts_with('/') { name.clone() } else { format!("{}/{name}", prim.path) };
            let part = index.require(&path)?;
            let not_a_load = || {
                Diagnostic::new(Code::WrongKind, "it is not a load; give it perilune:load:power")
                    .at_prim(&path)
            };
            let load = world.get::<Load>(part).ok_or_else(not_a_load)?;
            if !load.is_on()
                && !load.is_for_moving()
                && parts.contains(&part)
                && !stay_loads.0.contains(&path)
            {
                stay_loads.1 += load.steady_w().unwrap_or(0.0);
            }
            stay_loads.0.push(path);
        }
        let path_of = |entity: Entity| prim_of(entity).map(|prim| prim.path.to_string());
        let (eye, battery) = (path_of(eye).unwrap_or_default(), battery.and_then(path_of));
        Ok(Self {
            place,
            heading,
            speed_mps,
            rover,
            eye,
            battery,
            parts: parts.into_iter().filter_map(path_of).collect(),
            stay_loads,
            warnings,
        })
    }
}
