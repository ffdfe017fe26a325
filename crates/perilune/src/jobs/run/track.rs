//! Where each vehicle went, as GeoJSON that can also be followed as a route.

use perilune_frames::{Code, Diagnostic, Geodetic, Setting};
use perilune_sim::{Mission, Simulation};
use perilune_survey::features::{self, Feature};
use serde_json::json;

use crate::jobs::trails::{Path, Trails};

const MOST_POINTS: usize = 50_000;

/// Refuses a scene whose places have no latitude and longitude.
pub(super) fn check(mission: &Mission) -> Result<(), Diagnostic> {
    let problem = format!("{} needs a site; set perilune:site:latitude and :longitude", Setting::Track);
    mission
        .site
        .map(drop)
        .ok_or_else(|| Diagnostic::new(Code::Missing, problem).in_file(&mission.scene.source))
}

/// A warning, if the track has no line in it.
pub(super) fn warning(simulation: &Simulation) -> Option<Diagnostic> {
    let problem =
        format!("{} is empty, as the scene has no vehicle and nothing moved near the site", Setting::Track);
    let is_empty = simulation.world().resource::<Trails>().paths().is_empty();
    is_empty.then(|| Diagnostic::new(Code::Doubtful, problem))
}

pub(super) fn geojson(simulation: &Simulation) -> String {
    let (mission, paths) = (simulation.mission(), simulation.world().resource::<Trails>().paths());
    let lines = paths.into_iter().map(|(prim, path)| line(mission, prim, path));
    mission.site.map_or_else(String::new, |site| features::collection(site.body, lines))
}

fn line(mission: &Mission, prim: &str, path: &Path) -> Feature {
    let mut fixes = path.simplified(MOST_POINTS);
    // A line has two points, even in a run of no length.
    if let [only] = fixes[..] {
        fixes.push(only);
    }
    let points: Vec<Geodetic> = fixes.iter().filter_map(|fix| mission.geodetic(fix.point_m)).collect();
    let times: Vec<_> = fixes.iter().map(|fix| fix.epoch.to_string()).collect();
    let (start, end) = (times.first(), times.last());
    let properties = json!({ "prim": prim, "length_m": path.length_m(), "start_utc": start, "end_utc": end, "coordTimes": times });
    Feature::line(&points, properties)
}
