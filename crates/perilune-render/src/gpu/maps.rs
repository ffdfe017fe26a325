//! The built-in colour maps and stars.

use std::sync::LazyLock;

use glam::{Vec3, Vec4};
use wgpu::{AddressMode, BindingResource};

use super::{Gpu, pipelines::Layouts, soil, whole};
use crate::model::Mipmaps;

const MOON: &[u8] = include_bytes!("../../../../scenes/bodies/moon_colour.jpg");
const EARTH: &[u8] = include_bytes!("../../../../scenes/bodies/earth_colour.jpg");
const STARS: &str = include_str!("../../../../scenes/bodies/stars.csv");

/// What only colour pictures need.
pub(super) struct Maps {
    pub group: wgpu::BindGroup,
    pub stars: wgpu::Buffer,
    pub star_count: u32,
}

impl Maps {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        static IMAGES: LazyLock<([Mipmaps; 2], [Mipmaps; 2])> = LazyLock::new(|| {
            let decode = |bytes| Mipmaps::decode(bytes, true).expect("the built-in maps are whole JPEGs");
            rayon::join(|| [MOON, EARTH].map(decode), || [soil::clods(), soil::pits()])
        });
        let ([moon, earth], [clods, pits]) = &*IMAGES;
        let views = [&[moon][..], &[earth], &[clods, pits]].map(|layers| whole(&gpu.upload(layers)));
        let samplers = [AddressMode::ClampToEdge, AddressMode::Repeat]
            .map(|along_v| gpu.smooth_sampler([AddressMode::Repeat, along_v]));
        let resources = views
            .iter()
            .map(BindingResource::TextureView)
            .chain(samplers.iter().map(BindingResource::Sampler));
        let stars: Vec<Vec4> = STARS.lines().filter_map(star).collect();
        Self {
            group: gpu.bind(&layouts.maps, resources),
            stars: gpu.buffer(wgpu::BufferUsages::VERTEX, &stars),
            star_count: stars.len() as u32,
        }
    }
}

/// A catalogue row as a direction and a magnitude.
fn star(row: &str) -> Option<Vec4> {
    let mut numbers = row.split(',').map(|field| field.parse::<f32>().ok());
    let (ascension, declination, magnitude) =
        (numbers.next()??.to_radians(), numbers.next()??.to_radians(), numbers.next()??);
    Some(
        Vec3::new(
            declination.cos() * ascension.cos(),
            declination.cos() * ascension.sin(),
            declination.sin(),
        )
        .extend(magnitude),
    )
}
