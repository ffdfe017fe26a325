//! A mechanism's constraints as the rows of one linear system, and its solution within their bounds.

use super::{envelope::Envelope, freedom::Motor, geometry::Screw};
use crate::substeps::SUBSTEP_S;

/// The share of a joint's error that a substep removes.
const CORRECTION: f64 = 0.5;
/// The fastest that a joint is pulled together, and how much of that its bodies keep, per second.
/// What they keep makes up for the speed that a straight step loses on a curved path.
const FASTEST_CORRECTION: [f64; 2] = [2.0, 0.05];
/// A rigid row yields by this share of its bodies' response, which lets loops of joints be solved.
const REGULARISATION: f64 = 1e-8;
/// How often bounded rows may change sides in one solve.
const ATTEMPTS: usize = 4;

/// The two solves of a substep.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    /// Before the bodies move, with the speed that corrects their errors.
    Correct,
    /// After, to take that speed away again.
    Relax,
}

/// Asks that `rate + bias + softness * impulse` be zero, with the impulse between its bounds.
#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    pub links: [usize; 2],
    pub gradient: [Screw; 2],
    /// What a unit impulse does to each link's velocity.
    pub response: [Screw; 2],
    /// For each [`Pass`].
    pub bias: [f64; 2],
    pub softness: [f64; 2],
    /// Added to the diagonal. It is no less than either softness.
    pub compliance: f64,
    pub bounds: [f64; 2],
    pub impulse: f64,
}

impl Row {
    /// The change of rate that a unit impulse makes.
    pub fn inverse_effective_mass(&self) -> f64 {
        self.gradient[0].dot(&self.response[0]) + self.gradient[1].dot(&self.response[1])
    }

    pub fn rate(&self, velocities: &[Screw]) -> f64 {
        self.gradient[0].dot(&velocities[self.links[0]]) + self.gradient[1].dot(&velocities[self.links[1]])
    }

    pub fn apply(&self, impulse: f64, velocities: &mut [Screw]) {
        velocities[self.links[0]].add_scaled(&self.response[0], impulse);
        velocities[self.links[1]].add_scaled(&self.response[1], impulse);
    }

    fn with(self, bias: [f64; 2], softness: f64, bounds: [f64; 2], impulse: f64) -> Self {
        let compliance = softness.max(REGULARISATION * self.inverse_effective_mass());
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
        let (closing, correcting) = (error / SUBSTEP_S, CORRECTION * error / SUBSTEP_S);
        let bias = match FASTEST_CORRECTION {
            _ if low < position && position < high => [closing; 2],
            [push, _] if low < high => [correcting.clamp(-push, push), 0.0],
            [push, kept] => [correcting.clamp(-push, push), correcting.clamp(-kept, kept)],
        };
        self.with(bias, 0.0, bounds, impulse)
    }

    /// A spring and damper whose force is taken at the substep's end, unless they have no gain.
    pub fn driven(self, position: f64, motor: &Motor, impulse: f64) -> Option<Self> {
        let most = motor.most_effort * SUBSTEP_S;
        if motor.braked {
            return Some(self.with([0.0; 2], 0.0, [-most, most], impulse));
        }
        let gain = motor.stiffness * SUBSTEP_S + motor.damping;
        let softness = if motor.per_mass { self.inverse_effective_mass() } else { 1.0 } / (gain * SUBSTEP_S);
        let bias =
            motor.stiffness / gain * (position - motor.position) - motor.damping / gain * motor.velocity;
        softness.is_finite().then(|| self.with([bias; 2], softness, [-most, most], impulse))
    }

    fn coupling(&self, other: &Self) -> f64 {
        let ([a, b], [c, d]) = (self.links, other.links);
        let term = |shared: bool, mine: usize, theirs: usize| {
            if shared { self.gradient[mine].dot(&other.response[theirs]) } else { 0.0 }
        };
        term(a == c, 0, 0) + term(a == d, 0, 1) + term(b == c, 1, 0) + term(b == d, 1, 1)
    }
}

/// The rows of one substep, and the factors of those that are not held at a bound.
#[derive(Default)]
pub(super) struct System {
    pub rows: Vec<Row>,
    factors: Envelope,
    /// The rows that the factors are of.
    factored: Vec<usize>,
    free: Vec<usize>,
    steps: Vec<f64>,
    first_rows: Vec<usize>,
}

impl System {
    pub fn clear(&mut self) {
        self.rows.clear();
        self.factored.clear();
    }

    /// Changes the impulses and the links' velocities until the rows hold. Links from `dynamic` on
    /// cannot be moved.
    pub fn solve(&mut self, pass: Pass, velocities: &mut [Screw], dynamic: usize) {
        let residual = |row: &Row, velocities: &[Screw]| {
            -(row.rate(velocities) + row.bias[pass as usize] + row.softness[pass as usize] * row.impulse)
        };
        self.free.clear();
        self.steps.clear();
        for (index, row) in self.rows.iter().enumerate() {
            let wanted = residual(row, velocities);
            if !((row.impulse <= row.bounds[0] && wanted <= 0.0)
                || (row.impulse >= row.bounds[1] && wanted >= 0.0))
            {
                self.free.push(index);
                self.steps.push(wanted);
            }
        }
        for attempt in 1.. {
            if self.free != self.factored {
                self.factor(dynamic);
            }
            if self.free.is_empty() {
                return;
            }
            self.factors.solve(&mut self.steps);
            let fits = |row: &Row, step: f64| {
                !(row.impulse + step < row.bounds[0] || row.impulse + step > row.bounds[1])
            };
            let all_fit =
                self.free.iter().zip(&self.steps).all(|(index, step)| fits(&self.rows[*index], *step));
            let mut steps = self.steps.iter();
            // Rows that overshoot stop at their bounds, and the others are solved again without them.
            self.free.retain(|index| {
                let (row, step) = (&mut self.rows[*index], steps.next().copied().unwrap_or(0.0));
                let moves = all_fit || !fits(row, step);
                if moves {
                    let impulse = (row.impulse + step).max(row.bounds[0]).min(row.bounds[1]);
                    row.apply(impulse - row.impulse, velocities);
                    row.impulse = impulse;
                }
                !moves && (attempt < ATTEMPTS || row.bounds == [f64::NEG_INFINITY, f64::INFINITY])
            });
            if all_fit {
                return;
            }
            self.steps.clear();
            self.steps.extend(self.free.iter().map(|index| residual(&self.rows[*index], velocities)));
        }
    }

    fn factor(&mut self, dynamic: usize) {
        self.factored.clone_from(&self.free);
        self.factors.clear();
        self.first_rows.clear();
        self.first_rows.resize(dynamic, usize::MAX);
        for (place, index) in self.free.iter().enumerate() {
            let (row, mut first) = (&self.rows[*index], place);
            for link in row.links {
                if let Some(first_row) = self.first_rows.get_mut(link) {
                    *first_row = place.min(*first_row);
                    first = first.min(*first_row);
                }
            }
            let others = self.free[first..place].iter().map(|other| row.coupling(&self.rows[*other]));
            self.factors.push_row(first, others.chain([row.inverse_effective_mass() + row.compliance]));
        }
    }
}
