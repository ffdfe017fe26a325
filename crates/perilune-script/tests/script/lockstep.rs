//! How scripts share the tick.

use std::sync::mpsc::{RecvError, channel};

use perilune_sim::{Run, SetClockRate, SetEpoch, SimError};

use super::{Bench, TestResult};

#[test]
fn idle_ticks_are_skipped_and_change_nothing() -> TestResult {
    let script = "zoom(50000); wait(0.5); print(camera()); set_clock_rate(777); wait(20); print(camera()); print(clock());";
    let (mut skipping, mut ticking) = (Bench::new()?, Bench::new()?);
    let (skipped, ticked) = (skipping.start(script)?, ticking.start(script)?);
    let mut steps = 0;
    skipping.simulation.run(|_| {
        steps += 1;
        Ok::<_, SimError>(())
    })?;
    (0..=1230).for_each(|_| ticking.simulation.step());

    assert!(steps < 130 && ticking.outcome()?.finished, "{steps} steps");
    assert_eq!(skipped.try_iter().collect::<Vec<_>>(), ticked.try_iter().collect::<Vec<_>>());
    Ok(())
}

#[test]
fn a_duration_cuts_a_script_short_after_its_last_turn() -> TestResult {
    let mut bench = Bench::new()?;
    let printed = bench.start("loop { print(clock().world_s); assert(true); wait(1); }")?;
    bench.simulation.world_mut().resource_mut::<Run>().until_s = Some(2.0);
    bench.simulation.run(|_| Ok::<_, SimError>(()))?;

    assert_eq!(printed.try_iter().collect::<Vec<_>>(), ["0.0", "1.0", "2.0"]);
    assert_eq!((bench.outcome()?.finished, bench.outcome()?.assertions), (false, 3));
    Ok(())
}

#[test]
fn a_second_script_runs_beside_the_first() -> TestResult {
    let mut bench = Bench::new()?;
    let main = bench.start("wait(2); print(clock().rate);")?;
    let (side, (print, printed)) =
        (bench.write("side.rhai", "wait(1); set_clock_rate(5); print(1); throw 7;")?, channel());
    for print in [print.clone(), print] {
        perilune_script::start_beside(bench.simulation.world_mut(), &side, move |line| {
            _ = print.send(line.to_owned())
        })?;
    }
    bench.simulation.run(|_| Ok::<_, SimError>(()))?;

    assert_eq!((main.try_recv()?, bench.outcome()?.error), ("5.0".to_owned(), None));
    assert_eq!(printed.try_iter().count(), 1, "the second start replaces the first");
    assert_eq!(perilune_script::take_side_errors(bench.simulation.world_mut()).len(), 1);
    Ok(())
}

#[test]
fn unloading_ends_a_waiting_script() -> TestResult {
    let mut bench = Bench::new()?;
    let printed = bench.start("loop { try { wait(1); } catch { print(1); } }")?;
    bench.simulation.step();
    perilune_sim::unload(bench.simulation.world_mut());
    // The sink goes with the script's thread.
    assert_eq!(printed.recv(), Err(RecvError));
    Ok(())
}

#[test]
fn waiting_for_the_sky_follows_the_users_clock() -> TestResult {
    let mut bench = Bench::new()?;
    let printed = bench.start(r#"print(wait_for_sunrise("/Site"));"#)?;
    bench.simulation.wait(10.0);
    bench.simulation.send(SetEpoch { epoch: "2030-01-01".into() })?;
    bench.simulation.wait(10.0);
    bench.simulation.send(SetClockRate { rate: 100_000.0 })?;
    bench.simulation.wait(30.0);
    // The Moon is new on 4 January 2030, and the Sun rises at 20°E five to seven days after.
    let sunrise = printed.try_recv()?;
    assert!(("2030-01-09".."2030-01-12").contains(&sunrise.as_str()), "{sunrise}");
    Ok(())
}

#[test]
fn a_jump_from_night_to_day_is_no_sunrise() -> TestResult {
    let mut bench = Bench::new()?;
    let printed =
        bench.start(r#"assert(sky("/Site").sun_visible == 0); print(wait_for_sunrise("/Site"));"#)?;
    bench.simulation.wait(10.0);
    // The Moon is full on 19 January 2030, and next new on 2 February.
    bench.simulation.send(SetEpoch { epoch: "2030-01-19".into() })?;
    bench.simulation.send(SetClockRate { rate: 100_000.0 })?;
    bench.simulation.wait(30.0);
    let sunrise = printed.try_recv()?;
    assert!(("2030-02-07".."2030-02-11").contains(&sunrise.as_str()), "{sunrise}");
    Ok(())
}
