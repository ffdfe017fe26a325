//! Each pixel's horizon against the ray that `Terrain` casts from it.

use perilune_frames::LatLon;
use perilune_survey::raster::{HorizonRequest, RasterError, horizon_band, write_horizons};

use super::{polar_dem::*, *};

const HILLS: PolarDem = PolarDem { centre_m: DVec2::new(-20_000.0, 45_000.0), side: 150, pixel_m: 40.0 };
/// Both axes, a diagonal, one a hair off an axis, and each octant.
const AZIMUTHS_DEG: [f64; 12] =
    [0.0, 90.0, 225.0, 180.2, 17.0, 62.0, 118.0, 160.0, 200.0, 251.0, 300.0, 333.0];

#[track_caller]
fn assert_matches_rays(terrain: &Terrain, mast_m: f64, azimuths_deg: &[f64], tolerance_deg: f64) {
    let grid = terrain.first_dem().expect("there is a DEM").grid();
    let mut errors_deg = Vec::new();
    for &azimuth_deg in azimuths_deg {
        let band = horizon_band(terrain, mast_m, azimuth_deg).expect("a band");
        for (index, pixel, eye_m) in spread(terrain, 200, mast_m) {
            let ahead = grid.up_at(pixel - DVec2::Y * 0.01).expect("on the Moon");
            let [east, north, _] = LatLon::from_direction(eye_m).east_north_up();
            let up_deg = ahead.dot(east).atan2(ahead.dot(north)).to_degrees();
            errors_deg.push(
                (f64::from(band[index]) - terrain.horizon_elevation_deg(eye_m, up_deg + azimuth_deg)).abs(),
            );
        }
    }
    let most = percentile(errors_deg, 95);
    assert!(most <= tolerance_deg, "95% within {most}");
}

#[test]
fn rough_ground_with_and_without_a_mast() -> TestResult {
    let folder = tempfile::tempdir()?;
    let terrain =
        load(HILLS.write(folder.path(), "hills", |at_m| 2000.0 + hills_m(at_m, 5000.0)), Base::None);
    for mast_m in [0.0, 2.0, 400.0] {
        assert_matches_rays(&terrain, mast_m, &AZIMUTHS_DEG, if mast_m > 100.0 { 0.2 } else { 0.05 });
    }
    Ok(())
}

#[test]
fn far_terrain_comes_from_the_global_grid() -> TestResult {
    let (folder, global) = (tempfile::tempdir()?, Terrain::load(&TerrainSpec::default())?);
    let height_m = |at_m| global.height_along(up_at(at_m)).unwrap_or(f64::NAN) + hills_m(at_m, 600.0);
    assert_matches_rays(
        &load(HILLS.write(folder.path(), "hills", height_m), Base::Global),
        10.0,
        &AZIMUTHS_DEG[2..8],
        0.05,
    );
    Ok(())
}

#[test]
fn a_raster_too_wide_for_one_plane_is_tiled() -> TestResult {
    let folder = tempfile::tempdir()?;
    let wide = PolarDem { centre_m: DVec2::new(0.0, 200_000.0), side: 140, pixel_m: 1500.0 };
    assert_matches_rays(
        &load(wide.write(folder.path(), "wide", |at_m| hills_m(at_m, 90e3)), Base::None),
        2.0,
        &AZIMUTHS_DEG[3..6],
        0.08,
    );
    Ok(())
}

#[test]
fn every_projection_and_orientation() {
    for name in [
        "rotated.tif",
        "south_up.tif",
        "degrees.tif",
        "degrees_at_the_pole.tif",
        "equirectangular.tif",
        "orthographic.tif",
    ] {
        assert_matches_rays(&load(fixture(name), Base::None), 2.0, &[35.0, 250.0], 0.1);
    }
}

#[test]
fn level_ground_dips_by_the_curvature_and_nodata_stays_nodata() -> TestResult {
    let folder = tempfile::tempdir()?;
    let level =
        HILLS.write(folder.path(), "level", |at_m| if at_m == HILLS.point_m(3, 2) { f64::NAN } else { 0.0 });
    let band = horizon_band(&load(level, Base::Sphere), 30.0, 70.0)?;
    let dip_deg = (MOON_RADIUS_M / (MOON_RADIUS_M + 30.0)).acos().to_degrees();
    for (index, elevation_deg) in band.into_iter().enumerate() {
        assert!(if index == 2 * 150 + 3 {
            elevation_deg.is_nan()
        } else {
            (f64::from(elevation_deg) + dip_deg).abs() < 1e-3
        });
    }
    Ok(())
}

#[test]
fn a_stopped_job_leaves_nothing_and_keeps_the_old_file() -> TestResult {
    let (folder, terrain) = (tempfile::tempdir()?, load(fixture("strips.tif"), Base::None));
    let path = folder.path().join("horizon.tif");
    std::fs::write(&path, "old")?;
    let stopped =
        write_horizons(&terrain, HorizonRequest { mast_m: 0.0, azimuths: 50 }, &path, &|done| done < 0.5);
    assert!(matches!(stopped, Err(RasterError::Stopped)));
    assert_eq!((std::fs::read_to_string(&path)?.as_str(), folder.path().read_dir()?.count()), ("old", 1));
    Ok(())
}
