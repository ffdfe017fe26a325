use glam::DVec3;
use perilune_frames::MOON_RADIUS_M;
use perilune_sim::*;

use crate::{TestResult, at, simulation, sited, unsited};

/// Turns a quarter about +Y in two seconds, with a tip 3 m out.
pub(crate) fn turntable() -> String {
    format!(
        r#"def Xform "Table" {{
            double xformOp:rotateY.timeSamples = {{ 0: 0, 48: 90 }}
            uniform token[] xformOpOrder = ["xformOp:rotateY"]
            def Xform "Tip" {{
                {}
            }}
        }}"#,
        at(3.0, 0.0, 0.0)
    )
}

#[test]
fn animation_carries_children_and_holds_while_paused() -> TestResult {
    let mut simulation = simulation(&unsited(&turntable()))?;
    simulation.wait(1.0);
    let halfway = simulation.pose("/Table/Tip")?;
    assert!(halfway.pose.translation.abs_diff_eq(DVec3::new(1.0, 0.0, -1.0) * 4.5_f64.sqrt(), 1e-12));
    assert!((halfway.velocity.length() - 3.0 * 45_f64.to_radians()).abs() < 1e-9);

    simulation.send(Pause {})?;
    simulation.wait(5.0);
    assert_eq!(simulation.pose("/Table/Tip")?.pose, halfway.pose);

    simulation.send(Resume {})?;
    simulation.wait(1000.0);
    let done = simulation.pose("/Table/Tip")?;
    assert!(done.pose.translation.abs_diff_eq(DVec3::NEG_Z * 3.0, 1e-12));
    assert_eq!(done.velocity, DVec3::ZERO);
    Ok(())
}

#[test]
fn on_ground_follows_the_curvature_and_does_not_add_up_when_nested() -> TestResult {
    let grounded = |name: &str, x, y, inner: &str| {
        format!("def Xform \"{name}\" {{\nbool perilune:onGround = 1\n{}\n{inner}\n}}", at(x, y, 0.0))
    };
    let simulation =
        simulation(&sited(10.0, 20.0, "2027-03-01", &grounded("A", 1e4, 2.0, &grounded("B", 1e4, 1.0, ""))))?;
    for (path, x, above_m) in [("/Site/A", 1e4_f64, 2.0), ("/Site/A/B", 2e4, 3.0)] {
        let y = ((MOON_RADIUS_M + above_m).powi(2) - x * x).sqrt() - MOON_RADIUS_M;
        assert!(simulation.pose(path)?.pose.translation.abs_diff_eq(DVec3::new(x, y, 0.0), 1e-6), "{path}");
    }
    Ok(())
}

#[test]
fn a_misspelt_attribute_is_warned_of() -> TestResult {
    let simulation =
        simulation(&sited(0.0, 0.0, "2027-03-01", "def Xform \"A\" {\nbool perilune:onground = 1\n}"))?;
    let named = |warning: &String| warning.contains("/Site/A") && warning.contains("`perilune:onGround`?");
    assert!(simulation.warnings().iter().any(named), "{:?}", simulation.warnings());
    Ok(())
}

#[test]
fn an_animated_prim_is_found_at_any_epoch_where_running_there_puts_it() -> TestResult {
    let mut simulation = simulation(&sited(0.0, 0.0, "2027-01-01", &turntable()))?;
    simulation.send(SetClockRate { rate: 100.0 })?;
    let start = simulation.clock().epoch();
    let foreseen = simulation.pose_at("/Site/Table/Tip", start.plus_s(100.0))?;
    assert!(foreseen.translation.distance(DVec3::new(1.0, 0.0, -1.0) * 4.5_f64.sqrt()) < 1e-6);
    simulation.wait(1.0);
    assert!(simulation.pose("/Site/Table/Tip")?.pose.translation.distance(foreseen.translation) < 1e-6);
    assert!(simulation.pose_at("/Site/Table/Tip", start)?.translation.distance(DVec3::X * 3.0) < 1e-6);
    Ok(())
}

#[test]
fn a_falling_body_is_known_only_within_the_last_step() -> TestResult {
    let ball = format!(
        "def Sphere \"Ball\" (prepend apiSchemas = [\"PhysicsRigidBodyAPI\", \"PhysicsCollisionAPI\"]) {{\n{}\n}}",
        at(0.0, 50.0, 0.0)
    );
    let mut simulation = simulation(&sited(0.0, 0.0, "2027-01-01", &ball))?;
    simulation.wait(1.0);
    let earlier_m = simulation.pose("/Site/Ball")?.pose.translation.y;
    simulation.step();
    let (now, now_m) = (simulation.clock().epoch(), simulation.pose("/Site/Ball")?.pose.translation.y);
    let between = simulation.pose_at("/Site/Ball", now.plus_s(-TICK_S / 2.0))?;
    assert!((between.translation.y - (earlier_m + now_m) / 2.0).abs() < 1e-6 && now_m < earlier_m - 0.02);
    let refusal = simulation.pose_at("/Site/Ball", now.plus_s(1.0)).err().ok_or("the future is known")?;
    assert_eq!(refusal.code(), perilune_frames::Code::NotCovered);
    Ok(())
}

#[test]
fn asking_for_the_sky_leaves_a_prim_as_it_was() -> TestResult {
    let mut simulation = simulation(&sited(0.0, 0.0, "2027-01-01", &turntable()))?;
    let tip = simulation.world().resource::<PrimIndex>().find("/Site/Table/Tip")?;
    let before = simulation.world().entity(tip).archetype().id();
    simulation.sky("/Site/Table/Tip")?;
    assert_eq!(simulation.world().entity(tip).archetype().id(), before);
    Ok(())
}
