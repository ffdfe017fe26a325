//! scene: ../highlands.usda
zoom(0, 0);
assert_near(camera().clearance_m, 0.1, 1e-6);
for step in 0..50 {
    move_camera(2000, 500, -100);
    assert(camera().clearance_m > 0.0999, camera());
}
place_camera([0, -500, 0], [100, 0, 0]);
assert_near(camera().clearance_m, 0.1, 1e-6);

// From the far side, the straight way to the Earth is through the Moon.
orbit_body("earth");
let centre_m = [0, -1737400 - site().height_m, 0];
import "vectors" as v;
for tick in 0..120 {
    wait(1.0 / 60);
    assert(v::distance(camera().position_m, centre_m) > 1737400, "outside the Moon");
}
