//! A map as a picture: its colours over a hillshade, with a colour bar, a scale, a compass and the best sites.

mod canvas;
mod compass;
mod legend;

use std::io;

use glam::{DVec2, IVec2, Vec2, Vec3};
use perilune_frames::LatLon;
use perilune_sky::format_duration;
use rayon::prelude::*;

use super::{Maps, Quantity, Site, relief::Relief, tile::coordinate};
use canvas::{Canvas, cells};
use legend::{Legend, round_length};

const LONGER_SIDE: f64 = 1024.0;
const CORNER: IVec2 = IVec2::new(24, 76);
const PAPER: Vec3 = Vec3::splat(255.0);
const INK: Vec3 = Vec3::new(24.0, 26.0, 32.0);
const FAINT_INK: Vec3 = Vec3::new(96.0, 100.0, 110.0);

/// The hillshade that all of a set's pictures share, at their size.
pub(super) struct Backdrop {
    size: IVec2,
    /// The raster's pixels in one of the picture's.
    zoom: DVec2,
    metres_per_pixel: f64,
    /// About 1 on level ground.
    shade: Vec<f32>,
}

impl Backdrop {
    pub fn new(relief: &Relief) -> Self {
        let grid = &relief.grid;
        let pixels = coordinate(grid.width(), grid.height());
        let sides_m = grid
            .pixel_sides_m((pixels - 1.0) / 2.0)
            .map_or(DVec2::ONE, |sides| sides.map(|side| side.length()).into());
        let metres_per_pixel = (pixels * sides_m).max_element() / LONGER_SIDE;
        let size = (pixels * sides_m / metres_per_pixel).round().as_ivec2().max(IVec2::ONE);
        let zoom = pixels / size.as_dvec2();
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
    fn place(&self, pixel: DVec2) -> IVec2 {
        CORNER + ((pixel + 0.5) / self.zoom).as_ivec2()
    }

    /// The mean of the raster's pixels under one of the picture's.
    fn value(&self, values: &[f32], width: usize, cell: IVec2) -> f32 {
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

/// A PNG file's bytes.
pub(super) fn draw(
    maps: &Maps,
    backdrop: &Backdrop,
    quantity: Quantity,
    sites: &[Site],
) -> io::Result<Vec<u8>> {
    let (values, grid) = (maps.values(quantity), maps.grid());
    let legend = Legend::new(quantity, values, maps.values(Quantity::PermanentShadow).contains(&1.0));
    let frame = backdrop.size.max(IVec2::new(760, 320));
    let mut canvas = Canvas::new(CORNER + frame + IVec2::new(140, 56), PAPER);
    for (cell, shade) in cells(backdrop.size).zip(&backdrop.shade) {
        let value = backdrop.value(values, grid.width(), cell);
        if !value.is_nan() {
            // Some of the shade is added, so that relief shows in the darkest colours too.
            let colour = legend.colour(legend.share(value)) * (0.45 + 0.55 * shade) + 45.0 * (shade - 1.0);
            canvas.blend(CORNER + cell, colour, 1.0);
        }
    }
    compass::draw(&mut canvas, grid, backdrop, IVec2::new(CORNER.x + frame.x + 31, 36));
    for (index, site) in sites.iter().enumerate().rev() {
        mark(&mut canvas, backdrop.place(coordinate(site.pixel.0, site.pixel.1)), index + 1);
    }
    let is_doubtful = quantity == Quantity::PermanentShadow && !maps.request.diagnostics().is_empty();
    let title = if is_doubtful { "Never lit in this span, at this height" } else { legend.title };
    canvas.text(IVec2::new(CORNER.x, 26), title, INK);
    canvas.text(IVec2::new(CORNER.x + 1, 26), title, INK);
    canvas.text(IVec2::new(CORNER.x, 52), &caption(maps, quantity), FAINT_INK);
    colour_bar(&mut canvas, CORNER + IVec2::new(frame.x + 20, 0), frame.y.min(520), &legend);

    let below = CORNER + IVec2::new(0, frame.y + 28);
    let length_m = round_length(backdrop.metres_per_pixel * 220.0);
    let length = (length_m / backdrop.metres_per_pixel).round() as i32;
    canvas.fill(below - 2 * IVec2::Y, IVec2::new(length, 5), INK);
    let words =
        if length_m >= 1000.0 { format!("{} km", length_m / 1e3) } else { format!("{} m", length_m as f32) };
    canvas.text(below + IVec2::new(length + 10, 0), &words, INK);
    if let Some(middle) = grid.up_at(coordinate(grid.width() - 1, grid.height() - 1) / 2.0) {
        let sites = if sites.is_empty() { "" } else { "; rings mark the best sites" };
        let words = compass::centre_words(LatLon::from_direction(middle)) + sites;
        canvas.text(below + IVec2::new(330, 0), &words, FAINT_INK);
    }
    canvas.png()
}

fn caption(maps: &Maps, quantity: Quantity) -> String {
    let request = &maps.request;
    let pixels = format!("{} m pixels", (maps.grid().pixel_m() * 10.0).round() / 10.0);
    if quantity == Quantity::Slope {
        return pixels;
    }
    let (duration, every) = (format_duration(request.duration_s), format_duration(request.every_s));
    let start: String = request.start.to_string().replace('T', " ").chars().take(16).collect();
    format!("{duration} from {start} UTC, every {every}; {} m above the ground; {pixels}", request.mast_m)
}

fn colour_bar(canvas: &mut Canvas, corner: IVec2, height: i32, legend: &Legend) {
    const WIDTH: i32 = 22;
    for y in 0..height {
        canvas.fill(
            corner + y * IVec2::Y,
            IVec2::new(WIDTH, 1),
            legend.colour(1.0 - y as f32 / (height - 1) as f32),
        );
    }
    for (share, words) in &legend.ticks {
        let at = corner + IVec2::new(WIDTH, ((1.0 - share) * (height - 1) as f32) as i32);
        canvas.fill(at, IVec2::new(5, 1), INK);
        canvas.text(at + 9 * IVec2::X, words, INK);
    }
}

fn mark(canvas: &mut Canvas, at: IVec2, rank: usize) {
    canvas.ring(at, 7.0, 4.0, INK);
    canvas.ring(at, 7.0, 2.0, PAPER);
    canvas.edged_text(at + IVec2::new(12, -9), &rank.to_string(), PAPER, INK);
}
