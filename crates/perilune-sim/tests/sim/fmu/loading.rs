//! Archives and descriptions that are odd, wrong or mutated.

use std::fs;

use perilune_sim::fmu::Description;
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed},
};

use super::{Fmu, description};
use crate::{
    TestResult,
    power::{assert_refused, reference_site, signal},
    simulation,
};

fn described(from: &str, to: &str) -> Fmu {
    Fmu::edited(|entries| entries[0].1 = description().replace(from, to).into_bytes())
}

#[test]
fn a_missing_variable_or_a_bad_connection_is_a_load_error() {
    let tank = Fmu::tank();
    let cases = [
        ("double inputs:flwo = 1", "no input or parameter `flwo`; did you mean `flow`?"),
        ("double inputs:echo = 1", "no input or parameter `echo`"),
        ("double outputs:levle", "no numeric variable `levle`; did you mean `level`?"),
        ("double inputs:flow.connect = </Site/T.outputs:levl>", "did you mean `/Site/T.level`?"),
        ("double inputs:flow.connect = </Site/T.level>", "is not an output"),
        ("double inputs:failAt.connect = </Site/T.outputs:level>", "only a numeric input can be connected"),
        ("string inputs:levelFile = \"none\"", "fmi2SetString returned fmi2Error: no such resource"),
        ("double perilune:fmu:step = 0", "step is 0"),
        ("token perilune:fmu:clock = \"sky\"", "use world or celestial"),
    ];
    assert_refused(&cases.map(|(attributes, cause)| (tank.prim("T", attributes), cause)));
}

#[test]
fn a_bad_archive_or_another_platform_is_a_load_error() -> TestResult {
    let cut = Fmu::tank();
    fs::write(cut.0.path(), &fs::read(cut.0.path())?[..500])?;
    let cases = [
        (cut, "not a zip archive"),
        (
            Fmu::edited(|entries| entries[0].0.insert_str(0, "Tank/")),
            "no modelDescription.xml at its top level",
        ),
        (Fmu::edited(|entries| entries[1].0 = "binaries/win32/Tank.dll".into()), "its platforms are [win32]"),
        (Fmu::edited(|entries| entries[1].1.truncate(10)), "its library does not load"),
        (described("\"2.0\"", "\"3.0\""), "it is FMI 3.0"),
        (described("CoSimulation", "ModelExchange"), "for co-simulation"),
        (described("Identifier=\"Tank", "Identifier=\"../Tank"), "not a plain name"),
        (described("{tank}", "{other}"), "fmi2Instantiate failed: wrong GUID"),
        (described("stepSize", "stopTime"), "perilune:fmu:step` is missing"),
        (described("</ModelVariables>", ""), "not valid XML"),
    ];
    assert_refused(&cases.each_ref().map(|(fmu, cause)| (fmu.prim("T", ""), *cause)));
    Ok(())
}

#[test]
fn no_entry_escapes_its_folder() -> TestResult {
    let outside = tempfile::tempdir()?;
    let (target, name) =
        (outside.path().join("escaped"), outside.path().file_name().ok_or("a name")?.display());
    for entry in [
        format!("resources/../../{name}/escaped"),
        format!("resources\\..\\..\\{name}\\escaped"),
        target.display().to_string(),
    ] {
        let fmu = Fmu::edited(|entries| entries.push((entry, b"x".to_vec())));
        assert_refused(&[(fmu.prim("T", ""), "outside its folder")]);
        assert!(!target.exists());
    }
    Ok(())
}

#[test]
fn an_fmu_that_is_not_a_file_of_its_own_is_refused() -> TestResult {
    let package = Fmu::edited(|entries| {
        let scene = reference_site("def Scope \"T\" {\nasset perilune:fmu:file = @tank.fmu@\n}");
        *entries = vec![
            ("scene.usda".into(), scene.into_bytes()),
            ("tank.fmu".into(), fs::read(Fmu::tank().0.path()).expect("read")),
        ];
    });
    let folder = tempfile::tempdir()?;
    fs::copy(package.0.path(), folder.path().join("scene.usdz"))?;
    let mission = perilune_sim::Mission::load(&folder.path().join("scene.usdz").into(), &Default::default())?;
    assert!(
        perilune_sim::Simulation::new(mission).is_err_and(|error| error.to_string().contains("native code"))
    );
    Ok(())
}

#[test]
fn an_archive_as_windows_saves_it_loads() -> TestResult {
    let fmu = Fmu::edited(|entries| {
        let text = format!("\u{feff}{}", description().replace('\n', "\r\n").replace("UTF-8", "UTF-16"));
        entries[0].1 = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        entries[1].0 = entries[1].0.replace('/', "\\");
    });
    let mut simulation = simulation(&reference_site(&fmu.prim("T", "double inputs:level = 7")))?;
    assert_eq!(signal(&mut simulation, "/Site/T.level"), 7.0);
    Ok(())
}

const PIECES: &[&str] = &[
    "",
    "\"",
    "<",
    ">",
    "/",
    "../",
    "=",
    " ",
    "-1",
    "99999999999",
    "é",
    "\0",
    "&amp;",
    "&x;",
    "<Real/>",
    "<!--",
];

proptest! {
    #![proptest_config(Config { cases: 5000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_mutated_description_is_refused_or_makes_sense(edits in vec((any::<Index>(), 0..4_usize, select(PIECES)), 1..4)) {
        let mut text: Vec<char> = description().chars().collect();
        for (at, removed, piece) in edits {
            let at = at.index(text.len() + 1);
            text.splice(at..text.len().min(at + removed), piece.chars());
        }
        if let Ok(parsed) = Description::parse(&String::from_iter(text)) {
            prop_assert!(!parsed.identifier.contains(['/', '\\']));
            prop_assert!(parsed.variables.iter().all(|variable| parsed.find(&variable.usd_name()).is_some()));
        }
    }
}

#[test]
fn a_prim_of_every_kind_has_its_columns_in_the_order_of_release_0_1() -> TestResult {
    let tank = Fmu::tank();
    let parts = format!(
        "bool perilune:probe = 1\nbool perilune:antenna = 1\ndouble perilune:panel:area = 1\n\
         double perilune:panel:efficiency = 0.3\ndouble perilune:load:power = 1\n\
         double perilune:battery:capacityWh = 100\nasset perilune:fmu:file = @{}@",
        tank.0.path().display()
    );
    let orbit = crate::power::repository("tests/reference/trajectories/relay.oem");
    let body = format!(
        "def Sphere \"B\" (prepend apiSchemas = [\"PhysicsRigidBodyAPI\", \"PhysicsCollisionAPI\"]) {{\n{parts}\n}}\n\
         def Xform \"S\" {{\n{parts}\nasset perilune:trajectory:file = @{}@\n}}",
        orbit.display()
    );
    let simulation = crate::power::run(&crate::power::reference_site(&body), 1.0, 0.1, Some(1.0))?;
    let columns = simulation.world().resource::<perilune_sim::Telemetry>().columns();
    let firsts = ["x_m", "level", "altitude_m", "sun_az_deg", "charge", "power_w", "load_w", "contact"];
    let quantities = columns.iter().filter_map(|name| Some(name.split_once('.')?.1));
    assert_eq!(
        quantities.filter(|quantity| firsts.contains(quantity)).collect::<Vec<_>>().join(" "),
        "x_m level sun_az_deg charge power_w load_w contact level altitude_m sun_az_deg charge power_w load_w contact"
    );
    Ok(())
}
