use crate::{Desk, TestResult, root};

/// A scene, an override layer, a snapshot and settings, as the first release wrote them.
#[test]
fn files_of_the_first_formats_still_open() -> TestResult {
    let (desk, stored) = (Desk::new(), root().join("tests/formats/files-1"));
    desk.write("config/perilune/camera.toml", std::fs::read(stored.join("camera.toml"))?);
    assert!(desk.succeed(&["test", &stored.to_string_lossy(), "--user-settings"]).contains("1 passed"));
    Ok(())
}
