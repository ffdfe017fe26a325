// How lunar soil reflects light, and its texture below the spacing of the heights.

// These match `soil.rs`.
const SOIL_TEXELS = 1024.0;
const FINEST_SOIL_TEXEL = 0.002;
const OCTAVE_RATIO = 5.0;
const SOIL_HEIGHT_TEXELS = 16.0;
const SOIL_SLOPE = 2.0;

// Reflectance over normal albedo: Lommel-Seeliger, leaning to Lambert as the phase angle grows
// (McEwen's weight), under a backscattering phase curve with Hapke's shadow-hiding opposition surge.
fn regolith(normal: vec3f, to_light: vec3f, to_eye: vec3f) -> f32 {
    let incidence = max(dot(normal, to_light), 0.0);
    let half_chord = min(0.5 * length(to_light - to_eye), 1.0);
    // Soil is rough, so what a grazing view sees are the facets tilted toward it.
    let emergence = max(dot(normal, to_eye), 0.0) + 0.01 + 0.4 * half_chord;
    let phase = 2.0 * asin(half_chord);
    let angle = degrees(phase);
    let weight = max(1.0 + angle * (-0.019 + angle * (2.42e-4 - angle * 1.46e-6)), 0.2);
    let surge = (1.0 + 0.6 / (1.0 + tan(0.499 * phase) / 0.06)) / 1.6;
    let curve = 0.38 + 0.62 * exp(-phase / 0.95);
    return surge * curve * (2.0 * weight * incidence / (incidence + emergence) + (1.0 - weight) * incidence);
}

struct Soil {
    slope: vec3f,
    tone: f32,
    sunlit: f32,
}

// Clods and pebbles close by, small pits farther off. `spacing` is that of the true heights,
// which take over from it, and `sun_slope` is the Sun's height over them.
fn soil(position: vec3f, span: f32, spacing: f32, to_sun: vec3f, sun_slope: f32, jitter: f32) -> Soil {
    var result = Soil(vec3f(0.0), 1.0, 1.0);
    let first = clamp(i32(floor(log(span / FINEST_SOIL_TEXEL) / log(OCTAVE_RATIO) - 0.3)), 0, 8);
    for (var index = first; index < min(first + 4, 8); index++) {
        let texel = FINEST_SOIL_TEXEL * pow(OCTAVE_RATIO, f32(index));
        let level = max(log2(span / texel), 0.0);
        // Clods shrink into the soil as they grow, since nothing here stands up from it.
        let weight = select(1.0, 0.5, index == 1) * (1.0 - smoothstep(0.5, 1.6, texel / spacing)) * (1.0 - smoothstep(2.0, 3.0, level));
        if weight <= 0.0 {
            continue;
        }
        let octave = frame.octaves[index];
        let layer = i32(index >= 2);
        let repeats = texel * SOIL_TEXELS;
        let uv = vec2f(dot(vec4f(position, 1.0), octave.along_u), dot(vec4f(position, 1.0), octave.along_v));
        let here = textureSampleLevel(soil_maps, repeating, uv, layer, level) - 0.5;
        result.slope += (octave.along_u.xyz * here.x + octave.along_v.xyz * here.y) * (repeats * 2.0 * SOIL_SLOPE * weight);
        // Hollows and steep crumbs shade themselves, which is all that shows of them at noon.
        result.tone *= 1.0 + weight * (0.05 + 1.5 * here.w + 0.9 * here.z - 1.1 * length(here.xy));
        if sun_slope > 0.0 && sun_slope < 0.8 {
            let heading = vec2f(dot(to_sun, octave.along_u.xyz), dot(to_sun, octave.along_v.xyz)) * texel;
            var skyline = -1.0;
            var away = (1.2 + 0.5 * jitter) * exp2(level);
            for (var tap = 0; tap < 8; tap++) {
                let there = textureSampleLevel(soil_maps, repeating, uv + heading * away, layer, level).z - 0.5;
                skyline = max(skyline, (there - here.z) * SOIL_HEIGHT_TEXELS / away);
                away *= 1.55;
            }
            result.sunlit *= smoothstep(-0.05, 0.02, sun_slope - skyline * weight);
        }
    }
    return result;
}

// The pitted face of a rock. xyz: slope; w: tone.
fn rock_face(position: vec3f, span: f32) -> vec4f {
    let fixed = position * frame.body_axes + frame.body_offset.xyz;
    var sum = vec4f(0.0);
    var frequency = exp2(clamp(floor(log2(0.5 / span)), 0.0, 8.0));
    for (var octave = 0; octave < 4; octave++) {
        sum += noise(fixed * frequency) * vec4f(0.16, 0.16, 0.16, 0.14);
        frequency *= 0.5;
    }
    return vec4f(frame.body_axes * sum.xyz, 1.0 + sum.w);
}
