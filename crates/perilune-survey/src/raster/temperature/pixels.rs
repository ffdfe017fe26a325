//! The temperatures of one tile's pixels, a run of them to a vector.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::Vec3;
use perilune_terrain::{
    Grid, Terrain,
    heat::{Columns, EMISSIVITY},
};
use rayon::prelude::*;

use super::{
    lattice::{Census, Lattice, View, nodes_seen},
    timeline::{Leg, Timeline},
};
use crate::{
    heat::{
        LANES, Lanes,
        facet::Facet,
        sun::{Beam, Slopes, YEAR_STEP_S},
    },
    raster::{
        RasterError,
        horizon::{Heading, TileHorizons, each_azimuth},
        job::Tally,
        simd::{higher, lanes, lower, vectorised},
        tile::{Plane, Tile, coordinate},
    },
};

/// Stored skylines are whole numbers of this.
const QUANTUM_RAD: f32 = FRAC_PI_2 / i16::MAX as f32;
/// The legs whose emitters are held at once. A pixel's share of them then stays in the processor's cache.
const LEGS_AT_ONCE: usize = 256;
/// The runs whose rays are cast before their nodes are numbered.
const RUNS_AT_ONCE: usize = 128;
/// What a pixel's stages cost, in steps of its column.
const AZIMUTH_WORK: usize = 4;
const RAYS_WORK: usize = 5000;
const EMITTERS_WORK: usize = 6000;
const SPIN_UP_WORK: usize = 3000;

/// A pixel's column and row, and its greatest, mean and least temperature.
type Outcome = ((usize, usize), [f32; 3]);

/// What every tile shares.
pub(super) struct Job<'a> {
    pub terrain: &'a Terrain,
    pub grid: &'a Grid,
    pub timeline: &'a Timeline,
    pub azimuths: usize,
    pub albedo: f32,
}

/// A tile's skylines from the ground itself, azimuth after azimuth, and then enough for a vector.
struct Skylines {
    quanta: Vec<i16>,
    area: usize,
    azimuths: usize,
}

/// Up to [`LANES`] pixels of a row.
struct Run {
    /// The column and row of the first, and its index in the tile.
    first: ((usize, usize), usize),
    has_ground: Vec<bool>,
    slopes: Slopes,
    /// The directions of azimuths 90 and 0.
    axes: [Vec3; 2],
    views: Vec<View>,
}

/// A run's columns, and what they have been through.
struct History {
    columns: Columns<LANES>,
    terrain_w_m2: Lanes,
    max_k: Lanes,
    sum_k: [f64; LANES],
    min_k: Lanes,
}

impl Job<'_> {
    /// What a pixel adds to the tally.
    pub fn work(&self) -> usize {
        self.azimuths * AZIMUTH_WORK
            + RAYS_WORK
            + EMITTERS_WORK
            + SPIN_UP_WORK
            + steps_in(&self.timeline.legs)
    }

    /// The outcome at each pixel of a tile that has ground.
    pub fn run(
        &self,
        tile: Tile,
        is_measured: &(impl Fn(usize, usize) -> bool + Sync),
        tally: &Tally<'_>,
    ) -> Result<Vec<Outcome>, RasterError> {
        if !tile.pixels().any(|(column, row)| is_measured(column, row)) {
            return tally.add(tile.area() * self.work()).and(Ok(Vec::new()));
        }
        let skylines = self.skylines(tile, is_measured, tally)?;
        let (runs, census) = self.runs(tile, is_measured, tally)?;
        let (year, work) = (&self.timeline.year, tile.area() * EMITTERS_WORK);
        let mut lattice = Lattice::new(self.terrain, census, self.albedo, year, (tally, work))?;
        let spin_up = |run: &Run| {
            let history = vectorised(
                #[inline(always)]
                || run.spin_up(year, &skylines, &lattice),
            );
            tally.add(run.views.len() * SPIN_UP_WORK).and(Ok(history))
        };
        let mut histories: Vec<History> = runs.par_iter().map(spin_up).collect::<Result<_, _>>()?;
        for legs in self.timeline.legs.chunks(LEGS_AT_ONCE) {
            lattice.advance(legs);
            runs.par_iter().zip(&mut histories).try_for_each(|(run, history)| {
                vectorised(
                    #[inline(always)]
                    || run.advance(history, legs, &skylines, &lattice),
                );
                tally.add(run.views.len() * steps_in(legs))
            })?;
        }
        let outcomes = runs.iter().zip(&histories).flat_map(|(run, history)| {
            let ((column, row), _) = run.first;
            (0..run.views.len()).filter(|lane| run.has_ground[*lane]).map(move |lane| {
                let mean_k = (history.sum_k[lane] / self.timeline.counted as f64) as f32;
                ((column + lane, row), [history.max_k[lane], mean_k, history.min_k[lane]])
            })
        });
        Ok(outcomes.collect())
    }

    fn skylines(
        &self,
        tile: Tile,
        is_measured: &impl Fn(usize, usize) -> bool,
        tally: &Tally<'_>,
    ) -> Result<Skylines, RasterError> {
        let (area, azimuths) = (tile.area(), self.azimuths);
        let horizons =
            TileHorizons::on_grid(self.terrain, self.grid, is_measured, tile, 0.0, Heading::TheTiles);
        let mut quanta = vec![0; azimuths * area + LANES];
        each_azimuth(quanta.chunks_exact_mut(area).take(azimuths).enumerate(), |(index, band), scratch| {
            let elevations_deg = horizons.elevations_deg(index as f64 * 360.0 / azimuths as f64, scratch);
            for (quantum, elevation_deg) in band.iter_mut().zip(elevations_deg) {
                *quantum =
                    (elevation_deg.to_radians() / QUANTUM_RAD + 0.5_f32.copysign(*elevation_deg)) as i16;
            }
            tally.add(area * AZIMUTH_WORK)
        })?;
        Ok(Skylines { quanta, area, azimuths })
    }

    /// Cuts a tile into runs, and casts the rays of each pixel.
    fn runs(
        &self,
        tile: Tile,
        is_measured: &(impl Fn(usize, usize) -> bool + Sync),
        tally: &Tally<'_>,
    ) -> Result<(Vec<Run>, Census), RasterError> {
        let (terrain, grid, tile_plane) = (self.terrain, self.grid, Plane::at(self.grid, tile.middle()));
        let cast = |&(column, row): &(usize, usize)| {
            let facet = |column: usize| {
                let up = grid.up_at(coordinate(column, row)).filter(|_| is_measured(column, row))?;
                Facet::new(terrain, up, grid.pixel_m())
            };
            let facets: Vec<_> = (column..tile.left + tile.width).take(LANES).map(facet).collect();
            let seen: Vec<_> = (facets.iter())
                .map(|facet| facet.as_ref().map_or_else(Vec::new, |facet| nodes_seen(terrain, facet)))
                .collect();
            let middle = coordinate(column + facets.len() / 2, row);
            let plane = (tile_plane.zip(grid.up_at(middle)).map(|(plane, up)| plane.carried_to(up)))
                .or(tile_plane)
                .or_else(|| Plane::at(grid, middle));
            let run = Run {
                first: ((column, row), tile.index(column, row)),
                has_ground: facets.iter().map(|facet| facet.is_some() && plane.is_some()).collect(),
                slopes: Slopes::new(&facets, self.albedo),
                axes: plane.map_or([Vec3::X, Vec3::Y], |plane| {
                    [plane.right, plane.forward].map(|axis| axis.as_vec3())
                }),
                views: Vec::new(),
            };
            tally.add(facets.len() * RAYS_WORK).and(Ok((run, seen)))
        };
        let firsts: Vec<_> =
            tile.pixels().filter(|(column, _)| (column - tile.left).is_multiple_of(LANES)).collect();
        let (mut runs, mut census) = (Vec::new(), Census::default());
        for firsts in firsts.chunks(RUNS_AT_ONCE) {
            for (run, seen) in firsts.par_iter().map(cast).collect::<Result<Vec<_>, _>>()? {
                runs.push(Run { views: seen.iter().map(|seen| census.view(seen)).collect(), ..run });
            }
        }
        Ok((runs, census))
    }
}

fn steps_in(legs: &[Leg]) -> usize {
    legs.iter().map(|leg| leg.steps.len()).sum()
}

impl Run {
    #[inline(always)]
    fn spin_up(&self, year: &[Beam], skylines: &Skylines, lattice: &Lattice) -> History {
        let mut cycle = lattice.irradiance_w_m2(&self.views);
        let terrain_w_m2 = cycle[year.len() - 1];
        for (flux, beam) in cycle.iter_mut().zip(year) {
            *flux = self.absorbed_w_m2(beam, flux, skylines);
        }
        let columns = Columns::settled(&cycle, YEAR_STEP_S);
        History { columns, terrain_w_m2, max_k: [0.0; LANES], sum_k: [0.0; LANES], min_k: [f32::MAX; LANES] }
    }

    #[inline(always)]
    fn advance(&self, history: &mut History, legs: &[Leg], skylines: &Skylines, lattice: &Lattice) {
        for (leg, after_w_m2) in legs.iter().zip(lattice.irradiance_w_m2(&self.views)) {
            let (before_w_m2, mut share) = (history.terrain_w_m2, 0.0);
            for step in &leg.steps {
                share += step.duration_s / leg.duration_s;
                for (lane, terrain_w_m2) in history.terrain_w_m2.iter_mut().enumerate() {
                    *terrain_w_m2 = before_w_m2[lane] + (after_w_m2[lane] - before_w_m2[lane]) * share;
                }
                let absorbed_w_m2 = self.absorbed_w_m2(&step.beam, &history.terrain_w_m2, skylines);
                history.columns.step(&absorbed_w_m2, step.duration_s);
                if step.is_counted {
                    for (lane, &kelvin) in history.columns.surface_k().iter().enumerate() {
                        history.max_k[lane] = higher(history.max_k[lane], kelvin);
                        history.sum_k[lane] += f64::from(kelvin);
                        history.min_k[lane] = lower(history.min_k[lane], kelvin);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn absorbed_w_m2(&self, beam: &Beam, terrain_w_m2: &Lanes, skylines: &Skylines) -> Lanes {
        let Skylines { quanta, area, azimuths } = skylines;
        let turns = beam.direction.dot(self.axes[0]).atan2(beam.direction.dot(self.axes[1])) / TAU;
        let steps = (turns + 1.0) * *azimuths as f32;
        let (index, share) = (steps as usize, steps - (steps as usize) as f32);
        let before = lanes::<LANES, _>(quanta, index % azimuths * area + self.first.1);
        let after = lanes::<LANES, _>(quanta, (index + 1) % azimuths * area + self.first.1);
        let mut ridges_rad = [0.0; LANES];
        for (lane, ridge_rad) in ridges_rad.iter_mut().enumerate() {
            let (before, after) = (f32::from(before[lane]), f32::from(after[lane]));
            *ridge_rad = (before + (after - before) * share) * QUANTUM_RAD;
        }
        let mut absorbed_w_m2 = self.slopes.sunlight(beam, &ridges_rad).absorbed_w_m2;
        for (absorbed_w_m2, terrain_w_m2) in absorbed_w_m2.iter_mut().zip(terrain_w_m2) {
            *absorbed_w_m2 += EMISSIVITY as f32 * terrain_w_m2;
        }
        absorbed_w_m2
    }
}
