//! scene: ../plain.usda
import "vectors" as v;

orbit_body("moon", 0);
let before = camera();
set_clock_rate(100000);
wait_for("7d");

// The sidereal month is 27.3217 days.
assert_near(v::wrap_deg(before.longitude_deg - camera().longitude_deg), 360 * 7 / 27.3217, 0.5);
assert_eq([camera().yaw_deg, camera().pitch_deg], [before.yaw_deg, before.pitch_deg]);
