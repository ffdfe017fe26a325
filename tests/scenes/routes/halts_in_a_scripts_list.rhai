//! scene: rover.usda
const DEGREE_M = 30323.35;
let drill = "/Site/Rover/Chassis/Drill.load_wh";

follow_route("/Site/Rover", [
    #{ latitude_deg: 0, longitude_deg: 20 / DEGREE_M, name: "Boulder", halt: "2h", on: ["Chassis/Drill"] },
    location("/Site/Rover"),
], 0.05);
wait_for(400 + 3600);
assert_eq([route("/Site/Rover").state, route("/Site/Rover").detail], ["halted", "Boulder"]);
assert_near(signal(drill), 50, 1e-3);
assert_near(signal("/Site/Rover.heading_deg"), 90, 0.01);

// A script overrules what the halt has switched.
set_load("/Site/Rover/Chassis/Drill", false);
assert(wait_for_arrival("/Site/Rover"));
assert_near(clock().elapsed_s, 8000, 0.05);
assert_near(signal(drill), 50, 1e-3);
assert_near(signal("/Site/Rover.heading_deg"), 270, 0.01);
