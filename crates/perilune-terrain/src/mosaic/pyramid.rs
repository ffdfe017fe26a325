//! Keeps the coarse levels of a model that has no overviews, so that it is read through only once.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use perilune_frames::inputs;

use super::Level;
use crate::{DemProblem, GeoTiffWriter, formats, window::Window};

/// Names the folder for what Perilune can make or fetch again.
const CACHE_VARIABLE: &str = "PERILUNE_CACHE";

/// `$PERILUNE_CACHE`, or else Perilune's folder in the user's cache.
#[doc(hidden)]
pub fn cache_folder() -> PathBuf {
    let usual = || Some(directories::BaseDirs::new()?.cache_dir().join("perilune"));
    let named = std::env::var_os(CACHE_VARIABLE).filter(|folder| !folder.is_empty()).map(PathBuf::from);
    named.or_else(usual).unwrap_or_else(|| std::env::temp_dir().join("perilune"))
}

/// The same level, from the cache unless its own file stores it. `damage` gains the tiles that it lacks.
pub(super) fn stored(level: Level, name: &str, damage: &mut Vec<String>) -> Result<Level, DemProblem> {
    if !level.is_reduced() {
        return Ok(level);
    }
    let hash = |text: &str| crc32fast::hash(text.as_bytes());
    let model = std::path::absolute(name).unwrap_or_else(|_| name.into());
    let stem = format!("{:08x}-{}-", hash(&model.to_string_lossy()), level.grid.width());
    let folder = cache_folder().join("pyramids");
    let path = folder.join(format!("{stem}{:08x}.tif", hash(&level.version())));
    inputs::unrecorded(|| {
        let open = || {
            let lacking = fs::read_to_string(path.with_extension("txt")).map_err(DemProblem::Unreadable)?;
            Ok::<_, DemProblem>((Level::of(formats::open(&path, None)?), lacking))
        };
        let (cached, lacking) = open().or_else(|_| {
            forget(&folder, &stem, &path);
            build(&level, &folder, &path).and_then(|()| open())
        })?;
        damage.extend(lacking.lines().map(str::to_owned));
        Ok(cached)
    })
}

/// Removes what was kept of earlier versions of the same model.
fn forget(folder: &Path, stem: &str, current: &Path) {
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let is_same_model = path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(stem));
        if is_same_model && path.file_stem() != current.file_stem() {
            _ = fs::remove_file(path);
        }
    }
}

fn build(level: &Level, folder: &Path, path: &Path) -> Result<(), DemProblem> {
    let unwritable = |error: io::Error| {
        DemProblem::Encoding(format!(
            "it has no overviews, and coarse copies of it cannot be kept in {}: {error}; free {} MB there, name another folder in {CACHE_VARIABLE}, or add overviews with `gdaladdo -r average FILE 4 16 64`",
            folder.display(),
            (4 * level.grid.all().area()).div_ceil(1_000_000)
        ))
    };
    fs::create_dir_all(folder).map_err(unwritable)?;
    let mut file =
        GeoTiffWriter::create(path, &level.grid, &["height".to_owned()], "metre").map_err(unwritable)?;
    let (all, band, mut lacking) = (level.grid.all(), [level.grid.width(), level.piece()[1]], String::new());
    for window in all.cells(band).map(|cell| Window::cell(cell, band).within(all)) {
        let mut pixels = level.read(window, &|_| true)?;
        file.write(0, (0, window.top), window.width, pixels.allocate(window)?).map_err(unwritable)?;
        lacking.extend(pixels.damage.into_iter().map(|each| each.text + "\n"));
    }
    fs::write(path.with_extension("txt"), lacking).and_then(|()| file.commit()).map_err(unwritable)
}
