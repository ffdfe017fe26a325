//! Values replaced in memory.

use perilune_scene::PROPERTY_TYPES;

use super::*;

fn overridden(overrides: &[&str]) -> Result<Scene, SceneError> {
    let text = r#"def Xform "A" {
        double3 xformOp:translate.timeSamples = { 0: (1, 1, 1), 9: (2, 2, 2) }
        double xformOp:rotateX = 0
        uniform token[] xformOpOrder = ["xformOp:translate"]
        string label = "a"
        asset[] files = []
        int count = 1
        int perilune:panel:area = 1
        rel friend = </A>
    }"#;
    let overrides = overrides.iter().map(|text| text.parse().expect(text)).collect();
    Scene::load(
        &Folder::new().write("scene.usda", [METRES, text].concat()),
        &LoadOptions { overrides, ..LoadOptions::default() },
    )
}

#[test]
fn overrides_take_the_authored_type_and_beat_samples() -> TestResult {
    let scene = overridden(&[
        "/A.xformOp:translate = 4,5,6",
        "/A.label=12 \"o'clock\"",
        "/A.files=a.tif, b.tif",
        "/A.count=2",
        "/A.count=3",
        "/A.perilune:probe=True",
        "/A.cuont=1",
    ])?;
    let a = prim(&scene, "/A");
    assert_near(transform(&scene, "/A", Some(3.0)).translation, [4.0, 5.0, 6.0], 0.0);
    assert_eq!(
        (a.text("label")?, a.number("count")?, a.flag("perilune:probe")?),
        (Some("12 \"o'clock\""), Some(3.0), Some(true))
    );
    assert_eq!(a.assets("files")?, Some(vec![Asset::File("a.tif".into()), Asset::File("b.tif".into())]));
    assert_warns(&scene, &["`cuont`", "did you mean `count`"]);
    Ok(())
}

#[test]
fn an_override_that_cannot_work_is_refused() {
    assert_refused(overridden(&["/A.count=many"]), &["/A.count=many", "`int`"]);
    assert_refused(overridden(&["/A.xformOp:rotateX=5"]), &["no effect"]);
    assert_refused(overridden(&["/B.count=1"]), &["names no prim"]);
    assert_refused(overridden(&["/A.perilune:probe=yes"]), &["does not hold a `bool`"]);
    assert_refused(overridden(&["/A.perilune:site:height=high"]), &["does not hold a `double`"]);
    assert_refused(overridden(&["/A.perilune:camera=Eye"]), &["start each with `/`"]);
    assert!("A=1".parse::<perilune_scene::Override>().is_err());
}

#[test]
fn our_own_properties_have_their_types_where_no_layer_authors_them() -> TestResult {
    let scene = overridden(&[
        "/A.perilune:site:latitude=-86",
        "/A.perilune:site:longitude=3",
        "/A.perilune:site:body=499",
        "/A.perilune:clock:duration=3600",
        "/A.perilune:terrain:dems=a.tif, me@home/b.tif",
        "/A.perilune:terrain:detailSeed=5e9",
        "/A.perilune:script=run.rhai",
        "/A.perilune:spawn=7",
        "/A.perilune:probe=0",
        "/A.perilune:panel:area=2.5",
        "/A.perilune:panel:normal=[0,1,0]",
        "/A.perilune:antenna:targets=/B,</C>",
        "/A.friend=/D",
    ])?;
    let (site, a) = (scene.site.as_ref().ok_or("no site")?, prim(&scene, "/A"));
    assert_eq!((site.body.0, site.duration.as_deref()), (499, Some("3600")));
    assert_eq!(site.dems, ["a.tif", "me@home/b.tif"].map(PathBuf::from));
    assert_eq!(site.detail_seed, Some(5_000_000_000));
    assert_eq!(scene.script, Some(Asset::File("run.rhai".into())));
    assert_eq!((&*scene.spawn_points[0].name, a.flag("perilune:probe")?), ("7", Some(false)));
    assert_eq!(
        (a.number("perilune:panel:area")?, a.vector("perilune:panel:normal")?),
        (Some(2.5), Some(DVec3::Y))
    );
    assert_eq!(
        (a.targets("perilune:antenna:targets"), a.targets("friend")),
        (&["/B", "/C"].map(String::from)[..], &["/D".to_owned()][..])
    );
    Ok(())
}

#[test]
fn a_list_is_taken_with_or_without_its_marks() -> TestResult {
    for (value, files) in [
        ("a.tif", &["a.tif"][..]),
        ("[a.tif, b.tif]", &["a.tif", "b.tif"]),
        ("@a,b.tif@", &["a,b.tif"]),
        ("[@a.tif@, @b.tif@]", &["a.tif", "b.tif"]),
        ("[]", &[]),
        ("", &[]),
    ] {
        let scene = overridden(&[&format!("/A.files={value}")])?;
        let expected = files.iter().map(|file| Asset::File(file.into())).collect();
        assert_eq!(prim(&scene, "/A").assets("files")?, Some(expected), "{value}");
    }
    Ok(())
}

/// The manual writes each property as a layer would, with its type before its name.
#[test]
fn the_types_of_our_properties_are_those_in_the_manual() -> TestResult {
    let mut count = 0;
    for page in std::fs::read_dir(reference_stage("../../../docs"))? {
        let text = std::fs::read_to_string(page?.path()).unwrap_or_default();
        for (type_name, name) in
            text.split('`').skip(1).step_by(2).filter_map(|quoted| quoted.split_once(' '))
        {
            let Some((_, ours)) = PROPERTY_TYPES.iter().find(|(known, _)| *known == name) else { continue };
            assert_eq!(ours.trim_end_matches("64"), type_name, "{name}");
            count += 1;
        }
    }
    assert!(count > 40, "{count}");
    Ok(())
}
