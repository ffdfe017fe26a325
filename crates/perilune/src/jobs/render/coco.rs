//! Boxes and masks in the format of the COCO data set.

use std::path::{self, Path};

use bevy::prelude::World;
use perilune_frames::Diagnostic;
use perilune_view::Still;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::jobs::{
    context::Context,
    outputs::{Reserved, unwritable},
};

/// A COCO file's contents. Ids count from 1, as its tools take 0 to mean none.
#[derive(Serialize, Deserialize)]
pub(super) struct Annotations {
    pub info: Value,
    categories: Vec<Category>,
    pub images: Vec<Image>,
    annotations: Vec<Annotation>,
}

#[derive(Serialize, Deserialize)]
struct Category {
    id: usize,
    name: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Image {
    id: u64,
    file_name: String,
    width: u32,
    height: u32,
}

#[derive(Serialize, Deserialize)]
struct Annotation {
    id: usize,
    image_id: u64,
    category_id: usize,
    name: String,
    bbox: [u32; 4],
    area: u32,
    iscrowd: u8,
    segmentation: Mask,
}

/// Uncompressed run lengths.
#[derive(Serialize, Deserialize)]
struct Mask {
    size: [u32; 2],
    counts: Vec<u32>,
}

pub(super) struct Coco<'a> {
    name: Reserved<'a>,
    pub contents: Annotations,
}

impl Annotations {
    /// The id of a class, which is added if it is new, as a spawned prim's may be.
    fn category(&mut self, name: &str) -> usize {
        if self.categories.iter().all(|category| category.name != name) {
            self.categories.push(Category { id: self.categories.len() + 1, name: name.to_owned() });
        }
        self.categories.iter().find(|category| category.name == name).map_or(0, |category| category.id)
    }

    /// Adds another part of the same data set, whose categories are the same.
    pub fn join(&mut self, other: Self) {
        self.images.extend(other.images);
        self.annotations.extend(other.annotations);
    }
}

impl<'a> Coco<'a> {
    /// A file with no pictures yet, and a category for each class in the loaded scene.
    pub fn reserve(context: &Context, path: &'a Path, world: &World) -> Result<Self, Diagnostic> {
        path.parent().map(std::fs::create_dir_all).transpose().map_err(unwritable(path))?;
        let info = json!({ "description": "Rendered and labelled by Perilune" });
        let mut contents =
            Annotations { info, categories: Vec::new(), images: Vec::new(), annotations: Vec::new() };
        perilune_view::classes(world)?.iter().for_each(|class| _ = contents.category(class));
        Ok(Self { name: Reserved::new(&context.inputs, path)?, contents })
    }

    /// Adds the picture of this number, with all that has a class in its instance layer.
    pub fn add(&mut self, number: u64, picture: &Path, layer: &Still) {
        let [picture, own] = [picture, self.name.path].map(|path| path::absolute(path).unwrap_or_default());
        let file_name = own.parent().and_then(|folder| picture.strip_prefix(folder).ok()).unwrap_or(&picture);
        let ([width, height], image_id) = (layer.size().to_array(), number + 1);
        self.contents.images.push(Image {
            id: image_id,
            file_name: file_name.display().to_string(),
            width,
            height,
        });
        for instance in layer.instances().iter().filter(|instance| instance.class != "unlabelled") {
            let (category_id, name) = (self.contents.category(&instance.class), instance.name.clone());
            let (bbox, area, segmentation) = (
                instance.box_px,
                instance.area_px,
                Mask { size: [height, width], counts: instance.runs.clone() },
            );
            self.contents.annotations.push(Annotation {
                id: 0,
                image_id,
                category_id,
                name,
                bbox,
                area,
                iscrowd: 0,
                segmentation,
            });
        }
    }

    /// Writes the file, and gives the number of its annotations.
    pub fn commit(mut self) -> Result<usize, Diagnostic> {
        let Annotations { images, annotations, .. } = &mut self.contents;
        images.sort_by_key(|image| image.id);
        annotations.sort_by_key(|annotation| annotation.image_id);
        annotations.iter_mut().zip(1..).for_each(|(annotation, id)| annotation.id = id);
        let json = serde_json::to_vec(&self.contents).map_err(unwritable(self.name.path))?;
        self.name.stage(json)?.commit().map(|()| self.contents.annotations.len())
    }
}
