//! Steps counted in TDB and on the UTC clock.

use perilune_sky::{Cadence, Epoch};

use crate::support::epoch;

const DAY_S: f64 = 86_400.0;

fn cadence(text: &str) -> Cadence {
    text.parse().expect("a step")
}

#[test]
fn a_plain_step_is_an_exact_multiple() {
    let (step, start) = (cadence("0.1s"), epoch("2016-12-31T23:00:00"));
    assert_eq!((step, step.is_utc()), (Cadence::of_seconds(0.1), false));
    assert_eq!(step.offset_s(start, 70_001), 70_001.0 * 0.1);
    assert_eq!(step.epoch(start, 70_001), start.plus_s(70_001.0 * 0.1));
    assert_eq!([0.0, 0.29, 0.3].map(|duration_s| step.count(start, duration_s)), [1, 3, 4]);
}

#[test]
fn utc_hours_print_as_whole_hours_for_years_and_across_leap_seconds() {
    for start in ["1971-06-01", "2015-01-01", "2058-01-01"].map(epoch) {
        for index in 0..3 * 8766 {
            let shown = cadence("1h UTC").epoch(start, index).to_string();
            assert!(shown.ends_with(&format!("T{:02}:00:00.000Z", index % 24)), "{shown}");
        }
    }
}

#[test]
fn a_utc_point_is_the_epoch_that_its_text_names() {
    let cases = [
        ("2016-12-31T00:00:00", "1h UTC", 24, "2017-01-01T00:00:00"),
        ("2016-12-31T23:59:59", "1 s utc", 1, "2017-01-01T00:00:00"),
        ("2016-12-31T23:59:60", "1h UTC", 1, "2017-01-01T01:00:00"),
        ("2027-01-01T06:30:00.25", "1dUTC", 365, "2028-01-01T06:30:00.25"),
    ];
    for (start, step, index, expected) in cases {
        assert_eq!(cadence(step).epoch(epoch(start), 0), epoch(start));
        assert_eq!(cadence(step).epoch(epoch(start), index), epoch(expected), "{step} from {start}");
    }
    let leap_day_s = cadence("1d UTC").offset_s(epoch("2016-12-31"), 1);
    assert!((leap_day_s - 86_401.0).abs() < 1e-4, "{leap_day_s}");
}

#[test]
fn a_utc_series_keeps_its_last_point_unless_a_leap_second_delays_it() {
    let hourly = cadence("1h UTC");
    for month in 1..=12 {
        assert_eq!(hourly.count(epoch(&format!("2027-{month:02}-01")), 180.0 * DAY_S), 180 * 24 + 1);
    }
    let counts =
        [2.0 * DAY_S, 2.0 * DAY_S + 1.0].map(|duration_s| hourly.count(epoch("2016-12-31"), duration_s));
    assert_eq!(counts, [48, 49]);
}

#[test]
fn odd_steps_are_refused_or_answered_without_a_panic() {
    for text in ["UTC", "1 UTC", "1h TAI", "-1h UTC", "é€"] {
        let error = text.parse::<Cadence>().expect_err(text).to_string();
        assert!(error.starts_with(&format!("`{text}` is not a duration")), "{error}");
    }
    assert_eq!(cadence(&cadence("90 min UTC").to_string()), cadence("1.5h UTC"));
    assert_eq!(cadence("0 UTC").count(Epoch::default(), 1.0), u64::MAX);
    assert!(cadence("9000y UTC").epoch(Epoch::default(), u64::MAX).et_s() > 1e30);
    assert!(cadence("1h UTC").epoch(Epoch::from_et_s(f64::NAN), 1).et_s().is_nan());
}
