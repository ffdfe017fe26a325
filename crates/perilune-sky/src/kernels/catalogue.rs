//! The loaded kernels, cross-referenced and ready to be evaluated.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use perilune_frames::{BodyId, Code, Motion, Pose, Setting};

use super::{
    Loader,
    bodies::{find_bodies, fixed_frames, system_of_planet},
    coverage::Coverage,
    frames::{Definitions, Frame, Segments, inertial_axes},
    segment::Segment,
};
use crate::{Body, Epoch, SkyError, warnings::Warnings};

const LONGEST_CHAIN: usize = 32;
const EARTH_MOON_BARYCENTRE: i32 = 3;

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

pub(crate) struct Catalogue {
    positions: Segments,
    orientations: Segments,
    /// The frames, other than the inertial two, that SPK segments are in.
    segment_frames: BTreeMap<i32, Result<Frame, String>>,
    body_frames: BTreeMap<BodyId, Vec<Frame>>,
    pub bodies: Vec<Body>,
    /// When the Sun, the Earth and the Moon are all known.
    pub coverage: Coverage,
    pub sources: Vec<String>,
    pub warnings: Warnings,
}

impl Catalogue {
    pub(crate) fn new(loader: Loader) -> Result<Self, SkyError> {
        let Loader { positions, orientations, pool, sources, mut warnings } = loader;
        let definitions = Definitions { pool: &pool, orientations: &orientations };
        let bodies = find_bodies(&pool, &positions, &mut warnings);
        let body_frames =
            bodies.iter().map(|body| (body.id, fixed_frames(body.id, &definitions, &mut warnings))).collect();
        let frames: BTreeSet<i32> = positions.values().flatten().map(|segment| segment.frame).collect();
        let segment_frames = frames.into_iter().map(|id| (id, definitions.frame(id))).collect();
        let coverage = Coverage::default();
        let mut catalogue = Self {
            positions,
            orientations,
            segment_frames,
            body_frames,
            bodies,
            coverage,
            sources,
            warnings,
        };
        if let Some(lost) =
            [BodyId::SUN, BodyId::EARTH, BodyId::MOON].into_iter().find(|id| catalogue.body(*id).is_none())
        {
            return Err(SkyError::Unusable(format!(
                "a text kernel gives the {lost} no radius; correct BODY{}_RADII",
                lost.0
            )));
        }
        catalogue.coverage = catalogue.find_coverage()?;
        for (source, predicate) in catalogue.unused_data() {
            catalogue.warnings.of_kernel(Code::Unsupported, &source, &predicate);
        }
        Ok(catalogue)
    }

    #[inline]
    pub(crate) fn body(&self, id: BodyId) -> Option<&Body> {
        self.bodies.iter().find(|body| body.id == id)
    }

    /// The other bodies of a planet's system, which can eclipse the Sun for this one.
    pub(crate) fn neighbours(&self, of: BodyId) -> impl Iterator<Item = BodyId> {
        let same_system =
            move |id: &BodyId| *id != of && (100..1000).contains(&id.0) && id.0 / 100 == of.0 / 100;
        self.bodies.iter().map(|body| body.id).filter(same_system)
    }

    /// The attitude and spin of a body's fixed frame.
    pub(crate) fn axes(&self, body: BodyId, epoch: Epoch) -> Result<Motion, SkyError> {
        let mut axes = Err(SkyError::UnknownObject(body));
        for frame in self.body_frames.get(&body).into_iter().flatten() {
            axes = frame.axes(&self.orientations, epoch);
            if !matches!(axes, Err(SkyError::NotCovered { .. })) {
                break;
            }
        }
        axes
    }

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

    pub(crate) fn relative(&self, target: BodyId, centre: BodyId, epoch: Epoch) -> Result<State, SkyError> {
        let (from_target, target_end) = self.chain(target, epoch);
        let (from_centre, centre_end) = self.chain(centre, epoch);
        let meeting = from_target.iter().find_map(|(link, to_target)| {
            let (_, to_centre) = from_centre.iter().find(|(other, _)| other == link)?;
            Some(to_target.plus(-1.0, *to_centre))
        });
        meeting.ok_or_else(|| target_end.or(centre_end).unwrap_or_else(|| endless(target)))
    }

    pub(crate) fn objects(&self) -> Vec<BodyId> {
        self.positions.keys().copied().map(BodyId).collect()
    }

    pub(crate) fn object_coverage(&self, object: BodyId) -> Option<Coverage> {
        self.positions.get(&object.0).map(|segments| Coverage::of(segments))
    }

    /// When an object can be placed from the Moon, given its centres and frames too. A stretch whose
    /// data cannot be evaluated is no gap. It is an error only if no stretch can be evaluated.
    pub(crate) fn placed_coverage(&self, object: BodyId) -> Result<Coverage, SkyError> {
        let own = self.object_coverage(object).ok_or(SkyError::UnknownObject(object))?;
        let segments = self.positions.values().chain(self.orientations.values()).flatten();
        let (mut spans, mut problem, mut is_ever_placed) = (Vec::new(), None, false);
        for (first, last) in own.cut_at_ends_of(segments) {
            let placed = self.relative(object, BodyId::MOON, Epoch::from_et_s((first + last) / 2.0));
            if !matches!(placed, Err(SkyError::NotCovered { .. })) {
                spans.push((first, last));
            }
            is_ever_placed |= placed.is_ok();
            problem = problem.or(placed.err());
        }
        problem.filter(|_| !is_ever_placed).map_or_else(|| Ok(spans.into_iter().collect()), Err)
    }

    /// The object's state from itself and from each centre above it, and what cut the chain short.
    fn chain(&self, object: BodyId, epoch: Epoch) -> (Vec<(i32, State)>, Option<SkyError>) {
        let (mut links, mut link, mut state) = (Vec::new(), object.0, State::default());
        while links.len() < LONGEST_CHAIN {
            links.push((link, state));
            if link == BodyId::BARYCENTRE.0 {
                return (links, None);
            }
            match self.step(link, epoch) {
                Ok((step, centre)) => (state, link) = (state.plus(1.0, step), centre),
                Err(error) => return (links, Some(error)),
            }
        }
        (links, Some(endless(object)))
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
        let state = if let Some(axes) = inertial_axes(segment.frame) {
            State { position_m: axes * position_m, velocity_mps: axes * velocity_mps }
        } else {
            let within =
                Motion { velocity: velocity_mps, ..Motion::at_rest(Pose::from_translation(position_m)) };
            let motion = self.segment_frame(segment)?.axes(&self.orientations, epoch)? * within;
            State { position_m: motion.pose.translation, velocity_mps: motion.velocity }
        };
        Ok((state, segment.centre))
    }

    fn segment_frame(&self, segment: &Segment) -> Result<&Frame, SkyError> {
        let frame = self
            .segment_frames
            .get(&segment.frame)
            .ok_or(SkyError::UnknownObject(BodyId(segment.subject)))?;
        frame.as_ref().map_err(|why| unusable(segment, why))
    }

    /// Tries the middle of each stretch between the ends of the segments that a sample may need.
    fn find_coverage(&self) -> Result<Coverage, SkyError> {
        let needed = [BodyId::SUN, BodyId::EARTH, BodyId::MOON];
        let objects = needed.map(|body| body.0).into_iter().chain([EARTH_MOON_BARYCENTRE]);
        let segments = objects
            .filter_map(|object| self.positions.get(&object))
            .chain(self.orientations.values())
            .flatten();
        let mut ends: Vec<f64> =
            segments.flat_map(|segment| [segment.first_et_s, segment.last_et_s]).collect();
        ends.sort_by(f64::total_cmp);
        ends.dedup();

        let mut spans = Vec::new();
        for &[first, last] in ends.array_windows() {
            let epoch = Epoch::from_et_s((first + last) / 2.0);
            let placed = needed.into_iter().try_for_each(|body| self.barycentric(body, epoch).map(drop));
            match placed.and_then(|()| self.axes(BodyId::MOON, epoch)) {
                Ok(_) => spans.push((first, last)),
                Err(SkyError::NotCovered { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(spans.into_iter().collect())
    }

    /// A warning for each file and reason that leaves segments unused.
    fn unused_data(&self) -> BTreeSet<(String, String)> {
        let frames = self.body_frames.values().flatten().chain(self.segment_frames.values().flatten());
        let spun: BTreeSet<i32> = frames.filter_map(Frame::binary_class).collect();
        let paths = self.positions.values().flatten().filter_map(|segment| {
            let frame = self.segment_frames.get(&segment.frame)?.as_ref().err().map(String::as_str);
            let why = segment.unsupported().or(frame)?;
            Some((segment.source.to_string(), format!("has segments that cannot be used: {why}")))
        });
        let spins =
            self.orientations.values().flatten().filter(|segment| !spun.contains(&segment.subject)).map(
                |segment| {
                    let Segment { source, subject, .. } = segment;
                    (
                        source.to_string(),
                        format!(
                            "is not used: no body's frame rests on PCK frame {subject}; add its FK with {}",
                            Setting::Kernels
                        ),
                    )
                },
            );
        paths.chain(spins).collect()
    }
}

fn unusable(segment: &Segment, why: &str) -> SkyError {
    SkyError::Unusable(format!("kernel {}, object {}: {why}", segment.source, BodyId(segment.subject)))
}

fn endless(object: BodyId) -> SkyError {
    SkyError::Unusable(format!(
        "the SPK centres of object {object} form a loop; remove the kernel that adds it"
    ))
}
