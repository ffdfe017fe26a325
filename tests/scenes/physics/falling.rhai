let g = 4.902800118e12 / 1737400.0 ** 2;
let start = location("/Site/Distant");
wait(2);
assert_near(pose("/Site/Flat").position_m[1], 10 - g * 2.0, 0.006);
assert_near(pose("/Site/Flat").velocity_mps, [0, -2 * g, 0], 1e-4);

// A restitution of 1 meets the ground's 0, so the ball keeps half its speed and a quarter of its height.
wait_until(|| pose("/Site/Ball").velocity_mps[1] > 0, 2);
wait_until(|| pose("/Site/Ball").velocity_mps[1] < 0, 2);
assert_near(pose("/Site/Ball").position_m[1] - 0.2, 1.25, 0.04);

wait(3);
assert_near(pose("/Site/Flat").position_m, [0, 0.2, 0], 0.005, "a box that lands flat stays where it lands");
assert(body("/Site/Flat").tilt_deg < 0.01);
assert_eq(body("/Site/Flat").touching, ["ground"]);
assert_near(body("/Site/Flat").contact_force_n, [0, 64 * g, 0], 0.1);

// 10 km out, the vertical leans 0.33 degrees from the site's.
let end = location("/Site/Distant");
assert_near(end.clearance_m, 0.2, 0.002);
assert_near((end.longitude_deg - start.longitude_deg) * 30000, 0, 0.003, "it falls toward the Moon's centre");
