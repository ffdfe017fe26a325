//! The flags that several subcommands share.

use std::path::{Path, PathBuf};

use perilune_frames::LatLon;
use perilune_scene::{Asset, LoadOptions, Override};
use perilune_script::builtin_script;
use perilune_sim::{BUNDLE, Mission, MissionOptions, builtin_scene};
use perilune_sky::{Ephemeris, Epoch, parse_duration};
use perilune_terrain::{Base, Terrain, TerrainSpec};

use super::{Outcome, terminal};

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
    /// Loads the terrain and prints its warnings.
    pub fn load(&self) -> Outcome<Terrain> {
        let spec =
            TerrainSpec { dems: self.dems.clone(), base: self.base.unwrap_or_default(), detail_seed: None };
        let terrain = Terrain::load(&spec)?;
        terminal::warn(terrain.warnings());
        Ok(terrain)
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

impl KernelArgs {
    /// Loads the kernels and prints their warnings.
    pub fn load(&self) -> Outcome<Ephemeris> {
        let ephemeris = Ephemeris::load(&self.kernels)?;
        terminal::warn(ephemeris.warnings());
        Ok(ephemeris)
    }
}

/// How a scene is read.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Scene")]
pub struct SceneArgs {
    /// Resolve asset paths such as SCHEME://x inside DIR
    #[arg(long = "asset-root", value_name = "SCHEME=DIR", value_parser = asset_root)]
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

fn asset_root(text: &str) -> Result<(String, PathBuf), &'static str> {
    let (scheme, folder) = text.split_once('=').ok_or("expected SCHEME=DIR, such as lunco=assets")?;
    Ok((scheme.trim_end_matches([':', '/']).to_owned(), folder.into()))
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
    /// The options for `Mission::load`, with no telemetry rows.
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

/// A scene argument: a file, or `builtin:NAME`.
pub fn scene_source(argument: &Path) -> Outcome<Asset> {
    Ok(source(argument, builtin_scene)?)
}

/// A script argument, written in the same way, or else the scene's own script.
pub fn script_source(argument: Option<&Path>, mission: &Mission) -> Outcome<Option<Asset>> {
    let given = argument.map(|argument| source(argument, builtin_script)).transpose()?;
    Ok(given.or_else(|| mission.scene.script.clone()))
}

fn source<E>(argument: &Path, builtin: fn(&str) -> Result<Asset, E>) -> Result<Asset, E> {
    let name = argument.to_str().and_then(|text| text.strip_prefix("builtin:"));
    name.map_or_else(|| Ok(Asset::File(argument.to_owned())), builtin)
}
