//! scene: ../plain.usda
import "vectors" as v;

set_clock_rate(0);
orbit_body("moon", 0);
animate_orbit_camera_direction(30, 80, 0);
animate_orbit_camera_direction(-150, 80, 2);
for tick in 1..=120 {
    let up = v::rotate(camera().rotation, [0, 1, 0]);
    wait(1.0 / 60);
    assert(camera().pitch_deg > 79.999999, "it stays on the great circle");
    assert(v::angle_deg(up, v::rotate(camera().rotation, [0, 1, 0])) < 2.5, "the picture does not flip");
    if tick == 60 {
        assert_near(camera().pitch_deg, 90, 1e-6);
    }
}
assert_eq(camera().yaw_deg, -150);
