//! What a tile's skylines mean over a span of time.
//!
//! A tile is cut into patches small enough to share one track of the Sun and one of the Earth. Each
//! pixel's skyline is tilted into its patch's horizon, so nothing is computed for each pixel and
//! epoch: means come from tables ([`exposure`]), and darkness from a tree of intervals ([`darkness`]).

mod darkness;
mod exposure;
mod moments;
mod runs;
mod track;

use glam::DVec3;
use perilune_terrain::{Dem, Grid, Terrain};
use rayon::prelude::*;

use super::{
    RasterError,
    horizon::{Heading, TileHorizons, each_azimuth},
    job::Tally,
    simd::{higher, lower, vectorised},
    tile::{Plane, Tile, coordinate},
};
use darkness::Nights;
use exposure::Exposure;
pub(super) use moments::Moments;
use runs::Runs;
pub(super) use track::Almanac;

/// Pixels worked on at once.
const LANES: usize = 32;
/// The side of a patch, far from a pole and near one.
const PATCH_M: [f64; 2] = [16_000.0, 48_000.0];
/// The corner of the largest patch tilts by less than this from its middle.
const TILT_DEG: f32 = 1.2;
/// Stored skylines are whole numbers of this.
const QUANTUM_DEG: f32 = 90.0 / i16::MAX as f32;
/// A tile's skylines may take this much memory.
const TILE_BYTES: usize = 400 << 20;
/// Reading a pixel's skyline costs about this many of its azimuths.
pub(super) const READING_WORK: usize = 200;

/// One azimuth's elevations at some pixels.
type Lanes = [f32; LANES];

/// What one pixel sees.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Light {
    pub sun_mean: f32,
    pub earth_mean: f32,
    /// The longest run of epochs with none of the Sun's disc.
    pub dark_epochs: u32,
    /// The longest run of epochs with none of the Earth's disc.
    pub blackout_epochs: u32,
    /// How many epochs have some of both.
    pub together_epochs: u32,
}

/// The side of the largest tile whose skylines fit in memory.
pub(super) fn tile_side(azimuths: usize) -> usize {
    (TILE_BYTES / size_of::<i16>() / azimuths).isqrt().min(1024)
}

/// A tilt also turns a disc's azimuth, by the tilt times the tangent of its elevation. That is left
/// out, so patches are larger only where both discs stay low.
fn patch_m(grid: &Grid, tile: Tile) -> f64 {
    const LIBRATION_DEG: f64 = 7.0;
    let sine = grid.up_at(tile.middle()).map_or(0.0, |up| up.z.abs());
    let highest_rad = (sine.min(1.0).acos() + LIBRATION_DEG.to_radians()).min(1.0);
    (0.5 * PATCH_M[0] / highest_rad.tan()).clamp(PATCH_M[0], PATCH_M[1])
}

/// The patches of a tile, each with its plane.
fn patches(grid: &Grid, tile: Tile) -> Vec<(Tile, Plane)> {
    let tile_plane = Plane::at(grid, tile.middle());
    let with_plane = |patch: Tile| {
        let plane = tile_plane.or_else(|| Plane::at(grid, patch.middle()))?;
        Some((patch, plane.carried_to(grid.up_at(patch.middle())?)))
    };
    tile.split((patch_m(grid, tile) / grid.pixel_m()) as usize).into_iter().filter_map(with_plane).collect()
}

/// A tile's skylines, azimuth after azimuth.
#[derive(Default)]
pub(super) struct Skylines {
    quanta: Vec<i16>,
    /// Each azimuth's lowest and highest.
    ranges_deg: Vec<[f32; 2]>,
}

impl Skylines {
    pub fn cast(
        &mut self,
        terrain: &Terrain,
        dem: &Dem,
        tile: Tile,
        mast_m: f64,
        azimuths: usize,
        tally: &Tally<'_>,
    ) -> Result<(), RasterError> {
        let horizons = TileHorizons::new(terrain, dem, tile, mast_m, Heading::TheTiles);
        self.quanta.resize(azimuths * tile.area(), 0);
        self.ranges_deg.resize(azimuths, [0.0; 2]);
        let bands = self.quanta.chunks_mut(tile.area()).zip(&mut self.ranges_deg).enumerate();
        each_azimuth(bands, |(index, (quanta, range_deg)), scratch| {
            let elevations_deg = horizons.elevations_deg(index as f64 * 360.0 / azimuths as f64, scratch);
            *range_deg = vectorised(
                #[inline(always)]
                || quantise(elevations_deg, quanta),
            );
            tally.add(tile.area())
        })
    }

    /// Each patch of the tile that they were cast for, and its pixels' light by rows.
    pub fn read(
        &self,
        grid: &Grid,
        tile: Tile,
        almanac: &Almanac,
        tally: &Tally<'_>,
    ) -> Result<Vec<(Tile, Vec<Light>)>, RasterError> {
        let read = |(patch, plane)| Ok((patch, self.read_patch(grid, [tile, patch], plane, almanac, tally)?));
        patches(grid, tile).into_par_iter().map(read).collect()
    }

    fn read_patch(
        &self,
        grid: &Grid,
        [tile, patch]: [Tile; 2],
        plane: Plane,
        almanac: &Almanac,
        tally: &Tally<'_>,
    ) -> Result<Vec<Light>, RasterError> {
        let azimuths = self.ranges_deg.len();
        let widest = self
            .ranges_deg
            .iter()
            .fold([90.0_f32, -90.0_f32], |all, one| [all[0].min(one[0]), all[1].max(one[1])]);
        let range_deg = [widest[0] - TILT_DEG, widest[1] + TILT_DEG];
        let tables = |body| {
            let track = almanac.track(body, plane, azimuths);
            (Exposure::new(&track, azimuths, range_deg), Nights::new(&track, azimuths))
        };
        let ((sun, nights), (earth, blackouts)) = rayon::join(|| tables(0), || tables(1));
        let epochs = almanac.epochs() as u32;
        let headings: Vec<_> = (0..azimuths)
            .map(|index| (index as f32 * std::f32::consts::TAU / azimuths as f32).sin_cos())
            .collect();
        let mut light = vec![Light::default(); patch.area()];
        let rows = light.par_chunks_mut(patch.width).enumerate();
        rows.try_for_each_init(
            <(Vec<Lanes>, Vec<[Lanes; 2]>, Runs, Runs)>::default,
            |(skyline, bounds, lit, in_view), (row, light)| {
                for (group, light) in light.chunks_mut(LANES).enumerate() {
                    let (column, row) = (patch.left + group * LANES, patch.top + row);
                    let ups: [_; LANES] = std::array::from_fn(|lane| {
                        grid.up_at(coordinate(column + lane.min(light.len() - 1), row))
                    });
                    let tilts_deg = [plane.right, plane.forward]
                        .map(|axis| ups.map(|up| up.unwrap_or(DVec3::ZERO).dot(axis).to_degrees() as f32));
                    let start = tile.index(column, row);
                    vectorised(
                        #[inline(always)]
                        || {
                            self.gather(start..start + light.len(), &tilts_deg, &headings, skyline);
                            nights.trace(skyline, bounds, lit);
                            blackouts.trace(skyline, bounds, in_view);
                            let (sun, earth) = (sun.means(skyline), earth.means(skyline));
                            let (dark, blackout) = (lit.longest_gaps(epochs), in_view.longest_gaps(epochs));
                            let together = lit.together_with(in_view, epochs);
                            for (lane, light) in light.iter_mut().enumerate() {
                                *light = Light {
                                    sun_mean: sun[lane],
                                    earth_mean: earth[lane],
                                    dark_epochs: dark[lane],
                                    blackout_epochs: blackout[lane],
                                    together_epochs: together[lane],
                                };
                            }
                        },
                    );
                }
                tally.add(light.len() * READING_WORK)
            },
        )?;
        Ok(light)
    }

    /// Some pixels' skylines in their patch's horizon, with the first azimuth again at the end.
    #[inline(always)]
    fn gather(
        &self,
        pixels: std::ops::Range<usize>,
        tilts_deg: &[Lanes; 2],
        headings: &[(f32, f32)],
        skyline: &mut Vec<Lanes>,
    ) {
        skyline.clear();
        for (band, &(sin, cos)) in self.quanta.chunks_exact(self.quanta.len() / headings.len()).zip(headings)
        {
            let quanta = <[i16; LANES]>::try_from(&band[pixels.clone()]).unwrap_or_else(|_| {
                std::array::from_fn(|lane| band[(pixels.start + lane).min(pixels.end - 1)])
            });
            let mut elevations = [0.0; LANES];
            for lane in 0..LANES {
                elevations[lane] = f32::from(quanta[lane]) * QUANTUM_DEG
                    - tilts_deg[0][lane] * sin
                    - tilts_deg[1][lane] * cos;
            }
            skyline.push(elevations);
        }
        skyline.extend_from_within(..1);
    }
}

/// Stores elevations, nodata as -90, and gives their range.
#[inline(always)]
fn quantise(elevations_deg: &[f32], quanta: &mut [i16]) -> [f32; 2] {
    // Adding this leaves the nearest integer in the low bits; a cast would saturate lane by lane.
    const ROUNDER: f32 = 12_582_912.0;
    for (quantum, &elevation) in quanta.iter_mut().zip(elevations_deg) {
        *quantum = (lower(90.0, higher(-90.0, elevation)) * (1.0 / QUANTUM_DEG) + ROUNDER).to_bits() as i16;
    }
    let (low, high) = quanta
        .iter()
        .fold((i16::MAX, i16::MIN), |(low, high), &quantum| (low.min(quantum), high.max(quantum)));
    [low, high].map(|quantum| f32::from(quantum) * QUANTUM_DEG)
}
