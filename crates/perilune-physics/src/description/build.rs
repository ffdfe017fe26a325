//! Describes a scene by the same reading, and the same search for wheels, that a run makes.

use std::sync::Arc;

use avian3d::parry::shape::ShapeType;
use bevy::{ecs::entity::EntityHashMap, prelude::Entity};
use glam::DVec3;
use perilune_core::{PrimSpawn, SitePose, Warnings};
use perilune_frames::{Diagnostic, Pose};
use perilune_scene::{Prim, Scene};

use super::types::{
    Axis, Body, Collider, Description, Joint, JointDrive, JointEnd, RejectedJoint, Vehicle, Wheel,
};
use crate::{
    engine::{Engine, flaw_in_parts},
    joint::{Coordinate, Freedom},
    parts::{BodySpec, ColliderSpec, JointSpec, JointState, Parts},
    usd::{AuthoredGravity, read_unspawned},
    wheels::Survey,
};

/// Says what physics reads from a scene: masses, colliders, joints, drives, wheels and forward.
///
/// It opens no terrain or kernel, so poses are as authored at the start of a run, before
/// `perilune:onGround` or a joint's state moves them. The error is the one that a run would give.
pub fn describe(scene: &Arc<Scene>) -> Result<Description, Diagnostic> {
    let is_physical =
        |prim: &Prim| prim.api_schemas.iter().chain([&prim.type_name]).any(|name| name.starts_with("Phys"));
    if !scene.prims.iter().any(is_physical) {
        return Ok(Description::default());
    }
    let spawns: Vec<_> = PrimSpawn::all(scene, 0.0, |path| path.into()).collect();
    let (parts, poses) = read_unspawned(scene, &spawns, false, &mut Warnings::default())?;
    let prims = Prims { scene, poses };
    let mut description = Description {
        bodies: parts.bodies.iter().map(body).collect(),
        colliders: parts.colliders.iter().map(|spec| prims.collider(spec)).collect(),
        joints: parts.joints.iter().map(|spec| prims.joint(spec)).collect(),
        vehicles: Vec::new(),
    };
    if !parts.joints.is_empty() {
        let vertical = AuthoredGravity::read(scene)?.direction.map_or(DVec3::Y, |down| -down);
        prims.add_assemblies(parts, vertical, &mut description);
    }
    Ok(description)
}

fn body(spec: &BodySpec) -> Body {
    Body {
        path: spec.path.to_string(),
        main_body: spec.path.to_string(),
        position_m: spec.motion.pose.translation.into(),
        rotation: spec.motion.pose.rotation.into(),
        mass_kg: spec.mass.mass_kg,
        centre_of_mass_m: spec.mass.centre_m.into(),
        inertia_kg_m2: spec.mass.inertia_kg_m2.to_cols_array_2d(),
    }
}

fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}

fn axis(freedom: &Freedom, state: Option<&JointState>, frame: Pose) -> Axis {
    let transmission = freedom.transmission.as_deref().copied().unwrap_or_default();
    let is_angular = freedom.coordinate.is_angular();
    let unit = if is_angular { 1f64.to_degrees() } else { 1.0 };
    let (direction, limit) = match freedom.coordinate {
        Coordinate::Slide(axis) | Coordinate::Turn(axis) => {
            (Some(frame.rotation * DVec3::AXES[axis]), freedom.limit)
        }
        Coordinate::Cone([toward_y, toward_z]) => (None, Some([f64::NEG_INFINITY, toward_y.max(toward_z)])),
        Coordinate::Distance => (None, freedom.limit),
    };
    let drive = freedom.motor.map(|motor| {
        let per_unit = if motor.per_mass { 1.0 } else { unit };
        JointDrive {
            is_acceleration: motor.per_mass,
            stiffness: motor.stiffness / per_unit,
            damping: motor.damping / per_unit,
            target_position: motor.position * unit,
            target_velocity: motor.velocity * unit,
            max_effort: finite(motor.most_effort),
        }
    });
    let [lower_limit, upper_limit] = [0, 1].map(|side| finite(limit?[side] * unit));
    Axis {
        name: freedom.name.into(),
        is_angular,
        direction: direction.map(Into::into),
        lower_limit,
        upper_limit,
        drive,
        start_position: state.and_then(|state| Some(state.position? * unit)),
        start_velocity: state.and_then(|state| Some(state.velocity? * unit)),
        max_speed: transmission.max_speed.map(|speed| speed * unit),
        armature: transmission.armature,
        friction_per_load: transmission.friction_per_load,
        static_friction: transmission.static_friction,
        dynamic_friction: transmission.dynamic_friction,
        viscous_friction: transmission.viscous_friction / unit,
    }
}

/// The prims behind the entities of [`read_unspawned`].
struct Prims<'a> {
    scene: &'a Scene,
    poses: Vec<SitePose>,
}

impl Prims<'_> {
    fn prim(&self, entity: Entity) -> &Prim {
        &self.scene.prims[entity.index_u32() as usize]
    }

    fn path(&self, entity: Entity) -> String {
        self.prim(entity).path.clone()
    }

    fn pose(&self, entity: Entity) -> Pose {
        self.poses[entity.index_u32() as usize].now.pose
    }

    fn collider(&self, spec: &ColliderSpec) -> Collider {
        let shape = match spec.shape.shape_type() {
            ShapeType::Cuboid => "box",
            ShapeType::Ball => "sphere",
            ShapeType::Capsule => "capsule",
            ShapeType::Cylinder => "cylinder",
            ShapeType::Cone => "cone",
            ShapeType::Compound => "hulls",
            ShapeType::TriMesh => "triangles",
            _ => "hull",
        };
        Collider {
            path: self.path(spec.prim),
            body: spec.body.map(|body| self.path(body)),
            shape: shape.into(),
            material: spec.material.clone(),
            static_friction: spec.friction.static_coefficient,
            dynamic_friction: spec.friction.dynamic_coefficient,
            restitution: spec.restitution.coefficient,
        }
    }

    fn joint(&self, spec: &JointSpec) -> Joint {
        let frames = spec.ends.map(|(body, frame)| body.map_or(frame, |body| self.pose(body) * frame));
        let end = |side: usize| JointEnd {
            body: spec.ends[side].0.map(|body| self.path(body)),
            position_m: frames[side].translation.into(),
            rotation: (frames[side].rotation * spec.axes.conjugate()).into(),
        };
        let shown = spec
            .freedoms
            .iter()
            .enumerate()
            .filter(|(_, freedom)| !freedom.is_locked() || freedom.coordinate == Coordinate::Distance);
        let state = |place| spec.states.iter().find(|state| state.freedom == place);
        Joint {
            path: self.path(spec.prim),
            type_name: self.prim(spec.prim).type_name.clone(),
            ends: [end(0), end(1)],
            axes: shown.map(|(place, freedom)| axis(freedom, state(place), frames[0])).collect(),
            break_force_n: finite(spec.strength[0]),
            break_torque_nm: finite(spec.strength[1]),
        }
    }

    /// Gives each body its main body, and adds the assemblies that could be taken for vehicles.
    fn add_assemblies(&self, mut parts: Parts, vertical: DVec3, description: &mut Description) {
        // Nothing is stepped, and the engine takes no state that a run would raise a fault for.
        parts.colliders.retain(|spec| spec.body.is_some());
        if flaw_in_parts(&parts, |prim| self.pose(prim)).is_some() {
            return;
        }
        let (mut engine, mut ids) = (Engine::new(|_| {}), EntityHashMap::default());
        engine.load(&parts, &mut ids, |prim| self.pose(prim));
        let masses_kg: Vec<_> =
            parts.bodies.iter().map(|body| (ids[&body.prim], body.mass.mass_kg)).collect();
        let places: EntityHashMap<usize> =
            masses_kg.iter().enumerate().map(|(place, (id, _))| (*id, place)).collect();
        let mut assemblies = engine.joints_mut().assemble(&masses_kg, &Default::default());
        assemblies.retain(|assembly| assembly.bodies.len() > 1);
        for assembly in assemblies {
            let root = &parts.bodies[places[&assembly.bodies[0]]];
            for id in &assembly.bodies {
                description.bodies[places[id]].main_body = root.path.to_string();
            }
            let members: Vec<_> =
                assembly.bodies.iter().map(|id| (parts.bodies[places[id]].prim, *id)).collect();
            let survey = Survey::new(&engine, &members, vertical, root.forward);
            if !(survey.axles.is_empty() && survey.rejected.is_empty()) {
                let mass_kg = assembly.bodies.iter().map(|id| masses_kg[places[id]].1).sum();
                description.vehicles.push(self.vehicle(root, mass_kg, &survey));
            }
        }
    }

    fn vehicle(&self, root: &BodySpec, mass_kg: f64, survey: &Survey) -> Vehicle {
        let layout = survey.layout.as_ref();
        let wheels = layout.into_iter().flat_map(|layout| &layout.wheels).map(|wheel| Wheel {
            body: self.path(wheel.body),
            axle: self.path(wheel.axle.joint),
            steering: wheel.steering.map(|pivot| self.path(pivot.joint)),
            radius_m: wheel.radius_m,
            hub_m: wheel.hub_m.into(),
        });
        let rejected = survey.rejected.iter();
        Vehicle {
            chassis: root.path.to_string(),
            mass_kg,
            problem: layout.is_none().then(|| survey.problem(|prim| self.path(prim))),
            forward: layout.map(|layout| layout.forward.into()),
            up: layout.map(|layout| layout.up.into()),
            wheels: wheels.collect(),
            rejected: rejected
                .map(|(joint, reason)| RejectedJoint { path: self.path(*joint), reason: reason.clone() })
                .collect(),
        }
    }
}
