//! Good input, mutated. It must be refused or make sense, and never panic.

use std::fs;

use perilune_frames::BodyId;
use perilune_sky::{Ephemeris, Epoch, parse_duration};
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
};

use crate::{
    durations::DURATIONS,
    epochs::NOON,
    support::{kernel, seeded},
};

const PIECES: &[&str] = &[
    "",
    "0",
    "9",
    "60",
    "99999999999",
    "-",
    "+",
    ":",
    ".",
    ",",
    "/",
    " ",
    "T",
    "Z",
    "e",
    "JD",
    "ET",
    "PM",
    "Feb",
    "@",
    "é",
    "ß",
    "٣",
    "\0",
    "\u{2212}",
    "🌑",
    "(",
    ")",
    "'",
    "=",
    "\n",
];

/// Each edit replaces up to three characters with a piece.
fn mutated(seeds: Vec<String>) -> impl Strategy<Value = String> {
    (select(seeds), vec((any::<Index>(), 0..4_usize, select(PIECES)), 1..4)).prop_map(|(seed, edits)| {
        let mut text: Vec<char> = seed.chars().collect();
        for (at, removed, piece) in edits {
            let at = at.index(text.len() + 1);
            text.splice(at..text.len().min(at + removed), piece.chars());
        }
        text.into_iter().collect()
    })
}

/// Loads a kernel beside the sound ones, and asks it everything.
fn exercise(name: &str, bytes: &[u8]) {
    let folder = tempfile::tempdir().expect("a folder");
    let path = folder.path().join(name);
    fs::write(&path, bytes).expect("written");
    let kernels = ["frames.tf", "paths.bsp", "spin.bpc"]
        .map(|sound| if sound == name { path.clone() } else { kernel(sound) });
    let Ok(ephemeris) = Ephemeris::load(&kernels) else { return };
    for epoch in [0.0, 100.0, 40_000.0, 86_400.0].map(|seconds| Epoch::from_et_s(8.5e8 + seconds)) {
        for object in ephemeris.objects() {
            if let Err(error) = ephemeris.state(object, BodyId::MOON, epoch) {
                assert!(!error.to_string().is_empty());
            }
        }
        let sample = ephemeris.sample(epoch);
        assert!(sample.is_ok() || ephemeris.check_span(epoch, epoch).is_err());
    }
}

proptest! {
    #![proptest_config(seeded(30_000))]

    #[test]
    fn a_mutated_epoch_is_refused_or_reads_back(text in mutated(NOON.iter().map(|text| text.to_string()).collect())) {
        if let Ok(epoch) = text.parse::<Epoch>() {
            prop_assert!(epoch.et_s().abs() < 3e11);
            let again = epoch.to_string().parse::<Epoch>();
            let at_the_calendars_ends = !(-6.3e10..2.52e11).contains(&epoch.et_s());
            prop_assert!(at_the_calendars_ends || again.is_ok_and(|again| again.since_s(epoch).abs() < 1e-3));
        }
    }

    #[test]
    fn a_mutated_duration_is_refused_or_in_range(text in mutated(DURATIONS.iter().map(|(text, _)| text.to_string()).collect())) {
        if let Ok(seconds) = parse_duration(&text) {
            prop_assert!((0.0..3.2e11).contains(&seconds));
        }
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_mutated_text_kernel_is_refused_or_answers(text in mutated(vec![fs::read_to_string(kernel("frames.tf")).expect("read")])) {
        exercise("frames.tf", text.as_bytes());
    }

    #[test]
    fn a_mutated_binary_kernel_is_refused_or_answers(
        name in select(&["paths.bsp", "spin.bpc"][..]),
        edits in vec((any::<Index>(), select(&[0.0, -1.0, 1.0, 2.0, 33.0, 8.5e8, 1e300, f64::NAN, 5e-324][..])), 1..6),
    ) {
        let mut bytes = fs::read(kernel(name)).expect("read");
        let words = bytes.as_chunks_mut::<8>().0;
        for (at, value) in edits {
            words[at.index(words.len())] = value.to_le_bytes();
        }
        exercise(name, &bytes);
    }
}
