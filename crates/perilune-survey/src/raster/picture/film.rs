//! Where the Sun and the Earth are in view, epoch by epoch, as an animated PNG.

use std::io;

use glam::{IVec2, Vec3};
use rayon::prelude::*;

use super::{
    Backdrop, CORNER, INK, Sheet,
    canvas::{Canvas, cells},
    to_the_minute,
};
use crate::raster::{
    Maps, Site,
    series::{FILM_SIDE, Frames},
};

const FRAMES_PER_SECOND: u16 = 12;
/// Frames drawn at once.
const BATCH: usize = 16;
const NEITHER: Vec3 = Vec3::new(20.0, 18.0, 43.0);
const SUN: Vec3 = Vec3::new(236.0, 150.0, 48.0);
const EARTH: Vec3 = Vec3::new(47.0, 96.0, 178.0);
const BOTH: Vec3 = Vec3::new(255.0, 246.0, 200.0);
const KEY: [(Vec3, &str); 4] =
    [(BOTH, "both"), (SUN, "Sun only"), (EARTH, "Earth only"), (NEITHER, "neither")];

/// A PNG file's bytes. A reader that knows no animation shows the first frame.
pub(in crate::raster) fn film(maps: &Maps, sites: &[Site], frames: &Frames) -> io::Result<Vec<u8>> {
    // The shadows themselves show the relief, and flat colours keep the file small.
    let sheet = Sheet::new(maps, sites, Backdrop::new(&maps.relief, FILM_SIDE, false));
    let (size, count, mut bytes) = (sheet.size().as_uvec2(), frames.epochs.len(), Vec::new());
    let mut encoder = png::Encoder::new(&mut bytes, size.x, size.y);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_animated(count as u32, 0)?;
    encoder.set_frame_delay(1, FRAMES_PER_SECOND)?;
    let mut writer = encoder.write_header()?;
    for first in (0..count).step_by(BATCH) {
        let batch =
            (first..count.min(first + BATCH)).into_par_iter().map(|frame| draw(&sheet, frames, frame));
        batch.collect::<Vec<_>>().iter().try_for_each(|canvas| writer.write_image_data(canvas.bytes()))?;
    }
    writer.finish()?;
    Ok(bytes)
}

fn draw(sheet: &Sheet, frames: &Frames, frame: usize) -> Canvas {
    let mut canvas = sheet.blank();
    for cell in cells(sheet.backdrop.size) {
        let pixel = (cell.as_dvec2() + 0.5) * sheet.backdrop.zoom;
        if let Some([sun, earth]) = frames.shares(frame, pixel.x as usize, pixel.y as usize) {
            canvas.blend(CORNER + cell, NEITHER.lerp(EARTH, earth).lerp(SUN.lerp(BOTH, earth), sun), 1.0);
        }
    }
    let title = format!("The Sun and the Earth in view at {}", to_the_minute(frames.epochs[frame]));
    sheet.annotate(&mut canvas, &title, &sheet.caption(true));
    for ((colour, words), line) in KEY.into_iter().zip(0..) {
        let corner = sheet.key_corner() + 30 * line * IVec2::Y;
        canvas.fill(corner, IVec2::splat(22), INK);
        canvas.fill(corner + 1, IVec2::splat(20), colour);
        canvas.text(corner + IVec2::new(30, 11), words, INK);
    }
    canvas
}
