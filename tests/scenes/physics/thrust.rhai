let g = 4.902800118e12 / 1737400.0 ** 2;
thrust("/Site/Probe", [0, 10 * g + 10, 0]);
torque("/Site/Probe", [0, 1, 0]);
wait(2);
assert_near(pose("/Site/Probe").velocity_mps, [0, 2, 0], 0.001);
assert_near(pose("/Site/Probe").angular_velocity_dps, [0, 1.0.to_degrees(), 0], 1e-3);
assert_throws(|| drive("/Site/Probe", 1, 0), "has no wheels");
