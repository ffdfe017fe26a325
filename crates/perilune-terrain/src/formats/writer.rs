//! Writes float32 GeoTIFFs on a DEM's grid, a piece at a time and in any order.

use std::{
    io::{self, Seek, SeekFrom, Write},
    path::Path,
};

use perilune_frames::StagedFile;
use tiff::{
    TiffResult,
    encoder::{TiffEncoder, TiffKind, TiffKindBig, TiffKindStandard},
    tags::Tag,
};

use super::gdal_metadata::{self, GDAL_METADATA};
use crate::Grid;

/// Strips are about this large, so that a GIS can read a pixel without reading its band.
const STRIP_BYTES: usize = 1 << 18;

/// An uncompressed float32 GeoTIFF, band after band, with NaN for nodata. It takes its name only
/// on [`commit`](Self::commit).
#[derive(Debug)]
pub struct GeoTiffWriter {
    file: StagedFile,
    width: usize,
    height: usize,
    /// Where the pixels begin.
    start: u64,
    bytes: Vec<u8>,
}

impl GeoTiffWriter {
    /// Starts a file with one band for each description, all in `unit`. Past 4 GB it is a BigTIFF.
    pub fn create(path: &Path, grid: &Grid, descriptions: &[String], unit: &str) -> io::Result<Self> {
        Self::create_with_metadata(path, grid, descriptions, unit, &[])
    }

    /// Starts a file with one band for each description, all in `unit`, and with named items of text that
    /// `gdalinfo` lists as its metadata. Every file also has Perilune's version, as `PERILUNE_VERSION`.
    pub fn create_with_metadata(
        path: &Path,
        grid: &Grid,
        descriptions: &[String],
        unit: &str,
        items: &[(&str, &str)],
    ) -> io::Result<Self> {
        let items = [&[("PERILUNE_VERSION", env!("CARGO_PKG_VERSION"))], items].concat();
        let metadata = gdal_metadata::write(&items, descriptions, unit);
        let header = |start| {
            let is_big = (grid.width() * grid.height() * descriptions.len()) as u64 > 1_000_000_000;
            let write = if is_big { header::<TiffKindBig> } else { header::<TiffKindStandard> };
            write(grid, descriptions.len(), &metadata, start).map_err(io::Error::other)
        };
        // The header's length does not depend on where it says that the pixels are.
        let start = (header(0)?.len() as u64).next_multiple_of(4096);
        let mut file = StagedFile::create(path)?;
        file.write_all(&header(start)?)?;
        Ok(Self { file, width: grid.width(), height: grid.height(), start, bytes: Vec::new() })
    }

    /// Writes a block of rows, `width` values each, whose first pixel is at (`column`, `row`).
    pub fn write(
        &mut self,
        band: usize,
        (column, row): (usize, usize),
        width: usize,
        values: &[f32],
    ) -> io::Result<()> {
        let rows_at_once = if width == self.width { STRIP_BYTES.div_ceil(4 * width) } else { 1 };
        for (index, run) in values.chunks(width * rows_at_once).enumerate() {
            let pixel = ((band * self.height + row + index * rows_at_once) * self.width + column) as u64;
            self.bytes.resize(4 * run.len(), 0);
            for (bytes, value) in self.bytes.as_chunks_mut().0.iter_mut().zip(run) {
                *bytes = value.to_ne_bytes();
            }
            self.file.seek(SeekFrom::Start(self.start + 4 * pixel))?;
            self.file.write_all(&self.bytes)?;
        }
        self.file.flush()
    }

    /// Does all of [`commit`](Self::commit) that is likely to fail, so that a set of files can fail as one.
    #[doc(hidden)]
    pub fn prepare(&mut self) -> io::Result<()> {
        self.file.prepare()
    }

    /// Gives the file its name. Every pixel of every band must have been written.
    pub fn commit(self) -> io::Result<()> {
        self.file.commit()
    }
}

fn header<K: TiffKind>(grid: &Grid, bands: usize, metadata: &str, start: u64) -> TiffResult<Vec<u8>> {
    let (width, height) = (grid.width(), grid.height());
    let rows_per_strip = STRIP_BYTES.div_ceil(4 * width).min(height);
    let (mut offsets, mut counts, mut offset) = (Vec::new(), Vec::new(), start);
    for row in (0..bands).flat_map(|_| (0..height).step_by(rows_per_strip)) {
        let count = (4 * width * rows_per_strip.min(height - row)) as u64;
        offsets.push(K::convert_offset(offset)?);
        counts.push(K::convert_offset(count)?);
        offset += count;
    }
    let mut bytes = io::Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::<_, K>::new_generic(&mut bytes)?;
    let mut tags = encoder.image_directory()?;
    for (tag, value) in
        [(Tag::ImageWidth, width), (Tag::ImageLength, height), (Tag::RowsPerStrip, rows_per_strip)]
    {
        tags.write_tag(tag, u32::try_from(value)?)?;
    }
    tags.write_tag(Tag::SamplesPerPixel, u16::try_from(bands)?)?;
    // Uncompressed, black is zero, bands apart; 32 bits of floating point.
    for (tag, value) in
        [(Tag::Compression, 1_u16), (Tag::PhotometricInterpretation, 1), (Tag::PlanarConfiguration, 2)]
    {
        tags.write_tag(tag, value)?;
    }
    tags.write_tag(Tag::BitsPerSample, &vec![32_u16; bands][..])?;
    tags.write_tag(Tag::SampleFormat, &vec![3_u16; bands][..])?;
    if bands > 1 {
        tags.write_tag(Tag::ExtraSamples, &vec![0_u16; bands - 1][..])?;
    }
    tags.write_tag(Tag::StripOffsets, K::convert_slice(&offsets))?;
    tags.write_tag(Tag::StripByteCounts, K::convert_slice(&counts))?;

    let [a, c, b, d, x, y] = grid.corner_to_map.to_cols_array();
    if b == 0.0 && c == 0.0 && d < 0.0 {
        tags.write_tag(Tag::ModelPixelScaleTag, &[a, -d, 0.0][..])?;
        tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, x, y, 0.0][..])?;
    } else {
        let matrix = [[a, b, 0.0, x], [c, d, 0.0, y], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
        tags.write_tag(Tag::ModelTransformationTag, matrix.as_flattened())?;
    }
    let (directory, doubles, text) = grid.keys.encode();
    tags.write_tag(Tag::GeoKeyDirectoryTag, &directory[..])?;
    tags.write_tag(Tag::GeoDoubleParamsTag, &doubles[..])?;
    tags.write_tag(Tag::GeoAsciiParamsTag, text.as_str())?;
    tags.write_tag(Tag::GdalNodata, "nan")?;
    tags.write_tag(GDAL_METADATA, metadata)?;
    tags.finish()?;
    Ok(bytes.into_inner())
}
