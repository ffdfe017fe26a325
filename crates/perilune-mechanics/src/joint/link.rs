//! One body of a mechanism, as it stands in a substep.

use avian3d::{
    dynamics::solver::solver_body::{SolverBody, SolverBodyInertia},
    prelude::*,
};
use bevy::prelude::*;
use glam::{DMat3, DQuat, DVec3};
use perilune_frames::Pose;

use crate::screw::{Screw, SpatialInertia};

pub(super) type BodyData<'a> =
    (&'a Position, &'a Rotation, &'a ComputedCenterOfMass, Option<&'a SolverBodyInertia>);

/// A link that joints cannot move has no inverse mass or inertia.
pub(super) struct Link {
    pub body: Entity,
    /// Its centre of mass and its rotation as the tick began, from which Avian counts its motion.
    start: (DVec3, DQuat),
    centre_in_body: DVec3,
    inverse_mass: f64,
    inverse_inertia: DMat3,
    inertia: DMat3,
    /// These two count from the mechanism's origin.
    pub pose: Pose,
    pub centre: DVec3,
}

impl Link {
    pub fn new(body: Entity) -> Self {
        Self {
            body,
            start: (DVec3::ZERO, DQuat::IDENTITY),
            centre_in_body: DVec3::ZERO,
            inverse_mass: 0.0,
            inverse_inertia: DMat3::ZERO,
            inertia: DMat3::ZERO,
            pose: Pose::IDENTITY,
            centre: DVec3::ZERO,
        }
    }

    /// Reads what holds for the whole of a tick.
    pub fn prepare(&mut self, bodies: &Query<BodyData>, is_dynamic: bool) {
        let Ok((position, rotation, centre, inertia)) = bodies.get(self.body) else { return };
        (self.start, self.centre_in_body) = ((position.0 + rotation.0 * centre.0, rotation.0), centre.0);
        if let Some(inertia) = inertia.filter(|_| is_dynamic) {
            self.inverse_mass = inertia.effective_inv_mass().x;
            self.inverse_inertia = inertia.effective_inv_angular_inertia().to_mat3();
            self.inertia = self.inverse_inertia.inverse();
        }
    }

    /// Where its centre of mass has got to, in the physics frame.
    pub fn centre_now(&self, solver: &SolverBody) -> DVec3 {
        self.start.0 + solver.delta_position
    }

    /// Takes the pose that the substeps so far have given it.
    pub fn place(&mut self, solver: &SolverBody, origin: DVec3) {
        let turned = solver.delta_rotation.0 * self.start.1;
        self.centre = (self.start.0 - origin) + solver.delta_position;
        self.pose = Pose::new(self.centre - turned * self.centre_in_body, turned);
    }

    pub fn twist(&self, solver: &SolverBody) -> Screw {
        Screw::moving(solver.linear_velocity, solver.angular_velocity, self.centre)
    }

    pub fn set_twist(&self, solver: &mut SolverBody, twist: &Screw) {
        let (linear, spin) = twist.parts();
        (solver.linear_velocity, solver.angular_velocity) = (linear + spin.cross(self.centre), spin);
    }

    pub fn spatial_inertia(&self) -> SpatialInertia {
        SpatialInertia::new(self.inverse_mass.recip(), self.centre, &self.inertia)
    }

    /// The change of twist that an impulse would make if the link were free.
    pub fn respond(&self, impulse: &Screw) -> Screw {
        let (linear, moment) = impulse.parts();
        let spin = self.inverse_inertia * (moment - self.centre.cross(linear));
        Screw::moving(linear * self.inverse_mass, spin, self.centre)
    }
}
