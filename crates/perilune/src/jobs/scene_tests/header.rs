//! The `//! key: value` lines at the top of a test.

use std::{fmt::Display, path::Path, str::FromStr, time::Duration};

use perilune_frames::{LatLon, text::did_you_mean};
use perilune_scene::{Asset, LoadOptions, Override};
use perilune_sim::{BUNDLE, Limit, MissionOptions, builtin_scene};
use perilune_sky::{Cadence, Epoch, parse_duration};

const KEYS: [&str; 12] = [
    "scene",
    "set",
    "site",
    "epoch",
    "rate",
    "every",
    "limit",
    "timeout",
    "expect-error",
    "expect-fault",
    "expect-breach",
    "ignore",
];

/// What a test says about how it is run.
#[derive(Clone, Default)]
pub(super) struct Header {
    pub scene: Option<String>,
    pub timeout: Option<Duration>,
    /// Text of the error that the load or the script must end with.
    pub expect_error: Option<String>,
    /// Text of each fault that must be raised.
    pub expect_faults: Vec<String>,
    /// Text of each flight rule that must be broken.
    pub expect_breaches: Vec<String>,
    /// Flight rules, besides the scene's own.
    pub limits: Vec<Limit>,
    /// Why it is not run.
    pub ignore: Option<String>,
    /// The celestial time between telemetry rows.
    pub every: Option<Cadence>,
    overrides: Vec<Override>,
    site: Option<LatLon>,
    epoch: Option<Epoch>,
    rate: Option<f64>,
}

fn parsed<T: FromStr<Err: Display>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: T::Err| error.to_string())
}

/// Reads the wall time that a test may take, such as `90s`.
pub fn parse_time_limit(text: &str) -> Result<Duration, String> {
    let seconds = parse_duration(text).map_err(|error| error.to_string())?;
    let limit = Duration::try_from_secs_f64(seconds).ok().filter(|limit| !limit.is_zero());
    limit.ok_or_else(|| format!("`{text}` is no time limit; give one such as 90s"))
}

impl Header {
    /// Reads the comments that open a script. An error gives its line.
    pub fn parse(script: &str) -> Result<Self, (usize, String)> {
        let mut header = Self::default();
        let mut is_at_top = true;
        for (index, line) in script.replace("\r\n", "\n").split(['\n', '\r']).map(str::trim).enumerate() {
            is_at_top &= line.is_empty() || line.starts_with("//");
            if let Some(comment) = line.strip_prefix("//!") {
                header.read(comment.trim(), is_at_top).map_err(|problem| (index + 1, problem))?;
            }
        }
        Ok(header)
    }

    /// Takes an entry, passes over prose, and refuses an entry that would otherwise go unheeded.
    fn read(&mut self, comment: &str, is_at_top: bool) -> Result<(), String> {
        // Rhai's own `//!` comments are prose, in which no single word comes before a colon.
        match comment.split_once(':').filter(|(key, _)| !key.trim().contains(' ')) {
            Some((key, value)) if is_at_top => self.set(&key.trim().to_lowercase(), value.trim()),
            Some((key, _)) if KEYS.contains(&key.trim()) => {
                Err(format!("`{key}` comes after code; move it to the top of the script"))
            }
            Some(_) => Ok(()),
            None => Self::without_colon(comment).map_or(Ok(()), |(key, value)| {
                Err(format!("a colon is missing; write `//! {key}: {value}`"))
            }),
        }
    }

    /// The key and value of `epoch 2027-03-01` or `rate = 10`, but not of a sentence that opens with a key.
    fn without_colon(comment: &str) -> Option<(&str, &str)> {
        let (key, value) = comment.split_once([' ', '='])?;
        let value = value.trim_start_matches([' ', '=']);
        let is_sentence = ["scene", "ignore"].contains(&key) && value.contains(' ');
        (!is_sentence && Self::default().set(key, value).is_ok()).then_some((key, value))
    }

    fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        match key.replace('_', "-").as_str() {
            known if KEYS.contains(&known) && value.is_empty() => {
                return Err(format!("`{key}` needs a value"));
            }
            "scene" => self.scene = Some(value.to_owned()),
            "set" => self.overrides.push(parsed(value)?),
            "site" => self.site = Some(parsed(value)?),
            "epoch" => self.epoch = Some(parsed(value)?),
            "rate" => {
                self.rate = Some(value.parse().map_err(|_| format!("the rate `{value}` is not a number"))?)
            }
            "every" => self.every = Some(parsed(value)?),
            "limit" => self.limits.push(parsed(value)?),
            "timeout" => self.timeout = Some(parse_time_limit(value)?),
            "expect-error" => self.expect_error = Some(value.to_owned()),
            "expect-fault" => self.expect_faults.push(value.to_owned()),
            "expect-breach" => self.expect_breaches.push(value.replace(' ', "")),
            "ignore" => self.ignore = Some(value.to_owned()),
            _ => return Err(format!("`{key}` is not a key of a test's header{}", did_you_mean(key, KEYS))),
        }
        Ok(())
    }

    /// The scene that it names, if it names one.
    pub fn scene_asset(&self, script: &Path) -> Option<Result<Asset, String>> {
        let scene = self.scene.as_deref()?;
        Some(match scene.strip_prefix("builtin:") {
            Some(name) => builtin_scene(name).map_err(|error| error.to_string()),
            None => LoadOptions { bundle: BUNDLE, ..LoadOptions::default() }
                .locate(scene, &script.to_owned().into()),
        })
    }

    /// The job's options, with the test's own on top.
    pub fn options(&self, mut options: MissionOptions) -> MissionOptions {
        options.scene.overrides.extend(self.overrides.iter().cloned());
        MissionOptions {
            site: self.site.or(options.site),
            epoch: self.epoch.or(options.epoch),
            rate: self.rate.or(options.rate),
            ..options
        }
    }
}
