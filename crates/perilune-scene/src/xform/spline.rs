//! USD's animation splines: knots joined by held, linear or cubic segments.

/// A scalar curve. Its knots are in order of time.
#[derive(Clone, Debug, Default)]
pub(crate) struct Spline {
    pub knots: Vec<Knot>,
    /// Whether tangents are a third of their segment wide, whatever their own width.
    pub hermite: bool,
    pub before: Extrapolation,
    pub after: Extrapolation,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Knot {
    pub time_code: f64,
    pub value: f64,
    /// The value on arriving, which differs from `value` at a jump.
    pub value_before: f64,
    pub tangent_before: Tangent,
    pub tangent_after: Tangent,
    /// How the curve goes on to the next knot.
    pub segment: Segment,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tangent {
    pub width: f64,
    pub slope: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Segment {
    Blocked,
    #[default]
    Held,
    Linear,
    Curved,
}

/// What a spline does beyond its end knots.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Extrapolation {
    Blocked,
    #[default]
    Held,
    /// Goes on at the slope it ends with.
    Linear,
    Sloped(f64),
    /// Loops, each pass starting where the last ended.
    Repeat,
    /// Loops, each pass starting afresh.
    Reset,
    /// Loops back and forth.
    Oscillate,
}

impl Spline {
    pub fn is_finite(&self) -> bool {
        let slope = |end| if let Extrapolation::Sloped(slope) = end { slope } else { 0.0 };
        let numbers = self.knots.iter().flat_map(|knot| {
            let (before, after) = (knot.tangent_before, knot.tangent_after);
            [
                knot.time_code,
                knot.value,
                knot.value_before,
                before.width,
                before.slope,
                after.width,
                after.slope,
            ]
        });
        numbers.chain([slope(self.before), slope(self.after)]).all(f64::is_finite)
    }

    /// The value at `time_code`; none where it is blocked.
    pub fn evaluate(&self, time_code: f64) -> Option<f64> {
        let (first, last) = (self.knots.first()?, self.knots.last()?);
        let is_before = time_code < first.time_code;
        let (extrapolation, end_value, beyond) = match time_code {
            _ if is_before => (self.before, first.value_before, time_code - first.time_code),
            _ if time_code > last.time_code => (self.after, last.value, time_code - last.time_code),
            _ => return self.between_knots(time_code),
        };
        let span = last.time_code - first.time_code;
        let passes = ((time_code - first.time_code) / span).floor();
        let into_pass = time_code - first.time_code - passes * span;
        match extrapolation {
            Extrapolation::Blocked => None,
            Extrapolation::Sloped(slope) => Some(end_value + slope * beyond),
            Extrapolation::Linear => Some(end_value + self.end_slope(is_before) * beyond),
            Extrapolation::Held => Some(end_value),
            _ if span == 0.0 => Some(end_value),
            Extrapolation::Repeat => {
                Some(self.between_knots(first.time_code + into_pass)? + passes * (last.value - first.value))
            }
            Extrapolation::Oscillate if passes % 2.0 != 0.0 => self.between_knots(last.time_code - into_pass),
            Extrapolation::Reset | Extrapolation::Oscillate => {
                self.between_knots(first.time_code + into_pass)
            }
        }
    }

    fn end_slope(&self, at_start: bool) -> f64 {
        let Some([from, to]) = (if at_start { self.knots.first_chunk() } else { self.knots.last_chunk() })
        else {
            return 0.0;
        };
        let (end, tangent) = if at_start { (from, from.tangent_after) } else { (to, to.tangent_before) };
        match from.segment {
            _ if end.value != end.value_before => 0.0,
            Segment::Blocked | Segment::Held => 0.0,
            Segment::Linear => (to.value_before - from.value) / (to.time_code - from.time_code),
            Segment::Curved => tangent.slope,
        }
    }

    fn between_knots(&self, time_code: f64) -> Option<f64> {
        let (earlier, later) =
            self.knots.split_at(self.knots.partition_point(|knot| knot.time_code <= time_code));
        let from = earlier.last().or(later.first())?;
        let Some(to) = later.first().filter(|_| !earlier.is_empty()) else { return Some(from.value) };
        let span = to.time_code - from.time_code;
        let elapsed = time_code - from.time_code;
        match from.segment {
            Segment::Blocked => None,
            Segment::Held => Some(from.value),
            Segment::Linear => Some(from.value + (to.value_before - from.value) * elapsed / span),
            Segment::Curved => {
                let width =
                    |tangent: Tangent| if self.hermite { span / 3.0 } else { tangent.width.min(span) };
                let (leaving, arriving) = (width(from.tangent_after), width(to.tangent_before));
                let along = solve_bezier([0.0, leaving, span - arriving, span], elapsed);
                let handles = (
                    from.value + leaving * from.tangent_after.slope,
                    to.value_before - arriving * to.tangent_before.slope,
                );
                Some(bezier([from.value, handles.0, handles.1, to.value_before], along))
            }
        }
    }
}

fn bezier([a, b, c, d]: [f64; 4], along: f64) -> f64 {
    let rest = 1.0 - along;
    rest * rest * (rest * a + 3.0 * along * b) + along * along * (3.0 * rest * c + along * d)
}

/// Where a rising Bézier reaches `target`, by bisection.
fn solve_bezier(points: [f64; 4], target: f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..f64::MANTISSA_DIGITS {
        let middle = f64::midpoint(low, high);
        *(if bezier(points, middle) < target { &mut low } else { &mut high }) = middle;
    }
    low
}
