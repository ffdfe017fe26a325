//! The same scene gives the same bytes, however it is run.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    process::Command,
};

use bevy::tasks::{ComputeTaskPool, TaskPoolBuilder};
use perilune_sim::{MissionOptions, Simulation, Step, physics::SetVelocity};

use super::{crate_at, site};
use crate::{TestResult, mission, simulation};

const CRATES: usize = 20;
const THREADS: &str = "PERILUNE_TEST_THREADS";

/// Spinning crates that fall on each other, the first four of them chained.
fn heap() -> String {
    let crates = (0..CRATES).map(|index| {
        let n = index as f64;
        let spin = format!(
            "vector3f physics:angularVelocity = ({}, 90, {})\nvector3f physics:velocity = (0, {}, 0)",
            37.0 * n,
            -11.0 * n,
            -0.3 * n
        );
        crate_at(&format!("Crate{index}"), [0.3 * n.sin(), 0.5 + 0.5 * n, 0.3 * n.cos()], &spin)
    });
    let chain = (0..3).map(|index| {
        let ends = format!(
            "rel physics:body0 = </Site/Crate{index}>\nrel physics:body1 = </Site/Crate{}>",
            index + 1
        );
        format!("def PhysicsDistanceJoint \"Link{index}\" {{\n{ends}\nfloat physics:maxDistance = 0.7\n}}\n")
    });
    site(&crates.chain(chain).collect::<String>())
}

fn hash_heap(usda: &str, rate: f64, presented: bool) -> TestResult<u64> {
    let mut simulation =
        Simulation::new(mission(usda, &MissionOptions { rate: Some(rate), ..Default::default() })?)?;
    for _ in 0..150 {
        simulation.step();
        if presented {
            simulation.present();
        }
    }
    assert_eq!(simulation.faults(), []);
    let mut hasher = DefaultHasher::new();
    for index in 0..CRATES {
        format!("{:?}", simulation.pose(&format!("/Site/Crate{index}"))?).hash(&mut hasher);
    }
    Ok(hasher.finish())
}

#[test]
fn a_chaotic_heap_is_the_same_at_any_rate_and_when_drawn() -> TestResult {
    let expected = hash_heap(&heap(), 1.0, false)?;
    assert_eq!(hash_heap(&heap(), 100_000.0, true)?, expected);
    assert_ne!(hash_heap(&heap().replacen(", 90,", ", 90.00001,", 1), 1.0, false)?, expected);
    Ok(())
}

/// Bevy's thread pool is made once in a process, so the test runs itself for each size.
#[test]
fn a_chaotic_heap_is_the_same_on_any_number_of_threads() -> TestResult {
    if let Ok(threads) = std::env::var(THREADS) {
        let pool = TaskPoolBuilder::new().num_threads(threads.parse()?);
        ComputeTaskPool::get_or_init(|| pool.build());
        println!("hash {:016x}", hash_heap(&heap(), 1.0, false)?);
        return Ok(());
    }
    let expected = format!("hash {:016x}", hash_heap(&heap(), 1.0, false)?);
    for threads in ["1", "5"] {
        let arguments = ["--nocapture", "a_chaotic_heap_is_the_same_on_any_number_of_threads"];
        let output = Command::new(std::env::current_exe()?).args(arguments).env(THREADS, threads).output()?;
        assert!(String::from_utf8(output.stdout)?.contains(&expected), "{threads} threads gave another hash");
    }
    Ok(())
}

#[test]
fn skipping_ticks_at_rest_changes_nothing() -> TestResult {
    let usda = site(&crate_at("Crate", [0.0, 0.5, 0.0], "vector3f physics:angularVelocity = (50, 20, 30)"));
    let (mut skipping, mut stepping) = (simulation(&usda)?, simulation(&usda)?);
    for _ in 0..2 {
        skipping.wait(10.0);
        (0..600).for_each(|_| stepping.step());
        assert!(skipping.world().resource::<Step>().ticks > 60, "the crate should have come to rest");
        assert_eq!(skipping.pose("/Site/Crate")?, stepping.pose("/Site/Crate")?);
        let kick = SetVelocity {
            path: "/Site/Crate".into(),
            velocity_mps: [1.0, 1.0, 0.0],
            angular_velocity_dps: None,
        };
        skipping.send(kick.clone())?;
        stepping.send(kick)?;
    }
    Ok(())
}
