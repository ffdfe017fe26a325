//! A schedule as the simulator finds it: the skylines of the vehicle's own eye, and its own battery.

use std::{ops::Range, sync::Arc};

use glam::DVec3;
use perilune_frames::{BodyId, Diagnostic};
use perilune_sky::{Ephemeris, Epoch};
use perilune_terrain::Terrain;
use rayon::prelude::*;

use super::{Activity, HOLD_S, Schedule};
use perilune_survey::Lookout;

/// The eye is looked at on each multiple of this from the start, as a panel is,
const LOOK_S: f64 = 300.0;
/// and while it drives, this many times in each pixel and this often at least.
const LOOKS_PER_PIXEL: f64 = 5.0;
const LOOK_M: f64 = 5.0;
/// A very long drive is looked at only this many times.
const MOST_LOOKS: f64 = 20_000.0;
/// A disc counts as seen if this share of it shows. That little to spare covers the time between two looks.
const SEEN_SHARE: f64 = 0.004;
/// Its centre is then this many radii over a straight skyline.
const SEEN_RADII: f64 = -0.965;
/// The ends of a shadow are looked for in these steps, and this many of them each way.
const SPELL_STEP_S: f64 = 600.0;
const SPELL_STEPS: u32 = 288;

/// What replays a [`Schedule`].
pub trait Simulator {
    /// Puts the vehicle on a schedule, at its start, and gives its eye at each of some seconds from then.
    fn load(&mut self, schedule: &Schedule, times_s: &[f64]) -> Result<Vec<Eye>, Diagnostic>;

    /// Runs the schedule that was last loaded, until [`HOLD_S`] after its end.
    fn drive(&mut self) -> Result<Drive, Diagnostic>;
}

/// Where a vehicle's eye is, in the body-fixed frame.
#[derive(Clone, Copy, Debug)]
pub struct Eye {
    /// Its position.
    pub position_m: DVec3,
    /// On the move, the two positions whose skylines a run blends, and its share of the way between them.
    pub passing: Option<([DVec3; 2], f64)>,
}

impl Eye {
    /// The positions that its rays are cast from.
    fn sources_m(&self) -> [DVec3; 2] {
        self.passing.map_or([self.position_m; 2], |(ends_m, _)| ends_m)
    }
}

/// What became of a vehicle in a [`Simulator`].
#[derive(Clone, Debug, Default)]
pub struct Drive {
    /// Seconds from the start, in order, each with the battery's state of charge then.
    pub charges: Vec<(f64, f64)>,
    /// The least that the battery held, less what its loads asked for and did not get.
    pub lowest_wh: Option<f64>,
    /// What the loads and the motors had drawn by the end of the last stay.
    pub energy_wh: f64,
    /// When ground that it could not climb stopped it.
    pub stuck_s: Option<f64>,
}

/// One look from the eye.
#[derive(Clone, Copy)]
pub(super) struct Look {
    pub time_s: f64,
    pub leg: usize,
    pub eye: Eye,
}

/// The looks along a schedule, in order.
pub(super) struct Audit<'a> {
    pub looks: Vec<Look>,
    terrain: &'a Arc<Terrain>,
    ephemeris: &'a Ephemeris,
    start: Epoch,
}

impl<'a> Audit<'a> {
    pub fn new(
        schedule: &Schedule,
        pixel_m: f64,
        (terrain, ephemeris): (&'a Arc<Terrain>, &'a Ephemeris),
        simulator: &mut dyn Simulator,
    ) -> Result<Self, Diagnostic> {
        let mut moments: Vec<(f64, usize)> = Vec::new();
        let look_m = (pixel_m / LOOKS_PER_PIXEL).min(LOOK_M).max(schedule.distance_m() / MOST_LOOKS);
        for (index, leg) in schedule.legs.iter().enumerate() {
            let held_s = if index + 1 == schedule.legs.len() { HOLD_S } else { 0.0 };
            let (from_s, to_s, length_m) =
                (leg.times_s.start, leg.times_s.end + held_s, leg.odometer_m.end - leg.odometer_m.start);
            let parts = if leg.activity == Activity::Drive { (length_m / look_m).ceil() as u32 } else { 1 };
            let along = (0..=parts).map(|part| from_s + (to_s - from_s) * f64::from(part) / f64::from(parts));
            let on_the_clock =
                ((from_s / LOOK_S).ceil() as u64..=(to_s / LOOK_S) as u64).map(|step| step as f64 * LOOK_S);
            let mut times_s: Vec<f64> = along.chain(on_the_clock).collect();
            times_s.sort_by(f64::total_cmp);
            moments.extend(times_s.into_iter().map(|time_s| (time_s, index)));
        }
        let eyes =
            simulator.load(schedule, &moments.iter().map(|(time_s, _)| *time_s).collect::<Vec<_>>())?;
        let looks =
            moments.into_iter().zip(eyes).map(|((time_s, leg), eye)| Look { time_s, leg, eye }).collect();
        Ok(Self { looks, terrain, ephemeris, start: schedule.start })
    }

    /// What `read` makes of each of some looks. Those from one place share its rays.
    pub fn read<T: Send>(&self, looks: &[Look], read: impl Fn(&Lookout, Epoch, &Look) -> T + Sync) -> Vec<T> {
        let from_one_place = |looks: &[Look]| {
            let ends = looks[0]
                .eye
                .sources_m()
                .map(|eye_m| Arc::new(Lookout::new(self.terrain.clone(), BodyId::MOON, eye_m)));
            let one = |look: &Look| {
                let passing = look
                    .eye
                    .passing
                    .map(|(_, share)| Lookout::passing(ends.clone(), share, look.eye.position_m));
                read(passing.as_ref().unwrap_or(&ends[0]), self.start.plus_s(look.time_s), look)
            };
            looks.iter().map(one).collect::<Vec<_>>()
        };
        looks
            .par_chunk_by(|a, b| a.eye.sources_m() == b.eye.sources_m())
            .flat_map_iter(from_one_place)
            .collect()
    }

    /// Whether each of some looks has any of the Sun's disc, or of the Earth's.
    pub fn seen(&self, body: BodyId, looks: &[Look]) -> Vec<bool> {
        self.read(looks, |lookout, epoch, _| self.sees(lookout, body, epoch))
    }

    /// For each of some looks that lack a body, the times about it in which its place does.
    pub fn spells_s(&self, body: BodyId, looks: &[Look]) -> Vec<Range<f64>> {
        self.read(looks, |lookout, epoch, look| {
            let [before_s, after_s] = [-SPELL_STEP_S, SPELL_STEP_S].map(|step_s| {
                let is_over = |step: &u32| self.sees(lookout, body, epoch.plus_s(step_s * f64::from(*step)));
                step_s * f64::from((1..SPELL_STEPS).find(is_over).unwrap_or(SPELL_STEPS))
            });
            look.time_s + before_s..look.time_s + after_s
        })
    }

    /// Each run of looks that are not `lit`, and the time from the lit look before it to that after.
    pub fn nights(&self, lit: &[bool]) -> Vec<(Range<usize>, f64)> {
        let (mut nights, mut first) = (Vec::new(), 0);
        for run in lit.chunk_by(|a, b| a == b) {
            let end = first + run.len();
            if !run[0] {
                let [dusk, dawn] =
                    [first.saturating_sub(1), end.min(lit.len() - 1)].map(|index| self.looks[index].time_s);
                nights.push((first..end, (dawn - dusk).max(f64::MIN_POSITIVE)));
            }
            first = end;
        }
        nights
    }

    pub fn ephemeris(&self) -> &Ephemeris {
        self.ephemeris
    }

    fn sees(&self, lookout: &Lookout, body: BodyId, epoch: Epoch) -> bool {
        let Ok(sample) = self.ephemeris.sample(epoch) else { return false };
        if body == BodyId::SUN {
            return lookout
                .sunlight(&sample)
                .is_some_and(|(sun, visible)| visible > SEEN_SHARE * sun.unocculted);
        }
        lookout.earth_clearance_radii(&sample).is_some_and(|radii| radii > SEEN_RADII)
    }
}
