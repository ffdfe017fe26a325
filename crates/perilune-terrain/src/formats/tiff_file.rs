//! The tags of a TIFF's images, with no meaning given to them.

use std::{io::BufReader, sync::Arc};

use tiff::{
    decoder::{ChunkType, Decoder, ifd::Value},
    tags::{ByteOrder, Tag},
};

use super::{
    ByteSource,
    bytes::Cursor,
    codec::{Coding, Kind, compression},
    tiff_image::TiffImage,
};
use crate::DemProblem;

/// Values of `PhotometricInterpretation`, and bits of `NewSubfileType`, from TIFF 6.0. Like GDAL, we take the
/// samples of an image whose zero is white as they are stored.
const WHITE_IS_ZERO: u16 = 0;
const BLACK_IS_ZERO: u16 = 1;
const TRANSPARENCY_MASK: u16 = 4;
const IS_OVERVIEW: u32 = 1;
const IS_MASK: u32 = 4;
/// libtiff's tag for LERC's version and its further compression.
const LERC_PARAMETERS: Tag = Tag::Unknown(50674);
/// A mask follows its image, or at the latest that image's overviews.
const MOST_IMAGES: usize = 64;

/// An open TIFF, and one of its images.
pub(super) struct TiffFile {
    decoder: Decoder<BufReader<Cursor>>,
    bytes: Arc<dyn ByteSource>,
}

/// What follows a TIFF's first image.
#[derive(Default)]
pub(super) struct OtherImages {
    /// The index of the first image's mask,
    pub mask: Option<usize>,
    /// and those of its overviews.
    pub overviews: Vec<usize>,
    pub has_pages: bool,
}

impl TiffFile {
    /// Opens a file at its first image.
    pub fn new(bytes: Arc<dyn ByteSource>) -> Result<Self, DemProblem> {
        Ok(Self {
            decoder: Decoder::new(BufReader::new(Cursor { bytes: bytes.clone(), position: 0 }))?,
            bytes,
        })
    }

    /// Turns to the image of this index.
    pub fn turn_to(&mut self, index: usize) -> Result<&mut Self, DemProblem> {
        self.decoder.seek_to_image(index)?;
        Ok(self)
    }

    /// Looks through the images after this one.
    pub fn other_images(&mut self) -> Result<OtherImages, DemProblem> {
        let mut others = OtherImages::default();
        let mut next = self.decoder.ifd_pointer();
        for index in 0..MOST_IMAGES {
            let Some(pointer) = next else { break };
            let directory = self.decoder.read_directory(pointer)?;
            let kind = self.decoder.read_directory_tags(&directory).find_tag_unsigned(Tag::NewSubfileType)?;
            match kind.unwrap_or(0_u32) & (IS_OVERVIEW | IS_MASK) {
                _ if index == 0 => {}
                IS_MASK if !others.has_pages => _ = others.mask.get_or_insert(index),
                IS_OVERVIEW if !others.has_pages => others.overviews.push(index),
                0 => others.has_pages = true,
                _ => {}
            }
            next = directory.next();
        }
        Ok(others)
    }

    /// Columns and rows.
    pub fn size(&mut self) -> Result<[usize; 2], DemProblem> {
        let (width, height) = self.decoder.dimensions()?;
        Ok([width as usize, height as usize])
    }

    /// The number of bands, and the bits in each sample.
    pub fn bands_and_bits(&mut self) -> Result<(usize, usize), DemProblem> {
        if let [WHITE_IS_ZERO | BLACK_IS_ZERO | TRANSPARENCY_MASK] =
            self.shorts(Tag::PhotometricInterpretation)?[..]
        {
            return Ok((
                self.short_or(Tag::SamplesPerPixel, 1)?.into(),
                self.short_or(Tag::BitsPerSample, 1)?.into(),
            ));
        }
        Err(DemProblem::Encoding(format!(
            "it is a picture ({:?}) in place of heights; name the elevation model that it was drawn from",
            self.decoder.colortype()?
        )))
    }

    /// All that is needed to read this image's samples. Messages place its tiles by `title`.
    pub fn image(&mut self, title: &str) -> Result<TiffImage, DemProblem> {
        let (size, (bands, bits)) = (self.size()?, self.bands_and_bits()?);
        let is_tiled = self.decoder.get_chunk_type() == ChunkType::Tile;
        let (offsets, counts) = match is_tiled {
            true => (Tag::TileOffsets, Tag::TileByteCounts),
            false => (Tag::StripOffsets, Tag::StripByteCounts),
        };
        let (offsets, counts) =
            (self.decoder.get_tag_u64_vec(offsets)?, self.decoder.get_tag_u64_vec(counts)?);
        let chunks =
            offsets.into_iter().zip(counts).map(|(offset, count)| offset..offset.saturating_add(count));
        let (width, height) = self.decoder.chunk_dimensions();
        let chunk = [width as usize, if is_tiled { height as usize } else { size[1].min(height as usize) }];
        let interleaved = if self.shorts(Tag::PlanarConfiguration)? == [2] { 1 } else { bands };
        let (bytes, coding) = (self.bytes.clone(), self.coding(bits, interleaved)?);
        TiffImage {
            bytes,
            title: title.to_owned(),
            size,
            chunk,
            is_tiled,
            bands,
            coding,
            chunks: chunks.collect(),
        }
        .checked()
    }

    fn coding(&mut self, bits: usize, interleaved: usize) -> Result<Coding, DemProblem> {
        let kind = match (self.short_or(Tag::SampleFormat, 1)?, bits) {
            (1, 1 | 8 | 16 | 32 | 64) => Kind::Unsigned,
            (2, 8 | 16 | 32 | 64) => Kind::Signed,
            (3, 16 | 32 | 64) => Kind::Float,
            (1..=3, _) => return Err(DemProblem::encoding(format!("a sample of {bits} bits"))),
            (other, _) => return Err(DemProblem::encoding(format!("sample format {other}"))),
        };
        let (compression, predictor) =
            (self.short_or(Tag::Compression, 1)?, self.short_or(Tag::Predictor, 1)?);
        if !compression::ALL.contains(&compression) {
            return Err(DemProblem::encoding(format!("its encoding (compression {compression})")));
        }
        if (predictor > 1 && bits == 1) || (predictor > 2 && kind != Kind::Float) {
            return Err(DemProblem::encoding(format!(
                "its encoding (predictor {predictor} on such samples)"
            )));
        }
        let lerc: Vec<u32> = self.decoder.find_tag_unsigned_vec(LERC_PARAMETERS)?.unwrap_or_default();
        let jpeg_tables = self.decoder.find_tag(Tag::JPEGTables)?.map(Value::into_u8_vec).transpose()?;
        Ok(Coding {
            compression,
            predictor,
            kind,
            bits,
            interleaved,
            is_big_endian: self.decoder.byte_order() == ByteOrder::BigEndian,
            lerc_wrapper: lerc.get(1).copied().unwrap_or(0),
            jpeg_tables: jpeg_tables.unwrap_or_default(),
        })
    }

    /// A tag's whole numbers; none if it is absent.
    pub fn shorts(&mut self, tag: Tag) -> Result<Vec<u16>, DemProblem> {
        Ok(self.decoder.find_tag_unsigned_vec(tag)?.unwrap_or_default())
    }

    fn short_or(&mut self, tag: Tag, default: u16) -> Result<u16, DemProblem> {
        Ok(self.shorts(tag)?.first().copied().unwrap_or(default))
    }

    /// A tag's doubles; none if it is absent.
    pub fn numbers(&mut self, tag: Tag) -> Result<Vec<f64>, DemProblem> {
        Ok(self.decoder.find_tag(tag)?.map(Value::into_f64_vec).transpose()?.unwrap_or_default())
    }

    /// A tag's text; empty if it is absent.
    pub fn text(&mut self, tag: Tag) -> Result<String, DemProblem> {
        Ok(self.decoder.find_tag(tag)?.map(Value::into_string).transpose()?.unwrap_or_default())
    }
}
