//! Synthetic detail is repeatable, continuous, lunar in its statistics, and one ground for all.

use glam::DVec2;
use perilune_frames::{LatLon, MOON_RADIUS_M};

use super::{polar_dem::*, skylines::marched_deg, *};

fn detailed(dems: &[&Path], base: Base, seed: i64) -> Terrain {
    Terrain::load(&TerrainSpec {
        dems: dems.iter().map(PathBuf::from).collect(),
        base,
        detail_seed: Some(seed),
    })
    .expect("it loads")
}

/// The unit vector so many metres east and north of another.
fn moved(up: DVec3, east_m: f64, north_m: f64) -> DVec3 {
    let [east, north, up] = LatLon::from_direction(up).east_north_up();
    (up * MOON_RADIUS_M + east * east_m + north * north_m).normalize()
}

/// Places spread evenly over the globe.
fn places(count: u32) -> impl Iterator<Item = DVec3> {
    (0..count).map(move |index| {
        let latitude_deg = ((f64::from(index) + 0.5) / f64::from(count) * 2.0 - 1.0).asin().to_degrees();
        LatLon { latitude_deg, longitude_deg: f64::from(index) * 137.507_764 }.up()
    })
}

#[test]
fn a_seed_repeats_its_ground_and_is_labelled() {
    let [first, again, other] = [7, 7, 8].map(|seed| detailed(&[], Base::Sphere, seed));
    assert!(places(100).all(|up| first.height_along(up) == again.height_along(up)
        && first.height_along(up) != other.height_along(up)));
    assert!(first.is_synthetic() && first.sources()[0].contains("synthetic"));
}

#[test]
fn a_rover_can_drive_most_of_it() {
    let terrain = detailed(&[], Base::Sphere, 1);
    let slope_deg = |up| {
        let rise = |east_m, north_m| {
            terrain
                .height_along(moved(up, east_m, north_m))
                .zip(terrain.height_along(up))
                .map_or(0.0, |(a, b)| a - b)
        };
        f64::hypot(rise(1.0, 0.0), rise(0.0, 1.0)).atan().to_degrees()
    };
    let mut slopes_deg: Vec<f64> = places(5000).map(slope_deg).collect();
    slopes_deg.sort_by(f64::total_cmp);
    assert!(
        (3.0..8.0).contains(&slopes_deg[2500]) && slopes_deg[4750] < 20.0,
        "{}, {}",
        slopes_deg[2500],
        slopes_deg[4750]
    );
}

#[test]
fn it_stays_within_the_stated_bounds_and_below_the_datas_resolution() -> TestResult {
    let (folder, global) = (tempfile::tempdir()?, detailed(&[], Base::Global, 2));
    for up in places(20_000) {
        let height_m = global.height_along(up).ok_or("no ground")?;
        assert!(height_m >= global.height_range_m().0 && height_m <= global.ceiling_m(up, 0.0), "{up}");
    }
    let dem = PolarDem { centre_m: DVec2::new(5000.0, 0.0), side: 100, pixel_m: 5.0 };
    let terrain = detailed(&[&dem.write(folder.path(), "level", |_| 50.0)], Base::Sphere, 2);
    let soil_m = |index: usize| {
        terrain
            .height_filtered(up_at(dem.point_m(index % 100, index / 100)), 0.0)
            .map_or(f64::NAN, |it| (it - 50.0).abs())
    };
    assert!((0.05..1.0).contains(&(0..10_000).map(soil_m).fold(0.0, f64::max)));
    assert_near(
        terrain.height_filtered(up_at(dem.centre_m), 5.0).ok_or("no ground")?,
        50.0,
        1e-9,
        "filtered",
    );
    Ok(())
}

#[test]
fn the_soil_has_no_step_at_a_face_a_pole_or_a_dems_edge() -> TestResult {
    let folder = tempfile::tempdir()?;
    let dem = PolarDem { centre_m: DVec2::new(0.0, 90_000.0), side: 50, pixel_m: 10.0 };
    let terrain =
        detailed(&[&dem.write(folder.path(), "hills", |at_m| hills_m(at_m, 400.0))], Base::Sphere, 3);
    for middle in
        [DVec3::new(1.0, 1.0, 0.0).normalize(), DVec3::ONE.normalize(), DVec3::NEG_Z, up_at(dem.centre_m)]
    {
        let heights_m: Vec<f64> = (-30_000..30_000)
            .filter_map(|step| terrain.height_filtered(moved(middle, f64::from(step) * 0.2, 0.0), 0.0))
            .collect();
        let largest_m = heights_m.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f64::max);
        assert!(largest_m < 0.3, "{middle}: {largest_m}");
    }
    Ok(())
}

#[test]
fn listed_rocks_are_the_ones_that_wheels_meet() {
    let terrain = detailed(&[], Base::Sphere, 4);
    let above_soil_m = |up| {
        terrain.height_along(up).zip(terrain.height_filtered(up, 0.0)).map_or(0.0, |(all, soil)| all - soil)
    };
    for centre in places(12).chain([DVec3::ONE.normalize()]) {
        let rocks = terrain.rocks(centre, 12.0, 0.0..10.0);
        assert!(rocks.len() > 50 && rocks.iter().all(|rock| above_soil_m(rock.up) > 0.99 * rock.height_m));
        for up in
            (0..3600).map(|index| moved(centre, f64::from(index % 60) * 0.11, f64::from(index / 60) * 0.11))
        {
            let covered =
                || rocks.iter().any(|rock| rock.up.distance(up) * MOON_RADIUS_M <= 0.501 * rock.diameter_m);
            assert!(above_soil_m(up) < 1e-9 || covered());
        }
        assert_eq!(
            terrain.rocks(centre, 12.0, 0.1..0.2).len(),
            rocks.iter().filter(|rock| (0.1..0.2).contains(&rock.diameter_m)).count()
        );
    }
}

#[test]
fn skylines_see_the_detail() {
    let terrain = detailed(&[], Base::Global, 5);
    let error_deg = |(up, index): (DVec3, u32)| {
        let (eye_m, azimuth_deg) = (eye_m(&terrain, up, 1.0), f64::from(index) * 47.0);
        (terrain.horizon_elevation_deg(eye_m, azimuth_deg)
            - marched_deg(&terrain, eye_m, azimuth_deg, [0.5, 400e3]))
        .abs()
    };
    let mut errors_deg: Vec<f64> = places(20).zip(0..).map(error_deg).collect();
    errors_deg.sort_by(f64::total_cmp);
    assert!(errors_deg[10] < 0.03 && errors_deg[18] < 0.1, "{errors_deg:?}");
}
