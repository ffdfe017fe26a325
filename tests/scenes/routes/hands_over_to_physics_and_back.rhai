//! scene: rover.usda
import "vectors" as v;

const DEGREE_M = 30323.35;
let chassis = "/Site/Rover/Chassis";

set_clock_rate(100000);
follow_route("/Site/Rover", [[3000 / DEGREE_M, 0], [3100 / DEGREE_M, 0]]);
assert_throws(|| drive("/Site/Rover", 0.3, 0), "send LeaveRoute first");
assert_throws(|| transform_entity("/Site/Rover", [1, 0, 0]), "send LeaveRoute first");
wait_for(30000);
assert_near(location("/Site/Rover").latitude_deg * DEGREE_M, 3000, 0.1);
assert(clock().world_s < 1);

// Physics takes it where it stands, and it settles on its wheels.
let carried = pose(chassis).position_m;
set_clock_rate(1);
leave_route(chassis);
assert_eq(route(chassis).state, "off");
wait(3);
assert(v::distance(pose(chassis).position_m, carried) < 0.5 && "ground" in body(chassis).touching);
let odometer_m = route(chassis).odometer_m;
drive("/Site/Rover", 0.3, 0);
wait(10);
assert_near(signal("/Site/Rover.latitude_deg") * DEGREE_M, 3003, 0.7);
assert_near(route(chassis).odometer_m - odometer_m, 3, 0.5);

// The route takes it back with no jump, for the 97 m that are left.
let driven = pose(chassis).position_m;
resume_route("/Site/Rover");
assert(v::distance(pose(chassis).position_m, driven) < 0.3);
assert_near(route(chassis).remaining_s, 970, 10);
set_clock_rate(100000);
assert(wait_for_arrival("/Site/Rover"));
assert_near(location("/Site/Rover").latitude_deg * DEGREE_M, 3100, 0.1);
assert_eq([warnings(), faults()], [[], []]);
