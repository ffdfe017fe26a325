//! The options that a remedy can name, in the words of whichever front end is running.

use std::{fmt, sync::OnceLock};

static NAMING: OnceLock<fn(Setting) -> Option<&'static str>> = OnceLock::new();

/// An option of a job, as a message names it.
///
/// The library knows no flags. A setting prints as ``the `kernels` option`` until a front end gives
/// its own names to [`Setting::name_with`], as the command line does to get `--kernel`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Setting {
    /// The folders that stand for URI schemes in asset paths.
    AssetRoots,
    /// The number of azimuths in a skyline raster.
    Azimuths,
    /// What lies outside the elevation models.
    Base,
    /// Whether tests record their snapshots and pictures anew.
    Bless,
    /// The elevation models.
    Dems,
    /// The length of a run or a map, in celestial time.
    Duration,
    /// The epoch at which a job starts.
    Epoch,
    /// The celestial time between rows or samples.
    Every,
    /// The SPICE kernels.
    Kernels,
    /// The height of the eye above the ground.
    Mast,
    /// Whether the window closes when the run ends.
    Quit,
    /// Celestial seconds per world second.
    Rate,
    /// The script that drives a run.
    Script,
    /// The latitude and longitude of the site.
    Site,
}

impl Setting {
    /// Gives settings a front end's names in every later message of this process. Only the first
    /// call counts, and a setting for which `names` returns `None` keeps the library's name.
    pub fn name_with(names: fn(Self) -> Option<&'static str>) {
        NAMING.get_or_init(|| names);
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = NAMING.get().and_then(|names| names(*self)) {
            return f.write_str(name);
        }
        let mut name = String::new();
        for letter in format!("{self:?}").chars() {
            if letter.is_ascii_uppercase() && !name.is_empty() {
                name.push('_');
            }
            name.push(letter.to_ascii_lowercase());
        }
        write!(f, "the `{name}` option")
    }
}
