//! Power and links from the command line, and against the picture.

use crate::{Desk, TestResult, columns, root};

#[test]
fn a_months_telemetry_is_the_same_bytes_at_any_rate_but_for_world_time() -> TestResult {
    let (desk, scene) = (Desk::new(), root().join("tests/scenes/power/outpost.usda"));
    let scene = scene.to_str().ok_or("a path in UTF-8")?;
    let [slow, fast] = ["1", "100000"].map(|rate| {
        desk.succeed(&[
            "run",
            scene,
            "--rate",
            rate,
            "--duration",
            "30d",
            "--every",
            "7h",
            "--telemetry",
            "out.csv",
        ]);
        columns(&desk.read("out.csv")).expect("a table")
    });
    for name in
        ["Mast.power_w", "Mast.energy_wh", "Mast.contact", "Mast.range_m", "Battery.charge", "Heater.load_wh"]
    {
        let name = format!("/Site/{name}");
        assert!(
            slow[&name] == fast[&name] && slow[&name].iter().any(|value| *value != slow[&name][0]),
            "{name}"
        );
    }
    Ok(())
}

#[cfg(feature = "render")]
mod against_the_sun_layer {
    use glam::UVec2;
    use perilune_sim::{Mission, MissionOptions, PrimIndex, Simulation, power::Panel, refresh_signals};
    use perilune_view::{Layer, PhotographPlugin, Shot, photograph};

    use crate::{Desk, TestResult};

    /// The survival scene's crater. A cart carries a small panel that faces the Sun, and a camera that
    /// faces the panel, from one place to another in 12 ticks.
    fn crater(from: &str, to: &str, scenery: &str) -> String {
        format!(
            r#"#usda 1.0
            (
                upAxis = "Y"
                metersPerUnit = 1
                timeCodesPerSecond = 60
            )
            def Xform "Site" {{
                double perilune:site:latitude = -86.52309
                double perilune:site:longitude = 59.95658
                string perilune:clock:epoch = "2027-01-14T12:00:00Z"
                int perilune:terrain:detailSeed = 7
                def Xform "Cart" {{
                    bool perilune:onGround = true
                    double perilune:panel:area = 0.01
                    double perilune:panel:efficiency = 0.3
                    vector3d perilune:panel:normal = (0, 0, 1)
                    double3 xformOp:translate.timeSamples = {{0: {from}, 12: {to}}}
                    double xformOp:rotateY = 141
                    uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateY"]
                    def Cube "Cells" {{
                        double size = 0.1
                    }}
                    def Camera "Eye" {{
                        float2 clippingRange = (0.01, 1e6)
                        double3 xformOp:translate = (0, 0, 0.5)
                        uniform token[] xformOpOrder = ["xformOp:translate"]
                    }}
                }}
                {scenery}
            }}"#
        )
    }

    fn assert_dark_on_the_same_tick(usda: &str) -> TestResult {
        let desk = Desk::new();
        desk.write("scene.usda", usda);
        let mission = Mission::load(&desk.path("scene.usda").into(), &MissionOptions::default())?;
        let mut simulation = Simulation::with(mission, |app| _ = app.add_plugins(PhotographPlugin))?;
        let cart = simulation.world().resource::<PrimIndex>().find("/Site/Cart")?;
        let camera = Some("/Site/Cart/Eye".into());
        let shot = Shot { camera, size: UVec2::splat(16), layer: Layer::Sun, ..Shot::default() };
        let mut ticks = Vec::new();
        while ticks.len() <= 12 && ticks.last().is_none_or(|(_, power_w, _)| *power_w > 0.0) {
            let drawn = photograph(simulation.world_mut(), &shot)?.picture.number(8, 8).ok_or("no pixel")?;
            refresh_signals(simulation.world_mut());
            let panel = simulation.world().get::<Panel>(cart).ok_or("no panel")?;
            ticks.push((f64::from(drawn), panel.power_w(), panel.visible()));
            simulation.step();
        }
        let (last, lit) = ticks.split_last().ok_or("no ticks")?;
        assert!(lit.len() >= 2 && lit[0].0 == 1.0 && lit[0].1 > 4.0, "it starts in full light: {ticks:?}");
        assert!(
            lit.iter().all(|(drawn, _, visible)| *drawn > 0.0 && (drawn - visible).abs() < 0.2),
            "{ticks:?}"
        );
        assert_eq!(*last, (0.0, 0.0, 0.0), "{ticks:?}");
        Ok(())
    }

    #[test]
    fn driving_into_a_craters_shadow_cuts_power_on_the_tick_that_the_picture_goes_dark() -> TestResult {
        assert_dark_on_the_same_tick(&crater("(0.0, 1.2, 45.0)", "(0.0, 1.2, -27.0)", ""))
    }

    #[test]
    fn driving_behind_a_wall_cuts_power_on_the_tick_that_the_picture_goes_dark() -> TestResult {
        let wall = r#"def Cube "Wall" (prepend apiSchemas = ["PhysicsCollisionAPI"]) {
            bool perilune:onGround = true
            double size = 4
            double3 xformOp:translate = (3, 1.5, 56)
            uniform token[] xformOpOrder = ["xformOp:translate"]
        }"#;
        assert_dark_on_the_same_tick(&crater("(-7.0, 1.2, 60.0)", "(5.0, 1.2, 60.0)", wall))
    }
}
