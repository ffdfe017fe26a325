// Lights each sample and develops it for display.

// What the Earth's air bends into its own shadow, far brighter than life so that it shows.
const ECLIPSE_GLOW = vec3f(0.022, 0.006, 0.002);
const HIGHLIGHT = vec3f(1.0, 0.55, 0.1);

// The share of scattered light that nearby surfaces leave, judged from the depths around the sample.
fn openness(sample: vec2f, position: vec3f, normal: vec3f) -> f32 {
    let reach = min(0.5 / footprint(position), 0.04 * frame.size.x);
    var hidden = 0.0;
    for (var tap = 0; tap < 10; tap++) {
        let point = spiral(tap, 10, dither(sample));
        let there = floor(clamp(sample + point * length(point) * reach, vec2f(0.0), frame.size.xy - 1.0));
        let offset = unproject(there + 0.5, max(textureLoad(depths, vec2i(there), 0), 1e-15)) - position;
        let distance = length(offset) + 1e-4;
        hidden += saturate(dot(offset, normal) / distance - 0.15) * saturate(1.5 - distance);
    }
    return saturate(1.0 - 0.2 * hidden);
}

fn ground_albedo(up: vec3f, span: f32) -> vec3f {
    let fixed = up * frame.body_axes;
    if frame.body_offset.w + f32(opaque_zero) == MOON_MAP {
        return moon_albedo(fixed, span / frame.body.w);
    }
    return select(vec3f(0.15), earth_surface(fixed, span / frame.body.w).rgb, frame.body_offset.w == EARTH_MAP);
}

fn surface(sample: vec2f, depth: f32, to_eye: vec3f) -> vec3f {
    let texel = vec2i(sample);
    let position = unproject(sample, depth);
    let id = textureLoad(ids, texel, 0).x;
    let seen = textureLoad(previous, texel, 0);
    let up = vertical(position);
    let to_sun = normalize(frame.sun.xyz - position / frame.sun.w);
    let span = footprint(position);
    let soil_albedo = ground_albedo(up, span);
    let stored_albedo = textureLoad(albedos, texel, 0);
    let stored_normal = textureLoad(normals, texel, 0);
    let emission = textureLoad(emissions, texel, 0);

    var material = Material(stored_albedo.rgb, stored_normal.xyz, stored_albedo.a, stored_normal.a, id < FIRST_PRIM);
    var direct = seen.r * seen.b;
    var open = 1.0;
    var gain = 1.0;
    if id == SKY_OR_GROUND {
        let ground = relief(position);
        let untouched = normalize(up - ground.slope);
        let stretched = span * pow(max(dot(untouched, to_eye), 0.05), -0.3);
        let sun_slope = dot(untouched, to_sun) * f32(direct > 0.0);
        let tracks = tracked(position, stretched, to_sun, sun_slope, dither(sample));
        // Disturbed soil looks darker, as the Apollo rovers' tracks do from orbit.
        material.albedo = soil_albedo * (1.0 - 0.2 * tracks.pressed);
        material.normal = normalize(up - ground.slope - tracks.slope);
        direct *= tracks.sunlit;
        if frame.choices.z > opaque_zero {
            let fine = soil(position, stretched, ground.spacing, to_sun, sun_slope, dither(sample));
            // Space weathering darkens soil; young craters and steep ground have had less of it.
            material.albedo *= fine.tone * (0.93 + 0.5 * min(length(ground.slope), 0.6) / (1.0 + span / 500.0) + 0.35 * ground.freshness * ground.freshness);
            material.normal = normalize(up - ground.slope - tracks.slope - fine.slope * (1.0 - 0.7 * tracks.pressed));
            direct *= mix(fine.sunlit, 1.0, 0.7 * tracks.pressed);
        }
    } else if id == ROCK {
        let face = rock_face(position, span);
        material.albedo *= soil_albedo * 2.0 * face.w;
        material.normal = normalize(material.normal - face.xyz + material.normal * dot(face.xyz, material.normal));
    } else {
        gain = frame.gains.x;
        open = emission.a;
    }
    if id != SKY_OR_GROUND || seen.b < 1.0 {
        open *= openness(sample, position, material.normal);
    }

    // Sunlit ground lights the shade from below and from the side away from the Sun.
    let sun_height = dot(up, to_sun);
    var bounce = soil_albedo * 0.55 * (max(sun_height, 0.0) + 0.09) * smoothstep(-0.06, 0.01, sun_height);
    bounce = select(vec3f(0.15), bounce * frame.shine_light.w * select(mix(0.4, 1.0, seen.r), 0.6, material.is_soil), frame.body.w > 0.0);
    let ground_seen = 0.5 - select(0.4, 0.3, material.is_soil) * dot(material.normal, up) + 0.1 * dot(material.normal, up * sun_height - to_sun);
    // A mirror shows black sky, bright ground toward the horizon, and the object's own shade beneath it.
    let mirror_height = dot(reflect(-to_eye, material.normal), up);
    let mirrored = (1.0 - smoothstep(-1.0, 1.0, mirror_height / (0.02 + 0.7 * material.roughness))) * (1.0 + 0.75 * mirror_height);
    let scattered = material.albedo * mix(ground_seen, 0.2 + 1.7 * mirrored, material.metallic) + f32(id >= FIRST_PRIM) * 0.03 * mirrored;

    let daylight = frame.sunlight.rgb * mix(ECLIPSE_GLOW, vec3f(1.0), seen.g);
    var light = daylight * (gain * direct * reflected(material, to_sun, to_eye) + open * bounce * scattered * select(0.42, 1.3 / (1.0 + 0.03 * span), material.is_soil));
    let shine_bounce = soil_albedo * 0.5 * max(dot(up, frame.shine.xyz), 0.0);
    light += frame.shine_light.rgb * (gain * seen.a * reflected(material, frame.shine.xyz, to_eye) + open * shine_bounce * scattered);
    light += lamplight(material, position, to_eye, dither(sample)) + emission.rgb * f32(id >= FIRST_PRIM);
    return select(light, mix(light, HIGHLIGHT, 0.25), id >= HIGHLIGHTED);
}

// Tints developed ground with the window's square of values. Shadows and slopes still show through it.
fn draped(colour: vec3f, position: vec3f) -> vec3f {
    let cells = frame.drape_axes[2].w;
    let cell = vec2f(dot(frame.drape_axes[0], vec4f(position, 1.0)), dot(frame.drape_axes[1], vec4f(position, 1.0)));
    if any(cell < vec2f(0.0)) || any(cell >= vec2f(cells)) || dot(vertical(position), frame.drape_axes[2].xyz) < 0.0 {
        return colour;
    }
    let index = u32(cell.y) * u32(cells) + u32(cell.x);
    let byte = (frame.drape[index / 16u][index / 4u % 4u] >> (8u * (index % 4u))) & 255u;
    let share = (f32(byte) - 1.0) / 127.0;
    let tint = mix(mix(vec3f(0.058, 0.0, 0.089), vec3f(0.015, 0.283, 0.262), saturate(share)), vec3f(0.982, 0.799, 0.019), saturate(share - 1.0));
    return select(tint * (0.6 + colour.g), colour, byte == 0u);
}

// Film's response: a slight toe, and a long shoulder on which bright colours pale.
fn develop(light: vec3f) -> vec3f {
    let peak = max(light.r, max(light.g, light.b));
    let paled = max(mix(light, vec3f(peak), 0.4 * smoothstep(1.0, 8.0, peak)), vec3f(0.0));
    let curved = pow(paled, vec3f(1.22));
    return min(1.15 * curved / (curved + 0.7), vec3f(1.0));
}

@fragment
fn shade(@builtin(position) sample: vec4f) -> @location(0) vec4f {
    hide_uniforms(sample.xy);
    let depth = textureLoad(depths, vec2i(sample.xy), 0);
    let sight = line_of_sight(sample.xy);
    var light = vec4f(0.0);
    if depth > 0.0 {
        light = vec4f(surface(sample.xy, depth, -sight), 0.0);
    } else if !is_orthographic() {
        light = sky(sight);
    }
    var colour = develop(light.rgb + glare(sight));
    if depth > 0.0 && frame.drape_axes[2].w > 0.0 && textureLoad(ids, vec2i(sample.xy), 0).x < FIRST_PRIM {
        colour = draped(colour, unproject(sample.xy, depth));
    }
    return vec4f(colour, light.a);
}
