// Stars and lines, drawn over the developed picture.

struct Star {
    @builtin(position) sample: vec4f,
    @location(0) pixels: vec2f,
    @location(1) @interpolate(flat) brightness: f32,
}

const STAR_RADIUS_PIXELS = 2.5;

fn quad_corner(corner: u32) -> vec2f {
    return vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0;
}

// xyz: its direction in ICRS; w: its visual magnitude.
@vertex
fn star(@builtin(vertex_index) corner: u32, @location(0) entry: vec4f) -> Star {
    let clip = project(frame.star_axes * entry.xyz);
    let pixels = quad_corner(corner) * STAR_RADIUS_PIXELS;
    let nudge = pixels * 2.0 * frame.size.z / frame.size.xy * clip.w;
    return Star(vec4f(clip.xy + nudge, 0.5 * clip.w, clip.w), pixels, frame.gains.z * pow(10.0, -0.36 * entry.w));
}

@fragment
fn starlight(star: Star) -> @location(0) vec4f {
    return vec4f(vec3f(0.94, 0.96, 1.0) * star.brightness * exp(-1.4 * dot(star.pixels, star.pixels)), 0.0);
}

struct Stroke {
    @builtin(position) sample: vec4f,
    @location(0) @interpolate(linear) pixels: f32,
    @location(1) @interpolate(flat) colour: vec4f,
}

const LINE_RADIUS_PIXELS = 1.4;

// The ends are already clipped to the view.
@vertex
fn segment(@builtin(vertex_index) corner: u32, @location(0) start: vec4f, @location(1) end: vec4f, @location(2) colour: vec4f) -> Stroke {
    let first = project(start.xyz);
    let last = project(end.xyz);
    let side = quad_corner(corner);
    let run = (last.xy / last.w - first.xy / first.w) * frame.size.xy;
    let across = vec2f(-run.y, run.x) / max(length(run), 1e-9) * side.y * LINE_RADIUS_PIXELS;
    let tip = select(first, last, side.x > 0.0);
    let place = tip.xyz / tip.w + vec3f(across * 2.0 * frame.size.z / frame.size.xy, 0.0);
    return Stroke(vec4f(place, 1.0), side.y * LINE_RADIUS_PIXELS, colour);
}

@fragment
fn stroke(line: Stroke) -> @location(0) vec4f {
    var shown = line.sample.z >= textureLoad(depths, vec2i(line.sample.xy), 0) * 0.999;
    let sight = line_of_sight(line.sample.xy);
    let distance = length(unproject(line.sample.xy, line.sample.z));
    for (var index = 0u; index < frame.counts.z; index++) {
        let globe = frame.globes[index];
        let reach = length(cross(globe.centre.xyz, sight)) * globe.centre.w / globe.x.w;
        let entry = dot(globe.centre.xyz, sight) * globe.centre.w - globe.x.w * sqrt(max(1.0 - reach * reach, 0.0));
        shown = shown && !(reach < 1.0 && entry > 0.0 && entry < distance * 0.9999);
    }
    return vec4f(line.colour.rgb, line.colour.a * f32(shown) * saturate(LINE_RADIUS_PIXELS - abs(line.pixels)));
}
