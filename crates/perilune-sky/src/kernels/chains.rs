//! Sums SPK segments from an object up through its centres.
//!
//! Which segment applies, and in which frame, is decided here by SPICE's rules, because ANISE ignores
//! a segment's frame and lets the first of two overlapping segments win.

use std::collections::BTreeMap;

use glam::DVec3;
use perilune_frames::{BodyId, Motion, Pose};

use super::{
    bodies::system_of_planet,
    built_in_frames::inertial_axes,
    coverage::Coverage,
    frames::{Frame, Sources, unknown_frame},
    segment::{Segment, Segments},
};
use crate::{Epoch, SkyError};

const LONGEST_CHAIN: usize = 32;
/// How many two-vector frames may rest on objects whose segments are in other such frames.
const DEEPEST_NESTING: usize = 2;

/// A position and velocity in ecliptic J2000 axes.
#[derive(Clone, Copy, Default)]
pub(crate) struct State {
    pub position_m: DVec3,
    pub velocity_mps: DVec3,
}

impl State {
    fn plus(self, sign: f64, other: Self) -> Self {
        Self {
            position_m: self.position_m + sign * other.position_m,
            velocity_mps: self.velocity_mps + sign * other.velocity_mps,
        }
    }
}

/// A view of the loaded segments.
#[derive(Clone, Copy)]
pub(crate) struct Chains<'a> {
    pub(super) positions: &'a Segments,
    pub(super) orientations: &'a Segments,
    /// The frames that SPK segments are in.
    pub(super) frames: &'a BTreeMap<i32, Result<Frame, String>>,
    /// How many frames are waiting for this view's answer.
    pub(super) nesting: usize,
}

impl Chains<'_> {
    pub(crate) fn barycentric(&self, object: BodyId, epoch: Epoch) -> Result<State, SkyError> {
        let (mut state, mut link) = (State::default(), object.0);
        for _ in 0..LONGEST_CHAIN {
            if link == BodyId::BARYCENTRE.0 {
                return Ok(state);
            }
            let (step, centre) = self.step(link, epoch)?;
            (state, link) = (state.plus(1.0, step), centre);
        }
        Err(endless(object))
    }

    /// The barycentric states of the Earth and the Moon, which evaluates the centre that they share once.
    pub(crate) fn earth_and_moon(&self, epoch: Epoch) -> Result<(State, State), SkyError> {
        let (earth, earths_centre) = self.step(BodyId::EARTH.0, epoch)?;
        let (moon, moons_centre) = self.step(BodyId::MOON.0, epoch)?;
        let shared = self.barycentric(BodyId(earths_centre), epoch)?;
        let beneath_moon = if moons_centre == earths_centre {
            shared
        } else {
            self.barycentric(BodyId(moons_centre), epoch)?
        };
        Ok((earth.plus(1.0, shared), moon.plus(1.0, beneath_moon)))
    }

    /// One object's state from another, summed only as far as their nearest common centre.
    pub(crate) fn relative(&self, target: BodyId, centre: BodyId, epoch: Epoch) -> Result<State, SkyError> {
        let (mut from_target, mut from_centre) = (Chain::new(target), Chain::new(centre));
        // A step on each side in turn, so that a craft about the Moon costs one segment and not five.
        let mut is_rising = true;
        while is_rising {
            is_rising = false;
            for is_target in [true, false] {
                if let Some(state) = from_target.meeting(&from_centre) {
                    return Ok(state);
                }
                is_rising |= if is_target { &mut from_target } else { &mut from_centre }.rise(self, epoch);
            }
        }
        // Data that cannot be used is the cause to report, even where the other side has a gap.
        let ends = [from_target.end, from_centre.end].into_iter().flatten();
        let cause = ends.min_by_key(|error| matches!(error, SkyError::NotCovered { .. }));
        Err(cause.unwrap_or_else(|| endless(target)))
    }

    /// A frame's attitude and spin in ecliptic J2000.
    pub(crate) fn axes(&self, frame: &Frame, epoch: Epoch) -> Result<Motion, SkyError> {
        frame.axes(self, epoch)
    }

    /// An object's state from its segment's centre, and that centre. The last segment loaded wins.
    #[inline]
    fn step(&self, object: i32, epoch: Epoch) -> Result<(State, i32), SkyError> {
        let Some(segments) = self.positions.get(&object) else {
            return system_of_planet(object)
                .map(|system| (State::default(), system))
                .ok_or(SkyError::UnknownObject(BodyId(object)));
        };
        let segment = segments.iter().rfind(|segment| segment.covers(epoch.et_s())).ok_or_else(|| {
            let what = format!("the position of object {}", BodyId(object));
            SkyError::NotCovered { what, epoch, covered: Coverage::of(segments).to_string() }
        })?;
        let (position_km, velocity_kmps) =
            segment.evaluate(epoch.et_s()).map_err(|why| unusable(segment, &why))?;
        let (position_m, velocity_mps) = (position_km * 1e3, velocity_kmps * 1e3);
        let frame = segment.summary.frame_id;
        let state = if let Some(axes) = inertial_axes(frame) {
            State { position_m: axes * position_m, velocity_mps: axes * velocity_mps }
        } else {
            let frame = self.frames.get(&frame).ok_or_else(|| unusable(segment, &unknown_frame(frame)))?;
            let axes = self.axes(frame.as_ref().map_err(|why| unusable(segment, why))?, epoch)?;
            let motion = axes
                * Motion { velocity: velocity_mps, ..Motion::at_rest(Pose::from_translation(position_m)) };
            State { position_m: motion.pose.translation, velocity_mps: motion.velocity }
        };
        Ok((state, segment.summary.center_id))
    }
}

impl Sources for Chains<'_> {
    fn orientations(&self) -> &Segments {
        self.orientations
    }

    fn state(&self, target: i32, centre: i32, epoch: Epoch) -> Result<(DVec3, DVec3), SkyError> {
        if self.nesting >= DEEPEST_NESTING {
            return Err(SkyError::Unusable(format!(
                "a two-vector frame and the path of object {target} rest on each other; give the path in J2000"
            )));
        }
        let state =
            Self { nesting: self.nesting + 1, ..*self }.relative(BodyId(target), BodyId(centre), epoch)?;
        Ok((state.position_m, state.velocity_mps))
    }
}

/// An object's state from itself and from each centre above it that has been reached.
struct Chain {
    links: Vec<(i32, State)>,
    /// What cut the chain short.
    end: Option<SkyError>,
}

impl Chain {
    fn new(object: BodyId) -> Self {
        Self { links: vec![(object.0, State::default())], end: None }
    }

    /// Adds the next centre, and says whether there was one.
    fn rise(&mut self, chains: &Chains<'_>, epoch: Epoch) -> bool {
        let Some(&(link, state)) = self.links.last() else { return false };
        if self.end.is_some() || link == BodyId::BARYCENTRE.0 {
            return false;
        }
        match chains.step(link, epoch) {
            Ok(_) if self.links.len() == LONGEST_CHAIN => self.end = Some(endless(BodyId(self.links[0].0))),
            Ok((step, centre)) => self.links.push((centre, state.plus(1.0, step))),
            Err(error) => self.end = Some(error),
        }
        self.end.is_none()
    }

    /// This object's state from the other, once the two chains share a link.
    fn meeting(&self, other: &Self) -> Option<State> {
        self.links.iter().find_map(|(link, own)| {
            other.links.iter().find(|(theirs, _)| theirs == link).map(|(_, theirs)| own.plus(-1.0, *theirs))
        })
    }
}

fn unusable(segment: &Segment, why: &str) -> SkyError {
    SkyError::Unusable(format!(
        "kernel {}, object {}: {why}",
        segment.source,
        BodyId(segment.summary.target_id)
    ))
}

fn endless(object: BodyId) -> SkyError {
    SkyError::Unusable(format!(
        "the SPK centres of object {object} form a loop; remove the kernel that adds it"
    ))
}
