// What the geometry passes left at each sample, and the result of the pass before this one.

@group(1) @binding(0) var depths: texture_depth_2d;
@group(1) @binding(1) var albedos: texture_2d<f32>;   // a: metallic
@group(1) @binding(2) var normals: texture_2d<f32>;   // a: roughness
@group(1) @binding(3) var emissions: texture_2d<f32>; // a: ambient occlusion
@group(1) @binding(4) var ids: texture_2d<u32>;
@group(1) @binding(5) var shadow_maps: texture_depth_2d_array;
@group(2) @binding(0) var previous: texture_2d<f32>;
