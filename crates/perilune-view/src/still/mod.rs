//! Single pictures, taken off screen.

mod caption;
mod commands;

use std::{
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

use bevy::prelude::*;
use perilune_frames::{Code, Diagnostic, Pose, StagedFile, text::did_you_mean};
use perilune_render::{Detail, Frame, Gpu, GroundBuilder, GroundView, Layer, Lens, Look, Picture, Renderer};
use perilune_scene::Content;
use perilune_sim::{ActiveCamera, FramePose, Frames, Mission, PrimRef, SimError, SitePose, camera};
use perilune_terrain::Terrain;

use crate::{Guides, ViewPoint, drawn_prims, guides, view_point::fit_lens};
pub use caption::Caption;
pub use commands::{Goldens, Screenshot};

/// Far enough past this the gains overflow f32, and the picture is undefined.
const MOST_STOPS: f32 = 20.0;

/// Lets [`photograph`], the [`Screenshot`] command and the script function `assert_image` work. It
/// costs nothing until the first picture, which opens the graphics device.
pub struct PhotographPlugin;

impl Plugin for PhotographPlugin {
    fn build(&self, app: &mut App) {
        drawn_prims::plugin(app);
        guides::plugin(app);
        commands::plugin(app);
        app.init_resource::<StillGround>();
    }
}

/// The ground that one picture leaves for the next.
#[derive(Resource, Default)]
struct StillGround(Option<(Arc<Terrain>, GroundBuilder)>);

/// Every simulation in the process shares it, so a suite of tests compiles the shaders once.
static RENDERER: Mutex<Option<Renderer>> = Mutex::new(None);

/// The picture wanted.
#[derive(Clone, Debug, PartialEq)]
pub struct Shot {
    /// The path of a `Camera` prim; without one, the active camera.
    pub camera: Option<String>,
    /// Width and height in pixels.
    pub size: UVec2,
    /// The quantity shown.
    pub layer: Layer,
    /// Samples along each side of a colour pixel, 1 to 4.
    pub samples: u32,
    /// Stops above the automatic exposure, from -20 to 20.
    pub exposure_ev: f32,
    /// Whether stars are drawn.
    pub stars: bool,
    /// Which lines are drawn.
    pub guides: Guides,
}

impl Default for Shot {
    fn default() -> Self {
        Self {
            camera: None,
            size: UVec2::new(1280, 720),
            layer: Layer::Colour,
            samples: 2,
            exposure_ev: 0.0,
            stars: true,
            guides: Guides::default(),
        }
    }
}

/// A picture, and what is needed to use it as a measurement.
pub struct Photograph {
    /// The pixels.
    pub picture: Picture,
    /// The camera, the epoch and the legend.
    pub caption: Caption,
}

impl Photograph {
    /// Writes the picture, and with `captioned` its caption as JSON under the same name plus `.json`.
    pub fn save(&self, path: &Path, captioned: bool) -> Result<(), SimError> {
        self.write(path, captioned).map_err(SimError::new)
    }

    /// Does what [`save`](Self::save) does, and fails with a [`Diagnostic`].
    #[doc(hidden)]
    pub fn write(&self, path: &Path, captioned: bool) -> Result<(), Diagnostic> {
        self.picture.save(path)?;
        if captioned {
            let path = path.with_added_extension("json");
            let json = serde_json::to_string_pretty(&self.caption)
                .map_err(|error| Diagnostic::new(Code::InvalidValue, error))?
                + "\n";
            StagedFile::write_whole(&path, json).map_err(|error| {
                Diagnostic::new(Code::Unwritable, format!("cannot write {}: {error}", path.display()))
            })?;
        }
        Ok(())
    }
}

/// Takes a picture of the world as of its last tick, once all its ground is sampled. The world needs
/// a [`PhotographPlugin`]. Any camera may be asked for at any point of a tick, so poses come
/// straight from f64 rather than through the floating origin, which follows only the active one.
pub fn photograph(world: &mut World, shot: &Shot) -> Result<Photograph, SimError> {
    take_photograph(world, shot).map_err(SimError::new)
}

/// Does what [`photograph`] does, and fails with a [`Diagnostic`].
#[doc(hidden)]
pub fn take_photograph(world: &mut World, shot: &Shot) -> Result<Photograph, Diagnostic> {
    if !(world.contains_resource::<StillGround>() && perilune_sim::is_loaded(world)) {
        return Err(Diagnostic::new(
            Code::Missing,
            "a picture needs a loaded scene and the PhotographPlugin",
        ));
    }
    Renderer::check_size(shot.size)?;
    if !(-MOST_STOPS..=MOST_STOPS).contains(&shot.exposure_ev) {
        return Err(Diagnostic::new(
            Code::InvalidValue,
            format!("the exposure must be from -{MOST_STOPS} to {MOST_STOPS} stops"),
        ));
    }
    let view = view_point(world, shot)?;
    let gpu = Gpu::headless()?;
    let place = |prim: EntityRef| {
        Some(prim.get::<SitePose>()?.now.pose.relative_to(view.in_site).to_affine().as_affine3a())
    };
    let objects = drawn_prims::objects(world, None, place);
    let shadow_texels = (2 * shot.size.max_element()).next_power_of_two().clamp(512, 4096);
    let look = Look {
        layer: shot.layer,
        exposure_ev: shot.exposure_ev,
        stars: shot.stars,
        samples: shot.samples,
        shadow_texels,
    };
    let ground = ground(world, &view);
    let frame = Frame { lines: shot.guides.lines(world, &view), ..view.frame(world, look, ground, objects)? };

    let mut renderer = RENDERER.lock().unwrap_or_else(PoisonError::into_inner);
    let picture = renderer.get_or_insert_with(|| Renderer::new(gpu)).capture(&frame)?;
    Ok(Photograph { caption: Caption::new(world, &view, &picture), picture })
}

fn ground(world: &mut World, view: &ViewPoint) -> Option<GroundView> {
    let mission = world.resource::<Mission>();
    let (body, terrain, viewpoint) =
        (mission.site?.body, mission.terrain.clone(), view.over_ground(Detail::still(view.lens.size))?);
    let kept = &mut world.resource_mut::<StillGround>().into_inner().0;
    kept.take_if(|(old, _)| !Arc::ptr_eq(old, &terrain));
    let (_, builder) = kept.get_or_insert_with(|| (terrain.clone(), GroundBuilder::new(terrain)));
    Some(GroundView::new(body, builder.build(&viewpoint), viewpoint.camera))
}

fn view_point(world: &mut World, shot: &Shot) -> Result<ViewPoint, Diagnostic> {
    let Some(path) = &shot.camera else {
        let mut active = world.query_filtered::<(&FramePose, &camera::Lens), With<ActiveCamera>>();
        let (&placed, lens) = active
            .single(world)
            .map_err(|_| Diagnostic::new(Code::Missing, "the scene has no active camera"))?;
        return ViewPoint::new(world, placed, fit_lens(lens, shot.size));
    };
    let mut prims = world.query::<(&PrimRef, &SitePose)>();
    let cameras = prims.iter(world).filter_map(|(prim, pose)| match &prim.content {
        Content::Camera(camera) => Some((&*prim.path, camera, pose.now.pose)),
        _ => None,
    });
    let mut cameras: Vec<_> = cameras.collect();
    cameras.sort_by_key(|&(path, ..)| path);
    let Some(&(_, camera, pose)) = cameras.iter().find(|(other, ..)| *other == path.trim()) else {
        let paths: Vec<&str> = cameras.iter().map(|&(path, ..)| path).collect();
        let remedy = match did_you_mean(path, &paths) {
            hint if !hint.is_empty() => hint,
            _ if paths.is_empty() => "; the scene has none".to_owned(),
            _ => format!("; the scene has {}", paths.join(", ")),
        };
        return Err(Diagnostic::new(Code::UnknownName, format!("there is no camera at `{path}`{remedy}")));
    };
    let placed =
        FramePose { frame: world.resource::<Frames>().site, pose: pose * Pose::from_rotation(camera.aim) };
    ViewPoint::new(world, placed, Lens::of_camera(shot.size, camera))
}
