//! Pictures from scripts: the `Screenshot` command, and `assert_image` against a golden image.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use perilune_core::{AppExt, TypedCommand, beneath, make_folder_for};
use perilune_frames::{Code, Diagnostic, Setting};
use perilune_render::Layer;
use perilune_sim::SimAppExt;
use serde::Deserialize;
use serde_json::Value;

use super::{Channel, Shot, Take, take_photograph};

/// Small, as golden images live in a repository and tests may have only a software adapter.
const GOLDEN_SIZE: UVec2 = UVec2::new(320, 180);

/// Saves a picture of this moment.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Screenshot {
    /// Beneath the working folder.
    pub path: PathBuf,
    /// The quantity shown; colour by default.
    pub layer: Option<Layer>,
    /// In pixels; 1280 by default.
    pub width: Option<u32>,
    /// In pixels; 9/16 of the width by default.
    pub height: Option<u32>,
    /// A `Camera` prim; the active camera by default.
    pub camera: Option<String>,
    /// Stops above the automatic exposure.
    pub exposure_ev: Option<f32>,
}

fn size(width: Option<u32>, height: Option<u32>, default: UVec2) -> UVec2 {
    let width = width.or(height.map(|height| height.saturating_mul(16) / 9)).unwrap_or(default.x);
    UVec2::new(width, height.unwrap_or(width.saturating_mul(9) / 16))
}

impl TypedCommand for Screenshot {
    const NAME: &'static str = "Screenshot";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let Self { path, layer, width, height, camera, exposure_ev } = self;
        let layer = layer.map(Channel::from);
        ScriptedScreenshot { path, layer, width, height, camera, exposure_ev, layers: None, caption: None }
            .execute(world)
    }
}

/// Saves a picture of this moment, or several layers of it.
#[derive(Clone, Debug, Deserialize)]
struct ScriptedScreenshot {
    /// Beneath the working folder.
    path: PathBuf,
    /// The quantity shown; colour by default.
    layer: Option<Channel>,
    /// In pixels; 1280 by default.
    width: Option<u32>,
    /// In pixels; 9/16 of the width by default.
    height: Option<u32>,
    /// A `Camera` prim; the active camera by default.
    camera: Option<String>,
    /// Stops above the automatic exposure.
    exposure_ev: Option<f32>,
    /// Several quantities in place of one, which are saved as `F.LAYER.png`.
    layers: Option<Vec<Channel>>,
    /// Whether a colour or Sun layer has a caption beside it, as it does by default among several.
    caption: Option<bool>,
}

impl TypedCommand for ScriptedScreenshot {
    const NAME: &'static str = "Screenshot";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        if self.layers.as_ref().is_some_and(|layers| layers.is_empty() || self.layer.is_some()) {
            return Err(Diagnostic::new(
                Code::Conflict,
                "give either a layer, or a list of one or more layers",
            ));
        }
        let (path, usual, are_several) =
            (beneath(Path::new(""), &self.path)?, Shot::default(), self.layers.is_some());
        let layers = self.layers.unwrap_or_else(|| vec![self.layer.unwrap_or_default()]);
        let path_of =
            |layer: Channel| if are_several { layer.path_among_several(&path) } else { path.clone() };
        layers.iter().try_for_each(|layer| layer.format_for(&path_of(*layer)).map(drop))?;
        let (size, exposure_ev) =
            (size(self.width, self.height, usual.size), self.exposure_ev.unwrap_or(0.0));
        let stills =
            Take::new(Shot { camera: self.camera, size, exposure_ev, ..usual }, layers).stills(world)?;
        make_folder_for(&path)?;
        stills
            .iter()
            .try_for_each(|still| still.save(&path_of(still.channel()), self.caption.unwrap_or(are_several)))
    }
}

/// Where `assert_image` finds its golden images. Without this resource it looks in the working folder.
#[derive(Resource, Clone, Debug, Default)]
pub struct Goldens {
    /// The folder that their names count from.
    pub folder: PathBuf,
    /// Whether one that is missing or differs is written anew, instead of failing.
    pub bless: bool,
    /// Whether one has been written so.
    pub has_blessed: bool,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct ImageOptions {
    /// The share of pixels that may differ.
    tolerance: Option<f64>,
    layer: Option<Layer>,
    width: Option<u32>,
    height: Option<u32>,
    camera: Option<String>,
}

/// `assert_image(name)` or `assert_image(name, options)`: nothing if it holds, or why it fails.
fn assert_image(world: &mut World, arguments: Vec<Value>) -> Result<Option<String>, Diagnostic> {
    let (name, options) = match arguments.as_slice() {
        [Value::String(name)] => (name, ImageOptions::default()),
        [Value::String(name), options] => (
            name,
            ImageOptions::deserialize(options).map_err(|error| Diagnostic::new(Code::InvalidValue, error))?,
        ),
        _ => {
            return Err(Diagnostic::new(
                Code::InvalidValue,
                "assert_image takes a PNG's name, and optionally a map such as #{ tolerance: 0.02 }",
            ));
        }
    };
    let (goldens, tolerance) =
        (world.get_resource::<Goldens>().cloned().unwrap_or_default(), options.tolerance.unwrap_or(0.01));
    let path = beneath(&goldens.folder, Path::new(name))?;
    if !path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("png"))
        || !(0.0..1.0).contains(&tolerance)
    {
        return Err(Diagnostic::new(
            Code::InvalidValue,
            "a golden image's name must end in .png, and its tolerance be at least 0 and below 1",
        ));
    }
    let (size, layer) = (size(options.width, options.height, GOLDEN_SIZE), options.layer.unwrap_or_default());
    let picture =
        take_photograph(world, &Shot { camera: options.camera, size, layer, ..Shot::default() })?.picture;

    let [actual, difference] = ["actual.png", "diff.png"].map(|ending| path.with_extension(ending));
    let failure = match picture.compare(&path) {
        Ok(comparison) if comparison.differing <= tolerance => None,
        _ if goldens.bless => {
            make_folder_for(&path)?;
            perilune_frames::inputs::unrecorded(|| picture.save(&path))?;
            world.resource_mut::<Goldens>().has_blessed = true;
            None
        }
        Ok(comparison) => {
            picture.save(&actual).and_then(|()| comparison.save_difference(&difference))?;
            let (differing, allowed) = (100.0 * comparison.differing, 100.0 * tolerance);
            Some(format!(
                "{differing:.1}% of pixels differ from {name}, where {allowed:.1}% may; see {}, or accept the change with {}",
                difference.display(),
                Setting::Bless
            ))
        }
        Err(error) => Some(format!("{error}; a test run with {} writes it", Setting::Bless)),
    };
    if failure.is_none() {
        // An earlier failure's files would mislead; usually there are none.
        let _ = [actual, difference].map(std::fs::remove_file);
    }
    Ok(failure)
}

pub(super) fn plugin(app: &mut App) {
    app.add_command::<ScriptedScreenshot>().add_function("assert_image", assert_image);
}
