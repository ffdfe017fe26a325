//! Constraints as the rows of one linear system. The [module above](super) explains the terms.

use super::{
    freedom::{Motor, Transmission},
    link::Link,
};
use crate::{footing::Spring, screw::Screw, substeps::SUBSTEP_S};

/// The share of a joint's error that a substep removes: the factor of Baumgarte stabilisation.
const CORRECTION: f64 = 0.5;
/// The fastest that a joint is pulled together, and how much of that its bodies keep, per second.
/// What they keep makes up for the speed that a straight step loses on a curved path.
const FASTEST_CORRECTION: [f64; 2] = [2.0, 0.05];
/// The compliance of a rigid row, as a share of its inverse effective mass. A loop of joints has
/// redundant rows, and without it the matrix would be singular.
const REGULARISATION: f64 = 1e-8;
/// A coordinate that moves more slowly than this, in metres or radians a second, has its static friction.
const STICKING: f64 = 1e-3;
/// Against a speed limit, a drive presses no harder than would bring its bodies to this many times the
/// limit in a substep. Harder, it would overcome the limit's regularisation.
const HARDEST_STALL: f64 = 1e5;

/// The two solves of a substep.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    /// Before the bodies move, with the speed that corrects their errors.
    Correct,
    /// After, to take that speed away again.
    Relax,
}

/// What a row lies between, which decides how it is solved.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Span {
    /// The ground, and then a link.
    Ground,
    /// A link's parent in the tree, and then the link.
    Edge,
    /// Any other two links.
    Loop,
}

/// Asks that `rate + bias + softness * impulse` be zero, with the impulse between its bounds.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub span: Span,
    pub links: [usize; 2],
    /// Its row of the Jacobian: what turns the second link's twist, less the first's, into the rate.
    pub gradient: Screw,
    /// The change of rate that a unit impulse would make if both links were free.
    inverse_effective_mass: f64,
    /// For each [`Pass`].
    pub bias: [f64; 2],
    pub softness: [f64; 2],
    /// Added to the matrix's diagonal. It is no less than either softness.
    pub compliance: f64,
    pub bounds: [f64; 2],
    pub impulse: f64,
}

/// The bias in each [`Pass`] that brings a locked coordinate back from this error.
pub(super) fn locking_bias(error: f64) -> [f64; 2] {
    FASTEST_CORRECTION.map(|fastest| (CORRECTION / SUBSTEP_S * error).clamp(-fastest, fastest))
}

impl Row {
    /// A row that can only push, and as yet asks for nothing.
    pub fn new(span: Span, links: [usize; 2], gradient: Screw) -> Self {
        Self {
            span,
            links,
            gradient,
            inverse_effective_mass: 0.0,
            bias: [0.0; 2],
            softness: [0.0; 2],
            compliance: 0.0,
            bounds: [0.0, f64::INFINITY],
            impulse: 0.0,
        }
    }

    /// Readies the row to be rigid, or to have gains for each unit of mass.
    pub fn weighed(self, links: &[Link]) -> Self {
        let [a, b] = self.links.map(|link| self.gradient.dot(&links[link].respond(&self.gradient)));
        Self { inverse_effective_mass: a + b, ..self }
    }

    pub fn rate(&self, velocities: &[Screw]) -> f64 {
        self.gradient.dot(&(velocities[self.links[1]] - velocities[self.links[0]]))
    }

    /// Gives an impulse to its two links alone, as if they were free.
    pub fn apply(&self, impulse: f64, links: &[Link], velocities: &mut [Screw]) {
        for (link, sign) in self.links.into_iter().zip([-1.0, 1.0]) {
            velocities[link].add_scaled(&links[link].respond(&self.gradient), sign * impulse);
        }
    }

    fn with(self, bias: [f64; 2], softness: f64, bounds: [f64; 2], impulse: f64) -> Self {
        let compliance = softness.max(REGULARISATION * self.inverse_effective_mass);
        Self {
            bias,
            softness: [compliance; 2],
            compliance,
            bounds,
            impulse: impulse.max(bounds[0]).min(bounds[1]),
            ..self
        }
    }

    /// Keeps a coordinate within its limits, of which only the nearer can matter.
    pub fn limited(self, position: f64, [low, high]: [f64; 2], impulse: f64) -> Self {
        let (error, bounds) = match position - low < high - position {
            _ if low == high => (position - low, [f64::NEG_INFINITY, f64::INFINITY]),
            true => (position - low, [0.0, f64::INFINITY]),
            false => (position - high, [f64::NEG_INFINITY, 0.0]),
        };
        let bias = match locking_bias(error) {
            _ if low < position && position < high => [error / SUBSTEP_S; 2],
            [correcting, _] if low < high => [correcting, 0.0],
            locking => locking,
        };
        self.with(bias, 0.0, bounds, impulse)
    }

    /// A spring and damper whose force is taken at the substep's end, unless they have no gain.
    pub fn driven(self, position: f64, motor: &Motor, armature: f64, impulse: f64) -> Option<Self> {
        let most = motor.most_effort * SUBSTEP_S;
        if motor.braked {
            return Some(self.with([0.0; 2], 0.0, [-most, most], impulse));
        }
        let gain = motor.stiffness * SUBSTEP_S + motor.damping;
        let with_armature = |inverse_mass: f64| inverse_mass / (1.0 + armature * inverse_mass);
        let softness = if motor.per_mass { with_armature(self.inverse_effective_mass) } else { 1.0 }
            / (gain * SUBSTEP_S);
        let bias =
            motor.stiffness / gain * (position - motor.position) - motor.damping / gain * motor.velocity;
        softness.is_finite().then(|| self.with([bias; 2], softness, [-most, most], impulse))
    }

    /// Resists any change of rate with an armature, and the rate itself with viscous friction.
    pub fn with_armature(self, transmission: &Transmission, impulse: f64) -> Option<Self> {
        let mass = transmission.armature + transmission.viscous_friction * SUBSTEP_S;
        let bias = -transmission.rate * transmission.armature / mass;
        mass.is_normal()
            .then(|| self.with([bias; 2], mass.recip(), [f64::NEG_INFINITY, f64::INFINITY], impulse))
    }

    /// Holds a coordinate still, up to the Coulomb friction of a joint that bears this force and torque.
    pub fn with_friction(self, transmission: &Transmission, load: [f64; 2], impulse: f64) -> Option<Self> {
        let Transmission { static_friction, dynamic_friction, friction_per_load: per_load, rate, .. } =
            *transmission;
        let unloaded = if rate.abs() < STICKING { static_friction } else { dynamic_friction };
        let most = (unloaded + per_load[0] * load[0] + per_load[1] * load[1]) * SUBSTEP_S;
        (most > 0.0).then(|| self.with([0.0; 2], 0.0, [-most, most], impulse))
    }

    /// Keeps the rate from falling below `rate`.
    pub fn at_least(self, rate: f64, impulse: f64) -> Self {
        self.with([-rate; 2], 0.0, [0.0, f64::INFINITY], impulse)
    }

    /// Keeps the rate from rising above `rate`.
    pub fn at_most(self, rate: f64, impulse: f64) -> Self {
        self.with([-rate; 2], 0.0, [f64::NEG_INFINITY, 0.0], impulse)
    }

    /// Makes a drive or a limit give way to a speed limit on the same coordinate.
    pub fn yielding_to(self, max_speed: f64) -> Self {
        let most = max_speed * (1.0 + HARDEST_STALL * self.compliance / self.inverse_effective_mass);
        Self { bias: self.bias.map(|bias| bias.max(-most).min(most)), ..self }
    }

    /// The rate that the row still lacks.
    pub fn residual(&self, pass: Pass, velocities: &[Screw]) -> f64 {
        -(self.rate(velocities) + self.bias[pass as usize] + self.softness[pass as usize] * self.impulse)
    }

    /// Whether the impulse is at a bound that keeps it from removing this residual.
    pub fn is_clamped(&self, residual: f64) -> bool {
        (self.impulse <= self.bounds[0] && residual <= 0.0)
            || (self.impulse >= self.bounds[1] && residual >= 0.0)
    }

    /// Gives the soil's force, taken at the substep's end.
    pub fn sprung(self, spring: &Spring, impulse: f64) -> Self {
        let bias = -spring.rate - spring.force_n / spring.damping_n_s_m;
        let bounds = spring.bounds_n.map(|bound_n| bound_n * SUBSTEP_S);
        self.with([bias; 2], (spring.damping_n_s_m * SUBSTEP_S).recip(), bounds, impulse)
    }
}
