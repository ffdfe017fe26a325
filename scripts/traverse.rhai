// Over a crater's rim and down to its floor, by waypoints of latitude and longitude.

const ROVER = "/Site/Rover/Chassis";
const PANEL = "/Site/Rover/Chassis/LeftPanel";

follow(ROVER, #{ distance_m: 6, pitch_deg: -12, chase: true });
follow_waypoints(ROVER, [
    [-86.535820, 59.94178],
    [-86.536084, 59.93632],
    [-86.536446, 59.93632],
], 0.5);

let lit = true;
let steepest_deg = 0.0;
while vehicle(ROVER).waypoints_left > 0 {
    wait(0.5);
    assert(clock().world_s < 300, "the rover is stuck");
    steepest_deg = max(steepest_deg, body(ROVER).tilt_deg);
    if lit != (sky(PANEL).sun_visible > 0) {
        lit = !lit;
        print(`${if lit { "Sunlight" } else { "Shadow" }} after ${vehicle(ROVER).odometer_m.round().to_int()} m.`);
    }
}

wait_until(|| body(ROVER).resting, 30);
print(`Parked after ${vehicle(ROVER).odometer_m.round().to_int()} m, having tilted ${steepest_deg.round().to_int()} degrees at most.`);
