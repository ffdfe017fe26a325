//! Pictures: of a stepped run as arrays, and of a scene as files.

use std::{path::PathBuf, process, sync::OnceLock};

use perilune::{
    Code, Diagnostic,
    jobs::{DatasetJob, Monitor, RenderJob, SteppedRun},
    sim::sensors::{Exposure, Pixels, take_image},
    view::{Shot, Still, Take, Values},
};
use serde_json::json;

use crate::{
    arrays::Reply,
    options::{Answer, Options, parse, required},
};

fn refuse_fork() -> Answer<()> {
    static DRAWN_BY: OnceLock<u32> = OnceLock::new();
    let problem =
        "the graphics device does not survive a fork; start processes with \"spawn\", or draw only in them";
    if *DRAWN_BY.get_or_init(process::id) == process::id() {
        Ok(())
    } else {
        Err(Diagnostic::new(Code::Graphics, problem))
    }
}

fn shot(options: &mut Options) -> Answer<Shot> {
    refuse_fork()?;
    let mut shot = Shot { camera: options.get("camera")?, ..Shot::default() };
    shot.size = options.get::<[u32; 2]>("size")?.map_or(shot.size, Into::into);
    options.set("samples", &mut shot.samples)?;
    options.set("exposure_ev", &mut shot.exposure_ev)?;
    options.set("stars", &mut shot.stars)?;
    options.set("paths", &mut shot.guides.paths)?;
    options.set("earth_line", &mut shot.guides.earth_line)?;
    Ok(shot)
}

pub fn render(run: &mut SteppedRun, mut options: Options) -> Answer<Vec<Reply>> {
    let take = Take::new(shot(&mut options)?, options.each("layer", parse)?);
    options.finish()?;
    run.with(|simulation| take.stills(simulation.world_mut()))?.iter().map(arrays).collect()
}

fn arrays(still: &Still) -> Answer<Reply> {
    let mut reply = Reply::of(still.caption())?;
    match still.values() {
        Values::Colours(colours) => reply.add("pixels", "uint8", colours.into_iter()),
        Values::Numbers(numbers) => reply.add("pixels", "float32", numbers.into_iter().map(f32::to_ne_bytes)),
        Values::Vectors(vectors) => {
            reply.add("pixels", "float32", vectors.into_iter().flatten().map(f32::to_ne_bytes))
        }
        Values::Counts(counts) => reply.add("pixels", "uint16", counts.into_iter().map(u16::to_ne_bytes)),
        _ => {
            return Err(Diagnostic::new(
                Code::Unsupported,
                format!("the {} layer has no array", still.channel()),
            ));
        }
    }
    Ok(reply)
}

pub fn image(run: &mut SteppedRun, path: &str, exposure: Exposure) -> Answer<Reply> {
    refuse_fork()?;
    let (size, pixels) = run.with(|simulation| take_image(simulation.world_mut(), path, exposure))?;
    let mut reply = Reply::of(json!({ "width": size.x, "height": size.y }))?;
    match pixels {
        Pixels::Colour(bytes) => reply.add("pixels", "uint8", bytes.into_iter().map(|byte| [byte])),
        Pixels::Depth(depths_m) => reply.add("pixels", "float32", depths_m.into_iter().map(f32::to_ne_bytes)),
    }
    Ok(reply)
}

pub fn render_files(mut options: Options, monitor: &Monitor) -> Answer<Reply> {
    let mut job = RenderJob::new(options.scene()?, required::<PathBuf>("out", options.get("out")?)?);
    (job.options, job.script, job.shot) = (options.mission()?, options.script()?, shot(&mut options)?);
    (job.layers, job.coco) = (options.each("layer", parse)?, options.get("coco")?);
    (job.every_s, job.fps) = (options.seconds("every")?, options.get("fps")?);
    options.set("last", &mut job.last)?;
    options.set("caption", &mut job.caption)?;
    options.set("utc", &mut job.shows_utc)?;
    options.finish()?;
    Reply::of(job.run(monitor)?)
}

pub fn dataset(mut options: Options, monitor: &Monitor) -> Answer<Reply> {
    let views = required("views", options.get("views")?)?;
    let mut job = DatasetJob::new(options.scene()?, required::<PathBuf>("out", options.get("out")?)?, views);
    (job.options, job.shot, job.layers) =
        (options.mission()?, shot(&mut options)?, options.each("layer", parse)?);
    (job.epochs, job.sites, job.shard) =
        (options.parsed("epochs")?, options.get("sites")?, options.parsed("shard")?);
    job.target = options.get("target")?;
    options.set("seed", &mut job.seed)?;
    options.set("merge", &mut job.merge)?;
    options.set("same_ground", &mut job.same_ground)?;
    options.set("distance_m", &mut job.distance_m)?;
    options.set("height_m", &mut job.height_m)?;
    options.set("pitch_deg", &mut job.pitch_deg)?;
    options.finish()?;
    Reply::of(job.run(monitor)?)
}
