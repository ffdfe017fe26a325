//! Whole jobs by their names, and those of them that take a scene.

use std::{path::PathBuf, time::Duration};

use perilune::{
    Code, Diagnostic,
    jobs::{
        ConvertJob, InspectJob, Monitor, RouteJob, RunJob, Summary, SweepJob, TestJob, TestRecord, Variation,
        Verdict, write_starter,
    },
};
use pyo3::{prelude::*, types::PyDict};
use serde_json::{Value, json};

use crate::{
    arrays::{PythonReply, Reply},
    calls::watched,
    options::{Answer, Options, parse, required, seconds},
    pictures, surveys, values,
};

/// Does a job. `places` are pairs of latitude and longitude, as bytes of float64.
#[pyfunction]
pub fn run_job<'py>(
    name: &str,
    options: &Bound<'py, PyDict>,
    places: &[u8],
    progress: &Bound<'py, PyAny>,
) -> PyResult<PythonReply<'py>> {
    let (py, options) = (options.py(), Options::new(values::to_fields(options)?));
    let work = |monitor: &Monitor| {
        let places = surveys::places(places)?;
        match name {
            "sky" => surveys::sky(options, &places, monitor),
            "windows" => surveys::windows(options, &places, monitor),
            "heights" => surveys::heights(options, &places, monitor),
            "skyline" => surveys::skyline(options, &places, monitor),
            "horizons" => surveys::horizons(options, monitor),
            "maps" => surveys::maps(options, monitor),
            "crop" => surveys::crop(options, monitor),
            "dem_products" => Reply::of(perilune::jobs::dem_products()),
            "inspect" => inspect(options),
            "convert" => convert(options, monitor),
            "render" => pictures::render_files(options, monitor),
            "dataset" => pictures::dataset(options, monitor),
            "test" => test(options, monitor),
            "new" => Reply::of(write_starter(&required::<PathBuf>("folder", { options }.get("folder")?)?)?),
            "run" => run(options, monitor),
            "sweep" => sweep(options, monitor),
            "route" => route(options, monitor),
            _ => Err(Diagnostic::new(Code::UnknownName, format!("there is no job `{name}`"))),
        }
    };
    watched(py, progress, work)?.into_python(py)
}

fn inspect(mut options: Options) -> Answer<Reply> {
    let mut job = InspectJob::new(options.scene()?);
    (job.options, job.time_code) = (options.loading()?, options.get("time_code")?);
    options.finish()?;
    let inspection = job.run()?;
    Reply::of(json!({ "inspection": inspection, "text": inspection.to_string() }))
}

fn convert(mut options: Options, monitor: &Monitor) -> Answer<Reply> {
    let [robot, out]: [PathBuf; 2] =
        [required("robot", options.get("robot")?)?, required("out", options.get("out")?)?];
    let mut job = ConvertJob::new(robot, out);
    options.set("arguments", &mut job.arguments)?;
    job.asset_roots = options.loading()?.asset_roots;
    options.finish()?;
    Reply::of(job.run(monitor)?)
}

fn test(mut options: Options, monitor: &Monitor) -> Answer<Reply> {
    let mut job = TestJob::new(options.each("paths", parse)?);
    (job.options, job.filters, job.limits) =
        (options.mission()?, options.each("filters", parse)?, options.each("limits", parse)?);
    (job.junit, job.timeout) = (
        options.get("junit")?,
        options
            .seconds("timeout")?
            .and_then(|it| Duration::try_from_secs_f64(it).ok())
            .unwrap_or(job.timeout),
    );
    options.set("bless", &mut job.bless)?;
    options.finish()?;
    let outcome = job.run(monitor)?;
    let row = |test: &TestRecord| {
        let message = test.problem().map(ToString::to_string).unwrap_or_default();
        json!({ "name": test.name, "passed": test.problem().is_none(), "assertions": test.assertions, "message": message })
    };
    Reply::of(
        json!({ "verdict": outcome.verdict, "tests": outcome.tests.iter().map(row).collect::<Vec<_>>() }),
    )
}

/// What a whole run and a stepped one have in common.
pub fn run_job_of(options: &mut Options) -> Answer<RunJob> {
    let mut job = RunJob::new(options.scene()?);
    (job.options, job.script) = (options.mission()?, options.script()?);
    options.set("runs_own_script", &mut job.runs_own_script)?;
    (job.limits, job.every) = (options.each("limits", parse)?, options.cadence("every")?);
    Ok(job)
}

fn run(mut options: Options, monitor: &Monitor) -> Answer<Reply> {
    let mut job = run_job_of(&mut options)?;
    (job.telemetry, job.events, job.track) =
        (options.get("telemetry")?, options.get("events")?, options.get("track")?);
    (job.report, job.export) = (options.get("report")?, options.get("export")?);
    job.record = options.get("record")?;
    options.set("ros", &mut job.ros)?;
    job.real_time = options.get("real_time")?.unwrap_or(job.ros);
    options.finish()?;
    let outcome = job.run(monitor)?;
    Reply::of(summed_up(&outcome.verdict, &outcome.summary))
}

pub fn summed_up(verdict: &Verdict, summary: &Summary) -> Value {
    let (figures, events, text) = (summary.figures(), summary.events(), summary.to_string());
    json!({ "verdict": verdict, "summary": summary, "figures": figures, "events": events, "text": text })
}

fn sweep(mut options: Options, monitor: &Monitor) -> Answer<Reply> {
    let mut job = SweepJob::new(options.scene()?);
    (job.options, job.script, job.limits) =
        (options.mission()?, options.script()?, options.each("limits", parse)?);
    (job.epochs, job.step) = (options.parsed("epochs")?, options.cadence("step")?.unwrap_or(job.step));
    let varied: Vec<(String, String, Vec<String>)> = options.get("vary")?.unwrap_or_default();
    job.vary =
        varied.iter().map(|(prim, attribute, values)| Variation::new(prim, attribute, values)).collect();
    (job.sites, job.out, job.shard) = (options.get("sites")?, options.get("out")?, options.parsed("shard")?);
    options.set("merge", &mut job.merge)?;
    (job.disperse, job.clones) = (options.parsed("disperse")?, options.each("clones", parse)?);
    (job.dem_error_m, job.dem_correlation_m) =
        (options.get("dem_error_m")?, options.get("dem_correlation_m")?);
    (job.samples, job.seed) = (options.get("samples")?, options.get("seed")?);
    (job.percentiles, job.report) = (options.get("percentiles")?, options.get("report")?);
    options.finish()?;
    Reply::of(job.run(monitor)?)
}

fn route(mut options: Options, monitor: &Monitor) -> Answer<Reply> {
    let vehicle: String = required("vehicle", options.get("vehicle")?)?;
    let mut job = RouteJob::new(options.scene()?, vehicle, options.each("to", parse)?);
    (job.options, job.speed_mps) = (options.mission()?, options.get("speed_mps")?);
    (job.stays_s, job.stay_loads) = (options.each("stay", seconds)?, options.each("stay_loads", parse)?);
    (job.max_dark_s, job.min_charge) = (options.seconds("max_dark")?, options.get("min_charge")?);
    options.set("round_trip", &mut job.is_round_trip)?;
    options.set("max_slope_deg", &mut job.max_slope_deg)?;
    options.set("need_earth", &mut job.need_earth)?;
    (job.keep_out, job.objective) =
        (options.each("keep_out", parse)?, options.parsed("minimise")?.unwrap_or(job.objective));
    (job.epochs, job.step) = (options.parsed("epochs")?, options.cadence("step")?.unwrap_or(job.step));
    (job.out, job.itinerary, job.report) =
        (options.get("out")?, options.get("itinerary")?, options.get("report")?);
    options.finish()?;
    let outcome = job.run(monitor)?;
    Reply::of(json!({ "text": outcome.route.as_ref().map(ToString::to_string), "outcome": outcome }))
}
