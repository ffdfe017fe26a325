//! Metallic-roughness materials, from `UsdPreviewSurface` and from glTF.

use std::borrow::Cow;
use std::io;
use std::sync::Arc;

use glam::Affine2;

use crate::Asset;

/// A metallic-roughness surface. Colours are linear, and each texture multiplies its factor.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// The name of the material's prim, or its glTF name; empty for one made from `displayColor`.
    pub name: String,
    /// Albedo and opacity.
    pub base_colour: [f32; 4],
    /// A texture that multiplies `base_colour`. Its alpha channel counts unless `alpha` is opaque.
    pub base_colour_texture: Option<Texture>,
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// A texture that multiplies `metallic`, by its [`Texture::channel`].
    pub metallic_texture: Option<Texture>,
    /// Perceptual roughness, 0 to 1.
    pub roughness: f32,
    /// A texture that multiplies `roughness`, by its [`Texture::channel`].
    pub roughness_texture: Option<Texture>,
    /// Emitted light, where 1 is white at normal exposure.
    pub emissive: [f32; 3],
    /// A texture that multiplies `emissive`.
    pub emissive_texture: Option<Texture>,
    /// Tangent-space normals, with green towards the top of the image.
    pub normal_texture: Option<Texture>,
    /// Ambient occlusion, by its [`Texture::channel`].
    pub occlusion_texture: Option<Texture>,
    /// The index of refraction.
    pub ior: f32,
    /// How opacity is applied.
    pub alpha: AlphaMode,
    /// Whether back faces are drawn, whatever the geometry says.
    pub double_sided: bool,
}

impl Default for Material {
    /// `UsdPreviewSurface` with nothing authored: an 18% grey.
    fn default() -> Self {
        Self {
            name: String::new(),
            base_colour: [0.18, 0.18, 0.18, 1.0],
            base_colour_texture: None,
            metallic: 0.0,
            metallic_texture: None,
            roughness: 0.5,
            roughness_texture: None,
            emissive: [0.0; 3],
            emissive_texture: None,
            normal_texture: None,
            occlusion_texture: None,
            ior: 1.5,
            alpha: AlphaMode::Opaque,
            double_sided: false,
        }
    }
}

/// How a material's opacity is applied.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    /// Opacity is ignored.
    Opaque,
    /// The surface is cut away where opacity is below this.
    Mask(f32),
    /// The surface is blended over what lies behind.
    Blend,
}

/// An image and how it is laid on a surface.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// The encoded picture.
    pub image: Image,
    /// Whether the image's values are sRGB-encoded rather than linear.
    pub srgb: bool,
    /// The channel that a scalar input reads.
    pub channel: Channel,
    /// What lies beyond the image's edges, along u and v.
    pub wrap: [Wrap; 2],
    /// Applied to [`Mesh::uvs`](crate::Mesh::uvs) before the look-up.
    pub uv_transform: Affine2,
}

/// An encoded picture, such as a PNG or a JPEG.
#[derive(Clone, Debug, PartialEq)]
pub enum Image {
    /// A file or a member of a package.
    Asset(Asset),
    /// Bytes that were embedded in a model.
    Embedded {
        /// Unique among the images of all models.
        name: String,
        /// The encoded picture.
        bytes: Arc<[u8]>,
    },
}

impl Image {
    /// Names the picture, for messages and for decoding each just once.
    pub fn name(&self) -> String {
        match self {
            Self::Asset(asset) => asset.to_string(),
            Self::Embedded { name, .. } => name.clone(),
        }
    }

    /// Reads the picture's encoded bytes.
    pub fn read(&self) -> io::Result<Cow<'_, [u8]>> {
        match self {
            Self::Asset(asset) => asset.read(),
            Self::Embedded { bytes, .. } => Ok(Cow::Borrowed(bytes)),
        }
    }
}

/// One channel of an image; `channel as usize` indexes an RGBA pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Channel {
    Red,
    Green,
    Blue,
    Alpha,
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The image repeats.
    Repeat,
    /// The image repeats, mirrored each time.
    Mirror,
    /// The edge's own pixels.
    Clamp,
}
