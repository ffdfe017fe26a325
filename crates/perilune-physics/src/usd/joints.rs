//! Joints, their limits and their drives.

use std::f64::consts::PI;

use glam::{DMat3, DQuat, DVec3};
use perilune_core::PrimRef;
use perilune_frames::{Code, Diagnostic, Pose};
use perilune_scene::PrimId;

use super::{
    notes::Notes,
    stage::{Stage, amount},
};
use crate::{
    joint::{Coordinate, Freedom, Motor},
    parts::JointSpec,
};

const LOCKED: Option<[f64; 2]> = Some([0.0; 2]);
const SLIDES: [&str; 3] = ["transX", "transY", "transZ"];
const TURNS: [&str; 3] = ["rotX", "rotY", "rotZ"];

pub(super) fn read(stage: &Stage, id: PrimId, notes: &mut Notes) -> Result<Option<JointSpec>, Diagnostic> {
    let prim = stage.node(id).prim;
    if !(prim.type_name.starts_with("Phys") && prim.type_name.ends_with("Joint"))
        || prim.flag("physics:jointEnabled")? == Some(false)
    {
        return Ok(None);
    }
    let reader =
        Reader { prim, metres: stage.scene.meters_per_unit, kilograms: stage.scene.kilograms_per_unit };
    let Some((first_axis, freedoms)) = reader.freedoms()? else {
        notes.add(
            prim,
            format!(
                "{} is not supported, and is ignored; link the parts with standard joints",
                prim.type_name
            ),
        );
        return Ok(None);
    };
    let [x, y, z] = [0, 1, 2].map(|next| stage.scene.convert_direction(DVec3::AXES[(first_axis + next) % 3]));
    let axes = DQuat::from_mat3(&DMat3::from_cols(x, y, z));
    let (Some(first), Some(second)) =
        (read_end(stage, prim, 0, axes, notes)?, read_end(stage, prim, 1, axes, notes)?)
    else {
        return Ok(None);
    };
    let mut ends = [first, second];
    if prim.type_name == "PhysicsFixedJoint" {
        // Fixing a body to the world holds it where it stands, wherever its asset has been placed.
        match ends.map(|(body, _)| body.is_none()) {
            [true, false] => ends[0].1 = ends[1].1,
            [false, true] => ends[1].1 = ends[0].1,
            _ => {}
        }
    }
    let strength = |name, unit: f64| {
        Ok::<_, Diagnostic>(
            prim.number(name)?.filter(|most| *most > 0.0).map_or(f64::INFINITY, |most| most * unit),
        )
    };
    let newtons = reader.kilograms * reader.metres;
    Ok(Some(JointSpec {
        prim: stage.node(id).entity,
        ends: ends.map(|(body, frame)| match body.map(|body| stage.node(body)) {
            Some(body) => (Some(body.entity), frame.relative_to(body.pose.now.pose)),
            None => (None, frame),
        }),
        axes,
        freedoms,
        collides: prim.flag("physics:collisionEnabled")? == Some(true),
        strength: [
            strength("physics:breakForce", newtons)?,
            strength("physics:breakTorque", newtons * reader.metres)?,
        ],
    }))
}

/// One end's body, and the joint's frame there in the site frame.
fn read_end(
    stage: &Stage,
    prim: &PrimRef,
    side: u8,
    axes: DQuat,
    notes: &mut Notes,
) -> Result<Option<(Option<PrimId>, Pose)>, Diagnostic> {
    let (scene, relationship) = (stage.scene, format!("physics:body{side}"));
    let target = stage.target(prim, &relationship);
    if let (None, Some(missing)) = (target, prim.targets(&relationship).first()) {
        notes.add(
            prim,
            format!("`{relationship}` names {missing}, which does not exist, so the joint is ignored"),
        );
        return Ok(None);
    }
    let position = scene.convert_point(prim.vector(&format!("physics:localPos{side}"))?.unwrap_or_default());
    let rotation = scene
        .convert_rotation(prim.quaternion(&format!("physics:localRot{side}"))?.unwrap_or_default())
        * axes;
    if !position.is_finite() {
        return Err(prim.diagnostic(
            Code::InvalidValue,
            format!("`physics:localPos{side}` is {position}; give it a finite value"),
        ));
    }
    let frame = match target.map(|target| stage.node(target).pose) {
        Some(pose) => pose.now.pose * Pose::new(pose.stretch * position, rotation),
        None => stage.origin * Pose::new(position, rotation),
    };
    Ok(Some((target.map(|target| stage.owner(target).unwrap_or(target)), frame)))
}

struct Reader<'a> {
    prim: &'a PrimRef,
    metres: f64,
    kilograms: f64,
}

impl Reader<'_> {
    /// The joint's freedoms, and which of its authored axes they count as their first.
    fn freedoms(&self) -> Result<Option<(usize, Vec<Freedom>)>, Diagnostic> {
        let axis = match self.prim.text("physics:axis")? {
            None | Some("X") => 0,
            Some("Y") => 1,
            Some("Z") => 2,
            Some(other) => {
                return Err(self
                    .prim
                    .diagnostic(Code::InvalidValue, format!("`physics:axis` is `{other}`; use X, Y or Z")));
            }
        };
        let coordinates = (0..3).map(Coordinate::Slide).chain((0..3).map(Coordinate::Turn));
        let mut freedoms: Vec<_> =
            coordinates.map(|coordinate| Freedom::new("", coordinate, LOCKED, None)).collect();
        let single =
            |name, coordinate| self.freedom(name, coordinate, ["physics:lowerLimit", "physics:upperLimit"]);
        match &*self.prim.type_name {
            "PhysicsFixedJoint" => {}
            "PhysicsPrismaticJoint" => freedoms[0] = single("linear", Coordinate::Slide(0))?,
            "PhysicsRevoluteJoint" => freedoms[3] = single("angular", Coordinate::Turn(0))?,
            "PhysicsSphericalJoint" => {
                freedoms.truncate(3);
                let angle = |name| {
                    Ok::<_, Diagnostic>(self.prim.number(name)?.filter(|angle| (0.0..180.0).contains(angle)))
                };
                let angles = [angle("physics:coneAngle0Limit")?, angle("physics:coneAngle1Limit")?];
                if angles != [None; 2] {
                    let cone =
                        Coordinate::Cone(angles.map(|angle| angle.map_or(PI, f64::to_radians).max(1e-4)));
                    freedoms.push(Freedom::new("cone", cone, Some([f64::NEG_INFINITY, 0.0]), None));
                }
            }
            "PhysicsDistanceJoint" => {
                let length = |name| {
                    Ok::<_, Diagnostic>(
                        self.prim
                            .number(name)?
                            .filter(|length| *length >= 0.0)
                            .map(|length| length * self.metres),
                    )
                };
                let low = length("physics:minDistance")?.unwrap_or(f64::NEG_INFINITY);
                let high = length("physics:maxDistance")?.unwrap_or(f64::INFINITY).max(low);
                freedoms = vec![Freedom::new(
                    "distance",
                    Coordinate::Distance,
                    Some([low, high]),
                    self.motor("distance", false)?,
                )];
            }
            "PhysicsJoint" => return self.general().map(Some),
            _ => return Ok(None),
        }
        Ok(Some((axis, freedoms)))
    }

    /// A joint whose six axes are free unless a `PhysicsLimitAPI` says otherwise.
    fn general(&self) -> Result<(usize, Vec<Freedom>), Diagnostic> {
        let read = |name: &'static str, coordinate| {
            let limits = ["low", "high"].map(|side| format!("limit:{name}:physics:{side}"));
            self.freedom(name, coordinate, [&limits[0], &limits[1]])
        };
        // Gimbal angles fail where the middle one is square, so the tightest axis goes in the middle.
        let mut spans = Vec::new();
        for name in TURNS {
            spans.push(
                read(name, Coordinate::Turn(0))?.limit.map_or(f64::INFINITY, |[low, high]| high.max(-low)),
            );
        }
        let middle = [1, 2, 0].into_iter().min_by(|a, b| spans[*a].total_cmp(&spans[*b])).unwrap_or(1);
        let first = (middle + 2) % 3;
        let mut freedoms = vec![read("distance", Coordinate::Distance)?];
        for axis in 0..3 {
            freedoms.push(read(SLIDES[(first + axis) % 3], Coordinate::Slide(axis))?);
            freedoms.push(read(TURNS[(first + axis) % 3], Coordinate::Turn(axis))?);
        }
        freedoms.retain(|freedom| {
            freedom.name != "distance" || freedom.limit.is_some() || freedom.motor.is_some()
        });
        Ok((first, freedoms))
    }

    fn freedom(
        &self,
        name: &'static str,
        coordinate: Coordinate,
        [low, high]: [&str; 2],
    ) -> Result<Freedom, Diagnostic> {
        let angular = coordinate.is_angular();
        let unit = if angular { 1f64.to_radians() } else { self.metres };
        // Exporters write the largest float for no limit.
        let bound = |name| {
            Ok::<_, Diagnostic>(
                self.prim.number(name)?.filter(|bound| bound.abs() < 1e30).map(|bound| bound * unit),
            )
        };
        let limit = match (bound(low)?, bound(high)?) {
            (None, None) => None,
            (Some(low), Some(high)) if low > high => LOCKED,
            (low, high) => Some([low.unwrap_or(f64::NEG_INFINITY), high.unwrap_or(f64::INFINITY)]),
        };
        Ok(Freedom::new(name, coordinate, limit, self.motor(name, angular)?))
    }

    /// USD's angular targets and gains count in degrees.
    fn motor(&self, instance: &str, angular: bool) -> Result<Option<Motor>, Diagnostic> {
        if !self
            .prim
            .api_schemas
            .iter()
            .any(|schema| schema.strip_prefix("PhysicsDriveAPI:") == Some(instance))
        {
            return Ok(None);
        }
        let name = |field| format!("drive:{instance}:physics:{field}");
        let per_mass = match self.prim.text(&name("type"))? {
            None | Some("force") => false,
            Some("acceleration") => true,
            Some(other) => {
                return Err(self.prim.diagnostic(
                    Code::InvalidValue,
                    format!("`{}` is `{other}`; use force or acceleration", name("type")),
                ));
            }
        };
        let travel = if angular { 1f64.to_radians() } else { self.metres };
        let effort = self.kilograms * self.metres * if angular { self.metres } else { 1.0 };
        let gain = |field| {
            Ok::<_, Diagnostic>(
                amount(self.prim, &name(field))?.unwrap_or(0.0)
                    * if per_mass { 1.0 } else { effort / travel },
            )
        };
        let target = |field| match self.prim.number(&name(field))?.unwrap_or(0.0) {
            target if target.is_finite() => Ok(target * travel),
            target => Err(self.prim.diagnostic(
                Code::InvalidValue,
                format!("`{}` is {target}; give it a finite value", name(field)),
            )),
        };
        Ok(Some(Motor {
            stiffness: gain("stiffness")?,
            damping: gain("damping")?,
            per_mass,
            most_effort: self
                .prim
                .number(&name("maxForce"))?
                .filter(|most| *most >= 0.0)
                .map_or(f64::INFINITY, |most| most * effort),
            position: target("targetPosition")?,
            velocity: target("targetVelocity")?,
            braked: false,
        }))
    }
}
