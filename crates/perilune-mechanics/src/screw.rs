//! Spatial vectors and inertias, as in Roy Featherstone's *Rigid Body Dynamics Algorithms* (2008).
//!
//! All those of one mechanism are taken about one origin and along the frame's own axes, so they add
//! with no transform between links.

use std::ops::{AddAssign, Neg, Sub};

use glam::{DMat3, DVec3};

/// A linear and an angular part. It is a *twist*, the velocity of a body's point at the origin and the
/// body's spin; or a *wrench*, a force or an impulse and its moment about the origin.
#[derive(Clone, Copy, Debug, Default)]
pub struct Screw(pub [f64; 6]);

impl Screw {
    pub fn new(linear: DVec3, angular: DVec3) -> Self {
        Self([linear.x, linear.y, linear.z, angular.x, angular.y, angular.z])
    }

    /// The wrench of a push along `direction` at `point`.
    pub fn push(direction: DVec3, point: DVec3) -> Self {
        Self::new(direction, point.cross(direction))
    }

    /// The twist of a body that has this spin, and whose point at `point` has this velocity.
    pub fn moving(velocity: DVec3, spin: DVec3, point: DVec3) -> Self {
        Self::new(velocity + point.cross(spin), spin)
    }

    pub fn parts(&self) -> (DVec3, DVec3) {
        let [x, y, z, roll, pitch, yaw] = self.0;
        (DVec3::new(x, y, z), DVec3::new(roll, pitch, yaw))
    }

    /// Of a wrench and a twist: the power, or the rate of the coordinate whose gradient the wrench is.
    #[inline(always)]
    pub fn dot(&self, other: &Self) -> f64 {
        let (a, b) = (&self.0, &other.0);
        (a[0] * b[0] + a[2] * b[2] + a[4] * b[4]) + (a[1] * b[1] + a[3] * b[3] + a[5] * b[5])
    }

    #[inline(always)]
    pub fn add_scaled(&mut self, other: &Self, scale: f64) {
        *self = Self(std::array::from_fn(|part| self.0[part] + other.0[part] * scale));
    }
}

impl AddAssign for Screw {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = Self(std::array::from_fn(|part| self.0[part] + other.0[part]));
    }
}

impl Sub for Screw {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|part| self.0[part] - other.0[part]))
    }
}

impl Neg for Screw {
    type Output = Self;

    fn neg(self) -> Self {
        Self(self.0.map(|part| -part))
    }
}

/// The symmetric matrix that turns a twist into a momentum, by its columns.
#[derive(Clone, Copy, Default)]
pub struct SpatialInertia([Screw; 6]);

impl SpatialInertia {
    /// Of a rigid body whose centre of mass is at `centre`, and whose `inertia` is about that centre.
    pub fn new(mass: f64, centre: DVec3, inertia: &DMat3) -> Self {
        let DVec3 { x, y, z } = centre;
        // The velocity that a unit spin about each axis gives the centre of mass.
        let swings = [DVec3::new(0.0, -z, y), DVec3::new(z, 0.0, -x), DVec3::new(-y, x, 0.0)];
        let sliding = |axis: usize| Screw::new(DVec3::AXES[axis] * mass, swings[axis] * -mass);
        let turning = |axis: usize| {
            let momentum = swings[axis] * mass;
            Screw::new(momentum, inertia.col(axis) + centre.cross(momentum))
        };
        Self([sliding(0), sliding(1), sliding(2), turning(0), turning(1), turning(2)])
    }

    #[inline(always)]
    pub fn times(&self, twist: &Screw) -> Screw {
        let mut momentum = Screw::default();
        self.0.iter().zip(twist.0).for_each(|(column, part)| momentum.add_scaled(column, part));
        momentum
    }

    /// Adds `scale` times the outer product of a wrench with itself.
    #[inline(always)]
    pub fn add_outer(&mut self, wrench: &Screw, scale: f64) {
        self.0.iter_mut().zip(wrench.0).for_each(|(column, part)| column.add_scaled(wrench, part * scale));
    }

    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(column, more)| *column += more);
    }
}
