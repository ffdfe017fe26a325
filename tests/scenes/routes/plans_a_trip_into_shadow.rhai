//! scene: perilune://scenes/shadow.usda

const DRILL = "/Site/Rover/Chassis/Drill";
let start = location("/Site/Rover/Chassis");

// A question changes nothing, and an impossible trip is an answer and not an error.
let refused = plan_route("/Site/Rover", #{ to: [[-86.52309, 59.95658]], duration: "1d", max_slope_deg: 1 });
assert(!refused.found && refused.why.contains("the slope binds"), refused.why);
assert_eq(route("/Site/Rover").state, "off");

import "perilune://scripts/shadow.rhai";

let end = location("/Site/Rover/Chassis");
assert_near([end.latitude_deg, end.longitude_deg], [start.latitude_deg, start.longitude_deg], 0.0002);
assert(route("/Site/Rover").odometer_m > 109);
assert_near(signal(DRILL + ".load_wh"), 360, 15);
assert_near(battery("/Site/Rover/Chassis/Battery").lowest_charge, 0.32, 0.02);
