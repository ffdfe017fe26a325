//! Errors and warnings as data, and a simulation whose load has failed.

use perilune_frames::{Code, Diagnostic};
use perilune_scene::Asset;
use perilune_sim::{Mission, MissionOptions, Pause, SimError, Simulation};
use serde_json::{Map, json};

use crate::{TestResult, mission, simulation, sited};

fn site(body: &str) -> String {
    sited(0.0, 0.0, "2027-01-01", body)
}

fn refusal(body: &str) -> TestResult<Diagnostic> {
    Ok(Simulation::start(mission(&site(body), &MissionOptions::default())?, |_| {})
        .err()
        .ok_or("it loaded")?)
}

#[test]
fn a_refusal_has_a_code_a_place_a_message_and_a_remedy() -> TestResult {
    let error = refusal(
        "def Scope \"Pack\" {\ndouble perilune:battery:capacityWh = 9\ndouble perilune:battery:charge = 2\n}",
    )?;
    let data = serde_json::to_value(&error)?;
    assert_eq!(data["code"], "invalid-value");
    assert_eq!(data["place"]["prim"], "/Site/Pack");
    assert_eq!(data["place"]["attribute"], "perilune:battery:charge");
    assert!(error.place().file.as_ref().is_some_and(|file| file.ends_with("scene.usda")));
    assert_eq!(data["message"], "perilune:battery:charge is 2");
    assert_eq!(data["remedy"], "give it a value from 0 to 1");
    assert!(
        error
            .to_string()
            .ends_with("scene.usda: /Site/Pack: perilune:battery:charge is 2; give it a value from 0 to 1")
    );
    Ok(())
}

#[test]
fn warnings_commands_and_queries_keep_their_codes() -> TestResult {
    let mut simulation = simulation(&site("def Xform \"Mast\" {\nbool perilune:prob = 1\n}"))?;
    let [warning] = simulation.diagnostics() else { panic!("{:?}", simulation.warnings()) };
    assert_eq!((warning.code(), warning.remedy()), (Code::Ignored, "did you mean `perilune:probe`?"));
    assert_eq!(simulation.warnings(), [warning.to_string()]);

    let code = |result: Result<(), Diagnostic>| result.err().map(|error| error.code());
    let fields = |value: serde_json::Value| value.as_object().cloned().unwrap_or_default();
    for (name, given, expected) in [
        ("SetLoad", json!({ "path": "/Site/Mats", "on": true }), Code::UnknownName),
        ("SetLoad", json!({ "path": "/Site/Mast", "on": true }), Code::WrongKind),
        ("SetClockRate", json!({ "rate": -1 }), Code::InvalidValue),
        ("SetEpoch", json!({ "epoch": "2090-01-01" }), Code::NotCovered),
        ("Undo", json!({}), Code::Conflict),
    ] {
        assert_eq!(code(simulation.command(name, fields(given))), Some(expected), "{name}");
    }
    assert_eq!(code(simulation.query("battery", vec!["/Site/Mast".into()]).map(drop)), Some(Code::WrongKind));
    Ok(())
}

#[test]
fn the_library_names_options_and_not_flags() -> TestResult {
    let error = simulation(&site(""))?.run(|_| Ok::<_, SimError>(())).err().ok_or("it ended")?.to_string();
    assert!(error.contains("the `duration` option") && !error.contains("--"), "{error}");
    Ok(())
}

#[test]
fn release_0_1_still_gets_the_variant_of_the_crate_that_failed() {
    let options = MissionOptions::default();
    assert!(matches!(Mission::load(&Asset::File("lost.usda".into()), &options), Err(SimError::Scene(_))));
    assert!(matches!(mission(&sited(0.0, 0.0, "2090-01-01", ""), &options), Err(SimError::Sky(_))));
    assert!(matches!(mission(&site("").replace("sphere", "none"), &options), Err(SimError::Terrain(_))));
    assert!(matches!(mission(&sited(0.0, 0.0, "soon", ""), &options), Err(SimError::Invalid(_))));
}

#[test]
fn after_a_failed_load_nothing_panics_and_another_load_works() -> TestResult {
    let mut simulation = simulation(&site(""))?;
    let good = simulation.mission().clone();
    simulation.wait(2.0);
    let bad = mission(
        &site("def Scope \"Pack\" {\ndouble perilune:battery:capacityWh = -1\n}"),
        &MissionOptions::default(),
    )?;
    assert!(simulation.load(bad).is_err());

    simulation.step();
    simulation.wait(1.0);
    simulation.present();
    assert_eq!((simulation.clock().world.ticks(), simulation.elapsed_s()), (120, 2.0));
    assert!(simulation.has_ended() && simulation.results().is_empty() && simulation.mission().site.is_some());
    let refusals = [
        simulation.send(Pause {}).map_err(Diagnostic::from).err(),
        simulation.command("Resume", Map::new()).err(),
        simulation.query("clock", Vec::new()).err(),
        simulation.query("camera", Vec::new()).err(),
        simulation.sky("/Site").map_err(Diagnostic::from).err(),
        simulation.pose("/Site").map_err(Diagnostic::from).err(),
        simulation.run(|_| Ok::<_, SimError>(())).map_err(Diagnostic::from).err(),
    ];
    for refusal in refusals {
        assert_eq!(refusal.ok_or("it was answered")?.message(), "no scene is loaded");
    }
    simulation.load(good)?;
    simulation.wait(1.0);
    assert_eq!(simulation.clock().world.ticks(), 60);
    Ok(())
}
