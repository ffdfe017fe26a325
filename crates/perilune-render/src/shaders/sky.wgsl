// The Sun's disc and the other bodies, traced as true spheres.

const AIR = vec3f(0.16, 0.36, 0.85);

// Made-up weather, in belts where the real Earth has them.
fn cloud_cover(up: vec3f, span: f32) -> f32 {
    let swirl = cross(noise(up * 3.1 + 40.0).xyz + 0.6 * noise(up * 6.7 + 11.0).xyz, up);
    var point = (up + 0.04 * swirl) * vec3f(3.6, 3.6, 5.2) + 17.0;
    var sum = 0.0;
    var weight = 0.5;
    for (var octave = 0; octave < 8 && exp2(f32(octave)) * span < 0.25; octave++) {
        let layer = noise(point);
        sum += weight * layer.w;
        point = point.yzx * 2.13 + 0.16 * layer.xyz;
        weight *= 0.72;
    }
    let belts = 0.13 * cos(6.4 * asin(clamp(up.z, -1.0, 1.0))) + 0.1 * abs(up.z);
    let cover = smoothstep(-0.3, 0.62, sum + belts);
    return cover * sqrt(cover);
}

fn earth_surface(up: vec3f, span: f32) -> vec4f {
    let mapped = map_colour(earth_map, up, span);
    // The map shades its oceans by depth, which cannot be seen from space.
    let sea = smoothstep(1.6, 3.0, (mapped.b + 0.002) / (mapped.r + 0.002));
    return vec4f(mix(mapped * 0.8, vec3f(0.004, 0.014, 0.045), sea), sea);
}

fn earth(up: vec3f, normal: vec3f, to_sun: vec3f, to_eye: vec3f, span: f32) -> vec3f {
    let surface = earth_surface(up, span);
    let desert = smoothstep(0.1, 0.3, surface.r - surface.b);
    let cloud = cloud_cover(up, span) * (1.0 - 0.85 * desert);
    let incidence = dot(normal, to_sun);
    let emergence = max(dot(normal, to_eye), 0.0);
    let glint = 0.3 * surface.a * pow(max(dot(normal, normalize(to_sun + to_eye)), 0.0), 90.0);
    let dusk = exp(-AIR * 0.07 / max(incidence + 0.05, 0.02));
    let lit = mix(surface.rgb + glint, vec3f(0.9), cloud) * dusk * pow(max(incidence + 0.02, 0.0), 0.85);
    let haze = 1.0 - exp(-0.11 / (emergence + 0.12));
    return mix(lit, AIR * smoothstep(-0.1, 0.6, incidence), haze);
}

// Where a line of sight passes a globe's centre, in its radii.
fn miss(globe: Globe, sight: vec3f) -> vec3f {
    return cross(cross(globe.centre.xyz, sight), sight) * (globe.centre.w / globe.x.w);
}

// a: 1 where stars show through.
fn sky(sight: vec3f) -> vec4f {
    let span = footprint(vec3f(0.0, 0.0, -1.0));
    var air = vec3f(0.0);
    for (var index = 0u; index < counts().z; index++) {
        let globe = frame.globes[index];
        if dot(globe.centre.xyz, sight) <= 0.0 {
            continue;
        }
        let outward = miss(globe, sight);
        let reach = length(outward);
        let light = globe.to_sun.w * frame.gains.y;
        if reach >= 1.0 {
            let lit = smoothstep(-0.15, 0.5, dot(outward / reach, globe.to_sun.xyz));
            air += f32(globe.y.w == EARTH_MAP) * light * AIR * 0.6 * lit * exp((1.0 - reach) / 0.004);
            continue;
        }
        let normal = outward - sight * sqrt(1.0 - reach * reach);
        let up = normal * mat3x3f(globe.x.xyz, globe.y.xyz, globe.z.xyz);
        let surface_span = span * max(globe.centre.w / globe.x.w - 1.0, 1e-4);
        if globe.y.w == EARTH_MAP {
            return vec4f(light * earth(up, normal, globe.to_sun.xyz, -sight, surface_span), 0.0);
        }
        let albedo = select(vec3f(0.3), moon_albedo(up, surface_span), globe.y.w == MOON_MAP);
        return vec4f(3.0 * light * albedo * regolith(normal, globe.to_sun.xyz, -sight), 0.0);
    }
    let radii = length(sight - frame.sun.xyz) * frame.sun.w / frame.sunlight.w;
    let disc = saturate(0.5 + (1.0 - radii) * frame.sunlight.w / (frame.sun.w * span));
    return vec4f(air + disc * 3.0 * f32(frame.body.w > 0.0), 1.0);
}

// The light that a lens scatters around the Sun.
fn glare(sight: vec3f) -> vec3f {
    let angle = degrees(length(sight - frame.sun.xyz));
    return frame.gains.w * vec3f(1.0, 0.96, 0.9) * (0.05 / (angle * angle + 0.03) + 0.012 * exp(-angle / 6.0));
}
