//! The samples and tags of a TIFF's images, with no meaning given to them.

use std::io::{self, Read, Seek, SeekFrom};

use tiff::{
    ColorType,
    decoder::{ChunkType, Decoder, DecodingResult, Limits, ifd::Value},
    tags::Tag,
};

use crate::{DemProblem, MAX_PIXELS};

/// Values of `PhotometricInterpretation`, and bits of `NewSubfileType`, from TIFF 6.0.
const WHITE_IS_ZERO: u16 = 0;
const BLACK_IS_ZERO: u16 = 1;
const TRANSPARENCY_MASK: u16 = 4;
const IS_OVERVIEW: u32 = 1;
const IS_MASK: u32 = 4;
/// A mask follows its image, or at the latest that image's overviews.
const MOST_IMAGES: usize = 64;

/// An open TIFF, and one of its images.
pub(super) struct TiffFile<R: Read + Seek> {
    decoder: Decoder<Patched<R>>,
    length: u64,
    is_big: bool,
}

/// What follows a TIFF's first image, overviews apart.
#[derive(Default)]
pub(super) struct OtherImages {
    /// The index of the first image's mask.
    pub mask: Option<usize>,
    pub has_pages: bool,
}

/// A reader in which two bytes can be replaced.
struct Patched<R> {
    reader: R,
    position: u64,
    patch: Option<(u64, [u8; 2])>,
}

impl<R: Read> Read for Patched<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        for (at, byte) in self.patch.into_iter().flat_map(|(start, bytes)| (start..).zip(bytes)) {
            if let Some(index) = at.checked_sub(self.position).filter(|&index| index < count as u64) {
                buffer[index as usize] = byte;
            }
        }
        self.position += count as u64;
        Ok(count)
    }
}

impl<R: Seek> Seek for Patched<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = self.reader.seek(to)?;
        Ok(self.position)
    }
}

impl<R: Read + Seek> TiffFile<R> {
    /// Opens a file at its first image.
    pub fn new(mut reader: R) -> Result<Self, DemProblem> {
        let mut magic = [0; 4];
        reader.read_exact(&mut magic).map_err(DemProblem::damaged)?;
        let length = (reader.seek(SeekFrom::End(0)).and_then(|end| reader.rewind().and(Ok(end))))
            .map_err(DemProblem::Unreadable)?;
        let decoder = Decoder::new(Patched { reader, position: 0, patch: None })?;
        Self { decoder, length, is_big: magic.contains(&b'+') }.with_image(0)
    }

    /// Turns to the image of this index.
    pub fn with_image(mut self, index: usize) -> Result<Self, DemProblem> {
        self.decoder.seek_to_image(index)?;
        // The decoder refuses a mask, and inverts the samples of an image whose zero is white. GDAL
        // gives both as they are stored, so the decoder is shown a plain grey image.
        if let [WHITE_IS_ZERO | TRANSPARENCY_MASK] = self.shorts(Tag::PhotometricInterpretation)?[..] {
            let at = self.value_position(Tag::PhotometricInterpretation).map_err(DemProblem::damaged)?;
            let bytes = match self.decoder.byte_order() {
                tiff::tags::ByteOrder::LittleEndian => BLACK_IS_ZERO.to_le_bytes(),
                tiff::tags::ByteOrder::BigEndian => BLACK_IS_ZERO.to_be_bytes(),
            };
            self.decoder.inner().patch = Some((at, bytes));
            self.decoder.seek_to_image(index)?;
        }
        // One strip may hold the whole raster, which is past the decoder's default limits.
        let ((width, height), mut limits) = (self.size()?, Limits::default());
        let samples = self.shorts(Tag::SamplesPerPixel)?.first().map_or(1, |&count| usize::from(count));
        limits.intermediate_buffer_size = usize::MAX;
        limits.decoding_buffer_size = (width.saturating_mul(height).saturating_mul(8 * samples))
            .clamp(limits.decoding_buffer_size, 8 * MAX_PIXELS);
        Ok(Self { decoder: self.decoder.with_limits(limits), ..self })
    }

    /// Where the value of one of this image's tags lies in the file.
    fn value_position(&mut self, tag: Tag) -> io::Result<u64> {
        let (count_bytes, entry_bytes, value_at) = if self.is_big { (8, 20, 12) } else { (2, 12, 8) };
        let mut entry = self.decoder.ifd_pointer().map_or(0, |pointer| pointer.0) + count_bytes;
        loop {
            self.decoder.goto_offset_u64(entry)?;
            if self.decoder.read_short()? == tag.to_u16() {
                return Ok(entry + value_at);
            }
            entry += entry_bytes;
        }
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
                0 => others.has_pages = true,
                _ => {}
            }
            next = directory.next();
        }
        Ok(others)
    }

    /// Columns and rows.
    pub fn size(&mut self) -> Result<(usize, usize), DemProblem> {
        let (width, height) = self.decoder.dimensions()?;
        Ok((width as usize, height as usize))
    }

    /// The number of bands, and the bits in each sample.
    pub fn bands_and_bits(&mut self) -> Result<(usize, u8), DemProblem> {
        match self.decoder.colortype()? {
            ColorType::Gray(bits) => Ok((1, bits)),
            ColorType::Multiband { bit_depth, num_samples } => Ok((num_samples.into(), bit_depth)),
            other => Err(DemProblem::Encoding(format!(
                "it is a picture ({other:?}) in place of heights; name the elevation model that it was drawn from"
            ))),
        }
    }

    /// Calls `update` with each of `values`, which grows to the image's size, and a band's sample there.
    pub fn read_band(
        &mut self,
        band: usize,
        values: &mut Vec<f32>,
        update: impl Fn(&mut f32, f64),
    ) -> Result<(), DemProblem> {
        let ((width, height), (bands, bits)) = (self.size()?, self.bands_and_bits()?);
        let byte_counts = self.chunk_byte_counts()?;
        let planar = self.shorts(Tag::PlanarConfiguration)? == [2];
        let (chunk_width, chunk_height) = self.decoder.chunk_dimensions();
        let (chunk_width, chunk_height) = (chunk_width as usize, chunk_height as usize);
        if chunk_width > width.max(1 << 14) {
            return Err(DemProblem::damaged(format!("its tiles are {chunk_width} pixels wide")));
        }
        if ![1, 8, 16, 32, 64].contains(&bits) {
            return Err(DemProblem::encoding(format!("a sample of {bits} bits")));
        }
        let (across, down) = (width.div_ceil(chunk_width), height.div_ceil(chunk_height));
        let (first_chunk, first_sample, stride) =
            if planar { (band * across * down, 0, 1) } else { (0, band, bands) };
        for index in 0..across * down {
            let (left, top) = (index % across * chunk_width, index / across * chunk_height);
            let (columns, bottom) = (left..width.min(left + chunk_width), height.min(top + chunk_height));
            // GDAL leaves out the chunks of a sparse file that hold only nodata.
            let present = byte_counts.get(first_chunk + index) != Some(&0);
            let chunk = present.then(|| self.decoder.read_chunk((first_chunk + index) as u32)).transpose()?;
            values.resize(values.len().max(bottom * width), f32::NAN);
            let rows =
                values[top * width..bottom * width].chunks_mut(width).map(|row| &mut row[columns.clone()]);
            match chunk {
                Some(DecodingResult::U8(packed)) if bits == 1 => {
                    let chunk = DecodingResult::U8(unpack_bits(&packed, columns.len() * stride));
                    copy_chunk(&chunk, rows, (first_sample, stride), &update);
                }
                Some(chunk) => copy_chunk(&chunk, rows, (first_sample, stride), &update),
                None => rows.for_each(|row| row.fill(f32::NAN)),
            }
        }
        Ok(())
    }

    /// Makes NaN each of a raster's `values` at which a band of this image is zero.
    pub fn mask(
        &mut self,
        band: usize,
        values: &mut Vec<f32>,
        size: (usize, usize),
    ) -> Result<(), DemProblem> {
        let (width, height) = self.size()?;
        if (width, height) != size {
            return Err(DemProblem::damaged(format!("its mask has another size, {width} x {height}")));
        }
        self.read_band(band, values, |value, mask| {
            if mask == 0.0 || mask.is_nan() {
                *value = f32::NAN;
            }
        })
    }

    /// Each strip's or tile's size, once they are known to lie within the file.
    fn chunk_byte_counts(&mut self) -> Result<Vec<u64>, DemProblem> {
        let (offsets, counts) = match self.decoder.get_chunk_type() {
            ChunkType::Strip => (Tag::StripOffsets, Tag::StripByteCounts),
            ChunkType::Tile => (Tag::TileOffsets, Tag::TileByteCounts),
        };
        let (offsets, counts) =
            (self.decoder.get_tag_u64_vec(offsets)?, self.decoder.get_tag_u64_vec(counts)?);
        let ends = offsets.iter().zip(&counts).map(|(offset, count)| offset.saturating_add(*count));
        let (found, needed) = (self.length, ends.max().unwrap_or(0));
        if needed > found { Err(DemProblem::Truncated { found, needed }) } else { Ok(counts) }
    }

    /// A tag's whole numbers; none if it is absent.
    pub fn shorts(&mut self, tag: Tag) -> Result<Vec<u16>, DemProblem> {
        Ok(self.decoder.find_tag_unsigned_vec(tag)?.unwrap_or_default())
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

/// A byte for each bit. Each row begins on a whole byte, with the highest bit first.
fn unpack_bits(packed: &[u8], row_samples: usize) -> Vec<u8> {
    let rows = packed.chunks_exact(row_samples.div_ceil(8));
    rows.flat_map(|row| (0..row_samples).map(move |bit| (row[bit / 8] >> (7 - bit % 8)) & 1)).collect()
}

fn copy_chunk<'a>(
    chunk: &DecodingResult,
    rows: impl Iterator<Item = &'a mut [f32]>,
    (first, stride): (usize, usize),
    update: impl Fn(&mut f32, f64),
) {
    macro_rules! copy {
        ($samples:expr, $to_f64:expr) => {{
            let mut rest = $samples.get(first..).unwrap_or_default();
            for row in rows {
                let convert = |(value, &stored): (&mut f32, _)| update(value, $to_f64(stored));
                match stride {
                    1 => row.iter_mut().zip(rest).for_each(convert),
                    _ => row.iter_mut().zip(rest.iter().step_by(stride)).for_each(convert),
                }
                rest = rest.get(row.len() * stride..).unwrap_or_default();
            }
        }};
    }
    match chunk {
        DecodingResult::U8(samples) => copy!(samples, f64::from),
        DecodingResult::I8(samples) => copy!(samples, f64::from),
        DecodingResult::U16(samples) => copy!(samples, f64::from),
        DecodingResult::I16(samples) => copy!(samples, f64::from),
        DecodingResult::U32(samples) => copy!(samples, f64::from),
        DecodingResult::I32(samples) => copy!(samples, f64::from),
        DecodingResult::U64(samples) => copy!(samples, |stored: u64| stored as f64),
        DecodingResult::I64(samples) => copy!(samples, |stored: i64| stored as f64),
        DecodingResult::F16(samples) => copy!(samples, f64::from),
        DecodingResult::F32(samples) => copy!(samples, f64::from),
        DecodingResult::F64(samples) => copy!(samples, f64::from),
    }
}
