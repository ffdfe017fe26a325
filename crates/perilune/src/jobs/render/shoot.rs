//! Takes a job's pictures as its mission runs, and puts each where it belongs.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use perilune_frames::{Code, Diagnostic, Setting};
use perilune_sim::{RunMode, Simulation, Stride};
use perilune_view::{Channel, Still, Take};

use super::{
    RenderJob, check_picture,
    coco::Coco,
    film::Film,
    path_of,
    timing::{MOST_FRAMES, Timing},
};
use crate::jobs::{
    context::Context,
    outputs::{Reserved, aside_note, name_aside},
    verdict::{Status, Verdict},
};

/// The first frame, which is taken after the script's first turn and before any time has passed.
#[derive(Resource)]
enum OpeningFrame {
    Wanted(Take),
    Taken(Result<Vec<Still>, Diagnostic>),
}

pub(super) fn take_opening_frame(world: &mut World) {
    if let Some(OpeningFrame::Wanted(take)) = world.get_resource::<OpeningFrame>() {
        let taken = take.clone().stills(world);
        world.insert_resource(OpeningFrame::Taken(taken));
    }
}

/// A job under way.
pub(super) struct Shoot<'a> {
    pub job: &'a RenderJob,
    /// Its layers are those that are saved, and then instances if COCO needs them.
    pub take: Take,
    pub layers: Vec<Channel>,
    pub context: Context<'a>,
    pub film: Option<Film<'a>>,
    pub coco: Option<Coco<'a>>,
    pub pictures: Vec<String>,
    pub frames: u64,
}

impl Shoot<'_> {
    /// Takes one picture, at the end of the run if there is one.
    pub fn still(&mut self, simulation: &mut Simulation, runs: bool) -> Result<Verdict, Diagnostic> {
        let (out, monitor) = (&self.job.out, self.context.monitor);
        self.check(out)?;
        if runs {
            let paths: Vec<_> = self.layers.iter().map(|layer| path_of(out, *layer, &self.layers)).collect();
            let _reserved = paths
                .iter()
                .map(|path| Reserved::new(&self.context.inputs, path))
                .collect::<Result<Vec<_>, _>>()?;
            simulation.run_to_end(RunMode::Batch, |_| monitor.check())?;
        }
        let (mut verdict, taken) = (Verdict::of(simulation), self.take.stills(simulation.world_mut()));
        let has_failed = verdict.status == Status::Error;
        let keep = |wanted: PathBuf| {
            let kept = if has_failed { name_aside(&wanted) } else { wanted.clone() };
            if kept != wanted {
                verdict.add_note(aside_note("the picture", &wanted, &kept));
            }
            kept
        };
        self.save(simulation, taken, out, self.job.caption, keep)?;
        Ok(verdict)
    }

    pub fn roll(&mut self, simulation: &mut Simulation) -> Result<Verdict, Diagnostic> {
        let (job, monitor) = (self.job, self.context.monitor);
        let (timing, expected) = Timing::of(job, simulation)?;
        // A frame that is not there yet can be neither an input nor unwritable.
        let exists =
            |path: &PathBuf| self.layers.iter().any(|layer| path_of(path, *layer, &self.layers).exists());
        let later = (1..expected).map(|frame| numbered(&job.out, frame)).filter(exists);
        let mut named = [numbered(&job.out, 0)].into_iter().chain(later).filter(|_| self.film.is_none());
        named.try_for_each(|path| self.check(&path))?;

        simulation.world_mut().insert_resource(OpeningFrame::Wanted(self.take.clone()));
        let stop_at_frame = |frame, simulation: &mut Simulation| {
            if let Some(ticks) = timing.ticks_until(frame, simulation) {
                simulation.world_mut().resource_mut::<Stride>().limit(ticks);
            }
        };
        let is_past_end =
            |frame| matches!(timing, Timing::Celestial { .. }) && expected > 0 && frame >= expected;
        let total = (expected > 0).then_some(expected as f64);
        stop_at_frame(1, simulation);
        simulation.run_to_end(RunMode::Batch, |simulation| {
            // A script that has a mistake in its first lines must not spoil an earlier film.
            if let Some(OpeningFrame::Taken(taken)) = simulation.world_mut().remove_resource::<OpeningFrame>()
            {
                if Verdict::of(simulation).status == Status::Error {
                    return Ok(());
                }
                self.save(simulation, taken, &numbered(&job.out, 0), true, |path| path)?;
            }
            loop {
                let frame = self.frames;
                monitor.progress(frame as f64, total)?;
                if timing.ticks_until(frame, simulation) != Some(0) || is_past_end(frame) {
                    stop_at_frame(frame, simulation);
                    return Ok(());
                }
                if frame == MOST_FRAMES {
                    let remedy = format!("give a {}, or end the script", Setting::Duration);
                    return Err(Diagnostic::new(
                        Code::Limit,
                        format!("stopped after {frame} frames; {remedy}"),
                    ));
                }
                let taken = self.take.stills(simulation.world_mut());
                self.save(simulation, taken, &numbered(&job.out, frame), true, |path| path)?;
            }
        })?;
        Ok(Verdict::of(simulation))
    }

    fn check(&self, path: &Path) -> Result<(), Diagnostic> {
        self.layers
            .iter()
            .try_for_each(|layer| check_picture(&self.context, &path_of(path, *layer, &self.layers)))
    }

    /// Writes one moment's layers, each under the name that `keep` gives it, or adds it to the film.
    fn save(
        &mut self,
        simulation: &Simulation,
        taken: Result<Vec<Still>, Diagnostic>,
        path: &Path,
        captioned: bool,
        mut keep: impl FnMut(PathBuf) -> PathBuf,
    ) -> Result<(), Diagnostic> {
        self.context.relay(simulation);
        let (stills, first) = (taken?, self.pictures.len());
        for still in &stills[..self.layers.len()] {
            match &mut self.film {
                Some(film) => film.add(still)?,
                None => {
                    let path = keep(path_of(path, still.channel(), &self.layers));
                    still.save(&path, captioned || self.layers.len() > 1)?;
                    self.pictures.push(path.display().to_string());
                }
            }
        }
        if let (Some(coco), Some(instances), Some(picture)) =
            (&mut self.coco, stills.last(), self.pictures.get(first))
        {
            coco.add(self.frames, Path::new(picture), instances);
        }
        self.frames += 1;
        Ok(())
    }
}

fn numbered(out: &Path, frame: u64) -> PathBuf {
    let mut name = out.file_stem().unwrap_or_default().to_owned();
    name.push(format!("_{frame:05}."));
    name.push(out.extension().unwrap_or_default());
    out.with_file_name(name)
}
