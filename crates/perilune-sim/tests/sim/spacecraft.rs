//! Prims on trajectories.

use glam::DVec3;
use perilune_frames::{BodyId, MOON_RADIUS_M, ReferenceFrame};
use perilune_sim::{
    MissionOptions, Pause, SetEpoch, Simulation, Telemetry,
    spacecraft::{ShowTrajectory, Spacecraft},
};

use crate::{
    TestResult, at, mission,
    power::{assert_near, assert_refused, part, reference_site, repository, run, signal, table},
    simulation,
};

fn relay(file: &str, body: &str) -> String {
    let file = repository("tests/reference/trajectories").join(file);
    format!("def Xform \"Relay\" {{\nasset perilune:trajectory:file = @{}@\n{body}\n}}\n", file.display())
}

/// CSPICE's Moon-fixed positions, by seconds from the start.
fn reference() -> TestResult<Vec<(f64, DVec3)>> {
    let row = |row: Vec<String>| {
        let numbers = row.iter().map(|cell| cell.parse()).collect::<Result<Vec<f64>, _>>()?;
        Ok((numbers[0], DVec3::from_slice(&numbers[8..]) * 1e3))
    };
    table("relay_states")?.into_iter().map(row).collect()
}

fn fixed_position_m(simulation: &Simulation, path: &str) -> TestResult<DVec3> {
    Ok(simulation
        .mission()
        .site
        .ok_or("no site")?
        .pose
        .transform_point(simulation.pose(path)?.pose.translation))
}

#[test]
fn a_prim_flies_an_oem_an_spk_or_a_loaded_kernel() -> TestResult {
    let kernels = vec![repository("tests/reference/trajectories/relay.bsp")];
    let by_id = "def Xform \"Relay\" {\nint perilune:trajectory:object = -900\n}".to_owned();
    for (body, kernels) in
        [(relay("relay.oem", ""), vec![]), (relay("relay.bsp", ""), vec![]), (by_id, kernels)]
    {
        let mut simulation = Simulation::new(mission(
            &reference_site(&body),
            &MissionOptions { kernels, ..Default::default() },
        )?)?;
        for (elapsed_s, expected_m) in reference()? {
            simulation.wait(elapsed_s - simulation.clock().elapsed_s());
            assert_near(fixed_position_m(&simulation, "/Site/Relay")?.distance(expected_m), 0.0, 0.1);
        }
        assert!(simulation.warnings().is_empty(), "{:?}", simulation.warnings());
    }
    Ok(())
}

#[test]
fn a_row_inside_a_long_tick_has_the_altitude_of_its_own_epoch() -> TestResult {
    let (elapsed_s, expected_m) = reference()?[0];
    let simulation = run(&reference_site(&relay("relay.oem", "")), 100_000.0, 5000.0, Some(elapsed_s))?;
    let telemetry = simulation.world().resource::<Telemetry>();
    assert_eq!(telemetry.columns()[0], "/Site/Relay.altitude_m");
    assert_near(telemetry.rows()[1].values[0], expected_m.length() - MOON_RADIUS_M, 0.1);
    Ok(())
}

#[test]
fn it_carries_its_children_upright_and_its_velocity_is_per_world_second() -> TestResult {
    let body = relay("relay.bsp", &format!("def Xform \"Dish\" {{\n{}\n}}", at(0.0, 3.0, 0.0)));
    let mut simulation = Simulation::new(mission(
        &reference_site(&body),
        &MissionOptions { rate: Some(6.0), ..Default::default() },
    )?)?;
    // It starts at periapsis, where its velocity is level.
    let [hull_m, dish_m] =
        [fixed_position_m(&simulation, "/Site/Relay")?, fixed_position_m(&simulation, "/Site/Relay/Dish")?];
    assert_near(dish_m.length() - hull_m.length(), 3.0, 1e-3);
    let before = simulation.pose("/Site/Relay")?;
    simulation.step();
    let moved_mps = (simulation.pose("/Site/Relay")?.pose.translation - before.pose.translation) * 60.0;
    assert_near(moved_mps.distance(before.velocity) / before.velocity.length(), 0.0, 1e-3);
    assert!((before.pose.rotation * DVec3::NEG_Z).angle_between(moved_mps) < 0.01);
    Ok(())
}

#[test]
fn a_jump_moves_it_at_once_and_outside_its_span_it_waits_with_a_warning() -> TestResult {
    let mut simulation = simulation(&reference_site(&relay("relay.oem", "")))?;
    simulation.send(Pause {})?;
    simulation.send(SetEpoch { epoch: "2027-03-01T00:12:57".into() })?;
    assert_near(fixed_position_m(&simulation, "/Site/Relay")?.distance(reference()?[0].1), 0.0, 0.1);
    simulation.send(SetEpoch { epoch: "2027-02-01".into() })?;
    assert_eq!(signal(&mut simulation, "/Site/Relay.in_span"), 0.0);
    assert_near(signal(&mut simulation, "/Site/Relay.altitude_m"), 200e3, 0.1);
    assert!(simulation.warnings()[0].contains("spans 2027-03-01T00:00:00.000Z to 2027-03-01T06:00:00.000Z"));
    Ok(())
}

#[test]
fn a_command_chooses_the_frame_that_its_path_is_drawn_in() -> TestResult {
    let mut simulation =
        simulation(&reference_site(&relay("relay.oem", "token perilune:trajectory:drawnAxes = \"fixed\"")))?;
    assert_eq!(
        part::<Spacecraft>(&mut simulation, "/Site/Relay").drawn_in,
        ReferenceFrame::BodyFixed { body: BodyId::MOON }
    );
    simulation.send(ShowTrajectory { path: "/Site/Relay".into(), body: "earth".into(), fixed: false })?;
    let now = simulation.clock().epoch();
    let path = part::<Spacecraft>(&mut simulation, "/Site/Relay").drawn_path(now);
    assert!(path.len() > 256 && path.iter().all(|(_, point_m)| (3.9e8..4.1e8).contains(&point_m.length())));
    assert!(
        simulation.send(ShowTrajectory { path: "/Site".into(), body: "earth".into(), fixed: false }).is_err()
    );
    Ok(())
}

#[test]
fn a_bad_trajectory_is_refused_with_its_prim_and_file() {
    assert_refused(&[
        (relay("lost.oem", ""), "lost.oem"),
        (relay("../relay_states.csv", ""), "relay_states.csv: line 1: it is neither an SPK nor an OEM"),
        (relay("relay.bsp", "int perilune:trajectory:object = -1"), "it adds [-900]"),
        ("def Xform \"R\" {\nint perilune:trajectory:object = -900\n}".into(), "the `kernels` option"),
        (relay("relay.oem", "token perilune:trajectory:attitude = \"nadir\""), "use orbit or inertial"),
    ]);
}

#[test]
fn what_it_carries_is_found_at_any_epoch_without_running() -> TestResult {
    let simulation = simulation(&reference_site(&relay("relay.oem", "def Xform \"Dish\" {\n}")))?;
    let (start, site) = (simulation.clock().epoch(), simulation.mission().site.ok_or("no site")?);
    for (elapsed_s, expected_m) in reference()? {
        let pose = simulation.pose_at("/Site/Relay/Dish", start.plus_s(elapsed_s))?;
        assert_near(site.pose.transform_point(pose.translation).distance(expected_m), 0.0, 0.1);
    }
    assert!(simulation.pose_at("/Site/Relay/Dish", start.plus_s(-10.0)).is_err());
    Ok(())
}

#[test]
fn in_a_gap_between_segments_it_waits_at_the_gaps_edge() -> TestResult {
    let mut simulation = simulation(&reference_site(&relay("gap.oem", "")))?;
    simulation.send(SetEpoch { epoch: "ET 860003000".into() })?;
    assert_eq!(signal(&mut simulation, "/Site/Relay.in_span"), 0.0);
    // The length of the file's last state before the gap, less the Moon's radius.
    assert_near(signal(&mut simulation, "/Site/Relay.altitude_m"), 1_079_984.0, 1000.0);
    Ok(())
}

#[test]
fn an_unusable_segment_is_a_fault_even_if_no_row_falls_in_it() -> TestResult {
    let body = relay("../kernels/spacing.bsp", "int perilune:trajectory:object = -5");
    let options = MissionOptions {
        epoch: Some(perilune_sky::Epoch::from_et_s(8.5e8)),
        duration_s: Some(1200.0),
        ..Default::default()
    };
    let mut simulation = Simulation::new(mission(&reference_site(&body), &options)?)?;
    simulation.run_to_end(perilune_sim::RunMode::Batch, |_| Ok(()))?;
    assert!(
        simulation.faults().iter().any(|fault| fault.message.contains("SPK type 5")),
        "{:?}",
        simulation.faults()
    );
    Ok(())
}
