// The bodies' colour maps, and noise.

const MOON_MAP = 1.0;
const EARTH_MAP = 2.0;

@group(3) @binding(0) var moon_map: texture_2d<f32>;
@group(3) @binding(1) var earth_map: texture_2d<f32>;
@group(3) @binding(2) var soil_maps: texture_2d_array<f32>;
@group(3) @binding(3) var round_the_globe: sampler;
@group(3) @binding(4) var repeating: sampler;

// `span` is the angle at the body's centre that one sample covers.
fn map_colour(map: texture_2d<f32>, up: vec3f, span: f32) -> vec3f {
    let uv = vec2f(0.5 + atan2(up.y, up.x) / (2.0 * PI), acos(clamp(up.z, -1.0, 1.0)) / PI);
    let texels = span * f32(textureDimensions(map).y) / PI;
    return textureSampleLevel(map, round_the_globe, uv, max(log2(texels), 0.0)).rgb;
}

// The Moon's normal albedo: the map is stretched for display, so this brings the maria to 6% and the highlands to 16%.
fn moon_albedo(up: vec3f, span: f32) -> vec3f {
    // The map's texels are slivers at the poles.
    let mapped = mix(map_colour(moon_map, up, span), vec3f(0.45, 0.435, 0.397), smoothstep(0.985, 0.998, abs(up.z)));
    // Its JPEG's colours are blotchy close up.
    let calmed = mix(vec3f(1.03, 1.0, 0.94) * mapped.g, mapped, mix(0.3, 0.8, smoothstep(2e-4, 2e-3, span)));
    return 0.28 * pow(calmed, vec3f(0.7)) * vec3f(1.03, 1.0, 1.005);
}

fn lattice(cell: vec3i) -> f32 {
    let wrapped = vec3u(cell & vec3i(1023));
    var hash = (wrapped.x * 0x8da6b343u) ^ (wrapped.y * 0xd8163841u) ^ (wrapped.z * 0xcb1ab31fu);
    hash = (hash ^ (hash >> 15u)) * 0x2c1b3c6du;
    hash = (hash ^ (hash >> 13u)) * 0x297a2d39u;
    return f32(hash >> 8u) / 8388608.0 - 1.0;
}

// Value noise that repeats every 1024. xyz: its gradient; w: its value, within -1..1.
fn noise(point: vec3f) -> vec4f {
    let cell = vec3i(floor(point));
    let within = fract(point);
    let ease = within * within * (3.0 - 2.0 * within);
    let near = vec4f(lattice(cell), lattice(cell + vec3i(1, 0, 0)), lattice(cell + vec3i(0, 1, 0)), lattice(cell + vec3i(1, 1, 0)));
    let far = vec4f(lattice(cell + vec3i(0, 0, 1)), lattice(cell + vec3i(1, 0, 1)), lattice(cell + vec3i(0, 1, 1)), lattice(cell + 1));
    let slab = mix(near, far, ease.z);
    let row = mix(slab.xy, slab.zw, ease.y);
    let rise = mix((far - near).xy, (far - near).zw, ease.y);
    let gradient = vec3f(row.y - row.x, mix(slab.z - slab.x, slab.w - slab.y, ease.x), mix(rise.x, rise.y, ease.x));
    return vec4f(gradient * 6.0 * within * (1.0 - within), mix(row.x, row.y, ease.x));
}
