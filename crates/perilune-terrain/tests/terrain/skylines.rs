//! Skylines against marched rays and closed forms.

use glam::DVec2;
use perilune_frames::{LatLon, MOON_RADIUS_M};

use super::{polar_dem::*, *};

/// The skyline from samples every 0.03% of the distance, with nothing passed over.
pub fn marched_deg(terrain: &Terrain, eye_m: DVec3, azimuth_deg: f64, distances_m: [f64; 2]) -> f64 {
    let [east, north, up] = LatLon::from_direction(eye_m).east_north_up();
    let heading = east * azimuth_deg.to_radians().sin() + north * azimuth_deg.to_radians().cos();
    let distances = std::iter::successors(Some(distances_m[0]), |at_m| Some(at_m * 1.0003))
        .take_while(|at_m| *at_m < distances_m[1]);
    let elevations = distances.filter_map(|distance_m| {
        let (sin, cos) = (distance_m / MOON_RADIUS_M).sin_cos();
        let ground_m = MOON_RADIUS_M + terrain.height_along(up * cos + heading * sin)?;
        Some((ground_m * cos - eye_m.length()).atan2(ground_m * sin))
    });
    elevations.fold(f64::NEG_INFINITY, f64::max).to_degrees()
}

#[test]
fn skylines_match_rays_marched_with_proj() -> TestResult {
    for row in csv::Reader::from_path(fixture("skylines.csv"))?.deserialize() {
        let (file, latitude, longitude, mast_m, azimuth_deg, expected_deg): (
            String,
            f64,
            f64,
            f64,
            f64,
            f64,
        ) = row?;
        let terrain = load(&[&fixture(&file)], Base::None)?;
        let eye_m = eye_m(&terrain, LatLon::new(latitude, longitude)?.up(), mast_m);
        assert_near(
            terrain.horizon_elevation_deg(eye_m, azimuth_deg),
            expected_deg,
            0.02,
            (&file, mast_m, azimuth_deg),
        );
    }
    Ok(())
}

#[test]
fn level_ground_dips_by_the_closed_form_from_a_mast_or_from_orbit() -> TestResult {
    let folder = tempfile::tempdir()?;
    let level =
        PolarDem { centre_m: DVec2::ZERO, side: 50, pixel_m: 100.0 }.write(folder.path(), "level", |_| 0.0);
    for terrain in
        [Terrain::sphere(MOON_RADIUS_M), load(&[&level], Base::Sphere)?, Terrain::sphere(3_396_190.0)]
    {
        for mast_m in [0.0, 2.0, 300.0, 100e3, 5e6] {
            let dip_deg = (terrain.radius_m() / (terrain.radius_m() + mast_m)).acos().to_degrees();
            let eye_m = eye_m(&terrain, up_at(DVec2::new(300.0, 200.0)), mast_m);
            assert_near(terrain.horizon_elevation_deg(eye_m, 75.0), -dip_deg, 1e-4, mast_m);
        }
    }
    Ok(())
}

#[test]
fn a_single_pixel_far_away_is_not_passed_over() -> TestResult {
    let folder = tempfile::tempdir()?;
    let island = PolarDem { centre_m: DVec2::new(0.0, 150_000.0), side: 21, pixel_m: 5.0 };
    let spike =
        island.write(folder.path(), "spike", |at_m| if at_m == island.centre_m { 9000.0 } else { 0.0 });
    let (terrain, up) = (load(&[&spike], Base::Sphere)?, up_at(DVec2::new(0.0, 1000.0)));
    let to_the_top = up_at(island.centre_m) * (MOON_RADIUS_M + 9000.0) - eye_m(&terrain, up, 2.0);
    let horizon = terrain.horizon(eye_m(&terrain, up, 2.0), 0.0);
    assert_near(horizon.elevation_deg, to_the_top.normalize().dot(up).asin().to_degrees(), 1e-3, "elevation");
    assert_near(horizon.distance_m, 149_000.0, 150.0, "distance");
    Ok(())
}

#[test]
fn rays_over_layers_miss_nothing_that_marching_finds() -> TestResult {
    let (folder, global) = (tempfile::tempdir()?, load(&[], Base::Global)?);
    let dem = PolarDem { centre_m: DVec2::new(-9000.0, 60_000.0), side: 200, pixel_m: 30.0 };
    let datum_m = global.height_along(up_at(dem.centre_m)).ok_or("no ground")? + 300.0;
    let terrain =
        load(&[&dem.write(folder.path(), "hills", |at_m| datum_m + hills_m(at_m, 4000.0))], Base::Global)?;
    let places = ["-86,2", "-89.97,50", "0.7,23.4", "5.4,-158.7", "30,179.9"]
        .map(|text| text.parse::<LatLon>().expect("a place").up());
    let near_the_dem = [DVec2::ZERO, DVec2::new(2900.0, 100.0), DVec2::new(-5000.0, 7000.0)]
        .map(|offset_m| up_at(dem.centre_m + offset_m));
    for (up, mast_m) in places.into_iter().chain(near_the_dem).flat_map(|up| [(up, 2.0), (up, 30e3)]) {
        for azimuth_deg in [15.0, 100.0, 187.0, 268.0] {
            let eye_m = eye_m(&terrain, up, mast_m);
            let expected_deg = marched_deg(&terrain, eye_m, azimuth_deg, [mast_m, 800e3]);
            assert_near(
                terrain.horizon_elevation_deg(eye_m, azimuth_deg),
                expected_deg,
                0.01,
                (up, mast_m, azimuth_deg),
            );
        }
    }
    Ok(())
}

#[test]
fn a_peak_has_a_skyline_below_zero_and_no_ground_is_the_nadir() -> TestResult {
    let global = load(&[], Base::Global)?;
    let summit = global.skyline(eye_m(&global, LatLon::new(5.4375, -158.6875)?.up(), 2.0), 72);
    assert!(summit.points().all(|(_, horizon)| horizon.elevation_deg < 0.0));
    let lonely = load(&[&fixture("strips.tif")], Base::None)?;
    assert_eq!(lonely.horizon_elevation_deg(DVec3::X * MOON_RADIUS_M, 0.0), -90.0);
    Ok(())
}
