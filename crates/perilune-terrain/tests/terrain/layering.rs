//! A finer DEM is never altered, and the coarser ground meets it without a step.

use glam::DVec2;
use perilune_terrain::GroundSource;

use super::{polar_dem::*, *};

const FINE: PolarDem = PolarDem { centre_m: DVec2::new(40_000.0, 30_000.0), side: 101, pixel_m: 20.0 };

fn height_m(terrain: &Terrain, point_m: DVec2) -> f64 {
    terrain.height_along(up_at(point_m)).expect("there is ground")
}

/// The steepest slope over steps of half a metre.
fn steepest(terrain: &Terrain, from_m: DVec2, to_m: DVec2) -> f64 {
    let steps = (from_m.distance(to_m) * 2.0) as u32;
    let heights: Vec<_> = (0..=steps)
        .map(|step| height_m(terrain, from_m.lerp(to_m, f64::from(step) / f64::from(steps))))
        .collect();
    heights.windows(2).map(|pair| (pair[1] - pair[0]).abs() * 2.0).fold(0.0, f64::max)
}

#[test]
fn the_residual_fades_over_fifty_times_its_size() -> TestResult {
    let folder = tempfile::tempdir()?;
    let terrain = load(&[&FINE.write(folder.path(), "plateau", |_| 700.0)], Base::Sphere)?;
    let outside_m = |distance_m: f64| height_m(&terrain, FINE.point_m(100, 50) + DVec2::X * distance_m);
    assert_near(outside_m(0.01), 700.0, 1e-3, "at the edge");
    assert_near(outside_m(17_500.0), 350.0, 1.0, "half way");
    assert!(outside_m(34_500.0) > 0.0);
    assert_eq!(outside_m(35_100.0), 0.0);
    Ok(())
}

#[test]
fn the_finest_dem_wins_in_any_order_and_a_small_residual_fades_over_four_coarse_pixels() -> TestResult {
    let folder = tempfile::tempdir()?;
    let fine = FINE.write(folder.path(), "fine", |_| 102.0);
    let coarse = PolarDem { side: 41, pixel_m: 500.0, ..FINE }.write(folder.path(), "coarse", |_| 100.0);
    for order in [[&*fine, &*coarse], [&*coarse, &*fine]] {
        let terrain = load(&order, Base::None)?;
        let outside_m = |distance_m: f64| height_m(&terrain, FINE.point_m(50, 0) + DVec2::Y * distance_m);
        assert_near(outside_m(-1.0), 102.0, 1e-9, "inside");
        assert_near(outside_m(1000.0), 101.0, 0.01, "half way");
        assert_near(outside_m(2010.0), 100.0, 1e-9, "past the taper");
        assert_eq!(terrain.height_along(up_at(DVec2::ZERO)), None);
        assert_eq!(terrain.first_dem().map(|dem| dem.name()), order[0].to_str());
        assert_near(terrain.resolution_m(up_at(FINE.centre_m)), 20.0, 0.01, "resolution");
    }
    Ok(())
}

/// The projection's scale makes the farther one's pixels 14 parts in a million smaller on the ground.
#[test]
fn of_two_dems_with_the_same_pixels_the_first_named_wins() -> TestResult {
    let folder = tempfile::tempdir()?;
    let near = PolarDem { centre_m: DVec2::X * 93_600.0, ..FINE }.write(folder.path(), "near", |_| 100.0);
    let far = PolarDem { centre_m: DVec2::X * 94_500.0, ..FINE }.write(folder.path(), "far", |_| 200.0);
    for (order, expected_m) in [([&*near, &*far], 100.0), ([&*far, &*near], 200.0)] {
        assert_near(height_m(&load(&order, Base::None)?, DVec2::X * 94_000.0), expected_m, 1e-9, order);
    }
    Ok(())
}

#[test]
fn edges_corners_and_holes_meet_the_global_grid_without_a_step() -> TestResult {
    let (folder, global) = (tempfile::tempdir()?, load(&[], Base::Global)?);
    let datum_m = height_m(&global, FINE.centre_m) + 400.0;
    let surface_m = |point_m: DVec2| {
        let offset_m = point_m - FINE.centre_m;
        let missing = offset_m.length() < 300.0 || offset_m.x + offset_m.y > 1500.0;
        if missing { f64::NAN } else { datum_m + hills_m(point_m, 900.0) }
    };
    let terrain = load(&[&FINE.write(folder.path(), "holed", surface_m)], Base::Global)?;
    for point_m in (0..101 * 101).map(|index| FINE.point_m(index % 101, index / 101)) {
        if !surface_m(point_m).is_nan() {
            assert_near(height_m(&terrain, point_m), surface_m(point_m), 1e-3, point_m);
        }
    }
    for spoke in (0..16).map(|index| DVec2::from_angle(f64::from(index) * std::f64::consts::TAU / 16.0)) {
        let slope = steepest(&terrain, FINE.centre_m, FINE.centre_m + spoke * 3000.0);
        let across = steepest(
            &terrain,
            FINE.centre_m + (spoke + spoke.perp()) * 1500.0,
            FINE.centre_m + (spoke - spoke.perp()) * 1500.0,
        );
        assert!(slope.max(across) < 0.8, "{spoke}: {slope}, {across}");
    }
    assert_near(height_m(&terrain, FINE.centre_m), datum_m, 60.0, "the hole is filled level with its rim");
    let far_m = FINE.centre_m + DVec2::X * 80_000.0;
    assert_eq!(height_m(&terrain, far_m), height_m(&global, far_m));
    Ok(())
}

#[test]
fn a_rough_edge_draws_no_ridges_outside() -> TestResult {
    let folder = tempfile::tempdir()?;
    let terrain = load(
        &[&FINE.write(folder.path(), "rough", |at_m| 300.0 + 10.0 * (at_m.y / 30.0).sin())],
        Base::Sphere,
    )?;
    let outside_m = FINE.point_m(100, 50) + DVec2::X * 600.0;
    assert!(steepest(&terrain, outside_m - DVec2::Y * 300.0, outside_m + DVec2::Y * 300.0) < 0.03);
    Ok(())
}

#[test]
fn a_skyline_says_what_sets_it() -> TestResult {
    let folder = tempfile::tempdir()?;
    let bowl = FINE.write(folder.path(), "bowl", |at_m| (at_m.distance(FINE.centre_m) * 0.5).min(400.0));
    let skyline =
        |terrain: Terrain, mast_m| terrain.skyline(eye_m(&terrain, up_at(FINE.centre_m), mast_m), 36);
    assert_eq!(skyline(load(&[&bowl], Base::Global)?, 2.0).warning(), None);
    let over_the_rim = skyline(load(&[&bowl], Base::Sphere)?, 402.0);
    assert!(over_the_rim.horizons.iter().all(|horizon| horizon.source == GroundSource::Tapered));
    assert!(over_the_rim.warning().is_some_and(|warning| warning.contains("tapered between DEMs sets 100%")));
    assert!(
        skyline(load(&[], Base::Global)?, 2.0)
            .warning()
            .is_some_and(|warning| warning.contains("global grid alone sets 100%"))
    );
    assert!(
        skyline(load(&[], Base::Global)?, -5.0)
            .warning()
            .is_some_and(|warning| warning.contains("beneath the ground"))
    );
    Ok(())
}
