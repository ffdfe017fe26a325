//! The sky from one point of the scene: now, along the skyline, and over the timeline's span.
//!
//! The point is the first probe, or else eye height at the site. The skyline and the timeline cast
//! thousands of rays, so they are worked out on a thread of their own.

use std::{
    sync::Arc,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use bevy::prelude::*;
use glam::DVec3;
use perilune_sim::{Clock, Mission, PrimRef, Probe, SitePose, Sky};
use perilune_sky::{Ephemeris, Epoch};
use perilune_survey::{Lookout, SkyReading};

use super::widgets::leaf;

const EYE_HEIGHT_M: f64 = 2.0;
pub const LUNAR_DAY_S: f64 = 29.530_589 * 86_400.0;
/// A mission shorter than this would show no change of light.
const SHORTEST_SPAN_S: f64 = 3600.0;
const SAMPLES: usize = 720;
const AZIMUTHS: usize = 180;
/// A point that moves needs its rays cast afresh, so the readout follows it only this often.
const FOLLOW_EVERY: Duration = Duration::from_millis(250);
/// And the forecast only this often.
const FORECAST_EVERY: Duration = Duration::from_secs(3);

/// The stretch of time that the timeline shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub from: Epoch,
    pub length_s: f64,
}

impl Span {
    pub fn at(self, share: f64) -> Epoch {
        self.from.plus_s(share * self.length_s)
    }

    pub fn share(self, epoch: Epoch) -> f64 {
        epoch.since_s(self.from) / self.length_s
    }
}

pub struct Forecast {
    pub span: Span,
    /// At the middle of each of the span's equal parts. None outside the kernels.
    pub readings: Vec<Option<SkyReading>>,
    /// At even steps from north.
    pub skyline_deg: Vec<f64>,
    eye_fixed_m: DVec3,
    made: Instant,
}

#[derive(Resource, Default)]
pub struct Almanac {
    /// What the point is called.
    pub place: String,
    pub reading: Option<SkyReading>,
    pub span: Option<Span>,
    pub forecast: Option<Forecast>,
    lookout: Option<(Arc<Lookout>, Instant)>,
    forecasting: Option<JoinHandle<Forecast>>,
}

impl Almanac {
    pub fn is_complete(&self) -> bool {
        self.span.is_some()
            && (self.lookout.is_none() || self.forecast.as_ref().map(|made| made.span) == self.span)
    }

    /// Turns to the page that holds the present.
    fn follow_clock(&mut self, mission: &Mission, now: Epoch) -> Span {
        let length_s =
            mission.duration_s.filter(|duration_s| *duration_s >= SHORTEST_SPAN_S).unwrap_or(LUNAR_DAY_S);
        let span = self.span.get_or_insert(Span { from: mission.start, length_s });
        // An epoch that was scrubbed to the very end is rounded to a millisecond.
        if !(-1e-6..=1.0 + 1e-6).contains(&span.share(now)) {
            span.from = span.at(span.share(now).floor());
        }
        *span
    }

    fn follow_point(&mut self, mission: &Mission, point_m: DVec3) -> Option<Arc<Lookout>> {
        let site = mission.site?;
        let eye_fixed_m = site.pose.transform_point(point_m);
        self.lookout.take_if(|(old, since)| {
            old.eye_fixed_m().distance(eye_fixed_m) > 0.01 && since.elapsed() > FOLLOW_EVERY
        });
        let fresh =
            || (Arc::new(Lookout::new(mission.terrain.clone(), site.body, eye_fixed_m)), Instant::now());
        Some(self.lookout.get_or_insert_with(fresh).0.clone())
    }

    fn follow_forecast(&mut self, mission: &Mission, lookout: Arc<Lookout>, span: Span) {
        if let Some(finished) = self.forecasting.take_if(|thread| thread.is_finished()) {
            self.forecast = finished.join().ok();
        }
        let is_stale = self.forecast.as_ref().is_none_or(|old| {
            let has_moved = old.eye_fixed_m.distance(lookout.eye_fixed_m()) > 0.25;
            old.span != span || (has_moved && old.made.elapsed() > FORECAST_EVERY)
        });
        if is_stale && self.forecasting.is_none() {
            let ephemeris = mission.ephemeris.clone();
            self.forecasting = Some(thread::spawn(move || forecast(&lookout, &ephemeris, span)));
        }
    }
}

fn forecast(lookout: &Lookout, ephemeris: &Ephemeris, span: Span) -> Forecast {
    let read = |part| lookout.read(&ephemeris.sample(span.at((part as f64 + 0.5) / SAMPLES as f64)).ok()?);
    Forecast {
        span,
        readings: (0..SAMPLES).map(read).collect(),
        skyline_deg: (0..AZIMUTHS)
            .map(|step| lookout.horizon_deg(360.0 * step as f64 / AZIMUTHS as f64))
            .collect(),
        eye_fixed_m: lookout.eye_fixed_m(),
        made: Instant::now(),
    }
}

pub(super) fn update(world: &mut World) {
    let mut probes = world.query_filtered::<(&PrimRef, &SitePose), With<Probe>>();
    world.resource_scope(|world, mut almanac: Mut<Almanac>| {
        let mission = world.resource::<Mission>();
        let (place, point_m) = match probes.iter(world).min_by_key(|&(prim, _)| &prim.path) {
            Some((prim, pose)) => (format!("at {}", leaf(&prim.path)), pose.now.pose.translation),
            None => (format!("{EYE_HEIGHT_M} m above the site"), DVec3::Y * EYE_HEIGHT_M),
        };
        almanac.place = place;
        let span = almanac.follow_clock(mission, world.resource::<Clock>().epoch());
        if let Some(lookout) = almanac.follow_point(mission, point_m) {
            almanac.reading = lookout.read(world.resource::<Sky>());
            almanac.follow_forecast(mission, lookout, span);
        }
    });
}
