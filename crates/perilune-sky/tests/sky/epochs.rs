//! Epochs in and out.

use perilune_sky::Epoch;
use proptest::prelude::*;

use crate::support::{epoch, seeded, table};

/// Ways to write noon UTC on 2026-12-25.
pub const NOON: &[&str] = &[
    "2026-12-25T12:00:00Z",
    "2026-12-25T12:00:00.000000000000Z",
    "2026-12-25t12:00z",
    "2026-12-25T12",
    "2026-12-25_12:00",
    "  2026-12-25 12:00 UTC\r\n",
    "\u{feff}\"2026-12-25 12:00:00,0\"",
    "2026\u{2013}12\u{2013}25\u{a0}12:00",
    "2026-12-25T13:30:00+01:30",
    "2026-12-25 13:00:00 +0100",
    "2026-12-25T22:00:00+10:00",
    "2026-12-26T00:00:00+12:00",
    "2026-12-25T24:00+12",
    "2026-12-25T05:00:00\u{2212}07:00",
    "2026-12-25 14:00 GMT+2",
    "2026-12-25 7:00 EST",
    "2026/12/25 12:00",
    "2026.12.25 12:00",
    "25.12.2026 12:00",
    "12/25/2026 12:00:00 PM",
    "20261225T120000Z",
    "20261225T1300+0100",
    "2026-359T12:00:00",
    "2026:359:12:00:00",
    "2026 dec 25 12:00:00",
    "25-DEC-2026 12:00",
    "25Dec2026 12:00",
    "A.D. 2026-Dec-25 12:00:00.0000 (UTC)",
    "Friday, December 25th, 2026 at 12 p.m.",
    "25th of December 2026, 12:00",
    "Fri, 25 Dec 2026 12:00:00 GMT",
    "Fri Dec 25 04:00:00 PST 2026",
    "Fri Dec 25 14:00:00 +0200 2026",
    "2026-12-25 12:00:37 TAI",
    "2026-12-25 12:00:18 GPS",
    "2026-12-25 12:01:09.184 TT",
    "JD 2461400",
    "jd2461400.0",
    "2461400,0 JD",
    "MJD 61399.5",
    "ET 851472069.1837254",
];

#[test]
fn epochs_are_read_and_shown_as_cspice_does() {
    for row in table("epochs") {
        let error_s = epoch(row.text("text")).since_s(row.epoch());
        assert!(error_s.abs() < 4e-6, "{error_s} s from {row:?}");
        assert_eq!(row.epoch().to_string(), row.text("utc"));
    }
}

#[test]
fn every_spelling_of_an_instant_is_that_instant() {
    let cspice = Epoch::from_et_s(851_472_069.183_725_4);
    for text in NOON {
        assert!(epoch(text).since_s(cspice).abs() < 1e-6, "{text} is {:?}", epoch(text));
    }
    assert_eq!(epoch("2026-12-25 12:30 am"), epoch("2026-12-25T00:30"));
    assert_eq!(epoch("2017-01-01T08:59:60+09:00"), epoch("2016-12-31T23:59:60"));
    assert_eq!(epoch("JD 2451545.000000001 TDB").et_s().mul_add(1e7, 0.5).floor(), 864.0);
}

#[test]
fn what_is_ambiguous_or_impossible_is_refused_with_its_cause() {
    let cases = [
        ("", "no date"),
        ("26-12-25", "four digits"),
        ("25 Dec 26", "four digits"),
        ("03/04/2027", "either way round"),
        ("2027-02-29", "no day 29"),
        ("2028-02-30", "no day 30"),
        ("2100-02-29", "no day 29"),
        ("2027-13-01", "month 13"),
        ("2027-00-00", "no day 0"),
        ("2027-366", "no day 366"),
        ("2027-03", "a year, a month and a day"),
        ("2027-03-01 12", "a year, a month and a day"),
        ("-2027-03-01", "minus"),
        ("2461400.5", "JD, MJD or ET"),
        ("46381", "JD, MJD or ET"),
        ("1798200000", "JD, MJD or ET"),
        ("JD NaN TDB", "`NAN`"),
        ("JD 99999999999", "outside the years"),
        ("2026-12-25T23:59:60", "no leap second"),
        ("2016-12-31T23:59:60 TDB", "no leap second"),
        ("2026-12-25T25:00", "not a time of day"),
        ("2026-12-25T12:60", "not a time of day"),
        ("2026-12-25T12.5", "not a time of day"),
        ("2026-12-25 13:00 pm", "1 to 12"),
        ("2026-12-25 12:00 ET", "Eastern"),
        ("2026-12-25 12:00 IST", "`IST`"),
        ("2026-12-25 12:00 +25:00", "zone offset"),
        ("2026-12-25 12:00+02:00 TDB", "only UTC"),
        ("2026-12-25 12:00 UTC TDB", "more than one time scale"),
        ("Monday 25 December 2026", "day of the week"),
    ];
    for (text, cause) in cases {
        let message = text.parse::<Epoch>().expect_err(text).to_string();
        assert!(message.contains(cause) && message.contains("2026-12-25T12:00:00Z"), "{text}: {message}");
    }
}

#[test]
fn epochs_with_no_date_are_shown_as_numbers() {
    assert_eq!(Epoch::from_et_s(f64::NAN).to_string(), "ET NaN");
    assert_eq!(Epoch::from_et_s(-1e300).to_string(), "ET -1e300");
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn what_is_shown_reads_back_within_half_a_millisecond(et_s in -1.4e10..2e10) {
        let shown = Epoch::from_et_s(et_s).to_string();
        prop_assert!((epoch(&shown).et_s() - et_s).abs() < 0.000_51, "{shown}");
        prop_assert_eq!(epoch(&shown).to_string(), shown);
    }

    #[test]
    fn a_zone_offset_shifts_the_instant_by_itself(hours in 0..14, minutes in 0..60, east: bool) {
        let (sign, factor) = if east { ('+', -60.0) } else { ('-', 60.0) };
        let shift_s = epoch(&format!("2031-03-01T05:00{sign}{hours:02}:{minutes:02}")).since_s(epoch("2031-03-01T05:00"));
        prop_assert!((shift_s - factor * f64::from(hours * 60 + minutes)).abs() < 1e-4);
    }
}
