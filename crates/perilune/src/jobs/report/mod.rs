//! Gathers a finished run into the page's plain data.

mod results;
mod sources;

use std::path::Path;

use glam::{DQuat, DVec3};
use perilune_core::Describe;
use perilune_frames::{Diagnostic, Pose};
use perilune_sim::{Mission, ProbeLog, Row, Simulation, Telemetry};
use perilune_sky::Epoch;
use perilune_survey::{
    WindowKind,
    report::{Column, Lane, Panorama, Probe, Relief, Report, Topic, Trail},
};
use perilune_terrain::Dem;

pub(super) use self::sources::{Sources, listed};
use super::{
    launch,
    trails::{FARTHEST_M, SHORTEST_TRAIL_M, Trails},
    verdict::Verdict,
};

/// Each takes a thousand rays, and a screen of the page.
const MOST_PANORAMAS: usize = 6;
/// The Sun moves half a degree in this time.
const TRACK_STEP_S: f64 = 3600.0;
const MOST_TRACK_STEPS: f64 = 4000.0;
const MOST_TRAILS: usize = 8;
const MOST_TRAIL_POINTS: usize = 2048;

/// The report's HTML. `rows` are the run's telemetry rows, evenly thinned to a few thousand at most.
pub(super) fn page(simulation: &Simulation, rows: &[Row], sources: &Sources) -> Result<String, Diagnostic> {
    let (mut report, up_azimuth_rad) =
        (gather(simulation, rows, sources)?, map_up_azimuth_rad(simulation.mission()));
    report.relief = relief(&report, simulation.mission(), up_azimuth_rad);
    Ok(report.html_turned(up_azimuth_rad)?)
}

fn gather(simulation: &Simulation, rows: &[Row], sources: &Sources) -> Result<Report, Diagnostic> {
    let mission = simulation.mission().clone();
    let duration_s = simulation.elapsed_s();
    let (start, end) = (mission.start, simulation.clock().celestial.epoch_at(duration_s));
    let off_schedule = |epoch: Epoch, elapsed_s: f64| (epoch.since_s(start) - elapsed_s).abs() > 1e-3;
    let source = mission.scene.source.to_string();
    let mut report = Report {
        title: Path::new(&source)
            .file_stem()
            .map_or(source.clone(), |stem| stem.to_string_lossy().into_owned()),
        place: place(&mission, DVec3::ZERO)
            .zip(mission.site)
            .map_or_else(String::new, |(place, site)| format!("{}, {place}", site.body)),
        start,
        end,
        duration_s,
        epoch_jumped: off_schedule(end, duration_s)
            || rows.iter().any(|row| off_schedule(row.epoch, row.elapsed_s)),
        synthetic_terrain: mission.terrain.is_synthetic(),
        failure: Some(Verdict::of(simulation))
            .filter(|verdict| !verdict.is_ok())
            .map(|verdict| verdict.to_string()),
        warnings: simulation
            .warnings()
            .iter()
            .cloned()
            .chain(launch::cut_short(simulation).map(|warning| warning.to_string()))
            .collect(),
        trails: trails(simulation.world().resource()),
        rows_elapsed_s: rows.iter().map(|row| row.elapsed_s).collect(),
        columns: columns(simulation.world().resource(), rows),
        inputs: sources.groups(simulation),
        ..Report::default()
    };

    let epochs: Vec<Epoch> = if report.epoch_jumped {
        rows.iter().map(|row| row.epoch).collect()
    } else {
        let steps = (duration_s / TRACK_STEP_S).clamp(480.0, MOST_TRACK_STEPS) as u32;
        (0..=steps).map(|step| start.plus_s(duration_s * f64::from(step) / f64::from(steps))).collect()
    };
    for (prim, log) in simulation.prims_with::<ProbeLog>() {
        report.lanes.extend(lanes(prim, log));
        let position_m = simulation.pose(prim)?.pose.translation;
        let place = place(&mission, position_m).unwrap_or_default();
        let mut probe =
            Probe { prim: prim.to_owned(), place, position_m, windows: log.windows(), ..Probe::default() };
        if report.probes.len() < MOST_PANORAMAS {
            look_around(&mut probe, &mission, &epochs);
        }
        report.probes.push(probe);
    }

    // A probe has a section of its own, with more than its results hold.
    let mut others = simulation.results();
    others.retain(|results| results.kind != ProbeLog::KIND);
    results::add(&mut report, &others);
    report.lanes.sort_by(|a, b| a.prim.cmp(&b.prim));
    Ok(report)
}

/// The paths that went somewhere, and that stay on a map of the site.
fn trails(trails: &Trails) -> Vec<Trail> {
    let moved = trails.paths().into_iter().filter(|(_, path)| path.length_m() >= SHORTEST_TRAIL_M);
    let trails = moved.map(|(prim, path)| Trail {
        prim: prim.to_owned(),
        points_m: path.simplified(MOST_TRAIL_POINTS).iter().map(|fix| fix.point_m).collect(),
        length_m: path.length_m(),
    });
    let is_near = |trail: &Trail| trail.points_m.iter().all(|point_m| point_m.length() < FARTHEST_M);
    trails.filter(is_near).take(MOST_TRAILS).collect()
}

/// The azimuth at the site of what is up in maps of its first DEM, as a GIS shows them too. With no DEM it is north.
fn map_up_azimuth_rad(mission: &Mission) -> f64 {
    let of_dem = |dem: &Dem| {
        let (site, grid) = (mission.site?.pose, dem.grid());
        let pixel = grid.pixel_at(site.translation.normalize())?;
        let is_inside = |at: f64, length: usize| (-0.5..=length as f64 - 0.5).contains(&at);
        let [_, down_m] = grid.pixel_sides_m(pixel)?;
        let up = site.rotation.conjugate() * -down_m;
        (is_inside(pixel.x, grid.width()) && is_inside(pixel.y, grid.height())).then(|| up.x.atan2(-up.z))
    };
    mission.terrain.first_dem().into_iter().chain(mission.terrain.dems()).find_map(of_dem).unwrap_or(0.0)
}

fn place(mission: &Mission, point_m: DVec3) -> Option<String> {
    let geodetic = mission.geodetic(point_m)?;
    Some(format!("{}, height {:.0} m", geodetic.place, geodetic.height_m.round() + 0.0))
}

/// The panorama and the tracks, from where the probe ended the run.
fn look_around(probe: &mut Probe, mission: &Mission, epochs: &[Epoch]) {
    let Some(lookout) = mission.lookout(probe.position_m) else { return };
    probe.panorama = Some(Panorama::survey(&mission.terrain, lookout.eye_fixed_m()));
    probe.track =
        epochs.iter().filter_map(|epoch| lookout.read(&mission.ephemeris.sample(*epoch).ok()?)).collect();
}

fn lanes(prim: &str, log: &ProbeLog) -> impl Iterator<Item = Lane> {
    let kinds = [
        ("Sunlight", Topic::Sun, WindowKind::Sunlight, WindowKind::FullSun),
        ("Earth in view", Topic::Earth, WindowKind::EarthView, WindowKind::FullEarth),
        ("Eclipse", Topic::Alert, WindowKind::Eclipse, WindowKind::Totality),
    ];
    let lane = |(label, topic, partly, wholly): (&str, _, _, _)| Lane {
        prim: prim.to_owned(),
        label: label.to_owned(),
        topic,
        partly_s: log.spans_s(partly),
        wholly_s: log.spans_s(wholly),
    };
    kinds.map(lane).into_iter().filter(|lane| lane.topic != Topic::Alert || !lane.partly_s.is_empty())
}

/// The traverse and the probes near it, closely framed or, if nothing moved, the probes in their landscape.
fn relief(report: &Report, mission: &Mission, up_azimuth_rad: f64) -> Option<Relief> {
    let mut points_m: Vec<DVec3> =
        report.trails.iter().flat_map(|trail| trail.points_m.iter().copied()).collect();
    let moved = !points_m.is_empty();
    let longest_m = report.trails.iter().map(|trail| trail.length_m).fold(0.0, f64::max);
    let nearby = |probe_m: &DVec3| {
        !moved || points_m.iter().any(|point_m| point_m.distance(*probe_m) < longest_m / 2.0)
    };
    let probes_m: Vec<_> = report.probes.iter().map(|probe| probe.position_m).filter(nearby).collect();
    points_m.extend(probes_m);
    let (lowest_m, highest_m) = mission.terrain.height_range_m();
    let site = mission.site.filter(|_| moved || lowest_m < highest_m)?;
    let turned = Pose { rotation: DQuat::from_rotation_y(-up_azimuth_rad), ..Pose::IDENTITY };
    points_m.iter_mut().for_each(|point_m| *point_m = turned.rotation.conjugate() * *point_m);
    Some(Relief::survey(&mission.terrain, site.pose * turned, &points_m, moved))
}

fn columns(telemetry: &Telemetry, rows: &[Row]) -> Vec<Column> {
    let column = |(index, name): (usize, &String)| {
        let (prim, quantity) = name.split_once('.').unwrap_or(("", name));
        let values = rows.iter().map(|row| row.values.get(index).copied().unwrap_or(f64::NAN)).collect();
        Column { prim: prim.to_owned(), quantity: quantity.to_owned(), values }
    };
    telemetry.columns().iter().enumerate().map(column).collect()
}
