// Draws pieces of wheel track into one map. r: how deep the rut is; g: how high the soil is heaped beside it.

// The width of a rut's wall and of its berm, in depths, and the berm's height.
const WALL = 1.2;
const BERM = 3.5;
const BERM_HEIGHT = 0.3;

struct Piece {
    @location(0) start: vec4f,  // xy: its place; zw: the unit vector across it
    @location(1) end: vec4f,
    @location(2) marks: vec4f,  // xy: the depth at each end; zw: the grousers that had passed there
    @location(3) wheel: vec4f,  // x: half its width; y: the grousers' height
}

struct Imprinted {
    @builtin(position) sample: vec4f,
    @location(0) offset: vec4f,                   // x: across the rut; y: along it from its start; z: depth; w: tread
    @location(1) @interpolate(flat) sizes: vec4f, // half the width, the grousers' height, the length, a texel
    @location(2) @interpolate(flat) pitch: f32,   // between the marks of the grousers
}

// Each map draws its own four vertices of every piece.
@vertex
fn imprint(@builtin(vertex_index) vertex: u32, piece: Piece) -> Imprinted {
    let texel = frame.ruts.size.x * pow(RUT_RATIO, f32(vertex >> 2u));
    let is_end = (vertex & 2u) != 0u;
    let here = select(piece.start, piece.end, is_end);
    let deepest = max(piece.marks.x, piece.marks.y);
    let span = distance(piece.start.xy, piece.end.xy);
    // A piece too short to have a heading lies square to its axle.
    let heading = normalize(piece.end.xy - piece.start.xy + 1e-4 * vec2f(-piece.start.w, piece.start.z));
    let across = (piece.wheel.x + (WALL + BERM) * deepest + 1.5 * texel) * select(-1.0, 1.0, (vertex & 1u) != 0u);
    let beyond = (2.0 * WALL * deepest + texel) * select(-1.0, 1.0, is_end);
    let place = here.xy + here.zw * across + heading * beyond;
    let pitch = span / max(piece.marks.w - piece.marks.z, 1e-3);
    return Imprinted(
        vec4f(place * vec2f(2.0, -2.0) / (texel * frame.ruts.size.y), 0.0, 1.0),
        vec4f(across, select(0.0, span, is_end) + beyond, select(piece.marks.x, piece.marks.y, is_end), select(piece.marks.z, piece.marks.w, is_end) + beyond / max(pitch, 1e-3)),
        vec4f(piece.wheel.xy, span, texel),
        pitch,
    );
}

@fragment
fn press(point: Imprinted) -> @location(0) vec4f {
    let depth = point.offset.z;
    let texel = point.sizes.w;
    let aside = abs(point.offset.x) - point.sizes.x;
    let beyond = max(-point.offset.y, point.offset.y - point.sizes.z);
    let wall = WALL * depth + texel;
    let inside = (1.0 - smoothstep(-0.5 * texel, wall, aside)) * (1.0 - smoothstep(0.0, wall + WALL * depth, beyond));
    // Soil stands between the grousers' marks, unless slip has swept it away or the map is too coarse to show it.
    let ridge = smoothstep(0.1, 0.35, abs(fract(point.offset.w) - 0.5)) * smoothstep(2.0, 5.0, point.pitch / texel);
    let floor = depth - min(point.sizes.y, 0.7 * depth) * ridge;
    let berm = smoothstep(0.0, wall, aside) * (1.0 - smoothstep(wall, wall + BERM * depth, aside)) * f32(beyond < texel);
    return vec4f(floor * inside, BERM_HEIGHT * depth * berm, 0.0, 0.0);
}
