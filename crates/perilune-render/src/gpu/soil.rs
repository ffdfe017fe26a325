//! Two repeating textures of soil, for the scales below the terrain's own detail. They are for the
//! eye alone: no probe, wheel or measured layer meets them.

use glam::Vec2;
use image::{Rgba, RgbaImage};

use crate::{model::Mipmaps, seeded::Seeded};

// These match `regolith.wgsl`.
const TEXELS: i32 = 1024;
const FINEST_TEXEL_M: f64 = 0.002;
const OCTAVE_RATIO: f64 = 5.0;
/// The spread of heights, in texels, that the blue channel spans.
const HEIGHT_TEXELS: f32 = 16.0;
/// The slope at either end of the red and green channels.
const SLOPE: f32 = 2.0;

/// The metres after which an octave repeats.
pub(super) fn period_m(octave: usize) -> f64 {
    FINEST_TEXEL_M * f64::from(TEXELS) * OCTAVE_RATIO.powi(octave as i32)
}

/// Crumbs, clods and pebbles.
pub(super) fn clods() -> Mipmaps {
    let mut field = Field::new(1);
    field.undulate(&[(2, 0.16), (4, 0.26), (8, 0.36), (16, 0.45)]);
    field.scatter(26_000, 1.2..9.0, |radius, random| {
        let (height, tone) = (radius * random.between(0.1, 0.7) * random.unit(), random.between(-0.1, 0.25));
        move |reach| {
            if reach < 1.0 { Vec2::new(height * (1.0 - reach * reach).powf(0.7), tone) } else { Vec2::ZERO }
        }
    });
    field.scatter(900, 5.0..30.0, |radius, random| pit(radius * 0.14 * random.unit(), 0.0));
    field.into_texture()
}

/// Overlapping pits, most of them worn, and a few stones.
pub(super) fn pits() -> Mipmaps {
    let mut field = Field::new(2);
    field.undulate(&[(2, 0.04), (4, 0.08), (8, 0.14)]);
    field.scatter(16_000, 2.0..14.0, |radius, random| {
        let freshness = random.unit().powi(4);
        pit(radius * (0.04 + 0.26 * freshness), 0.2 * freshness)
    });
    field.scatter(1200, 0.9..2.0, |radius, random| {
        let height = radius * random.between(0.2, 0.7);
        move |reach| Vec2::new(height, 0.15) * (1.0 - reach * reach).max(0.0)
    });
    field.into_texture()
}

/// Height and tone at a distance, in radii, from a pit's centre.
fn pit(depth: f32, brightness: f32) -> impl Fn(f32) -> Vec2 {
    move |reach| {
        let apron = (1.0 - (reach / Field::REACH).powi(2)).max(0.0).powi(2);
        Vec2::new(depth * (0.45 * apron - 1.3 * (1.0 - reach * reach).max(0.0).powf(1.5)), brightness * apron)
    }
}

/// Heights in texels, and tones about 0.
struct Field {
    values: Vec<Vec2>,
    random: Seeded,
}

impl Field {
    /// How many radii a feature reaches.
    const REACH: f32 = 1.6;

    fn new(seed: u64) -> Self {
        Self { values: vec![Vec2::ZERO; (TEXELS * TEXELS) as usize], random: Seeded(seed) }
    }

    fn index(x: i32, y: i32) -> usize {
        (y.rem_euclid(TEXELS) * TEXELS + x.rem_euclid(TEXELS)) as usize
    }

    /// Adds value noise of each wavelength and height.
    fn undulate(&mut self, waves: &[(i32, f32)]) {
        for &(wavelength, height) in waves {
            let knots = TEXELS / wavelength;
            let mut knot =
                || Vec2::new(height * self.random.between(-1.0, 1.0), self.random.between(-0.05, 0.05));
            let lattice: Vec<Vec2> = (0..knots * knots).map(|_| knot()).collect();
            let along: Vec<_> = (0..TEXELS)
                .map(|texel| {
                    let share = (texel % wavelength) as f32 / wavelength as f32;
                    (
                        (texel / wavelength) as usize,
                        ((texel / wavelength + 1) % knots) as usize,
                        share * share * (3.0 - 2.0 * share),
                    )
                })
                .collect();
            for (row, &(above, below, down)) in self.values.chunks_mut(TEXELS as usize).zip(&along) {
                let (above, below) = (&lattice[above * knots as usize..], &lattice[below * knots as usize..]);
                for (value, &(left, right, across)) in row.iter_mut().zip(&along) {
                    *value += above[left]
                        .lerp(above[right], across)
                        .lerp(below[left].lerp(below[right], across), down);
                }
            }
        }
    }

    /// Adds features whose number falls with the square of their radius.
    fn scatter<Profile: Fn(f32) -> Vec2>(
        &mut self,
        count: u32,
        radii: std::ops::Range<f32>,
        feature: impl Fn(f32, &mut Seeded) -> Profile,
    ) {
        for _ in 0..count {
            let radius = self.random.between(radii.end.powi(-2), radii.start.powi(-2)).powf(-0.5);
            let centre = Vec2::new(self.random.unit(), self.random.unit()) * TEXELS as f32;
            let long_axis = Vec2::from_angle(self.random.between(0.0, std::f32::consts::PI));
            let squash = Vec2::new(1.0, self.random.between(1.0, 1.35)) / radius;
            let profile = feature(radius, &mut self.random);
            let (low, high) = (
                (centre - Self::REACH * radius).floor().as_ivec2(),
                (centre + Self::REACH * radius).ceil().as_ivec2(),
            );
            for y in low.y..=high.y {
                for x in low.x..=high.x {
                    let offset = long_axis.rotate(Vec2::new(x as f32, y as f32) - centre);
                    self.values[Self::index(x, y)] += profile((offset * squash).length());
                }
            }
        }
    }

    /// Red and green hold the slopes, blue the height, and alpha the tone.
    fn into_texture(self) -> Mipmaps {
        let image = RgbaImage::from_fn(TEXELS as u32, TEXELS as u32, |x, y| {
            let at = |right: i32, down: i32| self.values[Self::index(x as i32 + right, y as i32 + down)];
            let slope = 0.5 * Vec2::new(at(1, 0).x - at(-1, 0).x, at(0, 1).x - at(0, -1).x) / (2.0 * SLOPE);
            Rgba(
                [slope.x, slope.y, at(0, 0).x / HEIGHT_TEXELS, at(0, 0).y]
                    .map(|value| (128.0 + 255.0 * value) as u8),
            )
        });
        Mipmaps::new(image, false)
    }
}
