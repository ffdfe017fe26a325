//! What a picture needs beside it to serve as a measurement.

use std::collections::BTreeMap;

use bevy::prelude::*;
use perilune_frames::Pose;
use perilune_render::{Layer, LensProjection, Picture, Subject};
use perilune_sim::{Clock, Mission, sensors::Detector};
use serde::Serialize;

use super::{Channel, Instance, camera::Mount, labels::Labelled};
use crate::drawn_prims::DrawnPrims;

/// A picture's epoch, camera and legend.
#[derive(Clone, Debug, Serialize)]
pub struct Caption {
    layer: Channel,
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
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    classes: BTreeMap<String, String>,
    /// Everything in the instance layer but the ground and the sky, which are in `classes`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    instances: BTreeMap<String, Instance>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) detector: Option<Detector>,
}

/// Pixel (0, 0) spans 0 to 1 each way from the top left corner.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "projection", rename_all = "lowercase")]
enum Intrinsics {
    Pinhole(perilune_scene::Intrinsics),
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
    pub(super) fn new(world: &World, Mount { view, intrinsics, .. }: &Mount, layer: Channel) -> Self {
        let (clock, size) = (world.resource::<Clock>(), view.lens.size);
        let [cx_px, cy_px] = (0.5 * size.as_dvec2()).to_array();
        Self {
            layer,
            utc: clock.epoch().to_string(),
            et_s: clock.epoch().et_s(),
            world_s: clock.world.seconds(),
            width: size.x,
            height: size.y,
            intrinsics: match view.lens.projection {
                LensProjection::Pinhole { focal_px } => Intrinsics::Pinhole(
                    intrinsics.unwrap_or(perilune_scene::Intrinsics::centred(focal_px, size)),
                ),
                LensProjection::Orthographic { pixel_m, .. } => {
                    Intrinsics::Orthographic { pixel_m, cx_px, cy_px }
                }
            },
            site_pose: view.in_site.into(),
            body_fixed_pose: view.in_body.map(Placed::from),
            synthetic_terrain: world.resource::<Mission>().terrain.is_synthetic(),
            png_depth_step_m: None,
            prims: BTreeMap::new(),
            classes: BTreeMap::new(),
            instances: BTreeMap::new(),
            unit: (layer == Channel::Radiance).then_some("W/m2/sr/um at 643 nm"),
            detector: None,
        }
    }

    /// Adds a depth picture's step, or a prim picture's legend.
    pub(super) fn describe(&mut self, world: &World, picture: &Picture) {
        let name = |subject| match subject {
            Subject::Sky => "sky",
            Subject::Ground => "ground",
            Subject::Rock => "synthetic rock",
            Subject::Object(id) => world.resource::<DrawnPrims>().path(id).unwrap_or_default(),
        };
        self.prims = picture
            .subjects()
            .into_iter()
            .map(|subject| (hex(subject.colour()), name(subject).to_owned()))
            .collect();
        self.png_depth_step_m = (picture.layer() == Layer::Depth).then(|| picture.depth_step_m());
    }

    pub(super) fn add_labels(&mut self, Labelled { legend, instances, .. }: &Labelled) {
        for (colour, name) in legend {
            match instances.binary_search_by_key(&name, |instance| &instance.name) {
                Ok(place) => _ = self.instances.insert(hex(*colour), instances[place].clone()),
                Err(_) => _ = self.classes.insert(hex(*colour), name.clone()),
            }
        }
    }

    /// The UTC to the second, as it is burnt into a picture.
    pub fn clock_text(&self) -> String {
        format!("{} UTC", self.utc.split(['.', 'Z']).next().unwrap_or_default().replace('T', " "))
    }

    /// Whether the picture cannot be read without it, as a depth's step and a legend's colours cannot.
    pub fn is_essential(&self) -> bool {
        !matches!(self.layer, Channel::Colour | Channel::Sun)
    }

    /// The prim layer's colours, as `#rrggbb`, and what each stands for.
    pub fn legend(&self) -> &BTreeMap<String, String> {
        &self.prims
    }
}

fn hex([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
