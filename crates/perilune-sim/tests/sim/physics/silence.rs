//! What physics cannot honour is named, and what it can is not.

use std::sync::Arc;

use perilune_frames::Code;
use perilune_scene::Asset;
use perilune_sim::{
    Mission, MissionOptions, Simulation, builtin_scene_names, diagnose,
    edit::{RemoveEntity, Undo},
    physics::SetVelocity,
};
use serde_json::json;

use super::{assert_near, crate_at, floating, prim, site};
use crate::{TestResult, at, simulation};

fn hinge(settings: &str) -> String {
    let joint = prim("PhysicsRevoluteJoint", "J", &[], &format!("rel physics:body1 = </W/B>\n{settings}"));
    crate_at("B", [0.0; 3], "") + &joint
}

#[test]
fn any_attribute_of_physics_that_is_not_read_is_named() -> TestResult {
    let body = |extra| crate_at("B", [0.0; 3], extra);
    let cases = [
        (body("float physxNeverHeardOf:gain = 1"), "/W/B", "physxNeverHeardOf:gain"),
        (body("bool physics:startsAsleep = 1"), "/W/B", "physics:startsAsleep"),
        (body("float mjc:solmix = 1"), "/W/B", "mjc:solmix"),
        (body("rel physxThing:target = </W>"), "/W/B", "physxThing:target"),
        (hinge("float drive:angular:physics:damping = 1"), "/W/J", "drive:angular:physics:damping"),
        (hinge("float state:linear:physics:position = 1"), "/W/J", "state:linear:physics:position"),
        (hinge("float physxLimit:angular:stiffness = 1"), "/W/J", "physxLimit:angular:stiffness"),
        (prim("Cube", "C", &["Collision", "Mass"], "float physics:mass = 1"), "/W/C", "physics:mass"),
        (prim("Xform", "X", &[], "vector3f physics:velocity = (1, 0, 0)"), "/W/X", "physics:velocity"),
    ];
    for (body, path, attribute) in cases {
        let simulation = simulation(&floating(0.0, &body))?;
        let [warning] = simulation.diagnostics() else { panic!("{attribute}: {:?}", simulation.warnings()) };
        let place = warning.place();
        assert_eq!(
            (warning.code(), place.prim.as_deref(), place.attribute.as_deref()),
            (Code::Ignored, Some(path), Some(attribute))
        );
        assert!(warning.to_string().contains(&format!("{path}: `{attribute}` is not read")), "{warning}");
        assert_eq!(diagnose(&simulation.mission().scene), simulation.diagnostics());
    }
    let misspelt = simulation(&floating(0.0, &body("point3f physics:centreOfMass = (1, 0, 0)")))?;
    assert_eq!(misspelt.diagnostics()[0].remedy(), "did you mean `physics:centerOfMass`?");
    Ok(())
}

#[test]
fn what_exporters_write_to_no_purpose_and_what_is_switched_off_draw_no_warning() -> TestResult {
    let defaults =
        "bool physics:startsAsleep = 0\nquatf physics:principalAxes = (0, 0, 0, 0)\nfloat physxFoo:declared
        point3f physics:centerOfMass = (-inf, -inf, -inf)\nrel physics:simulationOwner = </W/Scene>";
    let parts = [
        hinge(
            "bool physics:jointEnabled = 0\nfloat physics:lowerLimit = 1\npoint3f physics:localPos0 = (5, 0, 0)",
        ),
        crate_at("Exported", [2.0, 0.0, 0.0], defaults),
        crate_at(
            "Moved",
            [4.0, 0.0, 0.0],
            "bool physics:kinematicEnabled = 1\nfloat physics:mass = 2\nvector3f physics:velocity = (0, 0, 0)",
        ),
        prim("Material", "Unbound", &["Material"], "float physics:staticFriction = 0.3"),
    ];
    assert_eq!(simulation(&floating(0.0, &parts.concat()))?.warnings(), [""; 0]);
    Ok(())
}

#[test]
fn the_shipped_scenes_and_assets_draw_no_warning() -> TestResult {
    let assets = ["rover", "lander"]
        .map(|name| format!("{}/../../scenes/assets/{name}.usda", env!("CARGO_MANIFEST_DIR")));
    let scenes = builtin_scene_names().map(perilune_core::builtin_scene);
    for source in scenes.chain(assets.map(|path| Ok(Asset::File(path.into())))) {
        let scene = Arc::new(perilune_core::read_scene(&source?, &Default::default())?);
        assert_eq!(diagnose(&scene), [], "{}", scene.source);
    }
    Ok(())
}

#[test]
fn doubtful_authoring_is_named_with_its_prim() -> TestResult {
    let far = |kind, settings: &str| {
        let ends = format!("rel physics:body0 = </W/A>\nrel physics:body1 = </W/B>\n{settings}");
        crate_at("A", [0.0; 3], "") + &crate_at("B", [2.0, 0.0, 0.0], "") + &prim(kind, "J", &[], &ends)
    };
    let cases = [
        (far("PhysicsRevoluteJoint", ""), "/W/J: the joint's anchors are 2.000 m apart"),
        (
            far("PhysicsDistanceJoint", "float physics:maxDistance = 1.5"),
            "/W/J: the joint's anchors are 0.500 m outside",
        ),
        (
            hinge("quatf physics:localRot0 = (0.7071068, 0, 0, 0.7071068)"),
            "/W/J: the joint's axes are 90.0 degrees out",
        ),
        (hinge("rel physics:body0 = </W/B>"), "/W/J: both ends of the joint are on the same body"),
        (prim("Xform", "B", &["RigidBody"], ""), "/W/B: the body has no mass and no enabled collider"),
        (prim("Cube", "B", &["RigidBody", "Collision"], "float physics:mass = 2"), "apply PhysicsMassAPI"),
        (
            crate_at("B", [0.0; 3], "rel material:binding:physics = </W/Gone>"),
            "/W/B: the physics material /W/Gone",
        ),
        (
            prim(
                "PhysicsCollisionGroup",
                "G",
                &[],
                "pathExpression collection:colliders:membershipExpression = \"//B\"",
            ),
            "/W/G: `collection:colliders:membershipExpression` is not read",
        ),
    ];
    for (body, expected) in cases {
        let simulation = simulation(&floating(0.0, &body))?;
        let warning = simulation.diagnostics().iter().find(|warning| warning.to_string().contains(expected));
        assert!(
            warning.is_some_and(|it| it.place().prim.is_some()),
            "{:?} lacks `{expected}`",
            simulation.warnings()
        );
    }
    // A slider's anchors may lie apart along its axis.
    assert_eq!(simulation(&floating(0.0, &far("PhysicsPrismaticJoint", "")))?.warnings(), [""; 0]);
    Ok(())
}

#[test]
fn a_spawned_assets_physics_scene_is_named() -> TestResult {
    let folder = tempfile::tempdir()?;
    let (asset, scene) = (folder.path().join("asset.usda"), folder.path().join("scene.usda"));
    std::fs::write(&asset, floating(9.81, &crate_at("B", [0.0, 1.0, 0.0], "")))?;
    std::fs::write(&scene, site(""))?;
    let mut simulation = Simulation::new(Mission::load(&Asset::File(scene), &MissionOptions::default())?)?;
    let fields = json!({ "name": "Kit", "asset": asset });
    simulation.command("SpawnEntity", fields.as_object().cloned().unwrap_or_default())?;
    let [warning] = simulation.diagnostics() else { panic!("{:?}", simulation.warnings()) };
    assert!(warning.message().starts_with("the PhysicsScene of a spawned asset is ignored"), "{warning}");
    assert!(warning.place().prim.as_ref().is_some_and(|path| path.starts_with("/Site/Kit/")), "{warning}");
    Ok(())
}

#[test]
fn a_filter_outlasts_removal_and_undo() -> TestResult {
    let group = |name, member, extra| {
        prim(
            "PhysicsCollisionGroup",
            name,
            &[],
            &format!("rel collection:colliders:includes = </W/{member}>\n{extra}"),
        )
    };
    let groups =
        group("Ghosts", "Ghost", "rel physics:filteredGroups = </W/Walls>") + &group("Walls", "Wall", "");
    for (pair, groups, passes) in
        [("rel physics:filteredPairs = </W/Wall>", "", true), ("", &*groups, true), ("", "", false)]
    {
        for removed in [&["/W/Wall"][..], &["/W/Ghost", "/W/Wall"], &["/W/Wall", "/W/Ghost"]] {
            let wall =
                prim("Cube", "Wall", &["Collision"], &format!("double size = 1\n{}", at(1.0, 0.0, 0.0)));
            let mut simulation =
                simulation(&floating(0.0, &(crate_at("Ghost", [0.0; 3], pair) + &wall + groups)))?;
            removed.iter().try_for_each(|path| simulation.send(RemoveEntity { path: (*path).into() }))?;
            removed.iter().try_for_each(|_| simulation.send(Undo {}))?;
            simulation.send(SetVelocity {
                path: "/W/Ghost".into(),
                velocity_mps: [4.0, 0.0, 0.0],
                angular_velocity_dps: None,
            })?;
            simulation.wait(0.5);
            assert_eq!(
                simulation.pose("/W/Ghost")?.pose.translation.x > 1.9,
                passes,
                "{pair}{groups} {removed:?}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_body_metres_underground_is_a_fault_whatever_holds_it() -> TestResult {
    let held = |y_m: f64, size_m: f64| {
        let body = crate_at("B", [0.0, y_m, 0.0], "").replace("size = 0.4", &format!("size = {size_m}"));
        body + &prim("PhysicsFixedJoint", "J", &[], "rel physics:body1 = </Site/B>")
    };
    // A drive that no contact can resist pushes a probe down from a body too heavy to lift.
    let ram =
        "rel physics:body0 = </Site/Rig>\nrel physics:body1 = </Site/B>\nuniform token physics:axis = \"Y\"
        float drive:linear:physics:stiffness = 1e15\nfloat drive:linear:physics:targetPosition = -9";
    let rig = crate_at("Rig", [0.0, 5.0, 0.0], "").replace("size = 0.4", "size = 10");
    let rammed = rig
        + &crate_at("B", [0.0, 5.0, 0.0], "")
        + &prim("PhysicsPrismaticJoint", "J", &["Drive:linear"], ram);
    for (body, is_buried) in [(held(-3.0, 0.4), true), (rammed, true), (held(-2.0, 6.0), false)] {
        let mut simulation = simulation(&site(&body))?;
        simulation.wait(1.0);
        let faults: Vec<_> =
            simulation.faults().iter().map(|it| (&*it.prim, it.message.contains("the ground"))).collect();
        assert_eq!(faults, [("/Site/B", true)][..usize::from(is_buried)], "{body}");
    }
    Ok(())
}

#[test]
fn a_shape_of_any_width_meets_the_ground() -> TestResult {
    let mut simulation = simulation(&site("int perilune:terrain:detailSeed = 3"))?;
    let height_m = 5000.0;
    for radius_m in [150.0, 2000.0] {
        let cast = [json!({ "radius_m": radius_m }), json!([0, height_m, 0]), json!([0, -1, 0]), json!(1e4)];
        let hit = simulation.query("shapecast", cast.into())?;
        assert_eq!(hit["prim"], "ground", "{radius_m}");
        // The synthetic craters are a few metres high.
        assert_near(hit["distance_m"].as_f64().ok_or("no distance")?, height_m - radius_m, 10.0);
    }
    Ok(())
}
