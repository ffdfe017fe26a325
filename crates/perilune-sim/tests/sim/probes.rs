use perilune_sim::*;
use perilune_survey::{EventKind, WindowKind};

use crate::{TestResult, mission, sited};

fn log_of(usda: &str, rate: f64, duration_s: f64) -> TestResult<ProbeLog> {
    let options = MissionOptions { rate: Some(rate), duration_s: Some(duration_s), ..Default::default() };
    let mut simulation = Simulation::new(mission(usda, &options)?)?;
    simulation.run(|_| Ok::<_, SimError>(()))?;
    let world = simulation.world_mut();
    Ok(world.query::<&ProbeLog>().single(world)?.clone())
}

#[test]
fn an_equatorial_night_is_half_a_synodic_month() -> TestResult {
    // Full Moon, so noon at longitude 0.
    let usda = sited(0.0, 0.0, "2027-04-20 22:00", "def Xform \"Mast\" {\nbool perilune:probe = 1\n}");
    let log = log_of(&usda, 100_000.0, 29.5 * 86_400.0)?;
    let nights = log.spans_s(WindowKind::Darkness);
    assert_eq!(nights.len(), 1);
    assert!(((nights[0].end - nights[0].start) / 86_400.0 - 29.53 / 2.0).abs() < 0.15);
    assert!(log.spans_s(WindowKind::Blackout).is_empty());
    Ok(())
}

#[test]
fn a_probe_that_climbs_out_of_the_night_logs_a_sunrise() -> TestResult {
    let climber = r#"def Xform "Mast" {
        bool perilune:probe = 1
        double3 xformOp:translate.timeSamples = { 0: (0, 0, 0), 240: (0, 100000, 0) }
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }"#;
    let usda = sited(0.0, 100.0, "2027-04-20 22:00", climber);
    let depression_deg = -crate::simulation(&usda)?.sky("/Site/Mast")?.sun_el_deg;
    // The dip of a sphere's horizon reaches the Sun's upper limb at this height, climbed at 10 km/s.
    let expected_s = 1_737_400.0 * (1.0 / (depression_deg - 0.265).to_radians().cos() - 1.0) / 1e4;

    let log = log_of(&usda, 1.0, 10.0)?;
    assert_eq!(log.events().filter(|event| event.kind == EventKind::Sunrise).count(), 1);
    let lit_from_s = log.spans_s(WindowKind::Sunlight)[0].start;
    assert!((lit_from_s - expected_s).abs() < 0.3, "{lit_from_s} against {expected_s}");
    Ok(())
}

#[test]
fn an_orbiting_probe_has_the_same_eclipses_at_any_rate() -> TestResult {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("orbit.oem");
    // A circle 500 km up, in a plane that holds the Sun at the March equinox.
    let (radius_km, period_s) = (2237.4, 9600.0);
    let mut oem = "CCSDS_OEM_VERS = 2.0\nMETA_START\nOBJECT_NAME = A\nCENTER_NAME = MOON\nREF_FRAME = ICRF\n\
        TIME_SYSTEM = UTC\nMETA_STOP\n"
        .to_owned();
    for minute in 0..=180 {
        let (sin, cos) = (std::f64::consts::TAU * f64::from(minute) * 60.0 / period_s).sin_cos();
        let speed = std::f64::consts::TAU * radius_km / period_s;
        let (x, y, vx, vy) = (radius_km * cos, radius_km * sin, -speed * sin, speed * cos);
        oem += &format!("2027-03-21T{:02}:{:02}:00 {x} {y} 0 {vx} {vy} 0\n", minute / 60, minute % 60);
    }
    std::fs::write(&file, oem)?;
    let orbiter = format!(
        "def Xform \"A\" {{\nbool perilune:probe = 1\nasset perilune:trajectory:file = @{}@\n}}",
        file.display()
    );
    let usda = sited(0.0, 0.0, "2027-03-21", &orbiter);

    let nights = log_of(&usda, 100_000.0, period_s)?.spans_s(WindowKind::Darkness);
    let umbra_deg = 2.0 * ((1737.4_f64 / radius_km).asin().to_degrees() - 0.267);
    assert!((nights[0].end - nights[0].start - umbra_deg / 360.0 * period_s).abs() < 1.0, "{nights:?}");
    assert_eq!(nights, log_of(&usda, 1.0, period_s)?.spans_s(WindowKind::Darkness));
    Ok(())
}

#[test]
fn a_reload_shares_a_skyline_only_on_the_same_ground() -> TestResult {
    let first = Mission::load(&builtin_scene("malapert")?, &MissionOptions::default())?;
    let look = |mission: &Mission| mission.lookout(glam::DVec3::Y * 2.0).ok_or("no site");
    let later = first.reload(&MissionOptions { epoch: Some("2030-01-01".parse()?), ..Default::default() })?;
    assert!(std::sync::Arc::ptr_eq(&look(&first)?, &look(&later)?));

    let smooth = first.reload(&MissionOptions { base: Some("sphere".parse()?), ..Default::default() })?;
    let dip_deg = (1_737_400.0_f64 / 1_737_402.0).acos().to_degrees();
    assert!((look(&smooth)?.horizon_deg(0.0) + dip_deg).abs() < 1e-4);
    Ok(())
}
