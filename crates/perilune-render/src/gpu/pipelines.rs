//! The pipelines, each compiled when it is first needed.

use std::collections::HashMap;

use wgpu::{
    BindGroupLayout, BindingType, BlendComponent, BlendFactor, BlendState, ColorTargetState, RenderPipeline,
    SamplerBindingType, TextureFormat, TextureSampleType, TextureViewDimension, VertexAttribute,
    VertexBufferLayout, VertexStepMode, vertex_attr_array,
};

// The formats that the passes draw into.
pub(super) const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub(super) const LIGHT: TextureFormat = TextureFormat::Rgba16Float;
pub(super) const RUTS: TextureFormat = TextureFormat::Rg16Float;
/// A measurement, and the depth beside it.
pub(super) const NUMBERS: TextureFormat = TextureFormat::Rg32Uint;
/// Albedo, normal, emission and id.
pub(super) const SURFACES: [TextureFormat; 4] =
    [TextureFormat::Rgba8UnormSrgb, LIGHT, LIGHT, TextureFormat::R32Uint];

/// A shader's text. To try edits without building, set `PERILUNE_SHADERS` to a copy of the folder.
macro_rules! shaders {
    ($($name:literal),+) => {
        [$(
            std::env::var_os("PERILUNE_SHADERS")
                .and_then(|folder| perilune_frames::text::read(&std::path::Path::new(&folder).join(concat!($name, ".wgsl"))).ok())
                .unwrap_or_else(|| include_str!(concat!("../shaders/", $name, ".wgsl")).to_owned())
        ),+].concat()
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Pass {
    Casters,
    Imprints,
    Tiles,
    RuttedTiles,
    Plain,
    Textured,
    Sunlight,
    Shade,
    Stars,
    Lines,
    Picture(TextureFormat),
    FalseColour(TextureFormat),
    Numbers,
    Radiance,
}

/// The bind groups, in the order of the shaders' bindings.
pub(super) struct Layouts {
    pub frame: BindGroupLayout,
    /// The frame's uniforms alone, for the pass that draws the maps which `frame` reads.
    pub uniforms: BindGroupLayout,
    pub material: BindGroupLayout,
    pub surfaces: BindGroupLayout,
    pub previous: BindGroupLayout,
    pub maps: BindGroupLayout,
}

impl Layouts {
    fn new(device: &wgpu::Device) -> Self {
        use TextureViewDimension::{D2, D2Array};
        let layout = |types: &[BindingType]| {
            let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
                ty,
                count: None,
            };
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &(0..).zip(types).map(entry).collect::<Vec<_>>(),
            })
        };
        let texture = |sample_type, view_dimension| BindingType::Texture {
            sample_type,
            view_dimension,
            multisampled: false,
        };
        let uniform = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let (exact, smooth) =
            (TextureSampleType::Float { filterable: false }, TextureSampleType::Float { filterable: true });
        let (map, sampler) = (texture(smooth, D2), BindingType::Sampler(SamplerBindingType::Filtering));
        let (samples, depth) = (texture(exact, D2), TextureSampleType::Depth);
        Self {
            frame: layout(&[
                uniform,
                BindingType::Sampler(SamplerBindingType::NonFiltering),
                texture(exact, D2Array),
                texture(exact, D2Array),
                texture(smooth, D2Array),
                sampler,
            ]),
            uniforms: layout(&[uniform]),
            material: layout(&[&[uniform][..], &[map, sampler].repeat(6)].concat()),
            surfaces: layout(&[
                texture(depth, D2),
                samples,
                samples,
                samples,
                texture(TextureSampleType::Uint, D2),
                texture(depth, D2Array),
            ]),
            previous: layout(&[samples]),
            maps: layout(&[map, map, texture(smooth, D2Array), sampler, sampler]),
        }
    }
}

pub(super) struct Pipelines {
    device: wgpu::Device,
    pub layouts: Layouts,
    compiled: HashMap<Pass, RenderPipeline>,
}

const VERTEX: [VertexAttribute; 4] =
    vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Float32x4];
const INSTANCE: [VertexAttribute; 7] = vertex_attr_array![4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Float32x4, 8 => Float32x4, 9 => Float32x4, 10 => Uint32x4];
const PIECE: [VertexAttribute; 4] =
    vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4];
const SEGMENT: [VertexAttribute; 3] = vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4];

/// The colour target's alpha says where the sky is open.
const ADD_TO_SKY: BlendState = BlendState {
    color: BlendComponent {
        src_factor: BlendFactor::DstAlpha,
        dst_factor: BlendFactor::One,
        operation: wgpu::BlendOperation::Add,
    },
    alpha: BlendComponent::OVER,
};

/// Where tracks cross, the deeper shows.
const DEEPEST: BlendComponent = BlendComponent {
    src_factor: BlendFactor::One,
    dst_factor: BlendFactor::One,
    operation: wgpu::BlendOperation::Max,
};

fn packed(step_mode: VertexStepMode, attributes: &[VertexAttribute]) -> VertexBufferLayout<'_> {
    VertexBufferLayout {
        array_stride: attributes.iter().map(|attribute| attribute.format.size()).sum(),
        step_mode,
        attributes,
    }
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), layouts: Layouts::new(device), compiled: HashMap::new() }
    }

    pub fn get(&mut self, pass: Pass) -> RenderPipeline {
        self.compiled.entry(pass).or_insert_with(|| pass.compile(&self.device, &self.layouts)).clone()
    }
}

impl Pass {
    fn source(self) -> String {
        match self {
            Self::Casters | Self::Tiles | Self::RuttedTiles | Self::Plain | Self::Textured => {
                shaders!("frame", "ruts", "geometry")
            }
            Self::Imprints => shaders!("frame", "imprint"),
            Self::Sunlight => shaders!("frame", "surfaces", "relief", "sunlight"),
            Self::Shade => {
                shaders!(
                    "frame",
                    "surfaces",
                    "relief",
                    "ruts",
                    "maps",
                    "regolith",
                    "sky",
                    "materials",
                    "shade"
                )
            }
            Self::Radiance => shaders!("frame", "surfaces", "relief", "maps", "sky", "materials", "radiance"),
            Self::Stars | Self::Lines => shaders!("frame", "surfaces", "overlay"),
            Self::Picture(_) | Self::FalseColour(_) | Self::Numbers => {
                shaders!("frame", "surfaces", "relief", "present")
            }
        }
    }

    fn entry_points(self) -> (&'static str, Option<&'static str>) {
        match self {
            Self::Casters => ("caster", None),
            Self::Tiles => ("tile", None),
            Self::RuttedTiles => ("rutted_tile", Some("rutted")),
            Self::Imprints => ("imprint", Some("press")),
            Self::Plain => ("object", Some("plain")),
            Self::Textured => ("object", Some("textured")),
            Self::Sunlight => ("whole_screen", Some("sunlight")),
            Self::Shade => ("whole_screen", Some("shade")),
            Self::Stars => ("star", Some("starlight")),
            Self::Lines => ("segment", Some("stroke")),
            Self::Picture(_) => ("whole_target", Some("picture")),
            Self::FalseColour(_) => ("whole_target", Some("false_colour")),
            Self::Numbers => ("whole_target", Some("numbers")),
            Self::Radiance => ("whole_screen", Some("radiance")),
        }
    }

    fn bind_groups(self, layouts: &Layouts) -> Vec<&BindGroupLayout> {
        match self {
            Self::Casters => vec![],
            Self::Imprints => vec![&layouts.uniforms],
            Self::Tiles | Self::RuttedTiles | Self::Plain => vec![&layouts.frame],
            Self::Textured => vec![&layouts.frame, &layouts.material],
            Self::Sunlight | Self::Stars | Self::Lines => vec![&layouts.frame, &layouts.surfaces],
            Self::Shade | Self::Radiance => {
                vec![&layouts.frame, &layouts.surfaces, &layouts.previous, &layouts.maps]
            }
            Self::Picture(_) | Self::FalseColour(_) | Self::Numbers => {
                vec![&layouts.frame, &layouts.surfaces, &layouts.previous]
            }
        }
    }

    fn buffers(self) -> Vec<VertexBufferLayout<'static>> {
        use VertexStepMode::{Instance, Vertex};
        let (whole, position, placement) =
            (packed(Vertex, &VERTEX), packed(Vertex, &VERTEX[..1]), packed(Instance, &INSTANCE[..3]));
        match self {
            Self::Casters => {
                vec![VertexBufferLayout { array_stride: whole.array_stride, ..position }, placement]
            }
            Self::Tiles | Self::RuttedTiles => vec![position, placement],
            Self::Imprints => vec![packed(Instance, &PIECE)],
            Self::Plain | Self::Textured => vec![whole, packed(Instance, &INSTANCE)],
            Self::Stars => vec![packed(Instance, &SEGMENT[..1])],
            Self::Lines => vec![packed(Instance, &SEGMENT)],
            _ => vec![],
        }
    }

    fn targets(self) -> Vec<ColorTargetState> {
        let blended = |blend| vec![ColorTargetState { blend: Some(blend), ..LIGHT.into() }];
        match self {
            Self::Casters | Self::Tiles | Self::RuttedTiles => vec![],
            Self::Imprints => vec![ColorTargetState {
                blend: Some(BlendState { color: DEEPEST, alpha: DEEPEST }),
                ..RUTS.into()
            }],
            Self::Plain | Self::Textured => SURFACES.map(Into::into).into(),
            Self::Sunlight | Self::Shade => vec![LIGHT.into()],
            Self::Stars => blended(ADD_TO_SKY),
            Self::Lines => blended(BlendState::ALPHA_BLENDING),
            Self::Picture(format) | Self::FalseColour(format) => vec![format.into()],
            Self::Numbers | Self::Radiance => vec![NUMBERS.into()],
        }
    }

    fn compile(self, device: &wgpu::Device, layouts: &Layouts) -> RenderPipeline {
        let label = format!("{self:?}");
        let source = wgpu::ShaderSource::Wgsl(self.source().into());
        let module =
            &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(&label), source });
        let groups: Vec<_> = self.bind_groups(layouts).into_iter().map(Some).collect();
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &groups,
            immediate_size: 0,
        });
        let (vertex, fragment) = self.entry_points();
        let targets: Vec<_> = self.targets().into_iter().map(Some).collect();
        let is_ground = matches!(self, Self::Tiles | Self::RuttedTiles);
        let has_depth = is_ground || matches!(self, Self::Casters | Self::Plain | Self::Textured);
        let is_quads = matches!(self, Self::Stars | Self::Lines | Self::Imprints);
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(&label),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers: &self.buffers(),
            },
            primitive: wgpu::PrimitiveState {
                topology: if is_quads {
                    wgpu::PrimitiveTopology::TriangleStrip
                } else {
                    wgpu::PrimitiveTopology::TriangleList
                },
                cull_mode: is_ground.then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: has_depth.then(|| wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Greater),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: fragment.map(|name| wgpu::FragmentState {
                module,
                entry_point: Some(name),
                compilation_options: Default::default(),
                targets: &targets,
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}
