use super::*;

fn marker(x_m: f64) -> String {
    format!(
        "def Cube \"Marker\" {{\ndouble3 xformOp:translate = ({x_m}, 0, 0)\n\
         uniform token[] xformOpOrder = [\"xformOp:translate\"]\n}}"
    )
}

#[test]
fn a_saved_scene_is_reloaded_under_the_same_view_and_clock() {
    let mut viewer = Viewer::new(&scene(&marker(1.0)));
    viewer.click_on("100,000×");
    viewer.press(Key::Space);
    viewer.input(drag(OPEN_SKY, OPEN_SKY + egui::vec2(50.0, 0.0)));
    let (camera, epoch) = (viewer.camera(), viewer.simulation.clock().epoch());

    fs::write(viewer.path("scene.usda"), scene(&marker(2.5))).expect("a save");
    viewer.wait_until("the reload", |viewer| viewer.position_m("/Site/Marker").x == 2.5);
    viewer.wait(0.2);
    let clock = viewer.simulation.clock();
    assert!(
        clock.epoch().since_s(epoch).abs() < 1e-3 && clock.world.is_paused() && clock.celestial.rate() == 1e5
    );
    assert_eq!(viewer.camera().yaw_deg, camera.yaw_deg);
}

#[test]
fn a_broken_save_leaves_the_scene_running_until_it_is_mended() {
    let mut viewer = Viewer::new(&scene(&marker(1.0)));
    // The first fails to parse, and the second only once the simulation takes it up.
    let unsized_battery = scene("def Xform \"Pack\" {\ndouble perilune:battery:capacityWh = -1\n}");
    for (count, broken) in [(1, "#usda 1.0\ndef Xform {"), (2, &unsized_battery)] {
        let ticks = viewer.simulation.clock().world.ticks();
        fs::write(viewer.path("scene.usda"), broken).expect("a save");
        viewer.wait_until("the error", |_| reported(Level::Error, "").len() == count);
        viewer.wait(0.2);
        viewer.assert_shows("The last good scene stays");
        assert!(
            viewer.position_m("/Site/Marker").x == 1.0 && viewer.simulation.clock().world.ticks() > ticks
        );
    }
    fs::write(viewer.path("scene.usda"), scene(&marker(3.0))).expect("a save");
    viewer.wait_until("the reload", |viewer| viewer.position_m("/Site/Marker").x == 3.0);
    assert!(!viewer.shows("The last good scene stays"));
}

#[test]
fn a_saved_script_or_module_starts_the_run_again() {
    let mut viewer = Viewer::with_files(&[
        ("scene.usda", &scene("asset perilune:script = @main.rhai@")),
        ("main.rhai", "import \"words\" as words; print(`${words::word()} at ${clock().world_s}`);"),
        ("words.rhai", "fn word() { \"first\" }"),
    ]);
    viewer.wait(0.5);
    fs::write(viewer.path("words.rhai"), "fn word() { \"second\" }").expect("a save");
    viewer.wait_until("the new word", |_| reported(Level::Print, "").len() == 2);
    assert_eq!(reported(Level::Print, ""), ["first at 0.0", "second at 0.0"]);

    fs::write(viewer.path("main.rhai"), "\nlet = ;").expect("a save");
    viewer.wait_until("the error", |viewer| viewer.shows("main.rhai:2"));
}

#[test]
fn a_reload_with_no_edits_warns_of_no_loss() {
    let mut viewer = Viewer::new(&scene(""));
    viewer.frame(TICK_S, [key(Key::R, true, Modifiers::COMMAND)]);
    assert!(!viewer.shows("unsaved edits"));
    viewer.wait_until("the reload", |_| !reported(Level::Note, "Reloaded").is_empty());
}

#[test]
fn a_saved_trajectory_is_reloaded() {
    let orbit = |radius_km: f64| {
        format!(
            "CCSDS_OEM_VERS = 2.0\nMETA_START\nCENTER_NAME = MOON\nREF_FRAME = EME2000\nTIME_SYSTEM = UTC\n\
             START_TIME = 2027-01-17T00:00:00\nSTOP_TIME = 2027-01-19T00:00:00\nMETA_STOP\n\
             2027-01-17T00:00:00 {radius_km} 0 0 0 0 0\n2027-01-19T00:00:00 {radius_km} 0 0 0 0 0\n"
        )
    };
    let scene = scene("def Xform \"Relay\" {\nasset perilune:trajectory:file = @relay.oem@\n}");
    let mut viewer = Viewer::with_files(&[("scene.usda", &scene), ("relay.oem", &orbit(2000.0))]);
    fs::write(viewer.path("relay.oem"), orbit(50_000.0)).expect("a save");
    viewer.wait_until("the reload", |viewer| viewer.position_m("/Site/Relay").length() > 4e7);
}
