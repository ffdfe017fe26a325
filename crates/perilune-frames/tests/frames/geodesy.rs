use glam::DVec3;
use perilune_frames::*;
use proptest::prelude::*;

use crate::seeded;

#[test]
fn site_axes_are_east_up_and_south() {
    let axes = LatLon::default().local_axes();
    assert!((axes * DVec3::X).abs_diff_eq(DVec3::Y, 1e-15));
    assert!((axes * DVec3::Y).abs_diff_eq(DVec3::X, 1e-15));
    assert!((axes * DVec3::NEG_Z).abs_diff_eq(DVec3::Z, 1e-15));
}

#[test]
fn azimuth_runs_clockwise_from_north() {
    let compass = [DVec3::NEG_Z, DVec3::X, DVec3::Z, DVec3::NEG_X];
    assert_eq!(compass.map(|way| AzEl::from_local(way).azimuth_deg), [0.0, 90.0, 180.0, 270.0]);
}

#[test]
fn places_read_as_people_type_them() {
    for text in ["-89.5,-137", " -89.5, -137 ", "89.5S,137W", "89.5° s 137° w", "\u{2212}89.5 \u{2212}137"]
    {
        assert_eq!(text.parse(), LatLon::new(-89.5, -137.0), "{text}");
    }
    for text in ["", "10", "-89,5,137,2", "-89.5S,137", "137W,89.5S", "north,east"] {
        assert!(matches!(text.parse::<LatLon>(), Err(PlaceError::Syntax(_))), "{text}");
    }
    assert_eq!("95,0".parse::<LatLon>(), Err(PlaceError::Latitude(95.0)));
    assert!("nan,0".parse::<LatLon>().is_err());
}

#[test]
fn bodies_read_by_name_or_id() {
    assert_eq!(
        ["moon", "EARTH", " 10", "Pluto"].map(|text| text.parse().ok()),
        [301, 399, 10, 999].map(|id| Some(BodyId(id)))
    );
    let error = "Erth".parse::<BodyId>().expect_err("no such body");
    assert!(error.to_string().ends_with("did you mean `Earth`?"), "{error}");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn coordinates_round_trip(latitude in -89.999..89.999, longitude in -179.9..179.9, height_m in -1e4..1e6) {
        let start = Geodetic { place: LatLon::new(latitude, longitude)?, height_m };
        let back = Geodetic::from_position(start.position(MOON_RADIUS_M), MOON_RADIUS_M);
        prop_assert!((back.place.latitude_deg - latitude).abs() < 1e-12);
        prop_assert!((back.place.longitude_deg - longitude).abs() < 1e-12);
        prop_assert!((back.height_m - height_m).abs() < 1e-8);
    }
}
