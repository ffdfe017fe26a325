//! This crate's names in release 0.1. The test is that this file compiles: see docs/compatibility.md.

#![allow(deprecated, dead_code, unused_macros, clippy::type_complexity)]

#[macro_use]
#[path = "../../perilune/tests/release/api/pins.rs"]
mod pins;

use std::{
    error::Error,
    fmt::{Debug, Display},
    hash::Hash,
    path::{Path, PathBuf},
    str::FromStr,
    sync::Arc,
};

use glam::{Affine3A, DQuat, DVec2, DVec3, UVec2, Vec3};
use image::ImageFormat;
use perilune_frames::{BodyId, Pose};
use perilune_render::*;
use perilune_scene::{Camera, Light, Prim};
use perilune_sky::{Ephemeris, SkySample};
use perilune_terrain::Terrain;
use serde::{Serialize, de::DeserializeOwned};
use wgpu::{CommandEncoder, TextureFormat, TextureView};

literals! {
    Frame {
        lens: Lens, look: Look, sky: Sky, ground: Option<GroundView>, objects: Vec<Object>, lamps: Vec<Lamp>,
        lines: Vec<Line>,
    }
    GroundView { body: BodyId, ground: Arc<Ground>, camera: Pose, tile_placements: Vec<Affine3A> }
    Lamp { light: Light, pose: Pose }
    Line { points: Vec<DVec3>, colour: [f32; 4] }
    Look { layer: Layer, exposure_ev: f32, stars: bool, samples: u32, shadow_texels: u32 }
    Object { model: Arc<Model>, placement: Affine3A, id: u32, highlighted: bool }
    Viewpoint { camera: Pose, lens: Lens, detail: Detail }
    Lens { size: UVec2, projection: Projection, near_m: f64 }
    Globe { body: BodyId, pose: Pose, radius_m: f64 }
    Sky { sun: Sun, globes: Vec<Globe>, eclipser: Option<(DVec3, f64)>, star_axes: Option<DQuat>, up: DVec3 }
    Sun { centre_m: DVec3, radius_m: f64, irradiance: Vec3 }
}

fields! {
    Comparison { differing: f64 }
}

enums! {
    RenderError {
        NoAdapter(String), Size { width: u32, height: u32 }, Driver(String),
        Format { path: PathBuf, remedy: &'static str },
        File { action: &'static str, path: PathBuf, cause: String },
    }
    Layer { Colour, Sun, Depth, Prim }
    Projection { Pinhole { focal_px: f64 }, Orthographic { pixel_m: f64, far_m: f64 } }
    Subject { Sky, Ground, Rock, Object(u32) }
}

traits! {
    Renderer, Ground, GroundBuilder, GroundStream, Tile, Model, Comparison;
    Frame, GroundView, Object, Gpu: Clone;
    Line, Sky: Clone, Debug;
    Picture: Clone, Debug, PartialEq;
    Lamp, Globe, Sun: Copy, Debug;
    Layer: Copy, Debug, Default, DeserializeOwned, Display, Eq, FromStr<Err = UnknownLayer>, Serialize,
        TryFrom<String, Error = UnknownLayer>;
    Look: Copy, Debug, Default, PartialEq;
    Detail: Copy, Debug, Eq;
    TileKey: Copy, Debug, Hash, Ord;
    Subject: Copy, Debug, Ord;
    Viewpoint, Lens, Projection: Copy, Debug, PartialEq;
    ModelCache: Default;
    RenderError, UnknownLayer: Error;
}

members! {
    GroundView { new: fn(BodyId, Arc<Ground>, Pose) -> GroundView }
    Gpu { new: fn(wgpu::Device, wgpu::Queue) -> Gpu, headless: fn() -> Result<Gpu, RenderError> }
    Renderer {
        check_size: fn(UVec2) -> Result<(), RenderError>,
        capture: fn(&mut Renderer, &Frame) -> Result<Picture, RenderError>,
        new: fn(Gpu) -> Renderer,
        draw: fn(&mut Renderer, &Frame, &mut CommandEncoder, &TextureView, TextureFormat),
    }
    Detail { still: fn(UVec2) -> Detail, live: fn(UVec2) -> Detail }
    Ground {
        terrain: fn(&Ground) -> &Arc<Terrain>,
        tiles: fn(&Ground) -> &[Arc<Tile>],
        serves: fn(&Ground, &Viewpoint) -> bool,
    }
    GroundBuilder {
        new: fn(Arc<Terrain>) -> GroundBuilder,
        build: fn(&mut GroundBuilder, &Viewpoint) -> Arc<Ground>,
        step: fn(&mut GroundBuilder, &Viewpoint) -> Arc<Ground>,
        tiles_held: fn(&GroundBuilder) -> usize,
    }
    GroundStream {
        new: fn(Arc<Terrain>) -> GroundStream,
        follow: fn(&mut GroundStream, Viewpoint) -> Option<Arc<Ground>>,
    }
    Tile { key: fn(&Tile) -> TileKey, pose: fn(&Tile) -> Pose }
    Lens {
        with_vertical_fov: fn(UVec2, f64) -> Lens,
        of_camera: fn(UVec2, &Camera) -> Lens,
        resized: fn(&Lens, UVec2) -> Lens,
        pixel_m: fn(&Lens, f64) -> f64,
        half_view_m: fn(&Lens, f64) -> DVec2,
        project: fn(&Lens, DVec3) -> Option<DVec2>,
        ray: fn(&Lens, DVec2) -> (DVec3, DVec3),
    }
    Model { hit: fn(&Model, DVec3, DVec3) -> Option<f64> }
    ModelCache {
        model: fn(&mut ModelCache, &Prim) -> Option<Arc<Model>>,
        take_warnings: fn(&mut ModelCache) -> Vec<String>,
    }
    Comparison { save_difference: fn(&Comparison, &Path) -> Result<(), RenderError> }
    Picture {
        size: fn(&Picture) -> UVec2,
        layer: fn(&Picture) -> Layer,
        colour: fn(&Picture, u32, u32) -> Option<[u8; 3]>,
        number: fn(&Picture, u32, u32) -> Option<f32>,
        subject: fn(&Picture, u32, u32) -> Option<Subject>,
        subjects: fn(&Picture) -> Vec<Subject>,
        depth_step_m: fn(&Picture) -> f64,
        format_for: fn(Layer, &Path) -> Result<ImageFormat, RenderError>,
        save: fn(&Picture, &Path) -> Result<(), RenderError>,
        compare: fn(&Picture, &Path) -> Result<Comparison, RenderError>,
    }
    Subject { colour: fn(Subject) -> [u8; 3] }
    Sky {
        from_sample: fn(&SkySample, &Ephemeris, BodyId, Pose) -> Option<Sky>,
        lit_from: fn(DVec3, f64, Vec3, DVec3) -> Sky,
    }
}

items! {
    TILE_BUDGET: usize,
}

fn model_corners(model: &Model) -> impl Iterator<Item = DVec3> {
    Model::corners(model)
}
