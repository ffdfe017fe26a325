assert_eq([camera().mode, camera().body], ["surface", ()]);
zoom(50000);
wait(2);
assert_eq([camera().mode, camera().position_m[1]], ["surface", 50000]);
assert_throws(|| orbit_body("moon"), "needs a scene with a site");
assert_throws(|| site(), "no site");
