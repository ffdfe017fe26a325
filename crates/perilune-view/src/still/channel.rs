//! Every layer that a still can have.

use std::{fmt, path::Path, str::FromStr};

use image::ImageFormat;
use perilune_frames::{Code, Diagnostic};
use perilune_render::{Layer, Picture, RenderError};
use serde::{Deserialize, Serialize};

/// The quantity that a [`Still`](crate::Still) shows: one of the four [`Layer`]s that a window can show too, or one
/// that only a still has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "String")]
#[non_exhaustive]
pub enum Channel {
    /// The picture.
    #[default]
    Colour,
    /// The share of the Sun's disc that each surface sees.
    Sun,
    /// Metres along the camera's axis.
    Depth,
    /// Which prim is seen.
    Prim,
    /// Which class of thing is seen, by USD's semantic labels.
    Class,
    /// Which labelled prim, rock or crater is seen.
    Instance,
    /// The surface's unit normal in the camera's axes.
    Normal,
    /// The spectral radiance at 643 nm, in W/m²/sr/µm.
    Radiance,
    /// The counts of the camera's detector.
    Raw,
}

impl Channel {
    const ALL: [Self; 9] = [
        Self::Colour,
        Self::Sun,
        Self::Depth,
        Self::Prim,
        Self::Class,
        Self::Instance,
        Self::Normal,
        Self::Radiance,
        Self::Raw,
    ];

    /// The same quantity as a [`Layer`], if it is one.
    pub fn layer(self) -> Option<Layer> {
        [Layer::Colour, Layer::Sun, Layer::Depth, Layer::Prim]
            .into_iter()
            .find(|layer| Self::from(*layer) == self)
    }

    /// The ending that its files have unless another is asked for.
    pub fn usual_ending(self) -> &'static str {
        if self == Self::Radiance { "tif" } else { "png" }
    }

    /// The format that a file's ending asks for, if this can be saved in it.
    pub fn format_for(self, path: &Path) -> Result<ImageFormat, RenderError> {
        let (formats, remedy): (&[_], _) = match (self, self.layer()) {
            (_, Some(layer)) => return Picture::format_for(layer, path),
            (Self::Normal, _) => (
                &[ImageFormat::Png, ImageFormat::Tiff],
                "this layer's name must end in .png, or .tif for floats",
            ),
            (Self::Radiance, _) => {
                (&[ImageFormat::Tiff], "radiance is written in floats, so its name must end in .tif")
            }
            _ => (&[ImageFormat::Png], "this layer's name must end in .png"),
        };
        let format = ImageFormat::from_path(path).ok().filter(|format| formats.contains(format));
        format.ok_or_else(|| RenderError::Format { path: path.to_owned(), remedy })
    }

    /// The file for this layer when several are asked for under one name: `F.png` gives `F.depth.png`, and an
    /// ending that the layer cannot have gives way to its usual one.
    pub fn path_among_several(self, path: &Path) -> std::path::PathBuf {
        let ending = path.extension().filter(|_| self.format_for(path).is_ok());
        path.with_extension(self.to_string())
            .with_added_extension(ending.unwrap_or(self.usual_ending().as_ref()))
    }
}

impl From<Layer> for Channel {
    fn from(layer: Layer) -> Self {
        match layer {
            Layer::Colour => Self::Colour,
            Layer::Sun => Self::Sun,
            Layer::Depth => Self::Depth,
            Layer::Prim => Self::Prim,
        }
    }
}

impl fmt::Display for Channel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for Channel {
    type Err = Diagnostic;

    fn from_str(name: &str) -> Result<Self, Diagnostic> {
        let own = Self::ALL.into_iter().find(|channel| channel.to_string().eq_ignore_ascii_case(name.trim()));
        own.or(name.parse::<Layer>().ok().map(Self::from)).ok_or_else(|| {
            let names = Self::ALL.map(|channel| channel.to_string()).join(", ");
            Diagnostic::new(Code::UnknownName, format!("`{name}` is not a layer: choose {names}"))
        })
    }
}

impl TryFrom<String> for Channel {
    type Error = Diagnostic;

    fn try_from(name: String) -> Result<Self, Diagnostic> {
        name.parse()
    }
}
