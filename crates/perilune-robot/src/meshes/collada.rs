//! COLLADA's triangles, node transforms and diffuse colours.
//!
//! `mesh-loader` misplaces meshes whose nodes nest or scale. As in RViz and Gazebo, `up_axis` turns nothing:
//! a robot's author has placed each mesh by what those show.

use std::{collections::HashMap, path::Path, str::FromStr};

use glam::{Mat4, Vec3};
use perilune_frames::Diagnostic;

use super::{Corner, Part, malformed, too_many};
use crate::{
    MAX_TRIANGLES,
    model::Look,
    xml::{Element, MAX_DEPTH},
};

struct Reader<'a> {
    by_id: HashMap<&'a str, &'a Element>,
    file: &'a Path,
    /// The corners of each look's triangles.
    groups: Vec<(Look, Vec<Corner>)>,
    /// The nodes and triangles met so far.
    work: usize,
}

pub fn read(text: &str, file: &Path) -> Result<Vec<Part>, Diagnostic> {
    let root = Element::parse(text)?;
    let (mut reader, mut stack) =
        (Reader { by_id: HashMap::new(), file, groups: Vec::new(), work: 0 }, vec![&root]);
    while let Some(element) = stack.pop() {
        reader.by_id.extend(element.attribute("id").map(|id| (id, element)));
        stack.extend(&element.children);
    }
    let named = root.child("scene/instance_visual_scene").and_then(|it| reader.linked(it, "url"));
    let scene = named
        .or(root.child("library_visual_scenes/visual_scene"))
        .ok_or_else(|| malformed("it has no scene"))?;
    let metres = root.number("asset/unit/meter")?.unwrap_or(1.0);
    reader.node(scene, Mat4::from_scale(Vec3::splat(metres as f32)), 0)?;
    Ok(reader.groups.into_iter().map(|(look, corners)| Part::welded(corners, look)).collect())
}

fn list<T: FromStr>(element: &Element) -> Result<Vec<T>, Diagnostic> {
    let words = element.text.split_whitespace();
    words.map(|word| word.parse().map_err(|_| malformed(format!("`{word}` in <{}>", element.name)))).collect()
}

/// One attribute of the vertices: its place among each corner's indices, its numbers, and how many make an entry.
struct Input(usize, Vec<f32>, usize);

impl Input {
    fn at<const N: usize>(&self, corner: &[usize]) -> Option<[f32; N]> {
        self.1.get(corner.get(self.0)?.checked_mul(self.2)?..)?.first_chunk().copied()
    }
}

impl<'a> Reader<'a> {
    fn linked(&self, from: &Element, attribute: &str) -> Option<&'a Element> {
        self.by_id.get(from.attribute(attribute)?.trim_start_matches('#')).copied()
    }

    fn node(&mut self, node: &'a Element, mut transform: Mat4, depth: usize) -> Result<(), Diagnostic> {
        self.work += 1;
        if depth > MAX_DEPTH || self.work > MAX_TRIANGLES {
            return Err(if depth > MAX_DEPTH { malformed("a node holds itself") } else { too_many() });
        }
        for step in
            node.children.iter().filter(|it| matches!(&*it.name, "matrix" | "translate" | "rotate" | "scale"))
        {
            transform *= match (&*step.name, &list::<f32>(step)?[..]) {
                ("matrix", rows) if rows.len() == 16 => Mat4::from_cols_slice(rows).transpose(),
                ("translate", &[x, y, z]) => Mat4::from_translation(Vec3::new(x, y, z)),
                ("scale", &[x, y, z]) => Mat4::from_scale(Vec3::new(x, y, z)),
                ("rotate", &[x, y, z, degrees]) => Vec3::new(x, y, z)
                    .try_normalize()
                    .map_or(Mat4::IDENTITY, |axis| Mat4::from_axis_angle(axis, degrees.to_radians())),
                (name, _) => return Err(malformed(format!("<{name}> has the wrong count of numbers"))),
            };
        }
        for child in &node.children {
            match (&*child.name, self.linked(child, "url")) {
                ("node", _) => self.node(child, transform, depth + 1)?,
                ("instance_node", Some(shared)) => self.node(shared, transform, depth + 1)?,
                ("instance_geometry", Some(geometry)) => {
                    for faces in geometry.child("mesh").into_iter().flat_map(|mesh| &mesh.children) {
                        if matches!(&*faces.name, "triangles" | "polylist" | "polygons") {
                            self.faces(faces, transform, self.look(child, faces).unwrap_or_default())?;
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn input(&self, faces: &Element, semantic: &str) -> Result<Option<Input>, Diagnostic> {
        let find = |holder: &'_ Element, semantic| {
            holder.all("input").find(|it| it.attribute("semantic") == Some(semantic)).cloned()
        };
        let (own, vertex) = (find(faces, semantic), find(faces, "VERTEX"));
        let shared = || find(self.linked(vertex.as_ref()?, "source")?, semantic);
        let Some(source) = own.clone().or_else(shared).and_then(|input| self.linked(&input, "source")) else {
            return Ok(None);
        };
        let offset = own.or(vertex).map_or(Ok(None), |input| input.number("offset"))?.unwrap_or(0.0);
        let stride = source.number("technique_common/accessor/stride")?.unwrap_or(3.0);
        let numbers = source.child("float_array").map_or(Ok(Vec::new()), list)?;
        Ok(Some(Input(offset as usize, numbers, stride as usize)))
    }

    fn faces(&mut self, faces: &Element, transform: Mat4, look: Look) -> Result<(), Diagnostic> {
        let Some(positions) = self.input(faces, "POSITION")? else { return Ok(()) };
        let (normals, uvs) = (self.input(faces, "NORMAL")?, self.input(faces, "TEXCOORD")?);
        let offsets = faces.all("input").filter_map(|input| input.attribute("offset")?.parse::<u8>().ok());
        let stride = usize::from(offsets.max().unwrap_or(0)) + 1;
        let (for_normals, is_mirrored) = (transform.inverse().transpose(), transform.determinant() < 0.0);
        let corner = |indices: &[usize]| {
            Some(Corner {
                position: transform.transform_point3(positions.at(indices)?.into()),
                normal: normals
                    .as_ref()
                    .and_then(|it| it.at(indices))
                    .map(|it| for_normals.transform_vector3(it.into())),
                uv: uvs.as_ref().and_then(|it| it.at(indices)),
            })
        };
        let (mut counts, mut made) =
            (faces.child("vcount").map_or(Ok(Vec::new()), list::<usize>)?.into_iter(), Vec::new());
        for run in faces.all("p") {
            let corners: Option<Vec<_>> = list::<usize>(run)?.chunks_exact(stride).map(corner).collect();
            let corners = corners.ok_or_else(|| malformed("a face names no vertex"))?;
            let mut rest = &corners[..];
            while let Some((polygon, after)) = match &*faces.name {
                _ if rest.is_empty() => None,
                "triangles" => rest.split_at_checked(3),
                "polylist" => counts.next().and_then(|count| rest.split_at_checked(count)),
                _ => Some((rest, &[][..])),
            } {
                for edge in polygon.windows(2).skip(1) {
                    made.extend([
                        polygon[0],
                        edge[usize::from(is_mirrored)],
                        edge[usize::from(!is_mirrored)],
                    ]);
                }
                rest = after;
            }
        }
        self.work += made.len() / 3;
        match self.groups.iter_mut().find(|(known, _)| *known == look) {
            _ if self.work > MAX_TRIANGLES => return Err(too_many()),
            Some((_, corners)) => corners.append(&mut made),
            None => self.groups.push((look, made)),
        }
        Ok(())
    }

    /// The diffuse colour or image of the material that an instance binds to these faces.
    fn look(&self, instance: &Element, faces: &Element) -> Option<Look> {
        let mut bindings = instance.child("bind_material/technique_common")?.all("instance_material");
        let material = self
            .linked(bindings.find(|it| it.attribute("symbol") == faces.attribute("material"))?, "target")?;
        let profile = self.linked(material.child("instance_effect")?, "url")?.child("profile_COMMON")?;
        let diffuse =
            profile.child("technique")?.children.iter().find_map(|shading| shading.child("diffuse"))?;
        let Some(mut name) = diffuse.value("texture/texture") else {
            let [red, green, blue, _] = diffuse.numbers("color").ok()??;
            return Some(Look { colour: Some([red, green, blue, 1.0]), texture: None });
        };
        // A texture names a sampler, which names a surface, which names an image.
        for path in ["sampler2D/source", "surface/init_from"] {
            let parameter = profile.all("newparam").find(|it| it.attribute("sid") == Some(name));
            name = parameter.and_then(|it| it.value(path)).unwrap_or(name);
        }
        let image =
            self.by_id.get(name)?.value("init_from")?.trim_start_matches("file://").replace("%20", " ");
        Some(Look { colour: None, texture: Some(self.file.with_file_name(image)) })
    }
}
