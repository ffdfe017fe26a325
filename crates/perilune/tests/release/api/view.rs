//! `perilune::view` in release 0.1.

use std::{
    collections::BTreeMap,
    fmt::Debug,
    path::{Path, PathBuf},
};

use bevy::{
    ecs::component::Mutable,
    prelude::{Component, Entity, Plugin, Resource, World},
    render::extract_component::ExtractComponent,
};
use glam::{DAffine3, DVec2, DVec3, UVec2};
use perilune::{
    frames::Pose,
    sim::{FramePose, SimCommand, SimError},
    view::*,
};
use serde::Serialize;

literals! {
    Guides { paths: bool, earth_line: bool }
    DrawSettings {
        exposure_ev: f32, layer: Layer, stars: bool, guides: Guides, highlight: Option<String>,
        highlight_shift: DAffine3, resolution_scale: f32,
    }
    Goldens { folder: PathBuf, bless: bool, has_blessed: bool }
    Photograph { picture: Picture, caption: Caption }
    Screenshot {
        path: PathBuf, layer: Option<Layer>, width: Option<u32>, height: Option<u32>, camera: Option<String>,
        exposure_ev: Option<f32>,
    }
    Shot {
        camera: Option<String>, size: UVec2, layer: Layer, samples: u32, exposure_ev: f32, stars: bool,
        guides: Guides,
    }
}

units! {
    DrawPlugin, WorldView, PhotographPlugin,
}

fields! {
    ViewPoint { placed: FramePose, in_site: Pose, in_body: Option<Pose>, lens: Lens }
}

traits! {
    Photograph;
    Shot: Clone, Debug, Default, PartialEq;
    DrawSettings: Clone, Debug, Default, PartialEq, Resource<Mutability = Mutable>;
    Goldens: Clone, Debug, Default, Resource<Mutability = Mutable>;
    Screenshot: Clone, Debug, Default, SimCommand;
    Caption: Clone, Debug, Serialize;
    WorldView: Component<Mutability = Mutable>, Copy, Debug, Default, ExtractComponent;
    Guides: Copy, Debug, Default, Eq;
    ViewPoint: Copy, Debug, PartialEq, Resource<Mutability = Mutable>;
    NextFrame, Streaming: Default, Resource<Mutability = Mutable>;
    DrawPlugin, PhotographPlugin: Plugin;
}

members! {
    NextFrame { frame: fn(&NextFrame) -> Option<&_> }
    Streaming { is_finished: fn(&Streaming) -> bool }
    Caption { is_essential: fn(&Caption) -> bool, legend: fn(&Caption) -> &BTreeMap<String, String> }
    Photograph { save: fn(&Photograph, &Path, bool) -> Result<(), SimError> }
    ViewPoint {
        project: fn(&ViewPoint, DVec3) -> Option<DVec2>,
        ray: fn(&ViewPoint, DVec2) -> (DVec3, DVec3),
    }
}

items! {
    frame_bare_asset: fn(&mut World) -> Result<(), SimError>,
    pick: fn(&World, DVec3, DVec3) -> Option<(Entity, f64)>,
    photograph: fn(&mut World, &Shot) -> Result<Photograph, SimError>,
}

// These are the renderer's, whose own `release` test holds their fields and methods.
traits! {
    Gpu, Layer, Lens, Picture, Subject: Clone;
    RenderError: Debug;
}

mod window {
    use std::{error::Error, fmt::Debug, path::PathBuf, time::Duration};

    use bevy::{
        ecs::component::Mutable,
        prelude::{Plugin, Resource, World},
    };
    use glam::UVec2;
    use perilune::{
        scene::Asset,
        script::ScriptError,
        sim::{Mission, RuntimeFault, SimError},
        view::{RenderError, window::*},
    };
    use serde::Serialize;

    literals! {
        Measurements {
            adapter: String, size: [u32; 2], resolution_scale: f32, frames: u32, frame_ms: f64, frame_p95_ms: f64,
            main_thread_cpu_ms: Option<f64>, peak_memory_mb: Option<f64>,
        }
        ViewerOptions {
            size: UVec2, resolution_scale: Option<f32>, script: Option<Asset>, ends_with_run: bool,
            screenshot: Option<PathBuf>, benchmark_frames: Option<u32>, tick_budget: Duration,
            report: fn(Level, &str), is_interrupted: fn() -> bool,
        }
        Closed {
            faults: Vec<RuntimeFault>, script_error: Option<ScriptError>, screenshot_error: Option<String>,
            measurements: Option<Measurements>,
        }
    }

    newtypes! {
        ViewerPlugin(ViewerOptions),
    }

    enums! {
        WindowError { NoDisplay(String), Render(RenderError), Mission(SimError), Failed }
        Level { Command, Print, Note, Warning, Error }
    }

    traits! {
        Closed: Clone, Debug, Default;
        ViewerOptions: Clone, Debug, Default, Resource<Mutability = Mutable>;
        Measurements: Clone, Debug, Serialize;
        Level: Copy, Debug, Eq;
        WindowError: Error, From<RenderError>, From<SimError>;
        ViewerPlugin: Plugin;
    }

    items! {
        open: fn(Mission, ViewerOptions) -> Result<Closed, WindowError>,
        advance: fn(&mut World, f64),
        begin: fn(&mut World, Mission) -> Result<(), SimError>,
        interact: fn(&mut World, &_),
    }
}
