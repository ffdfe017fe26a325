//! A route that has kept its rules in the simulator, and what was measured there.

use std::ops::Range;

use perilune_frames::LatLon;

use super::{
    Activity, Drive, Leg, Objective, Request, Schedule, Totals,
    audit::{Audit, Look},
    itinerary::Itinerary,
    model::Model,
};

/// How many looks are kept for plots: of those while driving, and of those while standing.
const MOST_MOMENTS: usize = 500;

/// A route, as its last replay measured it.
#[derive(Clone, Debug)]
pub struct Proof {
    /// Its places and times.
    pub schedule: Schedule,
    /// Its figures.
    pub totals: Totals,
    /// The steepest pixel that it touches.
    pub steepest_deg: f64,
    /// Its halts, and the drives between them.
    pub steps: Vec<Step>,
    /// Samples along it, if the request wants a backdrop.
    pub moments: Vec<Moment>,
    /// How many routes were replayed, this one included.
    pub replays: usize,
}

/// A halt, or all the driving between two.
#[derive(Clone, Debug)]
pub struct Step {
    /// What the vehicle does.
    pub activity: Activity,
    /// When, in seconds from the start.
    pub times_s: Range<f64>,
    /// Where it ends.
    pub place: LatLon,
    /// The distance across the map from the start.
    pub odometer_m: Range<f64>,
    /// The steepest pixel that it touches.
    pub steepest_deg: f64,
    /// The share of its time with any of the Sun's disc.
    pub lit_share: f64,
    /// The state of charge at its end.
    pub charge: Option<f64>,
}

/// The vehicle at one time.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    /// From the start.
    pub time_s: f64,
    /// The distance across the map from the start.
    pub odometer_m: f64,
    /// The height of the pixel that it is on.
    pub height_m: f64,
    /// The slope of that pixel.
    pub slope_deg: f64,
    /// The share of the Sun's disc that its eye sees.
    pub sun_visible: f64,
    /// The share of the Earth's disc that its eye sees.
    pub earth_visible: f64,
    /// The state of charge.
    pub charge: Option<f64>,
}

impl Proof {
    pub(super) fn new(
        model: &Model,
        schedule: Schedule,
        audit: &Audit,
        lit: &[bool],
        drive: &Drive,
        replays: usize,
    ) -> Self {
        let step = |legs: &[Leg]| {
            let (first, last) = (&legs[0], &legs[legs.len() - 1]);
            let times_s = first.times_s.start..last.times_s.end;
            let mut steepest_deg = 0.0_f32;
            for leg in legs {
                model.ground.all_along(leg.pixels[0], leg.pixels[1], |pixel| {
                    steepest_deg = steepest_deg.max(model.ground.facets[pixel as usize].slope_deg);
                    true
                });
            }
            Step {
                activity: first.activity,
                place: last.places[1],
                odometer_m: first.odometer_m.start..last.odometer_m.end,
                steepest_deg: f64::from(steepest_deg),
                lit_share: lit_share(&audit.looks, lit, &times_s),
                charge: charge_at(drive, times_s.end),
                times_s,
            }
        };
        let steps: Vec<Step> = schedule.legs.chunk_by(|a, b| a.activity == b.activity).map(step).collect();
        let capacity_wh = model.request.rover.battery.map(|battery| f64::from(battery.capacity_wh));
        let totals = Totals {
            duration_s: schedule.duration_s(),
            distance_m: schedule.distance_m(),
            energy_wh: drive.energy_wh,
            lowest_charge: drive
                .lowest_wh
                .zip(capacity_wh)
                .map(|(lowest_wh, capacity_wh)| lowest_wh / capacity_wh),
            longest_dark_s: Some(audit.nights(lit).iter().map(|(_, length_s)| *length_s).fold(0.0, f64::max)),
        };
        let moments =
            if model.request.wants_backdrop { moments(model, &schedule, audit, drive) } else { Vec::new() };
        let steepest_deg = steps.iter().map(|step| step.steepest_deg).fold(0.0, f64::max);
        Self { schedule, totals, steepest_deg, steps, moments, replays }
    }
}

/// A route's figures as the search's model has them.
pub(super) fn estimated(model: &Model, itinerary: &Itinerary) -> Option<Totals> {
    let request = Request { objective: Objective::Energy, ..model.request.clone() };
    let (model, schedule) = (Model { request: &request, ..*model }, Schedule::new(model, itinerary));
    let estimate = itinerary.estimate(&model)?;
    let stays_wh: f64 = request.stops.iter().map(|stop| stop.load_w * stop.stay_s / 3600.0).sum();
    Some(Totals {
        duration_s: schedule.duration_s(),
        distance_m: schedule.distance_m(),
        energy_wh: model.cost(&estimate.last) + stays_wh,
        lowest_charge: request
            .rover
            .battery
            .map(|battery| f64::from(estimate.lowest_wh / battery.capacity_wh)),
        longest_dark_s: model.reads_sun().then_some(f64::from(estimate.longest_dark_s)),
    })
}

fn moments(model: &Model, schedule: &Schedule, audit: &Audit, drive: &Drive) -> Vec<Moment> {
    let in_time = audit.looks.iter().copied().filter(|look| look.time_s <= schedule.duration_s());
    let (driving, standing): (Vec<Look>, Vec<Look>) =
        in_time.partition(|look| schedule.legs[look.leg].activity == Activity::Drive);
    let thinned = |looks: &[Look]| {
        let every = looks.len().div_ceil(MOST_MOMENTS).max(1);
        looks.iter().step_by(every).chain(looks.last()).copied().collect::<Vec<_>>()
    };
    let mut looks = [thinned(&driving), thinned(&standing)].concat();
    looks.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
    audit.read(&looks, |lookout, epoch, look| {
        let sky =
            audit.ephemeris().sample(epoch).ok().and_then(|sample| lookout.read(&sample)).unwrap_or_default();
        let (place, odometer_m) = schedule.legs[look.leg].at(look.time_s);
        let facet = model.ground.facets[model.ground.pixel_under(place.up()) as usize];
        Moment {
            time_s: look.time_s,
            odometer_m,
            height_m: f64::from(facet.height_m),
            slope_deg: f64::from(facet.slope_deg),
            sun_visible: sky.sun_visible,
            earth_visible: sky.earth_visible,
            charge: charge_at(drive, look.time_s),
        }
    })
}

/// By the trapezium rule over the looks in a time; or that of the one look, if the time has no length.
fn lit_share(looks: &[Look], lit: &[bool], times_s: &Range<f64>) -> f64 {
    let first = looks.partition_point(|look| look.time_s < times_s.start).min(looks.len() - 1);
    let (mut lit_s, mut all_s) = (0.0, 0.0);
    for index in (first + 1..looks.len()).take_while(|index| looks[*index].time_s <= times_s.end) {
        let gap_s = looks[index].time_s - looks[index - 1].time_s;
        lit_s += gap_s * f64::from(u8::from(lit[index - 1]) + u8::from(lit[index])) / 2.0;
        all_s += gap_s;
    }
    if all_s > 0.0 { lit_s / all_s } else { f64::from(u8::from(lit[first])) }
}

fn charge_at(drive: &Drive, time_s: f64) -> Option<f64> {
    let after = drive.charges.partition_point(|(row_s, _)| *row_s <= time_s);
    let (from_s, before) = *drive.charges.get(after.checked_sub(1)?)?;
    Some(
        drive
            .charges
            .get(after)
            .map_or(before, |(to_s, next)| before + (next - before) * (time_s - from_s) / (to_s - from_s)),
    )
}
