//! The interpolation between ANISE's samples, held to ANISE asked at every epoch.

use anise::naif::{
    BPC, SPK,
    daf::{NAIFDataSet, NAIFSummaryRecord, daf::DAF, datatypes::Type2ChebyshevSet},
};
use glam::{DQuat, DVec3};
use perilune_frames::BodyId;
use perilune_sky::{Ephemeris, Epoch};

use crate::support::{built_in, kernel, repository};

/// The built-in span: scattered epochs, and those at and around the ends of records.
fn epochs() -> Vec<Epoch> {
    let (first, last) = built_in().span();
    let scattered =
        (1..1000).map(|index| first.plus_s((f64::from(index) * 0.618_034).fract() * last.since_s(first)));
    // JD 2451536.5 begins a record of every body, and so does every 32nd day from it.
    let joins =
        (-390..690).step_by(20).map(|index| Epoch::from_et_s((f64::from(index) * 32.0 - 8.5) * 86_400.0));
    scattered
        .chain(joins.flat_map(|join| [-1e-6, 0.0, 1e-6].map(|after_s| join.plus_s(after_s))))
        .chain([first, last])
        .collect()
}

fn evaluate<R: NAIFSummaryRecord>(file: &DAF<R>, id: i32, epoch: Epoch) -> (DVec3, DVec3) {
    let (summary, block, index) = file.summary_from_id_at_epoch(id, epoch.et_s()).expect("covered");
    let set: Type2ChebyshevSet = file.nth_data(block, index).expect("a segment");
    let (value, rate) = set.evaluate(epoch.et_s(), summary).expect("covered");
    (DVec3::from_array(value.into()), DVec3::from_array(rate.into()))
}

fn equator() -> DQuat {
    DQuat::from_rotation_x((-84_381.448_f64 / 3600.0).to_radians())
}

#[test]
fn every_built_in_path_is_anises_to_rounding() {
    let file = SPK::load(&repository("ephemeris/de440_1965_2060.bsp").to_string_lossy()).expect("an SPK");
    let (ephemeris, mut worst) = (built_in(), 0.0_f64);
    for object in ephemeris.objects() {
        let centre = BodyId(file.summary_from_id(object.0).expect("a segment").0.center_id);
        for epoch in epochs() {
            let (position_km, velocity_kmps) = evaluate(&file, object.0, epoch);
            let (position_m, velocity_mps) = ephemeris.state(object, centre, epoch).expect("covered");
            worst =
                worst.max(position_m.distance(equator() * position_km * 1e3) / position_m.length().max(1e6));
            assert!(velocity_mps.distance(equator() * velocity_kmps * 1e3) < 1e-6, "{object} at {epoch}");
        }
    }
    println!("positions differ by at most {worst:.1e} of their length");
    assert!(worst < 1e-13);
}

#[test]
fn the_moons_attitude_is_anises_to_rounding() {
    let file =
        BPC::load(&repository("ephemeris/moon_pa_de440_1965_2060.bpc").to_string_lossy()).expect("a PCK");
    let turn = |axis, arcseconds: f64| DQuat::from_axis_angle(axis, (-arcseconds / 3600.0).to_radians());
    let mean_earth = turn(DVec3::Z, 67.8526) * turn(DVec3::Y, 78.6944) * turn(DVec3::X, 0.2785);
    let arcseconds_apart = |epoch| {
        let (angles, _) = evaluate(&file, 31008, epoch);
        let theirs =
            equator() * DQuat::from_euler(glam::EulerRot::ZXZ, angles.x, angles.y, angles.z) * mean_earth;
        let ours =
            built_in().sample(epoch).expect("covered").body(BodyId::MOON).expect("the Moon").pose.rotation;
        (2.0 * (theirs.conjugate() * ours).xyz().length()).to_degrees() * 3600.0
    };
    let worst = epochs().into_iter().map(arcseconds_apart).fold(0.0, f64::max);
    println!("attitudes differ by at most {worst:.1e} arcsec");
    assert!(worst < 1e-5);
}

#[test]
fn a_sample_has_the_same_bits_in_any_order_and_on_any_thread() {
    // An extra kernel makes a catalogue of its own, of which nothing has yet been asked.
    let fresh = || Ephemeris::load(&[kernel("naif0012.tls")]).expect("an LSK");
    let moon =
        |ephemeris: &Ephemeris, epoch: &Epoch| ephemeris.sample(*epoch).expect("covered").body(BodyId::MOON);
    let (epochs, alone, shared) = (epochs(), fresh(), fresh());
    let backward: Vec<_> = epochs.iter().rev().map(|epoch| moon(&alone, epoch)).collect();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                assert!(epochs.iter().map(|epoch| moon(&shared, epoch)).eq(backward.iter().rev().copied()))
            });
        }
    });
}
