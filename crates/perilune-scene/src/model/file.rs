//! One glTF or GLB file, read and checked.

use std::borrow::Cow;

use glam::DAffine3;
use gltf::Document;
use gltf::buffer::Source;
use perilune_frames::Code;
use perilune_frames::text::{decode, did_you_mean};

use super::material::MaterialReader;
use super::mesh;
use super::node::Node;
use super::resources::{Resources, inline_bytes};
use crate::error::{Problem, Warnings};
use crate::{Asset, Content, LoadOptions, Scene, limits};

/// Extensions that a file may require.
const SUPPORTED_EXTENSIONS: [&str; 5] = [
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

pub(super) struct Model {
    pub nodes: Vec<Node>,
    /// The nodes at the top of its default scene.
    pub roots: Vec<usize>,
    /// Each mesh with its name.
    meshes: Vec<(String, Content)>,
}

impl Model {
    pub fn read(
        file: &Asset,
        options: &LoadOptions,
        scene: &mut Scene,
        warnings: &mut Warnings,
    ) -> Result<Self, Problem> {
        scene.note_file(file);
        let bytes = file.read().map_err(Problem::unreadable)?;
        let (json, mut chunk) = match bytes.starts_with(b"glTF") {
            true => gltf::Glb::from_slice(&bytes)
                .map(|glb| (glb.json, glb.bin))
                .map_err(|error| format!("this GLB is cut short or damaged: {error}"))?,
            false => (Cow::Borrowed(&*bytes), None),
        };
        let json = decode(&json);
        let document = parse(&json)?;

        let mut resources = Resources { file, options, buffers: Vec::new() };
        for buffer in document.buffers() {
            let (name, bytes) = match buffer.source() {
                Source::Bin => ("binary chunk".to_owned(), chunk.take().unwrap_or_default()),
                Source::Uri(uri) if let Some(bytes) = inline_bytes(uri) => {
                    (format!("buffer {}", buffer.index()), bytes?.into())
                }
                Source::Uri(uri) => {
                    let asset = resources.locate(uri)?;
                    scene.note_file(&asset);
                    let missing = |error| {
                        Problem::new(
                            Code::Unreadable,
                            format!("its buffer {asset} cannot be read: {error}; keep it beside the model"),
                        )
                    };
                    (format!("buffer {asset}"), asset.read().map_err(missing)?)
                }
            };
            if bytes.len() < buffer.length() {
                return Err(format!(
                    "its {name} has {} bytes of {}; copy or export it again",
                    bytes.len(),
                    buffer.length()
                )
                .into());
            }
            resources.buffers.push(bytes);
        }

        let mut materials = MaterialReader::new(&resources, &document, scene, warnings)?;
        let named_mesh = |mesh: gltf::Mesh<'_>| {
            let name = mesh.name().map_or_else(|| format!("Mesh{}", mesh.index()), str::to_owned);
            let content = mesh::read(&mesh, &resources, &mut materials)
                .map_err(|problem| format!("the mesh `{name}`: {problem}"))?;
            Ok((name, content))
        };
        let meshes = document.meshes().map(named_mesh).collect::<Result<Vec<_>, String>>()?;
        warn_of_what_is_left_out(&document, file, warnings);
        let nodes = Node::read_all(&document, &json, &meshes)?;
        Ok(Self { roots: roots(&document, &nodes), nodes, meshes })
    }

    /// The first node called `name`, and its transform in the whole model.
    pub fn node_called(&self, name: &str) -> Option<(usize, DAffine3)> {
        let index = self.nodes.iter().position(|node| node.name == name)?;
        let parent = |child: &usize| self.nodes.iter().position(|node| node.children.contains(child));
        let chain = std::iter::successors(Some(index), parent).take(limits::NESTING);
        Some((index, chain.fold(DAffine3::IDENTITY, |inner, node| self.nodes[node].transform * inner)))
    }

    pub fn mesh_called(&self, name: &str) -> Result<Content, Problem> {
        let found = self.meshes.iter().find(|(known, _)| known == name).map(|(_, content)| content.clone());
        found.ok_or_else(|| {
            let names =
                self.nodes.iter().map(|node| &node.name).chain(self.meshes.iter().map(|(name, _)| name));
            Problem::new(
                Code::UnknownName,
                format!("it has no node or mesh called `{name}`{}", did_you_mean(name, names)),
            )
        })
    }
}

fn parse(json: &str) -> Result<Document, String> {
    let mut root =
        gltf::json::Root::from_str(json).map_err(|error| format!("this is not a glTF 2.0 file: {error}"))?;
    if !root.asset.version.starts_with("2.") {
        return Err(format!("it is glTF {}; export it as glTF 2.0", root.asset.version));
    }
    // The gltf crate refuses even the extensions that are handled here.
    if let Some(name) =
        root.extensions_required.drain(..).find(|name| !SUPPORTED_EXTENSIONS.contains(&name.as_str()))
    {
        return Err(format!("it requires the extension `{name}`, which is not supported; export it without"));
    }
    // Its validation also looks up each position accessor before checking that there is one.
    let mut accessors = root
        .meshes
        .iter()
        .flat_map(|mesh| &mesh.primitives)
        .flat_map(|primitive| primitive.attributes.values());
    if let Some(index) = accessors.find(|index| index.value() >= root.accessors.len()) {
        return Err(format!("a mesh uses accessor {index}, which the file does not have"));
    }
    Document::from_json(root).map_err(|error| error.to_string())
}

/// A file with no scene is a library of nodes; all of those with no parent are taken.
fn roots(document: &Document, nodes: &[Node]) -> Vec<usize> {
    if let Some(scene) = document.default_scene().or_else(|| document.scenes().next()) {
        return scene.nodes().map(|node| node.index()).collect();
    }
    let children: std::collections::HashSet<_> = nodes.iter().flat_map(|node| &node.children).collect();
    (0..nodes.len()).filter(|node| !children.contains(node)).collect()
}

fn warn_of_what_is_left_out(document: &Document, file: &Asset, warnings: &mut Warnings) {
    let primitives = || document.meshes().flat_map(|mesh| mesh.primitives());
    if document.animations().len() + document.skins().len() > 0
        || primitives().any(|primitive| primitive.morph_targets().len() > 0)
    {
        warnings.add_for_file(
            Code::Unsupported,
            file,
            "its animations, skins and morph targets are left out; it is drawn at rest",
        );
    }
    if primitives().any(|primitive| !mesh::is_surface(&primitive)) {
        warnings.add_for_file(Code::Unsupported, file, "its points and lines are not drawn");
    }
    if document.extensions_used().any(|name| name == "EXT_mesh_gpu_instancing") {
        warnings.add_for_file(
            Code::Unsupported,
            file,
            "`EXT_mesh_gpu_instancing` is left out, so each such node is drawn once; export it without",
        );
    }
}
