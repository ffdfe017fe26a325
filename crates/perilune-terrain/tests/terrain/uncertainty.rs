//! Errors of the ground have the statistics that were asked for, and rays meet them.

use glam::DVec2;
use perilune_frames::{LatLon, MOON_RADIUS_M};
use perilune_terrain::{DemClone, DemErrors};

use super::{polar_dem::*, *};

const SITE: PolarDem = PolarDem { centre_m: DVec2::new(-12_000.0, 9000.0), side: 48, pixel_m: 10.0 };

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

#[test]
fn errors_have_their_rms_and_correlation_anywhere_on_the_moon() -> TestResult {
    let (sphere, errors) = (Terrain::sphere(MOON_RADIUS_M), DemErrors::new(0.4, 20.0)?);
    for (latitude, longitude) in [(-90.0, 0.0), (0.0, 180.0), (37.0, -51.0)] {
        let [east, north, up] = LatLon::new(latitude, longitude)?.east_north_up();
        let steps_m = [DVec3::ZERO, 20.0 * east, 20.0 * north, 100.0 * east, 0.1 * east, 0.1 * north];
        let heights_m = |seed| {
            let ground = sphere.with_errors(errors, seed);
            steps_m.map(|step_m| {
                ground.height_along((up + step_m / MOON_RADIUS_M).normalize()).unwrap_or(f64::NAN)
            })
        };
        let drawn: Vec<_> = (0..6000).map(heights_m).collect();
        assert_near(mean(drawn.iter().map(|at| at[0])), 0.0, 0.02, "mean");
        for (index, correlation) in [1.0, (-1.0_f64).exp(), (-1.0_f64).exp(), 0.0].into_iter().enumerate() {
            assert_near(mean(drawn.iter().map(|at| at[0] * at[index])) / 0.16, correlation, 0.06, index);
        }
        // A normal distribution has 4.55% beyond two standard deviations.
        assert_near(mean(drawn.iter().map(|at| f64::from(at[0].abs() > 0.8))), 0.0455, 0.01, "tails");
        // Barker et al. (2021) give 1.5 to 2.5 degrees for such a DEM.
        let slopes = drawn.iter().map(|at| ((at[4] - at[0]).hypot(at[5] - at[0]) / 0.1).powi(2));
        assert_near(mean(slopes).sqrt().to_degrees(), 2.25, 0.25, "slope");
    }
    Ok(())
}

#[test]
fn an_error_depends_on_its_place_and_seed_and_not_on_the_models() -> TestResult {
    let folder = tempfile::tempdir()?;
    let hills = load(&[&SITE.write(folder.path(), "hills", |at_m| hills_m(at_m, 900.0))], Base::None)?;
    let (errors, up) = (DemErrors::new(2.0, 30.0)?, up_at(SITE.centre_m));
    let error_m = |ground: &Terrain, seed| {
        Some(ground.with_errors(errors, seed).height_along(up)? - ground.height_along(up)?)
    };
    let sphere = Terrain::sphere(MOON_RADIUS_M);
    assert_near(
        error_m(&hills, 7).ok_or("no ground")?,
        error_m(&sphere, 7).ok_or("no ground")?,
        1e-9,
        "seed 7",
    );
    assert_ne!(error_m(&sphere, 7), error_m(&sphere, 7 + (1 << 32)));
    assert_eq!(hills.with_errors(errors, 7).height_along(-up), None);
    assert_eq!(hills.with_errors(DemErrors::new(0.0, 30.0)?, 7).height_along(up), hills.height_along(up));
    for (rms_m, correlation_m) in [(-1.0, 20.0), (f64::NAN, 20.0), (1e9, 20.0), (1.0, 0.0)] {
        assert!(DemErrors::new(rms_m, correlation_m).is_err());
    }
    Ok(())
}

#[test]
fn skylines_on_erring_ground_agree_with_marched_rays_and_are_higher() -> TestResult {
    let folder = tempfile::tempdir()?;
    let nominal = load(&[&SITE.write(folder.path(), "level", |_| 0.0)], Base::Sphere)?;
    let [east, north, up] = LatLon::from_direction(up_at(SITE.centre_m)).east_north_up();
    let mut rises_deg = Vec::new();
    for seed in 0..12 {
        let (ground, azimuth_deg) =
            (nominal.with_errors(DemErrors::new(0.8, 20.0)?, seed), 31.0 * seed as f64);
        let (eye, (sin, cos)) = (eye_m(&ground, up, 1.0), azimuth_deg.to_radians().sin_cos());
        let elevation_deg = |step: i32| {
            let there =
                (up + (east * sin + north * cos) * (0.5 * f64::from(step) / MOON_RADIUS_M)).normalize();
            let height_m = ground.height_along(there).unwrap_or(f64::NAN);
            assert!(height_m <= ground.ceiling_m(there, 1.0) && height_m >= ground.height_range_m().0);
            (there * (MOON_RADIUS_M + height_m) - eye).normalize().dot(up).asin().to_degrees()
        };
        let marched_deg = (1..8000).map(elevation_deg).fold(-90.0, f64::max);
        assert_near(ground.horizon_elevation_deg(eye, azimuth_deg), marched_deg, 0.01, seed);
        rises_deg.push(marched_deg - nominal.horizon_elevation_deg(eye_m(&nominal, up, 1.0), azimuth_deg));
    }
    assert!(mean(rises_deg.into_iter()) > 0.1);
    Ok(())
}

#[test]
fn a_clone_of_whole_heights_and_one_of_errors_alone_give_the_same_ground() -> TestResult {
    let folder = tempfile::tempdir()?;
    let (ground_m, error_m) =
        (|at_m| 1500.0 + hills_m(at_m, 900.0), |at_m: DVec2| 0.5 * (at_m.x / 9.0).sin());
    let nominal = load(&[&SITE.write(folder.path(), "surface", ground_m)], Base::Sphere)?;
    let whole = SITE.write(folder.path(), "whole", |at_m| ground_m(at_m) + error_m(at_m));
    for (file, holds_errors) in [(whole, false), (SITE.write(folder.path(), "alone", error_m), true)] {
        let clone = DemClone::open(&file, &nominal)?;
        let (ground, at_m) = (clone.terrain(&nominal)?, SITE.point_m(20, 31));
        assert_eq!((clone.holds_errors(), ground.dems().count()), (holds_errors, 1));
        assert_near(
            ground.height_along(up_at(at_m)).ok_or("no ground")?,
            ground_m(at_m) + error_m(at_m),
            1e-3,
            file,
        );
        assert!(clone.reaches(up_at(at_m), &nominal) && !clone.reaches(up_at(DVec2::ZERO), &nominal));
    }
    Ok(())
}
