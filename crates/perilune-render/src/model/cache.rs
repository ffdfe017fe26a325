//! Turns a scene's contents into models, converting each mesh and decoding each image once.

use std::{collections::HashMap, sync::Arc};

use glam::{Affine3A, Vec4};
use perilune_frames::{Code, Diagnostic};
use perilune_scene::{AlphaMode, Content, Geometry, Material, Prim, Shape, Texture};

use super::{Finish, Mesh, Mipmaps, Model, Part, Vertex, shapes};

/// Creases a surface like foil, at about this spacing in metres.
const CRINKLE: &str = "primvars:crinkle";

/// Shares meshes and textures between the models that it makes.
#[derive(Default)]
pub struct ModelCache {
    /// By address; holding the source keeps its address from being used again.
    meshes: HashMap<usize, (Arc<perilune_scene::Mesh>, Arc<Mesh>)>,
    finishes: HashMap<usize, (Arc<Material>, Finish)>,
    images: HashMap<(String, bool), Option<Arc<Mipmaps>>>,
    warnings: Vec<Diagnostic>,
}

impl ModelCache {
    /// The model of a prim's content, if it has anything to draw.
    pub fn model(&mut self, prim: &Prim) -> Option<Arc<Model>> {
        let mut parts = match &prim.content {
            Content::Geometry(geometry) => self.parts(geometry, &[Affine3A::IDENTITY]),
            Content::Instancer(instancer) => (instancer.batches.iter())
                .flat_map(|batch| {
                    let copies: Vec<_> = batch.transforms.iter().map(glam::DAffine3::as_affine3a).collect();
                    self.parts(&batch.geometry, &copies)
                })
                .collect(),
            _ => Vec::new(),
        };
        let crinkle_m = prim.number(CRINKLE).unwrap_or_else(|error| {
            let warning = Diagnostic::new(Code::InvalidValue, &error.message).in_file(&error.file);
            self.warnings.push(warning.at_prim(&prim.path).at_attribute(CRINKLE).worded(error));
            None
        });
        for part in &mut parts {
            part.finish.crinkle_m = crinkle_m.unwrap_or(0.0) as f32;
        }
        (!parts.is_empty()).then(|| Arc::new(Model { parts }))
    }

    /// One message for each texture or attribute that could not be read since this was last called.
    pub fn take_warnings(&mut self) -> Vec<String> {
        self.take_diagnostics().iter().map(Diagnostic::to_string).collect()
    }

    /// A typed warning for each texture or attribute that could not be read since warnings were last taken.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings)
    }

    fn parts(&mut self, geometry: &Geometry, copies: &[Affine3A]) -> Vec<Part> {
        let (mesh, ranges, fit) = match (&geometry.shape, shapes::tessellate(&geometry.shape)) {
            (Shape::Mesh(source), _) => {
                let ranges: Vec<_> = source.subsets.iter().map(|subset| subset.indices.clone()).collect();
                (self.mesh(source), ranges, Affine3A::IDENTITY)
            }
            (_, Some((mesh, fit))) => (mesh.clone(), std::iter::once(0..mesh.indices.len()).collect(), fit),
            (_, None) => return Vec::new(),
        };
        let copies: Arc<[Affine3A]> = copies.iter().map(|&copy| copy * fit).collect();
        let subsets = ranges.into_iter().zip(&geometry.materials).filter(|(range, _)| !range.is_empty());
        subsets
            .map(|(range, material)| Part {
                mesh: mesh.clone(),
                ranges: vec![(0.0, range.start as u32..range.end as u32)],
                finish: self.finish(material),
                copies: copies.clone(),
            })
            .collect()
    }

    fn mesh(&mut self, source: &Arc<perilune_scene::Mesh>) -> Arc<Mesh> {
        let convert = || {
            let vertices = source.positions.iter().zip(&source.normals).enumerate().map(
                |(index, (&position, &normal))| Vertex {
                    position: position.into(),
                    normal: normal.into(),
                    uv: source.uvs.get(index).copied().unwrap_or_default(),
                    colour: source.colours.get(index).copied().unwrap_or([1.0; 4]),
                },
            );
            (source.clone(), Arc::new(Mesh::new(vertices.collect(), source.indices.clone())))
        };
        self.meshes.entry(Arc::as_ptr(source).addr()).or_insert_with(convert).1.clone()
    }

    fn finish(&mut self, material: &Arc<Material>) -> Finish {
        if let Some((_, finish)) = self.finishes.get(&Arc::as_ptr(material).addr()) {
            return finish.clone();
        }
        let slots = [
            &material.base_colour_texture,
            &material.metallic_texture,
            &material.roughness_texture,
            &material.emissive_texture,
            &material.normal_texture,
            &material.occlusion_texture,
        ];
        let textures = slots.map(|slot| {
            slot.as_ref().and_then(|texture| Some((texture.clone(), self.image(texture, material)?)))
        });
        let finish = Finish {
            colour: Vec4::from(material.base_colour),
            emission: material.emissive.into(),
            metallic: material.metallic,
            roughness: material.roughness,
            cut_off: match material.alpha {
                AlphaMode::Opaque => 0.0,
                AlphaMode::Mask(cut_off) => cut_off.max(0.0),
                AlphaMode::Blend => -1.0,
            },
            crinkle_m: 0.0,
            textures: textures.iter().any(Option::is_some).then(|| Arc::new(textures)),
        };
        self.finishes.insert(Arc::as_ptr(material).addr(), (material.clone(), finish.clone()));
        finish
    }

    fn image(&mut self, texture: &Texture, material: &Material) -> Option<Arc<Mipmaps>> {
        let name = texture.image.name();
        let decode = || {
            let decoded = texture
                .image
                .read()
                .map_err(image::ImageError::from)
                .and_then(|bytes| Mipmaps::decode(&bytes, texture.srgb));
            let warn = |error| {
                let material = &material.name;
                let text = format!(
                    "material {material} is drawn without its texture {name}, which must be a readable PNG or JPEG ({error})"
                );
                self.warnings.push(Diagnostic::new(Code::Unreadable, &text).in_file(&name).worded(text));
            };
            decoded.map_err(warn).ok().map(Arc::new)
        };
        self.images.entry((name.clone(), texture.srgb)).or_insert_with(decode).clone()
    }
}
