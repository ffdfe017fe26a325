// What the geometry passes left at each sample, and the result of the pass before this one.

@group(1) @binding(0) var depths: texture_depth_2d;
@group(1) @binding(1) var albedos: texture_2d<f32>;   // a: metallic
@group(1) @binding(2) var normals: texture_2d<f32>;   // a: roughness
@group(1) @binding(3) var emissions: texture_2d<f32>; // a: ambient occlusion
@group(1) @binding(4) var ids: texture_2d<u32>;
@group(1) @binding(5) var shadow_maps: texture_depth_2d_array;
@group(2) @binding(0) var previous: texture_2d<f32>;

// A measurement, beside the bits of the sample's depth in metres, which is 0 for the sky.
fn with_depth(bits: u32, texel: vec2i) -> vec2u {
    let depth = textureLoad(depths, texel, 0);
    return vec2u(bits, bitcast<u32>(select(-unproject(vec2f(texel), max(depth, 1e-30)).z, 0.0, depth == 0.0)));
}
