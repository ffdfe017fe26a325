//! Reading GeoTIFF and PDS3 elevation models, and writing GeoTIFF rasters.

mod band;
mod gdal_metadata;
mod geotiff;
mod pds3;
mod sidecars;
mod tiff_file;
mod units;
pub(crate) mod wkt;
mod writer;
mod written;

use std::{
    io::{BufReader, Cursor, Read, Seek},
    path::Path,
};

use perilune_frames::inputs;

pub(crate) use band::Band;
use sidecars::Sidecars;
pub(crate) use units::RELIEF_M;
pub use writer::GeoTiffWriter;
pub use written::WrittenRaster;

use crate::DemProblem;

/// Reads band number `chosen` of a file, counted from 1, or else its band of heights.
pub(crate) fn read(path: &Path, chosen: Option<usize>) -> Result<Band, DemProblem> {
    let mut file = inputs::open(path).map_err(DemProblem::Unreadable)?;
    let mut magic = Vec::new();
    (&mut file)
        .take(4)
        .read_to_end(&mut magic)
        .and_then(|_| file.rewind())
        .map_err(DemProblem::Unreadable)?;
    match magic.as_slice() {
        b"II*\0" | b"MM\0*" | b"II+\0" | b"MM\0+" => {
            geotiff::read(BufReader::new(file), chosen, &Sidecars::of(&[path])?)
        }
        _ => pds3::read(path, chosen),
    }
}

/// Reads a GeoTIFF that is compiled into the program.
pub(crate) fn embedded(bytes: &[u8]) -> Result<Band, DemProblem> {
    geotiff::read(Cursor::new(bytes), None, &Sidecars::default())
}
