//! Runs a schedule as `run` would run its file.

use bevy::{ecs::system::SystemState, prelude::*};
use perilune_core::{Mission, PrimIndex, PrimPoses, PrimRef, Row, Run, RunMode, TICK_S, Telemetry};
use perilune_equipment::power::{Battery, Load, SetLoad};
use perilune_frames::{Code, Diagnostic, Pose};
use perilune_planner::{Drive, Eye, HOLD_S, Request, Schedule, Simulator};
use perilune_scene::Override;
use perilune_sky::Cadence;
use perilune_survey::{
    raster::{Progress, RasterError},
    route::Route,
};

use super::vehicle::Vehicle;
use crate::{
    Simulation,
    route::{RouteState, Traverse, commands, handover::Journey},
};

/// Results do not depend on the rate, and at this one the scene's other bodies take the fewest steps.
const RATE: f64 = 100_000.0;
/// The charge is recorded this often, within these bounds on the count of rows.
const ROW_S: f64 = 300.0;
const ROWS: (f64, f64) = (200.0, 20_000.0);

pub(super) struct Replay<'a> {
    mission: Mission,
    request: &'a Request,
    vehicle: &'a Vehicle,
    /// What makes the loads as they now are, for a vehicle that is under way.
    switches: Vec<SetLoad>,
    progress: Progress<'a>,
    /// With the length of its schedule.
    loaded: Option<(Simulation, f64)>,
}

impl<'a> Replay<'a> {
    pub fn new(
        world: &World,
        request: &'a Request,
        vehicle: &'a Vehicle,
        progress: Progress<'a>,
    ) -> Result<Self, Diagnostic> {
        let (mut mission, mut switches) = (world.resource::<Mission>().clone(), Vec::new());
        if request.heading.is_some() {
            let index = world.resource::<PrimIndex>();
            let absent = [&request.vehicle]
                .into_iter()
                .chain(&vehicle.parts)
                .find(|path| mission.scene.find(path).is_none());
            if let Some(path) = absent {
                let text = "it was spawned, and a plan is replayed in the scene as that was loaded; put it in the scene's file";
                return Err(Diagnostic::new(Code::Unsupported, text).at_prim(path));
            }
            let switch = |path: &String| {
                let load = world.get::<Load>(index.get(path)?)?;
                Some(SetLoad { path: path.clone(), on: Some(load.is_on()), power_w: load.steady_w() })
            };
            switches.extend(vehicle.parts.iter().filter_map(switch));
            let charge = |prim: &String| {
                let value = world.get::<Battery>(index.get(prim)?)?.charge().to_string();
                Some(Override { prim: prim.clone(), attribute: "perilune:battery:charge".to_owned(), value })
            };
            let mut options = mission.options.clone();
            options.scene.overrides.extend(vehicle.battery.as_ref().and_then(charge));
            mission = mission.reopen(&options)?;
        }
        mission.rate = RATE;
        Ok(Self { mission, request, vehicle, switches, progress, loaded: None })
    }

    /// Those of the last replay, and one for each of the scene's flight rules that it broke.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let Some((simulation, _)) = &self.loaded else { return Vec::new() };
        let judged = simulation.rules().into_iter().filter(|rule| rule.unjudged.is_none());
        let broken = judged.filter_map(|rule| rule.problem()).map(|problem| {
            Diagnostic::new(
                Code::Doubtful,
                format!("the search does not know the scene's flight rules, and in the replay {problem}"),
            )
        });
        simulation.diagnostics().iter().cloned().chain(broken).collect()
    }
}

impl Simulator for Replay<'_> {
    fn load(&mut self, schedule: &Schedule, times_s: &[f64]) -> Result<Vec<Eye>, Diagnostic> {
        let (mut mission, duration_s) = (self.mission.clone(), schedule.duration_s());
        (mission.start, mission.duration_s) = (schedule.start, Some(duration_s + HOLD_S));
        // One row falls on the schedule's end.
        let rows = (duration_s / ROW_S).ceil().clamp(ROWS.0, ROWS.1).min(duration_s.ceil());
        mission.set_cadence(Cadence::of_seconds((duration_s / rows).max(0.1)));
        // It is the file that is proved, with its roundings.
        let route = Route::parse(&schedule.geojson(self.request)?, "the plan", &mission.terrain)?;
        let site = mission.site.map_or(Pose::IDENTITY, |site| site.pose);

        let mut simulation = Simulation::start(mission, |_| {})?;
        self.switches.iter().try_for_each(|switch| simulation.send(switch.clone()))?;
        let world = simulation.world_mut();
        let heading = self.request.heading;
        commands::put_on_route(world, &self.request.vehicle, |world, entity, prim: &PrimRef| {
            Journey::facing(world, entity, prim, route, heading)
        })?;

        let eye = world.resource::<PrimIndex>().require(&self.vehicle.eye)?;
        let mut state = SystemState::<PrimPoses>::new(world);
        let poses = state.get(world).map_err(|error| Diagnostic::new(Code::Fault, error))?;
        let look = |time_s: &f64| {
            let (epoch, fixed_m) =
                (schedule.start.plus_s(*time_s), |pose: Pose| site.transform_point(pose.translation));
            let passing = poses.stage(eye, epoch).map(|stage| (stage.ends.map(fixed_m), stage.share));
            Some(Eye { position_m: fixed_m(poses.pose_on_route(eye, epoch)?), passing })
        };
        let left_behind = || {
            Diagnostic::new(
                Code::Conflict,
                "it does not go along with the vehicle; mount it on one of its bodies",
            )
        };
        let eyes = times_s
            .iter()
            .map(look)
            .collect::<Option<_>>()
            .ok_or_else(|| left_behind().at_prim(&self.vehicle.eye))?;
        self.loaded = Some((simulation, duration_s));
        Ok(eyes)
    }

    fn drive(&mut self) -> Result<Drive, Diagnostic> {
        let Some((simulation, duration_s)) = &mut self.loaded else { return Ok(Drive::default()) };
        // `run_to_end` would refuse a flight rule on a column that only the scene's script records.
        simulation.world_mut().resource_mut::<Run>().set_mode(RunMode::Batch);
        while !simulation.has_ended() {
            (self.progress)(0.0).then_some(()).ok_or(RasterError::Stopped)?;
            simulation.wait(TICK_S);
        }
        if let Some(fault) = simulation.faults().first() {
            return Err(Diagnostic::new(Code::Fault, fault).during("in the replay of a route"));
        }
        let (world, vehicle) = (simulation.world(), self.vehicle);
        let (index, telemetry) = (world.resource::<PrimIndex>(), world.resource::<Telemetry>());
        let column = |path: &str, quantity: &str| {
            telemetry.columns().iter().position(|name| *name == format!("{path}.{quantity}"))
        };
        let charges =
            |column: usize| telemetry.rows().iter().map(|row| (row.elapsed_s, row.values[column])).collect();
        let drawn = vehicle
            .parts
            .iter()
            .flat_map(|path| ["load_wh", "motor_wh"].map(|quantity| column(path, quantity)))
            .flatten();
        let drawn_wh = |row: &Row| drawn.fold(0.0, |sum_wh, column| sum_wh + row.values[column]);
        let battery = vehicle.battery.as_ref().and_then(|path| world.get::<Battery>(index.get(path)?));
        let traverse = index.get(&self.request.vehicle).and_then(|entity| world.get::<Traverse>(entity));
        let stuck =
            traverse.filter(|traverse| traverse.state(simulation.clock().epoch()) == RouteState::Stuck);
        Ok(Drive {
            charges: vehicle
                .battery
                .as_ref()
                .and_then(|path| column(path, "charge"))
                .map(charges)
                .unwrap_or_default(),
            lowest_wh: battery.map(|battery| match battery.unmet_wh() {
                // A battery that cannot give the power is as good as empty, however much it holds.
                0.0 => battery.lowest_charge() * battery.capacity_wh(),
                unmet_wh => {
                    self.request.rover.battery.map_or(0.0, |modelled| f64::from(modelled.floor_wh)) - unmet_wh
                }
            }),
            energy_wh: telemetry
                .rows()
                .iter()
                .rfind(|row| row.elapsed_s <= *duration_s + 1e-3)
                .map_or(0.0, drawn_wh),
            stuck_s: stuck.and_then(Traverse::end).map(|stop| stop.since_s(simulation.mission().start)),
        })
    }
}
