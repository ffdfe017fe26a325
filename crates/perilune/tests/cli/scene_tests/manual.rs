//! The manual's examples run, and its reference is whole.

use std::fs;

use crate::{Desk, TestResult, root};

fn page(name: &str) -> TestResult<String> {
    Ok(fs::read_to_string(root().join("docs").join(name))?)
}

#[test]
fn every_example_passes_as_a_test() -> TestResult {
    let (desk, mut count) = (Desk::new(), 0);
    for name in ["scripting", "cameras", "editing", "scene-tests"] {
        let text = page(&format!("{name}.md"))?;
        for (index, rest) in text.split("```rhai").skip(1).enumerate() {
            desk.write(&format!("{name}-{index}.rhai"), rest.split_once("```").ok_or("an open block")?.0);
            fs::copy(root().join("tests/scenes/plain.usda"), desk.path(&format!("{name}-{index}.usda")))?;
            count += 1;
        }
    }
    assert!(count >= 10 && desk.succeed(&["test", "--bless"]).contains(&format!("ok. {count} passed")));
    Ok(())
}
