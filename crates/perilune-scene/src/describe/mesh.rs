//! `UsdGeomMesh` to indexed triangles.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;

use glam::{DVec3, Vec3};
use perilune_frames::Code;

use super::faces::Faces;
use super::polygon::{area_normal, triangulate};
use super::primvar::{Corner, DISPLAY_COLOUR, Interpolation, Primvar};
use crate::axes::StageAxes;
use crate::error::Warnings;
use crate::value::Value;
use crate::{Mesh, Prim, PrimId, Scene, SceneError, Subset};

/// What the mesh's materials need of it.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'a> {
    pub uv_set: Option<&'a str>,
    pub colours: bool,
}

/// The `GeomSubset`s of a mesh that bind a material to some of its faces.
pub(super) fn material_subsets(scene: &Scene, mesh: PrimId) -> Result<Vec<PrimId>, SceneError> {
    let mut subsets = Vec::new();
    for &child in scene.children(mesh) {
        let prim = scene.prim(child);
        let binds = prim.relationship_names().any(|name| name.starts_with("material:binding"));
        if prim.type_name == "GeomSubset"
            && binds
            && prim.text("elementType")?.is_none_or(|element| element == "face")
        {
            subsets.push(child);
        }
    }
    Ok(subsets)
}

/// The meshes built so far, by the values that they were built from.
///
/// Instances hold the very arrays of their source, so addresses tell equal meshes apart cheaply.
#[derive(Default)]
pub(super) struct Meshes(HashMap<Vec<KeyPart>, Built>);

type Built = (Option<Arc<Mesh>>, Vec<String>);

#[derive(PartialEq, Eq, Hash)]
enum KeyPart {
    Array(*const f64),
    Text(Arc<str>),
    Flag(bool),
}

impl Meshes {
    /// The prim's triangles; none if it has none, or is faulty enough for a warning.
    pub fn read(
        &mut self,
        scene: &Scene,
        id: PrimId,
        subsets: &[PrimId],
        wanted: Wanted<'_>,
        warnings: &mut Warnings,
    ) -> Result<Option<Arc<Mesh>>, SceneError> {
        let prim = scene.prim(id);
        let subsets: Vec<&Prim> = subsets.iter().map(|&subset| scene.prim(subset)).collect();
        let uv_set = uv_set(prim, wanted.uv_set);

        let mut key = vec![KeyPart::Flag(wanted.colours), KeyPart::Text(uv_set.unwrap_or_default().into())];
        key.extend(subsets.iter().map(|subset| KeyPart::Text(subset.name().into())));
        for property in subsets.iter().copied().chain([prim]).flat_map(|prim| &prim.properties) {
            let is_constant = matches!(property.qualifier.as_deref(), None | Some("constant"));
            let part = match (&*property.name, &property.value) {
                // One colour for the whole mesh goes into its material.
                (DISPLAY_COLOUR, _) if is_constant => continue,
                (_, Some(Value::Array { numbers, .. })) => KeyPart::Array(numbers.as_ptr()),
                ("orientation" | "subdivisionScheme", Some(Value::Text(text))) => KeyPart::Text(text.clone()),
                _ => continue,
            };
            key.extend([KeyPart::Text(property.name.clone()), part]);
            key.extend(property.qualifier.clone().map(KeyPart::Text));
        }

        let (mesh, faults) = match self.0.entry(key) {
            Entry::Occupied(built) => built.into_mut(),
            Entry::Vacant(slot) => {
                let mut faults = Vec::new();
                let mesh = build(prim, &subsets, uv_set, wanted.colours, scene.axes(), &mut faults)?;
                slot.insert((mesh.filter(|mesh| !mesh.indices.is_empty()).map(Arc::new), faults))
            }
        };
        faults.iter().for_each(|fault| warnings.add(Code::Malformed, &prim.path, fault.as_str()));
        Ok(mesh.clone())
    }
}

/// The primvar that the material names, else `st`, else the first that holds texture coordinates.
fn uv_set<'a>(prim: &'a Prim, named: Option<&str>) -> Option<&'a str> {
    let primvars = || {
        prim.properties
            .iter()
            .filter_map(|property| Some((property.name.strip_prefix("primvars:")?, property)))
    };
    let called = |wanted: &str| primvars().find(|(name, _)| *name == wanted);
    let any = || primvars().find(|(_, property)| property.type_name.starts_with("texCoord2"));
    named.and_then(called).or_else(|| called("st")).or_else(any).map(|(_, property)| &*property.name)
}

fn build(
    prim: &Prim,
    subsets: &[&Prim],
    uv_set: Option<&str>,
    wants_colours: bool,
    axes: StageAxes,
    faults: &mut Vec<String>,
) -> Result<Option<Mesh>, SceneError> {
    let Some(faces) = Faces::read(prim, axes, faults)? else { return Ok(None) };
    let normals_name = if prim.value("primvars:normals").is_some() { "primvars:normals" } else { "normals" };
    let normals = faces.primvar(prim, normals_name, faults);
    let is_faceted = matches!(prim.text("subdivisionScheme")?, Some("none" | "bilinear"));
    let mut builder = Builder {
        smooth_normals: if is_faceted || normals.is_some() { Vec::new() } else { faces.smooth_normals() },
        normals,
        uvs: uv_set.and_then(|name| faces.primvar(prim, name, faults)),
        colours: faces
            .primvar(prim, DISPLAY_COLOUR, faults)
            .filter(|colours| wants_colours && colours.interpolation != Interpolation::Constant),
        newest_vertex_by_point: vec![None; faces.points.len()],
        older_vertex: Vec::new(),
        axes,
        mesh: Mesh::default(),
    };

    // Each face is drawn once, by the first subset that lists it, and holes not at all.
    let mut is_taken = vec![false; faces.count()];
    let mut take = |face: usize| is_taken.get_mut(face).is_some_and(|taken| !std::mem::replace(taken, true));
    for hole in face_numbers(prim, "holeIndices")? {
        take(hole);
    }
    for subset in subsets {
        builder.add_subset(
            subset.name(),
            &faces,
            face_numbers(subset, "indices")?.filter(|&face| take(face)),
        );
    }
    builder.add_subset("", &faces, (0..faces.count()).filter(|&face| take(face)));
    Ok(Some(builder.mesh))
}

fn face_numbers<'a>(prim: &'a Prim, name: &str) -> Result<impl Iterator<Item = usize> + use<'a>, SceneError> {
    Ok(prim
        .array(name)?
        .unwrap_or_default()
        .iter()
        .filter(|[face]| *face >= 0.0)
        .map(|&[face]| face as usize))
}

struct Builder<'a> {
    normals: Option<Primvar<'a, 3>>,
    smooth_normals: Vec<DVec3>,
    uvs: Option<Primvar<'a, 2>>,
    colours: Option<Primvar<'a, 3>>,
    /// With `older_vertex`, a list of the vertices made so far at each point.
    newest_vertex_by_point: Vec<Option<u32>>,
    older_vertex: Vec<Option<u32>>,
    axes: StageAxes,
    mesh: Mesh,
}

impl Builder<'_> {
    /// How many of a point's vertices are tried for reuse. A cone's tip may have thousands.
    const VERTICES_TRIED: usize = 8;

    fn add_subset(&mut self, name: &str, faces: &Faces, members: impl Iterator<Item = usize>) {
        let start = self.mesh.indices.len();
        let (mut positions, mut vertices) = (Vec::new(), Vec::new());
        for face in members {
            positions.clear();
            positions.extend(faces.corners(face).map(|corner| faces.points[corner.point]));
            let normal = area_normal(&positions);
            vertices.clear();
            vertices.extend(
                faces.corners(face).map(|corner| self.vertex(corner, faces.points[corner.point], normal)),
            );
            triangulate(&positions, normal, |triangle| {
                self.mesh.indices.extend(triangle.map(|corner| vertices[corner]))
            });
        }
        if self.mesh.indices.len() > start {
            self.mesh.subsets.push(Subset { name: name.to_owned(), indices: start..self.mesh.indices.len() });
        }
    }

    fn vertex(&mut self, corner: Corner, position: DVec3, face_normal: DVec3) -> u32 {
        let authored = self
            .normals
            .as_ref()
            .and_then(|normals| normals.at(corner))
            .map(|normal| self.axes.direction(normal.into()));
        let normal =
            authored.or(self.smooth_normals.get(corner.point).copied()).and_then(DVec3::try_normalize);
        let normal: [f32; 3] =
            normal.or(face_normal.try_normalize()).map_or(Vec3::Y, |normal| normal.as_vec3()).into();
        let uv = self.uvs.as_ref().and_then(|uvs| uvs.at(corner)).map(|[u, v]| [u as f32, (1.0 - v) as f32]);
        let colour = self
            .colours
            .as_ref()
            .and_then(|colours| colours.at(corner))
            .map(|[r, g, b]| [r as f32, g as f32, b as f32, 1.0]);

        let mesh = &mut self.mesh;
        let newest = self.newest_vertex_by_point[corner.point];
        let is_same = |&vertex: &u32| {
            let vertex = vertex as usize;
            mesh.normals[vertex] == normal
                && mesh.uvs.get(vertex) == uv.as_ref()
                && mesh.colours.get(vertex) == colour.as_ref()
        };
        let earlier = std::iter::successors(newest, |&vertex| self.older_vertex[vertex as usize]);
        if let Some(vertex) = earlier.take(Self::VERTICES_TRIED).find(is_same) {
            return vertex;
        }
        let vertex = mesh.positions.len() as u32;
        mesh.positions.push(position.as_vec3().into());
        mesh.normals.push(normal);
        mesh.uvs.extend(uv);
        mesh.colours.extend(colour);
        self.older_vertex.push(newest);
        self.newest_vertex_by_point[corner.point] = Some(vertex);
        vertex
    }
}
