//! scene: rover.usda
const CHASSIS = "/Site/Rover/Chassis";

// The whole vehicle goes where its holder is put, and a static collider goes with its prim.
transform_entity("/Site/Rover", [30, 0.3, 0]);
transform_entity("/Site/Block", [50, 0.125, 0]);
wait(2);
assert_near(pose(CHASSIS).position_m, [30, 0.8, 0], 0.01);
assert_eq(raycast([50, 5, 0], [0, -1, 0], 10).prim, "/Site/Block");
assert_eq(raycast([-0.8, 5, -2.2], [0, -1, 0], 10).prim, "ground");

remove_entity("/Site/Rover/WheelMiddleLeft");
assert_eq(body(CHASSIS).total_mass_kg, 176.0);
undo();
assert_eq(body(CHASSIS).total_mass_kg, 180.0);
drive(CHASSIS, 0.3, 0);
wait(2);
assert_near(joint("/Site/Rover/Joints/WheelMiddleLeft").velocity, -(0.3 / 0.25).to_degrees(), 1);

remove_entity("/Site/Rover");
spawn_entity("Second", #{ asset: "perilune://scenes/assets/lander.usda", position_m: [30, 0.5, 0] });
wait(3);
assert_eq(body("/Site/Second").touching, ["ground"]);
assert_near(body("/Site/Second").contact_force_n[1], 1200 * 1.624, 20);
