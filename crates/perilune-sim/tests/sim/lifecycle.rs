use bevy::{ecs::resource::IsResource, prelude::*};
use perilune_sim::*;

use crate::{TestResult, mission, poses::turntable, simulation, sited};

fn entities(world: &mut World) -> usize {
    world.query_filtered::<(), Without<IsResource>>().iter(world).count()
}

#[test]
fn unloading_leaves_nothing_behind() -> TestResult {
    let body = format!("{}\ndef Xform \"Mast\" {{\nbool perilune:probe = 1\n}}", turntable());
    let mut simulation = simulation(&sited(5.0, 5.0, "2027-03-01", &body))?;
    let mission = simulation.mission().clone();
    let mut left = Vec::new();
    for _ in 0..5 {
        simulation.load(mission.clone())?;
        simulation.wait(0.1);
        simulation.present();
        unload(simulation.world_mut());
        simulation.present();
        left.push(entities(simulation.world_mut()));
    }
    let world = simulation.world_mut();
    assert!(left.iter().all(|count| *count == left[0]), "{left:?}");
    assert_eq!(world.query::<&Transform>().iter(world).count(), 0);
    assert!(world.resource::<Signals>().names().is_empty());
    assert_eq!(std::sync::Arc::strong_count(&mission.scene), 1);
    Ok(())
}

#[test]
fn a_bad_scene_fails_at_load_and_names_the_cause() {
    let cases = [
        (sited(0.0, 0.0, "2090-01-01", ""), "2060-12-31"),
        (sited(0.0, 0.0, "soon", ""), "/Site.perilune:clock:epoch"),
        (sited(0.0, 0.0, "2027-01-01", "double perilune:clock:rate = 2e5"), "perilune:clock:rate"),
        (sited(0.0, 0.0, "2027-01-01", "").replace("sphere", "none"), "there is no ground"),
        (crate::unsited("def Xform \"Mast\" {\nbool perilune:probe = 1\n}"), "/Mast: a probe needs a site"),
    ];
    for (usda, cause) in cases {
        let error = mission(&usda, &MissionOptions::default()).and_then(Simulation::new).err().expect(cause);
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_fatal_misspelling_keeps_its_hint() {
    for (body, hint) in [
        ("double perilune:panel:aera = 1\ndouble perilune:panel:efficiency = 0.3", "`perilune:panel:area`?"),
        ("asset perilune:scipt = @drive.rhai@", "`perilune:script`?"),
        ("asset perliune:script = @drive.rhai@", "`perilune:script`?"),
    ] {
        let ran = simulation(&sited(0.0, 0.0, "2027-01-01", body))
            .and_then(|mut simulation| simulation.run(|_| Ok::<_, SimError>(())));
        let error = ran.expect_err(body).to_string();
        assert!(error.ends_with(hint), "{error}");
    }
}
