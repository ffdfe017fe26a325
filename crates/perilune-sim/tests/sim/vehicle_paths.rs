//! The path above a vehicle's bodies means the vehicle, wherever it has driven.

use glam::DVec3;
use perilune_scene::Asset;
use perilune_sim::{
    Mission, MissionOptions, Simulation,
    camera::{self, Follow},
    edit::{self, TransformEntity, Undo},
    physics::Drive,
};

use crate::{TestResult, at, power::assert_near, simulation, sited};

const ROVER: &str = "/Site/Rover";
const CHASSIS: &str = "/Site/Rover/Chassis";

fn scene(inside: &str) -> String {
    let rover = "def Xform \"Rover\" (prepend references = @perilune://scenes/assets/rover.usda@)";
    sited(0.0, 0.0, "2027-03-20", &format!("{rover} {{\nbool perilune:onGround = true\n{inside}\n}}"))
}

fn drive_off(simulation: &mut Simulation) -> TestResult {
    for (speed_mps, seconds) in [(0.8, 5.0), (0.0, 2.0)] {
        simulation.send(Drive { path: ROVER.into(), speed_mps, turn_dps: 10.0 * speed_mps })?;
        simulation.wait(seconds);
    }
    Ok(())
}

fn chassis_m(simulation: &Simulation) -> TestResult<DVec3> {
    Ok(simulation.pose(CHASSIS)?.pose.translation)
}

fn moving(path: &str, position_m: [f64; 3]) -> TransformEntity {
    TransformEntity { path: path.into(), position_m: Some(position_m), ..Default::default() }
}

#[test]
fn a_following_camera_goes_with_it() -> TestResult {
    let mut simulation = simulation(&scene(""))?;
    simulation.send(Follow { path: ROVER.into(), distance_m: Some(3.0), ..Default::default() })?;
    drive_off(&mut simulation)?;
    let (eye_m, chassis_m) =
        (DVec3::from(camera::view(simulation.world()).position_m), chassis_m(&simulation)?);
    assert!(chassis_m.length() > 3.0);
    assert_near(eye_m.distance(chassis_m.with_y(0.0)), 3.0, 0.05);
    Ok(())
}

#[test]
fn moving_it_after_a_drive_puts_it_there_and_saves_it_there() -> TestResult {
    let folder = tempfile::tempdir()?;
    let [source, layer] = ["site.usda", "site.edits.usda"].map(|name| folder.path().join(name));
    std::fs::write(&source, scene(""))?;
    let open = |path| Simulation::new(Mission::load(&Asset::File(path), &MissionOptions::default())?);
    let mut simulation = open(source)?;
    // An earlier edit of one of its bodies must not be added to the later one.
    simulation.send(moving(CHASSIS, [-4.0, chassis_m(&simulation)?.y, 2.0]))?;
    drive_off(&mut simulation)?;
    let parked = simulation.pose(CHASSIS)?.pose;

    simulation.send(moving(ROVER, [1.0, 0.0, 0.0]))?;
    let moved = simulation.pose(CHASSIS)?.pose;
    assert_near(moved.translation.with_y(0.0).distance(DVec3::X), 0.0, 0.02);
    assert_near(moved.rotation.angle_between(parked.rotation), 0.0, 1e-6);
    edit::save(simulation.world_mut(), &layer)?;
    let reopened = open(layer)?;
    for body in reopened.prims_with::<perilune_sim::physics::RigidBody>().into_iter().map(|(path, _)| path) {
        let [saved_m, live_m] =
            [reopened.pose(body)?, simulation.pose(body)?].map(|motion| motion.pose.translation);
        assert!(saved_m.distance(live_m) < 0.05, "{body}: {saved_m} and {live_m}");
    }

    simulation.send(Undo {})?;
    assert_near(chassis_m(&simulation)?.distance(parked.translation), 0.0, 0.005);
    Ok(())
}

#[test]
fn an_instrument_on_none_of_its_bodies_is_warned_of() -> TestResult {
    let mast = format!("def Xform \"Mast\" {{\nbool perilune:probe = 1\n{}\n}}", at(0.0, 2.0, 0.0));
    let beside = simulation(&scene(&mast))?;
    assert!(
        matches!(beside.warnings(), [warning] if warning.ends_with(&format!("put it beneath {CHASSIS}")))
    );
    assert_eq!(
        simulation(&scene(&format!("over \"Chassis\" {{\n{}\n}}", mast.replace("Mast", "Pole"))))?.warnings(),
        [""; 0]
    );
    Ok(())
}
