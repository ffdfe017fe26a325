//! UsdGeom, UsdLux and UsdShade schemas to [`Content`].

mod binding;
mod camera;
mod faces;
mod instancer;
mod light;
mod material;
mod mesh;
mod network;
mod polygon;
mod primvar;
mod shape;

pub(crate) use instancer::flatten_instancers;

use perilune_frames::Code;

use crate::error::Warnings;
use crate::xform::OP_PREFIX;
use crate::{Content, Geometry, Prim, PrimId, Scene, SceneError, Shape};

/// Types that a renderer could draw, and this one does not.
#[rustfmt::skip]
const UNDRAWN_TYPES: [&str; 13] = [
    "Points", "BasisCurves", "HermiteCurves", "NurbsCurves", "NurbsPatch", "TetMesh", "Volume", "DomeLight",
    "DomeLight_1", "GeometryLight", "PortalLight", "ParticleField", "ParticleField3DGaussianSplat",
];

/// Sets every prim's visibility and, instancers apart, its content.
pub(crate) fn describe(scene: &mut Scene, warnings: &mut Warnings) -> Result<(), SceneError> {
    let mut describer =
        Describer { warnings, materials: material::Materials::default(), meshes: mesh::Meshes::default() };
    let mut visibilities: Vec<Visibility> = Vec::with_capacity(scene.prims.len());
    for id in scene.ids() {
        let prim = scene.prim(id);
        let visibility =
            prim.parent.map_or_else(Visibility::default, |parent| visibilities[parent.0]).within(prim)?;
        visibilities.push(visibility);
        warn_of_animated_attributes(prim, describer.warnings);
        let content = describer.content(scene, id)?;
        (scene.prims[id.0].content, scene.prims[id.0].visible) =
            (content, !visibility.invisible && !visibility.is_guide_or_proxy);
    }
    scene.files.append(&mut describer.materials.texture_files());
    Ok(())
}

/// The two things, both inherited, that keep a prim from being drawn.
#[derive(Clone, Copy, Default)]
struct Visibility {
    invisible: bool,
    is_guide_or_proxy: bool,
}

impl Visibility {
    fn within(self, prim: &Prim) -> Result<Self, SceneError> {
        Ok(Self {
            invisible: self.invisible || prim.text("visibility")? == Some("invisible"),
            is_guide_or_proxy: prim
                .text("purpose")?
                .map_or(self.is_guide_or_proxy, |purpose| matches!(purpose, "guide" | "proxy")),
        })
    }
}

fn warn_of_animated_attributes(prim: &Prim, warnings: &mut Warnings) {
    let animated =
        prim.properties.iter().filter(|property| property.animated && !property.name.starts_with(OP_PREFIX));
    let names: Vec<_> = animated.map(|property| &*property.name).filter(|&name| name != "extent").collect();
    if !names.is_empty() {
        let names = names.join("`, `");
        warnings.add(
            Code::Unsupported,
            &prim.path,
            format!("only transforms are animated; the default or first value stands for `{names}`"),
        );
    }
}

struct Describer<'a> {
    warnings: &'a mut Warnings,
    materials: material::Materials,
    meshes: mesh::Meshes,
}

impl Describer<'_> {
    fn content(&mut self, scene: &Scene, id: PrimId) -> Result<Content, SceneError> {
        let (prim, axes) = (scene.prim(id), scene.axes());
        Ok(match prim.type_name.as_str() {
            "Mesh" => self.mesh(scene, id)?.map_or(Content::None, Content::Geometry),
            "Camera" => Content::Camera(camera::read(prim, axes)?),
            type_name if UNDRAWN_TYPES.contains(&type_name) => {
                self.warnings.add(Code::Unsupported, &prim.path, format!("a `{type_name}` is not drawn"));
                Content::None
            }
            _ if let Some(light) = light::read(prim, axes, self.warnings)? => Content::Light(light),
            _ if let Some(shape) = shape::read(prim, axes, self.warnings)? => {
                let surface = self.materials.surface(scene, id, self.warnings);
                let material = surface.material(&mut self.materials, primvar::display_colour(scene, id)?);
                let double_sided = prim.flag("doubleSided")?.unwrap_or(matches!(shape, Shape::Plane { .. }));
                Content::Geometry(Geometry { shape, materials: vec![material], double_sided })
            }
            _ => Content::None,
        })
    }

    fn mesh(&mut self, scene: &Scene, id: PrimId) -> Result<Option<Geometry>, SceneError> {
        let subsets = mesh::material_subsets(scene, id)?;
        let mut surfaces = Vec::with_capacity(subsets.len() + 1);
        for &part in subsets.iter().chain([&id]) {
            surfaces.push(self.materials.surface(scene, part, self.warnings));
        }
        let wanted = mesh::Wanted {
            uv_set: surfaces.iter().find_map(|surface| surface.uv_set.as_deref()),
            colours: surfaces.iter().all(material::Surface::shows_display_colour),
        };
        let Some(mesh) = self.meshes.read(scene, id, &subsets, wanted, self.warnings)? else {
            return Ok(None);
        };

        let colour =
            if mesh.colours.is_empty() { primvar::display_colour(scene, id)? } else { Some([1.0; 4]) };
        let materials = mesh.subsets.iter().map(|subset| {
            let index =
                subsets.iter().position(|&id| scene.prim(id).name() == subset.name).unwrap_or(subsets.len());
            surfaces[index].material(&mut self.materials, colour)
        });
        let (materials, double_sided) =
            (materials.collect(), scene.prim(id).flag("doubleSided")?.unwrap_or(false));
        Ok(Some(Geometry { shape: Shape::Mesh(mesh), materials, double_sided }))
    }
}
