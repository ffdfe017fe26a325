//! The manual's examples run, and its reference is whole.

use std::fs;

use perilune::{
    Mission, MissionOptions, Simulation, builtin_scene,
    script::{function_names, testing::TestingPlugin},
    sim::{CommandRegistry, camera::CameraInputSettings},
};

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

#[test]
fn the_reference_covers_every_command_function_and_setting() -> TestResult {
    let mission = Mission::load(&builtin_scene("apollo11")?, &MissionOptions::default())?;
    let simulation = Simulation::with(mission, |app| {
        app.add_plugins(TestingPlugin);
        #[cfg(feature = "render")]
        app.add_plugins(perilune::view::PhotographPlugin);
    })?;
    let pages = fs::read_dir(root().join("docs"))?
        .flatten()
        .filter_map(|entry| fs::read_to_string(entry.path()).ok());
    let (all, index) = (pages.collect::<Vec<_>>().join("\n"), page("scripting.md")?);
    let rows = || all.lines().filter(|line| line.starts_with("| `"));
    let heads = |row: &str, text: &str| row.split('|').nth(1).is_some_and(|cell| cell.contains(text));

    let (mut missing, mut functions) = (Vec::new(), function_names(simulation.world()));
    assert!(functions.windows(2).all(|pair| pair[0] != pair[1]), "two functions share a name: {functions:?}");
    for (name, fields) in simulation.world().resource::<CommandRegistry>().iter() {
        functions.retain(|function| function.replace('_', "") != name.to_lowercase());
        let is_whole =
            |row| heads(row, &format!("`{name}`")) && fields.iter().all(|field| row.contains(field));
        if !rows().any(is_whole) || !index.contains(&format!("`{name}`")) {
            missing.push(format!("{name} {fields:?}"));
        }
    }
    for name in functions {
        let is_listed = index.contains(&format!("`{name}`")) || index.contains(&format!("`{name}("));
        if !rows().any(|row| heads(row, &format!("`{name}("))) || !is_listed {
            missing.push(format!("{name}()"));
        }
    }
    let settings = serde_json::to_value(CameraInputSettings::default())?;
    let names = settings.as_object().into_iter().flat_map(|settings| settings.keys());
    missing.extend(names.filter(|name| !rows().any(|row| heads(row, &format!("`{name}`")))).cloned());
    assert!(
        missing.is_empty(),
        "each needs a table row in docs/, and its name in scripting.md: {missing:#?}"
    );
    Ok(())
}
