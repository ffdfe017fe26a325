//! The built-in sky.

use std::f64::consts::PI;

use glam::DVec3;
use perilune_frames::{AzEl, BodyId, LatLon, MOON_RADIUS_M};
use perilune_sky::{Disc, Epoch, Observation, SkyError};
use proptest::prelude::*;

use crate::support::{built_in, epoch, seeded, table};

const ARCSECOND_RAD: f64 = PI / 648_000.0;

fn place(latitude_deg: f64, longitude_deg: f64) -> LatLon {
    LatLon::new(latitude_deg, longitude_deg).expect("a place")
}

fn observe(body: BodyId, place: LatLon, height_m: f64, epoch: Epoch) -> Observation {
    let ephemeris = built_in();
    let position_m = place.up() * (ephemeris.body(body).expect("a body").radius_m + height_m);
    ephemeris.sample(epoch).expect("in the span").observe(body, position_m).expect("a body")
}

#[test]
fn every_body_moves_and_spins_as_in_cspice() {
    table("motions").iter().for_each(|row| row.assert_motion(&built_in()));
}

#[test]
fn apparent_directions_are_cspices() {
    let (mut worst_arcsec, mut worst_m) = (0.0_f64, 0.0_f64);
    for row in table("views") {
        let body = row.body("body");
        let seen =
            observe(body, place(row.number("lat"), row.number("lon")), row.number("height_m"), row.epoch());
        for (disc, expected_km) in [(seen.sun.disc(), row.vector("sun_")), (seen.earth, row.vector("earth_"))]
        {
            let arcsec = disc.direction.distance(expected_km.normalize()) / ARCSECOND_RAD;
            let range_m = (disc.distance_m - expected_km.length() * 1e3).abs();
            let (most_arcsec, most_m) = if body == BodyId::MOON { (1e-5, 0.1) } else { (1e-4, 50.0) };
            assert!(arcsec < most_arcsec && range_m < most_m, "{arcsec} arcsec and {range_m} m from {row:?}");
            if body == BodyId::MOON {
                (worst_arcsec, worst_m) = (worst_arcsec.max(arcsec), worst_m.max(range_m));
            }
        }
    }
    println!("from the Moon, at worst {worst_arcsec:.1e} arcsec and {worst_m:.3} m");
}

/// The Apollo Lunar Surface Journal's figures for the landing.
#[test]
fn the_sun_stood_where_apollo_11_saw_it() {
    let site = place(0.6875, 23.4333);
    let seen = observe(BodyId::MOON, site, 0.0, epoch("1969-07-20 20:17:39"));
    let sun = AzEl::from_local(site.local_axes().conjugate() * seen.sun.direction);
    assert!((sun.elevation_deg - 10.65).abs() < 0.05 && (sun.azimuth_deg - 88.81).abs() < 0.05, "{sun:?}");
}

#[test]
fn totality_began_for_blue_ghost_at_0618() {
    let clear = |time: &str| {
        observe(BodyId::MOON, place(18.56, 61.81), 0.0, epoch(&format!("2025-03-14 {time}"))).sun.unocculted
    };
    assert_eq!(clear("04:30"), 1.0);
    assert!(clear("06:16:30") > 0.0);
    assert_eq!(clear("06:19:30"), 0.0);
}

/// The eclipse of 2024-04-08 was greatest at 18:17 UTC near 25.3 N 104.1 W, and only partial in Seattle.
#[test]
fn the_moon_eclipses_the_sun_for_a_site_on_the_earth() {
    let clear = |site| observe(BodyId::EARTH, site, 0.0, epoch("2024-04-08 18:17:18")).sun.unocculted;
    assert_eq!(clear(place(25.15, -104.14)), 0.0);
    assert!((0.6..0.95).contains(&clear(place(47.4, -122.3))));
}

#[test]
fn irradiance_follows_the_earths_orbit() {
    let irradiance = |date| observe(BodyId::EARTH, place(90.0, 0.0), 0.0, epoch(date)).sun.irradiance_w_m2;
    assert!((irradiance("2025-01-04") - 1361.0 / 0.98333_f64.powi(2)).abs() < 0.3);
    assert!((irradiance("2025-07-03") - 1361.0 / 1.01664_f64.powi(2)).abs() < 0.3);
}

#[test]
fn bodies_have_their_published_sizes_and_masses() {
    let ephemeris = built_in();
    let ids: Vec<i32> = ephemeris.bodies().iter().map(|body| body.id.0).collect();
    assert_eq!(ids, [10, 199, 299, 301, 399, 499, 599, 699, 799, 899, 999]);
    for (id, radius_m, gravity_mps2) in
        [(301, MOON_RADIUS_M, 1.624), (399, 6_378_136.6, 9.798), (499, 3_396_190.0, 3.713)]
    {
        let body = ephemeris.body(BodyId(id)).expect("a body");
        assert!((body.radius_m - radius_m).abs() < 1e-6);
        assert!((body.gm_m3_s2.expect("a mass") / radius_m.powi(2) - gravity_mps2).abs() < 1e-3);
    }
    assert_eq!(ephemeris.body(BodyId::SUN).map(|sun| sun.radius_m), Some(695_700e3));
    assert!(ephemeris.warnings().is_empty(), "{:?}", ephemeris.warnings());
}

#[test]
fn the_span_is_usable_to_its_ends_and_named_beyond_them() {
    let ephemeris = built_in();
    let (first, last) = ephemeris.span();
    assert_eq!((first, last), (epoch("1965-01-01 TDB"), epoch("2061-01-01 TDB")));
    assert_eq!(ephemeris.check_span(first, last), Ok(()));
    for end in [first, last] {
        assert!(
            ephemeris
                .sample(end)
                .is_ok_and(|sample| sample.observe(BodyId::MOON, DVec3::X * MOON_RADIUS_M).is_some())
        );
    }
    for outside in [first.plus_s(-1.0), last.plus_s(1.0), Epoch::from_et_s(f64::NAN)] {
        let error = ephemeris.sample(outside).expect_err("outside the span");
        assert!(matches!(error, SkyError::OutOfSpan { .. }));
        assert!(error.to_string().contains("span 1965-01-01 through 2060-12-31 TDB"));
        assert!(ephemeris.check_span(first, outside).is_err());
    }
    assert_eq!(ephemeris.state(BodyId(-85), BodyId::MOON, first), Err(SkyError::UnknownObject(BodyId(-85))));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn velocity_and_spin_are_the_rates_of_the_pose(et_s in -1.1e9..1.9e9, id in prop::sample::select(&[301, 399, 499][..])) {
        let motion = |offset_s: f64| built_in().sample(Epoch::from_et_s(et_s).plus_s(offset_s)).ok()?.body(BodyId(id));
        let [before, now, after] = [-8.0, 0.0, 8.0].map(|offset_s| motion(offset_s).expect("in the span"));
        let mean = perilune_frames::Motion::between(before.pose, after.pose, 16.0);
        prop_assert!(mean.velocity.distance(now.velocity) < 2e-3);
        prop_assert!(mean.angular_velocity.distance(now.angular_velocity) < 1e-10);
    }

    /// Libration reaches 8.2 degrees in longitude and 6.9 in latitude.
    #[test]
    fn the_earth_stays_over_the_near_side(et_s in -1.1e9..1.9e9) {
        let earth = observe(BodyId::MOON, place(0.0, 0.0), 0.0, Epoch::from_et_s(et_s)).earth;
        let beneath = LatLon::from_direction(earth.direction);
        prop_assert!(beneath.latitude_deg.abs() < 7.0 && beneath.longitude_deg.abs() < 8.3);
        prop_assert!((0.89..1.04).contains(&earth.angular_radius_rad.to_degrees()));
    }

    #[test]
    fn the_overlap_of_two_discs_matches_a_count_of_points(cover in 0.2..4.0_f64, apart in 0.0..5.0_f64) {
        let disc = |at: f64, radius: f64, distance_m| Disc {
            direction: DVec3::new((at * 1e-3).cos(), (at * 1e-3).sin(), 0.0),
            distance_m,
            angular_radius_rad: radius * 1e-3,
        };
        let grid = || (0..200).map(|step| (f64::from(step) + 0.5) / 100.0 - 1.0);
        let inside: Vec<_> = grid().flat_map(|x| grid().map(move |y| (x, y))).filter(|(x, y)| x * x + y * y < 1.0).collect();
        let clear = inside.iter().filter(|(x, y)| (x - apart).powi(2) + y * y > cover * cover).count();
        let (far, near) = (disc(0.0, 1.0, 2.0), disc(apart, cover, 1.0));
        prop_assert!((far.share_clear_of(&near) - clear as f64 / inside.len() as f64).abs() < 3e-3);
        prop_assert_eq!(near.share_clear_of(&far), 1.0);
    }
}
