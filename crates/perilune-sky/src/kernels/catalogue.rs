//! The loaded kernels, cross-referenced and ready to be evaluated.

use std::collections::{BTreeMap, BTreeSet};

use perilune_frames::{BodyId, Code, Motion, Setting};

use super::{
    bodies::{Body, find_bodies, fixed_frames},
    built_in_frames::EARTH_ORIENTATION,
    chains::Chains,
    coverage::Coverage,
    data_sets::Table,
    definitions::Definitions,
    frames::{Frame, binary_base},
    loader::Loader,
    pool::Pool,
    segment::{Segment, Segments},
};
use crate::{Epoch, SkyError, warnings::Warnings};

const EARTH_MOON_BARYCENTRE: i32 = 3;

pub(crate) struct Catalogue {
    positions: Segments,
    orientations: Segments,
    pool: Pool,
    /// The frames that SPK segments are in.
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
        let frames: BTreeSet<i32> =
            positions.values().flatten().map(|segment| segment.summary.frame_id).collect();
        let segment_frames = frames.into_iter().map(|id| (id, definitions.frame(id))).collect();
        let coverage = Coverage::default();
        let mut catalogue = Self {
            positions,
            orientations,
            pool,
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
    pub(crate) fn chains(&self) -> Chains<'_> {
        Chains {
            positions: &self.positions,
            orientations: &self.orientations,
            frames: &self.segment_frames,
            nesting: 0,
        }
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
            axes = self.chains().axes(frame, epoch);
            if !matches!(axes, Err(SkyError::NotCovered { .. })) {
                break;
            }
        }
        axes
    }

    /// The frame of this name, or why it cannot be used. There is none if nothing defines the name.
    pub(crate) fn frame_named(&self, name: &str) -> Option<Result<Frame, String>> {
        let definitions = Definitions { pool: &self.pool, orientations: &self.orientations };
        definitions.id_of(name).map(|id| definitions.frame(id))
    }

    /// The object of this name or id.
    pub(crate) fn object_named(&self, name: &str) -> Option<BodyId> {
        self.pool.object_named(name)
    }

    /// Whether a binary PCK gives ITRF93 at every epoch from one to the other.
    pub(crate) fn has_precise_earth(&self, from: Epoch, to: Epoch) -> bool {
        let segments = self.orientations.get(&EARTH_ORIENTATION);
        segments.is_some_and(|segments| Coverage::of(segments).first_outside(from, to).is_none())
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
            let placed = self.chains().relative(object, BodyId::MOON, Epoch::from_et_s(first.midpoint(last)));
            if !matches!(placed, Err(SkyError::NotCovered { .. })) {
                spans.push((first, last));
            }
            is_ever_placed |= placed.is_ok();
            problem = problem.or(placed.err());
        }
        problem.filter(|_| !is_ever_placed).map_or_else(|| Ok(spans.into_iter().collect()), Err)
    }

    /// The tables of states that give an object's path, each with a test of whether it has priority at a time.
    pub(crate) fn tables(&self, object: BodyId) -> impl Iterator<Item = (Table<'_>, impl Fn(f64) -> bool)> {
        let segments = self.positions.get(&object.0).map_or(&[][..], Vec::as_slice);
        segments.iter().enumerate().filter_map(move |(index, segment)| {
            let has_priority =
                move |et_s| segments.iter().rposition(|segment| segment.covers(et_s)) == Some(index);
            Some((segment.table()?, has_priority))
        })
    }

    /// Every time at which a segment of any object's path begins or ends.
    pub(crate) fn segment_ends_et_s(&self) -> impl Iterator<Item = f64> {
        self.positions.values().flatten().flat_map(|segment| <[f64; 2]>::from(segment.span_et_s()))
    }

    /// Tries the middle of each stretch between the ends of the segments that a sample may need.
    fn find_coverage(&self) -> Result<Coverage, SkyError> {
        let needed = [BodyId::SUN, BodyId::EARTH, BodyId::MOON];
        let objects = needed.map(|body| body.0).into_iter().chain([EARTH_MOON_BARYCENTRE]);
        let segments =
            objects.filter_map(|object| self.positions.get(&object)).chain(self.orientations.values());
        let mut spans = Vec::new();
        for (first, last) in
            self.object_coverage(BodyId::MOON).unwrap_or_default().cut_at_ends_of(segments.flatten())
        {
            let epoch = Epoch::from_et_s(first.midpoint(last));
            let placed =
                needed.into_iter().try_for_each(|body| self.chains().barycentric(body, epoch).map(drop));
            match placed.and_then(|()| self.axes(BodyId::MOON, epoch)) {
                Ok(_) => spans.push((first, last)),
                Err(SkyError::NotCovered { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(spans.into_iter().collect())
    }

    /// Each file that has segments that go unused, with each reason.
    fn unused_data(&self) -> BTreeSet<(String, String)> {
        let frames = self.body_frames.values().flatten().chain(self.segment_frames.values().flatten());
        let spun: BTreeSet<i32> = frames.filter_map(Frame::binary_class).collect();
        let unusable = |segment: &Segment, frames_fault: Option<String>| {
            let why = segment.unsupported.clone().or(frames_fault)?;
            Some((segment.source.to_string(), format!("has segments that cannot be used: {why}")))
        };
        let paths = self.positions.values().flatten().filter_map(|segment| {
            unusable(segment, self.segment_frames.get(&segment.summary.frame_id)?.as_ref().err().cloned())
        });
        let spins = self.orientations.values().flatten().filter_map(|segment| {
            let class = segment.summary.target_id;
            if spun.contains(&class) {
                return unusable(segment, binary_base(segment).err());
            }
            let predicate = format!(
                "is not used: no body's frame rests on PCK frame {class}; add its FK with {}",
                Setting::Kernels
            );
            Some((segment.source.to_string(), predicate))
        });
        paths.chain(spins).collect()
    }
}
