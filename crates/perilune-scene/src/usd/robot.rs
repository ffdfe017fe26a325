//! URDF and xacro files as layers, which `perilune-robot` writes for the stage that names them.

use std::path::Path;

use perilune_frames::Code;
use perilune_robot::{Converted, Options};

use super::{layer::Layer, text};
use crate::{Asset, LoadOptions, error::Problem};

/// What parts a layer's name from its format's arguments, as in `rover.xacro:SDF_FORMAT_ARGS:arm=true&mast=2`.
const ARGUMENTS: &str = ":SDF_FORMAT_ARGS:";

/// The robot's file that an asset names, and the arguments after its name.
pub(crate) fn split(asset: &Asset) -> Option<(&Path, &str)> {
    let path = asset.path()?;
    let parted = path.to_str().and_then(|name| name.split_once(ARGUMENTS));
    Some(parted.map_or((path, ""), |(file, arguments)| (Path::new(file), arguments)))
        .filter(|(file, _)| perilune_robot::is_robot(file))
}

/// Converts a robot for a stage whose axes and units are in `stage`, and reads the result.
pub(super) fn read(
    (file, arguments): (&Path, &str),
    mut stage: Options,
    options: &LoadOptions,
) -> Result<(Layer, Converted), Problem> {
    stage.packages.clone_from(&options.asset_roots);
    for argument in arguments.split('&').filter(|argument| !argument.is_empty()) {
        let (name, value) = argument.split_once('=').ok_or_else(|| {
            Problem::new(
                Code::InvalidValue,
                format!("its argument `{argument}` has no value; write NAME=VALUE"),
            )
        })?;
        stage.arguments.push((name.to_owned(), value.to_owned()));
    }
    let mut converted =
        perilune_robot::convert(file, &stage).map_err(|error| Problem::new(error.code(), error))?;
    let raw = text::read(&std::mem::take(&mut converted.usda))?;
    Ok((Layer::from_raw(raw, &Asset::File(file.to_owned()), options)?, converted))
}
