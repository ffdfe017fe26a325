//! scene: ../plain.usda

fn east_m(name) { pose(`/Site/${name}/Chassis`).position_m[0] }

let rover = "perilune://scenes/assets/rover.usda";
spawn_entity("Scout", "pad", rover);
spawn_entity("Spare", #{ asset: rover, position_m: [0, 0, 30] });
let start_m = east_m("Scout");
drive("/Site/Scout", 0.5, 0);
wait(4);
assert_near(east_m("Scout") - start_m, -2, 0.4, "it drives the way that the pad faces");
assert_near(east_m("Spare"), 0, 0.01, "the other copy stays");

follow("/Site/Scout/Chassis");
remove_entity("/Site/Scout");
wait(1);
assert_throws(|| pose("/Site/Scout/Chassis"), "no prim");
assert_eq(camera().rig, "surface");

undo();
drive("/Site/Scout", 0.5, 0);
wait(2);
assert(east_m("Scout") < start_m - 0.5, "back on the pad, it drives again");
