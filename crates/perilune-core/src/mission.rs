//! A mission: a scene, and the sky, ground and clock that it runs under.

use std::{path::PathBuf, sync::Arc};

use bevy::prelude::Resource;
use glam::DVec3;
use perilune_frames::{BodyId, Code, Diagnostic, Geodetic, LatLon, MOON_RADIUS_M, Pose, Setting};
use perilune_scene::{Asset, LoadOptions, Scene, SiteAnchor};
use perilune_sky::{Cadence, CelestialTime, Ephemeris, Epoch, parse_duration};
use perilune_survey::Lookout;
use perilune_terrain::{Base, Terrain, TerrainSpec};

use crate::{Limit, lookouts::Lookouts, read_scene};

/// For a scene that gives no epoch.
const DEFAULT_EPOCH: &str = "2027-01-01T00:00:00Z";

/// What overrides or adds to a scene's own settings.
#[derive(Clone, Default)]
pub struct MissionOptions {
    /// The start.
    pub epoch: Option<Epoch>,
    /// Celestial seconds per world second.
    pub rate: Option<f64>,
    /// In celestial seconds.
    pub duration_s: Option<f64>,
    /// Celestial seconds between telemetry rows. With none, no rows are taken.
    pub every_s: Option<f64>,
    /// Moves the site, which then stands on the ground.
    pub site: Option<LatLon>,
    /// Elevation models, besides the scene's.
    pub dems: Vec<PathBuf>,
    /// What lies outside the elevation models.
    pub base: Option<Base>,
    /// SPICE kernels, besides the built-in ones.
    pub kernels: Vec<PathBuf>,
    /// Asset roots and attribute overrides.
    pub scene: LoadOptions,
}

/// Where the scene stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Site {
    /// The body it stands on.
    pub body: BodyId,
    /// Its origin.
    pub origin: Geodetic,
    /// The site frame in the body-fixed frame.
    pub pose: Pose,
}

/// Everything that a run reads and never changes. Cloning it is cheap.
#[derive(Resource, Clone)]
pub struct Mission {
    /// The composed scene.
    pub scene: Arc<Scene>,
    /// The kernels.
    pub ephemeris: Arc<Ephemeris>,
    /// The ground of the site's body.
    pub terrain: Arc<Terrain>,
    /// None for a plain `World` scene, which has no ground and no sky.
    pub site: Option<Site>,
    /// The epoch at world time zero.
    pub start: Epoch,
    /// The celestial rate at the start.
    pub rate: f64,
    /// In celestial seconds.
    pub duration_s: Option<f64>,
    /// Celestial seconds between telemetry rows.
    pub every_s: Option<f64>,
    /// What it was loaded with, and can be again.
    pub options: MissionOptions,
    /// The warnings from the scene, the kernels and the terrain, as they are printed.
    pub warnings: Vec<String>,
    diagnostics: Vec<Diagnostic>,
    cadence: Option<Cadence>,
    limits: Vec<Limit>,
    terrain_spec: Option<TerrainSpec>,
    lookouts: Arc<Lookouts>,
}

impl Mission {
    /// Reads a scene and all that it needs.
    pub fn open(source: &Asset, options: &MissionOptions) -> Result<Self, Diagnostic> {
        Self::assemble(Arc::new(read_scene(source, &options.scene)?), options, None)
    }

    /// Reads the scene afresh under `options`, and keeps the limits, and the kernels and terrain that are still named.
    pub fn reopen(&self, options: &MissionOptions) -> Result<Self, Diagnostic> {
        Self::assemble(Arc::new(read_scene(&self.scene.source, &options.scene)?), options, Some(self))
    }

    fn assemble(
        scene: Arc<Scene>,
        options: &MissionOptions,
        earlier: Option<&Self>,
    ) -> Result<Self, Diagnostic> {
        let ephemeris = match earlier.filter(|earlier| earlier.options.kernels == options.kernels) {
            Some(earlier) => earlier.ephemeris.clone(),
            None => Arc::new(Ephemeris::load(&options.kernels)?),
        };
        let anchor = scene.site.as_ref();
        let blame_as = |code, name: &str, problem: &dyn std::fmt::Display| {
            let prim = anchor.map_or("/", |anchor| &scene.prim(anchor.prim).path);
            Diagnostic::new(code, problem)
                .in_file(&scene.source)
                .at_prim(prim)
                .at_attribute(format!("perilune:{name}"))
        };
        let blame = |name: &str, problem: &dyn std::fmt::Display| blame_as(Code::InvalidValue, name, problem);
        let mut diagnostics = [scene.diagnostics(), ephemeris.diagnostics()].concat();

        let start = match (options.epoch, anchor.map(|anchor| anchor.epoch.as_deref())) {
            (Some(epoch), _) => epoch,
            (None, Some(Some(text))) => text.parse().map_err(|error| blame("clock:epoch", &error))?,
            (None, Some(None)) => {
                let problem = format!(
                    "not set, so the clock starts at {DEFAULT_EPOCH}; set it, or give {}",
                    Setting::Epoch
                );
                diagnostics.push(blame_as(Code::Missing, "clock:epoch", &problem));
                DEFAULT_EPOCH.parse()?
            }
            (None, None) => DEFAULT_EPOCH.parse()?,
        };
        let duration_s = match (options.duration_s, anchor.and_then(|anchor| anchor.duration.as_deref())) {
            (None, Some(text)) => {
                Some(parse_duration(text).map_err(|error| blame("clock:duration", &error))?)
            }
            (given, _) => given,
        };
        let rate = options.rate.or(anchor.and_then(|anchor| anchor.rate)).unwrap_or(1.0);
        CelestialTime::new(start, rate).map_err(|error| {
            if options.rate.is_some() { error.into() } else { blame("clock:rate", &error) }
        })?;
        ephemeris.check_span(start, start.plus_s(duration_s.unwrap_or(0.0)))?;

        let terrain_spec = match anchor.filter(|anchor| anchor.body == BodyId::MOON) {
            Some(anchor) => Some(TerrainSpec {
                dems: anchor.dems.iter().chain(&options.dems).cloned().collect(),
                base: match (options.base, &anchor.base) {
                    (None, Some(text)) => text.parse().map_err(|error| blame("terrain:base", &error))?,
                    (given, _) => given.unwrap_or_default(),
                },
                detail_seed: anchor.detail_seed,
            }),
            None => None,
        };
        let place = options.site.or(anchor.map(|anchor| anchor.place)).unwrap_or_default();
        let is_same_ground =
            |earlier: &&Self| earlier.terrain_spec == terrain_spec && earlier.terrain.is_about(place);
        let terrain = match (&terrain_spec, earlier.filter(is_same_ground)) {
            (Some(_), Some(earlier)) => earlier.terrain.clone(),
            (Some(spec), None) => Arc::new(Terrain::load_about(spec, place)?),
            (None, _) => Arc::new(
                smooth_ground(anchor, options, &ephemeris)
                    .map_err(|why| blame_as(Code::Missing, "site:body", &why))?,
            ),
        };
        diagnostics.extend_from_slice(terrain.diagnostics());
        let site = anchor.map(|anchor| place_site(anchor, options.site, &terrain));
        let site = site.transpose().map_err(|why| blame_as(Code::NotCovered, "site:latitude", &why))?;
        let coverage = site.and_then(|site| terrain.coverage_warning(site.origin.place));
        diagnostics.extend(coverage.map(|warning| Diagnostic::new(Code::NotCovered, warning)));

        let on_same_ground = earlier.filter(|earlier| Arc::ptr_eq(&earlier.terrain, &terrain));
        let lookouts = on_same_ground.map(|earlier| earlier.lookouts.clone()).unwrap_or_default();
        let (every_s, options) = (options.every_s, options.clone());
        Ok(Self {
            scene,
            ephemeris,
            terrain,
            site,
            start,
            rate,
            duration_s,
            every_s,
            options,
            warnings: diagnostics.iter().map(Diagnostic::to_string).collect(),
            diagnostics,
            cadence: None,
            limits: earlier.map(|earlier| earlier.limits.clone()).unwrap_or_default(),
            terrain_spec,
            lookouts,
        })
    }

    /// The same mission on other ground, such as its own [with errors](Terrain::with_errors). The site keeps
    /// its place, and its height above the ground.
    #[must_use]
    pub fn on_terrain(mut self, terrain: Terrain) -> Self {
        if let Some(site) = &mut self.site
            && let Some(old_m) = self.terrain.height(site.origin.place)
            && let Some(new_m) = terrain.height(site.origin.place)
        {
            site.origin.height_m = new_m + (site.origin.height_m - old_m);
            site.pose = site.origin.site_pose(terrain.radius_m());
        }
        for warning in terrain.diagnostics() {
            if !self.warnings.contains(&warning.to_string()) {
                self.warnings.push(warning.to_string());
                self.diagnostics.push(warning.clone());
            }
        }
        (self.terrain, self.lookouts) = (Arc::new(terrain), Arc::default());
        self
    }

    /// Takes telemetry rows at this cadence, which may keep them on the UTC hour. A duration that falls
    /// milliseconds short of such a row is lengthened to reach it.
    pub fn set_cadence(&mut self, cadence: Cadence) {
        (self.every_s, self.cadence) = (Some(cadence.nominal_s()), Some(cadence));
        if let Some(duration_s) = self.duration_s.as_mut().filter(|_| cadence.is_utc()) {
            let last = cadence.count(self.start, *duration_s).saturating_sub(1);
            *duration_s = duration_s.max(cadence.offset_s(self.start, last));
        }
    }

    /// The cadence of telemetry rows, if any are taken.
    pub fn cadence(&self) -> Option<Cadence> {
        let every_s = self.every_s?;
        Some(
            self.cadence
                .filter(|cadence| cadence.nominal_s() == every_s)
                .unwrap_or(Cadence::of_seconds(every_s)),
        )
    }

    /// Holds the run to these flight rules, as well as to the scene's own.
    pub fn add_limits(&mut self, limits: &[Limit]) {
        self.limits.extend_from_slice(limits);
    }

    /// The flight rules that have been added to the scene's own.
    pub fn limits(&self) -> &[Limit] {
        &self.limits
    }

    /// The mission's [`warnings`](Self::warnings), each with its code, place and remedy.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        // The lines are a public field, which a program may have added to or cut.
        let typed = |line: &String| self.diagnostics.iter().find(|known| known.to_string() == *line).cloned();
        self.warnings
            .iter()
            .map(|line| typed(line).unwrap_or_else(|| Diagnostic::new(Code::Other, line)))
            .collect()
    }

    /// The view from a point of the site frame. Reloads on the same ground share its skyline.
    pub fn lookout(&self, point_m: DVec3) -> Option<Arc<Lookout>> {
        let site = self.site?;
        Some(self.lookouts.at(&self.terrain, site.body, site.pose.transform_point(point_m)))
    }

    /// The latitude, longitude and height of a point of the site frame.
    pub fn geodetic(&self, point_m: DVec3) -> Option<Geodetic> {
        Some(Geodetic::from_position(self.site?.pose.transform_point(point_m), self.terrain.radius_m()))
    }

    /// How far a point of the site frame is above the ground beneath it.
    pub fn clearance_m(&self, point_m: DVec3) -> Option<f64> {
        let fixed = self.site?.pose.transform_point(point_m);
        Some(fixed.length() - self.terrain.radius_m() - self.terrain.height_along(fixed.try_normalize()?)?)
    }

    /// The point of the site frame with this X and Z that is `clearance_m` above the ground.
    pub fn on_ground(&self, x_m: f64, z_m: f64, clearance_m: f64) -> Option<DVec3> {
        let site = self.site?;
        let site_radius_m = self.terrain.radius_m() + site.origin.height_m;
        let mut point = DVec3::new(x_m, 0.0, z_m);
        // Away from the origin the vertical leans, so a new height stands over other ground.
        for _ in 0..8 {
            let up = site.pose.transform_point(point).try_normalize()?;
            let radius_m = self.terrain.radius_m() + self.terrain.height_along(up)? + clearance_m;
            let y = (radius_m * radius_m - x_m * x_m - z_m * z_m).sqrt() - site_radius_m;
            if (std::mem::replace(&mut point.y, y) - y).abs() < 1e-8 {
                break;
            }
        }
        point.is_finite().then_some(point)
    }
}

/// The ground of a site that is not on the Moon, and a stand-in for a scene with no site.
fn smooth_ground(
    anchor: Option<&SiteAnchor>,
    options: &MissionOptions,
    ephemeris: &Ephemeris,
) -> Result<Terrain, String> {
    if !options.dems.is_empty() || anchor.is_some_and(|anchor| !anchor.dems.is_empty()) {
        return Err("elevation models need a site on the Moon; add one, or leave them out".into());
    }
    let Some(SiteAnchor { body, .. }) = anchor else {
        return match options.site {
            Some(_) => {
                Err("the scene has no site to move; give a prim perilune:site:latitude and :longitude".into())
            }
            None => Ok(Terrain::sphere(MOON_RADIUS_M)),
        };
    };
    let known = ephemeris.body(*body).map(|known| Terrain::sphere(known.radius_m));
    known.ok_or_else(|| {
        format!("the kernels give no path or radius for {body}; add them with {}", Setting::Kernels)
    })
}

fn place_site(anchor: &SiteAnchor, moved: Option<LatLon>, terrain: &Terrain) -> Result<Site, String> {
    let place = moved.unwrap_or(anchor.place);
    let height_m =
        (anchor.height_m.filter(|_| moved.is_none())).or_else(|| terrain.height(place)).ok_or_else(|| {
            format!("no elevation model covers {place}; move the site, or use the global or sphere base")
        })?;
    let origin = Geodetic { place, height_m };
    Ok(Site { body: anchor.body, origin, pose: origin.site_pose(terrain.radius_m()) })
}
