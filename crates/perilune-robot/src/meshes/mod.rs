//! Triangles from STL, OBJ, COLLADA and glTF files, in each file's own coordinates.

mod collada;

use std::{
    collections::HashMap,
    io,
    path::{Path, PathBuf},
    rc::Rc,
};

use glam::{Mat4, Vec3};
use perilune_frames::{Code, Diagnostic, inputs, text};

use crate::{MAX_TRIANGLES, files::Files, model::Look};

/// The files that have been read, so that six wheels share one mesh.
#[derive(Default)]
pub struct Meshes {
    by_file: HashMap<PathBuf, Rc<[Part]>>,
    triangles: usize,
}

/// The triangles of one material.
#[derive(Default)]
pub struct Part {
    pub positions: Vec<Vec3>,
    /// Each of these two has one entry for each position, or none.
    pub normals: Vec<Vec3>,
    pub uvs: Vec<[f32; 2]>,
    pub indices: Vec<u32>,
    pub look: Look,
}

#[derive(Clone, Copy)]
struct Corner {
    position: Vec3,
    normal: Option<Vec3>,
    uv: Option<[f32; 2]>,
}

impl Part {
    /// From three corners for each triangle. Equal corners become one vertex.
    fn welded(corners: impl IntoIterator<Item = Corner>, look: Look) -> Self {
        let (mut part, mut seen) = (Self { look, ..Self::default() }, HashMap::new());
        for Corner { position, normal, uv } in corners {
            let uv = uv.filter(|_| part.look.texture.is_some());
            let bits = |it: Vec3| it.to_array().map(f32::to_bits);
            let key = (bits(position), normal.map(bits), uv.map(|it| it.map(f32::to_bits)));
            part.indices.push(*seen.entry(key).or_insert_with(|| {
                part.positions.push(position);
                part.normals.extend(normal.and_then(Vec3::try_normalize));
                part.uvs.extend(uv.filter(|uv| uv.iter().all(|it| it.is_finite())));
                part.positions.len() as u32 - 1
            }));
        }
        if part.normals.len() != part.positions.len() {
            part.normals.clear();
        }
        if part.uvs.len() != part.positions.len() {
            part.uvs.clear();
        }
        part
    }
}

fn extension(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn is_gltf(file: &Path) -> bool {
    matches!(&*extension(file), "glb" | "gltf")
}

pub fn read(file: &Path, files: &mut Files) -> Result<Rc<[Part]>, Diagnostic> {
    if let Some(parts) = files.meshes.by_file.get(file) {
        return Ok(parts.clone());
    }
    let parts: Rc<[Part]> = parse(file, files).map_err(|error| error.during(file.display()))?.into();
    files.meshes.triangles += parts.iter().map(|part| part.indices.len() / 3).sum::<usize>();
    if files.meshes.triangles > MAX_TRIANGLES {
        return Err(too_many());
    }
    files.meshes.by_file.insert(file.to_owned(), parts.clone());
    Ok(parts)
}

fn too_many() -> Diagnostic {
    Diagnostic::new(Code::Limit, format!("its meshes have over {MAX_TRIANGLES} triangles; decimate them"))
}

fn malformed(error: impl ToString) -> Diagnostic {
    Diagnostic::new(Code::Malformed, format!("the mesh is damaged ({}); export it again", error.to_string()))
}

fn parse(file: &Path, files: &mut Files) -> Result<Vec<Part>, Diagnostic> {
    let bytes = files.read(file)?;
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(Diagnostic::new(Code::Malformed, "it is a Git LFS pointer; run `git lfs pull`"));
    }
    let mut parts = match &*extension(file) {
        "stl" => from_loader(mesh_loader::stl::from_slice(&bytes), false)?,
        "obj" => {
            let source = text::decode(&bytes);
            from_loader(mesh_loader::obj::from_slice(source.as_bytes(), Some(file), inputs::read), true)?
        }
        "dae" => collada::read(&text::decode(&bytes), file)?,
        "glb" | "gltf" => from_gltf(&bytes, file)?,
        _ => {
            return Err(Diagnostic::new(
                Code::Unsupported,
                "it is not STL, OBJ, COLLADA or glTF; export it as one",
            ));
        }
    };
    parts.retain(|part| !part.indices.is_empty());
    match parts.iter().flat_map(|part| &part.positions).all(|position| position.is_finite()) {
        _ if parts.is_empty() => Err(malformed("it has no triangles")),
        false => Err(malformed("a vertex is not finite")),
        true => Ok(parts),
    }
}

/// STL's normals are only those of its facets, and are often zero.
fn from_loader(scene: io::Result<mesh_loader::Scene>, has_normals: bool) -> Result<Vec<Part>, Diagnostic> {
    let scene = scene.map_err(malformed)?;
    let part = |(place, mesh): (usize, &mesh_loader::Mesh)| {
        let material = scene.materials.get(place).filter(|_| has_normals);
        let colour =
            material.and_then(|it| it.color.diffuse).map(|[r, g, b, _]| [r, g, b, 1.0].map(f64::from));
        let look = Look { colour, texture: material.and_then(|it| it.texture.diffuse.clone()) };
        let corner = |index: &u32| {
            let index = *index as usize;
            Some(Corner {
                position: Vec3::from(*mesh.vertices.get(index)?),
                normal: mesh.normals.get(index).filter(|_| has_normals).map(|it| Vec3::from(*it)),
                uv: mesh.texcoords[0].get(index).copied(),
            })
        };
        let corners: Option<Vec<_>> = mesh.faces.iter().flatten().map(corner).collect();
        Ok(Part::welded(corners.ok_or_else(|| malformed("a face names no vertex"))?, look))
    };
    scene.meshes.iter().enumerate().map(part).collect()
}

/// glTF's +Y is up, and URDF's +z.
pub const GLTF_TO_URDF: Mat4 =
    Mat4::from_cols(glam::Vec4::X, glam::Vec4::Z, glam::Vec4::NEG_Y, glam::Vec4::W);

/// Only the surface, for a collider.
fn from_gltf(bytes: &[u8], file: &Path) -> Result<Vec<Part>, Diagnostic> {
    let gltf::Gltf { document, blob } = gltf::Gltf::from_slice(bytes).map_err(malformed)?;
    let buffers = gltf::import_buffers(&document, file.parent(), blob).map_err(malformed)?;
    let roots =
        document.default_scene().or_else(|| document.scenes().next()).into_iter().flat_map(|it| it.nodes());
    let (mut stack, mut corners): (Vec<_>, _) =
        (roots.map(|node| (node, GLTF_TO_URDF)).collect(), Vec::new());
    // A node has one parent at most, so none is met twice.
    for _ in 0..document.nodes().len() {
        let Some((node, above)) = stack.pop() else { break };
        let transform = above * Mat4::from_cols_array_2d(&node.transform().matrix());
        stack.extend(node.children().map(|child| (child, transform)));
        for primitive in node.mesh().iter().flat_map(|mesh| mesh.primitives()) {
            let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(|data| &data[..]));
            let positions: Vec<_> = reader.read_positions().into_iter().flatten().collect();
            let indices: Vec<_> = reader
                .read_indices()
                .map_or_else(|| (0..positions.len() as u32).collect(), |it| it.into_u32().collect());
            for index in &indices[..indices.len() / 3 * 3] {
                let position =
                    positions.get(*index as usize).ok_or_else(|| malformed("a face names no vertex"))?;
                corners.push(Corner {
                    position: transform.transform_point3((*position).into()),
                    normal: None,
                    uv: None,
                });
            }
        }
    }
    Ok(vec![Part::welded(corners, Look::default())])
}
