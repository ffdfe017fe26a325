//! glTF materials and their images.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine2, Vec2};
use gltf::Document;
use gltf::image::Source;
use gltf::texture::WrappingMode;
use perilune_frames::Code;
use serde_json::Value as Json;

use super::resources::{Resources, inline_bytes};
use crate::error::Warnings;
use crate::{AlphaMode, Channel, Image, Material, Scene, Texture, Wrap};

const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";

pub(super) struct MaterialReader {
    /// None for an image that is missing.
    images: Vec<Option<Image>>,
    /// None stands for glTF's default material.
    materials_by_index: HashMap<Option<usize>, Arc<Material>>,
}

/// The texture coordinates that a material's colour is looked up by. A mesh keeps just one set.
pub(super) fn uv_set(material: &gltf::Material<'_>) -> u32 {
    material.pbr_metallic_roughness().base_color_texture().map_or(0, |info| info.tex_coord())
}

impl MaterialReader {
    pub fn new(
        resources: &Resources<'_>,
        document: &Document,
        scene: &mut Scene,
        warnings: &mut Warnings,
    ) -> Result<Self, String> {
        let mut images = Vec::new();
        for (image, json) in document.images().zip(&document.as_json().images) {
            let embedded = |bytes: Arc<[u8]>| {
                Some(Image::Embedded { name: format!("{}#image{}", resources.file, image.index()), bytes })
            };
            // The gltf crate panics on an image that is neither of these.
            if json.buffer_view.map_or(json.uri.is_none(), |_| json.mime_type.is_none()) {
                return Err(format!(
                    "image {} needs a `uri`, or a `bufferView` with a `mimeType`",
                    image.index()
                ));
            }
            images.push(match image.source() {
                Source::View { view, .. } => embedded(resources.view(&view)?.into()),
                Source::Uri { uri, .. } if let Some(bytes) = inline_bytes(uri) => embedded(bytes?.into()),
                Source::Uri { uri, .. } => {
                    let asset = resources.locate(uri)?;
                    scene.note_file(&asset);
                    if !asset.exists() {
                        warnings.add_for_file(
                            Code::Unreadable,
                            resources.file,
                            format!("the texture {asset} is not there; a plain value is used"),
                        );
                    }
                    asset.exists().then_some(Image::Asset(asset))
                }
            });
        }
        Ok(Self { images, materials_by_index: HashMap::new() })
    }

    pub fn get(&mut self, source: &gltf::Material<'_>) -> Arc<Material> {
        if let Some(material) = self.materials_by_index.get(&source.index()) {
            return material.clone();
        }
        let material = Arc::new(self.read(source));
        self.materials_by_index.insert(source.index(), material.clone());
        material
    }

    fn read(&self, source: &gltf::Material<'_>) -> Material {
        let pbr = source.pbr_metallic_roughness();
        let plain = |info: Option<gltf::texture::Info<'_>>, srgb, channel| {
            info.and_then(|info| {
                self.texture(&info.texture(), info.extension_value(TEXTURE_TRANSFORM), srgb, channel)
            })
        };
        let extension = |name, key| {
            source.extension_value(name).and_then(|values| values[key].as_f64()).map(|number| number as f32)
        };
        let emissive_strength =
            extension("KHR_materials_emissive_strength", "emissiveStrength").unwrap_or(1.0);
        let normal = source.normal_texture();
        let occlusion = source.occlusion_texture().filter(|map| map.tex_coord() == uv_set(source));
        Material {
            name: source.name().unwrap_or_default().to_owned(),
            base_colour: pbr.base_color_factor(),
            base_colour_texture: plain(pbr.base_color_texture(), true, Channel::Red),
            metallic: pbr.metallic_factor(),
            metallic_texture: plain(pbr.metallic_roughness_texture(), false, Channel::Blue),
            roughness: pbr.roughness_factor(),
            roughness_texture: plain(pbr.metallic_roughness_texture(), false, Channel::Green),
            emissive: source.emissive_factor().map(|factor| factor * emissive_strength),
            emissive_texture: plain(source.emissive_texture(), true, Channel::Red),
            normal_texture: normal.and_then(|map| {
                self.texture(&map.texture(), map.extension_value(TEXTURE_TRANSFORM), false, Channel::Red)
            }),
            occlusion_texture: occlusion.and_then(|map| {
                self.texture(&map.texture(), map.extension_value(TEXTURE_TRANSFORM), false, Channel::Red)
            }),
            ior: extension("KHR_materials_ior", "ior").unwrap_or(1.5),
            alpha: match source.alpha_mode() {
                gltf::material::AlphaMode::Opaque => AlphaMode::Opaque,
                gltf::material::AlphaMode::Mask => AlphaMode::Mask(source.alpha_cutoff().unwrap_or(0.5)),
                gltf::material::AlphaMode::Blend => AlphaMode::Blend,
            },
            double_sided: source.double_sided(),
        }
    }

    fn texture(
        &self,
        source: &gltf::Texture<'_>,
        transform: Option<&Json>,
        srgb: bool,
        channel: Channel,
    ) -> Option<Texture> {
        let wrap = [source.sampler().wrap_s(), source.sampler().wrap_t()].map(|mode| match mode {
            WrappingMode::Repeat => Wrap::Repeat,
            WrappingMode::MirroredRepeat => Wrap::Mirror,
            WrappingMode::ClampToEdge => Wrap::Clamp,
        });
        let uv_transform = transform.map_or(Affine2::IDENTITY, |transform| {
            let number = |value: &Json, fallback| value.as_f64().map_or(fallback, |number| number as f32);
            let pair = |key: &str, fallback| {
                Vec2::new(number(&transform[key][0], fallback), number(&transform[key][1], fallback))
            };
            // The angle is counter-clockwise in the picture, where v runs down.
            Affine2::from_scale_angle_translation(
                pair("scale", 1.0),
                -number(&transform["rotation"], 0.0),
                pair("offset", 0.0),
            )
        });
        Some(Texture {
            image: self.images.get(source.source().index())?.clone()?,
            srgb,
            channel,
            wrap,
            uv_transform,
        })
    }
}
