//! The flags that several subcommands share.

use std::{ffi::OsString, path::PathBuf, sync::OnceLock};

use crate::{
    Diagnostic, Limit, MissionOptions, Setting,
    frames::LatLon,
    jobs::script_asset,
    scene::{Asset, LoadOptions, Override},
    sim::BUNDLE,
    sky::{Epoch, parse_duration},
    terrain::{Base, TerrainSpec},
};

/// The ground.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Terrain")]
pub struct TerrainArgs {
    /// A GeoTIFF or PDS3 elevation model. Repeat it for more; the finest that covers a point wins
    #[arg(long = "dem", value_name = "FILE")]
    pub dems: Vec<PathBuf>,
    /// What lies outside the DEMs: the built-in LOLA grid, the smooth sphere, or nothing [default: global]
    #[arg(long, value_name = "global|sphere|none")]
    pub base: Option<Base>,
}

impl TerrainArgs {
    pub fn spec(&self) -> TerrainSpec {
        TerrainSpec { dems: self.dems.clone(), base: self.base.unwrap_or_default(), detail_seed: None }
    }
}

/// The sky.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Kernels")]
pub struct KernelArgs {
    /// A SPICE kernel (SPK, PCK or FK). Repeat it for more; later ones win, and all over the built-in ones
    #[arg(long = "kernel", value_name = "FILE")]
    pub kernels: Vec<PathBuf>,
}

/// What a run is held to.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Flight rules")]
pub struct RuleArgs {
    /// Fail if a column ever leaves this bound, as in '/Site/Battery.charge>0.3'. Also <, >= and <=. Repeat it for more
    #[arg(long = "limit", value_name = "COLUMN>VALUE")]
    pub limits: Vec<Limit>,
}

/// How a scene is read.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Scene")]
pub struct SceneArgs {
    /// Resolve asset paths such as NAME://x inside DIR, or find the ROS package NAME there
    #[arg(long = "asset-root", value_name = "NAME=DIR", value_parser = asset_root)]
    pub asset_roots: Vec<(String, PathBuf)>,
    /// Override an attribute in memory, as in /Site/Panel.perilune:panel:area=2.5
    #[arg(long = "set", value_name = "PRIM.ATTRIBUTE=VALUE")]
    pub overrides: Vec<Override>,
}

impl SceneArgs {
    /// The loader's options.
    pub fn load_options(&self) -> LoadOptions {
        LoadOptions {
            asset_roots: self.asset_roots.clone(),
            overrides: self.overrides.clone(),
            bundle: BUNDLE,
        }
    }
}

pub fn asset_root(text: &str) -> Result<(String, PathBuf), &'static str> {
    let (scheme, folder) = text.split_once('=').ok_or("expected NAME=DIR, such as lunco=assets")?;
    Ok((scheme.trim_end_matches([':', '/']).to_owned(), folder.into()))
}

/// Where a run's ROS 2 topics go.
#[derive(clap::Args)]
#[command(next_help_heading = "ROS 2")]
pub struct RosArgs {
    /// Write the topics to a file that rosbag2 and Foxglove open
    #[arg(long, value_name = "F.mcap")]
    pub record: Option<PathBuf>,
    /// Publish the topics in real time, and take commands. This listens on every network interface, with no authentication
    #[arg(long)]
    pub ros: bool,
}

/// All that overrides a scene's own settings.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Mission")]
pub struct MissionArgs {
    /// The start, in UTC unless it says otherwise, such as 2027-03-01T12:00
    #[arg(long, value_name = "T")]
    pub epoch: Option<Epoch>,
    /// Celestial seconds per world second, from 0 to 100000
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    pub rate: Option<f64>,
    /// How much celestial time to run, such as 90s, 6h, 29.5d or 18.6y
    #[arg(long, value_name = "D", value_parser = parse_duration, allow_hyphen_values = true)]
    pub duration: Option<f64>,
    /// Move the scene's site to this latitude and longitude, in degrees
    #[arg(long, value_name = "LAT,LON", allow_hyphen_values = true)]
    pub site: Option<LatLon>,
    #[command(flatten)]
    pub terrain: TerrainArgs,
    #[command(flatten)]
    pub kernels: KernelArgs,
    #[command(flatten)]
    pub scene: SceneArgs,
}

impl MissionArgs {
    /// The options for `Mission::open`, with no telemetry rows.
    pub fn options(&self) -> MissionOptions {
        MissionOptions {
            epoch: self.epoch,
            rate: self.rate,
            duration_s: self.duration,
            every_s: None,
            site: self.site,
            dems: self.terrain.dems.clone(),
            base: self.terrain.base,
            kernels: self.kernels.kernels.clone(),
            scene: self.scene.load_options(),
        }
    }
}

/// The script that `--script` names, if it is given.
pub fn script(argument: Option<PathBuf>) -> Result<Option<Asset>, Diagnostic> {
    argument.map(script_asset).transpose()
}

/// The program's name and its arguments.
pub static WORDS: OnceLock<Vec<OsString>> = OnceLock::new();

/// The command as it was typed, for the files that record it.
pub fn command_line() -> String {
    let arguments = WORDS.get().into_iter().flatten().skip(1).map(|word| word.to_string_lossy().into_owned());
    let quoted =
        arguments.map(|word| if word.contains(char::is_whitespace) { format!("{word:?}") } else { word });
    format!("perilune {}", quoted.collect::<Vec<_>>().join(" "))
}

/// The flag that the library's messages are to name for one of its settings.
pub fn flag(setting: Setting) -> Option<&'static str> {
    Some(match setting {
        Setting::Albedo => "--albedo",
        Setting::AssetRoots => "--asset-root",
        Setting::Azimuths => "--azimuths",
        Setting::Base => "--base",
        Setting::Bless => "--bless",
        Setting::Body => "--body",
        Setting::Clones => "--clones",
        Setting::DemCorrelation => "--dem-correlation",
        Setting::DemError => "--dem-error",
        Setting::Dems => "--dem",
        Setting::Disperse => "--disperse",
        Setting::Duration => "--duration",
        Setting::Ellipse => "--ellipse",
        Setting::Epoch => "--epoch",
        Setting::Epochs => "--epochs",
        Setting::Events => "--events",
        Setting::Every => "--every",
        Setting::Fps => "--fps",
        Setting::KeepOut => "--keep-out",
        Setting::Kernels => "--kernel",
        Setting::Mast => "--mast",
        Setting::MaxDark => "--max-dark",
        Setting::MaxSlope => "--max-slope",
        Setting::Merge => "--merge",
        Setting::MinCharge => "--min-charge",
        Setting::MinEarth => "--min-earth",
        Setting::MinSun => "--min-sun",
        Setting::Minimise => "--minimise",
        Setting::NeedEarth => "--need-earth",
        Setting::Out => "--out",
        Setting::Overrides => "--set",
        Setting::Percentile => "--percentile",
        Setting::Percentiles => "--percentiles",
        Setting::Quit => "--quit",
        Setting::Rate => "--rate",
        Setting::Report => "--report",
        Setting::Samples => "--samples",
        Setting::Script => "--script",
        Setting::Seed => "--seed",
        Setting::Series => "--series",
        Setting::Shard => "--shard",
        Setting::Site => "--site",
        Setting::Sites => "--sites",
        Setting::Speed => "--speed",
        Setting::Stay => "--stay",
        Setting::StayLoads => "--stay-load",
        Setting::Step => "--step",
        Setting::Stops => "--to",
        Setting::Telemetry => "--telemetry",
        Setting::Temperature => "--temperature",
        Setting::Timeout => "--timeout",
        Setting::Track => "--track",
        Setting::Vary => "--vary",
        _ => return None,
    })
}
