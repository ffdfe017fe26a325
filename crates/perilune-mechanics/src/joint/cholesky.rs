//! Cholesky's factors of a dense symmetric matrix.

/// A lower triangle, row by row. The diagonal is kept as its reciprocal.
#[derive(Default)]
pub(super) struct Cholesky {
    size: usize,
    values: Vec<f64>,
}

impl Cholesky {
    pub fn clear(&mut self) {
        self.size = 0;
        self.values.clear();
    }

    /// Adds and factors the next row of the matrix, given from its first column to its diagonal.
    pub fn push_row(&mut self, entries: impl Iterator<Item = f64>) {
        let (row, start) = (self.size, self.values.len());
        self.size += 1;
        self.values.extend(entries);
        let (earlier, this) = self.values.split_at_mut(start);
        forward(earlier, &mut this[..row]);
        let (left, diagonal) = (&this[..row], this[row]);
        // A row that others imply leaves only rounding.
        this[row] = (diagonal - dot(left, left)).max(diagonal * 1e-13).sqrt().recip();
    }

    /// Turns a right-hand side into the solution.
    pub fn solve(&self, vector: &mut [f64]) {
        forward(&self.values, vector);
        for row in (0..vector.len()).rev() {
            let entries = &self.values[row * (row + 1) / 2..];
            let solved = vector[row] * entries[row];
            vector[row] = solved;
            vector[..row].iter_mut().zip(entries).for_each(|(value, entry)| *value -= entry * solved);
        }
    }
}

/// Substitutes forward through as many rows of a triangle as the vector has parts.
fn forward(triangle: &[f64], vector: &mut [f64]) {
    for row in 0..vector.len() {
        let entries = &triangle[row * (row + 1) / 2..];
        vector[row] = (vector[row] - dot(&vector[..row], entries)) * entries[row];
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
