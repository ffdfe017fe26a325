//! `horizon` and `map`.

use std::fs;

use perilune_terrain::Dem;

use super::*;

const SPAN: [&str; 6] = ["--epoch", "2027-01-01", "--duration", "60d", "--every", "2h"];

fn desk_with(name: &str) -> TestResult<Desk> {
    let desk = Desk::new();
    fs::copy(root().join("tests/reference/terrain").join(name), desk.path("dem.tif"))?;
    Ok(desk)
}

#[test]
fn a_smooth_moon_dips_by_the_closed_form() -> TestResult {
    let table = columns(&Desk::new().succeed(&[
        "horizon",
        "--site",
        "-89.5,-137",
        "--base",
        "sphere",
        "--mast",
        "100",
        "--azimuths",
        "4",
    ]))?;
    assert_eq!(table["azimuth_deg"], [0.0, 90.0, 180.0, 270.0]);
    let dip_deg = (1_737_400.0_f64 / 1_737_500.0).acos().to_degrees();
    assert!(table["elevation_deg"].iter().all(|elevation_deg| (elevation_deg + dip_deg).abs() < 1e-6));
    Ok(())
}

#[test]
fn the_global_grid_is_warned_of_and_named_as_a_source() {
    let ran = Desk::new().attempt(&["horizon", "--site", "86S,2E", "--sources"]);
    assert!(ran.stderr.contains("global grid alone"), "{}", ran.stderr);
    assert_eq!(ran.stdout.lines().filter(|line| line.ends_with(",global")).count(), 360);
}

#[test]
fn a_dem_that_misses_the_site_is_named_unless_another_covers_it() -> TestResult {
    let desk = desk_with("degrees.tif")?;
    fs::copy(root().join("tests/reference/terrain/strips.tif"), desk.path("other.tif"))?;
    for command in ["horizon --azimuths 4", "sky --epoch 2027-01-01", "run --duration 1s"] {
        let warnings = |flags: &str| {
            let line = format!("{command} --base sphere --dem dem.tif {flags}");
            desk.attempt(&line.split(' ').collect::<Vec<_>>()).stderr
        };
        let outside = warnings("--site 10,100");
        assert!(outside.contains("is not covered by dem.tif"), "{command}: {outside}");
        // The centre of column 10, row 9.
        let inside = warnings("--site 40.962,23.042 --dem other.tif");
        assert!(!inside.contains("is not covered") && !inside.contains("error"), "{command}: {inside}");
    }
    Ok(())
}

#[test]
fn a_horizon_raster_agrees_with_the_site_at_its_pixel() -> TestResult {
    let desk = desk_with("degrees.tif")?;
    let common = ["horizon", "--dem", "dem.tif", "--base", "none", "--mast", "2", "--azimuths", "8"];
    desk.succeed(&[&common[..], &["--out", "horizon.tif"]].concat());
    // The centre of column 10, row 9.
    let site = columns(&desk.succeed(&[&common[..], &["--site", "40.962,23.042"]].concat()))?;
    let bytes = fs::read(desk.path("horizon.tif"))?;
    let bands = bytes[bytes.len() - 8 * 21 * 18 * 4..].as_chunks().0.chunks(21 * 18);
    for (band, expected_deg) in bands.zip(&site["elevation_deg"]) {
        assert!((f64::from(f32::from_ne_bytes(band[9 * 21 + 10])) - expected_deg).abs() < 0.1);
    }
    Ok(())
}

#[test]
fn a_map_agrees_with_sky_at_its_best_site() -> TestResult {
    let desk = desk_with("strips.tif")?;
    let common = [&["--dem", "dem.tif", "--base", "sphere", "--mast", "2"][..], &SPAN].concat();
    let printed = desk.succeed(&[&["map", "--out", "new/maps", "--max-slope", "12"][..], &common].concat());
    assert_eq!(printed, desk.read("new/maps/sites.csv"));
    let sites = columns(&printed)?;
    let site = format!("{},{}", sites["latitude"][0], sites["longitude"][0]);
    let sky = columns(&desk.succeed(&[&["sky", "--site", &site][..], &common].concat()))?;
    for (map, column) in [("sun_mean", "sun_visible"), ("earth_mean", "earth_visible")] {
        let mean = sky[column].iter().sum::<f64>() / sky[column].len() as f64;
        assert!((sites[map][0] - mean).abs() < 0.005, "{map}: {} and {mean}", sites[map][0]);
    }
    let dem = Dem::open(&desk.path("dem.tif"))?.0;
    for name in ["sun_mean", "earth_mean", "longest_dark_h", "permanent_shadow", "slope_deg"] {
        assert!(fs::metadata(desk.path(&format!("new/maps/{name}.tif")))?.len() > 4 * 21 * 18);
        assert!(fs::read(desk.path(&format!("new/maps/{name}.png")))?.starts_with(b"\x89PNG"));
    }
    let pixel = glam::DVec2::new(sites["column"][0], sites["row"][0]);
    assert!(
        dem.grid().up_at(pixel).is_some_and(|up| up
            .distance(site.parse::<perilune_frames::LatLon>().expect("a site").up())
            < 1e-12)
    );
    assert_eq!(desk.path("new/maps").read_dir()?.count(), 20);

    let points: serde_json::Value = serde_json::from_str(&desk.read("new/maps/sites.geojson"))?;
    assert_eq!(points["features"].as_array().map(Vec::len), Some(sites["rank"].len()));
    let best = &points["features"][0];
    for (value, column) in [
        (&best["geometry"]["coordinates"][0], "longitude"),
        (&best["geometry"]["coordinates"][1], "latitude"),
        (&best["properties"]["rank"], "rank"),
        (&best["properties"]["sun_and_earth"], "sun_and_earth"),
    ] {
        assert!(value.as_f64().is_some_and(|value| (value - sites[column][0]).abs() < 1e-12), "{column}");
    }
    desk.succeed(&[&["map", "--out", "new/maps", "--series", "--no-shading"][..], &common].concat());
    assert_eq!(desk.path("new/maps").read_dir()?.count(), 23);
    Ok(())
}

#[test]
fn bad_input_is_refused_and_nothing_is_written() -> TestResult {
    let desk = desk_with("strips.tif")?;
    let before = fs::read(desk.path("dem.tif"))?;
    for (arguments, cause) in [
        ("horizon", "--site"),
        ("horizon --site 95,0", "latitude 95"),
        ("horizon --site 0,0 --azimuths 0", "--azimuths"),
        ("horizon --site 0,0 --mast -1", "--mast"),
        ("horizon --site 0,0 --dem dem.tif --base none", "no --dem covers"),
        ("horizon --site 0,0 --dem absent.tif", "absent.tif"),
        ("horizon --out h.tif", "--dem"),
        ("horizon --out ./dem.tif --dem dem.tif#1", "is an input"),
        ("run --dem dem.tif#1 --telemetry dem.tif", "is an input"),
        #[cfg(feature = "render")]
        ("render --dem dem.tif --layer depth --out dem.tif", "is an input"),
        ("horizon --out absent/h.tif --dem dem.tif", "cannot write absent/h.tif"),
        ("horizon --out h.tif --dem dem.tif --mast nan", "--mast"),
        ("horizon --out h.tif --dem dem.tif --azimuths 100000", "--azimuths"),
        ("map --out maps --epoch 2027-01-01 --duration 1d", "--dem"),
        ("map --out maps --dem dem.tif --epoch 2027-01-01 --duration 100y", "2060"),
        ("map --out maps --dem dem.tif --epoch 2027-01-01 --duration 1y --every 1s", "--every"),
        ("map --out maps --dem dem.tif --epoch 2027-01-01 --duration 1y --every 0s", "--every"),
        ("map --out maps --dem dem.tif --epoch 2027-01-01 --duration 1y --min-sun 80", "from 0 to 1"),
        ("map --out maps --dem dem.tif --epoch 2027-01-01 --duration 2y --series", "--every to 2h"),
        ("map --out maps --dem dem.tif --epoch 2027-01-01 --duration 1d --ellipse -5", "outside 0 to"),
        ("map --out maps --dem dem.tif --epoch 2027-01-01 --duration 1d --ellipse 3x2", "300,100,45"),
        ("map --out maps --dem dem.tif --epoch 2027-01-01 --duration 1d --ellipse 90000", "does not fit"),
        ("map --out maps --dem dem.tif --epoch 2027-01-01 --duration 1d --percentile 5", "--ellipse"),
        (
            "map --out maps --dem dem.tif --epoch 2027-01-01 --duration 1d --ellipse 9 --percentile 101",
            "0 to 100",
        ),
        ("map --out dem.tif --dem dem.tif --epoch 2027-01-01 --duration 1d", "dem.tif is a file"),
    ] {
        desk.refuse(&arguments.split(' ').collect::<Vec<_>>(), cause);
    }
    assert_eq!((fs::read(desk.path("dem.tif"))?, desk.path("").read_dir()?.count()), (before, 1));
    Ok(())
}
