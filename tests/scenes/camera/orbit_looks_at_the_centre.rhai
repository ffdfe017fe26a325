//! scene: ../plain.usda

import "vectors" as v;

const RADIUS_M = 1737400;

// The angle between the line of sight and the line to the Moon's centre.
fn aside_deg() {
    let view = camera();
    v::angle_deg(v::rotate(view.rotation, [0, 0, -1]), v::minus([0, -global::RADIUS_M, 0], view.position_m))
}

orbit_body("moon", 0);
animate_orbit_camera_direction(75, 0, 0);
assert_near(aside_deg(), 0, 1e-6);

// From four radii out on the ecliptic, a point one radius north is atan(1/4) from the centre.
set_orbit_offset(RADIUS_M);
wait(1);
assert_near(aside_deg(), atan(0.25).to_degrees(), 1e-6);
assert_near(camera().radius_m, 4 * RADIUS_M, 1e-6);
