//! `perilune render`, and pictures from scripts and scene tests.

use serde_json::Value;

use crate::{Desk, TestResult};

/// A cube whose near face is 7 m from a camera that sees as far across as it is away.
const STAGE: &str = r#"#usda 1.0
(
    upAxis = "Y"
    metersPerUnit = 1
)
def Xform "Site"
{
    double perilune:site:latitude = 0
    double perilune:site:longitude = 0
    string perilune:clock:epoch = "2027-02-19T00:00:00Z"
    token perilune:terrain:base = "sphere"
    def Cube "Box" {
        double size = 2
    }
    def Camera "Eye" {
        float focalLength = 20
        float horizontalAperture = 20
        double3 xformOp:translate = (0, 0.5, 8)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
}
"#;

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("site.usda", STAGE);
    desk
}

fn render<'a>(flags: &[&'a str]) -> Vec<&'a str> {
    [&["render", "site.usda", "--size", "48x32"], flags].concat()
}

fn caption(desk: &Desk, name: &str) -> TestResult<Value> {
    Ok(serde_json::from_str(&desk.read(&format!("{name}.json")))?)
}

#[test]
fn depth_is_metric_and_prims_have_a_legend() -> TestResult {
    let desk = desk();
    desk.succeed(&render(&["--layer", "depth", "--out", "depth.png"]));
    let depth = image::open(desk.path("depth.png"))?.into_luma16();
    let step_m = caption(&desk, "depth.png")?["png_depth_step_m"].as_f64().ok_or("no step")?;
    assert!((f64::from(depth[(24, 16)].0[0]) * step_m - 7.0).abs() <= step_m && depth[(0, 0)].0 == [0]);

    desk.succeed(&render(&["--layer", "depth", "--out", "depth.tif"]));
    let floats = tiff::decoder::Decoder::new(std::fs::File::open(desk.path("depth.tif"))?)?.read_image()?;
    assert!(
        matches!(floats, tiff::decoder::DecodingResult::F32(depths_m) if (depths_m[16 * 48 + 24] - 7.0).abs() < 1e-5)
    );

    desk.succeed(&render(&["--layer", "Prim", "--camera", "/Site/Eye", "--out", "new/prims.PNG"]));
    let (prims, caption) =
        (image::open(desk.path("new/prims.PNG"))?.into_rgb8(), caption(&desk, "new/prims.PNG")?);
    let named = |pixel| {
        let [red, green, blue] = prims[pixel].0;
        caption["prims"][format!("#{red:02x}{green:02x}{blue:02x}")].as_str()
    };
    assert_eq!([(24, 16), (0, 0), (0, 31)].map(named), [Some("/Site/Box"), Some("sky"), Some("ground")]);
    Ok(())
}

#[test]
fn a_time_span_gives_frames_at_exact_epochs_whatever_the_rate() -> TestResult {
    let desk = desk();
    for rate in ["1", "100000"] {
        desk.succeed(&render(&[
            "--layer",
            "sun",
            "--duration",
            "15d",
            "--every",
            "5d",
            "--rate",
            rate,
            "--out",
            "sun.png",
        ]));
        let last = caption(&desk, "sun_00003.png")?;
        let elapsed_s = last["et_s"]
            .as_f64()
            .zip(caption(&desk, "sun_00000.png")?["et_s"].as_f64())
            .map(|(end, start)| end - start);
        assert!(
            elapsed_s.is_some_and(|elapsed_s| (elapsed_s - 15.0 * 86_400.0).abs() < 1e-3)
                && !desk.path("sun_00004.png").exists()
        );
        assert_eq!(
            last["intrinsics"],
            serde_json::json!({"projection": "pinhole", "fx_px": 48.0, "fy_px": 48.0, "cx_px": 24.0, "cy_px": 16.0})
        );
        assert_eq!(last["site_pose"]["position_m"], serde_json::json!([0.0, 0.5, 8.0]));
        let ground =
            |name| -> TestResult<u8> { Ok(image::open(desk.path(name))?.into_luma8()[(24, 30)].0[0]) };
        assert_eq!((ground("sun_00000.png")?, ground("sun_00003.png")?), (255, 0));
    }
    Ok(())
}

#[test]
fn a_script_is_filmed_until_it_ends() -> TestResult {
    let desk = desk();
    desk.write("pan.rhai", "wait(0.5); look(30, 0); wait(0.5);");
    desk.succeed(&render(&["--layer", "depth", "--script", "pan.rhai", "--fps", "4", "--out", "pan.png"]));
    let (first, last) = (caption(&desk, "pan_00000.png")?, caption(&desk, "pan_00004.png")?);
    assert!(
        last["world_s"] == 1.0
            && first["site_pose"]["rotation"] != last["site_pose"]["rotation"]
            && !desk.path("pan_00005.png").exists()
    );

    desk.write("fails.rhai", "wait(0.1); assert(false, \"no good\");");
    assert_eq!(
        desk.attempt(&render(&["--layer", "depth", "--script", "fails.rhai", "--last", "--out", "end.png"]))
            .status,
        Some(1)
    );
    assert!(desk.path("end.png").exists());
    Ok(())
}

#[test]
fn the_first_frame_follows_the_opening_cut_and_a_mistake_spoils_no_earlier_film() -> TestResult {
    let desk = desk();
    desk.write("cut.rhai", r#"orbit_body("moon", 0); zoom(4000000, 0); wait(1);"#);
    let film = render(&["--layer", "depth", "--script", "cut.rhai", "--fps", "1", "--out", "f.png"]);
    desk.succeed(&film);
    let first = caption(&desk, "f_00000.png")?;
    let position_m: [f64; 3] = serde_json::from_value(first["site_pose"]["position_m"].clone())?;
    assert!(first["world_s"] == 0.0 && glam::DVec3::from(position_m).length() > 1e6, "{first}");

    desk.write("cut.rhai", "zoum(1);");
    desk.refuse(&film, "zoum");
    assert_eq!(caption(&desk, "f_00000.png")?, first);
    Ok(())
}

#[test]
fn a_script_takes_screenshots_only_beneath_the_working_folder() -> TestResult {
    let desk = desk();
    desk.write("shoot.rhai", r#"command("Screenshot", #{ path: "shots/one.png", width: 32 });"#);
    desk.succeed(&["run", "site.usda", "--script", "shoot.rhai"]);
    assert_eq!(image::image_dimensions(desk.path("shots/one.png"))?, (32, 18));
    desk.write("climb.rhai", r#"command("Screenshot", #{ path: "shots/../two.png" });"#);
    desk.refuse(&["run", "site.usda", "--script", "climb.rhai"], "relative path without `..`");
    Ok(())
}

#[test]
fn a_golden_image_is_blessed_held_and_its_difference_shown() {
    let desk = desk();
    desk.write("site.rhai", r#"assert_image("box.png", #{ width: 48, layer: "prim" });"#);
    let missing = desk.attempt(&["test", "site.rhai"]);
    assert!(missing.status == Some(1) && format!("{}{}", missing.stdout, missing.stderr).contains("--bless"));
    assert!(desk.succeed(&["test", "site.rhai", "--bless"]).contains("ok, blessed"));
    desk.succeed(&["test", "site.rhai"]);

    desk.write("site.usda", STAGE.replace("size = 2", "size = 3"));
    assert_eq!(desk.attempt(&["test", "site.rhai"]).status, Some(1));
    assert!(desk.path("box.diff.png").exists() && desk.path("box.actual.png").exists());
    desk.write("site.usda", STAGE);
    desk.succeed(&["test", "site.rhai"]);
    assert!(!desk.path("box.diff.png").exists());
}

#[test]
fn bad_requests_are_refused_and_leave_the_old_picture() {
    let desk = desk();
    desk.write("old.png", "kept");
    for (flags, cause) in [
        (&["--camera", "/Site/Eey"][..], "/Site/Eye"),
        (&["--layer", "heat"], "choose colour, sun, depth, prim"),
        (&["--exposure", "nan"], "-20 to 20"),
        (&["--every", "1h"], "--duration"),
        (&["--duration", "30d", "--every", "1s"], "100000 frames"),
        (&["--duration", "1s", "--fps", "25"], "divisor of 60"),
    ] {
        desk.refuse(&render(&[flags, &["--out", "old.png"]].concat()), cause);
    }
    for (size, cause) in [("0x10", "1 to 8192"), ("90000x10", "1 to 8192"), ("1080", "1920x1080")] {
        desk.refuse(&["render", "site.usda", "--size", size, "--out", "old.png"], cause);
    }
    desk.refuse(&render(&["--layer", "prim", "--out", "old.jpg"]), "must end in .png");
    assert_eq!(desk.read("old.png"), "kept");
}

#[test]
fn with_no_adapter_the_remedy_is_named() -> TestResult {
    let desk = desk();
    let output = desk.command(&render(&["--out", "none.png"])).env("WGPU_BACKEND", "gl").output()?;
    assert!(
        output.status.code() == Some(2)
            && String::from_utf8_lossy(&output.stderr).contains("mesa-vulkan-drivers")
    );
    Ok(())
}
