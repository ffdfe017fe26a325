//! The wheel-soil law, held to a plain integration of the textbook's formulas and to published figures.

use glam::DVec3;
use perilune_terrain::soil::{
    Imprint, LoadedWheel, Patch, Soil, SoilMap, SteadyState, Tracks, Wheel, WheelOnSoil, WheelState,
};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::assert_near;

const MOON_MPS2: f64 = 1.62;
const EARTH_MPS2: f64 = 9.81;

/// The load, pull and torque of Wong and Reece's smooth wheel, by the midpoint rule in 4,000 steps.
fn textbook(soil: &Soil, [r, b]: [f64; 2], sinkage: f64, slip: f64) -> [f64; 3] {
    let entry = (1.0 - sinkage / r).acos();
    let (peak, step) = ((0.4 + 0.15 * slip) * entry, entry / 4000.0);
    (0..4000).map(|index| (f64::from(index) + 0.5) * step).fold([0.0; 3], |[load, pull, torque], t| {
        let ahead = if t >= peak { t } else { entry - t / peak * (entry - peak) };
        let p = (soil.cohesive_modulus / b + soil.frictional_modulus)
            * (r * (ahead.cos() - entry.cos())).powf(soil.exponent);
        let j = r * ((entry - t) - (1.0 - slip) * (entry.sin() - t.sin()));
        let q = (soil.cohesion_pa + p * soil.friction_angle_deg.to_radians().tan())
            * (1.0 - (-j / soil.shear_modulus_m).exp());
        let area = r * b * step;
        [
            load + area * (p * t.cos() + q * t.sin()),
            pull + area * (q * t.cos() - p * t.sin()),
            torque + area * r * q,
        ]
    })
}

fn viper_wheel() -> Wheel {
    Wheel::new(0.25, 0.2).with_grousers(24, 0.025)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn forces_match_a_fine_integration(
        soil in 0..3_usize, radius in 0.03..0.5, width in 0.08..0.4, sunk in 0.005..0.5, slip in 0.0..1.0,
    ) {
        let (soil, sinkage) = (Soil::NAMED[soil].1, sunk * radius);
        let forces = WheelOnSoil::new(Wheel::new(radius, width), &soil, MOON_MPS2).forces(WheelState::new(sinkage, slip, 0.0));
        let [load, pull, torque] = textbook(&soil, [radius, width], sinkage, slip);
        assert_near(forces.load_n, load, 2e-3 * load, "load");
        assert_near(forces.pull_n(), pull, 4e-3 * (load + torque / radius), "pull");
        assert_near(forces.torque_nm, torque, 4e-3 * (load * radius + torque), "torque");
    }

    #[test]
    fn the_soil_never_gives_energy_back(soil in 0..3_usize, sunk in 0.005..0.5, slip in -1.0..1.0_f64, side in -2.0..2.0_f64) {
        let forces = WheelOnSoil::new(viper_wheel(), &Soil::NAMED[soil].1, EARTH_MPS2).forces(WheelState::new(0.25 * sunk, slip, side));
        // For a rim speed of 1 m/s.
        let (put_in_w, taken_out_w) = (forces.torque_nm / 0.25, forces.pull_n() * (1.0 - slip) - forces.side_n * side);
        prop_assert!(put_in_w > taken_out_w, "{put_in_w} W in, {taken_out_w} W out");
    }

    #[test]
    fn reverse_is_the_mirror_of_forward(sunk in 0.005..0.5, slip in -1.0..1.0_f64, side in -2.0..2.0_f64) {
        let law = WheelOnSoil::new(viper_wheel(), &Soil::LUNAR, MOON_MPS2);
        let mut backward = WheelState::new(0.25 * sunk, -slip, -side);
        backward.direction = -1.0;
        let (ahead, back) = (law.forces(WheelState::new(0.25 * sunk, slip, side)), law.forces(backward));
        prop_assert_eq!(
            [ahead.load_n, ahead.resistance_n, ahead.thrust_n, ahead.side_n],
            [back.load_n, back.resistance_n, -back.thrust_n, -back.side_n]
        );
    }
}

#[test]
fn the_apollo_rover_uses_what_it_did_on_the_moon() {
    let wheels = [LoadedWheel::new(Wheel::new(0.41, 0.23), 175.0); 4];
    let level = SteadyState::on_slope(&wheels, &Soil::LUNAR, MOON_MPS2, 0.0).expect("it drives");
    // Apollo 15 to 17 used 35 to 56 Wh a kilometre, and sank 1 to 5 cm.
    assert!((35.0..56.0).contains(&(level.shaft_j_per_m / 3.6)), "{level:?}");
    assert!((0.01..0.05).contains(&level.sinkage_m) && (0.0..0.06).contains(&level.slip), "{level:?}");
}

#[test]
fn slip_on_slopes_is_what_nasa_glenn_measured() {
    let single = [LoadedWheel::new(viper_wheel(), 17.5)];
    let mut rover = [LoadedWheel::new(viper_wheel(), 22.0); 4];
    rover[2..].iter_mut().for_each(|rear| rear.rut_share = 1.0);
    let on_grc_1 = [(0.052, 5.2), (0.135, 10.0), (0.434, 15.0), (0.756, 20.2)];
    let on_grc_3 = [(0.049, 8.1), (0.2, 20.1), (0.401, 23.1), (0.701, 29.7)];
    for (wheels, soil, measured, margin_deg) in
        [(&rover[..], Soil::GRC_1, on_grc_1, 3.0), (&single[..], Soil::GRC_3, on_grc_3, 5.0)]
    {
        for (slip, slope_deg) in measured {
            let [least, most] = [slope_deg - margin_deg, slope_deg + margin_deg].map(|slope_deg| {
                SteadyState::on_slope(wheels, &soil, EARTH_MPS2, slope_deg).map_or(1.0, |state| state.slip)
            });
            assert!(
                (least..most).contains(&slip),
                "{slip} on {slope_deg} degrees is not within {least} to {most}"
            );
        }
    }
}

#[test]
fn a_following_wheel_sinks_less_and_costs_less() {
    let fresh = LoadedWheel::new(viper_wheel(), 30.0);
    let mut following = fresh;
    following.rut_share = 1.0;
    let [first, second] = [fresh, following]
        .map(|wheel| SteadyState::on_slope(&[wheel], &Soil::LUNAR, MOON_MPS2, 0.0).expect("it rolls"));
    // Bekker's sinkage goes as the modulus to the power -2/3, and the rut doubles the modulus.
    assert_near(second.sinkage_m / first.sinkage_m, 0.5_f64.powf(2.0 / 3.0), 0.02, "sinkage");
    assert!(second.shaft_j_per_m < 0.85 * first.shaft_j_per_m);
}

#[test]
fn the_smallest_patch_wins_and_edges_are_gradual() {
    let patch = |radius_m, soil| Patch::new(DVec3::new(10.0, 99.0, 0.0), radius_m, soil);
    let map = SoilMap::new(Soil::LUNAR, vec![patch(2.0, Soil::GRC_3), patch(8.0, Soil::GRC_1)]);
    assert_eq!([10.0, 5.0, 0.0].map(|x| map.at(DVec3::X * x)), [Soil::GRC_3, Soil::GRC_1, Soil::LUNAR]);
    assert_near(map.at(DVec3::X * 2.0).friction_angle_deg, 28.0, 1e-9, "halfway from 35 to 21");
}

#[test]
fn tracks_are_found_again_and_their_memory_is_bounded() {
    let mut tracks = Tracks::default();
    let drive = |tracks: &mut Tracks, centimetres: std::ops::Range<u32>| {
        for x_m in centimetres.step_by(5).map(|along| f64::from(along) / 100.0) {
            tracks.press(1, viper_wheel(), Imprint::new(DVec3::X * x_m, DVec3::Z, 0.01, x_m));
        }
    };
    drive(&mut tracks, 0..2000);
    for (aside_m, share) in [(0.0, 1.0), (0.05, 0.75), (0.3, 0.0)] {
        assert_near(tracks.overlap(DVec3::new(7.03, 0.0, aside_m), 0.2), share, 1e-9, aside_m);
    }
    assert_eq!(tracks.overlap(DVec3::X * 20.1, 0.2), 0.0, "ahead of the wheel");

    drive(&mut tracks, 2000..3_000_000);
    assert!(tracks.ruts().map(|rut| size_of_val(&rut.imprints[..])).sum::<usize>() < 9_000_000);
    assert_eq!([7.03, 29_990.0].map(|x_m| tracks.overlap(DVec3::X * x_m, 0.2).round()), [0.0, 1.0]);
}
