//! ROS 2 with no ROS installed: a simulation's topics, recorded to MCAP or published live over DDS.
//!
//! A [`Bridge`] joins an app. After each tick it sends every new sample to its recording and to its live node,
//! which therefore carry the same messages. Before each tick it takes the node's commands and service calls.
//! No socket is opened unless [`Bridge::go_live`] is called. Programs use this through the `perilune` crate.

mod commands;
mod feed;
mod herald;
mod layout;
mod live;
mod messages;
mod ports;
mod recording;
mod schema;
mod services;

use std::{
    io,
    path::Path,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use bevy::prelude::*;
use perilune_core::{Adopt, Clock, Mission, Run, SimAppExt, Stride, TICK_S, Tick, TickSet, Warnings};
use perilune_frames::{Code, Diagnostic, Setting, StagedFile};
use perilune_sim::sensors::SampleSensors;

use self::{herald::Herald, layout::Layout, live::Live, ports::Ports, recording::Recording};

/// A recording holds every tick, so a longer one is taken to come from a mistyped duration or rate.
const LONGEST_RECORDING_S: f64 = 86_400.0;

/// Puts a world back to its start, for the `reset_simulation` service.
pub type Restart = Box<dyn Fn(&mut World) -> Result<(), Diagnostic> + Send + Sync>;

/// Where a simulation's ROS messages go. Its clones are handles to the same recording and node.
#[derive(Resource, Clone, Default)]
pub struct Bridge(Arc<Mutex<Ports>>);

impl Bridge {
    /// Adds the bridge's systems to an app that has the simulation's plugins.
    pub fn join(&self, app: &mut App) {
        app.insert_resource(self.clone())
            .init_scene_resource::<Layout>()
            .init_scene_resource::<feed::Sent>()
            .init_scene_resource::<commands::Deadlines>()
            .add_systems(Adopt, |mut layout: ResMut<Layout>| layout.is_current = false)
            .add_systems(Tick, (listen, speak).chain().before(TickSet::Commands))
            .add_systems(Tick, speak.after(SampleSensors).before(TickSet::Camera));
    }

    /// Writes every message from now on to an MCAP file, unless the mission would last over a day of world time.
    pub fn record(&self, path: &Path, mission: &Mission) -> Result<(), Diagnostic> {
        if mission.duration_s.is_some_and(|it| mission.rate > 0.0 && it / mission.rate > LONGEST_RECORDING_S)
        {
            let remedy = format!("give a shorter {}, or a higher {}", Setting::Duration, Setting::Rate);
            return Err(Diagnostic::new(
                Code::Limit,
                format!("a recording holds at most a day of world time; {remedy}"),
            ));
        }
        if !path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("mcap")) {
            let problem = "ROS knows a recording by its ending; give a name that ends in .mcap";
            return Err(Diagnostic::new(Code::InvalidValue, problem).in_file(path.display()));
        }
        let recording = StagedFile::create(path).and_then(Recording::new);
        self.ports().recording = Some(
            recording.map_err(|error| Diagnostic::new(Code::Unwritable, error).in_file(path.display()))?,
        );
        Ok(())
    }

    /// Starts a node in the domain that `ROS_DOMAIN_ID` names. It listens on every network interface, and has no
    /// authentication.
    pub fn go_live(&self, restart: Restart) -> Result<(), Diagnostic> {
        self.ports().live = Some(Live::start(restart)?);
        Ok(())
    }

    /// Stops the node, and ends the recording. Its file is whole, and has still to be committed.
    pub fn finish(&self) -> io::Result<Option<StagedFile>> {
        let Ports { recording, .. } = std::mem::take(&mut *self.ports());
        recording.map(Recording::finish).transpose()
    }

    fn ports(&self) -> MutexGuard<'_, Ports> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn listen(world: &mut World) {
    let bridge = world.resource::<Bridge>().clone();
    let mut ports = bridge.ports();
    let is_recording = ports.recording.is_some();
    if let Some(live) = &mut ports.live {
        live.herald.iter().for_each(Herald::pass_on);
        live.services.serve(world, is_recording);
        world.resource_mut::<Run>().attend();
        let layout = Layout::of(world);
        commands::obey(world, &layout, live);
        // A run that is not held to the wall clock would otherwise spin while it is paused.
        if world.resource::<Run>().skips_idle_ticks && world.resource::<Clock>().world.is_paused() {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
    let clock = *world.resource::<Clock>();
    if ports.live.is_some() || (is_recording && !clock.world.is_paused()) {
        world.resource_mut::<Stride>().limit(1);
    }
    if is_recording && clock.world.seconds() > LONGEST_RECORDING_S + TICK_S {
        let problem = "the run is ended, as a recording holds at most a day of world time";
        world.resource_mut::<Warnings>().add(Diagnostic::new(Code::Limit, problem));
        world.resource_mut::<Run>().end();
    }
}

fn speak(world: &mut World) {
    let bridge = world.resource::<Bridge>().clone();
    let mut ports = bridge.ports();
    feed::send(world, &mut ports);
    ports.warnings.drain(..).for_each(|warning| world.resource_mut::<Warnings>().add(warning));
    // `finish` gives the error.
    if ports.recording.as_ref().is_some_and(Recording::has_failed) {
        world.resource_mut::<Run>().end();
    }
}
