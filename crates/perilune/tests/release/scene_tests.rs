//! The release's scene tests still pass. They are the files of `tests/scenes` that `scenes.crc32` lists,
//! which the `cli` tests run, so it is enough to show that they are unchanged. One that has changed is
//! kept in its first form, and run here.

use std::{collections::BTreeSet, fs};

use crate::{Desk, TestResult, in_tests, kept};

#[test]
fn each_is_unchanged_or_is_kept_and_passes() -> TestResult {
    let (desk, list) = (Desk::new()?, fs::read_to_string(kept("scenes.crc32"))?);
    let (mut lost, mut folders_to_run) = (Vec::new(), BTreeSet::new());
    for line in list.lines() {
        let (checksum, name) = line.split_once(' ').ok_or("expected a checksum and a name")?;
        let (checksum, path) = (u32::from_str_radix(checksum, 16)?, format!("scenes/{name}"));
        let as_released = |file| fs::read(file).ok().filter(|bytes| crc32fast::hash(bytes) == checksum);
        if let Some(bytes) = as_released(in_tests(&path)) {
            desk.write(&path, bytes)?;
        } else if let Some(bytes) = as_released(kept(&path)) {
            desk.write(&path, bytes)?;
            // A scene or a snapshot may serve any test in its folder, or below it.
            folders_to_run.extend(path.rsplit_once('/').map(|(folder, _)| folder.to_owned()));
        } else {
            lost.push(name);
        }
    }
    assert_eq!(list.lines().count(), 98, "the list is the release's, and never changes");
    assert!(
        lost.is_empty(),
        "these files of tests/scenes have changed or gone: {lost:#?}\nPut new tests in new files, or keep \
         each as it was under tests/formats/release-0.1/scenes"
    );
    if !folders_to_run.is_empty() {
        desk.succeed(&format!("test --timeout 10min {}", Vec::from_iter(folders_to_run).join(" ")), None)?;
    }
    Ok(())
}
