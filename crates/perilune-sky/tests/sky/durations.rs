//! Durations in and out.

use perilune_sky::{format_duration, parse_duration};

pub const DURATIONS: &[(&str, f64)] = &[
    ("0", 0.0),
    ("90s", 90.0),
    ("250 ms", 0.25),
    ("1e3s", 1000.0),
    ("10min", 600.0),
    ("10m", 600.0),
    (".5H", 1800.0),
    ("4.35h", 15_660.0),
    ("1h30min", 5400.0),
    (" 1 day, 12 Hours\r\n", 129_600.0),
    ("29.5d", 2_548_800.0),
    ("+2\u{a0}weeks", 1_209_600.0),
    ("18.6y", 586_971_360.0),
];

#[test]
fn durations_are_read_as_people_type_them() {
    for (text, seconds) in DURATIONS {
        assert_eq!(parse_duration(text), Ok(*seconds), "{text}");
    }
}

#[test]
fn bad_durations_are_refused_with_their_cause() {
    let cases = [
        ("", "needs a number"),
        ("30", "no unit"),
        ("1h30", "no unit"),
        ("-5s", "negative"),
        ("NaNs", "needs a number"),
        ("inf d", "needs a number"),
        ("1e999s", "longer than"),
        ("1,5h", "comma"),
        ("6M", "minutes or months"),
        ("2 months", "differ in length"),
        ("5s1h", "larger to smaller"),
        ("3 parsecs", "`parsecs`"),
    ];
    for (text, cause) in cases {
        let message = parse_duration(text).expect_err(text).to_string();
        assert!(message.contains(cause), "{text}: {message}");
    }
}

#[test]
fn durations_are_shown_in_a_fitting_unit() {
    let shown = [0.0, 0.25, 90.0, 750.0, 3600.0, 86_400.0, 1_278_720.0, 586_971_360.0].map(format_duration);
    assert_eq!(shown, ["0 s", "0.25 s", "90 s", "12.5 min", "1 h", "24 h", "14.8 d", "18.6 y"]);
}
