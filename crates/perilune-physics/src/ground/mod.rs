//! The ground's colliders: tiles of the terrain, made around whatever nears it.
//!
//! Tiles lie on one grid of the site frame, so neighbours share their edge's heights exactly.

mod casts;
mod ghosts;
mod relief;
mod tiling;

use std::collections::BTreeMap;

use avian3d::prelude::{Friction, Restitution};
use bevy::prelude::*;
use glam::DVec3;
use perilune_core::{Mission, TICK_S};
use perilune_frames::Pose;

use self::{
    relief::Relief,
    tiling::{TileKey, Tiling},
};
use crate::{
    engine::{Attachment, Engine},
    parts::DEFAULT_FRICTION,
};

pub(super) use self::{
    casts::{ray_on_ground, shape_on_ground},
    ghosts::plugin,
};

/// A tile that nothing has needed for this many steps is dropped.
const KEPT_STEPS: u64 = 240;

/// The tiles that Avian has now, each with the step that last needed it.
pub struct Ground {
    pub tiling: Tiling,
    tiles: BTreeMap<TileKey, (Option<Entity>, u64)>,
    steps: u64,
}

impl Ground {
    pub fn new(mission: &Mission) -> Self {
        Self { tiling: Tiling::new(mission), tiles: BTreeMap::new(), steps: 0 }
    }

    /// Makes the ground that something of this radius could reach in two ticks.
    pub fn serve(
        &mut self,
        engine: &mut Engine,
        mission: &Mission,
        at: DVec3,
        velocity: DVec3,
        radius_m: f64,
    ) -> Result<(), &'static str> {
        let (travel, radius_m) = (velocity * 2.0 * TICK_S, radius_m + 0.25);
        let wanted = self.tiling.beneath(at, at + travel, radius_m);
        let mut mark = |key| self.tiles.get_mut(&key).map(|tile| tile.1 = self.steps).is_some();
        if mission.site.is_none()
            || wanted.clone().is_some_and(|keys| keys.filter(|key| !mark(*key)).count() == 0)
        {
            return Ok(());
        }
        // The factor allows for slopes, which bring the ground nearer than it is beneath.
        if mission.clearance_m(at).is_some_and(|clearance_m| clearance_m > 3.0 * (radius_m + travel.length()))
        {
            return Ok(());
        }
        for key in wanted.ok_or(
            "it is too large or too fast for the ground's colliders, of which it would need over 4,096",
        )? {
            self.tiles.entry(key).or_insert_with(|| {
                (self.tiling.cut(mission, key).map(|relief| add_tile(engine, relief)), self.steps)
            });
        }
        Ok(())
    }

    /// Ends a step, and now and then drops the tiles that have been left behind.
    pub fn age(&mut self, engine: &mut Engine) {
        self.steps += 1;
        if self.steps.is_multiple_of(KEPT_STEPS) {
            self.drop_unused_since(engine, self.steps - KEPT_STEPS / 2);
        }
    }

    pub fn clear(&mut self, engine: &mut Engine) {
        self.drop_unused_since(engine, u64::MAX);
    }

    fn drop_unused_since(&mut self, engine: &mut Engine, step: u64) {
        for (_, (tile, _)) in self.tiles.extract_if(.., |_, (_, used)| *used < step) {
            tile.into_iter().for_each(|tile| engine.remove(tile));
        }
    }
}

fn add_tile(engine: &mut Engine, relief: Relief) -> Entity {
    let (body, surface) = (
        engine.add_fixed(Pose::from_translation(relief.centre_m)),
        (Friction::new(DEFAULT_FRICTION), Restitution::new(0.0)),
    );
    let collider = engine.attach(
        body,
        Attachment { prim: None, offset: Pose::IDENTITY, shape: relief.shape(), surface, filter: None },
    );
    engine.world_mut().entity_mut(collider).insert(relief);
    body
}
