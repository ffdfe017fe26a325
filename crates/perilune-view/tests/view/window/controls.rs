use perilune_sim::camera::{CameraMode, RigKind};

use super::*;

fn scroll(notches: f32) -> Event {
    let (unit, phase) = (egui::MouseWheelUnit::Line, egui::TouchPhase::Move);
    Event::MouseWheel { unit, delta: egui::vec2(0.0, notches), phase, modifiers: Modifiers::NONE }
}

#[test]
fn scrolling_goes_from_the_ground_to_orbit_and_back() {
    let mut viewer = Viewer::new(&scene(""));
    viewer.input([Event::PointerMoved(OPEN_SKY), scroll(-40.0)]);
    viewer.wait(1.5);
    assert_eq!(viewer.camera().mode, CameraMode::Orbit);
    viewer.input([scroll(30.0)]);
    viewer.wait(1.5);
    assert_eq!(viewer.camera().mode, CameraMode::Surface);
}

#[test]
fn dragging_the_scene_looks_and_dragging_a_card_does_not() {
    let mut viewer = Viewer::new(&scene(""));
    let (before, card) = (viewer.camera(), viewer.find("MISSION SITE"));
    viewer.input(drag(card, OPEN_SKY));
    viewer.input([Event::PointerMoved(card), scroll(-5.0)]);
    assert_eq!(reported(Level::Command, ""), [""; 0]);

    viewer.input(drag(OPEN_SKY, OPEN_SKY + egui::vec2(100.0, -20.0)));
    let after = viewer.camera();
    assert!(((after.yaw_deg - before.yaw_deg).rem_euclid(360.0) - 15.0).abs() < 1e-6);
    assert!((after.pitch_deg - before.pitch_deg - 3.0).abs() < 1e-6);
}

#[test]
fn a_key_moves_the_camera_by_its_place_until_the_focus_goes() {
    let mut viewer = Viewer::new(&scene(""));
    let start_m = viewer.camera().position_m[2];
    // On a French keyboard, Z is where W is.
    let z = Event::Key {
        key: Key::Z,
        physical_key: Some(Key::W),
        pressed: true,
        repeat: false,
        modifiers: default(),
    };
    viewer.frame(0.0, [z]);
    viewer.wait(1.0);
    viewer.is_focused = false;
    viewer.wait(1.0);
    assert!((start_m - viewer.camera().position_m[2] - 5.0).abs() < 1e-3, "{:?}", viewer.camera());
}

#[test]
fn keys_pause_and_change_the_rate() {
    let mut viewer = Viewer::new(&scene(""));
    for pressed in [Key::Period, Key::Period, Key::Period, Key::Comma, Key::Space] {
        viewer.press(pressed);
    }
    let clock = viewer.simulation.clock();
    assert_eq!((clock.celestial.rate(), clock.world.is_paused()), (100.0, true));
}

#[test]
fn the_arrows_drive_and_only_a_change_is_sent() {
    let rover = "def Xform \"Rover\" (prepend references = @perilune://scenes/assets/rover.usda@) {}";
    let mut viewer = Viewer::new(&scene(rover));
    viewer.press(Key::V);
    let camera = viewer.camera();
    let chassis = camera.target.filter(|_| camera.rig == RigKind::Follow).expect("the rover is followed");
    let start_m = viewer.position_m(&chassis);
    viewer.input([key(Key::ArrowUp, true, Modifiers::NONE)]);
    viewer.wait_until("the rover to go north", |viewer| viewer.position_m(&chassis).z < start_m.z - 0.5);
    viewer.input([key(Key::ArrowUp, false, Modifiers::NONE)]);
    viewer.wait_until("it to stop", |viewer| viewer.shows("0.00 m/s"));
    assert_eq!(reported(Level::Command, "Drive").len(), 2);
}

#[test]
fn the_arrows_walk_an_avatar_and_it_can_jump() {
    let walker = "def Xform \"Walker\" {\nbool perilune:avatar = 1\n}";
    let mut viewer = Viewer::new(&scene(walker));
    viewer.input([key(Key::ArrowUp, true, Modifiers::NONE)]);
    viewer.wait_until("a metre's walk", |viewer| viewer.position_m("/Site/Walker").z < -1.0);
    viewer.press(Key::J);
    viewer.wait_until("a jump", |viewer| viewer.position_m("/Site/Walker").y > 0.5);
}

#[test]
fn a_bare_asset_starts_in_view_whatever_its_size() {
    let viewer = Viewer::new("#usda 1.0\n(metersPerUnit = 1)\ndef Cube \"Box\" {\ndouble size = 400\n}\n");
    let corner = viewer.pixel(DVec3::new(-200.0, 200.0, 200.0));
    assert!((0.0..1280.0).contains(&corner.x) && (0.0..720.0).contains(&corner.y), "{corner}");
}
