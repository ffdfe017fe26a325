//! scene: level.usda

let door = entities()[0];
assert_eq([door.name, door.spawned], ["door", false]);
assert(door.path.ends_with("/Deck/Door"), door);
wait(1);
assert_near(local_pose(door.path), #{ position_m: [0, 1, -4], rotation: [0, 0, 0, 1], scale: [1, 1, 1] }, 1e-12);

// It goes with its parent, and its own state stays in the parent's space.
transform_entity("/Site/Level", [0, 1, 50]);
assert_near(pose(door.path).position_m, [2, 3, 50], 1e-5);
transform_entity(door.path, [2, 7, 50]);
assert_near(local_pose(door.path).position_m, [0, 3, -4], 1e-5);
assert(warnings().some(|warning| warning.contains("cannot be saved")), warnings());
