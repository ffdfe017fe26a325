//! Where a raster's pixels lie in a picture, and the shading of its relief.

use glam::{DVec2, IVec2, Vec2};
use rayon::prelude::*;

use super::{CORNER, canvas::cells};
use crate::raster::{relief::Relief, tile::coordinate};

/// The size of the map in all of a set's pictures, and the hillshade that they share.
pub(super) struct Backdrop {
    pub size: IVec2,
    /// The raster's pixels in one of the picture's.
    pub zoom: DVec2,
    pub metres_per_pixel: f64,
    /// About 1 on level ground.
    pub shade: Vec<f32>,
}

impl Backdrop {
    pub fn new(relief: &Relief, longer_side: usize, is_shaded: bool) -> Self {
        let grid = &relief.grid;
        let pixels = coordinate(grid.width(), grid.height());
        let sides_m = grid
            .pixel_sides_m((pixels - 1.0) / 2.0)
            .map_or(DVec2::ONE, |sides| sides.map(|side| side.length()).into());
        let metres_per_pixel = (pixels * sides_m).max_element() / longer_side as f64;
        let size = (pixels * sides_m / metres_per_pixel).round().as_ivec2().max(IVec2::ONE);
        let zoom = pixels / size.as_dvec2();
        if !is_shaded {
            return Self { size, zoom, metres_per_pixel, shade: vec![1.0; size.element_product() as usize] };
        }
        let lattice = size.min(pixels.as_ivec2());
        let gradient = |index: i32| {
            let pixel = (IVec2::new(index % lattice.x, index / lattice.x).as_dvec2() + 0.5) * pixels
                / lattice.as_dvec2();
            relief.gradient(pixel.x as usize, pixel.y as usize).unwrap_or_default()
        };
        let gradients: Vec<Vec2> = (0..lattice.element_product()).into_par_iter().map(gradient).collect();
        // Lit from the upper left, with the contrast set by the ground's own steepness.
        let typical = gradients.iter().map(|gradient| f64::from(gradient.length())).sum::<f64>()
            / gradients.len() as f64;
        let facing = Vec2::new(1.0, -1.0) / (2.5 * typical as f32).max(0.02);
        let shade = cells(size).map(|cell| {
            let at = ((cell.as_vec2() + 0.5) * lattice.as_vec2() / size.as_vec2() - 0.5)
                .clamp(Vec2::ZERO, (lattice - 1).as_vec2());
            let (low, high, share) = (at.as_ivec2(), (at.as_ivec2() + 1).min(lattice - 1), at.fract());
            let along = |y: i32| {
                gradients[(y * lattice.x + low.x) as usize]
                    .lerp(gradients[(y * lattice.x + high.x) as usize], share.x)
            };
            1.0 + 0.45 * along(low.y).lerp(along(high.y), share.y).dot(facing).tanh()
        });
        Self { size, zoom, metres_per_pixel, shade: shade.collect() }
    }

    /// Where a pixel coordinate of the raster lies on the canvas.
    pub fn place(&self, pixel: DVec2) -> IVec2 {
        CORNER + ((pixel + 0.5) / self.zoom).as_ivec2()
    }

    /// The mean of the raster's pixels under one of the picture's.
    pub fn value(&self, values: &[f32], width: usize, cell: IVec2) -> f32 {
        let [low, high] = [0.0, 1.0].map(|side| ((cell.as_dvec2() + side) * self.zoom).as_ivec2());
        let under = cells((high - low).max(IVec2::ONE)).filter_map(|offset| {
            values
                .get((low.y + offset.y) as usize * width + (low.x + offset.x) as usize)
                .filter(|value| !value.is_nan())
        });
        let (sum, count) = under.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
        sum / count
    }
}
