//! Draws the simulation into a Bevy camera's target, every frame.

mod pass;
mod tiles;

use std::sync::Arc;

use bevy::{prelude::*, render::extract_component::ExtractComponent};
use glam::DAffine3;
use perilune_frames::{Code, Diagnostic};
use perilune_render::{Detail, Drape, Frame, GroundStream, GroundView, Layer, Look};
use perilune_sim::{
    ActiveCamera, GridProjection, Mission, Presented, PrimRef, SimAppExt, SimulationPresentationTime,
    Warnings, camera, is_loaded,
};
use perilune_terrain::Terrain;

use crate::{Guides, ViewPoint, drawn_prims, guides, still::calibration, view_point::fit_lens};

/// Fills the target of the camera that has [`WorldView`] with what the simulation's active camera
/// sees. Add it after Bevy's `RenderPlugin` and `CorePipelinePlugin`; it needs none of Bevy's lighting.
pub struct DrawPlugin;

/// Marks the one Bevy camera that shows the simulation. Its own transform and projection are not used.
#[derive(Component, ExtractComponent, Clone, Copy, Debug, Default)]
#[require(Camera2d, Msaa::Off)]
pub struct WorldView;

/// How the live view is drawn.
#[derive(Resource, Clone, Debug, PartialEq)]
pub struct DrawSettings {
    /// Stops above the automatic exposure.
    pub exposure_ev: f32,
    /// The quantity shown.
    pub layer: Layer,
    /// Whether stars are drawn.
    pub stars: bool,
    /// Which lines are drawn.
    pub guides: Guides,
    /// The path of a prim to tint, with all beneath it.
    pub highlight: Option<String>,
    /// Moves the tinted prims in the site frame, as drawn only: an edit's preview.
    pub highlight_shift: DAffine3,
    /// Samples for each of the target's pixels along an edge: below 1 for a slow adapter, or 2 for a fast one.
    pub resolution_scale: f32,
}

impl Default for DrawSettings {
    fn default() -> Self {
        Self {
            exposure_ev: 0.0,
            layer: Layer::Colour,
            stars: true,
            guides: Guides::default(),
            highlight: None,
            highlight_shift: DAffine3::IDENTITY,
            resolution_scale: 1.0,
        }
    }
}

/// The ground as it streams in. It outlives a reload that keeps the terrain.
#[derive(Resource, Default)]
pub struct Streaming {
    stream: Option<(Arc<Terrain>, GroundStream)>,
    finished: bool,
}

impl Streaming {
    /// Whether the last frame was drawn with all the ground that its camera needs.
    pub fn is_finished(&self) -> bool {
        self.finished
    }
}

/// What the render world draws next.
#[derive(Resource, Default)]
pub struct NextFrame(Option<Arc<Frame>>);

impl NextFrame {
    /// The frame composed in the last update, if a scene is loaded and its first ground has arrived.
    pub fn frame(&self) -> Option<&Frame> {
        self.0.as_deref()
    }
}

/// The values that tint the ground in the live view.
#[derive(Resource, Default)]
pub(crate) struct Draped(pub Option<Arc<Drape>>);

/// The ground for this frame, between its arrival and its projection.
#[derive(Resource, Default)]
struct CurrentGround(Option<Arc<perilune_render::Ground>>);

impl Plugin for DrawPlugin {
    fn build(&self, app: &mut App) {
        drawn_prims::plugin(app);
        guides::plugin(app);
        app.init_resource::<DrawSettings>()
            .init_resource::<Streaming>()
            .init_scene_resource::<NextFrame>()
            .init_scene_resource::<Draped>()
            .init_scene_resource::<CurrentGround>()
            .init_scene_resource::<tiles::TileEntities>()
            .add_systems(
                PostUpdate,
                (follow_ground, tiles::spawn).chain().before(GridProjection).run_if(is_loaded),
            )
            .add_systems(Last, (compose.pipe(warn), tiles::settle).run_if(is_loaded))
            .add_systems(perilune_sim::Unload, |mut commands: Commands, mut streaming: ResMut<Streaming>| {
                commands.remove_resource::<ViewPoint>();
                streaming.finished = false;
            })
            .add_plugins(pass::plugin);
    }
}

/// The size that is drawn, and the samples to each pixel of it.
fn resolution(target: UVec2, scale: f32) -> (UVec2, u32) {
    (
        (target.as_vec2() * scale.clamp(0.1, 1.0)).round().as_uvec2().max(UVec2::ONE),
        scale.clamp(1.0, 4.0) as u32,
    )
}

fn follow_ground(
    mission: Res<Mission>,
    view: Option<Res<ViewPoint>>,
    settings: Res<DrawSettings>,
    mut streaming: ResMut<Streaming>,
    mut current: ResMut<CurrentGround>,
) {
    let Some(view) = view else { return };
    let lens = view.lens.resized(resolution(view.lens.size, settings.resolution_scale).0);
    let Some(viewpoint) = ViewPoint { lens, ..*view }.over_ground(Detail::live(lens.size)) else {
        streaming.finished = true;
        return;
    };
    let kept = streaming.stream.take().filter(|(terrain, _)| Arc::ptr_eq(terrain, &mission.terrain));
    let (terrain, mut stream) =
        kept.unwrap_or_else(|| (mission.terrain.clone(), GroundStream::new(mission.terrain.clone())));
    let latest = stream.follow(viewpoint);
    let finished = latest.as_ref().is_some_and(|ground| ground.serves(&viewpoint));
    current.0 = latest;
    *streaming = Streaming { stream: Some((terrain, stream)), finished };
}

/// Poses reach the GPU through big_space: every transform is relative to the floating origin.
fn compose(
    world: &mut World,
    targets: &mut QueryState<&Camera, With<WorldView>>,
    cameras: &mut QueryState<(&camera::Lens, &GlobalTransform), With<ActiveCamera>>,
    transforms: &mut QueryState<&GlobalTransform>,
) -> Result<(), Diagnostic> {
    let target =
        targets.iter(world).find_map(Camera::physical_target_size).filter(|size| size.min_element() > 0);
    let (Some(target), Some(placed), Ok((lens, eye))) =
        (target, world.resource::<Presented>().0, cameras.single(world))
    else {
        return Ok(());
    };
    let share = world.resource::<SimulationPresentationTime>().share;
    let view = ViewPoint { share, ..ViewPoint::new(world, placed, fit_lens(lens, target))? };
    let into_camera = eye.affine().inverse();
    let prim = lens.prim.and_then(|prim| world.get::<PrimRef>(prim));
    if let Some(prim) = prim.filter(|prim| !matches!(calibration(prim, &view.lens), Ok(None))) {
        let warning = prim.diagnostic(
            Code::Ignored,
            "the window draws this camera as an ideal pinhole; stills and films have its true lens",
        );
        world.resource_mut::<Warnings>().add(warning);
    }
    world.insert_resource(view);

    let settings = world.resource::<DrawSettings>().clone();
    let (size, samples) = resolution(target, settings.resolution_scale);
    let place = |entity: EntityRef| Some(into_camera * entity.get::<GlobalTransform>()?.affine());
    let mut objects = drawn_prims::objects(world, settings.highlight.as_deref(), place);
    let shift = (view.in_site.inverse().to_affine() * settings.highlight_shift * view.in_site.to_affine())
        .as_affine3a();
    for object in objects
        .iter_mut()
        .filter(|object| object.highlighted && settings.highlight_shift != DAffine3::IDENTITY)
    {
        object.placement = shift * object.placement;
    }
    let on_site = world.resource::<Mission>().site.zip(view.in_body);
    let ground = tiles::placed(world, transforms, into_camera).zip(on_site).map(
        |((ground, tile_placements), (site, camera))| {
            let mut view = GroundView { body: site.body, ground, camera, tile_placements };
            world.resource::<Draped>().0.iter().for_each(|drape| view.drape(drape.clone()));
            view
        },
    );
    // Until the first ground arrives, the sky would show through the Moon.
    if ground.is_none() && on_site.is_some() {
        return Ok(());
    }
    let shadow_texels = if size.max_element() > 1024 { 2048 } else { 1024 };
    let look = Look {
        layer: settings.layer,
        exposure_ev: settings.exposure_ev,
        stars: settings.stars,
        samples,
        shadow_texels,
    };
    let frame = ViewPoint { lens: view.lens.resized(size), ..view }.frame(world, look, ground, objects)?;
    let lines = settings.guides.lines(world, &view);
    world.resource_mut::<NextFrame>().0 = Some(Arc::new(Frame { lines, ..frame }));
    Ok(())
}

fn warn(In(result): In<Result<(), Diagnostic>>, mut warnings: ResMut<Warnings>) {
    if let Err(error) = result {
        warnings.add(error.during("the view cannot be drawn"));
    }
}
