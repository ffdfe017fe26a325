//! A panel's power and energy.

use perilune_sim::{
    SetClockRate, SetEpoch, Signals,
    edit::{RemoveEntity, TransformEntity},
    power::Panel,
};

use super::{assert_near, assert_refused, part, reference_site, repository, run, table};
use crate::{TestResult, at, simulation, sited};

const MONTH_S: f64 = 30.0 * 86_400.0;
/// At latitude 0 and longitude 0 the Sun is then near the zenith.
const NOON: &str = "2027-03-22T12:00:00";

/// One square metre that wastes nothing, 2 m up.
fn panel(name: &str, attributes: &str) -> String {
    let place = at(0.0, 2.0, 0.0);
    format!(
        "def Xform \"{name}\" {{\ndouble perilune:panel:area = 1\ndouble perilune:panel:efficiency = 1\n{attributes}\n{place}\n}}\n"
    )
}

/// A thin roof, 4 m square. `translation` completes the attribute that places it.
fn roof(translation: &str) -> String {
    format!(
        r#"def Cube "Roof" (prepend apiSchemas = ["PhysicsCollisionAPI"]) {{
            double3 xformOp:translate{translation}
            double3 xformOp:scale = (2, 0.01, 2)
            uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:scale"]
        }}
        "#
    )
}

#[test]
fn a_months_energy_matches_cspice_for_each_way_of_facing() -> TestResult {
    let panels = [
        panel("Level", ""),
        panel("East", "vector3d perilune:panel:normal = (3, 0, 0)"),
        panel("Axis", "token perilune:panel:tracking = \"axis\""),
        panel("Sun", "token perilune:panel:tracking = \"Sun\""),
    ];
    let mut month = run(&reference_site(&panels.concat()), 100_000.0, MONTH_S, None)?;
    for row in table("panel_energies")? {
        let energy_wh = part::<Panel>(&mut month, &format!("/Site/{}", row[0])).energy_wh();
        assert_near(energy_wh / row[1].parse::<f64>()?, 1.0, 2e-6);
    }
    Ok(())
}

#[test]
fn a_fixed_panels_energy_is_the_same_bits_whatever_the_rate_and_the_rows() -> TestResult {
    // Sunset falls within the run.
    let usda = reference_site(&panel("P", "token perilune:panel:tracking = \"sun\""));
    let mut energies_wh = Vec::new();
    for (rate, every_s) in [(1.0, None), (100_000.0, None), (7_000.0, Some(777.7))] {
        energies_wh.push(
            part::<Panel>(&mut run(&usda, rate, 24.0 * 86_400.0 + 13.0, every_s)?, "/Site/P").energy_wh(),
        );
    }
    assert!(
        energies_wh[0] > 1e4 && energies_wh.iter().all(|energy_wh| *energy_wh == energies_wh[0]),
        "{energies_wh:?}"
    );
    Ok(())
}

#[test]
fn the_normal_follows_the_stages_axes_and_a_mirror() -> TestResult {
    let level = part::<Panel>(&mut simulation(&sited(0.0, 0.0, NOON, &panel("P", "")))?, "/Site/P").power_w();
    assert_near(level, 1361.0 / 0.999_f64.powi(2), 8.0);
    let z_up = sited(0.0, 0.0, NOON, &panel("P", "vector3d perilune:panel:normal = (0, 0, 1)"))
        .replace("upAxis = \"Y\"", "upAxis = \"Z\"")
        .replace("(0.0, 2.0, 0.0)", "(0, 0, 2)");
    assert_near(part::<Panel>(&mut simulation(&z_up)?, "/Site/P").power_w(), level, 1e-9);
    let mirrored =
        panel("P", "vector3d perilune:panel:normal = (0, -1, 0)\ndouble3 xformOp:scale = (1, -3, 1)")
            .replace("translate\"]", "translate\", \"xformOp:scale\"]");
    assert_near(
        part::<Panel>(&mut simulation(&sited(0.0, 0.0, NOON, &mirrored))?, "/Site/P").power_w(),
        level,
        1e-9,
    );
    Ok(())
}

#[test]
fn an_eclipse_takes_the_power_and_a_jump_integrates_nothing() -> TestResult {
    let mut simulation = simulation(&sited(0.0, 0.0, NOON, &panel("P", "")))?;
    simulation.wait(36.0);
    let power_w = part::<Panel>(&mut simulation, "/Site/P").power_w();
    simulation.send(SetEpoch { epoch: "2025-03-14T07:00:00".into() })?;
    simulation.wait(600.0);
    let panel = part::<Panel>(&mut simulation, "/Site/P");
    assert_eq!(panel.power_w(), 0.0);
    assert_near(panel.energy_wh(), power_w / 100.0, 1e-3);
    Ok(())
}

#[test]
fn a_collider_shades_the_part_of_a_panel_that_is_behind_it() -> TestResult {
    for (east_m, visible) in [(0.0, 0.0), (2.0, 0.5), (3.0, 1.0)] {
        let body = panel("P", "") + &roof(&format!(" = ({east_m}, 2.1, 0)"));
        let mut simulation = simulation(&sited(0.0, 0.0, NOON, &body))?;
        assert_eq!(part::<Panel>(&mut simulation, "/Site/P").visible(), visible, "{east_m} m east");
    }
    Ok(())
}

#[test]
fn a_shadow_that_passes_between_two_nodes_is_counted() -> TestResult {
    // At 1 m/s the roof's 4 m take 4 s to pass over.
    let passing = roof(".timeSamples = {0: (-10.0, 2.1, 0.0), 480: (10.0, 2.1, 0.0)}");
    let mut simulation = run(&sited(0.0, 0.0, NOON, &(panel("P", "") + &passing)), 1.0, 100.0, None)?;
    let panel = part::<Panel>(&mut simulation, "/Site/P");
    assert_near(panel.energy_wh() * 3600.0 / panel.power_w(), 96.0, 0.1);
    assert!(simulation.warnings().is_empty(), "{:?}", simulation.warnings());
    Ok(())
}

#[test]
fn a_shadow_ends_when_a_command_moves_or_removes_its_collider() -> TestResult {
    for removes in [false, true] {
        let mut simulation = simulation(&sited(0.0, 0.0, NOON, &(panel("P", "") + &roof(" = (0, 2.1, 0)"))))?;
        simulation.wait(10.0);
        let path = "/Site/Roof".to_owned();
        if removes {
            simulation.send(RemoveEntity { path })?;
        } else {
            simulation.send(TransformEntity {
                path,
                position_m: Some([50.0, 2.1, 0.0]),
                ..Default::default()
            })?;
        }
        simulation.wait(90.0);
        let panel = part::<Panel>(&mut simulation, "/Site/P");
        assert_near(panel.energy_wh() * 3600.0 / panel.power_w(), 90.0, 0.3);
    }
    Ok(())
}

#[test]
fn a_moving_panel_is_integrated_as_it_goes_and_warns_at_other_rates() -> TestResult {
    let carrier = format!(
        "def Xform \"Cart\" {{
            double3 xformOp:translate.timeSamples = {{0: (-10.0, 0.0, 0.0), 480: (10.0, 0.0, 0.0)}}
            uniform token[] xformOpOrder = [\"xformOp:translate\"]
            {}
        }}\n",
        panel("P", "")
    );
    let mut simulation = simulation(&sited(0.0, 0.0, NOON, &(carrier + &roof(" = (0, 2.1, 0)"))))?;
    simulation.wait(15.0);
    let panel = part::<Panel>(&mut simulation, "/Site/Cart/P");
    assert_near(panel.energy_wh() * 3600.0 / panel.power_w(), 11.0, 0.15);
    assert!(simulation.warnings().is_empty(), "{:?}", simulation.warnings());
    simulation.send(SetClockRate { rate: 10.0 })?;
    simulation.wait(1.0);
    assert!(
        simulation
            .warnings()
            .iter()
            .any(|warning| warning.contains("/Site/Cart/P") && warning.contains("rate 1"))
    );
    Ok(())
}

#[test]
fn a_panel_in_orbit_gets_the_same_energy_at_any_rate_and_loses_the_sun_behind_the_moon() -> TestResult {
    let file = repository("tests/reference/trajectories/relay.bsp");
    let wing = panel("P", "token perilune:panel:tracking = \"sun\"");
    let usda = reference_site(&format!(
        "def Xform \"Relay\" {{\nasset perilune:trajectory:file = @{}@\n{wing}}}",
        file.display()
    ));
    let (mut slow, mut fast) = (run(&usda, 1.0, 18_000.0, None)?, run(&usda, 100_000.0, 18_000.0, None)?);
    assert!(
        fast.warnings().is_empty()
            && fast.world().resource::<Signals>().find("/Site/Relay/P.power_w").is_ok()
    );
    let (slow, fast) = (part::<Panel>(&mut slow, "/Site/Relay/P"), part::<Panel>(&mut fast, "/Site/Relay/P"));
    assert_near(slow.energy_wh() / fast.energy_wh(), 1.0, 1e-9);
    // The Sun is 30 degrees from the orbit's plane, so about a quarter of each orbit is dark.
    assert_near(fast.energy_wh() / fast.peak_w() / 5.0, 0.75, 0.1);
    Ok(())
}

#[test]
fn a_bad_panel_is_refused_with_its_prim_and_attribute() {
    assert_refused(&[
        (
            panel("P", "").replace("efficiency = 1", "efficiency = 30"),
            "efficiency is 30; give it a value from 0 to 1",
        ),
        (panel("P", "").replace("area = 1", "area = -1"), "area is -1"),
        (panel("P", "").replace("double perilune:panel:efficiency = 1", ""), "efficiency` is missing"),
        (panel("P", "vector3d perilune:panel:normal = (0, 0, 0)"), "has no length"),
        (panel("P", "token perilune:panel:tracking = \"yes\""), "use fixed or axis or sun"),
        (panel("P", "rel perilune:wiredTo = </Site>"), "is not a battery"),
    ]);
}
