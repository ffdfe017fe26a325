//! scene: falling.usda
//! expect-fault: its speed is over 100 km/s
wait(0.5);
thrust("/Site/Flat", [1e14, 0, 0]);
let before = pose("/Site/Flat").position_m;
wait(0.5);
assert_eq([faults()[0].prim, faults()[0].tick], ["/Site/Flat", 31]);
assert_eq(pose("/Site/Flat").position_m, before, "it keeps its last sound pose");

let held = pose("/Site/Ball").position_m;
wait(1);
assert_eq(pose("/Site/Ball").position_m, held);
assert_eq(raycast([0, 20, 0], [0, -1, 0], 100).prim, "/Site/Flat");
