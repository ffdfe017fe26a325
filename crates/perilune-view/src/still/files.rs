//! A still's pixels, and its files.

use std::{error::Error, io::Cursor, path::Path};

use glam::UVec2;
use image::{ExtendedColorType, ImageBuffer, ImageFormat, Luma};
use perilune_frames::{Code, Diagnostic, StagedFile};
use perilune_render::{Layer, Picture};
use tiff::encoder::{TiffEncoder, colortype};

use super::{Caption, Channel, Instance};

/// One layer of one moment, with what is needed to use it as a measurement.
pub struct Still {
    pub(super) channel: Channel,
    pub(super) size: UVec2,
    pub(super) pixels: Pixels,
    pub(super) caption: Caption,
    pub(super) instances: Vec<Instance>,
}

pub(super) enum Pixels {
    Picture(Picture),
    Values(Values),
}

/// The pixels of a [`Still`], row by row from the top.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Values {
    /// sRGB in the colour layer, and the legend's colours in the prim, class and instance layers.
    Colours(Vec<[u8; 3]>),
    /// The Sun's share, metres of depth, or radiance.
    Numbers(Vec<f32>),
    /// Normals, which are 0 for the sky.
    Vectors(Vec<[f32; 3]>),
    /// A detector's counts.
    Counts(Vec<u16>),
}

impl Still {
    /// The quantity that it shows.
    pub fn channel(&self) -> Channel {
        self.channel
    }

    /// Its width and height in pixels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The camera, the epoch and the legend.
    pub fn caption(&self) -> &Caption {
        &self.caption
    }

    /// What an instance layer shows, with each thing's box and mask. Other layers have none.
    pub fn instances(&self) -> &[Instance] {
        &self.instances
    }

    /// A copy of its pixels.
    pub fn values(&self) -> Values {
        let picture = match &self.pixels {
            Pixels::Picture(picture) => picture,
            Pixels::Values(values) => return values.clone(),
        };
        let places = (0..self.size.y).flat_map(|y| (0..self.size.x).map(move |x| (x, y)));
        match picture.layer() {
            Layer::Colour => Values::Colours(places.filter_map(|(x, y)| picture.colour(x, y)).collect()),
            Layer::Prim => {
                Values::Colours(places.filter_map(|(x, y)| Some(picture.subject(x, y)?.colour())).collect())
            }
            Layer::Sun | Layer::Depth => {
                Values::Numbers(places.filter_map(|(x, y)| picture.number(x, y)).collect())
            }
        }
    }

    /// Its pixels as its PNG shows them, unless they need more than 8 bits, as depth, radiance and counts do.
    pub fn colours(&self) -> Option<Vec<[u8; 3]>> {
        let byte = |share: f32| (255.0 * share).round() as u8;
        match self.values() {
            Values::Colours(colours) => Some(colours),
            Values::Numbers(shares) if self.channel == Channel::Sun => {
                Some(shares.into_iter().map(|it| [byte(it); 3]).collect())
            }
            Values::Vectors(normals) => {
                let colour = |normal: [f32; 3]| {
                    if normal == [0.0; 3] { [0; 3] } else { normal.map(|it| byte(0.5 + 0.5 * it)) }
                };
                Some(normals.into_iter().map(colour).collect())
            }
            _ => None,
        }
    }

    /// Writes it whole or not at all, in the format that the name's ending asks for. Its caption goes beside it,
    /// under the same name plus `.json`, if `captioned` or if it cannot be read without one.
    pub fn save(&self, path: &Path, captioned: bool) -> Result<(), Diagnostic> {
        match &self.pixels {
            Pixels::Picture(picture) => picture.save(path)?,
            Pixels::Values(values) => {
                let format = self.channel.format_for(path)?;
                write(path, || self.encode(values, format))?;
            }
        }
        if captioned || self.caption.is_essential() { write_caption(&self.caption, path) } else { Ok(()) }
    }

    fn encode(&self, values: &Values, format: ImageFormat) -> Result<Vec<u8>, Box<dyn Error>> {
        let (mut bytes, UVec2 { x: width, y: height }) = (Cursor::new(Vec::new()), self.size);
        match (values, format) {
            (Values::Numbers(numbers), _) => {
                TiffEncoder::new(&mut bytes)?.write_image::<colortype::Gray32Float>(width, height, numbers)?
            }
            (Values::Vectors(vectors), ImageFormat::Tiff) => {
                TiffEncoder::new(&mut bytes)?.write_image::<colortype::RGB32Float>(
                    width,
                    height,
                    vectors.as_flattened(),
                )?;
            }
            (Values::Counts(counts), _) => {
                ImageBuffer::from_fn(width, height, |x, y| Luma([counts[(y * width + x) as usize]]))
                    .write_to(&mut bytes, format)?;
            }
            _ => {
                let colours = self.colours().unwrap_or_default();
                image::write_buffer_with_format(
                    &mut bytes,
                    colours.as_flattened(),
                    width,
                    height,
                    ExtendedColorType::Rgb8,
                    format,
                )?;
            }
        }
        Ok(bytes.into_inner())
    }
}

/// Writes the caption of the picture at `path`.
pub(super) fn write_caption(caption: &Caption, path: &Path) -> Result<(), Diagnostic> {
    write(&path.with_added_extension("json"), || Ok((serde_json::to_string_pretty(caption)? + "\n").into()))
}

fn write(path: &Path, encode: impl FnOnce() -> Result<Vec<u8>, Box<dyn Error>>) -> Result<(), Diagnostic> {
    let written = encode().and_then(|bytes| Ok(StagedFile::write_whole(path, bytes)?));
    written.map_err(|error| {
        Diagnostic::new(Code::Unwritable, format!("cannot write {}: {error}", path.display()))
    })
}
