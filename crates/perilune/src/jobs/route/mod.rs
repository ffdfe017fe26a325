//! Plans a traverse, proves it in the simulator, and writes it.

mod outcome;

use std::{
    path::{Path, PathBuf},
    sync::atomic::{AtomicU64, Ordering},
};

use perilune_frames::{Code, Diagnostic, LatLon, Setting};
use perilune_planner::{Objective, RoutePage, Rules};
use perilune_scene::{Asset, Override};
use perilune_sim::{
    Mission, MissionOptions, Simulation,
    route::planning::{self, DEFAULT_MAX_SLOPE_DEG, Planned, Trip},
};
use perilune_sky::{Cadence, Epoch};
use perilune_survey::route::read_areas;

pub use self::outcome::{ItineraryStep, PlannedRoute, RouteOutcome, StartDate};
use super::{
    EpochRange,
    context::Context,
    launch,
    monitor::Monitor,
    outputs::Reserved,
    report::Sources,
    verdict::{Status, Verdict},
};

const ROUTE_FILE: &str = "perilune:route:file";
const MOST_STARTS: u64 = 1000;

/// Finds the best route for a vehicle of a scene, over place, time and charge.
///
/// The route is replayed in the simulator, and mended until it keeps every rule there. If there is none, the
/// outcome's verdict says which rule binds, and no file is written.
///
/// ```no_run
/// use perilune::{frames::LatLon, jobs::{Monitor, RouteJob, scene_asset}};
///
/// let mut job = RouteJob::new(scene_asset("rover.usda")?, "/Site/Rover", vec![LatLon::new(-89.5, -130.0)?]);
/// (job.speed_mps, job.options.duration_s, job.min_charge) = (Some(0.1), Some(864_000.0), Some(0.3));
/// if let Some(route) = job.run(&Monitor::default())?.route {
///     println!("{} m in {} s", route.distance_m, route.duration_s);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct RouteJob {
    /// The scene.
    pub scene: Asset,
    /// What overrides or adds to the scene's own settings. The duration is the time allowed.
    pub options: MissionOptions,
    /// The path of the vehicle's prim. It starts where it stands.
    pub vehicle: String,
    /// The places that it must reach, in order.
    pub stops: Vec<LatLon>,
    /// How long it stays: nothing, one time for all the stops, or one for each.
    pub stays_s: Vec<f64>,
    /// The loads that are switched on while it stays. A path that is not absolute counts from the vehicle.
    pub stay_loads: Vec<String>,
    /// Whether it then comes back to where it started.
    pub is_round_trip: bool,
    /// Its speed across the map. By default it is the prim's `perilune:route:speed`.
    pub speed_mps: Option<f64>,
    /// The steepest pixel that it may touch, as a map gives slope. It is 20 degrees by default.
    pub max_slope_deg: f64,
    /// The longest that its first probe or panel may have none of the Sun.
    pub max_dark_s: Option<f64>,
    /// Whether that must see some of the Earth while the vehicle drives.
    pub need_earth: bool,
    /// The least state of charge. The battery may never empty, whatever this is.
    pub min_charge: Option<f64>,
    /// GeoJSON files of polygons that it must stay out of.
    pub keep_out: Vec<PathBuf>,
    /// What the route is to have least of.
    pub objective: Objective,
    /// The dates on which it may start, in place of the scene's epoch. The best is chosen.
    pub epochs: Option<EpochRange>,
    /// The time between those dates. It is a day by default.
    pub step: Cadence,
    /// A GeoJSON file for the route.
    pub out: Option<PathBuf>,
    /// A CSV file for its drives and halts.
    pub itinerary: Option<PathBuf>,
    /// An HTML file for the report.
    pub report: Option<PathBuf>,
    /// The command that the user gave, which the report records.
    pub command: Option<String>,
}

impl RouteJob {
    /// The earliest arrival through some stops, with no rule but the default slope. It writes no file.
    pub fn new(scene: Asset, vehicle: impl Into<String>, stops: Vec<LatLon>) -> Self {
        Self {
            scene,
            options: MissionOptions::default(),
            vehicle: vehicle.into(),
            stops,
            stays_s: Vec::new(),
            stay_loads: Vec::new(),
            is_round_trip: false,
            speed_mps: None,
            max_slope_deg: DEFAULT_MAX_SLOPE_DEG,
            max_dark_s: None,
            need_earth: false,
            min_charge: None,
            keep_out: Vec::new(),
            objective: Objective::Time,
            epochs: None,
            step: Cadence::of_seconds(86_400.0),
            out: None,
            itinerary: None,
            report: None,
            command: None,
        }
    }

    /// Plans the route, and writes the files asked for. Progress is a share, from 0 to 1.
    pub fn run(&self, monitor: &Monitor) -> Result<RouteOutcome, Diagnostic> {
        let mut context = Context::new(monitor);
        let mission = self.mission()?;
        launch::note_named_files(&context.inputs, &mission.scene, None);
        let trip = self.trip(&mission, &mut context)?;
        let [out, itinerary, report] = [&self.out, &self.itinerary, &self.report]
            .map(|path| Reserved::optional(&context.inputs, path.as_ref()));
        let (out, itinerary, report) = (out?, itinerary?, report?);
        if let Some(script) = &mission.scene.script {
            let text = "a route is planned and replayed without the scene's script; check that the script leaves the vehicle to it";
            context.warn([Diagnostic::new(Code::Ignored, text).in_file(script)]);
        }
        let simulation = Simulation::start(mission, |_| {})?;
        context.relay(&simulation);

        // The replays ask only whether to go on, and must not turn the progress back.
        let reached = AtomicU64::new(0);
        let progress = |share: f64| {
            let share = share.max(f64::from_bits(reached.fetch_max(share.to_bits(), Ordering::Relaxed)));
            monitor.progress(share, Some(1.0)).is_ok()
        };
        let Planned { request, findings } = planning::plan(simulation.world(), trip, &progress)?;
        let fresh: Vec<_> =
            findings.warnings.iter().filter(|warning| !context.warnings.contains(warning)).cloned().collect();
        context.warn(fresh);

        let mut outcome = RouteOutcome::new(&request, &findings)?;
        match (&findings.route, &outcome.route) {
            (Ok(proof), Some(route)) => {
                let page =
                    || self.page(&simulation, &context, &findings.method).html(&request, &findings, proof);
                let mut files = [
                    out.map(|file| file.stage(&route.geojson)).transpose()?,
                    itinerary.map(|file| file.stage(route.itinerary_csv())).transpose()?,
                    report.map(|file| file.stage(page()?)).transpose()?,
                ];
                files.iter_mut().flatten().try_for_each(|file| file.prepare())?;
                for file in files.into_iter().flatten() {
                    outcome.outputs.push(file.path.display().to_string());
                    file.commit()?;
                }
            }
            (Err(why), _) => outcome.verdict = Verdict::new(Status::Failed, why.clone()),
            (Ok(_), None) => {}
        }
        (outcome.inputs, outcome.warnings) = (context.input_names(), context.warnings);
        Ok(outcome)
    }

    /// The scene with its vehicle on no route, since the one that it names may be the one to be written.
    fn mission(&self) -> Result<Mission, Diagnostic> {
        let mut options = MissionOptions { every_s: None, ..self.options.clone() };
        options.epoch = self.epochs.map(|range| range.first).or(options.epoch);
        let mission = Mission::open(&self.scene, &options)?;
        let prim = mission.scene.find(&self.vehicle).map(|id| mission.scene.prim(id));
        if !prim.is_some_and(|prim| prim.attribute_names().any(|name| name == ROUTE_FILE)) {
            return Ok(mission);
        }
        options.scene.overrides.push(Override {
            prim: self.vehicle.clone(),
            attribute: ROUTE_FILE.to_owned(),
            value: String::new(),
        });
        mission.reopen(&options)
    }

    fn trip(&self, mission: &Mission, context: &mut Context) -> Result<Trip, Diagnostic> {
        let mut keep_out = Vec::new();
        for file in &self.keep_out {
            let (areas, warnings) = read_areas(file, &mission.terrain)?;
            keep_out.extend(areas);
            context.warn(warnings);
        }
        let no_duration = format!(
            "a route needs the time that it is allowed; give {}, or set perilune:clock:duration",
            Setting::Duration
        );
        let Self { max_slope_deg, max_dark_s, need_earth, min_charge, .. } = *self;
        Ok(Trip {
            vehicle: self.vehicle.clone(),
            stops: self.stops.clone(),
            stays_s: self.stays_s.clone(),
            stay_loads: self.stay_loads.clone(),
            is_round_trip: self.is_round_trip,
            speed_mps: self.speed_mps,
            duration_s: mission.duration_s.ok_or_else(|| Diagnostic::new(Code::Missing, no_duration))?,
            rules: Rules { max_slope_deg, max_dark_s, need_earth, min_charge, keep_out },
            objective: self.objective,
            starts: self.starts(mission.start)?,
            wants_backdrop: self.report.is_some(),
        })
    }

    fn starts(&self, first: Epoch) -> Result<Vec<Epoch>, Diagnostic> {
        let Some(range) = self.epochs else { return Ok(vec![first]) };
        let (span_s, step) = (range.last.since_s(first), Setting::Step);
        if self.step.nominal_s() <= 0.0 || span_s / self.step.nominal_s() >= MOST_STARTS as f64 {
            let hours = (span_s / (MOST_STARTS - 1) as f64 / 3600.0).floor() + 1.0;
            let text = format!(
                "{} and {step} give over {MOST_STARTS} start dates; lengthen {step} to {hours}h",
                Setting::Epochs
            );
            return Err(Diagnostic::new(Code::Limit, text));
        }
        Ok((0..range.count(self.step) as u64).map(|index| self.step.epoch(first, index)).collect())
    }

    fn page(&self, simulation: &Simulation, context: &Context, method: &str) -> RoutePage {
        let (mission, sources) = (
            simulation.mission(),
            Sources { command: self.command.as_deref(), files: context.inputs.files() },
        );
        let mut inputs = sources.groups(simulation);
        for group in inputs.iter_mut().filter(|(heading, _)| heading == "Clock") {
            *group = ("Search".to_owned(), vec![method.to_owned()]);
        }
        let source = mission.scene.source.to_string();
        RoutePage {
            title: Path::new(&source)
                .file_stem()
                .map_or(source.clone(), |stem| stem.to_string_lossy().into_owned()),
            vehicle: self.vehicle.clone(),
            synthetic_terrain: mission.terrain.is_synthetic(),
            warnings: context.warnings.iter().map(Diagnostic::to_string).collect(),
            inputs,
        }
    }
}
