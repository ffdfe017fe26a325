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
    /// The ground's albedo under an overhead Sun.
    Albedo,
    /// The folders that stand for URI schemes in asset paths.
    AssetRoots,
    /// The number of azimuths in a skyline raster.
    Azimuths,
    /// What lies outside the elevation models.
    Base,
    /// Whether tests record their snapshots and pictures anew.
    Bless,
    /// The body that a site stands on.
    Body,
    /// The files that each stand for one way in which an elevation model may be wrong.
    Clones,
    /// The distance over which the errors of the ground are correlated.
    DemCorrelation,
    /// The RMS of the errors that a sweep adds to the ground.
    DemError,
    /// The elevation models.
    Dems,
    /// The standard deviation of a sweep's touchdowns.
    Disperse,
    /// The length of a run or a map, in celestial time.
    Duration,
    /// The footprint over which a site is judged.
    Ellipse,
    /// The epoch at which a job starts.
    Epoch,
    /// The range of epochs at which a sweep's cases start.
    Epochs,
    /// The table of a run's events.
    Events,
    /// The celestial time between rows or samples.
    Every,
    /// The frames for each second of world time.
    Fps,
    /// The areas that a route must stay out of.
    KeepOut,
    /// The SPICE kernels.
    Kernels,
    /// The height of the eye above the ground.
    Mast,
    /// The longest darkness that is allowed.
    MaxDark,
    /// The steepest slope that is allowed.
    MaxSlope,
    /// Whether a sweep only gathers its shards' results.
    Merge,
    /// The least charge that a route may leave in the battery.
    MinCharge,
    /// The least view of the Earth that is allowed.
    MinEarth,
    /// The least sunlight that is allowed.
    MinSun,
    /// What a route is to have least of.
    Minimise,
    /// Whether a route is driven only in view of the Earth.
    NeedEarth,
    /// The file or folder that a job writes.
    Out,
    /// The attribute values that replace a scene's own.
    Overrides,
    /// The percentile of its footprint that a site is judged by.
    Percentile,
    /// The table of the percentiles of a sweep's figures.
    Percentiles,
    /// Whether the window closes when the run ends.
    Quit,
    /// Celestial seconds per world second.
    Rate,
    /// The HTML report of a run or a sweep.
    Report,
    /// How many random cases a sweep draws.
    Samples,
    /// The script that drives a run.
    Script,
    /// The seed of a sweep's random draws.
    Seed,
    /// Whether a map also keeps every epoch.
    Series,
    /// The part of a sweep to run.
    Shard,
    /// The latitude and longitude of the site.
    Site,
    /// The list of sites that a sweep stands at.
    Sites,
    /// The speed at which a route is driven.
    Speed,
    /// The time spent at a route's stops.
    Stay,
    /// The loads that are on during a route's stays.
    StayLoads,
    /// The time between a sweep's epochs.
    Step,
    /// The places that a route must reach.
    Stops,
    /// The table of a run's recorded quantities.
    Telemetry,
    /// Whether the ground's temperature is wanted.
    Temperature,
    /// The wall time that a test may take.
    Timeout,
    /// The GeoJSON file of where a run's vehicles went.
    Track,
    /// The attributes that a sweep varies.
    Vary,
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
