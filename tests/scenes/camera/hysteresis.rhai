//! scene: ../plain.usda
fn mode_at(clearance_m) {
    zoom(clearance_m);
    wait(2);
    assert_near(camera().clearance_m, clearance_m, 1e-6);
    assert(!camera().moving, "it has arrived within 2 s");
    camera().mode
}

assert_eq([1999, 2000, 1001, 5000, 1000, 1999, 3].map(|m| mode_at(m)),
    ["surface", "orbit", "orbit", "orbit", "surface", "surface", "surface"]);

// A setting alone changes no mode.
mode_at(1500);
set_setting("surface_mode_engage_altitude_m", 100);
set_setting("surface_mode_disengage_altitude_m", 200);
wait(1);
assert_eq(camera().mode, "surface");
assert_eq([250, 150, 90].map(|m| mode_at(m)), ["orbit", "orbit", "surface"]);
