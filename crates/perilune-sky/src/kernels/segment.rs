//! One span of one object's path, or of one frame's spin.

use std::sync::Arc;

use anise::naif::{
    daf::{
        NAIFDataSet,
        datatypes::{
            HermiteSetType12, HermiteSetType13, LagrangeSetType8, LagrangeSetType9, Type3ChebyshevSet,
            modified_diff::{ModifiedDiffType1, ModifiedDiffType21},
        },
    },
    spk::summary::SPKSummaryRecord,
};
use glam::DVec3;

use super::{
    chebyshev::Chebyshev,
    daf::{Array, Kind, damaged},
};

/// Three values and their rates, or why there are none.
type Evaluated = Result<(DVec3, DVec3), String>;
type Interpolator = fn(&[f64], f64, &SPKSummaryRecord) -> Evaluated;

pub(super) struct Segment {
    /// The file, as messages name it.
    pub source: Arc<str>,
    pub subject: i32,
    pub centre: i32,
    pub frame: i32,
    pub first_et_s: f64,
    pub last_et_s: f64,
    data: Data,
}

enum Data {
    Chebyshev(Chebyshev),
    Interpolated(Interpolator, Vec<f64>),
    /// It keeps its priority, so that asking is an error and never an older kernel's answer.
    Unsupported(String),
}

impl Segment {
    /// `audit` reads all the data now, so that damage shows on load and not weeks into a run.
    pub(super) fn new(source: Arc<str>, kind: Kind, array: Array, audit: bool) -> Result<Self, String> {
        let Array { first_et_s, last_et_s, subject, centre, frame, data_type, words } = array;
        let damage = || damaged(&format!("its segment for {subject}"));
        if audit && !words.values().all(f64::is_finite) {
            return Err(damage());
        }
        let data = match (kind, data_type, interpolator(data_type)) {
            (_, 2, _) => {
                let series = Chebyshev::new(words, first_et_s, last_et_s);
                Data::Chebyshev(
                    series.filter(|series| !audit || series.records_are_in_place()).ok_or_else(damage)?,
                )
            }
            (Kind::Positions, _, Some(interpolator)) => {
                Data::Interpolated(interpolator, words.values().collect())
            }
            (Kind::Positions, ..) => Data::Unsupported(format!(
                "SPK type {data_type} is not supported; convert it to type 1, 2, 3, 8, 9, 12, 13 or 21"
            )),
            (Kind::Orientations, ..) => {
                Data::Unsupported(format!("PCK type {data_type} is not supported, only type 2"))
            }
        };
        let segment = Self { source, subject, centre, frame, first_et_s, last_et_s, data };
        if let Data::Interpolated(..) = segment.data {
            let middle = segment.evaluate((first_et_s + last_et_s) / 2.0);
            middle.map_err(|cause| {
                format!("its segment for {subject} cannot be read ({cause}); download it again")
            })?;
        }
        Ok(segment)
    }

    #[inline]
    pub(super) fn covers(&self, et_s: f64) -> bool {
        self.first_et_s <= et_s && et_s <= self.last_et_s
    }

    pub(super) fn unsupported(&self) -> Option<&str> {
        if let Data::Unsupported(why) = &self.data { Some(why) } else { None }
    }

    /// Kilometres or Euler angles in radians, and their rates, in the segment's own frame.
    #[inline]
    pub(super) fn evaluate(&self, et_s: f64) -> Evaluated {
        match &self.data {
            Data::Chebyshev(series) => Ok(series.evaluate(et_s)),
            Data::Interpolated(interpolate, words) => {
                let (start_epoch_et_s, end_epoch_et_s) = (self.first_et_s, self.last_et_s);
                interpolate(
                    words,
                    et_s,
                    &SPKSummaryRecord { start_epoch_et_s, end_epoch_et_s, ..Default::default() },
                )
            }
            Data::Unsupported(why) => Err(why.clone()),
        }
    }
}

fn interpolator(spk_type: i32) -> Option<Interpolator> {
    macro_rules! by {
        ($set:ident) => {
            Some(|words, et_s, summary| {
                let set = $set::from_f64_slice(words).map_err(|error| error.to_string())?;
                let (position, velocity) = set.evaluate(et_s, summary).map_err(|error| error.to_string())?;
                let state = (DVec3::from_slice(position.as_slice()), DVec3::from_slice(velocity.as_slice()));
                if state.0.is_finite() && state.1.is_finite() {
                    Ok(state)
                } else {
                    Err("its state is not finite".into())
                }
            })
        };
    }
    match spk_type {
        1 => by!(ModifiedDiffType1),
        3 => by!(Type3ChebyshevSet),
        8 => by!(LagrangeSetType8),
        9 => by!(LagrangeSetType9),
        12 => by!(HermiteSetType12),
        13 => by!(HermiteSetType13),
        21 => by!(ModifiedDiffType21),
        _ => None,
    }
}
