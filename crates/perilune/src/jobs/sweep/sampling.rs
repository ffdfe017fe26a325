//! The random part of a sweep: where each sample touches down, and on what ground.

use std::{f64::consts::TAU, path::PathBuf};

use glam::DVec2;
use perilune_frames::{BodyId, Code, Diagnostic, LatLon, Setting};
use perilune_sim::Mission;
use perilune_survey::Ellipse;
use perilune_terrain::{DemClone, DemErrors};

use super::SweepJob;
use crate::jobs::monitor::Monitor;

const USUAL_SAMPLES: usize = 100;

/// What the samples of a sweep are drawn from. Every site, epoch and value gets the same draws, so that they
/// are compared on equal terms.
pub(super) struct Sampling {
    pub count: usize,
    pub seed: u64,
    /// The touchdowns' standard deviations.
    pub dispersion: Option<Ellipse>,
    pub errors: Option<DemErrors>,
    pub clones: Vec<DemClone>,
    /// The scene's own site, and its body's radius.
    pub target: LatLon,
    radius_m: f64,
}

/// One sample.
#[derive(Clone, Copy)]
pub(super) struct Draw<'a> {
    sampling: &'a Sampling,
    index: usize,
}

impl SweepJob {
    /// How many samples the job draws, if it draws any, once its options are known to agree.
    pub(super) fn sample_count(&self) -> Result<Option<usize>, Diagnostic> {
        use Setting::{Clones, DemCorrelation, DemError, Disperse, Samples, Seed};
        let (is_random, clones) = (self.disperse.is_some() || self.dem_error_m.is_some(), self.clones.len());
        let (code, problem) = match self.samples {
            _ if self.dem_error_m.is_some() && clones > 0 => {
                (Code::Conflict, format!("{Clones} have errors of their own; leave out {DemError}"))
            }
            _ if self.dem_correlation_m.is_some() && self.dem_error_m.is_none() => {
                (Code::Missing, format!("{DemCorrelation} shapes errors that have no size; give {DemError}"))
            }
            _ if self.seed.is_some() && !is_random => {
                (Code::Missing, format!("nothing is drawn with {Seed}; give {Disperse} or {DemError}"))
            }
            Some(0) => (Code::InvalidValue, format!("{Samples} must be at least 1")),
            Some(_) if !is_random && clones == 0 => (
                Code::Missing,
                format!("{Samples} would all be alike; give {Disperse}, {DemError} or {Clones}"),
            ),
            Some(count) if count < clones || (count > clones && !is_random) => {
                let problem = format!("{Samples} is {count}, and there are {clones} clones");
                (Code::Conflict, format!("{problem}; leave it out to run each clone once"))
            }
            given if clones > 0 => return Ok(given.or(Some(clones))),
            given => return Ok(is_random.then(|| given.unwrap_or(USUAL_SAMPLES))),
        };
        Err(Diagnostic::new(code, problem))
    }
}

impl Sampling {
    /// Reads each clone once, so that a bad one is refused before any case is run.
    pub fn new(job: &SweepJob, count: usize, base: &Mission, monitor: &Monitor) -> Result<Self, Diagnostic> {
        let site = base.site.ok_or_else(|| {
            let problem =
                "the scene has no site to land at; give a prim perilune:site:latitude and :longitude";
            Diagnostic::new(Code::Missing, problem).in_file(&base.scene.source)
        })?;
        if !job.clones.is_empty() && site.body != BodyId::MOON {
            let problem = format!("elevation models need a site on the Moon; leave out {}", Setting::Clones);
            return Err(Diagnostic::new(Code::Conflict, problem));
        }
        let correlation_m =
            job.dem_correlation_m.unwrap_or_else(|| DemErrors::usual_correlation_m(&base.terrain));
        let open = |path: &PathBuf| -> Result<_, Diagnostic> {
            monitor.check()?;
            Ok(DemClone::open(path, &base.terrain)?)
        };
        Ok(Self {
            count,
            seed: job.seed.unwrap_or(0),
            dispersion: job.disperse,
            errors: job.dem_error_m.map(|rms_m| DemErrors::new(rms_m, correlation_m)).transpose()?,
            clones: job.clones.iter().map(open).collect::<Result<_, _>>()?,
            target: site.origin.place,
            radius_m: base.terrain.radius_m(),
        })
    }

    /// A warning for the first of these targets at which a clone leaves the ground as it is.
    pub fn unreached(&self, mut targets: impl Iterator<Item = LatLon>, base: &Mission) -> Option<Diagnostic> {
        targets.find_map(|target| {
            let file = self.clones.iter().find(|clone| !clone.reaches(target.up(), &base.terrain))?.name();
            let problem = format!(
                "it does not change the ground at {target}, which lies outside it or on a finer DEM; check the site and {}",
                Setting::Clones
            );
            Some(Diagnostic::new(Code::NotCovered, problem).in_file(file.display()))
        })
    }

    pub fn draw(&self, index: usize) -> Draw<'_> {
        Draw { sampling: self, index }
    }

    /// A sentence for each thing that is drawn.
    pub fn description(&self) -> Vec<String> {
        let scatter = self.dispersion.map(|sigma| format!("touchdowns with a standard deviation of {sigma}"));
        let errors = self.errors.map(|errors| {
            format!(
                "errors in the ground of {} m RMS, correlated over {} m",
                errors.rms_m(),
                errors.correlation_m()
            )
        });
        let added = self.clones.iter().filter(|clone| clone.holds_errors()).count();
        let clones = (!self.clones.is_empty()).then(|| match added {
            0 => format!("{} clones of the ground", self.clones.len()),
            _ => format!(
                "{} clones of the ground, of which {added} hold errors alone and are added to it",
                self.clones.len()
            ),
        });
        let seed = (scatter.is_some() || errors.is_some()).then(|| format!("seed {}", self.seed));
        [scatter, errors, clones, seed].into_iter().flatten().collect()
    }
}

impl Draw<'_> {
    /// Random bits that depend only on the seed, this name and the sample's number (SplitMix64's finaliser).
    fn bits(self, name: &str) -> u64 {
        let mix = |state: u64, word: u64| {
            let bits = (state ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
            let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
            bits ^ (bits >> 31)
        };
        name.bytes().map(u64::from).chain([self.index as u64]).fold(mix(0, self.sampling.seed), mix)
    }

    /// The metres east and north of the target, by the Box-Muller transform. They are rounded to the
    /// millimetre, so that shards on unlike machines agree.
    pub fn miss_m(self) -> Option<DVec2> {
        let unit = |name| ((self.bits(name) >> 12) as f64 + 0.5) / (1_u64 << 52) as f64;
        let normal = DVec2::from_angle(TAU * unit("bearing")) * (-2.0 * unit("miss").ln()).sqrt();
        Some((self.sampling.dispersion?.matrix_m() * normal * 1e3).round() / 1e3 + 0.0)
    }

    /// Where it comes down, if touchdowns are dispersed. With no `target` it aims at the scene's own site.
    pub fn touchdown(self, target: Option<LatLon>) -> Option<LatLon> {
        let (target, miss_m) = (target.unwrap_or(self.sampling.target), self.miss_m()?);
        let [east, north, up] = target.east_north_up();
        let (sin, cos) = (miss_m.length() / self.sampling.radius_m).sin_cos();
        let place =
            LatLon::from_direction(up * cos + (east * miss_m.x + north * miss_m.y).normalize_or_zero() * sin);
        // Longitudes stay in the target's own range, so that a column of them does not jump by a turn.
        let turn_deg = if target.longitude_deg > 180.0 && place.longitude_deg < 0.0 { 360.0 } else { 0.0 };
        let rounded = |degrees: f64| (degrees * 1e9).round() / 1e9 + 0.0;
        Some(LatLon {
            latitude_deg: rounded(place.latitude_deg),
            longitude_deg: rounded(place.longitude_deg + turn_deg),
        })
    }

    /// The clones are taken in turn.
    fn dem_clone(&self) -> Option<&DemClone> {
        self.sampling.clones.get(self.index.checked_rem(self.sampling.clones.len())?)
    }

    /// Puts a mission on this sample's ground.
    pub fn ground(self, mission: Mission) -> Result<Mission, Diagnostic> {
        let terrain = match (self.dem_clone(), self.sampling.errors) {
            (Some(clone), _) => clone.terrain(&mission.terrain)?,
            (None, Some(errors)) => mission.terrain.with_errors(errors, self.bits("ground")),
            (None, None) => return Ok(mission),
        };
        Ok(mission.on_terrain(terrain))
    }

    /// The headings and cells that say what was drawn.
    pub fn labels(self) -> Vec<(String, String)> {
        let mut cells = vec![("sample".to_owned(), (self.index + 1).to_string())];
        if let Some(miss_m) = self.miss_m() {
            cells.extend([("east_m".into(), miss_m.x.to_string()), ("north_m".into(), miss_m.y.to_string())]);
        }
        let name = self.dem_clone().and_then(|clone| clone.name().file_name());
        cells.extend(name.map(|name| ("clone".into(), name.to_string_lossy().into_owned())));
        cells
    }
}
