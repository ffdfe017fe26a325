//! scene: ../plain.usda

fn height_m(name, shape, rotation) {
    spawn_entity(name, #{ shape: shape, size_m: 2, position_m: [0, 30, 0] });
    transform_entity(`/Site/${name}`, #{ rotation: rotation, snap_to_ground: true });
    location(`/Site/${name}`).clearance_m
}

let upright = [0, 0, 0, 1];
let tipped = [0, 0, sin(PI() / 8), cos(PI() / 8)];
assert_near(height_m("Cube", "cube", upright), 1, 1e-5);
assert_near(height_m("Edge", "cube", tipped), sqrt(2.0), 1e-5);
assert_near(height_m("Ball", "sphere", tipped), 1, 1e-5);
assert_near(height_m("Drum", "cylinder", tipped), sqrt(2.0), 1e-5);
assert_near(height_m("Pill", "capsule", tipped), 0.5 + sqrt(0.125), 1e-5);
assert_near(height_m("Top", "cone", [1, 0, 0, 0]), 1, 1e-5);

// With no geometry it is the origin that lands. 10 km out, the Moon has fallen away by 28.78 m.
transform_entity("/Site/Mast", [10000, 500, 0], #{ snap_to_ground: true });
assert_near(pose("/Site/Mast").position_m, [10000, -28.779, 0], 1e-3);
