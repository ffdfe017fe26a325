//! scene: ../plain.usda
//! rate: 10000

fn state() { [clock().world_s, clock().et_s, pose("/Site/Cart").position_m, sky("/Site/Mast")] }

wait(2);
pause();
let held = state();
zoom(500);
wait(3);
assert_eq(state(), held);
assert_near(camera().clearance_m, 500, 1e-6, "the camera goes on");
assert_throws(|| wait_for("1h"), "the clock is stopped");

resume();
wait(1);
assert_near(pose("/Site/Cart").position_m, [3, 1, 0], 1e-9);
assert(sky("/Site/Mast").sun_el_deg != held[3].sun_el_deg);
