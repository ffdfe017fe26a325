//! Decoded textures.

use std::sync::{Arc, LazyLock};

use image::RgbaImage;
use perilune_scene::Texture;
use rayon::prelude::*;

/// Every GPU takes this size; larger images are halved until they fit.
const LARGEST_SIDE: u32 = 8192;

/// A material's colour, metallic, roughness, emission, normal and occlusion textures.
pub(crate) type Textures = [Option<(Texture, Arc<Mipmaps>)>; 6];

/// An image and its halvings, largest first.
pub(crate) struct Mipmaps {
    pub levels: Vec<RgbaImage>,
    pub srgb: bool,
}

impl Mipmaps {
    pub fn decode(bytes: &[u8], srgb: bool) -> image::ImageResult<Self> {
        Ok(Self::new(image::load_from_memory(bytes)?.into_rgba8(), srgb))
    }

    pub fn new(image: RgbaImage, srgb: bool) -> Self {
        let smaller =
            |image: &RgbaImage| (image.width().max(image.height()) > 1).then(|| halved(image, srgb));
        let levels = std::iter::successors(Some(image), smaller);
        Self {
            levels: levels.filter(|level| level.width().max(level.height()) <= LARGEST_SIDE).collect(),
            srgb,
        }
    }
}

/// Averages light, not its encoding, with a square standing in for the sRGB curve.
fn halved(image: &RgbaImage, srgb: bool) -> RgbaImage {
    static ROOTS: LazyLock<Vec<u8>> =
        LazyLock::new(|| (0..=255 * 255).map(|square| f64::from(square).sqrt().round() as u8).collect());
    let (width, height) = ((image.width() / 2).max(1), (image.height() / 2).max(1));
    let mut half = RgbaImage::new(width, height);
    half.par_chunks_mut(4 * width as usize).enumerate().for_each(|(y, row)| {
        for (x, pixel) in row.chunks_mut(4).enumerate() {
            let source = |right: u32, down: u32| {
                image
                    .get_pixel(
                        (2 * x as u32 + right).min(image.width() - 1),
                        (2 * y as u32 + down).min(image.height() - 1),
                    )
                    .0
            };
            let four = [source(0, 0), source(1, 0), source(0, 1), source(1, 1)];
            for (channel, value) in pixel.iter_mut().enumerate() {
                let values = four.map(|texel| usize::from(texel[channel]));
                *value = if srgb && channel < 3 {
                    ROOTS[values.iter().map(|value| value * value).sum::<usize>() / 4]
                } else {
                    ((values.iter().sum::<usize>() + 2) / 4) as u8
                };
            }
        }
    });
    half
}
