//! Visuals and colliders, and the meshes and materials that they share.

use std::rc::Rc;

use glam::{DMat3, DVec3};

use super::{
    TO_Y_UP, Writer,
    text::{asset, list, tuple},
};
use crate::{
    meshes::{GLTF_TO_URDF, Part},
    model::{Look, Shape, Solid},
};

/// The class beside the robot that holds each mesh once, and the scope within it that holds its materials.
pub const MESHES: &str = "Meshes";
pub const MATERIALS: &str = "Materials";

/// What the solids so far refer to.
#[derive(Default)]
pub struct Library {
    meshes: Vec<Rc<[Part]>>,
    looks: Vec<Look>,
    frictions: Vec<f64>,
}

/// An item's place in a list, to which it is added if it is new.
fn place<T: Clone>(items: &mut Vec<T>, item: &T, is_same: impl Fn(&T, &T) -> bool) -> usize {
    items.iter().position(|known| is_same(known, item)).unwrap_or_else(|| {
        items.push(item.clone());
        items.len() - 1
    })
}

impl Writer<'_> {
    pub(super) fn visual(&mut self, solid: &Solid, name: &str) {
        self.solid(solid, name, &["MaterialBindingAPI"], |this, own| {
            // As in RViz, a mesh keeps its own materials.
            let look = own.filter(|look| **look != Look::default()).unwrap_or(&solid.look);
            if *look != Look::default() {
                let place = place(&mut this.library.looks, look, PartialEq::eq);
                this.out.line(format_args!("rel material:binding = <{}/{MATERIALS}/look{place}>", this.root));
            }
        });
    }

    pub(super) fn collider(&mut self, solid: &Solid, name: &str, friction: Option<f64>) {
        let is_mesh = matches!(solid.shape, Shape::Mesh { .. });
        let schemas = ["PhysicsCollisionAPI", "MaterialBindingAPI", "PhysicsMeshCollisionAPI"];
        self.solid(solid, name, &schemas[..2 + usize::from(is_mesh)], |this, _| {
            this.out.line("uniform token purpose = \"guide\"");
            if is_mesh {
                this.out.line("uniform token physics:approximation = \"convexHull\"");
            }
            if let Some(friction) = &friction {
                let place = place(&mut this.library.frictions, friction, PartialEq::eq);
                this.out.line(format_args!(
                    "rel material:binding:physics = <{}/{MATERIALS}/friction{place}>",
                    this.root
                ));
            }
        });
    }

    /// `finish` adds to each shape's prim, and is given the look that its mesh file has for it.
    fn solid(
        &mut self,
        solid: &Solid,
        name: &str,
        schemas: &[&str],
        finish: impl Fn(&mut Self, Option<&Look>),
    ) {
        let metres = self.options.meters_per_unit;
        let (kind, inner, sizes) = match solid.shape {
            Shape::Box(size_m) => ("Cube", DMat3::from_diagonal(size_m / metres), vec![("size", metres)]),
            Shape::Sphere(radius_m) => ("Sphere", DMat3::IDENTITY, vec![("radius", radius_m)]),
            Shape::Cylinder { radius_m, length_m } => {
                ("Cylinder", DMat3::IDENTITY, vec![("radius", radius_m), ("height", length_m)])
            }
            Shape::Capsule { radius_m, length_m } => {
                ("Capsule", DMat3::IDENTITY, vec![("radius", radius_m), ("height", length_m)])
            }
            Shape::Model { ref file, scale } => {
                // A model comes in upright and in metres, whatever the stage's axes and units.
                let from_stage = TO_Y_UP * self.basis.transpose();
                let inner =
                    DMat3::from_diagonal(scale) * DMat3::from_mat4(GLTF_TO_URDF.as_dmat4()) * from_stage;
                self.out.open("def Xform", name, &[], "");
                self.out.transform(self.placed(solid.pose, inner));
                self.out.line(format_args!(
                    "asset perilune:model = {}",
                    asset(file, self.options.folder.as_deref())
                ));
                return self.out.close();
            }
            Shape::Mesh { ref parts, scale } => {
                let file = place(&mut self.library.meshes, parts, Rc::ptr_eq);
                self.out.open("def Xform", name, &[], "");
                self.out
                    .transform(self.placed(solid.pose, DMat3::from_diagonal(scale / DVec3::splat(metres))));
                for (index, part) in parts.iter().enumerate() {
                    let source = format!("prepend references = </{MESHES}/mesh{file}_{index}>");
                    self.out.open("def Mesh", &format!("part{index}"), schemas, &source);
                    finish(self, Some(&part.look));
                    self.out.close();
                }
                return self.out.close();
            }
        };
        self.out.open(&format!("def {kind}"), name, schemas, "");
        self.out.transform(self.placed(solid.pose, inner));
        sizes
            .into_iter()
            .for_each(|(name, size_m)| self.out.line(format_args!("double {name} = {}", size_m / metres)));
        finish(self, None);
        self.out.close();
    }

    pub(super) fn materials(&mut self) {
        let out = &mut self.out;
        out.open("def Scope", MATERIALS, &[], "");
        for (place, look) in self.library.looks.iter().enumerate() {
            let path = format!("{}/{MATERIALS}/look{place}", self.root);
            out.open("def Material", &format!("look{place}"), &[], "");
            out.line(format_args!("token outputs:surface.connect = <{path}/Surface.outputs:surface>"));
            out.open("def Shader", "Surface", &[], "");
            out.line("uniform token info:id = \"UsdPreviewSurface\"");
            out.line("token outputs:surface");
            if let Some([red, green, blue, opacity]) = look.colour {
                out.line(format_args!("color3f inputs:diffuseColor = {}", tuple([red, green, blue])));
                out.line(format_args!("float inputs:opacity = {opacity}"));
            }
            if let Some(file) = &look.texture {
                out.line(format_args!("color3f inputs:diffuseColor.connect = <{path}/Image.outputs:rgb>"));
                out.close();
                out.open("def Shader", "Image", &[], "");
                out.line("uniform token info:id = \"UsdUVTexture\"");
                out.line(format_args!("asset inputs:file = {}", asset(file, self.options.folder.as_deref())));
                out.line(format_args!("float2 inputs:st.connect = <{path}/Place.outputs:result>"));
                out.line("float3 outputs:rgb");
                out.close();
                out.open("def Shader", "Place", &[], "");
                out.line("uniform token info:id = \"UsdPrimvarReader_float2\"");
                out.line("string inputs:varname = \"st\"");
                out.line("float2 outputs:result");
            }
            out.close();
            out.close();
        }
        for (place, friction) in self.library.frictions.iter().enumerate() {
            out.open(
                "def Material",
                &format!("friction{place}"),
                &["PhysicsMaterialAPI", "PhysxMaterialAPI"],
                "",
            );
            out.line(format_args!("float physics:staticFriction = {friction}"));
            out.line(format_args!("float physics:dynamicFriction = {friction}"));
            // Gazebo takes the lesser of two surfaces' frictions.
            out.line("uniform token physxMaterial:frictionCombineMode = \"min\"");
            out.close();
        }
        out.close();
    }

    pub(super) fn meshes(&mut self) {
        let out = &mut self.out;
        out.open("\nclass Scope", MESHES, &[], "");
        for (file, parts) in self.library.meshes.iter().enumerate() {
            for (index, part) in parts.iter().enumerate() {
                let points = |points: &[glam::Vec3]| list(points.iter().map(|point| tuple(point.to_array())));
                out.open("def Mesh", &format!("mesh{file}_{index}"), &[], "");
                out.line("uniform token subdivisionScheme = \"none\"");
                out.line(format_args!("point3f[] points = {}", points(&part.positions)));
                out.line(format_args!(
                    "int[] faceVertexCounts = {}",
                    list(part.indices.chunks(3).map(<[u32]>::len))
                ));
                out.line(format_args!("int[] faceVertexIndices = {}", list(&part.indices)));
                if !part.normals.is_empty() {
                    out.line(format_args!(
                        "normal3f[] normals = {} (interpolation = \"vertex\")",
                        points(&part.normals)
                    ));
                }
                if !part.uvs.is_empty() {
                    let uvs = list(part.uvs.iter().map(tuple));
                    out.line(format_args!("texCoord2f[] primvars:st = {uvs} (interpolation = \"vertex\")"));
                }
                out.close();
            }
        }
        out.close();
    }
}
