//! A trajectory tells an epoch without data from data that cannot be used.

use glam::DVec3;
use perilune_frames::BodyId;
use perilune_sky::{Ephemeris, Epoch, trajectory::Trajectory};

use crate::support::{START, big_endian_spk, built_in, kernel, oem_segment, try_oem};

fn spans_s(trajectory: &Trajectory) -> Vec<(f64, f64)> {
    trajectory.spans().into_iter().map(|(first, last)| (first.since_s(START), last.since_s(START))).collect()
}

fn object(id: i32) -> Trajectory {
    Trajectory::from_spk(kernel("spacing.bsp"), Some(BodyId(id)), &[]).expect("an object")
}

fn at_rest(metadata: &str, from_s: f64, to_s: f64) -> String {
    oem_segment(metadata, [from_s, to_s].map(|after_s| (after_s, DVec3::X * 2000.0, DVec3::ZERO)))
}

#[test]
fn in_a_gap_the_nearest_covered_epoch_is_its_edge() {
    let segments = [(480.0, 720.0), (0.0, 100.0), (100.0, 240.0)]
        .map(|(from_s, to_s)| at_rest("REF_FRAME = ICRF", from_s, to_s));
    for trajectory in [try_oem(&segments.concat(), &built_in()).expect("an OEM"), object(-5)] {
        assert_eq!(spans_s(&trajectory), [(0.0, 240.0), (480.0, 720.0)]);
        for (asked_s, edge_s) in [(-5.0, 0.0), (241.0, 240.0), (360.0, 240.0), (361.0, 480.0), (1e6, 720.0)] {
            let epoch = START.plus_s(asked_s);
            assert!(trajectory.state(BodyId::MOON, epoch).expect_err("a gap").is_gap());
            assert_eq!(trajectory.nearest_covered(epoch), START.plus_s(edge_s));
            trajectory.state(BodyId::MOON, START.plus_s(edge_s)).expect("an edge is covered");
        }
        assert_eq!(trajectory.nearest_covered(START.plus_s(50.0)), START.plus_s(50.0));
        assert!(trajectory.nearest_covered(Epoch::from_et_s(f64::NAN)).et_s().is_finite());
    }
}

#[test]
fn a_segment_that_cannot_be_read_is_an_error_and_no_gap() {
    for trajectory in [object(-5), object(-7)] {
        let error = trajectory.state(BodyId::MOON, START.plus_s(630.0)).expect_err("type 5");
        assert!(!error.is_gap() && error.to_string().contains("SPK type 5"), "{error}");
        assert_eq!(trajectory.nearest_covered(START.plus_s(630.0)), START.plus_s(630.0));
        assert!(trajectory.warnings().iter().any(|warning| warning.contains("SPK type 5")));
    }
}

#[test]
fn a_frame_that_ends_before_an_oem_does_is_an_error_and_no_gap() {
    let ephemeris = Ephemeris::load(&[kernel("spin.bpc"), kernel("frames.tf")]).expect("kernels");
    let trajectory = try_oem(&at_rest("REF_FRAME = MOON_SPUN", 0.0, 2e5), &ephemeris).expect("an OEM");
    let error = trajectory.state(BodyId::MOON, START.plus_s(1e5)).expect_err("no orientation");
    assert!(!error.is_gap() && error.to_string().contains("orientation of frame 31099"), "{error}");
}

#[test]
fn segments_are_found_in_every_record_of_a_directory_in_either_byte_order() {
    let folder = tempfile::tempdir().expect("a folder");
    let big = folder.path().join("big.bsp");
    std::fs::write(&big, big_endian_spk("spacing.bsp")).expect("written");
    let expected: Vec<_> =
        (0..20).map(|index| 120.0 * f64::from(index)).map(|from_s| (from_s, from_s + 60.0)).collect();
    for trajectory in [object(-8), Trajectory::from_spk(big, Some(BodyId(-8)), &[]).expect("an SPK")] {
        assert_eq!(spans_s(&trajectory), expected);
    }
}
