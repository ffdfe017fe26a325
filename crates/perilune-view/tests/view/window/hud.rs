use perilune_sim::{RuntimeFaults, camera::CameraMode};

use super::*;

#[test]
fn the_readout_is_what_the_probe_records() {
    let mut viewer = Viewer::new(&scene("def Xform \"Mast\" {\nbool perilune:probe = 1\n}"));
    viewer.click_on("100,000×");
    viewer.wait(0.3);
    let (sky, now) =
        (viewer.simulation.sky("/Site/Mast").expect("a reading"), viewer.simulation.clock().epoch());
    assert!(viewer.simulation.clock().elapsed_s() > 3600.0);
    viewer.assert_shows("at Mast");
    viewer.assert_shows(&format!("{:+.2}°", sky.sun_el_deg));
    viewer.assert_shows(&format!("{:.2}°", sky.earth_az_deg));
    viewer.assert_shows(&now.to_string()[..19].replace('T', " "));
}

#[test]
fn a_date_can_be_typed_and_its_letters_are_no_shortcuts() {
    let mut viewer = Viewer::new(&scene(""));
    viewer.press(Key::Space);
    for typed in ["2030 Oct 5 06:00", "soon"] {
        let shown = viewer.texts.iter().find(|(text, _)| text.len() == 19 && text.starts_with("20"));
        viewer.click(shown.expect("the time").1);
        viewer.press_with_ctrl(Key::A);
        viewer.input([
            key(Key::O, true, default()),
            Event::Text(typed.into()),
            key(Key::O, false, default()),
        ]);
        viewer.press(Key::Enter);
    }
    viewer.assert_shows("2030-10-05 06:00:00");
    viewer.assert_shows("soon");
    assert_eq!(viewer.camera().mode, CameraMode::Surface);
}

#[test]
fn the_timeline_tells_light_from_dark_and_scrubs() {
    let mut viewer = Viewer::new(&scene(""));
    viewer.press(Key::Space);
    // The Moon is full on 22 January and new on 6 February, when it is noon and midnight at this site.
    let band_y = viewer.find("01-22").y - 22.0;
    for (date, seen) in [("01-22", "Sun 100%, Earth 100%"), ("02-07", "Sun 0%, Earth 100%")] {
        let at = pos2(viewer.find(date).x, band_y);
        viewer.frame(TICK_S, [Event::PointerMoved(at)]);
        viewer.wait_until(seen, |viewer| viewer.shows(seen));
        viewer.click(at);
        viewer.assert_shows(&format!("2027-{date} "));
    }
}

#[test]
fn the_selectors_change_the_mode_and_the_body() {
    let mut viewer = Viewer::new(&scene(""));
    viewer.click_on("Orbit");
    assert_eq!((viewer.camera().mode, viewer.camera().body), (CameraMode::Orbit, Some(301)));
    viewer.click(viewer.find("Body") + egui::vec2(100.0, 0.0));
    viewer.click_on("Earth");
    viewer.wait(2.5);
    assert_eq!(viewer.camera().body, Some(399));
    viewer.click_on("Start view");
    viewer.wait(0.2);
    assert_eq!((viewer.camera().mode, viewer.camera().body), (CameraMode::Surface, Some(301)));
}

#[test]
fn the_site_card_brings_the_site_beneath_the_camera() {
    let mut viewer = Viewer::new(&scene(""));
    viewer.press(Key::O);
    viewer.wait(2.5);
    viewer.input(drag(OPEN_SKY, OPEN_SKY + egui::vec2(300.0, 100.0)));
    assert!(viewer.camera().longitude_deg.is_some_and(|longitude_deg| longitude_deg.abs() > 30.0));
    viewer.click_on("Frame site");
    viewer.wait_until("the swing", |viewer| !viewer.camera().moving);
    let beneath = viewer.camera();
    assert!(
        [beneath.latitude_deg, beneath.longitude_deg]
            .iter()
            .all(|deg| deg.is_some_and(|deg| deg.abs() < 0.01))
    );
}

#[test]
fn synthetic_ground_is_labelled() {
    Viewer::new(&scene("int perilune:terrain:detailSeed = 1")).assert_shows("Synthetic craters and rocks");
    assert!(!Viewer::new(&scene("")).shows("Synthetic"));
}

#[test]
fn power_charge_and_link_are_shown_and_a_load_can_be_switched() {
    let mut viewer = Viewer::new(&scene(
        r#"def Xform "Lander" {
            double perilune:battery:capacityWh = 2000
            double perilune:battery:charge = 0.75
            bool perilune:antenna = 1
            double3 xformOp:translate = (0, 2, 0)
            uniform token[] xformOpOrder = ["xformOp:translate"]
            def Xform "Heater" {
                double perilune:load:power = 40
            }
        }"#,
    ));
    for part in ["-40 W  1,500 Wh  75%", "0 W in, 40 W out", "in contact"] {
        viewer.assert_shows(part);
    }
    viewer.click_on("Heater");
    viewer.wait_until("the heater to go off", |viewer| viewer.shows("0 W in, 0 W out"));
}

#[test]
fn a_flight_rule_shows_its_margin_and_is_said_to_be_broken() {
    let mut viewer = Viewer::new(&scene(
        r#"def Xform "Lander" {
            string[] perilune:limits = ["Heater.load_w > 15"]
            double perilune:battery:capacityWh = 2000
            def Xform "Heater" {
                double perilune:load:power = 40
            }
        }"#,
    ));
    for part in ["FLIGHT RULES", "kept", "load_w>15: 25.000"] {
        viewer.assert_shows(part);
    }
    viewer
        .simulation
        .send(perilune_sim::power::SetLoad {
            path: "/Site/Lander/Heater".into(),
            on: Some(false),
            power_w: None,
        })
        .expect("a load");
    viewer.wait_until("the message", |viewer| viewer.shows("`/Site/Lander/Heater.load_w>15` is broken"));
    viewer.assert_shows("load_w>15: -15.000");
}

#[test]
fn a_setting_is_saved() {
    let mut viewer = Viewer::new(&scene(""));
    viewer.click_on("Settings");
    let label = viewer.find("Invert up and down");
    viewer.click(pos2(viewer.find("Colour").x - 18.0, label.y));
    assert!(fs::read_to_string(viewer.path("camera.toml")).expect("the file").contains("invert_look = true"));
}

#[test]
fn faults_and_script_errors_stay_on_show_and_are_reported_once() {
    let scene = scene("asset perilune:script = @main.rhai@");
    let mut viewer =
        Viewer::with_files(&[("scene.usda", &scene), ("main.rhai", "print(\"hello\");\nwiat(1);")]);
    let clock = viewer.simulation.clock();
    viewer.simulation.world_mut().resource_mut::<RuntimeFaults>().raise(&clock, "/Site", "it came apart");
    viewer.wait(0.5);
    viewer.assert_shows("main.rhai:2");
    viewer.assert_shows("it came apart");
    assert_eq!((reported(Level::Print, "hello").len(), reported(Level::Error, "").len()), (1, 2));
}

#[test]
fn a_scene_without_a_site_takes_every_key() {
    let mut viewer = Viewer::new("#usda 1.0\ndef Cube \"Box\" {}\n");
    viewer.assert_shows("no site");
    for &pressed in Key::ALL.iter().filter(|pressed| ![Key::F12, Key::Tab].contains(pressed)) {
        viewer.frame(TICK_S, [key(pressed, true, default())]);
        viewer.frame(TICK_S, [key(pressed, false, default())]);
    }
    assert_eq!(reported(Level::Error, ""), [""; 0]);
}

#[test]
fn the_manual_names_every_key_of_the_help() {
    let mut viewer = Viewer::new(&scene(""));
    viewer.press(Key::H);
    viewer.press(Key::F1);
    let root = PathBuf::from(std::env::var("CARGO_MANIFEST_DIR").expect("Cargo sets this"));
    let manual = fs::read_to_string(root.join("../../docs/viewer.md")).expect("the manual");
    let keys = viewer
        .texts
        .iter()
        .filter(|(text, _)| text.starts_with("Ctrl+") || (text.len() <= 3 && text.is_ascii()));
    let keys: Vec<&String> = keys.map(|(text, _)| text).collect();
    assert!(keys.len() > 20, "{keys:?}");
    for key in keys {
        assert!(manual.contains(&format!("`{key}`")), "{key}");
    }
}

#[test]
fn an_upright_vehicle_that_was_modelled_z_up_shows_no_tilt() {
    let body = r#"(prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"])"#;
    let wheel = |name: &str, x: f64, y: f64| {
        format!(
            r#"def Sphere "{name}" {body} {{
                double radius = 0.2
                double3 xformOp:translate = ({x}, {y}, 0.2)
                uniform token[] xformOpOrder = ["xformOp:translate"]
            }}
            def PhysicsRevoluteJoint "{name}Axle" (prepend apiSchemas = ["PhysicsDriveAPI:angular"]) {{
                rel physics:body0 = </Site/Cart/Hull>
                rel physics:body1 = </Site/Cart/{name}>
                uniform token physics:axis = "Y"
                point3f physics:localPos0 = ({x}, {y}, -0.2)
                float drive:angular:physics:damping = 10
            }}
            "#
        )
    };
    let wheels = [("A", 0.5, 0.6), ("B", 0.5, -0.6), ("C", -0.5, 0.6), ("D", -0.5, -0.6)];
    let viewer = Viewer::new(&scene(&format!(
        r#"def Xform "Cart" {{
            double xformOp:rotateX = -90
            uniform token[] xformOpOrder = ["xformOp:rotateX"]
            def Cube "Hull" {body} {{
                double size = 0.5
                double3 xformOp:translate = (0, 0, 0.4)
                uniform token[] xformOpOrder = ["xformOp:translate"]
            }}
            {}
        }}"#,
        wheels.map(|(name, x, y)| wheel(name, x, y)).concat()
    )));
    let (label, tilt) = (viewer.find("Tilt"), |text: &str| text.strip_suffix('°')?.parse::<f64>().ok());
    let beside = viewer.texts.iter().filter(|(_, at)| (at.y - label.y).abs() < 4.0 && at.x < 400.0);
    assert_eq!(beside.filter_map(|(text, _)| tilt(text)).collect::<Vec<_>>(), [0.0]);
}
