//! A joint's coordinates, with their limits, their drives and what Isaac Sim adds to them.

use std::f64::consts::PI;

use perilune_frames::Diagnostic;

use super::{attributes::Attributes, vehicles::drive};
use crate::{
    joint::{Coordinate, Freedom, Motor, Transmission},
    parts::JointState,
};

const LOCKED: Option<[f64; 2]> = Some([0.0; 2]);
const SLIDES: [&str; 3] = ["transX", "transY", "transZ"];
const TURNS: [&str; 3] = ["rotX", "rotY", "rotZ"];
/// What PhysX's schemas write for a joint's speed that has no limit.
const UNLIMITED_SPEED: f64 = 1e6;

/// Reads one joint, in a stage whose units are so many metres and kilograms.
pub struct Reader<'s, 'a> {
    pub prim: Attributes<'s, 'a>,
    pub metres: f64,
    pub kilograms: f64,
}

impl Reader<'_, '_> {
    /// The joint's freedoms, and which of its authored axes they count as their first.
    pub fn freedoms(&self) -> Result<Option<(usize, Vec<Freedom>)>, Diagnostic> {
        let axis = match self.prim.text("physics:axis")? {
            None | Some("X") => 0,
            Some("Y") => 1,
            Some("Z") => 2,
            Some(other) => {
                return Err(self.prim.invalid("physics:axis", format_args!("`{other}`"), "use X, Y or Z"));
            }
        };
        let coordinates = (0..3).map(Coordinate::Slide).chain((0..3).map(Coordinate::Turn));
        let mut freedoms: Vec<_> =
            coordinates.map(|coordinate| Freedom::new("", coordinate, LOCKED, None)).collect();
        let single =
            |name, coordinate| self.freedom(name, coordinate, ["physics:lowerLimit", "physics:upperLimit"]);
        match &*self.prim.prim.type_name {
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
                    self.motor("distance", Coordinate::Distance)?,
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
        let [unit, _] = self.units(coordinate);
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
        let mut freedom = Freedom::new(name, coordinate, limit, self.motor(name, coordinate)?);
        if !freedom.is_locked() && coordinate != Coordinate::Distance {
            freedom.transmission = self.transmission(name, coordinate)?.map(Box::new);
        }
        Ok(freedom)
    }

    /// What the stage's units of travel and of effort are in SI. USD counts angles in degrees.
    fn units(&self, coordinate: Coordinate) -> [f64; 2] {
        let newtons = self.kilograms * self.metres;
        if coordinate.is_angular() {
            [1f64.to_radians(), newtons * self.metres]
        } else {
            [self.metres, newtons]
        }
    }

    fn motor(&self, instance: &str, coordinate: Coordinate) -> Result<Option<Motor>, Diagnostic> {
        let schemas = &self.prim.prim.api_schemas;
        if !schemas.iter().any(|schema| schema.strip_prefix("PhysicsDriveAPI:") == Some(instance)) {
            return if instance == "linear" { self.strut() } else { Ok(None) };
        }
        let name = |field| format!("drive:{instance}:physics:{field}");
        let per_mass = match self.prim.text(&name("type"))? {
            None | Some("force") => false,
            Some("acceleration") => true,
            Some(other) => {
                return Err(self.prim.invalid(
                    &name("type"),
                    format_args!("`{other}`"),
                    "use force or acceleration",
                ));
            }
        };
        let [travel, effort] = self.units(coordinate);
        let is_for_physx = schemas
            .iter()
            .any(|schema| schema.starts_with("Physx") || schema.starts_with("PhysicsJointStateAPI"));
        let gain_unit = match per_mass {
            false => effort / travel,
            // PhysX takes the error in degrees, and the acceleration that it gives in radians.
            true if is_for_physx && coordinate.is_angular() => travel.recip(),
            true => 1.0,
        };
        let gain = |field| self.prim.amount(&name(field)).map(|gain| gain.unwrap_or(0.0) * gain_unit);
        let target = |field| self.prim.finite(&name(field)).map(|target| target.unwrap_or(0.0) * travel);
        let most = self.prim.number(&name("maxForce"))?.filter(|most| *most >= 0.0);
        Ok(Some(Motor {
            stiffness: gain("stiffness")?,
            damping: gain("damping")?,
            per_mass,
            most_effort: most.map_or(f64::INFINITY, |most| most * effort),
            position: target("targetPosition")?,
            velocity: target("targetVelocity")?,
            braked: false,
        }))
    }

    /// The spring and damper of LunCoSim's landing legs, which are in SI units.
    fn strut(&self) -> Result<Option<Motor>, Diagnostic> {
        let name = |field| format!("lunco:prismaticSuspension:{field}");
        let Some(stiffness) = self.prim.positive(&name("stiffness"))? else { return Ok(None) };
        let (damping, most) = (self.prim.amount(&name("damping"))?, self.prim.positive(&name("maxForce"))?);
        let position = self.prim.finite(&name("restPosition"))?.unwrap_or(0.0);
        Ok(Some(Motor {
            position,
            ..drive(stiffness, damping.unwrap_or(0.0), most.unwrap_or(f64::INFINITY))
        }))
    }

    /// What `PhysxJointAPI` says of every axis, and `PhysxJointAxisAPI`, which overrides it, of this one.
    fn transmission(
        &self,
        instance: &str,
        coordinate: Coordinate,
    ) -> Result<Option<Transmission>, Diagnostic> {
        let ([travel, effort], metres) = (self.units(coordinate), self.metres);
        let own = |field| format!("physxJointAxis:{instance}:{field}");
        let amount = |name: &str| self.prim.amount(name).map(Option::unwrap_or_default);
        let speed = |name: &str| match self.prim.number(name)? {
            Some(speed) if speed < 0.0 => Err(self.prim.invalid(name, speed, "give it a value of 0 or more")),
            speed => Ok(speed),
        };
        let speed = speed(&own("maxJointVelocity"))?.or(speed("physxJoint:maxJointVelocity")?);
        let armature = self.prim.amount(&own("armature"))?.unwrap_or(amount("physxJoint:armature")?);
        let sliding = amount(&own("dynamicFrictionEffort"))? * effort;
        // PhysX adds a force to a torque, as numbers in the stage's units.
        let (coefficient, angular) = (amount("physxJoint:jointFriction")?, coordinate.is_angular());
        let per_load = if angular { [metres, 1.0] } else { [1.0, metres.recip()] };
        let transmission = Transmission {
            armature: armature * self.kilograms * if angular { metres * metres } else { 1.0 },
            max_speed: speed.filter(|speed| *speed < UNLIMITED_SPEED).map(|speed| speed * travel),
            friction_per_load: per_load.map(|unit| coefficient * unit),
            static_friction: (amount(&own("staticFrictionEffort"))? * effort).max(sliding),
            dynamic_friction: sliding,
            viscous_friction: amount(&own("viscousFrictionCoefficient"))? * effort / travel,
            ..Transmission::default()
        };
        Ok(Some(transmission).filter(|transmission| *transmission != Transmission::default()))
    }

    /// What `PhysicsJointStateAPI` says of the free slides and turns.
    pub fn states(&self, freedoms: &[Freedom]) -> Result<Vec<JointState>, Diagnostic> {
        let mut states = Vec::new();
        for (place, freedom) in freedoms.iter().enumerate().filter(|(_, freedom)| !freedom.is_locked()) {
            if let Coordinate::Slide(_) | Coordinate::Turn(_) = freedom.coordinate {
                let [unit, _] = self.units(freedom.coordinate);
                let [position, velocity] = ["position", "velocity"].map(|field| {
                    let value = self.prim.finite(&format!("state:{}:physics:{field}", freedom.name));
                    value.map(|value| value.map(|value| value * unit))
                });
                states.push(JointState { freedom: place, position: position?, velocity: velocity? });
            }
        }
        states.retain(|state| state.position.or(state.velocity).is_some());
        Ok(states)
    }
}
