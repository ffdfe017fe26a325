//! Events and windows.

use std::error::Error;

use perilune_sky::Epoch;
use perilune_survey::{EventKind, WindowKind, WindowTotals, visible_events};
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

use crate::sites::{DAY_S, epoch, on_lola, on_sphere, read, repository, sky};

type TestResult = Result<(), Box<dyn Error>>;

#[test]
fn events_over_a_smooth_moon_are_cspices() -> TestResult {
    type Row = (f64, f64, f64, f64, f64, f64, String);
    let mut table = csv::Reader::from_path(repository("tests/reference/sky_events.csv"))?;
    let rows: Vec<Row> = table.deserialize().collect::<Result<_, _>>()?;
    let mut worst_s = 0.0_f64;
    for expected in rows.chunk_by(|a, b| a.0 == b.0) {
        let (latitude_deg, longitude_deg, height_m, start, days, ..) = expected[0];
        let from = Epoch::from_et_s(start);
        let found = on_sphere(latitude_deg, longitude_deg, height_m).events(
            &sky(),
            from,
            from.plus_s(days * DAY_S),
        )?;
        assert_eq!(found.len(), expected.len());
        for (event, (.., et_s, kind)) in found.iter().zip(expected) {
            assert_eq!(event.kind.to_string(), *kind);
            worst_s = worst_s.max((event.epoch.et_s() - et_s).abs());
        }
    }
    println!("{} events, at worst {worst_s:.4} s", rows.len());
    assert!(rows.len() > 30 && worst_s < 0.01, "{worst_s} s");
    Ok(())
}

#[test]
fn blue_ghost_has_one_totality_within_one_eclipse() -> TestResult {
    let windows = on_lola(18.56, 61.81, 2.0).windows(&sky(), epoch("2025-03-13"), epoch("2025-03-15"))?;
    let only = |kind| {
        assert_eq!(WindowTotals::of(kind, &windows).count, 1, "{kind}");
        windows.iter().find(|window| window.kind == kind).expect("one")
    };
    let (eclipse, totality) = (only(WindowKind::Eclipse), only(WindowKind::Totality));
    assert!(totality.start.since_s(epoch("2025-03-14 06:18")).abs() < 90.0);
    assert!(eclipse.start < totality.start && totality.end < eclipse.end);
    assert_eq!(only(WindowKind::Darkness).opened_by, Some(EventKind::TotalityBegins));
    assert_eq!((only(WindowKind::EarthView).opened_by, only(WindowKind::EarthView).closed_by), (None, None));

    let far_side = on_sphere(0.0, 180.0, 2.0).windows(&sky(), epoch("2025-03-13"), epoch("2025-03-15"))?;
    assert_eq!(
        far_side.iter().map(|window| window.kind).collect::<Vec<_>>(),
        [WindowKind::Darkness, WindowKind::Blackout]
    );
    Ok(())
}

/// Totality on 14 March 2025 was seen from the whole near side, where the Sun was up, and not from the far.
#[test]
fn an_eclipse_is_listed_only_while_the_sun_is_up() -> TestResult {
    use EventKind::*;
    let (from, to) = (epoch("2025-03-14"), epoch("2025-03-14 14:00"));
    let listed = |longitude_deg| -> Result<Vec<EventKind>, Box<dyn Error>> {
        let lookout = on_sphere(0.0, longitude_deg, 2.0);
        let at_first = lookout.conditions(&sky().sample(from)?).ok_or("no sky")?;
        let events = lookout.events(&sky(), from, to)?;
        assert_eq!(events.iter().filter(|event| event.kind == EclipseBegins).count(), 1);
        let kinds = visible_events(at_first, &events).map(|event| event.kind);
        Ok(kinds.filter(|kind| !kind.is_minor() && !matches!(kind, Earthrise | Earthset)).collect())
    };
    assert_eq!(listed(0.0)?, [EclipseBegins, TotalityBegins, TotalityEnds, EclipseEnds]);
    assert_eq!(listed(180.0)?, []);
    // A quarter of a turn either side of the noon meridian, the Sun sets or rises in mid-eclipse.
    let noon = read(&on_sphere(0.0, 0.0, 2.0), epoch("2025-03-14 07:00"));
    let noon_deg = (90.0 - noon.sun_el_deg) * noon.sun_az_deg.to_radians().sin();
    assert_eq!(listed(noon_deg + 90.35)?, [EclipseBegins, TotalityBegins, Sunset]);
    assert_eq!(listed(noon_deg - 90.35)?, [Sunrise, TotalityEnds, EclipseEnds]);
    Ok(())
}

/// A mast is raised until the midnight Sun only just dips beneath its horizon.
#[test]
fn a_shadow_of_seconds_is_found_in_a_month() -> TestResult {
    let (from, to) = (epoch("2027-01-01"), epoch("2027-01-28"));
    let upper_limb_deg = |mast_m: f64, at: Epoch| {
        let lookout = on_sphere(-87.0, 0.0, mast_m);
        let sun = read(&lookout, at);
        sun.sun_el_deg + (695_700e3 / sun.sun_distance_m).asin().to_degrees()
            - lookout.horizon_deg(sun.sun_az_deg)
    };
    let root = |mut low: f64, mut high: f64, is_past: &dyn Fn(f64) -> bool| {
        for _ in 0..60 {
            let middle = (low + high) / 2.0;
            (low, high) = if is_past(middle) { (low, middle) } else { (middle, high) };
        }
        high
    };
    let midnight = |mast_m: f64| {
        let rising = |et_s: f64| {
            upper_limb_deg(mast_m, Epoch::from_et_s(et_s + 300.0))
                > upper_limb_deg(mast_m, Epoch::from_et_s(et_s - 300.0))
        };
        Epoch::from_et_s(root(from.et_s(), from.et_s() + 14.0 * DAY_S, &rising))
    };
    let mast_m = root(0.0, 10_000.0, &|mast_m| upper_limb_deg(mast_m, midnight(mast_m)) > -1e-9);

    let windows = on_sphere(-87.0, 0.0, mast_m).windows(&sky(), from, to)?;
    let dark: Vec<_> = windows.iter().filter(|window| window.kind == WindowKind::Darkness).collect();
    assert!(dark.len() == 1 && (5.0..40.0).contains(&dark[0].duration_s()), "{dark:?} from {mast_m} m");
    assert!(dark[0].start < midnight(mast_m) && midnight(mast_m) < dark[0].end);
    Ok(())
}

#[test]
fn many_short_searches_find_what_one_long_one_does() -> TestResult {
    let (lookout, from) = (on_lola(-89.45, -137.3, 2.0), epoch("2027-01-01"));
    let whole = lookout.events(&sky(), from, from.plus_s(4000.0 * 1666.0))?;
    let mut pieces = Vec::new();
    for tick in (0..4000).map(f64::from) {
        pieces.extend(lookout.events(
            &sky(),
            from.plus_s(tick * 1666.0),
            from.plus_s((tick + 1.0) * 1666.0),
        )?);
    }
    assert!(whole.len() > 10, "{whole:?}");
    assert_eq!(pieces, whole);
    assert_eq!(lookout.events(&sky(), from, from)?, []);
    assert!(lookout.events(&sky(), from, epoch("2070-01-01")).is_err());
    Ok(())
}

#[test]
fn moving_an_eye_into_the_night_is_a_sunset() -> TestResult {
    let full_moon = sky().sample(epoch("2027-01-22"))?;
    let [near, far] = [0.0, 180.0]
        .map(|longitude_deg| on_sphere(0.0, longitude_deg, 2.0).conditions(&full_moon).expect("the Moon"));
    let kinds: Vec<_> = near.events_to(far).collect();
    assert_eq!(kinds, [EventKind::SunCut, EventKind::Sunset, EventKind::EarthCut, EventKind::Earthset]);
    assert_eq!(kinds.into_iter().fold(near, |now, kind| now.after(kind)), far);
    Ok(())
}

proptest! {
    #![proptest_config(Config { cases: 5, rng_seed: RngSeed::Fixed(1969), failure_persistence: None, ..Config::default() })]

    /// Rows every five minutes, and a second either side of each event, all fall in the right windows.
    #[test]
    fn windows_agree_with_the_visible_shares(latitude_deg in -89.9..-84.0, longitude_deg in -90.0..90.0, et_s in 0.0..1.8e9) {
        let (lookout, from) = (on_lola(latitude_deg, longitude_deg, 2.0), Epoch::from_et_s(et_s));
        let windows = lookout.windows(&sky(), from, from.plus_s(30.0 * DAY_S))?;
        let edges = windows.iter().filter(|window| window.opened_by.is_some()).flat_map(|window| [-1.0, 1.0].map(|s| window.start.plus_s(s)));
        for at in (0..8640).map(|row| from.plus_s(f64::from(row) * 300.0)).chain(edges) {
            let within = |kind| windows.iter().any(|window| window.kind == kind && window.start <= at && at < window.end);
            let reading = read(&lookout, at);
            prop_assert_eq!(within(WindowKind::Darkness), !within(WindowKind::Sunlight));
            prop_assert!(within(WindowKind::Eclipse) || within(WindowKind::Sunlight) == (reading.sun_visible > 0.0), "{at} {reading:?}");
            prop_assert_eq!(within(WindowKind::FullSun), reading.sun_visible == 1.0, "{} {:?}", at, reading);
            prop_assert_eq!(within(WindowKind::EarthView), reading.earth_visible > 0.0, "{} {:?}", at, reading);
            prop_assert_eq!(within(WindowKind::FullEarth), reading.earth_visible == 1.0, "{} {:?}", at, reading);
        }
    }
}
