//! The two clocks.

use perilune_sky::{CelestialTime, Epoch, MAX_RATE, TimeError, WorldTime};
use proptest::prelude::*;

use crate::support::seeded;

const START: Epoch = Epoch::from_et_s(8.5e8);

#[test]
fn a_month_at_the_top_rate_takes_26_seconds_and_does_not_drift() -> Result<(), TimeError> {
    let (mut world, sky) = (WorldTime::default(), CelestialTime::new(START, MAX_RATE)?);
    (0..1560).for_each(|_| world.advance(1));
    assert_eq!(world.seconds(), 26.0);
    assert_eq!(sky.epoch(&world), START.plus_s(2_600_000.0));
    Ok(())
}

#[test]
fn pausing_the_world_stops_the_sky() -> Result<(), TimeError> {
    let (mut world, sky) = (WorldTime::default(), CelestialTime::new(START, 10.0)?);
    world.set_paused(true);
    world.advance(600);
    assert_eq!((world.ticks(), sky.epoch(&world)), (0, START));
    world.set_paused(false);
    world.advance(60);
    assert_eq!(sky.epoch(&world), START.plus_s(10.0));
    Ok(())
}

#[test]
fn a_seek_moves_the_epoch_and_not_the_elapsed_time() -> Result<(), TimeError> {
    let (mut world, mut sky) = (WorldTime::default(), CelestialTime::new(START, 100.0)?);
    world.advance(120);
    sky.seek(&world, Epoch::from_et_s(0.0));
    sky.set_rate(&world, 5.0)?;
    world.advance(60);
    assert_eq!((sky.elapsed_s(&world), sky.epoch(&world).et_s()), (205.0, 5.0));
    assert_eq!(sky.world_s_at(210.0), Some(4.0));
    sky.set_rate(&world, 0.0)?;
    assert_eq!(sky.world_s_at(210.0), None);
    Ok(())
}

#[test]
fn a_refused_rate_changes_nothing() -> Result<(), TimeError> {
    let mut sky = CelestialTime::new(START, 2.0)?;
    for rate in [-1.0, 100_001.0, f64::NAN, f64::INFINITY] {
        assert!(CelestialTime::new(START, rate).is_err());
        assert!(sky.set_rate(&WorldTime::default(), rate).is_err());
        assert_eq!(sky, CelestialTime::new(START, 2.0)?);
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn changes_of_rate_never_jump_or_move_a_rows_epoch(legs in prop::collection::vec((0.0..=MAX_RATE, 0..1000_u64), 1..20)) {
        let (mut world, mut sky) = (WorldTime::default(), CelestialTime::new(START, 1.0)?);
        let mut expected_s = 0.0;
        for (rate, ticks) in legs {
            let before = sky.epoch(&world);
            sky.set_rate(&world, rate)?;
            prop_assert_eq!(sky.epoch(&world), before);
            world.advance(ticks);
            expected_s += rate * ticks as f64 / 60.0;
        }
        prop_assert!((sky.elapsed_s(&world) - expected_s).abs() < 1e-6);
        prop_assert_eq!(sky.epoch_at(3600.0), START.plus_s(3600.0));
    }
}
