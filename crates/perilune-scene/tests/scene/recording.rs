//! Motion too long to keep in memory is written as it was recorded.

use glam::DQuat;
use perilune_scene::{Edits, Recording, Track};

use super::*;

const PRIMS: &str = "def Xform \"Cart\" {\ndef Xform \"Wheel\" {}\n}\ndef Xform \"Gone\" {}";

fn cart(world_s: f64) -> DAffine3 {
    DAffine3::from_translation(DVec3::X * world_s * world_s)
}

fn wheel(world_s: f64) -> DAffine3 {
    cart(world_s) * DAffine3::from_rotation_translation(DQuat::from_rotation_z(world_s), DVec3::Y)
}

/// The times of the samples of the one prim in a layer.
fn sample_times(layer: &str) -> Vec<f64> {
    layer.lines().filter_map(|line| line.trim().split_once(": ((")?.0.parse().ok()).collect()
}

#[test]
fn a_long_recording_reads_back_and_equals_the_same_tracks() -> TestResult {
    let folder = Folder::new();
    let scene = folder.load([METRES, PRIMS].concat())?;
    // The wheel's samples fall between its parent's, which USD blends.
    let tracks = [("/Cart", 0.25, cart as fn(f64) -> DAffine3), ("/Cart/Wheel", 0.1, wheel)].map(
        |(path, step_s, at)| Track {
            path: path.to_owned(),
            samples: (0..300)
                .map(|step| f64::from(step) * step_s)
                .map(|world_s| (world_s, at(world_s)))
                .collect(),
        },
    );
    let mut recording = Recording::default();
    for step in 0..300 {
        for Track { path, samples } in &tracks {
            recording.add(path, samples[step].0, samples[step].1);
        }
        recording.add("/Gone", step as f64, cart(step as f64));
    }
    scene.save_layer(&Edits::default(), &recording, |path| path != "/Gone", &folder.path("recorded.usda"))?;
    scene.export_motion(&Edits::default(), &tracks, &folder.path("listed.usda"))?;
    assert!(std::fs::read(folder.path("recorded.usda"))? == std::fs::read(folder.path("listed.usda"))?);

    let played = open(folder.path("recorded.usda"))?;
    for Track { path, samples } in &tracks {
        for (world_s, expected) in samples {
            assert!(
                transform(&played, path, Some(24.0 * world_s)).abs_diff_eq(*expected, 1e-9),
                "{path} at {world_s}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_rest_takes_two_samples_and_survives_thinning() -> TestResult {
    let folder = Folder::new();
    let scene = folder.load([METRES, PRIMS].concat())?;
    let mut recording = Recording::default();
    // It moves until 101 s, rests until 200 s, and moves again.
    for step in 0..=300 {
        let travelled_s = if step < 200 { step.min(101) } else { step - 99 };
        recording.add("/Cart", step.into(), cart(travelled_s.into()));
    }
    assert_eq!(recording.sample_count(), 203);
    recording.thin();
    scene.save_layer(&Edits::default(), &recording, |_| true, &folder.path("run.usda"))?;

    let expected = (0..=100).step_by(2).chain([101]).chain((200..=300).step_by(2));
    let expected: Vec<_> = expected.map(|world_s| 24.0 * f64::from(world_s)).collect();
    assert_eq!(sample_times(&std::fs::read_to_string(folder.path("run.usda"))?), expected);
    Ok(())
}
