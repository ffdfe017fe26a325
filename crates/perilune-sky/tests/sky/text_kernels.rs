//! Untidy text kernels, held to what CSPICE makes of them.

use perilune_frames::{BodyId, Code, Diagnostic};

use crate::support::{table, try_text, with_text};

#[test]
fn what_cspice_loads_gives_its_value_and_what_it_refuses_is_refused() {
    for row in table("text_kernels") {
        let loaded = try_text(&row.text("block").replace('|', "\n"));
        let gm_m3_s2 =
            loaded.ok().map(|ephemeris| ephemeris.body(BodyId::EARTH).and_then(|earth| earth.gm_m3_s2));
        let expected = (!row.text("gm").is_empty()).then(|| Some(row.number("gm") * 1e9));
        assert_eq!(gm_m3_s2, expected, "{row:?}");
    }
}

#[test]
fn lines_may_end_with_a_carriage_return_alone() {
    let ephemeris = with_text("A = 'open\rBODY399_GM = 2\r\\begintext\rBODY399_GM = 3");
    assert_eq!(ephemeris.body(BodyId::EARTH).and_then(|earth| earth.gm_m3_s2), Some(2e9));
    assert_eq!(ephemeris.warnings(), [""; 0]);
}

#[test]
fn what_cspice_drops_in_silence_is_warned_of() {
    for (text, line, cause) in [
        ("A = ( 1 2", Some(2), "truncated"),
        ("\nA = ( 1 ) B = 2", Some(3), "`B = 2`"),
        ("", None, "sets nothing"),
    ] {
        let ephemeris = with_text(text);
        let [warning] = ephemeris.diagnostics() else { panic!("{:?}", ephemeris.warnings()) };
        assert_eq!(warning.place().line, line);
        assert!(warning.to_string().contains("mine.tpc") && warning.to_string().contains(cause), "{warning}");
    }
}

#[test]
fn a_refusal_has_a_code_and_a_place_and_prints_as_its_error_does() {
    let error = try_text("\nA = 1x").expect_err("no number");
    let diagnostic = Diagnostic::from(error.clone());
    assert_eq!((diagnostic.code(), diagnostic.place().line), (Code::Malformed, Some(3)));
    assert!(diagnostic.place().file.as_ref().is_some_and(|file| file.ends_with("mine.tpc")));
    assert_eq!(diagnostic.to_string(), error.to_string());
    let absent = try_text("KERNELS_TO_LOAD = 'absent.bsp'").expect_err("no file");
    assert_eq!(Diagnostic::from(absent).code(), Code::Unreadable);
}
