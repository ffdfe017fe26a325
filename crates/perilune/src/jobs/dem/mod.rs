//! Cuts real ground out of a file, an address or one of NASA's products. No other job touches the network.

mod download;
mod products;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use perilune_frames::{Code, Diagnostic, inputs, text::did_you_mean};
use perilune_terrain::{Cropper, DemProblem, Region, TerrainError};
use serde::Serialize;

pub use products::{DemProduct, dem_products};

use super::{
    context::Context,
    monitor::Monitor,
    outputs::{Reserved, unwritable},
};
use download::Download;

/// Writes a region of a DEM as a GeoTIFF, and reads or fetches only the tiles that it needs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CropJob {
    /// A file, an `http` or `https` address of a GeoTIFF, or the name of one of the [`dem_products`].
    pub source: String,
    /// The ground to keep.
    pub region: Region,
    /// The GeoTIFF to write.
    pub out: PathBuf,
    /// Whether to write the far ground too, as files that are each four times as wide and as coarse as the
    /// last. For `site.tif` they are `site_x4.tif`, `site_x16.tif` and so on.
    pub is_nested: bool,
    /// The command that the user gave, which the GeoTIFFs record.
    pub command: Option<String>,
}

/// What a [`CropJob`] wrote.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CropOutcome {
    /// The files, finest first.
    pub files: Vec<CroppedFile>,
    /// What the source left in doubt.
    pub warnings: Vec<Diagnostic>,
}

/// One GeoTIFF of a [`CropJob`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CroppedFile {
    /// Its name.
    pub path: PathBuf,
    /// Its columns.
    pub width: usize,
    /// Its rows.
    pub height: usize,
    /// The side of its pixels.
    pub pixel_m: f64,
}

impl CropJob {
    /// A crop at the source's own pixels.
    pub fn new(source: impl Into<String>, region: Region, out: impl Into<PathBuf>) -> Self {
        Self { source: source.into(), region, out: out.into(), is_nested: false, command: None }
    }

    /// Reads the region and writes it. No file takes its name until all are whole. Progress is a share of 1.
    pub fn run(&self, monitor: &Monitor) -> Result<CropOutcome, Diagnostic> {
        let mut context = Context::new(monitor);
        let url = self.url()?;
        let file = url.is_none().then(|| Cropper::of_file(Path::new(&self.source))).transpose()?;
        drop(Reserved::new(&context.inputs, &self.out)?);
        let (source, mut download) = (url.as_deref().unwrap_or(&self.source), None);
        let read = || {
            let cropper = match file {
                Some(cropper) => cropper,
                None => {
                    let bytes = download.insert(Arc::new(Download::open(source, monitor)?)).clone();
                    Cropper::of_bytes(source, bytes).map_err(in_its_own_words)?
                }
            };
            let progress = |share| monitor.progress(share, Some(1.0)).is_ok();
            cropper.read(self.region, self.is_nested, &progress).map_err(in_its_own_words)
        };
        let found = { read }();
        monitor.check()?;
        let (dems, warnings) = found?;
        context.warn(warnings);

        let items = [
            ("PERILUNE_COMMAND", self.command.as_deref().unwrap_or("dem crop")),
            ("PERILUNE_TERRAIN_1", source),
        ];
        let (mut staged, mut files) = (Vec::new(), Vec::new());
        for (dem, level) in dems.iter().zip(0..) {
            let (path, grid) = (self.path_of(level), dem.grid());
            Reserved::new(&context.inputs, &path)?.release();
            staged.push(Cropper::stage(dem, &path, &items).map_err(unwritable(&path))?);
            files.push(CroppedFile {
                path,
                width: grid.width(),
                height: grid.height(),
                pixel_m: grid.pixel_m(),
            });
        }
        for (file, CroppedFile { path, .. }) in staged.into_iter().zip(&files) {
            file.commit().map_err(unwritable(path))?;
        }
        download.iter().for_each(|download| download.discard());
        Ok(CropOutcome { files, warnings: context.warnings })
    }

    /// The source's address, unless it is a file.
    fn url(&self) -> Result<Option<String>, Diagnostic> {
        let name = self.source.to_lowercase();
        if ["http://", "https://"].iter().any(|scheme| name.starts_with(scheme)) {
            return Ok(Some(self.source.clone()));
        }
        if name.contains(['.', '/', '\\']) || inputs::is_file(Path::new(&self.source)) {
            return Ok(None);
        }
        let products = dem_products();
        let known = products.iter().find(|product| product.name == name).ok_or_else(|| {
            let hint = did_you_mean(&name, products.iter().map(|product| &product.name));
            Diagnostic::new(
                Code::UnknownName,
                format!("`{}` is not a file, an address or a product{hint}", self.source),
            )
        })?;
        Ok(Some(known.url.clone()))
    }

    fn path_of(&self, level: u32) -> PathBuf {
        let stem = self.out.file_stem().unwrap_or_default().to_string_lossy();
        if level == 0 {
            self.out.clone()
        } else {
            self.out.with_file_name(format!("{stem}_x{}.tif", 4_u32.pow(level)))
        }
    }
}

/// A download's failure has its own remedy, which is not to check a path.
fn in_its_own_words(error: TerrainError) -> Diagnostic {
    match error {
        TerrainError::Dem { path, problem: DemProblem::Unreadable(why) }
            if why.kind() == std::io::ErrorKind::Other =>
        {
            Diagnostic::new(Code::Unreadable, why).in_file(path.display())
        }
        other => other.into(),
    }
}
