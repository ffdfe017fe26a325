//! Dynamic programming over every pixel at every step of time, with its own geometry, light and battery.

use glam::{DVec2, IVec2};

use super::{FRAME_S, PIXEL_M, Puzzle};
use crate::{HOLD_S, Objective, itinerary::Itinerary, light::Frames};

pub const STEP_S: f64 = 20.0;
const LONGEST_PART_S: f64 = 50.0;

/// One way to be somewhere at some time.
#[derive(Clone, Copy)]
struct Way {
    stored_wh: f64,
    dark_s: f64,
    driven_m: f64,
}

pub struct Exhaustive<'a> {
    puzzle: &'a Puzzle,
    side: i32,
    /// 1 to round every rule and every time in the vehicle's favour, or -1 to round them against it.
    favour: f64,
}

impl<'a> Exhaustive<'a> {
    pub fn new(puzzle: &'a Puzzle, is_eased: bool) -> Self {
        Self { puzzle, side: puzzle.ground.grid.width() as i32, favour: if is_eased { 1.0 } else { -1.0 } }
    }

    /// The objective's least value, or infinity.
    pub fn least_cost(&self) -> f64 {
        let request = &self.puzzle.request;
        let (steps, pixels, stages) =
            ((request.duration_s / STEP_S) as usize, (self.side * self.side) as usize, request.stops.len());
        let mut ways = vec![vec![Vec::<Way>::new(); pixels * stages]; steps + 1];
        ways[0][0].push(self.first());
        let offsets = (-2..=2).flat_map(|y| (-2..=2).map(move |x| IVec2::new(x, y)));
        let moves: Vec<IVec2> =
            offsets.filter(|step| [0, 1, 2, 5].contains(&step.length_squared())).collect();
        let mut least = f64::INFINITY;
        for (step, state) in (0..=steps).flat_map(|step| (0..pixels * stages).map(move |state| (step, state)))
        {
            let (stage, here, now_s) =
                (state / pixels, self.point((state % pixels) as u32), step as f64 * STEP_S);
            if request.objective == Objective::Time && now_s > least {
                break;
            }
            for way in std::mem::take(&mut ways[step][state]) {
                let mut keep = |count: usize, state: usize, way: Option<Way>| {
                    if let Some((way, ways)) = way.zip(ways.get_mut(step + count)) {
                        self.add(&mut ways[state], way);
                    }
                };
                let stop = &request.stops[stage];
                if here == self.point(self.puzzle.ground.terminals[stage + 1]) {
                    let (stayed, end_s) = (self.go(way, [here; 2], now_s, stop.stay_s), now_s + stop.stay_s);
                    if stage + 1 < stages {
                        keep((stop.stay_s / STEP_S) as usize, state + pixels, stayed);
                    } else if stayed.and_then(|way| self.go(way, [here; 2], end_s, HOLD_S)).is_some() {
                        least = least.min(self.cost(way, end_s));
                    }
                }
                for there in moves.iter().map(|step| here + *step).filter(|there| self.is_clear(here, *there))
                {
                    let drive_s = self.drive_s([here, there]);
                    let count = (drive_s / STEP_S - self.favour * 0.499).round().max(1.0);
                    let drive_s = drive_s.min(count * STEP_S);
                    let arrived = self.go(way, [here, there], now_s, drive_s);
                    let waited = arrived
                        .and_then(|way| self.go(way, [there; 2], now_s + drive_s, count * STEP_S - drive_s));
                    keep(count as usize, stage * pixels + (there.y * self.side + there.x) as usize, waited);
                }
            }
        }
        least
    }

    /// Whether a route with no stays keeps the rules.
    pub fn allows(&self, route: &Itinerary) -> bool {
        let follow = |(way, here, now_s): (Way, IVec2, f64), waypoint: &crate::itinerary::Waypoint| {
            let there = Some(self.point(waypoint.pixel)).filter(|there| self.is_clear(here, *there))?;
            let arrival_s = now_s + self.drive_s([here, there]);
            let way = self.go(way, [here, there], now_s, arrival_s - now_s)?;
            let leave_s = arrival_s.max(waypoint.until_s);
            Some((self.go(way, [there; 2], arrival_s, leave_s - arrival_s)?, there, leave_s))
        };
        route.0.iter().try_fold((self.first(), IVec2::ZERO, 0.0), follow).is_some()
    }

    fn first(&self) -> Way {
        let stored_wh = self.puzzle.request.rover.battery.map_or(0.0, |battery| f64::from(battery.stored_wh));
        Way { stored_wh, dark_s: 0.0, driven_m: 0.0 }
    }

    fn point(&self, pixel: u32) -> IVec2 {
        IVec2::new(pixel as i32 % self.side, pixel as i32 / self.side)
    }

    fn drive_s(&self, [from, to]: [IVec2; 2]) -> f64 {
        (to - from).as_dvec2().length() * PIXEL_M / self.puzzle.request.speed_mps
    }

    fn cost(&self, way: Way, time_s: f64) -> f64 {
        let request = &self.puzzle.request;
        match request.objective {
            Objective::Time => time_s,
            Objective::Distance => way.driven_m,
            Objective::Energy => {
                (f64::from(request.rover.idle_w) * time_s
                    + f64::from(request.rover.moving_w) * way.driven_m / request.speed_mps)
                    / 3600.0
            }
        }
    }

    /// Keeps every way that no other is as good as in all respects.
    fn add(&self, ways: &mut Vec<Way>, way: Way) {
        let request = &self.puzzle.request;
        let is_as_good = |a: &Way, b: &Way| {
            a.stored_wh >= b.stored_wh
                && (request.rules.max_dark_s.is_none() || a.dark_s <= b.dark_s)
                && (request.objective == Objective::Time || a.driven_m <= b.driven_m + 1e-6)
        };
        if !ways.iter().any(|other| is_as_good(other, &way)) {
            ways.retain(|other| !is_as_good(&way, other));
            ways.push(way);
        }
    }

    /// Whether a line is on the grid, and meets no steep pixel's square.
    fn is_clear(&self, from: IVec2, to: IVec2) -> bool {
        let (low, high, normal) = (from.min(to), from.max(to), (to - from).perp());
        let is_met = |pixel: &IVec2| 2 * normal.dot(*pixel - from).abs() <= normal.abs().element_sum();
        let is_gentle = |pixel: IVec2| {
            self.puzzle.ground.facets[(pixel.y * self.side + pixel.x) as usize].slope_deg <= 15.0
        };
        let within = (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| IVec2::new(x, y)));
        low.min_element() >= 0 && high.max_element() < self.side && within.filter(is_met).all(is_gentle)
    }

    /// A disc's clearance a share of the way along a line: linear in time, and between the points where the line
    /// crosses the columns or the rows.
    fn clearance(&self, frames: &Frames, [from, to]: [IVec2; 2], share: f64, time_s: f64) -> f64 {
        let mix = |at: f64, value: &dyn Fn(f64) -> f64| match at - at.floor() {
            ..1e-9 => value(at.floor()),
            part => value(at.floor()) * (1.0 - part) + value(at.ceil()) * part,
        };
        let count = f64::from((to - from).abs().max_element().max(1));
        let at_crossing = |crossing: f64| {
            let point: DVec2 = from.as_dvec2() + (to - from).as_dvec2() * crossing / count;
            let byte = |x: f64, y: f64, frame: f64| {
                frames.frames[frame as usize].get().expect("a frame")[(y * f64::from(self.side) + x) as usize]
            };
            mix(point.x, &|x| mix(point.y, &|y| mix(time_s / FRAME_S, &|frame| f64::from(byte(x, y, frame)))))
        };
        mix(share * count, &at_crossing) / 32.0 + 0.04 * self.favour
    }

    /// Drives or stands, in short parts.
    fn go(&self, mut way: Way, line: [IVec2; 2], from_s: f64, seconds: f64) -> Option<Way> {
        let (request, light, is_driving) = (&self.puzzle.request, &self.puzzle.light, line[0] != line[1]);
        let (rover, rules, parts) = (&request.rover, &request.rules, (seconds / LONGEST_PART_S).ceil());
        let standing_w = if line[0] == IVec2::splat(self.side - 1) { request.stops[0].load_w } else { 0.0 };
        let load_w =
            f64::from(rover.idle_w) + if is_driving { f64::from(rover.moving_w) } else { standing_w };
        for part in 0..parts as u32 {
            let shares = [0.0, 0.5, 1.0].map(|within| (f64::from(part) + within) / parts);
            let look = |frames, share: f64| self.clearance(frames, line, share, from_s + share * seconds);
            let is_hidden = |frames| match self.favour > 0.0 {
                true => shares.iter().all(|share| look(frames, *share) <= -0.9),
                false => shares.iter().any(|share| look(frames, *share) <= -0.9),
            };
            if let Some(most_s) = rules.max_dark_s {
                way.dark_s = if is_hidden(&light.sun) { way.dark_s + seconds / parts } else { 0.0 };
                (way.dark_s <= most_s).then_some(())?;
            }
            (!(rules.need_earth && is_driving && is_hidden(&light.earth))).then_some(())?;
            if let Some((battery, least)) = rover.battery.zip(rules.min_charge) {
                let height = look(&light.sun, shares[1]).clamp(-1.0, 1.0);
                let visible =
                    0.5 + (height * (1.0 - height * height).sqrt() + height.asin()) / std::f64::consts::PI;
                let surplus_w = 1000.0 * f64::from(rover.panels[0].aperture_m2) * visible - load_w;
                let flow_w = if surplus_w > 0.0 {
                    0.9 * surplus_w.min(f64::from(battery.most_charge_w))
                } else {
                    surplus_w / 0.9
                };
                way.stored_wh =
                    (way.stored_wh + flow_w * seconds / parts / 3600.0).min(f64::from(battery.ceiling_wh));
                (way.stored_wh + self.favour >= least * f64::from(battery.capacity_wh)).then_some(())?;
            }
        }
        way.driven_m += (line[1] - line[0]).as_dvec2().length() * PIXEL_M;
        Some(way)
    }
}
