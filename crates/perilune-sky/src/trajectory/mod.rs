//! Spacecraft paths, from a CCSDS Orbit Ephemeris Message (OEM) or an SPK.
//!
//! Either gives a state from any body, in ecliptic J2000 axes, whatever the centre, frame and time
//! system of its file.

mod interpolation;
mod oem;
mod path;

use std::path::PathBuf;

use glam::DVec3;
use perilune_frames::BodyId;

use crate::{Ephemeris, Epoch, SkyError};

/// A file that is not a usable trajectory, or an epoch that it does not cover.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TrajectoryError {
    /// A line of an OEM is wrong.
    #[error("line {line}: {problem}")]
    Line {
        /// Counted from 1.
        line: usize,
        /// What is wrong, and the remedy.
        problem: String,
    },
    /// The file is wrong as a whole.
    #[error("{0}")]
    File(String),
    /// The epoch is before, after or between an OEM's segments.
    #[error("the trajectory has no state at {0}")]
    NotCovered(Epoch),
    /// From the kernels.
    #[error(transparent)]
    Sky(#[from] SkyError),
}

/// Where one object is, over a span of time.
#[derive(Debug)]
pub struct Trajectory {
    ephemeris: Ephemeris,
    source: Source,
    span: (Epoch, Epoch),
    warnings: Vec<String>,
}

#[derive(Debug)]
enum Source {
    Spk(BodyId),
    Oem(Vec<oem::Segment>),
}

impl Trajectory {
    /// Reads an OEM, in its keyword or its XML form. `ephemeris` places the centres that it names.
    pub fn from_oem(text: &str, ephemeris: &Ephemeris) -> Result<Self, TrajectoryError> {
        let oem::Message { segments, warnings } = oem::read(text)?;
        let spans = segments.iter().map(|segment| segment.span_et_s);
        let (first, last) = spans
            .reduce(|all, span| (all.0.min(span.0), all.1.max(span.1)))
            .ok_or_else(|| TrajectoryError::File("it holds no states".into()))?;
        let span = (Epoch::from_et_s(first), Epoch::from_et_s(last));
        ephemeris.check_span(span.0, span.1)?;
        for segment in &segments {
            ephemeris.state(segment.centre, BodyId::MOON, Epoch::from_et_s(segment.span_et_s.0))?;
        }
        Ok(Self { ephemeris: ephemeris.clone(), source: Source::Oem(segments), span, warnings })
    }

    /// The path of an object that the loaded kernels hold.
    pub fn from_kernels(object: BodyId, ephemeris: &Ephemeris) -> Result<Self, TrajectoryError> {
        let span = ephemeris.object_span(object).ok_or(SkyError::UnknownObject(object))?;
        ephemeris
            .state(object, BodyId::MOON, span.0)
            .or_else(|_| ephemeris.state(object, BodyId::MOON, span.1))?;
        Ok(Self { ephemeris: ephemeris.clone(), source: Source::Spk(object), span, warnings: Vec::new() })
    }

    /// The path of an object in an SPK, read on top of `other_kernels`. `object` may be left out
    /// when the file adds only one.
    pub fn from_spk(
        file: PathBuf,
        object: Option<BodyId>,
        other_kernels: &[PathBuf],
    ) -> Result<Self, TrajectoryError> {
        let ephemeris = Ephemeris::load(&[other_kernels, std::slice::from_ref(&file)].concat())?;
        let known = Ephemeris::load(&[])?.objects();
        let mut added = Ephemeris::load(&[file])?.objects();
        added.retain(|object| !known.contains(object));
        let object = match (object, added.as_slice()) {
            (Some(object), _) if ephemeris.object_span(object).is_some() => object,
            (None, &[only]) => only,
            _ => {
                let ids: Vec<String> = added.iter().map(|object| object.0.to_string()).collect();
                let problem = format!("name one of its objects by NAIF id; it adds [{}]", ids.join(", "));
                return Err(TrajectoryError::File(problem));
            }
        };
        Ok(Self { warnings: ephemeris.warnings().to_vec(), ..Self::from_kernels(object, &ephemeris)? })
    }

    /// Its first and last epochs. There may be gaps between them.
    pub fn span(&self) -> (Epoch, Epoch) {
        self.span
    }

    /// What in the file could not be honoured in full.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The geometric position and velocity from `centre`, in metres and ecliptic J2000 axes. Where
    /// segments overlap, the later in the file wins.
    pub fn state(&self, centre: BodyId, epoch: Epoch) -> Result<(DVec3, DVec3), TrajectoryError> {
        match &self.source {
            Source::Spk(object) => Ok(self.ephemeris.state(*object, centre, epoch)?),
            Source::Oem(segments) => {
                let segment = segments.iter().rfind(|segment| segment.covers(epoch));
                let segment = segment.ok_or(TrajectoryError::NotCovered(epoch))?;
                let (position_m, velocity_mps) = segment.state(&self.ephemeris, epoch)?;
                let (offset_m, drift_mps) = self.ephemeris.state(segment.centre, centre, epoch)?;
                Ok((position_m + offset_m, velocity_mps + drift_mps))
            }
        }
    }
}
