//! An OEM in every frame that CSPICE can orient with the same kernels.

use glam::DVec3;
use perilune_frames::BodyId;
use perilune_sky::Ephemeris;

use crate::support::{START, built_in, kernel, oem_segment, table, try_oem, with_text};

/// The state that `tools/reference/frames.py` turns, taken from a frame to ecliptic J2000.
fn turned(frame: &str, ephemeris: &Ephemeris) -> Result<(DVec3, DVec3), String> {
    let (at, rate) = (DVec3::new(1500.0, -900.0, 700.0), DVec3::new(0.5, 1.25, -0.75));
    let segment = oem_segment(&format!("REF_FRAME = {frame}"), [(0.0, at, rate), (1.0, at + rate, rate)]);
    try_oem(&segment, ephemeris)
        .and_then(|read| read.state(BodyId::MOON, START))
        .map_err(|error| error.to_string())
}

#[test]
fn every_frame_turns_a_state_as_in_cspice() {
    let ephemeris = Ephemeris::load(&[kernel("dynamic.tf")]).expect("an FK");
    for row in table("frames") {
        let (position_m, velocity_mps) = turned(row.text("name"), &ephemeris).expect("a frame");
        let errors =
            (position_m.distance(row.vector("") * 1e3), velocity_mps.distance(row.vector("v") * 1e3));
        assert!(errors.0 < 1e-3 && errors.1 < 1e-5, "{errors:?} from {row:?}");
    }
}

#[test]
fn every_built_in_frame_has_cspices_id() {
    let rows = table("frames");
    let built_in_rows =
        || rows.iter().filter(|row| row.number("id") < 13_000.0 && row.text("name") != "EARTH_FIXED");
    let aliases: String =
        built_in_rows().map(|row| format!("FRAME_AS_{0} = {0}\n", row.text("id"))).collect();
    let ephemeris = with_text(&aliases);
    for row in built_in_rows() {
        let by_name = turned(row.text("name"), &ephemeris).expect("a frame");
        assert_eq!(turned(&format!("AS_{}", row.text("id")), &ephemeris), Ok(by_name));
    }
}

#[test]
fn the_moons_principal_axes_are_de440s_until_an_fk_says_otherwise() {
    let de440 = turned("MOON_PA_DE440", &built_in()).expect("a frame");
    assert_eq!(turned("MOON_PA", &built_in()), Ok(de440));
    assert_eq!(turned("MOON_PA", &with_text("FRAME_MOON_PA = 1")), turned("J2000", &built_in()));
}

#[test]
fn a_frame_that_cannot_be_used_is_refused_with_the_cause() {
    let frame =
        "FRAME_F = 9000\nFRAME_9000_CLASS_ID = 9000\nFRAME_9000_RELATIVE = 'J2000'\nFRAME_9000_CLASS =";
    let two_vector =
        "5\nFRAME_9000_FAMILY = 'TWO-VECTOR'\nFRAME_9000_PRI_AXIS = 'X'\nFRAME_9000_SEC_AXIS = 'Y'";
    let cases = [
        ("3", "attitude (CK)"),
        ("2", "no PCK gives the orientation of 9000"),
        ("4\nTKFRAME_9000_RELATIVE = 'F'", "in terms of itself"),
        ("5\nFRAME_9000_FAMILY = 'EULER'\nFRAME_9000_RELATIVE = 'F'", "in terms of itself"),
        ("5\nFRAME_9000_FAMILY = 'EULER'", "FRAME_9000_EPOCH is missing"),
        (&format!("{two_vector}\nFRAME_9000_PRI_ABCORR = 'LT+S'"), "FRAME_9000_PRI_ABCORR is not supported"),
    ];
    for (class, cause) in cases {
        let error = turned("F", &with_text(&format!("{frame} {class}"))).expect_err(cause);
        assert!(error.contains("REF_FRAME is `F`") && error.contains(cause), "{error}");
    }
}
