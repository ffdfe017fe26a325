// Wheel tracks, read from their nested maps: how far they lower the ground, and how they catch the light.

// As in `ruts.rs`.
const RUT_MAPS = 5.0;

const RUT_TAPS = 10;

@group(0) @binding(4) var rut_maps: texture_2d_array<f32>;
@group(0) @binding(5) var rut_filter: sampler;

fn on_rut_maps(position: vec3f) -> vec2f {
    return vec2f(dot(vec4f(position, 1.0), frame.ruts.along_x), dot(vec4f(position, 1.0), frame.ruts.along_z));
}

fn along_rut_maps(direction: vec3f) -> vec2f {
    return vec2f(dot(direction, frame.ruts.along_x.xyz), dot(direction, frame.ruts.along_z.xyz));
}

// The finest map that holds a place, and whose texels are not much smaller than `span`.
fn rut_map(place: vec2f, span: f32) -> f32 {
    let wanted = max(max(abs(place.x), abs(place.y)) * 2.1 / frame.ruts.size.y, 0.4 * span);
    return max(ceil(log(wanted / frame.ruts.size.x) / log(RUT_RATIO)), 0.0);
}

fn rut_texel(map: f32) -> f32 {
    return frame.ruts.size.x * pow(RUT_RATIO, map);
}

// How far the tracks raise the ground, which is negative in a rut. A later wheel flattens an earlier berm.
fn rut_height(place: vec2f, map: f32) -> f32 {
    let marks = textureSampleLevel(rut_maps, rut_filter, place / (rut_texel(map) * frame.ruts.size.y) + 0.5, i32(map), 0.0).xy;
    return max(marks.y - 3.0 * marks.x, 0.0) - marks.x;
}

// How much further than `position` a line of sight runs before it meets the floor or the wall of a rut.
fn into_rut(position: vec3f, sight: vec3f, normal: vec3f) -> f32 {
    let place = on_rut_maps(position);
    let map = rut_map(place, footprint(position));
    if map >= RUT_MAPS {
        return 0.0;
    }
    let sinking = max(-dot(sight, normal), 0.05);
    let heading = along_rut_maps(sight);
    var further = 0.0;
    for (var tap = 0; tap < RUT_TAPS; tap++) {
        let above = -rut_height(place + heading * further, map) - sinking * further;
        if abs(above) < 1e-4 || (tap == 0 && above < 0.0) {
            break;
        }
        // Short steps at a grazing view, so that the far wall is not stepped over.
        further = max(further + above / mix(sinking, 1.0, 0.3), 0.0);
    }
    return further;
}

// What tracks add to the ground's own slope, tone and shadow. `sun_slope` is the Sun's height over that ground.
struct Tracked {
    slope: vec3f,
    pressed: f32, // from 0 on open ground to 1 on a rut's floor
    sunlit: f32,
}

fn tracked(position: vec3f, span: f32, to_sun: vec3f, sun_slope: f32, jitter: f32) -> Tracked {
    var result = Tracked(vec3f(0.0), 0.0, 1.0);
    let place = on_rut_maps(position);
    let map = rut_map(place, span * (0.75 + 0.5 * jitter));
    if frame.ruts.size.x <= f32(opaque_zero) || map >= RUT_MAPS {
        return result;
    }
    let step = vec2f(rut_texel(map), 0.0);
    let here = rut_height(place, map);
    let rise = vec2f(
        rut_height(place + step, map) - rut_height(place - step, map),
        rut_height(place + step.yx, map) - rut_height(place - step.yx, map),
    ) / (2.0 * step.x);
    result.slope = frame.ruts.along_x.xyz * rise.x + frame.ruts.along_z.xyz * rise.y;
    result.pressed = smoothstep(0.0, 0.003, -here);
    if sun_slope > 0.0 && here < 0.0 {
        let heading = along_rut_maps(to_sun);
        var skyline = -1.0;
        var away = step.x * (1.0 + 0.5 * jitter);
        for (var tap = 0; tap < RUT_TAPS; tap++) {
            skyline = max(skyline, (rut_height(place + heading * away, map) - here) / away);
            away *= 1.55;
        }
        result.sunlit = smoothstep(-0.03, 0.02, sun_slope - skyline);
    }
    return result;
}
