//! How a run is paced and ended, when its rows fall, and the results that it gives.

use std::{convert::Infallible, time::Duration};

use perilune_core::Pace;
use perilune_frames::Code;
use perilune_sim::{MissionOptions, RunMode, Simulation, Telemetry, results::Role};

use crate::{
    TestResult, at, mission,
    power::{assert_near, reference_site, run},
};

const DAY_S: f64 = 86_400.0;

fn lasting(body: &str, rate: f64, duration_s: f64) -> TestResult<perilune_sim::Mission> {
    let options = MissionOptions { rate: Some(rate), duration_s: Some(duration_s), ..Default::default() };
    Ok(mission(&reference_site(body), &options)?)
}

#[test]
fn a_pace_gives_sixty_ticks_a_second_and_drops_a_stall() {
    let (mut pace, mut ticks) = (Pace::default(), 0);
    let mut pass = |pace: &mut Pace, wall_s| {
        let Ok(()) = pace.advance(wall_s, Duration::MAX, || {
            ticks += 1;
            Ok::<_, Infallible>(())
        });
        ticks
    };
    let after_frames = (0..101).map(|_| pass(&mut pace, 0.01)).last();
    assert_eq!((after_frames, pace.dropped()), (Some(60), 0.0));
    assert_near(pace.share(), 0.6, 1e-9);
    assert_eq!(pass(&mut pace, 10.0), 90);
    assert!(pace.dropped() > 0.2);
}

#[test]
fn a_run_in_real_time_takes_every_tick_and_ends_as_a_batch_run_does() -> TestResult {
    let panel = format!(
        "def Xform \"P\" {{\ndouble perilune:panel:area = 1\ndouble perilune:panel:efficiency = 0.3\n\
         token perilune:panel:tracking = \"sun\"\n{}\n}}",
        at(0.0, 2.0, 0.0)
    );
    let mut ends = Vec::new();
    for mode in [RunMode::Batch, RunMode::RealTime] {
        let (mut simulation, mut steps) = (Simulation::new(lasting(&panel, 1e4, 2000.0)?)?, 0);
        simulation.run_to_end(mode, |_| {
            steps += 1;
            Ok(())
        })?;
        ends.push((steps, serde_json::to_string(&simulation.results())?));
    }
    // The last step only finds that the run is over.
    assert_eq!((ends[0].0, ends[1].0), (2, 13));
    assert_eq!(ends[0].1, ends[1].1);
    Ok(())
}

#[test]
fn a_tiny_rate_takes_few_steps_or_is_refused() -> TestResult {
    let (mut slow, mut steps) = (Simulation::new(lasting("", 1e-4, 30.0 * DAY_S)?)?, 0);
    slow.run_to_end(RunMode::Batch, |_| {
        steps += 1;
        Ok(())
    })?;
    assert!(steps < 40 && slow.elapsed_s() == 30.0 * DAY_S, "{steps} steps");
    for rate in [1e-6, 1e-300] {
        let refusal =
            Simulation::new(lasting("", rate, 30.0 * DAY_S)?)?.run_to_end(RunMode::Batch, |_| Ok(()));
        assert_eq!(refusal.err().map(|error| error.code()), Some(Code::Limit));
    }
    Ok(())
}

#[test]
fn rows_of_a_utc_cadence_fall_on_the_hour_through_a_leap_second() -> TestResult {
    let mut mission = lasting("", 1e5, 60.0 * DAY_S + 1.0)?;
    mission.start = "2016-12-01T00:00:00Z".parse()?;
    mission.set_cadence("1h UTC".parse()?);
    let mut simulation = Simulation::new(mission)?;
    simulation.run_to_end(RunMode::Batch, |_| Ok(()))?;
    let rows = simulation.world().resource::<Telemetry>().rows();
    assert_eq!(rows.len(), 60 * 24 + 1);
    assert!(rows.iter().all(|row| row.epoch.to_string().ends_with(":00:00.000Z")));
    assert_eq!(rows[60 * 24].epoch.to_string(), "2017-01-30T00:00:00.000Z");
    Ok(())
}

#[test]
fn a_battery_describes_its_own_results() -> TestResult {
    // 100 Wh at 40 W last two and a half hours, and the other one and a half go unmet.
    let body =
        "def Scope \"B\" {\ndouble perilune:battery:capacityWh = 100\ndouble perilune:load:power = 40\n}";
    let results = run(&reference_site(body), 1000.0, 4.0 * 3600.0, None)?.results();
    let [load, battery] = &results[..] else { panic!("{results:?}") };
    assert_eq!([load.kind, battery.kind], ["Load", "Battery"]);
    assert_eq!(load.history.totals[0].phrase(), "160.0 Wh asked for");

    let phrases: Vec<_> = battery.history.totals.iter().map(|total| total.phrase()).collect();
    assert_eq!(phrases[..3], ["charge ends at 0.0%", "lowest 0.0%", "60.0 Wh of demand unmet"]);
    let headline = battery.history.quantities().find(|total| matches!(total.role, Role::Headline(_)));
    assert!(headline.is_some_and(|total| total.name == "lowest_charge" && total.is_column));
    let power = &battery.history.availabilities[0];
    assert_near(power.share(), 0.625, 1e-9);
    assert_near(power.longest_gap_s(), 5400.0, 1e-6);
    assert_eq!(battery.history.events[0].label, "Battery empty");
    Ok(())
}
