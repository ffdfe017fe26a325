use perilune_sim::{SimulationPresentationTime, Step};

use super::*;

const FALLING: &str = r#"
def Cube "Crate" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"]) {
    double size = 0.5
    double3 xformOp:translate = (0, 1, 0)
    uniform token[] xformOpOrder = ["xformOp:translate"]
    vector3f physics:angularVelocity = (200, 90, 310)
    bool perilune:probe = 1
    double perilune:panel:area = 1
    double perilune:panel:efficiency = 0.3
    double perilune:battery:capacityWh = 100
    double perilune:battery:charge = 0.5
}"#;

#[test]
fn the_moment_drawn_is_one_tick_behind_the_wall_clock() {
    let (mut viewer, mut wall_s) = (Viewer::new(&scene("")), 0.0);
    for frame_s in [0.021, 0.007, 0.007, 0.007, 0.1, 0.033, 0.001] {
        viewer.frame(frame_s, []);
        wall_s += frame_s;
        let (world, clock) = (viewer.simulation.world(), viewer.simulation.clock());
        assert_eq!(clock.world.ticks(), (wall_s * 60.0) as u64);
        let drawn_s =
            world.resource::<SimulationPresentationTime>().world_s(&clock, world.resource::<Step>());
        assert!((drawn_s - (wall_s - 1.0 / 60.0)).abs() < 1e-12, "{drawn_s} at {wall_s}");
    }
}

#[test]
fn a_stall_is_not_made_up_for() {
    let mut viewer = Viewer::new(&scene(""));
    viewer.frame(60.0, []);
    viewer.frame(0.0, []);
    assert!((1..=30).contains(&viewer.simulation.clock().world.ticks()));
}

#[test]
fn the_clock_runs_on_past_the_scene_s_duration() {
    let mut viewer = Viewer::new(&scene("string perilune:clock:duration = \"0.1s\""));
    viewer.wait(1.0);
    assert!(viewer.simulation.clock().elapsed_s() > 0.15 && !viewer.has_closed);
}

#[test]
fn uneven_frames_and_the_hud_leave_every_bit_alone() {
    let mut viewer = Viewer::new(&scene(FALLING));
    for frame_s in [0.004, 0.05, 0.013, 0.21].repeat(12) {
        viewer.frame(frame_s, drag(OPEN_SKY, OPEN_SKY + egui::vec2(9.0, 0.0)));
    }
    let mut unwatched = Simulation::new(viewer.simulation.mission().clone()).expect("it runs");
    unwatched.wait(viewer.simulation.clock().world.seconds());

    let state = |simulation: &mut Simulation| {
        perilune_sim::refresh_signals(simulation.world_mut());
        let signals = simulation.world().resource::<perilune_sim::Signals>().values().to_vec();
        (simulation.pose("/Site/Crate").expect("the crate"), signals)
    };
    assert!(viewer.position_m("/Site/Crate").y < 0.9);
    assert_eq!(state(&mut viewer.simulation), state(&mut unwatched));
}

#[test]
fn a_screenshot_at_the_end_does_not_wait_on_a_stopped_clock() {
    let mut viewer = Viewer::new(&scene(""));
    let (path, world) = (viewer.path("end.png"), viewer.simulation.world_mut());
    world.resource_mut::<perilune_sim::Run>().until_s = Some(3600.0);
    let mut options = world.resource_mut::<ViewerOptions>();
    (options.ends_with_run, options.screenshot) = (true, Some(path));
    viewer.wait(0.2);
    assert!(!viewer.has_closed);
    viewer.press(Key::Space);
    assert!(viewer.has_closed);
}
