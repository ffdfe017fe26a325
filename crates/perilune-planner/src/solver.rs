//! Fits searches into time and memory: a large grid is searched by blocks, and then by pixels along that route.

use perilune_frames::{BodyId, Diagnostic};
use perilune_sky::format_duration;

use super::{
    HOLD_S, Meter, Objective,
    ground::Pixel,
    itinerary::Itinerary,
    labels::Slack,
    lattice::Lattice,
    light::{Caster, Light},
    model::Model,
    search::{Approach, Ending, Search},
};

/// The nodes, times the ticks, times the stops that a search of every pixel may have.
pub(super) const STATES: f64 = 24e6;
/// Blocks may have this share of them, since a search by blocks may have to be repeated.
const BLOCKS_SHARE: f64 = 0.2;
/// The ticks are halved while there are no more states than this, and down to the shortest.
const FEW_STATES: f64 = 4e6;
const SHORTEST_TICK_S: f64 = 225.0;
const SLACK: Slack = Slack(0.005);
/// For ground that is searched by blocks. The labels at a node are about in inverse proportion to it.
const WIDE_SLACK: Slack = Slack(0.02);
/// Blocks are first searched only for routes that cost under these multiples of the least, as in iterative deepening.
const CEILINGS: [f64; 2] = [1.25, 2.0];
/// The best route by blocks is often on the brink of a rule, and fails by pixels. The next must keep these margins.
const MARGINS: [f32; 3] = [0.0, 0.05, 0.15];
/// A tube reaches a block and a half from its route, and at least this many pixels.
const NARROWEST_REACH: usize = 8;
/// A search gives up at this many labels, and a last resort at the second number.
const MOST_SETTLED: [usize; 2] = [1 << 23, 1 << 20];

pub(super) struct Solver<'a> {
    pub meter: &'a Meter<'a>,
    caster: &'a Caster<'a>,
    /// The shortest way through all the stops, which may use a pass that blocks are too wide for.
    shortest: &'a [Pixel],
    most_states: f64,
    /// What fits for all of the time allowed.
    whole: Lattice,
}

impl<'a> Solver<'a> {
    pub fn new(
        model: &Model,
        caster: &'a Caster<'a>,
        meter: &'a Meter<'a>,
        shortest: &'a [Pixel],
        most_states: f64,
    ) -> Self {
        let whole = Lattice::coarse(model.ground, stride_for(model, model.request.duration_s, most_states));
        Self { meter, caster, shortest, most_states, whole }
    }

    /// One for the many searches that show how near a rule came. It is coarser if this one is coarse at all.
    pub fn hasty(&self, model: &Model) -> Self {
        let most_states = if self.stride() == 1 { self.most_states } else { self.most_states / 16.0 };
        Self::new(model, self.caster, self.meter, self.shortest, most_states)
    }

    pub fn stride(&self) -> usize {
        self.whole.stride
    }

    pub fn description(&self, light: &Light) -> String {
        let light = format!("the Sun's shadows every {}", format_duration(light.sun.step_s));
        match self.stride() {
            1 => format!("every pixel searched; {light}"),
            stride => format!(
                "searched by blocks of up to {stride} x {stride}, and then by pixels along that route; {light}"
            ),
        }
    }

    /// The best route found, or how near the search came. The first search takes the progress up to `share`.
    pub fn find(&self, model: &Model, share: f64) -> Result<Result<Itinerary, Approach>, Diagnostic> {
        let (mut approach, mut ceilings) = (Approach::at_start(model), &CEILINGS[..]);
        for margin in MARGINS {
            let cautious = Model { limits: model.limits.tightened(model.request, margin), ..*model };
            match self.by_blocks(&cautious, &mut ceilings, share)? {
                (Ending::Found(route), 1) => return Ok(Ok(route)),
                (Ending::NoRoute(nearest), 1) if margin == 0.0 => return Ok(Err(nearest)),
                (Ending::Found(guide), stride) => {
                    if let Some(route) = self.in_tube(model, &guide, stride)? {
                        return Ok(Ok(route));
                    }
                }
                (Ending::NoRoute(nearest), _) if margin == 0.0 => {
                    approach = nearest;
                    break;
                }
                (Ending::NoRoute(_) | Ending::TooLarge, _) => break,
            }
        }
        // Blocks can miss a narrow pass, or a narrow strip of light. In that there are few labels, so all pixels fit.
        let narrow = || Lattice::corridor(model.ground, self.shortest, NARROWEST_REACH as i32);
        for lattice in [&narrow as &dyn Fn() -> Lattice, &|| Lattice::coarse(model.ground, 1)] {
            match self.search(model, &lattice(), f64::INFINITY, MOST_SETTLED[1], 0.0)? {
                Ending::Found(route) => return Ok(Ok(route)),
                Ending::NoRoute(nearest) if nearest.is_nearer_than(&approach) => approach = nearest,
                Ending::NoRoute(_) | Ending::TooLarge => {}
            }
        }
        Ok(Err(approach))
    }

    /// The route of one search, which is good enough to say how near a rule came. It may be by blocks.
    pub fn in_haste(&self, model: &Model) -> Result<Option<Itinerary>, Diagnostic> {
        Ok(self.by_blocks(model, &mut &[][..], 0.0)?.0.route())
    }

    /// The best route close to one that has been found.
    pub fn near(&self, model: &Model, route: &Itinerary) -> Result<Option<Itinerary>, Diagnostic> {
        if self.stride() > 1 {
            return self.in_tube(model, route, self.stride());
        }
        let corridor = Lattice::corridor(model.ground, &route.pixels(), NARROWEST_REACH as i32);
        Ok(self.search(model, &corridor, f64::INFINITY, MOST_SETTLED[0], 0.0)?.route())
    }

    /// Searches with the smallest blocks that fit, and gives their side too. It uses up the `ceilings` that are too low.
    fn by_blocks(
        &self,
        model: &Model,
        ceilings: &mut &[f64],
        share: f64,
    ) -> Result<(Ending, usize), Diagnostic> {
        let (least, is_timed) = (self.least_cost(model), model.request.objective == Objective::Time);
        while let [factor, higher @ ..] = *ceilings
            && self.stride() > 1
            && (factor * least).is_normal()
        {
            let ceiling = factor * least;
            let span_s =
                if is_timed { ceiling.min(model.request.duration_s) } else { model.request.duration_s };
            let lattice = Lattice::coarse(model.ground, stride_for(model, span_s, self.most_states).max(2));
            match self.search(model, &lattice, ceiling, MOST_SETTLED[0], share)? {
                found @ Ending::Found(_) => return Ok((found, lattice.stride)),
                Ending::NoRoute(_) | Ending::TooLarge => *ceilings = higher,
            }
        }
        let mut coarser = None;
        loop {
            let lattice: &Lattice = coarser.as_ref().unwrap_or(&self.whole);
            match self.search(model, lattice, f64::INFINITY, MOST_SETTLED[0], share)? {
                Ending::TooLarge if lattice.open > 1 => {
                    coarser = Some(Lattice::coarse(model.ground, 2 * lattice.stride))
                }
                ending => return Ok((ending, lattice.stride)),
            }
        }
    }

    /// Searches every pixel about a route by blocks of this side, in the widest tube that fits.
    fn in_tube(
        &self,
        model: &Model,
        guide: &Itinerary,
        stride: usize,
    ) -> Result<Option<Itinerary>, Diagnostic> {
        let widest = (3 * stride / 2).max(NARROWEST_REACH) as i32;
        for reach in std::iter::successors(Some(widest), |reach| Some(reach / 2).filter(|half| *half > 0)) {
            match self.search(
                model,
                &Lattice::tube(model, guide, reach),
                f64::INFINITY,
                MOST_SETTLED[0],
                0.0,
            )? {
                Ending::TooLarge => {}
                ending => return Ok(ending.route()),
            }
        }
        Ok(None)
    }

    /// What it would cost to drive the shortest way without a wait.
    fn least_cost(&self, model: &Model) -> f64 {
        let moves_m = self.shortest.array_windows().map(|[from, to]| model.ground.distance_m(*from, *to));
        let length_m: f64 = moves_m.map(f64::from).sum();
        let stays_s: f64 = model.request.stops.iter().map(|stop| stop.stay_s).sum();
        model.cost_of(length_m / model.request.speed_mps + stays_s, length_m)
    }

    fn search(
        &self,
        model: &Model,
        lattice: &Lattice,
        ceiling: f64,
        most_settled: usize,
        share: f64,
    ) -> Result<Ending, Diagnostic> {
        let (request, mut tick_s) = (model.request, model.light.sun.step_s);
        let open_s = lattice.open_s(request.duration_s);
        while tick_s >= 2.0 * SHORTEST_TICK_S
            && states(model, lattice.open, open_s / (tick_s / 2.0)) <= FEW_STATES
        {
            tick_s /= 2.0;
        }
        // A knight's move between the far corners of its blocks is under four of them long.
        let move_s = 4.0 * (lattice.stride + 1) as f64 * model.ground.grid.pixel_m() / request.speed_mps;
        let ahead_s = request.stops.iter().map(|stop| stop.stay_s + HOLD_S).fold(move_s, f64::max);
        let slack = if self.stride() == 1 { SLACK } else { WIDE_SLACK };
        Search::new(*model, lattice, slack).within(ceiling, most_settled).run(tick_s, |time_s| {
            let bodies = [(BodyId::SUN, model.reads_sun()), (BodyId::EARTH, model.limits.need_earth)];
            for (body, _) in bodies.into_iter().filter(|(_, is_read)| *is_read) {
                self.caster.cast(model.light, body, time_s - tick_s..time_s + ahead_s, self.meter)?;
            }
            self.meter.reach(share * ((time_s - model.start_s) / request.duration_s).min(1.0))
        })
    }
}

/// The side of the smallest blocks that fit a search of so long.
fn stride_for(model: &Model, span_s: f64, most_states: f64) -> usize {
    let open = model.ground.open.iter().filter(|is_open| **is_open).count();
    match states(model, open, span_s / model.light.sun.step_s) / most_states {
        ..=1.0 => 1,
        excess => (excess / BLOCKS_SHARE).sqrt().ceil() as usize,
    }
}

fn states(model: &Model, nodes: usize, ticks: f64) -> f64 {
    // Even one tick settles each node, which costs as much as some tens of waits.
    nodes as f64 * ticks.max(32.0) * model.request.stops.len() as f64
}
