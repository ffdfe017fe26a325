//! scene: ../plain.usda
fn halfway() {
    animate_orbit_camera_direction(0, -20, 0);
    animate_orbit_camera_direction(100, 40, 2);
    wait(0.7);
    [camera().yaw_deg, camera().pitch_deg, camera().radius_m]
}

orbit_body("moon", 0);
let in_real_time = halfway();
assert(in_real_time[0] > 5 && in_real_time[0] < 95, in_real_time);
set_clock_rate(100000);
assert_eq(halfway(), in_real_time);
pause();
assert_eq(halfway(), in_real_time);
