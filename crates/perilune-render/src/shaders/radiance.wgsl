// Spectral radiance at 643 nm in W/m²/sr/µm, with Hapke's soil and no exposure.

// The Sun's spectral irradiance at 643 nm and 1 au, in W/m²/µm (ASTM E-490).
const SOLAR_IRRADIANCE = 1610.0;

// Chandrasekhar's H function, in Hapke's approximation of 2002.
fn isotropic(x: f32) -> f32 {
    let root = sqrt(1.0 - frame.hapke.x);
    let diffusive = (1.0 - root) / (1.0 + root);
    return 1.0 / (1.0 - frame.hapke.x * x * (diffusive + (0.5 - diffusive * x) * log((1.0 + x) / x)));
}

// Hapke's E1 and E2 for an angle from the normal, by its cosine.
fn roughness_terms(cosine: f32) -> vec2f {
    let cotangents = cosine / (frame.hapke_widths.y * sqrt(max(1.0 - cosine * cosine, 1e-8)));
    return exp(-vec2f(2.0 * cotangents, cotangents * cotangents) / PI);
}

// The radiance factor of Hapke's model (Theory of Reflectance and Emittance Spectroscopy, 2012, chapter 12), in
// the form that Sato et al. (2014) fitted: two Henyey-Greenstein lobes, shadow hiding, and macroscopic roughness.
fn regolith(normal: vec3f, to_light: vec3f, to_eye: vec3f) -> f32 {
    // Incidence, then emergence.
    let cosines = clamp(vec2f(dot(normal, to_light), dot(normal, to_eye)), vec2f(1e-4), vec2f(1.0));
    let sines = sqrt(1.0 - cosines * cosines);
    let phase_cosine = dot(to_light, to_eye);
    let azimuth_cosine = clamp((phase_cosine - cosines.x * cosines.y) / max(sines.x * sines.y, 1e-6), -1.0, 1.0);

    let slope = frame.hapke_widths.y;
    let chi = inverseSqrt(1.0 + PI * slope * slope);
    let terms = mat2x2f(roughness_terms(cosines.x), roughness_terms(cosines.y));
    let is_light_steeper = cosines.x >= cosines.y;
    let steep = select(terms[1], terms[0], is_light_steeper);
    let shallow = select(terms[0], terms[1], is_light_steeper);
    let half_sine_squared = 0.5 - 0.5 * azimuth_cosine;
    let tilts = vec2f(azimuth_cosine * shallow.y + half_sine_squared * steep.y, shallow.y - half_sine_squared * steep.y)
        / max(2.0 - shallow.x - acos(azimuth_cosine) / PI * steep.x, 1e-4);
    let effective = max(chi * (cosines + sines * slope * select(tilts.yx, tilts, is_light_steeper)), vec2f(1e-4));
    let level = chi * (cosines + sines * slope * vec2f(terms[0].y / (2.0 - terms[0].x), terms[1].y / (2.0 - terms[1].x)));
    let hidden = exp(-2.0 * sqrt(half_sine_squared / max(1.0 - half_sine_squared, 1e-8)));
    let ratios = cosines / level;
    let shadowing = effective.y / level.y * ratios.x * chi / (1.0 - hidden + hidden * chi * select(ratios.y, ratios.x, is_light_steeper));

    let b = frame.hapke.y;
    let lobes = (1.0 - b * b) * pow(1.0 + b * b + vec2f(-2.0, 2.0) * b * phase_cosine, vec2f(-1.5));
    let single = dot(lobes, 0.5 + vec2f(0.5, -0.5) * frame.hapke.z);
    let half_phase_tangent = length(to_light - to_eye) / max(length(to_light + to_eye), 1e-6);
    let surge = 1.0 + frame.hapke.w / (1.0 + half_phase_tangent / frame.hapke_widths.x);
    let multiple = isotropic(effective.x) * isotropic(effective.y) - 1.0;
    let factor = 0.25 * frame.hapke.x * effective.x / (effective.x + effective.y) * (single * surge + multiple) * shadowing;
    return factor * f32(dot(normal, to_light) > 0.0);
}

// As a share of what a white matt face gives under the Sun at 1 au.
fn radiance_factor(sample: vec2f, depth: f32, to_eye: vec3f) -> f32 {
    let texel = vec2i(sample);
    let position = unproject(sample, depth);
    let id = textureLoad(ids, texel, 0).x;
    let seen = textureLoad(previous, texel, 0);
    let up = vertical(position);
    let to_sun = normalize(frame.sun.xyz - position / frame.sun.w);
    let albedo = textureLoad(albedos, texel, 0);
    let normal = textureLoad(normals, texel, 0);
    let is_soil = id < FIRST_PRIM;
    var material = Material(select(albedo.rgb, vec3f(1.0), is_soil), normal.xyz, albedo.a, normal.a, is_soil);
    if id == SKY_OR_GROUND {
        material.normal = normalize(up - relief(position).slope);
    }
    var light = frame.sunlight.rgb * seen.r * seen.g * seen.b * reflected(material, to_sun, to_eye);
    light += frame.shine_light.rgb * seen.a * reflected(material, frame.shine.xyz, to_eye);
    light += lamplight(material, position, to_eye, dither(sample));
    if !is_soil && frame.body.w > f32(opaque_zero) {
        // Level ground, as bright as it is from above, fills the share of the view that lies below the horizontal.
        let ground = frame.sunlight.r * seen.r * seen.g * regolith(up, to_sun, up);
        light += material.albedo * ground * (0.5 - 0.5 * dot(material.normal, up));
    }
    return light.r;
}

@fragment
fn radiance(@builtin(position) sample: vec4f) -> @location(0) vec2u {
    hide_uniforms(sample.xy);
    let depth = textureLoad(depths, vec2i(sample.xy), 0);
    let sight = line_of_sight(sample.xy);
    var factor = 0.0;
    if depth > 0.0 {
        factor = radiance_factor(sample.xy, depth, -sight);
    } else if !is_orthographic() {
        let beyond = sky(sight);
        let radius = frame.sunlight.w / frame.sun.w;
        let is_sun = beyond.a > 0.0 && length(sight - frame.sun.xyz) < radius;
        factor = select(beyond.r * (1.0 - beyond.a), frame.sunlight.r / (radius * radius), is_sun);
    }
    return with_depth(bitcast<u32>(factor * SOLAR_IRRADIANCE / PI), vec2i(sample.xy));
}
