//! What the release's scripts can call, and the built-in files that they can name.

use std::collections::BTreeMap;

use perilune::{
    Mission, MissionOptions, Simulation, builtin_scene,
    script::{function_names, testing::TestingPlugin},
    sim::{BUNDLE, CommandRegistry},
};

use crate::{Desk, TestResult, kept};

/// Each command, and its function. That takes the fields in order, so new ones can only follow these.
const COMMANDS: &[(&str, &str)] = &[
    ("AnimateOrbitCameraDirection", "animate_orbit_camera_direction(yaw_deg, pitch_deg, duration_s)"),
    ("Drive", "drive(path, speed_mps, turn_dps)"),
    ("Follow", "follow(path, distance_m, yaw_deg, pitch_deg, chase)"),
    ("FollowWaypoints", "follow_waypoints(path, waypoints, speed_mps, radius_m)"),
    ("Jump", "jump(path, speed_mps)"),
    ("Look", "look(yaw_deg, pitch_deg)"),
    ("LookThrough", "look_through(path, duration_s)"),
    ("MoveCamera", "move_camera(forward_m, right_m, up_m)"),
    ("OrbitBody", "orbit_body(body, duration_s)"),
    ("Pause", "pause()"),
    ("PlaceCamera", "place_camera(position_m, look_at_m, duration_s)"),
    ("Redo", "redo()"),
    ("ReleaseAvatar", "release_avatar()"),
    ("RemoveEntity", "remove_entity(path)"),
    ("Resume", "resume()"),
    ("SaveEdits", "save_edits()"),
    ("SetClockRate", "set_clock_rate(rate)"),
    ("SetEpoch", "set_epoch(epoch)"),
    ("SetJointTarget", "set_joint_target(path, position, velocity, axis)"),
    ("SetLoad", "set_load(path, on, power_w)"),
    ("SetModelInput", "set_model_input(path, name, value)"),
    ("SetOrbitOffset", "set_orbit_offset(vertical_offset_m)"),
    ("SetPhysicsFrame", "set_physics_frame(path)"),
    ("SetSetting", "set_setting(name, value, persist)"),
    ("SetVelocity", "set_velocity(path, velocity_mps, angular_velocity_dps)"),
    ("ShowTrajectory", "show_trajectory(path, body, fixed)"),
    ("SpawnEntity", "spawn_entity(name, at, asset, shape, size_m, colour, position_m, rotation)"),
    ("Thrust", "thrust(path, force_n)"),
    ("Torque", "torque(path, torque_nm)"),
    ("TransformEntity", "transform_entity(path, position_m, rotation, scale, snap_to_ground)"),
    ("Undo", "undo()"),
    ("Walk", "walk(path, forward_mps, right_mps, turn_dps)"),
    ("Zoom", "zoom(clearance_m, duration_s)"),
    ("ZoomBy", "zoom_by(factor)"),
    #[cfg(feature = "render")]
    ("Screenshot", "screenshot(path, layer, width, height, camera, exposure_ev)"),
];

/// The functions that are not commands.
const FUNCTIONS: &str = "\
    antenna assert assert_eq assert_near assert_snapshot assert_throws battery body body_position camera \
    clock command edits entities faults joint local_pose location next_event physics_frame pose prims \
    raycast settings shapecast signal site sky spawn_points telemetry vehicle wait wait_for \
    wait_for_earthrise wait_for_earthset wait_for_eclipse wait_for_sunrise wait_for_sunset wait_until \
    warnings";

const BUILT_IN_FILES: &str = "\
    scenes/apollo11.usda scenes/eclipse.usda scenes/landing.usda scenes/malapert.usda scenes/orbit.usda \
    scenes/ridge.usda scenes/survival.usda scenes/traverse.usda scenes/assets/lander.usda \
    scenes/assets/rover.usda scripts/descent.rhai scripts/earth_moon_tour.rhai scripts/frame_site.rhai \
    scripts/landing.rhai scripts/polar_day.rhai scripts/survival.rhai scripts/traverse.rhai \
    scripts/vectors.rhai";

#[test]
fn every_command_and_function_is_there() -> TestResult {
    let mission = Mission::load(&builtin_scene("apollo11")?, &MissionOptions::default())?;
    let simulation = Simulation::with(mission, |app| {
        app.add_plugins(TestingPlugin);
        #[cfg(feature = "render")]
        app.add_plugins(perilune::view::PhotographPlugin);
    })?;
    let commands: BTreeMap<_, _> = simulation.world().resource::<CommandRegistry>().iter().collect();
    let mut missing: Vec<_> = FUNCTIONS.split_whitespace().collect();
    missing.extend(cfg!(feature = "render").then_some("assert_image"));
    for (command, call) in COMMANDS {
        let mut words = call.split(['(', ',', ' ', ')']).filter(|word| !word.is_empty());
        missing.extend(words.next());
        let (fields, now) = (Vec::from_iter(words), commands.get(command));
        assert!(now.is_some_and(|now| now.starts_with(&fields)), "{command} had {fields:?}, and has {now:?}");
    }
    let functions = function_names(simulation.world());
    missing.retain(|name| !functions.iter().any(|function| function == name));
    assert!(missing.is_empty(), "these functions have gone: {missing:?}");
    Ok(())
}

#[test]
fn answers_keep_their_keys() -> TestResult {
    Desk::new()?.succeed("test", Some(&kept("interface/answers.rhai")))?;
    Ok(())
}

#[test]
fn every_built_in_file_is_there() {
    for name in BUILT_IN_FILES.split_whitespace() {
        assert!(BUNDLE.iter().any(|(bundled, _)| *bundled == name), "{name} has gone");
    }
}
