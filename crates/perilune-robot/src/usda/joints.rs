//! Joints, with their limits, drives, friction and mimicry.

use glam::{DQuat, DVec3};

use super::{
    Writer,
    text::{Names, quoted, vector},
};
use crate::{
    drives::Drive,
    model::{Joint, Kind},
};

impl Writer<'_> {
    pub(super) fn joints(&mut self, scope: &str, drives: &[Option<Drive>], is_anchored: bool) {
        let (assembly, mut names) = (self.assembly, Names::default());
        let holds = |(place, joint): (usize, &Joint)| {
            let [parent, child] = assembly.ends(place);
            (parent != child && joint.kind != Kind::Floating).then(|| names.take(&joint.name))
        };
        let prims: Vec<_> = assembly.robot.joints.iter().enumerate().map(holds).collect();
        self.out.open("def Scope", scope, &[], "");
        if is_anchored {
            self.out.open("def PhysicsFixedJoint", &names.take("world"), &[], "");
            self.out.line(format_args!("rel physics:body1 = <{}>", self.bodies[0]));
            self.out.close();
        }
        for (place, joint) in assembly.robot.joints.iter().enumerate() {
            let Some(name) = &prims[place] else { continue };
            let (kind, axis) = match joint.kind {
                Kind::Hinge => ("Revolute", Some("angular")),
                Kind::Slide => ("Prismatic", Some("linear")),
                Kind::Ball => ("Spherical", None),
                _ => ("Fixed", None),
            };
            // PhysX names a single axis rotX, whether it turns or slides.
            let leader = joint.mimic.as_ref().and_then(|mimic| assembly.robot.joint(&mimic.leader));
            let leader = leader
                .and_then(|it| Some((&assembly.robot.joints[it], prims[it].as_ref()?)))
                .filter(|_| axis.is_some());
            let resists = joint.velocity.is_some() || joint.damping + joint.friction > 0.0;
            let schemas = [
                axis.filter(|_| drives[place].is_some()).map(|axis| format!("PhysicsDriveAPI:{axis}")),
                axis.filter(|_| resists).map(|axis| format!("PhysxJointAxisAPI:{axis}")),
                leader.map(|_| "PhysxMimicJointAPI:rotX".to_owned()),
            ];
            let schemas: Vec<_> = schemas.iter().flatten().map(String::as_str).collect();
            self.out.open(&format!("def Physics{kind}Joint"), name, &schemas, "");
            self.out.line(format_args!("string perilune:ros:name = {}", quoted(&joint.name)));
            self.ends(place);
            if let Some(axis) = axis {
                self.axis(joint, axis, drives[place]);
            }
            if let (Some(mimic), Some((leader, prim))) = (&joint.mimic, leader) {
                // The joint's position, the gearing times its leader's, and the offset add up to zero.
                let ([unit, _], [leaders, _]) = (self.units(joint), self.units(leader));
                self.out.line(format_args!(
                    "rel physxMimicJoint:rotX:referenceJoint = <{}/{scope}/{prim}>",
                    self.root
                ));
                self.out.line(format_args!(
                    "float physxMimicJoint:rotX:gearing = {}",
                    -mimic.multiplier * leaders / unit
                ));
                self.out
                    .line(format_args!("float physxMimicJoint:rotX:offset = {}", 0.0 - mimic.offset / unit));
            }
            self.out.close();
        }
        self.out.close();
    }

    /// What the stage's units of a joint's travel and effort are in SI. USD counts angles in degrees.
    fn units(&self, joint: &Joint) -> [f64; 2] {
        let (metres, kilograms) = (self.options.meters_per_unit, self.options.kilograms_per_unit);
        match joint.kind {
            Kind::Slide => [metres, kilograms * metres],
            _ => [1f64.to_radians(), kilograms * metres * metres],
        }
    }

    fn ends(&mut self, place: usize) {
        let joint = &self.assembly.robot.joints[place];
        let axes = DQuat::from_rotation_arc(DVec3::X, joint.axis);
        for (side, body) in self.assembly.ends(place).into_iter().enumerate() {
            let frame = self.frame_of(body);
            let anchor = vector(self.point(frame.inverse_transform_point(joint.origin_m)));
            self.out.line(format_args!("rel physics:body{side} = <{}>", self.bodies[body]));
            self.out.line(format_args!("point3f physics:localPos{side} = {anchor}"));
            self.out.line(format_args!(
                "quatf physics:localRot{side} = {}",
                self.axes(frame.rotation.conjugate() * axes)
            ));
        }
    }

    fn axis(&mut self, joint: &Joint, axis: &str, drive: Option<Drive>) {
        let [travel, effort] = self.units(joint);
        let given = |value: f64| Some(value).filter(|it| *it != 0.0);
        let mut numbers = vec![
            ("physics:lowerLimit".to_owned(), joint.limit.map(|[low, _]| low / travel)),
            ("physics:upperLimit".to_owned(), joint.limit.map(|[_, high]| high / travel)),
        ];
        let resistance = [
            ("maxJointVelocity", joint.velocity.map(|it| it / travel)),
            ("viscousFrictionCoefficient", given(joint.damping * travel / effort)),
            ("dynamicFrictionEffort", given(joint.friction / effort)),
        ];
        numbers.extend(resistance.map(|(name, value)| (format!("physxJointAxis:{axis}:{name}"), value)));
        if let Some(drive) = drive {
            let gains = [
                ("stiffness", given(drive.stiffness * travel / effort)),
                ("damping", given(drive.damping * travel / effort)),
                ("maxForce", drive.max_effort.map(|it| it / effort)),
                ("targetPosition", given(drive.position / travel)),
            ];
            numbers.extend(gains.map(|(name, value)| (format!("drive:{axis}:physics:{name}"), value)));
            if drive.is_passive {
                self.out.line("bool perilune:motor:passive = 1");
            }
        }
        self.out.line("uniform token physics:axis = \"X\"");
        for (name, value) in numbers {
            value.into_iter().for_each(|value| self.out.line(format_args!("float {name} = {value}")));
        }
    }
}
