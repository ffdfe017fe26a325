//! Values that openusd 0.6 cannot hold: splines, animation blocks and array edits. The readers lift
//! them out of a layer and leave a field that points into a side list.

use crate::xform::{Extrapolation, Knot, Segment, Spline, Tangent};

pub(super) const LIFTED_DEFAULT: &str = "liftedDefault";
pub(super) const LIFTED_SPLINE: &str = "liftedSpline";

/// A value read here. An `Err` says what about it is not supported.
#[derive(Clone)]
pub(super) enum Lifted {
    AnimationBlock,
    Spline(Result<Spline, &'static str>),
    ArrayEdit(Result<Vec<Edit>, &'static str>),
}

/// One step of an edit to a weaker layer's list of tokens. Negative places count from the end.
#[derive(Clone)]
pub(super) enum Edit {
    /// Before a place, or at the end.
    Insert(String, Option<i64>),
    Write(String, i64),
    Erase(i64),
}

const OTHER_EDIT: &str = "an array edit other than adding, writing or erasing tokens";
const INNER_LOOP: &str = "a spline with an inner loop";
const OTHER_SPLINE: &str = "a spline in a form that is not known";

impl Edit {
    /// Applies the step. As in USD, one that is out of range does nothing.
    pub fn apply(&self, list: &mut Vec<String>) {
        let length = list.len();
        let index = |place: i64| {
            usize::try_from(if place < 0 { place + length as i64 } else { place }).unwrap_or(usize::MAX)
        };
        match self {
            Self::Insert(token, None) => list.push(token.clone()),
            Self::Insert(token, Some(place)) if index(*place) <= length => {
                list.insert(index(*place), token.clone())
            }
            Self::Write(token, place) if index(*place) < length => list[index(*place)].clone_from(token),
            Self::Erase(place) if index(*place) < length => drop(list.remove(index(*place))),
            _ => {}
        }
    }
}

impl Lifted {
    /// From the tokens of `[append "a"; erase [0]]`.
    pub fn text_array_edit(tokens: &[&str]) -> Self {
        let mut rest = tokens.get(1..).unwrap_or_default();
        let quoted =
            |token: &str| token.starts_with(['"', '\'']).then(|| token.trim_matches(['"', '\'']).to_owned());
        let mut edits = Vec::new();
        loop {
            let (edit, after) = match rest {
                ["]"] => return Self::ArrayEdit(Ok(edits)),
                [";", after @ ..] => {
                    rest = after;
                    continue;
                }
                ["append", token, after @ ..] => {
                    (quoted(token).map(|token| Edit::Insert(token, None)), after)
                }
                ["prepend", token, after @ ..] => {
                    (quoted(token).map(|token| Edit::Insert(token, Some(0))), after)
                }
                ["insert", token, "at", "[", place, "]", after @ ..] => (
                    quoted(token)
                        .zip(place.parse().ok())
                        .map(|(token, place)| Edit::Insert(token, Some(place))),
                    after,
                ),
                ["write", token, "to", "[", place, "]", after @ ..] => (
                    quoted(token).zip(place.parse().ok()).map(|(token, place)| Edit::Write(token, place)),
                    after,
                ),
                ["erase", "[", place, "]", after @ ..] => (place.parse().ok().map(Edit::Erase), after),
                _ => (None, rest),
            };
            let Some(edit) = edit else { return Self::ArrayEdit(Err(OTHER_EDIT)) };
            edits.push(edit);
            rest = after;
        }
    }

    /// From a crate file's literals and instructions. Each instruction word holds an operation in
    /// its top byte and a count of repeats below it, and is followed by their arguments.
    pub fn binary_array_edit(literals: &[String], mut words: &[i64]) -> Self {
        let literal = |index: i64| literals.get(usize::try_from(index).ok()?).cloned();
        let mut read = || {
            let mut edits = Vec::new();
            while let Some(word) = words.split_off_first() {
                for _ in 0..word & ((1 << 56) - 1) {
                    let mut argument = || words.split_off_first().copied();
                    edits.push(match word >> 56 {
                        0 => Edit::Write(literal(argument()?)?, argument()?),
                        2 => Edit::Insert(
                            literal(argument()?)?,
                            Some(argument()?).filter(|&place| place != i64::MIN),
                        ),
                        4 => Edit::Erase(argument()?),
                        _ => return None,
                    });
                }
            }
            Some(edits)
        };
        Self::ArrayEdit(read().ok_or(OTHER_EDIT))
    }

    /// From the tokens of `= { bezier, 0: 1; post curve (3, 4), 10: 2; pre (3, 0) }`.
    pub fn text_spline(tokens: &[&str]) -> Self {
        let mut depth = 0;
        let mut entries = vec![Vec::new()];
        for &token in tokens {
            depth += i32::from(matches!(token, "{" | "(")) - i32::from(matches!(token, "}" | ")"));
            match (token, entries.last_mut()) {
                (",", _) if depth == 1 => entries.push(Vec::new()),
                ("=" | "{" | "}" | "(" | ")" | "," | ":", _) | (_, None) => {}
                (_, Some(entry)) => entry.push(token.trim_end_matches(':')),
            }
        }
        let mut spline = Spline::default();
        let read = entries.iter().try_for_each(|entry| {
            match entry.as_slice() {
                [] | ["bezier"] => {}
                ["hermite"] => spline.hermite = true,
                ["loop", ..] => return Err(INNER_LOOP),
                ["pre", mode @ ..] => spline.before = text_extrapolation(mode).ok_or(OTHER_SPLINE)?,
                ["post", mode @ ..] => spline.after = text_extrapolation(mode).ok_or(OTHER_SPLINE)?,
                knot => spline.knots.push(text_knot(knot).ok_or(OTHER_SPLINE)?),
            }
            Ok(())
        });
        spline.knots.sort_by(|a, b| a.time_code.total_cmp(&b.time_code));
        Self::Spline(read.map(|()| spline))
    }

    /// From a crate file's spline, which `bytes` starts with.
    pub fn binary_spline(bytes: &[u8]) -> Self {
        const HAS_INNER_LOOP: u8 = 1 << 6;
        Self::Spline(match bytes.split_first_chunk::<8>() {
            Some(([0, 0, 0, 0, 0, 0, 0, 0], _)) => Ok(Spline::default()),
            Some((_, [_, modes, ..])) if modes & HAS_INNER_LOOP != 0 => Err(INNER_LOOP),
            whole => whole.and_then(|(_, bytes)| binary_spline(Bytes(bytes))).ok_or(OTHER_SPLINE),
        })
    }
}

fn text_extrapolation(words: &[&str]) -> Option<Extrapolation> {
    Some(match words {
        ["none"] => Extrapolation::Blocked,
        ["held"] => Extrapolation::Held,
        ["linear"] => Extrapolation::Linear,
        ["sloped", slope] => Extrapolation::Sloped(slope.parse().ok()?),
        ["loop", "repeat"] => Extrapolation::Repeat,
        ["loop", "reset"] => Extrapolation::Reset,
        ["loop", "oscillate"] => Extrapolation::Oscillate,
        _ => return None,
    })
}

fn text_knot(words: &[&str]) -> Option<Knot> {
    let mut clauses = words.split(|&word| word == ";");
    let mut knot = match *clauses.next()? {
        [time_code, value_before @ value] | [time_code, value_before, "&", value] => Knot {
            time_code: time_code.parse().ok()?,
            value: value.parse().ok()?,
            value_before: value_before.parse().ok()?,
            ..Knot::default()
        },
        _ => return None,
    };
    // The name of an algorithm may follow the numbers, which already hold its result.
    let tangent =
        |words: &[&str]| match words.iter().map_while(|word| word.parse().ok()).collect::<Vec<f64>>()[..] {
            [width, slope] => Tangent { width, slope },
            [slope] => Tangent { width: 0.0, slope },
            _ => Tangent::default(),
        };
    for clause in clauses {
        match clause {
            ["pre", numbers @ ..] => knot.tangent_before = tangent(numbers),
            ["post", "curve", numbers @ ..] => {
                (knot.segment, knot.tangent_after) = (Segment::Curved, tangent(numbers))
            }
            ["post", "linear", ..] => knot.segment = Segment::Linear,
            ["post", "none", ..] => knot.segment = Segment::Blocked,
            _ => {}
        }
    }
    Some(knot)
}

struct Bytes<'a>(&'a [u8]);

impl Bytes<'_> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    /// A number of the spline's value type: 1 is a double, 2 a float and 3 a half.
    fn number(&mut self, value_type: u8) -> Option<f64> {
        match value_type {
            2 => self.take().map(f32::from_le_bytes).map(f64::from),
            3 => self.take().map(openusd::gf::f16::from_le_bytes).map(f64::from),
            _ => self.take().map(f64::from_le_bytes),
        }
    }
}

fn binary_spline(mut bytes: Bytes<'_>) -> Option<Spline> {
    const DOUBLE: u8 = 1;
    let [header, modes] = bytes.take()?;
    let (version, value_type, hermite) = (header & 0xF, header >> 4 & 3, header >> 7 == 1);
    if !(1..=2).contains(&version) {
        return None;
    }
    let mut extrapolation = |mode: u8| match mode & 7 {
        0 => Some(Extrapolation::Blocked),
        1 => Some(Extrapolation::Held),
        2 => Some(Extrapolation::Linear),
        3 => bytes.number(DOUBLE).map(Extrapolation::Sloped),
        4 => Some(Extrapolation::Repeat),
        5 => Some(Extrapolation::Reset),
        6 => Some(Extrapolation::Oscillate),
        _ => None,
    };
    let mut spline = Spline {
        hermite,
        before: extrapolation(modes)?,
        after: extrapolation(modes >> 3)?,
        knots: Vec::new(),
    };
    for _ in 0..u32::from_le_bytes(bytes.take()?) {
        let [flags] = bytes.take()?;
        let (time_code, value) = (bytes.number(DOUBLE)?, bytes.number(value_type)?);
        let value_before = if flags & 1 == 1 { bytes.number(value_type)? } else { value };
        let widths = if hermite { (0.0, 0.0) } else { (bytes.number(DOUBLE)?, bytes.number(DOUBLE)?) };
        spline.knots.push(Knot {
            time_code,
            value,
            value_before,
            tangent_before: Tangent { width: widths.0, slope: bytes.number(value_type)? },
            tangent_after: Tangent { width: widths.1, slope: bytes.number(value_type)? },
            segment: [Segment::Blocked, Segment::Held, Segment::Linear, Segment::Curved]
                [usize::from(flags >> 1 & 3)],
        });
        if version == 2 {
            let [_tangent_algorithms] = bytes.take()?;
        }
    }
    Some(spline)
}
