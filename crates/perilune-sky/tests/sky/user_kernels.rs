//! Kernels that users add, held to CSPICE with the same files loaded.

use std::{fs, path::PathBuf};

use perilune_frames::{BodyId, Code, MOON_RADIUS_M, inputs::Inputs};
use perilune_sky::{Ephemeris, Epoch};

use crate::support::{big_endian_spk, built_in, kernel, table, with_text};

const COVERED: Epoch = Epoch::from_et_s(8.5e8 + 1000.0);

fn load(paths: &[PathBuf]) -> Ephemeris {
    Ephemeris::load(paths).expect("sound kernels")
}

fn all() -> [PathBuf; 3] {
    ["paths.bsp", "spin.bpc", "frames.tf"].map(kernel)
}

fn assert_matches_cspice(ephemeris: &Ephemeris) {
    for row in table("user_states") {
        let (position_m, velocity_mps) =
            ephemeris.state(row.body("target"), row.body("centre"), row.epoch()).expect("covered");
        let errors =
            (position_m.distance(row.vector("") * 1e3), velocity_mps.distance(row.vector("v") * 1e3));
        assert!(errors.0 < 1e-3 && errors.1 < 1e-6, "{errors:?} from {row:?}");
    }
    table("user_motions").iter().for_each(|row| row.assert_motion(ephemeris));
}

fn warns(ephemeris: &Ephemeris, about: &str) -> bool {
    ephemeris.warnings().iter().any(|warning| warning.contains(about))
}

#[test]
fn every_segment_type_frame_and_overlap_is_read_as_cspice_reads_it() {
    let ephemeris = load(&all());
    assert_matches_cspice(&ephemeris);
    assert_eq!(ephemeris.sources().len(), 7);
    assert_eq!(
        ephemeris.object_span(BodyId(-13)),
        Some((Epoch::from_et_s(8.5e8), Epoch::from_et_s(8.5e8 + 86_400.0)))
    );
}

#[test]
fn a_moon_with_a_radius_and_a_path_is_a_body() {
    let ephemeris = load(&all());
    let phobos = ephemeris.body(BodyId(401)).expect("a body");
    assert_eq!((phobos.radius_m, phobos.gm_m3_s2), (15_000.0, Some(710_000.0)));
    let sample = |epoch| ephemeris.sample(epoch).expect("in the span");
    let seen = sample(COVERED).observe(BodyId(499), glam::DVec3::X * 3.4e6).expect("Mars");
    assert_eq!(seen.eclipser.map(|(id, _)| id), Some(BodyId(401)));
    assert_eq!(sample(COVERED.plus_s(1e6)).body(BodyId(401)), None);
}

#[test]
fn the_built_in_moon_returns_where_a_users_frame_ends() {
    let moon = |ephemeris: Ephemeris, epoch| ephemeris.sample(epoch).expect("in the span").body(BodyId::MOON);
    assert_ne!(moon(load(&all()), COVERED), moon(built_in(), COVERED));
    assert_eq!(moon(load(&all()), COVERED.plus_s(1e6)), moon(built_in(), COVERED.plus_s(1e6)));
    assert_eq!(load(&all()).span(), built_in().span());
}

#[test]
fn what_cannot_be_evaluated_is_a_warning_on_load_and_an_error_when_asked_for() {
    let ephemeris = load(&[kernel("paths.bsp")]);
    for (object, cause) in [(-5, "SPK type 5"), (-23, "frame 1400001")] {
        let error = ephemeris.state(BodyId(object), BodyId::MOON, COVERED).expect_err(cause).to_string();
        assert!(error.contains("paths.bsp") && error.contains(cause), "{error}");
        assert!(warns(&ephemeris, cause), "{:?}", ephemeris.warnings());
    }
    let error =
        ephemeris.state(BodyId(-13), BodyId::MOON, COVERED.plus_s(1e6)).expect_err("not covered").to_string();
    assert!(error.contains("object -13 for 2026-12-08T11:05:30.817Z to 2026-12-09T"), "{error}");
}

#[test]
fn half_of_a_lunar_frame_is_a_warning() {
    assert!(warns(&load(&[kernel("spin.bpc")]), "add its FK"));
    assert!(warns(&load(&[kernel("frames.tf")]), "frame MOON_ME is not used"));
}

#[test]
fn the_moon_keeps_the_frame_and_the_sphere_of_its_maps() {
    let ephemeris = with_text("OBJECT_MOON_FRAME = 'MOON_PA_DE440'\nBODY301_RADII = ( 1738 1738 1738 )");
    assert!(warns(&ephemeris, "mean-Earth") && warns(&ephemeris, "BODY301_RADII"));
    assert_eq!(ephemeris.body(BodyId::MOON).map(|moon| moon.radius_m), Some(MOON_RADIUS_M));
    table("motions").iter().for_each(|row| row.assert_motion(&ephemeris));
}

#[test]
fn leap_second_kernels_are_accepted_and_a_different_one_is_a_warning() {
    assert!(load(&[kernel("naif0012.tls")]).warnings().is_empty());
    assert!(warns(&with_text("DELTET/DELTA_AT = ( 37, @2017-JAN-1 38, @2031-JAN-1 )"), "38 s"));
}

#[test]
fn a_meta_kernel_as_windows_saves_it_loads_what_it_lists() {
    let folder = tempfile::tempdir().expect("a folder");
    fs::create_dir(folder.path().join("Ana's kernels")).expect("a folder");
    for name in ["paths.bsp", "spin.bpc"] {
        fs::copy(kernel(name), folder.path().join("Ana's kernels").join(name)).expect("copied");
    }
    let frames =
        format!("\u{feff}{}", fs::read_to_string(kernel("frames.tf")).expect("read").replace('\n', "\r\n"));
    fs::write(
        folder.path().join("frames.tf"),
        frames.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    )
    .expect("written");
    let listing = "\u{feff}\\begindata\r\nPATH_SYMBOLS = ('K')\r\nPATH_VALUES = ('Ana''s +' 'kernels')\r\n\
                   KERNELS_TO_LOAD = ('$K/paths.bsp',\r\n\t'$K/spin.bpc')\r\nKERNELS_TO_LOAD+='frames.tf'";
    fs::write(folder.path().join("mission.tm"), listing).expect("written");
    assert_matches_cspice(&load(&[folder.path().join("mission.tm")]));
}

#[test]
fn a_big_endian_kernel_gives_the_same_answers() {
    let folder = tempfile::tempdir().expect("a folder");
    fs::write(folder.path().join("big.bsp"), big_endian_spk("paths.bsp")).expect("written");
    assert_matches_cspice(&load(&[folder.path().join("big.bsp"), kernel("spin.bpc"), kernel("frames.tf")]));
}

#[test]
fn a_kernel_older_than_the_byte_order_field_gives_the_same_answers() {
    let mut bytes = fs::read(kernel("paths.bsp")).expect("read");
    bytes[..8].copy_from_slice(b"NAIF/DAF");
    bytes[88..1024].fill(0);
    let folder = tempfile::tempdir().expect("a folder");
    fs::write(folder.path().join("old.bsp"), bytes).expect("written");
    assert_matches_cspice(&load(&[folder.path().join("old.bsp"), kernel("spin.bpc"), kernel("frames.tf")]));
}

#[test]
fn every_kernel_that_is_read_is_recorded_as_an_input() {
    let folder = tempfile::tempdir().expect("a folder");
    let (listing, listed) = (folder.path().join("mission.tm"), folder.path().join("paths.bsp"));
    fs::copy(kernel("paths.bsp"), &listed).expect("copied");
    fs::write(&listing, "\\begindata\nKERNELS_TO_LOAD = 'paths.bsp'").expect("written");
    let inputs = Inputs::default();
    let _entered = inputs.enter();
    load(std::slice::from_ref(&listing));
    assert_eq!(inputs.files(), [listing, listed]);
}

#[test]
fn a_warning_has_a_code_and_a_file_and_names_no_flag() {
    let ephemeris = load(&[kernel("spin.bpc")]);
    let [warning] = ephemeris.diagnostics() else { panic!("{:?}", ephemeris.warnings()) };
    assert_eq!(
        (warning.code(), warning.remedy()),
        (Code::Unsupported, "add its FK with the `kernels` option")
    );
    assert_eq!(warning.place().file, Some(kernel("spin.bpc").display().to_string()));
    assert_eq!(ephemeris.warnings(), [warning.to_string()]);
}
