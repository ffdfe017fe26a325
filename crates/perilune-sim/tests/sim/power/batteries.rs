//! Batteries and loads, against closed-form sums.

use perilune_sim::{
    Simulation,
    edit::RemoveEntity,
    power::{Battery, BatteryEventKind, Load, Panel, SetLoad},
};

use super::{assert_near, assert_refused, part, reference_site, run, signal};
use crate::{TestResult, at, simulation, sited, unsited};

const HOUR_S: f64 = 3600.0;

fn battery(name: &str, capacity_wh: f64, more: &[(&str, f64)]) -> String {
    let more: String =
        more.iter().map(|(name, value)| format!("double perilune:battery:{name} = {value}\n")).collect();
    format!("def Scope \"{name}\" {{\ndouble perilune:battery:capacityWh = {capacity_wh}\n{more}}}\n")
}

fn load(name: &str, power_w: f64, more: &str) -> String {
    format!("def Xform \"{name}\" {{\ndouble perilune:load:power = {power_w}\n{more}\n}}\n")
}

/// About 137 W in the Sun.
fn tracker() -> String {
    format!(
        "def Xform \"P\" {{\ndouble perilune:panel:area = 1\ndouble perilune:panel:efficiency = 0.1
        token perilune:panel:tracking = \"sun\"\n{}\n}}\n",
        at(0.0, 2.0, 0.0)
    )
}

fn events(simulation: &mut Simulation) -> Vec<(BatteryEventKind, f64)> {
    part::<Battery>(simulation, "/Site/B")
        .events()
        .iter()
        .map(|event| (event.kind, event.elapsed_s))
        .collect()
}

#[test]
fn a_battery_empties_at_the_exact_second_inside_a_tick() -> TestResult {
    let rated = battery("B", 100.0, &[("charge", 0.9), ("minCharge", 0.2), ("dischargeEfficiency", 0.8)]);
    let mut simulation =
        run(&reference_site(&(rated + &load("L", 28.0, ""))), 100_000.0, 3.0 * HOUR_S, Some(1000.0))?;
    // 70 Wh usable, of which 56 Wh reach a load of 28 W.
    let [(BatteryEventKind::Empty, emptied_s)] = events(&mut simulation)[..] else {
        panic!("it empties once")
    };
    assert_near(emptied_s, 2.0 * HOUR_S, 1e-6);
    let battery = part::<Battery>(&mut simulation, "/Site/B");
    assert!(battery.is_empty() && battery.net_w() == 0.0 && battery.lowest_charge() == 0.2);
    assert_eq!(battery.events()[0].epoch.to_string(), "2027-03-01T02:00:00.000Z");
    assert_near(battery.unmet_wh(), 28.0, 1e-9);
    Ok(())
}

#[test]
fn limits_bound_the_power_at_the_terminals() -> TestResult {
    let draining = battery("B", 100.0, &[("maxDischargePower", 10.0)]) + &load("L", 25.0, "");
    let mut simulation = run(&reference_site(&draining), 1.0, HOUR_S, None)?;
    assert_near(signal(&mut simulation, "/Site/B.stored_wh"), 90.0, 1e-9);
    assert_near(signal(&mut simulation, "/Site/B.unmet_wh"), 15.0, 1e-9);
    assert_eq!(signal(&mut simulation, "/Site/B.net_w"), -10.0);

    let limits = [("charge", 0.0), ("maxCharge", 0.9), ("maxChargePower", 50.0), ("chargeEfficiency", 0.9)];
    let charging = sited(0.0, 0.0, "2027-03-22", &(battery("B", 100.0, &limits) + &tracker()));
    let mut simulation = run(&charging, 100_000.0, 5.0 * HOUR_S, None)?;
    let [(BatteryEventKind::Full, filled_s)] = events(&mut simulation)[..] else { panic!("it fills once") };
    assert_near(filled_s, 2.0 * HOUR_S, 1e-6);
    assert_eq!(part::<Battery>(&mut simulation, "/Site/B").charge(), 0.9);
    Ok(())
}

#[test]
fn energy_is_conserved_through_a_night_and_the_next_dawn() -> TestResult {
    let body = battery("B", 50_000.0, &[("charge", 0.02)]) + &tracker() + &load("L", 20.0, "");
    let usda = sited(0.0, 0.0, "2027-03-01", &body);
    let mut simulation = run(&usda, 100_000.0, 20.0 * 24.0 * HOUR_S, None)?;
    let [(BatteryEventKind::Empty, emptied_s), (BatteryEventKind::Recharging, _)] =
        events(&mut simulation)[..]
    else {
        panic!("it empties in the night, and recovers")
    };
    assert_near(emptied_s, 50.0 * HOUR_S, 1e-6);
    let made_wh = part::<Panel>(&mut simulation, "/Site/P").energy_wh();
    let battery = part::<Battery>(&mut simulation, "/Site/B");
    assert!(made_wh > 10_000.0 && battery.unmet_wh() > 1_000.0);
    assert_near(battery.stored_wh(), 1000.0 + made_wh - 20.0 * 480.0 + battery.unmet_wh(), 1e-6);
    assert_eq!(events(&mut run(&usda, 1.0, 20.0 * 24.0 * HOUR_S, Some(9999.0))?), events(&mut simulation));
    Ok(())
}

#[test]
fn a_switched_load_counts_from_the_tick_of_the_command() -> TestResult {
    let body = battery("B", 10.0, &[]) + &load("L", 360.0, "bool perilune:load:on = false");
    let mut simulation = simulation(&unsited(&format!("def Xform \"Site\" {{\n{body}}}")))?;
    let switch = |on, power_w| SetLoad { path: "/Site/L".into(), on, power_w };
    for (command, seconds) in [
        (switch(Some(true), None), 10.0),
        (switch(None, Some(720.0)), 5.0),
        (switch(Some(false), None), 99.0),
    ] {
        simulation.wait(1.0 / 60.0);
        simulation.send(command)?;
        simulation.wait(seconds - 1.0 / 60.0);
    }
    assert_near(part::<Load>(&mut simulation, "/Site/L").energy_wh(), 2.0, 1e-9);
    assert_near(part::<Battery>(&mut simulation, "/Site/B").charge(), 0.8, 1e-9);
    for bad in [
        switch(None, None),
        switch(Some(true), Some(-1.0)),
        SetLoad { path: "/Site/B".into(), ..switch(Some(true), None) },
    ] {
        assert!(simulation.send(bad).is_err() && !part::<Load>(&mut simulation, "/Site/L").is_on());
    }
    Ok(())
}

#[test]
fn a_battery_keeps_what_a_removed_panel_gave() -> TestResult {
    let body = battery("B", 100.0, &[("charge", 0.0)]) + &tracker();
    let mut simulation = simulation(&sited(0.0, 0.0, "2027-03-22", &body))?;
    simulation.wait(100.0);
    simulation.send(RemoveEntity { path: "/Site/P".into() })?;
    simulation.wait(10.0);
    // The Moon is then 0.999 au from the Sun.
    let given_wh = 136.1 / 0.999_f64.powi(2) * 100.0 / HOUR_S;
    assert_near(part::<Battery>(&mut simulation, "/Site/B").stored_wh(), given_wh, 0.03);
    Ok(())
}

#[test]
fn a_drive_load_draws_only_while_its_prim_moves() -> TestResult {
    let moving = "bool perilune:load:whileMoving = true
        double3 xformOp:translate.timeSamples = {48: (0.0, 0.0, 0.0), 288: (5.0, 0.0, 0.0)}
        uniform token[] xformOpOrder = [\"xformOp:translate\"]";
    let mut simulation =
        run(&reference_site(&(battery("B", 10.0, &[]) + &load("L", 360.0, moving))), 1.0, 999.0, None)?;
    assert_near(part::<Battery>(&mut simulation, "/Site/B").stored_wh(), 9.0, 1e-6);
    Ok(())
}

#[test]
fn a_part_finds_the_nearest_battery_or_the_one_it_names() -> TestResult {
    let own = load("Own", 4.0, "double perilune:battery:capacityWh = 10");
    let rover = battery("B", 10.0, &[])
        + &load("Near", 1.0, "")
        + &load("Far", 2.0, "rel perilune:wiredTo = </Site/Own>");
    let body = format!("def Xform \"Rover\" {{\n{rover}}}\n{own}");
    let mut simulation = simulation(&reference_site(&body))?;
    assert_eq!(
        ["/Site/Rover/B.net_w", "/Site/Own.net_w"].map(|name| signal(&mut simulation, name)),
        [-1.0, -6.0]
    );

    let stray = format!("def Xform \"Rover\" {{\n{}}}\n{}", battery("B", 1.0, &[]), load("L", 1.0, ""));
    assert!(crate::simulation(&reference_site(&stray))?.warnings()[0].contains("wired to no battery"));
    Ok(())
}

#[test]
fn a_bad_battery_is_refused_with_its_prim_and_attribute() {
    assert_refused(&[
        (battery("B", 0.0, &[]), "capacityWh is 0"),
        (battery("B", 1.0, &[("charge", 80.0)]), "charge is 80; give it a value from 0 to 1"),
        (battery("B", 1.0, &[("minCharge", 0.5), ("maxCharge", 0.4)]), "maxCharge is 0.4"),
        (battery("B", 1.0, &[("maxCharge", 90.0)]), "maxCharge is 90; give it a value from 0 to 1"),
        (battery("B", 1.0, &[("maxCharge", 0.0)]), "maxCharge is 0; raise it"),
        (battery("B", 1.0, &[("dischargeEfficiency", 0.0)]), "dischargeEfficiency is 0"),
        (battery("A", 1.0, &[]) + &battery("B", 1.0, &[]) + &load("L", 1.0, ""), "several batteries"),
        (load("L", -1.0, ""), "power is -1"),
    ]);
}
