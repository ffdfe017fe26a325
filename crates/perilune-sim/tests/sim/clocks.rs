use perilune_sim::*;
use serde_json::{Map, json};

use crate::{TestResult, at, mission, simulation, sited};

const MONTH_S: f64 = 30.0 * 86_400.0;

fn mast() -> String {
    sited(
        -20.0,
        35.0,
        "2027-03-01",
        &format!("def Xform \"Mast\" {{\nbool perilune:probe = 1\n{}\n}}", at(0.0, 2.0, 0.0)),
    )
}

/// The rows of a run, and how many steps it took.
fn run(rate: f64, duration_s: f64, every_s: f64) -> TestResult<(Vec<Row>, usize)> {
    let options = MissionOptions {
        rate: Some(rate),
        duration_s: Some(duration_s),
        every_s: Some(every_s),
        ..Default::default()
    };
    let (mut simulation, mut steps) = (Simulation::new(mission(&mast(), &options)?)?, 0);
    simulation.run(|_| {
        steps += 1;
        Ok::<_, SimError>(())
    })?;
    Ok((simulation.world_mut().resource_mut::<Telemetry>().take_rows(), steps))
}

#[test]
fn rows_are_the_same_at_any_rate_and_idle_ticks_are_skipped() -> TestResult {
    let ((fast, _), (slow, steps)) = (run(100_000.0, MONTH_S, 3600.0)?, run(1.0, MONTH_S, 3600.0)?);
    assert_eq!((fast.len(), slow.len()), (721, 721));
    assert!(fast.iter().zip(&slow).all(|(a, b)| (a.epoch, &a.values) == (b.epoch, &b.values)));
    assert!((fast[720].world_s - 25.92).abs() < 1e-9);
    assert!(steps < 100, "{steps} steps");
    Ok(())
}

#[test]
fn rows_stop_at_the_duration_whatever_the_rounding() -> TestResult {
    assert_eq!(run(1.0, 0.3, 0.1)?.0.len(), 4);
    assert_eq!(run(100_000.0, 100.0, 30.0)?.0.len(), 4);
    assert_eq!(run(7.0, 0.0, 30.0)?.0.len(), 1);
    Ok(())
}

#[test]
fn a_jump_moves_the_epoch_and_counts_no_time() -> TestResult {
    let mut simulation = simulation(&mast())?;
    simulation.wait(2.0);
    simulation.send(SetEpoch { epoch: "2000-01-01 12:00:00 TDB".into() })?;
    simulation.wait(1.0);
    assert_eq!(simulation.clock().elapsed_s(), 3.0);
    assert!((simulation.clock().epoch().et_s() - 1.0).abs() < 1e-6);
    assert_eq!(simulation.world().resource::<Sky>().epoch(), simulation.clock().epoch());
    Ok(())
}

#[test]
fn a_run_that_cannot_end_is_refused() -> TestResult {
    for (rate, duration_s) in [(1.0, None), (0.0, Some(5.0))] {
        let options = MissionOptions { rate: Some(rate), duration_s, ..Default::default() };
        assert!(Simulation::new(mission(&mast(), &options)?)?.run(|_| Ok::<_, SimError>(())).is_err());
    }
    Ok(())
}

#[test]
fn running_off_the_kernels_is_a_fault_that_stops_the_clock() -> TestResult {
    let mut simulation = simulation(&sited(0.0, 0.0, "2060-12-25", ""))?;
    simulation.send(SetClockRate { rate: 100_000.0 })?;
    simulation.wait(60.0);
    assert!(simulation.clock().is_stopped());
    assert!(simulation.faults()[0].message.contains("2060-12-31"), "{:?}", simulation.faults());
    Ok(())
}

#[test]
fn a_value_of_the_wrong_type_names_its_field() -> TestResult {
    let fields = Map::from_iter([("rate".into(), json!("fast"))]);
    let error =
        apply_named(simulation(&mast())?.world_mut(), "SetClockRate", fields).err().ok_or("accepted")?;
    assert!(error.to_string().starts_with("SetClockRate: `rate`: invalid type"), "{error}");
    Ok(())
}

#[test]
fn a_mistyped_name_is_answered_with_the_nearest() -> TestResult {
    let mut simulation = simulation(&mast())?;
    let world = simulation.world_mut();
    let errors = [
        apply_named(world, "SetClokRate", Map::new()).err(),
        apply_named(world, "SetClockRate", Map::from_iter([("rat".into(), json!(2))])).err(),
        query_named(world, "pose", vec![json!("/Site/mast")]).err(),
    ];
    for (error, nearest) in errors.into_iter().zip(["`SetClockRate`?", "`rate`?", "`/Site/Mast`?"]) {
        let message = error.ok_or("accepted")?.to_string();
        assert!(message.ends_with(nearest), "{message}");
    }
    Ok(())
}
