// Ground tiles, objects and their shadow maps: positions and materials, with no lighting.

const FOLDS = 14;

struct Placement {
    @location(4) x: vec4f,
    @location(5) y: vec4f,
    @location(6) z: vec4f,
}

struct Finish {
    @location(7) colour: vec4f,
    @location(8) emission: vec4f, // w: metallic
    @location(9) traits: vec4f,   // x: roughness; y: the cut-off, or -1 to blend; z: handedness; w: crinkle
    @location(10) id: vec4u,
}

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) colour: vec4f,
}

struct Fragment {
    @builtin(position) sample: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) colour: vec4f,
    @location(4) @interpolate(flat) emission: vec4f,
    @location(5) @interpolate(flat) traits: vec4f,
    @location(6) @interpolate(flat) id: u32,
    @location(7) on_mesh: vec3f,
    @location(8) @interpolate(flat) mesh_x: vec3f,
    @location(9) @interpolate(flat) mesh_y: vec3f,
}

struct Surface {
    @location(0) albedo: vec4f,
    @location(1) normal: vec4f,
    @location(2) emission: vec4f,
    @location(3) id: u32,
}

struct Lookup {
    u: vec4f,       // xyz: a row of the texture's transform; w: 1 if the texture exists
    v: vec4f,
    channel: vec4f,
}

@group(1) @binding(0) var<uniform> lookups: array<Lookup, 6>;
@group(1) @binding(1) var colour_map: texture_2d<f32>;
@group(1) @binding(2) var colour_wrap: sampler;
@group(1) @binding(3) var metallic_map: texture_2d<f32>;
@group(1) @binding(4) var metallic_wrap: sampler;
@group(1) @binding(5) var roughness_map: texture_2d<f32>;
@group(1) @binding(6) var roughness_wrap: sampler;
@group(1) @binding(7) var emission_map: texture_2d<f32>;
@group(1) @binding(8) var emission_wrap: sampler;
@group(1) @binding(9) var normal_map: texture_2d<f32>;
@group(1) @binding(10) var normal_wrap: sampler;
@group(1) @binding(11) var occlusion_map: texture_2d<f32>;
@group(1) @binding(12) var occlusion_wrap: sampler;

fn place(placement: Placement, position: vec3f) -> vec3f {
    let point = vec4f(position, 1.0);
    return vec3f(dot(placement.x, point), dot(placement.y, point), dot(placement.z, point));
}

@vertex
fn tile(@location(0) position: vec3f, placement: Placement) -> @builtin(position) vec4f {
    return project(place(placement, position));
}

struct RuttedFragment {
    @builtin(position) sample: vec4f,
    @location(0) position: vec3f,
}

@vertex
fn rutted_tile(@location(0) position: vec3f, placement: Placement) -> RuttedFragment {
    return RuttedFragment(project(place(placement, position)), place(placement, position));
}

// The mesh is too coarse for ruts, so each sample's depth goes on to where its line of sight meets one.
@fragment
fn rutted(fragment: RuttedFragment) -> @builtin(frag_depth) f32 {
    hide_uniforms(fragment.sample.xy);
    let sight = line_of_sight(fragment.sample.xy);
    let facing = normalize(cross(dpdy(fragment.position), dpdx(fragment.position)));
    let further = into_rut(fragment.position, sight, facing * -sign(dot(facing, sight)));
    let clip = project(fragment.position + sight * further);
    return select(fragment.sample.z, clip.z / clip.w, further > 0.0);
}

// The placement leads straight to the cascade's clip space.
@vertex
fn caster(@location(0) position: vec3f, placement: Placement) -> @builtin(position) vec4f {
    return vec4f(place(placement, position), 1.0);
}

@vertex
fn object(vertex: Vertex, placement: Placement, finish: Finish) -> Fragment {
    let position = place(placement, vertex.position);
    // The cofactors carry normals through uneven scales; a mirror negates them.
    let x = placement.x.xyz;
    let y = placement.y.xyz;
    let z = placement.z.xyz;
    let normal = normalize(vertex.normal * mat3x3f(cross(y, z), cross(z, x), cross(x, y))) * finish.traits.z;
    let axes = transpose(mat3x3f(x, y, z));
    let scale = vec3f(length(axes[0]), length(axes[1]), length(axes[2]));
    return Fragment(
        project(position), position, normal, vertex.uv, vertex.colour * finish.colour,
        finish.emission, finish.traits, finish.id.x,
        vertex.position * scale, axes[0] / scale.x, axes[1] / scale.y,
    );
}

// Blending keeps a share of the samples, in a 4 x 4 ordered pattern that the last pass averages.
fn is_cut_away(fragment: Fragment, opacity: f32) -> bool {
    let cell = vec2u(fragment.sample.xy);
    let mixed = cell.x ^ cell.y;
    let order = (mixed & 1u) * 8u + (cell.y & 1u) * 4u + (mixed & 2u) + ((cell.y & 2u) >> 1u);
    return opacity < select(fragment.traits.y, (f32(order) + 0.5) / 16.0, fragment.traits.y < 0.0);
}

// The slope of crumpled foil: straight folds of many sizes and directions, each fading in and out along its length.
fn creases(point: vec3f, span: f32) -> vec3f {
    var slope = vec3f(0.0);
    var frequency = 0.45;
    for (var fold = 0; fold < FOLDS; fold++) {
        let flat = spiral(fold * 5 % FOLDS, FOLDS, 0.0);
        let across = vec3f(flat * sqrt(2.0 - dot(flat, flat)), 1.0 - dot(flat, flat));
        let wander = sin(point.yzx * frequency * 2.3 + f32(fold) + 1.3 * sin(point.zxy * frequency * 1.7));
        let phase = dot(point, across) * frequency + 0.2 * dot(wander, across.zxy);
        let strength = (0.6 + 0.5 * wander.x * wander.y + 0.3 * wander.z) * (1.0 - smoothstep(0.2, 0.6, span * frequency));
        slope += across * sign(fract(phase) - 0.5) * strength;
        frequency *= 1.2;
    }
    return 0.13 * slope;
}

fn facing_normal(fragment: Fragment, front: bool) -> vec3f {
    let normal = normalize(fragment.normal) * select(-1.0, 1.0, front) * fragment.traits.z;
    let crinkle = fragment.traits.w;
    if crinkle <= 0.0 {
        return normal;
    }
    let axes = mat3x3f(fragment.mesh_x, fragment.mesh_y, cross(fragment.mesh_x, fragment.mesh_y));
    let slope = axes * creases(fragment.on_mesh / crinkle, footprint(fragment.position) / crinkle);
    return normalize(normal - slope + normal * dot(slope, normal));
}

@fragment
fn plain(fragment: Fragment, @builtin(front_facing) front: bool) -> Surface {
    if is_cut_away(fragment, fragment.colour.a) {
        discard;
    }
    return Surface(
        vec4f(fragment.colour.rgb, fragment.emission.w),
        vec4f(facing_normal(fragment, front), fragment.traits.x),
        vec4f(fragment.emission.rgb, 1.0),
        fragment.id,
    );
}

fn moved(index: i32, uv: vec2f) -> vec2f {
    return vec2f(dot(lookups[index].u.xyz, vec3f(uv, 1.0)), dot(lookups[index].v.xyz, vec3f(uv, 1.0)));
}

// Tangents come from the screen's derivatives, so meshes need none.
fn bent(normal: vec3f, position: vec3f, uv: vec2f, texel: vec3f) -> vec3f {
    let dx = dpdx(position);
    let dy = dpdy(position);
    let area = dot(cross(dx, dy), normal);
    let across_x = cross(dy, normal) * sign(area);
    let across_y = cross(normal, dx) * sign(area);
    let along_u = across_x * dpdx(uv.x) + across_y * dpdy(uv.x);
    let along_v = across_x * dpdx(uv.y) + across_y * dpdy(uv.y);
    let tilt = along_u * texel.x / max(length(along_u), 1e-20) - along_v * texel.y / max(length(along_v), 1e-20);
    return normalize(normal * max(texel.z, 0.01) + tilt * lookups[4].u.w);
}

@fragment
fn textured(fragment: Fragment, @builtin(front_facing) front: bool) -> Surface {
    let uv = fragment.uv;
    let colour = fragment.colour * textureSample(colour_map, colour_wrap, moved(0, uv));
    let metallic = dot(textureSample(metallic_map, metallic_wrap, moved(1, uv)), lookups[1].channel);
    let roughness = dot(textureSample(roughness_map, roughness_wrap, moved(2, uv)), lookups[2].channel);
    let emission = textureSample(emission_map, emission_wrap, moved(3, uv)).rgb;
    let texel = textureSample(normal_map, normal_wrap, moved(4, uv)).xyz * 2.0 - 1.0;
    let occlusion = dot(textureSample(occlusion_map, occlusion_wrap, moved(5, uv)), lookups[5].channel);
    let normal = bent(facing_normal(fragment, front), fragment.position, moved(4, uv), texel);
    if is_cut_away(fragment, colour.a) {
        discard;
    }
    return Surface(
        vec4f(colour.rgb, fragment.emission.w * metallic),
        vec4f(normal, fragment.traits.x * roughness),
        vec4f(fragment.emission.rgb * emission, occlusion),
        fragment.id,
    );
}
