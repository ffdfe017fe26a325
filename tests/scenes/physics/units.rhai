// 20 by 30 by 40 cm at 2 g/cm3, with the 40 cm upright.
assert_near(body("/World/Scaled/Brick").mass_kg, 48, 1e-9);
assert_near(body("/World/Scaled/Brick").inertia_kg_m2, [4 * 0.25, 4 * 0.13, 4 * 0.2], 1e-9);
assert_near(body("/World/Dumbbell").centre_of_mass_m, [0.15, 0, 0], 1e-9);
assert_near(body("/World/Dumbbell").inertia_kg_m2[1], 0.016 + 0.45 ** 2 + 3 * 0.15 ** 2, 1e-9);
assert_near(body("/World/Wedge").mass_kg, 1000 * 0.3 ** 3 / 6, 1e-5);
assert_near(body("/World/Mirrored/Egg").mass_kg, 1000 * 4 * PI() / 3 * 0.002, 0.25);
assert_near(raycast([2, 5, 0], [0, -1, 0], 10).point_m[1], 0.4002, 1e-4);

wait(1);
assert_near(pose("/World/Thrown").velocity_mps, [1, 3 - 5, -2], 1e-5);
assert_near(pose("/World/Thrown").angular_velocity_dps, [0, 90, 0], 1e-6);

wait(3);
assert_near(pose("/World/Scaled/Brick").position_m, [0, 0.2, 0], 0.001);
assert_near(pose("/World/Dumbbell").position_m[1], 0.1, 0.001);
assert_near(pose("/World/Wedge").position_m[1], 1, 0.001);
assert_near(joint("/World/Spring").position, -2 * 5 / 100.0, 1e-5);
