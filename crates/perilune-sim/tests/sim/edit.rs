//! Edits: where they land, and that a saved layer or an exported run loads as it was left.

use std::path::PathBuf;

use glam::{DAffine3, DQuat, DVec3};
use perilune_scene::Asset;
use perilune_sim::{
    Mission, MissionOptions, PrimIndex, Simulation, SitePose,
    edit::{self, Edits, Redo, RemoveEntity, SaveEdits, ShapeName, SpawnEntity, TransformEntity, Undo},
    physics::Drive,
};

use super::{TestResult, at, sited, unsited};

/// A scene in a folder that outlasts the load.
struct Workshop {
    folder: tempfile::TempDir,
    simulation: Simulation,
}

impl Workshop {
    fn open(usda: &str) -> TestResult<Self> {
        let folder = tempfile::tempdir()?;
        std::fs::write(folder.path().join("scene.usda"), usda)?;
        let simulation = load(folder.path().join("scene.usda"))?;
        Ok(Self { folder, simulation })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn saved_and_loaded(&mut self) -> TestResult<Simulation> {
        let layer = edit::layer_path(self.simulation.world());
        self.simulation.send(SaveEdits {})?;
        load(layer)
    }
}

fn load(path: PathBuf) -> TestResult<Simulation> {
    Ok(Simulation::new(Mission::load(&Asset::File(path), &MissionOptions::default())?)?)
}

fn scene(body: &str) -> String {
    sited(-85.0, 30.0, "2027-03-01", body)
}

fn affine(simulation: &Simulation, path: &str) -> TestResult<DAffine3> {
    let entity = simulation.world().resource::<PrimIndex>().find(path)?;
    Ok(simulation.world().get::<SitePose>(entity).ok_or("no pose")?.affine())
}

fn paths(simulation: &Simulation) -> Vec<&str> {
    simulation.world().resource::<PrimIndex>().paths()
}

#[track_caller]
fn assert_same(left: &Simulation, right: &Simulation, tolerance: f64) -> TestResult {
    assert_eq!(paths(left), paths(right));
    for path in paths(left) {
        let (left, right) = (affine(left, path)?, affine(right, path)?);
        assert!(left.abs_diff_eq(right, tolerance), "{path}\n{left}\n{right}");
    }
    Ok(())
}

fn moved(path: &str, position_m: [f64; 3]) -> TransformEntity {
    TransformEntity { path: path.into(), position_m: Some(position_m), ..TransformEntity::default() }
}

const DECK: &str = r#"def Xform "Deck" {
    double3 xformOp:translate = (123456.789, 12, -98765.4321)
    float3 xformOp:rotateXYZ = (20, 50, -70)
    float3 xformOp:scale = (0.01, 3, 40)
    uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateXYZ", "xformOp:scale"]
    def Cube "Bolt" {
        float3 xformOp:translate = (1, 2, 3)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
}"#;

const HUT: &str = r#"def Xform "Hut" {
    def Cube "Door" {
    }
    def Cube "Roof" {
        double3 xformOp:translate = (0, 100, 300)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
}"#;

fn in_z_up_centimetres(usda: &str) -> String {
    usda.replace("\"Y\"", "\"Z\"").replace("metersPerUnit = 1", "metersPerUnit = 0.01")
}

const ROVER: &str = r#"def Xform "Rover" (references = @perilune://scenes/assets/rover.usda@) {
    bool perilune:onGround = 1
}"#;

#[test]
fn an_edit_under_a_turned_scaled_parent_lands_within_a_micron() -> TestResult {
    for usda in [scene(DECK), in_z_up_centimetres(&scene(DECK))] {
        let mut workshop = Workshop::open(&usda)?;
        let (position_m, rotation) =
            (DVec3::new(123_460.000_001, 15.25, -98_760.000_002), DQuat::from_rotation_z(0.7));
        let edit = TransformEntity {
            rotation: Some(rotation.to_array()),
            ..moved("/Site/Deck/Bolt", position_m.into())
        };
        workshop.simulation.send(edit)?;
        workshop.simulation.wait(1.0);

        for simulation in [&workshop.saved_and_loaded()?, &workshop.simulation] {
            let (site, pose) =
                (simulation.mission().site.ok_or("no site")?.pose, simulation.pose("/Site/Deck/Bolt")?.pose);
            let on_the_moon_m = site.transform_point(pose.translation);
            assert!(
                on_the_moon_m.length() > 1.7e6
                    && on_the_moon_m.distance(site.transform_point(position_m)) < 1e-6
            );
            assert!(pose.rotation.abs_diff_eq(rotation, 1e-9));
        }
        assert_eq!(std::fs::read_to_string(workshop.path("scene.usda"))?, usda);
    }
    Ok(())
}

#[test]
fn prims_on_the_ground_are_placed_exactly_and_saved_by_their_height() -> TestResult {
    let lamp = format!("def Xform \"Lamp\" {{\nbool perilune:onGround = 1\n{}\n}}", at(50.0, 1.0, 0.0));
    let camp =
        format!("def Xform \"Camp\" {{\nbool perilune:onGround = 1\n{}\n{lamp}\n}}", at(9000.0, 0.0, 0.0));
    let mut workshop = Workshop::open(&scene(&camp))?;
    for (path, position_m) in
        [("/Site/Camp", [20_000.0, -100.0, 5.0]), ("/Site/Camp/Lamp", [-7000.0, 3.0, 800.0])]
    {
        workshop.simulation.send(moved(path, position_m))?;
        assert!(workshop.simulation.pose(path)?.pose.translation.distance(position_m.into()) < 1e-6);
    }
    assert_same(&workshop.saved_and_loaded()?, &workshop.simulation, 1e-9)
}

#[test]
fn every_kind_of_edit_is_saved_undone_and_redone() -> TestResult {
    let usda = scene(&format!("{DECK}\ndef Sphere \"Ball\" {{\n}}"));
    let mut workshop = Workshop::open(&usda)?;
    std::fs::write(workshop.path("hut.usda"), unsited(HUT))?;
    let simulation = &mut workshop.simulation;
    let spawn = |name: &str| SpawnEntity {
        name: name.into(),
        position_m: Some([1.0, 2.0, 3.0]),
        ..SpawnEntity::default()
    };
    simulation.send(SpawnEntity { shape: Some(ShapeName::Cone), ..spawn("Marker") })?;
    simulation.send(SpawnEntity { asset: Some("hut.usda".into()), ..spawn("Shelter") })?;
    simulation
        .send(TransformEntity { scale: Some([-2.0, 3.0, 4.0]), ..moved("/Site/Marker", [4.0, 5.0, 6.0]) })?;
    simulation.send(moved("/Site/Shelter/Door", [0.0, 1.0, -9.0]))?;
    simulation.send(moved("/Site/Deck/Bolt", [0.0; 3]))?;
    for path in ["/Site/Shelter/Roof", "/Site/Ball", "/Site/Deck"] {
        simulation.send(RemoveEntity { path: path.into() })?;
    }
    simulation.send(Undo {})?;
    let is_unsaved = |workshop: &Workshop| workshop.simulation.world().resource::<Edits>().is_unsaved();
    assert!(is_unsaved(&workshop));
    let saved = workshop.saved_and_loaded()?;
    assert!(!is_unsaved(&workshop));
    assert_same(&saved, &workshop.simulation, 1e-9)?;

    (0..7).try_for_each(|_| workshop.simulation.send(Undo {}))?;
    assert!(workshop.simulation.send(Undo {}).is_err() && is_unsaved(&workshop));
    assert_same(&load(workshop.path("scene.usda"))?, &workshop.simulation, 0.0)?;

    (0..7).try_for_each(|_| workshop.simulation.send(Redo {}))?;
    assert!(!is_unsaved(&workshop));
    assert_same(&saved, &workshop.simulation, 1e-9)
}

#[test]
fn an_asset_in_other_axes_and_units_stands_upright_live_and_saved() -> TestResult {
    let mut workshop = Workshop::open(&scene(""))?;
    std::fs::write(workshop.path("hut.usda"), in_z_up_centimetres(&unsited(HUT)))?;
    let (asset, position_m) = (Some("hut.usda".into()), Some([5.0, 0.0, 0.0]));
    workshop.simulation.send(SpawnEntity {
        name: "Hut".into(),
        asset,
        position_m,
        ..SpawnEntity::default()
    })?;
    for simulation in [&workshop.saved_and_loaded()?, &workshop.simulation] {
        assert!(
            simulation.pose("/Site/Hut/Roof")?.pose.translation.distance(DVec3::new(5.0, 3.0, -1.0)) < 1e-9
        );
    }
    Ok(())
}

#[test]
fn saving_again_replaces_only_its_own_layer() -> TestResult {
    let mut workshop = Workshop::open(&scene(DECK))?;
    workshop.simulation.send(moved("/Site/Deck", [1.0, 0.0, 0.0]))?;
    workshop.simulation.send(SaveEdits {})?;
    workshop.simulation.send(moved("/Site/Deck", [2.0, 0.0, 0.0]))?;
    let mut next_session = workshop.saved_and_loaded()?;
    assert_eq!(std::fs::read_dir(workshop.folder.path())?.count(), 2);

    next_session.send(moved("/Site/Deck/Bolt", [3.0, 0.0, 0.0]))?;
    next_session.send(SaveEdits {})?;
    assert_same(&load(workshop.path("scene.edits2.usda"))?, &next_session, 1e-9)?;
    assert!(edit::save(next_session.world_mut(), &workshop.path("scene.usda")).is_err());
    assert_same(&load(workshop.path("scene.edits.usda"))?, &workshop.simulation, 1e-9)
}

#[test]
fn a_live_body_keeps_its_size_until_it_is_loaded_again() -> TestResult {
    let crate_ = format!(
        "def Cube \"Crate\" (apiSchemas = [\"PhysicsRigidBodyAPI\", \"PhysicsCollisionAPI\"]) {{\n{}\n}}",
        at(0.0, 50.0, 0.0)
    );
    let mut workshop = Workshop::open(&scene(&crate_))?;
    workshop.simulation.wait(1.0);
    workshop
        .simulation
        .send(TransformEntity { scale: Some([2.0; 3]), ..moved("/Site/Crate", [0.0, 30.0, 0.0]) })?;
    workshop.simulation.send(moved("/Site/Crate", [5.0, 30.0, 0.0]))?;
    assert_eq!(workshop.simulation.pose("/Site/Crate")?.velocity, DVec3::ZERO);
    assert!(workshop.simulation.warnings().iter().any(|warning| warning.contains("keeps its size")));

    let placed = DAffine3::from_translation(DVec3::new(5.0, 30.0, 0.0));
    assert!(affine(&workshop.simulation, "/Site/Crate")?.abs_diff_eq(placed, 1e-9));
    let doubled = placed * DAffine3::from_scale(DVec3::splat(2.0));
    assert!(affine(&workshop.saved_and_loaded()?, "/Site/Crate")?.abs_diff_eq(doubled, 1e-9));
    Ok(())
}

#[test]
fn a_chassis_is_saved_with_its_wheels() -> TestResult {
    let mut workshop = Workshop::open(&scene(ROVER))?;
    let chassis_m = workshop.simulation.pose("/Site/Rover/Chassis")?.pose.translation;
    workshop
        .simulation
        .send(moved("/Site/Rover/Chassis", (chassis_m + DVec3::new(40.0, 1.0, 0.0)).into()))?;
    assert_same(&workshop.saved_and_loaded()?, &workshop.simulation, 1e-6)?;

    workshop.simulation.send(Undo {})?;
    assert_same(&workshop.saved_and_loaded()?, &load(workshop.path("scene.usda"))?, 1e-9)
}

#[test]
fn an_exported_run_plays_as_it_ran() -> TestResult {
    let mut workshop = Workshop::open(&scene(&format!("{ROVER}\ndef Xform \"Flag\" {{\n}}")))?;
    let (destination, simulation) = (workshop.path("run.usda"), &mut workshop.simulation);
    edit::record_motion(simulation.world_mut(), 0.25);
    simulation.send(Drive { path: "/Site/Rover".into(), speed_mps: 0.5, turn_dps: 5.0 })?;
    let mut seen = Vec::new();
    for second in 1..=3 {
        simulation.wait(1.0);
        let all: TestResult<Vec<_>> = paths(simulation)
            .into_iter()
            .map(|path| Ok((path.to_owned(), affine(simulation, path)?)))
            .collect();
        seen.push((f64::from(second), all?));
        if second == 2 {
            simulation.send(moved("/Site/Flag", [7.0, 0.0, 0.0]))?;
        }
    }
    assert!(simulation.pose("/Site/Rover/Chassis")?.pose.translation.z < -0.5);
    edit::export_motion(simulation.world_mut(), &destination)?;

    let exported = load(destination)?.mission().scene.clone();
    for (world_s, transforms) in seen {
        for (path, ran) in transforms {
            let played =
                exported.site_transform(exported.find(&path).ok_or("a prim is lost")?, Some(world_s * 24.0));
            assert!(played.abs_diff_eq(ran, 1e-9), "{path} at {world_s} s\n{played}\n{ran}");
        }
    }
    Ok(())
}

#[test]
fn spawning_stops_at_its_limit_until_one_is_removed() -> TestResult {
    let mut simulation = Workshop::open(&scene(""))?.simulation;
    let cube = |number: usize| SpawnEntity {
        name: format!("Cube{number}"),
        shape: Some(ShapeName::Cube),
        ..Default::default()
    };
    (0..10_000).try_for_each(|number| simulation.send(cube(number)))?;
    assert!(simulation.send(cube(10_000)).is_err_and(|error| error.to_string().contains("are the limit")));
    simulation.send(RemoveEntity { path: "/Site/Cube0".into() })?;
    Ok(simulation.send(cube(10_000))?)
}
