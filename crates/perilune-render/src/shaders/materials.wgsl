// How surfaces reflect the Sun and lamps. Soil takes the `regolith` of whichever file is joined to this.

const LAMP_TAPS = 24;

struct Material {
    albedo: vec3f,
    normal: vec3f,
    metallic: f32,
    roughness: f32,
    is_soil: bool,
}

// Reflected light for unit irradiance, where a white matt face turned to the light gives 1.
fn reflected(material: Material, to_light: vec3f, to_eye: vec3f) -> vec3f {
    if material.is_soil {
        return material.albedo * regolith(material.normal, to_light, to_eye);
    }
    let incidence = max(dot(material.normal, to_light), 0.0);
    let emergence = max(dot(material.normal, to_eye), 0.02);
    let halfway = normalize(to_light + to_eye);
    let width = max(material.roughness * material.roughness, 0.02);
    let aligned = dot(material.normal, halfway);
    let lobe = width / (aligned * aligned * (width * width - 1.0) + 1.0);
    let masking = 0.5 / mix(2.0 * incidence * emergence, incidence + emergence, width);
    let head_on = mix(vec3f(0.04), material.albedo, material.metallic);
    let fresnel = mix(head_on, vec3f(1.0), pow(1.0 - saturate(dot(halfway, to_eye)), 5.0));
    // A rough metal scatters more than once, which keeps it from going black under a black sky.
    let matt = material.albedo * mix(0.03 + 0.2 * material.roughness, 1.0, pow(1.0 - material.metallic, 1.5));
    return (matt + fresnel * lobe * lobe * masking) * incidence;
}

// Lamps have no shadow maps: a ray toward one is stopped by whatever the picture shows in its way.
fn is_lamp_hidden(position: vec3f, to_lamp: vec3f, jitter: f32) -> bool {
    for (var tap = 0; tap < LAMP_TAPS; tap++) {
        let share = (f32(tap) + 0.5 + jitter) / f32(LAMP_TAPS + 2);
        let point = position + to_lamp * share * share;
        let clip = project(point);
        let sample = (clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * frame.size.xy;
        if clip.w <= 0.0 || any(sample < vec2f(0.0)) || any(sample >= frame.size.xy - 1.0) {
            return false;
        }
        // The farther of two rows, so that ground at a grazing angle does not shade itself.
        let depth = min(textureLoad(depths, vec2i(sample - vec2f(0.0, 0.6)), 0), textureLoad(depths, vec2i(sample + vec2f(0.0, 0.6)), 0));
        let behind = unproject(sample, max(depth, 1e-15)).z - point.z;
        if behind > 3.0 * footprint(point) && behind < 0.1 - 0.06 * point.z {
            return true;
        }
    }
    return false;
}

fn lamplight(material: Material, position: vec3f, to_eye: vec3f, jitter: f32) -> vec3f {
    var sum = vec3f(0.0);
    for (var index = 0u; index < counts().w; index++) {
        let lamp = frame.lamps[index];
        let offset = mix(-lamp.direction.xyz, lamp.position.xyz - position, lamp.position.w);
        let to_lamp = normalize(offset);
        let beam = smoothstep(lamp.cone.x, lamp.cone.y, dot(-to_lamp, lamp.direction.xyz));
        let falloff = 1.0 / max(dot(offset, offset), lamp.direction.w * lamp.direction.w);
        let light = lamp.colour.rgb * beam * falloff * reflected(material, to_lamp, to_eye);
        var hidden = false;
        if lamp.colour.w > 0.0 && any(light > vec3f(1e-3)) {
            hidden = is_lamp_hidden(position, offset, jitter);
        }
        sum += light * f32(!hidden);
    }
    return sum;
}
