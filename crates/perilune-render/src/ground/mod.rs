//! The ground, sampled from `Terrain` as finely as one viewpoint needs.
//!
//! It takes two forms. Tiles of a quadtree on each face of a cube give it its outline and depth.
//! Levels, which are nested squares of heights, give it its slopes and shadows, and carry its rocks.

mod chart;
mod drape;
mod level;
mod quadtree;
mod request;
mod rocks;
mod ruts;
mod stream;
mod tile;

use std::sync::Arc;

pub(crate) use chart::Chart;
pub use drape::Drape;
use glam::DVec3;
use level::LevelPlan;
pub(crate) use level::{Level, MOST_LEVELS};
use perilune_terrain::Terrain;
use quadtree::Quadtree;
pub use quadtree::TILE_BUDGET;
pub use request::{Detail, GroundRequest};
pub(crate) use ruts::{RUT_MAPS, Ruts};
pub use stream::GroundStream;
pub(crate) use tile::whole_tile_indices;
pub use tile::{Tile, TileKey};

/// The ground as one viewpoint needs it. It covers the whole body, so any other can draw it too.
#[derive(Clone)]
pub struct Ground {
    terrain: Arc<Terrain>,
    tiles: Arc<[Arc<Tile>]>,
    /// Coarsest first.
    pub(crate) levels: Vec<Arc<Level>>,
    /// From the viewpoint to the nearest ground in view.
    pub(crate) nearest_m: f64,
    /// That nearest ground, in the body's fixed frame.
    focus_m: DVec3,
    pub(crate) ruts: Option<Arc<Ruts>>,
    pub(crate) drape: Option<Arc<Drape>>,
    /// Whether the colour layer shows clods and pebbles.
    pub(crate) has_texture: bool,
    request: GroundRequest,
    complete: bool,
}

impl Ground {
    /// The terrain that this ground was sampled from.
    pub fn terrain(&self) -> &Arc<Terrain> {
        &self.terrain
    }

    /// Tiles that cover the body once.
    pub fn tiles(&self) -> &[Arc<Tile>] {
        &self.tiles
    }

    /// Whether this ground is complete, and was sampled for the `wanted` request or one very like it.
    pub fn serves(&self, wanted: &GroundRequest) -> bool {
        let (made, camera) = (&self.request, wanted.camera);
        let is_near = made.camera.translation.distance(camera.translation) <= 0.05 * self.nearest_m;
        self.complete
            && is_near
            && made.lens == wanted.lens
            && made.camera.rotation.angle_between(camera.rotation) < 0.05
    }
}

/// Samples the ground, and keeps what the next viewpoint can use again.
pub struct GroundBuilder {
    terrain: Arc<Terrain>,
    quadtree: Quadtree,
    levels: Vec<Arc<Level>>,
}

impl GroundBuilder {
    /// A builder that has sampled nothing yet.
    pub fn new(terrain: Arc<Terrain>) -> Self {
        Self { terrain, quadtree: Quadtree::default(), levels: Vec::new() }
    }

    /// The finished ground for a viewpoint.
    pub fn build(&mut self, request: &GroundRequest) -> Arc<Ground> {
        self.refine(request, usize::MAX, usize::MAX)
    }

    /// Does a fraction of a second's work toward a request's ground, and gives the ground so far.
    pub fn step(&mut self, request: &GroundRequest) -> Arc<Ground> {
        self.refine(request, 128, 1)
    }

    /// How many tiles the builder holds, which stays within [`TILE_BUDGET`].
    pub fn tiles_held(&self) -> usize {
        self.quadtree.len()
    }

    fn refine(&mut self, request: &GroundRequest, new_tiles: usize, mut new_levels: usize) -> Arc<Ground> {
        let (tiles, mut complete) = self.quadtree.select(&self.terrain, request, new_tiles);
        let focus_m = request.nearest_ground_m(&self.terrain);
        let plans = LevelPlan::around(&self.terrain, request, focus_m);
        // One level to spare saves a live view from rebuilding it at each small change of height.
        self.levels.truncate(plans.len() + usize::from(request.detail.live));
        self.levels.retain(|level| level.plan.texels == request.detail.texels);
        for (index, plan) in plans.into_iter().enumerate() {
            let earlier = self.levels.get(index);
            if earlier.is_some_and(|level| level.plan.serves_for(&plan, request.detail.live)) {
                continue;
            }
            if new_levels == 0 {
                complete = false;
                break;
            }
            new_levels -= 1;
            let level = Arc::new(Level::sample(&self.terrain, plan, earlier.map(Arc::as_ref)));
            match self.levels.get_mut(index) {
                Some(slot) => *slot = level,
                None => self.levels.push(level),
            }
        }
        let nearest_m = focus_m.distance(request.camera.translation);
        Arc::new(Ground {
            terrain: self.terrain.clone(),
            tiles: tiles.into(),
            levels: self.levels.clone(),
            nearest_m,
            focus_m,
            ruts: None,
            drape: None,
            has_texture: self.terrain.is_synthetic(),
            request: *request,
            complete,
        })
    }
}
