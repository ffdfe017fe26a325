//! Saved edits and exported motion, read back here and by Pixar's OpenUSD.
//!
//! `tests/reference/usd/saved` holds a copy of what these tests write, for Pixar to tabulate. After
//! a change to the format, run them with `PERILUNE_BLESS=1`, then run `tools/reference/scene.py`.

use std::fs;

use glam::{DMat3, DQuat};
use perilune_scene::{Bundle, Edits, Spawned, Track};

use super::*;

fn turned(angle_rad: f64, scale: [f64; 3], position: [f64; 3]) -> DAffine3 {
    let rotation = DQuat::from_axis_angle(DVec3::new(2.0, 3.0, 6.0) / 7.0, angle_rad);
    DAffine3::from_scale_rotation_translation(scale.into(), rotation, position.into())
}

/// A copy of the source layers, so that nothing is written into the repository.
fn sources() -> TestResult<(Folder, Scene)> {
    let folder = Folder::new();
    for name in ["site.usda", "cart.usda"] {
        folder.write(name, fs::read(reference_stage(&format!("saved/{name}")))?);
    }
    let scene = open(folder.path("site.usda"))?;
    Ok((folder, scene))
}

/// Checks that a saved layer has the form of the copy that Pixar read, and that both here and in
/// Pixar's table each prim has the `expected` transform to the site frame.
fn check(
    folder: &Folder,
    name: &str,
    time_code: Option<f64>,
    expected: &[(&str, DAffine3)],
) -> TestResult<Scene> {
    let (text, copy) = (fs::read_to_string(folder.path(name))?, reference_stage(&format!("saved/{name}")));
    if std::env::var_os("PERILUNE_BLESS").is_some() {
        fs::write(&copy, &text)?;
    }
    let form =
        |text: &str| text.replace(|letter: char| letter.is_ascii_digit() || "-.e".contains(letter), "");
    assert_eq!(form(&text), form(&fs::read_to_string(copy)?));

    let (saved, table) = (open(folder.path(name))?, pixar::table()?);
    let z_up_centimetres = DAffine3::from_mat3(DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y) * 0.01);
    for &(path, expected) in expected {
        let row = table
            .iter()
            .find(|row| {
                row.stage == format!("saved/{name}") && row.time_code == time_code && row.prim == path
            })
            .ok_or(path)?;
        for found in
            [transform(&saved, path, time_code), z_up_centimetres * row.world * z_up_centimetres.inverse()]
        {
            assert!(found.abs_diff_eq(expected, 1e-9), "{path}:\n{found}\n{expected}");
        }
    }
    Ok(saved)
}

/// Takes a point of the Z-up stage in centimetres to the same raw numbers in a Y-up one in metres.
fn as_cart_is_authored() -> DAffine3 {
    DAffine3::from_mat3(DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y) * 100.0)
}

#[test]
fn edits_keep_op_stacks_and_land_where_asked() -> TestResult {
    let (folder, scene) = sources()?;
    let local = |path| scene.local_transform(scene.find(path).expect(path), None);
    let shifted = |path| DAffine3::from_translation(DVec3::new(0.123_456_789_012, 4.0, -5.0)) * local(path);
    let moved = [
        ("/Site/Deck/Crate", shifted("/Site/Deck/Crate")),
        ("/Site/Deck/Hinged", shifted("/Site/Deck/Hinged")),
        ("/Site/Deck/Mast", turned(1.0, [1.0, 2.0, -3.0], [7.0, 8.0, 9.0])),
        ("/Site/Deck/Spinner", turned(2.0, [1.0; 3], [1.0, 0.0, 0.0])),
        ("/Site/Deck/Flat", turned(3.0, [1.0; 3], [0.0, 1.0, 0.0])),
        ("/Site/Kit/Inner", turned(4.0, [1.0; 3], [0.0, 0.0, 1.0])),
    ];
    let cart = Scene::load_entity("cart.usda", &scene.source, &LoadOptions::default())?;
    let drum =
        Scene::from_shape(Shape::Cylinder { radius_m: 0.5, height_m: 2.0, axis: DVec3::Y }, [1.0, 0.5, 0.0]);
    let place = turned(5.0, [1.0; 3], [-20.0, 0.5, 30.0]);
    let spawn = |path: &str, entity| Spawned { path: path.to_owned(), entity, transform: place };
    let edits = Edits {
        moved: moved.iter().map(|(path, local)| ((*path).to_owned(), *local)).collect(),
        removed: vec!["/Site/Litter".to_owned()],
        spawned: vec![spawn("/Site/Cart", &cart), spawn("/Site/Drum", &drum)],
    };
    scene.save_edits(&edits, &folder.path("edits.out.usda"))?;

    let in_parent = |(path, local): (&'static str, DAffine3)| {
        (path, transform(&scene, path.rsplit_once('/').expect(path).0, None) * local)
    };
    let wheel = place * transform(&cart, "/Cart/Wheel", None) * as_cart_is_authored();
    let expected =
        [&moved.map(in_parent)[..], &[("/Site/Drum", place), ("/Site/Cart/Wheel", wheel)]].concat();
    check(&folder, "edits.out.usda", Some(34.0), &expected)?;
    let saved = check(&folder, "edits.out.usda", None, &expected)?;

    assert_eq!(
        (saved.find("/Site/Litter"), &saved.site.as_ref().map(|site| site.place)),
        (None, &scene.site.as_ref().map(|site| site.place))
    );
    assert_eq!(saved.warnings, [] as [&str; 0]);
    assert!(matches!(
        geometry(&saved, "/Site/Drum").shape,
        Shape::Cylinder { radius_m: 0.5, height_m: 2.0, axis: DVec3::Y }
    ));
    let order = |scene: &Scene, path| {
        prim(scene, path).texts("xformOpOrder").map(|order| order.unwrap_or_default().to_vec())
    };
    assert_eq!(order(&saved, "/Site/Deck/Crate")?, order(&scene, "/Site/Deck/Crate")?);
    assert!(order(&saved, "/Site/Deck/Hinged")?.ends_with(&order(&scene, "/Site/Deck/Hinged")?));
    assert_eq!(fs::read(folder.path("site.usda"))?, fs::read(reference_stage("saved/site.usda"))?);
    Ok(())
}

#[test]
fn exported_motion_plays_back_under_moving_parents() -> TestResult {
    let (folder, scene) = sources()?;
    let cart = Scene::load_entity("cart.usda", &scene.source, &LoadOptions::default())?;
    let edits = Edits {
        spawned: vec![Spawned { path: "/Site/Cart".into(), entity: &cart, transform: DAffine3::IDENTITY }],
        ..Edits::default()
    };
    let paths =
        ["/Site/Deck/Crate", "/Site/Deck/Spinner/Blade", "/Site/Deck", "/Site/Cart/Wheel", "/Site/Cart"];
    let pose = |index: usize, world_s: f64| {
        turned(index as f64 + world_s, [1.0; 3], [1e3 * world_s, index as f64, -3.0])
    };
    let track = |(index, path): (usize, &str)| Track {
        path: path.to_owned(),
        samples: [0.0, 1.0, 2.0].map(|world_s| (world_s, pose(index, world_s))).into(),
    };
    let tracks: Vec<_> = paths.into_iter().chain(["/Site/Gone"]).enumerate().map(track).collect();
    let warnings = scene.export_motion(&edits, &tracks, &folder.path("run.out.usda"))?;
    assert!(matches!(&warnings[..], [warning] if warning.starts_with("/Site/Gone")));

    for (world_s, time_code) in [(0.0, 10.0), (1.0, 34.0), (2.0, 58.0)] {
        let own_axes =
            |path: &str| if path.contains("Cart") { as_cart_is_authored() } else { DAffine3::IDENTITY };
        let expected: Vec<_> = paths
            .into_iter()
            .enumerate()
            .map(|(index, path)| (path, pose(index, world_s) * own_axes(path)))
            .collect();
        assert_eq!(check(&folder, "run.out.usda", Some(time_code), &expected)?.end_time_code, Some(58.0));
    }
    Ok(())
}

#[test]
fn saving_a_saved_scene_again_does_not_grow_its_stacks() -> TestResult {
    let (folder, mut scene) = sources()?;
    folder.write("models/a.glb", models::glb(&models::document()));
    let wheel = Scene::load_entity("models/a.glb#Tyre", &scene.source, &LoadOptions::default())?;
    for (angle_rad, name) in [(1.0, "site.edits.usda"), (2.0, "site.edits2.usda")] {
        let (destination, transform) = (scene.unused_edits_path(), turned(angle_rad, [1.0; 3], [0.0; 3]));
        assert_eq!(destination, folder.path(name));
        let spawned = vec![Spawned { path: format!("/Site/Tyre{angle_rad}"), entity: &wheel, transform }];
        scene.save_edits(
            &Edits { moved: vec![("/Site/Deck/Mast".into(), transform)], spawned, removed: Vec::new() },
            &destination,
        )?;
        scene = open(destination)?;
        let mast = scene.find("/Site/Deck/Mast").ok_or("no mast")?;
        assert!(scene.local_transform(mast, None).abs_diff_eq(transform, 1e-12));
        assert_eq!(scene.prim(mast).texts("xformOpOrder")?.map(<[_]>::len), Some(2));
    }
    assert_eq!(mesh(&scene, "/Site/Tyre1/Model/Tyre").indices.len(), 3);
    Ok(())
}

#[test]
fn an_entity_cannot_take_the_name_of_a_prim_that_an_earlier_save_removed() -> TestResult {
    let (folder, scene) = sources()?;
    let removal = Edits { removed: vec!["/Site/Litter".to_owned()], ..Edits::default() };
    scene.save_edits(&removal, &folder.path("first.usda"))?;

    let ball = Scene::from_shape(Shape::Sphere { radius_m: 1.0 }, [0.5; 3]);
    let spawned = vec![Spawned { path: "/Site/Litter".into(), entity: &ball, transform: DAffine3::IDENTITY }];
    let saved = open(folder.path("first.usda"))?
        .save_edits(&Edits { spawned, ..Edits::default() }, &folder.path("second.usda"));
    assert_refused(saved, &["/Site/Litter", "removed"]);
    Ok(())
}

#[test]
fn nothing_of_the_users_is_overwritten() -> TestResult {
    let (folder, scene) = sources()?;
    folder.write("other.usda", METRES);
    let save = |edits: &Edits<'_>, name| scene.save_edits(edits, &folder.path(name));
    assert_refused(save(&Edits::default(), "./site.usda"), &["the scene is read from it"]);
    assert_refused(save(&Edits::default(), "other.usda"), &["did not write"]);
    assert_refused(save(&Edits::default(), "new.usdc"), &["must end in .usda"]);

    save(&Edits::default(), "new.usda")?;
    let before = fs::read(folder.path("new.usda"))?;
    let moving =
        |path: &str, transform| Edits { moved: vec![(path.to_owned(), transform)], ..Edits::default() };
    assert_refused(save(&moving("/Site/Deck", DAffine3::NAN), "new.usda"), &["/Site/Deck", "not finite"]);
    assert_refused(save(&moving("/Site/Litter", DAffine3::IDENTITY), "new.usda"), &["takes no transform"]);
    assert_eq!(fs::read(folder.path("new.usda"))?, before);
    save(&moving("/Site/Deck", DAffine3::IDENTITY), "new.usda")?;
    assert_ne!(fs::read(folder.path("new.usda"))?, before);
    Ok(())
}

#[test]
fn an_export_is_not_simulated_again_and_warns_of_built_in_files() -> TestResult {
    const BUNDLE: Bundle = &[(
        "rover.usda",
        b"#usda 1.0
        def Xform \"R\" (apiSchemas = [\"PhysicsRigidBodyAPI\"]) {
            bool perilune:onGround = true
            asset perilune:script = @drive.rhai@
            def PhysicsRevoluteJoint \"Axle\" {}
        }",
    )];
    let (folder, options) = (Folder::new(), LoadOptions { bundle: BUNDLE, ..LoadOptions::default() });
    let source =
        folder.write("scene.usda", "#usda 1.0\ndef \"A\" (references = @perilune://rover.usda@</R>) {}\n");
    let track = Track { path: "/A".into(), samples: vec![(0.0, DAffine3::IDENTITY)] };
    let warnings = Scene::load(&source, &options)?.export_motion(
        &Edits::default(),
        &[track],
        &folder.path("film.usda"),
    )?;
    assert!(matches!(&warnings[..], [warning] if warning.contains("perilune://")));

    let film = Scene::load(&Asset::File(folder.path("film.usda")), &options)?;
    for (path, name) in
        [("/A", "physics:rigidBodyEnabled"), ("/A", "perilune:onGround"), ("/A/Axle", "physics:jointEnabled")]
    {
        assert_eq!(prim(&film, path).flag(name)?, Some(false));
    }
    assert_eq!(film.script, None);
    Ok(())
}
