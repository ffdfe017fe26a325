//! What hifitime gets wrong. When one of these fails, it has been mended, and can take over that step.

use crate::support::{epoch, table};

/// How much later than CSPICE's hifitime's reading of a text is.
fn lead_s(text: &str, as_in_cspice: &str) -> f64 {
    text.parse::<hifitime::Epoch>().expect(text).to_et_seconds() - epoch(as_in_cspice).et_s()
}

#[test]
fn its_utc_is_nine_seconds_off_before_1972() {
    let row = table("epochs").into_iter().find(|row| row.text("text").starts_with("1969")).expect("a row");
    let theirs: hifitime::Epoch = row.text("text").parse().expect("an epoch");
    assert!((theirs.to_et_seconds() - row.number("et") + 9.0).abs() < 1e-3);
}

#[test]
fn it_has_no_second_sixty() {
    assert!((lead_s("2016-12-31T23:59:60", "2016-12-31T23:59:60") + 1.0).abs() < 1e-3);
}

#[test]
fn its_utc_runs_a_second_behind_just_before_a_leap() {
    let theirs = hifitime::Epoch::from_et_seconds(epoch("2016-12-31T23:59:45.5").et_s());
    assert_eq!(theirs.to_gregorian_utc().5, 44);
}

#[test]
fn its_parser_misreads_or_refuses_what_people_type() {
    assert!(lead_s("2026-12-25T12:00:00+10:00", "2026-12-25T02:00:00").abs() > 3600.0);
    assert!(lead_s("26-12-25T12:00:00", "2026-12-25T12:00:00") < -6e10);
    assert!("2026 DEC 25 12:00".parse::<hifitime::Epoch>().is_err());
}
