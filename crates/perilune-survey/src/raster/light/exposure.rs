//! A disc's mean visibility, binned by azimuth and elevation.
//!
//! Each epoch's disc is cut into upright strips of equal area. A strip's visible area falls linearly as the skyline
//! rises through it, so the sum over all epochs is, at each azimuth, one function of the skyline's
//! elevation there. A pixel's mean is a look-up for each azimuth, however many epochs there are.

use super::{LANES, Lanes, track::Pass};
use crate::raster::simd::{higher, lower};

/// Elevations tabled at each azimuth. A power of two, so that a mask can stand for a bounds check.
const LEVELS: usize = 1024;
pub(super) const STRIPS: usize = 8;
/// In a long span each epoch stands for only some of its strips, in turn, so long as this many remain.
const ENOUGH_STRIPS: usize = 160_000;

pub(super) struct Exposure {
    /// The share that no skyline here can hide.
    always: f32,
    /// Each azimuth that the disc visits, and what is visible there above each level.
    tables: Vec<(usize, Box<[f32; LEVELS]>)>,
    lowest_deg: f32,
    levels_per_deg: f32,
}

impl Exposure {
    /// `skyline_deg` bounds every skyline that will be looked up.
    pub fn new(track: &[Pass], azimuths: usize, skyline_deg: [f32; 2]) -> Self {
        let (bottom, top) = track.iter().fold((90.0_f32, -90.0_f32), |(bottom, top), pass| {
            (bottom.min(pass.elevation_deg - pass.radius_deg), top.max(pass.elevation_deg + pass.radius_deg))
        });
        let lowest_deg = bottom.max(skyline_deg[0]);
        let highest_deg = top.min(skyline_deg[1]).max(lowest_deg + 0.1);
        let levels_per_deg = (LEVELS - 2) as f32 / (highest_deg - lowest_deg);
        let strips = strips();
        let (mut always, mut hinges) = (0.0, Vec::new());
        hinges.resize_with(azimuths, || None::<Hinges>);
        let each = ENOUGH_STRIPS.div_ceil(track.len()).next_power_of_two().min(STRIPS);
        for (turn, pass) in
            track.iter().filter(|pass| pass.elevation_deg + pass.radius_deg > lowest_deg).enumerate()
        {
            let weight = f64::from(pass.unocculted) / track.len() as f64;
            if pass.elevation_deg - pass.radius_deg >= highest_deg {
                always += weight;
                continue;
            }
            let level = f64::from((pass.elevation_deg - lowest_deg) * levels_per_deg);
            let radius = f64::from(pass.radius_deg * levels_per_deg);
            for &(across, half_height) in
                strips.iter().skip(turn * 3 % (STRIPS / each)).step_by(STRIPS / each)
            {
                let per_level = weight / (each as f64 * 2.0 * half_height * radius);
                let azimuth = pass.azimuth_of_strip(across, azimuths);
                let (before, share) = (azimuth as u32, f64::from(azimuth - (azimuth as u32) as f32));
                for (index, share) in [(before, 1.0 - share), (before + 1, share)] {
                    let hinges = hinges[(index % azimuths as u32) as usize].get_or_insert_with(Hinges::new);
                    hinges.add(level + half_height * radius, share * per_level);
                    hinges.add(level - half_height * radius, -share * per_level);
                }
            }
        }
        let tables =
            hinges.into_iter().enumerate().filter_map(|(azimuth, hinges)| Some((azimuth, hinges?.table())));
        Self { always: always as f32, tables: tables.collect(), lowest_deg, levels_per_deg }
    }

    #[inline(always)]
    pub fn means(&self, skyline: &[Lanes]) -> Lanes {
        // Adding this leaves the nearest integer in the low bits.
        const ROUNDER: f32 = 12_582_912.0;
        let mut sums = [0.0; LANES];
        for (azimuth, table) in &self.tables {
            let elevations = &skyline[*azimuth];
            for lane in 0..LANES {
                let level = lower(
                    (LEVELS - 2) as f32,
                    higher(0.001, (elevations[lane] - self.lowest_deg) * self.levels_per_deg),
                );
                let rounded = level - 0.5 + ROUNDER;
                let (index, share) = (rounded.to_bits() as usize, level - (rounded - ROUNDER));
                let (below, above) = (table[index % LEVELS], table[(index + 1) % LEVELS]);
                sums[lane] += below + (above - below) * share;
            }
        }
        sums.map(|sum| (sum + self.always).clamp(0.0, 1.0))
    }
}

/// The middle of each strip of the unit disc, and half the height of a rectangle of its area.
pub(super) fn strips() -> [(f32, f64); STRIPS] {
    let area_to = |x: f64| x * (1.0 - x * x).sqrt() + x.asin();
    let area = std::f64::consts::PI / STRIPS as f64;
    let edge = |index: usize| {
        let wanted = (index as f64 - STRIPS as f64 / 2.0) * area;
        (0..40).fold(0.0, |x, halving| x + 0.5_f64.powi(halving + 1).copysign(wanted - area_to(x)))
    };
    std::array::from_fn(|index| {
        let (left, right) = (edge(index), edge(index + 1));
        (((left + right) / 2.0) as f32, area / (right - left) / 2.0)
    })
}

/// A sum of functions `slope * max(0, corner - level)`, kept as its second differences.
struct Hinges {
    bends: Box<[f64; LEVELS]>,
    at_the_top: f64,
}

impl Hinges {
    fn new() -> Self {
        Self { bends: Box::new([0.0; LEVELS]), at_the_top: 0.0 }
    }

    #[inline]
    fn add(&mut self, corner: f64, slope: f64) {
        const TOP: f64 = (LEVELS - 1) as f64;
        if corner >= TOP {
            self.bends[LEVELS - 1] += slope;
            self.at_the_top += slope * (corner - TOP);
        } else if corner > 0.0 {
            let index = corner as u32;
            let share = corner - f64::from(index);
            self.bends[index as usize] += slope * (1.0 - share);
            self.bends[index as usize + 1] += slope * share;
        }
    }

    fn table(self) -> Box<[f32; LEVELS]> {
        let (mut table, mut value, mut slope) = (Box::new([0.0; LEVELS]), self.at_the_top, 0.0);
        for (entry, bend) in table.iter_mut().zip(self.bends.iter()).rev() {
            *entry = value as f32;
            slope += bend;
            value += slope;
        }
        table
    }
}
