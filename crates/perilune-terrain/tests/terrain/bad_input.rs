//! What cannot be the Moon's ground is refused, with the file and the cause.

use std::fs;

use glam::DVec2;
use perilune_terrain::Dem;

use super::{polar_dem::PolarDem, *};

#[track_caller]
fn assert_refused(path: &Path, cause: &str) {
    let message = load(&[path], Base::Global).expect_err(cause).to_string();
    assert!(message.contains(cause) && message.contains(&*path.to_string_lossy()), "{message}");
}

#[test]
fn each_bad_dem_is_named_with_its_cause() {
    for (name, cause) in [
        ("bad_no_georeferencing.tif", "no georeferencing"),
        ("bad_no_system.tif", "names no coordinate system"),
        ("bad_mars.tif", "another body (its radius is 3396190 m"),
        ("bad_earth.tif", "EPSG:32633"),
        ("bad_earth_degrees.tif", "another body"),
        ("bad_ellipsoid.tif", "ellipsoid"),
        ("bad_sinusoidal.tif", "sinusoidal"),
        ("bad_declared_km.tif", "in kilometres"),
        ("bad_undeclared_km.tif", "in kilometres"),
        ("bad_km_radii.tif", "in kilometres"),
        ("bad_undeclared_nodata.tif", "-32768"),
        ("bad_empty.tif", "every pixel is nodata"),
        ("bad_picture.tif", "a picture"),
        ("bad_huge.tif", "40000 x 40000"),
        ("planar.tif#4", "choose from 1 to 3"),
        ("planar.tif#0", "choose from 1 to 3"),
        ("heights.csv", "not a GeoTIFF or a PDS3"),
        ("absent.tif", "cannot read"),
    ] {
        assert_refused(&fixture(name), cause);
    }
}

#[test]
fn an_undeclared_9999_is_not_taken_for_a_pit() -> TestResult {
    let folder = tempfile::tempdir()?;
    let dem = PolarDem { centre_m: DVec2::ZERO, side: 5, pixel_m: 20.0 };
    let path = dem.write(folder.path(), "holed", |at_m| if at_m == DVec2::ZERO { -9999.0 } else { 800.0 });
    assert_refused(&path, "from -9999 to 800");
    Ok(())
}

#[test]
fn a_truncated_dem_is_refused() -> TestResult {
    let folder = tempfile::tempdir()?;
    fs::copy(fixture("polar.lbl"), folder.path().join("polar.lbl"))?;
    for name in ["strips.tif", "big_lzw_f64.tif", "scaled_u16.tif", "polar.img", "attached.img"] {
        let (bytes, path) = (fs::read(fixture(name))?, folder.path().join(name));
        for kept in [bytes.len() - 20, bytes.len() * 2 / 3] {
            fs::write(&path, &bytes[..kept])?;
            assert_refused(&path, "truncated");
        }
    }
    Ok(())
}

#[test]
fn heights_on_another_sphere_are_warned_of_and_radii_are_not() -> TestResult {
    let (folder, label) = (tempfile::tempdir()?, fs::read_to_string(fixture("polar.lbl"))?);
    let (path, label) = (folder.path().join("polar.lbl"), label.replace("1737.4 <KM>", "1738 <KM>"));
    fs::copy(fixture("polar.img"), folder.path().join("polar.img"))?;
    for (offset, is_warned_of) in [("OFFSET = 1737400.", false), ("OFFSET = 0", true)] {
        fs::write(&path, label.replace("OFFSET = 1737400.", offset))?;
        assert_eq!(Dem::open(&path)?.1.concat().contains("1738000 m sphere"), is_warned_of, "{offset}");
    }
    Ok(())
}

#[test]
fn a_faulty_label_names_its_key() -> TestResult {
    let (folder, label) = (tempfile::tempdir()?, fs::read_to_string(fixture("polar.lbl"))?);
    let path = folder.path().join("polar.lbl");
    fs::copy(fixture("polar.img"), folder.path().join("polar.img"))?;
    for (from, to, cause) in [
        ("= MOON", "= MARS", "TARGET_NAME is MARS"),
        ("LINES = 18", "LINES = many", "LINES = many"),
        ("LINES = 18", "LINES = 1", "at least 2"),
        ("MAP_SCALE", "SCALE", "no MAP_SCALE"),
        ("polar.img", "other.img", "other.img"),
        ("LSB_INTEGER", "VAX_REAL", "VAX_REAL"),
        ("UNIT = METER", "UNIT = DEGREE", "DEGREE"),
        ("POLAR STEREOGRAPHIC", "MERCATOR", "MERCATOR"),
        ("IMAGE_MAP_PROJECTION", "OTHER", "no georeferencing"),
    ] {
        fs::write(&path, label.replace(from, to))?;
        assert_refused(&path, cause);
    }
    Ok(())
}

#[test]
fn a_base_is_read_as_typed_and_some_ground_is_needed() {
    assert_eq!(" Sphere ".parse::<Base>().ok(), Some(Base::Sphere));
    assert!("flat".parse::<Base>().is_err_and(|error| error.to_string().contains("global, sphere or none")));
    assert!(matches!(load(&[], Base::None), Err(TerrainError::NoGround)));
}

#[test]
fn a_query_that_is_not_a_number_harms_nothing() -> TestResult {
    let spec = TerrainSpec { dems: vec![fixture("holed.tif")], base: Base::Global, detail_seed: Some(1) };
    let terrain = Terrain::load(&spec)?;
    for position in [DVec3::NAN, DVec3::INFINITY, DVec3::ZERO, DVec3::splat(1e300)] {
        assert!(!terrain.horizon_elevation_deg(position, 10.0).is_nan(), "{position}");
    }
    assert_eq!(terrain.height_along(DVec3::NAN), None);
    assert!(terrain.rocks(DVec3::NAN, 5.0, 0.0..1.0).is_empty());
    assert_eq!(terrain.horizon_elevation_deg(DVec3::X * 2e6, f64::NAN), -90.0);
    Ok(())
}
