//! scene: thrust.usda
let g = 4.902800118e12 / 1737400.0 ** 2;
fn height() { pose("/Site/Probe").position_m[1] }
fn frame() { body("/Site/Probe").frame }

set_clock_rate(1000);
set_velocity("/Site/Probe", [0, 16, 0]);
wait_until(|| frame() == "inertial", 20);
assert_near(height(), 110, 0.5, "it leaves at 1.1 times the ceiling");
assert_eq(clock().rate, 1.0);
assert_throws(|| set_clock_rate(10), "/Site/Probe");

wait_until(|| frame() == "site", 20);
assert_near(height(), 100, 0.2, "and comes back at the ceiling");
set_clock_rate(10);
assert_near(pose("/Site/Probe").velocity_mps[1], -(256 - 2 * g * (height() - 50)).sqrt(), 0.01);

wait(10);
assert_eq(body("/Site/Probe").touching, ["ground"]);
