//! The simulation beside bare Avian, on the same bodies: a four-wheel rover, and up to 1,000 boxes.
//!
//! Bare Avian has one flat slab for its ground, its own joints, and no scene, sky or poses to keep.
//! The two take turns, and each figure is the lower quartile of many short spells.

use std::{
    error::Error,
    time::{Duration, Instant},
};

use avian3d::prelude::*;
use bevy::{
    ecs::schedule::{Schedules, SingleThreadedExecutor},
    prelude::*,
};
use glam::{DQuat, DVec3};
use perilune_scene::Asset;
use perilune_sim::{Mission, MissionOptions, Simulation, TICK_S};

const BODY: &str =
    r#"(prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI", "PhysicsMassAPI"])"#;
const HUBS: [(f64, f64); 4] = [(-0.7, -0.8), (0.7, -0.8), (-0.7, 0.8), (0.7, 0.8)];
const SPIN_DPS: f64 = -90.0;
const SPELLS: usize = 60;
/// The boxes slide at this speed, under a pull that matches their friction, so that they never rest.
const SLIDING_MPS: f64 = 0.5;
const GRAVITY_MPS2: f64 = 1.62;
const FRICTION: f64 = 0.8;

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> Outcome<()> {
    println!("{:<22}{:>14}{:>12}{:>14}{:>12}", "", "µs a tick", "x real time", "Avian's µs", "speed ratio");
    report("four-wheel rover", 30, simulation(&rover_usda(), "")?, Some(bare_rover()))?;
    let asset = r#"def Xform "Rover" (references = @perilune://scenes/assets/rover.usda@) {
        bool perilune:onGround = 1
    }"#;
    let mut rough = simulation(asset, "int perilune:terrain:detailSeed = 3")?;
    rough.send(perilune_sim::physics::Drive { path: "/Site/Rover".into(), speed_mps: 0.5, turn_dps: 3.0 })?;
    report("rocker-bogie, on rocks", 30, rough, None)?;
    for count in [10, 100, 1000] {
        report(
            &format!("{count} boxes"),
            (300 / count).max(1),
            simulation(&boxes_usda(count), "")?,
            Some(bare_boxes(count)),
        )?;
    }
    Ok(())
}

fn report(name: &str, ticks: usize, mut simulation: Simulation, mut bare: Option<App>) -> Outcome<()> {
    let time = |step: &mut dyn FnMut()| {
        let start = Instant::now();
        (0..ticks).for_each(|_| step());
        start.elapsed().as_secs_f64() / ticks as f64
    };
    let (mut ours_s, mut theirs_s) = (Vec::new(), Vec::new());
    for _ in 0..SPELLS {
        ours_s.push(time(&mut || simulation.step()));
        theirs_s.extend(bare.as_mut().map(|app| time(&mut || step_bare(app))));
    }
    if let Some(fault) = simulation.faults().first() {
        return Err(fault.to_string().into());
    }
    let quartile = |spells: &mut Vec<f64>| {
        spells.sort_by(f64::total_cmp);
        spells.get(SPELLS / 4).copied()
    };
    let ours_s = quartile(&mut ours_s).unwrap_or(f64::NAN);
    let peer = quartile(&mut theirs_s)
        .map(|theirs_s| format!("{:>14.0}{:>12.2}", theirs_s * 1e6, theirs_s / ours_s));
    println!("{name:<22}{:>14.0}{:>12.1}{}", ours_s * 1e6, TICK_S / ours_s, peer.unwrap_or_default());
    Ok(())
}

fn simulation(body: &str, terrain: &str) -> Outcome<Simulation> {
    let site = format!(
        "double perilune:site:latitude = -45\ndouble perilune:site:longitude = 100\ntoken perilune:terrain:base = \"sphere\"\n{terrain}"
    );
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("scene.usda");
    std::fs::write(
        &path,
        format!("#usda 1.0\n(\nmetersPerUnit = 1\n)\ndef Xform \"Site\" {{\n{site}\n{body}\n}}\n"),
    )?;
    Ok(Simulation::new(Mission::load(&Asset::File(path), &MissionOptions::default())?)?)
}

fn at(DVec3 { x, y, z }: DVec3) -> String {
    format!(
        "double3 xformOp:translate = ({x}, {y}, {z})\nuniform token[] xformOpOrder = [\"xformOp:translate\"]"
    )
}

fn rover_usda() -> String {
    let wheels = HUBS.iter().enumerate().map(|(index, (x, z))| {
        format!(
            r#"def Cylinder "Wheel{index}" {BODY} {{
                uniform token axis = "X"
                double radius = 0.3
                double height = 0.2
                float physics:mass = 5
                {}
            }}
            def PhysicsRevoluteJoint "Axle{index}" (prepend apiSchemas = ["PhysicsDriveAPI:angular"]) {{
                rel physics:body0 = </Site/Hull>
                rel physics:body1 = </Site/Wheel{index}>
                point3f physics:localPos0 = ({x}, 0, {z})
                float drive:angular:physics:targetVelocity = {SPIN_DPS}
                float drive:angular:physics:damping = 100
                float drive:angular:physics:maxForce = 20
            }}
            "#,
            at(DVec3::new(*x, 0.3, *z))
        )
    });
    let hull = format!(
        "def Cube \"Hull\" {BODY} {{\ndouble size = 0.4\nfloat physics:mass = 60\n{}\n}}\n",
        at(DVec3::Y * 0.3)
    );
    wheels.chain([hull]).collect()
}

fn box_position(index: usize) -> DVec3 {
    DVec3::new((index % 32) as f64 * 1.3, 0.1, (index / 32) as f64 * 1.3)
}

fn boxes_usda(count: usize) -> String {
    let boxes = (0..count).map(|index| {
        let sliding = format!("vector3f physics:velocity = ({SLIDING_MPS}, 0, 0)");
        format!(
            "def Cube \"Box{index}\" {BODY} {{\ndouble size = 0.2\n{sliding}\n{}\n}}\n",
            at(box_position(index))
        )
    });
    let gravity = format!(
        "def PhysicsScene \"Scene\" {{\nvector3f physics:gravityDirection = ({FRICTION}, -1, 0)\nfloat physics:gravityMagnitude = {}\n}}",
        GRAVITY_MPS2 * FRICTION.hypot(1.0)
    );
    boxes.chain([gravity]).collect()
}

/// Avian at its fastest: one thread, and only its own schedule.
fn bare(gravity: DVec3) -> App {
    let mut app = App::new();
    app.add_plugins((
        TaskPoolPlugin::default(),
        PhysicsPlugins::new(Update).build().disable::<PhysicsInterpolationPlugin>(),
    ))
    .init_resource::<Time>()
    .insert_resource(Gravity(gravity))
    .insert_resource(DefaultFriction(Friction::new(FRICTION)))
    .insert_resource(ColliderTreeOptimization { use_async_tasks: false, ..default() });
    app.finish();
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    app.world_mut().spawn((
        RigidBody::Static,
        Collider::cuboid(500.0, 1.0, 500.0),
        Transform::from_xyz(0.0, -0.5, 0.0),
    ));
    app
}

fn step_bare(app: &mut App) {
    app.world_mut().resource_mut::<Time>().advance_by(Duration::from_secs_f64(TICK_S));
    app.world_mut().run_schedule(Update);
    app.world_mut().clear_trackers();
}

fn dynamic(collider: Collider, position: DVec3) -> impl Bundle {
    (RigidBody::Dynamic, SleepingDisabled, collider, Transform::from_translation(position.as_vec3()))
}

fn bare_rover() -> App {
    let mut app = bare(DVec3::NEG_Y * GRAVITY_MPS2);
    let world = app.world_mut();
    let hull = world.spawn((dynamic(Collider::cuboid(0.4, 0.4, 0.4), DVec3::Y * 0.3), Mass(60.0))).id();
    for (x, z) in HUBS {
        let tyre = Collider::compound(vec![(
            DVec3::ZERO,
            DQuat::from_rotation_arc(DVec3::Y, DVec3::X),
            Collider::cylinder(0.3, 0.2),
        )]);
        let wheel = world.spawn((dynamic(tyre, DVec3::new(x, 0.3, z)), Mass(5.0))).id();
        // Any stronger, and Avian's motor blows this rover up.
        let model = MotorModel::AccelerationBased { stiffness: 0.0, damping: 0.1 };
        let motor =
            AngularMotor::new(model).with_target_velocity(SPIN_DPS.to_radians()).with_max_torque(20.0);
        let axle = RevoluteJoint::new(hull, wheel)
            .with_local_anchor1(DVec3::new(x, 0.0, z))
            .with_hinge_axis(DVec3::X);
        world.spawn(axle.with_motor(motor));
    }
    app
}

fn bare_boxes(count: usize) -> App {
    let mut app = bare(DVec3::new(FRICTION, -1.0, 0.0) * GRAVITY_MPS2);
    for index in 0..count {
        app.world_mut().spawn((
            dynamic(Collider::cuboid(0.2, 0.2, 0.2), box_position(index)),
            LinearVelocity(DVec3::X * SLIDING_MPS),
        ));
    }
    app
}
