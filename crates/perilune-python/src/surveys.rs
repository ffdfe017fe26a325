//! The jobs that need no scene: the sky, heights, skylines and maps.

use perilune::{
    Epoch, SkyReading,
    frames::LatLon,
    jobs::{self, CropJob, HorizonJob, MapJob, Monitor, SkyJob, SkylineJob},
    survey::raster::Footprint,
};

use crate::{
    arrays::{Reply, floats},
    options::{Answer, Options, parse, required},
    values::invalid,
};

/// Pairs of latitude and longitude, in bytes.
pub fn places(bytes: &[u8]) -> Answer<Vec<LatLon>> {
    let angles: Vec<f64> = floats(bytes).collect();
    angles
        .as_chunks()
        .0
        .iter()
        .map(|&[latitude, longitude]| LatLon::new(latitude, longitude).map_err(invalid))
        .collect()
}

fn first(places: &[LatLon]) -> Answer<LatLon> {
    places.first().copied().ok_or_else(|| invalid("no place is given"))
}

fn sky_job(options: &mut Options, sites: &[LatLon], start: Epoch) -> Answer<SkyJob> {
    let mut job = SkyJob::new(first(sites)?, start);
    options.set("mast_m", &mut job.mast_m)?;
    job.duration_s = options.seconds("duration")?.unwrap_or(0.0);
    job.body = options.parsed("body")?.unwrap_or(job.body);
    (job.terrain, job.kernels) = (options.terrain()?, options.each("kernels", parse)?);
    Ok(job)
}

pub fn sky(mut options: Options, sites: &[LatLon], monitor: &Monitor) -> Answer<Reply> {
    let (start, listed) = (options.parsed("epoch")?, options.each("epochs", parse::<Epoch>)?);
    let mut job = sky_job(&mut options, sites, required("epoch", start.or(listed.first().copied()))?)?;
    job.every = options.cadence("every")?;
    options.set("temperature", &mut job.temperature)?;
    options.set("albedo", &mut job.albedo)?;
    options.finish()?;
    let rows = job.run_at(sites, start.is_none().then_some(&listed), monitor)?.rows;
    let mut reply = Reply::default();
    reply.add_dates("utc", rows.iter().map(|row| row.epoch));
    reply.add_floats("et_s", rows.iter().map(|row| row.et_s));
    reply.add_floats("ground_m", rows.iter().map(|row| row.ground_m));
    for (column, name) in SkyReading::COLUMNS.into_iter().enumerate() {
        reply.add_floats(name, rows.iter().map(|row| row.reading.values()[column]));
    }
    if job.temperature {
        reply.add_floats("ground_k", rows.iter().map(|row| row.ground_k.unwrap_or(f64::NAN)));
    }
    Ok(reply)
}

pub fn windows(mut options: Options, sites: &[LatLon], monitor: &Monitor) -> Answer<Reply> {
    let start = required("epoch", options.parsed("epoch")?)?;
    let job = sky_job(&mut options, sites, start)?;
    options.finish()?;
    Reply::of(job.windows_at(sites, monitor)?)
}

pub fn heights(mut options: Options, places: &[LatLon], monitor: &Monitor) -> Answer<Reply> {
    let (terrain, mut reply) = (options.terrain()?, Reply::default());
    options.finish()?;
    let heights_m = jobs::heights(&terrain, places, monitor)?;
    reply.add_floats("height_m", heights_m.into_iter().map(|height_m| height_m.unwrap_or(f64::NAN)));
    Ok(reply)
}

pub fn skyline(mut options: Options, sites: &[LatLon], monitor: &Monitor) -> Answer<Reply> {
    let mut job = SkylineJob::new(first(sites)?);
    options.set("mast_m", &mut job.mast_m)?;
    options.set("azimuths", &mut job.azimuths)?;
    job.terrain = options.terrain()?;
    options.finish()?;
    Reply::of(job.run_at(sites, monitor)?.points)
}

pub fn horizons(mut options: Options, monitor: &Monitor) -> Answer<Reply> {
    let mut job = HorizonJob::new(options.terrain()?, required("out", options.get::<String>("out")?)?);
    (job.region, job.shard) = (options.parsed("region")?, options.parsed("shard")?);
    options.set("merge", &mut job.merge)?;
    options.set("mast_m", &mut job.mast_m)?;
    options.set("azimuths", &mut job.azimuths)?;
    options.finish()?;
    Reply::of(job.run(monitor)?)
}

pub fn maps(mut options: Options, monitor: &Monitor) -> Answer<Reply> {
    let (start, duration_s) =
        (required("epoch", options.parsed("epoch")?)?, required("duration", options.seconds("duration")?)?);
    let mut job =
        MapJob::new(options.terrain()?, start, duration_s, required("out", options.get::<String>("out")?)?);
    job.kernels = options.each("kernels", parse)?;
    job.every_s = options.seconds("every")?.unwrap_or(job.every_s);
    job.max_dark_s = options.seconds("max_dark")?;
    options.set("mast_m", &mut job.mast_m)?;
    options.set("azimuths", &mut job.azimuths)?;
    options.set("max_slope_deg", &mut job.max_slope_deg)?;
    options.set("min_sun", &mut job.min_sun)?;
    options.set("min_earth", &mut job.min_earth)?;
    options.set("separation_m", &mut job.separation_m)?;
    options.set("sites", &mut job.site_count)?;
    (job.region, job.shard) = (options.parsed("region")?, options.parsed("shard")?);
    options.set("merge", &mut job.merge)?;
    let (ellipse, percentile) = (options.parsed("ellipse")?, options.get("percentile")?.unwrap_or(0.0));
    job.footprint = ellipse.map(|ellipse| Footprint::new(ellipse).at_percentile(percentile)).transpose()?;
    options.set("temperature", &mut job.temperature)?;
    options.set("albedo", &mut job.albedo)?;
    options.set("series", &mut job.series)?;
    options.set("shading", &mut job.shading)?;
    options.finish()?;
    Reply::of(job.run(monitor)?)
}

pub fn crop(mut options: Options, monitor: &Monitor) -> Answer<Reply> {
    let (source, out) = (options.get::<String>("source")?, options.get::<String>("out")?);
    let region = required("region", options.parsed("region")?)?;
    let mut job = CropJob::new(required("source", source)?, region, required("out", out)?);
    options.set("nested", &mut job.is_nested)?;
    options.finish()?;
    Reply::of(job.run(monitor)?)
}
