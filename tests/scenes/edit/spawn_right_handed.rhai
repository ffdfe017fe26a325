//! scene: level.usda

import "vectors" as v;

spawn_entity("Rock", "start", #{ shape: "sphere" });
assert_near(pose("/Site/Rock").position_m, [16, 5, -2], 1e-5);
assert_near(v::rotate(pose("/Site/Rock").rotation, [0, 0, -1]), [-1, 0, 0], 1e-6);
assert_near(local_pose("/Site/Rock").scale, [1, 1, 1], 1e-12, "the point's scale is not handed on");

// An offset counts along the point's own axes.
spawn_entity("Ahead", "start", #{ asset: "level.gltf#Door", position_m: [0, 0, -4] });
assert_near(pose("/Site/Ahead").position_m, [12, 5, -2], 1e-5);
