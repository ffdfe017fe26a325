//! Communication points, connections, parameters and faults.

use perilune_sim::{
    Pause, SetClockRate, Simulation, Telemetry,
    edit::SpawnEntity,
    fmu::SetModelInput,
    power::{Battery, Panel},
};

use super::Fmu;
use crate::{
    TestResult, at,
    power::{assert_near, part, reference_site, run, signal},
    simulation, sited, unsited,
};

const EACH_MINUTE: &str = "token perilune:fmu:clock = \"celestial\"\ndouble perilune:fmu:step = 60\n";

fn column(simulation: &Simulation, name: &str) -> Vec<f64> {
    let telemetry = simulation.world().resource::<Telemetry>();
    let index = telemetry.columns().iter().position(|column| column == name).expect("a column");
    telemetry.rows().iter().map(|row| row.values[index]).collect()
}

#[test]
fn each_point_inside_a_tick_reads_the_sky_of_its_own_epoch() -> TestResult {
    let tank = Fmu::tank();
    let panel = format!(
        "def Xform \"P\" {{\ndouble perilune:panel:area = 1\ndouble perilune:panel:efficiency = 1\n{}\n}}\n",
        at(0.0, 2.0, 0.0)
    );
    let body = panel
        + &tank.prim("T", &format!("{EACH_MINUTE}double inputs:flow.connect = </Site/P.outputs:power_w>"));
    let usda = sited(0.0, 0.0, "2027-03-18", &body);
    let mut fast = run(&usda, 100_000.0, 7200.0, Some(60.0))?;
    let (powers_w, echoes_w) = (column(&fast, "/Site/P.power_w"), column(&fast, "/Site/T.echo"));
    assert!(powers_w.len() == 121 && powers_w.is_sorted_by(|a, b| a < b));
    assert_eq!(
        (echoes_w[0], &echoes_w[1..]),
        (powers_w[0], &powers_w[..120]),
        "a step uses the input at its start"
    );
    let level = signal(&mut fast, "/Site/T.level");
    assert_near(level / 3600.0 / part::<Panel>(&mut fast, "/Site/P").energy_wh(), 1.0, 2e-4);
    assert_eq!(signal(&mut run(&usda, 1.0, 7200.0, Some(7.0))?, "/Site/T.level"), level);
    Ok(())
}

#[test]
fn outputs_hold_between_points_of_the_world_clock_whatever_the_rate() -> TestResult {
    let tank = Fmu::tank();
    let mut simulation =
        simulation(&reference_site(&tank.prim("T", "double inputs:flow = 4\ndouble outputs:clock_1")))?;
    simulation.send(SetClockRate { rate: 1000.0 })?;
    simulation.wait(1.4);
    let read = |simulation: &mut _| {
        ["level", "steps", "clock_1", "filled"].map(|name| signal(simulation, &format!("/Site/T.{name}")))
    };
    assert_eq!(read(&mut simulation), [4.0, 2.0, 1.0, 0.0], "it takes the step that the FMU suggests, 0.5 s");
    simulation.wait(1.1);
    simulation.send(Pause {})?;
    simulation.wait(5.0);
    assert_eq!(read(&mut simulation), [10.0, 5.0, 2.5, 1.0]);
    Ok(())
}

#[test]
fn parameters_start_values_and_resources_reach_the_model() -> TestResult {
    let tank = Fmu::tank();
    let body = tank.prim("A", "double inputs:flow = 1\nint inputs:valve:gain = 3\ndouble inputs:level = 100")
        + &tank.prim(
            "B",
            "double inputs:flow = 1\nbool inputs:open = false\nstring inputs:levelFile = \"level.txt\"",
        );
    let mut simulation = run(&reference_site(&body), 1.0, 2.0, None)?;
    assert_eq!(["/Site/A.level", "/Site/B.level"].map(|name| signal(&mut simulation, name)), [106.0, 42.0]);
    Ok(())
}

#[test]
fn models_feed_each_other_in_a_chain_or_a_loop() -> TestResult {
    let tank = Fmu::tank();
    let fed = |name, from: &str, more: &str| {
        tank.prim(name, &format!("double perilune:fmu:step = 1\ndouble inputs:flow.connect = </Site/{from}.outputs:level>\n{more}"))
    };
    let body = fed("A", "Z", "")
        + &fed("Y", "Z", "double inputs:level = 1")
        + &fed("Z", "Y", "double inputs:level = 2");
    let simulation = run(&reference_site(&body), 1.0, 3.0, Some(1.0))?;
    assert_eq!(column(&simulation, "/Site/Y.level"), [1.0, 3.0, 6.0, 12.0]);
    assert_eq!(column(&simulation, "/Site/Z.level"), [2.0, 3.0, 6.0, 12.0]);
    assert_eq!(column(&simulation, "/Site/A.level"), [0.0, 2.0, 5.0, 11.0]);

    let chain = fed("A", "Z", "") + &tank.prim("Z", "double perilune:fmu:step = 1\ndouble inputs:level = 2");
    assert_eq!(
        signal(&mut crate::simulation(&reference_site(&chain))?, "/Site/A.echo"),
        2.0,
        "its source starts first"
    );
    Ok(())
}

#[test]
fn a_load_follows_a_models_output() -> TestResult {
    let tank = Fmu::tank();
    let heater = "def Scope \"B\" {
        double perilune:battery:capacityWh = 100
        double perilune:load:power.connect = </Site/T.outputs:level>
    }";
    let body = tank.prim("T", &format!("{EACH_MINUTE}double inputs:flow = 1")) + heater;
    let mut simulation = run(&reference_site(&body), 100_000.0, 240.0, None)?;
    // 0, 60, 120 and 180 W, for a minute each.
    assert_near(part::<Battery>(&mut simulation, "/Site/B").stored_wh(), 94.0, 1e-9);
    Ok(())
}

#[test]
fn a_command_sets_an_input_from_the_next_point_on() -> TestResult {
    let tank = Fmu::tank();
    let mut simulation = simulation(&reference_site(&tank.prim("T", "double perilune:fmu:step = 1")))?;
    let set = |name: &str| SetModelInput { path: "/Site/T".into(), name: name.into(), value: 5.into() };
    simulation.wait(0.5);
    simulation.send(set("flow"))?;
    simulation.wait(2.5);
    assert_eq!(signal(&mut simulation, "/Site/T.level"), 10.0);
    assert!(
        simulation.send(set("valve.gain")).is_err_and(|error| error.to_string().contains("has no input"))
    );
    Ok(())
}

#[test]
fn a_spawned_model_needs_an_fmu_of_the_scenes_and_takes_commands_at_once() -> TestResult {
    let (tank, folder) = (Fmu::tank(), tempfile::tempdir()?);
    let model =
        tank.prim("T", "double perilune:fmu:step = 1\ndouble inputs:flow.connect = </Kit/T.outputs:level>");
    let file = folder.path().join("kit.usda");
    std::fs::write(&file, unsited(&format!("def Xform \"Kit\" {{\n{model}}}")))?;
    let asset = Some(file.display().to_string());
    let spawn = SpawnEntity { name: "Kit".into(), asset, ..Default::default() };
    let unnamed = simulation(&reference_site(""))?.send(spawn.clone());
    assert!(unnamed.is_err_and(|error| error.to_string().contains("the scene does not name it")));

    let mut simulation = simulation(&reference_site(&tank.prim("Own", "double perilune:fmu:step = 1")))?;
    simulation.send(spawn)?;
    simulation.send(SetModelInput { path: "/Site/Kit/T".into(), name: "flow".into(), value: 5.into() })?;
    simulation.wait(3.0);
    // It starts at the next communication point, at 1 s, and fills for 2 s.
    assert_eq!(signal(&mut simulation, "/Site/Kit/T.level"), 10.0);
    Ok(())
}

#[test]
fn a_failed_step_or_a_non_finite_output_is_a_fault_and_the_outputs_hold() -> TestResult {
    let tank = Fmu::tank();
    let failing = |status| {
        reference_site(&tank.prim(
            "T",
            &format!("double inputs:flow = 1\ndouble inputs:failAt = 2\nint inputs:failWith = {status}"),
        ))
    };
    for (status, cause) in
        [(0, "`level` is NaN"), (2, "fmi2Discard"), (3, "fmi2Error: the tank has burst"), (4, "fmi2Fatal")]
    {
        let mut simulation = simulation(&failing(status))?;
        simulation.wait(5.0);
        let [fault] = simulation.faults() else { panic!("one fault") };
        assert!(
            fault.prim == "/Site/T"
                && fault.message.contains(cause)
                && fault.message.contains("00:00:02.000"),
            "{fault}"
        );
        assert_eq!(signal(&mut simulation, "/Site/T.level"), 1.5);
    }
    let mut warned = run(&failing(1), 1.0, 5.0, None)?;
    assert!(
        warned.faults().is_empty() && matches!(warned.warnings(), [warning] if warning.contains("burst"))
    );
    assert_eq!(signal(&mut warned, "/Site/T.level"), 5.0);
    Ok(())
}

#[test]
fn a_model_that_asks_to_terminate_ends_the_run_there_with_no_fault() -> TestResult {
    let tank = Fmu::tank();
    let scene = reference_site(
        &tank.prim("T", "double inputs:flow = 1\ndouble inputs:failAt = 2\nint inputs:failWith = -1"),
    );
    let mut simulation = run(&scene, 1.0, 60.0, None)?;
    assert_eq!((simulation.faults(), simulation.elapsed_s()), (&[][..], 2.0));
    assert!(matches!(simulation.warnings(), [warning] if warning.contains("asked to end the run")));
    assert_eq!(signal(&mut simulation, "/Site/T.level"), 2.0);
    Ok(())
}
