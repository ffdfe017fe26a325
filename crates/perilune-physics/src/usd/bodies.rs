//! Rigid bodies, their colliders and their masses.

use std::collections::BTreeMap;

use avian3d::parry::{mass_properties::MassProperties, shape::SharedShape};
use glam::{DMat3, DQuat, DVec3};
use perilune_core::PrimRef;
use perilune_frames::{Code, Diagnostic, Motion};
use perilune_scene::{Content, PrimId};

use super::{
    filters::Rules,
    materials::Material,
    notes::Notes,
    shapes,
    stage::{Node, Stage, amount, density_unit, positive},
};
use crate::parts::{BodySpec, ColliderSpec, MassSpec, to_parry};

/// USD's default, that of water.
const DEFAULT_DENSITY_KG_M3: f64 = 1000.0;
/// A body with nothing to take its mass from is a ball of 1 kg and this radius.
const BARE_RADIUS_M: f64 = 0.1;

pub(super) fn is_dynamic(prim: &PrimRef) -> Result<bool, Diagnostic> {
    Ok(prim.has_api("PhysicsRigidBodyAPI")
        && prim.flag("physics:rigidBodyEnabled")? != Some(false)
        && prim.flag("physics:kinematicEnabled")? != Some(true))
}

pub(super) fn read(
    stage: &Stage,
    notes: &mut Notes,
) -> Result<(Vec<BodySpec>, Vec<ColliderSpec>), Diagnostic> {
    let rules = Rules::read(stage)?;
    let (mut colliders, mut masses) = (Vec::new(), BTreeMap::<PrimId, MassProperties>::new());
    for node in stage.fresh() {
        let id = node.prim.id;
        // The schema on a group of meshes, as on an imported model, covers them all.
        let Some(marked) = collision_prim(stage, id) else { continue };
        let geometry = match &node.prim.content {
            Content::Geometry(geometry) => geometry,
            Content::Instancer(_) => {
                notes.add(node.prim, "a PointInstancer has no colliders; use instanceable references");
                continue;
            }
            _ if marked.prim.id == id && stage.scene.children(id).is_empty() => {
                notes.add(node.prim, "PhysicsCollisionAPI is on a prim with no shape, and is ignored");
                continue;
            }
            _ => continue,
        };
        let body = stage.owner(id).map(|owner| stage.node(owner));
        let dynamic = body.map_or(Ok(false), |body| is_dynamic(body.prim))?;
        let owner = body.filter(|_| dynamic || !is_animated_within(stage, id, body)).unwrap_or(node);
        if dynamic && is_animated_within(stage, id, body) {
            notes.add(
                node.prim,
                "a dynamic body's collider stays where it starts on the body, though it is animated",
            );
        }
        let Some((turn, shape)) = shapes::build(
            &geometry.shape,
            node.pose.stretch,
            marked.prim,
            dynamic,
            stage.boxes_meshes,
            notes,
        )?
        else {
            notes.add(node.prim, "the collider has no extent, and is ignored; check its size and scale");
            continue;
        };
        let offset = node.pose.now.pose.relative_to(owner.pose.now.pose) * turn;
        let material = Material::bound_to(stage, id)?;
        if dynamic {
            let mass = collider_mass(stage, marked.prim, owner.prim, &shape, material.density_kg_m3)?;
            *masses.entry(owner.prim.id).or_default() += mass.transform_by(&to_parry(offset));
        }
        if marked.prim.flag("physics:collisionEnabled")? != Some(false) {
            let (Material { friction, restitution, path, .. }, filter) = (material, rules.filter(stage, id));
            colliders.push(ColliderSpec {
                prim: node.entity,
                body: body.map(|body| body.entity),
                owner: owner.entity,
                offset,
                shape,
                friction,
                restitution,
                filter,
                material: path,
            });
        }
    }
    let mut bodies = Vec::new();
    for node in stage.fresh() {
        if is_dynamic(node.prim)? {
            if node.animated {
                notes.add(node.prim, "a dynamic body's animation only sets where it starts; set physics:kinematicEnabled to play it");
            }
            bodies.push(read_body(stage, node, masses.remove(&node.prim.id))?);
        }
    }
    Ok((bodies, colliders))
}

fn collision_prim<'s, 'a>(stage: &'s Stage<'a>, id: PrimId) -> Option<&'s Node<'a>> {
    let marked = |id: &PrimId| stage.scene.prim(*id).has_api("PhysicsCollisionAPI");
    let covers = |above: &PrimId| {
        let is_group = matches!(stage.scene.prim(*above).content, Content::None);
        *above == id || (is_group && stage.owner(*above) == stage.owner(id))
    };
    stage.lineage(id).find(marked).filter(covers).map(|id| stage.node(id))
}

/// Whether animation moves a prim relative to the body that it is in.
fn is_animated_within(stage: &Stage, id: PrimId, body: Option<&Node>) -> bool {
    let mut below = stage.lineage(id).take_while(|id| body.is_none_or(|body| body.prim.id != *id));
    below.any(|id| stage.node(id).animated)
}

/// A collider's own mass comes first, then its density, its body's and its material's.
fn collider_mass(
    stage: &Stage,
    collider: &PrimRef,
    body: &PrimRef,
    shape: &SharedShape,
    material_kg_m3: Option<f64>,
) -> Result<MassProperties, Diagnostic> {
    let authored = positive(collider, "physics:density")?.or(positive(body, "physics:density")?);
    let density = authored.map(|density| density * density_unit(stage)).or(material_kg_m3);
    let mut properties = shape.mass_properties(density.unwrap_or(DEFAULT_DENSITY_KG_M3));
    if let Some(mass) = positive(collider, "physics:mass")?.filter(|_| collider.id != body.id) {
        properties.set_mass(mass * stage.scene.kilograms_per_unit, true);
    }
    Ok(properties)
}

fn read_body(
    stage: &Stage,
    node: &Node,
    from_colliders: Option<MassProperties>,
) -> Result<BodySpec, Diagnostic> {
    let (scene, prim, pose) = (stage.scene, node.prim, node.pose.now.pose);
    let mass = read_mass(stage, node, from_colliders.filter(|properties| properties.mass() > 0.0))?;
    // Both velocities are in the body's own axes, and the linear one is its centre of mass's.
    let velocity = pose.rotation * scene.convert_point(prim.vector("physics:velocity")?.unwrap_or_default());
    let spin_dps =
        pose.rotation * scene.convert_direction(prim.vector("physics:angularVelocity")?.unwrap_or_default());
    let angular_velocity = spin_dps.map(f64::to_radians);
    let damping = |name| Ok::<_, Diagnostic>(amount(prim, name)?.unwrap_or(0.0));
    Ok(BodySpec {
        prim: node.entity,
        path: prim.path.clone(),
        motion: Motion {
            pose,
            velocity: velocity - angular_velocity.cross(pose.rotation * mass.centre_m),
            angular_velocity,
        },
        mass,
        damping: [damping("physxRigidBody:linearDamping")?, damping("physxRigidBody:angularDamping")?],
        weightless: prim.flag("physxRigidBody:disableGravity")? == Some(true),
        recorded: prim.flag("perilune:physics:record")?,
        forward: prim.vector("perilune:drive:forward")?.map(|forward| scene.convert_direction(forward)),
    })
}

fn read_mass(
    stage: &Stage,
    node: &Node,
    from_colliders: Option<MassProperties>,
) -> Result<MassSpec, Diagnostic> {
    let (scene, prim) = (stage.scene, node.prim);
    let bare = MassProperties::new(DVec3::ZERO, 1.0, DVec3::splat(0.4 * BARE_RADIUS_M * BARE_RADIUS_M));
    let derived = from_colliders.unwrap_or(bare);
    let mass_kg =
        positive(prim, "physics:mass")?.map_or(derived.mass(), |mass| mass * scene.kilograms_per_unit);
    // The schema's fallback, which exporters write out, is minus infinity.
    let centre = prim.vector("physics:centerOfMass")?.filter(|centre| centre.is_finite());
    let centre_m = centre.map_or(derived.local_com, |centre| node.pose.stretch * scene.convert_point(centre));

    let inertia_kg_m2 = match prim
        .vector("physics:diagonalInertia")?
        .filter(|moments| *moments != DVec3::ZERO)
    {
        Some(moments) if moments.min_element() <= 0.0 || !moments.is_finite() => {
            let problem = format!(
                "`physics:diagonalInertia` is {moments}; make all three positive, or all zero to derive them"
            );
            return Err(prim.diagnostic(Code::InvalidValue, problem));
        }
        Some(moments) => {
            let turn = prim.quaternion("physics:principalAxes")?.unwrap_or(DQuat::IDENTITY);
            let [x, y, z] = DVec3::AXES.map(|axis| scene.convert_direction(turn * axis));
            let (axes, unit) =
                (DMat3::from_cols(x, y, z), scene.kilograms_per_unit * scene.meters_per_unit.powi(2));
            axes * DMat3::from_diagonal(moments * unit) * axes.transpose()
        }
        None => derived.reconstruct_inertia_matrix() * (mass_kg / derived.mass()),
    };
    Ok(MassSpec { mass_kg, centre_m, inertia_kg_m2 })
}
