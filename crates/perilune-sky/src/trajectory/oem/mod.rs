//! The CCSDS Orbit Ephemeris Message (502.0-B), versions 1 to 3.

mod metadata;
mod syntax;

use glam::DVec3;
use perilune_frames::{BodyId, Code, Motion, Pose, Setting};

use self::{
    metadata::{Axes, Metadata},
    syntax::{Block, StateLine},
};
use super::{
    TrajectoryError,
    interpolation::{Interpolation, Sample},
    support::{Findings, Stencil},
};
use crate::{Epoch, SkyError, kernels::Catalogue, warnings::Warnings};

/// A hundred light years, in kilometres. It keeps every later product finite.
const LARGEST_COMPONENT: f64 = 1e15;
/// An epoch this near a segment's end is within it, as epochs are shown to the millisecond.
const SLACK_S: f64 = 5e-4;

pub(super) struct Message {
    pub segments: Vec<Segment>,
    pub warnings: Warnings,
}

/// States that may be interpolated together.
#[derive(Debug)]
pub(super) struct Segment {
    pub centre: BodyId,
    pub span_et_s: (f64, f64),
    axes: Axes,
    interpolation: Interpolation,
    samples: Vec<Sample>,
    /// What serves an interval whose own states are crowded, by the time at which it begins.
    stencils: Vec<(f64, Stencil)>,
}

impl Segment {
    pub(super) fn covers(&self, epoch: Epoch) -> bool {
        (self.span_et_s.0 - SLACK_S..=self.span_et_s.1 + SLACK_S).contains(&epoch.et_s())
    }

    /// The state from its own centre, in ecliptic J2000 axes.
    pub(super) fn state(&self, catalogue: &Catalogue, epoch: Epoch) -> Result<(DVec3, DVec3), SkyError> {
        let et_s = epoch.et_s();
        let (position_m, velocity) = match self.stencil_at(et_s) {
            Some(stencil) => stencil.state(et_s),
            None => self.interpolation.state(&self.samples, et_s),
        };
        let frame = match &self.axes {
            Axes::Frame(frame) => catalogue.chains().axes(frame, epoch)?,
            Axes::Fixed(body) => catalogue.axes(*body, epoch)?,
        };
        let motion = frame * Motion { velocity, ..Motion::at_rest(Pose::from_translation(position_m)) };
        Ok((motion.pose.translation, motion.velocity))
    }

    fn stencil_at(&self, et_s: f64) -> Option<&Stencil> {
        self.stencils.first()?;
        let after =
            self.samples.partition_point(|sample| sample.et_s <= et_s).clamp(1, self.samples.len() - 1);
        let start_s = self.samples[after - 1].et_s;
        let found = self.stencils.binary_search_by(|(from_s, _)| from_s.total_cmp(&start_s));
        found.ok().map(|index| &self.stencils[index].1)
    }
}

pub(super) fn read(text: &str, catalogue: &Catalogue) -> Result<Message, TrajectoryError> {
    let mut message = Message { segments: Vec::new(), warnings: Warnings::default() };
    let (mut first_object, mut findings) = (None, Findings::default());
    for block in syntax::blocks(text)? {
        let metadata = Metadata::read(&block, catalogue, &mut message.warnings)?;
        let object = first_object.get_or_insert_with(|| metadata.object.clone());
        if *object != metadata.object {
            let problem = format!(
                "this segment is of `{}`, the first of `{object}`; give each its own file",
                metadata.object
            );
            return Err(at(block.line, problem));
        }
        message.segments.extend(segments(&block, &metadata, &mut findings)?);
    }
    findings.warn(&mut message.warnings);
    let turns_with_a_rough_earth = |segment: &Segment| {
        let (first, last) = (Epoch::from_et_s(segment.span_et_s.0), Epoch::from_et_s(segment.span_et_s.1));
        matches!(segment.axes, Axes::Fixed(BodyId::EARTH)) && !catalogue.has_precise_earth(first, last)
    };
    if message.segments.iter().any(turns_with_a_rough_earth) {
        message.warnings.add(Code::Doubtful, format!(
            "its ITRF states turn with the kernels' Earth, which is up to 0.17 degrees off; add an ITRF93 orientation \
             that covers them with {}",
            Setting::Kernels
        ));
    }
    Ok(message)
}

/// A block's states, parted wherever an epoch is repeated: that is how a manoeuvre is written.
fn segments(
    block: &Block,
    metadata: &Metadata,
    findings: &mut Findings,
) -> Result<Vec<Segment>, TrajectoryError> {
    let mut samples: Vec<Sample> = Vec::with_capacity(block.states.len());
    for state in &block.states {
        let sample = sample(state, metadata).map_err(|problem| at(state.line, problem))?;
        if samples.last().is_some_and(|last| sample.et_s < last.et_s) {
            return Err(at(
                state.line,
                "this state is earlier than the one before it; sort the states by time",
            ));
        }
        samples.push(sample);
    }
    let (usable_from_s, usable_to_s) = metadata.usable_et_s;
    let segments: Vec<Segment> = samples
        .chunk_by(|before, after| before.et_s < after.et_s)
        .filter_map(|run| {
            let span_et_s = (run.first()?.et_s.max(usable_from_s), run.last()?.et_s.min(usable_to_s));
            let Metadata { centre, interpolation, .. } = *metadata;
            (span_et_s.0 < span_et_s.1).then(|| Segment {
                centre,
                span_et_s,
                axes: metadata.axes.clone(),
                interpolation,
                samples: run.to_vec(),
                stencils: findings.thin(run, interpolation, span_et_s),
            })
        })
        .collect();
    if segments.is_empty() {
        return Err(at(block.line, "this segment needs two states or more within its usable times"));
    }
    Ok(segments)
}

fn sample(state: &StateLine, metadata: &Metadata) -> Result<Sample, String> {
    let fields: Vec<&str> = state.text.split_whitespace().collect();
    let (&[epoch, x, y, z, vx, vy, vz] | &[epoch, x, y, z, vx, vy, vz, _, _, _]) = fields.as_slice() else {
        let count = fields.len();
        return Err(format!(
            "a state is an epoch and 6 or 9 numbers, but this has {count} fields; is the file cut short?"
        ));
    };
    let metres = |field: &str| {
        // Fortran writes its exponents with a D.
        let number = field.parse().or_else(|_| field.replace(['D', 'd'], "e").parse::<f64>()).ok();
        let kilometres = number.filter(|number| number.abs() < LARGEST_COMPONENT);
        kilometres
            .map(|kilometres| kilometres * 1e3)
            .ok_or_else(|| format!("`{field}` is not a number of kilometres"))
    };
    Ok(Sample {
        et_s: metadata.time_system.et_s(epoch)?,
        position_m: DVec3::new(metres(x)?, metres(y)?, metres(z)?),
        velocity_mps: DVec3::new(metres(vx)?, metres(vy)?, metres(vz)?),
    })
}

fn at(line: usize, problem: impl Into<String>) -> TrajectoryError {
    TrajectoryError::Line { line, problem: problem.into() }
}
