//! scene: level.usda
//! set: /Site/Level.perilune:model:handedness=left

import "vectors" as v;

let point = spawn_points()[0];
spawn_entity("Rock", point.path, #{ shape: "cube" });
let rock = pose("/Site/Rock");
assert_near([rock.position_m, rock.rotation], [point.position_m, point.rotation], 1e-12);
assert_near(rock.position_m, [-16, 5, -2], 1e-5);
assert_near(v::rotate(rock.rotation, [0, 0, -1]), [1, 0, 0], 1e-6);
assert_near(local_pose("/Site/Rock").scale, [1, 1, 1], 1e-12, "the entity is not mirrored");
