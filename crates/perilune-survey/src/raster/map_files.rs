//! A set of maps on disk: GeoTIFFs, pictures, the sites and perhaps a series.

use std::{
    io::{self, Write},
    path::Path,
};

use perilune_frames::StagedFile;
use rayon::prelude::*;

use super::{MapKind, Maps, RasterError, Series, Site, TemperatureKind, picture, series};

const SITES_NAMES: [&str; 2] = ["sites.csv", "sites.geojson"];

impl Maps {
    /// Sets what the GeoTIFFs record as the command that made them, such as a program's command line.
    /// Without it they record `map`.
    #[must_use]
    pub fn with_command(mut self, command: &str) -> Self {
        command.clone_into(&mut self.provenance.command);
        self
    }

    /// Chooses whether the pictures shade the relief, as they do at first. Without shading, each colour is
    /// just that of the legend.
    #[must_use]
    pub fn with_shading(mut self, is_shaded: bool) -> Self {
        self.is_shaded = is_shaded;
        self
    }

    /// The name of each file that is written, with a [`Series`] or without.
    #[doc(hidden)]
    pub fn file_names(has_series: bool) -> Vec<String> {
        let maps =
            MapKind::ALL.iter().flat_map(|kind| ["tif", "png"].map(|end| format!("{}.{end}", kind.name())));
        let series = series::RASTER_NAMES.into_iter().chain([series::FILM_NAME]).filter(|_| has_series);
        maps.chain(SITES_NAMES.into_iter().chain(series).map(String::from)).collect()
    }

    /// Writes a GeoTIFF and a picture of each map, `sites.csv` and `sites.geojson` into a folder that exists.
    /// No file takes its name until all are whole. Each GeoTIFF's metadata records the request, the terrain's
    /// sources and the kernels.
    pub fn write(&self, folder: &Path, sites: &[Site]) -> Result<(), RasterError> {
        self.write_with(folder, sites, None)
    }

    /// Writes the files as [`write`](Self::write) does, and with them a series and its film.
    pub fn write_with(
        &self,
        folder: &Path,
        sites: &[Site],
        series: Option<Series>,
    ) -> Result<(), RasterError> {
        let raster = |kind: MapKind, path: &Path| {
            let (name, unit) = kind.name_and_unit();
            let mut file = self.provenance.create(path, self.grid(), &[name.to_owned()], unit)?;
            file.write(0, (0, 0), self.grid().width(), self.map(kind)).and(Ok(file))
        };
        let sheet = picture::Sheet::for_stills(self, sites);
        let pictures: Vec<_> = MapKind::ALL.par_iter().map(|kind| sheet.draw(*kind)).collect();
        // Files are made on this thread, whose record of inputs guards them.
        let (mut rasters, mut others) = (Vec::new(), Vec::new());
        for (kind, picture) in MapKind::ALL.iter().zip(pictures) {
            let [tif, png] = ["tif", "png"].map(|end| folder.join(kind.name()).with_extension(end));
            rasters.push((raster(*kind, &tif).map_err(RasterError::writing(&tif))?, tif));
            others.push((png, picture));
        }
        for (kind, values) in TemperatureKind::ALL.iter().zip(self.temperatures.iter().flatten()) {
            let (name, unit) = kind.name_and_unit();
            let [tif, png] = ["tif", "png"].map(|end| folder.join(name).with_extension(end));
            let file = (self.provenance.create(&tif, self.grid(), &[name.to_owned()], unit))
                .and_then(|mut file| file.write(0, (0, 0), self.grid().width(), values).and(Ok(file)));
            rasters.push((file.map_err(RasterError::writing(&tif))?, tif));
            others.push((png, sheet.draw_temperature(*kind, values)));
        }
        for (name, text) in SITES_NAMES.into_iter().zip([self.sites_csv(sites), self.sites_geojson(sites)]) {
            others.push((folder.join(name), Ok(text.into_bytes())));
        }
        if let Some(Series { rasters: bands, film, .. }) = series {
            rasters.extend(bands);
            others.push((folder.join(series::FILM_NAME), picture::film(self, sites, &film)));
        }

        let stage = |bytes: io::Result<Vec<u8>>, path: &Path| {
            let mut file = StagedFile::create(path)?;
            file.write_all(&bytes?)?;
            file.prepare().and(Ok(file))
        };
        let mut staged = Vec::new();
        for (path, bytes) in others {
            staged.push((stage(bytes, &path).map_err(RasterError::writing(&path))?, path));
        }
        rasters.iter_mut().try_for_each(|(file, path)| file.prepare().map_err(RasterError::writing(path)))?;
        rasters
            .into_iter()
            .try_for_each(|(file, path)| file.commit().map_err(RasterError::writing(&path)))?;
        staged.into_iter().try_for_each(|(file, path)| file.commit().map_err(RasterError::writing(&path)))
    }
}
