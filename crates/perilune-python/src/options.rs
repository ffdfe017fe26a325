//! A call's keyword arguments, read by the same parsers as the command line's flags.

use std::{collections::BTreeMap, fmt::Display, path::PathBuf, str::FromStr};

use perilune::{
    Asset, Code, Diagnostic, MissionOptions, Setting,
    frames::text::did_you_mean,
    jobs::{scene_asset, script_asset},
    scene::LoadOptions,
    sim::BUNDLE,
    sky::{Cadence, parse_duration},
    terrain::TerrainSpec,
};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::values::invalid;

pub type Answer<T> = Result<T, Diagnostic>;

/// Each is taken once, and [`finish`](Self::finish) refuses those that nothing took.
pub struct Options {
    given: Map<String, Value>,
    known: Vec<&'static str>,
}

impl Options {
    pub fn new(given: Map<String, Value>) -> Self {
        Self { given, known: Vec::new() }
    }

    pub fn finish(&self) -> Answer<()> {
        let Some(name) = self.given.keys().next() else { return Ok(()) };
        Err(Diagnostic::new(
            Code::UnknownName,
            format!("there is no option `{name}`{}", did_you_mean(name, &self.known)),
        ))
    }

    fn read<T>(&mut self, name: &'static str, read: impl FnOnce(Value) -> Answer<T>) -> Answer<Option<T>> {
        self.known.push(name);
        self.given.remove(name).map(read).transpose().map_err(|problem| problem.during(format!("`{name}`")))
    }

    pub fn get<T: DeserializeOwned>(&mut self, name: &'static str) -> Answer<Option<T>> {
        self.read(name, |value| serde_json::from_value(value).map_err(invalid))
    }

    /// Overwrites a job's default, if the option is given.
    pub fn set<T: DeserializeOwned>(&mut self, name: &'static str, field: &mut T) -> Answer<()> {
        self.get(name).map(|value| value.into_iter().for_each(|value| *field = value))
    }

    pub fn parsed<T: FromStr<Err: Display>>(&mut self, name: &'static str) -> Answer<Option<T>> {
        self.read(name, parse)
    }

    /// A list, of which a lone value is the shortest.
    pub fn each<T>(&mut self, name: &'static str, read: fn(Value) -> Answer<T>) -> Answer<Vec<T>> {
        let list = self.read(name, |value| match value {
            Value::Array(items) => items.into_iter().map(read).collect(),
            lone => Ok(vec![read(lone)?]),
        });
        list.map(Option::unwrap_or_default)
    }

    pub fn seconds(&mut self, name: &'static str) -> Answer<Option<f64>> {
        self.read(name, seconds)
    }

    pub fn cadence(&mut self, name: &'static str) -> Answer<Option<Cadence>> {
        self.read(name, |value| {
            value.as_f64().map_or_else(|| parse(value), |step_s| Ok(Cadence::of_seconds(step_s)))
        })
    }

    pub fn scene(&mut self) -> Answer<Asset> {
        scene_asset(required("scene", self.get::<PathBuf>("scene")?)?)
    }

    pub fn script(&mut self) -> Answer<Option<Asset>> {
        self.get::<PathBuf>("script")?.map(script_asset).transpose()
    }

    pub fn terrain(&mut self) -> Answer<TerrainSpec> {
        Ok(TerrainSpec {
            dems: self.each("dems", parse)?,
            base: self.parsed("base")?.unwrap_or_default(),
            detail_seed: None,
        })
    }

    pub fn loading(&mut self) -> Answer<LoadOptions> {
        let roots: BTreeMap<String, PathBuf> = self.get("asset_roots")?.unwrap_or_default();
        Ok(LoadOptions {
            asset_roots: roots.into_iter().collect(),
            overrides: self.each("overrides", parse)?,
            bundle: BUNDLE,
        })
    }

    pub fn mission(&mut self) -> Answer<MissionOptions> {
        Ok(MissionOptions {
            epoch: self.parsed("epoch")?,
            rate: self.get("rate")?,
            duration_s: self.seconds("duration")?,
            every_s: None,
            site: self.parsed("site")?,
            dems: self.each("dems", parse)?,
            base: self.parsed("base")?,
            kernels: self.each("kernels", parse)?,
            scene: self.loading()?,
        })
    }
}

pub fn required<T>(name: &str, value: Option<T>) -> Answer<T> {
    value.ok_or_else(|| Diagnostic::new(Code::Missing, format!("`{name}` is needed")))
}

pub fn parse<T: FromStr<Err: Display>>(value: Value) -> Answer<T> {
    value.as_str().ok_or_else(|| invalid(format!("{value} is not text")))?.parse().map_err(invalid)
}

pub fn seconds(value: Value) -> Answer<f64> {
    match value {
        Value::String(text) => parse_duration(&text).map_err(invalid),
        other => (other.as_f64().filter(|seconds| *seconds >= 0.0)).ok_or_else(|| {
            invalid(format!("{other} is no span of time; give seconds, a timedelta or text such as \"6h\""))
        }),
    }
}

/// The keyword that messages are to name for a setting, where that is not the library's own name for it.
pub fn keyword(setting: Setting) -> Option<&'static str> {
    Some(match setting {
        Setting::Mast => "the `mast_m` option",
        Setting::MaxSlope => "the `max_slope_deg` option",
        Setting::Speed => "the `speed_mps` option",
        Setting::DemError => "the `dem_error_m` option",
        Setting::DemCorrelation => "the `dem_correlation_m` option",
        Setting::Stops => "the `to` option",
        _ => return None,
    })
}
