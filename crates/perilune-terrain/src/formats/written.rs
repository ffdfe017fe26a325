//! Where the pixels lie in a GeoTIFF that [`GeoTiffWriter`](super::GeoTiffWriter) wrote.

use std::{fs::File, io::BufReader, path::Path};

use glam::DAffine2;
use tiff::{decoder::Decoder, tags::Tag};

use crate::{DemProblem, Grid, geokeys::GeoKeys};

/// The layout of one of Perilune's own rasters: native float32, band after band and row after row.
pub struct WrittenRaster {
    /// Its size and its place.
    pub grid: Grid,
    /// How many bands it has.
    pub bands: usize,
    /// The byte at which its pixels begin.
    pub start: u64,
}

impl WrittenRaster {
    /// Reads the file's header.
    pub fn open(path: &Path) -> Result<Self, DemProblem> {
        let mut file = Decoder::new(BufReader::new(File::open(path).map_err(DemProblem::Unreadable)?))?;
        let ((width, height), bands) = (file.dimensions()?, file.get_tag_unsigned(Tag::SamplesPerPixel)?);
        let keys = GeoKeys::decode(
            &file.get_tag_u16_vec(Tag::GeoKeyDirectoryTag)?,
            &file.get_tag_f64_vec(Tag::GeoDoubleParamsTag)?,
            &file.get_tag_ascii_string(Tag::GeoAsciiParamsTag)?,
        );
        let [scale, tie, matrix] =
            [Tag::ModelPixelScaleTag, Tag::ModelTiepointTag, Tag::ModelTransformationTag]
                .map(|tag| file.get_tag_f64_vec(tag).unwrap_or_default());
        let corner_to_map = match (&scale[..], &tie[..], &matrix[..]) {
            (&[across, down, _], &[_, _, _, x, y, _], _) => [across, 0.0, 0.0, -down, x, y],
            (.., &[a, b, _, x, c, d, _, y, ..]) => [a, c, b, d, x, y],
            _ => return Err(DemProblem::NoGeoreferencing("it gives no origin and pixel size")),
        };
        let grid =
            Grid::new(width as usize, height as usize, keys, DAffine2::from_cols_array(&corner_to_map))?;
        let start = file.get_tag_u64_vec(Tag::StripOffsets)?.first().copied().unwrap_or_default();
        Ok(Self { grid, bands, start })
    }
}
