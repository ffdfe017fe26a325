//! A DEM that does not fit the ground beneath it is warned of, and one that fits as real ones do is not.

use glam::DVec2;

use super::{polar_dem::*, *};

/// 20 km of Malapert Massif, which stands between about 1 and 5 km high.
const MASSIF: PolarDem = PolarDem { centre_m: DVec2::new(4_000.0, 121_000.0), side: 101, pixel_m: 200.0 };

/// The warnings about the global grid with hills of its own, after `spoil` has had each place and height.
fn warnings(base: Base, spoil: impl Fn(DVec2, f64) -> f64) -> Result<String, Box<dyn std::error::Error>> {
    let (folder, global) = (tempfile::tempdir()?, load(&[], Base::Global)?);
    let true_m = |at_m| global.height_along(up_at(at_m)).expect("ground") + hills_m(at_m, 7000.0);
    let path = MASSIF.write(folder.path(), "massif", |at_m| spoil(at_m - MASSIF.centre_m, true_m(at_m)));
    Ok(load(&[&path], base)?.warnings().concat())
}

#[test]
fn relief_too_fine_for_the_global_grid_and_a_small_offset_pass() -> TestResult {
    assert_eq!(warnings(Base::Global, |_, height_m| height_m - 170.0)?, "");
    let crater = |at_m: DVec2, height_m| height_m - (800.0 - at_m.length_squared() / 5000.0).max(0.0);
    assert_eq!(warnings(Base::Global, crater)?, "");
    Ok(())
}

#[test]
fn a_wrong_scale_sign_unit_or_sphere_is_warned_of() -> TestResult {
    for (scale, offset_m) in [(2.0, 0.0), (0.5, 0.0), (-1.0, 0.0), (1.0 / 0.3048, 0.0), (1.0, -600.0)] {
        let found = warnings(Base::Global, |_, height_m| scale * height_m + offset_m)?;
        assert!(found.contains("over half of its area"), "{scale}, {offset_m}: {found}");
    }
    Ok(())
}

#[test]
fn a_departure_is_found_away_from_the_edges() -> TestResult {
    let dome = |top_m: f64, radius_m: f64| {
        move |at_m: DVec2, height_m: f64| {
            height_m + top_m * (1.0 - (at_m.length() / radius_m).powi(2)).max(0.0)
        }
    };
    assert!(warnings(Base::Global, dome(1500.0, 7000.0))?.contains("over a tenth of its area"));
    assert!(warnings(Base::Global, dome(3000.0, 1500.0))?.contains("at one place"));
    Ok(())
}

#[test]
fn one_pixel_of_undeclared_filler_is_found() -> TestResult {
    let filler = |at_m: DVec2, height_m| if at_m == DVec2::splat(200.0) { -999.0 } else { height_m };
    assert!(warnings(Base::Global, filler)?.contains("pixels at exactly -999 m"));
    Ok(())
}

#[test]
fn a_sphere_is_no_evidence_and_a_coarser_dem_is() -> TestResult {
    for base in [Base::Sphere, Base::None] {
        assert_eq!(warnings(base, |_, height_m| -height_m)?, "");
        let folder = tempfile::tempdir()?;
        let coarse = MASSIF.write(folder.path(), "coarse", |_| 1000.0);
        for (height_m, count) in [(1100.0, 0), (1400.0, 1)] {
            let fine = PolarDem { pixel_m: 20.0, ..MASSIF }.write(folder.path(), "fine", |_| height_m);
            assert_eq!(load(&[&fine, &coarse], base)?.warnings().len(), count, "{height_m} m over {base}");
        }
    }
    Ok(())
}
