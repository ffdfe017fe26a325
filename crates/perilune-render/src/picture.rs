//! A picture read back from the GPU: its numbers, its files, and comparing it with another.

use std::{io::Cursor, path::Path};

use glam::UVec2;
use image::{DynamicImage, ImageBuffer, ImageFormat, Luma, Rgb, RgbImage};
use perilune_frames::{StagedFile, inputs};
use tiff::encoder::{TiffEncoder, colortype::Gray32Float};

use crate::{Layer, RenderError, measure::Measured};

/// The shader's ids below this are the sky, the ground and rocks.
pub(crate) const FIRST_PRIM: u32 = 3;
pub(crate) const ROCK: u32 = 2;
/// A pixel whose 16-bit channels all lie within this much of another's counts as the same.
const SAME_WITHIN: u16 = 12 * (u16::MAX / 255);
/// So does a depth within one part in this many.
const DEPTH_PARTS: u16 = 100;

/// One layer of one frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub(crate) layer: Layer,
    pub(crate) size: UVec2,
    /// Row by row from the top: RGBA bytes, the bits of an f32, or an id.
    pub(crate) pixels: Vec<u32>,
}

/// What a pixel of the prim layer shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// Nothing near: space or another body.
    Sky,
    /// The ground.
    Ground,
    /// A synthetic rock.
    Rock,
    /// The [`Object`](crate::Object) with this id.
    Object(u32),
}

impl Subject {
    /// What the shader means by an id.
    #[doc(hidden)]
    pub fn from_id(id: u32) -> Self {
        match id {
            0 => Self::Sky,
            1 => Self::Ground,
            ROCK => Self::Rock,
            _ => Self::Object(id - FIRST_PRIM),
        }
    }

    /// The subject's colour in a saved prim layer. Multiplying by an odd number keeps 16 million ids apart.
    pub fn colour(self) -> [u8; 3] {
        let id: u32 = match self {
            Self::Sky => 0,
            Self::Ground => 1,
            Self::Rock => ROCK,
            Self::Object(id) => id + FIRST_PRIM,
        };
        let [_, red, green, blue] = id.wrapping_mul(0x9e_3779).to_be_bytes();
        [red, green, blue]
    }
}

/// How two pictures differ.
pub struct Comparison {
    /// The share of pixels that differ visibly, 0 to 1.
    pub differing: f64,
    difference: RgbImage,
}

impl Comparison {
    /// Writes a dim copy of the expected picture with the differing pixels in red.
    pub fn save_difference(&self, path: &Path) -> Result<(), RenderError> {
        write(path, |bytes| Ok(self.difference.write_to(bytes, ImageFormat::Png)?))
    }
}

impl Picture {
    /// A picture of a drawing of this layer.
    #[doc(hidden)]
    pub fn of(layer: Layer, Measured { size, numbers, .. }: Measured) -> Self {
        Self { layer, size, pixels: numbers }
    }

    /// Width and height in pixels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The quantity that the picture shows.
    pub fn layer(&self) -> Layer {
        self.layer
    }

    fn bits(&self, x: u32, y: u32) -> Option<u32> {
        (x < self.size.x && y < self.size.y).then(|| self.pixels[(y * self.size.x + x) as usize])
    }

    /// A pixel's sRGB colour, in the colour layer.
    pub fn colour(&self, x: u32, y: u32) -> Option<[u8; 3]> {
        let [red, green, blue, _] = self.bits(x, y).filter(|_| self.layer == Layer::Colour)?.to_ne_bytes();
        Some([red, green, blue])
    }

    /// A pixel's share of the Sun, or its depth in metres, in those layers. The sky is 0 in both.
    pub fn number(&self, x: u32, y: u32) -> Option<f32> {
        self.bits(x, y).filter(|_| matches!(self.layer, Layer::Sun | Layer::Depth)).map(f32::from_bits)
    }

    /// What a pixel shows, in the prim layer.
    pub fn subject(&self, x: u32, y: u32) -> Option<Subject> {
        self.bits(x, y).filter(|_| self.layer == Layer::Prim).map(Subject::from_id)
    }

    /// Everything that the prim layer shows, once each and in order.
    pub fn subjects(&self) -> Vec<Subject> {
        let runs = self.pixels.chunk_by(PartialEq::eq).filter(|_| self.layer == Layer::Prim);
        runs.map(|run| Subject::from_id(run[0]))
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    /// The metres that one step of a depth PNG stands for: the least power of ten, from a
    /// millimetre up, that fits the farthest pixel into 16 bits.
    pub fn depth_step_m(&self) -> f64 {
        let farthest_m = self.pixels.iter().map(|&bits| f32::from_bits(bits)).fold(0.0, f32::max);
        10f64.powi((f64::from(farthest_m) / 65_535.0).log10().ceil().max(-3.0) as i32)
    }

    fn to_image(&self) -> DynamicImage {
        let UVec2 { x: width, y: height } = self.size;
        let number = |x, y| f64::from(self.number(x, y).unwrap_or_default());
        match self.layer {
            Layer::Colour => {
                RgbImage::from_fn(width, height, |x, y| Rgb(self.colour(x, y).unwrap_or_default())).into()
            }
            Layer::Sun => {
                ImageBuffer::from_fn(width, height, |x, y| Luma([(255.0 * number(x, y)).round() as u8]))
                    .into()
            }
            Layer::Depth => {
                let step_m = self.depth_step_m();
                ImageBuffer::from_fn(width, height, |x, y| Luma([(number(x, y) / step_m).round() as u16]))
                    .into()
            }
            Layer::Prim => RgbImage::from_fn(width, height, |x, y| {
                Rgb(self.subject(x, y).map_or([0; 3], Subject::colour))
            })
            .into(),
        }
    }

    /// The format that a file's ending asks for, if `layer` can be saved in it.
    pub fn format_for(layer: Layer, path: &Path) -> Result<ImageFormat, RenderError> {
        let (other, remedy) = match layer {
            Layer::Colour => (ImageFormat::Jpeg, "a colour picture's name must end in .png or .jpg"),
            Layer::Sun | Layer::Depth => {
                (ImageFormat::Tiff, "this layer's name must end in .png, or .tif for floats")
            }
            Layer::Prim => (ImageFormat::Png, "the prim layer's name must end in .png"),
        };
        let format =
            ImageFormat::from_path(path).ok().filter(|&format| format == ImageFormat::Png || format == other);
        format.ok_or_else(|| RenderError::Format { path: path.to_owned(), remedy })
    }

    /// Writes it whole or not at all, in the format that the name's ending asks for.
    pub fn save(&self, path: &Path) -> Result<(), RenderError> {
        let format = Self::format_for(self.layer, path)?;
        write(path, |bytes| {
            match format {
                ImageFormat::Tiff => {
                    let numbers = bytemuck::cast_slice(&self.pixels);
                    TiffEncoder::new(bytes)?.write_image::<Gray32Float>(self.size.x, self.size.y, numbers)?;
                }
                ImageFormat::Jpeg => {
                    self.to_image()
                        .write_with_encoder(image::codecs::jpeg::JpegEncoder::new_with_quality(bytes, 92))?;
                }
                _ => self.to_image().write_to(bytes, format)?,
            }
            Ok(())
        })
    }

    /// Compares the picture with a saved PNG. One of another size differs everywhere.
    pub fn compare(&self, expected: &Path) -> Result<Comparison, RenderError> {
        let unreadable = |error: image::ImageError| RenderError::File {
            action: "read",
            path: expected.to_owned(),
            cause: error.to_string(),
        };
        let saved = inputs::read(expected)
            .map_err(image::ImageError::from)
            .and_then(|bytes| image::load_from_memory(&bytes))
            .map_err(unreadable)?;
        let (mut difference, saved, actual) =
            (saved.to_rgb8(), saved.to_rgb16(), self.to_image().into_rgb16());
        let slack = |value: u16| match self.layer {
            Layer::Depth => (value / DEPTH_PARTS).max(1),
            _ => SAME_WITHIN,
        };
        let same_size = difference.dimensions() == actual.dimensions();
        let mut differing = 0_u32;
        for ((x, y, pixel), wanted) in difference.enumerate_pixels_mut().zip(saved.pixels()) {
            let is_near =
                |other: &Rgb<u16>| wanted.0.into_iter().zip(other.0).all(|(a, b)| a.abs_diff(b) <= slack(a));
            let same = same_size
                && actual.get_pixel_checked(x, y).is_some_and(|found| {
                    is_near(found) || (self.layer == Layer::Sun && is_shadow_nudged(&saved, &actual, x, y))
                });
            *pixel = Rgb(if same { pixel.0.map(|channel| channel / 3) } else { [255, 0, 0] });
            differing += u32::from(!same);
        }
        Ok(Comparison {
            differing: f64::from(differing) / difference.pixels().len().max(1) as f64,
            difference,
        })
    }
}

/// Whether two Sun layers differ at a pixel only as drivers do, which put its centre on slightly different ground.
/// That moves a shadow's edge by a pixel, and makes a shadow or a glint smaller than a pixel come and go.
fn is_shadow_nudged(one: &Image16, other: &Image16, x: u32, y: u32) -> bool {
    let (one_spans, other_spans) = (spans(one, x, y, other[(x, y)][0]), spans(other, x, y, one[(x, y)][0]));
    (one_spans && (other_spans || is_speck(one, x, y))) || (other_spans && is_speck(other, x, y))
}

/// Whether a value lies between the least and the greatest of a pixel and its neighbours, or visibly so.
fn spans(image: &Image16, x: u32, y: u32, value: u16) -> bool {
    around(image, x, y).any(|other| other <= value.saturating_add(SAME_WITHIN))
        && around(image, x, y).any(|other| other.saturating_add(SAME_WITHIN) >= value)
}

/// Whether a pixel is unlike all its neighbours.
fn is_speck(image: &Image16, x: u32, y: u32) -> bool {
    around(image, x, y).filter(|other| other.abs_diff(image[(x, y)][0]) <= SAME_WITHIN).count() == 1
}

/// The greys of a pixel and its neighbours.
fn around(image: &Image16, x: u32, y: u32) -> impl Iterator<Item = u16> {
    (0..9)
        .map(move |index| ((x + index % 3).saturating_sub(1), (y + index / 3).saturating_sub(1)))
        .filter_map(|(x, y)| Some(image.get_pixel_checked(x, y)?[0]))
}

type Image16 = ImageBuffer<Rgb<u16>, Vec<u16>>;

type Failure = Box<dyn std::error::Error>;

fn write(
    path: &Path,
    encode: impl FnOnce(&mut Cursor<Vec<u8>>) -> Result<(), Failure>,
) -> Result<(), RenderError> {
    let mut bytes = Cursor::new(Vec::new());
    let written = encode(&mut bytes).and_then(|()| Ok(StagedFile::write_whole(path, bytes.get_ref())?));
    written.map_err(|cause| RenderError::File {
        action: "write",
        path: path.to_owned(),
        cause: cause.to_string(),
    })
}
