//! Plots, overlays, maps on the ground, the camera's path, and attributes that are typed over.

use perilune_sim::{SetClockRate, edit::Edits};

use super::*;

const BOX: &str = r#"def Cube "Box" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI", "PhysicsMassAPI"]) {
        double size = 1
        float physics:mass = 10
        bool perilune:probe = 1
        double perilune:battery:capacityWh = 500
        double3 xformOp:translate = (0, 0.5, 0)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }"#;

fn opened() -> Viewer {
    let mut viewer = Viewer::new(&scene(BOX));
    viewer.press(Key::F3);
    viewer
}

#[test]
fn a_plot_follows_its_signal_and_an_overlay_gives_a_weight() {
    let mut viewer = opened();
    viewer.click_on("/Site/Box.sun_el_deg");
    viewer.click_on("Contact forces");
    viewer.press(Key::F3);
    let start_deg = viewer.simulation.sky("/Site/Box").expect("a sky").sun_el_deg;
    viewer.simulation.send(SetClockRate { rate: 3600.0 }).expect("a rate");
    viewer.wait(2.0);
    let range = viewer.texts.iter().find_map(|(text, _)| text.split_once(" to ")).expect("the plot's range");
    let [least, most] = [range.0, range.1].map(|text| text.parse::<f64>().expect("a number"));
    // At the equator the Sun climbs half a degree in an hour.
    assert!((least - start_deg).abs() < 0.1 && (most - least - 1.0).abs() < 0.1, "{range:?}");
    viewer.assert_shows("16.2 N");
}

#[test]
fn a_map_is_worked_out_and_has_its_scale() {
    let mut viewer = opened();
    viewer.click_on("Light");
    viewer.wait_until("the map", |viewer| viewer.shows("Sunlight over") && !viewer.shows("Worked out"));
    viewer.click_on("None");
    assert!(!viewer.shows("Sunlight over"));
}

#[test]
fn views_make_a_path_that_plays_and_saves_as_a_script() {
    let (mut viewer, place) =
        (opened(), |viewer: &Viewer| DVec3::from(camera::view(viewer.simulation.world()).position_m));
    let first_m = place(&viewer);
    viewer.press(Key::K);
    viewer.simulation.send(camera::MoveCamera { forward_m: 5.0, right_m: 20.0, up_m: 4.0 }).expect("a move");
    let second_m = place(&viewer);
    viewer.press(Key::K);
    viewer.click_on("Save as script");
    viewer.press(Key::P);
    assert!(place(&viewer).distance(first_m) < 0.05);
    viewer.wait(3.0);
    assert!(place(&viewer).distance(second_m) < 2e-3);

    let script = fs::read_to_string(viewer.path("flight.rhai")).expect("the script");
    let mut again = Viewer::with_files(&[
        ("scene.usda", &scene("asset perilune:script = @flight.rhai@")),
        ("flight.rhai", &script),
    ]);
    again.wait(3.1);
    assert!(place(&again).distance(second_m) < 2e-3);
}

#[test]
fn a_typed_attribute_is_checked_undone_saved_and_then_in_effect() {
    let mut viewer = Viewer::new(&scene(BOX));
    viewer.press(Key::F2);
    viewer.click_on("Box");
    let type_over = |viewer: &mut Viewer, old: &str, new: &str| {
        viewer.click_on(old);
        viewer.input([key(Key::A, true, Modifiers::COMMAND), Event::Text(new.into())]);
        viewer.press(Key::Enter);
    };
    type_over(&mut viewer, "500", "-3");
    assert!(viewer.shows("capacityWh is -3") && !viewer.simulation.world().resource::<Edits>().is_unsaved());
    type_over(&mut viewer, "500", "750");
    viewer.press_with_ctrl(Key::Z);
    viewer.find("500");
    viewer.press_with_ctrl(Key::Y);
    viewer.press_with_ctrl(Key::S);
    viewer.wait_until("the reload", |viewer| viewer.shows("Reloaded"));
    let saved = fs::read_to_string(viewer.path("scene.edits.usda")).expect("the layer");
    assert!(saved.contains("double perilune:battery:capacityWh = 750"), "{saved}");
    let battery = viewer.simulation.query("battery", vec!["/Site/Box".into()]).expect("a battery");
    assert_eq!(battery["stored_wh"], 750.0);
}
