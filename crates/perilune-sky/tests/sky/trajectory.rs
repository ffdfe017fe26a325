//! One orbit as an SPK and as an OEM, held to CSPICE through what `tools/reference/power.py` writes.

use std::fs;

use glam::DVec3;
use perilune_frames::{BodyId, Code, Diagnostic, ReferenceFrame};
use perilune_sky::{
    Ephemeris, Epoch,
    trajectory::{Trajectory, TrajectoryError},
};
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
};

use crate::support::{built_in, epoch, kernel, repository, seeded};

const SPK: &str = "tests/reference/trajectories/relay.bsp";
const MOON_FIXED: ReferenceFrame = ReferenceFrame::BodyFixed { body: BodyId::MOON };

/// x = t³ km over two seconds, then a kick of 1 km/s along Y.
const CUBIC: &str = "CCSDS_OEM_VERS = 2.0
ORIGINATOR = TEST
META_START
OBJECT_NAME = A
CENTER_NAME = MOON
REF_FRAME = ECLIPJ2000
TIME_SYSTEM = TDB
STOP_TIME = 2000-01-01T12:00:04
META_STOP
2000-01-01T12:00:00 0 0 0 0 0 0
2000-01-01T12:00:02 8 0 0 12 0 0
2000-01-01T12:00:02 8 0 0 12 1 0
2000-01-01T12:00:04 32 2 0 12 1 0
";

const CUBIC_XML: &str = r#"<?xml version="1.0"?>
<oem xmlns="urn:ccsds:schema:ndmxml" id="CCSDS_OEM_VERS" version="2.0"><body><segment>
<metadata><CENTER_NAME>MOON</CENTER_NAME><REF_FRAME>ECLIPJ2000</REF_FRAME><TIME_SYSTEM>TDB</TIME_SYSTEM></metadata>
<data><stateVector><EPOCH>2000-01-01T12:00:00</EPOCH><X>0</X><Y>0</Y><Z>0</Z><X_DOT>0</X_DOT><Y_DOT>0</Y_DOT><Z_DOT>0</Z_DOT></stateVector>
<stateVector><EPOCH>2000-01-01T12:00:02</EPOCH><X units="km">8</X><Y>0</Y><Z>0</Z><X_DOT>12</X_DOT><Y_DOT>0</Y_DOT><Z_DOT>0</Z_DOT></stateVector>
</data></segment></body></oem>"#;

fn oem(text: &str) -> Result<Trajectory, TrajectoryError> {
    Trajectory::from_oem(text, &built_in())
}

fn relay_oem() -> Trajectory {
    oem(&fs::read_to_string(repository("tests/reference/trajectories/relay.oem")).expect("read"))
        .expect("an OEM")
}

fn position_km(text: &str, et_s: f64) -> DVec3 {
    oem(text).expect("an OEM").state(BodyId::MOON, Epoch::from_et_s(et_s)).expect("covered").0 / 1e3
}

fn assert_matches_cspice(trajectory: &Trajectory, tolerance_m: f64) {
    let mut table = csv::Reader::from_path(repository("tests/reference/relay_states.csv")).expect("a table");
    let rows: Vec<Vec<f64>> = table.deserialize().map(|row| row.expect("numbers")).collect();
    assert!(rows.len() > 10);
    for row in rows {
        let (epoch, expected) =
            (Epoch::from_et_s(row[1]), |first: usize| DVec3::from_slice(&row[first..]) * 1e3);
        let (position_m, velocity_mps) = trajectory.state(BodyId::MOON, epoch).expect("covered");
        let fixed_m = trajectory.state_in(MOON_FIXED, epoch).expect("covered").0;
        let errors = [position_m - expected(2), (velocity_mps - expected(5)) * 100.0, fixed_m - expected(8)];
        assert!(errors.iter().all(|error| error.length() < tolerance_m), "{errors:?} at {} s", row[0]);
    }
}

#[test]
fn an_oem_honours_each_segments_centre_frame_and_time_system() {
    assert_matches_cspice(&relay_oem(), 0.1);
}

#[test]
fn an_spk_gives_its_only_object_or_the_one_named() {
    assert_matches_cspice(&Trajectory::from_spk(repository(SPK), None, &[]).expect("an SPK"), 1e-3);
    let loaded = Ephemeris::load(&[repository(SPK)]).expect("an SPK");
    assert_matches_cspice(&Trajectory::from_kernels(BodyId(-900), &loaded).expect("an object"), 1e-3);
    for (file, object, listed) in
        [(repository(SPK), Some(BodyId(-5)), "-900"), (kernel("paths.bsp"), None, "-12")]
    {
        let error = Trajectory::from_spk(file, object, &[]).expect_err("no such object").to_string();
        assert!(error.contains(listed), "{error}");
    }
}

#[test]
fn a_repeated_epoch_is_a_manoeuvre_that_nothing_is_interpolated_across() {
    assert!(position_km(CUBIC, 1.0).abs_diff_eq(DVec3::X, 1e-12));
    assert!(position_km(CUBIC, 3.0).abs_diff_eq(DVec3::new(20.0, 1.0, 0.0), 1e-12));
    let linear = CUBIC.replace("META_STOP", "INTERPOLATION = LINEAR\nMETA_STOP");
    assert!(position_km(&linear, 1.0).abs_diff_eq(DVec3::X * 4.0, 1e-12));
}

#[test]
fn nothing_is_given_outside_the_usable_times() {
    let trimmed = oem(&CUBIC.replace("META_STOP", "USEABLE_STOP_TIME = 2000-01-01T12:00:03\nMETA_STOP"))
        .expect("an OEM");
    assert_eq!(trimmed.span(), (Epoch::from_et_s(0.0), Epoch::from_et_s(3.0)));
    for outside in [-0.1, 3.1].map(Epoch::from_et_s) {
        assert_eq!(trimmed.state(BodyId::MOON, outside), Err(TrajectoryError::NotCovered(outside)));
    }
}

#[test]
fn other_spellings_give_the_same_path() {
    let covariance = "COVARIANCE_START\nEPOCH = 2000-01-01T12:00:00\n1\n0 1\nCOVARIANCE_STOP\n";
    let spellings = [
        CUBIC.replace('\n', "\r\n"),
        CUBIC.replace('\n', "\r"),
        CUBIC.replace(' ', " \t ").replace('\n', " \n\n "),
        CUBIC.to_lowercase(),
        CUBIC.replace("2000-01-01T12:00:02 8 ", "2000-001T12:00:02.000Z +0.8D+01 "),
        CUBIC.replace(" 0\n", " 0 0.1 0.2 0.3\nCOMMENT a = b\n"),
        format!("{CUBIC}{covariance}"),
        CUBIC_XML.to_owned(),
    ];
    for text in spellings {
        assert!(position_km(&text, 1.0).abs_diff_eq(DVec3::X, 1e-12), "{text}");
    }
}

#[test]
fn a_bad_oem_is_refused_with_its_line_and_cause() {
    let cases = [
        ("CCSDS_OEM_VERS", "CCSDS_OPM_VERS", "line 1: it is neither"),
        ("MOON", "MOOM", "line 5: CENTER_NAME is `MOOM`"),
        ("ECLIPJ2000", "TEME", "line 6: REF_FRAME is `TEME`"),
        ("ECLIPJ2000", "MOON_MEIAUE", "line 6: REF_FRAME is `MOON_MEIAUE`"),
        ("= TDB", "= MET", "line 7: TIME_SYSTEM is `MET`"),
        ("TIME_SYSTEM", "TIME", "line 3: this segment's metadata has no TIME_SYSTEM"),
        ("META_STOP\n", "", "line 9: META_STOP is missing"),
        ("META_STOP", "INTERPOLATION_DEGREE = 99\nMETA_STOP", "from 1 to 31"),
        (" 32 2 0 12 1 0", " 32 2", "line 13: a state is an epoch and 6 or 9 numbers"),
        (" 32 ", " NaN ", "line 13: `NaN` is not a number"),
        ("04 32", "01 32", "line 13: this state is earlier"),
        ("2000-01-01T", "1900-01-01T", "outside the kernels"),
    ];
    for (good, bad, cause) in cases {
        let error = oem(&CUBIC.replace(good, bad)).expect_err(bad).to_string();
        assert!(error.contains(cause), "{error}");
    }
    let deep = "<a>".repeat(200_000);
    for text in ["", "<oem/>", &deep] {
        oem(text).expect_err("no states");
    }
}

#[test]
fn a_file_cut_between_lines_is_warned_of() {
    let cut = oem(&CUBIC[..CUBIC.rfind("2000").expect("a last state")]).expect("an OEM");
    assert!(cut.warnings()[0].contains("cut short"));
    assert!(oem(CUBIC).expect("an OEM").warnings().is_empty());
}

#[test]
fn a_drawn_path_stays_on_the_orbit_and_turns_gently() {
    let (relay, frame) = (relay_oem(), ReferenceFrame::EclipticJ2000 { center: BodyId::MOON });
    let path = relay.path(frame, epoch("2027-01-01"), epoch("2028-01-01"));
    assert_eq!((path[0].0, path[path.len() - 1].0), relay.span());
    for [before, (_, point), after] in path.array_windows() {
        assert!((1_937_399.0..2_338_000.0).contains(&point.length()));
        assert!((*point - before.1).angle_between(after.1 - *point).to_degrees() < 2.1);
    }
    assert!(relay.path(frame, epoch("2026-01-01"), epoch("2026-02-01")).is_empty());
}

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "", "0", "9", "-", ".", " ", "\n", "\r", "=", "<", ">", "/", "é", "\0", "1e14", "1e-320", "inf", "\nMETA_START\n",
    "\nMETA_STOP\n", "\nCOVARIANCE_START\n", "\nINTERPOLATION = LAGRANGE\n", "\nINTERPOLATION_DEGREE = 31\n",
];

proptest! {
    #![proptest_config(seeded(10_000))]

    #[test]
    fn a_mutated_oem_is_refused_or_gives_finite_states(
        seed in select(&[CUBIC, CUBIC_XML][..]),
        edits in vec((any::<Index>(), 0..4_usize, select(PIECES)), 1..4),
    ) {
        let mut text: Vec<char> = seed.chars().collect();
        for (at, removed, piece) in edits {
            let at = at.index(text.len() + 1);
            text.splice(at..text.len().min(at + removed), piece.chars());
        }
        if let Ok(trajectory) = oem(&String::from_iter(text)) {
            let (first, last) = trajectory.span();
            for epoch in [first, first.plus_s(last.since_s(first) / 3.0), last] {
                let state = trajectory.state(BodyId::EARTH, epoch).unwrap_or_default();
                prop_assert!(state.0.is_finite() && state.1.is_finite());
            }
        }
    }
}

#[test]
fn metadata_that_is_not_read_is_warned_of_once() {
    for (line, named) in [
        ("REF_FRAME_EPOCH = 2000-01-01T12:00:00", "REF_FRAME_EPOCH is not used"),
        ("USABLE_STOP_TIME = 2000-01-01T12:00:03", "did you mean `USEABLE_STOP_TIME`"),
        ("INTERPOLATION_DEGREE = 7", "without INTERPOLATION"),
    ] {
        let one = CUBIC.replace("META_STOP", &format!("{line}\nMETA_STOP"));
        let read =
            oem(&format!("{one}{}", &one[one.find("META_START").expect("a segment")..])).expect("an OEM");
        let [warning] = read.diagnostics() else { panic!("{:?}", read.warnings()) };
        assert_eq!((warning.code(), warning.place().line), (Code::Ignored, Some(9)));
        assert!(read.warnings()[0].contains(named), "{warning}");
    }
}

#[test]
fn states_in_other_units_are_refused() {
    let error = oem(&CUBIC_XML.replace(r#""km""#, r#""m""#)).expect_err("metres");
    let diagnostic = Diagnostic::from(error.clone());
    assert_eq!((diagnostic.place().line, diagnostic.message()), (Some(5), "its units are `m`"));
    assert_eq!(diagnostic.to_string(), error.to_string());
}
