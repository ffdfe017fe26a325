//! The two clocks, and the step that advances them.
#![expect(deprecated, reason = "`beats` is the one store behind `total_ticks`")]

use bevy::prelude::*;
use perilune_frames::Diagnostic;
use perilune_sky::{CelestialTime, Epoch, SkySample, TICKS_PER_SECOND, WorldTime};

use crate::{Mission, RuntimeFaults, SimAppExt, Tick, TickSet};

/// The world seconds in a tick.
pub const TICK_S: f64 = 1.0 / TICKS_PER_SECOND as f64;

/// The most celestial time that skipping covers in one step, so that a host can show progress.
const LONGEST_SKIP_S: f64 = 86_400.0;
/// Past this many ticks, nearly five million years, an f64 no longer counts them singly.
const MOST_TICKS: u64 = 1 << 53;

/// World and celestial time, as of the last tick's end. Commands change them.
#[derive(Resource, Clone, Copy)]
pub struct Clock {
    /// Drives physics and animation.
    pub world: WorldTime,
    /// Drives the sky.
    pub celestial: CelestialTime,
    /// Ticks of 1/60 s so far, paused ones included.
    #[deprecated(note = "use `total_ticks()`")]
    pub beats: u64,
}

impl Clock {
    pub(crate) fn new(mission: &Mission) -> Result<Self, Diagnostic> {
        Ok(Self {
            world: WorldTime::default(),
            celestial: CelestialTime::new(mission.start, mission.rate)?,
            beats: 0,
        })
    }

    /// Ticks of 1/60 s so far, paused ones included: the time of a script's `wait` and of the camera.
    pub fn total_ticks(&self) -> u64 {
        self.beats
    }

    /// The present epoch.
    pub fn epoch(&self) -> Epoch {
        self.celestial.epoch(&self.world)
    }

    /// Celestial seconds run so far. Jumps do not count.
    pub fn elapsed_s(&self) -> f64 {
        self.celestial.elapsed_s(&self.world)
    }

    /// Whether celestial time stands still.
    pub fn is_stopped(&self) -> bool {
        self.world.is_paused() || self.celestial.rate() == 0.0
    }

    /// Whether `elapsed_s` celestial seconds have run, to within rounding.
    pub fn has_reached(&self, elapsed_s: f64) -> bool {
        at_or_before(elapsed_s, self.elapsed_s())
    }

    /// The ticks to go until `elapsed_s` celestial seconds have run, unless the clock is stopped.
    pub fn ticks_until(&self, elapsed_s: f64) -> Option<u64> {
        let world_s = self.celestial.world_s_at(elapsed_s).filter(|_| !self.is_stopped())?;
        let tick = (world_s * TICKS_PER_SECOND as f64 * (1.0 - ROUNDING)).ceil() as u64;
        Some(tick.saturating_sub(self.world.ticks()))
    }
}

/// Times that differ by this share are one time reached by two sums.
const ROUNDING: f64 = 8.0 * f64::EPSILON;

pub(crate) fn at_or_before(time_s: f64, limit_s: f64) -> bool {
    time_s * (1.0 - ROUNDING) <= limit_s
}

/// The sample that the last tick committed.
#[derive(Resource, Clone, Deref)]
pub struct Sky(pub(crate) SkySample);

/// How many ticks the coming step may span. Whatever needs fewer says so before [`TickSet::Clock`].
#[derive(Resource, Default, Debug)]
pub struct Stride(Option<u64>);

impl Stride {
    /// Keeps the coming step to at most this many ticks. It always has one.
    pub fn limit(&mut self, ticks: u64) {
        self.0 = Some(self.0.map_or(ticks, |limit| limit.min(ticks)).max(1));
    }
}

/// What the last step spanned.
#[derive(Resource, Default, Clone, Copy, Debug)]
pub struct Step {
    /// World ticks: none while paused, and more than one when skipping.
    pub ticks: u64,
    /// Ticks of 1/60 s, counted even while paused.
    #[deprecated(note = "use `total_ticks()`")]
    pub beats: u64,
}

impl Step {
    /// The ticks spanned, counted even while paused.
    pub fn total_ticks(&self) -> u64 {
        self.beats
    }

    /// The world seconds spanned.
    pub fn seconds(&self) -> f64 {
        self.ticks as f64 * TICK_S
    }
}

/// The moment that is drawn, between the last two ticks.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub struct SimulationPresentationTime {
    /// From 0, the tick before last, to 1, the last tick. A window sets it each frame.
    pub share: f64,
}

impl Default for SimulationPresentationTime {
    fn default() -> Self {
        Self { share: 1.0 }
    }
}

impl SimulationPresentationTime {
    /// In world seconds. It holds while paused, as a paused step spans none.
    pub fn world_s(&self, clock: &Clock, step: &Step) -> f64 {
        clock.world.seconds() - (1.0 - self.share) * step.seconds()
    }
}

pub(crate) fn advance(
    mission: Res<Mission>,
    mut clock: ResMut<Clock>,
    mut stride: ResMut<Stride>,
    mut step: ResMut<Step>,
    mut sky: ResMut<Sky>,
    mut faults: ResMut<RuntimeFaults>,
) {
    let longest = clock.ticks_until(clock.elapsed_s() + LONGEST_SKIP_S);
    stride.limit(longest.unwrap_or((LONGEST_SKIP_S / TICK_S) as u64).min(MOST_TICKS / 256));
    let ticks = stride.0.take().unwrap_or(1);
    clock.beats = clock.beats.saturating_add(ticks);
    *step = Step { ticks: 0, beats: ticks };
    if clock.world.is_paused() {
        return;
    }
    let mut later = *clock;
    later.world.advance(ticks);
    if later.world.ticks() > MOST_TICKS {
        clock.world.set_paused(true);
        return faults.raise(&clock, "", "the clock has stopped, as world time has run out; raise the rate");
    }
    if later.epoch() != sky.epoch() {
        // A body other than the Moon may have kernels of its own, which end sooner.
        let places_site = |sample: SkySample| {
            mission.site.map(|site| sample.try_body(site.body)).transpose().map(|_| sample)
        };
        match mission.ephemeris.sample(later.epoch()).and_then(places_site) {
            Ok(sample) => sky.0 = sample,
            Err(error) => {
                clock.world.set_paused(true);
                return faults.raise(&clock, "", format!("the clock has stopped: {error}"));
            }
        }
    }
    *clock = later;
    step.ticks = ticks;
}

pub(crate) fn plugin(app: &mut App) {
    app.init_scene_resource::<Stride>()
        .init_scene_resource::<Step>()
        .init_scene_resource::<SimulationPresentationTime>()
        .add_systems(Tick, advance.in_set(TickSet::Clock));
}
