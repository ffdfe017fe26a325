//! Bodies that cross frames, and casts from them.

use bevy::{ecs::system::RunSystemOnce, prelude::In};
use glam::{DQuat, DVec3};
use perilune_frames::{BodyId, Motion, Pose};
use perilune_sim::{
    Frames, MissionOptions, PrimIndex, Simulation, Telemetry,
    physics::{CastShape, GridSpatialQuery},
    query_named,
};
use serde_json::{Value, json};

use super::{crate_at, site};
use crate::{TestResult, mission, simulation};

fn body(simulation: &mut Simulation) -> TestResult<Value> {
    Ok(query_named(simulation.world_mut(), "body", vec![json!("/Site/Crate")])?)
}

/// With its centre of mass off its origin, spinning, and rising through 110 m at the second tick.
fn climber(ceiling_m: f64) -> TestResult<Simulation> {
    let moving = "vector3f physics:velocity = (30, 40, -20)\nvector3f physics:angularVelocity = (100, 200, 300)\npoint3f physics:centerOfMass = (0.1, 0, 0.05)";
    Ok(simulation(&site(&format!(
        "double perilune:physics:ceiling = {ceiling_m}\n{}",
        crate_at("Crate", [0.0, 109.0, 0.0], moving)
    )))?)
}

#[test]
fn momentum_is_kept_at_a_crossing() -> TestResult {
    let (mut crossing, mut staying) = (climber(100.0)?, climber(1000.0)?);
    for _ in 0..2 {
        assert_eq!(body(&mut crossing)?["frame"], "site");
        crossing.step();
        staying.step();
    }
    let after = body(&mut crossing)?;
    assert_eq!(after["frame"], "inertial");

    // The twin that stayed gives the motion in the site frame, which is converted here from first principles.
    let (local, seen) = (staying.pose("/Site/Crate")?, crossing.pose("/Site/Crate")?);
    let mission = crossing.mission();
    let moon = mission.ephemeris.sample(crossing.clock().epoch())?.body(BodyId::MOON).ok_or("no Moon")?;
    let site = Pose::from_rotation(moon.pose.rotation) * mission.site.ok_or("no site")?.pose;
    let expected = site.rotation * local.velocity
        + moon.angular_velocity.cross(site.transform_point(local.pose.translation));
    let velocity = DVec3::from(serde_json::from_value::<[f64; 3]>(after["frame_velocity_mps"].clone())?);
    assert!(velocity.distance(expected) < 1e-9 * expected.length(), "{velocity} is not {expected}");
    assert!(velocity.distance(site.rotation * local.velocity) > 4.0, "the Moon's spin must count");
    assert!(seen.angular_velocity.distance(local.angular_velocity) < 1e-9 * local.angular_velocity.length());
    assert!(seen.pose.translation.distance(local.pose.translation) < 1e-8);
    Ok(())
}

#[test]
fn rows_keep_their_world_time_in_the_tick_that_ends_a_fast_rate() -> TestResult {
    let rising = crate_at("Crate", [0.0, 109.0, 0.0], "vector3f physics:velocity = (0, 40, 0)");
    let usda = site(&format!("double perilune:physics:ceiling = 100\n{rising}"));
    let options = MissionOptions { rate: Some(600.0), every_s: Some(1.0), ..Default::default() };
    let mut simulation = Simulation::new(mission(&usda, &options)?)?;
    // It passes 110 m in the second tick, and crosses in the third.
    for _ in 0..3 {
        simulation.step();
    }
    assert_eq!(simulation.clock().celestial.rate(), 1.0);
    assert_eq!(body(&mut simulation)?["frame"], "inertial");
    let rows = simulation.world().resource::<Telemetry>().rows();
    assert_eq!(rows.len(), 21);
    assert!(rows.iter().all(|row| (row.world_s - row.elapsed_s / 600.0).abs() < 1e-9), "{rows:?}");
    Ok(())
}

#[test]
fn reparenting_the_site_keeps_local_poses_and_turns_velocities() -> TestResult {
    let (mut moved, mut twin) = (climber(1000.0)?, climber(1000.0)?);
    let turn = DQuat::from_rotation_y(std::f64::consts::FRAC_PI_2);
    let frames = moved.world_mut().resource_mut::<Frames>().into_inner();
    let (site, inertial) = (frames.site, frames.inertial(BodyId::MOON)?);
    frames.tree.reparent(site, inertial, Motion::at_rest(Pose::new(DVec3::Y * 2e6, turn)))?;
    moved.wait(0.5);
    twin.wait(0.5);
    let local = moved.pose("/Site/Crate")?;
    assert_eq!(local, twin.pose("/Site/Crate")?);
    let outside = moved.world().resource::<Frames>().tree.convert(local, site, inertial)?.velocity;
    assert!(outside.distance(DVec3::new(local.velocity.z, local.velocity.y, -local.velocity.x)) < 1e-12);
    Ok(())
}

#[test]
fn a_cast_from_a_bad_origin_hits_nothing_and_is_no_fault() -> TestResult {
    let mut simulation = simulation(&site(&crate_at("Crate", [0.0, 0.2, 0.0], "")))?;
    let site = simulation.world().resource::<Frames>().site;
    for (x, hits) in [(0.0, true), (f64::NAN, false), (f64::INFINITY, false), (1e300, false)] {
        let cast = move |query: GridSpatialQuery| {
            let (origin, ball) = (DVec3::new(x, 5.0, 0.0), CastShape::Sphere { radius_m: 0.1 });
            let swept = query.cast_shape(site, ball, Pose::from_translation(origin), DVec3::NEG_Y, 10.0);
            [query.cast_ray(site, origin, DVec3::NEG_Y, 10.0).is_some(), swept.is_some()]
        };
        assert_eq!(simulation.world_mut().run_system_once(cast).ok(), Some([hits; 2]), "from x = {x}");
    }
    simulation.step();
    assert_eq!(simulation.faults(), []);
    Ok(())
}

#[test]
fn a_ray_is_not_blocked_by_its_own_prim_or_by_the_ground() -> TestResult {
    let mut simulation = simulation(&site(
        &[crate_at("Low", [0.0, 0.2, 0.0], ""), crate_at("Far", [5.0, 0.2, 0.0], "")].concat(),
    ))?;
    simulation.step();
    let low = simulation.world().resource::<PrimIndex>().find("/Site/Low")?;
    let blocked = move |In((origin, direction)): In<(DVec3, DVec3)>, query: GridSpatialQuery| {
        query.is_blocked(origin, direction, low)
    };
    let cases = [
        (DVec3::new(-1.0, 0.2, 0.0), DVec3::X, true),
        (DVec3::new(1.0, 0.2, 0.0), DVec3::NEG_X, false),
        (DVec3::new(5.0, 0.2, 0.0), DVec3::X, false),
        (DVec3::new(1.0, 0.2, 0.0), DVec3::NEG_Y, false),
    ];
    for (origin, direction, expected) in cases {
        assert_eq!(
            simulation.world_mut().run_system_once_with(blocked, (origin, direction)).ok(),
            Some(expected),
            "from {origin}"
        );
    }
    Ok(())
}
