//! scene: ../plain.usda
let start_s = clock().et_s;
wait(1);
set_clock_rate(100000);
wait(2);
assert_near([clock().world_s, clock().et_s - start_s], [3, 200001], 1e-6);
assert_near(pose("/Site/Cart").position_m, [3, 1, 0], 1e-9);

set_epoch("2030-01-01");
assert_eq([clock().utc, clock().elapsed_s], ["2030-01-01T00:00:00.000Z", 200001]);
assert_throws(|| set_clock_rate(100001), "SetClockRate");
