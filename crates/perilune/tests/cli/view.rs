//! `perilune view` in a real window, on a virtual display, with real input.

mod display;

use display::Display;

use super::{Desk, TestResult};

const SMALL: [&str; 4] = ["--size", "900x500", "--resolution-scale", "0.1"];

/// A scene on the smooth Moon with these prims.
fn scene(prims: &str) -> String {
    format!(
        "#usda 1.0\n(metersPerUnit = 1\nupAxis = \"Y\")\ndef Xform \"Site\" {{\n\
         double perilune:site:latitude = 0\ndouble perilune:site:longitude = 0\n\
         token perilune:terrain:base = \"sphere\"\nstring perilune:clock:epoch = \"2027-01-18T00:00:00Z\"\n{prims}\n}}\n"
    )
}

fn placed(header: &str, [x, y, z]: [f64; 3], more: &str) -> String {
    let order = "uniform token[] xformOpOrder = [\"xformOp:translate\"]";
    format!("def {header} {{\ndouble3 xformOp:translate = ({x}, {y}, {z})\n{order}\n{more}\n}}\n")
}

#[test]
fn the_wheel_and_a_key_change_the_mode() -> TestResult {
    let (desk, display) = (Desk::new(), Display::start()?);
    desk.write("scene.usda", scene(""));
    desk.write(
        "watch.rhai",
        r#"wait(1); print(`ready in ${camera().mode}`);
        wait_until(|| camera().mode == "orbit" && !camera().moving, 600); print("now in orbit");
        wait_until(|| camera().mode == "surface", 600); print("back on the surface");"#,
    );
    let mut window =
        display.open(desk.command(&["view", "scene.usda", "--script", "watch.rhai"]).args(SMALL))?;
    window.read_until("ready in surface");
    display.focus()?;
    display.act("mousemove 450 200 click --repeat 40 --delay 5 5")?;
    window.read_until("now in orbit");
    display.act("key o")?;
    window.read_until("back on the surface");
    // Both keys go down and up within one frame, where bevy_egui alone would lose the Ctrl.
    display.act("key --delay 0 ctrl+q")?;
    assert_eq!(window.finish()?.0, Some(0));
    Ok(())
}

#[test]
fn a_drag_commits_exactly_one_command_and_closing_asks_to_save_it() -> TestResult {
    let (desk, display) = (Desk::new(), Display::start()?);
    let lens = "float focalLength = 45\nfloat horizontalAperture = 45";
    desk.write(
        "scene.usda",
        scene(
            &(placed("Cube \"Box\"", [0.0, 1.0, 0.0], "")
                + placed("Camera \"Eye\"", [0.0, 1.0, 9.0], lens).as_str()),
        ),
    );
    desk.write(
        "watch.rhai",
        r#"wait(1); print("ready"); wait_until(|| edits().count > 0, 600); wait(1); print("edited");"#,
    );
    let arguments = ["view", "scene.usda", "--script", "watch.rhai", "--log-commands"];
    let mut window = display.open(desk.command(&arguments).args(SMALL))?;
    window.read_until("ready");
    display.focus()?;
    // Within one frame the pointer is heard before the keys, so the pause shows that F2 has been.
    display.act("key F2 space")?;
    window.read_until("command: Pause");
    display.act("mousemove 450 250 click 1 mousemove 500 250 mousedown 1")?;
    for x in [520, 550, 580] {
        display.act(&format!("sleep 0.3 mousemove {x} 262"))?;
    }
    display.act("mousemove 600 250 mouseup 1")?;
    window.read_until("edited");
    display.act("key ctrl+q")?;
    // Enter answers the question, and does nothing before that is on show.
    while !desk.path("scene.edits.usda").exists() && window.is_open()? {
        display.act("sleep 0.3 key Return")?;
    }

    let (status, lines) = window.finish()?;
    let commands: Vec<&str> =
        lines.iter().filter_map(|line| line.strip_prefix("command: ")?.split(' ').next()).collect();
    assert_eq!(
        (status, &commands[..]),
        (Some(0), &["Pause", "TransformEntity", "SaveEdits"][..]),
        "{lines:?}"
    );
    // The picture is 9 m wide at the box, so 100 of its 900 pixels are a metre.
    desk.write("check.rhai", r#"assert_near(pose("/Site/Box").position_m, [1, 1, 0], 1e-3);"#);
    desk.succeed(&["run", "scene.edits.usda", "--script", "check.rhai"]);
    Ok(())
}

#[test]
fn a_chaotic_scene_hashes_the_same_with_a_window_as_without() -> TestResult {
    let (desk, display) = (Desk::new(), Display::start()?);
    let tumbling = |index: u8| {
        let header = format!(
            "Cube \"Box{index}\" (prepend apiSchemas = [\"PhysicsRigidBodyAPI\", \"PhysicsCollisionAPI\"])"
        );
        let spin = format!(
            "double size = 0.5\nvector3f physics:angularVelocity = (170, {}, -95)",
            40 * u32::from(index)
        );
        let spin = format!("{spin}\nvector3f physics:velocity = (0, -2, 0)");
        placed(
            &header,
            [0.07 * f64::from(index % 3), 0.6 + 0.8 * f64::from(index), 0.05 * f64::from(index % 2)],
            &spin,
        )
    };
    let power = "double perilune:panel:area = 1\ndouble perilune:panel:efficiency = 0.3\ndouble perilune:battery:capacityWh = 1e6\n\
                 double perilune:battery:charge = 0.1";
    let station = placed("Xform \"Station\"", [-1.0, 0.2, 0.0], power);
    desk.write("scene.usda", scene(&(0..8).map(tumbling).chain([station]).collect::<String>()));
    desk.write(
        "trace.rhai",
        r#"for step in 0..20 { wait(0.2); for index in 0..8 { print(`trace ${pose(`/Site/Box${index}`)}`); } }
        print(`trace ${signal("/Site/Station.stored_wh")}`);"#,
    );
    let arguments = ["scene.usda", "--script", "trace.rhai", "--rate", "1000"];
    let unwatched = desk.succeed(&[&["run"], &arguments[..]].concat());
    let (status, watched) =
        display.open(desk.command(&["view", "--quit"]).args(arguments).args(SMALL))?.finish()?;

    let digest = |lines: Vec<&str>| {
        let trace: Vec<&str> = lines.into_iter().filter(|line| line.starts_with("trace")).collect();
        assert!(trace.len() == 161 && trace[0] != trace[152], "{trace:?}");
        crc32fast::hash(trace.concat().as_bytes())
    };
    assert_eq!(status, Some(0));
    assert_eq!(digest(watched.iter().map(String::as_str).collect()), digest(unwatched.lines().collect()));
    Ok(())
}

#[test]
fn a_screenshot_is_saved_and_a_failed_assertion_sets_the_status() -> TestResult {
    let (desk, display) = (Desk::new(), Display::start()?);
    desk.write("scene.usda", "#usda 1.0\ndef Cube \"Box\" {}\n");
    desk.write("fail.rhai", "assert(false, \"on purpose\");");
    let arguments = ["view", "scene.usda", "--script", "fail.rhai", "--quit", "--screenshot", "window.png"];
    let (status, lines) = display.open(desk.command(&arguments).args(SMALL))?.finish()?;
    assert!(status == Some(1) && lines.concat().contains("on purpose"), "{lines:?}");
    // A PNG's header holds its width and height from the 16th byte.
    assert_eq!(
        std::fs::read(desk.path("window.png"))?[16..24],
        [900_u32, 500].map(u32::to_be_bytes).concat()
    );
    Ok(())
}

/// Mesa 22 keeps a copy of a shader, of 7 MB, for each draw in which uniforms alone decide its branches.
#[cfg(target_os = "linux")]
#[test]
fn memory_does_not_grow_with_the_frames_drawn() -> TestResult {
    let (desk, display) = (Desk::new(), Display::start()?);
    desk.write("scene.usda", "#usda 1.0\ndef Cube \"Box\" {}\n");
    let peak_mb = |frames: &str| -> TestResult<f64> {
        let arguments = ["view", "scene.usda", "--size", "200x150", "--benchmark", frames];
        let (_, lines) = display.open(&mut desk.command(&arguments))?.finish()?;
        let figure = lines.iter().find_map(|line| line.trim().strip_prefix("\"peak_memory_mb\": "));
        Ok(figure.ok_or_else(|| lines.join("\n"))?.parse()?)
    };
    let (few_mb, many_mb) = (peak_mb("5")?, peak_mb("105")?);
    assert!(many_mb < few_mb + 300.0, "{few_mb} MB, and then {many_mb} MB");
    Ok(())
}

#[test]
fn a_missing_display_or_adapter_is_named_with_its_fix() -> TestResult {
    let desk = Desk::new();
    desk.write("scene.usda", "#usda 1.0\n");
    let gone = desk.path("no-such-socket").display().to_string();
    let no_driver =
        [("DISPLAY", gone.as_str()), ("WGPU_BACKEND", "vulkan"), ("VK_DRIVER_FILES", "none.json")];
    let cases =
        [(&[][..], "xvfb-run"), (&no_driver[..1], "xvfb-run"), (&no_driver[..], "mesa-vulkan-drivers")];
    for (variables, fix) in cases {
        let output = desk
            .command(&["view", "scene.usda"])
            .env_remove("DISPLAY")
            .envs(variables.iter().copied())
            .output()?;
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2) && message.contains(fix) && !message.contains("panicked"),
            "{message}"
        );
    }
    Ok(())
}

#[test]
fn bad_input_is_refused_before_a_window_opens() {
    let desk = Desk::new();
    desk.write("scene.usda", "#usda 1.0\n");
    desk.write("broken.rhai", "let = ;");
    desk.refuse(&["view", "absent.usda"], "absent.usda");
    desk.refuse(&["view", "scene.usda", "--script", "broken.rhai"], "broken.rhai:1");
    desk.refuse(&["view", "scene.usda", "--quit"], "nothing would end");
    desk.refuse(&["view", "scene.usda", "--size", "0x10"], "0x10");
    desk.refuse(&["view", "scene.usda", "--screenshot", "window.jpg"], ".png");
}
