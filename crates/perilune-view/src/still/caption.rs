//! What a picture needs beside it to serve as a measurement.

use std::collections::BTreeMap;

use bevy::prelude::*;
use perilune_frames::Pose;
use perilune_render::{Layer, LensProjection, Picture, Subject};
use perilune_sim::{Clock, Mission};
use serde::Serialize;

use crate::{ViewPoint, drawn_prims::DrawnPrims};

/// A picture's epoch, camera and legend.
#[derive(Clone, Debug, Serialize)]
pub struct Caption {
    layer: Layer,
    utc: String,
    et_s: f64,
    world_s: f64,
    width: u32,
    height: u32,
    intrinsics: Intrinsics,
    site_pose: Placed,
    #[serde(skip_serializing_if = "Option::is_none")]
    body_fixed_pose: Option<Placed>,
    synthetic_terrain: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    png_depth_step_m: Option<f64>,
    /// What each colour of the prim layer stands for.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    prims: BTreeMap<String, String>,
}

/// Pixel (0, 0) spans 0 to 1 each way from the top left corner.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "projection", rename_all = "lowercase")]
enum Intrinsics {
    Pinhole { fx_px: f64, fy_px: f64, cx_px: f64, cy_px: f64 },
    Orthographic { pixel_m: f64, cx_px: f64, cy_px: f64 },
}

#[derive(Clone, Debug, Serialize)]
struct Placed {
    position_m: [f64; 3],
    rotation: [f64; 4],
}

impl From<Pose> for Placed {
    fn from(pose: Pose) -> Self {
        Self { position_m: pose.translation.to_array(), rotation: pose.rotation.to_array() }
    }
}

impl Caption {
    pub(super) fn new(world: &World, view: &ViewPoint, picture: &Picture) -> Self {
        let (clock, drawn_prims, size) =
            (world.resource::<Clock>(), world.resource::<DrawnPrims>(), picture.size());
        let [cx_px, cy_px] = (0.5 * size.as_dvec2()).to_array();
        let legend = picture.subjects().into_iter().map(|subject| {
            let name = match subject {
                Subject::Sky => "sky",
                Subject::Ground => "ground",
                Subject::Rock => "synthetic rock",
                Subject::Object(id) => drawn_prims.path(id).unwrap_or_default(),
            };
            let [red, green, blue] = subject.colour();
            (format!("#{red:02x}{green:02x}{blue:02x}"), name.to_owned())
        });
        Self {
            layer: picture.layer(),
            utc: clock.epoch().to_string(),
            et_s: clock.epoch().et_s(),
            world_s: clock.world.seconds(),
            width: size.x,
            height: size.y,
            intrinsics: match view.lens.projection {
                LensProjection::Pinhole { focal_px } => {
                    Intrinsics::Pinhole { fx_px: focal_px, fy_px: focal_px, cx_px, cy_px }
                }
                LensProjection::Orthographic { pixel_m, .. } => {
                    Intrinsics::Orthographic { pixel_m, cx_px, cy_px }
                }
            },
            site_pose: view.in_site.into(),
            body_fixed_pose: view.in_body.map(Placed::from),
            synthetic_terrain: world.resource::<Mission>().terrain.is_synthetic(),
            png_depth_step_m: (picture.layer() == Layer::Depth).then(|| picture.depth_step_m()),
            prims: legend.collect(),
        }
    }

    /// Whether the picture cannot be read without it, as a depth's step and the prims' colours cannot.
    pub fn is_essential(&self) -> bool {
        matches!(self.layer, Layer::Depth | Layer::Prim)
    }

    /// The prim layer's colours, as `#rrggbb`, and what each stands for.
    pub fn legend(&self) -> &BTreeMap<String, String> {
        &self.prims
    }
}
