//! A line of text, burnt into a picture's corner.

use ab_glyph::{Font, FontRef, ScaleFont, point};
use glam::UVec2;

/// The text's height as a share of the picture's, and the least that can be read.
const HEIGHT: (f32, f32) = (0.036, 11.0);

/// Writes `text` in white on a darkened strip at the bottom left of rows of sRGB pixels.
pub fn burn_in(pixels: &mut [[u8; 3]], size: UVec2, text: &str) {
    // Its digits are of one width, so a running clock stands still.
    let Ok(font) = FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR) else { return };
    let font = font.as_scaled((HEIGHT.0 * size.y as f32).max(HEIGHT.1));
    let (advance, margin) = (font.h_advance(font.glyph_id('0')).round(), (0.5 * font.height()).round());
    let (top, right) =
        (size.y as f32 - font.height() - 2.0 * margin, 2.0 * margin + advance * text.chars().count() as f32);
    let mut blend = |x: u32, y: u32, toward: f32, cover: f32| {
        if let Some(pixel) = pixels.get_mut((y * size.x + x) as usize).filter(|_| x < size.x) {
            *pixel =
                pixel.map(|old| (f32::from(old) + (toward - f32::from(old)) * cover.min(1.0)).round() as u8);
        }
    };
    ((top + 0.5 * margin) as u32..size.y).for_each(|y| (0..right as u32).for_each(|x| blend(x, y, 0.0, 0.5)));
    for (place, letter) in text.chars().enumerate() {
        let mut glyph = font.scaled_glyph(letter);
        glyph.position = point(
            margin + advance * place as f32,
            (top + margin + font.ascent()).round().max(font.ascent().ceil()),
        );
        if let Some(outline) = font.outline_glyph(glyph) {
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, cover| blend(corner.x as u32 + x, corner.y as u32 + y, 255.0, cover));
        }
    }
}
