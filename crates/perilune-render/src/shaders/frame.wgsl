// What every pass knows about the frame. `uniforms.rs` holds the same layout.
// Positions and directions are in the camera's space: metres, +X right, +Y up, -Z ahead.

const PI = 3.14159265;
const SKY_OR_GROUND = 0u;
const ROCK = 2u;
const FIRST_PRIM = 3u;
const HIGHLIGHTED = 0x80000000u;
// What is measured, as `Quantity::code` numbers it.
const COLOUR = 0u;
const SUN = 1u;
const DEPTH = 2u;
const UNSHADED = 4u;
const NORMAL = 5u;
// How many times wider each map of wheel tracks is than the one before.
const RUT_RATIO = 3.0;

// One square of heights on a stereographic chart.
struct Level {
    along_u: vec4f, // xyz: texels per metre, times the chart's divisor; w: the centre's u in texels
    along_v: vec4f,
    axis: vec4f,    // xyz: the chart's axis; w: its divisor at the centre
    up: vec4f,      // xyz: the vertical at the centre; w: the radius that heights count from
    centre: vec4f,  // xyz: the centre; w: metres per texel
    extra: vec4f,   // x: the texture's layer; y: the height of the body's highest ground
}

// The objects' shadow map for one range of distances.
struct Cascade {
    rectangle: vec4f, // xy: its corner across the sunlight; zw: its size
    range: vec4f,     // x: the caster farthest from the Sun; y: from there to the nearest
}

// A body other than the one whose ground is drawn.
struct Globe {
    centre: vec4f, // xyz: direction; w: distance
    x: vec4f,      // xyz: its fixed axes; w: its radius
    y: vec4f,      // w: which map it wears
    z: vec4f,
    to_sun: vec4f,
}

struct Lamp {
    position: vec4f,  // w: 1, or 0 for a distant light
    direction: vec4f, // xyz: the way light travels; w: the radius
    colour: vec4f,    // w: 1 if it casts shadows
    cone: vec4f,      // x: the cosine where it is gone; y: where it starts to fade
}

// One scale of the soil's texture.
struct Octave {
    along_u: vec4f, // xyz: repeats per metre; w: the camera's u
    along_v: vec4f,
}

// The maps of wheel tracks.
struct Ruts {
    along_x: vec4f, // xyz: an axis of the maps; w: the camera's place along it, from their centre
    along_z: vec4f,
    size: vec4f,    // x: metres per texel of the finest, or 0 with no tracks; y: texels across each
}

struct Frame {
    lens: vec4f,        // xy: half the view at unit depth; z: near; w: far if orthographic, else 0
    size: vec4f,        // xy: samples; z: samples per pixel along an edge; w: texels across a level
    sun: vec4f,         // xyz: direction; w: distance
    sunlight: vec4f,    // rgb: exposed irradiance; w: the Sun's radius
    shine: vec4f,       // xyz: toward the body that lights the night; w: its angular radius
    shine_light: vec4f, // rgb: its exposed irradiance; w: the gain on light scattered into shadows
    eclipser: vec4f,    // xyz: centre; w: radius
    gains: vec4f,       // x: sunlight on objects; y: other bodies; z: stars; w: the Sun's glare
    body: vec4f,        // xyz: the ground's centre; w: its radius, or 0 without ground
    body_axes: mat3x3f,
    body_offset: vec4f, // xyz: the camera within a repeating cell of the body; w: which map it wears
    star_axes: mat3x3f,
    light_axes: mat3x3f,
    counts: vec4u,      // levels, cascades, globes, lamps
    into_camera: mat3x3f, // from this view's axes, where it is one of several that a wide lens needs
    hapke: vec4f,       // w, b, c and the opposition surge's height
    hapke_widths: vec4f, // x: the surge's width; y: the tangent of the mean slope
    choices: vec4u,     // what is measured, unused, whether the soil has texture, whether to encode sRGB
    levels: array<Level, 22>,
    cascades: array<Cascade, 6>,
    globes: array<Globe, 3>,
    lamps: array<Lamp, 16>,
    octaves: array<Octave, 8>,
    ruts: Ruts,
    drape_axes: array<vec4f, 3>, // to cells along X and Z; then its up, and in w its cells to a side
    drape: array<vec4u, 256>,    // a byte for each cell
}

@group(0) @binding(0) var<uniform> frame: Frame;

// Always 0, but a large shader sets it from its sample, so that no branch depends on uniforms alone.
// Mesa 22's software Vulkan compiles such a shader again for each draw, and frees none of the copies.
var<private> opaque_zero: u32;

fn hide_uniforms(sample: vec2f) {
    opaque_zero = u32(sample.x < 0.0);
}

fn counts() -> vec4u {
    return frame.counts + opaque_zero;
}

fn is_orthographic() -> bool {
    return frame.lens.w > f32(opaque_zero);
}

// Reversed depth: 1 at the near plane and 0 at infinity.
fn project(position: vec3f) -> vec4f {
    let across = position.xy / frame.lens.xy;
    if is_orthographic() {
        return vec4f(across, (frame.lens.w + position.z) / (frame.lens.w - frame.lens.z), 1.0);
    }
    return vec4f(across, frame.lens.z, -position.z);
}

fn across_view(sample: vec2f) -> vec2f {
    return (sample / frame.size.xy * 2.0 - 1.0) * vec2f(1.0, -1.0) * frame.lens.xy;
}

fn unproject(sample: vec2f, depth: f32) -> vec3f {
    if is_orthographic() {
        return vec3f(across_view(sample), depth * (frame.lens.w - frame.lens.z) - frame.lens.w);
    }
    return vec3f(across_view(sample), -1.0) * (frame.lens.z / depth);
}

fn line_of_sight(sample: vec2f) -> vec3f {
    return select(normalize(vec3f(across_view(sample), -1.0)), vec3f(0.0, 0.0, -1.0), is_orthographic());
}

// The metres that one sample spans at `position`.
fn footprint(position: vec3f) -> f32 {
    return 2.0 * frame.lens.x / frame.size.x * select(-position.z, 1.0, is_orthographic());
}

fn vertical(position: vec3f) -> vec3f {
    return normalize(position - frame.body.xyz);
}

// Interleaved gradient noise: neighbouring samples spread evenly over 0..1.
fn dither(sample: vec2f) -> f32 {
    return fract(52.9829189 * fract(dot(sample, vec2f(0.06711056, 0.00583715))));
}

// The `index`th of `count` points that cover the unit disc evenly.
fn spiral(index: i32, count: i32, turn: f32) -> vec2f {
    let angle = f32(index) * 2.39996323 + turn * 2.0 * PI;
    return sqrt((f32(index) + 0.5) / f32(count)) * vec2f(cos(angle), sin(angle));
}

@vertex
fn whole_screen(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(f32(corner & 1u), f32(corner >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}
