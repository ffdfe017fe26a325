use bevy::prelude::*;
use big_space::prelude::*;
use glam::DVec3;
use perilune_frames::{BodyId, Pose};
use perilune_sim::*;

use crate::{TestResult, at, poses::turntable, simulation, sited, unsited};

fn prim(simulation: &Simulation, path: &str) -> TestResult<Entity> {
    Ok(simulation.world().resource::<PrimIndex>().find(path)?)
}

fn drawn_at(simulation: &Simulation, entity: Entity) -> TestResult<Vec3> {
    Ok(simulation.world().get::<GlobalTransform>(entity).ok_or("not drawn")?.translation())
}

fn put_camera(simulation: &mut Simulation, placed: FramePose) -> Entity {
    let world = simulation.world_mut();
    let existing = world.query_filtered::<Entity, With<ActiveCamera>>().single(world);
    let camera = existing.unwrap_or_else(|_| world.spawn(ActiveCamera).id());
    world.entity_mut(camera).insert(placed);
    simulation.present();
    camera
}

#[test]
fn a_quarter_metre_survives_far_from_the_origin() -> TestResult {
    for far_m in [8e6, 1e9] {
        let child = format!("def Xform \"Child\" {{\n{}\n}}", at(0.25, 0.0, 0.0));
        let mut simulation = simulation(&unsited(&format!(
            "def Xform \"Far\" {{\n{}\n{child}\n}}",
            at(far_m + 0.25, 0.0, 0.0)
        )))?;
        let frame = simulation.world().resource::<Frames>().site;
        put_camera(&mut simulation, FramePose { frame, pose: Pose::from_translation(DVec3::X * far_m) });

        let (far, child) = (prim(&simulation, "/Far")?, prim(&simulation, "/Far/Child")?);
        let world = simulation.world();
        assert_eq!(world.get::<CellCoord>(far).map(|cell| cell.x as f64), Some(far_m / 100.0));
        assert_eq!(world.get::<Transform>(far).map(|local| local.translation.x), Some(0.25));
        assert!(world.get::<CellCoord>(child).is_none());
        assert_eq!((drawn_at(&simulation, far)?.x, drawn_at(&simulation, child)?.x), (0.25, 0.5));
    }
    Ok(())
}

#[test]
fn the_origin_migrates_with_the_camera_and_the_view_does_not_jump() -> TestResult {
    let mut simulation = simulation(&sited(
        -30.0,
        70.0,
        "2027-03-01",
        &format!("def Xform \"Rock\" {{\n{}\n}}", at(3.0, 0.0, -4.0)),
    ))?;
    let frames = simulation.world().resource::<Frames>().clone();
    let eye = FramePose { frame: frames.site, pose: Pose::IDENTITY };
    // An inertial camera sees the ground through the body's f32 attitude.
    for (frame, tolerance_m) in
        [(frames.site, 1e-5), (frames.fixed(BodyId::MOON)?, 1e-4), (frames.inertial(BodyId::MOON)?, 0.5)]
    {
        let camera = put_camera(&mut simulation, FramePose { frame, pose: frames.express(eye, frame)? });
        let rock = prim(&simulation, "/Site/Rock")?;
        let view = simulation.world().get::<GlobalTransform>(camera).ok_or("no camera")?.affine().inverse();
        assert!(
            view.transform_point3(drawn_at(&simulation, rock)?)
                .abs_diff_eq(Vec3::new(3.0, 0.0, -4.0), tolerance_m)
        );

        let world = simulation.world_mut();
        let (anchor, parent) =
            world.query_filtered::<(Entity, &ChildOf), With<FloatingOrigin>>().single(world)?;
        assert_ne!(anchor, camera);
        assert_eq!(Some(parent.parent()), world.resource::<FrameGrids>().get(frame));
    }
    Ok(())
}

#[test]
fn what_is_drawn_lies_between_the_last_two_ticks() -> TestResult {
    let mut simulation = simulation(&unsited(&turntable()))?;
    simulation.wait(1.0);
    simulation.world_mut().resource_mut::<SimulationPresentationTime>().share = 0.5;
    simulation.present();
    let drawn = drawn_at(&simulation, prim(&simulation, "/Table/Tip")?)?
        - drawn_at(&simulation, prim(&simulation, "/Table")?)?;
    assert!(((-drawn.z).atan2(drawn.x).to_degrees() - 45.0 * 59.5 / 60.0).abs() < 1e-3, "{drawn}");
    Ok(())
}

#[test]
fn from_the_surface_the_earth_hangs_and_librates_while_it_spins() -> TestResult {
    let mut simulation = simulation(&sited(0.0, 0.0, "2027-03-01", ""))?;
    simulation.send(SetClockRate { rate: 86_400.0 })?;
    let earth = |simulation: &Simulation| -> TestResult<Pose> {
        let frames = simulation.world().resource::<Frames>();
        Ok(frames.tree.convert_pose(Pose::IDENTITY, frames.fixed(BodyId::EARTH)?, frames.site)?)
    };
    let mut furthest_deg = 0.0_f64;
    for _ in 0..4 * 28 {
        let before = earth(&simulation)?;
        simulation.wait(0.25);
        let after = earth(&simulation)?;
        // Six hours of the Earth's spin, less the Moon's own 3.3 degrees about a nearby axis.
        assert!((before.rotation.angle_between(after.rotation).to_degrees() - 87.2).abs() < 0.5);
        furthest_deg = furthest_deg.max(after.translation.angle_between(DVec3::Y).to_degrees());
    }
    assert!((5.0..11.0).contains(&furthest_deg), "{furthest_deg}");
    Ok(())
}
