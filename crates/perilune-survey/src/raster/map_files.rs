//! A set of maps on disk: GeoTIFFs, pictures and the table of sites.

use std::{
    io::{self, Write},
    path::Path,
};

use perilune_frames::StagedFile;
use rayon::prelude::*;

use super::{Maps, Quantity, RasterError, Site, picture};

impl Maps {
    /// Sets what the GeoTIFFs record as the command that made them, such as a program's command line.
    /// Without it they record `map`.
    #[must_use]
    pub fn with_command(mut self, command: &str) -> Self {
        command.clone_into(&mut self.provenance.command);
        self
    }

    /// Writes a GeoTIFF and a picture of each map, and `sites.csv`, into a folder that exists. No file
    /// takes its name until all are whole. Each GeoTIFF's metadata records the request, the terrain's
    /// sources and the kernels.
    pub fn write(&self, folder: &Path, sites: &[Site]) -> Result<(), RasterError> {
        let raster = |quantity: Quantity, path: &Path| {
            let name = [quantity.name().to_owned()];
            let mut file = self.provenance.create(path, self.grid(), &name, quantity.unit())?;
            file.write(0, (0, 0), self.grid().width(), self.values(quantity))?;
            file.prepare().and(Ok(file))
        };
        let staged = |bytes: io::Result<Vec<u8>>, path: &Path| {
            let mut file = StagedFile::create(path)?;
            file.write_all(&bytes?)?;
            file.prepare().and(Ok(file))
        };
        let backdrop = picture::Backdrop::new(&self.relief);
        let pictures: Vec<_> = Quantity::ALL
            .into_par_iter()
            .map(|quantity| picture::draw(self, &backdrop, quantity, sites))
            .collect();
        // Files are made on this thread, whose record of inputs guards them.
        let (mut rasters, mut others) = (Vec::new(), Vec::new());
        for (quantity, picture) in Quantity::ALL.into_iter().zip(pictures) {
            let [tif, png] = ["tif", "png"].map(|end| folder.join(quantity.name()).with_extension(end));
            rasters.push((raster(quantity, &tif).map_err(RasterError::writing(&tif))?, tif.clone()));
            others.push((staged(picture, &png).map_err(RasterError::writing(&png))?, png.clone()));
        }
        let (table, path) = (Site::table(sites).into_bytes(), folder.join("sites.csv"));
        others.push((staged(Ok(table), &path).map_err(RasterError::writing(&path))?, path.clone()));
        rasters
            .into_iter()
            .try_for_each(|(file, path)| file.commit().map_err(RasterError::writing(&path)))?;
        others.into_iter().try_for_each(|(file, path)| file.commit().map_err(RasterError::writing(&path)))
    }
}
