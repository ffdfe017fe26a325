//! Replays a route, and searches again with what the replay showed until no rule is broken.
//!
//! The search knows the light only at pixels' centres and at its frames. As in lazy path planning, the
//! exact and costly test is kept for the route that it proposes.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    sync::Arc,
};

use perilune_frames::{BodyId, Code, Diagnostic, Setting};
use perilune_sky::Ephemeris;
use perilune_terrain::Terrain;

use super::{
    Activity, Proof, Schedule, Simulator,
    audit::{Audit, Look},
    ground::Pixel,
    impasse,
    itinerary::Itinerary,
    light::Station,
    model::{HIDDEN, Model},
    solver::Solver,
};

const MOST_REPLAYS: usize = 100;
/// The replays after this many are of routes that are not smoothed, so that a stubborn one still ends.
const MOST_SMOOTHED: usize = 80;
/// How many of a replay's legs are learnt from. Each costs up to a few hundred rays.
const MOST_LEGS_LEARNT: usize = 48;
/// A route that mending makes dearer by this share is searched for afresh, on all the ground.
const DETOUR: f64 = 0.01;
/// The share of the capacity by which the least charge is raised, besides what a replay fell short by.
const SPARE_CHARGE: f32 = 0.002;

type Way = (Pixel, Pixel);

/// What replays have shown that the frames did not. A way is a move in either direction, or one pixel twice.
#[derive(Default)]
pub(super) struct Lessons {
    shades_s: BTreeMap<Way, Vec<Range<f64>>>,
    blackouts_s: BTreeMap<Way, Vec<Range<f64>>>,
    /// Where the vehicle was stuck.
    barred: BTreeSet<Way>,
    /// Where a shortcut broke a rule.
    rough: BTreeSet<Pixel>,
}

fn way(from: Pixel, to: Pixel) -> Way {
    (from.min(to), from.max(to))
}

impl Lessons {
    #[inline]
    pub fn shade_s(&self, from: Pixel, to: Pixel) -> &[Range<f64>] {
        self.shades_s.get(&way(from, to)).map_or(&[], Vec::as_slice)
    }

    pub fn blackouts_s(&self, from: Pixel, to: Pixel) -> impl Iterator<Item = &Range<f64>> {
        [way(from, to), (from, from), (to, to)]
            .into_iter()
            .filter_map(|way| self.blackouts_s.get(&way))
            .flatten()
    }

    pub fn is_barred(&self, from: Pixel, to: Pixel) -> bool {
        self.barred.contains(&way(from, to)) || self.barred.contains(&(to, to))
    }

    pub fn is_rough(&self, pixel: Pixel) -> bool {
        self.rough.contains(&pixel)
    }
}

/// One replay, and the search's own moves. Any other drive in the schedule is a shortcut.
struct Replay<'a> {
    model: &'a Model<'a>,
    schedule: &'a Schedule,
    audit: &'a Audit<'a>,
    moves: BTreeSet<Way>,
}

impl Replay<'_> {
    fn pixel_at(&self, leg: usize, time_s: f64) -> Pixel {
        self.model.ground.pixel_under(self.schedule.legs[leg].at(time_s).0.up())
    }

    fn roughen(&self, lessons: &mut Lessons, pixel: Pixel) {
        let steps = (-1..=1).flat_map(|rows| (-1..=1).map(move |columns| [columns, rows]));
        lessons.rough.extend(steps.filter_map(|step| self.model.ground.beside(pixel, step)));
    }

    /// Learns from looks that lacked a body, and says whether the search must hear of it.
    fn learn(&self, lessons: &mut Lessons, body: BodyId, looks: &[Look]) -> bool {
        let (mut ways, mut chosen) = (Vec::new(), Vec::new());
        for looks in looks.chunk_by(|a, b| a.leg == b.leg).take(MOST_LEGS_LEARNT) {
            let (leg, [first, middle, last]) = (
                &self.schedule.legs[looks[0].leg],
                [0, looks.len() / 2, looks.len() - 1].map(|index| looks[index]),
            );
            let [from, to] = leg.pixels;
            if from != to && !self.moves.contains(&way(from, to)) {
                looks.iter().for_each(|look| self.roughen(lessons, self.pixel_at(look.leg, look.time_s)));
                continue;
            }
            // A shadow on a move's end lies on every other move there too.
            let first_way = if first.time_s <= leg.times_s.start { (from, from) } else { way(from, to) };
            let last_way = if last.time_s >= leg.times_s.end { (to, to) } else { way(from, to) };
            ways.extend([first_way, way(from, to), last_way]);
            chosen.extend([first, middle, last]);
        }
        let known = if body == BodyId::SUN { &mut lessons.shades_s } else { &mut lessons.blackouts_s };
        for (way, spell_s) in ways.into_iter().zip(self.audit.spells_s(body, &chosen)) {
            let (spells_s, start_s) = (known.entry(way).or_default(), self.model.start_s);
            let spell_s = spell_s.start + start_s..spell_s.end + start_s;
            if !spells_s.iter().any(|other| other.start <= spell_s.start && spell_s.end <= other.end) {
                spells_s.push(spell_s);
            }
        }
        !chosen.is_empty()
    }

    /// The looks of a run that the frames take to be lit.
    fn surprises(&self, run: Range<usize>) -> impl Iterator<Item = Look> {
        self.audit.looks[run].iter().copied().filter(|look| {
            let station = Station::at(self.pixel_at(look.leg, look.time_s));
            self.model.light.sun.clearance(station, self.model.start_s + look.time_s) > HIDDEN
        })
    }

    fn bar(&self, lessons: &mut Lessons, stuck_s: f64) {
        let legs = &self.schedule.legs;
        let Some(leg) = legs
            .iter()
            .rposition(|leg| leg.activity == Activity::Drive && leg.times_s.start <= stuck_s + 1e-3)
        else {
            return;
        };
        let pixel = self.pixel_at(leg, stuck_s);
        lessons.barred.insert(way(legs[leg].pixels[0], legs[leg].pixels[1]));
        lessons.rough.insert(pixel);
        if !self.model.ground.terminals.contains(&pixel) {
            lessons.barred.insert((pixel, pixel));
        }
    }
}

/// Smooths, replays and mends a route until it keeps every rule, or says why none does.
pub(super) fn prove(
    solver: &Solver,
    asked: &Model,
    mut found: Itinerary,
    world: (&Arc<Terrain>, &Ephemeris),
    simulator: &mut dyn Simulator,
) -> Result<Result<Proof, Diagnostic>, Diagnostic> {
    let (rules, mut lessons, mut limits) = (&asked.request.rules, Lessons::default(), asked.limits);
    let cost = |model: &Model, route: &Itinerary| {
        route.estimate(model).map_or(f64::INFINITY, |estimate| model.cost(&estimate.last))
    };
    let (mut least_cost, mut broken) = (cost(asked, &found), String::new());
    for replays in 1..=MOST_REPLAYS {
        solver.meter.reach(0.0)?;
        let model = Model { lessons: &lessons, limits, ..*asked };
        let route = if replays <= MOST_SMOOTHED { found.clone().smoothed(&model) } else { found.clone() };
        let (schedule, estimate) = (Schedule::new(&model, &route), route.estimate(&model));
        let audit = Audit::new(&schedule, asked.ground.grid.pixel_m(), world, simulator)?;
        let moves = found.pixels().array_windows().map(|[from, to]| way(*from, *to)).collect();
        let replay = Replay { model: asked, schedule: &schedule, audit: &audit, moves };
        let (mut must_search, mut breaks) = (false, Vec::new());

        let lit = rules.max_dark_s.map(|_| audit.seen(BodyId::SUN, &audit.looks));
        if let Some((lit, most_s)) = lit.as_ref().zip(rules.max_dark_s) {
            let mut nights = audit.nights(lit);
            nights.retain(|(_, length_s)| *length_s > most_s);
            if let Some(longest_s) = nights.iter().map(|(_, length_s)| *length_s).reduce(f64::max) {
                let looks: Vec<Look> = match limits.max_dark_s {
                    0.0 => nights.into_iter().flat_map(|(run, _)| &audit.looks[run]).copied().collect(),
                    _ => nights.into_iter().flat_map(|(run, _)| replay.surprises(run)).collect(),
                };
                must_search |= replay.learn(&mut lessons, BodyId::SUN, &looks) || limits.max_dark_s > 0.0;
                // What was learnt may explain all of the excess, so only a part of it is taken off the limit.
                let excess_s = (longest_s - most_s) as f32;
                limits.max_dark_s = (limits.max_dark_s
                    - (excess_s / 4.0).clamp(300.0, 300.0 + most_s as f32 / 20.0))
                .max(0.0);
                breaks.push(Setting::MaxDark.to_string());
            }
        }
        if rules.need_earth {
            let is_driving = |look: &Look| schedule.legs[look.leg].activity == Activity::Drive;
            let driving: Vec<Look> = audit.looks.iter().copied().filter(is_driving).collect();
            let seen = audit.seen(BodyId::EARTH, &driving);
            let blind: Vec<Look> =
                driving.into_iter().zip(seen).filter_map(|(look, seen)| (!seen).then_some(look)).collect();
            if !blind.is_empty() {
                must_search |= replay.learn(&mut lessons, BodyId::EARTH, &blind);
                breaks.push(Setting::NeedEarth.to_string());
            }
        }
        if breaks.is_empty() {
            let drive = simulator.drive()?;
            let lit = lit.unwrap_or_else(|| audit.seen(BodyId::SUN, &audit.looks));
            let short_wh =
                drive.lowest_wh.map_or(0.0, |lowest_wh| f64::from(asked.limits.floor_wh) - lowest_wh) as f32;
            if let Some(stuck_s) = drive.stuck_s {
                replay.bar(&mut lessons, stuck_s);
                breaks.push("the limits of the wheels".to_owned());
            } else if let Some(battery) = asked.request.rover.battery.filter(|_| short_wh > 0.0) {
                let looks: Vec<Look> =
                    audit.nights(&lit).into_iter().flat_map(|(run, _)| replay.surprises(run)).collect();
                replay.learn(&mut lessons, BodyId::SUN, &looks);
                // The search's own route may have had charge to spare, which raising the limit must take up first.
                let spare_wh =
                    estimate.map_or(0.0, |estimate| (estimate.lowest_wh - limits.floor_wh).max(0.0));
                let most_wh = battery.capacity_wh / 20.0;
                limits.floor_wh += (spare_wh + short_wh).min(most_wh) + SPARE_CHARGE * battery.capacity_wh;
                breaks.push("the battery's least charge".to_owned());
            } else {
                return Ok(Ok(Proof::new(asked, schedule.clone(), &audit, &lit, &drive, replays)));
            }
            must_search = true;
        }
        broken = breaks.join(" and ");
        if !must_search {
            continue;
        }

        let model = Model { lessons: &lessons, limits, ..*asked };
        let nearby = solver.near(&model, &found)?;
        let is_good =
            |route: &Itinerary| solver.stride() > 1 || cost(&model, route) <= least_cost * (1.0 + DETOUR);
        found = match nearby {
            Some(route) if is_good(&route) => route,
            nearby => match (solver.find(&model, 0.0)?, nearby) {
                (Ok(afresh), nearby) => {
                    let route =
                        nearby.filter(|near| cost(&model, near) < cost(&model, &afresh)).unwrap_or(afresh);
                    least_cost = cost(&model, &route);
                    route
                }
                (Err(_), Some(route)) => route,
                (Err(approach), None) => {
                    let note = format!(
                        "a route was found, but in the simulator it broke {broken}, and none was left once that was allowed for"
                    );
                    return Ok(Err(impasse::in_time(solver, &model, Some(approach))?.with_note(note)));
                }
            },
        };
    }
    let text = format!(
        "no route: {MOST_REPLAYS} were found, but in the simulator each broke a rule, and the last {broken}; ease that rule, or use a finer DEM"
    );
    Ok(Err(Diagnostic::new(Code::Conflict, text)))
}
