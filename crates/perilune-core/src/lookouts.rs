//! Skylines that several readers share. Casting them is most of the work of a short run, so a sweep
//! over dates would otherwise spend its time on the same rays.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, PoisonError},
};

use glam::DVec3;
use perilune_frames::BodyId;
use perilune_survey::Lookout;
use perilune_terrain::Terrain;

/// A whole skyline takes 58 KB.
const MOST_KEPT: usize = 256;

/// The lookouts most recently asked for, newest first.
#[derive(Default)]
pub(crate) struct Lookouts(Mutex<VecDeque<(Arc<Terrain>, Arc<Lookout>)>>);

impl Lookouts {
    /// The lookout at this eye, with any rays that it has already cast.
    pub fn at(&self, terrain: &Arc<Terrain>, body: BodyId, eye_fixed_m: DVec3) -> Arc<Lookout> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let found = kept.iter().position(|(ground, lookout)| {
            lookout.eye_fixed_m() == eye_fixed_m && lookout.body() == body && Arc::ptr_eq(ground, terrain)
        });
        let lookout = match found.and_then(|index| kept.remove(index)) {
            Some((_, lookout)) => lookout,
            None => Arc::new(Lookout::new(terrain.clone(), body, eye_fixed_m)),
        };
        kept.truncate(MOST_KEPT - 1);
        kept.push_front((terrain.clone(), lookout.clone()));
        lookout
    }
}
