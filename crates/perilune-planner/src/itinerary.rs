//! A route as pixels and times, and its smoothing.

use super::{
    HOLD_S,
    ground::Pixel,
    model::{Limits, Model, State},
};

/// A longer leg, as a great circle, could stray from the pixels that were found clear for it.
const LONGEST_LEG_PX: i32 = 256;
/// Each shortcut that is tried skips this share of the waypoints that the last did.
const NEARER: f64 = 0.8;
/// A shortcut may add this share to the effort, which sampling the slopes between pixels can.
const SPARE_EFFORT: f32 = 0.002;
const PASSES: usize = 3;

/// The vehicle drives here, waits until `until_s` if that is later, and then makes its stay if this is a stop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Waypoint {
    pub pixel: Pixel,
    pub until_s: f64,
    pub stop: Option<usize>,
}

/// Waypoints from the origin to the last stop. One that follows a stop is at the same pixel.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Itinerary(pub Vec<Waypoint>);

/// What the model makes of an itinerary.
pub(super) struct Estimate {
    /// At the end of the last stay.
    pub last: State,
    pub lowest_wh: f32,
    pub longest_dark_s: f32,
}

/// A vehicle's states at a waypoint.
#[derive(Clone, Copy)]
struct Visit {
    arriving: State,
    waited_s: f64,
}

impl Itinerary {
    pub fn pixels(&self) -> Vec<Pixel> {
        self.0.iter().map(|waypoint| waypoint.pixel).collect()
    }

    /// Follows it with no limits in force. There is no estimate if the wheels cannot.
    pub fn estimate(&self, model: &Model) -> Option<Estimate> {
        let (model, first) = (Model { limits: Limits::NONE, ..*model }, model.first_state());
        let (mut lowest_wh, mut longest_dark_s) = (first.stored_wh, 0.0_f32);
        let (_, last) = walk(&model, first, &self.0, &mut |state| {
            (lowest_wh, longest_dark_s) = (lowest_wh.min(state.stored_wh), longest_dark_s.max(state.dark_s));
        })?;
        Some(Estimate { last, lowest_wh, longest_dark_s })
    }

    /// Pulls the path taut, in place and in time: a run of waypoints becomes one straight leg wherever the whole
    /// route still keeps its rules and costs no more. That also gathers many short halts into few.
    pub fn smoothed(mut self, model: &Model) -> Self {
        // The search cut its waits at other times, so its route may be past a limit here by a rounding.
        let Some(Estimate { lowest_wh, longest_dark_s, last }) = self.estimate(model) else { return self };
        let Limits { floor_wh, max_dark_s, need_earth } = model.limits;
        let limits = Limits {
            floor_wh: floor_wh.min(lowest_wh),
            max_dark_s: max_dark_s.max(longest_dark_s),
            need_earth,
        };
        let model = Model { limits, ..*model };
        let Some((mut visits, _)) = walk(&model, model.first_state(), &self.0, &mut |_| {}) else {
            return self;
        };
        let most_cost = model.cost(&last) + f64::from(last.effort * SPARE_EFFORT) + 1e-3;
        for _ in 0..PASSES {
            let mut from = 0;
            while from + 2 < self.0.len() {
                if let Some((waypoints, later)) =
                    shortcut(&model, &self.0[from..], &visits[from..], most_cost)
                {
                    self.0.splice(from.., waypoints);
                    visits.splice(from.., later);
                }
                from += 1;
            }
        }
        self
    }
}

/// The waypoints with as many as can be skipped after the first, and their visits.
fn shortcut(
    model: &Model,
    waypoints: &[Waypoint],
    visits: &[Visit],
    most_cost: f64,
) -> Option<(Vec<Waypoint>, Vec<Visit>)> {
    let (ground, first) = (model.ground, waypoints[0]);
    let next_stop = waypoints.iter().position(|waypoint| waypoint.stop.is_some())?;
    let ends = std::iter::successors(Some(next_stop), |end| Some((*end as f64 * NEARER) as usize));
    ends.take_while(|end| *end >= 2).find_map(|end| {
        let (last, [from, to]) =
            (waypoints[end], [first.pixel, waypoints[end].pixel].map(|pixel| ground.column_and_row(pixel)));
        let is_short = (to[0] - from[0]).abs().max((to[1] - from[1]).abs()) <= LONGEST_LEG_PX;
        let allows = |pixel: Pixel| ground.open[pixel as usize] && !model.lessons.is_rough(pixel);
        if !is_short || !ground.all_along(first.pixel, last.pixel, allows) {
            return None;
        }
        // The time saved is gained, or else waited out at the leg's start or at its end.
        let drive_s = f64::from(ground.distance_m(first.pixel, last.pixel)) / model.request.speed_mps;
        let timings = [
            (first.until_s, last.until_s),
            (visits[end].arriving.time_s - drive_s, last.until_s),
            (first.until_s, visits[end].waited_s),
        ];
        timings.into_iter().find_map(|(leave_s, until_s)| {
            let leg = [Waypoint { until_s: leave_s, ..first }, Waypoint { until_s, ..last }];
            let tried = [&leg, &waypoints[end + 1..]].concat();
            let (visits, last) = walk(model, visits[0].arriving, &tried, &mut |_| {})?;
            let is_in_time = last.time_s <= model.start_s + model.request.duration_s;
            (is_in_time && model.cost(&last) <= most_cost).then_some((tried, visits))
        })
    })
}

/// Follows waypoints from a state at the first. It gives each visit and the last state, if no rule is broken.
fn walk(
    model: &Model,
    mut state: State,
    waypoints: &[Waypoint],
    watch: &mut impl FnMut(&State),
) -> Option<(Vec<Visit>, State)> {
    let (mut visits, mut here) = (Vec::new(), waypoints.first()?.pixel);
    for waypoint in waypoints {
        if waypoint.pixel != here {
            state = model.drive(state, [here, waypoint.pixel], i32::MAX, watch)?;
            here = waypoint.pixel;
        }
        let arriving = state;
        state = model.wait(state, here, waypoint.until_s, watch)?;
        visits.push(Visit { arriving, waited_s: state.time_s });
        if let Some(stop) = waypoint.stop.map(|stop| &model.request.stops[stop]) {
            state = model.wait(state, here, state.time_s + stop.stay_s, watch)?;
        }
    }
    model.wait(state, here, state.time_s + HOLD_S, watch)?;
    Some((visits, state))
}
