// The ground's heights, in nested levels around the camera: its slopes and its skyline.

@group(0) @binding(1) var nearest: sampler;
@group(0) @binding(2) var heights: texture_2d_array<f32>;
@group(0) @binding(3) var freshnesses: texture_2d_array<f32>;

// Any height below this has been blended with a gap in the ground.
const GAP = -3e4;
// A level answers only this many texels inside its edge, so a ray runs well clear before it changes level.
const MARGIN = 16.0;
// The slope that a ray's steps allow for, and their least and greatest shares of the way so far.
const STEEPEST = 0.45;
const SHORTEST_STEP = 0.015;
const LONGEST_STEP = 0.3;
// A ray crosses a level in under 300 steps. The bound is for a GPU that compares NaN as it pleases.
const MOST_STEPS = 1024;

// `excess` is the squared radius less the level's own: this form keeps millimetres in f32.
fn height_of(excess: f32, radius: f32) -> f32 {
    return excess / (sqrt(radius * radius + excess) + radius);
}

// xy: texels from the level's centre; z: height.
fn locate(level: Level, position: vec3f) -> vec3f {
    let offset = position - level.centre.xyz;
    let height = height_of(dot(offset, offset + 2.0 * level.up.w * level.up.xyz), level.up.w);
    let along = vec2f(dot(offset, level.along_u.xyz), dot(offset, level.along_v.xyz));
    let texel = (along - vec2f(level.along_u.w, level.along_v.w) * height) / (level.axis.w + dot(offset, level.axis.xyz) + height);
    return vec3f(texel, height);
}

fn texels_from_edge(texel: vec2f) -> f32 {
    return 0.5 * frame.size.w - 2.0 - max(abs(texel.x), abs(texel.y));
}

// Interpolated here, since hardware filters in steps of 1/256 and not every GPU filters f32.
fn bilinear(levels: texture_2d_array<f32>, level: Level, texel: vec2f) -> f32 {
    let corner = floor(texel);
    let four = textureGather(0, levels, nearest, (corner + 1.0) / frame.size.w + 0.5, i32(level.extra.x));
    let rows = mix(four.wx, four.zy, texel.x - corner.x);
    return mix(rows.x, rows.y, texel.y - corner.y);
}

fn ground_height(level: Level, texel: vec2f) -> f32 {
    return bilinear(heights, level, texel);
}

// How much of the ground at `texel` this level answers for; coarser levels share the rest.
fn level_weight(texel: vec2f) -> f32 {
    return smoothstep(MARGIN, MARGIN + frame.size.w / 8.0, texels_from_edge(texel));
}

struct Relief {
    slope: vec3f,   // uphill, in metres per metre
    spacing: f32,   // of the heights it came from
    freshness: f32, // 1 on a young crater
}

fn relief(position: vec3f) -> Relief {
    let up = vertical(position);
    var sum = Relief();
    var remaining = 1.0;
    for (var index = 0u; index < counts().x && remaining > 0.002; index++) {
        let level = frame.levels[index];
        let texel = locate(level, position).xy;
        let weight = level_weight(texel) * remaining;
        if weight > 0.0 {
            let reach = vec2f(0.6, 0.0);
            let around = vec4f(
                ground_height(level, texel + reach), ground_height(level, texel + reach.yx),
                ground_height(level, texel - reach), ground_height(level, texel - reach.yx),
            );
            let rise = (around.xy - around.zw) / (2.0 * reach.x);
            let along_u = level.along_u.xyz - texel.x * level.axis.xyz;
            let along_v = level.along_v.xyz - texel.y * level.axis.xyz;
            let divisor = level.axis.w + dot(position - level.centre.xyz, level.axis.xyz);
            let slope = (along_u * rise.x + along_v * rise.y) / divisor;
            let is_whole = all(around > vec4f(GAP)) && dot(slope, slope) < 100.0;
            sum.slope += weight * select(vec3f(0.0), slope - up * dot(slope, up), is_whole);
            sum.spacing += weight * level.centre.w;
            sum.freshness += weight * bilinear(freshnesses, level, texel);
            remaining -= weight;
        }
    }
    return sum;
}

// The angle by which a source's centre clears the skyline, kept within its angular `radius`.
// `threshold` picks the starting level where two overlap.
fn skyline_clearance(start: vec3f, toward: vec3f, radius: f32, on_ground: bool, threshold: f32) -> f32 {
    var origin = start;
    var clearance = radius;
    var travelled = 0.0;
    var done = false;
    for (var index = 0u; index < counts().x && !done; index++) {
        let level = frame.levels[index];
        let spacing = level.centre.w;
        if travelled == 0.0 {
            let here = locate(level, origin);
            if level_weight(here.xy) <= threshold && index + 1u < counts().x {
                continue;
            }
            // Starting on the heights themselves, not on the mesh, rules out shadow acne.
            let ground = ground_height(level, here.xy);
            let lift = select(max(ground - here.z, 0.0), ground - here.z, on_ground);
            origin += vertical(origin) * select(spacing, lift, abs(ground - here.z) < 8.0 * spacing || !on_ground);
            travelled = spacing;
        }
        let offset = origin - level.centre.xyz;
        let body_radius = level.up.w;
        let excess = dot(offset, offset + 2.0 * body_radius * level.up.xyz);
        let rising = dot(offset + body_radius * level.up.xyz, toward);
        let chart = mat3x3f(level.along_u.xyz, level.along_v.xyz, level.axis.xyz);
        let chart_origin = offset * chart + vec3f(0.0, 0.0, level.axis.w);
        let chart_step = toward * chart;
        let chart_lift = vec3f(-level.along_u.w, -level.along_v.w, 1.0);
        for (var step = 0; step < MOST_STEPS; step++) {
            let height = height_of(excess + travelled * (2.0 * rising + travelled), body_radius);
            let sine = (rising + travelled) / (body_radius + height);
            done = clearance <= -radius || (sine > radius && height - radius * travelled > level.extra.y);
            let on_chart = chart_origin + chart_step * travelled + chart_lift * height;
            let texel = on_chart.xy / on_chart.z;
            if done || !(texels_from_edge(texel) > 0.0) {
                break;
            }
            let above = (height - ground_height(level, texel)) * sqrt(max(1.0 - sine * sine, 0.01));
            clearance = min(clearance, above / travelled);
            let safe = (above - clearance * travelled) / STEEPEST;
            travelled += clamp(safe, max(0.8 * spacing, SHORTEST_STEP * travelled), spacing + LONGEST_STEP * travelled);
        }
    }
    return max(clearance, -radius);
}
