//! Why Perilune solves joints itself: the same mechanisms on Avian's own joints and on ours, both at
//! 60 Hz with 6 substeps. When an Avian passes what ours pass, these fail, and the solver can go.
//! `--nocapture` prints the figures that `docs/physics.md` quotes.

use std::time::Duration;

use avian3d::prelude::*;
use bevy::prelude::*;
use glam::{DQuat, DVec3};
use perilune_sim::{Simulation, TICK_S, physics::Drive};

use super::{assert_near, floating, prim};
use crate::{TestResult, at, simulation};

const GRAVITY_MPS2: f64 = 1.62;
const HUBS: [(f64, f64); 4] = [(-0.7, -0.8), (0.7, -0.8), (-0.7, 0.8), (0.7, 0.8)];
const WHEEL_M: f64 = 0.3;
const TORQUE_NM: f64 = 20.0;
const DYNAMIC: &[&str] = &["RigidBody", "Collision", "Mass"];

/// Avian as it comes, with a floor whose top is at 0.
struct Stock(App);

impl Stock {
    fn new(gravity: DVec3) -> Self {
        let mut app = App::new();
        let physics = PhysicsPlugins::new(Update).build().disable::<PhysicsInterpolationPlugin>();
        app.add_plugins((TaskPoolPlugin::default(), physics))
            .init_resource::<Time>()
            .insert_resource(Gravity(gravity))
            .insert_resource(SubstepCount(6))
            .insert_resource(ColliderTreeOptimization { use_async_tasks: false, ..default() })
            .insert_resource(DefaultFriction(Friction::new(0.8)));
        app.finish();
        app.world_mut().spawn((
            RigidBody::Static,
            Collider::cuboid(100.0, 100.0, 100.0),
            Transform::from_xyz(0.0, -50.0, 0.0),
        ));
        Self(app)
    }

    fn body(&mut self, collider: Collider, mass_kg: f64, position: DVec3) -> Entity {
        let density = ColliderDensity(mass_kg as f32 / collider.mass(1.0));
        let place = Transform::from_translation(position.as_vec3());
        self.0.world_mut().spawn((RigidBody::Dynamic, SleepingDisabled, collider, density, place)).id()
    }

    /// Where a body is after so long, unless it has been thrown off faster than 100 m/s by then.
    fn wait(&mut self, seconds: f64, body: Entity) -> Option<DVec3> {
        let world = self.0.world_mut();
        for _ in 0..(seconds / TICK_S).round() as usize {
            world.resource_mut::<Time>().advance_by(Duration::from_secs_f64(TICK_S));
            world.run_schedule(Update);
            world.clear_trackers();
            world.get::<LinearVelocity>(body).filter(|velocity| velocity.length() < 100.0)?;
        }
        Some(world.get::<Position>(body)?.0)
    }

    /// A hull of 60 kg on four wheels of 5 kg, whose motors aim for a speed.
    fn rover(gravity: DVec3, model: MotorModel, speed_mps: f64) -> (Self, Entity) {
        let mut stock = Self::new(gravity);
        let hull = stock.body(Collider::cuboid(0.4, 0.4, 0.4), 60.0, DVec3::Y * WHEEL_M);
        for (x, z) in HUBS {
            let across = DQuat::from_rotation_arc(DVec3::Y, DVec3::X);
            let tyre = Collider::compound(vec![(DVec3::ZERO, across, Collider::cylinder(WHEEL_M, 0.2))]);
            let wheel = stock.body(tyre, 5.0, DVec3::new(x, WHEEL_M, z));
            let motor = AngularMotor::new(model)
                .with_target_velocity(-speed_mps / WHEEL_M)
                .with_max_torque(TORQUE_NM);
            let axle = RevoluteJoint::new(hull, wheel)
                .with_local_anchor1(DVec3::new(x, 0.0, z))
                .with_hinge_axis(DVec3::X);
            stock.0.world_mut().spawn(axle.with_motor(motor));
        }
        (stock, hull)
    }
}

/// The same rover on our joints, with drives as stiff as a float allows.
fn our_rover(gravity: DVec3, speed_mps: f64) -> TestResult<Simulation> {
    let mut parts =
        prim("Cube", "Floor", &["Collision"], &format!("double size = 100\n{}", at(0.0, -50.0, 0.0)));
    parts += &super::crate_at("Hull", [0.0, WHEEL_M, 0.0], "float physics:mass = 60");
    for (index, (x, z)) in HUBS.into_iter().enumerate() {
        let tyre = format!(
            "uniform token axis = \"X\"\ndouble radius = {WHEEL_M}\ndouble height = 0.2\nfloat physics:mass = 5"
        );
        parts +=
            &prim("Cylinder", &format!("Wheel{index}"), DYNAMIC, &format!("{tyre}\n{}", at(x, WHEEL_M, z)));
        let axle = format!(
            "rel physics:body0 = </W/Hull>\nrel physics:body1 = </W/Wheel{index}>\npoint3f physics:localPos0 = ({x}, 0, {z})
            float drive:angular:physics:damping = 1e15\nfloat drive:angular:physics:maxForce = {TORQUE_NM}"
        );
        parts += &prim("PhysicsRevoluteJoint", &format!("Axle{index}"), &["Drive:angular"], &axle);
    }
    let DVec3 { x, y, z } = gravity;
    let direction =
        format!("vector3f physics:gravityDirection = ({x}, {y}, {z})\nfloat physics:gravityMagnitude");
    let mut simulation =
        simulation(&floating(GRAVITY_MPS2, &parts).replace("float physics:gravityMagnitude", &direction))?;
    simulation.send(Drive { path: "/W/Hull".into(), speed_mps, turn_dps: 0.0 })?;
    Ok(simulation)
}

#[test]
fn a_heavy_body_on_light_links_sags_on_avians_joints() -> TestResult {
    // 180 kg hangs from three links of 0.5 kg, each 1 m below the last.
    let links = [(0.05, 0.5), (0.05, 0.5), (0.05, 0.5), (0.3, 180.0)];
    let mut stock = Stock::new(DVec3::NEG_Y * GRAVITY_MPS2);
    let mut above = stock.0.world_mut().spawn((RigidBody::Static, Transform::from_xyz(0.0, 9.0, 0.0))).id();
    let mut parts = prim("Xform", "Link0", &[], &at(0.0, 9.0, 0.0));
    for (index, (radius_m, mass_kg)) in (1..).zip(links) {
        let y_m = 9.0 - f64::from(index);
        let link = stock.body(Collider::sphere(radius_m), mass_kg, DVec3::Y * y_m);
        stock.0.world_mut().spawn(RevoluteJoint::new(above, link).with_local_anchor1(DVec3::NEG_Y));
        above = link;
        let ball =
            format!("double radius = {radius_m}\nfloat physics:mass = {mass_kg}\n{}", at(0.0, y_m, 0.0));
        let ends =
            format!("rel physics:body0 = </W/Link{}>\nrel physics:body1 = </W/Link{index}>", index - 1);
        parts += &prim("Sphere", &format!("Link{index}"), DYNAMIC, &ball);
        parts += &prim(
            "PhysicsRevoluteJoint",
            &format!("Pin{index}"),
            &[],
            &format!("{ends}\npoint3f physics:localPos0 = (0, -1, 0)"),
        );
    }
    let mut ours = simulation(&floating(GRAVITY_MPS2, &parts))?;
    ours.wait(5.0);
    let ours_m = 5.0 - ours.pose("/W/Link4")?.pose.translation.y;
    let theirs_m = 5.0 - stock.wait(5.0, above).ok_or("it blew up")?.y;
    println!("sag: {:.3} mm on Avian's joints, {:.6} mm on ours", theirs_m * 1e3, ours_m * 1e3);
    assert_near(ours_m, 0.0, 1e-6);
    assert!(theirs_m > 1e-3, "Avian's joints no longer sag: {theirs_m} m");
    Ok(())
}

/// A motor of Avian's that this rover survives, and one that is five times as firm.
const GENTLE: MotorModel = MotorModel::AccelerationBased { stiffness: 0.0, damping: 0.1 };
const FIRM: MotorModel = MotorModel::AccelerationBased { stiffness: 0.0, damping: 0.5 };

#[test]
fn a_braked_rover_creeps_on_avians_motors() -> TestResult {
    let gravity = DQuat::from_rotation_x(15f64.to_radians()) * DVec3::NEG_Y * GRAVITY_MPS2;
    let mut ours = our_rover(gravity, 0.0)?;
    ours.wait(1.0);
    let start = ours.pose("/W/Hull")?.pose.translation;
    ours.wait(10.0);
    assert_near(ours.pose("/W/Hull")?.pose.translation.distance(start), 0.0, 1e-6);
    for model in [GENTLE, FIRM, MotorModel::SpringDamper { frequency: 50.0, damping_ratio: 1.0 }] {
        let (mut stock, hull) = Stock::rover(gravity, model, 0.0);
        let start = stock.wait(1.0, hull).ok_or("it blew up")?;
        let crept_m = stock.wait(10.0, hull).ok_or("it blew up")?.distance(start);
        println!("creep in 10 s on 15 degrees with {model:?}: {:.0} mm", crept_m * 1e3);
        assert!(crept_m > 0.1, "Avian's motors no longer creep: {crept_m} m with {model:?}");
    }
    Ok(())
}

#[test]
fn a_firm_motor_blows_a_rover_up_on_avians_joints() -> TestResult {
    let gravity = DVec3::NEG_Y * GRAVITY_MPS2;
    let mut ours = our_rover(gravity, 0.5)?;
    ours.wait(10.0);
    assert_near(ours.pose("/W/Hull")?.velocity.distance(DVec3::NEG_Z * 0.5), 0.0, 1e-3);
    let [gentle, firm] = [GENTLE, FIRM].map(|model| {
        let (mut stock, hull) = Stock::rover(gravity, model, 0.5);
        stock.wait(1.0, hull)
    });
    assert!(gentle.is_some() && firm.is_none(), "after 1 s Avian's rovers are at {gentle:?} and {firm:?}");
    Ok(())
}
