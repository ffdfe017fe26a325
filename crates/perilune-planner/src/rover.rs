//! A vehicle, as far as the search needs to know it.

use glam::Vec3;

/// A solar panel. Its vectors are unit, in axes with +Y up from the ground and -Z the way the vehicle goes.
#[derive(Clone, Copy, Debug)]
pub struct Panel {
    /// Its area times its efficiency.
    pub aperture_m2: f32,
    /// How it faces.
    pub facing: Facing,
}

/// How a [`Panel`] faces.
#[derive(Clone, Copy, Debug)]
pub enum Facing {
    /// Along this normal.
    Fixed(Vec3),
    /// As near the Sun as turning about this axis allows.
    AboutAxis(Vec3),
    /// At the Sun.
    Sun,
}

/// A battery, with the meanings that its attributes have.
#[derive(Clone, Copy, Debug)]
pub struct Battery {
    /// What it holds at a state of charge of 1.
    pub capacity_wh: f32,
    /// What it holds at the start.
    pub stored_wh: f32,
    /// What it holds when it is empty.
    pub floor_wh: f32,
    /// What it holds when it is full.
    pub ceiling_wh: f32,
    /// The share of the energy at its terminals that is stored.
    pub charge_efficiency: f32,
    /// The share of the stored energy that reaches its terminals.
    pub discharge_efficiency: f32,
    /// The most power that it takes.
    pub most_charge_w: f32,
    /// The most power that it gives.
    pub most_discharge_w: f32,
}

/// What the motors draw for each metre across the map, by the slope along the way.
#[derive(Clone, Debug)]
pub struct Traction(Vec<Option<f32>>);

impl Traction {
    const STEEPEST_DEG: f32 = 45.0;
    const STEP_DEG: f32 = 0.5;

    /// Tabulates joules a metre against degrees uphill. There are none for a slope that the wheels cannot take.
    pub fn new(mut j_per_m: impl FnMut(f64) -> Option<f64>) -> Self {
        let steps = (Self::STEEPEST_DEG / Self::STEP_DEG) as i16;
        let at = |step: i16| j_per_m(f64::from(f32::from(step) * Self::STEP_DEG)).map(|energy| energy as f32);
        Self((-steps..=steps).map(at).collect())
    }

    pub(super) fn j_per_m(&self, rise_m: f32, run_m: f32) -> Option<f32> {
        let steps = ((rise_m / run_m).atan().to_degrees() + Self::STEEPEST_DEG) / Self::STEP_DEG;
        let index = (steps >= 0.0).then_some(steps as usize)?;
        let (below, above) = ((*self.0.get(index)?)?, (*self.0.get(index + 1)?)?);
        Some(below + (above - below) * steps.fract())
    }

    /// The steepest slope that the wheels can climb, if they can move at all.
    pub(super) fn steepest_deg(&self) -> Option<f32> {
        Some(self.0.iter().rposition(Option::is_some)? as f32 * Self::STEP_DEG - Self::STEEPEST_DEG)
    }
}

/// A vehicle's eye, power system and wheels.
#[derive(Clone, Debug, Default)]
pub struct Rover {
    /// The height above the ground of the eye at which light and Earth view are judged.
    pub mast_m: f64,
    /// The panels that feed the battery. They are taken to see the Sun as the eye does.
    pub panels: Vec<Panel>,
    /// Without one, charge is no part of the search.
    pub battery: Option<Battery>,
    /// What it always draws.
    pub idle_w: f32,
    /// What it draws besides while it drives, whatever the ground.
    pub moving_w: f32,
    /// Without it, any slope can be driven, for nothing more.
    pub traction: Option<Traction>,
}

impl Rover {
    /// The panels' power for each W/m² from `to_sun`, on ground with this normal, as it faces along `heading`.
    pub(super) fn aperture_m2(&self, to_sun: Vec3, normal: Vec3, heading: Vec3) -> f32 {
        let in_own_axes = || {
            let right = heading.cross(normal).normalize_or_zero();
            Vec3::new(to_sun.dot(right), to_sun.dot(normal), to_sun.dot(right.cross(normal)))
        };
        let cosine = |facing| match facing {
            Facing::Fixed(normal) => in_own_axes().dot(normal).max(0.0),
            Facing::AboutAxis(axis) => in_own_axes().cross(axis).length(),
            Facing::Sun => 1.0,
        };
        self.panels.iter().map(|panel| panel.aperture_m2 * cosine(panel.facing)).sum()
    }

    pub(super) fn draws_power(&self) -> bool {
        let motors_draw = |traction: &Traction| traction.0.iter().flatten().any(|energy| *energy > 0.0);
        self.idle_w > 0.0 || self.moving_w > 0.0 || self.traction.as_ref().is_some_and(motors_draw)
    }
}
