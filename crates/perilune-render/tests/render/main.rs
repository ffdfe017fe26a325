//! The renderer through its public interface. It needs a Vulkan driver; Mesa's software one will do.

mod ground;
mod sky;
mod visibility;

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use glam::{DVec3, UVec2};
use perilune_frames::{AzEl, BodyId, LatLon, Pose};
use perilune_render::{
    Detail, Frame, Gpu, GroundBuilder, GroundRequest, GroundView, Layer, Lens, Look, Picture, Renderer, Sky,
    measure::{Drawing, Measured},
};
use perilune_sky::{Ephemeris, SkySample};
use perilune_terrain::{Base, Terrain, TerrainSpec};

type TestResult<T = ()> = Result<T, Box<dyn std::error::Error>>;

static EPHEMERIS: LazyLock<Ephemeris> = LazyLock::new(|| Ephemeris::load(&[]).expect("the built-in kernels"));

fn terrain(base: Base, detail_seed: Option<i64>) -> TestResult<Arc<Terrain>> {
    Ok(Arc::new(Terrain::load(&TerrainSpec { dems: Vec::new(), base, detail_seed })?))
}

fn sample(epoch: &str) -> TestResult<SkySample> {
    Ok(EPHEMERIS.sample(epoch.parse()?)?)
}

/// The point `height_m` over the ground.
fn above(terrain: &Terrain, place: LatLon, height_m: f64) -> TestResult<DVec3> {
    Ok(place.up() * (terrain.radius_m() + terrain.height(place).ok_or("no ground")? + height_m))
}

/// A camera at `eye_m`, aimed by azimuth and elevation.
fn aimed(eye_m: DVec3, azimuth_deg: f64, elevation_deg: f64) -> Pose {
    let axes = LatLon::from_direction(eye_m).local_axes();
    let toward = |elevation_deg| axes * AzEl { azimuth_deg, elevation_deg }.to_local();
    Pose::looking_to(eye_m, toward(elevation_deg), toward(elevation_deg + 90.0))
}

fn square_lens(side: u32, fov_deg: f64) -> Lens {
    Lens::with_vertical_fov(UVec2::splat(side), fov_deg.to_radians())
}

/// Bare ground under the real sky.
fn frame(terrain: &Arc<Terrain>, sample: &SkySample, camera: Pose, lens: Lens) -> TestResult<Frame> {
    let ground = GroundBuilder::new(terrain.clone()).build(&GroundRequest {
        camera,
        lens,
        detail: Detail::still(lens.size),
    });
    Ok(Frame {
        lens,
        look: Look { shadow_texels: 512, ..Look::default() },
        sky: Sky::from_sample(sample, &EPHEMERIS, BodyId::MOON, camera).ok_or("no sky")?,
        ground: Some(GroundView::new(BodyId::MOON, ground, camera)),
        objects: Vec::new(),
        lamps: Vec::new(),
        lines: Vec::new(),
    })
}

fn draw(frame: &Frame, layer: Layer) -> TestResult<Picture> {
    Ok(Picture::of(layer, measure(frame, layer.into())?))
}

/// One renderer serves every test, since compiling its shaders is most of the cost.
fn measure(frame: &Frame, drawing: Drawing) -> TestResult<Measured> {
    static RENDERER: Mutex<Option<Renderer>> = Mutex::new(None);
    let gpu = Gpu::headless()?;
    let mut renderer = RENDERER.lock().unwrap_or_else(PoisonError::into_inner);
    Ok(renderer.get_or_insert_with(|| Renderer::new(gpu)).measure(frame, drawing)?)
}

/// Every `step`th pixel each way.
fn pixels(size: UVec2, step: usize) -> impl Iterator<Item = (u32, u32)> {
    (0..size.y).step_by(step).flat_map(move |y| (0..size.x).step_by(step).map(move |x| (x, y)))
}

/// The point that a pixel of the depth layer shows, in the body's frame.
fn surface_m(depth: &Picture, lens: &Lens, camera: Pose, (x, y): (u32, u32)) -> Option<DVec3> {
    let (origin, direction) = lens.ray(glam::dvec2(x.into(), y.into()) + 0.5);
    let depth_m = f64::from(depth.number(x, y).filter(|&depth_m| depth_m > 0.0)?);
    Some(camera.transform_point(origin + direction * depth_m / -direction.z))
}

fn brightness(picture: &Picture, (x, y): (u32, u32)) -> u8 {
    picture.colour(x, y).map_or(0, |[_, green, _]| green)
}
