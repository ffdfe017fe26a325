//! Cholesky factors of a sparse symmetric matrix, kept within each row's envelope.

/// A lower triangle in which each row is stored from its first entry that may not be zero.
#[derive(Default)]
pub(super) struct Envelope {
    /// Each row's first column, and where the row starts among the values.
    rows: Vec<(usize, usize)>,
    values: Vec<f64>,
}

impl Envelope {
    pub fn clear(&mut self) {
        self.rows.clear();
        self.values.clear();
    }

    /// Adds and factors the next row of the matrix, given from column `first` to its diagonal.
    pub fn push_row(&mut self, first: usize, entries: impl Iterator<Item = f64>) {
        let (row, start) = (self.rows.len(), self.values.len());
        self.rows.push((first, start));
        self.values.extend(entries);
        let (earlier, this) = self.values.split_at_mut(start);
        for column in first..row {
            let (other_first, other_start) = self.rows[column];
            let other = &earlier[other_start..=other_start + column - other_first];
            let (shared, at) = (first.max(other_first), column - first);
            let known = dot(&this[shared - first..at], &other[shared - other_first..]);
            this[at] = (this[at] - known) * other[column - other_first];
        }
        let (left, diagonal) = (&this[..row - first], this[row - first]);
        // A row that others imply leaves only rounding. The diagonal is kept as its reciprocal.
        this[row - first] = (diagonal - dot(left, left)).max(diagonal * 1e-13).sqrt().recip();
    }

    /// Turns a right-hand side into the solution.
    pub fn solve(&self, vector: &mut [f64]) {
        for (row, &(first, start)) in self.rows.iter().enumerate() {
            let known = dot(&vector[first..row], &self.values[start..]);
            vector[row] = (vector[row] - known) * self.values[start + row - first];
        }
        for (row, &(first, start)) in self.rows.iter().enumerate().rev() {
            let solved = vector[row] * self.values[start + row - first];
            vector[row] = solved;
            for (value, entry) in vector[first..row].iter_mut().zip(&self.values[start..]) {
                *value -= entry * solved;
            }
        }
    }
}

/// Over the length of `a`.
fn dot(mut a: &[f64], mut b: &[f64]) -> f64 {
    let mut sum = 0.0;
    // Four at a time, so that the additions need not wait for each other.
    while let ([a0, a1, a2, a3, a_rest @ ..], [b0, b1, b2, b3, b_rest @ ..]) = (a, b) {
        sum += (*a0 * *b0 + *a1 * *b1) + (*a2 * *b2 + *a3 * *b3);
        (a, b) = (a_rest, b_rest);
    }
    while let ([a0, a_rest @ ..], [b0, b_rest @ ..]) = (a, b) {
        sum += *a0 * *b0;
        (a, b) = (a_rest, b_rest);
    }
    sum
}
