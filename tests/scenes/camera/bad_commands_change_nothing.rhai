//! scene: ../plain.usda
let before = camera();
assert_throws(|| zoom(-1), "clearance_m");
assert_throws(|| zoom(1e300), "clearance_m");
assert_throws(|| zoom(0.0 / 0.0), "finite");
assert_throws(|| zoom(10, -1), "duration_s");
assert_throws(|| orbit_body("erth"), "did you mean `Earth`");
assert_throws(|| orbit_body(12345), "12345");
assert_throws(|| animate_orbit_camera_direction(0, 0), "not in orbit");
assert_throws(|| follow("/Site/Kart"), "did you mean `/Site/Cart`");
assert_throws(|| look_through("/Site/Mast"), "no Camera prim");
assert_throws(|| place_camera([0, 5000, 0], [0, 0, 0]), "above the ground");
assert_eq(camera(), before);
