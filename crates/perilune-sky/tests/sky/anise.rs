//! What ANISE lacks or gets wrong. When one of these fails, it has been mended, and can take over that step.

use std::fs;

use anise::{
    constants::orientations::ICRS,
    math::interpolation::chebyshev_eval,
    naif::{
        BPC, SPK,
        daf::{
            NAIFDataSet,
            datatypes::{HermiteSetType12, LagrangeSetType8, Type2ChebyshevSet},
        },
        kpl::{KPLValue, Parameter, parser::parse_bytes, tpc::TPCItem},
        spk::summary::SPKSummaryRecord,
    },
    prelude::{Almanac, Frame},
    structure::planetocentric::{PlanetaryData, phaseangle::PhaseAngle},
};
use glam::{DQuat, DVec3};
use perilune_frames::BodyId;
use perilune_sky::{Ephemeris, Epoch};

use crate::support::{START, big_endian_spk, kernel, repository, table};

fn almanac() -> Almanac {
    Almanac::new(&kernel("paths.bsp").to_string_lossy()).expect("an SPK")
}

fn theirs(epoch: Epoch) -> hifitime::Epoch {
    hifitime::Epoch::from_et_seconds(epoch.et_s())
}

/// An object's position from its centre, which ANISE takes to be in J2000 axes, and that centre.
fn from_centre_m(object: i32, epoch: Epoch) -> Result<(DVec3, i32), String> {
    let state = almanac()
        .translate_to_parent(Frame::new(object, ICRS), theirs(epoch))
        .map_err(|error| error.to_string())?;
    let to_ecliptic = DQuat::from_rotation_x((-84_381.448_f64 / 3600.0).to_radians());
    Ok((to_ecliptic * DVec3::from_array(state.radius_km.into()) * 1e3, state.frame.ephemeris_id))
}

/// ANISE's farthest from where Perilune, which other tests hold to CSPICE, puts an object during its day.
fn worst_m(object: i32) -> f64 {
    let ours = Ephemeris::load(&[kernel("paths.bsp")]).expect("an SPK");
    let apart_m = |epoch| {
        let (position_m, centre) = from_centre_m(object, epoch).expect("covered");
        position_m.distance(ours.state(BodyId(object), BodyId(centre), epoch).expect("covered").0)
    };
    (0..100).map(|step| apart_m(START.plus_s(863.0 * f64::from(step)))).fold(0.0, f64::max)
}

#[test]
fn it_ignores_a_segments_frame() {
    println!("ECLIPJ2000 is {:.0} m off, and B1950 {:.0} m", worst_m(-20), worst_m(-31));
    assert!(worst_m(-2) < 1e-3 && worst_m(-20) > 1e5 && worst_m(-31) > 1e4);
}

#[test]
fn it_lets_the_first_of_two_segments_win() {
    assert_eq!(
        from_centre_m(-30, START.plus_s(60_000.0)).expect("covered").1,
        301,
        "the update's centre is -13"
    );
}

#[test]
fn it_centres_an_odd_window_on_another_state() {
    let (even, odd) = ([-8, -9, -12, -13].map(worst_m), [-10, -11, -14].map(worst_m));
    println!("odd windows are {odd:.1?} m off");
    assert!(
        even.iter().all(|apart_m| *apart_m < 1e-3) && odd.iter().all(|apart_m| *apart_m > 0.1),
        "{even:?} {odd:?}"
    );
}

#[test]
fn it_rounds_the_step_between_states_to_a_nanosecond() {
    let (step_s, count) = (1.0 / 3.0, 200_000);
    let along_x = |index| [f64::from(index) * step_s * 8.0, 0.0, 0.0, 8.0, 0.0, 0.0];
    let words: Vec<f64> = (0..count).flat_map(along_x).chain([0.0, step_s, 3.0, f64::from(count)]).collect();
    let summary = SPKSummaryRecord { end_epoch_et_s: 66_000.0, ..Default::default() };
    let lagrange = LagrangeSetType8::from_f64_slice(&words).expect("states").evaluate(65_000.1, &summary);
    let hermite = HermiteSetType12::from_f64_slice(&words).expect("states").evaluate(65_000.1, &summary);
    for state in [lagrange, hermite] {
        let error_m = (state.expect("covered").0.x - 65_000.1 * 8.0).abs() * 1e3;
        assert!((0.4..0.6).contains(&error_m), "{error_m} m");
    }
}

#[test]
fn it_takes_a_records_length_from_the_trailer() {
    // One record whose x is its own time, which runs from -1 to 1 over 4 s though records are 2 s apart.
    let words = [1.0, 2.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 2.0, 8.0, 1.0];
    let summary = SPKSummaryRecord { end_epoch_et_s: 2.0, ..Default::default() };
    let state = Type2ChebyshevSet::from_f64_slice(&words).expect("a record").evaluate(2.0, &summary);
    assert_eq!(state.expect("covered").0.x, 1.0, "SPICE gives 0.5");
}

/// It does so for each coefficient, which is what makes interpolation between its samples worth while.
#[test]
fn its_chebyshev_evaluator_converts_an_epoch_that_it_does_not_need() {
    let evaluate =
        |et_s| chebyshev_eval(0.5, &[1.0, 2.0], &[0.0; 2], &[0.0; 2], 1.0, et_s, 1).map(|state| state.0.x);
    assert_eq!(evaluate(0.0), Ok(2.0));
    assert!(std::panic::catch_unwind(|| evaluate(f64::NAN)).is_err(), "only the conversion minds a NaN");
}

#[test]
fn it_refuses_a_short_segment_of_type_1_and_lacks_type_5() {
    assert!(from_centre_m(-121, START).is_ok());
    assert!(from_centre_m(-101, START).is_err());
    assert!(from_centre_m(-5, START).is_err_and(|error| error.contains("not supported")));
}

#[test]
fn it_copies_what_it_parses() {
    static FILE: &[u8] = include_bytes!("../../../../tests/reference/kernels/paths.bsp");
    assert_ne!(SPK::from_static(&FILE).expect("an SPK").bytes.as_ptr(), FILE.as_ptr());
}

#[test]
fn it_refuses_the_other_byte_order_and_a_file_that_names_none() {
    let mut unnamed = fs::read(kernel("paths.bsp")).expect("read");
    unnamed[88..96].fill(0);
    assert!(SPK::parse(big_endian_spk("paths.bsp")).is_err() && SPK::parse(unnamed).is_err());
}

#[test]
fn it_loads_a_file_that_is_truncated_or_has_a_hole() {
    let mut bytes = fs::read(repository("ephemeris/moon_pa_de440_1965_2060.bpc")).expect("read");
    assert!(BPC::parse(&bytes[..500_000]).is_ok());
    bytes[500_000..504_096].fill(0);
    let holed = BPC::parse(bytes).expect("a PCK");
    assert!(holed.nth_data::<Type2ChebyshevSet>(None, 0).expect("a segment").check_integrity().is_ok());
}

#[test]
fn it_knows_only_two_of_spices_inertial_frames() {
    let inertial = table("frames").into_iter().map(|row| row.number("id") as i32).filter(|id| *id <= 21);
    let known = |id: &i32| almanac().rotation_to_parent(Frame::new(301, *id), theirs(START)).is_ok();
    assert_eq!(inertial.filter(known).collect::<Vec<_>>(), [1, 17]);
}

#[test]
fn it_misreads_text_kernels_and_loads_none_directly() {
    let radii = |text: &str| {
        let bodies =
            parse_bytes::<_, TPCItem>(&mut format!("\\begindata\n{text}\n").as_bytes(), false).expect("read");
        bodies[&399].data.get(&Parameter::Radii).cloned()
    };
    assert_eq!(radii("BODY399_RADII = ( 1 2x 3 )"), Some(KPLValue::Matrix(vec![1.0, 0.0, 3.0])));
    assert_eq!(radii("BODY399_RADII = ( 1 2 )\nBODY399_RADII += 3"), Some(KPLValue::Matrix(vec![1.0, 2.0])));
    assert!(Almanac::new(&kernel("frames.tf").to_string_lossy()).is_err());
}

#[test]
fn it_takes_a_rotation_models_spin_from_differences() {
    let angle = |offset_deg, rate_deg| Some(PhaseAngle { offset_deg, rate_deg, ..Default::default() });
    let jupiter = PlanetaryData {
        pole_right_ascension: angle(268.0, 0.0),
        pole_declination: angle(64.5, 0.0),
        prime_meridian: angle(284.95, 870.536),
        ..Default::default()
    };
    let turn = jupiter.rotation_to_parent(theirs(START), &jupiter, false, false, false).expect("a rotation");
    let spin_rad_s = turn.rot_mat_dt.expect("a rate").row(0).norm();
    let error_rad_s = (spin_rad_s - 870.536_f64.to_radians() / 86_400.0).abs();
    println!("Jupiter's spin is {error_rad_s:e} rad/s off");
    assert!(error_rad_s > 1e-13, "Perilune is held to CSPICE within that");
}
