//! The prims that can be seen, and their models.

use std::{collections::HashMap, sync::Arc};

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use glam::DVec3;
use perilune_frames::{Code, Diagnostic};
use perilune_render::{Model, ModelCache, Object};
use perilune_scene::Content;
use perilune_sim::{
    Mission, PrimRef, SimAppExt, SimCommand, SimError, SitePose, Warnings, camera::PlaceCamera,
};

/// Kept beside the prims rather than on them: a new component would change the order in which the
/// simulation meets them, and a run must not depend on whether it is watched.
#[derive(Resource, Default)]
pub(crate) struct DrawnPrims {
    cache: ModelCache,
    models: EntityHashMap<Option<(Arc<Model>, u32)>>,
    /// By id.
    paths: Vec<Arc<str>>,
    /// A path keeps its id for the whole run, even if its prim goes and comes back.
    ids: HashMap<Arc<str>, u32>,
}

impl DrawnPrims {
    pub fn path(&self, id: u32) -> Option<&str> {
        self.paths.get(id as usize).map(|path| &**path)
    }

    /// Makes models for prims that have appeared, and drops those of prims that have gone.
    fn update(&mut self, world: &mut World) {
        self.models.retain(|&entity, _| world.get_entity(entity).is_ok());
        let mut prims = world.query::<(Entity, &PrimRef)>();
        let is_drawn = |prim: &PrimRef| {
            prim.visible && matches!(prim.content, Content::Geometry(_) | Content::Instancer(_))
        };
        let mut arrivals: Vec<_> = prims
            .iter(world)
            .filter(|(entity, prim)| is_drawn(prim) && !self.models.contains_key(entity))
            .collect();
        arrivals.sort_by_key(|&(_, prim)| &prim.path);
        for (entity, prim) in arrivals {
            let unused = self.paths.len() as u32;
            let id = *self.ids.entry(prim.path.clone()).or_insert(unused);
            if id == unused {
                self.paths.push(prim.path.clone());
            }
            self.models.insert(entity, self.cache.model(prim).map(|model| (model, id)));
        }
        for warning in self.cache.take_warnings() {
            world.resource_mut::<Warnings>().add(Diagnostic::new(Code::Ignored, warning));
        }
    }
}

/// Every visible prim. `place` gives the rigid transform from a prim's axes to the camera's, and
/// the prims at and beneath `highlight` are marked.
pub(crate) fn objects(
    world: &mut World,
    highlight: Option<&str>,
    place: impl Fn(EntityRef) -> Option<glam::Affine3A>,
) -> Vec<Object> {
    world.resource_scope(|world, mut drawn_prims: Mut<DrawnPrims>| {
        drawn_prims.update(world);
        let is_beneath = |path: &str, root: &str| {
            path.strip_prefix(root).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let objects = drawn_prims.models.iter().filter_map(|(&entity, model)| {
            let ((model, id), prim) = (model.clone()?, world.get_entity(entity).ok()?);
            let stretch = glam::Affine3A::from_mat3(prim.get::<SitePose>()?.stretch.as_mat3());
            let highlighted =
                highlight.zip(drawn_prims.path(id)).is_some_and(|(root, path)| is_beneath(path, root));
            Some(Object { model, placement: place(prim)? * stretch, id, highlighted })
        });
        let mut objects: Vec<Object> = objects.collect();
        // Where surfaces coincide, the order decides which is seen.
        objects.sort_unstable_by_key(|object| object.id);
        objects
    })
}

/// The nearest drawn prim that a ray of the site frame meets, and how many metres along it.
pub fn pick(world: &World, origin_m: DVec3, direction: DVec3) -> Option<(Entity, f64)> {
    let hits = world.get_resource::<DrawnPrims>()?.models.iter().filter_map(|(&entity, model)| {
        let into_prim = world.get::<SitePose>(entity)?.affine().inverse();
        Some((
            entity,
            model
                .as_ref()?
                .0
                .hit(into_prim.transform_point3(origin_m), into_prim.transform_vector3(direction))?,
        ))
    });
    hits.min_by(|a, b| a.1.total_cmp(&b.1))
}

/// Aims the active camera at all that is drawn, if the scene has neither a site nor a camera of its
/// own: a bare asset may be of any size. The world needs a `DrawPlugin` or a `PhotographPlugin`.
pub fn frame_bare_asset(world: &mut World) -> Result<(), SimError> {
    let is_bare = |mission: &Mission| {
        mission.site.is_none()
            && !mission.scene.prims.iter().any(|prim| matches!(prim.content, Content::Camera(_)))
    };
    if !world.get_resource::<Mission>().is_some_and(is_bare) {
        return Ok(());
    }
    world.try_resource_scope(|world, mut drawn_prims: Mut<DrawnPrims>| drawn_prims.update(world));
    let models = world.get_resource::<DrawnPrims>().into_iter().flat_map(|drawn_prims| &drawn_prims.models);
    let placed = models
        .filter_map(|(&entity, model)| Some((&model.as_ref()?.0, world.get::<SitePose>(entity)?.affine())));
    let corners = placed
        .flat_map(|(model, placement)| model.corners().map(move |corner| placement.transform_point3(corner)));
    let bounds = corners
        .filter(|corner| corner.is_finite())
        .map(|corner| (corner, corner))
        .reduce(|(low, high), (corner, _)| (low.min(corner), high.max(corner)));
    let Some((low_m, high_m)) = bounds else { return Ok(()) };
    let centre_m = low_m.midpoint(high_m);
    let eye_m = centre_m + DVec3::new(0.55, 0.42, 0.72) * (1.2 * low_m.distance(high_m)).max(0.05);
    PlaceCamera { position_m: eye_m.into(), look_at_m: centre_m.into(), duration_s: Some(0.0) }.apply(world)
}

pub(crate) fn plugin(app: &mut App) {
    app.init_scene_resource::<DrawnPrims>();
}
