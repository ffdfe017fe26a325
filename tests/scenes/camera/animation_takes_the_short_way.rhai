//! scene: ../plain.usda
orbit_body("moon", 0);
set_orbit_offset(200000);
animate_orbit_camera_direction(170, 0, 0);
let before = camera();

animate_orbit_camera_direction(-170, 0, 2);
wait(1);
assert_near(abs(camera().yaw_deg), 180, 1e-9);
assert_near([camera().radius_m, camera().vertical_offset_m], [before.radius_m, 200000], 1e-6);
wait(1);
assert_eq([camera().yaw_deg, camera().pitch_deg, camera().animating], [-170, 0, false]);

// With no duration, the setting gives it.
set_setting("orbit_direction_animation_duration_s", 5);
animate_orbit_camera_direction(10, 0);
wait(4.9);
assert(camera().animating);
wait(0.1);
assert(!camera().animating);
