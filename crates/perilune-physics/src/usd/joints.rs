//! Joints: which bodies they hold, and where.

use glam::{DMat3, DQuat, DVec3};
use perilune_frames::{Code, Diagnostic, Pose};
use perilune_scene::PrimId;

use super::{
    freedoms::Reader,
    gears::GEAR_JOINT,
    notes::Notes,
    stage::{Node, Stage},
    vehicles::VehicleWheel,
};
use crate::{
    joint::{Freedom, misfit},
    parts::JointSpec,
};

/// A joint's two frames meet if they are no further apart than this, and no more turned than that.
const MEETING_M: f64 = 1e-3;
const MEETING_DEG: f64 = 1.0;

/// One end's body, and the joint's frame there in the site frame.
type End = (Option<PrimId>, Pose);

pub fn read(stage: &Stage, id: PrimId, notes: &mut Notes) -> Result<Option<JointSpec>, Diagnostic> {
    let kind = &stage.scene.prim(id).type_name;
    if !(kind.starts_with("Phys") && kind.ends_with("Joint")) || kind == GEAR_JOINT {
        return VehicleWheel::read(stage, id)?.map(|wheel| wheel.joint()).transpose();
    }
    let prim = stage.attributes(id);
    let child = prim.prim.targets("physics:body1").first().and_then(|path| stage.find(path));
    let joint = match prim.flag("physics:jointEnabled")? {
        Some(false) => None,
        // A vehicle's wheel has its axle from its own schema.
        _ if child.is_some_and(|child| stage.wheel_mounts(child).is_some()) => None,
        _ => read_enabled(stage, stage.node(id), notes)?,
    };
    // A joint that is left out has been switched off, or warned of whole. All others are solved alike.
    prim.pass_over(|name| joint.is_none() || name == "physics:excludeFromArticulation");
    Ok(joint)
}

fn read_enabled(stage: &Stage, node: &Node, notes: &mut Notes) -> Result<Option<JointSpec>, Diagnostic> {
    let (prim, kind) = (stage.attributes(node.prim.id), &node.prim.type_name);
    let reader =
        Reader { prim, metres: stage.scene.meters_per_unit, kilograms: stage.scene.kilograms_per_unit };
    let Some((first_axis, freedoms)) = reader.freedoms()? else {
        let problem = format!("{kind} is not supported, and is ignored; link the parts with standard joints");
        notes.add(node.prim, Code::Unsupported, problem);
        return Ok(None);
    };
    let [x, y, z] = [0, 1, 2].map(|next| stage.scene.convert_direction(DVec3::AXES[(first_axis + next) % 3]));
    let axes = DQuat::from_mat3(&DMat3::from_cols(x, y, z));
    let (Some(first), Some(second)) =
        (read_end(stage, node, 0, axes, notes)?, read_end(stage, node, 1, axes, notes)?)
    else {
        return Ok(None);
    };
    let mut ends = [first, second];
    // LunCoSim puts a joint that has no anchors at its second body's origin.
    if stage.is_luncosims(node.prim.id)
        && prim.vector("physics:localPos0")?.or(prim.vector("physics:localPos1")?).is_none()
    {
        ends[0].1.translation = second.1.translation;
        if prim.rotation("physics:localRot0")?.or(prim.rotation("physics:localRot1")?).is_none() {
            ends[0].1.rotation = second.1.rotation;
        }
    }
    let world = ends.iter().position(|(body, _)| body.is_none()).filter(|_| kind == "PhysicsFixedJoint");
    if first.0 == second.0 {
        let problem = "both ends of the joint are on the same body, so it holds nothing; check physics:body0 and physics:body1";
        notes.add(node.prim, Code::Ignored, problem);
    } else if let Some(side) = world {
        // Fixing a body to the world holds it where it stands, wherever its asset has been placed.
        if prim.vector(&format!("physics:localPos{side}"))?.is_some_and(|anchor| anchor != DVec3::ZERO) {
            note_misfit(stage, node, ends, &freedoms, "the body is held where it stands", notes);
        }
        ends[side].1 = ends[1 - side].1;
    } else {
        note_misfit(
            stage,
            node,
            ends,
            &freedoms,
            "its bodies are pulled into place as the run starts",
            notes,
        );
    }
    let strength = |name, unit: f64| {
        prim.number(name)
            .map(|most| most.filter(|most| *most > 0.0).map_or(f64::INFINITY, |most| most * unit))
    };
    let newtons = reader.kilograms * reader.metres;
    Ok(Some(JointSpec {
        prim: node.entity,
        ends: ends.map(|(body, frame)| match body.map(|body| stage.node(body)) {
            Some(body) => (Some(body.entity), frame.relative_to(body.pose.now.pose)),
            None => (None, frame),
        }),
        axes,
        states: reader.states(&freedoms)?,
        freedoms,
        gears: Vec::new(),
        collides: prim.flag("physics:collisionEnabled")? == Some(true),
        strength: [
            strength("physics:breakForce", newtons)?,
            strength("physics:breakTorque", newtons * reader.metres)?,
        ],
    }))
}

/// Warns if a joint's frames are further apart, or more turned, than it allows.
fn note_misfit(
    stage: &Stage,
    node: &Node,
    ends: [End; 2],
    freedoms: &[Freedom],
    outcome: &str,
    notes: &mut Notes,
) {
    let [gap_m, angle_rad] = misfit(ends.map(|(_, frame)| frame), freedoms);
    let (mut faults, mut fields) = (Vec::new(), Vec::new());
    if gap_m > MEETING_M {
        let beyond =
            if node.prim.type_name == "PhysicsDistanceJoint" { "outside its range" } else { "apart" };
        faults.push(format!("anchors are {gap_m:.3} m {beyond}"));
        fields.push("physics:localPos0 and physics:localPos1");
    }
    if angle_rad.to_degrees() > MEETING_DEG {
        faults.push(format!("axes are {:.1} degrees out of line", angle_rad.to_degrees()));
        fields.push("physics:localRot0 and physics:localRot1");
    }
    if !faults.is_empty() && ends.iter().filter_map(|(body, _)| *body).any(|body| stage.is_dynamic(body)) {
        let (faults, fields) = (faults.join(" and its "), fields.join(", and "));
        notes.add(node.prim, Code::Doubtful, format!("the joint's {faults}, so {outcome}; correct {fields}"));
    }
}

fn read_end(
    stage: &Stage,
    node: &Node,
    side: u8,
    axes: DQuat,
    notes: &mut Notes,
) -> Result<Option<End>, Diagnostic> {
    let (scene, prim, relationship) =
        (stage.scene, stage.attributes(node.prim.id), format!("physics:body{side}"));
    let named = prim.targets(&relationship).first();
    let target = named.and_then(|path| stage.find(path));
    if let (None, Some(missing)) = (target, named) {
        let problem =
            format!("`{relationship}` names {missing}, which does not exist, so the joint is ignored");
        notes.add(node.prim, Code::UnknownName, problem);
        return Ok(None);
    }
    let anchor = format!("physics:localPos{side}");
    let position = scene.convert_point(prim.vector(&anchor)?.unwrap_or_default());
    let rotation =
        scene.convert_rotation(prim.rotation(&format!("physics:localRot{side}"))?.unwrap_or_default()) * axes;
    if !position.is_finite() {
        return Err(prim.invalid(&anchor, position, "give it a finite value"));
    }
    let Some(target) = target else {
        return Ok(Some((None, stage.spawned_at.unwrap_or(Pose::IDENTITY) * Pose::new(position, rotation))));
    };
    let is_collider = |id: &PrimId| scene.prim(*id).has_api("PhysicsCollisionAPI");
    let is_still_within = |id: &PrimId| !stage.node(*id).animated;
    let collider = || stage.lineage(target).take_while(is_still_within).find(is_collider);
    let body = stage.owner(target).or_else(collider).unwrap_or(target);
    let target = stage.node(target);
    let mut frame = target.pose.now.pose * Pose::new(target.pose.stretch * position, target.orient(rotation));
    if let Some(turn) = sheared_rotation(target, stage.node(body)) {
        frame.rotation = turn * rotation;
    }
    Ok(Some((Some(body), frame)))
}

/// The rotation in the site frame that Pixar gives a prim of a body, if the prim is sheared. One that is
/// turned within a body of uneven scale is sheared by it, and its joint's axes are not.
fn sheared_rotation(prim: &Node, body: &Node) -> Option<DQuat> {
    let DMat3 { y_axis, z_axis, .. } = prim.pose.stretch;
    if y_axis.x.abs() <= 1e-5 * y_axis.y.abs() && z_axis.x.abs() + z_axis.y.abs() <= 1e-5 * z_axis.z.abs() {
        return None;
    }
    let [own, bodys] = [prim, body].map(|node| node.pose.affine().matrix3);
    Some(nearest_rotation(bodys)? * nearest_rotation(bodys.try_inverse()? * own)?)
}

/// The rotation of a matrix's polar decomposition, by Newton's iteration. A mirror is first negated.
fn nearest_rotation(matrix: DMat3) -> Option<DQuat> {
    let mut matrix = matrix / matrix.determinant().cbrt();
    for _ in 0..40 {
        matrix = (matrix + matrix.try_inverse()?.transpose()) / 2.0;
    }
    Some(DQuat::from_mat3(&matrix).normalize())
}
