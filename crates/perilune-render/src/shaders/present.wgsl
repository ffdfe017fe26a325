// The last pass: samples become pixels, or a layer's numbers.

const GROUND = 1u;

struct Pixel {
    @builtin(position) place: vec4f,
    @location(0) share: vec2f,
}

@vertex
fn whole_target(@builtin(vertex_index) corner: u32) -> Pixel {
    let share = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0;
    return Pixel(vec4f((share * 2.0 - 1.0) * vec2f(1.0, -1.0), 0.0, 1.0), share);
}

fn sample_at(texel: vec2i) -> vec3f {
    return min(textureLoad(previous, clamp(texel, vec2i(0), vec2i(frame.size.xy) - 1), 0).rgb, vec3f(1.0));
}

fn between_samples(sample: vec2f) -> vec3f {
    let corner = vec2i(floor(sample - 0.5));
    let share = fract(sample - 0.5);
    let top = mix(sample_at(corner), sample_at(corner + vec2i(1, 0)), share.x);
    return mix(top, mix(sample_at(corner + vec2i(0, 1)), sample_at(corner + 1), share.x), share.y);
}

// With one sample a pixel, strong edges are blurred along their own direction.
fn smoothed(sample: vec2f) -> vec3f {
    let texel = vec2i(sample);
    let corners = sqrt(vec4f(
        sample_at(texel - 1).g, sample_at(texel + vec2i(1, -1)).g, sample_at(texel + vec2i(-1, 1)).g, sample_at(texel + 1).g,
    ));
    let rise = vec2f(dot(corners, vec4f(-1.0, 1.0, -1.0, 1.0)), dot(corners, vec4f(-1.0, -1.0, 1.0, 1.0)));
    let along = vec2f(-rise.y, rise.x) / max(length(rise), 1e-4) * smoothstep(0.1, 0.5, length(rise));
    return 0.5 * (between_samples(sample + 0.6 * along) + between_samples(sample - 0.6 * along));
}

fn averaged(pixel: vec2i) -> vec3f {
    let count = i32(frame.size.z);
    var sum = vec3f(0.0);
    for (var index = 0; index < count * count; index++) {
        sum += sample_at(pixel * count + vec2i(index % count, index / count));
    }
    return sum / f32(count * count);
}

fn to_srgb(colour: vec3f) -> vec3f {
    return select(1.055 * pow(colour, vec3f(1.0 / 2.4)) - 0.055, 12.92 * colour, colour < vec3f(0.0031308));
}

fn from_srgb(colour: vec3f) -> vec3f {
    return select(pow((colour + 0.055) / 1.055, vec3f(2.4)), colour / 12.92, colour < vec3f(0.04045));
}

fn for_target(srgb: vec3f) -> vec4f {
    return vec4f(select(from_srgb(srgb), srgb, frame.choices.w == 1u), 1.0);
}

@fragment
fn picture(pixel: Pixel) -> @location(0) vec4f {
    var colour: vec3f;
    if frame.size.z > 1.0 {
        colour = averaged(vec2i(pixel.share * frame.size.xy / frame.size.z));
    } else {
        colour = smoothed(pixel.share * frame.size.xy);
    }
    // Dithering by less than half a step hides bands and leaves black black.
    return for_target(max(to_srgb(colour) + (dither(pixel.place.xy) - 0.5) / 260.0, vec3f(0.0)));
}

// The layer's number: the bits of an f32, or an id.
fn measure(texel: vec2i) -> u32 {
    let depth = textureLoad(depths, texel, 0);
    if frame.choices.x == SUN {
        let seen = textureLoad(previous, texel, 0);
        return bitcast<u32>(seen.r * seen.g * seen.b);
    }
    if depth == 0.0 {
        return 0u;
    }
    if frame.choices.x == DEPTH {
        return bitcast<u32>(-unproject(vec2f(texel), depth).z);
    }
    let id = textureLoad(ids, texel, 0).x & ~HIGHLIGHTED;
    if frame.choices.x == UNSHADED {
        let seen = textureLoad(previous, texel, 0);
        return bitcast<u32>(seen.g * seen.b) | select(0u, 0x80000000u, id >= FIRST_PRIM);
    }
    return max(id, GROUND);
}

// A unit vector on the octahedron, unfolded into a square (Meyer et al., 2010).
fn fold(normal: vec3f) -> u32 {
    let flat = normal.xy / dot(abs(normal), vec3f(1.0));
    return pack2x16snorm(select(flat, (1.0 - abs(flat.yx)) * select(vec2f(-1.0), vec2f(1.0), flat >= vec2f(0.0)), normal.z < 0.0));
}

@fragment
fn numbers(pixel: Pixel) -> @location(0) vec2u {
    hide_uniforms(pixel.place.xy);
    let texel = vec2i(pixel.place.xy);
    let depth = textureLoad(depths, texel, 0);
    if frame.choices.x != NORMAL + opaque_zero || depth == 0.0 {
        return with_depth(measure(texel), texel);
    }
    var normal = textureLoad(normals, texel, 0).xyz;
    if textureLoad(ids, texel, 0).x == SKY_OR_GROUND {
        let position = unproject(pixel.place.xy, depth);
        normal = vertical(position) - relief(position).slope;
    }
    return with_depth(fold(frame.into_camera * normal), texel);
}

// The same numbers, coloured for a screen.
@fragment
fn false_colour(pixel: Pixel) -> @location(0) vec4f {
    let bits = measure(vec2i(pixel.share * frame.size.xy));
    let number = bitcast<f32>(bits);
    if frame.choices.x == SUN {
        return for_target(vec3f(number));
    }
    if frame.choices.x == DEPTH {
        return for_target(f32(bits != 0u) * (0.55 + 0.4 * cos(log2(max(number, 1e-3)) * 0.9 + vec3f(0.0, 2.1, 4.2))));
    }
    return for_target(unpack4x8unorm(bits * 0x9e3779u).zyx);
}
