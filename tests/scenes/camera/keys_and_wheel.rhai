//! scene: ../plain.usda
place_camera([0, 2, 0], [0, 2, -10]);
look(90, 30);
assert_near([camera().yaw_deg, camera().pitch_deg], [90, 30], 1e-6);
move_camera(10, 4, 1);
assert_near(camera().position_m, [10, 3, 4], 1e-3);
look(0, 200);
assert_eq(camera().pitch_deg, 90);

// Notches that come during the coast add up.
zoom_by(2);
wait(0.1);
zoom_by(2);
wait(1);
assert_near(camera().clearance_m, 12, 1e-6);

move_camera(#{ up_m: 2000 });
assert_eq(camera().mode, "orbit");
move_camera(#{ up_m: -1100 });
assert_eq(camera().mode, "surface");
