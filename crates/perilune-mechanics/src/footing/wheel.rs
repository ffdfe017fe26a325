//! A wheel in the soil: the law's forces at its present slip, and the pit that slipping digs.

use glam::{DQuat, DVec2, DVec3};
use perilune_terrain::soil::{Soil, Wheel, WheelOnSoil, WheelState};

use super::{
    shear::Shear,
    spring::{SHEARING_DAMPING, SINKING_DAMPING, Spring, Surface, damping_n_s_m},
};
use crate::{screw::Screw, substeps::SUBSTEP_S};

/// A wheel that is less deep than this is not touching.
const TOUCHING_M: f64 = 1e-7;
/// The soil's pressure passes from one side of a wheel to the other over this share of its contact's length.
const REVERSAL: f64 = 0.25;

/// A wheel, and what it has done to the soil beneath it.
pub struct Roller {
    pub wheel: Wheel,
    /// Its axle, in its body's axes. Forward is the way that it rolls when it spins about this.
    pub axis: DVec3,
    law: WheelOnSoil,
    shear: Shear,
    /// See [`WheelState::direction`]. It follows the hub's travel as friction does in Dahl's model.
    pub direction: f64,
    /// How much of its sinkage it has dug by slipping.
    pub dug_m: f64,
    /// The length of its contact, and that of the wall of its pit.
    lengths_m: [f64; 2],
    /// How far its rim has turned on the soil.
    pub rolled_m: f64,
    /// The share of its width that is in an earlier rut, and the share a little way ahead.
    pub rut_shares: [f64; 2],
    /// The surface's normal, smoothed over a few ticks, which says where beneath the hub to look for it.
    pub upward: Option<DVec3>,
}

impl Roller {
    pub fn new(wheel: Wheel, axis: DVec3) -> Self {
        Self {
            wheel,
            axis,
            law: WheelOnSoil::new(wheel, &Soil::LUNAR, 0.0),
            shear: Shear::default(),
            direction: 0.0,
            dug_m: 0.0,
            lengths_m: [0.0; 2],
            rolled_m: 0.0,
            rut_shares: [0.0; 2],
            upward: None,
        }
    }

    /// Gives it the soil of the coming tick.
    pub fn set_soil(&mut self, soil: &Soil, gravity_mps2: f64) {
        self.law = WheelOnSoil::new(self.wheel, soil, gravity_mps2);
    }

    /// Adds the springs of a wheel whose hub is at this point and height, and gives its sinkage.
    pub(super) fn meet(
        &mut self,
        Surface { normal, soil, .. }: &Surface,
        rotation: DQuat,
        (hub_m, height_m): (DVec3, f64),
        (twist, mass_kg): (&Screw, f64),
        springs: &mut Vec<Spring>,
    ) -> f64 {
        let (Wheel { radius_m, width_m, .. }, axis) = (self.wheel, rotation * self.axis);
        let (level, sin_camber) = (axis.cross(*normal), axis.dot(*normal));
        let cos_camber = level.length();
        let forward = if cos_camber > 1e-6 { level / cos_camber } else { axis.any_orthonormal_vector() };
        // A wheel that leans a little sinks as its middle does, and one that lies flat as its side does.
        let sinkage_m = radius_m * cos_camber + width_m / 2.0 * sin_camber * sin_camber - height_m;
        self.dug_m = self.dug_m.min(sinkage_m.max(0.0) + 0.1 * radius_m);
        let pressed_m = (sinkage_m - self.dug_m).min(radius_m);
        if pressed_m < TOUCHING_M {
            self.shear = Shear::default();
            return sinkage_m;
        }
        let chord_m = |depth_m: f64| (depth_m * (2.0 * radius_m - depth_m)).sqrt();
        self.lengths_m = [chord_m(pressed_m), chord_m((pressed_m + self.dug_m).min(radius_m))];
        let relaxation_m = self.lengths_m[0] / 2.0;
        self.shear.fit(soil.shear_modulus_m, relaxation_m);
        let (shear_m, slips) = (self.shear.displacement_m, self.shear.displacement_m / relaxation_m);
        let mut state = WheelState::new(pressed_m, slips.x, slips.y);
        state.direction = self.direction;
        let forces = self.law.forces(state);

        let contact_m = hub_m - forward.cross(axis) * radius_m;
        let gradients = [
            Screw::push(forward, contact_m),
            Screw::push(normal.cross(forward), contact_m),
            Screw::push(forward, hub_m),
        ];
        let [bottom_mps, side_mps, hub_mps] = gradients.map(|gradient| gradient.dot(twist));
        let renewal_per_s = (hub_mps - bottom_mps).abs() / relaxation_m;
        let fading_per_s = renewal_per_s.max(self.shear.yield_per_s(DVec2::new(-bottom_mps, side_mps)));
        let load_n = forces.load_n.max(0.0);
        springs.push(Spring {
            gradient: Screw::push(*normal, contact_m),
            force_n: load_n,
            rate: 0.0,
            damping_n_s_m: damping_n_s_m(
                self.law.load_exponent() * load_n / pressed_m,
                mass_kg,
                SINKING_DAMPING,
            ),
            bounds_n: [0.0, f64::INFINITY],
        });
        let rim_n = forces.torque_nm / radius_m;
        springs.extend([(0, rim_n, -shear_m.x), (1, -forces.side_n, shear_m.y)].map(
            |(axis, force_n, shear_m)| Spring {
                gradient: gradients[axis],
                force_n,
                rate: shear_m * fading_per_s,
                damping_n_s_m: damping_n_s_m(forces.stiffness_n_m[axis], mass_kg, SHEARING_DAMPING)
                    / (1.0 + renewal_per_s * SUBSTEP_S),
                bounds_n: [-forces.strength_n[axis], forces.strength_n[axis]],
            },
        ));

        // To leave a pit that is deeper than its slip would keep, a wheel must climb the wall.
        let slip = (slips.x * self.direction.signum()).clamp(0.0, 0.999);
        let wall_m = (self.dug_m - self.wheel.dug_depth_m(slip / (1.0 - slip))).max(0.0);
        let resistance_n = forces.resistance_n + load_n * wall_m / self.lengths_m[1];
        let tilt_n = forces.thrust_n - rim_n;
        springs.push(Spring {
            gradient: gradients[2],
            force_n: tilt_n - self.direction * resistance_n,
            rate: self.direction * hub_mps.abs(),
            damping_n_s_m: damping_n_s_m(
                resistance_n / (REVERSAL * self.lengths_m[0]),
                mass_kg,
                SHEARING_DAMPING,
            ),
            bounds_n: [tilt_n - 2.0 * resistance_n, tilt_n + 2.0 * resistance_n],
        });
        sinkage_m
    }

    /// Moves on by a substep, with its bottom going forward and sideways, and its hub forward, at these speeds.
    pub(super) fn slide(&mut self, [bottom_mps, side_mps, hub_mps]: [f64; 3]) {
        let (rim_mps, [contact_m, wall_m]) = (hub_mps - bottom_mps, self.lengths_m);
        self.shear.slide(DVec2::new(-bottom_mps, side_mps), rim_mps.abs() / (contact_m / 2.0));
        let reversal = hub_mps * SUBSTEP_S / (REVERSAL * contact_m);
        self.direction = (self.direction + reversal) / (1.0 + reversal.abs());

        let digging_mps = (-bottom_mps * rim_mps.signum()).min(rim_mps.abs()).max(0.0);
        let travel_m = (hub_mps * hub_mps + side_mps * side_mps).sqrt() * SUBSTEP_S;
        let dug_m = self.dug_m + self.wheel.dug_layer_m() * digging_mps * SUBSTEP_S / wall_m;
        self.dug_m = (dug_m / (1.0 + travel_m / wall_m)).min(self.wheel.deepest_pit_m());
        self.rolled_m += rim_mps.abs() * SUBSTEP_S;
        let [here, ahead] = &mut self.rut_shares;
        *here += (*ahead - *here) * (2.0 * travel_m / self.wheel.radius_m).min(1.0);
    }

    pub(super) fn lift(&mut self) {
        *self = Self::new(self.wheel, self.axis);
    }
}
