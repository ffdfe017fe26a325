//! One glTF or GLB file, read and checked.

use glam::DAffine3;
use gltf::Document;
use gltf::buffer::Source;
use perilune_frames::Code;
use perilune_frames::text::{decode, did_you_mean};

use super::document::{self, Parsed};
use super::material::{self, MaterialReader};
use super::node::Node;
use super::resources::{Resources, inline_bytes};
use super::{extensions, mesh};
use crate::error::{Problem, Warnings};
use crate::{Asset, Content, LoadOptions, Scene, limits};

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
        let (json, mut chunk) =
            if bytes.starts_with(b"glTF") { document::split_glb(&bytes)? } else { (&*bytes, None) };
        let Parsed { document, nodes, was_animated } = document::parse(&decode(json))?;

        let mut resources = Resources { file, options, buffers: Vec::new() };
        for buffer in document.buffers() {
            let (name, bytes) = match buffer.source() {
                // Any buffer but the first may have no data, for an extension to fill.
                Source::Bin if buffer.index() > 0 && chunk.is_none() => {
                    resources.buffers.push(Default::default());
                    continue;
                }
                Source::Bin => ("binary chunk".to_owned(), chunk.take().unwrap_or_default().into()),
                Source::Uri(uri) if let Some(bytes) = inline_bytes(uri) => {
                    (format!("buffer {}", buffer.index()), bytes?.into())
                }
                Source::Uri(uri) => {
                    let asset =
                        resources.locate(uri).map_err(|reason| Problem::new(Code::Missing, reason))?;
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
                .map_err(|problem| problem.within(format!("the mesh `{name}`")))?;
            Ok((name, content))
        };
        let meshes = document.meshes().map(named_mesh).collect::<Result<Vec<_>, Problem>>()?;
        let nodes = Node::read_all(&document, nodes, &meshes)?;
        let model = Self { roots: roots(&document, &nodes), nodes, meshes };
        for (code, message) in model.what_is_left_out(&document, was_animated) {
            warnings.add_for_file(code, file, message);
        }
        Ok(model)
    }

    fn what_is_left_out(&self, document: &Document, was_animated: bool) -> Vec<(Code, String)> {
        let primitives = || document.meshes().flat_map(|mesh| mesh.primitives());
        let parts = [
            (was_animated, "its animations, skins and morph targets are left out; it is drawn at rest"),
            (
                primitives().any(|primitive| !mesh::is_surface(&primitive)),
                "its points and lines are not drawn",
            ),
            (
                primitives().any(|primitive| !mesh::has_positions(&primitive)),
                "its primitives that hold no positions are not drawn",
            ),
            (
                document.materials().any(|material| material::needs_several_uv_sets(&material)),
                "a mesh keeps one set of texture coordinates, so the textures that use another are left out; bake them onto one",
            ),
        ];
        let parts = parts.into_iter().filter(|(applies, _)| *applies).map(|(_, message)| message.to_owned());
        let unsupported = parts.chain(document.extensions_used().filter_map(extensions::warning));
        let shows_nothing = self.roots.is_empty() && !self.nodes.is_empty();
        let hidden = shows_nothing
            .then(|| "its default scene is empty; name one of its nodes as FILE#Node".to_owned());
        unsupported
            .map(|message| (Code::Unsupported, message))
            .chain(hidden.map(|message| (Code::Doubtful, message)))
            .collect()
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

/// A file with no scene is a library of nodes; all of those with no parent are taken.
fn roots(document: &Document, nodes: &[Node]) -> Vec<usize> {
    if let Some(scene) = document.default_scene().or_else(|| document.scenes().next()) {
        return scene.nodes().map(|node| node.index()).collect();
    }
    let children: std::collections::HashSet<_> = nodes.iter().flat_map(|node| &node.children).collect();
    (0..nodes.len()).filter(|node| !children.contains(node)).collect()
}
