//! One span of one object's path, or of one frame's spin.

use std::sync::Arc;

use glam::DVec3;

use super::{
    chebyshev::Chebyshev,
    daf::{Array, Kind, damaged},
    interpolated::Interpolated,
};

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
    Interpolated(Interpolated),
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
        let data = match (kind, data_type, Interpolated::new(data_type, &words)) {
            (_, 2, _) => {
                let series = Chebyshev::new(words, first_et_s, last_et_s);
                Data::Chebyshev(
                    series.filter(|series| !audit || series.records_are_in_place()).ok_or_else(damage)?,
                )
            }
            (Kind::Positions, _, Some(states)) => Data::Interpolated(states),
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
    pub(super) fn evaluate(&self, et_s: f64) -> Result<(DVec3, DVec3), String> {
        match &self.data {
            Data::Chebyshev(series) => Ok(series.evaluate(et_s)),
            Data::Interpolated(states) => states.evaluate(et_s, self.first_et_s, self.last_et_s),
            Data::Unsupported(why) => Err(why.clone()),
        }
    }
}
