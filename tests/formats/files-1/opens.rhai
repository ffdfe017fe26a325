//! scene: mission.edits.usda

assert_eq(warnings(), []);
assert_eq(settings().surface_mode_disengage_altitude_m, 3500);

assert_near(pose("/Site/Flag").position_m, [3, 1, -4], 1e-12);
assert_near(pose("/Site/Rock").position_m, [20, 0, -5], 1e-12);
assert(!("/Site/Crate" in prims()), "the removed prim stays removed");
assert_snapshot("flag", pose("/Site/Flag").position_m, 1e-9);

// An hour at the charging limit of 100 W, of which 80% is stored.
wait(60);
assert_near(battery("/Site/Lander/Battery").stored_wh, 580, 1e-6);
assert_near(signal("/Site/Lander/Heater.load_wh"), 40, 1e-6);
assert(antenna("/Site/Lander").contact, "the full Moon is up over Spain at 01:00");
