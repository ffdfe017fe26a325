//! scene: ../plain.usda
//! site: 0, 90
//! rate: 1000

// Libration lifts the Earth over the limb once in each anomalistic month: 27.55 days, which the Sun varies by two.
wait_for_earthrise("/Site/Mast");
let first_s = clock().et_s;
assert_near(sky("/Site/Mast").earth_visible, 0, 1e-3);
wait_for("1d");
assert(sky("/Site/Mast").earth_visible > 0.1);
wait_for_earthset("/Site/Mast");
wait_for_earthrise("/Site/Mast");
assert_near((clock().et_s - first_s) / 86400, 27.55, 2);
