// Plan a trip to drill on the crater's floor, and drive it. The battery holds too little at first, so the
// plan waits in the light for as long as it must.

const ROVER = "/Site/Rover";
const BATTERY = ROVER + "/Chassis/Battery";
const FLOOR = [-86.52309, 59.95658];
const RESERVE = 0.3;

fn whole(number) { number.round().to_int() }

let plan = plan_route(ROVER, #{
    to: [FLOOR],
    stays: ["4h"],
    stay_loads: ["Chassis/Drill"],
    round_trip: true,
    duration: "2d",
    max_slope_deg: 15,
    min_charge: RESERVE,
});
assert(plan.found, plan.why);
print(`Planned ${whole(plan.distance_m)} m in ${whole(plan.duration_s / 60)} min, ${whole(plan.longest_dark_s / 60)} of them in shadow`);

follow_route(ROVER, plan.waypoints);
set_clock_rate(1000);
assert(wait_for_arrival(ROVER), "the rover was stopped on its way");
set_clock_rate(1);

let lowest = battery(BATTERY).lowest_charge;
assert(lowest >= RESERVE, "the battery fell below its reserve");
print(`Back at ${clock().utc}. The charge fell to ${whole(100 * lowest)}%, and the plan said ${whole(100 * plan.lowest_charge)}%`);
