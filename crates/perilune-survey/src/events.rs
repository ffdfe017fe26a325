//! Finding rises, sets and eclipse contacts.
//!
//! There is no sampling step for a shadow to fall between. The search measures the angle from a
//! limb to whatever could hide it, and advances by the time that the disc needs to cross that
//! angle at its fastest. It strides across an open sky and creeps along a ridge.

use glam::DVec3;
use perilune_frames::{BodyId, Motion, Pose};
use perilune_sky::{Disc, Ephemeris, Epoch, SkyError, SkySample};
use rayon::prelude::*;

use crate::{Conditions, EventKind, Lookout, conditions::Contest};

/// The shortest stride. Only a shadow or a glimpse shorter than this can be missed.
const SHORTEST_STRIDE_S: f64 = 0.5;
/// Events fall on whole milliseconds of ET, and so do not depend on where a search began.
const GRID_PER_S: f64 = 1000.0;
/// How far past a limb the skyline is examined. A wider view casts more rays for longer strides.
const WIDEST_VIEW_DEG: f64 = 2.0;
/// Covers the stretching of the skyline's chart, and what the speed bound leaves out.
const SAFETY: f64 = 1.25;
/// A long span is searched in pieces of this length, on all threads.
const PIECE_S: f64 = 60.0 * 86_400.0;

/// A rise, a set or an eclipse contact, as one [`Lookout`] has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SkyEvent {
    /// The first millisecond at which the event has happened.
    pub epoch: Epoch,
    /// What happens.
    pub kind: EventKind,
}

/// The events that an eye can see, given what held before the first: all but the contacts of an
/// eclipse that fall while the Sun is down. This is the list to show to people.
pub fn visible_events(at_first: Conditions, events: &[SkyEvent]) -> impl Iterator<Item = &SkyEvent> {
    let mut now = at_first;
    events.iter().filter(move |event| {
        now = now.after(event.kind);
        now.sun_is_up() || !event.kind.is_eclipse_contact()
    })
}

impl Lookout {
    /// What is in view at a sample. [`events`](Self::events) gives each change from there on.
    pub fn conditions(&self, sample: &SkySample) -> Option<Conditions> {
        let [sun, earth, eclipse] =
            Contest::ALL.map(|contest| Some(self.gauge(contest, sample, 0.0)?.in_view()));
        Some(Conditions { in_view: [sun?, earth?, eclipse?] })
    }

    /// Every event after `from` and up to `to`, in order. The contacts of an eclipse are given
    /// whether or not the Sun is up, since a sunrise in mid-eclipse needs them; [`visible_events`]
    /// leaves out those that cannot be seen.
    pub fn events(&self, ephemeris: &Ephemeris, from: Epoch, to: Epoch) -> Result<Vec<SkyEvent>, SkyError> {
        ephemeris.check_span(from, to)?;
        let piece = |index: usize| {
            let [start, end] =
                [index, index + 1].map(|index| (from.et_s() + index as f64 * PIECE_S).min(to.et_s()));
            let mut found = Vec::new();
            for contest in Contest::ALL {
                Search { lookout: self, ephemeris, contest }.run(start, end, &mut found)?;
            }
            found.sort_by(|a, b| a.epoch.et_s().total_cmp(&b.epoch.et_s()));
            Ok(found)
        };
        match (to.since_s(from) / PIECE_S).ceil() as usize {
            0 => Ok(Vec::new()),
            1 => piece(0),
            pieces => Ok((0..pieces).into_par_iter().map(piece).collect::<Result<Vec<_>, _>>()?.concat()),
        }
    }

    /// Measures a contest, looking as far around the disc as it can move in `ahead_s`.
    fn gauge(&self, contest: Contest, sample: &SkySample, ahead_s: f64) -> Option<Gauge> {
        let seen = self.observe(sample)?;
        let eye = sample.body(self.body())? * Motion::at_rest(Pose::from_translation(self.eye_fixed_m()));
        let against_ground = |id: BodyId, disc: Disc| {
            let pace = Pace::of(sample, id, &disc, &eye, eye.angular_velocity)?;
            let radius_deg = disc.angular_radius_rad.to_degrees();
            let view_deg = (pace.angle_in_deg(ahead_s) + 1e-3).min(WIDEST_VIEW_DEG);
            let clearance_deg = self.clearance_deg(&disc, radius_deg + view_deg);
            Some(Gauge { margins_deg: [clearance_deg + radius_deg, clearance_deg - radius_deg], pace })
        };
        match (contest, seen.eclipser) {
            (Contest::SunAndGround, _) if self.body() != BodyId::SUN => {
                against_ground(BodyId::SUN, seen.sun.disc())
            }
            (Contest::EarthAndGround, _) if self.body() != BodyId::EARTH => {
                against_ground(BodyId::EARTH, seen.earth)
            }
            (Contest::SunAndEclipser, Some((id, cover))) => {
                let sun = seen.sun.disc();
                let gap_rad = sun.separation_rad(&cover) - cover.angular_radius_rad;
                let margins_deg =
                    [gap_rad + sun.angular_radius_rad, gap_rad - sun.angular_radius_rad].map(f64::to_degrees);
                let [of_sun, of_cover] = [(BodyId::SUN, sun), (id, cover)]
                    .map(|(id, disc)| Pace::of(sample, id, &disc, &eye, DVec3::ZERO));
                Some(Gauge { margins_deg, pace: of_sun?.plus(of_cover?) })
            }
            _ => Some(Gauge { margins_deg: [180.0; 2], pace: Pace::default() }),
        }
    }
}

/// How near a contest is to changing.
struct Gauge {
    /// Positive while some of the disc, and while all of it, is in view.
    margins_deg: [f64; 2],
    pace: Pace,
}

impl Gauge {
    fn in_view(&self) -> [bool; 2] {
        self.margins_deg.map(|margin| margin > 0.0)
    }

    /// A time in which neither margin can reach zero.
    fn quiet_s(&self) -> f64 {
        self.pace.time_for_s(self.margins_deg[0].abs().min(self.margins_deg[1].abs()))
    }
}

/// Bounds on a limb's motion across the sky.
#[derive(Clone, Copy, Default)]
struct Pace {
    speed_deg_s: f64,
    acceleration_deg_s2: f64,
}

impl Pace {
    /// A body's pace in axes that turn at `spin`.
    fn of(sample: &SkySample, id: BodyId, disc: &Disc, eye: &Motion, spin: DVec3) -> Option<Self> {
        let (position_m, velocity_mps) = sample.position_and_velocity(id)?;
        let (offset_m, relative_mps) = (position_m - eye.pose.translation, velocity_mps - eye.velocity);
        let distance_m = offset_m.length();
        let drift = (relative_mps - spin.cross(offset_m)) / distance_m;
        let along = drift.dot(offset_m / distance_m);
        let across = (drift.length_squared() - along * along).max(0.0).sqrt();
        // The Earth's drift from the Moon is what remains of two nearly equal turns and may pass
        // through zero, so its change is bounded by those turns and not by itself.
        let turns = eye.angular_velocity.length() + relative_mps.length() / distance_m;
        Some(Self {
            speed_deg_s: SAFETY * (across + along.abs() * disc.angular_radius_rad.tan()).to_degrees(),
            acceleration_deg_s2: (turns * turns).to_degrees(),
        })
    }

    fn plus(self, other: Self) -> Self {
        Self {
            speed_deg_s: self.speed_deg_s + other.speed_deg_s,
            acceleration_deg_s2: self.acceleration_deg_s2 + other.acceleration_deg_s2,
        }
    }

    fn angle_in_deg(&self, seconds: f64) -> f64 {
        (self.speed_deg_s + self.acceleration_deg_s2 * seconds / 2.0) * seconds
    }

    fn time_for_s(&self, angle_deg: f64) -> f64 {
        let final_speed = (self.speed_deg_s.powi(2) + 2.0 * self.acceleration_deg_s2 * angle_deg).sqrt();
        2.0 * angle_deg / (self.speed_deg_s + final_speed)
    }
}

struct Search<'a> {
    lookout: &'a Lookout,
    ephemeris: &'a Ephemeris,
    contest: Contest,
}

impl Search<'_> {
    fn run(&self, from_et_s: f64, to_et_s: f64, found: &mut Vec<SkyEvent>) -> Result<(), SkyError> {
        let (mut now_s, mut gauge) = (from_et_s, self.gauge(from_et_s, to_et_s - from_et_s)?);
        while now_s < to_et_s && now_s + gauge.quiet_s() <= to_et_s {
            let next_s = (now_s + gauge.quiet_s().max(SHORTEST_STRIDE_S)).min(to_et_s);
            let next = self.gauge(next_s, to_et_s - next_s)?;
            for (level, in_view) in next.in_view().into_iter().enumerate() {
                if in_view != gauge.in_view()[level] {
                    let epoch = Epoch::from_et_s(self.bisect(now_s, next_s, level, in_view)?.min(to_et_s));
                    found.push(SkyEvent { epoch, kind: self.contest.event(level, in_view) });
                }
            }
            (now_s, gauge) = (next_s, next);
        }
        Ok(())
    }

    /// The first point of the grid at which a level has become `in_view`.
    fn bisect(&self, before_s: f64, after_s: f64, level: usize, in_view: bool) -> Result<f64, SkyError> {
        let (mut before, mut after) = ((before_s * GRID_PER_S).floor(), (after_s * GRID_PER_S).ceil());
        while after - before > 1.0 {
            let middle = ((before + after) / 2.0).floor();
            if self.gauge(middle / GRID_PER_S, 0.0)?.in_view()[level] == in_view {
                after = middle;
            } else {
                before = middle;
            }
        }
        Ok(after / GRID_PER_S)
    }

    fn gauge(&self, et_s: f64, ahead_s: f64) -> Result<Gauge, SkyError> {
        let sample = self.ephemeris.sample(Epoch::from_et_s(et_s))?;
        self.lookout.gauge(self.contest, &sample, ahead_s).ok_or(SkyError::UnknownObject(self.lookout.body()))
    }
}
