//! Spacecraft paths, from a CCSDS Orbit Ephemeris Message (OEM) or an SPK.
//!
//! Either gives a state from any body, in ecliptic J2000 axes, whatever the centre, frame and time
//! system of its file.

mod interpolation;
mod oem;
mod path;
mod support;

use std::path::PathBuf;

use glam::DVec3;
use perilune_frames::{BodyId, Code, Diagnostic, Setting};

use crate::{Ephemeris, Epoch, SkyError, kernels::Coverage, warnings::Warnings};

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

impl TrajectoryError {
    /// Whether [`Trajectory::state`] failed only because the trajectory has no data at that epoch.
    /// Any other failure means that data which it does have cannot be used.
    pub fn is_gap(&self) -> bool {
        matches!(self, Self::NotCovered(_) | Self::Sky(SkyError::NotCovered { .. }))
    }
}

impl From<TrajectoryError> for Diagnostic {
    fn from(error: TrajectoryError) -> Self {
        let diagnostic = match &error {
            TrajectoryError::Line { line, problem } => {
                Self::new(Code::Malformed, problem).on_line(*line).worded(&error)
            }
            TrajectoryError::File(_) => Self::new(Code::Malformed, &error),
            TrajectoryError::NotCovered(_) => Self::new(Code::NotCovered, &error),
            TrajectoryError::Sky(cause) => cause.clone().into(),
        };
        diagnostic.with_origin(error)
    }
}

/// Where one object is, over a span of time.
#[derive(Debug)]
pub struct Trajectory {
    ephemeris: Ephemeris,
    source: Source,
    coverage: Coverage,
    warnings: Warnings,
}

#[derive(Debug)]
enum Source {
    Spk(BodyId),
    Oem(Vec<oem::Segment>),
}

impl Trajectory {
    /// Reads an OEM, in its keyword or its XML form. `ephemeris` places the centres that it names.
    pub fn from_oem(text: &str, ephemeris: &Ephemeris) -> Result<Self, TrajectoryError> {
        let oem::Message { segments, warnings } = oem::read(text, ephemeris.catalogue())?;
        if segments.is_empty() {
            return Err(TrajectoryError::File("it holds no states".into()));
        }
        let coverage: Coverage = segments.iter().map(|segment| segment.span_et_s).collect();
        let (first, last) = coverage.bounds();
        ephemeris.check_span(first, last)?;
        for segment in &segments {
            let epoch = Epoch::from_et_s(segment.span_et_s.0);
            ephemeris.state(segment.centre, BodyId::MOON, epoch)?;
            segment.state(ephemeris.catalogue(), epoch).map_err(not_a_gap)?;
        }
        Ok(Self { ephemeris: ephemeris.clone(), source: Source::Oem(segments), coverage, warnings })
    }

    /// The path of an object that the loaded kernels hold.
    pub fn from_kernels(object: BodyId, ephemeris: &Ephemeris) -> Result<Self, TrajectoryError> {
        let coverage = ephemeris.catalogue().placed_coverage(object)?;
        let (mut findings, mut warnings) = (support::Findings::default(), Warnings::default());
        for (table, has_priority) in ephemeris.catalogue().tables(object) {
            findings.examine(&table, has_priority);
        }
        findings.warn(&mut warnings);
        Ok(Self { ephemeris: ephemeris.clone(), source: Source::Spk(object), coverage, warnings })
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
        let mut trajectory = Self::from_kernels(object, &ephemeris)?;
        trajectory.warnings.extend(ephemeris.diagnostics().iter().cloned());
        Ok(trajectory)
    }

    /// Its first and last epochs. There may be gaps between them.
    pub fn span(&self) -> (Epoch, Epoch) {
        self.coverage.bounds()
    }

    /// The first and last epoch of each stretch that it covers without a gap, in order.
    pub fn spans(&self) -> Vec<(Epoch, Epoch)> {
        self.coverage
            .spans()
            .iter()
            .map(|&(first, last)| (Epoch::from_et_s(first), Epoch::from_et_s(last)))
            .collect()
    }

    /// The epoch itself if the trajectory covers it, and otherwise the nearer edge of the gap that it is in.
    pub fn nearest_covered(&self, epoch: Epoch) -> Epoch {
        Epoch::from_et_s(self.coverage.nearest_et_s(epoch.et_s()))
    }

    /// An epoch just inside each stretch in which [`state`](Self::state) fails, though there is no gap.
    #[doc(hidden)]
    pub fn unusable_from(&self) -> Vec<Epoch> {
        let starts = self.ephemeris.catalogue().segment_ends_et_s().map(|et_s| Epoch::from_et_s(et_s + 1e-3));
        starts.filter(|epoch| self.state(BodyId::MOON, *epoch).is_err_and(|error| !error.is_gap())).collect()
    }

    /// What in the file could not be honoured in full.
    pub fn warnings(&self) -> &[String] {
        self.warnings.texts()
    }

    /// What in the file could not be honoured in full, each with its code and place.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.warnings.diagnostics()
    }

    /// The geometric position and velocity from `centre`, in metres and ecliptic J2000 axes. Where
    /// segments overlap, the later in the file wins. [`TrajectoryError::is_gap`] tells an epoch
    /// without data from data that cannot be used.
    pub fn state(&self, centre: BodyId, epoch: Epoch) -> Result<(DVec3, DVec3), TrajectoryError> {
        match &self.source {
            Source::Spk(object) => self.ephemeris.state(*object, centre, epoch).map_err(|error| {
                if self.nearest_covered(epoch) == epoch { not_a_gap(error) } else { error.into() }
            }),
            Source::Oem(segments) => {
                let segment = segments.iter().rfind(|segment| segment.covers(epoch));
                let segment = segment.ok_or(TrajectoryError::NotCovered(epoch))?;
                let (position_m, velocity_mps) =
                    segment.state(self.ephemeris.catalogue(), epoch).map_err(not_a_gap)?;
                let (offset_m, drift_mps) =
                    self.ephemeris.state(segment.centre, centre, epoch).map_err(not_a_gap)?;
                Ok((position_m + offset_m, velocity_mps + drift_mps))
            }
        }
    }
}

/// The error for an epoch that the trajectory covers, at which the kernels lack a centre or a frame.
fn not_a_gap(error: SkyError) -> TrajectoryError {
    TrajectoryError::Sky(match error {
        SkyError::NotCovered { .. } => {
            SkyError::Unusable(format!("{error}; add a kernel that covers it with {}", Setting::Kernels))
        }
        other => other,
    })
}
