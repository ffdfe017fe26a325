//! PhysX's vehicle schemas, as real wheels.
//!
//! PhysX casts a ray for each wheel. Here each becomes a cylinder with its own mass, on one joint that turns
//! about X, and slides and steers along Z, so that it meets rocks and soil as any other wheel does.

use avian3d::parry::shape::SharedShape;
use glam::{DMat3, DQuat, DVec3};
use perilune_frames::{Diagnostic, Pose};
use perilune_scene::{Prim, PrimId, UpAxis};

use super::{attributes::Attributes, stage::Stage};
use crate::{
    joint::{Coordinate, Freedom, Motor},
    parts::{JointSpec, MassSpec},
};

pub const ATTACHMENT: &str = "PhysxVehicleWheelAttachmentAPI";
/// A wheel gives its whole torque when it is this far off its speed, and its steering this far off its angle.
const LAG_RAD_S: f64 = 0.05;
const STEERING_LAG_RAD: f64 = 0.01;
/// With no torque given, a wheel's drive could lift this many times its own mass on Earth.
const DEFAULT_PULL: f64 = 20.0;

pub struct VehicleWheel<'s, 'a> {
    stage: &'s Stage<'a>,
    id: PrimId,
    /// The body that it hangs from, and the outermost one above that.
    carrier: PrimId,
    vehicle: PrimId,
    radius_m: f64,
    width_m: f64,
    mass_kg: f64,
    /// In the wheel's rigid frame: X is its axle, and Z the vehicle's up.
    axes: DQuat,
}

/// The way that a PhysX vehicle faces, in its own converted axes.
pub fn longitudinal(stage: &Stage) -> Result<DVec3, Diagnostic> {
    const NAME: &str = "physxVehicleContext:longitudinalAxis";
    let context =
        stage.scene.ids().find(|id| stage.scene.prim(*id).attribute_names().any(|name| name == NAME));
    let word = context.map(|id| stage.attributes(id).text(NAME)).transpose()?.flatten().unwrap_or_default();
    let axis = ["X", "Y", "Z"].iter().position(|axis| word.ends_with(axis));
    let axis = DVec3::AXES[axis.unwrap_or(if stage.scene.up_axis == UpAxis::Z { 0 } else { 2 })];
    Ok(stage.scene.convert_direction(if word.starts_with("neg") { -axis } else { axis }))
}

impl<'s, 'a> VehicleWheel<'s, 'a> {
    /// The wheel that a prim is, if it is one.
    pub fn read(stage: &'s Stage<'a>, id: PrimId) -> Result<Option<Self>, Diagnostic> {
        let Some([carrier, vehicle]) = stage.wheel_mounts(id) else { return Ok(None) };
        let (wheel, scene) = (component(stage, id, "wheel"), stage.scene);
        let size = |name| {
            let name = format!("physxVehicleWheel:{name}");
            wheel.positive(&name)?.ok_or_else(|| wheel.invalid(&name, "not set", "give it a value above 0"))
        };
        let across = DVec3::Y.cross(longitudinal(stage)?).normalize_or(DVec3::X);
        let upright = DQuat::from_mat3(&DMat3::from_cols(across, DVec3::Y.cross(across), DVec3::Y));
        let [own, vehicles] = [id, vehicle].map(|id| stage.node(id).pose.now.pose.rotation);
        Ok(Some(Self {
            stage,
            id,
            carrier,
            vehicle,
            radius_m: size("radius")? * scene.meters_per_unit,
            width_m: size("width")? * scene.meters_per_unit,
            mass_kg: size("mass")? * scene.kilograms_per_unit,
            axes: own.conjugate() * vehicles * upright,
        }))
    }

    pub fn collider(&self) -> (Pose, SharedShape) {
        let turn = self.axes * DQuat::from_rotation_arc(DVec3::Y, DVec3::X);
        (Pose::new(DVec3::ZERO, turn), SharedShape::cylinder(self.width_m / 2.0, self.radius_m))
    }

    pub fn mass(&self) -> Result<MassSpec, Diagnostic> {
        let (scene, turn) = (self.stage.scene, DMat3::from_quat(self.axes));
        let given = component(self.stage, self.id, "wheel").positive("physxVehicleWheel:moi")?;
        let spin = given.map_or(self.mass_kg * self.radius_m.powi(2) / 2.0, |moment| {
            moment * scene.kilograms_per_unit * scene.meters_per_unit.powi(2)
        });
        let tumble = spin / 2.0 + self.mass_kg * self.width_m.powi(2) / 12.0;
        let inertia_kg_m2 = turn * DMat3::from_diagonal(DVec3::new(spin, tumble, tumble)) * turn.transpose();
        Ok(MassSpec { mass_kg: self.mass_kg, centre_m: DVec3::ZERO, inertia_kg_m2 })
    }

    pub fn joint(&self) -> Result<JointSpec, Diagnostic> {
        let torque_nm = self.torque_nm()?;
        let locked = |coordinate| Freedom::new("", coordinate, Some([0.0; 2]), None);
        let steering = self.steering_rad()?.map(|most| {
            let stiffness = 10.0 * torque_nm / STEERING_LAG_RAD;
            let motor = drive(stiffness, 0.1 * stiffness, 10.0 * torque_nm);
            Freedom::new("steering", Coordinate::Turn(2), Some([-most, most]), Some(motor))
        });
        let freedoms = vec![
            locked(Coordinate::Slide(0)),
            locked(Coordinate::Slide(1)),
            self.suspension()?.unwrap_or(locked(Coordinate::Slide(2))),
            Freedom::new(
                "angular",
                Coordinate::Turn(0),
                None,
                Some(drive(0.0, torque_nm / LAG_RAD_S, torque_nm)),
            ),
            locked(Coordinate::Turn(1)),
            steering.unwrap_or(locked(Coordinate::Turn(2))),
        ];
        let frame = self.stage.node(self.id).pose.now.pose * Pose::new(DVec3::ZERO, self.axes);
        let ends = [self.carrier, self.id].map(|id| self.stage.node(id));
        let ends = ends.map(|node| (Some(node.entity), frame.relative_to(node.pose.now.pose)));
        Ok(JointSpec::new(self.stage.node(self.id).entity, ends, freedoms))
    }

    /// The first of these that is given: the wheel's own drive, LunCoSim's motor, PhysX's basic drive, the brake.
    fn torque_nm(&self) -> Result<f64, Diagnostic> {
        let (stage, scene) = (self.stage, self.stage.scene);
        let given = [
            stage.attributes(self.id).positive("drive:angular:physics:maxForce")?,
            self.geared_motor_torque()?,
            stage.attributes(self.vehicle).positive("physxVehicleDriveBasic:peakTorque")?,
            component(stage, self.id, "wheel").positive("physxVehicleWheel:maxBrakeTorque")?,
        ];
        let given = given.into_iter().flatten().next();
        Ok(given.map_or(DEFAULT_PULL * self.mass_kg * 9.81 * self.radius_m, |torque| {
            torque * scene.kilograms_per_unit * scene.meters_per_unit.powi(2)
        }))
    }

    fn geared_motor_torque(&self) -> Result<Option<f64>, Diagnostic> {
        let (prims, wheel) = (&self.stage.scene.prims, &self.stage.scene.prim(self.id).path);
        let Some(motor) = prims.iter().find(|prim| prim.targets("lunco:motor:drivenWheel").contains(wheel))
        else {
            return Ok(None);
        };
        let output = format!("{}.outputs:torque", motor.path);
        let gearbox = prims.iter().find(|prim| prim.connections("inputs:torque").contains(&output));
        let of_gearbox = |name, default| {
            Ok::<_, Diagnostic>(
                gearbox.map(|it: &Prim| it.number(name)).transpose()?.flatten().unwrap_or(default),
            )
        };
        let gain = of_gearbox("lunco:gearbox:ratio", 1.0)? * of_gearbox("lunco:gearbox:efficiency", 1.0)?;
        let most = of_gearbox("lunco:gearbox:maxOutputTorque", f64::INFINITY)?;
        let torque = motor.number("lunco:motor:stallTorque")?.map(|stall| (stall * gain).abs().min(most));
        Ok(torque.filter(|torque| torque.is_normal() && *torque > 0.0))
    }

    /// A spring that is slack at full droop. The wheel is authored there, unless its suspension's frame says otherwise.
    fn suspension(&self) -> Result<Option<Freedom>, Diagnostic> {
        let (stage, scene) = (self.stage, self.stage.scene);
        let (spring, own) = (component(stage, self.id, "suspension"), stage.attributes(self.id));
        let amount = |name| spring.amount(&format!("physxVehicleSuspension:{name}"));
        let [stiffness, damping] =
            [amount("springStrength")?, amount("springDamperRate")?].map(Option::unwrap_or_default);
        let (compression, droop) = (amount("maxCompression")?, amount("maxDroop")?);
        let travel = amount("travelDistance")?.or(spring.amount("lunco:suspension:restLength")?);
        let travel_m =
            travel.unwrap_or(compression.unwrap_or(0.0) + droop.unwrap_or(0.0)) * scene.meters_per_unit;
        own.pass_over(|name| name.ends_with(":suspensionTravelDirection"));
        let top_m = own.vector("physxVehicleWheelAttachment:suspensionFramePosition")?.map(|top| {
            let [wheel, vehicle] = [self.id, self.vehicle].map(|id| stage.node(id).pose.now.pose);
            scene.convert_point(top).y - vehicle.inverse_transform_point(wheel.translation).y
        });
        let top_m = top_m.or(compression.map(|it| it * scene.meters_per_unit)).unwrap_or(travel_m);
        let motor =
            drive(stiffness * scene.kilograms_per_unit, damping * scene.kilograms_per_unit, f64::INFINITY);
        let motor = Motor { position: top_m - travel_m, ..motor };
        let freedom =
            Freedom::new("suspension", Coordinate::Slide(2), Some([top_m - travel_m, top_m]), Some(motor));
        Ok((travel_m > 0.0 && stiffness > 0.0).then_some(freedom))
    }

    /// The most that it steers by, if the vehicle's steering names it.
    fn steering_rad(&self) -> Result<Option<f64>, Diagnostic> {
        let vehicle = self.stage.attributes(self.vehicle);
        let index = self.stage.attributes(self.id).number("physxVehicleWheelAttachment:index")?;
        // `Drive` points each wheel along its own path, which is Ackermann's geometry at full strength.
        vehicle.pass_over(|name| {
            ["strength", "wheelBase", "trackWidth"]
                .iter()
                .any(|it| name.strip_prefix("physxVehicleAckermannSteering:") == Some(it))
        });
        let (family, wheels) = if vehicle.prim.has_api("PhysxVehicleAckermannSteeringAPI") {
            let wheel = |side: u8| vehicle.number(&format!("physxVehicleAckermannSteering:wheel{side}"));
            ("AckermannSteering", vec![wheel(0)?.unwrap_or(0.0), wheel(1)?.unwrap_or(1.0)])
        } else {
            vehicle.pass_over(|name| name == "physxVehicleSteering:wheels");
            ("Steering", vehicle.prim.numbers("physxVehicleSteering:wheels")?.unwrap_or_default())
        };
        let most = vehicle.positive(&format!("physxVehicle{family}:maxSteerAngle"))?;
        let own = component(self.stage, self.id, "wheel").positive("physxVehicleWheel:maxSteerAngle")?;
        Ok(most.filter(|_| index.is_some_and(|index| wheels.contains(&index))).or(own))
    }
}

/// A wheel's settings are on a shared prim that its attachment names, or else on its own.
fn component<'s, 'a>(stage: &'s Stage<'a>, id: PrimId, name: &str) -> Attributes<'s, 'a> {
    let shared = stage.attributes(id).targets(&format!("physxVehicleWheelAttachment:{name}")).first();
    stage.attributes(shared.and_then(|path| stage.scene.find(path)).unwrap_or(id))
}

pub fn drive(stiffness: f64, damping: f64, most_effort: f64) -> Motor {
    Motor { stiffness, damping, per_mass: false, most_effort, position: 0.0, velocity: 0.0, braked: false }
}
