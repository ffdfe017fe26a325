//! scene: bench.usda
// GM over the square of the Moon's radius.
const GRAVITY = 1.6242;

wait(1);
assert_near(imu("/Site/Box").acceleration_mps2, [0, 0, 0], 1e-3);
assert_near(imu("/Site/Box").angular_velocity_dps, [0, 30, 0], 0.01);
assert_near(altimeter("/Site/Box").range_m, 4 - GRAVITY / 2, 0.01);
wait(8);
assert_near(imu("/Site/Box").acceleration_mps2, [0, GRAVITY, 0], 2e-3);
