//! The report's page, read back as text.

use glam::{DVec2, DVec3};
use perilune_frames::{Geodetic, LatLon, MOON_RADIUS_M};
use perilune_survey::report::{
    Column, Entry, Figure, Lane, Listing, Panorama, Probe, Relief, Report, Topic, Trail,
};
use perilune_terrain::{Base, Terrain, TerrainSpec};

use crate::{
    raster::polar_dem::PolarDem,
    sites::{DAY_S, epoch, on_sphere, read, sky},
};

/// Two days around Blue Ghost's eclipse, with `name` wherever a user's text can go.
fn full_report(name: &str) -> Report {
    let (start, duration_s) = (epoch("2025-03-13"), 2.0 * DAY_S);
    let (lookout, terrain) = (on_sphere(18.56, 61.81, 2.0), Terrain::sphere(MOON_RADIUS_M));
    let site = Geodetic { place: LatLon::from_direction(lookout.eye_fixed_m()), height_m: 0.0 }
        .site_pose(MOON_RADIUS_M);
    let points_m = vec![DVec3::ZERO, DVec3::new(100.0, 1.0, 0.0), DVec3::new(100.0, 2.0, -100.0)];
    let rows_elapsed_s: Vec<f64> = (0..=4000).map(|row| f64::from(row) * duration_s / 4000.0).collect();
    let text = || name.to_owned();
    let spike = (0..=4000).map(|row| if row == 1234 { 500.0 } else { 0.0 }).collect();
    let lit_s = vec![0.0..DAY_S, DAY_S + 1.0..duration_s];
    Report {
        title: text(),
        place: text(),
        start,
        end: start.plus_s(duration_s),
        duration_s,
        epoch_jumped: false,
        synthetic_terrain: false,
        failure: Some(text()),
        warnings: vec![text()],
        figures: vec![Figure {
            topic: Topic::Power,
            label: text(),
            prim: text(),
            value: text(),
            note: text(),
        }],
        probes: vec![Probe {
            prim: text(),
            place: text(),
            position_m: DVec3::ZERO,
            panorama: Some(Panorama::survey(&terrain, lookout.eye_fixed_m())),
            track: rows_elapsed_s
                .iter()
                .step_by(40)
                .map(|elapsed_s| read(&lookout, start.plus_s(*elapsed_s)))
                .collect(),
            windows: lookout.windows(&sky(), start, start.plus_s(duration_s)).expect("in the span"),
        }],
        lanes: vec![Lane {
            prim: text(),
            label: text(),
            topic: Topic::Sun,
            partly_s: lit_s.clone(),
            wholly_s: lit_s,
        }],
        listings: vec![Listing {
            prim: text(),
            entries: vec![Entry { name: text(), topic: Topic::Link, start, end: None }],
        }],
        relief: Some(Relief::survey(&terrain, site, &points_m, true)),
        trails: vec![Trail { prim: text(), points_m, length_m: 200.0 }],
        rows_elapsed_s,
        columns: vec![
            Column { prim: text(), quantity: format!("{name}_w"), values: spike },
            Column { prim: text(), quantity: text(), values: vec![7.0; 4001] },
        ],
        inputs: vec![(text(), vec![text()])],
    }
}

fn html(report: &Report) -> String {
    report.html().expect("a page")
}

/// The values of an attribute in the tags that begin with `opening`.
fn attributes<'a>(page: &'a str, opening: &str, name: &str) -> Vec<&'a str> {
    let value =
        |rest: &'a str| rest.split('>').next()?.split(&format!(" {name}=\"")).nth(1)?.split('"').next();
    page.split(opening).skip(1).filter_map(value).collect()
}

#[test]
fn the_page_has_every_section_and_needs_nothing_else() {
    let page = html(&full_report("Lander"));
    assert_eq!(
        attributes(&page, "<section", "id"),
        ["sky", "timeline", "windows", "ground", "telemetry", "inputs"]
    );
    assert!(page.contains("Totality</td><td>2025-03-14 06:17:"), "the table of windows");
    assert!(page.contains("travelled 200 m") && page.contains("longest night 2.3 h"));
    assert!(
        attributes(&page, "<", "href")
            .iter()
            .all(|link| link.starts_with('#') || link.starts_with("data:image/jpeg;base64,/9j/"))
    );
    for outside in ["<script", "<link", " src=", "http:", "https:", "@import", "NaN ", "Synthetic"] {
        assert!(!page.contains(outside), "{outside}");
    }
}

#[test]
fn names_stay_text() {
    let (plain, marked_up) = (html(&full_report("Lander")), html(&full_report("\"'><b>R&D {{ 1 + 1 }}")));
    assert_eq!(marked_up.replace("&quot;&#x27;&gt;&lt;b&gt;R&amp;D {{ 1 + 1 }}", "Lander"), plain);
}

#[test]
fn a_path_wraps_at_its_slashes_and_each_warning_is_an_item() {
    let page = html(&Report { warnings: vec!["one".into(), "two".into()], ..full_report("/Site/<b>/Mast") });
    assert!(page.contains("<code>/Site/<wbr>&lt;b&gt;/<wbr>Mast</code>"));
    assert!(page.contains("<li>one</li><li>two</li>"));
}

#[test]
fn the_nearest_ridge_is_the_ground_beside_the_eye_however_far_the_skyline() {
    let folder = tempfile::tempdir().expect("a folder");
    let tower_m = |at_m: DVec2| if at_m.length() <= 20.5 { 5000.0 } else { 0.0 };
    let dem =
        PolarDem { centre_m: DVec2::ZERO, side: 61, pixel_m: 1.0 }.write(folder.path(), "tower", tower_m);
    let spec = TerrainSpec { dems: vec![dem], base: Base::Sphere, detail_seed: None };
    let terrain = Terrain::load(&spec).expect("the DEM loads");
    let panorama = Panorama::survey(&terrain, DVec3::NEG_Z * (MOON_RADIUS_M + 5002.0));
    // The limb is 131 km away. The tower's edge is 20 m away and 2 m down, which is 5.7 degrees.
    assert!(panorama.reach_m > 100e3);
    let nearest_deg = panorama.ridges_deg.last().expect("a ridge");
    assert!(nearest_deg.iter().all(|degrees| (*degrees + 5.7).abs() < 0.8), "{nearest_deg:?}");
}

#[test]
fn the_traverse_is_drawn_north_up() {
    let page = html(&full_report("Lander"));
    // 100 m east and then 100 m north, in a map 150 m and 640 units wide.
    assert_eq!(attributes(&page, "<path class=\"casing\"", "d"), ["M106.7 533.3h0L533.3 533.3L533.3 106.7"]);
}

#[test]
fn a_spike_of_one_row_and_a_shadow_of_one_second_both_show() {
    let page = html(&full_report("Lander"));
    let line = *attributes(&page, "<path class=\"line\"", "d").last().expect("a plot");
    let heights = line.split('L').skip(1).filter_map(|point| point.split(' ').nth(1)?.parse::<f64>().ok());
    assert_eq!(heights.filter(|y| *y < 20.0).count(), 1);

    let lane = page.split("<g class=\"wholly\">").nth(1).expect("a lane");
    let numbers = |name| {
        attributes(lane, "<rect", name)
            .iter()
            .map(|text| text.parse().expect("a number"))
            .collect::<Vec<f64>>()
    };
    assert!(numbers("x")[1] - numbers("x")[0] - numbers("width")[0] > 0.5);
}

#[test]
fn synthetic_terrain_and_a_jump_of_the_epoch_are_declared() {
    let page = html(&Report { synthetic_terrain: true, epoch_jumped: true, ..full_report("Lander") });
    assert!(
        page.contains("Synthetic terrain")
            && page.contains("the epoch jumped")
            && page.contains(">12 h</text>")
    );
}

#[test]
fn a_run_with_nothing_in_it_or_no_finite_numbers_still_has_a_page() {
    assert_eq!(attributes(&html(&Report::default()), "<section", "id"), ["inputs"]);

    let mut report = Report { duration_s: 0.0, ..full_report("Lander") };
    report.columns[0].values[..3].copy_from_slice(&[f64::NAN, f64::INFINITY, -1e308]);
    report.columns[1].values.fill(f64::NAN);
    report.probes[0].track.clear();
    report.trails[0].points_m.clear();
    let page = html(&report);
    assert!(
        page.contains("id=\"telemetry\"")
            && attributes(&page, "<path", "d")
                .iter()
                .all(|data| !data.contains("NaN") && !data.contains("inf"))
    );
}
