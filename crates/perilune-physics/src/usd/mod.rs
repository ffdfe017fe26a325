//! Reads UsdPhysics into plain descriptions, in SI units and the site frame.

mod attributes;
mod bodies;
mod filters;
mod freedoms;
mod gears;
mod inertia;
mod joints;
mod mass;
mod materials;
mod notes;
mod shapes;
mod stage;
mod vehicles;

use std::{collections::BTreeMap, sync::Arc};

use bevy::prelude::*;
use glam::{DAffine3, DVec3};
use perilune_core::{Animated, Mission, PrimIndex, PrimRef, PrimSpawn, SitePose, Warnings};
use perilune_frames::{Code, Diagnostic, split_affine};
use perilune_scene::{PrimId, Scene};

use self::{
    materials::Material,
    notes::Notes,
    stage::{Node, Stage},
};
use crate::parts::Parts;

/// What a `PhysicsScene` says of gravity.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct AuthoredGravity {
    pub direction: Option<DVec3>,
    pub magnitude_mps2: Option<f64>,
}

impl AuthoredGravity {
    pub fn read(scene: &Scene) -> Result<Self, Diagnostic> {
        let Some(prim) = scene.prims.iter().find(|prim| prim.type_name == "PhysicsScene") else {
            return Ok(Self::default());
        };
        let direction = prim.vector("physics:gravityDirection")?.and_then(DVec3::try_normalize);
        // A negative magnitude asks for the default.
        let magnitude = prim.number("physics:gravityMagnitude")?.filter(|magnitude| *magnitude >= 0.0);
        Ok(Self {
            direction: direction.map(|direction| scene.convert_direction(direction)),
            magnitude_mps2: magnitude.map(|magnitude| magnitude * scene.meters_per_unit),
        })
    }
}

type PrimData<'a> = (Entity, &'a PrimRef, &'a SitePose, Has<Animated>);

/// Reads the prims that have just appeared, which are all of one scene.
pub(super) fn read(
    (added, prims): (Query<PrimData, Added<PrimRef>>, Query<PrimData>),
    (mission, index): (Res<Mission>, Res<PrimIndex>),
    mut warnings: ResMut<Warnings>,
) -> Result<Parts, Diagnostic> {
    let Some((_, first, ..)) = added.iter().next() else { return Ok(Parts::default()) };
    let (scene, mut nodes) = (&first.scene, BTreeMap::new());
    nodes.extend(
        added.iter().map(|(entity, prim, pose, animated)| {
            (prim.id, Node { entity, prim, pose, animated, fresh: true })
        }),
    );
    for id in scene.ids() {
        let existing = || prims.get(index.get(&first.resolve(&scene.prim(id).path))?).ok();
        if let Some((entity, prim, pose, animated)) = (!nodes.contains_key(&id)).then(existing).flatten() {
            nodes.insert(id, Node { entity, prim, pose, animated, fresh: false });
        }
    }
    // A spawned asset's world goes where its root has been put.
    let root = nodes.get(&PrimId(0)).filter(|_| !Arc::ptr_eq(scene, &mission.scene));
    let spawned_at = root
        .map(|root| root.pose.now.pose * split_affine(scene.local_transform(PrimId(0), None)).0.inverse());
    read_parts(&Stage { spawned_at, ..Stage::new(scene, nodes) }, &mut warnings)
}

/// Reads a scene that is in no world, for its warnings alone. `spawns` are its prims, in order.
pub fn review(scene: &Scene, spawns: &[PrimSpawn], warnings: &mut Warnings) -> Result<(), Diagnostic> {
    read_unspawned(scene, spawns, true, warnings).map(drop)
}

/// Reads a scene that is in no world, and gives each prim's pose too. An entity's index is its prim's id.
pub(super) fn read_unspawned(
    scene: &Scene,
    spawns: &[PrimSpawn],
    boxes_meshes: bool,
    warnings: &mut Warnings,
) -> Result<(Parts, Vec<SitePose>), Diagnostic> {
    let mut poses: Vec<SitePose> = Vec::with_capacity(spawns.len());
    for spawn in spawns {
        let parent =
            scene.transform_parent(spawn.prim.id).map_or(DAffine3::IDENTITY, |id| poses[id.0].affine());
        poses.push(SitePose::at_rest(parent * spawn.placement.0));
    }
    let nodes = spawns.iter().zip(&poses).filter_map(|(spawn, pose)| {
        let (prim, animated) = (&spawn.prim, spawn.is_animated);
        let entity = Entity::from_raw_u32(prim.id.0.try_into().ok()?)?;
        Some((prim.id, Node { entity, prim, pose, animated, fresh: true }))
    });
    let stage = Stage { boxes_meshes, ..Stage::new(scene, nodes.collect()) };
    Ok((read_parts(&stage, warnings)?, poses))
}

fn read_parts(stage: &Stage, warnings: &mut Warnings) -> Result<Parts, Diagnostic> {
    let (mut parts, mut notes) = (Parts::default(), Notes::default());
    (parts.bodies, parts.colliders) = bodies::read(stage, &mut notes)?;
    for node in stage.nodes.values() {
        let target = |end| stage.find(node.prim.targets(end).first()?);
        let is_fresh = |end| target(end).is_some_and(|id| stage.node(id).fresh);
        if node.fresh || is_fresh("physics:body0") || is_fresh("physics:body1") {
            parts.joints.extend(joints::read(stage, node.prim.id, &mut notes)?);
        }
    }
    gears::read(stage, &mut parts.joints, &mut notes)?;
    for &Node { entity, prim, .. } in stage.fresh() {
        note_unsupported(prim, &mut notes);
        note_expressions(stage, prim, &mut notes);
        let attributes = stage.attributes(prim.id);
        if prim.has_api("PhysicsMaterialAPI") {
            // One that nothing is bound to is still understood, and its errors harm nothing.
            let _ = Material::read(stage, prim.id);
        }
        let (is_avatar, radius_m) = (
            attributes.flag("perilune:avatar")? == Some(true),
            attributes.positive("perilune:frame:radius")?,
        );
        let moves_freely = || {
            stage
                .body(prim.id)
                .is_some_and(|body| stage.is_dynamic(body) && stage.lineage(prim.id).any(|id| id == body))
        };
        if (is_avatar || radius_m.is_some()) && moves_freely() {
            let problem = "perilune:avatar and perilune:frame:radius cannot be on a dynamic body; remove PhysicsRigidBodyAPI";
            return Err(prim.diagnostic(Code::Conflict, problem));
        }
        parts.avatars.extend(is_avatar.then_some(entity));
        parts.carriers.extend(radius_m.map(|radius_m| (entity, radius_m)));
    }
    note_scenes(stage, &mut notes);
    notes.add_unread(stage);
    notes.report(stage, warnings);
    Ok(parts)
}

/// Warns of each `PhysicsScene` but the one that [`AuthoredGravity`] reads.
fn note_scenes(stage: &Stage, notes: &mut Notes) {
    let scenes: Vec<_> =
        stage.scene.ids().filter(|id| stage.scene.prim(*id).type_name == "PhysicsScene").collect();
    for node in stage.fresh() {
        let (id, attributes) = (node.prim.id, stage.attributes(node.prim.id));
        attributes.pass_over(|name| name == "physics:simulationOwner" && scenes.len() < 2);
        if node.prim.type_name != "PhysicsScene" {
            continue;
        }
        attributes.pass_over(|name| matches!(name, "physics:gravityDirection" | "physics:gravityMagnitude"));
        if stage.spawned_at.is_some() {
            let problem = "the PhysicsScene of a spawned asset is ignored, and its bodies take the scene's gravity; remove it from the asset";
            notes.add(node.prim, Code::Ignored, problem);
        } else if scenes.first() != Some(&id) {
            notes.add(
                node.prim,
                Code::Ignored,
                "only the first PhysicsScene is used, and every body is in it",
            );
        }
    }
}

/// Warns of a collision group or a physics binding whose collection is given by a pattern.
fn note_expressions(stage: &Stage, prim: &PrimRef, notes: &mut Notes) {
    let bindings =
        prim.relationship_names().filter(|name| name.starts_with("material:binding:collection:physics:"));
    let bound = bindings.filter_map(|name| {
        let (owner, collection) = prim.targets(name).first()?.split_once('.')?;
        Some((stage.scene.find(owner)?, collection))
    });
    let own = (prim.type_name == "PhysicsCollisionGroup").then_some((prim.id, "collection:colliders"));
    for (owner, collection) in bound.chain(own) {
        let expression = format!("{collection}:membershipExpression");
        if stage.scene.prim(owner).attribute_names().any(|name| name == expression) {
            notes.add(
                prim,
                Code::Unsupported,
                format!("`{expression}` is not read; list the prims in `{collection}:includes`"),
            );
        }
    }
}

/// Vendor schemas that change what a scene does. They get a remedy, as well as their attributes named.
const UNSUPPORTED: [(&str, &str); 5] = [
    ("PhysxDeformable", "use rigid bodies"),
    ("PhysxParticle", "use rigid bodies"),
    ("PhysxTendon", "use distance joints and drives"),
    ("PhysxForce", "send Thrust or Torque from a script"),
    ("PhysicsDeformable", "use rigid bodies"),
];

fn note_unsupported(prim: &PrimRef, notes: &mut Notes) {
    for (family, remedy) in UNSUPPORTED {
        if prim.type_name.starts_with(family)
            || prim.api_schemas.iter().any(|schema| schema.starts_with(family))
        {
            notes.add(
                prim,
                Code::Unsupported,
                format!("the {family} schemas are not supported, and are ignored; {remedy}"),
            );
        }
    }
}
