//! glTF materials and their images.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine2, Vec2};
use gltf::Document;
use gltf::texture::WrappingMode;
use perilune_frames::Code;
use serde_json::Value as Json;

use super::resources::{Resources, inline_bytes};
use crate::error::Warnings;
use crate::{AlphaMode, Channel, Image, Material, Scene, Texture, Wrap};

const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";

pub(super) struct MaterialReader {
    /// None for a texture whose image is missing.
    image_by_texture: Vec<Option<Image>>,
    /// None stands for glTF's default material.
    materials_by_index: HashMap<Option<usize>, Arc<Material>>,
}

/// A material's use of a texture.
#[derive(Clone)]
struct TextureInfo<'a> {
    texture: gltf::Texture<'a>,
    uv_set: u32,
    transform: Option<Json>,
}

/// A material's textures: for colour, metal and roughness, emission, normals and occlusion.
fn textures<'a>(material: &gltf::Material<'a>) -> [Option<TextureInfo<'a>>; 5] {
    let info = |texture, uv_set, transform: Option<&Json>| {
        let replaced = transform.and_then(|transform| transform["texCoord"].as_u64());
        TextureInfo {
            texture,
            uv_set: replaced.map_or(uv_set, |set| set as u32),
            transform: transform.cloned(),
        }
    };
    let plain = |map: gltf::texture::Info<'a>| {
        info(map.texture(), map.tex_coord(), map.extension_value(TEXTURE_TRANSFORM))
    };
    let pbr = material.pbr_metallic_roughness();
    [
        pbr.base_color_texture().map(plain),
        pbr.metallic_roughness_texture().map(plain),
        material.emissive_texture().map(plain),
        material
            .normal_texture()
            .map(|map| info(map.texture(), map.tex_coord(), map.extension_value(TEXTURE_TRANSFORM))),
        material
            .occlusion_texture()
            .map(|map| info(map.texture(), map.tex_coord(), map.extension_value(TEXTURE_TRANSFORM))),
    ]
}

/// The one set of texture coordinates that a mesh keeps: its colour's, or else the lowest in use.
pub(super) fn uv_set(material: &gltf::Material<'_>) -> u32 {
    let sets = textures(material).map(|info| info.map(|info| info.uv_set));
    sets[0].or(sets.into_iter().flatten().min()).unwrap_or(0)
}

pub(super) fn needs_several_uv_sets(material: &gltf::Material<'_>) -> bool {
    textures(material).into_iter().flatten().any(|info| info.uv_set != uv_set(material))
}

impl MaterialReader {
    pub fn new(
        resources: &Resources<'_>,
        document: &Document,
        scene: &mut Scene,
        warnings: &mut Warnings,
    ) -> Result<Self, String> {
        let mut leave_out = |code, what: String| {
            warnings.add_for_file(code, resources.file, format!("{what}; a plain value is used"));
            None
        };
        // The gltf crate's own readers panic on an image or a texture that lacks a field.
        let mut images = Vec::new();
        for (index, image) in document.as_json().images.iter().enumerate() {
            let embedded = |bytes: Arc<[u8]>| {
                Some(Image::Embedded { name: format!("{}#image{index}", resources.file), bytes })
            };
            let view = image.buffer_view.and_then(|view| document.views().nth(view.value()));
            images.push(match (view, &image.uri) {
                (Some(view), _) => embedded(resources.view(&view)?.into()),
                (None, Some(uri)) if let Some(bytes) = inline_bytes(uri) => embedded(bytes?.into()),
                (None, Some(uri)) => match resources.locate(uri).inspect(|asset| scene.note_file(asset)) {
                    Ok(asset) if asset.exists() => Some(Image::Asset(asset)),
                    Ok(asset) => leave_out(Code::Unreadable, format!("the texture {asset} is not there")),
                    Err(reason) => {
                        leave_out(Code::Missing, format!("the texture {uri} is left out ({reason})"))
                    }
                },
                (None, None) => return Err(format!("image {index} needs a `uri` or a `bufferView`")),
            });
        }
        let image_by_texture = document.as_json().textures.iter().map(|texture| {
            let lacks_image =
                || leave_out(Code::Unsupported, "a texture has no PNG or JPEG image".to_owned());
            images.get(texture.source.value()).cloned().unwrap_or_else(lacks_image)
        });
        Ok(Self { image_by_texture: image_by_texture.collect(), materials_by_index: HashMap::new() })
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
        let [colour, metallic_roughness, emissive, normal, occlusion] =
            textures(source).map(|info| info.filter(|info| info.uv_set == uv_set(source)));
        let extension = |name, key| {
            source.extension_value(name).and_then(|values| values[key].as_f64()).map(|number| number as f32)
        };
        let emissive_strength =
            extension("KHR_materials_emissive_strength", "emissiveStrength").unwrap_or(1.0);
        Material {
            name: source.name().unwrap_or_default().to_owned(),
            base_colour: pbr.base_color_factor(),
            base_colour_texture: self.texture(colour, true, Channel::Red),
            metallic: pbr.metallic_factor(),
            metallic_texture: self.texture(metallic_roughness.clone(), false, Channel::Blue),
            roughness: pbr.roughness_factor(),
            roughness_texture: self.texture(metallic_roughness, false, Channel::Green),
            emissive: source.emissive_factor().map(|factor| factor * emissive_strength),
            emissive_texture: self.texture(emissive, true, Channel::Red),
            normal_texture: self.texture(normal, false, Channel::Red),
            occlusion_texture: self.texture(occlusion, false, Channel::Red),
            ior: extension("KHR_materials_ior", "ior").unwrap_or(1.5),
            alpha: match source.alpha_mode() {
                gltf::material::AlphaMode::Opaque => AlphaMode::Opaque,
                gltf::material::AlphaMode::Mask => AlphaMode::Mask(source.alpha_cutoff().unwrap_or(0.5)),
                gltf::material::AlphaMode::Blend => AlphaMode::Blend,
            },
            double_sided: source.double_sided(),
        }
    }

    fn texture(&self, info: Option<TextureInfo<'_>>, srgb: bool, channel: Channel) -> Option<Texture> {
        let TextureInfo { texture: source, transform, .. } = info?;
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
        let image = self.image_by_texture.get(source.index())?.clone()?;
        Some(Texture { image, srgb, channel, wrap, uv_transform })
    }
}
