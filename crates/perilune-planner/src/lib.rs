//! Finds a traverse over place, time and charge, and proves it in a simulator.
//!
//! [`plan`] works through these in turn. `docs/planning.md` says how far from optimal the result can be.
//!
//! | module | gives |
//! | --- | --- |
//! | `chart`, `ground` | the grid, and which of its pixels slope and keep-out areas allow |
//! | `light` | the Sun and the Earth against every pixel's skyline, through time |
//! | `model` | what a wait or a drive does to the battery, and whether it breaks a rule |
//! | `lattice`, `labels`, `search`, `solver` | the best route, on a coarse graph first if the grid is large |
//! | `itinerary` | that route with its staircases pulled straight |
//! | `audit`, `mending` | what the simulator makes of it, and the next search if it broke a rule |
//! | `impasse` | which rule binds, if there is no route |

mod audit;
mod backdrop;
mod chart;
mod geojson;
mod ground;
mod impasse;
mod itinerary;
mod labels;
mod lattice;
mod light;
mod mending;
mod model;
mod page;
mod paths;
mod proof;
mod request;
mod rover;
mod schedule;
mod search;
mod solver;
#[cfg(test)]
mod tests;

use std::sync::{
    Arc,
    atomic::{AtomicU64, AtomicUsize, Ordering},
};

use perilune_frames::{Code, Diagnostic, Setting};
use perilune_sky::{Ephemeris, Epoch};
use perilune_terrain::Terrain;
use rayon::prelude::*;

pub use self::{
    audit::{Drive, Eye, Simulator},
    backdrop::Backdrop,
    page::RoutePage,
    proof::{Moment, Proof, Step},
    request::{Objective, Request, Rules, Stop},
    rover::{Battery, Facing, Panel, Rover, Traction},
    schedule::{Activity, Leg, Schedule},
};
use self::{
    chart::Chart,
    ground::Ground,
    itinerary::Itinerary,
    light::Caster,
    mending::Lessons,
    model::{Limits, Model},
    search::Approach,
    solver::Solver,
};
use perilune_survey::raster::{Progress, RasterError, facets};

/// The rules hold for this long after the last stay, so that a route does not end on the brink of one.
pub const HOLD_S: f64 = 300.0;
/// The searches' share of the progress. The replays have the rest.
const SEARCH_SHARE: f64 = 0.9;

/// What [`plan`] found.
#[derive(Debug)]
pub struct Findings {
    /// The route, or why there is none.
    pub route: Result<Proof, Diagnostic>,
    /// What came of each start date.
    pub starts: Vec<Start>,
    /// The ground about the route, if that was asked for.
    pub backdrop: Option<Backdrop>,
    /// The grid and the steps that were searched, in words.
    pub method: String,
    /// What the request left in doubt.
    pub warnings: Vec<Diagnostic>,
}

/// What came of one start date.
#[derive(Clone, Debug)]
pub struct Start {
    /// The date.
    pub epoch: Epoch,
    /// Its route's figures, if it has one.
    pub totals: Option<Totals>,
    /// Whether those are the simulator's, and not only the search's.
    pub is_replayed: bool,
}

/// A route's figures.
#[derive(Clone, Copy, Debug)]
pub struct Totals {
    /// From the start to the end of the last stay.
    pub duration_s: f64,
    /// Across the map.
    pub distance_m: f64,
    /// What the loads and the motors draw.
    pub energy_wh: f64,
    /// The lowest state of charge, if there is a battery.
    pub lowest_charge: Option<f64>,
    /// The longest that the eye has none of the Sun, if that was looked at.
    pub longest_dark_s: Option<f64>,
}

/// Plans a request, and replays the plan in `simulator` until it keeps every rule.
///
/// The result does not depend on the number of threads. It is an error if the request is unsound or too
/// large, or if `progress` says to stop; to have no route is one of the [`Findings`].
pub fn plan(
    terrain: &Arc<Terrain>,
    ephemeris: &Ephemeris,
    request: &Request,
    simulator: &mut dyn Simulator,
    progress: Progress<'_>,
) -> Result<Findings, Diagnostic> {
    request.check()?;
    let (chart, meter, origin) = (Chart::new(terrain, request)?, Meter::new(progress), request.starts[0]);
    let mut facets = facets(terrain, &chart.grid);
    for (index, facet) in facets.iter_mut().enumerate() {
        if !chart.is_measured(index % chart.grid.width(), index / chart.grid.width()) {
            facet.slope_deg = f32::NAN;
        }
    }
    let ground = Ground::new(chart.grid.clone(), facets, request);
    let is_ignored = !request.rules.keep_out.is_empty() && !ground.kept_out.contains(&true);
    let text = format!(
        "no area of {} touches the ground that was searched; check that its longitudes come first",
        Setting::KeepOut
    );
    let warnings = Vec::from_iter(is_ignored.then(|| Diagnostic::new(Code::Ignored, text)));
    let caster = Caster::new(terrain, ephemeris, &ground, origin, request.rover.mast_m);
    let (light, lessons) = (caster.light(request)?, Lessons::default());
    let model_from = |start: &Epoch| {
        let (limits, start_s) = (Limits::of(request), start.since_s(origin));
        Model { request, ground: &ground, light: &light, lessons: &lessons, limits, start_s }
    };
    let mut starts: Vec<Start> =
        request.starts.iter().map(|&epoch| Start { epoch, totals: None, is_replayed: false }).collect();
    meter.reach(0.0)?;
    let shortest = match impasse::shortest_way(&model_from(&origin)) {
        Ok(path) => path,
        Err(why) => {
            return Ok(Findings {
                route: Err(why),
                starts,
                backdrop: None,
                method: chart.description(),
                warnings,
            });
        }
    };

    let solver = Solver::new(&model_from(&origin), &caster, &meter, &shortest, solver::STATES);
    let method = format!("{}; {}", chart.description(), solver.description(&light));
    let (mut found, mut nearest) = (Vec::<(f64, usize, Itinerary)>::new(), None::<(usize, Approach)>);
    for (index, result) in search_each(&solver, &request.starts.iter().map(model_from).collect::<Vec<_>>())?
        .into_iter()
        .enumerate()
    {
        match result {
            Ok(itinerary) => {
                let model = model_from(&starts[index].epoch);
                let smooth = itinerary.clone().smoothed(&model);
                starts[index].totals = proof::estimated(&model, &smooth);
                let cost =
                    smooth.estimate(&model).map_or(f64::INFINITY, |estimate| model.cost(&estimate.last));
                found.push((cost, index, itinerary));
            }
            Err(approach) if nearest.is_none_or(|(_, other)| approach.is_nearer_than(&other)) => {
                nearest = Some((index, approach))
            }
            Err(_) => {}
        }
    }
    meter.reach(SEARCH_SHARE)?;

    // Costs that differ by a rounding are equal, and the sort keeps the earliest of equals first.
    found.sort_by_key(|(cost, ..)| (cost * 10.0).round() as u64);
    let mut refusal = None;
    for (_, index, itinerary) in found {
        let (model, start) = (model_from(&starts[index].epoch), &mut starts[index]);
        let proven = mending::prove(&solver, &model, itinerary, (terrain, ephemeris), simulator)?;
        (start.totals, start.is_replayed) = (proven.as_ref().ok().map(|proof| proof.totals), true);
        match proven {
            Ok(proof) => {
                let backdrop = request
                    .wants_backdrop
                    .then(|| Backdrop::new(terrain, &model, &caster, &proof.schedule, &meter));
                let backdrop = backdrop.transpose()?;
                meter.reach(1.0)?;
                return Ok(Findings { route: Ok(proof), starts, backdrop, method, warnings });
            }
            Err(why) => refusal = refusal.or(Some(why)),
        }
    }
    let why = match (refusal, nearest) {
        (Some(why), _) => why,
        (None, nearest) => {
            let (index, approach) = nearest.unzip();
            impasse::in_time(&solver, &model_from(&request.starts[index.unwrap_or(0)]), approach)?
        }
    };
    Ok(Findings { route: Err(why), starts, backdrop: None, method, warnings })
}

/// Searches from each start. Only a few run at once, since each may take hundreds of megabytes.
fn search_each(solver: &Solver, models: &[Model]) -> Result<Vec<Result<Itinerary, Approach>>, Diagnostic> {
    let (done, count) = (AtomicUsize::new(0), models.len() as f64);
    let search = |model: &Model| {
        let result = solver.find(model, if models.len() == 1 { SEARCH_SHARE } else { 0.0 })?;
        solver.meter.reach(SEARCH_SHARE * (done.fetch_add(1, Ordering::Relaxed) + 1) as f64 / count)?;
        Ok(result)
    };
    let mut results = Vec::new();
    for together in models.chunks(if solver.stride() == 1 { 8 } else { 2 }) {
        results.extend(together.par_iter().map(search).collect::<Result<Vec<_>, Diagnostic>>()?);
    }
    Ok(results)
}

/// Tells a [`Progress`] of a share that never falls.
struct Meter<'a> {
    progress: Progress<'a>,
    /// The bits of the share, which are in its order.
    reached: AtomicU64,
}

impl<'a> Meter<'a> {
    fn new(progress: Progress<'a>) -> Self {
        Self { progress, reached: AtomicU64::new(0) }
    }

    /// Fails if the job is to stop.
    fn reach(&self, share: f64) -> Result<(), Diagnostic> {
        self.reached.fetch_max(share.clamp(0.0, 1.0).abs().to_bits(), Ordering::Relaxed);
        self.carries_on().then_some(()).ok_or_else(|| RasterError::Stopped.into())
    }

    fn carries_on(&self) -> bool {
        (self.progress)(f64::from_bits(self.reached.load(Ordering::Relaxed)))
    }
}
