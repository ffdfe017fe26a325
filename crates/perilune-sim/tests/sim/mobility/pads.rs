//! A lander's pads in the soil.

use std::f64::consts::PI;

use super::*;

fn lander(height_m: f64, extra: &str) -> String {
    format!(
        "{LUNAR}def Xform \"Lander\" (references = @perilune://scenes/assets/lander.usda@) {{\n{}\n{extra}\n}}",
        at(0.0, height_m, 0.0)
    )
}

/// How far a pad's sole is beneath the surface, once the lander is at rest.
fn sinkage_m(mut simulation: Simulation) -> TestResult<f64> {
    simulation.wait(20.0);
    let hull = ask(&mut simulation, "body", "/Site/Lander")?;
    assert_eq!(hull["resting"], true, "{hull}");
    Ok(0.16 - simulation.pose("/Site/Lander/LegFrontLeft")?.pose.translation.y)
}

#[test]
fn pads_sink_by_the_pressure_law_and_a_hard_landing_leaves_them_deeper() -> TestResult {
    let standing_m = 1200.0 * MOON_MPS2 / (4.0 * PI * 0.27 * 0.27) / (1400.0 / 0.54 + 820_000.0);
    assert_near(sinkage_m(climb(0.0, &lander(0.0, ""))?)?, standing_m, 0.25 * standing_m);
    assert!(sinkage_m(climb(0.0, &lander(1.0, ""))?)? > 2.0 * standing_m);
    Ok(())
}

#[test]
fn a_marked_plate_sinks_as_bekker_says_and_an_unmarked_box_does_not() -> TestResult {
    for (mark, expected_m) in
        [("bool perilune:pad = 1", 500.0 * MOON_MPS2 / 0.16 / (1400.0 / 0.4 + 820_000.0)), ("", 0.0)]
    {
        let plate = format!(
            "{LUNAR}def Cube \"Plate\" {BODY} {{\ndouble size = 0.4\nfloat physics:mass = 500\n{mark}\n{}\n}}",
            at(0.0, 0.2, 0.0)
        );
        let mut simulation = climb(0.0, &plate)?;
        simulation.wait(10.0);
        assert_near(0.2 - simulation.pose("/Site/Plate")?.pose.translation.y, expected_m, 2e-4);
    }
    Ok(())
}

#[test]
fn pads_hold_on_a_slope_that_the_soil_can_and_slide_on_one_that_it_cannot() -> TestResult {
    for (slope_deg, holds) in [(20.0, true), (42.0, false)] {
        let mut simulation = climb(slope_deg, &lander(0.0, ""))?;
        simulation.wait(20.0);
        assert_eq!(ask(&mut simulation, "body", "/Site/Lander")?["resting"], holds);
    }
    Ok(())
}
