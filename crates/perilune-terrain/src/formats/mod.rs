//! Reading GeoTIFF and PDS3 elevation models, and writing GeoTIFF rasters.

mod band;
mod bytes;
mod codec;
mod gdal_metadata;
mod geotiff;
mod mask;
mod pds3;
mod sidecars;
mod source;
mod tiff_file;
mod tiff_image;
mod units;
pub(crate) mod wkt;
mod writer;
mod written;

use std::{path::Path, sync::Arc};

pub(crate) use band::Band;
pub use bytes::ByteSource;
pub(crate) use bytes::{InMemory, OnDisk};
use sidecars::Sidecars;
pub(crate) use source::{Damage, Layout, Pixels, Source};
pub(crate) use units::RELIEF_M;
pub use writer::GeoTiffWriter;
pub use written::WrittenRaster;

use crate::DemProblem;

/// Opens band number `chosen` of a file, counted from 1, or else its band of heights.
pub(crate) fn open(path: &Path, chosen: Option<usize>) -> Result<Band, DemProblem> {
    let bytes = OnDisk::input(path)?;
    let mut head = vec![0; bytes.length().min(4) as usize];
    bytes.read_at(0, &mut head).map_err(DemProblem::Unreadable)?;
    if is_tiff(&head) {
        geotiff::open(bytes, chosen, &Sidecars::of(&[path])?)
    } else {
        pds3::open(path, chosen)
    }
}

/// Opens a GeoTIFF that has no sidecars, since it is compiled into the program or lies on a server.
pub(crate) fn open_alone(bytes: Arc<dyn ByteSource>, chosen: Option<usize>) -> Result<Band, DemProblem> {
    geotiff::open(bytes, chosen, &Sidecars::default())
}

/// Whether a file that begins with these bytes is a TIFF.
#[doc(hidden)]
pub fn is_tiff(head: &[u8]) -> bool {
    [b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"].iter().any(|magic| head.starts_with(*magic))
}
