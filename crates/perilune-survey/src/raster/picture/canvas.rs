//! Rectangles, lines, rings and lettering on an image.

use std::{io, sync::LazyLock};

use ab_glyph::{Font, FontRef, ScaleFont, point};
use glam::{IVec2, Vec2, Vec3};
use image::{ImageFormat, Rgb, RgbImage};

static FONT: LazyLock<FontRef<'static>> = LazyLock::new(|| {
    FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT).expect("the built-in font is valid")
});
/// From the font's descent to its ascent.
const TEXT_HEIGHT_PX: f32 = 19.0;
/// The baseline lies this far below the middle of a capital.
const BASELINE_PX: f32 = 6.0;
/// The font is light: its strokes are about a pixel wide, and look grey unless they are darkened.
const INK_GAIN: f32 = 1.35;

/// Colours run from 0 to 255.
pub(super) struct Canvas(RgbImage);

impl Canvas {
    pub fn new(size: IVec2, colour: Vec3) -> Self {
        Self(RgbImage::from_pixel(
            size.x as u32,
            size.y as u32,
            Rgb(colour.to_array().map(|part| part as u8)),
        ))
    }

    /// Whether white would show on this pixel better than black.
    pub fn is_dark(&self, at: IVec2) -> bool {
        let luma = |pixel: &Rgb<u8>| Vec3::from(pixel.0.map(f32::from)).dot(Vec3::new(0.299, 0.587, 0.114));
        self.0.get_pixel_checked(at.x as u32, at.y as u32).is_some_and(|pixel| luma(pixel) < 128.0)
    }

    pub fn blend(&mut self, at: IVec2, colour: Vec3, cover: f32) {
        if let Some(pixel) = self.0.get_pixel_mut_checked(at.x as u32, at.y as u32) {
            pixel.0 = Vec3::from(pixel.0.map(f32::from))
                .lerp(colour, cover)
                .to_array()
                .map(|part| (part + 0.5) as u8);
        }
    }

    pub fn fill(&mut self, corner: IVec2, size: IVec2, colour: Vec3) {
        cells(size).for_each(|cell| self.blend(corner + cell, colour, 1.0));
    }

    /// The two ends, which must differ, are counted from `origin`.
    pub fn line(&mut self, origin: IVec2, [from, to]: [Vec2; 2], thickness: f32, colour: Vec3) {
        let along = to - from;
        let [low, high] =
            [from.min(to) - thickness - 1.0, from.max(to) + thickness + 2.0].map(|at| at.as_ivec2());
        for offset in cells(high - low + 1).map(|cell| cell + low) {
            let point = offset.as_vec2() - from;
            let nearest = along * (point.dot(along) / along.length_squared()).clamp(0.0, 1.0);
            let cover = thickness / 2.0 + 0.5 - point.distance(nearest);
            self.blend(origin + offset, colour, cover.clamp(0.0, 1.0));
        }
    }

    pub fn ring(&mut self, centre: IVec2, radius: f32, thickness: f32, colour: Vec3) {
        let reach = (radius + thickness) as i32 + 1;
        for offset in cells(IVec2::splat(2 * reach + 1)).map(|cell| cell - reach) {
            let cover = thickness / 2.0 + 0.5 - (offset.as_vec2().length() - radius).abs();
            self.blend(centre + offset, colour, cover.clamp(0.0, 1.0));
        }
    }

    /// How many pixels `text` takes, kerning apart.
    pub fn text_width(text: &str) -> i32 {
        let font = FONT.as_scaled(TEXT_HEIGHT_PX);
        text.chars().map(|letter| font.h_advance(font.glyph_id(letter))).sum::<f32>().ceil() as i32
    }

    /// Writes from a point at the left of the text, level with its middle.
    pub fn text(&mut self, at: IVec2, text: &str, colour: Vec3) {
        let (font, mut pen_px, mut before) = (FONT.as_scaled(TEXT_HEIGHT_PX), 0.0, None);
        for mut glyph in text.chars().map(|letter| font.scaled_glyph(letter)) {
            pen_px += before.replace(glyph.id).map_or(0.0, |before| font.kern(before, glyph.id));
            glyph.position = point(pen_px, BASELINE_PX);
            pen_px += font.h_advance(glyph.id);
            let Some(outline) = font.outline_glyph(glyph) else { continue };
            let corner = at + IVec2::new(outline.px_bounds().min.x as i32, outline.px_bounds().min.y as i32);
            outline.draw(|x, y, cover| {
                self.blend(corner + IVec2::new(x as i32, y as i32), colour, (INK_GAIN * cover).min(1.0));
            });
        }
    }

    /// Writes as `text` does, with an edge that sets the letters off from any ground.
    pub fn edged_text(&mut self, at: IVec2, text: &str, colour: Vec3, edge: Vec3) {
        cells(IVec2::splat(3)).for_each(|offset| self.text(at + offset - 1, text, edge));
        self.text(at, text, colour);
    }

    /// Red, green and blue, by rows.
    pub fn bytes(&self) -> &[u8] {
        self.0.as_raw()
    }

    pub fn png(self) -> io::Result<Vec<u8>> {
        let mut bytes = io::Cursor::new(Vec::new());
        self.0.write_to(&mut bytes, ImageFormat::Png).map_err(io::Error::other)?;
        Ok(bytes.into_inner())
    }
}

/// Every point of a rectangle, by rows.
pub(super) fn cells(size: IVec2) -> impl Iterator<Item = IVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| IVec2::new(x, y)))
}
