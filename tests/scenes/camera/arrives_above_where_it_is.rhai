//! scene: ../plain.usda
import "vectors" as v;

fn angles() { #{ yaw_deg: camera().yaw_deg, pitch_deg: camera().pitch_deg } }

set_clock_rate(0);
zoom(100000, 0);
assert_near(angles(), v::orbit_angles(site().inertial_position_m), 0.001);

// Zooming alone chooses no direction, so a week later the way out is straight up again.
zoom(10, 0);
set_epoch("2027-03-08T00:00:00Z");
zoom(100000);
wait(2);
assert_near(angles(), v::orbit_angles(site().inertial_position_m), 0.001);

orbit_body("earth");
wait(2);
assert_near(angles(), v::orbit_angles(body_position("moon", "earth")), 0.3);
assert_near(camera().clearance_m, camera().radius_m * 0.75, 1e-6, "the Earth's clearance counts from its radius");
