//! From the bytes of one tile or strip of a TIFF to its samples.
//!
//! The `tiff` crate's decoder owns its file, so threads cannot share it. It also has no LERC, and stops
//! short of a Deflate stream's checksum. It is still what unpacks the rarer compressions.

use std::io::{self, Read};

use lerc::SampleData;
use tiff::{TiffResult, decoder::Decoder, encoder::TiffEncoder, tags::Tag};

/// Values of `Compression`, from TIFF 6.0 and libtiff.
pub(super) mod compression {
    pub const NONE: u16 = 1;
    pub const FAX: u16 = 4;
    pub const LZW: u16 = 5;
    pub const JPEG: u16 = 7;
    pub const DEFLATE: u16 = 8;
    pub const PACKBITS: u16 = 32773;
    pub const OLD_DEFLATE: u16 = 32946;
    pub const LERC: u16 = 34887;
    pub const ZSTD: u16 = 50000;
    pub const ALL: [u16; 9] = [NONE, FAX, LZW, JPEG, DEFLATE, PACKBITS, OLD_DEFLATE, LERC, ZSTD];
}

/// Values of `Predictor`, from TIFF 6.0 and Adobe's Technical Note 3.
const DIFFERENCES: u16 = 2;
const FLOATING_POINT: u16 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Unsigned,
    Signed,
    Float,
}

/// How an image's tiles or strips are stored.
#[derive(Clone, Debug)]
pub(super) struct Coding {
    pub compression: u16,
    pub predictor: u16,
    pub kind: Kind,
    pub bits: usize,
    /// The samples of one pixel that lie together.
    pub interleaved: usize,
    pub is_big_endian: bool,
    /// What LERC's output was compressed with in its turn: 0 for nothing, 1 for Deflate and 2 for ZSTD.
    pub lerc_wrapper: u32,
    pub jpeg_tables: Vec<u8>,
}

/// One band's samples in a tile or a strip, as little-endian words.
pub(super) struct Samples {
    bytes: Vec<u8>,
    kind: Kind,
    word_bytes: usize,
    width: usize,
    first: usize,
    stride: usize,
}

impl Coding {
    /// Whether any run of pixels can be read without the rest of its strip.
    pub fn is_plain(&self) -> bool {
        self.compression == compression::NONE && self.predictor < DIFFERENCES && self.bits >= 8
    }

    pub fn row_bytes(&self, width: usize) -> usize {
        (width * self.interleaved * self.bits).div_ceil(8)
    }

    /// Decodes the first `rows` of a chunk of this `size`, or says why it cannot.
    pub fn decode(
        &self,
        stored: Vec<u8>,
        size: [usize; 2],
        rows: usize,
        band: usize,
    ) -> Result<Samples, String> {
        let ([width, height], row_bytes) = (size, self.row_bytes(size[0]));
        let most = row_bytes.saturating_mul(height);
        let unpacked = match self.compression {
            compression::NONE => Ok(stored),
            compression::DEFLATE | compression::OLD_DEFLATE => inflate(&stored, most),
            compression::ZSTD => unzstd(&stored, most),
            compression::LERC => return self.lerc(stored, size, rows, band),
            _ => self.unpack_by_library(&stored, [width, rows]).map_err(io::Error::other),
        };
        let mut bytes = unpacked.map_err(|error| error.to_string())?;
        if bytes.len() / row_bytes < rows {
            return Err(format!("it holds {} of its {rows} rows", bytes.len() / row_bytes));
        }
        bytes.truncate(rows * row_bytes);
        match self.bits {
            1 => bytes = unpack_bits(&bytes, width * self.interleaved),
            8 => self.restore::<1>(&mut bytes, row_bytes),
            16 => self.restore::<2>(&mut bytes, row_bytes),
            32 => self.restore::<4>(&mut bytes, row_bytes),
            _ => self.restore::<8>(&mut bytes, row_bytes),
        }
        let (kind, word_bytes) = (self.kind, self.bits.div_ceil(8));
        Ok(Samples { bytes, kind, word_bytes, width, first: band, stride: self.interleaved })
    }

    /// Undoes the byte order and the predictor.
    fn restore<const N: usize>(&self, bytes: &mut [u8], row_bytes: usize) {
        let mut planes = Vec::new();
        for row in bytes.chunks_exact_mut(row_bytes) {
            if self.predictor == FLOATING_POINT {
                // The row holds the highest byte of every sample, then the next, and so on.
                accumulate::<1>(row, self.interleaved);
                row.clone_into(&mut planes);
                let count = row_bytes / N;
                let planes: [&[u8]; N] =
                    std::array::from_fn(|byte| &planes[(N - 1 - byte) * count..][..count]);
                for (index, word) in row.as_chunks_mut::<N>().0[..count].iter_mut().enumerate() {
                    *word = std::array::from_fn(|byte| planes[byte][index]);
                }
                continue;
            }
            if self.is_big_endian {
                row.as_chunks_mut::<N>().0.iter_mut().for_each(|word| word.reverse());
            }
            if self.predictor == DIFFERENCES {
                accumulate::<N>(row, self.interleaved);
            }
        }
    }

    /// Shows the chunk to the `tiff` crate as a file of its own, in this processor's byte order and with no
    /// predictor, so that it only decompresses.
    fn unpack_by_library(&self, stored: &[u8], [width, rows]: [usize; 2]) -> TiffResult<Vec<u8>> {
        let mut file = io::Cursor::new(Vec::new());
        let mut encoder = TiffEncoder::new(&mut file)?;
        let mut tags = encoder.image_directory()?;
        let offset = tags.write_data(stored)? as usize;
        for (tag, value) in [
            (Tag::ImageWidth, width),
            (Tag::ImageLength, rows),
            (Tag::StripOffsets, offset),
            (Tag::StripByteCounts, stored.len()),
        ] {
            tags.write_tag(tag, u32::try_from(value)?)?;
        }
        for (tag, value) in [
            (Tag::BitsPerSample, self.bits),
            (Tag::SamplesPerPixel, self.interleaved),
            (Tag::Compression, self.compression.into()),
            (Tag::PhotometricInterpretation, 1),
        ] {
            tags.write_tag(tag, u16::try_from(value)?)?;
        }
        if !self.jpeg_tables.is_empty() {
            tags.write_tag(Tag::JPEGTables, &self.jpeg_tables[..])?;
        }
        tags.finish()?;
        file.set_position(0);
        let mut bytes = vec![0; self.row_bytes(width) * rows];
        Decoder::new(file)?
            .with_limits(tiff::decoder::Limits::unlimited())
            .read_chunk_bytes(0, &mut bytes)?;
        Ok(bytes)
    }

    /// LERC as libtiff stores it. A pixel that its mask leaves out is NaN.
    fn lerc(&self, stored: Vec<u8>, size: [usize; 2], rows: usize, band: usize) -> Result<Samples, String> {
        let ([width, height], most) = (size, self.row_bytes(size[0]).saturating_mul(2 * size[1]));
        let blob = match self.lerc_wrapper {
            1 => inflate(&stored, most.saturating_add(1 << 12)),
            2 => unzstd(&stored, most.saturating_add(1 << 12)),
            _ => Ok(stored),
        };
        let blob = blob.map_err(|error| error.to_string())?;
        let info = lerc::decode_info(&blob).map_err(|error| error.to_string())?;
        let fits = |[columns, lines, depth]: [u32; 3]| {
            columns as usize == width
                && (rows..=height).contains(&(lines as usize))
                && depth as usize <= self.interleaved
        };
        if !fits([info.width, info.height, info.depth]) {
            return Err(format!("its LERC header says {} x {} pixels", info.width, info.height));
        }
        let image = lerc::decode(&blob).map_err(|error| error.to_string())?;
        let (area, depth) = (width * image.height as usize, image.depth as usize);
        let (first, mask) = if image.bands > 1 { (band * area, band) } else { (band, 0) };
        let mask = image.valid_masks.get(mask).or(image.valid_masks.first());
        let is_alpha = image.bands <= 1 && band >= depth;
        macro_rules! words {
            ($($variant:ident),*) => {
                match &image.data {
                    $(SampleData::$variant(data) => (0..width * rows).map(|pixel| {
                        match data.get(first + pixel * depth) {
                            _ if mask.is_some_and(|mask| !mask.is_valid(pixel)) => f64::NAN,
                            _ if is_alpha => 255.0,
                            sample => sample.map_or(f64::NAN, |sample| f64::from(*sample)),
                        }
                        .to_le_bytes()
                    }).collect::<Vec<_>>(),)*
                }
            };
        }
        let bytes = words!(I8, U8, I16, U16, I32, U32, F32, F64).into_flattened();
        Ok(Samples { bytes, kind: Kind::Float, word_bytes: 8, width, first: 0, stride: 1 })
    }
}

impl Samples {
    /// Calls `update` with each of `values`, and the sample that lies as far along a row from `column`.
    pub fn update(&self, [column, row]: [usize; 2], values: &mut [f32], update: impl Fn(&mut f32, f64)) {
        let start = ((row * self.width + column) * self.stride + self.first) * self.word_bytes;
        macro_rules! each {
            ($bytes:literal, $to_f64:expr) => {{
                let words = self.bytes[start..].as_chunks::<$bytes>().0;
                let convert = |(value, word): (&mut f32, &[u8; $bytes])| update(value, $to_f64(*word));
                match self.stride {
                    1 => values.iter_mut().zip(words).for_each(convert),
                    stride => values.iter_mut().zip(words.iter().step_by(stride)).for_each(convert),
                }
            }};
        }
        match (self.kind, self.word_bytes) {
            (Kind::Signed, 1) => each!(1, |word| f64::from(i8::from_le_bytes(word))),
            (_, 1) => each!(1, |word| f64::from(u8::from_le_bytes(word))),
            (Kind::Unsigned, 2) => each!(2, |word| f64::from(u16::from_le_bytes(word))),
            (Kind::Signed, 2) => each!(2, |word| f64::from(i16::from_le_bytes(word))),
            (Kind::Float, 2) => each!(2, |word| half_precision(u16::from_le_bytes(word))),
            (Kind::Unsigned, 4) => each!(4, |word| f64::from(u32::from_le_bytes(word))),
            (Kind::Signed, 4) => each!(4, |word| f64::from(i32::from_le_bytes(word))),
            (Kind::Float, 4) => each!(4, |word| f64::from(f32::from_le_bytes(word))),
            (Kind::Unsigned, _) => each!(8, |word| u64::from_le_bytes(word) as f64),
            (Kind::Signed, _) => each!(8, |word| i64::from_le_bytes(word) as f64),
            (Kind::Float, _) => each!(8, f64::from_le_bytes),
        }
    }
}

fn inflate(stored: &[u8], most: usize) -> io::Result<Vec<u8>> {
    read_all(flate2::bufread::ZlibDecoder::new(stored), most)
}

fn unzstd(stored: &[u8], most: usize) -> io::Result<Vec<u8>> {
    read_all(zstd::Decoder::with_buffer(stored)?.single_frame(), most)
}

/// Asking for one byte more than there should be makes the decoder reach its checksum.
fn read_all(decoder: impl Read, most: usize) -> io::Result<Vec<u8>> {
    // A header may lie about a chunk's size, so no more than this is set aside on its word.
    const TRUSTED_BYTES: usize = 1 << 24;
    let mut bytes = Vec::with_capacity(most.min(TRUSTED_BYTES) + 1);
    decoder.take((most as u64).saturating_add(1)).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Replaces each little-endian word by the sum of it and of those a multiple of `stride` words before.
fn accumulate<const N: usize>(row: &mut [u8], stride: usize) {
    let add = |sum: u64, word: &mut [u8; N]| {
        let mut wide = [0; 8];
        wide[..N].copy_from_slice(word);
        let sum = sum.wrapping_add(u64::from_le_bytes(wide));
        word.copy_from_slice(&sum.to_le_bytes()[..N]);
        sum
    };
    let words = row.as_chunks_mut::<N>().0;
    match stride {
        1 => _ = words.iter_mut().fold(0, add),
        _ => (0..stride).for_each(|lane| _ = words[lane..].iter_mut().step_by(stride).fold(0, add)),
    }
}

/// A byte for each bit. Each row begins on a whole byte, with the highest bit first.
fn unpack_bits(packed: &[u8], row_samples: usize) -> Vec<u8> {
    let rows = packed.chunks_exact(row_samples.div_ceil(8));
    rows.flat_map(|row| (0..row_samples).map(move |bit| (row[bit / 8] >> (7 - bit % 8)) & 1)).collect()
}

/// IEEE 754's binary16. An infinity is no height, so it is NaN too.
fn half_precision(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from((bits >> 10) & 31), f64::from(bits & 1023));
    let size = match exponent {
        0 => fraction * 2.0_f64.powi(-24),
        31 => f64::NAN,
        _ => (1024.0 + fraction) * 2.0_f64.powi(exponent - 25),
    };
    if bits >> 15 == 1 { -size } else { size }
}

#[cfg(test)]
mod tests {
    /// The examples are those of IEEE 754's table of binary16.
    #[test]
    fn half_precision_is_read() {
        let read = [0x3c00, 0xc000, 0x7bff, 0x0001].map(super::half_precision);
        assert_eq!(read, [1.0, -2.0, 65504.0, 1.0 / 16_777_216.0]);
    }
}
