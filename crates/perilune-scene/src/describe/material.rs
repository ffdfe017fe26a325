//! `UsdPreviewSurface` and `UsdUVTexture`, and the colours of MDL materials.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3};
use perilune_frames::Code;

use super::binding::bound_material;
use super::network::InputSource;
use crate::error::Warnings;
use crate::{AlphaMode, Asset, Channel, Image, Material, Prim, PrimId, Scene, Texture, Wrap};

/// What a prim's binding comes to.
#[derive(Clone, Default)]
pub(super) struct Surface {
    /// None where nothing usable is bound.
    bound: Option<Arc<Material>>,
    /// Whether the material reads its colour from the geometry.
    reads_display_colour: bool,
    /// The primvar that its textures are looked up by.
    pub uv_set: Option<String>,
}

impl Surface {
    pub fn shows_display_colour(&self) -> bool {
        self.bound.is_none() || self.reads_display_colour
    }

    pub fn material(&self, materials: &mut Materials, display_colour: Option<[f32; 4]>) -> Arc<Material> {
        match (&self.bound, display_colour) {
            (Some(bound), Some(base_colour)) if self.reads_display_colour => {
                materials.share(Material { base_colour, ..(**bound).clone() })
            }
            (Some(bound), _) => bound.clone(),
            (None, colour) => materials.plain(colour.unwrap_or(Material::default().base_colour)),
        }
    }
}

/// The materials met so far.
#[derive(Default)]
pub(super) struct Materials {
    surfaces_by_prim: HashMap<PrimId, Surface>,
    by_description: HashMap<String, Arc<Material>>,
    plain_by_colour: HashMap<[u32; 4], Arc<Material>>,
    existence_by_image: HashMap<Asset, bool>,
}

impl Materials {
    pub fn surface(&mut self, scene: &Scene, id: PrimId, warnings: &mut Warnings) -> Surface {
        let Some(path) = bound_material(scene, id) else { return Surface::default() };
        let Some(material) = scene.find(path) else {
            warnings.add(
                Code::UnknownName,
                &scene.prim(id).path,
                format!("the bound material {path} is not in the scene; `displayColor` is used"),
            );
            return Surface::default();
        };
        if let Some(surface) = self.surfaces_by_prim.get(&material) {
            return surface.clone();
        }
        let surface = self.read(scene, scene.prim(material), warnings);
        self.surfaces_by_prim.insert(material, surface.clone());
        surface
    }

    pub fn texture_files(&self) -> Vec<PathBuf> {
        self.existence_by_image.keys().filter_map(Asset::backing_file).map(Into::into).collect()
    }

    fn read(&mut self, scene: &Scene, prim: &Prim, warnings: &mut Warnings) -> Surface {
        let outputs =
            ["outputs:surface", "outputs:mtlx:surface"].map(|output| InputSource::of(scene, prim, output));
        let Some(shader) = outputs.iter().find_map(|source| source.shader_with("UsdPreviewSurface")) else {
            if let Some((shader, _)) = InputSource::of(scene, prim, "outputs:mdl:surface").shader {
                let existence_by_image = &mut self.existence_by_image;
                let mut reader = ShaderReader { scene, shader, warnings, existence_by_image, uv_set: None };
                if let Some(material) = reader.mdl_material() {
                    let material = Material { name: prim.name().to_owned(), ..material };
                    return Surface { bound: Some(self.share(material)), ..Surface::default() };
                }
            }
            // A material that is only for physics has no outputs.
            if prim.attribute_names().any(|name| name.starts_with("outputs:")) {
                warnings.add(Code::Unsupported, &prim.path, "it has no `UsdPreviewSurface`, so `displayColor` is used; export it with preview materials");
            }
            return Surface::default();
        };
        let mut reader = ShaderReader {
            scene,
            shader,
            warnings,
            existence_by_image: &mut self.existence_by_image,
            uv_set: None,
        };
        let material = Material { name: prim.name().to_owned(), ..reader.material() };
        let reads_display_colour =
            InputSource::of(scene, shader, "inputs:diffuseColor").shader_with("UsdPrimvarReader").is_some();
        let uv_set = reader.uv_set;
        Surface { bound: Some(self.share(material)), reads_display_colour, uv_set }
    }

    /// Each instance has its own copy of a `Material` prim; a renderer wants one material.
    fn share(&mut self, material: Material) -> Arc<Material> {
        self.by_description.entry(format!("{material:?}")).or_insert_with(|| Arc::new(material)).clone()
    }

    fn plain(&mut self, base_colour: [f32; 4]) -> Arc<Material> {
        let alpha = if base_colour[3] < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
        let entry = self.plain_by_colour.entry(base_colour.map(f32::to_bits));
        entry.or_insert_with(|| Arc::new(Material { base_colour, alpha, ..Material::default() })).clone()
    }
}

struct ShaderReader<'a> {
    scene: &'a Scene,
    shader: &'a Prim,
    warnings: &'a mut Warnings,
    existence_by_image: &'a mut HashMap<Asset, bool>,
    uv_set: Option<String>,
}

impl ShaderReader<'_> {
    fn material(&mut self) -> Material {
        let unauthored = Material::default();
        let ([red, green, blue], base_colour_texture) =
            self.input("diffuseColor", [unauthored.base_colour[0]; 3]);
        let ([mut opacity], opacity_texture) = self.input("opacity", [1.0]);
        let ([metallic], metallic_texture) = self.input("metallic", [unauthored.metallic]);
        let ([roughness], roughness_texture) = self.input("roughness", [unauthored.roughness]);
        let (emissive, emissive_texture) = self.input("emissiveColor", unauthored.emissive);

        let in_colour_image = |texture: &Texture| {
            texture.channel == Channel::Alpha
                && base_colour_texture.as_ref().is_some_and(|colour| colour.image == texture.image)
        };
        let has_alpha_image = opacity_texture.as_ref().is_some_and(in_colour_image);
        if opacity_texture.is_some() && !has_alpha_image {
            self.warnings.add(
                Code::Unsupported,
                &self.shader.path,
                "its opacity map is left out; put it in the alpha channel of the colour map",
            );
            opacity = 1.0;
        }
        Material {
            base_colour: [red, green, blue, opacity],
            base_colour_texture,
            metallic,
            metallic_texture,
            roughness,
            roughness_texture,
            emissive,
            emissive_texture,
            normal_texture: self
                .input("normal", [0.0; 3])
                .1
                .map(|texture| Texture { srgb: false, ..texture }),
            occlusion_texture: self.input("occlusion", [1.0]).1,
            ior: self.input("ior", [unauthored.ior]).0[0],
            alpha: match self.input("opacityThreshold", [0.0]).0 {
                [threshold] if threshold > 0.0 => AlphaMode::Mask(threshold),
                _ if opacity < 1.0 || has_alpha_image => AlphaMode::Blend,
                _ => AlphaMode::Opaque,
            },
            ..unauthored
        }
    }

    /// The diffuse colour and finish of NVIDIA's stock MDL materials, by their inputs' names. MDL is not run.
    fn mdl_material(&mut self) -> Option<Material> {
        let (scene, shader, plain) = (self.scene, self.shader, Material::default());
        let input = |name: &str| InputSource::of(scene, shader, &format!("inputs:{name}"));
        let texture = ["diffuse_texture", "diffuse_reflection_color_image"]
            .into_iter()
            .find_map(|name| self.texture(shader, &format!("inputs:{name}"), Channel::Red, true));
        let names = [
            "diffuse_color_constant",
            "diffuse_reflection_color",
            "diffuse_color",
            "base_color",
            "glass_color",
        ];
        let colour = names.into_iter().find_map(|name| input(name).numbers());
        let tint = input("diffuse_tint").numbers().map(Vec3::from);
        let colour = if texture.is_some() {
            Some(Vec3::ONE)
        } else {
            colour.map(Vec3::from).or(tint.map(|_| Vec3::splat(0.2)))
        };
        let share = |name, default| input(name).numbers().map_or(default, |[share]| share);
        Some(Material {
            base_colour: (colour? * tint.unwrap_or(Vec3::ONE)).extend(1.0).to_array(),
            base_colour_texture: texture,
            metallic: share("metallic_constant", plain.metallic),
            roughness: share("reflection_roughness_constant", plain.roughness),
            ..plain
        })
    }

    /// An input's factor, and the texture that it multiplies.
    fn input<const N: usize>(&mut self, name: &str, fallback: [f32; N]) -> ([f32; N], Option<Texture>) {
        let source = InputSource::of(self.scene, self.shader, &format!("inputs:{name}"));
        let plain = (source.numbers().unwrap_or(fallback), None);
        let (Some(node), Some((_, output))) = (source.shader_with("UsdUVTexture"), source.shader) else {
            return plain;
        };
        let channel = match output {
            "g" => Channel::Green,
            "b" => Channel::Blue,
            "a" => Channel::Alpha,
            _ => Channel::Red,
        };
        let Some(texture) = self.texture(node, "inputs:file", channel, N == 3) else { return plain };
        let scale = InputSource::of(self.scene, node, "inputs:scale").numbers().unwrap_or([1.0; 4]);
        (std::array::from_fn(|index| scale[if N == 1 { channel as usize } else { index }]), Some(texture))
    }

    fn texture(&mut self, node: &Prim, input: &str, channel: Channel, is_colour: bool) -> Option<Texture> {
        let scene = self.scene;
        let (holder, name) = InputSource::of(scene, node, input).holder?;
        let file = holder
            .asset(name)
            .map_err(|error| self.warnings.add(Code::InvalidValue, &holder.path, error.message))
            .ok()??;
        if !*self.existence_by_image.entry(file.clone()).or_insert_with(|| file.exists()) {
            self.warnings.add(
                Code::Unreadable,
                &node.path,
                format!("the texture {file} is not there; a plain value is used"),
            );
            return None;
        }
        let wrap = |input| match InputSource::of(scene, node, input).text() {
            Some("clamp" | "black") => Wrap::Clamp,
            Some("mirror") => Wrap::Mirror,
            _ => Wrap::Repeat,
        };
        let srgb = match InputSource::of(scene, node, "inputs:sourceColorSpace").text() {
            Some("sRGB") => true,
            Some("raw") => false,
            _ => is_colour,
        };
        let wrap = ["inputs:wrapS", "inputs:wrapT"].map(wrap);
        Some(Texture {
            image: Image::Asset(file),
            srgb,
            channel,
            wrap,
            uv_transform: self.uv_transform(node),
        })
    }

    fn uv_transform(&mut self, texture: &Prim) -> Affine2 {
        let mut source = InputSource::of(self.scene, texture, "inputs:st");
        let mut transform = Affine2::IDENTITY;
        if let Some(node) = source.shader_with("UsdTransform2d") {
            let input = |name| InputSource::of(self.scene, node, name);
            let [angle_deg] = input("inputs:rotation").numbers().unwrap_or([0.0]);
            let scale = input("inputs:scale").numbers().map_or(Vec2::ONE, Vec2::from);
            let shift = input("inputs:translation").numbers().map_or(Vec2::ZERO, Vec2::from);
            // USD's v runs up an image, and ours down.
            let flip = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y);
            transform =
                flip * Affine2::from_scale_angle_translation(scale, angle_deg.to_radians(), shift) * flip;
            source = input("inputs:in");
        }
        let reader = source.shader_with("UsdPrimvarReader");
        let name = reader.and_then(|reader| InputSource::of(self.scene, reader, "inputs:varname").text());
        self.uv_set = self.uv_set.take().or(name.map(str::to_owned));
        transform
    }
}
