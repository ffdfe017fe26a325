use glam::DQuat;
use perilune_sim::{SitePose, camera::PlaceCamera, edit::Edits};

use super::*;

const BOX: &str = "/Site/Yard/Box";
/// The box's centre, by hand: the yard doubles (1, 0.5, 0) and turns it a quarter to the left.
const BOX_M: DVec3 = DVec3::new(0.0, 1.0, -2.0);
/// A pixel of f32 is good to 1e-4, and spans a centimetre here.
const NEAR_M: f64 = 1e-5;

const YARD: &str = r#"def Xform "Yard" {
    double xformOp:rotateY = 90
    double3 xformOp:scale = (2, 2, 2)
    uniform token[] xformOpOrder = ["xformOp:rotateY", "xformOp:scale"]
    def Cube "Box" {
        double size = 0.25
        double3 xformOp:translate = (1, 0.5, 0)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
}"#;

fn stand_at(viewer: &mut Viewer, position_m: [f64; 3]) {
    let place = PlaceCamera { position_m, look_at_m: BOX_M.into(), duration_s: None };
    viewer.simulation.send(place).expect("the camera moves");
    viewer.input([]);
}

/// A handle is 90 pixels long, which from here is 1.1 m.
fn with_box_selected() -> Viewer {
    let mut viewer = Viewer::new(&scene(YARD));
    stand_at(&mut viewer, [3.0, 7.0, 6.0]);
    viewer.press(Key::F2);
    viewer.click(viewer.pixel(BOX_M));
    viewer.find("/Site/Yard");
    viewer.click(viewer.pixel(BOX_M));
    viewer.find(BOX);
    viewer
}

/// Drags between two points, given from the box's first centre.
fn pull(viewer: &mut Viewer, from_m: DVec3, to_m: DVec3) {
    viewer.input(drag(viewer.pixel(BOX_M + from_m), viewer.pixel(BOX_M + to_m)));
}

fn edits(viewer: &Viewer) -> usize {
    viewer.simulation.world().resource::<Edits>().count()
}

#[test]
fn a_drag_moves_nothing_until_it_ends_and_then_counts_its_last_frame() {
    let mut viewer = with_box_selected();
    let along = |viewer: &Viewer, x_m: f64| viewer.pixel(BOX_M + DVec3::X * x_m);
    viewer.input([Event::PointerMoved(along(&viewer, 0.7)), button(along(&viewer, 0.7), true)]);
    for x_m in [0.9, 1.4, 1.7] {
        viewer.input([Event::PointerMoved(along(&viewer, x_m))]);
    }
    let shift = viewer.simulation.world().resource::<DrawSettings>().highlight_shift;
    assert!(shift.translation.distance(DVec3::X) < NEAR_M, "{shift}");
    assert!(viewer.position_m(BOX).distance(BOX_M) < 1e-12 && edits(&viewer) == 0);

    viewer.input([button(along(&viewer, 2.2), false)]);
    assert!(viewer.position_m(BOX).distance(BOX_M + DVec3::X * 1.5) < NEAR_M, "{}", viewer.position_m(BOX));
    assert_eq!((reported(Level::Command, "").len(), edits(&viewer)), (1, 1));
    assert_eq!(
        viewer.simulation.world().resource::<DrawSettings>().highlight_shift,
        glam::DAffine3::IDENTITY
    );
}

#[test]
fn a_drag_outlives_a_shift_of_the_origin() {
    let mut viewer = with_box_selected();
    let grabbed = viewer.pixel(BOX_M + DVec3::X * 0.7);
    viewer.input([Event::PointerMoved(grabbed), button(grabbed, true)]);
    let origin = |viewer: &mut Viewer| {
        let world = viewer.simulation.world_mut();
        let mut anchors =
            world.query_filtered::<&big_space::prelude::CellCoord, With<perilune_sim::OriginAnchor>>();
        *anchors.single(world).expect("one origin")
    };
    let before = origin(&mut viewer);
    stand_at(&mut viewer, [0.0, 60.0, 250.0]);
    assert_ne!(origin(&mut viewer), before);
    viewer.input([button(viewer.pixel(BOX_M + DVec3::X * 20.7), false)]);
    assert!(viewer.position_m(BOX).distance(BOX_M + DVec3::X * 20.0) < 1e-4, "{}", viewer.position_m(BOX));
}

#[test]
fn a_ring_turns_and_a_handle_scales() {
    let mut viewer = with_box_selected();
    viewer.press(Key::Num2);
    let on_ring = DVec3::new(1.0, 0.0, 1.0).normalize() * 0.87;
    pull(&mut viewer, on_ring, DQuat::from_rotation_y(30_f64.to_radians()) * on_ring);
    let turned = viewer.simulation.pose(BOX).expect("the box").pose;
    assert!(turned.rotation.angle_between(DQuat::from_rotation_y(120_f64.to_radians())) < 1e-4, "{turned:?}");

    viewer.press(Key::Num3);
    pull(&mut viewer, DVec3::Y * 0.6, DVec3::Y * 0.9);
    let world = viewer.simulation.world();
    let placed =
        world.get::<SitePose>(world.resource::<perilune_sim::PrimIndex>().get(BOX).expect("the box"));
    let scale = placed.expect("its pose").stretch.diagonal();
    assert!(scale.distance(DVec3::new(2.0, 3.0, 2.0)) < 1e-4, "{scale}");
    assert!(viewer.position_m(BOX).distance(BOX_M) < 1e-9);
}

#[test]
fn the_centre_slides_over_the_ground_and_a_key_snaps_to_it() {
    let mut viewer = with_box_selected();
    pull(&mut viewer, DVec3::ZERO, DVec3::new(-1.0, 0.0, 2.0));
    assert!(
        viewer.position_m(BOX).distance(DVec3::new(-1.0, 1.0, 0.0)) < NEAR_M,
        "{}",
        viewer.position_m(BOX)
    );
    viewer.press(Key::G);
    assert!((viewer.position_m(BOX).y - 0.25).abs() < NEAR_M);
    // A metre west on the equator is 1 / 1,737,400 of a radian.
    viewer.assert_shows("0.0000330°W");
}

#[test]
fn a_click_on_a_handle_and_a_cancelled_drag_are_no_edits() {
    let mut viewer = with_box_selected();
    let (from, to) = (viewer.pixel(BOX_M + DVec3::X * 0.7), viewer.pixel(BOX_M + DVec3::X * 2.0));
    viewer.click(from);
    viewer.input([button(from, true), Event::PointerMoved(to)]);
    viewer.press(Key::Escape);
    viewer.input([button(to, false)]);
    assert_eq!(reported(Level::Command, ""), [""; 0]);
}

#[test]
fn the_tree_selects_and_a_typed_figure_can_be_undone_and_redone() {
    let mut viewer = Viewer::new(&scene(YARD));
    viewer.click_on("Edit");
    viewer.click(viewer.find("Yard") - egui::vec2(22.0, 0.0));
    viewer.click_on("Box");
    viewer.click_on("-2.000");
    viewer.press_with_ctrl(Key::A);
    viewer.input([Event::Text("-7.25".into())]);
    viewer.press(Key::Enter);
    assert!(viewer.position_m(BOX).distance(DVec3::new(0.0, 1.0, -7.25)) < 1e-9 && edits(&viewer) == 1);
    viewer.click_on("Undo");
    assert!(viewer.position_m(BOX).distance(BOX_M) < 1e-9);
    viewer.press_with_ctrl(Key::Y);
    assert!((viewer.position_m(BOX).z + 7.25).abs() < 1e-9);
}

#[test]
fn closing_with_unsaved_edits_asks_first() {
    let mut viewer = with_box_selected();
    viewer.press(Key::G);
    viewer.press_with_ctrl(Key::Q);
    viewer.click_on("Cancel");
    assert!(!viewer.has_closed && !viewer.shows("before closing"));

    viewer.press_with_ctrl(Key::Q);
    viewer.click_on("Save and close");
    assert!(viewer.has_closed && viewer.path("scene.edits.usda").exists());
    assert_eq!(fs::read_to_string(viewer.path("scene.usda")).expect("the scene"), scene(YARD));
}

#[test]
fn a_save_that_fails_does_not_close() {
    let mut viewer = with_box_selected();
    viewer.press(Key::G);
    viewer.press_with_ctrl(Key::Q);
    fs::remove_dir_all(viewer.folder.path()).expect("the folder goes");
    viewer.click_on("Save and close");
    assert!(!viewer.has_closed && reported(Level::Warning, "SaveEdits").len() == 1);
    viewer.click_on("Discard");
    assert!(viewer.has_closed);
}

#[test]
fn what_only_a_script_changed_is_not_asked_about() {
    let script = format!("command(\"TransformEntity\", #{{ path: \"{BOX}\", snap_to_ground: true }});");
    let scene = scene(&format!("asset perilune:script = @main.rhai@\n{YARD}"));
    let mut viewer = Viewer::with_files(&[("scene.usda", &scene), ("main.rhai", &script)]);
    viewer.press_with_ctrl(Key::Q);
    assert!(edits(&viewer) == 1 && viewer.has_closed);
}

#[test]
fn a_reload_waits_for_edits_to_be_saved_and_then_keeps_them() {
    let mut viewer = with_box_selected();
    viewer.press(Key::G);
    let with_flag = scene(&format!("{YARD}\ndef Xform \"Flag\" {{}}"));
    fs::write(viewer.path("scene.usda"), with_flag).expect("a save");
    viewer.wait_until("the question", |viewer| viewer.shows("would lose your unsaved edits"));
    assert!(viewer.simulation.pose("/Site/Flag").is_err());

    viewer.press_with_ctrl(Key::S);
    viewer.wait_until("the reload", |viewer| viewer.simulation.pose("/Site/Flag").is_ok());
    assert!((viewer.position_m(BOX).y - 0.25).abs() < NEAR_M);
}

#[test]
fn unsaved_edits_outlive_a_window_that_fails() {
    let mut viewer = with_box_selected();
    pull(&mut viewer, DVec3::X * 0.5, DVec3::X * 1.5);
    let moved_m = viewer.position_m(BOX);
    assert!(moved_m.distance(BOX_M) > 0.5);
    let Viewer { simulation, folder, .. } = viewer;
    let (rescue, options): (window::Rescue, ViewerOptions) = (
        simulation.world().resource::<window::Rescue>().clone(),
        simulation.world().resource::<ViewerOptions>().clone(),
    );
    drop(simulation);

    rescue.save(&options);
    assert_eq!(reported(Level::Warning, "your unsaved edits have been saved in").len(), 1);
    let layer =
        Mission::load(&Asset::File(folder.path().join("scene.edits.usda")), &default()).expect("the layer");
    let reopened = Simulation::new(layer).expect("it runs").pose(BOX).expect("the box");
    assert!(reopened.pose.translation.distance(moved_m) < NEAR_M);
}
