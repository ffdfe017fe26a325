//! What waiting and driving do to a vehicle's charge and its time in the dark, and whether the rules allow it.

use std::ops::Range;

use glam::Vec3;

use super::{
    Objective, Request,
    ground::{Ground, Pixel},
    light::{Light, Station},
    mending::Lessons,
};

/// A disc whose centre is this many radii over the skyline counts as hidden: 2% of it shows.
pub(super) const HIDDEN: f32 = -0.9;
const SECONDS_PER_HOUR: f32 = 3600.0;

/// A vehicle at a moment of a route.
#[derive(Clone, Copy, Debug)]
pub(super) struct State {
    /// Since the request's first start.
    pub time_s: f64,
    pub stored_wh: f32,
    /// How long it has been in the dark.
    pub dark_s: f32,
    /// The part of the objective that time alone does not give: metres, or watt-hours of driving.
    pub effort: f32,
    /// The way it last drove, in body-fixed axes.
    pub heading: Vec3,
}

/// The rules that depend on time. One that is not in force is infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Limits {
    pub floor_wh: f32,
    pub max_dark_s: f32,
    pub need_earth: bool,
}

impl Limits {
    pub const NONE: Self = Self { floor_wh: f32::NEG_INFINITY, max_dark_s: f32::INFINITY, need_earth: false };

    pub fn of(request: &Request) -> Self {
        let (rules, share) = (&request.rules, request.rules.min_charge.unwrap_or(0.0) as f32);
        Self {
            // An empty battery stops the vehicle, so the least charge is just above that.
            floor_wh: request.rover.battery.map_or(f32::NEG_INFINITY, |battery| {
                (share * battery.capacity_wh).max(battery.floor_wh + 1e-4 * battery.capacity_wh)
            }),
            max_dark_s: rules.max_dark_s.map_or(f32::INFINITY, |seconds| seconds as f32),
            need_earth: rules.need_earth,
        }
    }

    /// With a share of the usable charge, and of the darkness, held back.
    pub fn tightened(self, request: &Request, share: f32) -> Self {
        let battery = request.rover.battery.filter(|_| self.floor_wh.is_finite());
        let held_wh = battery.map_or(0.0, |battery| share * (battery.ceiling_wh - self.floor_wh));
        Self { floor_wh: self.floor_wh + held_wh, max_dark_s: self.max_dark_s * (1.0 - share), ..self }
    }
}

/// A request from one start, on its ground and in its light.
#[derive(Clone, Copy)]
pub(super) struct Model<'a> {
    pub request: &'a Request,
    pub ground: &'a Ground,
    pub light: &'a Light,
    pub lessons: &'a Lessons,
    pub limits: Limits,
    pub start_s: f64,
}

/// A stretch of waiting, or of driving in a straight line.
struct Stretch<'a> {
    ends: [Station; 2],
    until_s: f64,
    load_w: f32,
    /// When replays have found it dark.
    shades_s: [&'a [Range<f64>]; 3],
}

impl Model<'_> {
    /// Whether the Sun's frames have any bearing on the request.
    pub fn reads_sun(&self) -> bool {
        let rover = &self.request.rover;
        self.request.rules.max_dark_s.is_some() || (rover.battery.is_some() && !rover.panels.is_empty())
    }

    pub fn first_state(&self) -> State {
        let offset_m = |terminal: usize| self.ground.offsets_m[self.ground.terminals[terminal] as usize];
        State {
            time_s: self.start_s,
            stored_wh: self.request.rover.battery.map_or(0.0, |battery| battery.stored_wh),
            dark_s: 0.0,
            effort: 0.0,
            heading: self
                .request
                .heading
                .map_or(offset_m(1) - offset_m(0), |heading| heading.as_vec3())
                .normalize_or(Vec3::X),
        }
    }

    /// The objective's value so far, in seconds, watt-hours or metres.
    pub fn cost(&self, state: &State) -> f64 {
        f64::from(state.effort) + self.cost_of(state.time_s - self.start_s, 0.0)
    }

    /// The least that the objective grows by in this time and distance.
    pub fn cost_of(&self, seconds: f64, metres: f64) -> f64 {
        match self.request.objective {
            Objective::Time => seconds,
            Objective::Energy => seconds * f64::from(self.request.rover.idle_w / SECONDS_PER_HOUR),
            Objective::Distance => metres,
        }
    }

    /// Stands at a pixel. `watch` sees each state on the way.
    #[inline]
    pub fn wait(
        &self,
        state: State,
        pixel: Pixel,
        until_s: f64,
        watch: &mut impl FnMut(&State),
    ) -> Option<State> {
        let shades_s = [self.lessons.shade_s(pixel, pixel), &[], &[]];
        let load_w = self.request.rover.idle_w + self.ground.standing_w.get(&pixel).unwrap_or(&0.0);
        self.pass(state, &Stretch { ends: [Station::at(pixel); 2], until_s, load_w, shades_s }, watch)
    }

    /// Drives straight to another pixel, and looks at the ground and the light at up to `most_looks` places on
    /// the way. The caller has found the way clear.
    pub fn drive(
        &self,
        mut state: State,
        [from, to]: [Pixel; 2],
        most_looks: i32,
        watch: &mut impl FnMut(&State),
    ) -> Option<State> {
        let (ground, rover, speed_mps) = (self.ground, &self.request.rover, self.request.speed_mps);
        let way_m = ground.offsets_m[to as usize] - ground.offsets_m[from as usize];
        let (length_m, from_s) = (way_m.length(), state.time_s);
        let duration_s = f64::from(length_m) / speed_mps;
        let overlaps = |spell_s: &Range<f64>| spell_s.start < from_s + duration_s && from_s < spell_s.end;
        if self.lessons.is_barred(from, to)
            || (self.limits.need_earth && self.lessons.blackouts_s(from, to).any(overlaps))
        {
            return None;
        }
        let sees_earth =
            |station, time_s| !self.limits.need_earth || self.light.earth.clearance(station, time_s) > HIDDEN;
        let shades_s = [(from, to), (from, from), (to, to)].map(|(a, b)| self.lessons.shade_s(a, b));
        state.heading = way_m / length_m;
        let (mut last, mut last_share) = (Station::at(from), 0.0);
        for (station, share) in stations(ground, [from, to], most_looks) {
            let (run_m, until_s) = (length_m * (share - last_share), from_s + duration_s * f64::from(share));
            let height_m = |station: Station| station.blend(|pixel| ground.facets[pixel].height_m);
            let j_per_m = match &rover.traction {
                Some(traction) => traction.j_per_m(height_m(station) - height_m(last), run_m)?,
                None => 0.0,
            };
            let driving_w = rover.moving_w + j_per_m * speed_mps as f32;
            if !sees_earth(last, state.time_s) {
                return None;
            }
            state.effort += match self.request.objective {
                Objective::Time => 0.0,
                Objective::Energy => driving_w * (until_s - state.time_s) as f32 / SECONDS_PER_HOUR,
                Objective::Distance => run_m,
            };
            let stretch =
                Stretch { ends: [last, station], until_s, load_w: rover.idle_w + driving_w, shades_s };
            state = self.pass(state, &stretch, watch)?;
            (last, last_share) = (station, share);
        }
        sees_earth(last, state.time_s).then_some(state)
    }

    /// Cuts a stretch wherever a frame or a known shadow begins or ends. Between cuts the Sun's clearance is linear.
    #[inline]
    fn pass(&self, mut state: State, stretch: &Stretch, watch: &mut impl FnMut(&State)) -> Option<State> {
        let (sun, from_s, Stretch { ends, until_s, load_w, shades_s }) =
            (&self.light.sun, state.time_s, stretch);
        if from_s >= *until_s {
            return Some(state);
        }
        if !self.reads_sun() {
            self.spend(&mut state, (until_s - from_s) as f32, -load_w, false, watch)?;
            return Some(State { time_s: *until_s, ..state });
        }
        let (mut step, mut last) = ((from_s / sun.step_s) as usize, None);
        while state.time_s < *until_s {
            step += usize::from(state.time_s >= (step + 1) as f64 * sun.step_s);
            let clearance = sun.between(step)?;
            let (mut end_s, mut is_shaded) = (until_s.min((step + 1) as f64 * sun.step_s), false);
            for spells_s in [shades_s[0], shades_s[1], shades_s[2], &self.light.totalities_s] {
                for spell_s in spells_s {
                    if spell_s.contains(&state.time_s) {
                        (end_s, is_shaded) = (end_s.min(spell_s.end), true);
                    } else if spell_s.start > state.time_s {
                        end_s = end_s.min(spell_s.start);
                    }
                }
            }
            let before = last.unwrap_or_else(|| clearance(ends[0], from_s));
            let mut after = clearance(ends[1], end_s);
            if end_s < *until_s && ends[0] != ends[1] {
                after +=
                    (clearance(ends[0], end_s) - after) * ((until_s - end_s) / (until_s - from_s)) as f32;
            }
            let seconds = (end_s - state.time_s) as f32;
            if is_shaded || before.max(after) <= HIDDEN {
                self.spend(&mut state, seconds, -load_w, true, watch)?;
            } else {
                let (sunshine, normal) =
                    (self.light.sunshine.get(step)?, self.ground.facets[ends[1].pixels[0] as usize].normal);
                let full_w = sunshine.irradiance_w_m2
                    * self.request.rover.aperture_m2(sunshine.direction, normal, state.heading);
                if before.min(after) >= 1.0 {
                    self.spend(&mut state, seconds, full_w - load_w, false, watch)?;
                } else {
                    for (share, clearance) in phases(before, after) {
                        let surplus_w = full_w * visible_share(clearance) - load_w;
                        self.spend(&mut state, seconds * share, surplus_w, clearance <= HIDDEN, watch)?;
                    }
                }
            }
            (state.time_s, last) = (end_s, Some(after));
        }
        Some(state)
    }

    /// Lets time pass at a steady surplus of power, by the simulator's own law of a battery.
    #[inline(always)]
    fn spend(
        &self,
        state: &mut State,
        seconds: f32,
        surplus_w: f32,
        is_dark: bool,
        watch: &mut impl FnMut(&State),
    ) -> Option<()> {
        state.dark_s = if is_dark { state.dark_s + seconds } else { 0.0 };
        if let Some(battery) = &self.request.rover.battery {
            let hours = seconds * SECONDS_PER_HOUR.recip();
            if surplus_w >= 0.0 {
                let gain_wh = surplus_w.min(battery.most_charge_w) * battery.charge_efficiency * hours;
                state.stored_wh = (state.stored_wh + gain_wh).min(battery.ceiling_wh);
            } else {
                state.stored_wh += surplus_w / battery.discharge_efficiency * hours;
                let is_overdrawn = -surplus_w > battery.most_discharge_w && self.limits.floor_wh.is_finite();
                if state.stored_wh < self.limits.floor_wh || is_overdrawn {
                    return None;
                }
            }
        }
        watch(state);
        (state.dark_s <= self.limits.max_dark_s).then_some(())
    }
}

/// Up to `most` points where a line crosses a column or a row of pixel centres, each with its share of the way.
/// The last is the line's end.
pub(super) fn stations(
    ground: &Ground,
    [from, to]: [Pixel; 2],
    most: i32,
) -> impl Iterator<Item = (Station, f32)> + use<> {
    let ([column, row], end, width) =
        (ground.column_and_row(from), ground.column_and_row(to), ground.grid.width() as i32);
    let (columns, rows) = (end[0] - column, end[1] - row);
    let (major, along, minor, across) = match columns.abs() >= rows.abs() {
        true => (columns.abs(), columns.signum(), rows, width),
        false => (rows.abs(), rows.signum() * width, columns, 1),
    };
    let count = major.min(most);
    (1..=count).map(move |look| {
        let steps = major * look / count;
        let (aside, remainder) = ((minor * steps).div_euclid(major), (minor * steps).rem_euclid(major));
        let first = from as i32 + along * steps + across * aside;
        let pixels = [first, first + across * remainder.signum()].map(|pixel| pixel as Pixel);
        (Station { pixels, share: remainder as f32 / major as f32 }, steps as f32 / major as f32)
    })
}

/// The parts of a time in which a disc is hidden, cut and clear, in order: each one's share, and its mean clearance.
#[inline]
fn phases(before: f32, after: f32) -> impl Iterator<Item = (f32, f32)> {
    let crossing = |level: f32| {
        if before == after { 0.0 } else { ((level - before) / (after - before)).clamp(0.0, 1.0) }
    };
    let (one, other) = (crossing(HIDDEN), crossing(1.0));
    let (first, second) = (one.min(other), one.max(other));
    let parts = [(0.0, first), (first, second), (second, 1.0)].into_iter().filter(|(from, to)| to > from);
    parts.map(move |(from, to)| (to - from, before + (after - before) * (from + to) / 2.0))
}

/// The share of a disc above a straight skyline, within 0.01.
#[inline]
pub(super) fn visible_share(clearance: f32) -> f32 {
    use std::f32::consts::FRAC_2_PI;
    let height = clearance.clamp(-1.0, 1.0);
    0.5 + height * (FRAC_2_PI - (FRAC_2_PI - 0.5) * height * height)
}
