//! What a frame of the real window costs.

use std::{fs, time::Instant};

use bevy::{prelude::*, render::renderer::RenderAdapterInfo};
use serde::Serialize;

use super::{ViewerOptions, closing};
use crate::{DrawSettings, Streaming};

/// Frames after the ground has arrived that do not count, while pipelines are compiled.
const WARM_UP_FRAMES: usize = 10;

/// The cost of frames that each run one tick, as on a 60 Hz display, and wait for no vsync.
#[derive(Clone, Debug, Serialize)]
pub struct Measurements {
    /// The graphics adapter's name.
    pub adapter: String,
    /// The window's width and height.
    pub size: [u32; 2],
    /// See [`DrawSettings::resolution_scale`].
    pub resolution_scale: f32,
    /// How many frames were timed.
    pub frames: u32,
    /// The median wall time of a frame.
    pub frame_ms: f64,
    /// The wall time that 95% of frames stay within.
    pub frame_p95_ms: f64,
    /// The mean CPU time of the thread that runs input, ticks, the HUD and the projection. Linux only.
    pub main_thread_cpu_ms: Option<f64>,
    /// The most resident memory since the process began. Linux only.
    pub peak_memory_mb: Option<f64>,
}

/// The wall clock and the thread's CPU time at the start of each frame.
#[derive(Default)]
struct Marks(Vec<(Instant, Option<f64>)>);

/// The first number after `label` in one of the kernel's accounts of this process.
fn kernel_figure(file: &str, label: &str) -> Option<f64> {
    fs::read_to_string(file).ok()?.split_once(label)?.1.split_whitespace().next()?.parse().ok()
}

fn measure(world: &mut World, mut marks: Local<Marks>) {
    let options = world.resource::<ViewerOptions>();
    let Some(frames) = options.benchmark_frames.map(|frames| frames.max(1)) else { return };
    if marks.0.is_empty() && !world.resource::<Streaming>().is_finished() {
        return;
    }
    marks.0.push((Instant::now(), kernel_figure("/proc/thread-self/schedstat", "").map(|ns| ns / 1e6)));
    let Some(timed @ [first, .., last]) = marks.0.get(WARM_UP_FRAMES..=WARM_UP_FRAMES + frames as usize)
    else {
        return;
    };
    let mut frames_ms: Vec<f64> =
        timed.windows(2).map(|pair| (pair[1].0 - pair[0].0).as_secs_f64() * 1e3).collect();
    frames_ms.sort_by(f64::total_cmp);
    let measurements = Measurements {
        adapter: world.resource::<RenderAdapterInfo>().name.clone(),
        size: options.size.to_array(),
        resolution_scale: world.resource::<DrawSettings>().resolution_scale,
        frames,
        frame_ms: frames_ms[frames_ms.len() / 2],
        frame_p95_ms: frames_ms[frames_ms.len() * 95 / 100],
        main_thread_cpu_ms: first.1.zip(last.1).map(|(from_ms, to_ms)| (to_ms - from_ms) / f64::from(frames)),
        peak_memory_mb: kernel_figure("/proc/self/status", "VmHWM:").map(|kib| kib * 1024.0 / 1e6),
    };
    world.resource::<closing::ExitReport>().note(|closed| closed.measurements = Some(measurements));
    closing::close(world);
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(First, measure);
}
