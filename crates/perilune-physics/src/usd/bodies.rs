//! Rigid bodies and their colliders.

use std::collections::BTreeMap;

use glam::DVec3;
use perilune_frames::{Code, Diagnostic, Motion};
use perilune_scene::{Content, PrimId};

use super::{
    filters::Rules,
    inertia,
    mass::{self, ShapeMass},
    materials::Material,
    notes::Notes,
    shapes,
    stage::{Node, Stage},
    vehicles::{self, VehicleWheel},
};
use crate::parts::{BodySpec, ColliderSpec, to_parry};

pub fn read(stage: &Stage, notes: &mut Notes) -> Result<(Vec<BodySpec>, Vec<ColliderSpec>), Diagnostic> {
    let rules = Rules::read(stage)?;
    let (mut colliders, mut masses) = (Vec::new(), BTreeMap::<PrimId, Vec<ShapeMass>>::new());
    for node in stage.fresh() {
        if let Some((collider, mass)) = read_collider(stage, node, &rules, notes)? {
            colliders.push(collider);
            if let Some((body, mass)) = stage.body(node.prim.id).zip(mass) {
                masses.entry(body).or_default().push(mass);
            }
        }
    }
    let mut bodies = Vec::new();
    for node in
        stage.fresh().filter(|it| it.prim.has_api("PhysicsRigidBodyAPI") || stage.is_dynamic(it.prim.id))
    {
        let (id, prim) = (node.prim.id, stage.attributes(node.prim.id));
        let _ = (prim.flag("physics:rigidBodyEnabled")?, prim.flag("physics:kinematicEnabled")?);
        prim.accept("physics:startsAsleep", false);
        prim.accept("physxRigidBody:enableGyroscopicForces", true);
        if stage.is_dynamic(id) {
            bodies.push(read_body(stage, node, &masses.remove(&id).unwrap_or_default(), notes)?);
        } else {
            // No force moves it. But the mass of a disabled body within a dynamic one would be missed.
            let is_carried = stage.body(id).is_some_and(|body| stage.is_dynamic(body));
            let is_zero = |name: &str| matches!(node.prim.vector(name), Ok(Some(DVec3::ZERO)));
            prim.pass_over(|name| is_zero(name) || (!is_carried && mass::ATTRIBUTES.contains(&name)));
        }
    }
    Ok((bodies, colliders))
}

/// A prim's collider if it has an enabled one, with its mass if it is on a dynamic body.
fn read_collider(
    stage: &Stage,
    node: &Node,
    rules: &Rules,
    notes: &mut Notes,
) -> Result<Option<(ColliderSpec, Option<ShapeMass>)>, Diagnostic> {
    let id = node.prim.id;
    if let Some(wheel) = stage.body(id).filter(|body| stage.wheel_mounts(*body).is_some()) {
        // A vehicle's wheel collides as the cylinder that its schema gives, whatever is in it.
        stage
            .attributes(id)
            .pass_over(|name| matches!(name, "physics:collisionEnabled" | "physics:approximation"));
        let Some(wheel) = (wheel == id).then(|| VehicleWheel::read(stage, id)).transpose()?.flatten() else {
            return Ok(None);
        };
        let (prim, (offset, shape), filter) = (node.entity, wheel.collider(), rules.filter(stage, id));
        let Material { path: material, friction, restitution, .. } = Material::bound_to(stage, id, notes)?;
        let body = Some(prim);
        return Ok(Some((
            ColliderSpec { prim, body, owner: prim, offset, shape, friction, restitution, filter, material },
            None,
        )));
    }
    let Some(marked) = collision_prim(stage, id) else { return Ok(None) };
    let (settings, body) = (stage.attributes(marked), stage.owner(id).map(|owner| stage.node(owner)));
    let dynamic = body.is_some_and(|body| stage.is_dynamic(body.prim.id));
    if settings.flag("physics:collisionEnabled")? == Some(false) {
        let is_body = stage.is_dynamic(marked);
        settings.pass_over(|name| !is_body || name == "physics:approximation");
        return Ok(None);
    }
    let mut warn = |code, problem| notes.add(node.prim, code, problem);
    let geometry = match &node.prim.content {
        Content::Geometry(geometry) => geometry,
        Content::Instancer(_) => {
            warn(Code::Unsupported, "a PointInstancer has no colliders; use instanceable references");
            return Ok(None);
        }
        _ if marked == id && stage.scene.children(id).is_empty() => {
            warn(Code::Ignored, "PhysicsCollisionAPI is on a prim with no shape, and is ignored");
            return Ok(None);
        }
        _ => return Ok(None),
    };
    let is_animated = is_animated_within(stage, id, body);
    if dynamic && is_animated {
        warn(
            Code::Ignored,
            "a dynamic body's collider stays where it starts on the body, though it is animated",
        );
    }
    let owner = body.filter(|_| dynamic || !is_animated).unwrap_or(node);
    if !stage.lineage(id).any(|above| above == owner.prim.id) {
        warn(
            Code::Doubtful,
            "the collider moves with its body, but is drawn where it starts; remove !resetXformStack!",
        );
    }
    let Some((turn, shape)) =
        shapes::build(stage, &geometry.shape, node.pose.stretch, marked, dynamic, notes)?
    else {
        notes.add(
            node.prim,
            Code::Ignored,
            "the collider has no extent, and is ignored; check its size and scale",
        );
        return Ok(None);
    };
    let offset = node.pose.now.pose.relative_to(owner.pose.now.pose) * turn;
    let Material { path, friction, restitution, density_kg_m3 } = Material::bound_to(stage, id, notes)?;
    let mass = if dynamic {
        let density_kg_m3 = mass::density_kg_m3(stage, [marked, owner.prim.id], density_kg_m3)?;
        Some((marked, inertia::of_shape(&shape, density_kg_m3).transform_by(&to_parry(offset))))
    } else {
        // On a collider with no body at all, a mass more likely means that the body was forgotten.
        settings.pass_over(|name| body.is_some() && mass::ATTRIBUTES.contains(&name));
        None
    };
    let collider = ColliderSpec {
        prim: node.entity,
        body: stage.body(id).map(|body| stage.node(body).entity),
        owner: owner.entity,
        offset,
        shape,
        friction,
        restitution,
        filter: rules.filter(stage, id),
        material: path,
    };
    Ok(Some((collider, mass)))
}

/// The prim whose `PhysicsCollisionAPI` covers this one. On a group, as on an imported model, the
/// schema covers every shape inside.
fn collision_prim(stage: &Stage, id: PrimId) -> Option<PrimId> {
    let marked = |id: &PrimId| stage.scene.prim(*id).has_api("PhysicsCollisionAPI");
    let covers = |above: &PrimId| {
        let is_group = matches!(stage.scene.prim(*above).content, Content::None);
        *above == id || (is_group && stage.owner(*above) == stage.owner(id))
    };
    stage.lineage(id).find(marked).filter(covers)
}

/// Whether animation moves a prim relative to the body that it is in.
fn is_animated_within(stage: &Stage, id: PrimId, body: Option<&Node>) -> bool {
    let mut below = stage.lineage(id).take_while(|id| body.is_none_or(|body| body.prim.id != *id));
    below.any(|id| stage.node(id).animated)
}

fn read_body(
    stage: &Stage,
    node: &Node,
    shapes: &[ShapeMass],
    notes: &mut Notes,
) -> Result<BodySpec, Diagnostic> {
    let (scene, prim, pose) = (stage.scene, stage.attributes(node.prim.id), node.pose.now.pose);
    if node.animated {
        let problem =
            "a dynamic body's animation only sets where it starts; set physics:kinematicEnabled to play it";
        notes.add(node.prim, Code::Ignored, problem);
    }
    let mass = match VehicleWheel::read(stage, node.prim.id)? {
        Some(wheel) => wheel.mass()?,
        None => mass::read(stage, node.prim.id, shapes, notes)?,
    };
    let heading = node.prim.has_api("PhysxVehicleAPI").then(|| vehicles::longitudinal(stage)).transpose()?;
    // Under a mirror a direction is reflected, and a spin is reflected and then reversed.
    let (reflect, handedness) =
        if node.is_mirrored() { (DVec3::new(-1.0, 1.0, 1.0), -1.0) } else { (DVec3::ONE, 1.0) };
    let own = |name| prim.vector(name).map(|vector| vector.map(|vector| vector * reflect));
    // Both velocities are in the body's own axes, and the linear one is its centre of mass's.
    let velocity = pose.rotation * scene.convert_point(own("physics:velocity")?.unwrap_or_default());
    let spin_dps = own("physics:angularVelocity")?.map_or(DVec3::ZERO, |spin| spin * handedness);
    let angular_velocity = (pose.rotation * scene.convert_direction(spin_dps)).map(f64::to_radians);
    let damping = |name| prim.amount(name).map(Option::unwrap_or_default);
    Ok(BodySpec {
        prim: node.entity,
        path: node.prim.path.clone(),
        motion: Motion {
            pose,
            velocity: velocity - angular_velocity.cross(pose.rotation * mass.centre_m),
            angular_velocity,
        },
        mass,
        damping: [damping("physxRigidBody:linearDamping")?, damping("physxRigidBody:angularDamping")?],
        weightless: prim.flag("physxRigidBody:disableGravity")? == Some(true),
        recorded: prim.flag("perilune:physics:record")?,
        forward: own("perilune:drive:forward")?.map(|forward| scene.convert_direction(forward)).or(heading),
    })
}
