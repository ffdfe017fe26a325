//! Solves a mechanism's rows together, within their bounds, by an active set method.

use super::{
    envelope::Envelope,
    geometry::Screw,
    rows::{Pass, Row},
};

/// How often bounded rows may change sides in one solve.
const ATTEMPTS: usize = 4;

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
        self.free.clear();
        self.steps.clear();
        for (index, row) in self.rows.iter().enumerate() {
            let wanted = row.residual(pass, velocities);
            if !row.is_clamped(wanted) {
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
            self.steps.extend(self.free.iter().map(|index| self.rows[*index].residual(pass, velocities)));
        }
    }

    /// Whether a solve has left some row unmet that its bounds would let it meet.
    pub fn is_unmet(&self, pass: Pass, velocities: &[Screw]) -> bool {
        let mut residuals = self.rows.iter().map(|row| (row, row.residual(pass, velocities)));
        residuals.any(|(row, residual)| residual.abs() > 1e-6 && !row.is_clamped(residual))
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
