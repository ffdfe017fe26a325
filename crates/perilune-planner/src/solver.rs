//! Fits searches into time and memory: a large grid is searched by blocks, and then by pixels along that route.

use perilune_frames::{BodyId, Diagnostic};
use perilune_sky::format_duration;

use super::{
    HOLD_S, Meter,
    ground::Pixel,
    itinerary::Itinerary,
    labels::Slack,
    lattice::Lattice,
    light::{Caster, Light},
    model::Model,
    search::{Approach, Ending, Search},
};

/// The nodes, times the ticks, times the stops that a first search may have.
pub(super) const STATES: f64 = 24e6;
/// The ticks are halved while there are no more states than this, and down to the shortest.
const FEW_STATES: f64 = 4e6;
const SHORTEST_TICK_S: f64 = 225.0;
const SLACK: Slack = Slack(0.005);
/// A corridor reaches two blocks from its route, and at least this many pixels.
const NARROWEST_REACH: usize = 8;

pub(super) struct Solver<'a> {
    pub meter: &'a Meter<'a>,
    caster: &'a Caster<'a>,
    /// The shortest way through all the stops, which may use a pass that blocks are too wide for.
    shortest: &'a [Pixel],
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
        let open = model.ground.open.iter().filter(|is_open| **is_open).count();
        let stride = (states(model, open, model.light.sun.step_s) / most_states).sqrt().ceil().max(1.0);
        Self { meter, caster, shortest, whole: Lattice::coarse(model.ground, stride as usize) }
    }

    /// One for the many searches that show how near a rule came. It is coarser if this one is coarse at all.
    pub fn hasty(&self, model: &Model) -> Self {
        Self::new(
            model,
            self.caster,
            self.meter,
            self.shortest,
            if self.stride() == 1 { STATES } else { STATES / 6.0 },
        )
    }

    pub fn stride(&self) -> usize {
        self.whole.stride
    }

    pub fn description(&self, light: &Light) -> String {
        let light = format!("the Sun's shadows every {}", format_duration(light.sun.step_s));
        match self.stride() {
            1 => format!("every pixel searched; {light}"),
            stride => format!(
                "searched by blocks of {stride} x {stride}, and then by pixels along that route; {light}"
            ),
        }
    }

    /// The best route found, or how near the search came. The first search takes the progress up to `share`.
    pub fn find(&self, model: &Model, share: f64) -> Result<Result<Itinerary, Approach>, Diagnostic> {
        let (found, stride) = self.by_blocks(model, share)?;
        if found.is_ok() || stride == 1 || self.stride() == 1 {
            return Ok(found);
        }
        // The light may be in strips that are narrower than a block. Then there are few labels, and all pixels fit.
        Ok(match self.search(model, &Lattice::coarse(model.ground, 1), 0.0)? {
            Ending::Found(itinerary) => Ok(itinerary),
            Ending::NoRoute(approach) => Err(approach),
            Ending::TooLarge => found,
        })
    }

    /// Searches with the smallest blocks that fit, and gives their side too.
    pub fn by_blocks(
        &self,
        model: &Model,
        share: f64,
    ) -> Result<(Result<Itinerary, Approach>, usize), Diagnostic> {
        let mut coarser = None;
        loop {
            let lattice: &Lattice = coarser.as_ref().unwrap_or(&self.whole);
            let stride = lattice.stride;
            let (guide, approach) = match self.search(model, lattice, share)? {
                Ending::Found(itinerary) if stride == 1 => return Ok((Ok(itinerary), 1)),
                Ending::NoRoute(approach) if stride == 1 => return Ok((Err(approach), 1)),
                Ending::Found(itinerary) => (itinerary.pixels(), Approach::at_start(model)),
                Ending::NoRoute(approach) => (Vec::new(), approach),
                Ending::TooLarge if lattice.open <= 1 => (Vec::new(), Approach::at_start(model)),
                Ending::TooLarge => {
                    coarser = Some(Lattice::coarse(model.ground, 2 * stride));
                    continue;
                }
            };
            let found = self.along(model, &[&guide, self.shortest], stride)?;
            return Ok((
                found.map_err(|own| if own.is_nearer_than(&approach) { own } else { approach }),
                stride,
            ));
        }
    }

    /// Searches every pixel near some paths, in the widest corridor that fits.
    pub fn along(
        &self,
        model: &Model,
        paths: &[&[Pixel]],
        stride: usize,
    ) -> Result<Result<Itinerary, Approach>, Diagnostic> {
        let reaches =
            std::iter::successors(Some((2 * stride).max(NARROWEST_REACH) as i32), |reach| Some(reach / 2));
        for reach in reaches.take_while(|reach| *reach > 0) {
            match self.search(model, &Lattice::corridor(model.ground, paths, reach), 0.0)? {
                Ending::Found(itinerary) => return Ok(Ok(itinerary)),
                Ending::NoRoute(approach) => return Ok(Err(approach)),
                Ending::TooLarge => {}
            }
        }
        Ok(Err(Approach::at_start(model)))
    }

    fn search(&self, model: &Model, lattice: &Lattice, share: f64) -> Result<Ending, Diagnostic> {
        let (request, mut tick_s) = (model.request, model.light.sun.step_s);
        while tick_s >= 2.0 * SHORTEST_TICK_S && states(model, lattice.open, tick_s / 2.0) <= FEW_STATES {
            tick_s /= 2.0;
        }
        // A knight's move between the far corners of its blocks is under four of them long.
        let move_s = 4.0 * (lattice.stride + 1) as f64 * model.ground.grid.pixel_m() / request.speed_mps;
        let ahead_s = request.stops.iter().map(|stop| stop.stay_s + HOLD_S).fold(move_s, f64::max);
        Search::new(*model, lattice, std::env::var("STATS").map_or(SLACK, |v| Slack(v.parse().unwrap()))).run(
            tick_s,
            |time_s| {
                let bodies = [(BodyId::SUN, model.reads_sun()), (BodyId::EARTH, model.limits.need_earth)];
                for (body, _) in bodies.into_iter().filter(|(_, is_read)| *is_read) {
                    self.caster.cast(model.light, body, time_s - tick_s..time_s + ahead_s, self.meter)?;
                }
                self.meter.reach(share * ((time_s - model.start_s) / request.duration_s).min(1.0))
            },
        )
    }
}

fn states(model: &Model, nodes: usize, tick_s: f64) -> f64 {
    // Even one tick settles each node, which costs as much as some tens of waits.
    let ticks = (model.request.duration_s / tick_s).max(32.0);
    nodes as f64 * ticks * model.request.stops.len() as f64
}
