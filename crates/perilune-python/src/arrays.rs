//! Arrays, which cross as bytes: answers with columns, rasters and pictures.

use std::{io::Cursor, path::PathBuf};

use image::{ImageFormat, RgbImage};
use perilune::{
    Code, Diagnostic,
    terrain::{GeoTiffWriter, Grid, WrittenRaster},
};
use pyo3::{
    prelude::*,
    types::{PyByteArray, PyBytes},
};
use serde_json::{Value, json};

use crate::{
    calls::guarded,
    options::Answer,
    values::{self, exception, invalid},
};

/// A plain value, and arrays that are too long to pass in one.
#[derive(Default)]
pub struct Reply {
    pub value: Value,
    /// Each with its name and NumPy's name for its type.
    arrays: Vec<(String, &'static str, Vec<u8>)>,
}

impl Reply {
    pub fn of(value: impl serde::Serialize) -> Answer<Self> {
        Ok(Self { value: values::json(value)?, arrays: Vec::new() })
    }

    pub fn add_floats(&mut self, name: &str, values: impl Iterator<Item = f64>) {
        self.add(name, "float64", values.map(f64::to_ne_bytes));
    }

    pub fn add_dates(&mut self, name: &str, epochs: impl Iterator<Item = perilune::Epoch>) {
        self.add(name, "datetime64[ms]", epochs.map(|epoch| epoch.unix_ms().to_ne_bytes()));
    }

    pub fn add<const BYTES: usize>(
        &mut self,
        name: &str,
        dtype: &'static str,
        items: impl Iterator<Item = [u8; BYTES]>,
    ) {
        self.arrays.push((name.to_owned(), dtype, items.collect::<Vec<_>>().into_flattened()));
    }

    pub fn into_python(self, py: Python<'_>) -> PyResult<PythonReply<'_>> {
        let arrays =
            self.arrays.into_iter().map(|(name, dtype, bytes)| (name, dtype, PyByteArray::new(py, &bytes)));
        Ok((values::to_python(py, &self.value)?, arrays.collect()))
    }
}

pub type PythonReply<'py> = (Bound<'py, PyAny>, Vec<(String, &'static str, Bound<'py, PyByteArray>)>);

pub fn floats(bytes: &[u8]) -> impl Iterator<Item = f64> {
    bytes.as_chunks().0.iter().map(|bytes| f64::from_ne_bytes(*bytes))
}

/// Where the pixels of a GeoTIFF of Perilune's own lie, in the file and on the Moon.
#[pyfunction]
pub fn raster_layout(py: Python<'_>, path: PathBuf) -> PyResult<Bound<'_, PyAny>> {
    let read = || {
        WrittenRaster::open(&path)
            .map_err(|problem| Diagnostic::new(Code::Unreadable, problem).in_file(path.display()))
    };
    let WrittenRaster { grid, bands, start } = guarded(read).map_err(|problem| exception(py, &problem))?;
    let shape = [bands, grid.height(), grid.width()];
    values::to_python(
        py,
        &json!({ "shape": shape, "start": start, "transform": grid.transform(), "crs": grid.proj_string() }),
    )
}

/// Writes bands of float32 as a GeoTIFF.
#[pyfunction]
pub fn write_raster(
    py: Python<'_>,
    path: PathBuf,
    pixels: &[u8],
    shape: [usize; 3],
    transform: [f64; 6],
    crs: &str,
) -> PyResult<()> {
    let [bands, height, width] = shape;
    let write = || {
        let grid = Grid::in_system([width, height], transform, crs)
            .map_err(|problem| invalid(problem).during("the raster"))?;
        let unwritable = |error| Diagnostic::new(Code::Unwritable, error).in_file(path.display());
        let mut file =
            GeoTiffWriter::create(&path, &grid, &vec![String::new(); bands], "").map_err(unwritable)?;
        for (band, bytes) in pixels.chunks(4 * width * height).enumerate() {
            let values: Vec<_> = bytes.as_chunks().0.iter().map(|bytes| f32::from_ne_bytes(*bytes)).collect();
            file.write(band, (0, 0), width, &values).map_err(unwritable)?;
        }
        file.commit().map_err(unwritable)
    };
    py.detach(|| guarded(write)).map_err(|problem| exception(py, &problem))
}

/// Rows of red, green and blue bytes as a PNG.
#[pyfunction]
pub fn encode_png(py: Python<'_>, pixels: Vec<u8>, width: u32, height: u32) -> PyResult<Bound<'_, PyBytes>> {
    let encode = || {
        let picture = RgbImage::from_raw(width, height, pixels)
            .ok_or_else(|| invalid("the picture is short of pixels"))?;
        let mut bytes = Cursor::new(Vec::new());
        picture.write_to(&mut bytes, ImageFormat::Png).map_err(invalid).map(|()| bytes.into_inner())
    };
    guarded(encode).map(|bytes| PyBytes::new(py, &bytes)).map_err(|problem| exception(py, &problem))
}
