import "vectors" as v;
let g = 4.902800118e12 / 1737400.0 ** 2;

// Two swings of 5 degrees on 1 m.
wait(2 * 2 * PI() * (1.0005 / g).sqrt() * 1.0005);
assert_near(joint("/Site/Pendulum").position, 5, 0.03);

assert_near(joint("/Site/Stop").position, -30, 0.01);
assert_near(joint("/Site/Spring").position, -2 * g / 50, 1e-5);
assert_near(joint("/Site/Spring").effort, 2 * g, 1e-3);
assert_near(pose("/Site/Plumb").position_m[1], 8, 1e-4);
assert_near(joint("/Site/Rope").force_n, 2 * g, 1e-3);
assert_near(v::angle_deg(v::minus(pose("/Site/Boom").position_m, [12, 10, 0]), [1, 0, 0]), 20, 0.05);

assert_near(pose("/Site/Load").position_m, [17, 10, 0], 1e-6);
assert_near([joint("/Site/Bolt").force_n, joint("/Site/Bolt").torque_nm], [4 * g, 4 * g], 1e-3);
assert(!joint("/Site/Glue").intact, "3 N cannot hold 3.25 N");
assert_near(location("/Site/Ornament").clearance_m, 0.2, 0.001);

assert_near(pose("/Site/Spindle").position_m, [23, 9.5, 0], 1e-5);
assert_near(pose("/Site/Spindle").angular_velocity_dps, [0, 200, 0], 1e-3);
assert_near(joint("/Site/General", "rotY").position, 200 * clock().world_s, 1, "angles count whole turns");
