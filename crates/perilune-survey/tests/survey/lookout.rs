//! The visible share of a disc, against a count of points on it.

use std::sync::Arc;

use glam::DVec3;
use perilune_frames::{AzEl, BodyId, LatLon, MOON_RADIUS_M};
use perilune_sky::{Disc, Epoch};
use perilune_survey::{EventKind, Lookout, SkyEvent};
use perilune_terrain::{Terrain, TerrainSpec};

use crate::sites::{DAY_S, epoch, on_lola, on_sphere, read, sky};

/// The share of a grid of directions across a disc for which `clear` holds.
fn count(disc: &Disc, clear: impl Fn(DVec3) -> bool) -> f64 {
    let (u, v) = disc.direction.any_orthonormal_pair();
    let steps = || (0..120).map(|step| (f64::from(step) + 0.5) / 60.0 - 1.0);
    let inside = steps().flat_map(|x| steps().map(move |y| (x, y))).filter(|(x, y)| x * x + y * y < 1.0);
    let points: Vec<_> = inside
        .map(|(x, y)| (disc.direction + (u * x + v * y) * disc.angular_radius_rad).normalize())
        .collect();
    points.iter().filter(|point| clear(**point)).count() as f64 / points.len() as f64
}

/// Holds both shares to the count, and gives them.
fn assert_counted(lookout: &Lookout, at: Epoch) -> (f64, f64) {
    let eye_m = lookout.eye_fixed_m();
    let seen = sky().sample(at).expect("in the span").observe(BodyId::MOON, eye_m).expect("the Moon");
    let to_local = LatLon::from_direction(eye_m).local_axes().conjugate();
    let over_ground = |direction: DVec3| {
        let AzEl { azimuth_deg, elevation_deg } = AzEl::from_local(to_local * direction);
        elevation_deg > lookout.horizon_deg(azimuth_deg)
    };
    let beside_earth =
        |direction: DVec3| direction.distance(seen.earth.direction) > seen.earth.angular_radius_rad;
    let sun = count(&seen.sun.disc(), |direction| over_ground(direction) && beside_earth(direction));
    let (earth, reading) = (count(&seen.earth, over_ground), read(lookout, at));
    let error = (reading.sun_visible - sun).abs().max((reading.earth_visible - earth).abs());
    assert!(error < 0.005, "counted {sun} and {earth} at {at}, but read {reading:?}");
    (sun, earth)
}

fn partly(share: f64) -> bool {
    (0.02..0.98).contains(&share)
}

#[test]
fn both_discs_are_cut_by_a_polar_skyline() {
    let lookout = on_lola(-89.45, -137.3, 2.0);
    let epochs = (0..2000).map(|step| epoch("2027-01-01").plus_s(f64::from(step) * 9000.0));
    let cut = epochs
        .filter(|at| partly(read(&lookout, *at).sun_visible) || partly(read(&lookout, *at).earth_visible));
    let shares: Vec<_> = cut.step_by(6).map(|at| assert_counted(&lookout, at)).collect();
    assert!(shares.iter().filter(|(sun, _)| partly(*sun)).count() > 5);
    assert!(shares.iter().filter(|(_, earth)| partly(*earth)).count() > 5);
}

/// The price of joining rays 0.1 degree apart, against a ray of its own for each of 48 strips of the Sun.
#[test]
fn more_rays_would_change_little() {
    for (detail_seed, allowed) in [(None, 0.02), (Some(1), 0.1)] {
        let terrain = Arc::new(
            Terrain::load(&TerrainSpec { detail_seed, ..TerrainSpec::default() }).expect("the built-in grid"),
        );
        let place = LatLon::new(-89.45, -137.3).expect("a place");
        let eye_m = place.up() * (MOON_RADIUS_M + terrain.height(place).expect("ground") + 2.0);
        let lookout = Lookout::new(terrain.clone(), BodyId::MOON, eye_m);
        let readings =
            (0..3000).map(|step| read(&lookout, epoch("2027-01-01").plus_s(f64::from(step) * 9000.0)));
        let error = |sky: perilune_survey::SkyReading| {
            let radius_deg = (695_700e3 / sky.sun_distance_m).to_degrees();
            let strips = (0..48).map(|strip| (f64::from(strip) + 0.5) / 24.0 - 1.0).map(|x| {
                let half_deg = radius_deg * (1.0 - x * x).sqrt();
                let ridge_deg = terrain.horizon_elevation_deg(eye_m, sky.sun_az_deg + x * radius_deg);
                ((sky.sun_el_deg + half_deg - ridge_deg).clamp(0.0, 2.0 * half_deg), 2.0 * half_deg)
            });
            let (open, all) = strips.fold((0.0, 0.0), |sum, strip| (sum.0 + strip.0, sum.1 + strip.1));
            (sky.sun_visible - open / all).abs()
        };
        let errors: Vec<f64> = readings.filter(|sky| partly(sky.sun_visible)).take(60).map(error).collect();
        let (mean, worst) =
            (errors.iter().sum::<f64>() / errors.len() as f64, errors.iter().copied().fold(0.0, f64::max));
        println!(
            "detail {detail_seed:?}: {} partial Suns, {mean:.4} on average and {worst:.4} at worst",
            errors.len()
        );
        assert!(errors.len() > 20 && worst < allowed && mean < allowed / 5.0);
    }
}

#[test]
fn an_eclipse_and_the_ground_can_hide_the_same_part_of_the_sun() {
    let before = epoch("2025-03-14 04:00");
    let sun =
        sky().sample(before).expect("in the span").observe(BodyId::MOON, DVec3::ZERO).expect("the Moon").sun;
    let on_terminator = LatLon::from_direction(DVec3::Z.reject_from(sun.direction));
    let lookout = on_sphere(on_terminator.latitude_deg, on_terminator.longitude_deg, 0.0);
    let mut differs_from_the_product = false;
    for minutes in (0..360).step_by(12) {
        let at = before.plus_s(f64::from(minutes) * 60.0);
        let (counted, _) = assert_counted(&lookout, at);
        let (sun, _) = lookout.sunlight(&sky().sample(at).expect("in the span")).expect("the Moon");
        let over_ground = read(&lookout, before).sun_visible;
        differs_from_the_product |= (counted - over_ground * sun.unocculted).abs() > 0.05;
    }
    assert!(differs_from_the_product);
}

#[test]
fn the_moons_limb_cuts_the_sun_from_orbit_and_from_afar() {
    for height_m in [1e5, 5e6, 7e7] {
        let from = epoch("2027-02-01");
        let subsolar =
            sky().sample(from.plus_s(2.0 * DAY_S)).expect("in the span").observe(BodyId::MOON, DVec3::ZERO);
        let behind = LatLon::from_direction(-subsolar.expect("the Moon").sun.direction);
        let lookout = on_sphere(behind.latitude_deg, behind.longitude_deg, height_m);
        let events = lookout.events(&sky(), from, from.plus_s(12.0 * DAY_S)).expect("in the span");
        let SkyEvent { epoch: sunrise, .. } =
            events.iter().find(|event| event.kind == EventKind::Sunrise).expect("a sunrise");
        for seconds in [600.0, 1800.0, 3000.0] {
            assert!(partly(assert_counted(&lookout, sunrise.plus_s(seconds)).0));
        }
    }
}

#[test]
fn a_disc_at_the_zenith_is_whole_and_one_at_the_nadir_is_hidden() {
    let at = epoch("2027-05-05");
    let sun =
        sky().sample(at).expect("in the span").observe(BodyId::MOON, DVec3::ZERO).expect("the Moon").sun;
    for (sign, expected) in [(1.0, 1.0), (-1.0, 0.0)] {
        let place = LatLon::from_direction(sign * sun.direction);
        let reading = read(&on_sphere(place.latitude_deg, place.longitude_deg, 0.0), at);
        assert!(
            (reading.sun_el_deg - sign * 90.0).abs() < 1e-3 && reading.sun_visible == expected,
            "{reading:?}"
        );
    }
}

/// Midsummer noon at Greenwich: the Sun is due south, at 90 - 51.48 + 23.44 degrees.
#[test]
fn another_body_is_a_smooth_sphere() {
    let radius_m = sky().body(BodyId::EARTH).expect("a body").radius_m;
    let eye_m = LatLon::new(51.48, 0.0).expect("a place").up() * radius_m;
    let lookout = Lookout::new(Arc::new(Terrain::sphere(radius_m)), BodyId::EARTH, eye_m);
    let noon = epoch("2026-06-21 12:02");
    let reading = read(&lookout, noon);
    assert!(
        (reading.sun_el_deg - 61.96).abs() < 0.05 && (reading.sun_az_deg - 180.0).abs() < 0.5,
        "{reading:?}"
    );
    assert_eq!((reading.sun_visible, reading.earth_visible), (1.0, 1.0));
    let kinds: Vec<_> = lookout
        .events(&sky(), noon, noon.plus_s(DAY_S))
        .expect("in the span")
        .iter()
        .map(|event| event.kind)
        .collect();
    assert_eq!(kinds, [EventKind::SunCut, EventKind::Sunset, EventKind::Sunrise, EventKind::SunClear]);

    let unknown = Lookout::new(Arc::new(Terrain::sphere(MOON_RADIUS_M)), BodyId(502), eye_m);
    assert_eq!(unknown.read(&sky().sample(noon).expect("in the span")), None);
}
