//! Solves a mechanism's locks and rows together, within the rows' bounds, by an active set method.

use super::{
    cholesky::Cholesky,
    link::Link,
    rows::{Pass, Row, Span},
    tree::{Response, Tree},
};
use crate::screw::Screw;

/// How often bounded rows may change sides in one solve.
const ATTEMPTS: usize = 4;

/// The constraints of one substep, and the factors of those that are not held at a bound.
#[derive(Default)]
pub(super) struct System {
    pub tree: Tree,
    pub rows: Vec<Row>,
    /// The last rows are gears, and these are the rest of their gradients.
    pub leaders: Vec<Row>,
    /// One over the compliance of each row that is free to change, and 0 for one at a bound.
    masses: Vec<f64>,
    /// The masses that the factors are for, if there are any yet.
    factored: Option<Vec<f64>>,
    spare: Vec<f64>,
    /// The free rows that close loops, what each does to the tree, and the factors of their Schur complement.
    loops: Vec<usize>,
    loop_responses: Vec<Response>,
    loop_factors: Cholesky,
    loop_steps: Vec<f64>,
    response: Response,
    steps: Vec<f64>,
}

impl System {
    /// Starts a substep. `ground` is the place of the link that never moves.
    pub fn clear(&mut self, ground: usize) {
        self.tree.clear(ground);
        self.rows.clear();
        self.leaders.clear();
        if let Some(old) = self.factored.take() {
            self.spare = old;
        }
    }

    /// Changes the impulses and the links' velocities until the locks and the rows hold.
    pub fn solve(&mut self, pass: Pass, links: &[Link], velocities: &mut [Screw]) {
        let mass = |row: &Row| {
            if row.is_clamped(row.residual(pass, velocities)) { 0.0 } else { row.compliance.recip() }
        };
        self.masses.clear();
        self.masses.extend(self.rows.iter().map(mass));
        for attempt in 1.. {
            if self.factored.as_ref() != Some(&self.masses) {
                self.factor(links);
            }
            self.find_steps(pass, velocities);
            let overshoots = |row: &Row, step: f64| {
                row.impulse + step < row.bounds[0] || row.impulse + step > row.bounds[1]
            };
            if !self.rows.iter().zip(&self.steps).any(|(row, step)| overshoots(row, *step)) {
                self.rows.iter_mut().zip(&self.steps).for_each(|(row, step)| row.impulse += step);
                velocities
                    .iter_mut()
                    .zip(&self.response.changes)
                    .for_each(|(twist, change)| *twist += *change);
                return self.tree.load_locks(&self.response, &self.rows, &self.steps);
            }
            // Rows that overshoot stop at their bounds, and the others are solved again without them.
            for ((row, mass), step) in self.rows.iter_mut().zip(&mut self.masses).zip(&self.steps) {
                if overshoots(row, *step) {
                    let impulse = (row.impulse + step).max(row.bounds[0]).min(row.bounds[1]);
                    row.apply(impulse - row.impulse, links, velocities);
                    (row.impulse, *mass) = (impulse, 0.0);
                } else if attempt >= ATTEMPTS && row.bounds != [f64::NEG_INFINITY, f64::INFINITY] {
                    *mass = 0.0;
                }
            }
        }
    }

    /// Whether a solve has left some row unmet that its bounds would let it meet.
    pub fn is_unmet(&self, pass: Pass, velocities: &[Screw]) -> bool {
        let plain = &self.rows[..self.rows.len() - self.leaders.len()];
        let mut residuals = plain.iter().map(|row| (row, row.residual(pass, velocities)));
        residuals.any(|(row, residual)| residual.abs() > 1e-6 && !row.is_clamped(residual))
    }

    fn factor(&mut self, links: &[Link]) {
        self.factored.get_or_insert_with(|| std::mem::take(&mut self.spare)).clone_from(&self.masses);
        self.tree.factor(links, &self.rows, &self.masses);
        self.loops.clear();
        self.loops.extend(
            (0..self.rows.len()).filter(|row| self.rows[*row].span == Span::Loop && self.masses[*row] > 0.0),
        );
        self.loop_responses.resize_with(self.loops.len().max(self.loop_responses.len()), Response::default);
        self.loop_factors.clear();
        for (place, (row, response)) in self.loops.iter().zip(&mut self.loop_responses).enumerate() {
            let parts =
                |row: usize| [&self.rows[row]].into_iter().chain(leader(&self.rows, &self.leaders, row));
            self.tree.respond(parts(*row), links.len(), response);
            let rate = |row: usize| {
                parts(row).map(|part| part.rate(&response.changes)).reduce(|a, b| a + b).unwrap_or(0.0)
            };
            let others = self.loops[..place].iter().map(|other| rate(*other));
            self.loop_factors.push_row(others.chain([rate(*row) + self.rows[*row].compliance]));
        }
    }

    /// The change of each free row's impulse, and of each link's twist, if no row had bounds.
    fn find_steps(&mut self, pass: Pass, velocities: &[Screw]) {
        let Self { rows, leaders, masses, steps, response, .. } = self;
        let push =
            |(row, mass): (&Row, &f64)| if *mass > 0.0 { mass * row.residual(pass, velocities) } else { 0.0 };
        steps.clear();
        steps.extend(rows.iter().zip(&*masses).map(push));
        self.tree.meet(pass, velocities, (rows, masses, steps), response);

        let lacking = |row: &usize| {
            let led = leader(rows, leaders, *row)
                .map_or(0.0, |it| it.rate(velocities) + it.rate(&response.changes));
            rows[*row].residual(pass, velocities) - rows[*row].rate(&response.changes) - led
        };
        self.loop_steps.clear();
        self.loop_steps.extend(self.loops.iter().map(lacking));
        self.loop_factors.solve(&mut self.loop_steps);
        self.loop_responses
            .iter()
            .zip(&self.loop_steps)
            .for_each(|(unit, step)| response.add_scaled(unit, *step));

        for ((row, mass), step) in
            rows.iter().zip(&*masses).zip(&mut *steps).filter(|((_, mass), _)| **mass > 0.0)
        {
            *step -= mass * row.rate(&response.changes);
        }
        self.loops.iter().zip(&self.loop_steps).for_each(|(row, step)| steps[*row] = *step);
    }
}

/// The rest of a row's gradient, if it is a gear's.
fn leader<'a>(rows: &[Row], leaders: &'a [Row], row: usize) -> Option<&'a Row> {
    leaders.get((row + leaders.len()).checked_sub(rows.len())?)
}
