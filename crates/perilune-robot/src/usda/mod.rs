//! Writes a robot as standard UsdPhysics.
//!
//! Each link's prim has its link's frame, with the axes renamed as the stage names them: what is x, y and z in
//! URDF is forward, left and up in the prim.

mod joints;
mod solids;
mod text;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use perilune_frames::Pose;

use self::{
    solids::Library,
    text::{Names, Text, list, quaternion, quoted, tuple, vector},
};
use crate::{
    Options,
    bodies::{Assembly, principal_axes},
    drives::Drive,
    model::Link,
    wheels::Stance,
};

/// Takes URDF's axes to those of a Y-up stage. Its transpose is a camera's axes in its link's.
const TO_Y_UP: DMat3 = DMat3::from_cols(DVec3::NEG_Z, DVec3::NEG_X, DVec3::Y);
const TO_Z_UP: DMat3 = DMat3::from_cols(DVec3::Y, DVec3::NEG_X, DVec3::Z);

struct Writer<'a> {
    out: Text,
    assembly: &'a Assembly,
    options: &'a Options,
    /// Takes URDF's axes to the stage's.
    basis: DMat3,
    /// The path of the robot's prim, and of each body's.
    root: String,
    bodies: Vec<String>,
    library: Library,
}

pub fn write(
    assembly: &Assembly,
    stance: &Stance,
    drives: &[Option<Drive>],
    inferred: &[String],
    options: &Options,
) -> String {
    let (mut top, mut names) = (Names::default(), Names::default());
    let [_, name] = [solids::MESHES, &assembly.robot.name].map(|name| top.take(name));
    let [joints, _, group] = ["Joints", solids::MATERIALS, "Colliders"].map(|name| names.take(name));
    let bodies: Vec<_> = (0..assembly.bodies.len()).map(|body| names.take(assembly.name(body))).collect();
    let mut writer = Writer {
        out: Text::default(),
        assembly,
        options,
        basis: if options.is_z_up { TO_Z_UP } else { TO_Y_UP },
        root: format!("/{name}"),
        bodies: bodies.iter().map(|body| format!("/{name}/{body}")).collect(),
        library: Library::default(),
    };
    let Options { meters_per_unit, kilograms_per_unit, .. } = options;
    let up = if options.is_z_up { "Z" } else { "Y" };
    writer.out.line(format_args!(
        "#usda 1.0\n(\n    defaultPrim = \"{name}\"\n    upAxis = \"{up}\"\n    metersPerUnit = {meters_per_unit}\n    kilogramsPerUnit = {kilograms_per_unit}\n)\n"
    ));
    writer.out.open("def Xform", &name, &[], "");
    writer
        .out
        .line(format_args!("string[] perilune:inferred = {}", list(inferred.iter().map(|it| quoted(it)))));
    bodies.iter().enumerate().for_each(|(place, name)| writer.body(place, name, stance));
    writer.joints(&joints, drives, stance.is_anchored);
    writer.materials();
    // As in Gazebo, a robot's links pass through one another.
    writer.out.open("def PhysicsCollisionGroup", &group, &["CollectionAPI:colliders"], "");
    writer.out.line(format_args!("rel collection:colliders:includes = </{name}>"));
    writer.out.line(format_args!("rel physics:filteredGroups = </{name}/{group}>"));
    writer.out.close();
    writer.out.close();
    writer.meshes();
    writer.out.text
}

impl Writer<'_> {
    fn point(&self, point_m: DVec3) -> DVec3 {
        self.basis * point_m / self.options.meters_per_unit
    }

    /// The transform of a prim at `pose`, in whose own axes `inner` gives URDF's.
    fn placed(&self, pose: Pose, inner: DMat3) -> DAffine3 {
        DAffine3::from_mat3_translation(
            self.basis * DMat3::from_quat(pose.rotation) * inner,
            self.point(pose.translation),
        )
    }

    /// The rotation of axes that are given in a link's frame, in that link's prim.
    fn axes(&self, turn: DQuat) -> String {
        quaternion(DQuat::from_mat3(&self.basis) * turn)
    }

    fn frame_of(&self, body: usize) -> Pose {
        self.assembly.robot.links[self.assembly.bodies[body].links[0]].pose
    }

    fn body(&mut self, place: usize, name: &str, stance: &Stance) {
        let (assembly, frame) = (self.assembly, self.frame_of(place));
        let (body, &Options { meters_per_unit, kilograms_per_unit, .. }) =
            (&assembly.bodies[place], self.options);
        self.out.open("def Xform", name, &["PhysicsRigidBodyAPI", "PhysicsMassAPI"], "");
        self.out.transform(self.placed(stance.root * frame, self.basis.transpose()));
        let inertial = body.inertial.moved(frame.inverse());
        let (moments, axes) = principal_axes(inertial.inertia_kg_m2);
        let moments = moments / (kilograms_per_unit * meters_per_unit * meters_per_unit);
        self.out.line(format_args!("float physics:mass = {}", inertial.mass_kg / kilograms_per_unit));
        self.out
            .line(format_args!("point3f physics:centerOfMass = {}", vector(self.point(inertial.centre_m))));
        self.out.line(format_args!("float3 physics:diagonalInertia = {}", tuple(moments.to_array())));
        self.out.line(format_args!("quatf physics:principalAxes = {}", self.axes(axes)));
        if place == 0 && !stance.wheels.is_empty() {
            self.out.line(format_args!(
                "vector3d perilune:drive:forward = {}",
                vector(self.basis * (frame.rotation.conjugate() * stance.forward))
            ));
        }
        let (mut names, links) = (Names::default(), &assembly.robot.links);
        let merged: Vec<_> =
            body.links[1..].iter().map(|link| (&links[*link], names.take(&links[*link].name))).collect();
        self.link(&links[body.links[0]], &mut names);
        for (link, name) in merged {
            self.out.open("def Xform", &name, &[], "");
            self.out.transform(self.placed(link.pose.relative_to(frame), self.basis.transpose()));
            self.link(link, &mut Names::default());
            self.out.close();
        }
        self.out.close();
    }

    fn link(&mut self, link: &Link, names: &mut Names) {
        self.out.line(format_args!("string perilune:ros:name = {}", quoted(&link.name)));
        for sensor in &link.sensors {
            let name = names.take(&sensor.name);
            if let Some(clipping_m) = sensor.clipping_m {
                self.out.open("def Camera", &name, &[], "");
                self.out.transform(self.placed(sensor.pose, TO_Y_UP.transpose()));
                let range = tuple(clipping_m.map(|it| it / self.options.meters_per_unit));
                self.out.line(format_args!("float2 clippingRange = {range}"));
            } else {
                self.out.open("def Xform", &name, &[], "");
                self.out.transform(self.placed(sensor.pose, self.basis.transpose()));
            }
            sensor.attributes.iter().for_each(|line| self.out.line(line));
            self.out.close();
        }
        link.visuals.iter().for_each(|solid| self.visual(solid, &names.take("visual")));
        link.colliders.iter().for_each(|solid| self.collider(solid, &names.take("collision"), link.friction));
    }
}
