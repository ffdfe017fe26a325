//! The ground's colliders: tiles of the terrain, made around whatever nears it.
//!
//! Tiles lie on one grid of the site frame, so neighbours share their edge's heights exactly.

mod casts;
mod ghosts;
mod relief;
mod rocks;
mod tiling;

use std::collections::BTreeMap;

use avian3d::{
    parry::shape::SharedShape,
    prelude::{Friction, Restitution},
};
use bevy::prelude::*;
use glam::DVec3;
use perilune_core::{Mission, TICK_S};
use perilune_frames::Pose;

use self::{
    relief::Relief,
    tiling::{TileKey, Tiling},
};
use crate::{
    engine::{Attachment, Engine, Layer},
    parts::DEFAULT_FRICTION,
};

pub use self::casts::ray_on_ground;
pub(super) use self::{casts::shape_on_ground, ghosts::plugin};

/// A tile that nothing has needed for this many steps is dropped.
const KEPT_STEPS: u64 = 240;

/// The tiles that Avian has now, each with the step that last needed it.
pub struct Ground {
    pub tiling: Tiling,
    tiles: BTreeMap<TileKey, (Option<Entity>, u64)>,
    steps: u64,
    /// The smallest rock that gets a collider of its own, once a wheel or a pad is on soil.
    smallest_rock_m: Option<f64>,
}

impl Ground {
    pub fn new(mission: &Mission) -> Self {
        Self { tiling: Tiling::new(mission), tiles: BTreeMap::new(), steps: 0, smallest_rock_m: None }
    }

    /// Gives rocks from this diameter up colliders of their own. Smaller ones are pressed into the soil.
    pub fn add_rocks(&mut self, engine: &mut Engine, smallest_m: f64) {
        if self.smallest_rock_m.replace(smallest_m) != Some(smallest_m) {
            self.clear(engine);
        }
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
                let tile = self.tiling.cut(mission, key).map(|relief| {
                    let on_tile =
                        |from_m| rocks::on_tile(mission, relief.centre_m, self.tiling.tile_m(), from_m);
                    let rocks = self.smallest_rock_m.map(on_tile).unwrap_or_default();
                    add_tile(engine, relief, rocks)
                });
                (tile, self.steps)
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

fn add_tile(engine: &mut Engine, relief: Relief, rocks: Vec<(Pose, SharedShape)>) -> Entity {
    let pose = Pose::from_translation(relief.centre_m);
    let (body, surface) = (engine.add_fixed(pose), (Friction::new(DEFAULT_FRICTION), Restitution::new(0.0)));
    let mut attach = |offset, shape, layer| {
        engine.attach(body, Attachment { prim: None, offset, shape, surface, filter: None, layer })
    };
    let collider = attach(Pose::IDENTITY, relief.shape(), Layer::Tile);
    for (placed, shape) in rocks {
        attach(placed.relative_to(pose), shape, Layer::Rock);
    }
    engine.world_mut().entity_mut(collider).insert(relief);
    body
}
