//! Reloads the mission when any file that it read is saved. One that is broken changes nothing.

use std::{
    fs,
    path::{Path, PathBuf},
    thread::{self, JoinHandle},
    time::SystemTime,
};

use bevy::prelude::*;
use perilune_frames::{Code, Diagnostic, inputs::Inputs};
use perilune_scene::Asset;
use perilune_sim::{Clock, Mission, Pause, SetClockRate, SetEpoch, camera::CameraState, edit, is_loaded};

use super::{Level, ViewerOptions, editor, notices, send, stage};

const POLL_S: f64 = 0.25;

/// When a file was written and how long it is, unless it is missing.
type Stamp = Option<(SystemTime, u64)>;

#[derive(Resource, Default)]
pub(super) struct Reload {
    files: Vec<(PathBuf, Stamp)>,
    since_poll_s: f64,
    /// A change waits for one quiet poll, since editors save in several steps.
    settling: bool,
    /// The files differ from what runs, and a reload is owed.
    stale: bool,
    discards_edits: bool,
    /// A file other than a layer or a script has changed, so the kernels and the ground are read again too.
    reads_all: bool,
    /// What the reloads have read.
    inputs: Inputs,
    loading: Option<JoinHandle<Result<Mission, Diagnostic>>>,
}

impl Reload {
    /// Whether a reload is due and has not begun.
    pub fn is_owed(&self) -> bool {
        self.stale && self.loading.is_none()
    }

    pub fn is_loading(&self) -> bool {
        self.loading.is_some()
    }

    /// Asks for a reload, whether or not a file has changed.
    pub fn request(&mut self, discards_edits: bool) {
        (self.stale, self.discards_edits) = (true, discards_edits);
    }
}

fn stamp(path: &Path) -> Stamp {
    fs::metadata(path).and_then(|file| Ok((file.modified()?, file.len()))).ok()
}

/// Takes the running mission's files as they now are.
pub(super) fn watch(world: &mut World) {
    let mission = world.resource::<Mission>();
    let script = stage::script(mission, world.resource());
    let mut paths = [
        mission.scene.files.clone(),
        mission.scene.named_files(),
        script.iter().flat_map(Asset::path).map(Path::to_owned).collect(),
        script.iter().flat_map(perilune_script::imported_files).collect(),
        Inputs::current().map(|first_load| first_load.files()).unwrap_or_default(),
        world.resource::<Reload>().inputs.files(),
    ]
    .concat();
    paths.sort();
    paths.dedup();
    let known = std::mem::take(&mut world.resource_mut::<Reload>().files);
    // A file that was saved again during the load keeps its old stamp, and so loads again.
    let stamped = paths.into_iter().map(|path| {
        let old = known.iter().find(|(other, _)| *other == path);
        let stamp = old.map_or_else(|| stamp(&path), |(_, old)| *old);
        (path, stamp)
    });
    world.resource_mut::<Reload>().files = stamped.collect();
}

pub(super) fn poll(world: &mut World, wall_s: f64) {
    if !is_loaded(world) {
        return;
    }
    let is_unsaved = editor::is_unsaved(world);
    let scene = world.resource::<Mission>().scene.clone();
    let reload = world.resource_mut::<Reload>().into_inner();
    reload.since_poll_s += wall_s;
    if reload.since_poll_s >= POLL_S {
        let mut changed = false;
        for (path, old) in &mut reload.files {
            let new = stamp(path);
            if std::mem::replace(old, new) != new {
                changed = true;
                reload.reads_all |= !scene.files.contains(path) && path.extension() != Some("rhai".as_ref());
            }
        }
        reload.stale |= reload.settling && !changed;
        (reload.settling, reload.since_poll_s) = (changed, 0.0);
    }
    let is_free = !is_unsaved || reload.discards_edits;
    if let Some(finished) = reload.loading.take_if(|loading| loading.is_finished()) {
        reload.discards_edits = false;
        match finished
            .join()
            .unwrap_or_else(|_| Err(Diagnostic::new(Code::Unreadable, "the scene could not be read")))
        {
            Ok(mission) if is_free => {
                reload.reads_all &= reload.stale || reload.settling;
                replace(world, mission);
            }
            // An edit was made during the load.
            Ok(_) => reload.stale = true,
            Err(error) => refuse(world, &error),
        }
    } else if reload.stale && is_free && reload.loading.is_none() {
        start_loading(world);
    }
}

fn start_loading(world: &mut World) {
    let (running, options) = (world.resource::<Mission>().clone(), world.resource::<ViewerOptions>().clone());
    // Edits that have been saved are part of the scene from then on.
    let layer = Some(Asset::File(edit::layer_path(world))).filter(Asset::exists);
    let mut reload = world.resource_mut::<Reload>();
    reload.stale = false;
    let (inputs, reads_all) = (reload.inputs.clone(), reload.reads_all);
    reload.loading = Some(thread::spawn(move || {
        let _recording = inputs.enter();
        let open = |source: &Asset| {
            let mut mission = Mission::open(source, &running.options)?;
            mission.add_limits(running.limits());
            Ok::<_, Diagnostic>(mission)
        };
        let mission = match layer {
            Some(layer) => open(&layer)?,
            None if reads_all => open(&running.scene.source)?,
            None => running.reopen(&running.options)?,
        };
        stage::rehearse(&mission, &options).map(|()| mission)
    }));
}

fn refuse(world: &mut World, error: &Diagnostic) {
    notices::clear_errors(world);
    notices::post(world, Level::Error, format!("{error}\nThe last good scene stays."));
}

/// The view stays unless the site has moved. So does the clock, unless the scene or a script sets it.
fn replace(world: &mut World, mission: Mission) {
    let (old, clock) = (world.resource::<Mission>().clone(), *world.resource::<Clock>());
    let camera = (mission.site == old.site).then(|| world.resource::<CameraState>().clone());
    let keeps_clock = (mission.start, mission.rate) == (old.start, old.rate)
        && stage::script(&mission, world.resource()).is_none();
    let name = stage::name(&mission);
    match stage::start(world, mission) {
        Ok(()) => {
            notices::clear_errors(world);
            notices::post(world, Level::Note, format!("Reloaded {name}."));
        }
        // A file that it needs has changed since the rehearsal.
        Err(error) => {
            refuse(world, &error);
            if stage::start(world, old).is_err() {
                return;
            }
        }
    }
    if let Some(camera) = camera {
        world.insert_resource(camera);
    }
    if keeps_clock {
        send(world, SetEpoch { epoch: clock.epoch().to_string() });
        send(world, SetClockRate { rate: clock.celestial.rate() });
        if clock.world.is_paused() {
            send(world, Pause {});
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Reload>();
}
