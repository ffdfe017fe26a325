//! Single pictures, taken off screen.

mod camera;
mod caption;
mod channel;
mod commands;
mod drawing;
mod files;
mod labels;
mod lettering;

use std::path::Path;

use bevy::prelude::*;
use glam::DVec3;
use perilune_frames::{Code, Diagnostic, Pose};
use perilune_render::{Layer, Picture, Renderer};
use perilune_sim::{
    SimError,
    sensors::{Darkroom, Pixels},
};

pub(crate) use self::camera::calibration;
use self::drawing::{Sitting, StillGround};
pub use self::{
    caption::Caption,
    channel::Channel,
    commands::{Goldens, Screenshot},
    files::{Still, Values},
    labels::{Instance, classes},
    lettering::burn_in,
};
use crate::{Guides, drawn_prims, guides};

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
        app.init_resource::<StillGround>().insert_resource(Darkroom(develop));
    }
}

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
        if captioned { files::write_caption(&self.caption, path) } else { Ok(()) }
    }
}

/// Several layers of one moment, through one camera.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Take {
    /// The camera, the size and the look. Its `layer` is not used.
    pub shot: Shot,
    /// The layers, in the order that they are given back.
    pub layers: Vec<Channel>,
    /// Where the camera stands in the site frame, looking along -Z, if not where it is.
    pub pose: Option<Pose>,
    /// Whether the UTC is burnt into the colour layer.
    pub shows_utc: bool,
}

impl Take {
    /// These layers of a shot.
    pub fn new(shot: Shot, layers: impl IntoIterator<Item = Channel>) -> Self {
        Self { shot, layers: layers.into_iter().collect(), pose: None, shows_utc: false }
    }

    /// Draws each layer of the world as of its last tick, once all its ground is sampled. The world needs a
    /// [`PhotographPlugin`].
    pub fn stills(&self, world: &mut World) -> Result<Vec<Still>, Diagnostic> {
        let mut sitting = self.sitting(world)?;
        self.layers.iter().map(|channel| sitting.still(world, *channel, self.shows_utc)).collect()
    }

    fn sitting(&self, world: &mut World) -> Result<Sitting, Diagnostic> {
        if !(world.contains_resource::<StillGround>() && perilune_sim::is_loaded(world)) {
            return Err(Diagnostic::new(
                Code::Missing,
                "a picture needs a loaded scene and the PhotographPlugin",
            ));
        }
        Renderer::check_size(self.shot.size)?;
        if !(-MOST_STOPS..=MOST_STOPS).contains(&self.shot.exposure_ev) {
            return Err(Diagnostic::new(
                Code::InvalidValue,
                format!("the exposure must be from -{MOST_STOPS} to {MOST_STOPS} stops"),
            ));
        }
        Sitting::new(world, self)
    }
}

/// Takes a picture of the world as of its last tick, once all its ground is sampled. The world needs
/// a [`PhotographPlugin`]. A [`Take`] gives further layers, and several at once.
pub fn photograph(world: &mut World, shot: &Shot) -> Result<Photograph, SimError> {
    take_photograph(world, shot).map_err(SimError::new)
}

fn take_photograph(world: &mut World, shot: &Shot) -> Result<Photograph, Diagnostic> {
    let sitting = Take::new(shot.clone(), []).sitting(world)?;
    let (picture, mut caption) = (sitting.picture(shot.layer)?, sitting.caption(world, shot.layer.into()));
    caption.describe(world, &picture);
    Ok(Photograph { picture, caption })
}

/// An imager's picture, which has no lines in it, and no stars, as it is exposed for sunlight.
fn develop(
    world: &mut World,
    path: &str,
    size: UVec2,
    right_m: f64,
    is_depth: bool,
) -> Result<Pixels, Diagnostic> {
    let guides = Guides { paths: false, earth_line: false };
    let shot = Shot { camera: Some(path.to_owned()), size, stars: false, guides, ..Shot::default() };
    let pose = Some(camera::authored(world, path)?.2 * Pose::from_translation(DVec3::X * right_m));
    let take = Take { pose, ..Take::new(shot, [if is_depth { Channel::Depth } else { Channel::Colour }]) };
    Ok(match take.stills(world)?.pop().map(|still| still.values()) {
        Some(Values::Numbers(depths_m)) => Pixels::Depth(depths_m),
        Some(Values::Colours(colours)) => Pixels::Colour(colours.into_flattened()),
        _ => Pixels::Colour(Vec::new()),
    })
}
