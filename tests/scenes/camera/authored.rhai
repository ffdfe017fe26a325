import "vectors" as v;

assert_eq([camera().rig, camera().target, camera().mode], ["authored", "/Site/Dolly", "surface"]);
wait(2);
assert_near(camera().position_m, [4, 1.5, 8], 1e-9);
assert_near(v::rotate(camera().rotation, [0, 0, -1]), [0, 0, -1], 1e-9);

// The starting camera is applied once: it does not take the view back.
look(10, 0);
wait(2);
assert_eq(camera().rig, "surface");
assert_near(camera().position_m, [4, 1.5, 8], 1e-6);

look_through("/Site/Overhead");
assert_near([camera().clearance_m, camera().pitch_deg], [5000, -90], 1e-6);
assert_eq(camera().mode, "orbit");
assert_throws(|| look_through("/Site/Doly"), "did you mean `/Site/Dolly`");
