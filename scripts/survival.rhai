// Drill in the dark for as long as the battery allows, drive out to the light, and recharge.
// It drives at 1x, so that the energy for each metre is physical, and waits at speed.

import "vectors" as vectors;

const ROVER = "/Site/Rover/Chassis";
const BATTERY = ROVER + "/Battery";
// The charge at which it leaves. The battery is empty at 0.1, so 0.105 is too late.
const RESERVE = 0.13;
const SUNLIT_SLOPE = [-86.5249, 59.95658];

fn report(what) {
    let contact = antenna(global::ROVER + "/Antenna");
    let link = if contact.contact { contact.target } else { "no link" };
    print(`${clock().utc}  ${round(100 * battery(global::BATTERY).charge)}%  ${link}  ${what}`);
}

// How far the rover must turn to the left for its left panel to face the Sun.
fn turn_needed_deg() {
    vectors::wrap_deg(vehicle(global::ROVER).heading_deg - sky(global::ROVER).sun_az_deg - 90)
}

fn stop() {
    drive(global::ROVER, 0);
    wait(3);
}

stop();
report("drilling in the shadow");
set_load(ROVER + "/Drill", true);
set_clock_rate(2000);
wait_until(|| battery(BATTERY).charge <= RESERVE, 600);
set_clock_rate(1);
set_load(ROVER + "/Drill", false);

report("driving to the light");
follow_waypoints(ROVER, [SUNLIT_SLOPE], 0.5);
wait_until(|| vehicle(ROVER).waypoints_left == 0 || battery(BATTERY).empty, 600, 1);
stop();
assert(battery(BATTERY).unmet_wh == 0, "the battery emptied before the rover reached the light");
assert(sky(ROVER).sun_visible > 0, "the waypoint is in shadow at this epoch");

drive(ROVER, 0, 6 * sign(turn_needed_deg()));
wait_until(|| abs(turn_needed_deg()) < 5, 60, 0.5);
stop();
set_load(ROVER + "/Heater", false);
report(`charging, after ${round(vehicle(ROVER).odometer_m)} m`);
set_clock_rate(5000);
assert(wait_until(|| battery(BATTERY).charge >= 1, 60, 0.1), "the battery did not recharge");
set_clock_rate(1);
report("charged");
