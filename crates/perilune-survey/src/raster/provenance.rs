//! What a raster was made from, which its GeoTIFF carries as GDAL metadata.

use std::{io, path::Path};

use perilune_terrain::{GeoTiffWriter, Grid, Terrain};

/// Named items of text. The writer adds the version.
#[derive(Debug)]
pub(super) struct Provenance {
    pub command: String,
    items: Vec<(String, String)>,
}

impl Provenance {
    /// What every raster records: its command, its eye and its ground.
    pub fn new(command: &str, terrain: &Terrain, mast_m: f64, azimuths: usize) -> Self {
        let provenance = Self { command: command.to_owned(), items: Vec::new() };
        provenance.with("MAST_M", mast_m).with("AZIMUTHS", azimuths).with_each("TERRAIN", terrain.sources())
    }

    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.items.push((format!("PERILUNE_{name}"), value.to_string()));
        self
    }

    /// Adds `NAME_1`, `NAME_2` and so on, since GDAL keeps one value for a name.
    pub fn with_each(self, name: &str, values: impl IntoIterator<Item = impl ToString>) -> Self {
        (1..).zip(values).fold(self, |all, (number, value)| all.with(&format!("{name}_{number}"), value))
    }

    /// Starts a GeoTIFF that carries these items.
    pub fn create(
        &self,
        path: &Path,
        grid: &Grid,
        bands: &[String],
        unit: &str,
    ) -> io::Result<GeoTiffWriter> {
        let others = self.items.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let items: Vec<_> = [("PERILUNE_COMMAND", self.command.as_str())].into_iter().chain(others).collect();
        GeoTiffWriter::create_with_metadata(path, grid, bands, unit, &items)
    }
}
