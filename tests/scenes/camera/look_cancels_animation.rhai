//! scene: ../plain.usda
orbit_body("moon", 0);
animate_orbit_camera_direction(0, 0, 0);
animate_orbit_camera_direction(90, 0, 2);
wait(1);
look(1, 2);
assert(!camera().animating);
wait(2);
assert_near([camera().yaw_deg, camera().pitch_deg], [46, 2], 1e-9);
