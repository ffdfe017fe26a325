// How much of the Sun each sample sees: past the skyline, another body and objects.

const SEARCH_TAPS = 14;
const FILTER_TAPS = 20;

// The share of a disc above a straight edge `height` radii below its centre.
// The ends are exact: a GPU may round toward zero as it stores an f16, and 1 would become 0.9995.
fn disc_above(height: f32) -> f32 {
    let x = clamp(height, -1.0, 1.0);
    return select(0.5 + (x * sqrt(1.0 - x * x) + asin(x)) / PI, f32(x > 0.0), abs(x) > 0.9999);
}

// A GPU's `asin` may be 7e-5 off, which is 1.5% of the Sun's radius, so small angles take the series.
fn angle_of(sine: f32) -> f32 {
    let square = sine * sine;
    return select(asin(min(sine, 1.0)), sine * (1.0 + square * (1.0 / 6.0 + 0.075 * square)), sine < 0.2);
}

// The share of the Sun's disc that the eclipsing body leaves clear.
fn unocculted(position: vec3f, to_sun: vec3f, sun_radius: f32) -> f32 {
    let offset = frame.eclipser.xyz - position;
    let distance = length(offset);
    // In radii of the Sun. The chord keeps small angles that a cosine would lose.
    let radius = angle_of(frame.eclipser.w / distance) / sun_radius;
    let apart = 2.0 * angle_of(0.5 * length(offset / distance - to_sun)) / sun_radius;
    if radius == 0.0 || apart >= 1.0 + radius {
        return 1.0;
    }
    if apart <= abs(radius - 1.0) {
        return max(1.0 - radius * radius, 0.0);
    }
    let chord = ((apart - radius) * (apart + radius) + 1.0) / (2.0 * apart);
    let bulge = select(radius * radius * disc_above((chord - apart) / radius), 0.0, radius > 30.0);
    return saturate(disc_above(chord) - bulge);
}

// How far toward the Sun the nearest caster lies from `lit`, in metres.
fn caster_ahead(cascade: Cascade, layer: u32, lit: vec3f) -> f32 {
    let texels = vec2f(textureDimensions(shadow_maps));
    let share = (lit.xy - cascade.rectangle.xy) / cascade.rectangle.zw;
    let texel = clamp(vec2f(share.x, 1.0 - share.y) * texels, vec2f(0.0), texels - 1.0);
    let depth = textureLoad(shadow_maps, vec2i(texel), layer, 0);
    return select(cascade.range.x + depth * cascade.range.y - lit.z, -1.0, depth == 0.0);
}

// Finds the casters within the Sun's cone, then filters over the penumbra they would throw.
// The ground is in no shadow map, so it passes a zero `normal` and gets no bias: shadows stay attached.
fn past_objects(position: vec3f, normal: vec3f, sun_radius: f32, turn: f32) -> f32 {
    var lit = position * frame.light_axes;
    var layer = 0u;
    for (; layer < counts().y; layer++) {
        let rectangle = frame.cascades[layer].rectangle;
        if all(abs((lit.xy - rectangle.xy) / rectangle.zw - 0.5) < vec2f(0.49)) {
            break;
        }
    }
    if layer == counts().y {
        return 1.0;
    }
    let cascade = frame.cascades[layer];
    let texel = cascade.rectangle.zw / vec2f(textureDimensions(shadow_maps));
    let facing = normal * frame.light_axes;
    lit += facing * (1.5 * dot(abs(facing.xy), texel) + 0.5 * max(texel.x, texel.y) + 4e-7 * cascade.range.y);
    // Taps follow the receiver's own plane, or it would shade itself.
    let plane = -facing.xy / max(facing.z, 0.1);
    let widest = clamp((cascade.range.x + cascade.range.y - lit.z) * sun_radius, 0.0, 0.012 * max(cascade.rectangle.z, cascade.rectangle.w));
    var found = vec2f(0.0);
    for (var tap = 0; tap < SEARCH_TAPS; tap++) {
        let point = spiral(tap, SEARCH_TAPS, turn);
        let reach = dot(point, point) * widest;
        let step = normalize(point) * (texel + reach) * f32(min(tap, 1));
        let ahead = caster_ahead(cascade, layer, lit + vec3f(step, max(dot(step, plane), 0.0)));
        if ahead > 0.0 && (tap == 0 || ahead * sun_radius >= 0.7 * reach - texel.x) {
            found += vec2f(ahead, 1.0);
        }
    }
    if found.y == 0.0 {
        return 1.0;
    }
    let penumbra = max(vec2f(min(found.x / found.y * sun_radius, widest)), texel);
    var clear = 0.0;
    for (var tap = 0; tap < FILTER_TAPS; tap++) {
        let step = spiral(tap, FILTER_TAPS, turn) * penumbra;
        clear += f32(caster_ahead(cascade, layer, lit + vec3f(step, max(dot(step, plane), 0.0))) <= 0.0);
    }
    return clear / f32(FILTER_TAPS);
}

// r: the Sun past the skyline; g: past another body; b: past objects; a: the night's light past the skyline.
@fragment
fn sunlight(@builtin(position) sample: vec4f) -> @location(0) vec4f {
    hide_uniforms(sample.xy);
    let texel = vec2i(sample.xy);
    let depth = textureLoad(depths, texel, 0);
    if depth == 0.0 {
        return vec4f(0.0);
    }
    let position = unproject(sample.xy, depth);
    let on_ground = textureLoad(ids, texel, 0).x == SKY_OR_GROUND;
    let offset = frame.sun.xyz - position / frame.sun.w;
    let sun = vec4f(normalize(offset), frame.sunlight.w / (frame.sun.w * length(offset)));
    let turn = dither(sample.xy);
    // Only pictures blend levels by dithering: a measurement takes the finest.
    let threshold = select(0.0, turn * 0.99, frame.choices.x == COLOUR);

    var past_skyline = vec2f(1.0, 0.0);
    let sources = select(1, 2, frame.shine_light.b > f32(opaque_zero)) * i32(frame.choices.x != UNSHADED + opaque_zero);
    for (var index = 0; index < sources; index++) {
        let source = select(sun, frame.shine, index == 1);
        let seen = disc_above(skyline_clearance(position, source.xyz, source.w, on_ground, threshold) / source.w);
        past_skyline = select(past_skyline, vec2f(seen), vec2i(index) == vec2i(0, 1));
    }
    var past_casters = 1.0;
    if past_skyline.x > 0.0 {
        let normal = select(textureLoad(normals, texel, 0).xyz, vec3f(0.0), on_ground);
        past_casters = past_objects(position, normal, sun.w, turn);
    }
    return vec4f(past_skyline.x, unocculted(position, sun.xyz, sun.w), past_casters, past_skyline.y);
}
