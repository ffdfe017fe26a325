//! Gear and mimic joints, which make one joint follow another.

use bevy::{ecs::entity::EntityHashSet, prelude::Entity};
use perilune_frames::{Code, Diagnostic, Pose};
use perilune_scene::PrimId;

use super::{attributes::Attributes, notes::Notes, stage::Stage};
use crate::{joint::Gear, parts::JointSpec};

pub const GEAR_JOINT: &str = "PhysxPhysicsGearJoint";

/// A follower's position is `ratio` times its leader's, plus `offset`, in the stage's units and degrees.
struct Coupling<'a> {
    /// The paths of the follower and the leader, each with its axis if one is named.
    joints: [(Option<&'a String>, Option<&'a str>); 2],
    ratio: f64,
    offset: f64,
}

/// Adds to `joints` the gears that the stage's new prims describe.
pub fn read(stage: &Stage, joints: &mut Vec<JointSpec>, notes: &mut Notes) -> Result<(), Diagnostic> {
    for node in stage.fresh().filter(|node| node.prim.type_name.ends_with("Joint")) {
        for coupling in couplings(stage.attributes(node.prim.id))? {
            let found =
                coupling.joints.map(|(path, axis)| free_axis(stage, joints, stage.find(path?)?, axis));
            let [Some((follower, own, unit)), Some((leader, leaders, leaders_unit))] = found else {
                let problem =
                    "the gear or mimic joint does not name two joints that can move, and is ignored";
                notes.add(node.prim, Code::Ignored, problem);
                continue;
            };
            if let Some([first, second]) = apart(stage, joints, [follower, leader]) {
                if node.prim.type_name != GEAR_JOINT {
                    let problem = "it mimics a joint of another assembly, and is ignored; use a gear joint";
                    notes.add(node.prim, Code::Unsupported, problem);
                    continue;
                }
                // A joint that holds nothing makes one mechanism of the two, as of wheels on a fixed frame.
                let ends = [first, second].map(|body| (Some(body), Pose::IDENTITY));
                joints.push(JointSpec::new(node.entity, ends, Vec::new()));
            }
            let (ratio, offset) = (coupling.ratio * unit / leaders_unit, coupling.offset * unit);
            let gear =
                Gear { leader: joints[leader].prim, freedoms: [own, leaders], ratio, offset, impulse: 0.0 };
            joints[follower].gears.push(gear);
        }
    }
    Ok(())
}

/// A dynamic body of each of two joints, unless a chain of jointed dynamic bodies already leads between them.
fn apart(stage: &Stage, joints: &[JointSpec], places: [usize; 2]) -> Option<[Entity; 2]> {
    let dynamic: EntityHashSet =
        stage.nodes.values().filter(|it| stage.is_dynamic(it.prim.id)).map(|it| it.entity).collect();
    let bodies = |joint: &JointSpec| joint.ends.map(|(prim, _)| prim.filter(|prim| dynamic.contains(prim)));
    let [first, second] = places.map(|place| bodies(&joints[place]).into_iter().flatten().next());
    let (mut reached, mut pending) = (EntityHashSet::default(), vec![first?]);
    while let Some(body) = pending.pop() {
        if reached.insert(body) {
            pending.extend(
                joints.iter().map(bodies).filter(|ends| ends.contains(&Some(body))).flatten().flatten(),
            );
        }
    }
    Some([first?, second?]).filter(|[_, second]| !reached.contains(second))
}

/// The places of a prim's joint and of its free axis, and that axis's unit in SI.
fn free_axis(
    stage: &Stage,
    joints: &[JointSpec],
    id: PrimId,
    axis: Option<&str>,
) -> Option<(usize, usize, f64)> {
    let place = joints.iter().position(|joint| joint.prim == stage.node(id).entity)?;
    let mut free = joints[place].freedoms.iter().enumerate().filter(|(_, freedom)| !freedom.is_locked());
    let (index, freedom) =
        free.clone().find(|(_, freedom)| Some(freedom.name) == axis).or_else(|| free.next())?;
    Some((
        place,
        index,
        if freedom.coordinate.is_angular() { 1f64.to_radians() } else { stage.scene.meters_per_unit },
    ))
}

fn couplings<'a>(prim: Attributes<'_, 'a>) -> Result<Vec<Coupling<'a>>, Diagnostic> {
    let (own, mut found) = (Some(&prim.prim.path), Vec::new());
    for axis in prim.prim.api_schemas.iter().filter_map(|schema| schema.strip_prefix("PhysxMimicJointAPI:")) {
        let name = |field| format!("physxMimicJoint:{axis}:{field}");
        let leader = (prim.targets(&name("referenceJoint")).first(), prim.text(&name("referenceJointAxis"))?);
        // The joint's position, the gearing times its leader's, and the offset add up to zero.
        let (gearing, offset) = (prim.finite(&name("gearing"))?, prim.finite(&name("offset"))?);
        found.push(Coupling {
            joints: [(own, Some(axis)), leader],
            ratio: -gearing.unwrap_or(1.0),
            offset: -offset.unwrap_or(0.0),
        });
    }
    if let Some(leader) = prim.targets("newton:mimicJoint").first() {
        let (offset, ratio) = (prim.finite("newton:mimicCoef0")?, prim.finite("newton:mimicCoef1")?);
        let joints = [(own, None), (Some(leader), None)];
        let coupling = Coupling { joints, ratio: ratio.unwrap_or(1.0), offset: offset.unwrap_or(0.0) };
        let is_enabled = prim.flag("newton:mimicEnabled")? != Some(false);
        found.extend((is_enabled && found.is_empty()).then_some(coupling));
    }
    if prim.prim.type_name == GEAR_JOINT {
        let joints =
            ["physxGearJoint:hinge1", "physxGearJoint:hinge0"].map(|name| (prim.targets(name).first(), None));
        let ratio = prim.finite("physxGearJoint:gearRatio")?.unwrap_or(1.0);
        // PhysX's gears turn against each other. LunCoSim's form names no bodies, turns them the same way,
        // and is engaged by its drive's stiffness.
        let is_physx = !prim.targets("physics:body0").is_empty();
        let offset = prim.finite("drive:angular:physics:targetPosition")?.unwrap_or(0.0).to_degrees();
        let is_off = prim.number("drive:angular:physics:stiffness")? == Some(0.0)
            || prim.flag("physics:jointEnabled")? == Some(false);
        prim.pass_over(|name| name.starts_with("physics:body") || name.starts_with("physics:local"));
        found.extend((!is_off).then_some(Coupling {
            joints,
            ratio: if is_physx { -ratio } else { ratio },
            offset,
        }));
    }
    Ok(found)
}
