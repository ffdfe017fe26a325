//! scene: thrust.usda
//! set: /Site/Probe.xformOp:translate=(0, 100000, 0)
import "vectors" as v;

let gm = 4.902800118e12;
set_velocity("/Site/Probe", [1630, 0, 0]);
let start = body("/Site/Probe");
assert_eq(start.frame, "inertial");
// The Moon's spin adds 4.8 m/s at this latitude and height.
assert_near(v::length(start.frame_velocity_mps), 1630 + 2.6617e-6 * 1837400 * 10.0.to_radians().cos(), 0.01);

wait(120);
let end = body("/Site/Probe");
let energy = |at| v::length(at.frame_velocity_mps) ** 2 / 2 - gm / v::length(at.frame_position_m);
let momentum = |at| v::cross(at.frame_position_m, at.frame_velocity_mps);
assert_near(energy.call(end) / energy.call(start), 1, 1e-9);
assert_near(v::distance(momentum.call(end), momentum.call(start)) / v::length(momentum.call(start)), 0, 1e-9);
