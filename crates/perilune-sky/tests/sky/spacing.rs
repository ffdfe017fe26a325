//! Interpolation that the states do not support is thinned or warned of. The truth is a circular orbit.

use glam::DVec3;
use perilune_frames::BodyId;
use perilune_sky::trajectory::Trajectory;

use crate::support::{START, built_in, kernel, oem_segment, try_oem};

const RADIUS_KM: f64 = 1800.0;
const RATE_RAD_S: f64 = 9.169e-4;
const METHODS: [(&str, usize); 5] =
    [("HERMITE", 5), ("HERMITE", 7), ("HERMITE", 11), ("LAGRANGE", 7), ("LAGRANGE", 8)];

type Path<'a> = &'a dyn Fn(f64) -> (f64, DVec3, DVec3);

fn orbit(after_s: f64) -> (f64, DVec3, DVec3) {
    let (sin, cos) = (RATE_RAD_S * after_s + 1.0).sin_cos();
    (after_s, DVec3::new(cos, sin, 0.0) * RADIUS_KM, DVec3::new(-sin, cos, 0.0) * RADIUS_KM * RATE_RAD_S)
}

/// The orbit with a kick of 50 m/s out of its plane, just after 600 s.
fn kicked(after_s: f64) -> (f64, DVec3, DVec3) {
    let (_, at, rate) = orbit(after_s);
    let kick = if after_s > 600.0 { DVec3::Z * 0.05 } else { DVec3::ZERO };
    (after_s, at + kick * (after_s - 600.0), rate + kick)
}

fn every(step_s: f64, count: u32) -> Vec<f64> {
    (0..count).map(|index| step_s * f64::from(index)).collect()
}

fn minutes_and(extra_s: &[f64]) -> Vec<f64> {
    let mut times = [&every(60.0, 21), extra_s].concat();
    times.sort_by(f64::total_cmp);
    times
}

/// The trajectory's worst distance from the truth, and its warnings.
fn fly(path: Path<'_>, times: &[f64], (method, degree): (&str, usize)) -> (f64, String) {
    let metadata =
        format!("REF_FRAME = ECLIPJ2000\nINTERPOLATION = {method}\nINTERPOLATION_DEGREE = {degree}");
    let read =
        try_oem(&oem_segment(&metadata, times.iter().copied().map(path)), &built_in()).expect("an OEM");
    let error_m = |after_s: f64| {
        read.state(BodyId::MOON, START.plus_s(after_s)).expect("covered").0.distance(path(after_s).1 * 1e3)
    };
    let probes = times
        .array_windows()
        .flat_map(|[from, to]| [0.25, 0.5, 0.75].map(|share| from + share * (to - from)));
    (probes.map(error_m).fold(0.0, f64::max), read.warnings().join("\n"))
}

#[test]
fn crowded_states_leave_the_path_within_a_metre() {
    let doubled: Vec<f64> = every(60.0, 21).iter().map(|time_s| time_s + 1e-3).collect();
    let burst: Vec<f64> = (1..200).map(|index| 600.0 + 0.1 * f64::from(index)).collect();
    let crowds: [&[f64]; 10] = [
        &[600.000_001],
        &[600.001],
        &[600.05],
        &[601.0],
        &[599.999, 600.001, 600.002],
        &[0.001],
        &[1199.999],
        &[540.001, 660.001],
        &doubled,
        &burst,
    ];
    for method in METHODS {
        for crowd in crowds {
            let (error_m, warnings) = fly(&orbit, &minutes_and(crowd), method);
            assert!(
                error_m < 1.0 && !warnings.contains("do not support"),
                "{method:?} {crowd:?}: {error_m} m {warnings}"
            );
        }
    }
    assert!(fly(&orbit, &minutes_and(&[600.001]), ("HERMITE", 7)).1.contains("too close together"));
}

#[test]
fn the_speed_between_two_close_states_is_theirs() {
    let metadata = "REF_FRAME = ECLIPJ2000\nINTERPOLATION = HERMITE";
    let read = try_oem(&oem_segment(metadata, minutes_and(&[600.001]).into_iter().map(orbit)), &built_in())
        .expect("an OEM");
    let (_, velocity_mps) = read.state(BodyId::MOON, START.plus_s(600.0005)).expect("covered");
    assert!(velocity_mps.distance(orbit(600.0005).2 * 1e3) < 1e-4);
}

#[test]
fn nothing_is_interpolated_across_a_manoeuvre_between_close_states() {
    for method in METHODS {
        let (error_m, warnings) = fly(&kicked, &minutes_and(&[600.001]), method);
        assert!(error_m < 1.0, "{method:?}: {error_m} m {warnings}");
    }
}

#[test]
fn sound_states_draw_no_warning() {
    let stretched: Vec<f64> = (0..30).map(|index| 100.0 * (1.1_f64.powi(index) - 1.0)).collect();
    let thinned_out = [every(10.0, 30), every(60.0, 20).split_off(5)].concat();
    let small_hole = [every(60.0, 10), every(60.0, 25).split_off(15)].concat();
    for method in METHODS {
        for times in [
            &every(60.0, 40),
            &every(240.0, 40),
            &every(1e-3, 40),
            &every(60.0, 2),
            &stretched,
            &thinned_out,
            &small_hole,
        ] {
            let (error_m, warnings) = fly(&orbit, times, method);
            // Two states make Lagrange's polynomial a straight line.
            let is_sound = times.len() > 2 || method.0 == "HERMITE";
            assert_eq!(
                (error_m < 10.0, warnings.is_empty()),
                (is_sound, is_sound),
                "{method:?} {times:?}: {error_m} m {warnings}"
            );
        }
    }
}

#[test]
fn an_error_of_kilometres_is_never_silent() {
    let period_s = std::f64::consts::TAU / RATE_RAD_S;
    let hole = |length_s: f64| {
        every(60.0, 20).into_iter().map(|at_s| at_s + if at_s > 570.0 { length_s } else { 0.0 }).collect()
    };
    let spacings: [Vec<f64>; 6] = [
        hole(5000.0),
        hole(3.0 * period_s),
        every(3000.0, 20),
        every(period_s, 20),
        every(3000.0, 2),
        every(3000.0, 3),
    ];
    for method in METHODS.into_iter().chain([("HERMITE", 3), ("LINEAR", 1)]) {
        for times in &spacings {
            let (error_m, warnings) = fly(&orbit, times, method);
            assert!(
                error_m < 1000.0 || warnings.contains("do not support"),
                "{method:?} {times:?}: {error_m} m"
            );
        }
    }
    let without_velocities = |after_s| (after_s, orbit(after_s).1, DVec3::ZERO);
    for (path, step_s, method) in [
        (&without_velocities as Path<'_>, 60.0, METHODS[1]),
        (&kicked, 240.0, METHODS[3]),
        (&orbit, 120.0, ("LINEAR", 1)),
    ] {
        let (error_m, warnings) = fly(path, &every(step_s, 20), method);
        assert!(error_m > 1000.0 && warnings.contains("do not support"), "{method:?}: {error_m} m");
    }
}

#[test]
fn an_spk_that_is_crowded_holed_or_coarse_is_warned_of_unless_a_later_segment_replaces_it() {
    for (object, is_doubtful) in [(-1, false), (-2, true), (-3, true), (-4, true), (-5, false), (-6, false)] {
        let read = Trajectory::from_spk(kernel("spacing.bsp"), Some(BodyId(object)), &[]).expect("an object");
        assert_eq!(
            read.warnings().iter().any(|warning| warning.contains("do not support")),
            is_doubtful,
            "{object}"
        );
    }
}
