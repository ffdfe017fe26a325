import "vectors" as v;

assert_eq([vehicle("/Site/Rover").wheels, body("/Site/Rover").total_mass_kg], [6, 180.0]);
drive("/Site/Rover", 0.3, 0);
let most_rocked = 0.0;
while pose("/Site/Rover/Chassis").position_m[2] > -4 {
    wait(0.25);
    let left = joint("/Site/Rover/Joints/RockerLeft").position;
    assert_near(left, -joint("/Site/Rover/Joints/RockerRight").position, 0.05, "the differential");
    most_rocked = max(most_rocked, left.abs());
    assert(body("/Site/Rover").tilt_deg < 8, "the hull tilts by less than the block's 9 degrees");
    assert(clock().world_s < 25, "it climbs a block as high as its axles");
}
assert(most_rocked > 3);

// On the spot, and then round a circle of 2.9 m.
drive("/Site/Rover", 0, -15);
wait(4);
let spot = pose("/Site/Rover/Chassis").position_m;
wait(2);
assert_near(vehicle("/Site/Rover").turn_dps, -15, 0.3);
assert_near(pose("/Site/Rover/Chassis").position_m, spot, 0.01);
drive("/Site/Rover", 0.5, 10);
wait(4);
assert_near(vehicle("/Site/Rover").speed_mps, 0.5, 0.02);
assert_near(vehicle("/Site/Rover").turn_dps, 10, 0.3);
